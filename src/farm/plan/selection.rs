//! Narrows a plan to some of its pictures.

use std::path::Path;

use super::Task;
use crate::farm::paths::Glob;
use crate::scene::{Error, Result};

/// Which pictures a run is about. No glob means all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection(pub Vec<Glob>);

impl Selection {
    pub fn is_whole(&self) -> bool {
        self.0.is_empty()
    }

    /// The tasks that are wanted. A glob that matches nothing is an error.
    pub fn narrow(&self, tasks: Vec<Task>) -> Result<Vec<Task>> {
        let wants = |glob: &Glob, task: &Task| {
            glob.names(Path::new(&task.name))
                || glob.text().contains('/') && glob.matches_within(&task.job.lead.input.path)
        };
        if let Some(idle) = self.0.iter().find(|glob| !tasks.iter().any(|task| wants(glob, task))) {
            return Err(Error::invalid_option(format!("no picture of the plan matches `{}`", idle.text())));
        }
        Ok(tasks.into_iter().filter(|task| self.is_whole() || self.0.iter().any(|glob| wants(glob, task))).collect())
    }
}
