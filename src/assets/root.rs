//! Finds the game or mod folder that a model belongs to, from the model's place alone.

use std::path::{Component, Path, PathBuf};

/// How many folders above the model's own are tried for the files that it names.
const REACH: usize = 5;

/// The folder above a path, spelt as the path is, so that messages stay relative when it is.
pub fn above(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        (Some(Component::Normal(_)), Some(parent)) if parent != Path::new("") => parent.to_owned(),
        (Some(Component::Normal(_)), _) => ".".into(),
        (Some(Component::CurDir), _) => "..".into(),
        _ => path.join(".."),
    }
}

pub fn find(model: &Path, markers: &[&str], has_its_files: impl Fn(&Path) -> bool) -> PathBuf {
    let home = above(model);
    // The absolute path supplies the names of folders that a relative one only implies.
    let absolute = std::path::absolute(&home).unwrap_or_else(|_| home.clone());
    let mut names = Vec::new();
    for component in absolute.components() {
        match component {
            Component::Normal(name) => names.push(name),
            Component::ParentDir => drop(names.pop()),
            _ => {}
        }
    }
    let upwards = || std::iter::successors(Some(home.clone()), |folder| Some(above(folder))).take(names.len() + 1);
    let marker = names.iter().rev().position(|name| markers.iter().any(|marker| name.eq_ignore_ascii_case(marker)));
    let game = marker.and_then(|steps| upwards().nth(steps + 1));
    game.or_else(|| upwards().take(REACH + 1).find(|folder| has_its_files(folder))).unwrap_or_else(|| home.clone())
}
