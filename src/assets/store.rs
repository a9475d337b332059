//! A file system with its archives opened up, behind the cache that jobs share.

use std::any::Any;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::archive::{self, Archive};
use super::journal::{Journal, Lookup, LookupResults, SearchScope, digest, yes_or_empty};
use super::mount::Mount;
use super::path::parent_dir;
use super::{CacheValue, DirEntry, DiskFs, FileSystem, Metadata, SharedCache};
use crate::scene::{Deadline, Error, Result, Texture, limits};

/// The entries of a folder, by their names in upper case. Several entries may differ only in case.
pub type Listing = BTreeMap<String, Vec<DirEntry>>;

/// The archives at the top of a folder, in the order in which its game searches them.
pub type ArchiveStack = Vec<Result<Arc<Archive>>>;

/// A folder inside an archive.
#[derive(Clone)]
pub struct ArchivePath {
    pub archive: Arc<Archive>,
    /// The path within the archive, with forward slashes. It is empty for the archive's root.
    pub inner: String,
}

/// The cached digest of a file's content.
struct ContentDigest(String);

/// One job's access to files. The file system and the cache are shared with other jobs; the deadline and the journal
/// are not.
pub struct Store {
    file_system: Arc<dyn FileSystem>,
    cache: Arc<SharedCache>,
    journal: Option<Journal>,
    deadline: Deadline,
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
            journal: None,
            deadline: Deadline::default(),
            deadline_cancelled: false.into(),
            memory_shortage: OnceLock::new(),
        }
    }

    /// Returns a store with the same file system and cache, this deadline, and no journal.
    pub fn with_deadline(&self, deadline: Deadline) -> Self {
        Self { deadline, ..Self::new(Arc::clone(&self.file_system), Arc::clone(&self.cache)) }
    }

    /// Returns a store with the same file system, cache and deadline, which records its lookups in a new journal.
    pub fn with_journal(&self) -> Self {
        Self { journal: Some(Journal::default()), ..self.with_deadline(self.deadline()) }
    }

    pub fn deadline(&self) -> Deadline {
        if self.deadline_cancelled.load(Ordering::Relaxed) { Deadline::default() } else { self.deadline }
    }

    /// Lifts the deadline, for a model that outlives the call that loaded it and may still read files lazily.
    pub fn cancel_deadline(&self) {
        self.deadline_cancelled.store(true, Ordering::Relaxed);
    }

    /// Passes a result through, and remembers if it failed for lack of memory.
    pub(super) fn note_shortage<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| {
            if error.is_out_of_memory() {
                self.memory_shortage.get_or_init(|| error.clone());
            }
        })
    }

    /// Fails if a file was left out for lack of memory. Formats carry on without a file that they cannot load, but the
    /// picture must not depend on the machine.
    pub fn check_memory(&self) -> Result<()> {
        self.memory_shortage.get().cloned().map_or(Ok(()), Err)
    }

    /// Removes and returns the lookups that were recorded.
    pub fn take_journal(&self) -> BTreeMap<SearchScope, LookupResults> {
        self.journal.as_ref().map(Journal::take).unwrap_or_default()
    }

    /// Records a lookup. The closures are called only if there is a journal.
    pub(super) fn record(&self, scope: &SearchScope, lookup: impl FnOnce() -> Lookup, answer: impl FnOnce() -> String) {
        if let Some(journal) = &self.journal {
            journal.record(scope, lookup(), answer());
        }
    }

    pub fn file_system(&self) -> &(dyn FileSystem + 'static) {
        &*self.file_system
    }

    pub fn cache(&self) -> &SharedCache {
        &self.cache
    }

    /// Lists a folder. A folder that cannot be read is empty.
    pub(super) fn listing(&self, folder: &Path) -> Arc<Listing> {
        const BYTES_PER_ENTRY: usize = 200;
        let load = || {
            let mut listing = Listing::new();
            for entry in self.file_system.read_dir(folder).unwrap_or_default() {
                let key = entry.name.to_string_lossy().to_uppercase();
                listing.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(entry);
            }
            for entries in listing.values_mut() {
                entries.sort();
            }
            Ok(CacheValue { bytes: listing.len() * BYTES_PER_ENTRY, value: listing })
        };
        self.cache.get_or_load(folder, load).unwrap_or_default()
    }

    /// Opens the archive that a path leads into, as if into a folder. Returns `None` if the path passes through no file.
    pub(super) fn enclosing_archive(&self, path: &Path) -> Result<Option<ArchivePath>> {
        let existing =
            path.ancestors().find_map(|ancestor| Some((ancestor, self.file_system.metadata(ancestor).ok()?)));
        let Some((file, Metadata::File { .. })) = existing else { return Ok(None) };
        let names: Vec<_> = path.iter().skip(file.iter().count()).map(|name| name.to_string_lossy()).collect();
        Ok(Some(ArchivePath { archive: self.archive(file)?, inner: names.join("/") }))
    }

    /// Returns an archive, reading its index only the first time.
    pub fn archive(&self, file: &Path) -> Result<Arc<Archive>> {
        self.cache.get_or_load(file, || {
            let archive = Archive::open(&self.file_system, file)?;
            Ok(CacheValue { bytes: archive.index_bytes(), value: archive })
        })
    }

    /// Returns the archives that a game in this folder would mount.
    pub(super) fn archive_stack(&self, folder: &Path) -> Arc<ArchiveStack> {
        let load = || {
            let mut stack = self.archives_in(folder);
            // World of Warcraft keeps its archives in a subfolder.
            for data in self.listing(folder).get("DATA").into_iter().flatten() {
                stack.extend(self.archives_in(&folder.join(&data.name)));
            }
            Ok(CacheValue::small(stack))
        };
        self.cache.get_or_load(folder, load).unwrap_or_default()
    }

    fn archives_in(&self, folder: &Path) -> ArchiveStack {
        let listing = self.listing(folder);
        let by_precedence: BTreeMap<_, _> =
            listing.iter().filter_map(|(name, entries)| Some((archive::precedence(name)?, entries))).collect();
        let files = by_precedence.into_values().flatten().filter(|entry| !entry.is_dir);
        files.map(|entry| self.archive(&folder.join(&entry.name))).collect()
    }

    /// Returns the folder of the installed game that mounts an archive, if there is one.
    pub(super) fn game_of(&self, archive: &Path) -> Option<PathBuf> {
        archive::precedence(&archive.file_name()?.to_string_lossy().to_uppercase())?;
        let folder = parent_dir(archive);
        let is_in_game = self.file_system.is_file(archive)
            && self.listing(&folder).keys().any(|name| archive::marks_installed_game(name));
        self.record(&SearchScope::of(archive), || Lookup::Game, || yes_or_empty(is_in_game));
        is_in_game.then_some(folder)
    }

    /// Returns whether an installed game would take this member of one of its archives from somewhere else.
    pub fn is_overridden(self: &Arc<Self>, archive: &Path, member: &str) -> bool {
        let Some(game) = self.game_of(archive) else { return false };
        let mounts = Mount::new(self, &game).with_archives();
        let winner = mounts.iter().find(|mount| mount.deletes(member) || mount.find(member).is_some());
        winner.is_some_and(|mount| !mount.is_in_archive() || mount.path().file_name() != archive.file_name())
    }

    /// Returns an error with advice if `folder`, or its parent, is a game that keeps its files in CASC storage.
    pub fn casc_error(&self, folder: &Path) -> Option<Error> {
        const ADVICE: &str = "this game keeps its files in CASC storage, which polykiln does not read: extract them \
                              first, with a tool such as wow.export or CASCExplorer";
        let is_installation = |folder: &Path| self.file_system.is_file(&folder.join(".build.info"));
        let is_casc = is_installation(folder) || is_installation(&parent_dir(folder));
        is_casc.then(|| Error::unsupported(ADVICE).in_file(folder))
    }

    /// Checks that a path is a folder or a readable archive, so that it can serve as a root.
    pub fn check_searchable(&self, path: &Path) -> Result<()> {
        let message = |cause: &str| format!("cannot search {} for assets: {cause}", path.display());
        let not_searchable = || Error::unsupported(message("it is not a folder or a readable archive"));
        match self.file_system.metadata(path) {
            Ok(Metadata::Directory) => Ok(()),
            Ok(Metadata::File { .. }) if archive::has_archive_extension(path) => self.archive(path).map(drop),
            Ok(Metadata::File { .. }) => self.archive(path).map(drop).map_err(|_| not_searchable()),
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
        self.record(&SearchScope::of(path), lookup, || bytes.as_ref().map(digest).unwrap_or_default());
        bytes
    }

    fn read_untracked(&self, path: &Path, len: usize) -> Result<Vec<u8>> {
        let error = match self.file_system.read_prefix(path, len) {
            Ok(prefix) => return Ok(prefix.bytes),
            Err(error) if self.file_system.metadata(path).is_ok() => return Err(error),
            Err(error) => error,
        };
        let ArchivePath { archive, inner } = self.enclosing_archive(path)?.ok_or(error)?;
        archive.read_prefix(&inner, len).map(|prefix| prefix.bytes).map_err(|error| error.in_file(path))
    }

    /// Records that the job depends on a file's content. The file is hashed at most once for all jobs.
    pub(super) fn record_content(&self, path: &Path) {
        let load = || Ok(CacheValue::small(ContentDigest(digest(self.read_untracked(path, usize::MAX)?))));
        let answer = || self.cache.get_or_load(path, load).map(|digest| digest.0.clone()).unwrap_or_default();
        self.record(&SearchScope::of(path), || Lookup::Content, answer);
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
            if self.journal.is_some() {
                // Hashing the bytes now saves `record_content` from reading them again.
                self.cache.get_or_load(path, || Ok(CacheValue::small(ContentDigest(digest(&bytes)))))?;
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
