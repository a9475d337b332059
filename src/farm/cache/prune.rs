//! Deletes the outputs that a plan no longer makes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::entry::Entry;
use super::{Cache, LAYOUT_VERSION};
use crate::farm::gate::Claim;
use crate::farm::paths::normalised;
use crate::farm::plan::Task;
use crate::farm::record::RecordedOutput;
use crate::farm::{Status, is_unrecognised_model};
use crate::scene::Result;

/// An entry that must be rewritten or deleted.
struct OutdatedEntry {
    entry: Entry,
    /// Whether the entry stays, and only loses its stale outputs.
    is_kept: bool,
    stale_outputs: Vec<RecordedOutput>,
}

/// What a scan of all the entries found.
struct Scan {
    /// The names of the outputs that must stay.
    live_outputs: BTreeSet<String>,
    outdated: Vec<OutdatedEntry>,
}

impl Cache<'_> {
    /// Returns the files that earlier runs wrote, that no task makes any more, and that nobody has altered.
    ///
    /// Unless it is a dry run, they are deleted and the cache forgets them.
    pub fn prune(&self, tasks: &[Task], dry_run: bool) -> Result<Vec<PathBuf>> {
        let Scan { live_outputs, outdated } = self.scan(tasks);
        let output_dir = &self.mapper.output_dir;
        // On a file system that ignores letter case, a stale `Tank.png` is the same file as a live `tank.png`. To
        // detect such a file system, test whether the file's name exists in upper case too.
        let lowercase: BTreeSet<_> = live_outputs.iter().map(|name| name.to_lowercase()).collect();
        let is_live = |name: &str| {
            live_outputs.contains(name)
                || lowercase.contains(&name.to_lowercase()) && output_dir.join(name.to_uppercase()).exists()
        };

        let mut pruned = Vec::new();
        for OutdatedEntry { entry, is_kept, stale_outputs } in outdated {
            for output in stale_outputs {
                let path = output_dir.join(&output.name);
                if is_live(&output.name) || !self.gate.may_delete(&path, output.claim()) {
                    continue;
                }
                if !dry_run {
                    self.gate.delete(&path, output.claim(), output_dir)?;
                }
                pruned.push(path);
            }
            if dry_run {
                continue;
            }
            let file = self.entry_file(&entry.task);
            if is_kept {
                entry.write(self.gate, &file)?;
            } else {
                self.gate.delete(&file, Claim::Listed, &self.entries_dir)?;
            }
        }
        pruned.sort();
        Ok(pruned)
    }

    /// Reads every entry of the cache, and sorts its outputs into live and stale ones.
    fn scan(&self, tasks: &[Task]) -> Scan {
        let task_names: BTreeSet<_> = tasks.iter().map(|task| task.name.clone()).collect();
        let mut live_outputs = BTreeSet::new();
        let mut empty_tasks = BTreeSet::new();
        let mut outdated = Vec::new();
        // Entries are three levels down, at `PLAN/XX/REST_OF_HASH`. Those of all plans are read.
        for file in
            WalkDir::new(self.cache_dir.join(LAYOUT_VERSION)).min_depth(3).sort_by_file_name().into_iter().flatten()
        {
            let Some(mut entry) = Entry::read(file.path()) else { continue };
            let is_foreign = self.belongs_to_another_plan(file.path(), &entry);
            let is_kept = is_foreign || task_names.contains(&entry.task) || self.may_still_have_model(&entry);
            if !is_foreign && entry.record.report.status == Status::Empty {
                empty_tasks.insert(entry.task.clone());
            }
            let mut stale_outputs = if is_foreign { Vec::new() } else { std::mem::take(&mut entry.stale_outputs) };
            if is_kept {
                live_outputs.extend(entry.record.outputs().map(|output| output.name));
            } else {
                stale_outputs.extend(entry.record.outputs());
            }
            if !is_kept || !stale_outputs.is_empty() {
                outdated.push(OutdatedEntry { entry, is_kept, stale_outputs });
            }
        }
        live_outputs.extend(task_names.difference(&empty_tasks).cloned());
        Scan { live_outputs, outdated }
    }

    /// Returns whether an entry is that of a plan with another name, or of one with this name that exists elsewhere.
    fn belongs_to_another_plan(&self, file: &Path, entry: &Entry) -> bool {
        !file.starts_with(&self.entries_dir)
            || entry.plan != self.plan_path && normalised(&self.cache_dir.join(&entry.plan)).is_file()
    }

    /// Returns whether the search may have missed an entry's model, which has then not been deleted.
    ///
    /// A broken link on the way to it more likely means an unmounted drive than a deletion.
    fn may_still_have_model(&self, entry: &Entry) -> bool {
        let model = self.mapper.to_local(&entry.record.report.input);
        is_unrecognised_model(&model) || model.ancestors().any(|path| path.is_symlink() && !path.exists())
    }
}
