//! The folder of `.idx` and `data.NNN` files, which holds every packed file by its encoded key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::index::{Bucket, Place};
use super::{EncodedKey, blte};
use crate::assets::archive::ArchiveFile;
use crate::assets::{FilePrefix, FileSystem};
use crate::scene::{Error, Result};

/// The size of the header before each packed file. Since 2023 it may be zeros or junk.
const ENTRY_HEADER_BYTES: usize = 30;

pub struct Data {
    file_system: Arc<dyn FileSystem>,
    folder: PathBuf,
    buckets: BTreeMap<u8, Bucket>,
}

pub fn not_downloaded() -> Error {
    Error::not_found("this file is in the game, but has not been downloaded: let the game's launcher finish")
}

impl Data {
    /// Reads the latest generation of each bucket's index.
    pub fn open(file_system: &Arc<dyn FileSystem>, folder: &Path) -> Result<Self> {
        let entries = file_system.read_dir(folder).map_err(|error| Error::io("read", folder, error))?;
        let mut names = Vec::from_iter(entries.iter().filter_map(|entry| entry.name.to_str()));
        names.sort_by_key(|name| name.to_lowercase());
        let latest = BTreeMap::from_iter(names.into_iter().filter_map(|name| Some((bucket_of_file(name)?, name))));
        if latest.is_empty() {
            return Err(Error::not_found("there is no .idx file here, so nothing has been downloaded").in_file(folder));
        }
        let read = |(number, name): (u8, &str)| {
            let file = folder.join(name);
            let bucket = Bucket::parse(file_system.read_prefix(&file, usize::MAX)?.bytes);
            Ok((number, bucket.map_err(|error| error.in_file(&file))?))
        };
        let buckets = latest.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { file_system: Arc::clone(file_system), folder: folder.to_owned(), buckets })
    }

    pub fn bytes(&self) -> usize {
        self.buckets.values().map(Bucket::bytes).sum()
    }

    pub fn has(&self, key: &EncodedKey) -> bool {
        self.find(key).is_some()
    }

    /// Looks in a key's own bucket, and then in all, since some tools write keys to any.
    fn find(&self, key: &EncodedKey) -> Option<Place> {
        let own = self.buckets.get(&Bucket::number_for(key));
        own.into_iter().chain(self.buckets.values()).find_map(|bucket| bucket.find(key))
    }

    /// Unpacks the first `len` bytes of a file, and possibly more.
    pub fn read(&self, key: &EncodedKey, len: usize) -> Result<FilePrefix> {
        let place = self.find(key).ok_or_else(not_downloaded)?;
        let name = format!("data.{:03}", place.file_number);
        let path = self.folder.join(&name);
        let within = |error: Error| error.context(format!("{name} at byte {}", place.offset));
        if !self.file_system.is_file(&path) {
            return Err(within(not_downloaded()));
        }
        let file = ArchiveFile::open(&*self.file_system, &path)?;
        let start = place.offset + ENTRY_HEADER_BYTES as u64;
        let read = |offset: usize, len: usize| file.bytes(start + offset as u64, len);
        blte::unpack(read, place.len.saturating_sub(ENTRY_HEADER_BYTES), len).map_err(within)
    }
}

/// Returns the bucket of an index file, whose name is two hex digits of that and eight of its generation.
fn bucket_of_file(name: &str) -> Option<u8> {
    let digits = name.to_lowercase().strip_suffix(".idx").filter(|digits| digits.len() == 10)?.to_owned();
    let number = u64::from_str_radix(&digits, 16).ok()?;
    Some((number >> 32) as u8).filter(|&bucket| bucket < 16)
}
