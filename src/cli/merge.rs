//! `polykiln merge`: combines the results of the shards of a run or a check.

use std::path::PathBuf;

use crate::check::Goldens;
use crate::farm::gate::FileKind;
use crate::farm::pages;
use crate::farm::shard::{self, Merged, RunKind};
use crate::scene::{Error, Result};
use crate::shot::OptionValues;

use super::batch::Batch;
use super::check::FinishedCheck;
use super::plan_args::PlanFileArgs;
use super::results::ResultArgs;
use super::run_args::RunArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    plan_file: PlanFileArgs,
    /// Copy the results from these folders, if the shards did not share one output folder
    #[arg(long, value_name = "DIR", num_args = 1..)]
    from: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(Arguments { plan_file, from, results, run }: &Arguments) -> Result<Outcome> {
    let batch = Batch::start(run)?;
    let plan = plan_file.load(&batch.gate)?;
    results.check_paths(&batch.gate)?;
    let Merged { identity, report, pictures } = shard::merge(&batch.gate, &plan, from)?;
    batch.gate.inputs().add(&Vec::from_iter(report.jobs.iter().map(|job| PathBuf::from(&job.input))));
    batch.print_problems(&report.jobs);
    if identity.kind == RunKind::Check {
        let goldens = Goldens::open(&plan, &batch.gate, &[], &OptionValues::default())?;
        goldens.protect();
        let cases = goldens.restore_cases(pictures, &report)?;
        let cases = goldens.finish_run(&report, cases, |_| identity.covers_whole_plan)?;
        let accept_globs = identity.covers_whole_plan.then(Vec::new);
        return FinishedCheck { plan: &plan, plan_file, goldens: &goldens, report, cases, accept_globs }
            .publish(results, &batch);
    }
    if results.junit.is_some() {
        return Err(Error::invalid_option("--junit needs the shards of a `check`, and these are of a `run`"));
    }
    if let Some(page) = &results.html {
        // The models need not be on this machine, so their contents are left out.
        let sources = pages::GallerySources { plan: Some(&plan), ..pages::GallerySources::default() };
        console::write_report(&batch.gate, page, FileKind::Page, &pages::gallery(&report, page, &sources)?)?;
    }
    batch.finish(&report, &plan.output_dir)
}
