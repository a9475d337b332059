//! Renders one task of a plan, and compares each file that it makes with its golden.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::atlas::is_atlas;
use super::case::{Case, Verdict};
use super::cause::ChangeCause;
use super::comparer::Comparison;
use super::goldens::Goldens;
use super::origin::Origin;
use crate::api::Session;
use crate::assets::journal::digest;
use crate::explain::DifferenceCauses;
use crate::farm::gate::{Claim, FileKind};
use crate::farm::plan::Task;
use crate::farm::{JobReport, Rendered, Status, SurplusFrames};
use crate::output::collect_bytes;
use crate::output::product::FileRole;
use crate::scene::{Result, WarningKind};
use crate::shot::Renderer;

/// A file of a task, and how it compares.
pub(super) struct Checked {
    pub case: Case,
    /// The file's content, if it does not pass and was asked for.
    pub content: Option<Vec<u8>>,
    /// The clips in it, if it is a picture of poses.
    clips: Vec<String>,
}

impl Goldens<'_> {
    /// Renders a task into the plan's output folder, and compares each picture that it makes with its golden.
    pub fn check(&self, task: &Task, session: &Session) -> (JobReport, Vec<Case>) {
        let (report, checked) = self.check_files(task, session, false);
        let cases = checked.into_iter().map(|checked| checked.case);
        (report, cases.filter(|case| !self.is_atlas_of_old_golden(task, case)).collect())
    }

    /// Does the same as [`Goldens::check`], and may keep the content of each file that does not pass.
    ///
    /// Then no golden need be read back from the output folder, where another run may replace it.
    pub(super) fn check_files(&self, task: &Task, session: &Session, keep_content: bool) -> (JobReport, Vec<Checked>) {
        let session = session.with_journal();
        let checked = Mutex::new(Vec::new());
        let mut report = task.job.run_with(&session, self.gate, SurplusFrames::Keep, |Rendered { file, renderer }| {
            let bytes = collect_bytes(file.content)?;
            self.gate.write(file.path, Claim::Kind(FileKind::of_output(file.path)), &bytes)?;
            let digest = digest(&bytes);
            let name = self.name_of(file.path);
            if !task.selects(&name) {
                return Ok(digest);
            }
            let case = match self.compare_and_locate(&name, task, renderer, &bytes, file.role) {
                Ok(case) => case,
                Err(error) if error.is_out_of_memory() => return Err(error),
                Err(error) => Case::new(&name, Verdict::Error, error.to_string()),
            };
            let content = (keep_content && case.result != Verdict::Pass).then_some(bytes);
            let clips = task.job.product.all_clips(renderer);
            checked.lock().unwrap_or_else(PoisonError::into_inner).push(Checked { case, content, clips });
            Ok(digest)
        });
        let mut checked = checked.into_inner().unwrap_or_else(PoisonError::into_inner);
        let vanished = self.vanished(task, &mut report, &checked);
        let errors =
            report.error.iter().flat_map(|error| task.names().map(move |name| Case::new(name, Verdict::Error, error)));
        checked.extend(vanished.into_iter().chain(errors).map(|case| Checked {
            case,
            content: None,
            clips: Vec::new(),
        }));

        let shared_origin = std::cell::LazyCell::new(|| {
            Origin::of_run(&task.job.first_model.shot.view_of(session.store()), &self.mapper)
        });
        let seconds_each = report.timing_ms.total() / 1000.0 / checked.len() as f64;
        for Checked { case, clips, .. } in &mut checked {
            case.input = Some(report.input.clone());
            case.warnings = report.warnings.clone();
            case.seconds = seconds_each;
            if case.result != Verdict::Pass || !self.manifests.own.origins.contains_key(&case.name) {
                let origin = shared_origin.for_picture(task, &case.name, &self.mapper);
                self.name_cause(case, Origin { clips: std::mem::take(clips), ..origin });
            }
        }
        (report, checked)
    }

    /// Returns whether a file is the atlas of a sheet that version 0.1 accepted, which kept no atlas. That is no failure.
    pub(super) fn is_atlas_of_old_golden(&self, task: &Task, case: &Case) -> bool {
        case.result == Verdict::New
            && is_atlas(&case.name)
            && self.plan.golden_dir.join(&task.name).exists()
            && !self.manifests.own.origins.contains_key(&task.name)
    }

    /// Returns a case for each of a task's goldens that it no longer makes: frames, passes, or all that it had.
    fn vanished(&self, task: &Task, report: &mut JobReport, checked: &[Checked]) -> Vec<Case> {
        if report.status == Status::Error {
            return Vec::new();
        }
        let listed = task.name_prefixes().flat_map(|prefix| self.manifests.own.names_starting_with(prefix));
        let own = BTreeSet::from_iter(listed).into_iter().filter(|name| task.may_make(name) && task.selects(name));
        let names = self.unused_goldens(checked.iter().map(|checked| &checked.case), own);
        // A model that the job leaves out on purpose has no such warning.
        let is_empty =
            report.status == Status::Empty && report.warnings.iter().any(|warning| warning.kind == WarningKind::Empty);
        // A model that has lost its only part must not lose its golden too.
        if is_empty
            && !names.is_empty()
            && let Some(missing) = report.warnings.iter().find(|warning| warning.kind == WarningKind::MissingFile)
        {
            report.error = Some(format!("{}: nothing could be drawn: {}", report.input, missing.message));
            report.status = Status::Error;
            return Vec::new();
        }
        let detail = if is_empty { "the model has nothing to draw now" } else { "its job no longer makes this file" };
        names.into_iter().map(|name| Case::new(name, Verdict::Stale, detail)).collect()
    }

    /// Compares a file with its golden, and finds the clips, parts and rules under any changed pixels.
    fn compare_and_locate(
        &self,
        name: &str,
        task: &Task,
        renderer: &Renderer,
        file: &[u8],
        role: FileRole,
    ) -> Result<Case> {
        let Comparison { mut case, changes } = self.compare(name, file, &task.tolerance)?;
        if let (Some(changes), FileRole::Picture { first_frame }) = (changes, role) {
            let product = &task.job.product;
            case.disabled_rules = task.job.first_model.shot.disabled_rules.iter().cloned().collect();
            case.clips = product.changed_clips(renderer, &changes.differences)?;
            if let Some(still) = product.frame_to_explain(renderer, first_frame + case.frame.unwrap_or(0))? {
                case.causes = Some(DifferenceCauses::find(&still, &changes.differences)?);
            }
        }
        Ok(case)
    }

    /// Gives a case its origin and, if it had a golden that no longer holds, the reason for that.
    fn name_cause(&self, case: &mut Case, origin: Origin) {
        if matches!(case.result, Verdict::Changed | Verdict::SizeChanged | Verdict::Stale) {
            let recorded = self.manifests.own.recorded(&case.name);
            case.golden_version = recorded.other_version.map(str::to_owned);
            let whose = |option: &str| if self.overrides.has(option) { "the command line's" } else { "the plan's" };
            case.cause = Some(ChangeCause::find(recorded, &origin, whose, |file| self.mapper.is_deleted(file)));
        }
        case.origin = Some(origin);
    }
}
