//! Where models come from: a path, bytes, or a mapping of files.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyMapping, PyMemoryView};

use super::errors::wrong_type;
use crate::api::Loader;
use crate::assets::{MemoryFolder, MemoryFs, archive};
use crate::formats::{self, Candidate, Confidence};
use crate::scene::words::listed;
use crate::scene::{Error, ErrorKind, Result};
use crate::shot::OptionValues;

/// The name of a model that was given as bytes without one.
const DEFAULT_NAME: &str = "model";

/// The files that some models are read from.
pub struct Source {
    /// A loader of the disk, and of `folder`.
    pub loader: Loader,
    /// The files that were given as bytes.
    folder: Option<MemoryFolder>,
    /// The absolute path that was given, or the paths of the models and archives in `folder`.
    pub paths: Vec<PathBuf>,
}

impl Drop for Source {
    fn drop(&mut self) {
        if let Some(folder) = &self.folder {
            self.loader.store().cache().evict_files_in(folder.mount_point());
        }
    }
}

impl Source {
    /// Reads a source. `name` names bytes, or chooses among the files of a mapping.
    pub fn read(loader: &Loader, source: &Bound<'_, PyAny>, name: Option<PathBuf>) -> PyResult<Self> {
        if let Some(contents) = bytes_of(source)? {
            let name = name.unwrap_or_else(|| DEFAULT_NAME.into());
            return Ok(Self::in_memory(loader, MemoryFs::from_iter([(&name, contents)]), &[name]));
        }
        if let Ok(mapping) = source.cast::<PyMapping>() {
            return Self::of_mapping(loader, mapping, name);
        }
        let path: PathBuf =
            source.extract().map_err(|_| wrong_type("`source`", "a path, bytes or a mapping of files", source))?;
        if name.is_some() {
            return Err(Error::invalid_option("`name` goes with bytes or a mapping, and not with a path").into());
        }
        Ok(Self { loader: loader.clone(), folder: None, paths: vec![absolute(&path)] })
    }

    fn of_mapping(loader: &Loader, mapping: &Bound<'_, PyMapping>, chosen: Option<PathBuf>) -> PyResult<Self> {
        let mut files = MemoryFs::new();
        let mut names = Vec::new();
        for key in mapping.keys()? {
            let name: PathBuf = key.extract().map_err(|_| wrong_type("a file's name", "a path", &key))?;
            // A zip file lists its folders too.
            if name.to_string_lossy().ends_with(['/', '\\']) {
                continue;
            }
            let value = mapping.get_item(key)?;
            let contents = bytes_of(&value)?.or_else(|| value.extract::<String>().ok().map(String::into_bytes));
            let contents = contents.ok_or_else(|| wrong_type(&name.to_string_lossy(), "bytes or text", &value))?;
            if chosen.is_none() && is_model_or_archive(&name, &contents) {
                names.push(name.clone());
            }
            files.insert(name, contents);
        }
        names.extend(chosen);
        Ok(Self::in_memory(loader, files, &names))
    }

    fn in_memory(loader: &Loader, files: MemoryFs, names: &[PathBuf]) -> Self {
        let folder = MemoryFolder::new(files);
        let paths = names.iter().map(|name| folder.path_of(name)).collect();
        Self { loader: loader.with_memory_folder(folder.clone()), folder: Some(folder), paths }
    }

    /// Returns the path of the one model. Archives beside it are taken for its assets.
    pub fn only_model(&self) -> Result<&Path> {
        let is_model = |path: &&PathBuf| self.paths.len() == 1 || !archive::has_archive_extension(path);
        let problem = match &Vec::from_iter(self.paths.iter().filter(is_model))[..] {
            [only] => return Ok(only),
            [] => "no file looks like a model".to_owned(),
            several => {
                let names = Vec::from_iter(several.iter().map(|path| self.name_of(path).to_string_lossy()));
                format!("several files are models ({})", listed(&names))
            }
        };
        Err(Error::invalid_option(format!("{problem}: choose one with `name`")))
    }

    /// Returns what the user calls a file: its name in the mapping, or else its path.
    pub fn name_of<'p>(&self, path: &'p Path) -> &'p Path {
        self.folder.as_ref().and_then(|folder| folder.name_of(path)).unwrap_or(path)
    }

    /// Adds advice to the error for bytes that may be of a format that only its extension gives away.
    pub fn advise(&self, error: Error) -> Error {
        let is_unnamed = |path: &Path| self.name_of(path) == DEFAULT_NAME;
        match error.path().filter(|path| is_unnamed(path) && error.kind() == ErrorKind::Unsupported) {
            Some(path) => {
                let advice = "for OpenBVE's text files, give `name` with the extension";
                Error::unsupported(format!("{}; {advice}", error.without_file())).in_file(path)
            }
            None => error,
        }
    }

    /// Makes the paths in some options absolute. The disk comes first, so that an upload cannot hide a file there.
    pub fn resolve(&self, values: &OptionValues) -> Result<OptionValues> {
        let in_memory = |path: &Path| self.folder.as_ref().filter(|_| !path.exists())?.find(path);
        values.with_paths(|path| in_memory(path).unwrap_or_else(|| absolute(path)))
    }
}

/// Returns a path that keeps its meaning after `os.chdir`, since files are cached, and read again, by their paths.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Returns the content of a bytes-like object, or of an open binary file.
pub fn bytes_of(value: &Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
    let contents = if value.is_instance_of::<PyMemoryView>() {
        value.py().get_type::<PyBytes>().call1((value,))?
    } else if value.hasattr("read")? {
        value.call_method0("read")?
    } else {
        value.clone()
    };
    Ok(contents.extract::<PyBackedBytes>().ok().map(|bytes| bytes.to_vec()))
}

fn is_model_or_archive(path: &Path, contents: &[u8]) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let detected = formats::detect(Candidate { path, head: contents, length: contents.len() });
    let is_model = detected.is_some_and(|(_, confidence)| confidence >= Confidence::Extension);
    !is_hidden && (is_model || archive::has_archive_extension(path))
}
