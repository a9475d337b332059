//! `polykiln merge`.

use std::path::PathBuf;
use std::time::Instant;

use crate::check::Goldens;
use crate::farm::pages;
use crate::farm::shard::{self, Merged};
use crate::scene::{Error, Result};

use super::batch::RunArgs;
use super::plan::PlanPlace;
use super::results::ResultArgs;
use super::{Outcome, check, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    place: PlanPlace,
    /// The output folders of the shards, to copy from, if they did not share one
    #[arg(long, value_name = "DIR", num_args = 1..)]
    from: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(Arguments { place, from, results, run }: &Arguments) -> Result<Outcome> {
    let start = Instant::now();
    let plan = place.load()?;
    run.start_threads()?;
    let Merged { work, report, pictures } = shard::merge(&plan, from)?;
    report.jobs.iter().flat_map(|job| run.complaints(job)).for_each(|line| console::note(&line));
    if work.is_check {
        let goldens = Goldens::open(&plan, results.wants_pictures())?;
        let cases = pictures.into_iter().map(|stored| goldens.restored(stored, &report)).collect::<Result<_>>()?;
        let cases = goldens.conclude(cases, work.is_whole)?;
        return check::give_verdict((place, &plan), (&report, &cases), work.is_whole.then_some(&[]), results, run);
    }
    if results.junit.is_some() {
        return Err(Error::invalid_option("--junit needs the shards of a `check`, and these are of a `run`"));
    }
    results.html.iter().try_for_each(|page| console::write_report(page, &pages::gallery(&report, page)?))?;
    run.conclude(&report, &plan.out.display().to_string(), start)
}
