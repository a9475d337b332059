//! Splits a plan into shards that run independently, and merges their results.

mod merge;
mod report;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::gate::{Claim, Gate};
use super::plan::Task;
use crate::assets::journal::digest;
use crate::scene::{Error, Result};
pub use merge::{Merged, merge};
pub use report::{RunIdentity, RunKind, ShardReport};

/// The subfolder of the output folder for shard reports. It is not hidden, since CI artifacts omit hidden files.
pub const FOLDER: &str = "polykiln-shards";
pub const MAX_SHARDS: usize = 100_000;

/// One of the equal parts of a plan, written `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// The number of shards in the run.
    #[serde(rename = "of")]
    pub count: usize,
    /// This shard's number, from 1.
    pub number: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((number, count)) = text.split_once('/')
            && let Ok(number) = number.parse()
            && let Ok(count) = count.parse()
            && (1..=count).contains(&number)
            && count <= MAX_SHARDS
        {
            return Ok(Self { count, number });
        }
        Err(Error::invalid_option("expected K/N, with K from 1 to N"))
    }
}

impl Shard {
    /// Returns the tasks that belong to this shard.
    ///
    /// Each job's tasks are sorted by the hashes of their names, and cut into equal slices, one for each shard. So
    /// shards are balanced, are the same on every system, and keep nearly all their tasks when models come and go.
    pub fn select(self, tasks: &[Task]) -> Vec<&Task> {
        let mut selected = Vec::new();
        for (job_index, job_tasks) in tasks.chunk_by(|a, b| a.job_entry_index == b.job_entry_index).enumerate() {
            let mut by_hash: Vec<_> = (0..job_tasks.len()).collect();
            by_hash.sort_by_cached_key(|&index| digest(&job_tasks[index].name));
            let mut owners = vec![0; job_tasks.len()];
            for (rank, index) in by_hash.into_iter().enumerate() {
                let slice = rank * self.count / job_tasks.len();
                // Each job starts at another shard, so that small jobs do not all go to the first. Shards count from 1.
                owners[index] = (slice + job_index) % self.count + 1;
            }
            selected
                .extend(job_tasks.iter().zip(owners).filter(|&(_, owner)| owner == self.number).map(|(task, _)| task));
        }
        selected
    }

    /// Deletes the reports that could be mistaken for this run's: this shard's, and those of another shard count.
    pub fn remove_old_reports(self, gate: &Gate, output_dir: &Path) -> Result<()> {
        remove_reports(gate, output_dir, |other| other == self || other.count != self.count)
    }

    fn report_file(self, output_dir: &Path) -> PathBuf {
        output_dir.join(FOLDER).join(format!("{}-of-{}.json", self.number, self.count))
    }

    fn from_report_name(name: &str) -> Option<Self> {
        name.strip_suffix(".json")?.replace("-of-", "/").parse().ok()
    }
}

/// Returns the shards that have a report in an output folder, in order.
pub(super) fn finished(output_dir: &Path) -> Vec<Shard> {
    let files = std::fs::read_dir(output_dir.join(FOLDER)).into_iter().flatten().flatten();
    let mut shards: Vec<_> = files.filter_map(|file| Shard::from_report_name(file.file_name().to_str()?)).collect();
    shards.sort();
    shards
}

/// Deletes the reports of the shards that are outdated.
pub(super) fn remove_reports(gate: &Gate, output_dir: &Path, is_outdated: impl Fn(Shard) -> bool) -> Result<()> {
    for shard in finished(output_dir) {
        if is_outdated(shard) {
            gate.delete(&shard.report_file(output_dir), Claim::Listed, &output_dir.join(FOLDER))?;
        }
    }
    Ok(())
}
