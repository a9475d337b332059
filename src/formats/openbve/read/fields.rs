//! The lines of a B3D or CSV object as commands and their fields.

use glam::DVec3;

use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::number::{HUGE, lenient, rounded, strict};
use crate::formats::openbve::source::trimmed;

/// Takes comments off lines, one after the other.
#[derive(Default)]
pub struct Uncommenter {
    pub is_inside: bool,
}

impl Uncommenter {
    pub fn clean<'t>(&mut self, mut line: &'t str) -> std::borrow::Cow<'t, str> {
        if !self.is_inside && !line.contains('/') {
            return line.split(';').next().unwrap_or_default().into();
        }
        // A path may have a doubled slash.
        let lower = line.to_ascii_lowercase();
        let names_a_picture = [".bmp", ".gif", ".jpg", ".jpeg", ".png"].iter().any(|ending| lower.contains(ending));
        let mut kept = String::new();
        loop {
            let marks: &[&str] = match (self.is_inside, names_a_picture) {
                (true, _) => &["*/"],
                (false, true) => &[";", "/*"],
                (false, false) => &[";", "/*", "//"],
            };
            let starts_at = |at: usize| marks.iter().find(|mark| line.as_bytes()[at..].starts_with(mark.as_bytes()));
            let (at, mark) = (0..line.len()).find_map(|at| Some((at, *starts_at(at)?))).unwrap_or((line.len(), ""));
            kept += if self.is_inside { "" } else { &line[..at] };
            if !mark.contains('*') {
                return kept.into();
            }
            line = &line[at + 2..];
            self.is_inside = !self.is_inside;
        }
    }
}

/// The command in lower case, and its fields. B3D has a space after the command, and loses its fields without one.
pub fn split(line: &str, is_b3d: bool) -> (String, Vec<&str>) {
    let mut fields: Vec<&str> = line.split(',').map(trimmed).collect();
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    let command = match fields.first().copied().map(|first| (first, first.split_once(' '))) {
        None => "",
        Some((_, Some((command, first)))) if is_b3d => {
            fields[0] = trimmed(first);
            trimmed(command)
        }
        Some((first, _)) if is_b3d => {
            fields.clear();
            first
        }
        Some(_) => fields.remove(0),
    };
    (command.trim_matches(['[', ']']).to_ascii_lowercase(), fields)
}

pub struct Fields<'a> {
    pub texts: &'a [&'a str],
    pub line: usize,
    pub is_lenient: bool,
    pub parse_warnings: &'a mut ParseWarnings,
}

impl<'a> Fields<'a> {
    pub fn text(&self, index: usize) -> &'a str {
        self.texts.get(index).copied().unwrap_or_default()
    }

    pub fn fault(&mut self, cause: &'static str) {
        self.parse_warnings.add(cause, self.line);
    }

    pub fn parse(&self, index: usize) -> Option<f64> {
        if self.is_lenient {
            lenient(self.text(index))
        } else {
            strict(self.text(index)).filter(|number| number.abs() <= HUGE)
        }
    }

    /// `absent` stands for an empty field, which is no fault, and `invalid` for one that is no number.
    pub fn number_or(&mut self, index: usize, absent: f64, invalid: f64) -> f64 {
        if self.text(index).is_empty() {
            return absent;
        }
        self.parse(index).unwrap_or_else(|| {
            self.fault("a field is no number, and its default was used");
            invalid
        })
    }

    pub fn number(&mut self, index: usize, default: f64) -> f64 {
        self.number_or(index, default, default)
    }

    pub fn vector(&mut self, first: usize, default: f64) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.number(first + axis, default)))
    }

    pub fn channel(&mut self, index: usize, default: f64) -> u8 {
        let value = rounded(self.number(index, default));
        u8::try_from(value).unwrap_or_else(|_| {
            self.fault("a colour lies outside 0 to 255, and was clamped");
            value.clamp(0, 255) as u8
        })
    }

    pub fn rgb(&mut self) -> [u8; 3] {
        [0, 1, 2].map(|index| self.channel(index, 0.0))
    }
}
