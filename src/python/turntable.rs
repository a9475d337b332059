//! The class `Turntable`.

use std::path::PathBuf;

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use super::picture::Picture;
use super::saving::{self, Writer};
use super::{records, worker};
use crate::api;
use crate::output::animation::AnimationFormat;
use crate::scene::{Deadline, Interrupt, Result};
use crate::shot::option_table::Choice;

/// A looping animation. It is a sequence of pictures, and plays in a notebook.
#[pyclass(frozen, sequence, module = "polykiln")]
pub struct Turntable {
    turntable: api::Turntable,
}

impl From<api::Turntable> for Turntable {
    fn from(turntable: api::Turntable) -> Self {
        Self { turntable }
    }
}

impl Turntable {
    fn to_file(&self, format: AnimationFormat, quality: Option<u8>, interrupt: Interrupt) -> Result<Vec<u8>> {
        self.turntable.to_bytes(format, quality, Deadline::default().or_interrupt(Some(interrupt)))
    }
}

#[pymethods]
impl Turntable {
    /// The number of frames per second.
    #[getter]
    fn fps(&self) -> f64 {
        self.turntable.fps()
    }

    /// The problems that were found in the model and the shot.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::warnings(py, self.turntable.warnings())
    }

    /// Returns the bytes of a `gif`, an animated `png` or a `webp`. A quality makes the WebP lossy.
    #[pyo3(signature = (format="gif", *, quality=None))]
    fn encode(&self, py: Python<'_>, format: &str, quality: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<u8>> {
        let format = AnimationFormat::parse(format)?;
        let quality = saving::quality(quality)?;
        worker::run(py, |interrupt| self.to_file(format, quality, interrupt))
    }

    /// Writes a file, by default in the format of its extension. Only `overwrite` replaces another program's file.
    #[pyo3(signature = (path, format=None, *, quality=None, overwrite=false))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        quality: Option<&Bound<'_, PyAny>>,
        overwrite: bool,
    ) -> PyResult<()> {
        let format = format.map_or_else(|| saving::format_of_extension(&path), AnimationFormat::parse)?;
        let quality = saving::quality(quality)?;
        worker::run(py, |interrupt| Writer::new(overwrite).write(&path, &self.to_file(format, quality, interrupt)?))
    }

    fn __len__(&self) -> usize {
        self.turntable.frames().len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<Picture> {
        let from_start = if index < 0 { self.__len__().checked_add_signed(index) } else { Some(index as usize) };
        let frame = from_start.and_then(|index| self.turntable.frames().get(index));
        Ok(frame.ok_or_else(|| PyIndexError::new_err("frame index out of range"))?.clone().into())
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        let builtins = this.py().import("builtins")?;
        let indices = builtins.call_method1("range", (this.get().__len__(),))?;
        builtins.call_method1("map", (this.getattr("__getitem__")?, indices))?.try_iter()
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        worker::run(py, |interrupt| self.to_file(AnimationFormat::Apng, None, interrupt))
    }

    fn __repr__(&self) -> String {
        format!(
            "<polykiln.Turntable of {} at {} fps>",
            crate::scene::words::counted(self.__len__(), "frame"),
            self.fps()
        )
    }
}
