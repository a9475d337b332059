//! One model, or for a combined sheet several, to its outputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Input;
use super::kind::{Kind, numbered_frame};
use super::report::{JobReport, Status};
use crate::assets::Store;
use crate::output::{self, Content, ImageFormat};
use crate::scene::{Error, Result, Size, Warning, Warnings};
use crate::shot::{Renderer, Shot, Stats, Still, Timings};

/// A model, and how it is to be shown.
#[derive(Clone, Debug)]
pub struct Member {
    pub input: Input,
    pub shot: Arc<Shot>,
}

#[derive(Clone, Debug)]
pub struct Job {
    /// The one that the job's report goes by.
    pub lead: Member,
    /// The other models of a combined sheet.
    pub others: Vec<Member>,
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
    /// Numbered frames that a longer run left behind, which would be played as part of this one.
    pub surplus: Vec<PathBuf>,
}

impl Job {
    /// A job for each member, with its output; or if the kind combines them, one whose output is the first.
    pub fn for_each(members: Vec<Member>, kind: &Kind, outputs: Vec<PathBuf>) -> Vec<Self> {
        let mut members = members.into_iter();
        let mut jobs = Vec::with_capacity(outputs.len());
        for output in outputs {
            let Some(lead) = members.next() else { break };
            let others = if kind.combines() { members.by_ref().collect() } else { Vec::new() };
            jobs.push(Self { lead, others, kind: kind.clone(), output });
        }
        jobs
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        [&self.lead].into_iter().chain(&self.others)
    }

    /// A guess at its work, from its frames, its pixels and the size of its files.
    pub fn cost(&self) -> u64 {
        let frames = match &self.kind {
            Kind::Thumb(_) => 1,
            Kind::Turntable(motion, _) => motion.frames.unwrap_or(60),
            Kind::Sheet(sheet) => sheet.sampling.directions * sheet.sampling.frames.unwrap_or(10),
        };
        let own = |Member { input, shot }: &Member| {
            input.path.metadata().map_or(0, |file| file.len()) + shot.size.unwrap_or(Size::DEFAULT).pixels() as u64
        };
        self.members().map(own).sum::<u64>().saturating_mul(frames as u64)
    }

    /// All that it was asked to do, with each path put through `spell`.
    pub fn describe(&self, spell: &dyn Fn(&Path) -> PathBuf) -> String {
        let members = self.members().map(|Member { input, shot }| (spell(&input.path), shot.with_paths(spell)));
        format!("{:?} {:?}", self.kind.with_paths(spell), Vec::from_iter(members))
    }

    pub fn run(&self, store: &Arc<Store>, destination: Destination<'_>) -> JobReport {
        self.attempt(store, |subjects, progress| {
            self.produce(subjects, progress, destination)?;
            progress.surplus.iter().try_for_each(|file| output::remove_file(file, &self.output))
        })
    }

