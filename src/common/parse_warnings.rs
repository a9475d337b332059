//! Faults that a parser recovers from. Each cause is reported once, however often it occurs.

use std::path::Path;

use crate::scene::words::counted;
use crate::scene::{Error, Location, WarningKind, Warnings};

/// The faults in one file, in the order of their first occurrence.
#[derive(Debug, Default)]
pub struct ParseWarnings(Vec<Fault>);

#[derive(Debug)]
struct Fault {
    cause: &'static str,
    first_offset: usize,
    count: usize,
}

impl ParseWarnings {
    /// Records a fault. `offset` is a byte or a line, as the parser prefers.
    pub fn add(&mut self, cause: &'static str, offset: usize) {
        match self.0.iter_mut().find(|fault| fault.cause == cause) {
            Some(fault) => fault.count += 1,
            None => self.0.push(Fault { cause, first_offset: offset, count: 1 }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the first fault as an error, for a file of which nothing could be used.
    pub fn first_error(&self, locate: impl Fn(usize) -> Location) -> Option<Error> {
        self.0.first().map(|fault| Error::malformed(fault.cause).at(locate(fault.first_offset)))
    }

    /// Reports the faults of the model's main file. `locate` turns an offset into a location.
    pub fn report(&self, locate: impl Fn(usize) -> Location, warnings: &Warnings) {
        for error in self.errors(locate) {
            warnings.add(WarningKind::Damaged, error.to_string());
        }
    }

    /// Reports the faults of another binary file that the model uses, and names that file.
    pub fn report_in(&self, file: &Path, warnings: &Warnings) {
        for error in self.errors(Location::Byte) {
            warnings.add(WarningKind::Damaged, error.in_file(file).to_string());
        }
    }

    fn errors(&self, locate: impl Fn(usize) -> Location) -> impl Iterator<Item = Error> {
        self.messages().map(move |(message, offset)| Error::malformed(message).at(locate(offset)))
    }

    /// Returns a message for each cause, which says how often it occurred, and the offset of its first occurrence.
    pub fn messages(&self) -> impl Iterator<Item = (String, usize)> {
        self.0.iter().map(|&Fault { cause, first_offset, count }| {
            let message = if count > 1 { format!("{cause} ({})", counted(count, "time")) } else { cause.to_owned() };
            (message, first_offset)
        })
    }
}
