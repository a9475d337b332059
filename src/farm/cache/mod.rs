//! Remembers what each task depended on and what it wrote, so that it need not run again until one of those changes.

mod entry;
mod miss;
mod prune;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::gate::{self, Claim, FileKind, Gate};
use super::paths::{normalised, relative, with_forward_slashes};
use super::plan::{Plan, Task};
use super::record::{JobRecord, RecordedOutput};
use super::{BUILD, JobReport, PathMapper, Rendered, Status, SurplusFrames};
use crate::api::Session;
use crate::assets::journal::{Lookup, LookupResults, SearchScope, digest, replay};
use crate::assets::{Store, path_components};
use crate::formats;
use crate::scene::Result;
use entry::{Entry, RecordedLookup, SearchScopeLookups, UNRELIABLE_DIGEST};
pub use miss::CacheMiss;
use miss::InputChange;

const DEFAULT_FOLDER: &str = ".polykiln-cache";
/// The name of the subfolder for this layout of the cache.
const LAYOUT_VERSION: &str = "v1";
/// How many trailing components of the plan's folder path an entry stores, to notice a rename.
const MAX_PLAN_DIR_COMPONENTS: usize = 8;

/// The cache of one plan. Each task has its own file, so runs that share a cache, or are killed, need no lock.
pub struct Cache<'a> {
    cache_dir: PathBuf,
    /// The folder of this plan's entries.
    entries_dir: PathBuf,
    mapper: &'a PathMapper,
    gate: &'a Gate,
    /// The path from `cache_dir` to the plan.
    plan_path: String,
    /// The last components of the path of the plan's folder, in lower case.
    plan_dir_components: Vec<String>,
}

impl<'a> Cache<'a> {
    /// Opens the cache in `cache_dir`, or else the one beside the plan. Nothing is written yet.
    pub fn new(cache_dir: Option<&Path>, plan: &Plan, mapper: &'a PathMapper, gate: &'a Gate) -> Self {
        let cache_dir = cache_dir.map_or_else(|| plan.dir().join(DEFAULT_FOLDER), Path::to_owned);
        let components: Vec<_> =
            normalised(plan.dir()).iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
        Self {
            entries_dir: cache_dir.join(LAYOUT_VERSION).join(plan.file.file_stem().unwrap_or_default()),
            mapper,
            gate,
            plan_path: with_forward_slashes(&relative(&plan.file, &cache_dir)),
            plan_dir_components: last_items(&components, MAX_PLAN_DIR_COMPONENTS).to_vec(),
            cache_dir,
        }
    }

