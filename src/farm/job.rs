//! One model to one output.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Input;
use super::report::{JobReport, Stats, Status};
use crate::assets::Store;
use crate::output::{self, ImageFormat};
use crate::scene::{Error, Result, Warnings};
use crate::shot::{Shot, Still, Subject, Timings};

#[derive(Clone, Debug)]
pub struct Job {
    pub input: Input,
    pub shot: Arc<Shot>,
    pub kind: Kind,
    pub output: PathBuf,
}

impl AsRef<Job> for Job {
    fn as_ref(&self) -> &Job {
        self
    }
}

/// What a job makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Thumb(ImageFormat),
}

impl Kind {
    /// What follows the model's own name in the output's.
    pub fn ending(self) -> String {
        match self {
            Self::Thumb(format) => format.extension().to_owned(),
        }
    }
}

/// One encoded output.
#[derive(Clone, Copy)]
pub struct Product<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    /// Which of the job's frames it starts with.
    pub first_frame: usize,
}

pub type Destination<'a> = &'a (dyn Fn(Product<'_>) -> Result<()> + Sync);

/// What a job has gathered so far, which its report keeps even if it then fails.
#[derive(Default)]
pub struct Progress {
    pub timings: Timings,
    pub stats: Stats,
    pub outputs: Vec<PathBuf>,
}

impl Job {
    pub fn run(&self, store: &Arc<Store>, destination: Destination<'_>) -> JobReport {
        self.attempt(store, |subject, progress| self.produce(subject, progress, destination))
    }

    /// Renders and encodes, and notes the outputs in `progress`. There is none if nothing can be drawn.
    pub fn produce(&self, subject: &Subject, progress: &mut Progress, destination: Destination<'_>) -> Result<()> {
        let Kind::Thumb(format) = self.kind;
        let Some(still) = subject.still(false, &mut progress.timings)? else { return Ok(()) };
        progress.stats.triangles = still.list.triangle_count();
        Timings::measure(&mut progress.timings.encode, || {
            destination(Product {
                path: &self.output,
                bytes: &output::encode(&output::finished(still), format)?,
                first_frame: 0,
            })
        })?;
        progress.outputs.push(self.output.clone());
        Ok(())
    }

    /// One of the job's frames again, with all that is needed to explain it.
    pub fn still_to_explain(&self, subject: &Subject, _frame: usize) -> Result<Option<Still>> {
        subject.still_to_explain()
    }

    /// Opens the model and runs `work` on it. Whatever goes wrong ends this job only.
    pub fn attempt(&self, store: &Arc<Store>, work: impl FnOnce(&Subject, &mut Progress) -> Result<()>) -> JobReport {
        let (path, warnings, mut progress) = (&self.input.path, Arc::new(Warnings::default()), Progress::default());
        let result = catch_unwind(AssertUnwindSafe(|| {
            self.input.fault.clone().map_or(Ok(()), Err)?;
            let subject =
                Timings::measure(&mut progress.timings.load, || Subject::open(path, &self.shot, store, &warnings))?;
            work(&subject, &mut progress)
        }));
        let error = result.unwrap_or_else(|_| Err(Error::new("internal error: please report this file"))).err();
        JobReport {
            input: path.display().to_string(),
            status: match (&error, progress.outputs.is_empty()) {
                (Some(_), _) => Status::Error,
                (None, true) => Status::Empty,
                (None, false) => Status::Ok,
            },
            outputs: progress.outputs.iter().map(|path| path.display().to_string()).collect(),
            error: error.map(|error| error.in_file(path).to_string()),
            warnings: warnings.to_vec(),
            stats: progress.stats,
            timing_ms: progress.timings.into(),
        }
    }
}
