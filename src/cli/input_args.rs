//! The models that a command without a plan is given.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console;
use crate::assets::{Store, read_file, text};
use crate::farm::gate::Gate;
use crate::farm::paths::{Glob, join_ignoring_case, normalised};
use crate::farm::{Input, Search};
use crate::formats;
use crate::scene::{Error, Result};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Model files, folders or archives to search, or globs
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    inputs: Vec<PathBuf>,
    /// Read more inputs from this file, one per line. Use - for standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Leave out the files and folders that match this glob. Repeatable
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    exclude: Vec<Glob>,
}

impl InputArgs {
    /// Returns the inputs that are on the command line itself.
    #[cfg(feature = "viewer")]
    pub fn patterns(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Returns the only input, unless it is a folder, an archive or a glob, or there are several.
    pub fn single_model(&self, store: &Store) -> Option<&Path> {
        let ([input], None) = (&self.inputs[..], &self.files_from) else { return None };
        let is_itself = |found: Vec<Input>| matches!(&found[..], [only] if normalised(&only.path) == normalised(input));
        let found = Search { patterns: vec![input.clone()], ..Search::default() }.run(store);
        found.is_ok_and(is_itself).then_some(input)
    }

    /// Takes a lone folder that is itself a model for that model, and not for all those in it.
    pub fn with_folder_as_model(mut self, store: Store) -> Self {
        if let [input] = &mut self.inputs[..]
            && let Some(file) = formats::model_of_folder(&Arc::new(store), input)
        {
            *input = file;
        }
        self
    }

    /// Finds the inputs, and fails if there are none. The folder `out` is not searched.
    pub fn search(self, store: &Store, gate: &Gate, out: &Path) -> Result<Vec<Input>> {
        gate.inputs().add(&self.files_from);
        let inputs = self.search_outside(store, vec![out.to_owned()])?;
        gate.inputs().add(inputs.iter().map(|input| &input.path));
        Ok(inputs)
    }

    /// Finds the inputs of a command that writes no file.
    pub fn search_without_output(self, store: &Store) -> Result<Vec<Input>> {
        self.search_outside(store, Vec::new())
    }

    fn search_outside(self, store: &Store, output_dirs: Vec<PathBuf>) -> Result<Vec<Input>> {
        let Self { inputs: mut patterns, files_from, exclude } = self;
        // `--ortho` takes its value only after `=`, so in `--ortho 5` the 5 arrives here as an input.
        let is_stray_number = |input: &&str| input.parse::<f64>().is_ok() && !Path::new(input).exists();
        if let Some(number) = patterns.iter().filter_map(|input| input.to_str()).find(is_stray_number) {
            return Err(Error::invalid_option(format!(
                "there is no model `{number}`; if it is the value of --ortho, write --ortho={number}"
            )));
        }
        if let Some(list) = files_from {
            patterns.extend(read_list(&list)?);
        }
        let inputs = Search { patterns, exclude, output_dirs, ..Search::default() }.run(store)?;
        if inputs.is_empty() {
            Err(Error::invalid_option("there is no model to draw: all were excluded, or none was listed"))
        } else {
            Ok(inputs)
        }
    }
}

/// Reads paths that are separated by line breaks or NUL bytes.
fn read_list(list: &Path) -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if console::is_standard_stream(list) {
        std::io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Error::io("read", Path::new("standard input"), error))?;
    } else {
        bytes = read_file(list)?;
    }
    Ok(text::decode(&bytes).split(['\n', '\0']).filter(|line| !line.trim().is_empty()).map(listed_path).collect())
}

/// Returns the path on one line of a list, which may be written as Windows copies it or a spreadsheet saves it.
///
/// Spaces, quotes and backslashes are part of the name only if there is such a file.
fn listed_path(line: &str) -> PathBuf {
    if Path::new(line).exists() {
        return line.into();
    }
    let trimmed = line.trim();
    let unquoted = ['"', '\''].iter().find_map(|&quote| trimmed.strip_prefix(quote)?.strip_suffix(quote));
    join_ignoring_case(Path::new(""), unquoted.unwrap_or(trimmed))
}
