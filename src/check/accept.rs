//! Accepts pictures as goldens. This is the only code that writes or deletes a golden.

use std::collections::BTreeMap;
use std::path::Path;

use super::VERSION;
use super::case::{Case, Verdict};
use super::goldens::Goldens;
use super::manifest::Manifest;
use super::pictures::pictures_in;
use crate::assets::{ImageSequence, read_file};
use crate::farm::plan::Task;
use crate::farm::write::{remove_file, write_file};
use crate::scene::{Error, Result};

/// What an `accept` did, by the goldens' names.
#[derive(Debug, Default)]
pub struct Accepted {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub unchanged: usize,
    pub pruned: Vec<String>,
    /// The stale goldens that were kept, because the run was partial or had errors.
    pub kept_stale: Vec<String>,
    /// The pictures in the `--from` folder that its last run did not make.
    pub skipped: Vec<String>,
}

impl Goldens<'_> {
    /// Accepts the pictures that did not pass a check.
    ///
    /// `was_rendered` says whether this run wrote a picture. The verdict does not show that: `Error` may mean a failed
    /// render, which leaves nothing to accept, or an unreadable golden, which accepting replaces.
    pub fn accept(mut self, cases: &[Case], was_rendered: impl Fn(&Path) -> bool, may_prune: bool) -> Result<Accepted> {
        let before = self.manifest.clone();
        let mut accepted = Accepted::default();
        for case in cases {
            let picture = self.plan.output_dir.join(&case.name);
            match case.result {
                Verdict::Pass => self.keep(&case.name, &mut accepted),
                Verdict::Stale if may_prune => self.prune(&case.name, &mut accepted)?,
                Verdict::Stale => accepted.kept_stale.push(case.name.clone()),
                _ if was_rendered(&picture) => {
                    self.write_golden(&case.name, &read_file(&picture)?, Some(VERSION), &mut accepted)?
                }
                _ => {}
            }
        }
        self.save_manifest(&before)?;
        Ok(accepted)
    }

    /// Accepts the tasks' pictures from a folder that `check` or `run` wrote elsewhere, without rendering.
    pub fn accept_from(mut self, tasks: &[Task], folder: &Path) -> Result<Accepted> {
        std::fs::read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
        let before = self.manifest.clone();
        let mut accepted = Accepted::default();
        let source_manifest = Manifest::read(self.plan, folder)?;
        let tasks: BTreeMap<_, _> = tasks.iter().map(|task| (Path::new(&task.name), task)).collect();
        // Every picture is decoded before any golden is written, so that a damaged download changes nothing.
        let mut pictures = Vec::new();
        for name in pictures_in(folder) {
            let Some(task) = find_task(&tasks, &name) else { continue };
            if source_manifest.as_ref().is_some_and(|manifest| !manifest.picture_versions.contains_key(&name)) {
                accepted.skipped.push(name);
                continue;
            }
            ImageSequence::read(&folder.join(&name))?;
            pictures.push((name, task));
        }
        if pictures.is_empty() {
            let example = tasks.keys().next().map(|name| format!(", such as {}", name.display())).unwrap_or_default();
            return Err(
                Error::not_found(format!("this folder holds none of the plan's pictures{example}")).in_file(folder)
            );
        }
        for (name, task) in pictures {
            let file = read_file(&folder.join(&name))?;
            if self
                .compare(&name, &file, &task.tolerance)
                .is_ok_and(|comparison| comparison.case.result == Verdict::Pass)
            {
                accepted.unchanged += 1;
            } else {
                let version = source_manifest.as_ref().map(|manifest| &*manifest.picture_versions[&name]);
                self.write_golden(&name, &file, version, &mut accepted)?;
            }
        }
        self.save_manifest(&before)?;
        Ok(accepted)
    }

    /// Keeps a golden that passed. If the manifest has no version for it, the running version is recorded.
    fn keep(&mut self, name: &str, accepted: &mut Accepted) {
        self.manifest.picture_versions.entry(name.to_owned()).or_insert_with(|| VERSION.to_owned());
        accepted.unchanged += 1;
    }

    fn write_golden(&mut self, name: &str, file: &[u8], version: Option<&str>, accepted: &mut Accepted) -> Result<()> {
        let golden = self.plan.golden_dir.join(name);
        let list = if golden.exists() { &mut accepted.updated } else { &mut accepted.added };
        list.push(name.to_owned());
        match version {
            Some(version) => self.manifest.picture_versions.insert(name.to_owned(), version.to_owned()),
            None => self.manifest.picture_versions.remove(name),
        };
        write_file(&golden, file)
    }

    fn prune(&mut self, name: &str, accepted: &mut Accepted) -> Result<()> {
        remove_file(&self.plan.golden_dir.join(name), &self.plan.golden_dir)?;
        accepted.pruned.push(name.to_owned());
        Ok(())
    }

    /// Drops the records of missing goldens, and writes the manifest if it has changed.
    fn save_manifest(mut self, before: &Manifest) -> Result<()> {
        self.manifest.picture_versions.retain(|name, _| self.plan.golden_dir.join(name).exists());
        if self.manifest == *before { Ok(()) } else { self.manifest.write(self.plan, &self.plan.golden_dir) }
    }
}

/// Returns the task that makes a picture, which may be one of its numbered frames or a later page or pass of its sheet.
fn find_task<'a>(tasks: &BTreeMap<&Path, &'a Task>, picture: &str) -> Option<&'a Task> {
    if let Some(task) = Path::new(picture).ancestors().find_map(|path| tasks.get(path)) {
        return Some(task);
    }
    let (stem, _) = picture.rsplit_once(".sheet")?;
    let (_, extension) = picture.rsplit_once('.')?;
    tasks.get(Path::new(&format!("{stem}.sheet.{extension}"))).copied()
}
