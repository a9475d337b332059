//! Carries the results of a check from the shards to the merge.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::case::Case;
use super::goldens::Goldens;
use super::origin::Origin;
use crate::farm::{JobReport, PathMapper, Report};
use crate::scene::{Error, Result};

/// A case as a shard's report holds it: a JSON array of the case, and then the fields that are not part of `--report`.
#[derive(Deserialize)]
struct StoredCase {
    case: Case,
    disabled_rules: Vec<String>,
    seconds: f64,
    changed_fraction: f64,
    #[serde(default)]
    origin: Option<Origin>,
}

impl Case {
    /// Returns the case as a [`StoredCase`].
    pub fn into_stored(mut self, mapper: &PathMapper) -> Value {
        self.input = self.input.map(|input| mapper.to_portable(Path::new(&input)));
        json!([self, self.disabled_rules, self.seconds, self.changed_fraction, self.origin])
    }

    fn from_stored(stored: Value, mapper: &PathMapper) -> Result<Self> {
        let StoredCase { case, disabled_rules, seconds, changed_fraction, origin } = serde_json::from_value(stored)
            .map_err(|error| Error::malformed(format!("a shard's report is damaged: {error}")))?;
        let input = case.input.as_ref().map(|input| mapper.to_local(input).display().to_string());
        Ok(Self { input, disabled_rules, seconds, changed_fraction, origin, ..case })
    }
}

impl Goldens<'_> {
    /// Restores stored cases. Their warnings come from the merged report.
    pub fn restore_cases(&self, stored: Vec<Value>, report: &Report) -> Result<Vec<Case>> {
        let mut cases = Vec::with_capacity(stored.len());
        for stored in stored {
            let mut case = Case::from_stored(stored, &self.mapper)?;
            let picture = self.plan.output_dir.join(&case.name);
            if let Some(job) = case.input.as_ref().and_then(|input| find_job(report, input, &picture)) {
                case.warnings = job.warnings.clone();
            }
            cases.push(case);
        }
        Ok(cases)
    }
}

/// Returns a job of the given model, preferring the one that wrote `picture`.
fn find_job<'a>(report: &'a Report, input: &str, picture: &Path) -> Option<&'a JobReport> {
    let first = report.jobs.partition_point(|job| job.input.as_str() < input);
    let jobs = report.jobs[first..].iter().take_while(|job| job.input == input);
    jobs.max_by_key(|job| job.outputs.iter().any(|path| Path::new(path) == picture))
}
