//! A file system with its archives opened up, behind the cache that jobs share.

use std::any::Any;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::archive;
use super::journal::{Journal, Lookup, LookupResults, SearchScope, digest};
use super::{CacheValue, CascOptions, DirEntry, DiskFs, FileSystem, Metadata, SharedCache};
use crate::scene::{Deadline, Error, Result, Texture, limits};

/// The entries of a folder, by their names in upper case. Several entries may differ only in case.
pub type Listing = BTreeMap<String, Vec<DirEntry>>;

pub(super) fn listing_of(entries: Vec<DirEntry>) -> Listing {
    let mut listing = Listing::new();
    for entry in entries {
        let key = entry.name.to_string_lossy().to_uppercase();
        listing.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(entry);
    }
    for entries in listing.values_mut() {
        entries.sort();
    }
    listing
}

/// The cached digest of a file's content.
struct ContentDigest(String);

/// One job's access to files. The file system and the cache are shared with other jobs; the deadline and the journal
/// are not.
#[derive(Clone)]
pub struct Store {
    file_system: Arc<dyn FileSystem>,
    cache: Arc<SharedCache>,
    casc: CascOptions,
    deadline: Deadline,
    /// The number of threads that loading may start, because no other job needs the cores.
    spare_threads: usize,
    job: Arc<JobState>,
}

/// What the stores of one job share.
#[derive(Default)]
struct JobState {
    journal: Option<Journal>,
    deadline_cancelled: AtomicBool,
    /// The error of the first file that could not be loaded for lack of memory.
    memory_shortage: OnceLock<Error>,
}

impl Default for Store {
    fn default() -> Self {
        Self::new(Arc::new(DiskFs), Arc::new(SharedCache::new(limits::DEFAULT_CACHE_BYTES)))
    }
}

impl Store {
    /// Creates a store with no deadline and no journal.
    pub fn new(file_system: Arc<dyn FileSystem>, cache: Arc<SharedCache>) -> Self {
        Self {
            file_system,
            cache,
            casc: CascOptions::default(),
            deadline: Deadline::default(),
            spare_threads: 0,
            job: Arc::default(),
        }
    }

    /// Returns a store with the same files and cache, this deadline, and no journal.
    pub fn with_deadline(&self, deadline: Deadline) -> Self {
        Self { deadline, job: Arc::default(), ..self.clone() }
    }

    pub fn with_spare_threads(&self, spare_threads: usize) -> Self {
        Self { spare_threads, ..self.clone() }
    }

    pub(super) fn spare_threads(&self) -> usize {
        self.spare_threads
    }

    /// Returns a store with the same files, cache and deadline, which records its lookups in a new journal.
    pub fn with_journal(&self) -> Self {
        let job = Arc::new(JobState { journal: Some(Journal::default()), ..JobState::default() });
        Self { deadline: self.deadline(), job, ..self.clone() }
    }

    /// Returns a store for the same job, which reads installations with these options.
    pub fn for_game(&self, casc: CascOptions) -> Self {
        // The options decide which file a path leads to, so what is cached by path is not shared across them.
        let namespace = (casc != CascOptions::default()).then(|| format!("{casc:?}").into());
        Self { cache: Arc::new(self.cache.in_namespace(namespace)), casc, ..self.clone() }
    }

    pub(super) fn casc_options(&self) -> &CascOptions {
        &self.casc
    }

    pub fn deadline(&self) -> Deadline {
        if self.job.deadline_cancelled.load(Ordering::Relaxed) { Deadline::default() } else { self.deadline }
    }

    /// Lifts the deadline, for a model that outlives the call that loaded it and may still read files lazily.
    pub fn cancel_deadline(&self) {
        self.job.deadline_cancelled.store(true, Ordering::Relaxed);
    }

