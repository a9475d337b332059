//! `polykiln run`: renders the tasks of a plan that are not up to date.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::assets::Store;
use crate::farm::cache::{Cache, CacheMiss};
use crate::farm::gate::FileKind;
use crate::farm::plan::Task;
use crate::farm::shard::{RunKind, ShardReport};
use crate::farm::{JobReport, PathMapper, Report, in_parallel, pages};
use crate::scene::Result;
use crate::scene::words::counted;

use super::batch::Batch;
use super::plan_args::{PlanArgs, ShardArgs};
use super::{Outcome, console};

#[derive(clap::Args)]
#[command(next_help_heading = "Cache options")]
pub struct CacheArgs {
    /// Render everything, without reading or writing the cache
    #[arg(long)]
    no_cache: bool,
    /// Cache folder [default: .polykiln-cache beside the plan]
    #[arg(long, value_name = "DIR", conflicts_with = "no_cache")]
    cache_dir: Option<PathBuf>,
    /// Delete the outputs of earlier runs that the plan no longer makes
    #[arg(long, conflicts_with_all = ["no_cache", "only"])]
    prune: bool,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Also write a web page that shows the results, and works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show what would be rendered and why, without rendering
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sharding: ShardArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    cache: CacheArgs,
}

/// The tasks of a run, divided by whether they must be rendered.
#[derive(Default)]
struct Schedule<'a> {
    cached: Vec<JobReport>,
    pending: Vec<&'a Task>,
    /// Why each pending task must be rendered.
    misses: Vec<CacheMiss>,
}

impl<'a> Schedule<'a> {
    fn new(tasks: Vec<&'a Task>, cache: Option<&Cache<'_>>, store: &Store) -> Self {
        let results = in_parallel(&tasks, |task| match cache {
            Some(cache) => cache.look_up(task, &task.job.first_model.shot.view_of(store)).map(Box::new),
            None => Err(CacheMiss::Disabled),
        });
        let mut schedule = Self::default();
        for (task, result) in tasks.into_iter().zip(results) {
            match result {
                Ok(report) => schedule.cached.push(*report),
                Err(miss) => {
                    schedule.pending.push(task);
                    schedule.misses.push(miss);
                }
            }
        }
        schedule
    }

    /// Returns the lines that `--dry-run` prints.
    fn describe(&self, prunable: &[PathBuf]) -> Vec<String> {
        let reasons = self.pending.iter().zip(&self.misses);
        let mut lines: Vec<_> = reasons.map(|(task, miss)| format!("{}: {miss}", task.name)).collect();
        lines.extend(prunable.iter().map(|path| format!("{}: it would be pruned", path.display())));
        lines.push(format!("{} would run; {} up to date", counted(self.pending.len(), "job"), self.cached.len()));
        lines
    }

    /// Renders the pending tasks, and returns the report of all.
    fn run(self, batch: &Batch<'_>, cache: Option<&Cache<'_>>) -> Result<Report> {
        let start = SystemTime::now();
        if let Some(cache) = cache
            && !self.pending.is_empty()
        {
            cache.create()?;
        }
        batch.print_problems(&self.cached);
        let mut jobs = batch.run(&self.pending, |task, session| match cache {
            Some(cache) => cache.run(task, session),
            None => task.job.run(session, &batch.gate),
        });
        if let Some(cache) = cache {
            cache.sweep_temporaries(&self.pending, start);
        }
        jobs.extend(self.cached);
        Ok(Report::new(jobs))
    }
}

pub fn run(Arguments { html, dry_run, sharding, plan: plan_args, cache: cache_args }: &Arguments) -> Result<Outcome> {
    let batch = Batch::start(&plan_args.run)?;
    let gate = &batch.gate;
    let (plan, all_tasks) = plan_args.load(gate, &batch.loader, sharding)?;
    console::check_report(gate, html.as_deref(), FileKind::Page)?;
    let mapper = PathMapper::for_tasks(&plan, &all_tasks);
    let cache = (!cache_args.no_cache).then(|| Cache::new(cache_args.cache_dir.as_deref(), &plan, &mapper, gate));
    let tasks = match sharding.shard {
        Some(shard) => shard.select(&all_tasks),
        None => all_tasks.iter().collect(),
    };
    let schedule = Schedule::new(tasks.clone(), cache.as_ref(), &batch.loader.store());

    // A folder that could not be searched may still hold the models of outputs that look stale.
    let found_all_inputs = all_tasks.iter().flat_map(|task| task.job.models()).all(|model| model.input.error.is_none());
    let cache_to_prune = if cache_args.prune && found_all_inputs { cache.as_ref() } else { None };
    if *dry_run {
        let prunable = match cache_to_prune {
            Some(cache) => cache.prune(&all_tasks, true)?,
            None => Vec::new(),
        };
        console::write_lines(&schedule.describe(&prunable))?;
        return Ok(Outcome::Success);
    }

    if let Some(shard) = sharding.shard {
        shard.remove_old_reports(gate, &plan.output_dir)?;
    }
    let report = schedule.run(&batch, cache.as_ref())?;
    if cache_args.prune {
        let message = match cache_to_prune {
            Some(cache) => format!("pruned {}", counted(cache.prune(&all_tasks, false)?.len(), "file")),
            None => "nothing was pruned, since an input could not be searched".to_owned(),
        };
        if !plan_args.run.quiet {
            console::note(&message);
        }
    }
    if let Some(page) = html {
        let contents = pages::contents_of(tasks.iter().map(|task| &task.job), &batch.loader);
        let sources = pages::GallerySources { plan: Some(&plan), contents };
        console::write_report(gate, page, FileKind::Page, &pages::gallery(&report, page, &sources)?)?;
    }
    let outcome = batch.finish(&report, &plan.output_dir)?;
    let Some(shard) = sharding.shard else { return Ok(outcome) };
    // A shard exits with success even if some of its models failed. `merge` gives the outcome of the whole run.
    ShardReport::new(shard, plan_args.run_identity(&plan, &all_tasks, RunKind::Run), &report, &mapper)
        .write(gate, &plan.output_dir)?;
    Ok(Outcome::Success)
}
