//! The class `Loader`, with `open` and `find`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use super::errors::wrong_type;
use super::keywords;
use super::model::Model;
use super::source::{Source, absolute};
use super::worker;
use crate::api;
use crate::farm::{Input, Search};
use crate::shot::parse;

/// Opens models that share one cache, so that an archive is indexed once and a texture is decoded once.
///
/// `assets` are folders and archives to search for every model's files. A call that takes more than `timeout` seconds
/// raises `TimedOutError`. Files are assumed not to change: to see a change, make a new loader.
#[pyclass(frozen, module = "polykiln")]
#[derive(Default)]
pub struct Loader {
    loader: api::Loader,
}

#[pymethods]
impl Loader {
    #[new]
    #[pyo3(signature = (*, assets=None, cache_bytes=None, timeout=None))]
    fn new(
        assets: Option<&Bound<'_, PyAny>>,
        cache_bytes: Option<&Bound<'_, PyAny>>,
        timeout: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let mut loader = api::Loader::new();
        for path in assets.map(keywords::one_or_many).transpose()?.unwrap_or_default() {
            loader = loader
                .assets(absolute(&path.extract::<PathBuf>().map_err(|_| wrong_type("`assets`", "a path", &path))?));
        }
        if let Some(bytes) =
            keywords::parsed("cache_bytes", cache_bytes, |text| parse::integer_in(text, 0..=usize::MAX))?
        {
            loader = loader.cache_bytes(bytes);
        }
        if let Some(timeout) = keywords::parsed("timeout", timeout, parse::timeout)? {
            loader = loader.timeout(timeout);
        }
        Ok(Self { loader })
    }

    /// Loads a model, as `polykiln.open` does.
    #[pyo3(signature = (source, name=None, **options))]
    fn open(
        &self,
        source: &Bound<'_, PyAny>,
        name: Option<PathBuf>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Model> {
        let values = keywords::shot_values(options)?;
        Model::open(source.py(), Source::read(&self.loader, source, name)?, &values)
    }

    /// Lists models, as `polykiln.find` does.
    #[pyo3(signature = (source, **options))]
    fn find(&self, source: &Bound<'_, PyAny>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<PathBuf>> {
        let py = source.py();
        let values = keywords::shot_values(options)?;
        if !source.is_instance_of::<PyMapping>() && source.extract::<PathBuf>().is_err() {
            return Err(wrong_type("`source`", "a path or a mapping of files", source));
        }
        let source = Source::read(&self.loader, source, None)?;
        worker::run(py, |_| {
            let store = source.loader.store_for(&source.resolve(&values)?.build()?);
            let inputs = Search { patterns: source.paths.clone(), ..Search::default() }.run(&store)?;
            // A damaged model in a folder is listed, and raises its error when it is opened.
            let path_of = |input: Input| match input.error {
                Some(error) if source.paths.contains(&input.path) => Err(error),
                _ => Ok(source.name_of(&input.path).to_owned()),
            };
            inputs.into_iter().map(path_of).collect()
        })
    }
}

/// Loads a model from a path, from its bytes, or from a mapping of file names to their contents.
///
/// `name` names the bytes, or chooses among the mapping's files. The keywords are the shot options of the command
/// line, with `_` for `-`. They apply to everything that is made from the model.
#[pyfunction]
#[pyo3(signature = (source, name=None, **options))]
pub fn open(source: &Bound<'_, PyAny>, name: Option<PathBuf>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Model> {
    Loader::default().open(source, name, options)
}

/// Lists the models in a folder, an archive, an installed game or a glob, as the command finds them.
///
/// For a mapping of files, it lists the names that `open` takes with that mapping.
#[pyfunction]
#[pyo3(signature = (source, **options))]
pub fn find(source: &Bound<'_, PyAny>, options: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<PathBuf>> {
    Loader::default().find(source, options)
}
