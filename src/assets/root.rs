//! Finds the game or mod folder that a model belongs to, from the model's place alone.

use std::path::{Component, Path, PathBuf};

use super::Store;
use super::journal::{Question, Scope};

/// How many folders above the model's own are tried for the files that it names.
pub const REACH: usize = 5;

/// The folder above a path, spelt as the path is, so that messages stay relative when it is.
pub fn above(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        (Some(Component::Normal(_)), Some(parent)) if parent != Path::new("") => parent.to_owned(),
        (Some(Component::Normal(_)), _) => ".".into(),
        (Some(Component::CurDir), _) => "..".into(),
        _ => path.join(".."),
    }
}

/// An absolute path without `.` or `..`, found without asking the file system.
pub fn normalised(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let mut clean = PathBuf::new();
    for component in absolute.components() {
        match component {
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}

/// The names along a folder's absolute path, which a relative one only implies.
fn names(folder: &Path) -> Vec<String> {
    let name = |own: Component<'_>| {
        matches!(own, Component::Normal(_)).then(|| own.as_os_str().to_string_lossy().into_owned())
    };
    normalised(folder).components().filter_map(name).collect()
}

/// How many folders above the model's own the nearest one is that has one of these names.
pub fn marked(store: &Store, model: &Path, markers: &[&str]) -> Option<usize> {
    let steps = names(&above(model))
        .iter()
        .rev()
        .position(|name| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker)));
    let question = || Question::Marker(markers.iter().map(|&marker| marker.to_owned()).collect());
    store.note(&Scope::of(model), || (question(), steps.iter().map(usize::to_string).collect()));
    steps
}

/// The model's folder as a path in `root`, if it lies there.
pub fn home_within(root: &Path, model: &Path) -> Option<String> {
    names(&above(model)).strip_prefix(&names(root)[..]).map(|rest| rest.join("/"))
}

/// The model's own folder and each above it, with the first as a path in it.
pub fn upwards(model: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let names = names(&above(model));
    let homes = (0..=names.len()).rev().map(move |depth| names[depth..].join("/"));
    std::iter::successors(Some(above(model)), |folder| Some(above(folder))).zip(homes)
}

/// The root, and the model's folder as a path in it.
pub fn find(
    model: &Path,
    marker: Option<usize>,
    enough: usize,
    found_in: impl Fn(&Path, &str) -> usize,
) -> (PathBuf, String) {
    let own_folder = above(model);
    let mut upwards = upwards(model);
    if let Some(game) = marker.and_then(|steps| upwards.nth(steps + 1)) {
        return game;
    }
    let mut best = (0, (own_folder, String::new()));
    for (folder, home) in upwards.take(REACH + 1) {
        if best.0 >= enough {
            break;
        }
        let found = found_in(&folder, &home);
        if found > best.0 {
            best = (found, (folder, home));
        }
    }
    best.1
}
