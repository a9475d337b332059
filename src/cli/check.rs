//! `polykiln check` and `accept`: compare a plan's pictures with its goldens, and update the goldens.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::api::Session;
use crate::check::report::{Results, StrictFailure};
use crate::check::{Acceptance, Accepted, Case, Goldens, Verdict};
use crate::farm::plan::{self, Plan, Selection, Task};
use crate::farm::shard::{RunKind, Shard, ShardReport};
use crate::farm::{JobReport, PathMapper, Report};
use crate::scene::words::{counted, listed};
use crate::scene::{Error, Result};

use super::batch::Batch;
use super::plan_args::{PlanArgs, PlanFileArgs, ShardArgs};
use super::results::{Audience, ResultArgs, write_json};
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
    pub goldens: &'a Goldens<'a>,
    pub report: Report,
    pub cases: Vec<Case>,
    /// The `--only` globs for the `accept` command that is suggested. It is `None` if none can be suggested, because
    /// `accept` might render other pictures than were checked.
    pub accept_globs: Option<Vec<String>>,
}

impl FinishedCheck<'_> {
    /// Prints and writes the results, and returns their outcome.
    pub fn publish(&self, result_args: &ResultArgs, batch: &Batch<'_>) -> Result<Outcome> {
        let run = batch.args;
        write_json(&batch.gate, run.report.as_deref(), &self.report, &self.cases)?;
        let mut accept = vec!["polykiln".to_owned(), "accept".to_owned()];
        if self.plan_file.plan != Path::new(plan::FILE_NAME) {
            accept.push(self.plan_file.plan.display().to_string());
        }
        let mut strict_failures = Vec::<StrictFailure>::new();
        for job in self.report.jobs.iter().filter(|job| run.fails_strictly(job)) {
            // A model that is in several jobs is listed once.
            let mut warnings = BTreeSet::from_iter(run.strict_failures(job).cloned());
            warnings.extend(
                strict_failures.pop_if(|last| last.input == job.input).into_iter().flat_map(|last| last.warnings),
            );
            strict_failures.push(StrictFailure { input: job.input.clone(), warnings: warnings.into_iter().collect() });
        }
        let results = Results {
            title: &self.plan.file.display().to_string(),
            cases: &self.cases,
            accept: self.accept_globs.is_some().then_some(&accept[..]),
            only: self.accept_globs.as_deref().unwrap_or_default(),
            strict_failures: &strict_failures,
        };
        let audience = Audience { quiet: run.quiet, json_report: run.report.as_deref() };
        let outcome = result_args.publish(&batch.gate, &results, &|case| self.goldens.images(case), audience)?;
        Ok(outcome.max(run.outcome(&self.report.jobs)))
    }
}

pub fn check(CheckArgs { results, sharding, plan: plan_args }: &CheckArgs) -> Result<Outcome> {
    let batch = Batch::start(&plan_args.run)?;
    let (plan, tasks) = plan_args.load(&batch.gate, &batch.loader, sharding)?;
    if let Some(shard) = sharding.shard {
        if results.html.is_some() || results.junit.is_some() {
            return Err(Error::invalid_option(
                "give --html and --junit to `merge`, which has the results of all shards",
            ));
        }
        return check_shard(&batch, shard, plan_args, &plan, &tasks);
    }
    results.check_paths(&batch.gate)?;
    let goldens = Goldens::open(&plan, &batch.gate, &tasks, &plan_args.shot.given)?;
    goldens.protect();
    let selection = plan_args.selection();
    let (report, cases) = run_tasks(&batch, &Vec::from_iter(&tasks), |task, session| goldens.check(task, session));
    let cases = goldens.finish_run(&report, cases, |name| selection.covers_stale(name))?;
    let globs = selection.globs.iter().map(|glob| glob.text().to_owned()).collect();
    // Shot options on the command line give other pictures than a plain `accept` would make.
    let accept_globs = plan_args.shot.given.is_empty().then_some(globs);
    FinishedCheck { plan: &plan, plan_file: &plan_args.file, goldens: &goldens, report, cases, accept_globs }
        .publish(results, &batch)
}

