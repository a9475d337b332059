//! Narrows a plan to some of its pictures.

use std::path::Path;

use super::Task;
use crate::farm::paths::Glob;
use crate::scene::{Error, Result};

/// The globs of `--only`. Without any, all the pictures are selected.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub globs: Vec<Glob>,
}

impl Selection {
    /// Returns whether the whole plan is selected.
    pub fn covers_whole_plan(&self) -> bool {
        self.globs.is_empty()
    }

    /// Returns the selected tasks. A glob that matches nothing is an error.
    pub fn filter(&self, mut tasks: Vec<Task>) -> Result<Vec<Task>> {
        if let Some(unused) = self.globs.iter().find(|glob| !tasks.iter().any(|task| selects(glob, task))) {
            return Err(Error::invalid_option(format!("no picture of the plan matches `{}`", unused.text())));
        }
        if !self.covers_whole_plan() {
            tasks.retain(|task| self.globs.iter().any(|glob| selects(glob, task)));
        }
        Ok(tasks)
    }
}

/// Returns whether a glob matches a task's output. One with a slash may match the model's path instead.
fn selects(glob: &Glob, task: &Task) -> bool {
    task.names().any(|name| glob.matches_name(Path::new(name)))
        || glob.text().contains('/') && glob.matches_within(&task.job.first_model.input.path)
}
