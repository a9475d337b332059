//! One unit of work: a model, or several that share an output, rendered as one product.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::gate::{Claim, FileKind, Gate};
use super::vary::VariedValue;
use super::{Input, JobReport, Models, OutputPaths, Variant, Workload};
use crate::api::Session;
use crate::output::product::{OutputFile, Product, ProductLog, Request, Sink};
use crate::scene::Result;
use crate::shot::{OptionValues, Renderer, Shot};

/// A model of a job, and the shot to show it with.
#[derive(Clone)]
pub struct JobModel {
    pub input: Input,
    pub shot: Arc<Shot>,
    /// The option values that give the shot.
    pub options: Arc<OptionValues>,
    /// The values that tell this shot from the model's other varied ones. The shot already has them.
    pub varied: Vec<VariedValue>,
}

impl JobModel {
    pub fn new(input: Input, shot: Arc<Shot>, options: Arc<OptionValues>) -> Self {
        Self { input, shot, options, varied: Vec::new() }
    }

    /// Gives each input the same shot. If there are several, none need have every part that it names.
    pub fn for_inputs(inputs: Vec<Input>, mut shot: Shot, options: OptionValues) -> Vec<Self> {
        shot.composition.is_for_batch = inputs.len() > 1;
        let shot = Arc::new(shot);
        let options = Arc::new(options);
        inputs.into_iter().map(|input| Self::new(input, Arc::clone(&shot), Arc::clone(&options))).collect()
    }
}

/// The models, the product and the path of one output.
#[derive(Clone)]
pub struct Job {
    /// The first model, after which the job's report is named.
    pub first_model: JobModel,
    /// The other models, if the product combines several.
    pub other_models: Vec<JobModel>,
    /// The first model's other pictures, if an option is varied.
    pub other_variants: Vec<Variant>,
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
        Self {
            first_model: model,
            other_models: Vec::new(),
            other_variants: Vec::new(),
            product: Arc::clone(product),
            output,
        }
    }

    /// Makes a job for each model that has an output. A product that combines models gets one, with the first output.
    ///
    /// The variants of a model follow one another, and share a job.
    pub fn for_models(
        models: Vec<JobModel>,
        product: &Arc<dyn Product>,
        outputs: Vec<Option<OutputPaths>>,
    ) -> Vec<Self> {
        let mut models = models.into_iter();
        let mut jobs = Vec::<Self>::with_capacity(outputs.len());
        for output in outputs {
            let (Some(model), Some(output)) = (models.next(), output) else { continue };
            if let Some(job) = jobs.last_mut()
                && !model.varied.is_empty()
                && job.first_model.input.path == model.input.path
            {
                job.other_variants.push(Variant { model, output });
                continue;
            }
            let other_models = if product.combines_models() { models.by_ref().collect() } else { Vec::new() };
            jobs.push(Self { other_models, ..Self::new(model, product, output) });
        }
        jobs
    }

    /// Returns its models, or the variants of its one model.
    pub fn models(&self) -> impl Iterator<Item = &JobModel> {
        let variants = self.other_variants.iter().map(|variant| &variant.model);
        std::iter::once(&self.first_model).chain(&self.other_models).chain(variants)
    }

    /// Returns the paths that are known before it runs, with the main one first.
    pub fn output_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(self.other_variants.iter().flat_map(|variant| variant.output.iter()))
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
        let produce = |renderers: &[Renderer], model: &JobModel, output: &OutputPaths, log: &mut ProductLog| {
            // A texture that this view does not show is never read, but it is still the model's.
            for loaded in renderers.iter().flat_map(|renderer| renderer.loaded.with_attached()) {
                gate.inputs().add(&loaded.assets.usage().found);
            }
            let sink = |file: OutputFile<'_>| {
                let path = file.path.display().to_string();
                let digest = write(Rendered { file, renderer: &renderers[0] })?;
                digests.lock().unwrap_or_else(PoisonError::into_inner).insert(path, digest);
                Ok(())
            };
            self.produce_to(renderers, model, output, &sink, log)?;
            if surplus == SurplusFrames::Delete { delete_surplus_frames(gate, log, output) } else { Ok(()) }
        };
        let mut report = self.with_renderers(session, |renderers, log| {
            if self.first_model.varied.is_empty() {
                return produce(renderers, &self.first_model, &self.output, log);
            }
            self.produce_variants(&renderers[0], session, log, |variant, renderer, log| {
                produce(std::slice::from_ref(renderer), &variant.model, &variant.output, log)
            })
        });
        report.variants = self.variant_reports(&report.outputs);
        let digests = digests.into_inner().unwrap_or_else(PoisonError::into_inner);
        report.digests = report.outputs.iter().map(|path| digests.get(path).cloned().unwrap_or_default()).collect();
        report
    }

    /// Renders the job into a sink that is not the disk.
    pub fn run_into(&self, session: &Session, sink: Sink<'_>) -> JobReport {
        self.with_renderers(session, |renderers, log| self.produce(renderers, sink, log))
    }

    pub fn produce(&self, renderers: &[Renderer], sink: Sink<'_>, log: &mut ProductLog) -> Result<()> {
        self.produce_to(renderers, &self.first_model, &self.output, sink, log)
    }

    fn produce_to(
        &self,
        renderers: &[Renderer],
        JobModel { shot, options, .. }: &JobModel,
        OutputPaths { main, companion }: &OutputPaths,
        sink: Sink<'_>,
        log: &mut ProductLog,
    ) -> Result<()> {
        let request = Request { renderers, shot, output: main, companion: companion.as_deref(), sink };
        let result = self.product.produce(&request, log);
        if let Some(chosen) = &mut log.shot {
            chosen.set_args(options, shot.clip.as_deref().map(|clip| shot.resolve_clip_alias(clip)));
        }
        result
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

fn delete_surplus_frames(gate: &Gate, log: &ProductLog, output: &OutputPaths) -> Result<()> {
    for sequence in &log.sequences {
        for file in (sequence.count..).map(|number| sequence.path(number)).take_while(|file| file.is_file()) {
            gate.delete(&file, Claim::Kind(FileKind::Picture), &output.main)?;
        }
    }
    Ok(())
}
