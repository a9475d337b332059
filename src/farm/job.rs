//! One unit of work: a model, or several that share an output, rendered as one product.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::report::{JobReport, Status};
use super::write::remove_file;
use super::{Input, Workload, guard};
use crate::api::Session;
use crate::output::collect_bytes;
use crate::output::product::{FileRole, OutputFile, Product, ProductLog, Request, Sink};
use crate::scene::{Error, ErrorKind, Result, Warnings};
use crate::shot::{Renderer, Shot, timed};

/// A model of a job, and the shot to show it with.
#[derive(Clone, Debug)]
pub struct JobModel {
    pub input: Input,
    pub shot: Arc<Shot>,
}

/// The models, the product and the path of one output.
#[derive(Clone)]
pub struct Job {
    /// The first model, after which the job's report is named.
    pub first_model: JobModel,
    /// The other models, if the product combines several.
    pub other_models: Vec<JobModel>,
    pub product: Arc<dyn Product>,
    pub output: PathBuf,
}

impl Workload for Job {
    /// Estimates the job's work from its frames, its pixels and the size of its files.
    fn cost(&self) -> u64 {
        self.models().map(JobModel::cost).sum::<u64>().saturating_mul(self.product.estimated_frames() as u64)
    }
}

impl Workload for JobModel {
    /// Estimates the work of one frame.
    fn cost(&self) -> u64 {
        self.input.path.metadata().map_or(0, |file| file.len()) + self.shot.size_or_default().pixels() as u64
    }
}

impl Job {
    /// Makes a job for each model and output. A product that combines models gets one job, with the first output.
    pub fn for_models(models: Vec<JobModel>, product: &Arc<dyn Product>, outputs: Vec<PathBuf>) -> Vec<Self> {
        let mut models = models.into_iter();
        let mut jobs = Vec::with_capacity(outputs.len());
        for output in outputs {
            let Some(first_model) = models.next() else { break };
            let other_models = if product.combines_models() { models.by_ref().collect() } else { Vec::new() };
            jobs.push(Self { first_model, other_models, product: Arc::clone(product), output });
        }
        jobs
    }

    pub fn models(&self) -> impl Iterator<Item = &JobModel> {
        std::iter::once(&self.first_model).chain(&self.other_models)
    }

    /// Renders the job into `sink`, and deletes the numbered files that a longer run left behind.
    pub fn run(&self, session: &Session, sink: Sink<'_>) -> JobReport {
        self.with_renderers(session, |renderers, log| {
            self.produce(renderers, sink, log)?;
            for sequence in &log.sequences {
                let surplus = (sequence.count..).map(|number| sequence.path(number)).take_while(|file| file.is_file());
                for file in surplus {
                    remove_file(&file, &self.output)?;
                }
            }
            Ok(())
        })
    }

    /// Renders the job into `sink`, refusing any file that would replace an input or another program's file.
    pub fn produce(&self, renderers: &[Renderer], sink: Sink<'_>, log: &mut ProductLog) -> Result<()> {
        let guarded_sink = |file: OutputFile<'_>| {
            renderers.iter().try_for_each(|renderer| guard::refuse_input(renderer, file.path))?;
            // No other program uses our default names, but `-o hero.png` also writes `hero.json`.
            if file.role != FileRole::Metadata || self.has_default_name() {
                return sink(file);
            }
            let bytes = collect_bytes(file.content)?;
            guard::refuse_foreign(file.path, &bytes)?;
            Request { renderers, shot: &self.first_model.shot, output: &self.output, sink }
                .send_bytes(file.path, file.role, &bytes)
        };
        self.product.produce(
            &Request { renderers, shot: &self.first_model.shot, output: &self.output, sink: &guarded_sink },
            log,
        )
    }

    fn has_default_name(&self) -> bool {
        self.output.to_string_lossy().ends_with(&format!(".{}", self.product.suffix()))
    }

    /// Opens the models, and runs `work` on those that open. Any failure, even a panic, ends only this job.
    pub fn with_renderers(
        &self,
        session: &Session,
        work: impl FnOnce(&[Renderer], &mut ProductLog) -> Result<()>,
    ) -> JobReport {
        Models { first_model: &self.first_model, other_models: &self.other_models, product: Some(&*self.product) }
            .with_renderers(session, work)
    }
}

