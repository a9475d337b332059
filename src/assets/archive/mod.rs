//! Archives of any kind as folders. Only their indexes are kept; members are read by offset.

mod hpi;
mod hpi_chunk;
mod mpq;
mod mpq_cipher;
mod stacking;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::has_extension;
use super::store::{Entry, Listing};
use crate::scene::{Error, Result, limits};
pub use stacking::{makes_a_game, precedence};

pub fn recognises(head: &[u8]) -> bool {
    mpq::recognises(head) || hpi::recognises(head)
}

/// Protected maps spoil their signatures, and a damaged archive should be reported, not passed over.
pub fn is_named_like_one(path: &Path) -> bool {
    has_extension(path, mpq::EXTENSIONS) || has_extension(path, hpi::EXTENSIONS)
}

pub struct Archive {
    path: PathBuf,
    index: Index,
    /// By path in upper case.
    folders: OnceLock<BTreeMap<String, Arc<Listing>>>,
}

enum Index {
    Mpq(mpq::Index),
    Hpi(hpi::Index),
}

/// An archive's file, open for one piece of work. A game may have more archives than a process may keep open.
struct Source(File);

impl Source {
    fn open(path: &Path) -> Result<Self> {
        File::open(path).map(Self).map_err(|error| Error::io("read", path, error))
    }

    /// As many of these bytes as the file has.
    fn bytes(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        const FIRST_GUESS: usize = 1 << 20;
        let mut file = &self.0;
        let mut bytes = Vec::with_capacity(length.min(FIRST_GUESS));
        let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(length as u64).read_to_end(&mut bytes));
        read.map_err(|error| Error::malformed(format!("cannot read: {error}"))).map(|_| bytes)
    }
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        let index = source.bytes(0, 4).and_then(|head| {
            if hpi::recognises(&head) || has_extension(path, hpi::EXTENSIONS) && !mpq::recognises(&head) {
                hpi::Index::read(&source).map(Index::Hpi)
            } else {
                mpq::Index::read(&source).map(Index::Mpq)
            }
        });
        Ok(Self { path: path.to_owned(), index: index.map_err(|error| error.in_file(path))?, folders: OnceLock::new() })
    }

    /// Roughly what its index takes in memory, with its names and folders.
    pub fn bytes(&self) -> usize {
        const MEMBER_BYTES: usize = 256;
        MEMBER_BYTES
            * match &self.index {
                Index::Mpq(index) => index.count(),
                Index::Hpi(index) => index.count(),
            }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A member's name as the archive spells it. An MPQ need not list a name to answer to it.
    pub fn spelling<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        match &self.index {
            Index::Mpq(index) => index.has(name).then_some(name),
            Index::Hpi(index) => index.spelling(name),
        }
    }

    pub fn deletes(&self, name: &str) -> bool {
        matches!(&self.index, Index::Mpq(index) if index.deletes(name))
    }

    /// The first `most` bytes of a member or a little more, and its whole length.
    pub fn read_start(&self, name: &str, most: usize) -> Result<(Vec<u8>, usize)> {
        let source = Source::open(&self.path)?;
        let member = match &self.index {
            Index::Mpq(index) => index.member(&source, name, most),
            Index::Hpi(index) => index.member(&source, name, most),
        };
        member.unwrap_or_else(|| Err(Error::malformed("the archive has no such member")))
    }

    /// A name for every member, with forward slashes. None leads out of the archive.
    pub fn names(&self) -> Vec<String> {
        match &self.index {
            Index::Mpq(index) => Source::open(&self.path).map(|source| index.names(&source)).unwrap_or_default(),
            Index::Hpi(index) => index.names(),
        }
    }

    /// Whether it is one that [`Archive::names`] made up.
    pub fn is_unnamed(name: &str) -> bool {
        name.starts_with(mpq::UNNAMED) && !name.contains('.')
    }

    pub fn listing(&self, folder: &str) -> Option<Arc<Listing>> {
        self.folders.get_or_init(|| listings(&self.names())).get(&folder.to_uppercase()).cloned()
    }
}

fn is_plain(name: &str) -> bool {
    let is_sound = |step: &str| !matches!(step, "" | "." | "..") && !step.contains([':', '\\']);
    name.len() <= limits::NAME_BYTES.max
        && name.matches('/').count() <= limits::FOLDER_DEPTH.max
        && name.split('/').all(is_sound)
}

fn listings(names: &[String]) -> BTreeMap<String, Arc<Listing>> {
    let mut folders = BTreeMap::<String, Listing>::new();
    for name in names {
        let mut path = name.as_str();
        let mut is_folder = false;
        while !path.is_empty() && (is_folder || folders.len() < limits::FOLDERS.max) {
            let (parent, own) = path.rsplit_once('/').unwrap_or(("", path));
            let entries = folders.entry(parent.to_uppercase()).or_default().entry(own.to_uppercase()).or_default();
            if entries.iter().any(|entry| entry.is_folder == is_folder) {
                break;
            }
            entries.push(Entry { name: own.into(), is_folder });
            path = parent;
            is_folder = true;
        }
    }
    folders.into_iter().map(|(path, listing)| (path, Arc::new(listing))).collect()
}
