//! Turns errors into the exceptions of `polykiln._errors`.

use std::error::Error as _;
use std::io;

use pyo3::prelude::*;

use crate::scene::{Error, ErrorKind};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Python::attach(|py| match exception(py, &error) {
            Ok(exception) => Self::from_value(exception),
            Err(failure) => failure,
        })
    }
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let exception = py.import("polykiln._errors")?.getattr(class_name(error))?.call1((error.to_string(),))?;
    exception.setattr("path", error.path())?;
    Ok(exception)
}

fn class_name(error: &Error) -> &'static str {
    let io_kind = error.source().and_then(|source| source.downcast_ref()).map(io::Error::kind);
    match error.kind() {
        ErrorKind::Io if io_kind == Some(io::ErrorKind::NotFound) => "MissingFileError",
        ErrorKind::Io => "FileError",
        ErrorKind::Unsupported => "UnsupportedError",
        ErrorKind::Malformed => "MalformedError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::InvalidOption => "InvalidOptionError",
        ErrorKind::Timeout => "TimedOutError",
        ErrorKind::Internal => "InternalError",
    }
}

/// Returns the exception for a value of the wrong type.
pub fn wrong_type(what: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    match value.get_type().name() {
        Ok(type_name) => Error::invalid_option(format!("{what}: expected {expected}, and not {type_name}")).into(),
        Err(failure) => failure,
    }
}
