//! A plan's goldens, and which of them are stale. Nothing here writes one.

use std::collections::BTreeSet;
use std::path::Path;

use super::VERSION;
use super::atlas::{self, is_atlas};
use super::case::{Case, Verdict, sort_worst_first};
use super::comparer::{Comparer, Comparison, NOTHING_TO_COMPARE};
use super::manifest::{GoldenManifests, Manifest};
use super::pictures::is_picture;
use super::report::CaseImages;
use crate::assets::{ImageSequence, read_file};
use crate::explain::compare::Tolerance;
use crate::farm::gate::Gate;
use crate::farm::paths::{stays_inside, with_forward_slashes};
use crate::farm::plan::{Plan, Task};
use crate::farm::{PathMapper, Report};
use crate::scene::Result;
use crate::shot::OptionValues;

/// The accepted pictures of a plan.
pub struct Goldens<'a> {
    pub(super) plan: &'a Plan,
    pub(super) gate: &'a Gate,
    pub(super) manifests: GoldenManifests,
    pub(super) mapper: PathMapper,
    /// The shot options that the command line gave.
    pub(super) overrides: OptionValues,
}

impl<'a> Goldens<'a> {
    /// Opens the goldens for running some tasks, which were made with these overrides.
    pub fn open(plan: &'a Plan, gate: &'a Gate, tasks: &[Task], overrides: &OptionValues) -> Result<Self> {
        let mapper = PathMapper::for_tasks(plan, tasks);
        Ok(Self { plan, gate, manifests: GoldenManifests::read(plan)?, mapper, overrides: overrides.clone() })
    }

    /// Makes the goldens inputs of the run, so that not even `--overwrite` can replace one.
    pub fn protect(&self) {
        let names = self.manifests.own.picture_versions.keys();
        self.gate.inputs().add(&Vec::from_iter(names.map(|name| self.plan.golden_dir.join(name))));
    }

    /// Sorts the cases of a run, and writes the output folder's manifest, which `accept --from` reads.
    ///
    /// The returned cases also include one for each golden that nothing made, if `covers` accepts its name.
    pub fn finish_run(
        &self,
        report: &Report,
        mut cases: Vec<Case>,
        covers: impl Fn(&str) -> bool,
    ) -> Result<Vec<Case>> {
        let mut manifest = Manifest::default();
        for case in cases.iter().filter(|case| !matches!(case.result, Verdict::Error | Verdict::Stale)) {
            manifest.record(&case.name, VERSION, case.origin.as_ref());
        }
        for (path, digest) in report.jobs.iter().flat_map(|job| job.outputs.iter().zip(&job.digests)) {
            manifest.digests.insert(self.name_of(Path::new(path)), digest.clone());
        }
        manifest.write(self.gate, &Manifest::path(self.plan, &self.plan.output_dir))?;
        let unused = self.unused_goldens(cases.iter(), self.manifests.own.picture_versions.keys().map(String::as_str));
        cases.extend(unused.into_iter().filter(|name| covers(name)).map(|name| self.unused_case(name)));
        sort_worst_first(&mut cases);
        Ok(cases)
    }

    /// Reads a case's golden and its picture in the output folder again, for the report page.
    pub fn images(&self, case: &Case) -> Result<CaseImages> {
        let read = |folder: &Path, is_absent: bool| {
            let is_there = !is_absent && stays_inside(Path::new(&case.name));
            is_there.then(|| ImageSequence::read(&folder.join(&case.name))).transpose()
        };
        let expected = read(&self.plan.golden_dir, case.result == Verdict::New)?;
        let actual = read(&self.plan.output_dir, case.result == Verdict::Stale)?;
        CaseImages::new(case, [expected, actual], &self.plan.tolerance_for(&case.name))
    }

    /// Returns the name of a file in the output folder, which is also that of its golden.
    pub(super) fn name_of(&self, output: &Path) -> String {
        with_forward_slashes(output.strip_prefix(&self.plan.output_dir).unwrap_or(output))
    }

    /// Compares the content of a picture or an atlas file with the golden of that name.
    pub(super) fn compare(&self, name: &str, file: &[u8], tolerance: &Tolerance) -> Result<Comparison> {
        let path = self.plan.golden_dir.join(name);
        if !path.exists() {
            return Ok(Case::new(name, Verdict::New, NOTHING_TO_COMPARE).into());
        }
        let golden = read_file(&path)?;
        if golden == file {
            return Ok(Case::new(name, Verdict::Pass, "").into());
        }
        if is_atlas(name) {
            return Ok(atlas::compare(name, &golden, file).into());
        }
        let expected = ImageSequence::decode(&golden).map_err(|error| error.in_file(&path))?;
        Ok(Comparer { tolerance }.compare(name, Some(&expected), Some(&ImageSequence::decode(file)?)))
    }

    /// Returns the case for a golden that the run did not make: an error if its model is damaged, and otherwise stale.
    fn unused_case(&self, name: &str) -> Case {
        let Some(model) = self.plan.unrecognised_model_of(name) else {
            return Case::new(name, Verdict::Stale, "no job of the plan makes this picture any more");
        };
        let detail = format!("{} is no longer a model that polykiln reads: restore it, or delete it", model.display());
        Case::new(name, Verdict::Error, detail)
    }

    /// Returns those of some goldens that no picture was compared with.
    pub(super) fn unused_goldens<'n, 'c>(
        &self,
        cases: impl Iterator<Item = &'c Case>,
        listed: impl Iterator<Item = &'n str>,
    ) -> Vec<&'n str> {
        let names: BTreeSet<_> = cases.map(|case| case.name.as_str()).collect();
        // A task that failed has one `Case`, named after its output. If that output is a folder of frames, the case
        // counts for every golden in the folder.
        let has_case = |name: &str| Path::new(name).ancestors().any(|path| names.contains(&*path.to_string_lossy()));
        // On a case-insensitive file system, the picture `tank.png` was compared with the golden `Tank.png`, so that
        // golden is not stale. To detect such a file system, test whether the golden's name exists in upper case too.
        let lowercase: BTreeSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        let is_used_in_other_letter_case = |name: &str| {
            lowercase.contains(&name.to_lowercase()) && self.plan.golden_dir.join(name.to_uppercase()).exists()
        };
        listed
            .filter(|name| !has_case(name) && !is_used_in_other_letter_case(name) && self.is_own_golden(name))
            .collect()
    }

    /// Returns whether a picture is in the golden folder, and this plan's manifest is the only one that lists it.
    fn is_own_golden(&self, name: &str) -> bool {
        self.manifests.own.lists(name)
            && self.manifests.other_owner(name).is_none()
            && (is_picture(Path::new(name)) || is_atlas(name))
            && self.plan.golden_dir.join(name).is_file()
    }
}
