//! Blizzard's MPQ archives, including Warcraft III maps.

use std::collections::BTreeSet;
use std::io::Read;

use super::mpq_cipher::{HashType, decrypt, hash_string, recover_key};
use super::mpq_tables::{BlockEntry, BlockFlags, HashEntry, Header, NameHash, Offset, SIGNATURE, le_words};
use super::{ArchiveFile, is_safe_name};
use crate::assets::FilePrefix;
use crate::assets::text::legacy_name;
use crate::scene::{Error, Result, limits};

pub const EXTENSIONS: &[&str] = &["mpq", "w3x", "w3m", "w3n"];
/// The folder in which members with unknown names appear, each named by its block index.
pub const UNNAMED_FOLDER: &str = "unnamed/";

const MAP_SIGNATURE: &[u8] = b"HM3W";
/// The size of the version and the count that start `war3map.imp`.
const IMPORT_LIST_HEADER_BYTES: usize = 8;

// The compression methods that the first byte of a sector can name.
const COMPRESSION_ZLIB: u8 = 0x02;
const COMPRESSION_PKWARE: u8 = 0x08;
const COMPRESSION_BZIP2: u8 = 0x10;

/// Returns whether a file starts like an MPQ archive or a map.
pub fn has_signature(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE) || head.starts_with(MAP_SIGNATURE)
}

/// The tables of an MPQ archive.
pub struct Index {
    header: Header,
    hash_table: Vec<HashEntry>,
    block_table: Vec<BlockEntry>,
    /// The upper bits of each block's offset. It is empty except in an archive of over 4 GiB.
    hi_block_table: Vec<u16>,
}

impl Index {
    pub fn read(file: &ArchiveFile<'_>) -> Result<Self> {
        let header = Header::find(file)?;
        let hash_table = header.read_hash_table(file)?;
        let block_table = header.read_block_table(file)?;
        if hash_table.is_empty() || block_table.is_empty() {
            return Err(Error::malformed("the archive is cut short: its tables lie beyond its end"));
        }
        let hi_block_table = header.read_hi_block_table(file, block_table.len())?;
        Ok(Self { header, hash_table, block_table, hi_block_table })
    }

    pub fn member_count(&self) -> usize {
        self.block_table.len()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.find_block(name).is_some_and(|block| !self.is_delete_marker(block))
    }

    /// Returns whether this archive is a patch that deletes the member from the archives that it overrides.
    pub fn deletes(&self, name: &str) -> bool {
        self.find_block(name).is_some_and(|block| self.is_delete_marker(block))
    }

    fn is_delete_marker(&self, block_index: usize) -> bool {
        self.block_table[block_index].flags.contains(BlockFlags::DELETE_MARKER)
    }

    fn block_exists(&self, block_index: usize) -> bool {
        self.block_table.get(block_index).is_some_and(|block| block.flags.contains(BlockFlags::EXISTS))
    }

    /// Returns the block index of a member, given its real name or its name in [`UNNAMED_FOLDER`].
    fn find_block(&self, name: &str) -> Option<usize> {
        self.probe_hash_table(name).or_else(|| {
            let number = name.strip_prefix(UNNAMED_FOLDER)?.split('.').next()?;
            number.parse().ok().filter(|&block| self.block_exists(block))
        })
    }

    /// Looks a name up by linear probing.
    fn probe_hash_table(&self, name: &str) -> Option<usize> {
        let name_hash = NameHash::of(name);
        let start = hash_string(name.as_bytes(), HashType::TableOffset) as usize % self.hash_table.len();
        let (before_start, from_start) = self.hash_table.split_at(start);
        let probes = from_start.iter().chain(before_start).take_while(|entry| !entry.is_empty());
        let matches = probes.filter(|entry| entry.name == name_hash);
        matches.map(HashEntry::block_index).find(|&block| self.block_exists(block))
    }

