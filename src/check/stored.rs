//! Carries the results of a check from the shards to the merge.

use std::path::Path;

use serde_json::{Value, json};

use super::case::{Case, ReportImages, Verdict};
use super::goldens::Goldens;
use crate::assets::read_file;
use crate::farm::paths::stays_inside;
use crate::farm::{JobReport, PathMapper, Report};
use crate::scene::{Error, Result};

impl Case {
    /// Returns the case as a shard's report holds it: a JSON array of the case and then three of its fields.
    ///
    /// The merge needs those fields, but `Case` does not serialise them, since they are not part of `--report`.
    pub fn into_stored(mut self, mapper: &PathMapper) -> Value {
        self.input = self.input.map(|input| mapper.to_portable(Path::new(&input)));
        json!([self, self.disabled_rules, self.seconds, self.changed_fraction])
    }

    fn from_stored(stored: Value, mapper: &PathMapper) -> Result<Self> {
        let (case, disabled_rules, seconds, changed_fraction): (Self, _, _, _) = serde_json::from_value(stored)
            .map_err(|error| Error::malformed(format!("a shard's report is damaged: {error}")))?;
        let input = case.input.as_ref().map(|input| mapper.to_local(input).display().to_string());
        Ok(Self { input, disabled_rules, seconds, changed_fraction, ..case })
    }
}

impl Goldens<'_> {
    /// Restores stored cases. Their warnings come from the merged report, and their images from the picture files.
    pub fn restore_cases(&self, stored: Vec<Value>, report: &Report) -> Result<Vec<Case>> {
        let mapper = PathMapper::new(self.plan);
        let mut cases = Vec::with_capacity(stored.len());
        for stored in stored {
            let mut case = Case::from_stored(stored, &mapper)?;
            let picture = self.plan.output_dir.join(&case.name);
            if self.with_images && stays_inside(Path::new(&case.name)) {
                case.images = self.remake_images(&case, &picture)?;
            }
            if let Some(job) = case.input.as_ref().and_then(|input| find_job(report, input, &picture)) {
                case.warnings = job.warnings.clone();
            }
            cases.push(case);
        }
        Ok(cases)
    }

    fn remake_images(&self, case: &Case, picture: &Path) -> Result<ReportImages> {
        Ok(match case.result {
            Verdict::Pass | Verdict::Error => ReportImages::default(),
            Verdict::Stale => self.stale_case(&case.name).images,
            Verdict::New | Verdict::Changed | Verdict::SizeChanged => {
                self.compare(&case.name, &read_file(picture)?, &self.plan.tolerance_for(&case.name))?.case.images
            }
        })
    }
}

/// Returns a job of the given model, preferring the one that wrote `picture`.
fn find_job<'a>(report: &'a Report, input: &str, picture: &Path) -> Option<&'a JobReport> {
    let first = report.jobs.partition_point(|job| job.input.as_str() < input);
    let jobs = report.jobs[first..].iter().take_while(|job| job.input == input);
    jobs.max_by_key(|job| job.outputs.iter().any(|path| Path::new(path) == picture))
}
