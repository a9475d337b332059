//! Paths and globs as people write them, on any system.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::assets::{DiskFs, FileSystem};
use crate::scene::{Error, Result};

/// A glob that ignores letter case, and whose `*` stays within one folder.
#[derive(Clone, Debug)]
pub struct Glob(GlobMatcher);

impl Glob {
    pub fn new(glob: &str) -> Result<Self> {
        let pattern = glob.replace('\\', "/");
        let built = GlobBuilder::new(pattern.trim_start_matches("./").trim_end_matches('/'))
            .case_insensitive(true)
            .literal_separator(true)
            .build();
        built
            .map(|glob| Self(glob.compile_matcher()))
            .map_err(|error| Error::invalid_option(format!("bad glob `{glob}`: {}", error.kind())))
    }

    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }

    /// Returns the names that the glob may be meant as: its text with `[*]` and the like unescaped, and its text as it is.
    pub fn literals(&self) -> [String; 2] {
        let mut unescaped = String::new();
        let mut rest = self.text();
        while let Some(first) = rest.chars().next() {
            let is_escape = matches!(rest.as_bytes(), [b'[', _, b']', ..]);
            unescaped.push(if is_escape { rest.as_bytes()[1].into() } else { first });
            rest = &rest[if is_escape { 3 } else { first.len_utf8() }..];
        }
        [unescaped, self.text().to_owned()]
    }

    /// Returns whether the glob matches the path or a folder that holds it.
    pub fn matches_path_or_ancestor(&self, path: &Path) -> bool {
        path.ancestors().any(|head| self.0.is_match(head))
    }

    /// Does the same as [`Glob::matches_within`], but extensions are optional: `tank` matches `a/tank.3do.png`.
    pub fn matches_name(&self, path: &Path) -> bool {
        let strip_extension = |path: &PathBuf| path.extension().map(|_| path.with_extension(""));
        std::iter::successors(Some(path.to_owned()), strip_extension).any(|path| self.matches_within(&path))
    }

    /// Returns whether the glob matches consecutive components anywhere in the path.
    pub fn matches_within(&self, path: &Path) -> bool {
        let mut components = path.components();
        while !components.as_path().as_os_str().is_empty() {
            if self.matches_path_or_ancestor(components.as_path()) {
                return true;
            }
            components.next();
        }
        false
    }
}

/// Returns an absolute path without `.` or `..`. Links are not followed.
pub fn normalised(path: &Path) -> PathBuf {
    <dyn FileSystem>::absolute(&DiskFs, path)
}

/// Returns an absolute path, with links followed as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = normalised(path);
    let real =
        path.ancestors().find_map(|head| Some(std::fs::canonicalize(head).ok()?.join(path.strip_prefix(head).ok()?)));
    // Joining an empty path leaves a trailing slash, with which a file is not found.
    real.map_or(path, |real| real.components().collect())
}

/// Joins a path with either kind of slash to a folder.
///
/// A name that does not exist takes the letter case of one that does, so that a plan from Windows works everywhere.
pub fn join_ignoring_case(folder: &Path, written: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for name in Path::new(&written.replace('\\', "/")).components().filter(|name| *name != Component::CurDir) {
        let name = name.as_os_str();
        let existing = if path.join(name).exists() { None } else { find_ignoring_case(&path, name) };
        path.push(existing.as_deref().unwrap_or(name));
    }
    if path.as_os_str().is_empty() { ".".into() } else { path }
}

fn find_ignoring_case(folder: &Path, name: &OsStr) -> Option<OsString> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|other| other.eq_ignore_ascii_case(name)).min()
}

/// Returns `path` relative to `folder`, or as an absolute path if it is on another drive.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let path = normalised(path);
    let folder = normalised(folder);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path;
    }
    let parents = folder.components().skip(shared).map(|_| Component::ParentDir);
    parents.chain(path.components().skip(shared)).collect()
}

/// Returns the path with forward slashes on every system, for storing or comparing it.
pub fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns whether joining the path to a folder gives a path inside that folder.
pub fn stays_inside(path: &Path) -> bool {
    path.components().next().is_some() && path.components().all(|name| matches!(name, Component::Normal(_)))
}