    /// Reads the sectors that hold the first `len` bytes of a member. Returns `None` if there is no such member.
    pub fn read_prefix(&self, file: &ArchiveFile<'_>, name: &str, len: usize) -> Option<Result<FilePrefix>> {
        let block_index = self.find_block(name)?;
        let member = Member {
            file,
            name,
            header: &self.header,
            block: &self.block_table[block_index],
            offset_high: self.hi_block_table.get(block_index).map_or(0, |&high| high.into()),
            has_64_bit_offsets: !self.hi_block_table.is_empty(),
        };
        Some(member.read_prefix(len))
    }

    /// Returns a name for every member, with forward slashes.
    ///
    /// Names come from the lists that the archive contains. Other members are put in [`UNNAMED_FOLDER`].
    pub fn names(&self, file: &ArchiveFile<'_>) -> Vec<String> {
        let mut names = Vec::new();
        let mut named_blocks = BTreeSet::new();
        // Probing a full table is slow, so a name is looked up only if its hash is in the table, and only once.
        let mut unmatched_hashes: BTreeSet<_> = self.hash_table.iter().map(|entry| entry.name).collect();
        let listfile = self.read_or_empty(file, "(listfile)");
        let import_list = self.read_or_empty(file, "war3map.imp");
        for name in candidate_names(&listfile, &import_list) {
            if is_safe_name(&name)
                && unmatched_hashes.remove(&NameHash::of(&name))
                && let Some(block) = self.find_block(&name)
                && !self.is_delete_marker(block)
                && named_blocks.insert(block)
            {
                names.push(name);
            }
        }

        let referenced_blocks: BTreeSet<_> = self.hash_table.iter().map(HashEntry::block_index).collect();
        for block in 0..self.block_table.len() {
            if referenced_blocks.contains(&block) && !named_blocks.contains(&block) {
                let name = format!("{UNNAMED_FOLDER}{block:05}");
                if self.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// Reads a whole member, or returns no bytes if it is missing or damaged.
    fn read_or_empty(&self, file: &ArchiveFile<'_>, name: &str) -> Vec<u8> {
        self.read_prefix(file, name, usize::MAX).and_then(Result::ok).unwrap_or_default().bytes
    }
}

/// Returns the names that a `(listfile)` and a map's import list suggest, with forward slashes.
fn candidate_names(listfile: &[u8], import_list: &[u8]) -> impl Iterator<Item = String> {
    let listed = listfile.split(|byte| b"\r\n;".contains(byte)).map(legacy_name);
    // An import is a flag byte and a NUL-terminated name. The flag may itself be 0, so both readings are tried, each
    // with and without the editor's default folder.
    let entries = import_list.get(IMPORT_LIST_HEADER_BYTES..).unwrap_or_default().split(|&byte| byte == 0);
    let imported = entries
        .flat_map(|entry| [entry, entry.get(1..).unwrap_or_default()])
        .map(legacy_name)
        .flat_map(|name| [format!("war3mapImported/{name}"), name]);
    listed.chain(imported).map(|name| name.replace('\\', "/"))
}

/// A member that is being read.
struct Member<'a, 'file> {
    file: &'a ArchiveFile<'file>,
    name: &'a str,
    header: &'a Header,
    block: &'a BlockEntry,
    /// The upper bits of the block's offset.
    offset_high: u32,
    /// Whether offsets carry into the upper bits instead of wrapping around.
    has_64_bit_offsets: bool,
}

/// Where a member's sectors are, and how to decrypt them.
struct SectorTable {
    /// The offset of each sector in the block, followed by the end of the last one.
    offsets: Vec<u32>,
    /// The key of the first sector. It rises by one with each sector.
    key: u32,
}

impl Member<'_, '_> {
    fn read_prefix(&self, len: usize) -> Result<FilePrefix> {
        let file_len = limits::FILE_BYTES.check(self.block.file_size as usize)?;
        let sector_size = if self.has(BlockFlags::SINGLE_UNIT) { file_len.max(1) } else { self.header.sector_size };
        let table = self.sector_table(file_len, sector_size)?;
        let mut bytes = Vec::new();
        for sector in 0..file_len.min(len).div_ceil(sector_size) {
            bytes.extend(self.read_sector(&table, sector, sector_size.min(file_len - bytes.len()))?);
        }
        Ok(FilePrefix { bytes, file_len })
    }

    fn has(&self, flag: BlockFlags) -> bool {
        self.block.flags.contains(flag)
    }

    fn is_compressed(&self) -> bool {
        self.has(BlockFlags::IMPLODE) || self.has(BlockFlags::COMPRESS)
    }

    /// Reads stored bytes, at an offset from the start of the block.
    fn read_raw(&self, offset: u32, len: usize) -> Result<Vec<u8>> {
        let (low, carry) = self.block.offset.overflowing_add(offset);
        let high = self.offset_high + u32::from(carry && self.has_64_bit_offsets);
        self.file.bytes(Offset { low, high }.in_file(self.header.offset), len)
    }

    /// Derives the encryption key from the last component of the member's name.
    fn key_from_name(&self) -> u32 {
        let file_name = self.name.rsplit(['/', '\\']).next().unwrap_or(self.name);
        let key = hash_string(file_name.as_bytes(), HashType::FileKey);
        if self.has(BlockFlags::FIX_KEY) { key.wrapping_add(self.block.offset) ^ self.block.file_size } else { key }
    }

    /// Reads the sector offset table, or computes it for a member that does not store one.
    fn sector_table(&self, file_len: usize, sector_size: usize) -> Result<SectorTable> {
        let sector_count = file_len.div_ceil(sector_size);
        let mut key = self.key_from_name();
        if !self.is_compressed() {
            let offsets = (0..=sector_count).map(|sector| (sector * sector_size).min(file_len) as u32).collect();
            return Ok(SectorTable { offsets, key });
        }
        if self.has(BlockFlags::SINGLE_UNIT) {
            return Ok(SectorTable { offsets: vec![0, self.block.compressed_size], key });
        }

        let table_bytes = 4 * (sector_count + 1);
        let mut table = self.read_raw(0, table_bytes)?;
        if self.has(BlockFlags::ENCRYPTED) {
            // Without the real name, the key is recovered from the first offset, which is the size of the table.
            if self.name.starts_with(UNNAMED_FOLDER)
                && let Some(table_key) = recover_key(&table, table_bytes as u32, sector_size as u32)
            {
                key = table_key.wrapping_add(1);
            }
            decrypt(&mut table, key.wrapping_sub(1));
        }
        Ok(SectorTable { offsets: le_words(&table), key })
    }

    /// Reads, decrypts and decompresses a sector that must yield `size` bytes.
    fn read_sector(&self, table: &SectorTable, sector: usize, size: usize) -> Result<Vec<u8>> {
        let damaged = || Error::malformed(format!("sector {sector} of this member is damaged"));
        let Some(&[start, end]) = table.offsets.get(sector..sector + 2) else { return Err(damaged()) };
        // No compression method enlarges data by this much.
        let max_stored_size = 2 * size + 64;
        if end < start || (end - start) as usize > max_stored_size {
            return Err(damaged());
        }
        let mut data = self.read_raw(start, (end - start) as usize)?;
        if self.has(BlockFlags::ENCRYPTED) {
            decrypt(&mut data, table.key.wrapping_add(sector as u32));
        }
        // A sector that compression would not shrink is stored as it is.
        if self.is_compressed() && data.len() != size {
            data = self.decompress(&data, size).ok_or_else(damaged)?;
        }
        if data.len() == size { Ok(data) } else { Err(damaged()) }
    }

    /// Decompresses a sector to at most `size` bytes. Returns `None` for damaged data or an unknown method.
    fn decompress(&self, data: &[u8], size: usize) -> Option<Vec<u8>> {
        let (&method, stream) =
            if self.has(BlockFlags::COMPRESS) { data.split_first()? } else { (&COMPRESSION_PKWARE, data) };
        match method {
            COMPRESSION_ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size).ok(),
            COMPRESSION_PKWARE => read_at_most(explode::ExplodeReader::new(stream), size),
            COMPRESSION_BZIP2 => read_at_most(bzip2::read::BzDecoder::new(stream), size),
            _ => None,
        }
    }
}

fn read_at_most(reader: impl Read, len: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(len as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
