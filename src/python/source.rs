//! Where a model comes from: a path, its bytes, or a mapping of files.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyMapping, PyMemoryView};

use super::errors::wrong_type;
use crate::assets::{MemoryFolder, MemoryFs};
use crate::formats;
use crate::scene::words::listed;
use crate::scene::{Error, ErrorKind, Result};
use crate::shot::OptionValues;

/// The name of a model that was given as bytes without one.
const DEFAULT_NAME: &str = "model";

pub struct Source {
    pub path: PathBuf,
    /// The files that were given as bytes.
    pub folder: Option<MemoryFolder>,
}

impl Source {
    pub fn read(source: &Bound<'_, PyAny>, name: Option<PathBuf>) -> PyResult<Self> {
        if let Some(contents) = bytes_of(source)? {
            let name = name.unwrap_or_else(|| DEFAULT_NAME.into());
            return Ok(Self::in_memory(MemoryFs::from_iter([(&name, contents)]), &name));
        }
        if let Ok(mapping) = source.cast::<PyMapping>() {
            return Self::of_mapping(mapping, name);
        }
        let path =
            source.extract().map_err(|_| wrong_type("the model", "a path, bytes or a mapping of files", source))?;
        if name.is_some() {
            return Err(Error::invalid_option("`name` goes with bytes or a mapping, and not with a path").into());
        }
        Ok(Self { path, folder: None })
    }

    fn of_mapping(mapping: &Bound<'_, PyMapping>, name: Option<PathBuf>) -> PyResult<Self> {
        let mut files = MemoryFs::new();
        let mut names = Vec::new();
        for key in mapping.keys()? {
            let name: PathBuf = key.extract().map_err(|_| wrong_type("a file's name", "a path", &key))?;
            let value = mapping.get_item(key)?;
            let contents = bytes_of(&value)?.or_else(|| value.extract::<String>().ok().map(String::into_bytes));
            files.insert(&name, contents.ok_or_else(|| wrong_type(&name.to_string_lossy(), "bytes or text", &value))?);
            names.push(name);
        }
        Ok(Self::in_memory(files, &name.map_or_else(|| only_model(names), Ok)?))
    }

    fn in_memory(files: MemoryFs, name: &Path) -> Self {
        let folder = MemoryFolder::new(files);
        Self { path: folder.path_of(name), folder: Some(folder) }
    }

    /// Adds advice to the error for bytes that may be of a format that only its extension gives away.
    pub fn advise(&self, error: Error) -> Error {
        let is_unnamed = self.folder.is_some() && self.path.ends_with(DEFAULT_NAME);
        if !is_unnamed || error.kind() != ErrorKind::Unsupported {
            return error;
        }
        Error::unsupported(format!(
            "{}; for OpenBVE's text files, give `name` with the extension",
            error.without_file()
        ))
        .in_file(&self.path)
    }

    /// Makes the paths in some options lead to the files in memory, where there are such files.
    pub fn resolve(&self, values: &OptionValues) -> Result<OptionValues> {
        self.folder.as_ref().map_or_else(|| Ok(values.clone()), |folder| values.with_paths(|path| folder.resolve(path)))
    }
}

fn bytes_of(value: &Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
    if value.is_instance_of::<PyMemoryView>() {
        return bytes_of(&value.py().get_type::<PyBytes>().call1((value,))?);
    }
    Ok(value.extract::<PyBackedBytes>().ok().map(|bytes| bytes.to_vec()))
}

fn only_model(mut names: Vec<PathBuf>) -> Result<PathBuf> {
    if names.len() > 1 {
        names.retain(|name| formats::has_model_extension(name));
    }
    let problem = match &names[..] {
        [only] => return Ok(only.clone()),
        [] => "no file has a model's extension".to_owned(),
        _ => format!(
            "several files may be models ({})",
            listed(&Vec::from_iter(names.iter().map(|name| name.to_string_lossy())))
        ),
    };
    Err(Error::invalid_option(format!("{problem}: choose one with `name`")))
}
