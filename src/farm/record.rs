//! A job's report in the form that cache entries and shard reports store.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::gate::Claim;
use super::paths::stays_inside;
use super::{JobReport, Status};
use crate::assets::journal::digest;
use crate::assets::read_file;
use crate::scene::{Error, Result};

/// A job's report with portable paths, and a digest of each of its outputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobRecord {
    pub(super) report: JobReport,
    /// The digest of each of `report.outputs`.
    pub(super) digests: Vec<String>,
}

impl JobRecord {
    /// Returns the outputs. If the record has the wrong number of digests, each gets one that matches no file.
    pub(super) fn outputs(&self) -> impl Iterator<Item = RecordedOutput> {
        let has_digests = self.digests.len() == self.report.outputs.len();
        self.report.outputs.iter().enumerate().map(move |(index, name)| RecordedOutput {
            name: name.clone(),
            digest: if has_digests { self.digests[index].clone() } else { String::new() },
        })
    }

    /// Returns the record as a later run reports it: cached, and with no time spent.
    pub(super) fn into_cached(mut self) -> Self {
        self.report.timing_ms = Default::default();
        if self.report.status == Status::Ok {
            self.report.status = Status::Cached;
        }
        self
    }
}

/// A file that a job wrote.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RecordedOutput {
    /// Its path in the output folder.
    pub name: String,
    digest: String,
}

impl RecordedOutput {
    /// Returns the claim that holds while the file is as the job wrote it, unless its name leads outside the folder.
    pub fn claim(&self) -> Claim<'_> {
        if stays_inside(Path::new(&self.name)) { Claim::Digest(&self.digest) } else { Claim::None }
    }

    /// Reads the file, and fails if it has changed. A name that leads outside the folder counts as missing.
    pub fn read_verified(&self, folder: &Path) -> Result<Vec<u8>> {
        let path = folder.join(&self.name);
        let content = if stays_inside(Path::new(&self.name)) { read_file(&path).ok() } else { None };
        match content {
            Some(bytes) if digest(&bytes) == self.digest => Ok(bytes),
            Some(_) => Err(Error::malformed("it was altered").in_file(&path)),
            None => Err(Error::not_found("it is missing").in_file(&path)),
        }
    }
}
