//! Finds the files that remain from an earlier output of the same name, such as a page that a sheet no longer needs.
//!
//! A game engine could mistake them for part of the new output.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Job, OutputPaths, Report, Status};
use crate::assets::has_extension;
use crate::output::product::FileSet;

/// Returns the files that are named as if the jobs had written them, but that this run did not write.
pub fn leftovers(jobs: &[Job], file_set: &FileSet, report: &Report) -> Vec<PathBuf> {
    let outputs = report.jobs.iter().filter(|job| job.status == Status::Ok).flat_map(|job| &job.outputs);
    let written: BTreeSet<&Path> = outputs.map(Path::new).collect();
    let has_written_below = |folder: &Path| written.range(folder..).next().is_some_and(|file| file.starts_with(folder));

    let mut found = Vec::new();
    let mut stems = BTreeSet::new();
    for Job { output: OutputPaths { main: output, .. }, product, .. } in jobs {
        if product.writes_folder() && has_written_below(output) {
            found.extend(files_below(output, usize::MAX));
        } else if written.contains(output.as_path()) {
            stems.insert(output.with_extension(""));
        }
    }
    let folders: BTreeSet<_> = stems.iter().filter_map(|stem| stem.parent()).collect();
    let is_in_a_set = |file: &PathBuf| (file_set.possible_stems)(file).iter().any(|stem| stems.contains(stem));
    found.extend(folders.into_iter().flat_map(|folder| files_below(folder, 1)).filter(is_in_a_set));
    found.retain(|file| has_extension(file, file_set.extensions) && !written.contains(file.as_path()));
    found.sort();
    found
}

/// Lists the files below a folder, whose path may be empty. Each path starts with the folder's, spelt the same way.
fn files_below(folder: &Path, max_depth: usize) -> impl Iterator<Item = PathBuf> {
    let top = Path::new(".").join(folder);
    let entries = WalkDir::new(&top).max_depth(max_depth).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(move |file| Some(folder.join(file.path().strip_prefix(&top).ok()?)))
}
