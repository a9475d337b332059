//! `polykiln collect`: copies models, and the game files that they need, to a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::batch::Batch;
use super::input_args::InputArgs;
use super::option_args::ShotArgs;
use super::run_args::RunArgs;
use super::{Outcome, console};
use crate::farm::collect::{CollectedFolder, NeededFile, list_files};
use crate::farm::paths::{normalised, resolved};
use crate::farm::{JobModel, Report};
use crate::scene::words::counted;
use crate::scene::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,
    /// Folder to copy into. The files keep their paths within the game, so --assets or --root can then name this folder
    /// instead of the game's
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    shot: ShotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(Arguments { inputs, out, shot: shot_args, run }: Arguments) -> Result<Outcome> {
    let shot = shot_args.shot()?;
    let batch = Batch::start(&run)?;
    let store = batch.loader.store_for(&shot);
    let models = JobModel::for_inputs(inputs.search(&store, &batch.gate, &out)?, shot, shot_args.given);
    let (reports, needed) = batch.run_with_results(&models, |model, session| list_files(model, session, &out));
    let mut outcome = run.outcome(&reports);

    // Games ignore letter case, so `A.png` and `a.png` count as the same destination.
    let mut files = BTreeMap::<String, NeededFile>::new();
    for file in needed.into_iter().flatten().collect::<BTreeSet<_>>() {
        let first = files.entry(file.destination.to_string_lossy().to_lowercase()).or_insert_with(|| file.clone());
        let is_same_path = normalised(&first.source) == normalised(&file.source);
        if !is_same_path && store.read(&first.source).ok() != store.read(&file.source).ok() {
            console::note(&format!(
                "error: {} was left out, since {} is {} too",
                file.source.display(),
                first.source.display(),
                first.destination.display()
            ));
            outcome = Outcome::Error;
        }
    }
    if files.values().any(|file| resolved(&file.source) == resolved(&out.join(&file.destination))) {
        let message = "the files are being taken from this folder: collect into another";
        return Err(Error::invalid_option(message).in_file(&out));
    }

    batch.gate.inputs().add(files.values().map(|file| &file.source));
    let mut folder = CollectedFolder::open(&out, &batch.gate)?;
    let mut sizes = Vec::new();
    for file in files.values() {
        let copy = |content: Vec<u8>| {
            if content.is_empty() && out.join(&file.destination).metadata().is_ok_and(|copy| copy.len() > 0) {
                return Err(Error::malformed("the file is empty, so its earlier copy was kept").in_file(&file.source));
            }
            folder.put(&file.destination, &content).map(|()| content.len())
        };
        match store.read(&file.source).and_then(copy) {
            Ok(size) => sizes.push(size),
            Err(error) => outcome = Outcome::report_error(&error),
        }
    }
    folder.finish()?;
    batch.write_report(&Report::new(reports))?;
    if !run.quiet {
        console::note(&format!(
            "copied {} of {:.1} MB to {}",
            counted(sizes.len(), "file"),
            sizes.iter().sum::<usize>() as f64 / 1e6,
            out.display()
        ));
    }
    Ok(outcome)
}
