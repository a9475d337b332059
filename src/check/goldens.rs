//! Checks a plan's pictures against its goldens. Nothing here writes a golden.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::VERSION;
use super::case::{Case, Verdict, sort_worst_first};
use super::comparer::{Comparer, Comparison};
use super::manifest::{GoldenManifests, Manifest, UNKNOWN_VERSION};
use super::pictures::is_picture;
use crate::api::Session;
use crate::assets::journal::digest;
use crate::assets::{ImageSequence, read_file};
use crate::explain::DifferenceCauses;
use crate::explain::compare::Tolerance;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::paths::with_forward_slashes;
use crate::farm::plan::{Plan, Task};
use crate::farm::{JobReport, Rendered, Report, Status, SurplusFrames};
use crate::output::collect_bytes;
use crate::output::product::FileRole;
use crate::scene::{Result, WarningKind};
use crate::shot::Renderer;

/// The accepted pictures of a plan.
pub struct Goldens<'a> {
    pub(super) plan: &'a Plan,
    pub(super) gate: &'a Gate,
    pub(super) manifests: GoldenManifests,
    /// Whether cases get the images for the report page.
    pub(super) with_images: bool,
}

impl<'a> Goldens<'a> {
    pub fn open(plan: &'a Plan, gate: &'a Gate, with_images: bool) -> Result<Self> {
        Ok(Self { plan, gate, manifests: GoldenManifests::read(plan)?, with_images })
    }

    /// Makes the goldens inputs of the run, so that not even `--overwrite` can replace one.
    pub fn protect(&self) {
        let names = self.manifests.own.picture_versions.keys();
        self.gate.inputs().add(&Vec::from_iter(names.map(|name| self.plan.golden_dir.join(name))));
    }

    /// Renders a task into the plan's output folder, and compares each picture that it makes with its golden.
    pub fn check(&self, task: &Task, session: &Session) -> (JobReport, Vec<Case>) {
        self.check_with(task, session, |_, _| {})
    }

    /// Does the same as [`Goldens::check`], and hands the name and file of each picture that does not pass to `keep`.
    ///
    /// No picture is read back from the output folder, where another run may replace it.
    pub(super) fn check_with(
        &self,
        task: &Task,
        session: &Session,
        keep: impl Fn(String, Vec<u8>) + Sync,
    ) -> (JobReport, Vec<Case>) {
        let cases = Mutex::new(Vec::new());
        let mut report = task.job.run_with(session, self.gate, SurplusFrames::Keep, |Rendered { file, renderer }| {
            let bytes = collect_bytes(file.content)?;
            self.gate.write(file.path, Claim::Kind(FileKind::of_output(file.path)), &bytes)?;
            let digest = digest(&bytes);
            let FileRole::Picture { first_frame } = file.role else { return Ok(digest) };
            let name = self.name_of(file.path);
            if task.unselected.contains(&name) {
                return Ok(digest);
            }
            let case = match self.compare_and_explain(&name, task, renderer, &bytes, first_frame) {
                Ok(case) => case,
                Err(error) if error.is_out_of_memory() => return Err(error),
                Err(error) => Case::new(&name, Verdict::Error, error.to_string()),
            };
            if case.result != Verdict::Pass {
                keep(name, bytes);
            }
            cases.lock().unwrap_or_else(PoisonError::into_inner).push(case);
            Ok(digest)
        });
        let mut cases = cases.into_inner().unwrap_or_else(PoisonError::into_inner);
        if report.status == Status::Empty && self.is_own_golden(&task.name) {
            // A model that has lost its only part must not lose its golden too.
            if let Some(missing) = report.warnings.iter().find(|warning| warning.kind == WarningKind::MissingFile) {
                report.error = Some(format!("{}: nothing could be drawn: {}", report.input, missing.message));
                report.status = Status::Error;
            } else {
                let detail = "the model has nothing to draw now".to_owned();
                cases.push(Case { detail, ..self.stale_case(&task.name) });
            }
        }
        if let Some(error) = &report.error {
            cases.extend(task.names().map(|name| Case::new(name, Verdict::Error, error)));
        }
        let seconds_each = report.timing_ms.total() / 1000.0 / cases.len() as f64;
        for case in &mut cases {
            case.input = Some(report.input.clone());
            case.warnings = report.warnings.clone();
            case.seconds = seconds_each;
        }
        (report, cases)
    }

    /// Sorts the cases of a run, and writes the output folder's manifest, which `accept --from` reads.
    ///
    /// After a run of the whole plan, the returned cases also include one for each golden that nothing made.
    pub fn finish_run(&self, report: &Report, mut cases: Vec<Case>, covers_whole_plan: bool) -> Result<Vec<Case>> {
        let written = cases.iter().filter(|case| !matches!(case.result, Verdict::Error | Verdict::Stale));
        let mut manifest = Manifest::default();
        manifest.picture_versions.extend(written.map(|case| (case.name.clone(), VERSION.to_owned())));
        for (path, digest) in report.jobs.iter().flat_map(|job| job.outputs.iter().zip(&job.digests)) {
            manifest.digests.insert(self.name_of(Path::new(path)), digest.clone());
        }
        manifest.write(self.gate, &Manifest::path(self.plan, &self.plan.output_dir))?;
        if covers_whole_plan {
            let unused = self.unused_goldens(&cases);
            cases.extend(unused.into_iter().map(|name| self.unused_case(name)));
        }
        sort_worst_first(&mut cases);
        Ok(cases)
    }

