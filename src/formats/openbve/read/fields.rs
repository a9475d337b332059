//! Splits the lines of a B3D or CSV object into commands and fields.

use std::borrow::Cow;

use glam::DVec3;

use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::mesh::Rgb;
use crate::formats::openbve::number::{MAX_MAGNITUDE, parse_lenient, parse_strict, round_to_integer};
use crate::formats::openbve::source::before_comment;

/// Removes `;`, `//` and `/* */` comments from successive lines.
#[derive(Default)]
pub struct CommentStripper {
    pub in_block_comment: bool,
}

impl CommentStripper {
    pub fn strip<'t>(&mut self, mut line: &'t str) -> Cow<'t, str> {
        const IMAGE_EXTENSIONS: [&str; 5] = [".bmp", ".gif", ".jpg", ".jpeg", ".png"];
        if !self.in_block_comment && !line.contains('/') {
            return before_comment(line).into();
        }
        // In a line that names an image, `//` may be a doubled slash in its path.
        let lowercase = line.to_ascii_lowercase();
        let names_image = IMAGE_EXTENSIONS.iter().any(|extension| lowercase.contains(extension));
        let comment_starts: &[&str] = if names_image { &[";", "/*"] } else { &[";", "/*", "//"] };

        let mut code = String::new();
        loop {
            if self.in_block_comment {
                let Some((_, after)) = line.split_once("*/") else { return code.into() };
                line = after;
                self.in_block_comment = false;
            }
            let starts_comment = |&index: &usize| {
                comment_starts.iter().any(|start| line.as_bytes()[index..].starts_with(start.as_bytes()))
            };
            let (before, comment) = line.split_at((0..line.len()).find(starts_comment).unwrap_or(line.len()));
            code += before;
            let Some(inside) = comment.strip_prefix("/*") else { return code.into() };
            line = inside;
            self.in_block_comment = true;
        }
    }
}

/// Splits a line into its command, in lower case, and its fields.
///
/// CSV has a comma after the command. B3D has a space, and a command without one loses its fields.
pub fn split_command(line: &str, is_b3d: bool) -> (String, Vec<&str>) {
    let mut fields: Vec<&str> = line.split(',').map(trim).collect();
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    let Some(&first) = fields.first() else { return (String::new(), fields) };
    let command = if !is_b3d {
        fields.remove(0)
    } else if let Some((command, first_field)) = first.split_once(' ') {
        fields[0] = trim(first_field);
        trim(command)
    } else {
        fields.clear();
        first
    };
    (command.trim_matches(['[', ']']).to_ascii_lowercase(), fields)
}

/// The arguments of one command.
pub struct Fields<'a> {
    pub texts: &'a [&'a str],
    pub line: usize,
    /// Whether a number may be followed by other text.
    pub is_lenient: bool,
    pub warnings: &'a mut ParseWarnings,
}

impl<'a> Fields<'a> {
    /// Returns a field, or an empty string if there are too few.
    pub fn text(&self, index: usize) -> &'a str {
        self.texts.get(index).copied().unwrap_or_default()
    }

    pub fn warn(&mut self, cause: &'static str) {
        self.warnings.add(cause, self.line);
    }

    /// Parses a field as a number, without warning if it is not one.
    pub fn try_number(&self, index: usize) -> Option<f64> {
        if self.is_lenient {
            parse_lenient(self.text(index))
        } else {
            parse_strict(self.text(index)).filter(|number| number.abs() <= MAX_MAGNITUDE)
        }
    }

    /// Parses a field as a number.
    ///
    /// An empty field gives `if_empty`. Any other that is invalid warns and gives `if_invalid`.
    pub fn number_or(&mut self, index: usize, if_empty: f64, if_invalid: f64) -> f64 {
        if self.text(index).is_empty() {
            return if_empty;
        }
        self.try_number(index).unwrap_or_else(|| {
            self.warn("a field is not a number, and its default was used");
            if_invalid
        })
    }

    pub fn number(&mut self, index: usize, default: f64) -> f64 {
        self.number_or(index, default, default)
    }

    /// Parses three fields, starting at `first`, as a vector.
    pub fn vector(&mut self, first: usize, default: f64) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| self.number(first + axis, default)))
    }

    pub fn colour_channel(&mut self, index: usize, default: u8) -> u8 {
        let value = round_to_integer(self.number(index, default.into()));
        u8::try_from(value).unwrap_or_else(|_| {
            self.warn("a colour lies outside 0 to 255, and was clamped");
            value.clamp(0, 255) as u8
        })
    }

    /// Parses the first three fields as a colour.
    pub fn rgb(&mut self) -> Rgb {
        std::array::from_fn(|index| self.colour_channel(index, 0))
    }
}
