//! The part of `polykiln.testing` that compares and accepts pictures.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::picture::Picture;
use super::{keywords, worker};
use crate::check::{SingleGolden, Verdict};
use crate::explain::compare::Tolerance;
use crate::shot::parse;

const SHOWN_CAUSES: usize = 5;

/// A golden, with the tolerance of its test.
#[pyclass(frozen, module = "polykiln._native")]
pub struct GoldenFile {
    golden: SingleGolden,
}

#[pymethods]
impl GoldenFile {
    #[new]
    fn new(
        path: PathBuf,
        project_dir: PathBuf,
        levels: &Bound<'_, PyAny>,
        pixels: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let levels = keywords::levels(Some(levels))?;
        let pixels = keywords::parsed("pixels", Some(pixels), |text| parse::integer_in(text, 0..=usize::MAX))?;
        let tolerance = Tolerance { levels, pixels: pixels.unwrap_or(0), ignore: Vec::new() };
        Ok(Self { golden: SingleGolden { path, project_dir, tolerance } })
    }

    /// Returns lines that say how and why a picture differs from the golden. There are none if it passes.
    fn check(&self, py: Python<'_>, picture: &Picture) -> PyResult<Vec<String>> {
        let case = worker::run(py, |_| self.golden.check(&picture.picture, picture.recipe.as_ref()))?;
        if case.result == Verdict::Pass {
            return Ok(Vec::new());
        }
        Ok([vec![format!("{}: {}", case.result.label(), case.detail)], case.reasons(SHOWN_CAUSES)].concat())
    }

    /// Makes a picture the golden, unless it passes. Returns whether it did.
    fn accept(&self, py: Python<'_>, picture: &Picture) -> PyResult<bool> {
        worker::run(py, |_| self.golden.accept(&picture.picture, picture.recipe.as_ref()))
    }
}
