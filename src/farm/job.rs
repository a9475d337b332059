//! One model to one output.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Input;
use super::kind::{Kind, numbered_frame};
use super::report::{JobReport, Status};
use crate::assets::Store;
use crate::output::{self, Content, ImageFormat};
use crate::scene::{Error, Result, Warnings};
use crate::shot::{Shot, Stats, Still, Subject, Timings};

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

/// One output, encoded when its content is called for.
pub struct Product<'a> {
    pub path: &'a Path,
    /// Which of the job's frames it starts with.
    pub first_frame: usize,
    pub content: Content<'a>,
}

impl Product<'_> {
    pub fn write(self) -> Result<()> {
        output::stream_file(self.path, self.content)
    }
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
        let destination =
            |product: Product<'_>| refuse_to_replace(subject, product.path).and_then(|()| destination(product));
        let deliver = |path: &Path, first_frame: usize, still: Still, format: ImageFormat| {
            let bytes = output::encode(&output::finished(still), format)?;
            let content: Content<'_> = &mut |sink| sink.write_all(&bytes).map_err(output::write_failed);
            destination(Product { path, first_frame, content })
        };
        let Progress { timings, stats, outputs } = progress;
        match self.kind {
            Kind::Thumb(format) => {
                let Some(still) = subject.still(false, timings)? else { return Ok(()) };
                stats.count(subject, 0, &still);
                Timings::measure(&mut timings.encode, || deliver(&self.output, 0, still, format))?;
                outputs.push(self.output.clone());
            }
            Kind::Turntable(motion, format) => {
                let Some(turntable) = Timings::measure(&mut timings.pose, || subject.turntable(motion))? else {
                    return Ok(());
                };
                if let Some(format) = format {
                    let content: Content<'_> = &mut |sink| output::write_animation(&turntable, format, timings, sink);
                    destination(Product { path: &self.output, first_frame: 0, content })?;
                    outputs.push(self.output.clone());
                } else {
                    let (frames, path) =
                        (Vec::from_iter(0..turntable.frames()), |frame| numbered_frame(&self.output, frame));
                    turntable.draw(
                        &frames,
                        timings,
                        |frame, still| deliver(&path(frame), frame, still, ImageFormat::Png),
                        Ok,
                    )?;
                    outputs.extend(frames.iter().copied().map(path));
                    // What a longer run left behind would be read as part of this one.
                    (frames.len()..).take_while(|&frame| std::fs::remove_file(path(frame)).is_ok()).for_each(drop);
                }
                turntable.warn_if_blank();
                *stats = turntable.stats();
            }
        }
        Ok(())
    }

    /// One of the job's frames again, with all that is needed to explain it.
    pub fn still_to_explain(&self, subject: &Subject, frame: usize) -> Result<Option<Still>> {
        match self.kind {
            Kind::Thumb(_) => subject.still_to_explain(),
            Kind::Turntable(motion, _) => {
                subject.turntable(motion)?.map_or(Ok(None), |turntable| turntable.still_to_explain(frame))
            }
        }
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

fn refuse_to_replace(subject: &Subject, output: &Path) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let read = subject.assets.lookups().read;
    if read.iter().chain([&subject.path]).any(|file| file.canonicalize().is_ok_and(|file| file == existing)) {
        return Err(Error::new(format!("the model uses {}: write the picture elsewhere", output.display())));
    }
    Ok(())
}
