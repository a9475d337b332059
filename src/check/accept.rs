//! Accepts pictures as goldens. This is the only code that writes or deletes a golden.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::VERSION;
use super::case::{Case, Verdict};
use super::goldens::Goldens;
use super::manifest::{Manifest, UNKNOWN_VERSION};
use super::pictures::pictures_in;
use crate::api::Session;
use crate::assets::journal::digest;
use crate::assets::{ImageSequence, read_file};
use crate::farm::gate::{Claim, FileKind};
use crate::farm::plan::Task;
use crate::farm::{JobReport, Status};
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
    /// The pictures in the `--from` folder that its last check did not make.
    pub skipped: Vec<String>,
    /// Why some goldens could not be written or deleted.
    pub errors: Vec<Error>,
}

/// An `accept` in progress, which threads can add to.
pub struct Acceptance<'a> {
    goldens: &'a Goldens<'a>,
    state: Mutex<State>,
}

struct State {
    accepted: Accepted,
    /// The new content of the manifest.
    picture_versions: BTreeMap<String, String>,
}

impl<'a> Acceptance<'a> {
    pub fn new(goldens: &'a Goldens<'a>) -> Self {
        let picture_versions = goldens.manifests.own.picture_versions.clone();
        Self { goldens, state: Mutex::new(State { accepted: Accepted::default(), picture_versions }) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks a task, and accepts the pictures that do not pass, if it succeeds and `is_acceptable` approves its report.
    pub fn accept_task(
        &self,
        task: &Task,
        session: &Session,
        is_acceptable: impl Fn(&JobReport) -> bool,
    ) -> (JobReport, Vec<Case>) {
        let pictures = Mutex::new(Vec::new());
        let keep = |name, file| pictures.lock().unwrap_or_else(PoisonError::into_inner).push((name, file));
        let (report, cases) = self.goldens.check_with(task, session, keep);
        if report.status == Status::Ok && is_acceptable(&report) {
            for (name, file) in pictures.into_inner().unwrap_or_else(PoisonError::into_inner) {
                self.write_golden(&name, &file, VERSION);
            }
        }
        (report, cases)
    }

    /// Deals with the goldens of a run that passed or are stale.
    pub fn settle(&self, cases: &[Case], may_prune: bool) {
        let may_prune = may_prune && self.lock().accepted.errors.is_empty();
        for case in cases {
            match case.result {
                Verdict::Pass => self.keep(&case.name, VERSION),
                Verdict::Stale if may_prune => self.prune(&case.name),
                Verdict::Stale => self.lock().accepted.kept_stale.push(case.name.clone()),
                _ => {}
            }
        }
        if may_prune {
            // A golden that this plan no longer makes is left to the other plan that lists it.
            let made: BTreeSet<_> = cases.iter().map(|case| &case.name).collect();
            let is_shared = |name: &str| self.goldens.manifests.other_owner(name).is_some();
            self.lock().picture_versions.retain(|name, _| made.contains(name) || !is_shared(name));
        }
    }

    /// Accepts the tasks' pictures from a folder that `check` or `run` wrote elsewhere, without rendering.
    pub fn accept_from(&self, tasks: &[Task], folder: &Path) -> Result<()> {
        std::fs::read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
        let source = Manifest::read(&Manifest::path(self.goldens.plan, folder))?;
        let tasks: BTreeMap<_, _> =
            tasks.iter().flat_map(|task| task.names().map(move |name| (Path::new(name), task))).collect();
        // Every picture is decoded before any golden is written, so that a damaged download changes nothing.
        let mut pictures = Vec::new();
        for name in pictures_in(folder) {
            let Some(task) = find_task(&tasks, &name).filter(|task| !task.unselected.contains(&name)) else { continue };
            if source.as_ref().is_some_and(|manifest| !manifest.lists(&name)) {
                self.lock().accepted.skipped.push(name);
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
            let version = source.as_ref().map_or(UNKNOWN_VERSION, |manifest| &manifest.picture_versions[&name]);
            let recorded_digest = source.as_ref().and_then(|manifest| manifest.digests.get(&name));
            let comparison = self.goldens.compare(&name, &file, &task.tolerance);
            if recorded_digest.is_some_and(|recorded| *recorded != digest(&file)) {
                self.lock().accepted.skipped.push(name);
            } else if comparison.is_ok_and(|comparison| comparison.case.result == Verdict::Pass) {
                self.keep(&name, version);
            } else {
                self.write_golden(&name, &file, version);
            }
        }
        Ok(())
    }

    /// Drops the records of missing goldens, and saves the manifest.
    pub fn finish(self) -> Accepted {
        let Goldens { plan, gate, manifests, .. } = self.goldens;
        let State { mut accepted, mut picture_versions } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        picture_versions.retain(|name, _| plan.golden_dir.join(name).exists());
        accepted.errors.extend(manifests.save(gate, plan, picture_versions).err());
        for names in [&mut accepted.added, &mut accepted.updated, &mut accepted.skipped] {
            names.sort();
        }
        accepted.errors.sort_by_cached_key(Error::to_string);
        accepted
    }

    /// Keeps a golden that passed. `version` is recorded if the manifest has none for it.
    fn keep(&self, name: &str, version: &str) {
        let mut state = self.lock();
        state.picture_versions.entry(name.to_owned()).or_insert_with(|| version.to_owned());
        state.accepted.unchanged += 1;
    }

    fn write_golden(&self, name: &str, file: &[u8], version: &str) {
        let golden = self.goldens.plan.golden_dir.join(name);
        let is_update = golden.exists();
        let written = self.write_unless_foreign(name, &golden, file);
        let State { accepted, picture_versions } = &mut *self.lock();
        if let Err(error) = written {
            return accepted.errors.push(error);
        }
        let list = if is_update { &mut accepted.updated } else { &mut accepted.added };
        list.push(name.to_owned());
        picture_versions.insert(name.to_owned(), version.to_owned());
    }

    fn write_unless_foreign(&self, name: &str, golden: &Path, file: &[u8]) -> Result<()> {
        let Goldens { gate, manifests, .. } = self.goldens;
        if manifests.own.lists(name) {
            return gate.write(golden, Claim::Listed, file);
        }
        if let Some(other) = manifests.other_owner(name)
            && golden.exists()
        {
            let message = format!(
                "this is another plan's golden, so it was not replaced: give the two jobs different names, or delete {} \
                 if its plan is gone",
                other.display()
            );
            return Err(Error::invalid_option(message).in_file(golden));
        }
        gate.write(golden, Claim::Kind(FileKind::Picture), file)
    }

    fn prune(&self, name: &str) {
        let Goldens { plan, gate, .. } = self.goldens;
        let deleted = gate.delete(&plan.golden_dir.join(name), Claim::Listed, &plan.golden_dir);
        let State { accepted, picture_versions } = &mut *self.lock();
        match deleted {
            Ok(true) => accepted.pruned.push(name.to_owned()),
            // A model uses the picture as a texture, so it stays, and is no longer a golden.
            Ok(false) => drop(picture_versions.remove(name)),
            Err(error) => accepted.errors.push(error),
        }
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
