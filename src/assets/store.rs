//! What the jobs of a run share: folder listings and decoded files.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::archive::{self, Archive};
use crate::scene::{Error, Result, limits};

/// A folder's entries by their names in upper case. Several may differ only in case.
pub type Listing = BTreeMap<String, Vec<Entry>>;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: OsString,
    pub is_folder: bool,
}

/// The archives at the top of a folder, in the order in which its game searches them.
pub type Stack = Arc<[Result<Arc<Archive>>]>;

type Decoded = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>>>>;

#[derive(Default)]
pub struct Store {
    listings: Mutex<HashMap<PathBuf, Arc<OnceLock<Arc<Listing>>>>>,
    decoded: Mutex<HashMap<(PathBuf, TypeId), Decoded>>,
    archives: Mutex<HashMap<PathBuf, Result<Arc<Archive>>>>,
    stacks: Mutex<HashMap<PathBuf, Arc<OnceLock<Stack>>>>,
    source_bytes: AtomicUsize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    /// A folder that cannot be read is empty.
    pub fn listing(&self, folder: &Path) -> Arc<Listing> {
        let slot = Arc::clone(lock(&self.listings).entry(folder.to_owned()).or_default());
        Arc::clone(slot.get_or_init(|| {
            let mut listing = Listing::new();
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                let is_folder =
                    entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
                let name = entry.file_name();
                listing.entry(name.to_string_lossy().to_uppercase()).or_default().push(Entry { name, is_folder });
            }
            listing.values_mut().for_each(|entries| entries.sort());
            Arc::new(listing)
        }))
    }

    /// A path may lead into an archive as into a folder. Gives that, and the rest of the path.
    pub fn archive_around(&self, path: &Path) -> Option<Result<(Arc<Archive>, String)>> {
        let file = path.ancestors().find(|place| place.exists()).filter(|place| place.is_file())?;
        let rest: Vec<_> = path.strip_prefix(file).ok()?.iter().map(|name| name.to_string_lossy()).collect();
        Some(self.archive(file).map(|archive| (archive, rest.join("/"))))
    }

    pub fn archive(&self, file: &Path) -> Result<Arc<Archive>> {
        lock(&self.archives).entry(file.to_owned()).or_insert_with(|| Archive::open(file).map(Arc::new)).clone()
    }

    pub fn stack(&self, folder: &Path) -> Stack {
        let slot = Arc::clone(lock(&self.stacks).entry(folder.to_owned()).or_default());
        Arc::clone(slot.get_or_init(|| {
            // World of Warcraft keeps them in a folder of their own.
            let top = self.listing(folder);
            let data = top.get("DATA").into_iter().flatten().map(|entry| folder.join(&entry.name));
            let stack = |folder: PathBuf| {
                let listing = self.listing(&folder);
                let mounted = listing.iter().filter_map(|(name, entries)| Some((archive::precedence(name)?, entries)));
                let files =
                    mounted.collect::<BTreeMap<_, _>>().into_values().flatten().filter(|entry| !entry.is_folder);
                files.map(|entry| self.archive(&folder.join(&entry.name))).collect::<Vec<_>>()
            };
            std::iter::once(folder.to_owned()).chain(data).flat_map(stack).collect()
        }))
    }

    /// The installed game that mounts an archive, if it lies in one.
    pub fn game_of(&self, archive: &Path) -> Option<PathBuf> {
        archive::precedence(&archive.file_name()?.to_string_lossy().to_uppercase())?;
        Some(super::root::above(archive))
            .filter(|folder| archive.is_file() && self.listing(folder).keys().any(|name| archive::makes_a_game(name)))
    }

    /// A file, or a member of an archive.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_start(path, usize::MAX)
    }

    /// At least its first `most` bytes.
    pub fn read_start(&self, path: &Path, most: usize) -> Result<Vec<u8>> {
        match (!path.exists()).then(|| self.archive_around(path)).flatten().transpose()? {
            Some((archive, name)) => {
                archive.read_start(&name, most).map(|(bytes, _)| bytes).map_err(|error| error.in_file(path))
            }
            None => read_start_of_file(path, most),
        }
    }

    /// Decodes a file once, however many threads ask for it at the same time.
    pub fn decoded<T: Send + Sync + 'static>(&self, path: &Path, decode: fn(Vec<u8>) -> Result<T>) -> Result<Arc<T>> {
        self.once(path, || {
            let bytes = self.read(path)?;
            if self.source_bytes.fetch_add(bytes.len(), Ordering::Relaxed) > limits::SHARED_CACHE_BYTES {
                self.source_bytes.store(0, Ordering::Relaxed);
                lock(&self.decoded).clear();
            }
            decode(bytes).map_err(|error| error.in_file(path))
        })
    }

    /// Makes one `T` for each key.
    pub fn once<T: Send + Sync + 'static>(&self, key: &Path, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let slot = Arc::clone(lock(&self.decoded).entry((key.to_owned(), TypeId::of::<T>())).or_default());
        let result = slot.get_or_init(|| Ok(Arc::new(make()?)));
        result.clone()?.downcast().map_err(|_| Error::new("internal error: a cached file changed its type"))
    }
}

/// A whole regular file, within the size limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_start_of_file(path, usize::MAX)
}

fn read_start_of_file(path: &Path, most: usize) -> Result<Vec<u8>> {
    let failed = |error| Error::io("read", path, &error);
    // Opening a named pipe would wait for ever.
    let metadata = std::fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(Error::new("cannot read: it is not a regular file").in_file(path));
    }
    let length = limits::FILE_BYTES
        .check(most.min(metadata.len().try_into().unwrap_or(usize::MAX)))
        .map_err(|error| error.in_file(path))?;
    let mut bytes = Vec::with_capacity(length);
    std::fs::File::open(path).and_then(|file| file.take(length as u64).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}
