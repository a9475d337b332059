//! Turns results into the dataclasses of `polykiln.types`, by way of their JSON.

use pyo3::prelude::*;
use serde::Serialize;

use crate::scene::{Error, Warning};

/// Returns a value as an instance of the class of this name, or a list of values as a list of them.
pub fn to_python<'py>(py: Python<'py>, class_name: &str, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let json = serde_json::to_string(value).map_err(Error::internal)?;
    py.import("polykiln._records")?.call_method1("from_json", (class_name, json))
}

pub fn warnings<'py>(py: Python<'py>, warnings: &[Warning]) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, "ModelWarning", &warnings)
}
