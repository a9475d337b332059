//! Faults that a parser recovers from, told once for each cause.

use std::path::Path;

use crate::scene::words::counted;
use crate::scene::{Error, Location, WarningKind, Warnings};

/// Each cause in the order met, with its first offset and its count.
#[derive(Debug, Default)]
pub struct ParseWarnings(Vec<(&'static str, usize, usize)>);

impl ParseWarnings {
    pub fn add(&mut self, cause: &'static str, offset: usize) {
        match self.0.iter_mut().find(|(known, ..)| *known == cause) {
            Some((.., count)) => *count += 1,
            None => self.0.push((cause, offset, 1)),
        }
    }

    /// The first, for when nothing could be saved.
    pub fn first_error(&self, place: impl Fn(usize) -> Location) -> Option<Error> {
        self.0.first().map(|&(cause, offset, _)| Error::malformed(cause).at(place(offset)))
    }

    pub fn report(&self, place: impl Fn(usize) -> Location, warnings: &Warnings) {
        self.errors(place).for_each(|error| warnings.add(WarningKind::Damaged, error.to_string()));
    }

    /// For a binary file other than the model's own.
    pub fn report_in(&self, file: &Path, warnings: &Warnings) {
        self.errors(Location::Byte)
            .for_each(|error| warnings.add(WarningKind::Damaged, error.in_file(file).to_string()));
    }

    fn errors(&self, place: impl Fn(usize) -> Location) -> impl Iterator<Item = Error> {
        self.messages().map(move |(cause, offset)| Error::malformed(cause).at(place(offset)))
    }

    /// Each cause with its count, and its first offset.
    pub fn messages(&self) -> impl Iterator<Item = (String, usize)> {
        self.0.iter().map(|&(cause, offset, count)| {
            let times = if count > 1 { format!(" ({})", counted(count, "time")) } else { String::new() };
            (format!("{cause}{times}"), offset)
        })
    }
}
