//! Turns the query of a request into a model and a shot, within what the user gave the command.

use std::path::{Component, Path, PathBuf};

use super::State;
use crate::farm::Input;
use crate::farm::paths::normalised;
use crate::scene::{Error, Result, limits};
use crate::shot::option_table::{Options, ValueKind};
use crate::shot::{OptionValues, Shot};

/// The key that names the model. Every other key is a shot option.
const MODEL_KEY: &str = "model";

/// The options and files that the user gave.
pub struct Policy {
    /// The options that name files. They apply to every request.
    file_options: OptionValues,
    /// The other options. The page starts from them, and sends them with each request.
    pub initial_options: OptionValues,
    /// The inputs, the root and the assets, each as it was spelt and as an absolute path.
    folders: Vec<PathBuf>,
}

impl Policy {
    pub fn new(patterns: &[PathBuf], mut options: OptionValues) -> Self {
        let given = patterns.iter().cloned().chain(options.paths());
        let folders = given.flat_map(|path| [normalised(&path), path]).collect();
        Self { file_options: options.take_paths(), initial_options: options, folders }
    }

    /// Returns a path that a request gave, if it lies in the inputs or the assets. It does not look at the disk.
    fn allow(&self, path: &Path) -> Result<PathBuf> {
        let stays_inside = |rest: &Path| rest.components().all(|name| matches!(name, Component::Normal(_)));
        let is_inside =
            |path: &Path| self.folders.iter().any(|folder| path.strip_prefix(folder).is_ok_and(stays_inside));
        let climbs = path.components().any(|name| name == Component::ParentDir);
        if is_inside(path) || !climbs && is_inside(&normalised(path)) {
            return Ok(path.to_owned());
        }
        Err(Error::invalid_option(format!("{} is outside the inputs and assets that `view` was given", path.display())))
    }
}

/// What a request asks to see.
pub struct Query<'s> {
    pub input: &'s Input,
    pub options: OptionValues,
    pub shot: Shot,
}

impl<'s> Query<'s> {
    pub fn parse(query: &str, state: &'s State) -> Result<Self> {
        let mut input = None;
        let mut options = state.policy.file_options.clone();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            if key == MODEL_KEY {
                input = state.inputs.get(&*value);
                continue;
            }
            let option =
                Shot::find(&key).ok_or_else(|| Error::invalid_option(format!("there is no option `{key}`")))?;
            let kind = option.info.value_kind;
            if kind == ValueKind::SearchPath {
                return Err(Error::invalid_option(format!("--{key} can be given only on the command line")));
            }
            kind.map_path((*value).as_ref(), |path| state.policy.allow(path))
                .and_then(|value| options.push(option, value))
                .map_err(|error| error.context(format!("`{key}`")))?;
        }
        let input = input.ok_or_else(|| Error::not_found("this model is not among the inputs"))?;
        let shot: Shot = options.build()?;
        let size = shot.size_or_default();
        limits::VIEWER_SIDE.check(size.width().max(size.height()))?;
        Ok(Self { input, options, shot })
    }
}
