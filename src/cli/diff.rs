//! `polykiln diff`: compares two pictures, or two folders of them.

use std::path::PathBuf;

use crate::check::report::Results;
use crate::check::{Diff, Pairing, pictures_in};
use crate::explain::compare::Tolerance;
use crate::farm::Report;
use crate::scene::{Rect, Result};
use crate::shot::parse;

use super::Outcome;
use super::results::{Audience, ResultArgs, write_json};
use super::run_args::OverwriteArgs;

#[derive(clap::Args)]
pub struct Arguments {
    /// The reference picture or folder
    expected: PathBuf,
    /// The picture or folder to compare with it
    actual: PathBuf,
    /// Pair files by their names up to the first dot, whatever their folders and letter case
    #[arg(long)]
    by_stem: bool,
    /// Line up pictures that were cropped or placed differently
    #[arg(long)]
    align: bool,
    /// Number of pixels that may differ in each picture
    #[arg(long, value_name = "N", default_value_t = 0)]
    pixels: usize,
    #[command(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    results: ResultArgs,
    /// Write each picture's result to a JSON file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print nothing if all pictures match
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    overwrite: OverwriteArgs,
}

#[derive(clap::Args)]
pub struct ToleranceArgs {
    /// Tolerance per channel (0 to 255): a pixel counts as unchanged if no channel differs by more than this
    #[arg(long, value_name = "N", default_value_t = 0)]
    levels: u8,
    /// Leave a rectangle out of the comparison, given in pixels from the top left. Repeatable
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse::rect)]
    ignore: Vec<Rect>,
}

impl ToleranceArgs {
    /// Returns the tolerance, with the given number of pixels allowed to differ.
    pub fn with_pixels(&self, pixels: usize) -> Tolerance {
        Tolerance { levels: self.levels, pixels, ignore: self.ignore.clone() }
    }
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { expected, actual, results, .. } = arguments;
    let gate = arguments.overwrite.gate();
    for side in [expected, actual] {
        gate.inputs().add(&Vec::from_iter(pictures_in(side).iter().map(|name| side.join(name))));
    }
    gate.inputs().add([expected, actual]);
    results.check_paths(&gate)?;
    let pairing = Pairing { by_stem: arguments.by_stem, align: arguments.align };
    let tolerance = arguments.tolerance.with_pixels(arguments.pixels);
    let diff = Diff::new(expected, actual, pairing, &tolerance)?;
    let cases = diff.cases();
    write_json(&gate, arguments.report.as_deref(), &Report::new(Vec::new()), &cases)?;
    let title = format!("{} against {}", actual.display(), expected.display());
    let audience = Audience { quiet: arguments.quiet, json_report: arguments.report.as_deref() };
    results.publish(
        &gate,
        &Results { title: &title, cases: &cases, ..Results::default() },
        &|case| diff.images(case),
        audience,
    )
}
