//! One model to one output.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Input;
use super::report::{JobReport, Stats, Status};
use crate::assets::Store;
use crate::output::{self, ImageFormat};
use crate::scene::{Error, Result, Warnings};
use crate::shot::{Shot, Subject, Timings};

#[derive(Clone, Debug)]
pub struct Job {
    pub input: Input,
    pub shot: Arc<Shot>,
    pub format: ImageFormat,
    pub output: PathBuf,
}

/// Takes a job's encoded output and the path that it is meant for.
pub type Destination<'a> = &'a (dyn Fn(&Path, &[u8]) -> Result<()> + Sync);

/// What a job has gathered so far, which its report keeps even if it then fails.
#[derive(Default)]
pub struct Progress {
    pub timings: Timings,
    pub stats: Stats,
}

impl Job {
    pub fn run(&self, store: &Arc<Store>, destination: Destination<'_>) -> JobReport {
        let (mut report, _) = self.attempt(store, |subject, progress| {
            let Some(still) = subject.still(false, &mut progress.timings)? else { return Ok(None) };
            progress.stats.triangles = still.list.triangle_count();
            Timings::measure(&mut progress.timings.encode, || {
                destination(&self.output, &output::encode(&still.frame, self.format)?)
            })
            .map(Some)
        });
        if report.status == Status::Ok {
            report.outputs.push(self.output.display().to_string());
        }
        report
    }

    /// Opens the model and runs `work` on it, which gives `None` if there is nothing to draw.
    /// Whatever goes wrong ends this job only.
    pub fn attempt<R>(
        &self,
        store: &Arc<Store>,
        work: impl FnOnce(&Subject, &mut Progress) -> Result<Option<R>>,
    ) -> (JobReport, Option<R>) {
        let (path, warnings, mut progress) = (&self.input.path, Arc::new(Warnings::default()), Progress::default());
        let result = catch_unwind(AssertUnwindSafe(|| {
            self.input.fault.clone().map_or(Ok(()), Err)?;
            let subject =
                Timings::measure(&mut progress.timings.load, || Subject::open(path, &self.shot, store, &warnings))?;
            work(&subject, &mut progress)
        }));
        let (status, error, value) =
            match result.unwrap_or_else(|_| Err(Error::new("internal error: please report this file"))) {
                Ok(Some(value)) => (Status::Ok, None, Some(value)),
                Ok(None) => (Status::Empty, None, None),
                Err(error) => (Status::Error, Some(error.in_file(path).to_string()), None),
            };
        let (input, timing_ms) = (path.display().to_string(), progress.timings.into());
        (
            JobReport {
                input,
                outputs: Vec::new(),
                status,
                error,
                warnings: warnings.to_vec(),
                stats: progress.stats,
                timing_ms,
            },
            value,
        )
    }
}
