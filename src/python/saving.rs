//! Chooses file formats, and writes files.

use std::path::Path;

use pyo3::prelude::*;

use super::keywords;
use crate::farm::gate::{Claim, FileKind, Gate, Overwrite};
use crate::scene::{Error, Result};
use crate::shot::option_table::Choice;
use crate::shot::parse;

pub fn format_of_extension<F: Choice>(path: &Path) -> Result<F> {
    let no_extension = || Error::invalid_option("the name has no extension, so give `format`");
    let format = path.extension().ok_or_else(no_extension).and_then(|extension| F::parse(&extension.to_string_lossy()));
    format.map_err(|error| error.in_file(path))
}

pub fn quality(value: Option<&Bound<'_, PyAny>>) -> PyResult<Option<u8>> {
    keywords::parsed("quality", value, parse::quality)
}

/// Writes files as the command does: a file that polykiln did not make is replaced only with `overwrite`.
pub struct Writer {
    gate: Gate,
}

impl Writer {
    pub fn new(overwrite: bool) -> Self {
        Self { gate: Gate::new(if overwrite { Overwrite::On } else { Overwrite::Off }) }
    }

    pub fn check(&self, path: &Path) -> Result<()> {
        self.gate.check(path, Claim::Kind(FileKind::of_output(path)))
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.gate.write(path, Claim::Kind(FileKind::of_output(path)), bytes)
    }
}
