//! Paths and globs as people write them, on any system.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::assets::{DiskFs, FileSystem};
use crate::scene::{Error, Result};

/// A glob that ignores letter case, and whose `*` stays within one folder.
#[derive(Clone, Debug)]
pub struct Glob(GlobMatcher);

impl Glob {
    pub fn new(glob: &str) -> Result<Self> {
        let tidy = glob.replace('\\', "/");
        let built = GlobBuilder::new(tidy.trim_start_matches("./").trim_end_matches('/'))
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

    /// Whether it matches the path or a folder that holds it.
    pub fn matches_start(&self, path: &Path) -> bool {
        path.ancestors().any(|head| self.0.is_match(head))
    }

    /// Like [`Glob::matches_within`], with or without the file's extensions: `tank` finds `a/tank.3do.png`.
    pub fn names(&self, path: &Path) -> bool {
        let shortened = |path: &PathBuf| path.extension().map(|_| path.with_extension(""));
        std::iter::successors(Some(path.to_owned()), shortened).any(|path| self.matches_within(&path))
    }

    /// Whether it matches a run of whole names anywhere in the path.
    pub fn matches_within(&self, path: &Path) -> bool {
        let mut names = path.components();
        std::iter::from_fn(|| Some(names.as_path()).filter(|_| names.next().is_some()))
            .any(|tail| self.matches_start(tail))
    }
}

/// Returns an absolute path without `.` or `..`. Links are not followed.
pub fn normalised(path: &Path) -> PathBuf {
    <dyn FileSystem>::absolute(&DiskFs, path)
}

/// An absolute path with the links of its existing part followed.
pub fn resolved(path: &Path) -> PathBuf {
    let path = normalised(path);
    let real =
        path.ancestors().find_map(|head| Some(std::fs::canonicalize(head).ok()?.join(path.strip_prefix(head).ok()?)));
    real.unwrap_or(path)
}

/// `written` below `folder`, with either kind of slash. A name that does not exist as written
/// takes the letter case of one that does, so that a plan from Windows works everywhere.
pub fn below(folder: &Path, written: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for name in Path::new(&written.replace('\\', "/")).components().filter(|name| *name != Component::CurDir) {
        let others = || {
            std::fs::read_dir(Path::new(".").join(&path)).into_iter().flatten().flatten().map(|entry| entry.file_name())
        };
        let respelt = (!path.join(name).exists())
            .then(|| others().filter(|other| other.eq_ignore_ascii_case(name)).min())
            .flatten();
        path.push(respelt.as_deref().unwrap_or(name.as_os_str()));
    }
    if path.as_os_str().is_empty() { ".".into() } else { path }
}

/// The way from a folder to a path.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let path = normalised(path);
    let folder = normalised(folder);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    // Another drive has no way to it.
    let ups = folder.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    ups.chain(path.components().skip(shared)).collect()
}

/// With forward slashes on every system, for what is stored or compared.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether joining it to a folder gives a path inside that folder.
pub fn stays_inside(path: &Path) -> bool {
    path.components().next().is_some() && path.components().all(|name| matches!(name, Component::Normal(_)))
}
