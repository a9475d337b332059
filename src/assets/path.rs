//! Path arithmetic that does not touch a file system.

use std::path::{Component, Path, PathBuf};

use super::MemoryFolder;

/// Returns whether a path has one of these extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension)))
}

/// Splits a path from a model at either kind of slash, and resolves `.` and `..`.
///
/// Returns `None` if the path climbs above its start.
pub fn path_components(path: &str) -> Option<Vec<&str>> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => {
                components.pop()?;
            }
            name => components.push(name),
        }
    }
    Some(components)
}

/// Resolves the `.` and `..` in a path. A `..` at the start is dropped.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normalised = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                normalised.pop();
            }
            other => normalised.push(other),
        }
    }
    normalised
}

/// Returns a path and then each folder above it. Those of a relative path end with `.`.
pub fn ancestors(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().map(|path| if path.as_os_str().is_empty() { Path::new(".") } else { path })
}

/// Returns the folder that holds `path`. It stays relative if `path` is, so that messages do too.
///
/// A folder in memory is its own parent, as a root is, so that no search climbs from it onto the disk.
pub fn parent_dir(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        _ if MemoryFolder::is_mount_point(path) => path.to_owned(),
        (Some(Component::Normal(_)), Some(parent)) if parent != Path::new("") => parent.to_owned(),
        (Some(Component::Normal(_)), _) => ".".into(),
        (Some(Component::CurDir), _) => "..".into(),
        _ => path.join(".."),
    }
}
