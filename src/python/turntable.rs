//! The class `Turntable`.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyRange};

use super::picture::Picture;
use super::saving::{self, Writer};
use super::{records, worker};
use crate::api;
use crate::output::animation::AnimationFormat;
use crate::scene::words::counted;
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
    fn indices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyRange>> {
        PyRange::new(py, 0, self.turntable.frames().len() as isize)
    }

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

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = index.py();
        let frame = |index: usize| Picture::from(self.turntable.frames()[index].clone());
        // A range resolves negative indices and slices as a list does.
        let chosen = self.indices(py)?.get_item(index)?;
        match chosen.extract() {
            Ok(index) => frame(index).into_bound_py_any(py),
            Err(_) => Vec::from_iter(chosen.extract::<Vec<usize>>()?.into_iter().map(frame)).into_bound_py_any(py),
        }
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        let indices = this.get().indices(this.py())?;
        this.py().import("builtins")?.call_method1("map", (this.getattr("__getitem__")?, indices))?.try_iter()
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.encode(py, "png", None)
    }

    fn __repr__(&self) -> String {
        format!("<polykiln.Turntable of {} at {} fps>", counted(self.__len__(), "frame"), self.fps())
    }
}
