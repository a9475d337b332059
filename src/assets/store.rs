//! The file system as a job sees it. Folder listings, archives and decoded files are shared with the other jobs of a run.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{self, Archive};
use super::journal::{Answers, Journal, Question, Scope, digest};
use super::memo::Memo;
use crate::scene::{Deadline, Error, Result, Texture, limits};

/// A folder's entries by their names in upper case. Several may differ only in case.
pub type Listing = BTreeMap<String, Vec<Entry>>;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: OsString,
    pub is_folder: bool,
}

/// The archives at the top of a folder, in the order in which its game searches them.
pub type Stack = Vec<Result<Arc<Archive>>>;

/// Of a file's content.
struct Digest(String);

pub struct Store {
    memo: Arc<Memo>,
    journal: Option<Journal>,
    pub deadline: Deadline,
}

impl Default for Store {
    fn default() -> Self {
        Self::new(limits::DEFAULT_CACHE_BYTES)
    }
}

impl Store {
    pub fn new(budget: usize) -> Self {
        Self { memo: Arc::new(Memo::new(budget)), journal: None, deadline: Deadline::default() }
    }

    /// These share its files, and no more.
    pub fn until(&self, deadline: Deadline) -> Self {
        Self { memo: Arc::clone(&self.memo), journal: None, deadline }
    }

    pub fn with_journal(&self) -> Self {
        Self { journal: Some(Journal::default()), ..self.until(self.deadline) }
    }

    pub fn take_journal(&self) -> BTreeMap<Scope, Answers> {
        self.journal.as_ref().map(Journal::take).unwrap_or_default()
    }

    /// Nothing is worked out unless there is a journal.
    pub(super) fn note(&self, scope: &Scope, entry: impl FnOnce() -> (Question, String)) {
        if let Some(journal) = &self.journal {
            let (question, answer) = entry();
            journal.note(scope, question, answer);
        }
    }

    /// `make` also tells the size in bytes.
    pub(super) fn once<T: Send + Sync + 'static>(
        &self,
        key: impl AsRef<OsStr>,
        make: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        self.memo.once(key.as_ref(), make)
    }

    /// A folder that cannot be read is empty.
    pub(super) fn listing(&self, folder: &Path) -> Arc<Listing> {
        const ENTRY_BYTES: usize = 200;
        let list = || {
            let mut listing = Listing::new();
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                let is_folder =
                    entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
                let name = entry.file_name();
                let same =
                    listing.entry(name.to_string_lossy().to_uppercase()).or_insert_with(|| Vec::with_capacity(1));
                same.push(Entry { name, is_folder });
            }
            listing.values_mut().for_each(|entries| entries.sort());
            let bytes = listing.len() * ENTRY_BYTES;
            Ok((listing, bytes))
        };
        self.once(folder, list).unwrap_or_default()
    }

    /// A path may lead into an archive as into a folder. Gives that, and the rest of the path.
    pub(super) fn archive_around(&self, path: &Path) -> Option<Result<(Arc<Archive>, String)>> {
        let (file, _) = path
            .ancestors()
            .find_map(|place| Some((place, place.metadata().ok()?)))
            .filter(|(_, own)| own.is_file())?;
        let rest: Vec<_> = path.strip_prefix(file).ok()?.iter().map(|name| name.to_string_lossy()).collect();
        Some(self.archive(file).map(|archive| (archive, rest.join("/"))))
    }

    pub fn archive(&self, file: &Path) -> Result<Arc<Archive>> {
        self.once(file, || {
            Archive::open(file).map(|archive| (archive.bytes(), archive)).map(|(bytes, archive)| (archive, bytes))
        })
    }

    pub(super) fn stack(&self, folder: &Path) -> Arc<Stack> {
        let gather = || {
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
            Ok((std::iter::once(folder.to_owned()).chain(data).flat_map(stack).collect(), 0))
        };
        self.once(folder, gather).unwrap_or_default()
    }

    /// The installed game that mounts an archive, if it lies in one.
    pub fn game_of(&self, archive: &Path) -> Option<PathBuf> {
        archive::precedence(&archive.file_name()?.to_string_lossy().to_uppercase())?;
        let game = Some(super::root::above(archive))
            .filter(|folder| archive.is_file() && self.listing(folder).keys().any(|name| archive::makes_a_game(name)));
        self.note(&Scope::of(archive), || (Question::Game, game.iter().map(|_| "yes").collect()));
        game
    }

    /// A file, or a member of an archive.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_start(path, usize::MAX)
    }

    /// At least its first `most` bytes.
    pub fn read_start(&self, path: &Path, most: usize) -> Result<Vec<u8>> {
        self.deadline.check()?;
        let bytes = self.fetch(path, most);
        let question = if most == usize::MAX { Question::Content } else { Question::Start(most) };
        self.note(&Scope::of(path), || (question, bytes.as_ref().map(digest).unwrap_or_default()));
        bytes
    }

    fn fetch(&self, path: &Path, most: usize) -> Result<Vec<u8>> {
        read_start_of_file(path, most).or_else(|error| {
            match self.archive_around(path).filter(|_| !path.exists()).transpose()? {
                Some((archive, name)) => {
                    archive.read_start(&name, most).map(|(bytes, _)| bytes).map_err(|error| error.in_file(path))
                }
                None => Err(error),
            }
        })
    }

    /// As if the file had been read. It is read once at most, for all jobs.
    pub(super) fn note_content(&self, path: &Path) {
        let shared = || self.once(path, || Ok((Digest(digest(self.fetch(path, usize::MAX)?)), 0)));
        self.note(&Scope::of(path), || (Question::Content, shared().map(|own| own.0.clone()).unwrap_or_default()));
    }

    pub fn decoded<T: Send + Sync + 'static>(&self, path: &Path, decode: fn(Vec<u8>) -> Result<T>) -> Result<Arc<T>> {
        self.deadline.check()?;
        let decoded = self.once(path, || {
            let bytes = self.fetch(path, usize::MAX)?;
            if self.journal.is_some() {
                self.once(path, || Ok((Digest(digest(&bytes)), 0)))?;
            }
            let length = bytes.len();
            let own = decode(bytes).map_err(|error| error.in_file(path))?;
            let size = length + (&own as &dyn Any).downcast_ref().map_or(length, Texture::bytes);
            Ok((own, size))
        });
        self.note_content(path);
        decoded
    }
}

/// A whole regular file, within the size limit.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_start_of_file(path, usize::MAX)
}

fn read_start_of_file(path: &Path, most: usize) -> Result<Vec<u8>> {
    let failed = |error| Error::io("read", path, error);
    // Opening a named pipe would wait for ever.
    let metadata = std::fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder, and not a file" } else { "not a regular file" };
        return Err(Error::malformed(format!("cannot read: it is {kind}")).in_file(path));
    }
    let length = limits::FILE_BYTES
        .check(most.min(metadata.len().try_into().unwrap_or(usize::MAX)))
        .map_err(|error| error.in_file(path))?;
    let mut bytes = Vec::with_capacity(length);
    std::fs::File::open(path).and_then(|file| file.take(length as u64).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}
