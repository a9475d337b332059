//! The result of each job, which `--report` writes as JSON.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::scene::Warning;
use crate::shot::{ChosenShot, Stats, Timings};

/// The results of a run.
#[derive(Debug, Serialize)]
pub struct Report {
    version: u32,
    /// The jobs, sorted by input.
    pub jobs: Vec<JobReport>,
}

impl Report {
    pub fn new(mut jobs: Vec<JobReport>) -> Self {
        jobs.sort_by(|a, b| {
            (&a.input, &a.outputs, &a.error, &a.warnings).cmp(&(&b.input, &b.outputs, &b.error, &b.warnings))
        });
        Self { version: 1, jobs }
    }

    pub fn count(&self, status: Status) -> usize {
        self.jobs.iter().filter(|job| job.status == status).count()
    }
}

/// The result of one job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobReport {
    pub input: String,
    /// All the models of an output that has several. Each warning then starts with the name of its model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub combined: Vec<String>,
    pub outputs: Vec<String>,
    /// One entry for each picture of a job that varies an option.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<VariantReport>,
    pub status: Status,
    pub error: Option<String>,
    pub warnings: Vec<Warning>,
    /// What was chosen for the first picture or frame.
    #[serde(default)]
    pub shot: Option<Box<ChosenShot>>,
    pub stats: Stats,
    pub timing_ms: Milliseconds,
    /// The digest of each output as this job wrote it. Another run may have replaced the file since.
    #[serde(skip)]
    pub digests: Vec<String>,
    /// Whether it failed for lack of memory, and so may succeed by itself.
    #[serde(skip)]
    pub is_out_of_memory: bool,
}

/// One of a job's varied pictures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VariantReport {
    /// Each varied option, as `KEY=VALUE`.
    pub values: Vec<String>,
    /// The index of its file in the job's outputs, unless it had nothing to draw or failed.
    pub output: Option<usize>,
}

/// How a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Nothing that it depends on has changed since an earlier run made its outputs.
    Cached,
    /// The model is valid but has nothing to draw. No picture is written for it.
    Empty,
    Error,
}

/// The time that each stage of a job took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Milliseconds {
    load: f64,
    pose: f64,
    raster: f64,
    encode: f64,
}

impl Milliseconds {
    pub fn total(self) -> f64 {
        self.load + self.pose + self.raster + self.encode
    }
}

impl From<Timings> for Milliseconds {
    fn from(Timings { load, pose, raster, encode }: Timings) -> Self {
        let ms = |time: Duration| time.as_micros() as f64 / 1000.0;
        Self { load: ms(load), pose: ms(pose), raster: ms(raster), encode: ms(encode) }
    }
}
