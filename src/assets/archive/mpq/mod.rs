//! Blizzard's MPQ archives, including Warcraft III maps.

pub mod cipher;
mod compression;
mod hash_table;
mod member;
mod names;
pub mod patch;
mod tables;

use std::collections::BTreeSet;

use super::{ArchiveFile, is_safe_name};
use crate::assets::{FilePrefix, has_extension};
use crate::scene::{Error, Result};
use hash_table::HashTable;
use member::Member;
use tables::{BlockEntry, BlockFlags, Header, SIGNATURE};

pub const EXTENSIONS: &[&str] = &["mpq", "w3x", "w3m", "w3n"];
pub const MAP_EXTENSIONS: &[&str] = &["w3x", "w3m"];
/// The folder in which members with unknown names appear, each named by its block index.
pub const UNNAMED_FOLDER: &str = "unnamed/";

const MAP_SIGNATURE: &[u8] = b"HM3W";
/// The folder in which the first updates of Cataclysm keep the files that are not for one locale.
const UPDATE_FOLDER: &str = "base/";

/// Returns whether a file starts like an MPQ archive or a map.
pub fn has_signature(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE) || head.starts_with(MAP_SIGNATURE)
}

/// The tables of an MPQ archive.
pub struct Index {
    header: Header,
    hash_table: HashTable,
    block_table: Vec<BlockEntry>,
    /// The upper bits of each block's offset. It is empty except in an archive of over 4 GiB.
    hi_block_table: Vec<u16>,
    /// Whether it is for Warcraft III, which predates some flags and so ignores them.
    is_map: bool,
    /// The folder that is the root of its members' names.
    root: &'static str,
}

/// A member's block, and the bytes of the name that led to it.
struct Found {
    block: usize,
    stored_name: Option<Vec<u8>>,
}

impl Index {
    /// Reads the tables of the first header that leads to any member. A protected map has decoys before the real one.
    pub fn read(file: &ArchiveFile<'_>) -> Result<Self> {
        const MAX_HEADERS: usize = 32;
        let is_map = file.bytes(0, 4)? == MAP_SIGNATURE || has_extension(file.path, &EXTENSIONS[1..]);
        let mut fallback = None;
        for header in Header::find_all(file).take(MAX_HEADERS) {
            match header.and_then(|header| Self::read_tables(file, header, is_map)) {
                Ok(index) if index.header.has_valid_size && index.has_any_member() => return Ok(index),
                Ok(index) if index.has_any_member() => fallback = Some(Ok(index)),
                other => drop(fallback.get_or_insert(other)),
            }
        }
        fallback.unwrap_or_else(|| Err(Error::unsupported("not a folder, an archive or a map")))
    }

    fn read_tables(file: &ArchiveFile<'_>, header: Header, is_map: bool) -> Result<Self> {
        let hash_entries = header.read_hash_table(file)?;
        let block_table = header.read_block_table(file)?;
        if hash_entries.is_empty() || block_table.is_empty() {
            return Err(Error::malformed("the archive is cut short: its tables lie beyond its end"));
        }
        let hi_block_table = header.read_hi_block_table(file, block_table.len())?;
        let exists =
            |block: usize| block_table.get(block).is_some_and(|block| block.flags.contains(BlockFlags::EXISTS));
        let hash_table = HashTable::new(&hash_entries, header.hash_table_entries, exists);
        let mut index = Self { header, hash_table, block_table, hi_block_table, is_map, root: "" };
        if !is_map && index.contains(&format!("{UPDATE_FOLDER}(patch_metadata)")) {
            index.root = UPDATE_FOLDER;
        }
        Ok(index)
    }

    fn has_any_member(&self) -> bool {
        self.hash_table.blocks().next().is_some()
    }

    pub fn member_count(&self) -> usize {
        self.block_table.len()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some_and(|found| !self.has_flag(found.block, BlockFlags::DELETE_MARKER))
    }

    /// Returns whether this archive is a patch that deletes the member from the archives that it overrides.
    pub fn deletes(&self, name: &str) -> bool {
        !self.is_map && self.find(name).is_some_and(|found| self.has_flag(found.block, BlockFlags::DELETE_MARKER))
    }

