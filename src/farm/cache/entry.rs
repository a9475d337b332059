//! The file that the cache keeps for each task.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::assets::journal::{Lookup, digest};
use crate::assets::read_file;
use crate::farm::gate::{Claim, Gate};
use crate::farm::record::{JobRecord, RecordedOutput};
use crate::scene::{Error, Result};

/// The options digest of a task that must run again, because it failed or an input changed while it ran.
pub(super) const UNRELIABLE_DIGEST: &str = "";

/// What a task depended on and what it wrote, when it last ran.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub task: String,
    /// The path from the cache to the plan, since several plans may share a cache.
    pub plan: String,
    /// The last components of the path of the plan's folder. Lookups from an asset root above the plan contain them.
    #[serde(rename = "way")]
    pub plan_dir_components: Vec<String>,
    pub build: String,
    /// A digest of the task's options, or [`UNRELIABLE_DIGEST`].
    #[serde(rename = "options")]
    pub options_digest: String,
    pub inputs: Vec<SearchScopeLookups>,
    pub record: JobRecord,
    /// The files that earlier runs of the task wrote, and the last run did not.
    #[serde(rename = "leftovers")]
    pub stale_outputs: Vec<RecordedOutput>,
}

/// The lookups that a task made in one search scope.
#[derive(Serialize, Deserialize)]
pub(super) struct SearchScopeLookups {
    /// The scope's paths, in portable form.
    pub paths: Vec<String>,
    #[serde(rename = "archives")]
    pub has_archives: bool,
    pub answers: Vec<RecordedLookup>,
}

/// A lookup and the answer that it got. It is stored as a JSON array of the two.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "(Lookup, String)", into = "(Lookup, String)")]
pub(super) struct RecordedLookup {
    pub lookup: Lookup,
    /// The answer as the journal records it, which is empty if nothing was found.
    pub answer: String,
}

impl RecordedLookup {
    pub fn not_found(lookup: Lookup) -> Self {
        Self { lookup, answer: String::new() }
    }

    pub fn was_found(&self) -> bool {
        !self.answer.is_empty()
    }
}

impl From<(Lookup, String)> for RecordedLookup {
    fn from((lookup, answer): (Lookup, String)) -> Self {
        Self { lookup, answer }
    }
}

impl From<RecordedLookup> for (Lookup, String) {
    fn from(RecordedLookup { lookup, answer }: RecordedLookup) -> Self {
        (lookup, answer)
    }
}

impl Entry {
    /// Returns every file that the task has written and that has not been pruned.
    pub fn all_outputs(&self) -> impl Iterator<Item = RecordedOutput> {
        self.record.outputs().chain(self.stale_outputs.iter().cloned())
    }

    /// Reads an entry, or returns `None` if it is missing or damaged. The file's first line is a digest of the rest.
    pub fn read(file: &Path) -> Option<Self> {
        let bytes = read_file(file).ok()?;
        let (checksum, json) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
        if checksum != digest(json).as_bytes() {
            return None;
        }
        serde_json::from_slice(json).ok()
    }

    pub fn write(&self, gate: &Gate, file: &Path) -> Result<()> {
        let json = serde_json::to_string(self).map_err(|error| Error::internal(error.to_string()))?;
        let body = format!("\n{json}\n");
        gate.write(file, Claim::Listed, (digest(&body) + &body).as_bytes())
    }
}
