//! Checks a plan's pictures against its goldens. Nothing here writes a golden.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::VERSION;
use super::case::{Case, Verdict, sort_worst_first};
use super::comparer::{Comparer, Comparison};
use super::manifest::Manifest;
use super::pictures::{is_picture, pictures_in};
use crate::api::Session;
use crate::assets::{ImageSequence, read_file};
use crate::explain::DifferenceCauses;
use crate::explain::compare::Tolerance;
use crate::farm::JobReport;
use crate::farm::paths::with_forward_slashes;
use crate::farm::plan::{Plan, Task};
use crate::farm::write::write_output;
use crate::formats;
use crate::output::product::{FileRole, OutputFile};
use crate::scene::Result;
use crate::shot::Renderer;

/// The accepted pictures of a plan.
pub struct Goldens<'a> {
    pub(super) plan: &'a Plan,
    pub(super) manifest: Manifest,
    /// Whether cases get the images for the report page.
    pub(super) with_images: bool,
}

impl<'a> Goldens<'a> {
    pub fn open(plan: &'a Plan, with_images: bool) -> Result<Self> {
        Ok(Self { plan, manifest: Manifest::read(plan, &plan.golden_dir)?.unwrap_or_default(), with_images })
    }

    /// Renders a task into the plan's output folder, and compares each picture that it makes with its golden.
    pub fn check(&self, task: &Task, session: &Session) -> (JobReport, Vec<Case>) {
        let cases = Mutex::new(Vec::new());
        let report = task.job.with_renderers(session, |renderers, log| {
            let sink = |file: OutputFile<'_>| {
                let OutputFile { path, role, .. } = file;
                write_output(file)?;
                let FileRole::Picture { first_frame } = role else { return Ok(()) };
                let name = with_forward_slashes(path.strip_prefix(&self.plan.output_dir).unwrap_or(path));
                let case = self
                    .compare_and_explain(&name, task, &renderers[0], &read_file(path)?, first_frame)
                    .unwrap_or_else(|error| Case::new(&name, Verdict::Error, error.to_string()));
                cases.lock().unwrap_or_else(PoisonError::into_inner).push(case);
                Ok(())
            };
            task.job.produce(renderers, &sink, log)
        });
        let mut cases = cases.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = &report.error {
            cases.push(Case::new(&task.name, Verdict::Error, error));
        }
        if cases.is_empty() && self.plan.golden_dir.join(&task.name).is_file() {
            cases.push(Case { detail: "the model has nothing to draw now".to_owned(), ..self.stale_case(&task.name) });
        }
        let seconds_each = report.timing_ms.total() / 1000.0 / cases.len() as f64;
        for case in &mut cases {
            case.input = Some(report.input.clone());
            case.warnings = report.warnings.clone();
            case.seconds = seconds_each;
        }
        (report, cases)
    }

    /// Sorts the cases of a run, and writes the output folder's manifest.
    ///
    /// The manifest lists each picture that the run wrote, and the version of polykiln. `accept --from` reads it.
    ///
    /// After a run of the whole plan, the returned cases also include one for each stale golden.
    pub fn finish_run(&self, mut cases: Vec<Case>, covers_whole_plan: bool) -> Result<Vec<Case>> {
        let written = cases.iter().filter(|case| !matches!(case.result, Verdict::Error | Verdict::Stale));
        let mut manifest = Manifest::default();
        manifest.picture_versions.extend(written.map(|case| (case.name.clone(), VERSION.to_owned())));
        manifest.write(self.plan, &self.plan.output_dir)?;
        if covers_whole_plan {
            let stale = self.stale_goldens(&cases);
            cases.extend(stale.iter().map(|name| self.stale_case(name)));
        }
        sort_worst_first(&mut cases);
        Ok(cases)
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
            case.golden_version =
                self.manifest.picture_versions.get(name).filter(|version| *version != VERSION).cloned();
        }
        Ok(case)
    }

    /// Returns the names of the goldens that no picture of the run was compared with.
    fn stale_goldens(&self, cases: &[Case]) -> BTreeSet<String> {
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
        let mut goldens = self.existing_goldens();
        goldens.retain(|name| !has_case(name) && !is_used_in_other_letter_case(name));
        goldens
    }

    /// Returns the pictures that the manifest lists, and those in a job's folder that are named like outputs.
    ///
    /// Other pictures, such as textures, are not goldens and so are never stale.
    fn existing_goldens(&self) -> BTreeSet<String> {
        let exists = |name: &&String| is_picture(Path::new(name)) && self.plan.golden_dir.join(name).is_file();
        let mut names: BTreeSet<_> = self.manifest.picture_versions.keys().filter(exists).cloned().collect();
        for job in self.plan.job_names() {
            let pictures = pictures_in(&self.plan.golden_dir.join(job)).into_iter().map(|name| format!("{job}/{name}"));
            names.extend(pictures.filter(|name| is_named_like_output(name)));
        }
        names
    }
}

/// Returns whether a picture is named as outputs are: a model's file name and then a product's suffix, as in
/// `tank.3do.png` or `tank.3do.sheet.png`.
fn is_named_like_output(name: &str) -> bool {
    // The plain dot, for a thumbnail, comes last because it matches the other names too.
    let split = [".turntable.", ".sheet.", ".sheet-", "."].iter().find_map(|suffix| name.rsplit_once(suffix));
    split.is_some_and(|(model, _)| formats::has_model_extension(Path::new(model)))
}
