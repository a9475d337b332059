//! Plans: repeatable work, written down in `polykiln.toml`.

mod frozen;
pub mod node;
mod read;
mod selection;
mod starter;
mod task;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::naming::Names;
use super::paths::{Glob, resolved, with_forward_slashes};
use super::vary::{self, Variation};
use super::{Input, Job, JobModel, NameTemplate, Namer, OutputPaths, Search, is_unrecognised_model};
use crate::api::Loader;
use crate::assets::{read_file, text};
use crate::explain::compare::Tolerance;
use crate::output::product::Product;
use crate::scene::{Error, Location, Result};
use crate::shot::{OptionValues, Shot};
pub use selection::Selection;
pub use starter::StarterPlan;
use task::ProductChoice;
pub use task::Task;

pub const FILE_NAME: &str = "polykiln.toml";

/// A parsed plan file. All its paths are usable from the working folder.
pub struct Plan {
    pub file: PathBuf,
    /// The folder that pictures are written to.
    pub output_dir: PathBuf,
    /// The folder of the pictures that `check` compares them with.
    pub golden_dir: PathBuf,
    /// A digest of the file's text.
    pub(super) digest: String,
    /// The shot options of `[defaults]`.
    defaults: OptionValues,
    jobs: Vec<JobEntry>,
    models: Vec<ModelEntry>,
}

/// A `[[job]]` table.
struct JobEntry {
    line: usize,
    /// The folder of its outputs, below `out` and `golden`.
    name: String,
    template: Option<NameTemplate>,
    product: Arc<dyn Product>,
    product_choice: Arc<ProductChoice>,
    inputs: Vec<PathBuf>,
    exclude: Vec<Glob>,
    /// The outputs mirror the inputs' paths below this folder.
    base: PathBuf,
    shot_values: OptionValues,
    variations: Vec<Variation>,
    tolerance: Arc<Tolerance>,
}

/// A `[[model]]` table.
#[derive(Default)]
struct ModelEntry {
    line: usize,
    globs: Vec<Glob>,
    shot_values: OptionValues,
    height: Option<f32>,
    clip_aliases: BTreeMap<String, String>,
}

/// The tasks of a plan.
pub struct Tasks {
    pub tasks: Vec<Task>,
    /// Likely mistakes in the plan that do not stop it.
    pub warnings: Vec<Error>,
}

/// The shot of some of a job's inputs, and the option values that give it.
#[derive(Clone)]
struct ResolvedShot {
    shot: Arc<Shot>,
    values: Arc<OptionValues>,
}

impl Plan {
    /// Reads a plan file, or the one in a folder.
    pub fn load(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let plan = if !file.exists() {
            Err(Error::not_found("there is no such plan; `polykiln init` writes one"))
        } else if crate::formats::has_model_extension(&file) {
            Err(Error::invalid_option("expected a plan; to take one of its models, give --only"))
        } else {
            read_file(&file).and_then(|bytes| Self::parse(&file, &text::decode(&bytes)))
        };
        plan.map_err(|error| error.in_file(&file))
    }

