//! Paths and reports in a form that still holds when a plan's folder has moved, or is on another machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::paths::{relative, slashed, stays_inside};
use super::plan::{Plan, Task};
use super::{JobReport, Status};
use crate::assets::journal::digest;
use crate::assets::read_file;
use crate::scene::{Error, Result};

/// Stands for the plan's folder in a stored message.
const HOME: &str = "\u{1}";

pub struct Places {
    home: PathBuf,
    pub(super) out: PathBuf,
    /// What was given as an absolute path, such as an installed game, does not move with the plan.
    fixed: BTreeSet<PathBuf>,
}

/// A job's report, with a digest of each of its outputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    report: JobReport,
    digests: Vec<String>,
}

impl Record {
    pub(super) fn input(&self) -> &str {
        &self.report.input
    }

    /// Each by its path in the output folder. One that would lie outside it has no digest that can match.
    pub fn outputs(&self) -> impl Iterator<Item = Output> {
        let is_sound = self.digests.len() == self.report.outputs.len();
        let digests = self.digests.iter().filter(move |_| is_sound).cloned().chain(std::iter::repeat(String::new()));
        self.report.outputs.iter().cloned().zip(digests).map(|(name, digest)| Output { name, digest })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    digest: String,
}

impl Output {
    /// Its content, if that is still as it was written.
    pub fn read_from(&self, folder: &Path) -> Result<Vec<u8>> {
        let path = folder.join(&self.name);
        match stays_inside(Path::new(&self.name)).then(|| read_file(&path).ok()).flatten() {
            Some(bytes) if digest(&bytes) == self.digest => Ok(bytes),
            found => {
                Err(Error::invalid_option(if found.is_some() { "it was altered" } else { "it is missing" })
                    .in_file(&path))
            }
        }
    }
}

impl Places {
    pub fn new(plan: &Plan, tasks: &[Task]) -> Self {
        let home = plan.dir().to_owned();
        let moves_with_plan = |path: &Path| path.is_relative() || home.is_absolute() && path.starts_with(&home);
        let mut all_values: Vec<_> = tasks.iter().flat_map(Task::shot_values).collect();
        all_values.dedup_by(|a, b| std::sync::Arc::ptr_eq(a, b));
        let fixed = all_values.iter().flat_map(|values| values.paths()).filter(|path| !moves_with_plan(path)).collect();
        Self { fixed, home, out: plan.out.clone() }
    }

    pub fn portable(&self, path: &Path) -> String {
        let below = path.strip_prefix(&self.home).ok().filter(|rest| rest.is_relative());
        match below {
            _ if self.fixed.iter().any(|fixed| path.starts_with(fixed)) => slashed(path),
            Some(rest) => slashed(rest.strip_prefix(".").unwrap_or(rest)),
            None => slashed(&relative(path, &self.home)),
        }
    }

    /// The other way round.
    pub fn local(&self, portable: &str) -> PathBuf {
        let path: PathBuf = self.home.join(portable).components().collect();
        if path.as_os_str().is_empty() { ".".into() } else { path }
    }

    fn home_in_messages(&self) -> String {
        let home = self.home.strip_prefix(".").unwrap_or(&self.home);
        if home.as_os_str().is_empty() { String::new() } else { home.join("").display().to_string() }
    }

    pub fn record(&self, report: &JobReport) -> Record {
        let home = self.home_in_messages();
        let mut report = report.clone();
        let digests =
            report.outputs.iter().map(|path| read_file(Path::new(path)).map(digest).unwrap_or_default()).collect();
        inputs(&mut report).for_each(|input| *input = self.portable(Path::new(input)));
        report
            .outputs
            .iter_mut()
            .for_each(|path| *path = slashed(Path::new(path).strip_prefix(&self.out).unwrap_or(Path::new(path))));
        for message in messages(&mut report).filter(|_| !home.is_empty()) {
            *message = format!(" {message}").replace(&format!(" {home}"), &format!(" {HOME}")).split_off(1);
        }
        Record { report, digests }
    }

    pub fn report(&self, record: Record) -> JobReport {
        let home = self.home_in_messages();
        let mut report = record.report;
        inputs(&mut report).for_each(|input| *input = self.local(input).display().to_string());
        report.outputs.iter_mut().for_each(|name| *name = self.out.join(&name).display().to_string());
        messages(&mut report).for_each(|message| *message = message.replace(HOME, &home));
        report
    }
}

impl Record {
    /// As a later run tells of it.
    pub(super) fn into_cached(mut self) -> Self {
        self.report.timing_ms = Default::default();
        self.report.status = if self.report.status == Status::Ok { Status::Cached } else { self.report.status };
        self
    }
}

fn inputs(report: &mut JobReport) -> impl Iterator<Item = &mut String> {
    [&mut report.input].into_iter().chain(&mut report.combined)
}

fn messages(report: &mut JobReport) -> impl Iterator<Item = &mut String> {
    report.error.iter_mut().chain(report.warnings.iter_mut().map(|warning| &mut warning.message))
}
