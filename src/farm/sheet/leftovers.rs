//! What an earlier sheet of the same name left behind, which an engine would take for part of the new one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::farm::{Job, Report, Status};
use crate::shot::Pass;

/// The files that are named like those of the sheets just written, and are not among them.
pub fn leftovers(jobs: &[Job], report: &Report) -> Vec<PathBuf> {
    let outputs = report.jobs.iter().filter(|job| job.status == Status::Ok).flat_map(|job| &job.outputs);
    let written = BTreeSet::from_iter(outputs.map(Path::new));
    let mut stems = BTreeSet::new();
    let mut found = Vec::new();
    for Job { output, kind, .. } in jobs {
        if kind.makes_a_folder() && written.range(&**output..).next().is_some_and(|file| file.starts_with(output)) {
            found.extend(files_in(output, usize::MAX));
        } else if written.contains(&**output) {
            stems.insert(output.with_extension(""));
        }
    }
    let folders = BTreeSet::from_iter(stems.iter().filter_map(|stem| stem.parent()));
    let belongs = |file: &PathBuf| sheet_stems(file).any(|stem| stems.contains(&stem));
    found.extend(folders.into_iter().flat_map(|folder| files_in(folder, 1)).filter(belongs));
    found.retain(|file| !written.contains(&**file));
    found.sort();
    found
}

/// Pictures and atlas files only.
fn files_in(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let top = Path::new(".").join(folder);
    let entries = walkdir::WalkDir::new(&top).max_depth(depth).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(move |file| Some(folder.join(file.path().strip_prefix(&top).ok()?)))
        .filter(|file| crate::assets::has_extension(file, &["png", "webp", "json", "tres"]))
}

/// What is left of a name without its extension, its pass or kind of atlas, and then also its page's number.
fn sheet_stems(file: &Path) -> impl Iterator<Item = PathBuf> {
    let is_ending = |ending: &str| {
        ["multiatlas", "aseprite"].contains(&ending)
            || ending.starts_with("team-")
            || Pass::NAMES.iter().any(|&(name, _)| name == ending)
    };
    let name = file.file_stem().and_then(|name| name.to_str());
    let bare = std::iter::successors(name, move |name| {
        name.rsplit_once('.').filter(|(_, ending)| is_ending(ending)).map(|(rest, _)| rest)
    });
    let first_pages = bare
        .clone()
        .filter_map(|name| name.rsplit_once('-').filter(|(_, page)| page.parse::<u16>().is_ok()).map(|(rest, _)| rest));
    bare.chain(first_pages).map(|stem| file.with_file_name(stem))
}
