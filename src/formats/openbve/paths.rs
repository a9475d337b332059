//! Resolves the relative paths that one file uses to name another.

use super::encoding::trim;
use crate::assets::{Asset, Assets, has_extension};

/// A file that exists, with the folder that the paths inside it are relative to.
#[derive(Clone, Debug)]
pub struct FoundFile {
    pub asset: Asset,
    /// The file's folder, relative to the model's.
    pub folder: String,
}

impl FoundFile {
    /// Returns the model's own file.
    pub fn model(assets: &Assets) -> Self {
        Self { asset: Asset::from_path(assets.model()), folder: String::new() }
    }

    /// Returns whether both are the same file.
    ///
    /// Their paths may still differ: the model's is as the user gave it, and any other is built from the asset root.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.asset.path() == other.asset.path()
            || self.folder.eq_ignore_ascii_case(&other.folder) && self.asset.name() == other.asset.name()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        has_extension(self.asset.path(), &[extension])
    }

    pub fn is_animated(&self) -> bool {
        self.has_extension("animated")
    }
}

/// Finds the first spelling of a name that exists relative to `folder`.
///
/// The name `a ?? b` means `a`, or failing that `b`.
///
/// A path that leads above the asset root may move the root up.
pub fn find_file(assets: &mut Assets, folder: &str, candidate_names: &[String]) -> Option<FoundFile> {
    let mut relative_names =
        candidate_names.iter().flat_map(|name| name.split("??")).filter(|name| !name.contains(':'));
    relative_names.find_map(|name| {
        let path = join(folder, name);
        let asset = assets.find_relative(&path)?;
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        Some(FoundFile { asset, folder: folder.to_owned() })
    })
}

/// Returns the path from the model's folder to the asset root.
pub fn path_to_root(assets: &Assets) -> String {
    "../".repeat(assets.model_dir().split_terminator('/').count())
}

/// Returns the file's own name, if a path is an absolute one from its author's machine.
pub fn name_of_absolute(path: &str) -> Option<&str> {
    let is_absolute = path.contains(':') || path.starts_with(['\\', '/']);
    path.rsplit(['\\', '/', ':']).next().filter(|_| is_absolute)
}

/// Joins and normalises two paths. In a component that is all dots, each dot after the first goes up one level.
fn join(folder: &str, name: &str) -> String {
    let mut levels_up = 0;
    let mut components = Vec::new();
    for component in folder.split('/').chain(name.split(['/', '\\'])).map(trim) {
        if component.bytes().any(|byte| byte != b'.') {
            components.push(component);
            continue;
        }
        for _ in 1..component.len() {
            if components.pop().is_none() {
                levels_up += 1;
            }
        }
    }
    "../".repeat(levels_up) + &components.join("/")
}
