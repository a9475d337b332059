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
            for task in tasks.iter_mut().filter(|task| !task.job.other_variants.is_empty()) {
                let is_unselected = |name: &&str| !self.globs.iter().any(|glob| selects_picture(glob, task, name));
                task.unselected = task.names().filter(is_unselected).map(str::to_owned).collect();
            }
        }
        Ok(tasks)
    }
}

fn selects(glob: &Glob, task: &Task) -> bool {
    task.names().any(|name| selects_picture(glob, task, name))
}

/// Returns whether a glob matches one of a task's outputs. One with a slash may match the model's path instead.
fn selects_picture(glob: &Glob, task: &Task, name: &str) -> bool {
    glob.matches_name(Path::new(name))
        || glob.text().contains('/') && glob.matches_within(&task.job.first_model.input.path)
}