    /// Returns the name of a file in the output folder, which is also that of its golden.
    fn name_of(&self, output: &Path) -> String {
        with_forward_slashes(output.strip_prefix(&self.plan.output_dir).unwrap_or(output))
    }

    /// Compares the content of a picture file with the golden of that name.
    pub(super) fn compare(&self, name: &str, file: &[u8], tolerance: &Tolerance) -> Result<Comparison> {
        let path = self.plan.golden_dir.join(name);
        let mut expected = None;
        if path.exists() {
            let golden = read_file(&path)?;
            if golden == file {
                return Ok(Case::new(name, Verdict::Pass, "").into());
            }
            expected = Some(ImageSequence::decode(&golden).map_err(|error| error.in_file(&path))?);
        }
        let actual = ImageSequence::decode(file)?;
        Comparer { tolerance, with_images: self.with_images }.compare(name, expected.as_ref(), Some(&actual))
    }

    /// Returns the case for a golden that the run did not make: an error if its model is damaged, and otherwise stale.
    fn unused_case(&self, name: &str) -> Case {
        let Some(model) = self.plan.unrecognised_model_of(name) else { return self.stale_case(name) };
        let detail = format!("{} is no longer a model that polykiln reads: restore it, or delete it", model.display());
        Case::new(name, Verdict::Error, detail)
    }

    /// Returns the case for a golden that nothing makes any more.
    pub(super) fn stale_case(&self, name: &str) -> Case {
        let mut case = Case::new(name, Verdict::Stale, "no job of the plan makes this picture any more");
        let comparer = Comparer { tolerance: &Tolerance::default(), with_images: true };
        if self.with_images
            && let Ok(golden) = ImageSequence::read(&self.plan.golden_dir.join(name))
            && let Ok(comparison) = comparer.compare(name, Some(&golden), None)
        {
            case.images = comparison.case.images;
        }
        case
    }

    /// Compares a picture with its golden, and finds the parts and rules under any changed pixels.
    ///
    /// `first_frame` is the index of the file's first frame among all the frames of the task.
    fn compare_and_explain(
        &self,
        name: &str,
        task: &Task,
        renderer: &Renderer,
        file: &[u8],
        first_frame: usize,
    ) -> Result<Case> {
        let Comparison { mut case, changes } = self.compare(name, file, &task.tolerance)?;
        if let Some(changes) = changes {
            let still = task.job.product.frame_to_explain(renderer, first_frame + case.frame.unwrap_or(0))?;
            case.disabled_rules = task.job.first_model.shot.disabled_rules.iter().cloned().collect();
            if let Some(still) = still {
                case.causes = Some(DifferenceCauses::find(&still, &changes.differences)?);
            }
        }
        if matches!(case.result, Verdict::Changed | Verdict::SizeChanged) {
            let version = self.manifests.own.picture_versions.get(name);
            case.golden_version =
                version.filter(|version| ![VERSION, UNKNOWN_VERSION].contains(&version.as_str())).cloned();
        }
        Ok(case)
    }

    /// Returns the names of the goldens that no picture of the run was compared with.
    fn unused_goldens(&self, cases: &[Case]) -> Vec<&str> {
        let names: BTreeSet<_> = cases.iter().map(|case| case.name.as_str()).collect();
        // A task that failed has one `Case`, named after its output. If that output is a folder of frames, the case
        // counts for every golden in the folder.
        let has_case = |name: &str| Path::new(name).ancestors().any(|path| names.contains(&*path.to_string_lossy()));
        // On a case-insensitive file system, the picture `tank.png` was compared with the golden `Tank.png`, so that
        // golden is not stale. To detect such a file system, test whether the golden's name exists in upper case too.
        let lowercase: BTreeSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        let is_used_in_other_letter_case = |name: &str| {
            lowercase.contains(&name.to_lowercase()) && self.plan.golden_dir.join(name.to_uppercase()).exists()
        };
        let listed = self.manifests.own.picture_versions.keys().map(String::as_str);
        listed
            .filter(|name| !has_case(name) && !is_used_in_other_letter_case(name) && self.is_own_golden(name))
            .collect()
    }

    /// Returns whether a picture is in the golden folder, and this plan's manifest is the only one that lists it.
    fn is_own_golden(&self, name: &str) -> bool {
        self.manifests.own.lists(name)
            && self.manifests.other_owner(name).is_none()
            && is_picture(Path::new(name))
            && self.plan.golden_dir.join(name).is_file()
    }
}
