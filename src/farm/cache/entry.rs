//! The file that the cache keeps for each task.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::assets::journal::{Lookup, digest};
use crate::assets::read_file;
use crate::farm::record::{JobRecord, RecordedOutput};
use crate::farm::write::write_file;
use crate::scene::{Error, Result};

/// What a task depended on and what it wrote, when it last ran.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub task: String,
    /// The path from the cache to the plan, since several plans may share a cache.
    pub plan: String,
    /// The last components of the path of the plan's folder. A search from a root above the plan goes through them.
    #[serde(rename = "way")]
    pub plan_dir_components: Vec<String>,
    pub build: String,
    /// A digest of the task's options. It is empty if the task failed, so that it runs again.
    pub options: String,
    pub inputs: Vec<ScopeLookups>,
    pub record: JobRecord,
    /// The files that earlier runs of the task wrote, and the last run did not.
    pub leftovers: Vec<RecordedOutput>,
}

/// The lookups that a task made in one search scope.
#[derive(Serialize, Deserialize)]
pub(super) struct ScopeLookups {
    /// The scope's paths, in portable form.
    pub paths: Vec<String>,
    #[serde(rename = "archives")]
    pub has_archives: bool,
    /// Each lookup and its answer, which is empty if nothing was found.
    pub answers: Vec<(Lookup, String)>,
}

impl Entry {
    /// Reads an entry, or returns `None` if it is missing or damaged. The file's first line is a digest of the rest.
    pub fn read(file: &Path) -> Option<Self> {
        let bytes = read_file(file).ok()?;
        let (checksum, json) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
        if checksum != digest(json).as_bytes() {
            return None;
        }
        serde_json::from_slice(json).ok()
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        let json = serde_json::to_string(self).map_err(|error| Error::internal(error.to_string()))?;
        let body = format!("\n{json}\n");
        write_file(file, (digest(&body) + &body).as_bytes())
    }
}
