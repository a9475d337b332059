//! The class `Sheet`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::picture::Picture;
use super::saving::Writer;
use super::{records, worker};
use crate::api::{self, SheetFile};
use crate::farm::paths::with_forward_slashes;
use crate::sheet::Pass;
use crate::shot::option_table::Choice;

/// A sprite sheet: its pages, and the atlas files that describe them. A notebook shows its first page.
#[pyclass(frozen, module = "polykiln")]
pub struct Sheet {
    sheet: api::Sheet,
}

impl From<api::Sheet> for Sheet {
    fn from(sheet: api::Sheet) -> Self {
        Self { sheet }
    }
}

#[pymethods]
impl Sheet {
    /// The problems that were found. With several models, each message starts with its model's path.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::warnings(py, self.sheet.warnings())
    }

    /// Returns the pages of one pass. There are none for loose frames, or for a pass that was not asked for.
    #[pyo3(signature = (pass_name="colour"))]
    fn pages(&self, py: Python<'_>, pass_name: &str) -> PyResult<Vec<Picture>> {
        let pass = Pass::parse(pass_name)?;
        Ok(worker::run(py, |_| self.sheet.pages(pass))?.into_iter().map(Picture::from).collect())
    }

    /// Returns the name and the bytes of each file that `save` would write.
    fn files<'py>(&self, py: Python<'py>, first_page: PathBuf) -> PyResult<Bound<'py, PyDict>> {
        let files = worker::run(py, |_| self.sheet.files(first_page))?;
        files.into_iter().map(|SheetFile { path, bytes }| (with_forward_slashes(&path), bytes)).into_py_dict(py)
    }

    /// Writes the pages and atlas files, named after the first page, and returns their paths.
    ///
    /// Only `overwrite` replaces another program's file.
    #[pyo3(signature = (first_page, *, overwrite=false))]
    fn save(&self, py: Python<'_>, first_page: PathBuf, overwrite: bool) -> PyResult<Vec<PathBuf>> {
        worker::run(py, |_| {
            let files = self.sheet.files(first_page)?;
            let writer = Writer::new(overwrite);
            files.iter().try_for_each(|file| writer.check(&file.path))?;
            files.into_iter().map(|SheetFile { path, bytes }| writer.write(&path, &bytes).map(|()| path)).collect()
        })
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        worker::run(py, |_| self.sheet.pages(Pass::Colour)?.first().map(api::Picture::to_png).transpose())
    }

    fn __repr__(&self) -> &'static str {
        "<polykiln.Sheet>"
    }
}
