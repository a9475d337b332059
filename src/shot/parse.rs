//! The values of options, from text.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::common::spelling::choose;
use crate::scene::{Error, Rect, Result, Rgba, Size, Team};

/// Far beyond any model, and small enough that products stay finite.
pub const HUGE: f64 = 1e12;

pub fn number_in(text: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let value: f64 = text.trim().parse().map_err(|_| Error::invalid_option("expected a number, such as 1.5"))?;
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(Error::invalid_option(format!("expected a number from {} to {}", range.start(), range.end())))
    }
}

pub fn flag(text: &str) -> Result<bool> {
    choose("value", text, &[("true", true), ("false", false)])
}

pub fn number(text: &str) -> Result<f32> {
    number_in(text, -HUGE..=HUGE).map(|value| value as f32)
}

pub fn positive(text: &str) -> Result<f32> {
    Some(number(text)?).filter(|&value| value >= 1e-9).ok_or_else(|| Error::invalid_option("expected a number above 0"))
}

pub fn point(text: &str) -> Result<Vec3> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, z] => Ok(Vec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(Error::invalid_option("expected three numbers, such as 0,1.5,-4")),
    }
}

pub fn direction(text: &str) -> Result<Vec3> {
    point(text)?.try_normalize().ok_or_else(|| Error::invalid_option("a direction cannot be 0,0,0"))
}

pub fn axis(text: &str) -> Result<Vec3> {
    let signed = if text.starts_with(['+', '-']) { text.to_owned() } else { format!("+{text}") };
    let axes = [
        ("+x", Vec3::X),
        ("-x", Vec3::NEG_X),
        ("+y", Vec3::Y),
        ("-y", Vec3::NEG_Y),
        ("+z", Vec3::Z),
        ("-z", Vec3::NEG_Z),
    ];
    choose("axis", &signed, &axes)
}

pub fn size(text: &str) -> Result<Size> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    match (width.trim().parse(), height.trim().parse()) {
        (Ok(width), Ok(height)) => Size::new(width, height),
        _ => Err(Error::invalid_option("expected pixels, such as 256 or 640x480")),
    }
}

/// So many whole numbers, between commas.
pub fn whole_numbers<const N: usize>(text: &str, form: &str) -> Result<[usize; N]> {
    let numbers = text.split(',').map(|number| number.trim().parse::<u32>().ok().map(|number| number as usize));
    let numbers = numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| Error::invalid_option(format!("expected whole numbers: {form}")))
}

pub fn region(text: &str) -> Result<Rect> {
    whole_numbers(text, "X,Y,WIDTH,HEIGHT").map(|[x, y, width, height]| Rect { x, y, width, height })
}

pub fn colour(text: &str) -> Result<Rgba> {
    let digits = text.trim().trim_start_matches('#');
    let valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let value = u32::from_str_radix(digits, 16).ok().filter(|_| valid);
    value
        .map(|value| (value << 8 | 255).to_be_bytes())
        .ok_or_else(|| Error::invalid_option("expected six hex digits, such as 40a0ff"))
}

pub fn background(text: &str) -> Result<Rgba> {
    if text.eq_ignore_ascii_case("transparent") {
        return Ok([0; 4]);
    }
    colour(text).map_err(|_| Error::invalid_option("expected `transparent` or six hex digits, such as 40a0ff"))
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
