//! Opens the models of a job, and turns whatever happens to them into a report.

use std::path::Path;
use std::sync::Arc;

use super::JobModel;
use super::report::{JobReport, Status};
use crate::api::Session;
use crate::output::product::{Product, ProductLog};
use crate::scene::{Error, ErrorKind, Result, WarningKind, Warnings};
use crate::shot::{Renderer, timed};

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
        let outcome = Error::catch_panic(|| {
            let mut renderers = Vec::new();
            for (model, warnings) in self.models().zip(&warnings) {
                match timed(&mut log.timings.load, || self.open(model, session, warnings)) {
                    Ok(renderer) => renderers.push(renderer),
                    Err(error) => errors.push(error),
                }
            }
            if renderers.is_empty() { Ok(()) } else { work(&renderers, &mut log) }
        });
        errors.extend(outcome.err());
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
    fn report(&self, log: ProductLog, mut errors: Vec<Error>, warnings: &[Arc<Warnings>]) -> JobReport {
        let display = |path: &Path| path.display().to_string();
        let is_combined = !self.other_models.is_empty();
        let mut all_warnings = Vec::new();
        for (JobModel { input, .. }, warnings) in self.models().zip(warnings) {
            let model = is_combined.then_some(input.path.as_path());
            all_warnings.extend(warnings.to_vec().into_iter().map(|warning| warning.about(model)));
        }
        // A file that found no room in memory is reported as the job's error, and need not be a warning too.
        let shortages = Vec::from_iter(errors.iter().filter(|error| error.is_out_of_memory()).map(Error::to_string));
        all_warnings.retain(|warning| !shortages.iter().any(|error| error.ends_with(&warning.message)));
        if errors.is_empty()
            && log.files.is_empty()
            && self.product.is_some()
            && let Some(unreadable) = all_warnings.iter().find(|warning| warning.kind == WarningKind::UnreadableAsset)
        {
            let error = Error::malformed(format!("nothing could be drawn: {}", unreadable.message));
            errors.push(error.in_file(&self.first_model.input.path));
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
            variants: Vec::new(),
            error: errors.iter().map(Error::to_string).reduce(|first, second| format!("{first}; {second}")),
            warnings: all_warnings,
            shot: log.shot.map(Box::new),
            stats: log.stats,
            timing_ms: log.timings.into(),
            digests: Vec::new(),
            is_out_of_memory: !shortages.is_empty(),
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
