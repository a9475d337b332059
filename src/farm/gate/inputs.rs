//! Records which files a run uses, and notices those that change while it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::assets::{DirEntry, DiskFs, FileSystem, Metadata, ReadSeek};

/// The files that a run has read, or may yet read.
#[derive(Default)]
pub struct InputLog(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each input as its path was spelt, with the version that was first read.
    versions: BTreeMap<PathBuf, Option<Version>>,
    /// The inputs whose links have not been resolved yet. A run that replaces no file never needs that.
    unresolved: Vec<PathBuf>,
    resolved: BTreeSet<PathBuf>,
    changed: BTreeSet<PathBuf>,
}

/// What tells one saved version of a file from the next.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
}

impl InputLog {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds files that the run needs, whether or not it has read them yet.
    pub fn add<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) {
        let mut state = self.lock();
        for path in paths {
            state.record(path, None);
        }
    }

    /// Returns whether an existing file is an input, however its path is spelt.
    pub fn contains(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let State { unresolved, resolved, .. } = &mut *self.lock();
        // A path with a trailing slash equals one without, and so it may stand in for a file's.
        resolved.extend(unresolved.drain(..).flat_map(|input| input.components().as_path().canonicalize()));
        resolved.contains(&path)
    }

    /// Returns the files that have been read in more than one version.
    pub fn changed(&self) -> BTreeSet<PathBuf> {
        self.lock().changed.clone()
    }
}

impl State {
    fn record(&mut self, path: &Path, version: Option<Version>) {
        let Some(first) = self.versions.get_mut(path) else {
            self.versions.insert(path.to_owned(), version);
            self.unresolved.push(path.to_owned());
            return;
        };
        if version.is_some_and(|version| *first.get_or_insert(version) != version) {
            self.changed.insert(path.to_owned());
        }
    }
}

/// The disk, with every file that is opened recorded in an [`InputLog`].
pub struct WatchedDisk(Arc<InputLog>);

impl WatchedDisk {
    pub(super) fn new(log: Arc<InputLog>) -> Self {
        Self(log)
    }
}

impl FileSystem for WatchedDisk {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        DiskFs.metadata(path)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        DiskFs.read_dir(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        let file = WatchedFile { file: File::open(path)?, path: path.to_owned(), log: &self.0 };
        file.record_version();
        Ok(Box::new(file))
    }

    fn current_dir(&self) -> PathBuf {
        DiskFs.current_dir()
    }
}

/// An open file whose version is recorded both before and after it is read.
struct WatchedFile<'a> {
    file: File,
    path: PathBuf,
    log: &'a InputLog,
}

impl WatchedFile<'_> {
    fn record_version(&self) {
        let version = self.file.metadata().map(|file| Version { length: file.len(), modified: file.modified().ok() });
        self.log.lock().record(&self.path, version.ok());
    }
}

impl Drop for WatchedFile<'_> {
    fn drop(&mut self) {
        self.record_version();
    }
}

impl Read for WatchedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for WatchedFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
