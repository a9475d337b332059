//! `polykiln check` and `accept`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use polykiln::internals::check::report::Results;
use polykiln::internals::check::{Accepted, Case, Goldens};
use polykiln::internals::common::spelling::{counted, listed};
use polykiln::internals::farm::Report;
use polykiln::internals::farm::plan::{self, Task};
use polykiln::internals::scene::Result;

use super::plan::PlanArgs;
use super::results::{ResultArgs, write_json};
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    results: ResultArgs,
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

fn compare(arguments: &PlanArgs, goldens: &Goldens<'_>, tasks: &[Task]) -> Result<(Report, Vec<Case>)> {
    let (jobs, cases): (Vec<_>, Vec<_>) = arguments.run.each(tasks, |task| goldens.check(task)).into_iter().unzip();
    let (report, cases) =
        (Report::new(jobs), goldens.conclude(cases.into_iter().flatten().collect(), &arguments.selection())?);
    arguments.run.report.iter().try_for_each(|path| write_json(path, &report, &cases))?;
    Ok((report, cases))
}

pub fn check(CheckArgs { results, plan: arguments }: &CheckArgs) -> Result<Outcome> {
    let (plan, tasks) = arguments.load()?;
    let (report, cases) = compare(arguments, &Goldens::open(&plan, results.wants_pictures())?, &tasks)?;
    let named = (arguments.plan != Path::new(plan::FILE_NAME)).then(|| arguments.plan.display().to_string());
    let accept: Vec<_> = ["polykiln", "accept"].map(String::from).into_iter().chain(named).collect();
    let only: Vec<_> = arguments.selection().0.iter().map(|glob| glob.text().to_owned()).collect();
    let objection = |job| arguments.run.objection(job).map(|warning| (job.input.clone(), warning.message.clone()));
    let objections: Vec<_> = report.jobs.iter().filter_map(objection).collect();
    // With options of its own, this run did not make the pictures that a plain `accept` would take.
    let accept = arguments.shot.given.is_empty().then_some(&accept[..]);
    let outcome = results.publish(
        &Results {
            title: &plan.file.display().to_string(),
            cases: &cases,
            accept,
            only: &only,
            objections: &objections,
        },
        arguments.run.quiet,
    )?;
    Ok(outcome.max(arguments.run.outcome(&report.jobs)))
}

pub fn accept(AcceptArgs { from, plan: arguments }: &AcceptArgs) -> Result<Outcome> {
    let (plan, tasks) = arguments.load()?;
    let goldens = Goldens::open(&plan, false)?;
    let (accepted, outcome) = match from {
        Some(folder) => (goldens.adopt(&tasks, folder)?, Outcome::Done),
        None => {
            let (report, cases) = compare(arguments, &goldens, &tasks)?;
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
    lines.push(format!("{} in {} already matched", counted(accepted.unchanged, "golden"), golden.display()));
    lines
}
