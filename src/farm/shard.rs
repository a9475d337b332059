//! A fixed part of a plan, the report that it leaves, and the joining of those.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::places::Record;
use super::plan::{Plan, Task};
use super::{BUILD, Places, Report, in_parallel};
use crate::assets::journal::digest;
use crate::assets::read_file;
use crate::farm::write::{remove_file, write_file};
use crate::scene::words::listed;
use crate::scene::{Error, Result};

/// In the output folder. It is not hidden, since CI services leave hidden files out of artifacts.
pub const FOLDER: &str = "polykiln-shards";
const VERSION: u32 = 1;
pub const MOST_SHARDS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub of: usize,
    /// From 1.
    pub number: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| Some(Self { number: number.parse().ok()?, of: of.parse().ok()? }));
        numbers
            .filter(|own| (1..=own.of).contains(&own.number) && own.of <= MOST_SHARDS)
            .ok_or_else(|| Error::invalid_option("expected K/N, with K from 1 to N"))
    }
}

impl Shard {
    /// Each job's tasks are put in the order of their names' hashes, and cut into equal runs. So shards are balanced, depend on
    /// nothing that differs between systems, and keep nearly all their tasks when models come and go.
    pub fn take(self, tasks: &[Task]) -> Vec<&Task> {
        let mut owners = Vec::with_capacity(tasks.len());
        let mut dealt = 0;
        for (job, own) in tasks.chunk_by(|a, b| a.entry == b.entry).enumerate() {
            let mut order = Vec::from_iter(0..own.len());
            order.sort_by_cached_key(|&i| digest(&own[i].name));
            owners.resize(dealt + own.len(), 0);
            for (rank, i) in order.into_iter().enumerate() {
                owners[dealt + i] = (rank * self.of / own.len() + job) % self.of + 1;
            }
            dealt += own.len();
        }
        tasks.iter().zip(owners).filter(|&(_, owner)| owner == self.number).map(|(task, _)| task).collect()
    }

    pub fn report_file(self, out: &Path) -> PathBuf {
        out.join(FOLDER).join(format!("{}-of-{}.json", self.number, self.of))
    }

    /// Removes the reports that would pass for this run's: its own, and those of another number of shards.
    pub fn begin(self, out: &Path) -> Result<()> {
        clear(out, |other| other == self || other.of != self.of)
    }
}

/// Those that have a report in an output folder.
pub fn finished(out: &Path) -> Vec<Shard> {
    let names = std::fs::read_dir(out.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut shards = Vec::from_iter(
        names.filter_map(|name| name.to_str()?.strip_suffix(".json")?.replace("-of-", "/").parse().ok()),
    );
    shards.sort();
    shards
}

pub fn clear(out: &Path, is_outdated: impl Fn(Shard) -> bool) -> Result<()> {
    let mut outdated = finished(out).into_iter().filter(|&shard| is_outdated(shard));
    outdated.try_for_each(|shard| remove_file(&shard.report_file(out), &out.join(FOLDER)))
}

/// What all the shards of a run have in common.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    build: String,
    plan: String,
    /// A digest of the names and options of all of them. Paths are left out, since machines differ in those.
    tasks: String,
    pub is_check: bool,
    /// No `--only` was given.
    pub is_whole: bool,
}

impl Work {
    pub fn new(plan: &Plan, tasks: &[Task], is_check: bool, is_whole: bool) -> Self {
        let each = in_parallel(tasks, |task| digest(task.name.clone() + &task.fingerprint(|_| PathBuf::new())));
        let tasks = digest(Vec::from_iter(std::collections::BTreeSet::from_iter(each)).concat());
        Self { build: BUILD.to_owned(), plan: plan.digest.clone(), tasks, is_check, is_whole }
    }

