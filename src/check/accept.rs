//! Accepts pictures as goldens. This is the only code that writes or deletes a golden.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::VERSION;
use super::atlas::is_atlas;
use super::case::{Case, Verdict};
use super::goldens::Goldens;
use super::manifest::{Manifest, UNKNOWN_VERSION};
use super::origin::Origin;
use super::pictures::pictures_in;
use super::task::Checked;
use crate::api::Session;
use crate::assets::journal::digest;
use crate::assets::{ImageSequence, read_file};
use crate::farm::gate::{Claim, FileKind};
use crate::farm::plan::{Selection, Task};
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
    manifest: Manifest,
}

impl<'a> Acceptance<'a> {
    pub fn new(goldens: &'a Goldens<'a>) -> Self {
        let manifest = goldens.manifests.own.clone();
        Self { goldens, state: Mutex::new(State { accepted: Accepted::default(), manifest }) }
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
        let (report, checked) = self.goldens.check_files(task, session, true);
        let is_accepted = report.status == Status::Ok && is_acceptable(&report);
        let mut cases = Vec::new();
        for Checked { case, content, .. } in checked {
            if let Some(content) = content.filter(|_| is_accepted) {
                self.write_golden(&case.name, &content, VERSION, case.origin.as_ref());
            }
            cases.push(case);
        }
        (report, cases)
    }

    /// Deals with the goldens of a run that passed or are stale. Stale ones are deleted if `selection` covers them.
    pub fn settle(&self, cases: &[Case], selection: &Selection, has_succeeded: bool) {
        let may_prune = has_succeeded && self.lock().accepted.errors.is_empty();
        for case in cases {
            match case.result {
                Verdict::Pass => self.keep(&case.name, VERSION, case.origin.as_ref()),
                Verdict::Stale if may_prune && selection.covers_stale(&case.name) => self.prune(&case.name),
                Verdict::Stale => self.lock().accepted.kept_stale.push(case.name.clone()),
                _ => {}
            }
        }
        if may_prune && selection.covers_whole_plan() {
            // A golden that this plan no longer makes is left to the other plan that lists it.
            let made: BTreeSet<_> = cases.iter().map(|case| case.name.as_str()).collect();
            let is_shared = |name: &str| self.goldens.manifests.other_owner(name).is_some();
            self.lock().manifest.retain(|name| made.contains(name) || !is_shared(name));
        }
    }

    /// Accepts the tasks' pictures from a folder that `check` or `run` wrote elsewhere, without rendering.
    pub fn accept_from(&self, tasks: &[Task], folder: &Path) -> Result<()> {
        std::fs::read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
        let source = Manifest::read(&Manifest::path(self.goldens.plan, folder))?;
        let by_prefix = TasksByPrefix::new(tasks);
        let listed = source.iter().flat_map(|manifest| manifest.picture_versions.keys());
        let atlases = listed.filter(|name| is_atlas(name) && folder.join(name).is_file()).cloned();
        // Every picture is decoded before any golden is written, so that a damaged download changes nothing.
        let mut pictures = Vec::new();
        for name in pictures_in(folder).into_iter().chain(atlases) {
            let Some(task) = by_prefix.maker_of(&name).filter(|task| task.selects(&name)) else { continue };
            if source.as_ref().is_some_and(|manifest| !manifest.lists(&name)) {
                self.lock().accepted.skipped.push(name);
                continue;
            }
            if !is_atlas(&name) {
                ImageSequence::read(&folder.join(&name))?;
            }
            pictures.push((name, task));
        }
        if pictures.is_empty() {
            let example = tasks.first().map(|task| format!(", such as {}", task.name)).unwrap_or_default();
            return Err(
                Error::not_found(format!("this folder holds none of the plan's pictures{example}")).in_file(folder)
            );
        }
        for (name, task) in pictures {
            let file = read_file(&folder.join(&name))?;
            let version = source.as_ref().map_or(UNKNOWN_VERSION, |manifest| &manifest.picture_versions[&name]);
            let origin = source.as_ref().and_then(|manifest| manifest.origins.get(&name));
            let recorded_digest = source.as_ref().and_then(|manifest| manifest.digests.get(&name));
            let comparison = self.goldens.compare(&name, &file, &task.tolerance);
            if recorded_digest.is_some_and(|recorded| *recorded != digest(&file)) {
                self.lock().accepted.skipped.push(name);
            } else if comparison.is_ok_and(|comparison| comparison.case.result == Verdict::Pass) {
                self.keep(&name, version, origin);
            } else {
                self.write_golden(&name, &file, version, origin);
            }
        }
        Ok(())
    }