    /// Parses the text of a plan, whose paths are relative to `file`.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        read::parse(file, text)
    }

    /// Keeps only the jobs whose names `keep` accepts.
    pub fn retain_jobs(&mut self, keep: impl Fn(&str) -> bool) {
        self.jobs.retain(|job| keep(&job.name));
    }

    /// Returns the name of each job, which is also its folder below `out` and `golden`.
    pub fn job_names(&self) -> impl Iterator<Item = &str> {
        self.jobs.iter().map(|job| &*job.name)
    }

    /// Refuses an output folder that would overwrite the goldens.
    pub fn check_folders(&self) -> Result<()> {
        let is_golden =
            |folder: PathBuf| self.job_names().any(|name| folder.starts_with(resolved(&self.golden_dir.join(name))));
        if self.job_names().any(|name| is_golden(resolved(&self.output_dir.join(name)))) {
            let message = "the output folder would overwrite the goldens: choose another `out`";
            return Err(Error::invalid_option(message).in_file(&self.file));
        }
        Ok(())
    }

    /// Returns the plan's folder, which the paths in it are relative to.
    pub fn dir(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    /// Returns the tolerance of the job that makes the picture of this name.
    pub fn tolerance_for(&self, picture: &str) -> Arc<Tolerance> {
        let job = self.jobs.iter().find(|job| Path::new(picture).starts_with(&job.name));
        job.map(|job| Arc::clone(&job.tolerance)).unwrap_or_default()
    }

    /// Returns the model that an output is named after, if that file is still there but is no longer a model.
    pub fn unrecognised_model_of(&self, output: &str) -> Option<PathBuf> {
        let candidates = self.jobs.iter().flat_map(|job| {
            // The model's name is followed by suffixes, and those may be followed by the name of a frame.
            let rest = output.strip_prefix(&job.name).and_then(|rest| rest.strip_prefix('/')).unwrap_or_default();
            rest.match_indices('.').map(move |(end, _)| job.base.join(&rest[..end]))
        });
        candidates.into_iter().find(|model| is_unrecognised_model(model))
    }

    /// Finds the inputs of each job. The archives that it opens stay in the loader's cache.
    pub fn search(&self, overrides: &OptionValues, loader: &Loader) -> Result<Vec<Vec<Input>>> {
        let output_dirs: Vec<_> =
            self.job_names().flat_map(|name| [self.output_dir.join(name), self.golden_dir.join(name)]).collect();
        let inputs_of = |entry: &JobEntry| {
            let search = Search {
                patterns: entry.inputs.clone(),
                exclude: entry.exclude.clone(),
                exclude_base: self.dir().to_owned(),
                base: Some(entry.base.clone()),
                output_dirs: output_dirs.clone(),
            };
            // A mistake in the options is reported when the tasks are made.
            let shot = self.resolve_shot(entry, &[], overrides).map(|resolved| resolved.shot).unwrap_or_default();
            let inputs = search.run(&loader.store_for(&shot)).map_err(|error| self.at_line(entry.line, error))?;
            if inputs.is_empty() {
                return Err(self.at_line(entry.line, Error::invalid_option("`exclude` leaves this job no model")));
            }
            Ok(inputs)
        };
        self.jobs.iter().map(inputs_of).collect()
    }

    /// Makes the tasks for the inputs of each job.
    ///
    /// Later options override earlier ones: `[defaults]`, the job, each `[[model]]` that matches, then `overrides`.
    /// `loader` opens the models whose outputs are named after what they hold.
    pub fn tasks(&self, inputs: Vec<Vec<Input>>, overrides: &OptionValues, loader: &Loader) -> Result<Tasks> {
        let mut warnings = Vec::new();
        let mut tasks = Vec::with_capacity(inputs.iter().map(Vec::len).sum());
        let mut is_model_used = vec![false; self.models.len()];
        for (index, inputs) in inputs.into_iter().enumerate().take(self.jobs.len()) {
            let entry = &self.jobs[index];
            let shots = self.resolve_shots(entry, &inputs, overrides, &mut is_model_used)?;
            let to_model = |(input, ResolvedShot { shot, values })| JobModel::new(input, shot, values);
            let models = Vec::from_iter(inputs.into_iter().zip(shots).map(to_model));
            let variants =
                vary::expand(&models, &entry.variations, loader).map_err(|error| self.at_line(entry.line, error))?;
            let models = Vec::from_iter(variants.into_iter().flatten());
            let Names { outputs, note } =
                entry.names(&models, loader).map_err(|error| self.at_line(entry.line, error))?;
            warnings.extend(note.map(|note| self.at_line(entry.line, Error::invalid_option(note))));
            tasks.extend(self.tasks_of_job(index, models, outputs));
        }
        let unused = self.models.iter().zip(is_model_used).filter(|(_, is_used)| !is_used);
        let warning =
            |model: &ModelEntry| self.at_line(model.line, Error::invalid_option("this [[model]] matches no input"));
        warnings.extend(unused.map(|(model, _)| warning(model)));
        Ok(Tasks { tasks, warnings })
    }

    fn at_line(&self, line: usize, error: Error) -> Error {
        error.at(Location::Line(line)).in_file(&self.file)
    }

    /// Returns the shot of each input. Inputs that match the same `[[model]]` tables share one.
    fn resolve_shots(
        &self,
        entry: &JobEntry,
        inputs: &[Input],
        overrides: &OptionValues,
        is_model_used: &mut [bool],
    ) -> Result<Vec<ResolvedShot>> {
        let mut by_models = BTreeMap::new();
        let mut shots = Vec::with_capacity(inputs.len());
        for input in inputs {
            let path = input.path.strip_prefix(self.dir()).unwrap_or(&input.path);
            let matches = |&model: &usize| self.models[model].globs.iter().any(|glob| glob.matches_name(path));
            let models: Vec<usize> = (0..self.models.len()).filter(matches).collect();
            for &model in &models {
                is_model_used[model] = true;
            }
            let shot = match by_models.entry(models) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let line = new.key().last().map_or(entry.line, |&model| self.models[model].line);
                    let mut shot =
                        self.resolve_shot(entry, new.key(), overrides).map_err(|error| self.at_line(line, error))?;
                    Arc::make_mut(&mut shot.shot).composition.is_for_batch = inputs.len() > 1;
                    new.insert(shot)
                }
            };
            shots.push(shot.clone());
        }
        Ok(shots)
    }

    fn resolve_shot(&self, entry: &JobEntry, models: &[usize], overrides: &OptionValues) -> Result<ResolvedShot> {
        let models = models.iter().map(|&model| &self.models[model]);
        let mut values = self.defaults.clone();
        values.override_with(&entry.shot_values);
        for model in models.clone() {
            values.override_with(&model.shot_values);
        }
        values.override_with(overrides);

        let mut shot: Shot = values.build()?;
        for model in models {
            shot.height = model.height.or(shot.height);
            shot.clip_aliases.extend(model.clip_aliases.clone());
        }
        entry.product.adapt_shot(&shot)?;
        shot.validate()?;
        Ok(ResolvedShot { shot: Arc::new(shot), values: Arc::new(values.effective::<Shot>()) })
    }

    /// Makes the tasks of a job. `names` are below the job's folder.
    fn tasks_of_job(&self, index: usize, models: Vec<JobModel>, names: Vec<Option<OutputPaths>>) -> Vec<Task> {
        let entry = &self.jobs[index];
        let folder = self.output_dir.join(&entry.name);
        let outputs = names.iter().map(|name| name.as_ref().map(|name| name.below(&folder))).collect();
        let jobs = Job::for_models(models, &entry.product, outputs);
        let task_name = |path: &PathBuf| {
            with_forward_slashes(&Path::new(&entry.name).join(path.strip_prefix(&folder).unwrap_or(path)))
        };
        let to_task = |job: Job| Task {
            name: task_name(&job.output.main),
            other_names: job.output_paths().skip(1).map(task_name).collect(),
            selected: None,
            job,
            tolerance: Arc::clone(&entry.tolerance),
            job_entry_index: index,
            product: Arc::clone(&entry.product_choice),
        };
        jobs.into_iter().map(to_task).collect()
    }
}

impl JobEntry {
    fn names(&self, models: &[JobModel], loader: &Loader) -> Result<Names> {
        let namer = Namer { product: &*self.product, template: self.template.as_ref(), loader };
        match models.first() {
            Some(first) if self.product.combines_models() => {
                let paths = namer.name_combined(first, self.name.rsplit('/').next().unwrap_or_default())?;
                Ok(Names { outputs: vec![Some(paths)], note: None })
            }
            _ => namer.name_all(models),
        }
    }
}
