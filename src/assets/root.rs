//! Finds a model's root, the game or mod folder that it belongs to, from the model's path alone.

use std::path::{Component, Path, PathBuf};

use super::Store;
use super::journal::{Lookup, SearchScope};
use super::path::parent_dir;

/// How many folders above the model's folder are tried as its root.
pub const MAX_LEVELS_UP: usize = 5;

/// A folder that may be a model's root.
pub struct Root {
    pub path: PathBuf,
    /// The model's folder, relative to `path` and with forward slashes.
    pub model_dir: String,
}

/// Returns the names along a folder's absolute path.
fn folder_names(store: &Store, folder: &Path) -> Vec<String> {
    let absolute = store.file_system().absolute(folder);
    let names = absolute.components().filter(|component| matches!(component, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().into_owned()).collect()
}

/// Returns how many levels above the model's folder the nearest folder with one of these names is.
pub fn marker_levels_up(store: &Store, model: &Path, markers: &[&str]) -> Option<usize> {
    let is_marker = |name: &String| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker));
    let levels_up = folder_names(store, &parent_dir(model)).iter().rev().position(is_marker);
    let lookup = || Lookup::Marker(markers.iter().map(|&marker| marker.to_owned()).collect());
    store.record(&SearchScope::of(model), lookup, || {
        levels_up.map(|levels_up| levels_up.to_string()).unwrap_or_default()
    });
    levels_up
}

/// Returns the model's folder relative to `root`, if it lies inside `root`.
pub fn model_dir_in(store: &Store, root: &Path, model: &Path) -> Option<String> {
    let names = folder_names(store, &parent_dir(model));
    names.strip_prefix(folder_names(store, root).as_slice()).map(|rest| rest.join("/"))
}

/// Returns the installation, or the map in a campaign, that holds a model. Nothing else can be its root.
pub fn enclosing_game(store: &Store, model: &Path) -> Option<Root> {
    if store.file_system().is_file(model) {
        return None;
    }
    let archive = store.member_at(model).ok()??.archive;
    let model_dir = model_dir_in(store, archive.path(), model)?;
    (archive.storage().is_some() || archive.outer().is_some())
        .then(|| Root { path: archive.path().to_owned(), model_dir })
}

/// Returns the model's folder and each of its ancestors, nearest first.
pub fn candidates(store: &Store, model: &Path) -> impl Iterator<Item = Root> + use<> {
    let names = folder_names(store, &parent_dir(model));
    let model_dirs = (0..=names.len()).rev().map(move |depth| names[depth..].join("/"));
    let folders = std::iter::successors(Some(parent_dir(model)), |folder| Some(parent_dir(folder)));
    folders.zip(model_dirs).map(|(path, model_dir)| Root { path, model_dir })
}

/// Returns the nearest candidate whose score reaches `enough`, or else the nearest with the best score.
pub fn best_candidate(store: &Store, model: &Path, enough: usize, score: impl Fn(&Root) -> usize) -> Root {
    let mut best = Root { path: parent_dir(model), model_dir: String::new() };
    let mut best_score = 0;
    for candidate in candidates(store, model).take(MAX_LEVELS_UP + 1) {
        if best_score >= enough {
            break;
        }
        let candidate_score = score(&candidate);
        if candidate_score > best_score {
            best = candidate;
            best_score = candidate_score;
        }
    }
    best
}