    /// Drops the records of missing goldens, and saves the manifest.
    pub fn finish(self) -> Accepted {
        let Goldens { plan, gate, manifests, .. } = self.goldens;
        let State { mut accepted, mut manifest } = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        manifest.retain(|name| plan.golden_dir.join(name).exists());
        accepted.errors.extend(manifests.save(gate, plan, manifest).err());
        for names in [&mut accepted.added, &mut accepted.updated, &mut accepted.skipped] {
            names.sort();
        }
        accepted.errors.sort_by_cached_key(Error::to_string);
        accepted
    }

    /// Keeps a golden that passed. Its record is only ever completed, so the manifest changes with pictures alone.
    fn keep(&self, name: &str, version: &str, origin: Option<&Origin>) {
        let State { accepted, manifest } = &mut *self.lock();
        if !manifest.lists(name) || origin.is_some() && !manifest.origins.contains_key(name) {
            manifest.record(name, version, origin);
        }
        accepted.unchanged += 1;
    }

    fn write_golden(&self, name: &str, file: &[u8], version: &str, origin: Option<&Origin>) {
        let golden = self.goldens.plan.golden_dir.join(name);
        let is_update = golden.exists();
        let written = self.write_unless_foreign(name, &golden, file);
        let State { accepted, manifest } = &mut *self.lock();
        if let Err(error) = written {
            return accepted.errors.push(error);
        }
        let list = if is_update { &mut accepted.updated } else { &mut accepted.added };
        list.push(name.to_owned());
        manifest.record(name, version, origin);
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
        gate.write(golden, Claim::Kind(FileKind::of_output(golden)), file)
    }

    fn prune(&self, name: &str) {
        let Goldens { plan, gate, .. } = self.goldens;
        // A folder of goldens may hold JSON files of the user's own, so being listed is not enough for one.
        let claim = if is_atlas(name) { Claim::Kind(FileKind::Atlas) } else { Claim::Listed };
        let deleted = gate.delete(&plan.golden_dir.join(name), claim, &plan.golden_dir);
        let State { accepted, manifest } = &mut *self.lock();
        match deleted {
            Ok(true) => accepted.pruned.push(name.to_owned()),
            // A model uses the picture as a texture, so it stays, and is no longer a golden.
            Ok(false) => manifest.retain(|other| other != name),
            Err(error) => accepted.errors.push(error),
        }
    }
}

/// Finds the task that makes a file, without asking every task.
struct TasksByPrefix<'a>(BTreeMap<&'a str, Vec<&'a Task>>);

impl<'a> TasksByPrefix<'a> {
    fn new(tasks: &'a [Task]) -> Self {
        let mut by_prefix = BTreeMap::<_, Vec<_>>::new();
        for task in tasks {
            task.name_prefixes().for_each(|prefix| by_prefix.entry(prefix).or_default().push(task));
        }
        Self(by_prefix)
    }

    fn maker_of(&self, file: &str) -> Option<&'a Task> {
        let prefixes = file.char_indices().rev().map(|(end, _)| &file[..end]);
        prefixes.filter_map(|prefix| self.0.get(prefix)).flatten().copied().find(|task| task.may_make(file))
    }
}
