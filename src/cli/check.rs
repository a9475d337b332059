//! `polykiln check` and `accept`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::check::report::Results;
use crate::check::{Accepted, Case, Goldens};
use crate::farm::plan::{self, Plan, Task};
use crate::farm::shard::ShardReport;
use crate::farm::{Places, Report, in_parallel};
use crate::scene::words::{counted, listed};
use crate::scene::{Error, Result};

use super::batch::RunArgs;
use super::plan::{PlanArgs, PlanPlace, ShardArgs};
use super::results::{ResultArgs, write_json};
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    part: ShardArgs,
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

fn compare(run: &RunArgs, goldens: &Goldens<'_>, tasks: &[&Task]) -> (Report, Vec<Case>) {
    let (jobs, cases): (Vec<_>, Vec<_>) =
        run.each(tasks, &run.loader(), |task, session| goldens.check(task, session)).into_iter().unzip();
    (Report::new(jobs), cases.into_iter().flatten().collect())
}

pub fn check(CheckArgs { results, part, plan: arguments }: &CheckArgs) -> Result<Outcome> {
    let (plan, all) = arguments.load(part)?;
    let run = &arguments.run;
    if let Some(shard) = part.shard {
        if results.html.is_some() || results.junit.is_some() {
            return Err(Error::invalid_option(
                "give --html and --junit to `merge`, which has the results of all shards",
            ));
        }
        shard.begin(&plan.out)?;
        let places = Places::new(&plan, &all);
        let (report, cases) = compare(run, &Goldens::open(&plan, false)?, &shard.take(&all));
        run.report.iter().try_for_each(|path| write_json(path, &report, &cases))?;
        if !run.quiet {
            console::note(&format!(
                "{}; `polykiln merge` gives the verdict",
                Results { cases: &cases, ..Results::default() }.tally()
            ));
        }
        let records = in_parallel(&report.jobs, |job| places.record(job));
        let pictures = cases.into_iter().map(|case| Goldens::stored(case, &places));
        return ShardReport::write(shard, arguments.work(&plan, &all, true), records, pictures.collect(), &plan.out)
            .map(|()| Outcome::Done);
    }
    let goldens = Goldens::open(&plan, results.wants_pictures())?;
    let (report, cases) = compare(run, &goldens, &Vec::from_iter(&all));
    let cases = goldens.conclude(cases, arguments.selection().is_whole())?;
    let only: Vec<_> = arguments.selection().0.iter().map(|glob| glob.text().to_owned()).collect();
    // With options of its own, this run did not make the pictures that a plain `accept` would take.
    let accepts = arguments.shot.given.is_empty().then_some(&only[..]);
    give_verdict((&arguments.place, &plan), (&report, &cases), accepts, results, run)
}

/// `accepts` has the globs that an `accept` of these pictures needs, if one would make them.
pub fn give_verdict(
    (place, plan): (&PlanPlace, &Plan),
    (report, cases): (&Report, &[Case]),
    accepts: Option<&[String]>,
    results: &ResultArgs,
    run: &RunArgs,
) -> Result<Outcome> {
    run.report.iter().try_for_each(|path| write_json(path, report, cases))?;
    let named = (place.plan != Path::new(plan::FILE_NAME)).then(|| place.plan.display().to_string());
    let accept: Vec<_> = ["polykiln", "accept"].map(String::from).into_iter().chain(named).collect();
    let objection = |job| run.objection(job).map(|warning| (job.input.clone(), warning.message.clone()));
    let objections: Vec<_> = report.jobs.iter().filter_map(objection).collect();
    let title = &plan.file.display().to_string();
    let accept = accepts.map(|_| &accept[..]);
    let only = accepts.unwrap_or_default();
    let outcome = results.publish(&Results { title, cases, accept, only, objections: &objections }, run.quiet)?;
    Ok(outcome.max(run.outcome(&report.jobs)))
}

pub fn accept(AcceptArgs { from, plan: arguments }: &AcceptArgs) -> Result<Outcome> {
    let (plan, tasks) = arguments.load(&ShardArgs::default())?;
    let goldens = Goldens::open(&plan, false)?;
    let (accepted, outcome) = match from {
        Some(folder) => (goldens.adopt(&tasks, folder)?, Outcome::Done),
        None => {
            let (report, cases) = compare(&arguments.run, &goldens, &Vec::from_iter(&tasks));
            let cases = goldens.conclude(cases, arguments.selection().is_whole())?;
            arguments.run.report.iter().try_for_each(|path| write_json(path, &report, &cases))?;
            let sound = report.jobs.iter().filter(|job| arguments.run.objection(job).is_none());
            let rendered: BTreeSet<_> = sound.flat_map(|job| &job.outputs).map(Path::new).collect();
            let outcome = arguments.run.outcome(&report.jobs);
            let may_prune = arguments.selection().is_whole() && outcome == Outcome::Done;
            (goldens.accept(&cases, |path| rendered.contains(path), may_prune)?, outcome)
        }
    };
    if !arguments.run.quiet {
        console::write_lines(&summary(&accepted, &plan.golden))?;
    }
    Ok(outcome)
}

fn summary(accepted: &Accepted, golden: &Path) -> Vec<String> {
    let lists = [("added", &accepted.added), ("updated", &accepted.updated), ("pruned", &accepted.pruned)];
    let lists = lists.iter().filter(|(_, names)| !names.is_empty());
    let mut lines: Vec<_> =
        lists.map(|(done, names)| format!("{done} {}: {}", counted(names.len(), "golden"), listed(names))).collect();
    if !accepted.spared.is_empty() {
        lines.push(format!(
            "kept {}: only a whole run without errors prunes",
            counted(accepted.spared.len(), "stale golden")
        ));
    }
    if !accepted.passed_over.is_empty() {
        lines.push(format!(
            "passed over {} that the last run did not make: {}",
            counted(accepted.passed_over.len(), "picture"),
            listed(&accepted.passed_over)
        ));
    }
    if accepted.unchanged > 0 || lines.is_empty() {
        lines.push(format!("{} in {} already matched", counted(accepted.unchanged, "golden"), golden.display()));
    }
    lines
}
