//! `polykiln collect`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::farm::paths::{normalised, resolved};
use crate::farm::write::write_file;
use crate::farm::{Job, Member, Report, collect};
use crate::scene::words::counted;
use crate::scene::{Error, Result};

use super::batch::RunArgs;
use super::input_args::InputArgs;
use super::option_args::ShotArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,
    /// The folder to copy into, which can then stand for the game
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    shot: ShotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(Arguments { inputs, out, shot, run }: Arguments) -> Result<Outcome> {
    let shot = Arc::new(shot.shot()?);
    let loader = run.loader();
    let store = loader.store();
    let product = (crate::thumbnail::PRODUCT.build)(&Default::default(), None)?;
    run.start_threads()?;
    let members =
        Vec::from_iter(inputs.search(&out)?.into_iter().map(|input| Member { input, shot: Arc::clone(&shot) }));
    let outputs = vec![PathBuf::new(); members.len()];
    let (reports, needs): (Vec<_>, Vec<_>) =
        (run.each(&Job::for_members(members, &product, outputs), &loader, |job, session| {
            let mut needed = Vec::new();
            let report = job.with_renderers(session, |subjects, log| {
                needed = collect::needed(&subjects[0], &job.lead.input)?;
                log.files = Vec::from_iter(BTreeSet::from_iter(needed.iter().map(|(_, name)| out.join(name))));
                Ok(())
            });
            (report, needed)
        }))
        .into_iter()
        .unzip();

    // Games ignore letter case, so two spellings are one file.
    let mut files = BTreeMap::new();
    let mut bytes = 0;
    let mut outcome = run.outcome(&reports);
    for (file, name) in BTreeSet::from_iter(needs.into_iter().flatten()) {
        let (first, name) = files.entry(name.to_string_lossy().to_lowercase()).or_insert_with(|| (file.clone(), name));
        if normalised(first) != normalised(&file) && store.read(first).ok() != store.read(&file).ok() {
            console::note(&format!(
                "error: {} was left out, since {} is {} too",
                file.display(),
                first.display(),
                name.display()
            ));
            outcome = Outcome::Failed;
        }
    }
    if files.values().any(|(file, name)| resolved(file) == resolved(&out.join(name))) {
        return Err(
            Error::invalid_option("the files are being taken from this folder: collect into another").in_file(&out)
        );
    }
    for (file, name) in files.values() {
        match store.read(file) {
            Ok(content) => bytes += write_file(&out.join(name), &content).map(|()| content.len())?,
            Err(error) => outcome = Outcome::failed(&error),
        }
    }
    // A plan may name the folder, and git keeps no empty one.
    files.is_empty().then(|| write_file(&out.join(".gitkeep"), &[])).transpose()?;
    let report = Report::new(reports);
    run.report.iter().try_for_each(|path| console::write_report(path, &console::json(&report)?))?;
    if !run.quiet {
        console::note(&format!(
            "copied {} of {:.1} MB to {}",
            counted(files.len(), "file"),
            bytes as f64 / 1e6,
            out.display()
        ));
    }
    Ok(outcome)
}
