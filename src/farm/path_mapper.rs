//! Converts paths to and from a portable form, which stays valid when a plan's folder moves or is on another machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::JobReport;
use super::paths::{relative, with_forward_slashes};
use super::plan::{Plan, Task};
use super::record::JobRecord;
use crate::assets::MemoryFolder;
use crate::shot::Shot;
use crate::shot::option_table::Options;

/// The text that stands for the plan's folder in stored errors and warnings, which hold paths as plain text.
///
/// Cache entries and shard reports contain it, so it must not change.
const PLAN_DIR_PLACEHOLDER: &str = "\u{1}";

/// Converts between local paths and portable ones, which are relative to the plan's folder and have forward slashes.
pub struct PathMapper {
    plan_dir: PathBuf,
    pub(super) output_dir: PathBuf,
    /// The folders that were given as absolute paths, such as an installed game. They do not move with the plan.
    fixed_paths: BTreeSet<PathBuf>,
}

impl PathMapper {
    /// Makes a mapper for which every path moves with the plan.
    pub fn new(plan: &Plan) -> Self {
        Self { plan_dir: plan.dir().to_owned(), output_dir: plan.output_dir.clone(), fixed_paths: BTreeSet::new() }
    }

    /// Makes a mapper that keeps the absolute paths in the tasks' options absolute.
    pub fn for_tasks(plan: &Plan, tasks: &[Task]) -> Self {
        let plan_dir = plan.dir();
        let moves_with_plan = |path: &Path| path.is_relative() || plan_dir.is_absolute() && path.starts_with(plan_dir);
        let mut all_values: Vec<_> = tasks.iter().flat_map(Task::shot_values).collect();
        all_values.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let paths = all_values.iter().flat_map(|values| values.paths());
        Self { fixed_paths: paths.filter(|path| !moves_with_plan(path)).collect(), ..Self::new(plan) }
    }

    /// Makes a mapper for a project without a plan. Those of `paths` that lie outside its folder stay absolute.
    pub fn for_folder(folder: &Path, paths: impl Iterator<Item = PathBuf>) -> Self {
        let fixed_paths = paths.filter(|path| path.is_absolute() && !path.starts_with(folder)).collect();
        Self { plan_dir: folder.to_owned(), output_dir: folder.to_owned(), fixed_paths }
    }

    /// Converts a local path to its portable form.
    pub fn to_portable(&self, path: &Path) -> String {
        if self.fixed_paths.iter().any(|fixed| path.starts_with(fixed)) {
            return with_forward_slashes(path);
        }
        match path.strip_prefix(&self.plan_dir) {
            Ok(rest) if rest.is_relative() => with_forward_slashes(rest.strip_prefix(".").unwrap_or(rest)),
            _ => with_forward_slashes(&relative(path, &self.plan_dir)),
        }
    }

    /// Returns a name for a file that can be committed. One that is not portable starts at the folder that was given.
    pub fn to_shared_name(&self, path: &Path) -> String {
        let below_fixed = self.fixed_paths.iter().find(|fixed| path.starts_with(fixed));
        // The name of a folder in memory differs from run to run.
        let in_memory = below_fixed.filter(|fixed| MemoryFolder::is_mount_point(fixed));
        if let Some(name) = in_memory.and_then(|folder| path.strip_prefix(folder).ok()) {
            return with_forward_slashes(name);
        }
        match below_fixed.and_then(|fixed| path.strip_prefix(fixed.parent()?).ok()) {
            Some(rest) => with_forward_slashes(rest),
            None => with_forward_slashes(&relative(path, &self.plan_dir)),
        }
    }

    /// Converts a portable path to one that is usable from the working folder.
    pub fn to_local(&self, portable: &str) -> PathBuf {
        let path: PathBuf = self.plan_dir.join(portable).components().collect();
        if path.as_os_str().is_empty() { ".".into() } else { path }
    }

    /// Returns whether a file is certainly gone. Of an archive's member, or a file of an installed game, that is not known.
    pub fn is_deleted(&self, shared_name: &str) -> bool {
        let file = self.to_local(shared_name);
        !file.exists() && file.parent().is_some_and(|folder| folder.as_os_str().is_empty() || folder.is_dir())
    }

    /// Converts a report to its portable form.
    pub fn to_record(&self, report: &JobReport) -> JobRecord {
        let mut report = report.clone();
        let digests = std::mem::take(&mut report.digests);
        for input in inputs_mut(&mut report) {
            *input = self.to_portable(Path::new(input));
        }
        for output in &mut report.outputs {
            let path = Path::new(output);
            *output = with_forward_slashes(path.strip_prefix(&self.output_dir).unwrap_or(path));
        }
        map_paths_in_args(&mut report, |path| self.to_portable(path).into());
        let prefix = self.plan_dir_prefix();
        if !prefix.is_empty() {
            for message in messages_mut(&mut report) {
                *message = replace_at_word_starts(message, &prefix, PLAN_DIR_PLACEHOLDER);
            }
        }
        JobRecord { report, digests }
    }

    /// Converts a record back to a report with local paths.
    pub fn to_report(&self, record: JobRecord) -> JobReport {
        let mut report = JobReport { digests: record.digests, ..record.report };
        for input in inputs_mut(&mut report) {
            *input = self.to_local(input).display().to_string();
        }
        for output in &mut report.outputs {
            *output = self.output_dir.join(&output).display().to_string();
        }
        map_paths_in_args(&mut report, |path| self.to_local(&path.to_string_lossy()));
        let prefix = self.plan_dir_prefix();
        for message in messages_mut(&mut report) {
            *message = message.replace(PLAN_DIR_PLACEHOLDER, &prefix);
        }
        report
    }

    /// Returns the text that a path inside the plan's folder starts with in a message. It may be empty.
    fn plan_dir_prefix(&self) -> String {
        let folder = self.plan_dir.strip_prefix(".").unwrap_or(&self.plan_dir);
        if folder.as_os_str().is_empty() { String::new() } else { folder.join("").display().to_string() }
    }
}

/// Replaces `from` where it starts the text or follows a space.
fn replace_at_word_starts(text: &str, from: &str, to: &str) -> String {
    // A space is put in front, and removed again, so that the start of the text is no special case.
    format!(" {text}").replace(&format!(" {from}"), &format!(" {to}")).split_off(1)
}

fn map_paths_in_args(report: &mut JobReport, map: impl Fn(&Path) -> PathBuf) {
    for arg in report.shot.iter_mut().flat_map(|shot| &mut shot.args) {
        if let Some((flag, value)) = arg.split_once('=')
            && let Some(option) = Shot::find(flag.trim_start_matches('-'))
            && let Ok(mapped) = option.info.value_kind.map_path(value.as_ref(), |path| Ok(map(path)))
        {
            *arg = format!("{flag}={}", mapped.display());
        }
    }
}

fn inputs_mut(report: &mut JobReport) -> impl Iterator<Item = &mut String> {
    std::iter::once(&mut report.input).chain(&mut report.combined)
}

fn messages_mut(report: &mut JobReport) -> impl Iterator<Item = &mut String> {
    report.error.iter_mut().chain(report.warnings.iter_mut().map(|warning| &mut warning.message))
}
