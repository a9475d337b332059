//! Parses the values of options.

use std::ops::RangeInclusive;
use std::time::Duration;

use glam::Vec3;

use crate::common::spelling::choose;
use crate::scene::{Error, Rect, Result, Rgba, Size, Team, limits, parse_hex_colour};
use crate::studio::Background;

/// The largest number that an option takes. It is far beyond any model, yet products of it stay finite.
pub const MAX_MAGNITUDE: f64 = 1e12;

pub fn flag(text: &str) -> Result<bool> {
    choose("value", text, &[("true", true), ("false", false)])
}

/// Parses a flag such as `no-trim`, and returns its opposite.
pub fn negated_flag(text: &str) -> Result<bool> {
    Ok(!flag(text)?)
}

pub fn number_in(text: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let value: f64 = text.trim().parse().map_err(|_| Error::invalid_option("expected a number, such as 1.5"))?;
    if !range.contains(&value) {
        return Err(Error::invalid_option(format!("expected a number from {} to {}", range.start(), range.end())));
    }
    Ok(value)
}

pub fn number(text: &str) -> Result<f32> {
    Ok(number_in(text, -MAX_MAGNITUDE..=MAX_MAGNITUDE)? as f32)
}

pub fn positive(text: &str) -> Result<f32> {
    let value = number(text)?;
    if value >= 1e-9 { Ok(value) } else { Err(Error::invalid_option("expected a number above 0")) }
}

pub fn integer_in(text: &str, range: RangeInclusive<usize>) -> Result<usize> {
    match text.trim().parse() {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(Error::invalid_option(format!("expected a whole number from {} to {}", range.start(), range.end()))),
    }
}

/// Parses `N` whole numbers separated by commas. `syntax` describes them in the error message.
pub fn integers<const N: usize>(text: &str, syntax: &str) -> Result<[usize; N]> {
    let invalid = || Error::invalid_option(format!("expected whole numbers: {syntax}"));
    let integer = |text: &str| text.trim().parse::<u32>().map(|value| value as usize).map_err(|_| invalid());
    let values = text.split(',').map(integer).collect::<Result<Vec<_>>>()?;
    values.try_into().map_err(|_| invalid())
}

pub fn frame_count(text: &str) -> Result<usize> {
    match text.parse() {
        Ok(count) if count > 0 => limits::FRAMES.check(count),
        _ => Err(Error::invalid_option("expected a whole number above 0")),
    }
}

pub fn quality(text: &str) -> Result<u8> {
    Ok(integer_in(text, 1..=100)? as u8)
}

/// Parses a timeout in seconds.
pub fn timeout(text: &str) -> Result<Duration> {
    number_in(text, 1e-6..=1e9).map(Duration::from_secs_f64)
}

pub fn fps(text: &str) -> Result<f64> {
    number_in(text, 0.1..=240.0)
}

pub fn point(text: &str) -> Result<Vec3> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, z] => Ok(Vec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(Error::invalid_option("expected three numbers, such as 0,1.5,-4")),
    }
}

/// Parses a vector, and normalises it.
pub fn direction(text: &str) -> Result<Vec3> {
    point(text)?.try_normalize().ok_or_else(|| Error::invalid_option("a direction cannot be 0,0,0"))
}

/// Parses `WIDTHxHEIGHT`, or one number for a square.
pub fn size(text: &str) -> Result<Size> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    match (width.trim().parse(), height.trim().parse()) {
        (Ok(width), Ok(height)) => Size::new(width, height),
        _ => Err(Error::invalid_option("expected pixels, such as 256 or 640x480")),
    }
}

pub fn rect(text: &str) -> Result<Rect> {
    let [x, y, width, height] = integers(text, "X,Y,WIDTH,HEIGHT")?;
    Ok(Rect { x, y, width, height })
}

/// Parses an opaque colour from six hex digits, with or without a `#`.
pub fn colour(text: &str) -> Result<Rgba> {
    parse_hex_colour(text).ok_or_else(|| Error::invalid_option("expected six hex digits, such as 40a0ff"))
}

/// Formats a colour as [`colour`] parses it.
pub fn hex([r, g, b]: [u8; 3]) -> String {
    format!("{r:02x}{g:02x}{b:02x}")
}

pub fn background(text: &str) -> Result<Background> {
    if text.eq_ignore_ascii_case("transparent") {
        return Ok(Background::TRANSPARENT);
    }
    let parsed = match text.split_once('-') {
        Some((top, bottom)) => colour(top).and_then(|top| Ok(Background::Gradient { top, bottom: colour(bottom)? })),
        None => colour(text).map(Background::Flat),
    };
    parsed.map_err(|_| {
        Error::invalid_option(
            "expected `transparent` or six hex digits, such as 40a0ff, or 40a0ff-102030 for a gradient",
        )
    })
}

pub fn is_none(text: &str) -> bool {
    text.eq_ignore_ascii_case("none")
}

pub fn team(text: &str) -> Result<Team> {
    if let Ok(colour) = colour(text) {
        Ok(Team::Colour(colour))
    } else if let Ok(index) = text.parse() {
        Ok(Team::Index(index))
    } else if text.starts_with(char::is_alphabetic) {
        Ok(Team::Name(text.to_lowercase().replace([' ', '_'], "-")))
    } else {
        Err(Error::invalid_option("expected a team's number, its name, or six hex digits"))
    }
}
