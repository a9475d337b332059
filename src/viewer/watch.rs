//! Notices when a file that has been read is saved again.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use crate::api::Loader;
use crate::assets::{DirEntry, DiskFs, FileSystem, Metadata, ReadSeek};

/// How long one picture may take.
const TIMEOUT: Duration = Duration::from_secs(30);
/// How many files one check looks at, besides those of the open model.
const FILES_PER_CHECK: usize = 2000;

/// What tells one version of a file or a folder from the next.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    len: u64,
}

impl Stamp {
    /// Returns `None` if nothing is at the path.
    fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self { modified: metadata.modified().ok(), len: metadata.len() })
    }
}

/// A path as it was when it was first read.
#[derive(Clone, Copy)]
struct Seen {
    stamp: Option<Stamp>,
    is_folder: bool,
}

/// The disk, with a record of what has been read from it.
#[derive(Clone, Default)]
struct RecordingFs(Arc<Mutex<BTreeMap<PathBuf, Seen>>>);

impl RecordingFs {
    fn seen(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Seen>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records a path before it is read, so that a save during the read counts as a change.
    fn record(&self, path: &Path, is_folder: bool) {
        let mut seen = self.seen();
        if !seen.contains_key(path) {
            seen.insert(path.to_owned(), Seen { stamp: Stamp::of(path), is_folder });
        }
    }
}

impl FileSystem for RecordingFs {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        // A path into an archive is not on the disk, and never will be.
        let is_absent = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        let metadata = DiskFs.metadata(path);
        if metadata.as_ref().map_or_else(is_absent, |metadata| *metadata != Metadata::Directory) {
            self.record(path, false);
        }
        metadata
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        self.record(path, true);
        DiskFs.read_dir(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        self.record(path, false);
        DiskFs.open(path)
    }

    fn current_dir(&self) -> PathBuf {
        DiskFs.current_dir()
    }
}

/// A loader, which assumes that files do not change, and its number among those that have been used.
#[derive(Clone)]
pub struct Generation {
    pub number: u64,
    pub loader: Loader,
    files: RecordingFs,
    /// The last path that a check looked at. The next goes on from there.
    checked_up_to: PathBuf,
}

impl Generation {
    fn new(number: u64) -> Self {
        let files = RecordingFs::default();
        Self {
            number,
            loader: Loader::new().file_system(files.clone()).timeout(TIMEOUT),
            files,
            checked_up_to: PathBuf::new(),
        }
    }

    fn has_changed(&mut self, wanted: &Watched) -> bool {
        let seen = self.files.seen();
        let differs = |(path, seen): (&PathBuf, &Seen)| {
            (wanted.includes_folders || !seen.is_folder) && Stamp::of(path) != seen.stamp
        };
        // A member of an archive changes with the archive, which is one of its ancestors.
        let mut own = wanted.files.iter().flat_map(|file| file.ancestors()).filter_map(|path| seen.get_key_value(path));
        let later = seen.range::<Path, _>((Bound::Excluded(&*self.checked_up_to), Bound::Unbounded));
        let others = Vec::from_iter(later.chain(seen.iter()).take(FILES_PER_CHECK.min(seen.len())));
        let has_changed = own.any(differs) || others.iter().copied().any(differs);
        self.checked_up_to = others.last().map(|&(path, _)| path.clone()).unwrap_or_default();
        has_changed
    }
}

/// What a change to must be noticed at once.
#[derive(Clone, Default)]
pub struct Watched {
    pub files: Vec<PathBuf>,
    /// Whether a new file in a folder matters, as it does while something is missing.
    pub includes_folders: bool,
}

/// The loader that is in use.
pub struct Watcher(Mutex<Generation>);

impl Default for Watcher {
    fn default() -> Self {
        Self(Mutex::new(Generation::new(0)))
    }
}

impl Watcher {
    pub fn current(&self) -> Generation {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Starts a new generation if a file has changed, and returns the number of the one in use.
    pub fn check(&self, watched: &Watched) -> u64 {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if current.has_changed(watched) {
            *current = Generation::new(current.number + 1);
        }
        current.number
    }
}