    fn difference(&self, other: &Self) -> Option<String> {
        let command = |work: &Self| if work.is_check { "check" } else { "run" };
        match () {
            () if self.build != other.build => {
                Some(format!("was made by polykiln {}, and this is {}", other.build, self.build))
            }
            () if self.plan != other.plan => {
                Some("was made from another plan, or before this one was changed".to_owned())
            }
            () if self.is_check != other.is_check => {
                Some(format!("is of `{}`, and another of `{}`", command(other), command(self)))
            }
            () if self != other => Some("had other models or options than the rest".to_owned()),
            () => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct ShardReport {
    version: u32,
    shard: Shard,
    work: Work,
    jobs: Vec<Record>,
    /// What `check` found.
    pictures: Vec<serde_json::Value>,
}

impl ShardReport {
    /// It comes last, so a shard that has a report has finished.
    pub fn write(
        shard: Shard,
        work: Work,
        jobs: Vec<Record>,
        pictures: Vec<serde_json::Value>,
        out: &Path,
    ) -> Result<()> {
        let json = serde_json::to_vec(&Self { version: VERSION, shard, work, jobs, pictures });
        write_file(&shard.report_file(out), &json.map_err(|error| Error::invalid_option(error.to_string()))?)
    }

    fn read(shard: Shard, folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let file = shard.report_file(folder);
        let bytes = read_file(&file)?;
        let parsed = match serde_json::from_slice(&bytes) {
            Ok(Versioned { version }) if version > VERSION => Err("a newer polykiln wrote it: upgrade".to_owned()),
            _ => {
                serde_json::from_slice(&bytes).map_err(|error| format!("it is damaged ({error}): run the shard again"))
            }
        };
        let own = parsed
            .and_then(|own: Self| if own.shard == shard { Ok(own) } else { Err("it is another shard's".to_owned()) });
        own.map_err(|cause| Error::invalid_option(cause).in_file(&file))
    }

    /// Whether it was made for this work, and its outputs are whole.
    pub fn is_done(shard: Shard, work: &Work, out: &Path) -> bool {
        Self::read(shard, out).is_ok_and(|own| own.work == *work && own.gather(out, out).is_ok())
    }

    /// Checks its outputs, and copies them if they are elsewhere.
    fn gather(&self, from: &Path, out: &Path) -> Result<()> {
        let gather = |record: &Record| {
            record.outputs().try_for_each(|output| {
                let bytes = output
                    .read_from(from)
                    .map_err(|error| error.context(format!("an output of shard {}", self.shard.number)))?;
                if from == out { Ok(()) } else { write_file(&out.join(&output.name), &bytes) }
            })
        };
        in_parallel(&self.jobs, gather).into_iter().collect()
    }
}

pub struct Merged {
    pub work: Work,
    pub report: Report,
    pub pictures: Vec<serde_json::Value>,
}

/// Joins the shards in some folders, or else in the plan's output folder, into that.
pub fn merge(plan: &Plan, folders: &[PathBuf]) -> Result<Merged> {
    let folders = if folders.is_empty() { std::slice::from_ref(&plan.out) } else { folders };
    let found = BTreeMap::from_iter(
        folders.iter().flat_map(|folder| finished(folder).into_iter().map(move |shard| (shard, folder))),
    );
    let Some((Shard { of, .. }, last)) = found.keys().next().copied().zip(found.keys().next_back()) else {
        return Err(Error::invalid_option("there is no shard's report here; `run --shard K/N` writes one")
            .in_file(&folders[0].join(FOLDER)));
    };
    if of != last.of {
        return Err(Error::invalid_option(format!(
            "there are reports of {of} shards and of {}: delete those of the older run",
            last.of
        )));
    }
    let missing = Vec::from_iter(
        (1..=of).filter(|&number| !found.contains_key(&Shard { number, of })).map(|number| format!("{number}/{of}")),
    );
    if !missing.is_empty() {
        return Err(Error::invalid_option(format!("no report of shard {}", listed(&missing))));
    }
    let reports = found
        .iter()
        .map(|(&shard, folder)| Ok((ShardReport::read(shard, folder)?, *folder)))
        .collect::<Result<Vec<_>>>()?;
    // The odd ones out are named, and not whichever differ from the first.
    let usual = reports
        .iter()
        .map(|(own, _)| &own.work)
        .max_by_key(|&work| reports.iter().take(64).filter(|(own, _)| own.work == *work).count());
    let work =
        Work { build: BUILD.to_owned(), plan: plan.digest.clone(), ..usual.unwrap_or(&reports[0].0.work).clone() };
    let odd = Vec::from_iter(
        reports
            .iter()
            .filter_map(|(own, _)| Some(format!("shard {}/{of} {}", own.shard.number, work.difference(&own.work)?))),
    );
    if !odd.is_empty() {
        return Err(Error::invalid_option(listed(&odd)));
    }
    let places = Places::new(plan, &[]);
    let mut jobs = Vec::new();
    let mut pictures = Vec::new();
    for (own, folder) in reports {
        own.gather(folder, &plan.out)?;
        jobs.extend(own.jobs.into_iter().map(|record| places.report(record)));
        pictures.extend(own.pictures);
    }
    Ok(Merged { work, report: Report::new(jobs), pictures })
}
