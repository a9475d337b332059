//! World of Warcraft's root table, which gives the content key of each file id, and the id of some names.
//!
//! It is a run of blocks, each with the files of one kind and one set of locales. Its four forms differ in their headers,
//! and in where a block keeps the hashes of names.

use std::sync::OnceLock;

use super::ContentKey;
use super::lookup3::hashlittle2;
use crate::assets::reader::Reader;
use crate::scene::{Result, limits};

const SIGNATURE: &[u8] = b"TSFM";
const KEY_BYTES: usize = 16;
const HASH_BYTES: usize = 8;

// The content flags of a block.
const LOW_VIOLENCE: u32 = 0x80;
const DO_NOT_LOAD: u32 = 0x100;
const NO_NAME_HASHES: u32 = 0x1000_0000;

const LOCALES: [(&str, u32); 13] = [
    ("enUS", 0x2),
    ("koKR", 0x4),
    ("frFR", 0x10),
    ("deDE", 0x20),
    ("zhCN", 0x40),
    ("esES", 0x80),
    ("zhTW", 0x100),
    ("enGB", 0x200),
    ("esMX", 0x1000),
    ("ruRU", 0x2000),
    ("ptBR", 0x4000),
    ("itIT", 0x8000),
    ("ptPT", 0x1_0000),
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Each key is followed by its name's hash.
    Old,
    /// The form of 8.2, and version 1, which adds only to the file's header.
    Split,
    Version2,
}

/// The files of one kind and one set of locales.
pub struct Block {
    pub content_flags: u32,
    pub locales: u32,
    /// The file ids, which rise.
    pub ids: Vec<u32>,
    keys: Column,
    hashes: Option<Column>,
}

/// Where the values of a block's files are in the table.
#[derive(Clone, Copy)]
struct Column {
    offset: usize,
    stride: usize,
}

impl Column {
    fn get<const N: usize>(self, table: &[u8], index: usize) -> [u8; N] {
        Reader::new(table).at(self.offset + index * self.stride).array().unwrap_or([0; N])
    }
}

impl Block {
    pub fn content_key(&self, table: &[u8], index: usize) -> ContentKey {
        self.keys.get(table, index)
    }

    /// Returns the hash of each file's name, with its id.
    pub fn names(&self, table: &[u8]) -> impl Iterator<Item = NamedId> {
        let named = move |hashes: Column| {
            self.ids
                .iter()
                .enumerate()
                .map(move |(index, &id)| NamedId { hash: u64::from_le_bytes(hashes.get(table, index)), id })
        };
        self.hashes.into_iter().flat_map(named)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedId {
    pub hash: u64,
    pub id: u32,
}

/// The blocks that the installed game uses.
pub struct WowRoot {
    table: Vec<u8>,
    blocks: Vec<Block>,
    /// The files that have names, sorted by hash. Models of today name no file, so this is made only on demand.
    by_name: OnceLock<Vec<NamedId>>,
}

impl WowRoot {
    /// Parses the table for an installation, whose `tags` name its locales.
    pub fn parse(table: Vec<u8>, tags: &str) -> Result<Self> {
        let installed = LOCALES.iter().filter(|(name, _)| tags.contains(name)).map(|(_, bit)| bit);
        let wanted = Some(installed.sum::<u32>()).filter(|&bits| bits != 0).unwrap_or(LOCALES[0].1);
        let mut blocks = parse_blocks(&table)?;
        blocks.retain(|block| {
            block.content_flags & (LOW_VIOLENCE | DO_NOT_LOAD) == 0
                && (block.locales == 0 || block.locales & wanted != 0)
        });
        Ok(Self { table, blocks, by_name: OnceLock::new() })
    }

    pub fn bytes(&self) -> usize {
        2 * self.table.len()
    }

    /// Returns the content key of each variant of a file, in the order of the blocks.
    pub fn content_keys(&self, id: u32) -> impl Iterator<Item = ContentKey> {
        self.blocks
            .iter()
            .filter_map(move |block| Some(block.content_key(&self.table, block.ids.binary_search(&id).ok()?)))
    }

    pub fn id_of(&self, name: &str) -> Option<u32> {
        let by_name = self.by_name.get_or_init(|| {
            let mut names = Vec::from_iter(self.blocks.iter().flat_map(|block| block.names(&self.table)));
            names.sort_by_key(|named| named.hash);
            names
        });
        let hash = name_hash(name);
        let named = by_name.get(by_name.partition_point(|named| named.hash < hash))?;
        (named.hash == hash).then_some(named.id)
    }

    /// Returns all the file ids, in order.
    pub fn ids(&self) -> Vec<u32> {
        let mut ids = Vec::from_iter(self.blocks.iter().flat_map(|block| &block.ids).copied());
        ids.sort();
        ids.dedup();
        ids
    }
}

pub fn name_hash(name: &str) -> u64 {
    let [c, b] = hashlittle2(name.to_ascii_uppercase().replace('/', "\\").as_bytes());
    u64::from(c) << 32 | u64::from(b)
}

/// Parses every block of a table.
pub fn parse_blocks(table: &[u8]) -> Result<Vec<Block>> {
    let mut reader = Reader::new(table);
    let mut form = Form::Old;
    if table.starts_with(SIGNATURE) {
        // Before 10.1.7 these two words are counts, of which no real one is this small.
        let header_len = reader.at(4).u32_as_usize()?;
        let version = reader.at(8).u32()?;
        let is_versioned = matches!(version, 1 | 2) && (16..100).contains(&header_len);
        form = if is_versioned && version == 2 { Form::Version2 } else { Form::Split };
        reader.skip(if is_versioned { header_len } else { 12 })?;
    }
    let mut blocks = Vec::new();
    while !reader.rest().is_empty() {
        limits::ROOT_BLOCKS.check(blocks.len() + 1)?;
        blocks.push(parse_block(&mut reader, form)?);
    }
    Ok(blocks)
}

fn parse_block(reader: &mut Reader<'_>, form: Form) -> Result<Block> {
    let count = reader.u32_as_usize()?;
    let [content_flags, locales] = match [reader.u32()?, reader.u32()?] {
        [locales, flags] if form == Form::Version2 => [flags | reader.u32()? | u32::from(reader.u8()?) << 17, locales],
        fields => fields,
    };
    let mut next_id = 0u32;
    let to_id = |&gap: &[u8; 4]| {
        let id = next_id.wrapping_add(u32::from_le_bytes(gap));
        next_id = id.wrapping_add(1);
        id
    };
    let ids = reader.bytes(count.saturating_mul(4))?.as_chunks().0.iter().map(to_id).collect();

    let mut column = |stride: usize| {
        let offset = reader.offset();
        reader.skip(count * stride).map(|()| Column { offset, stride })
    };
    let keys = column(if form == Form::Old { KEY_BYTES + HASH_BYTES } else { KEY_BYTES })?;
    let hashes = match form {
        Form::Old => Some(Column { offset: keys.offset + KEY_BYTES, ..keys }),
        _ if content_flags & NO_NAME_HASHES != 0 => None,
        _ => Some(column(HASH_BYTES)?),
    };
    Ok(Block { content_flags, locales, ids, keys, hashes })
}
