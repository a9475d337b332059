//! Renders the varied pictures of one model, from as few loads as their options allow.

use std::sync::Arc;

use rayon::prelude::*;

use super::report::VariantReport;
use super::{Job, JobModel, OutputPaths};
use crate::api::Session;
use crate::output::product::ProductLog;
use crate::scene::Result;
use crate::shot::{Renderer, timed};

/// One of a model's varied pictures.
#[derive(Clone)]
pub struct Variant {
    pub model: JobModel,
    pub output: OutputPaths,
}

impl JobModel {
    /// Returns each of its varied values as `KEY=VALUE`.
    fn assignments(&self) -> Vec<String> {
        self.varied.iter().map(|value| format!("{}={}", value.key, value.label)).collect()
    }
}

impl Job {
    /// Runs `produce` for each variant, in parallel. `first` is the renderer of the first.
    pub(super) fn produce_variants(
        &self,
        first: &Renderer,
        session: &Session,
        log: &mut ProductLog,
        produce: impl Fn(&Variant, &Renderer, &mut ProductLog) -> Result<()> + Sync,
    ) -> Result<()> {
        /// This bounds the number of loads that are in memory, if each variant needs its own.
        const BATCH_LEN: usize = 64;
        let variants = Vec::from_iter(self.variants());
        let in_context = |variant: &Variant| format!("with {}", variant.model.assignments().join(" "));
        for batch in variants.chunks(BATCH_LEN) {
            let mut loads = vec![Arc::clone(&first.loaded)];
            let open = |variant: &Variant| {
                let shot = self.product.adapt_shot(&variant.model.shot)?;
                session.reopen(&mut loads, &shot, &first.warnings).map_err(|error| error.context(in_context(variant)))
            };
            let renderers = timed(&mut log.timings.load, || batch.iter().map(open).collect::<Result<Vec<_>>>())?;
            let render = |(variant, renderer): (&Variant, &Renderer)| {
                let mut log = ProductLog::default();
                let result = produce(variant, renderer, &mut log).map_err(|error| error.context(in_context(variant)));
                (log, result)
            };
            let (logs, results): (Vec<_>, Vec<_>) =
                batch.par_iter().zip(&renderers).with_max_len(1).map(render).unzip();
            logs.into_iter().for_each(|variant_log| log.merge(variant_log));
            results.into_iter().collect::<Result<()>>()?;
        }
        Ok(())
    }

    /// Returns all its variants, which are none unless an option is varied.
    fn variants(&self) -> impl Iterator<Item = Variant> {
        let first = (!self.first_model.varied.is_empty())
            .then(|| Variant { model: self.first_model.clone(), output: self.output.clone() });
        first.into_iter().chain(self.other_variants.iter().cloned())
    }

    /// Describes each variant, given the files that the job wrote.
    pub(super) fn variant_reports(&self, outputs: &[String]) -> Vec<VariantReport> {
        let report = |Variant { model, output }: Variant| {
            let path = output.main.display().to_string();
            VariantReport { values: model.assignments(), output: outputs.iter().position(|written| *written == path) }
        };
        self.variants().map(report).collect()
    }
}
