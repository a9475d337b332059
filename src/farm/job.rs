//! One unit of work: a model, or several that share an output, rendered as one product.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::gate::{Claim, FileKind, Gate};
use super::{Input, JobReport, Models, OutputPaths, Workload};
use crate::api::Session;
use crate::output::product::{OutputFile, Product, ProductLog, Request, Sink};
use crate::scene::Result;
use crate::shot::{Renderer, Shot};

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
    pub output: OutputPaths,
}

/// One of a job's files, and the renderer of the job's first model.
pub struct Rendered<'f, 'r> {
    pub file: OutputFile<'f>,
    pub renderer: &'r Renderer,
}

/// What becomes of the numbered files that a longer run of a job left behind.
#[derive(Clone, Copy, PartialEq)]
pub enum SurplusFrames {
    Delete,
    Keep,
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
    pub fn new(model: JobModel, product: &Arc<dyn Product>, output: OutputPaths) -> Self {
        Self { first_model: model, other_models: Vec::new(), product: Arc::clone(product), output }
    }

    /// Makes a job for each model that has an output. A product that combines models gets one, with the first output.
    pub fn for_models(
        models: Vec<JobModel>,
        product: &Arc<dyn Product>,
        outputs: Vec<Option<OutputPaths>>,
    ) -> Vec<Self> {
        let mut models = models.into_iter();
        let mut jobs = Vec::with_capacity(outputs.len());
        for output in outputs {
            let (Some(model), Some(output)) = (models.next(), output) else { continue };
            let other_models = if product.combines_models() { models.by_ref().collect() } else { Vec::new() };
            jobs.push(Self { other_models, ..Self::new(model, product, output) });
        }
        jobs
    }

    pub fn models(&self) -> impl Iterator<Item = &JobModel> {
        std::iter::once(&self.first_model).chain(&self.other_models)
    }

    /// Renders the job to the disk.
    pub fn run(&self, session: &Session, gate: &Gate) -> JobReport {
        self.run_with(session, gate, SurplusFrames::Delete, |Rendered { file, .. }| {
            gate.stream(file.path, Claim::Kind(FileKind::of_output(file.path)), file.content)
        })
    }

    /// Renders the job. `write` puts each file on the disk, and returns its digest.
    pub fn run_with(
        &self,
        session: &Session,
        gate: &Gate,
        surplus: SurplusFrames,
        write: impl Fn(Rendered<'_, '_>) -> Result<String> + Sync,
    ) -> JobReport {
        let digests = Mutex::new(BTreeMap::new());
        let mut report = self.with_renderers(session, |renderers, log| {
            // A texture that this view does not show is never read, but it is still the model's.
            for renderer in renderers {
                gate.inputs().add(&renderer.assets().usage().found);
            }
            let sink = |file: OutputFile<'_>| {
                let path = file.path.display().to_string();
                let digest = write(Rendered { file, renderer: &renderers[0] })?;
                digests.lock().unwrap_or_else(PoisonError::into_inner).insert(path, digest);
                Ok(())
            };
            self.produce(renderers, &sink, log)?;
            if surplus == SurplusFrames::Delete { self.delete_surplus_frames(gate, log) } else { Ok(()) }
        });
        let digests = digests.into_inner().unwrap_or_else(PoisonError::into_inner);
        report.digests = report.outputs.iter().map(|path| digests.get(path).cloned().unwrap_or_default()).collect();
        report
    }

    /// Renders the job into a sink that is not the disk.
    pub fn run_into(&self, session: &Session, sink: Sink<'_>) -> JobReport {
        self.with_renderers(session, |renderers, log| self.produce(renderers, sink, log))
    }

    pub fn produce(&self, renderers: &[Renderer], sink: Sink<'_>, log: &mut ProductLog) -> Result<()> {
        let OutputPaths { main, companion } = &self.output;
        let shot = &self.first_model.shot;
        self.product.produce(&Request { renderers, shot, output: main, companion: companion.as_deref(), sink }, log)
    }

    fn delete_surplus_frames(&self, gate: &Gate, log: &ProductLog) -> Result<()> {
        for sequence in &log.sequences {
            for file in (sequence.count..).map(|number| sequence.path(number)).take_while(|file| file.is_file()) {
                gate.delete(&file, Claim::Kind(FileKind::Picture), &self.output.main)?;
            }
        }
        Ok(())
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