/// Checks one shard's tasks, and leaves the results for `merge`.
fn check_shard(
    batch: &Batch<'_>,
    shard: Shard,
    plan_args: &PlanArgs,
    plan: &Plan,
    all_tasks: &[Task],
) -> Result<Outcome> {
    let Batch { args: run, gate, .. } = batch;
    shard.remove_old_reports(gate, &plan.output_dir)?;
    let goldens = Goldens::open(plan, gate, all_tasks, &plan_args.shot.given)?;
    let (report, cases) = run_tasks(batch, &shard.select(all_tasks), |task, session| goldens.check(task, session));
    write_json(gate, run.report.as_deref(), &report, &cases)?;
    if !run.quiet {
        let tally = Results { cases: &cases, ..Results::default() }.tally();
        console::note(&format!("{tally}; `polykiln merge` gives the verdict"));
    }
    let mapper = PathMapper::for_tasks(plan, all_tasks);
    let identity = plan_args.run_identity(plan, all_tasks, RunKind::Check);
    let mut shard_report = ShardReport::new(shard, identity, &report, &mapper);
    shard_report.pictures = cases.into_iter().map(|case| case.into_stored(&mapper)).collect();
    shard_report.write(gate, &plan.output_dir)?;
    Ok(Outcome::Success)
}

fn run_tasks(
    batch: &Batch<'_>,
    tasks: &[&Task],
    check: impl Fn(&Task, &Session) -> (JobReport, Vec<Case>) + Sync,
) -> (Report, Vec<Case>) {
    let (jobs, cases) = batch.run_with_results(tasks, |task, session| check(task, session));
    (Report::new(jobs), cases.into_iter().flatten().collect())
}

pub fn accept(AcceptArgs { from, plan: plan_args }: &AcceptArgs) -> Result<Outcome> {
    let batch = Batch::start(&plan_args.run)?;
    let (plan, tasks) = plan_args.load(&batch.gate, &batch.loader, &ShardArgs::default())?;
    let goldens = Goldens::open(&plan, &batch.gate, &tasks, &plan_args.shot.given)?;
    let acceptance = Acceptance::new(&goldens);
    let outcome = match from {
        Some(folder) => acceptance.accept_from(&tasks, folder).map(|()| Outcome::Success),
        None => render_and_accept(&batch, &goldens, &acceptance, &tasks, &plan_args.selection()),
    };
    // The manifest must list the goldens that were written, even if a later step failed.
    let accepted = acceptance.finish();
    let outcome = accepted.errors.iter().map(Outcome::report_error).fold(outcome?, Outcome::max);
    if !plan_args.run.quiet {
        console::write_lines_beside(&[plan_args.run.report.as_deref()], &summary(&accepted, &plan.golden_dir))?;
    }
    Ok(outcome)
}

fn render_and_accept(
    batch: &Batch<'_>,
    goldens: &Goldens<'_>,
    acceptance: &Acceptance<'_>,
    tasks: &[Task],
    selection: &Selection,
) -> Result<Outcome> {
    let run = batch.args;
    let is_acceptable = |job: &JobReport| !run.fails_strictly(job);
    let (report, cases) =
        run_tasks(batch, &Vec::from_iter(tasks), |task, session| acceptance.accept_task(task, session, is_acceptable));
    let cases = goldens.finish_run(&report, cases, |name| selection.covers_stale(name))?;
    let mut outcome = run.outcome(&report.jobs);
    // The errors that belong to no job have not been printed yet.
    for case in cases.iter().filter(|case| case.result == Verdict::Error && case.input.is_none()) {
        console::note(&format!("error: {}", case.detail));
        outcome = Outcome::Error;
    }
    acceptance.settle(&cases, selection, outcome == Outcome::Success);
    write_json(&batch.gate, run.report.as_deref(), &report, &cases)?;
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
            "kept {}: only a run without errors prunes, of the whole plan or of the golden's whole name",
            counted(accepted.kept_stale.len(), "stale golden")
        ));
    }
    if !accepted.skipped.is_empty() {
        lines.push(format!(
            "passed over {} that the last check did not make: {}",
            counted(accepted.skipped.len(), "picture"),
            listed(&accepted.skipped)
        ));
    }
    if accepted.unchanged > 0 || lines.is_empty() {
        lines.push(format!("{} in {} already matched", counted(accepted.unchanged, "golden"), golden.display()));
    }
    lines
}
