//! `polykiln check` and `accept`: compare a plan's pictures with its goldens, and update the goldens.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::check::report::{Results, StrictFailure};
use crate::check::{Accepted, Case, Goldens};
use crate::farm::plan::{self, Plan, Task};
use crate::farm::shard::{RunKind, Shard, ShardReport};
use crate::farm::{PathMapper, Report};
use crate::scene::words::{counted, listed};
use crate::scene::{Error, Result};

use super::batch::Batch;
use super::plan_args::{PlanArgs, PlanFileArgs, ShardArgs};
use super::results::{ResultArgs, write_json};
use super::run_args::RunArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    sharding: ShardArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

#[derive(clap::Args)]
pub struct AcceptArgs {
    /// Take the pictures from this folder of results, such as one downloaded from CI, instead of rendering
    #[arg(long, value_name = "DIR", conflicts_with = "report")]
    from: Option<PathBuf>,
    #[command(flatten)]
    plan: PlanArgs,
}

/// The results of a check, from one machine or from merged shards.
pub struct FinishedCheck<'a> {
    pub plan: &'a Plan,
    pub plan_file: &'a PlanFileArgs,
    pub report: Report,
    pub cases: Vec<Case>,
    /// The `--only` globs for the `accept` command that is suggested. It is `None` if none can be suggested, because
    /// `accept` might render other pictures than were checked.
    pub accept_globs: Option<Vec<String>>,
}

impl FinishedCheck<'_> {
    /// Prints and writes the results, and returns their outcome.
    pub fn publish(&self, result_args: &ResultArgs, run: &RunArgs) -> Result<Outcome> {
        write_json(run.report.as_deref(), &self.report, &self.cases)?;
        let mut accept = vec!["polykiln".to_owned(), "accept".to_owned()];
        if self.plan_file.plan != Path::new(plan::FILE_NAME) {
            accept.push(self.plan_file.plan.display().to_string());
        }
        let mut strict_failures = Vec::new();
        for job in &self.report.jobs {
            if let Some(warning) = run.strict_failure(job) {
                strict_failures.push(StrictFailure { input: job.input.clone(), warning: warning.message.clone() });
            }
        }
        let results = Results {
            title: &self.plan.file.display().to_string(),
            cases: &self.cases,
            accept: self.accept_globs.is_some().then_some(&accept[..]),
            only: self.accept_globs.as_deref().unwrap_or_default(),
            strict_failures: &strict_failures,
        };
        Ok(result_args.publish(&results, run.quiet)?.max(run.outcome(&self.report.jobs)))
    }
}

pub fn check(CheckArgs { results, sharding, plan: plan_args }: &CheckArgs) -> Result<Outcome> {
    let (plan, tasks) = plan_args.load(sharding)?;
    if let Some(shard) = sharding.shard {
        if results.html.is_some() || results.junit.is_some() {
            return Err(Error::invalid_option(
                "give --html and --junit to `merge`, which has the results of all shards",
            ));
        }
        return check_shard(shard, plan_args, &plan, &tasks);
    }
    let goldens = Goldens::open(&plan, results.needs_images())?;
    let selection = plan_args.selection();
    let (report, cases) = render_and_compare(&plan_args.run, &goldens, &Vec::from_iter(&tasks));
    let cases = goldens.finish_run(cases, selection.covers_whole_plan())?;
    let globs = selection.globs.iter().map(|glob| glob.text().to_owned()).collect();
    // Shot options on the command line give other pictures than a plain `accept` would make.
    let accept_globs = plan_args.shot.given.is_empty().then_some(globs);
    FinishedCheck { plan: &plan, plan_file: &plan_args.file, report, cases, accept_globs }
        .publish(results, &plan_args.run)
}

/// Checks one shard's tasks, and leaves the results for `merge`.
fn check_shard(shard: Shard, plan_args: &PlanArgs, plan: &Plan, all_tasks: &[Task]) -> Result<Outcome> {
    let run = &plan_args.run;
    shard.remove_old_reports(&plan.output_dir)?;
    let (report, cases) = render_and_compare(run, &Goldens::open(plan, false)?, &shard.select(all_tasks));
    write_json(run.report.as_deref(), &report, &cases)?;
    if !run.quiet {
        let tally = Results { cases: &cases, ..Results::default() }.tally();
        console::note(&format!("{tally}; `polykiln merge` gives the verdict"));
    }
    let mapper = PathMapper::for_tasks(plan, all_tasks);
    let identity = plan_args.run_identity(plan, all_tasks, RunKind::Check);
    let mut shard_report = ShardReport::new(shard, identity, &report, &mapper);
    shard_report.pictures = cases.into_iter().map(|case| case.into_stored(&mapper)).collect();
    shard_report.write(&plan.output_dir)?;
    Ok(Outcome::Success)
}

fn render_and_compare(run: &RunArgs, goldens: &Goldens<'_>, tasks: &[&Task]) -> (Report, Vec<Case>) {
    let (jobs, cases) = Batch::new(run).run_with_results(tasks, |task, session| goldens.check(task, session));
    (Report::new(jobs), cases.into_iter().flatten().collect())
}

pub fn accept(AcceptArgs { from, plan: plan_args }: &AcceptArgs) -> Result<Outcome> {
    let run = &plan_args.run;
    let (plan, tasks) = plan_args.load(&ShardArgs::default())?;
    let goldens = Goldens::open(&plan, false)?;
    let mut outcome = Outcome::Success;
    let accepted = if let Some(folder) = from {
        goldens.accept_from(&tasks, folder)?
    } else {
        let covers_whole_plan = plan_args.selection().covers_whole_plan();
        let (report, cases) = render_and_compare(run, &goldens, &Vec::from_iter(&tasks));
        let cases = goldens.finish_run(cases, covers_whole_plan)?;
        write_json(run.report.as_deref(), &report, &cases)?;
        let acceptable_jobs = report.jobs.iter().filter(|job| run.strict_failure(job).is_none());
        let rendered: BTreeSet<_> = acceptable_jobs.flat_map(|job| &job.outputs).map(Path::new).collect();
        outcome = run.outcome(&report.jobs);
        goldens.accept(&cases, |path| rendered.contains(path), covers_whole_plan && outcome == Outcome::Success)?
    };
    if !run.quiet {
        console::write_lines(&summary(&accepted, &plan.golden_dir))?;
    }
    Ok(outcome)
}

fn summary(accepted: &Accepted, golden: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    for (verb, names) in [("added", &accepted.added), ("updated", &accepted.updated), ("pruned", &accepted.pruned)] {
        if !names.is_empty() {
            lines.push(format!("{verb} {}: {}", counted(names.len(), "golden"), listed(names)));
        }
    }
    if !accepted.kept_stale.is_empty() {
        lines.push(format!(
            "kept {}: only a whole run without errors prunes",
            counted(accepted.kept_stale.len(), "stale golden")
        ));
    }
    if !accepted.skipped.is_empty() {
        lines.push(format!(
            "passed over {} that the last run did not make: {}",
            counted(accepted.skipped.len(), "picture"),
            listed(&accepted.skipped)
        ));
    }
    if accepted.unchanged > 0 || lines.is_empty() {
        lines.push(format!("{} in {} already matched", counted(accepted.unchanged, "golden"), golden.display()));
    }
    lines
}
