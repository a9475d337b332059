//! Checks a plan's pictures against its goldens. Nothing here writes a golden.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::VERSION;
use super::case::{Case, Judging, Verdict, sort_worst_first};
use super::manifest::Manifest;
use super::pictures::{is_picture, pictures_in};
use crate::api::Session;
use crate::assets::ImageSequence;
use crate::assets::read_file;
use crate::explain::DifferenceCauses;
use crate::explain::compare::Changes;
use crate::explain::compare::Tolerance;
use crate::farm::paths::{slashed, stays_inside};
use crate::farm::plan::{Plan, Task};
use crate::farm::write::write_output;
use crate::farm::{JobReport, Places, Report};
use crate::formats;
use crate::output::product::{FileRole, OutputFile};
use crate::scene::{Error, Result};
use crate::shot::Renderer;

pub struct Goldens<'a> {
    pub(super) plan: &'a Plan,
    pub(super) manifest: Manifest,
    with_exhibits: bool,
}

impl<'a> Goldens<'a> {
    pub fn open(plan: &'a Plan, with_exhibits: bool) -> Result<Self> {
        Ok(Self { plan, manifest: Manifest::read(plan, &plan.golden)?.unwrap_or_default(), with_exhibits })
    }

    /// Renders a task into the plan's output folder, and judges each picture that it makes.
    pub fn check(&self, task: &Task, session: &Session) -> (JobReport, Vec<Case>) {
        let cases = Mutex::new(Vec::new());
        let report = task.job.with_renderers(session, |subjects, log| {
            let sink = |file: OutputFile<'_>| {
                let OutputFile { path, role, .. } = file;
                write_output(file)?;
                let FileRole::Picture { first_frame } = role else { return Ok(()) };
                let name = slashed(path.strip_prefix(&self.plan.out).unwrap_or(path));
                let case = self.judge(&name, task, &subjects[0], &read_file(path)?, first_frame);
                let case = case.unwrap_or_else(|error| Case::new(&name, Verdict::Error, error.to_string()));
                cases.lock().unwrap_or_else(PoisonError::into_inner).push(case);
                Ok(())
            };
            task.job.produce(subjects, &sink, log)
        });
        let mut cases = cases.into_inner().unwrap_or_else(PoisonError::into_inner);
        cases.extend(report.error.iter().map(|error| Case::new(&task.name, Verdict::Error, error)));
        if cases.is_empty() && self.plan.golden.join(&task.name).is_file() {
            cases.push(Case { detail: "the model has nothing to draw now".to_owned(), ..self.stale_case(&task.name) });
        }
        let seconds = report.timing_ms.total() / 1000.0 / cases.len() as f64;
        let cases = cases.into_iter().map(|case| Case {
            input: Some(report.input.clone()),
            warnings: report.warnings.clone(),
            seconds,
            ..case
        });
        let cases = cases.collect();
        (report, cases)
    }

    fn judge(&self, name: &str, task: &Task, subject: &Renderer, file: &[u8], first_frame: usize) -> Result<Case> {
        let (mut case, changes) = self.compare(name, file, &task.tolerance)?;
        if let Some(changes) = changes {
            let still = task.job.product.frame_to_explain(subject, first_frame + case.frame.unwrap_or(0))?;
            case.disabled_rules = task.job.lead.shot.disabled_rules.iter().cloned().collect();
            case.why = still.map(|still| DifferenceCauses::find(&still, &changes.levels)).transpose()?;
        }
        if matches!(case.result, Verdict::Changed | Verdict::SizeChanged) {
            case.made_by = self.manifest.made_by.get(name).filter(|version| *version != VERSION).cloned();
        }
        Ok(case)
    }

    /// A picture file against the golden of that name.
    pub(super) fn compare(&self, name: &str, file: &[u8], tolerance: &Tolerance) -> Result<(Case, Option<Changes>)> {
        let path = self.plan.golden.join(name);
        let golden = path.exists().then(|| read_file(&path)).transpose()?;
        if golden.as_deref() == Some(file) {
            return Ok((Case::new(name, Verdict::Pass, ""), None));
        }
        let expected =
            golden.map(|bytes| ImageSequence::decode(&bytes).map_err(|error| error.in_file(&path))).transpose()?;
        Judging { tolerance, with_exhibits: self.with_exhibits }.judge(
            name,
            expected.as_ref(),
            Some(&ImageSequence::decode(file)?),
        )
    }

    /// A case as a shard's report holds it. Its pictures are files of their own.
    pub fn stored(mut case: Case, places: &Places) -> serde_json::Value {
        case.input = case.input.map(|input| places.portable(Path::new(&input)));
        serde_json::json!([case, case.disabled_rules, case.seconds, case.share])
    }

    pub fn restored(&self, stored: serde_json::Value, report: &Report) -> Result<Case> {
        let (case, disabled_rules, seconds, share): (Case, _, _, _) = serde_json::from_value(stored)
            .map_err(|error| Error::invalid_option(format!("a shard's report is damaged: {error}")))?;
        let picture = self.plan.out.join(&case.name);
        let exhibits = match case.result {
            _ if !self.with_exhibits || !stays_inside(Path::new(&case.name)) => Default::default(),
            Verdict::Pass | Verdict::Error => Default::default(),
            Verdict::Stale => self.stale_case(&case.name).exhibits,
            _ => self.compare(&case.name, &read_file(&picture)?, &self.plan.tolerance_for(&case.name))?.0.exhibits,
        };
        let input = case.input.as_ref().map(|input| Places::new(self.plan, &[]).local(input).display().to_string());
        let jobs = &report.jobs[report.jobs.partition_point(|job| Some(&job.input) < input.as_ref())..];
        let own = jobs
            .iter()
            .take_while(|job| Some(&job.input) == input.as_ref())
            .max_by_key(|job| job.outputs.iter().any(|path| Path::new(path) == picture));
        let warnings = own.map(|job| job.warnings.clone()).unwrap_or_default();
        Ok(Case { input, disabled_rules, seconds, share, exhibits, warnings, ..case })
    }

    fn stale_case(&self, name: &str) -> Case {
        let expected = self.with_exhibits.then(|| ImageSequence::read(&self.plan.golden.join(name)).ok()).flatten();
        let judged =
            Judging { tolerance: &Tolerance::default(), with_exhibits: true }.judge(name, expected.as_ref(), None);
        let exhibits = judged.map(|(case, _)| case.exhibits).unwrap_or_default();
        Case { exhibits, ..Case::new(name, Verdict::Stale, "no job of the plan makes this picture any more") }
    }

    /// Puts the cases of a run in order, and records the version beside the pictures that it wrote.
    /// After a whole run it adds the goldens that no task accounts for.
    pub fn conclude(&self, mut cases: Vec<Case>, is_whole: bool) -> Result<Vec<Case>> {
        let made = cases.iter().filter(|case| !matches!(case.result, Verdict::Error | Verdict::Stale));
        let mut results = Manifest::default();
        results.made_by.extend(made.map(|case| (case.name.clone(), VERSION.to_owned())));
        results.write(self.plan, &self.plan.out)?;
        if is_whole {
            let known: BTreeSet<_> = cases.iter().map(|case| case.name.clone()).collect();
            // A task that failed may have made a folder of frames before.
            let accounted_for =
                |name: &str| Path::new(name).ancestors().any(|head| known.contains(&*head.to_string_lossy()));
            // Where the file system ignores case, a golden may go by a spelling that is not its own.
            let folded: BTreeSet<_> = known.iter().map(|name| name.to_lowercase()).collect();
            let respelt = |name: &str| {
                folded.contains(&name.to_lowercase()) && self.plan.golden.join(name.to_uppercase()).exists()
            };
            cases.extend(
                self.on_disk()
                    .iter()
                    .filter(|name| !accounted_for(name) && !respelt(name))
                    .map(|name| self.stale_case(name)),
            );
        }
        sort_worst_first(&mut cases);
        Ok(cases)
    }

    /// What the manifest lists, and what in a job's folder is named like an output. Other pictures,
    /// such as textures, are not ours to call stale.
    fn on_disk(&self) -> BTreeSet<String> {
        let named_like_an_output = |name: &String| {
            let model = [".turntable.", ".sheet.", ".sheet-", "."].iter().find_map(|ending| name.rsplit_once(ending));
            model.is_some_and(|(model, _)| formats::has_model_extension(Path::new(model)))
        };
        let in_job = |job: &'a str| {
            pictures_in(&self.plan.golden.join(job)).into_iter().map(move |name| format!("{job}/{name}"))
        };
        let listed = self
            .manifest
            .made_by
            .keys()
            .filter(|name| is_picture(Path::new(name)) && self.plan.golden.join(name).is_file());
        self.plan.job_names().flat_map(in_job).filter(named_like_an_output).chain(listed.cloned()).collect()
    }
}