    /// Renders and encodes, and notes the outputs in `progress`. There is none if nothing can be drawn.
    pub fn produce(&self, subjects: &[Renderer], progress: &mut Progress, destination: Destination<'_>) -> Result<()> {
        let subject = &subjects[0];
        let destination = |product: Product<'_>| {
            subjects.iter().try_for_each(|subject| refuse_to_replace(subject, product.path))?;
            destination(product)
        };
        let deliver_bytes = |path: &Path, first_frame: usize, bytes: &[u8]| {
            let content: Content<'_> = &mut |sink| sink.write_all(bytes).map_err(output::write_failed);
            destination(Product { path, first_frame, content })
        };
        let deliver = |path: &Path, first_frame: usize, still: Still, format: ImageFormat| {
            deliver_bytes(path, first_frame, &output::encode(&output::finished(still), format)?)
        };
        let Progress { timings, stats, outputs, surplus } = progress;
        match self.kind {
            Kind::Sheet(ref sheet) => {
                let mut deliver =
                    |path: &Path, bytes: &[u8]| deliver_bytes(path, 0, bytes).map(|()| outputs.push(path.to_owned()));
                sheet.produce(subjects, (&self.output, &self.lead.shot), (timings, stats, surplus), &mut deliver)?;
            }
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
                    let frames = Vec::from_iter(0..turntable.frames());
                    let path = |frame| numbered_frame(&self.output, frame);
                    turntable.draw(
                        &frames,
                        timings,
                        |frame, still| deliver(&path(frame), frame, still, ImageFormat::Png),
                        Ok,
                    )?;
                    outputs.extend(frames.iter().copied().map(path));
                    surplus.extend((frames.len()..).map(path).take_while(|later| later.is_file()));
                }
                turntable.warn_if_blank();
                *stats = turntable.stats();
            }
        }
        Ok(())
    }

    /// One of the job's frames again, with all that is needed to explain it.
    pub fn still_to_explain(&self, subject: &Renderer, frame: usize) -> Result<Option<Still>> {
        match self.kind {
            Kind::Thumb(_) => subject.still_to_explain(),
            Kind::Sheet(_) => Ok(None),
            Kind::Turntable(motion, _) => {
                subject.turntable(motion)?.map_or(Ok(None), |turntable| turntable.still_to_explain(frame))
            }
        }
    }

    /// Opens the models and runs `work` on those that open, if any does. Whatever goes wrong ends this job only.
    pub fn attempt(
        &self,
        store: &Arc<Store>,
        work: impl FnOnce(&[Renderer], &mut Progress) -> Result<()>,
    ) -> JobReport {
        let path = &self.lead.input.path;
        let mut progress = Progress::default();
        let mut errors = Vec::new();
        let warnings = Vec::from_iter(self.members().map(|_| Arc::new(Warnings::default())));
        let open = |(Member { input, shot }, warnings): (&Member, &Arc<Warnings>)| {
            input.fault.clone().map_or(Ok(()), Err)?;
            Renderer::open(&input.path, &*self.kind.suited(shot)?, store, warnings)
        };
        let result = catch_unwind(AssertUnwindSafe(|| {
            let opened =
                self.members().zip(&warnings).map(open).filter_map(|own| own.map_err(|error| errors.push(error)).ok());
            let subjects = Timings::measure(&mut progress.timings.load, || Vec::from_iter(opened));
            if subjects.is_empty() { Ok(()) } else { work(&subjects, &mut progress) }
        }));
        errors.extend(result.unwrap_or_else(|_| Err(Error::internal("please report this file"))).err());
        let error = errors.into_iter().map(|error| error.in_file(path).to_string()).reduce(|a, b| format!("{a}; {b}"));
        let combined = self.members().filter(|_| !self.others.is_empty());
        let combined = Vec::from_iter(combined.map(|member| member.input.path.display().to_string()));
        let mut told = Vec::new();
        for (number, own) in warnings.iter().enumerate() {
            let model = combined.get(number).map(|name| format!("{name}: ")).unwrap_or_default();
            let named = |Warning { kind, message }| Warning { kind, message: format!("{model}{message}") };
            told.extend(own.to_vec().into_iter().map(named));
        }
        JobReport {
            input: path.display().to_string(),
            combined,
            status: match (&error, progress.outputs.is_empty()) {
                (Some(_), _) => Status::Error,
                (None, true) => Status::Empty,
                (None, false) => Status::Ok,
            },
            outputs: progress.outputs.iter().map(|path| path.display().to_string()).collect(),
            error,
            warnings: told,
            stats: progress.stats,
            timing_ms: progress.timings.into(),
        }
    }
}

fn refuse_to_replace(subject: &Renderer, output: &Path) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let read = &subject.assets.used().read;
    if read.iter().chain([&subject.path]).any(|file| file.canonicalize().is_ok_and(|file| file == existing)) {
        return Err(Error::invalid_option(format!("the model uses {}: write the picture elsewhere", output.display())));
    }
    Ok(())
}
