//! The extension module of the Python package, whose Python half is in the folder `polykiln`.
//!
//! A doc comment on an exported item is its docstring. `_native.pyi` has the types.

mod errors;
mod golden;
mod keywords;
mod loader;
mod model;
mod picture;
mod records;
mod saving;
mod sheet;
mod signals;
mod source;
mod turntable;
mod worker;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::golden::GoldenFile;
    #[pymodule_export]
    use super::loader::{Loader, find, open};
    #[pymodule_export]
    use super::model::{Model, lineup, sheet};
    #[pymodule_export]
    use super::picture::{Picture, restore_picture};
    #[pymodule_export]
    use super::sheet::Sheet;
    #[pymodule_export]
    use super::turntable::Turntable;

    #[pymodule_export]
    const VERSION: &str = crate::check::VERSION;

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        // A loader frees its whole cache at once, and the next one should reuse that memory.
        crate::cli::raise_mmap_threshold(30 << 20);
        Ok(())
    }

    /// Returns the draw rules of every format.
    #[pyfunction]
    fn rules(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        super::records::to_python(py, "Rule", &crate::rules())
    }

    /// Runs the `polykiln` command, and returns its exit code. It takes over the process.
    #[pyfunction]
    fn run_command(script: PathBuf, arguments: Vec<OsString>) -> u8 {
        crate::cli::run_from_script(script, arguments)
    }
}
