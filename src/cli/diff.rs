//! `polykiln diff`.

use std::path::PathBuf;

use crate::check::report::Results;
use crate::check::{Pairing, diff};
use crate::explain::compare::Tolerance;
use crate::farm::Report;
use crate::scene::{Rect, Result};
use crate::shot::parse;

use super::Outcome;
use super::results::{ResultArgs, write_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// The picture or folder that is expected
    a: PathBuf,
    /// The one to compare with it
    b: PathBuf,
    /// Pair files by their names up to the first dot, whatever their folders and letter case
    #[arg(long)]
    by_stem: bool,
    /// Line up pictures that were cropped or placed differently
    #[arg(long)]
    align: bool,
    /// Let so many pixels of a picture change
    #[arg(long, value_name = "N", default_value_t = 0)]
    pixels: usize,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    results: ResultArgs,
    /// Write each picture's result as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print nothing when all agree
    #[arg(short, long)]
    quiet: bool,
}

#[derive(clap::Args)]
pub struct ToleranceArgs {
    /// Count a pixel as unchanged when no channel is off by more than this
    #[arg(long, value_name = "N", default_value_t = 0)]
    levels: u8,
    /// Leave a region out of the comparison. Repeatable
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse::rect)]
    ignore: Vec<Rect>,
}

impl ToleranceArgs {
    pub fn allowing(&self, pixels: usize) -> Tolerance {
        Tolerance { levels: self.levels, pixels, ignore: self.ignore.clone() }
    }
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { a, b, results, .. } = arguments;
    let pairing = Pairing { by_stem: arguments.by_stem, align: arguments.align };
    let cases = diff(a, b, pairing, &arguments.tolerance.allowing(arguments.pixels), results.wants_pictures())?;
    arguments.report.iter().try_for_each(|path| write_json(path, &Report::new(Vec::new()), &cases))?;
    let title = format!("{} against {}", b.display(), a.display());
    results.publish(&Results { title: &title, cases: &cases, ..Results::default() }, arguments.quiet)
}