    /// Creates the cache's folder, with the marker files that keep it out of git and of backups.
    pub fn create(&self) -> Result<()> {
        let markers = [(".gitignore", "*\n"), ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n")];
        for (name, text) in markers {
            let file = self.cache_dir.join(LAYOUT_VERSION).join(name);
            if !file.exists() {
                self.gate
                    .write(&file, Claim::Listed, text.as_bytes())
                    .map_err(|error| error.context("give another --cache-dir, or --no-cache"))?;
            }
        }
        Ok(())
    }

    /// Deletes the temporary files that killed runs left beside the entries of these tasks.
    pub fn sweep_temporaries(&self, tasks: &[&Task], run_start: SystemTime) {
        gate::sweep_temporaries(tasks.iter().map(|task| self.entry_file(&task.name)), run_start);
    }

    /// Returns the report of an earlier run of the task if it is still valid, or else why the task must run.
    pub fn look_up(&self, task: &Task, store: &Store) -> Result<JobReport, CacheMiss> {
        let file = self.entry_file(&task.name);
        if let Some(error) = task.job.models().find_map(|model| model.input.error.clone()) {
            return Err(CacheMiss::InputError(error));
        }
        let entry = match Entry::read(&file) {
            Some(entry) if entry.task == task.name => entry,
            _ if file.exists() => return Err(CacheMiss::DamagedEntry),
            _ => return Err(CacheMiss::NoEntry),
        };
        if entry.build != BUILD {
            return Err(CacheMiss::OtherBuild(entry.build));
        }
        if entry.options_digest == UNRELIABLE_DIGEST {
            return Err(CacheMiss::Unreliable);
        }
        if entry.options_digest != self.options_digest(task) {
            return Err(CacheMiss::OptionsChanged);
        }
        for lookups in &entry.inputs {
            self.verify_lookups(lookups, &entry.plan_dir_components, store)?;
        }
        for output in entry.record.outputs() {
            output.read_verified(&self.mapper.output_dir).map_err(CacheMiss::BadOutput)?;
        }
        Ok(self.mapper.to_report(entry.record))
    }

    /// Runs a task, and then writes its entry.
    ///
    /// A task that fails after writing some files gets an entry too, so that those files can be pruned. The task still
    /// runs again next time.
    pub fn run(&self, task: &Task, session: &Session) -> JobReport {
        let session = session.with_journal();
        let file = self.entry_file(&task.name);
        let earlier_outputs = Entry::read(&file).map_or_else(Vec::new, |entry| entry.all_outputs().collect());
        let listed: BTreeSet<_> = earlier_outputs.iter().map(|old| self.mapper.output_dir.join(&old.name)).collect();
        let mut report = task.job.run_with(&session, self.gate, SurplusFrames::Delete, |Rendered { file, .. }| {
            let claim =
                if listed.contains(file.path) { Claim::Listed } else { Claim::Kind(FileKind::of_output(file.path)) };
            self.gate.stream(file.path, claim, file.content)
        });
        let has_failed = report.status == Status::Error;
        if has_failed && report.outputs.is_empty() {
            return report;
        }
        let record = self.mapper.to_record(&report).into_cached();
        let journal = session.store().take_journal();
        let is_reliable = !has_failed && !depends_on_any(&journal, &self.gate.inputs().changed());
        let entry = Entry {
            task: task.name.clone(),
            plan: self.plan_path.clone(),
            plan_dir_components: self.plan_dir_components.clone(),
            build: BUILD.to_owned(),
            options_digest: if is_reliable { self.options_digest(task) } else { UNRELIABLE_DIGEST.to_owned() },
            inputs: journal.into_iter().map(|(scope, answers)| self.portable_lookups(&scope, answers)).collect(),
            stale_outputs: stale_outputs(earlier_outputs, &record),
            record,
        };
        if let Err(error) = entry.write(self.gate, &file) {
            report.status = Status::Error;
            report.error.get_or_insert_with(|| error.to_string());
        }
        report
    }

    fn entry_file(&self, task_name: &str) -> PathBuf {
        let hash = digest(task_name);
        // The first two digits name a subfolder, so that no folder has too many files.
        self.entries_dir.join(&hash[..2]).join(&hash[2..])
    }

    fn options_digest(&self, task: &Task) -> String {
        digest(task.fingerprint(|path| self.mapper.to_portable(path).into()))
    }

    fn portable_lookups(&self, scope: &SearchScope, answers: LookupResults) -> SearchScopeLookups {
        SearchScopeLookups {
            paths: scope.paths.iter().map(|path| self.mapper.to_portable(path)).collect(),
            has_archives: scope.has_archives,
            answers: answers.into_iter().map(RecordedLookup::from).collect(),
        }
    }

    /// Repeats the lookups in one file or list of asset roots, and fails at the first whose result has changed.
    fn verify_lookups(
        &self,
        lookups: &SearchScopeLookups,
        old_plan_dir: &[String],
        store: &Store,
    ) -> Result<(), CacheMiss> {
        let paths = lookups.paths.iter().map(|path| self.mapper.to_local(path)).collect();
        let scope = SearchScope { paths, has_archives: lookups.has_archives };
        let renamed = self.lookups_after_rename(lookups, old_plan_dir).ok_or(CacheMiss::PlanDirRenamed)?;
        let expected: Vec<_> = lookups.answers.iter().chain(&renamed).collect();
        let current = replay(store, &scope, expected.iter().map(|old| &old.lookup), formats::INDEXES);
        for old in &expected {
            let new_answer = current.get(&old.lookup);
            if new_answer != Some(&old.answer) {
                return Err(CacheMiss::InputChanged(Box::new(InputChange {
                    scope: scope.paths.first().map(|path| path.display().to_string()).unwrap_or_default(),
                    lookup: old.lookup.clone(),
                    was_found: old.was_found(),
                    is_found: new_answer.is_some_and(|answer| !answer.is_empty()),
                })));
            }
        }
        Ok(())
    }

    /// Returns the extra lookups to verify if the plan's folder, or one above it, has been renamed since the task ran.
    ///
    /// This matters when an asset root is above the plan, such as `..`, because lookups from there contain the names
    /// of those folders. If the plan's folder `old` is now `new`, the lookup of `old/a.png` still finds nothing, but the
    /// task would now look for `new/a.png`. So each lookup that found nothing is repeated with the new names.
    ///
    /// Returns `None` if a lookup through a renamed folder found something, since the task must then run again.
    fn lookups_after_rename(
        &self,
        lookups: &SearchScopeLookups,
        old_plan_dir: &[String],
    ) -> Option<Vec<RecordedLookup>> {
        let mut renamed = Vec::new();
        if old_plan_dir == self.plan_dir_components {
            return Some(renamed);
        }
        let is_above_plan = |asset_root: &&String| asset_root.split('/').all(|component| component == "..");
        for asset_root in lookups.paths.iter().filter(is_above_plan) {
            let depth = asset_root.split('/').count();
            let old_names = last_items(old_plan_dir, depth);
            let new_names = last_items(&self.plan_dir_components, depth);
            for old in &lookups.answers {
                let mut lookup = old.lookup.clone();
                let (Lookup::Find(path) | Lookup::HasFolder(path) | Lookup::Files(path, _) | Lookup::Folders(path)) =
                    &mut lookup
                else {
                    continue;
                };
                let components: Vec<_> = path_components(path).into_iter().flatten().map(str::to_lowercase).collect();
                // This is the number of folders that the lookup goes through on the way down to the plan.
                let shared = components.iter().zip(old_names).take_while(|(a, b)| a == b).count();
                if old_names[..shared] == *new_names.get(..shared)? {
                    continue;
                }
                if old.was_found() {
                    return None;
                }
                *path = [&new_names[..shared], &components[shared..]].concat().join("/");
                renamed.push(RecordedLookup::not_found(lookup));
            }
        }
        Some(renamed)
    }
}

/// Returns whether a task may have used any of these files.
///
/// Jobs share digests and decoded files, so for a file that was read in two versions, the digest that a task recorded
/// may not be that of the version that it drew.
fn depends_on_any(journal: &BTreeMap<SearchScope, LookupResults>, files: &BTreeSet<PathBuf>) -> bool {
    let is_used = |file: &PathBuf| {
        journal.iter().any(|(scope, lookups)| {
            let is_file_or_member = scope.paths.iter().any(|path| path.starts_with(file));
            // An index does not say which files it was built from.
            is_file_or_member || lookups.keys().any(|lookup| matches!(lookup, Lookup::Index(..)))
        })
    };
    files.iter().any(is_used)
}

/// Returns the files that earlier runs of a task wrote, and that the run in `record` did not write again.
fn stale_outputs(earlier: Vec<RecordedOutput>, record: &JobRecord) -> Vec<RecordedOutput> {
    let written: BTreeSet<_> = record.outputs().map(|output| output.name).collect();
    earlier.into_iter().filter(|output| !written.contains(&output.name)).collect()
}

fn last_items<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}