    /// Passes a result through, and remembers if it failed for lack of memory.
    pub(super) fn note_shortage<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| {
            if error.is_out_of_memory() {
                self.job.memory_shortage.get_or_init(|| error.clone());
            }
        })
    }

    /// Fails if a file was left out for lack of memory. Formats carry on without a file that they cannot load, but the
    /// picture must not depend on the machine.
    pub fn check_memory(&self) -> Result<()> {
        self.job.memory_shortage.get().cloned().map_or(Ok(()), Err)
    }

    /// Removes and returns the lookups that were recorded.
    pub fn take_journal(&self) -> BTreeMap<SearchScope, LookupResults> {
        self.job.journal.as_ref().map(Journal::take).unwrap_or_default()
    }

    /// Records a lookup. The closures are called only if there is a journal.
    pub(super) fn record(&self, scope: &SearchScope, lookup: impl FnOnce() -> Lookup, answer: impl FnOnce() -> String) {
        if let Some(journal) = &self.job.journal {
            journal.record(scope, lookup(), answer());
        }
    }

    pub fn file_system(&self) -> &(dyn FileSystem + 'static) {
        &*self.file_system
    }

    pub(super) fn shared_file_system(&self) -> &Arc<dyn FileSystem> {
        &self.file_system
    }

    pub fn cache(&self) -> &SharedCache {
        &self.cache
    }

    /// Lists a folder. A folder that cannot be read is empty.
    pub(super) fn listing(&self, folder: &Path) -> Arc<Listing> {
        const BYTES_PER_ENTRY: usize = 200;
        let load = || {
            let listing = listing_of(self.file_system.read_dir(folder).unwrap_or_default());
            Ok(CacheValue { bytes: listing.len() * BYTES_PER_ENTRY, value: listing })
        };
        self.cache.get_or_load(folder, load).unwrap_or_default()
    }

    /// Checks that a path is a folder or a readable archive, so that it can serve as a root.
    pub fn check_searchable(&self, path: &Path) -> Result<()> {
        let message = |cause: &str| format!("cannot search {} for assets: {cause}", path.display());
        let not_searchable = || Error::unsupported(message("it is not a folder or a readable archive"));
        match self.file_system.metadata(path) {
            Ok(Metadata::Directory) => Ok(()),
            Ok(Metadata::File { .. }) if archive::has_archive_extension(path) => self.archive(path).map(drop),
            Ok(Metadata::File { .. }) => self.archive(path).map(drop).map_err(|_| not_searchable()),
            Err(_) if archive::is_map(path) && self.container_of(path).is_some() => self.archive(path).map(drop),
            Err(_) if archive::is_layer(path) && self.container_of(path).is_some() => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Err(not_searchable()),
            Err(error) => Err(Error::not_found(message("there is no such folder")).with_source(error)),
        }
    }

    /// Reads a file or an archive member.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_prefix(path, usize::MAX)
    }

    /// Reads the first `len` bytes of a file or an archive member, and possibly more.
    pub(super) fn read_prefix(&self, path: &Path, len: usize) -> Result<Vec<u8>> {
        self.deadline().check()?;
        let bytes = self.note_shortage(self.read_untracked(path, len));
        let lookup = || if len == usize::MAX { Lookup::Content } else { Lookup::Prefix(len) };
        let answer = || self.content_key(path).or_else(|| bytes.as_ref().ok().map(digest)).unwrap_or_default();
        self.record(&SearchScope::of(path), lookup, answer);
        bytes
    }

    fn read_untracked(&self, path: &Path, len: usize) -> Result<Vec<u8>> {
        let error = match self.file_system.read_prefix(path, len) {
            Ok(prefix) => return Ok(prefix.bytes),
            Err(error) if self.file_system.metadata(path).is_ok() => return Err(error),
            Err(error) => error,
        };
        let member = self.member_at(path)?.ok_or(error)?;
        self.read_member(&member.archive, &member.inner, len)
            .map(|prefix| prefix.bytes)
            .map_err(|error| error.in_file(path))
    }

    /// Records that the job depends on a file's content. The file is hashed at most once for all jobs.
    pub(super) fn record_content(&self, path: &Path) {
        let answer = || self.content_digest(path, || self.read_untracked(path, usize::MAX).map(digest));
        self.record(&SearchScope::of(path), || Lookup::Content, || answer().unwrap_or_default());
    }

    /// Returns a file's content key, or else the digest that `hash` gives the first time that it is asked for.
    fn content_digest(&self, path: &Path, hash: impl FnOnce() -> Result<String>) -> Result<String> {
        let load = || Ok(CacheValue::small(ContentDigest(self.content_key(path).map_or_else(hash, Ok)?)));
        Ok(self.cache.get_or_load(path, load)?.0.clone())
    }

    /// Reads and decodes a file, once for all jobs.
    pub(super) fn decoded<T: Send + Sync + 'static>(
        &self,
        path: &Path,
        decode: fn(Vec<u8>) -> Result<T>,
    ) -> Result<Arc<T>> {
        self.deadline().check()?;
        let decoded = self.cache.get_or_load(path, || {
            let bytes = self.read_untracked(path, usize::MAX)?;
            if self.job.journal.is_some() {
                // Hashing the bytes now saves `record_content` from reading them again.
                self.content_digest(path, || Ok(digest(&bytes)))?;
            }
            let file_len = bytes.len();
            let value = decode(bytes).map_err(|error| error.in_file(path))?;
            let decoded_len = (&value as &dyn Any).downcast_ref().map_or(file_len, Texture::bytes);
            Ok(CacheValue { value, bytes: file_len + decoded_len })
        });
        self.record_content(path);
        self.note_shortage(decoded)
    }
}
