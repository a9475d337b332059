//! Plans: work that is repeated, written down in `polykiln.toml`.

mod frozen;
mod node;
mod read;
mod selection;
mod starter;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::{Glob, resolved, slashed};
use super::{Input, Job, Kind, Member, Search, output_names};
use crate::scene::{Error, Location, Rect, Result};
use crate::shot::{OptionLayer, Shot};
pub use selection::Selection;
pub use starter::starter;

pub const FILE_NAME: &str = "polykiln.toml";

/// All paths are usable from the working folder.
pub struct Plan {
    pub file: PathBuf,
    /// Where pictures are written.
    pub out: PathBuf,
    /// What `check` compares them with.
    pub golden: PathBuf,
    /// Of its text.
    pub(super) digest: String,
    defaults: OptionLayer,
    jobs: Vec<JobEntry>,
    models: Vec<ModelEntry>,
}

/// How far a picture may be from its golden. The default is not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// A pixel is unchanged when no channel is off by more.
    pub levels: u8,
    /// So many pixels may change.
    pub pixels: usize,
    pub ignore: Vec<Rect>,
}

struct JobEntry {
    line: usize,
    name: String,
    kind: Kind,
    inputs: Vec<PathBuf>,
    exclude: Vec<Glob>,
    /// Outputs mirror what lies below this folder.
    base: PathBuf,
    options: OptionLayer,
    tolerance: Arc<Tolerance>,
}

struct ModelEntry {
    line: usize,
    globs: Vec<Glob>,
    options: OptionLayer,
    height: Option<f32>,
    clip_names: BTreeMap<String, String>,
}

/// One model of one of the plan's jobs.
pub struct Task {
    pub job: Job,
    /// The output's path below both `out` and `golden`, with forward slashes.
    pub name: String,
    pub tolerance: Arc<Tolerance>,
    /// Which of the plan's jobs it belongs to.
    pub(super) entry: usize,
}

impl AsRef<Job> for Task {
    fn as_ref(&self) -> &Job {
        &self.job
    }
}

pub struct Tasks {
    pub tasks: Vec<Task>,
    /// What looks like a mistake in the plan, but stops nothing.
    pub doubts: Vec<Error>,
}

impl Plan {
    /// From a plan file, or a folder that holds one.
    pub fn load(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        if !file.exists() {
            return Err(Error::invalid_option("there is no such plan; `polykiln init` writes one").in_file(&file));
        }
        if crate::formats::has_model_extension(&file) {
            return Err(Error::invalid_option("expected a plan; to take one of its models, give --only").in_file(&file));
        }
        read::read(&file).map_err(|error| error.in_file(&file))
    }

    /// The folders below `out` and `golden` that the jobs own.
    pub fn job_names(&self) -> impl Iterator<Item = &str> {
        self.jobs.iter().map(|job| &*job.name)
    }

    /// Refuses an output folder that would overwrite the goldens.
    pub fn check_folders(&self) -> Result<()> {
        let is_golden =
            |folder: PathBuf| self.job_names().any(|name| folder.starts_with(resolved(&self.golden.join(name))));
        if self.job_names().any(|name| is_golden(resolved(&self.out.join(name)))) {
            return Err(Error::invalid_option("the output folder would overwrite the goldens: choose another `out`")
                .in_file(&self.file));
        }
        Ok(())
    }

    /// What its paths count from.
    pub fn home(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    /// That of the job that makes a picture.
    pub fn tolerance_for(&self, picture: &str) -> Arc<Tolerance> {
        let job = self.jobs.iter().find(|job| Path::new(picture).starts_with(&job.name));
        job.map(|job| Arc::clone(&job.tolerance)).unwrap_or_default()
    }

    /// The inputs of each job.
    pub fn search(&self) -> Result<Vec<Vec<Input>>> {
        let avoid: Vec<_> = self.job_names().flat_map(|name| [self.out.join(name), self.golden.join(name)]).collect();
        let of_job = |entry: &JobEntry| {
            let search = Search {
                patterns: entry.inputs.clone(),
                exclude: entry.exclude.clone(),
                home: self.home().to_owned(),
                base: Some(entry.base.clone()),
                avoid: avoid.clone(),
            };
            let inputs = search.run().and_then(|own| {
                if own.is_empty() { Err(Error::invalid_option("`exclude` leaves this job no model")) } else { Ok(own) }
            });
            inputs.map_err(|error| error.at(Location::Line(entry.line)).in_file(&self.file))
        };
        self.jobs.iter().map(of_job).collect()
    }

    /// Options count in this order: defaults, the job, each `[[model]]` that matches, `overrides`.
    pub fn tasks(&self, inputs: Vec<Vec<Input>>, overrides: &OptionLayer) -> Result<Tasks> {
        let at = |line: usize, error: Error| error.at(Location::Line(line)).in_file(&self.file);
        let mut tasks = Vec::with_capacity(inputs.iter().map(Vec::len).sum());
        let mut used = vec![false; self.models.len()];
        for (number, (entry, inputs)) in self.jobs.iter().zip(inputs).enumerate() {
            let mut shots = BTreeMap::new();
            let mut members = Vec::new();
            let mut names = output_names(&inputs, &entry.kind.ending());
            if entry.kind.combines() {
                names = vec![
                    format!("{}.{}", entry.name.rsplit('/').next().unwrap_or_default(), entry.kind.ending()).into(),
                ];
            }
            for input in inputs {
                let path = input.path.strip_prefix(self.home()).unwrap_or(&input.path);
                let matches = |&i: &usize| self.models[i].globs.iter().any(|glob| glob.names(path));
                let models: Vec<usize> = (0..self.models.len()).filter(matches).collect();
                models.iter().for_each(|&i| used[i] = true);
                if !shots.contains_key(&models) {
                    let line = models.last().map_or(entry.line, |&i| self.models[i].line);
                    shots.insert(
                        models.clone(),
                        Arc::new(self.shot(entry, &models, overrides).map_err(|error| at(line, error))?),
                    );
                }
                members.push(Member { input, shot: Arc::clone(&shots[&models]) });
            }
            let names = Vec::from_iter(names.iter().map(|name| Path::new(&entry.name).join(name)));
            let jobs = Job::for_each(members, &entry.kind, names.iter().map(|name| self.out.join(name)).collect());
            let task = |(job, name): (Job, PathBuf)| Task {
                job,
                name: slashed(&name),
                tolerance: Arc::clone(&entry.tolerance),
                entry: number,
            };
            tasks.extend(jobs.into_iter().zip(names).map(task));
        }
        let unused = self.models.iter().zip(used).filter(|(_, used)| !used);
        Ok(Tasks {
            tasks,
            doubts: unused
                .map(|(model, _)| at(model.line, Error::invalid_option("this [[model]] matches no input")))
                .collect(),
        })
    }

    fn shot(&self, job: &JobEntry, models: &[usize], overrides: &OptionLayer) -> Result<Shot> {
        let mut shot = Shot::default();
        self.defaults.lay_over(&mut shot)?;
        job.options.lay_over(&mut shot)?;
        for model in models.iter().map(|&i| &self.models[i]) {
            model.options.lay_over(&mut shot)?;
            shot.height = model.height.or(shot.height);
            shot.clip_names.extend(model.clip_names.clone());
        }
        overrides.lay_over(&mut shot)?;
        job.kind.suited(&shot)?;
        shot.validate().map(|()| shot)
    }
}