    /// Returns whether a member holds only the [changes](patch) to its version in an earlier archive.
    pub fn is_patch(&self, name: &str) -> bool {
        self.find(name).is_some_and(|found| self.has_flag(found.block, BlockFlags::PATCH_FILE))
    }

    /// Tests one of the flags for patches, which mean nothing in a map.
    fn has_flag(&self, block: usize, flag: BlockFlags) -> bool {
        !self.is_map && self.block_table[block].flags.contains(flag)
    }

    /// Finds a member by its real name, or by its name in [`UNNAMED_FOLDER`].
    fn find(&self, name: &str) -> Option<Found> {
        let by_name = names::spellings(&format!("{}{name}", self.root), self.is_map)
            .into_iter()
            .find_map(|spelling| Some(Found { block: self.hash_table.find(&spelling)?, stored_name: Some(spelling) }));
        by_name.or_else(|| {
            let block = name.strip_prefix(UNNAMED_FOLDER)?.split('.').next()?.parse().ok()?;
            let entry: &BlockEntry = self.block_table.get(block)?;
            entry.flags.contains(BlockFlags::EXISTS).then_some(Found { block, stored_name: None })
        })
    }

    /// Reads the sectors that hold the first `len` bytes of a member. Returns `None` if there is no such member.
    pub fn read_prefix(&self, file: &ArchiveFile<'_>, name: &str, len: usize) -> Option<Result<FilePrefix>> {
        let Found { block, stored_name } = self.find(name)?;
        let member = Member {
            file,
            name: stored_name.as_deref(),
            header: &self.header,
            block: self.block_table[block],
            offset_high: self.hi_block_table.get(block).map_or(0, |&high| high.into()),
            has_64_bit_offsets: !self.hi_block_table.is_empty(),
        };
        Some(if self.has_flag(block, BlockFlags::PATCH_FILE) {
            member.read_patch()
        } else if self.is_map && member.block.flags.contains(BlockFlags::SINGLE_UNIT) {
            // The game reads sectors whatever the flag says, but some editors mean it.
            member.without(BlockFlags::SINGLE_UNIT).read_prefix(len).or_else(|_| member.read_prefix(len))
        } else {
            member.read_prefix(len)
        })
    }

    /// Returns a name for every member, with forward slashes.
    ///
    /// Names come from the lists that the archive contains. Other members are put in [`UNNAMED_FOLDER`].
    pub fn names(&self, file: &ArchiveFile<'_>) -> Vec<String> {
        let mut names = Vec::new();
        let mut named_blocks = BTreeSet::new();
        let listfile = self.read_or_empty(file, "(listfile)");
        let import_lists = ["war3map.imp", "war3campaign.imp"].map(|name| self.read_or_empty(file, name));
        for stored_name in names::listed(&listfile, &import_lists) {
            let Some(block) = self.hash_table.find(&stored_name) else { continue };
            if !named_blocks.insert(block) || self.has_flag(block, BlockFlags::DELETE_MARKER) {
                continue;
            }
            let below_root = |name: String| name.get(self.root.len()..).map(str::to_owned);
            let leads_here =
                |name: &String| is_safe_name(name) && self.find(name).is_some_and(|found| found.block == block);
            match names::readings(&stored_name).filter_map(below_root).find(leads_here) {
                Some(name) => names.push(name),
                None => drop(named_blocks.remove(&block)),
            }
        }
        let unnamed =
            BTreeSet::from_iter(self.hash_table.blocks()).into_iter().filter(|block| !named_blocks.contains(block));
        names.extend(unnamed.map(|block| format!("{UNNAMED_FOLDER}{block:05}")).filter(|name| self.contains(name)));
        names
    }

    /// Reads a whole member at the very top, or returns no bytes if it is missing or damaged.
    fn read_or_empty(&self, file: &ArchiveFile<'_>, name: &str) -> Vec<u8> {
        let Some(block) = self.hash_table.find(name.as_bytes()) else { return Vec::new() };
        let name = if self.root.is_empty() { name.to_owned() } else { format!("{UNNAMED_FOLDER}{block}") };
        self.read_prefix(file, &name, usize::MAX).and_then(Result::ok).unwrap_or_default().bytes
    }
}
