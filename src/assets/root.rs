//! Finds the game or mod folder that a model belongs to, from the model's place alone.

use std::path::{Component, Path, PathBuf};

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

/// The names along a folder's absolute path, which a relative one only implies.
fn names(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for component in std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()).components() {
        match component {
            Component::Normal(name) => names.push(name.to_string_lossy().into_owned()),
            Component::ParentDir => _ = names.pop(),
            _ => {}
        }
    }
    names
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
    markers: &[&str],
    enough: usize,
    found_in: impl Fn(&Path, &str) -> usize,
) -> (PathBuf, String) {
    let own_folder = above(model);
    let (names, mut upwards) = (names(&own_folder), upwards(model));
    let marker = names.iter().rev().position(|name| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker)));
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
