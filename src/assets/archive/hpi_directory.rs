//! The directory tree of an HPI archive, which is flattened to a map of members.

use std::collections::{BTreeMap, BTreeSet};

use super::is_safe_name;
use crate::assets::reader::until_nul;
use crate::assets::text::windows_name;
use crate::scene::{Error, Location, Result, limits};

const V1_ENTRY_BYTES: usize = 9;
const V2_FOLDER_BYTES: usize = 20;
const V2_FILE_BYTES: usize = 24;

/// The members of an archive, by their paths in upper case.
pub type Members = BTreeMap<String, Member>;

/// A file in an archive.
pub struct Member {
    /// The path as the archive spells it, with forward slashes.
    pub name: String,
    pub offset: usize,
    /// The size after decompression.
    pub size: usize,
    pub storage: Storage,
}

/// How a member's data is stored.
pub enum Storage {
    Uncompressed,
    /// A table of chunk sizes, followed by one chunk for each 64 KiB. Version 1 uses this.
    Chunked,
    /// One chunk for the whole member. Version 2 uses this.
    SingleChunk {
        compressed_size: usize,
    },
}

/// A header, directory block or name block, read by offset.
pub struct Block(pub Vec<u8>);

impl Block {
    fn out_of_bounds(offset: usize) -> Error {
        Error::malformed("the archive is damaged or cut short: its directory leads beyond its end")
            .at(Location::Byte(offset))
    }

    /// Reads `N` little-endian 32-bit words.
    pub fn words<const N: usize>(&self, offset: usize) -> Result<[usize; N]> {
        let rest = self.0.get(offset..).unwrap_or_default();
        let words = rest.as_chunks().0.first_chunk::<N>().ok_or_else(|| Self::out_of_bounds(offset))?;
        Ok(words.map(|word| u32::from_le_bytes(word) as usize))
    }

    fn byte(&self, offset: usize) -> Result<u8> {
        self.0.get(offset).copied().ok_or_else(|| Self::out_of_bounds(offset))
    }

    /// Reads a NUL-terminated name.
    fn name(&self, offset: usize) -> Result<&[u8]> {
        if offset < self.0.len() { Ok(until_nul(&self.0[offset..])) } else { Err(Self::out_of_bounds(offset)) }
    }
}

/// Reads a version 1 directory, whose root folder is at the offset `root`.
pub fn read_v1(directory: &Block, root: usize) -> Result<Members> {
    let mut walk = Walk::starting_at(root);
    while let Some(folder) = walk.pending.pop() {
        let [entry_count, first_entry] = directory.words(folder.offset)?;
        for entry in walk.record_offsets(first_entry, entry_count, V1_ENTRY_BYTES)? {
            let [name_offset, record] = directory.words(entry)?;
            let name = walk.read_path(&folder, directory, name_offset)?;
            let is_folder = directory.byte(entry + 8)? & 1 != 0;
            if is_folder {
                walk.add_folder(record, &name);
            } else {
                let [offset, size] = directory.words(record)?;
                let compression = directory.byte(record + 8)?;
                let storage = if compression == 0 { Storage::Uncompressed } else { Storage::Chunked };
                walk.add_member(Member { name, offset, size, storage });
            }
        }
    }
    Ok(walk.members)
}

/// Reads a version 2 directory, whose names are in a separate block.
pub fn read_v2(directory: &Block, names: &Block) -> Result<Members> {
    let mut walk = Walk::starting_at(0);
    while let Some(folder) = walk.pending.pop() {
        let [_name_offset, first_folder, folder_count, first_file, file_count] = directory.words(folder.offset)?;
        for record in walk.record_offsets(first_folder, folder_count, V2_FOLDER_BYTES)? {
            let [name_offset] = directory.words(record)?;
            let name = walk.read_path(&folder, names, name_offset)?;
            walk.add_folder(record, &name);
        }
        for record in walk.record_offsets(first_file, file_count, V2_FILE_BYTES)? {
            let [name_offset, offset, size, compressed_size] = directory.words(record)?;
            let name = walk.read_path(&folder, names, name_offset)?;
            let storage =
                if compressed_size == 0 { Storage::Uncompressed } else { Storage::SingleChunk { compressed_size } };
            walk.add_member(Member { name, offset, size, storage });
        }
    }
    Ok(walk.members)
}

/// A folder that is waiting to be read.
struct Folder {
    /// The offset of its record in the directory block.
    offset: usize,
    /// Its path with a trailing slash, or nothing for the root.
    prefix: String,
}

/// The state of a traversal of the directory tree.
///
/// Folders can share their lists of entries, so the size of the directory does not bound the number of entries or the
/// length of their names. Both are counted against the limits.
#[derive(Default)]
struct Walk {
    pending: Vec<Folder>,
    /// The offsets of the folders seen so far, so that a cycle is read only once.
    visited: BTreeSet<usize>,
    entry_count: usize,
    name_bytes: usize,
    members: Members,
}

impl Walk {
    fn starting_at(root: usize) -> Self {
        let mut walk = Self::default();
        walk.add_folder(root, "");
        walk
    }

    fn add_folder(&mut self, offset: usize, path: &str) {
        if self.visited.insert(offset) {
            let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
            self.pending.push(Folder { offset, prefix });
        }
    }

    /// Adds a member, unless its name is unsafe or already taken.
    fn add_member(&mut self, member: Member) {
        if is_safe_name(&member.name) {
            self.members.entry(member.name.to_uppercase()).or_insert(member);
        }
    }

    /// Reads the name of an entry of `folder`, and returns the entry's full path.
    fn read_path(&mut self, folder: &Folder, names: &Block, offset: usize) -> Result<String> {
        let name = names.name(offset)?;
        limits::NAME_BYTES.check(folder.prefix.len() + name.len()).map_err(|error| error.at(Location::Byte(offset)))?;
        let path = format!("{}{}", folder.prefix, windows_name(name).replace('\\', "/"));
        self.name_bytes = limits::ARCHIVE_NAMES.check(self.name_bytes + path.len())?;
        Ok(path)
    }

    /// Returns the offsets of `count` consecutive records.
    fn record_offsets(
        &mut self,
        first: usize,
        count: usize,
        record_bytes: usize,
    ) -> Result<impl Iterator<Item = usize> + use<>> {
        self.entry_count = limits::MEMBERS.check(self.entry_count.saturating_add(count))?;
        Ok((0..count).map(move |i| first + i * record_bytes))
    }
}