/// Models that are opened together and share one report.
pub(super) struct Models<'a> {
    pub first_model: &'a JobModel,
    pub other_models: &'a [JobModel],
    /// The product that adapts their shots, if they are opened for one.
    pub product: Option<&'a dyn Product>,
}

impl Models<'_> {
    fn models(&self) -> impl Iterator<Item = &JobModel> {
        std::iter::once(self.first_model).chain(self.other_models)
    }

    /// Runs `work` on the models that open, and turns any failure or panic into the report's error.
    pub fn with_renderers(
        &self,
        session: &Session,
        work: impl FnOnce(&[Renderer], &mut ProductLog) -> Result<()>,
    ) -> JobReport {
        let mut log = ProductLog::default();
        let mut errors = Vec::new();
        let warnings: Vec<Arc<Warnings>> = self.models().map(|_| Arc::default()).collect();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut renderers = Vec::new();
            for (model, warnings) in self.models().zip(&warnings) {
                match timed(&mut log.timings.load, || self.open(model, session, warnings)) {
                    Ok(renderer) => renderers.push(renderer),
                    Err(error) => errors.push(error),
                }
            }
            if renderers.is_empty() { Ok(()) } else { work(&renderers, &mut log) }
        }));
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(error)) => errors.push(error),
            Err(_) => errors.push(Error::internal("please report this file")),
        }
        let errors =
            errors.into_iter().map(|error| name_timeout_flag(error.in_file(&self.first_model.input.path), session));
        self.report(log, errors.collect(), &warnings)
    }

    fn open(&self, model: &JobModel, session: &Session, warnings: &Arc<Warnings>) -> Result<Renderer> {
        if let Some(error) = &model.input.error {
            return Err(error.clone());
        }
        match self.product {
            Some(product) => session.open(&model.input.path, &*product.adapt_shot(&model.shot)?, warnings),
            None => session.open(&model.input.path, &model.shot, warnings),
        }
    }

    /// Makes the job's report. `warnings` has an entry for each model.
    fn report(&self, log: ProductLog, errors: Vec<Error>, warnings: &[Arc<Warnings>]) -> JobReport {
        let display = |path: &Path| path.display().to_string();
        let is_combined = !self.other_models.is_empty();
        let mut all_warnings = Vec::new();
        for (JobModel { input, .. }, warnings) in self.models().zip(warnings) {
            let model = is_combined.then_some(input.path.as_path());
            all_warnings.extend(warnings.to_vec().into_iter().map(|warning| warning.about(model)));
        }
        let status = if !errors.is_empty() {
            Status::Error
        } else if log.files.is_empty() {
            Status::Empty
        } else {
            Status::Ok
        };
        JobReport {
            input: display(&self.first_model.input.path),
            combined: if is_combined {
                self.models().map(|model| display(&model.input.path)).collect()
            } else {
                Vec::new()
            },
            status,
            outputs: log.files.iter().map(|path| display(path)).collect(),
            error: errors.iter().map(Error::to_string).reduce(|first, second| format!("{first}; {second}")),
            warnings: all_warnings,
            stats: log.stats,
            timing_ms: log.timings.into(),
        }
    }
}

/// Rewords a timeout to name the flag that sets it. Other errors pass through.
fn name_timeout_flag(error: Error, session: &Session) -> Error {
    match (error.kind(), error.path(), session.timeout()) {
        (ErrorKind::Timeout, Some(path), Some(timeout)) => {
            let message = format!("gave up after the --timeout of {} s", timeout.as_secs_f64());
            Error::new(ErrorKind::Timeout, message).in_file(path)
        }
        _ => error,
    }
}
