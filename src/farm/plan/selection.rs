//! Narrows a plan to some of its pictures.

use std::collections::BTreeSet;
use std::path::Path;

use super::Task;
use crate::farm::paths::Glob;
use crate::scene::{Error, Result};

/// The globs of `--only`. Without any, all the pictures are selected.
///
/// A glob that is a picture's whole name selects that picture alone: not its neighbours in a sheet or a folder of frames,
/// nor another whose name it also matches.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub globs: Vec<Glob>,
}

impl Selection {
    /// Returns whether the whole plan is selected.
    pub fn covers_whole_plan(&self) -> bool {
        self.globs.is_empty()
    }

    /// Returns whether a golden that nothing makes is selected: with the whole plan, or by its whole name.
    pub fn covers_stale(&self, golden: &str) -> bool {
        self.covers_whole_plan() || self.globs.iter().flat_map(Glob::literals).any(|name| name == golden)
    }

    /// Returns the selected tasks. A glob that matches nothing, not even a file in `golden_dir`, is an error.
    pub fn filter(&self, mut tasks: Vec<Task>, golden_dir: &Path) -> Result<Vec<Task>> {
        if self.covers_whole_plan() {
            return Ok(tasks);
        }
        let is_whole_name = |name: &String| {
            tasks.iter().any(|task| task.may_make(name)) || name.contains('/') && golden_dir.join(name).is_file()
        };
        let mut names = Vec::new();
        let mut patterns = Vec::new();
        for glob in &self.globs {
            match glob.literals().into_iter().find(is_whole_name) {
                Some(name) => names.push(name),
                None if tasks.iter().any(|task| task.names().any(|name| matches(glob, task, name))) => {
                    patterns.push(glob)
                }
                None => return Err(Error::invalid_option(format!("no picture of the plan matches `{}`", glob.text()))),
            }
        }
        tasks.retain_mut(|task| {
            let matching = task.names().filter(|name| patterns.iter().any(|glob| matches(glob, task, name)));
            let mut selected = BTreeSet::from_iter(matching.map(str::to_owned));
            // Only the pictures of a varied option can be told apart by a pattern.
            if !selected.is_empty() && task.job.other_variants.is_empty() {
                return true;
            }
            selected.extend(names.iter().filter(|name| task.may_make(name)).cloned());
            !task.selected.insert(selected).is_empty()
        });
        Ok(tasks)
    }
}

/// Returns whether a glob matches one of a task's outputs. One with a slash may match the model's path instead.
fn matches(glob: &Glob, task: &Task, name: &str) -> bool {
    glob.matches_name(Path::new(name))
        || glob.text().contains('/') && glob.matches_within(&task.job.first_model.input.path)
}
