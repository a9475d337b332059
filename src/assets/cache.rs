//! The in-memory cache of listings, archive indexes and decoded files that jobs share.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::scene::{Error, ErrorKind, Result};

/// The bytes that an entry costs besides its value and its name.
const ENTRY_OVERHEAD: usize = 256;

/// A least-recently-used cache of values of any type. It never evicts a value that is in use.
pub struct SharedCache {
    capacity: usize,
    state: Arc<Mutex<State>>,
    /// What sets its names apart from those of the other caches that share `state`.
    namespace: Option<Arc<str>>,
}

/// A value for the cache, and its size in memory.
pub struct CacheValue<T> {
    pub value: T,
    pub bytes: usize,
}

impl<T> CacheValue<T> {
    /// Wraps a value that is too small to count.
    pub fn small(value: T) -> Self {
        Self { value, bytes: 0 }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    value_type: TypeId,
    namespace: Option<Arc<str>>,
    name: OsString,
}

type Cell = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>>>>;

#[derive(Default)]
struct Entry {
    cell: Cell,
    bytes: usize,
    last_used: u64,
}

#[derive(Default)]
struct State {
    entries: BTreeMap<Key, Entry>,
    bytes: usize,
    /// The number of accesses so far, which serves as the time in `Entry::last_used`.
    clock: u64,
    /// No eviction starts until `bytes` exceeds this, which is a little more than the size after the last eviction.
    /// Otherwise, while the values in use exceed the capacity, every insertion would scan the entries again.
    eviction_threshold: usize,
}

impl SharedCache {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Arc::default(), namespace: None }
    }

    /// Returns a cache with the same memory, in which a name may stand for another value.
    pub fn in_namespace(&self, namespace: Option<Arc<str>>) -> Self {
        Self { capacity: self.capacity, state: Arc::clone(&self.state), namespace }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Evicts every value that is not in use.
    pub fn evict_idle(&self) {
        let evicted = self.lock().evict_down_to(0);
        drop(evicted);
    }

    /// Evicts every value whose name mentions a folder, which no job may be using.
    pub fn evict_files_in(&self, folder: &Path) {
        let folder = memchr::memmem::Finder::new(folder.as_os_str().as_encoded_bytes());
        let mut state = self.lock();
        let is_in_folder = |key: &Key, _: &mut Entry| folder.find(key.name.as_encoded_bytes()).is_some();
        let evicted = Vec::from_iter(state.entries.extract_if(.., is_in_folder));
        state.bytes -= evicted.iter().map(|(_, entry)| entry.bytes).sum::<usize>();
        drop(state);
    }

    /// Returns the `T` of this name. `load` runs once, however many threads ask at the same time.
    ///
    /// Errors are cached too, except for a timeout and a lack of memory.
    pub fn get_or_load<T: Send + Sync + 'static>(
        &self,
        name: impl AsRef<OsStr>,
        load: impl FnOnce() -> Result<CacheValue<T>>,
    ) -> Result<Arc<T>> {
        let name = name.as_ref();
        let key = || Key { value_type: TypeId::of::<T>(), namespace: self.namespace.clone(), name: name.to_owned() };
        let cell = self.lock().touch(key());
        let mut loaded_bytes = None;
        let result = cell.get_or_init(|| {
            let loaded = load();
            loaded_bytes = Some(ENTRY_OVERHEAD + name.len() + loaded.as_ref().map_or(0, |loaded| loaded.bytes));
            Ok(Arc::new(loaded?.value))
        });
        let is_transient = |error: &Error| error.is_out_of_memory() || error.kind() == ErrorKind::Timeout;
        if loaded_bytes.is_some() && result.as_ref().is_err_and(is_transient) {
            self.lock().entries.remove(&key());
        } else if let Some(bytes) = loaded_bytes {
            let evicted = self.lock().add_bytes(key(), bytes, self.capacity);
            // Freeing is slow, so it happens after the lock is released.
            drop(evicted);
        }
        result.clone()?.downcast().map_err(|_| Error::internal("a cached file changed its type"))
    }
}

impl Entry {
    /// Returns whether a job still holds the value, in which case evicting it would free nothing.
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.cell) > 1 || matches!(self.cell.get(), Some(Ok(value)) if Arc::strong_count(value) > 1)
    }
}

impl State {
    fn touch(&mut self, key: Key) -> Cell {
        self.clock += 1;
        let entry = self.entries.entry(key).or_default();
        entry.last_used = self.clock;
        Arc::clone(&entry.cell)
    }

    /// Records an entry's size, and returns the entries that are evicted to make room.
    fn add_bytes(&mut self, key: Key, bytes: usize, capacity: usize) -> Vec<Entry> {
        self.entries.entry(key).or_default().bytes += bytes;
        self.bytes += bytes;
        if self.bytes <= capacity.max(self.eviction_threshold) {
            return Vec::new();
        }
        self.evict_down_to(capacity - capacity / 8)
    }

    /// Removes and returns idle entries, oldest first, until no more than `bytes` remain.
    fn evict_down_to(&mut self, bytes: usize) -> Vec<Entry> {
        let idle = self.entries.iter().filter(|(_, entry)| !entry.is_in_use());
        let oldest_first: BTreeMap<u64, Key> = idle.map(|(key, entry)| (entry.last_used, key.clone())).collect();
        let mut evicted = Vec::new();
        for key in oldest_first.into_values() {
            if self.bytes <= bytes {
                break;
            }
            if let Some(entry) = self.entries.remove(&key) {
                self.bytes -= entry.bytes;
                evicted.push(entry);
            }
        }
        self.eviction_threshold = self.bytes + self.bytes / 16;
        evicted
    }
}
