//! `polykiln run`.

use std::path::PathBuf;
use std::time::Instant;

use crate::farm::cache::Cache;
use crate::farm::plan::Task;
use crate::farm::shard::ShardReport;
use crate::farm::write::write_output;
use crate::farm::{Places, Report, in_parallel, pages};
use crate::scene::Result;
use crate::scene::words::counted;

use super::plan::{PlanArgs, ShardArgs};
use super::{Outcome, console};

#[derive(clap::Args)]
#[command(next_help_heading = "Cache options")]
pub struct CacheArgs {
    /// Render everything, and remember nothing
    #[arg(long)]
    no_cache: bool,
    /// Where the cache is [default: .polykiln-cache beside the plan]
    #[arg(long, value_name = "DIR", conflicts_with = "no_cache")]
    cache_dir: Option<PathBuf>,
    /// Delete the outputs of earlier runs that the plan no longer makes
    #[arg(long, conflicts_with_all = ["no_cache", "only"])]
    prune: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Also write an offline page to look at the results
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Only say what would be rendered, and why
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    part: ShardArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

pub fn run(Arguments { html, dry_run, part, plan: arguments, cache: caching }: &Arguments) -> Result<Outcome> {
    let start = Instant::now();
    let wall_clock_start = std::time::SystemTime::now();
    let run = &arguments.run;
    let (plan, all) = arguments.load(part)?;
    let places = Places::new(&plan, &all);
    let loader = run.loader();
    let store = loader.store();
    let cache = (!caching.no_cache).then(|| Cache::new(caching.cache_dir.as_deref(), &plan, &places));
    let tasks = part.shard.map_or_else(|| all.iter().collect(), |shard| shard.take(&all));
    let look_up = |task: &&Task| match &cache {
        Some(cache) => cache.look_up(task, &store).map(|record| Box::new(places.report(record))),
        None => Err("there is no cache".into()),
    };
    let mut jobs = Vec::new();
    let mut due = Vec::new();
    let mut reasons = Vec::new();
    for (found, task) in in_parallel(&tasks, look_up).into_iter().zip(tasks) {
        match found {
            Ok(report) => jobs.push(*report),
            Err(reason) => {
                reasons.extend(dry_run.then(|| format!("{}: {reason}", task.name)));
                due.push(task);
            }
        }
    }
    // A folder that could not be searched may hold the models of all those outputs.
    let is_complete = all.iter().flat_map(|task| task.job.members()).all(|member| member.input.fault.is_none());
    let prune = || {
        cache
            .iter()
            .filter(|_| caching.prune && is_complete)
            .map(|cache| cache.prune(&all, *dry_run))
            .next()
            .unwrap_or(Ok(Vec::new()))
    };
    if *dry_run {
        reasons.extend(prune()?.iter().map(|path| format!("{}: it would be pruned", path.display())));
        reasons.push(format!("{} would run; {} up to date", counted(due.len(), "job"), jobs.len()));
        return console::write_lines(&reasons).map(|()| Outcome::Done);
    }

    part.shard.iter().try_for_each(|shard| shard.begin(&plan.out))?;
    cache.iter().filter(|_| !due.is_empty()).try_for_each(Cache::create)?;
    jobs.iter().flat_map(|job| run.complaints(job)).for_each(|line| console::note(&line));
    let mut rendered = run.reports(&due, &loader, |task, session| match &cache {
        Some(cache) => cache.run(task, session),
        None => task.job.run(session, &write_output),
    });
    if let Some(cache) = &cache {
        cache.sweep_temporaries(&due, wall_clock_start);
    }
    rendered.append(&mut jobs);
    let report = Report::new(rendered);
    let pruned = prune()?;
    if caching.prune && !run.quiet {
        console::note(&if is_complete {
            format!("pruned {}", counted(pruned.len(), "file"))
        } else {
            "nothing was pruned, since an input could not be searched".to_owned()
        });
    }
    html.iter().try_for_each(|page| console::write_report(page, &pages::gallery(&report, page)?))?;
    let outcome = run.conclude(&report, &plan.out.display().to_string(), start)?;
    let Some(shard) = part.shard else { return Ok(outcome) };
    let records = in_parallel(&report.jobs, |job| places.record(job));
    ShardReport::write(shard, arguments.work(&plan, &all, false), records, Vec::new(), &plan.out)
        .map(|()| Outcome::Done)
}
