//! The record of every file lookup that a job made, with its answer.
//!
//! If all of a job's lookups get the same answers again, the job would produce the same output.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Assets, FileTree, Store, root};

/// What a lookup applies to: one file, or a list of roots that are searched in order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchScope {
    pub paths: Vec<PathBuf>,
    /// The archives at the top of each root are searched after that root.
    pub has_archives: bool,
}

impl SearchScope {
    /// Returns the scope of one path, without its archives.
    pub fn of(path: &Path) -> Self {
        Self { paths: vec![path.to_owned()], has_archives: false }
    }

    pub fn first_path(&self) -> &Path {
        self.paths.first().map_or(Path::new(""), PathBuf::as_path)
    }
}

/// One query to the file system. Its serialised form is part of the cache's file format.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lookup {
    /// The content of a file.
    Content,
    /// This many bytes from the start of a file.
    #[serde(rename = "start")]
    Prefix(usize),
    /// The file that a path resolves to.
    Find(String),
    /// Whether a folder exists.
    HasFolder(String),
    /// The files in a folder (first) that have an extension (second).
    Files(String, String),
    /// The subfolders of a folder.
    Folders(String),
    /// Which roots have archives, and how many of those are damaged.
    Archives,
    /// Whether an archive belongs to an installed game.
    Game,
    /// How far above a model the nearest folder with one of these names is.
    Marker(Vec<String>),
    /// The entry of an [`Index`] (first) for a key (second).
    Index(String, String),
}

/// A table that a format builds from many files. A job depends on the entries that it uses, not on all of those files.
pub struct Index {
    pub name: &'static str,
    /// Returns a text that changes whenever the entry for `key` does. It must not contain an absolute path.
    pub fingerprint: fn(&Assets, key: &str) -> String,
    /// Returns the file that the entry for `key` comes from, unless the job's journal has that file anyway.
    pub untracked_source: fn(&Assets, key: &str) -> Option<PathBuf>,
}

/// The answer to each lookup. An empty answer means "not found". No answer depends on how a root's path is spelt.
pub type LookupResults = BTreeMap<Lookup, String>;

/// The lookups of one job.
#[derive(Default)]
pub struct Journal(Mutex<BTreeMap<SearchScope, LookupResults>>);

/// Returns a 128-bit hash as hex digits.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    shortened(blake3::hash(bytes.as_ref()))
}

/// Returns the [`digest`] of all that a stream holds.
pub fn digest_stream(stream: impl io::Read) -> io::Result<String> {
    Ok(shortened(blake3::Hasher::new().update_reader(stream)?.finalize()))
}

/// A writer that computes the [`digest`] of what passes through it, unless it is asked to seek.
pub struct DigestWriter<W> {
    inner: W,
    hasher: Option<blake3::Hasher>,
}

impl<W> DigestWriter<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, hasher: Some(blake3::Hasher::new()) }
    }

    pub fn digest(&self) -> Option<String> {
        self.hasher.as_ref().map(|hasher| shortened(hasher.finalize()))
    }
}

impl<W: io::Write> io::Write for DigestWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&bytes[..written]);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl<W: io::Seek> io::Seek for DigestWriter<W> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.hasher = None;
        self.inner.seek(position)
    }
}

fn shortened(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}

/// Returns the answer to a yes-or-no lookup.
pub(super) fn yes_or_empty(yes: bool) -> String {
    if yes { "yes".to_owned() } else { String::new() }
}

impl Journal {
    pub(super) fn record(&self, scope: &SearchScope, lookup: Lookup, answer: String) {
        let mut scopes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = match scopes.get_mut(scope) {
            Some(answers) => answers,
            None => scopes.entry(scope.clone()).or_default(),
        };
        match answers.get_mut(&lookup) {
            // The file changed during the job. No real answer ends in `?`, so no later run will match this one.
            Some(earlier) if *earlier != answer => earlier.push('?'),
            Some(_) => {}
            None => {
                answers.insert(lookup, answer);
            }
        }
    }

    pub(super) fn take(&self) -> BTreeMap<SearchScope, LookupResults> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Repeats lookups through the same code that a job uses, and returns their present answers.
pub fn replay<'a>(
    store: &Store,
    scope: &SearchScope,
    lookups: impl Iterator<Item = &'a Lookup>,
    indexes: &[&Index],
) -> LookupResults {
    let store = Arc::new(store.with_journal());
    let file = scope.first_path();
    let tree = std::cell::LazyCell::new(|| FileTree::of_scope(&store, scope.clone()));
    // Each call records its answer in the journal, so its result is not needed.
    for lookup in lookups {
        match lookup {
            Lookup::Content => store.record_content(file),
            Lookup::Prefix(len) => drop(store.read_prefix(file, *len)),
            Lookup::Find(path) => drop(tree.find(path)),
            Lookup::HasFolder(folder) => {
                tree.has_folder(folder);
            }
            Lookup::Files(folder, extension) => drop(tree.files(folder, extension)),
            Lookup::Folders(folder) => drop(tree.folders(folder)),
            Lookup::Archives => drop(tree.root_archives()),
            Lookup::Game => drop(store.game_of(file)),
            Lookup::Marker(markers) => {
                root::marker_levels_up(&store, file, &Vec::from_iter(markers.iter().map(String::as_str)));
            }
            Lookup::Index(name, key) => {
                if let Some(index) = indexes.iter().find(|index| index.name == name) {
                    Assets::without_model(tree.clone()).depend_on(index, key);
                }
            }
        }
    }
    store.take_journal().remove(scope).unwrap_or_default()
}
