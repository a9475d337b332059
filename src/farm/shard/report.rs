//! The file that a shard writes when it has finished.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Shard;
use crate::assets::journal::digest;
use crate::assets::read_file;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::plan::{Plan, Task};
use crate::farm::record::JobRecord;
use crate::farm::{BUILD, PathMapper, Report, in_parallel};
use crate::scene::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// The command that the shards run. Reports store it as the boolean `is_check`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "bool", into = "bool")]
pub enum RunKind {
    Run,
    Check,
}

impl RunKind {
    pub fn command_name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Check => "check",
        }
    }
}

impl From<bool> for RunKind {
    fn from(is_check: bool) -> Self {
        if is_check { Self::Check } else { Self::Run }
    }
}

impl From<RunKind> for bool {
    fn from(kind: RunKind) -> Self {
        kind == RunKind::Check
    }
}

/// What all the shards of one run must have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RunIdentity {
    pub(super) build: String,
    #[serde(rename = "plan")]
    pub(super) plan_digest: String,
    /// A digest of the names and options of the tasks of all shards. It omits paths, which differ between machines.
    #[serde(rename = "tasks")]
    pub(super) tasks_digest: String,
    #[serde(rename = "is_check")]
    pub kind: RunKind,
    /// Whether the run covers the whole plan, without `--only`.
    #[serde(rename = "is_whole")]
    pub covers_whole_plan: bool,
}

impl RunIdentity {
    pub fn new(plan: &Plan, tasks: &[Task], kind: RunKind, covers_whole_plan: bool) -> Self {
        let digests = in_parallel(tasks, |task| digest(task.name.clone() + &task.fingerprint(|_| PathBuf::new())));
        let sorted: BTreeSet<_> = digests.into_iter().collect();
        let tasks_digest = digest(String::from_iter(sorted));
        Self { build: BUILD.to_owned(), plan_digest: plan.digest.clone(), tasks_digest, kind, covers_whole_plan }
    }

    /// Says how another shard's identity differs from this one, in words that follow the shard's name.
    pub(super) fn describe_mismatch(&self, other: &Self) -> Option<String> {
        if self.build != other.build {
            Some(format!("was made by polykiln {}, and this is {}", other.build, self.build))
        } else if self.plan_digest != other.plan_digest {
            Some("was made from another plan, or before this one was changed".to_owned())
        } else if self.kind != other.kind {
            Some(format!("is of `{}`, and another of `{}`", other.kind.command_name(), self.kind.command_name()))
        } else if self != other {
            Some("had other models or options than the rest".to_owned())
        } else {
            None
        }
    }
}

/// The results of one shard.
#[derive(Serialize, Deserialize)]
pub struct ShardReport {
    version: u32,
    pub(super) shard: Shard,
    #[serde(rename = "work")]
    pub(super) identity: RunIdentity,
    pub(super) jobs: Vec<JobRecord>,
    /// The result that `check` found for each picture.
    pub pictures: Vec<Value>,
}

impl ShardReport {
    /// Makes a report that has no results of `check` yet.
    pub fn new(shard: Shard, identity: RunIdentity, report: &Report, mapper: &PathMapper) -> Self {
        let jobs = report.jobs.iter().map(|job| mapper.to_record(job)).collect();
        Self { version: FORMAT_VERSION, shard, identity, jobs, pictures: Vec::new() }
    }

    /// Writes the report. This must be a shard's last step, since a shard that has a report counts as finished.
    pub fn write(&self, gate: &Gate, output_dir: &Path) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| Error::internal(error.to_string()))?;
        gate.write(&self.shard.report_file(output_dir), Claim::Listed, &json)
    }

    /// Returns whether a shard has finished this run, and its outputs are intact.
    pub fn is_done(shard: Shard, identity: &RunIdentity, output_dir: &Path) -> bool {
        Self::read(shard, output_dir).is_ok_and(|report| {
            report.identity == *identity && report.for_each_output(output_dir, |_, _| Ok(())).is_ok()
        })
    }

    pub(super) fn read(shard: Shard, output_dir: &Path) -> Result<Self> {
        let file = shard.report_file(output_dir);
        Self::parse(shard, &read_file(&file)?).map_err(|error| error.in_file(&file))
    }

    fn parse(shard: Shard, bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        if serde_json::from_slice(bytes).is_ok_and(|header: Header| header.version > FORMAT_VERSION) {
            return Err(Error::unsupported("a newer polykiln wrote it: upgrade"));
        }
        let report: Self = serde_json::from_slice(bytes)
            .map_err(|error| Error::malformed(format!("it is damaged ({error}): run the shard again")))?;
        if report.shard != shard {
            return Err(Error::malformed("it is another shard's"));
        }
        Ok(report)
    }

    /// Verifies the shard's outputs in `from`, and copies them to `output_dir` if that is another folder.
    pub(super) fn gather_outputs(&self, gate: &Gate, from: &Path, output_dir: &Path) -> Result<()> {
        self.for_each_output(from, |name, bytes| {
            let path = output_dir.join(name);
            if from == output_dir { Ok(()) } else { gate.write(&path, Claim::Kind(FileKind::of_output(&path)), bytes) }
        })
    }

    /// Verifies each of the shard's outputs in a folder, and passes its name and content to `visit`.
    fn for_each_output(&self, folder: &Path, visit: impl Fn(&str, &[u8]) -> Result<()> + Sync) -> Result<()> {
        let visit_job = |record: &JobRecord| {
            for output in record.outputs() {
                let bytes = output
                    .read_verified(folder)
                    .map_err(|error| error.context(format!("an output of shard {}", self.shard.number)))?;
                visit(&output.name, &bytes)?;
            }
            Ok(())
        };
        in_parallel(&self.jobs, visit_job).into_iter().collect()
    }
}
