//! The header, hash table and block table of an MPQ archive.
//!
//! "Protected" maps falsify every field that the game does not need, so such fields are ignored.

use bitflags::bitflags;

use super::cipher::{HashType, decrypt, hash_string};
use super::hash_table::HashEntry;
use crate::assets::archive::ArchiveFile;
use crate::assets::reader::Reader;
use crate::scene::{Result, limits};

pub const SIGNATURE: &[u8] = b"MPQ\x1a";

const HEADER_BYTES: usize = 32;
/// The size of the fields that format version 1 adds to the header.
const EXTENDED_HEADER_BYTES: usize = 12;
/// The header starts at a multiple of this.
const HEADER_ALIGNMENT: usize = 512;
/// How far into a file the header is searched for. It is at byte 512 in a map, and megabytes in for an installer.
const MAX_HEADER_OFFSET: u32 = 8 << 20;
const MAX_SECTOR_SIZE_SHIFT: u8 = 20;
/// The size of an entry of the hash table or the block table.
const ENTRY_BYTES: usize = 16;
/// The game multiplies a count by [`ENTRY_BYTES`] in 32 bits, which drops its top four.
const ENTRY_COUNT_MASK: usize = 0x0fff_ffff;

/// An offset from the archive's header.
#[derive(Clone, Copy)]
pub struct Offset {
    pub low: u32,
    /// The upper 32 bits, which are 0 except in an archive of over 4 GiB.
    pub high: u32,
}

impl Offset {
    const fn new(low: u32) -> Self {
        Self { low, high: 0 }
    }

    /// Returns the position in the file. The low word wraps around, as in the game.
    pub fn in_file(self, header_offset: u32) -> u64 {
        u64::from(self.high) << 32 | u64::from(header_offset.wrapping_add(self.low))
    }
}

/// The fields of the archive's header that are needed to read it.
pub struct Header {
    /// The position of the header in the file.
    pub offset: u32,
    /// Whether it states a size that the game accepts. A decoy may not.
    pub has_valid_size: bool,
    pub sector_size: usize,
    hash_table_offset: Offset,
    block_table_offset: Offset,
    pub hash_table_entries: usize,
    block_table_entries: usize,
    hi_block_table_offset: Option<Offset>,
}

impl Header {
    /// Reads each header in the file, in order.
    pub fn find_all(file: &ArchiveFile<'_>) -> impl Iterator<Item = Result<Self>> {
        let read = |offset: u32| {
            let bytes = file.bytes(offset.into(), HEADER_BYTES).ok().filter(|bytes| bytes.len() == HEADER_BYTES)?;
            Some(bytes.starts_with(SIGNATURE).then(|| Self::parse(file, offset, &bytes)))
        };
        (0..MAX_HEADER_OFFSET).step_by(HEADER_ALIGNMENT).map_while(read).flatten()
    }

    fn parse(file: &ArchiveFile<'_>, offset: u32, bytes: &[u8]) -> Result<Self> {
        let has_valid_size = Reader::new(bytes).at(4).u32_as_usize()? >= HEADER_BYTES;
        // Skip the signature, the header size and the archive size.
        let mut fields = Reader::new(bytes).at(12);
        let format_version = fields.u16()?;
        let [sector_size_shift, _] = fields.array()?;
        let mut header = Self {
            offset,
            has_valid_size,
            sector_size: 512 << sector_size_shift.min(MAX_SECTOR_SIZE_SHIFT),
            hash_table_offset: Offset::new(fields.u32()?),
            block_table_offset: Offset::new(fields.u32()?),
            hash_table_entries: fields.u32_as_usize()? & ENTRY_COUNT_MASK,
            block_table_entries: fields.u32_as_usize()?,
            hi_block_table_offset: None,
        };
        // Protected maps lie about their version, and only a file of 4 GiB or more needs the extended header.
        if format_version > 0 && !file.bytes(u32::MAX.into(), 1)?.is_empty() {
            header.read_extension(file)?;
        }
        Ok(header)
    }

    /// Reads the fields that format version 1 adds, if the file has room for them.
    fn read_extension(&mut self, file: &ArchiveFile<'_>) -> Result<()> {
        let bytes = file.bytes(Offset::new(HEADER_BYTES as u32).in_file(self.offset), EXTENDED_HEADER_BYTES)?;
        if bytes.len() < EXTENDED_HEADER_BYTES {
            return Ok(());
        }
        let mut fields = Reader::new(&bytes);
        let hi_block_table = Offset { low: fields.u32()?, high: fields.u32()? };
        if hi_block_table.low != 0 || hi_block_table.high != 0 {
            self.hi_block_table_offset = Some(hi_block_table);
        }
        self.hash_table_offset.high = fields.u16()?.into();
        self.block_table_offset.high = fields.u16()?.into();
        Ok(())
    }

    pub fn read_hash_table(&self, file: &ArchiveFile<'_>) -> Result<Vec<HashEntry>> {
        let words = self.read_table(file, self.hash_table_offset, self.hash_table_entries, b"(hash table)")?;
        let entries = words.as_chunks().0.iter().map(|&[name_a, name_b, locale, block_index]| HashEntry {
            name: [name_a, name_b],
            locale,
            block_index,
        });
        Ok(entries.collect())
    }

    pub fn read_block_table(&self, file: &ArchiveFile<'_>) -> Result<Vec<BlockEntry>> {
        let words = self.read_table(file, self.block_table_offset, self.block_table_entries, b"(block table)")?;
        let entries = words.as_chunks().0.iter().map(|&[offset, compressed_size, file_size, flags]| BlockEntry {
            offset,
            compressed_size,
            file_size,
            flags: BlockFlags::from_bits_retain(flags),
        });
        Ok(entries.collect())
    }

    /// Reads the upper bits of each block's offset. Only an archive of over 4 GiB has them.
    pub fn read_hi_block_table(&self, file: &ArchiveFile<'_>, block_count: usize) -> Result<Vec<u16>> {
        let Some(offset) = self.hi_block_table_offset else { return Ok(Vec::new()) };
        let bytes = file.bytes(offset.in_file(self.offset), 2 * block_count)?;
        Ok(bytes.as_chunks().0.iter().map(|&bits| u16::from_le_bytes(bits)).collect())
    }

    /// Reads and decrypts as much of a table as the file holds.
    fn read_table(&self, file: &ArchiveFile<'_>, offset: Offset, entries: usize, key_name: &[u8]) -> Result<Vec<u32>> {
        let mut bytes = file.bytes(offset.in_file(self.offset), entries.min(limits::MEMBERS.max) * ENTRY_BYTES)?;
        decrypt(&mut bytes, hash_string(key_name, HashType::FileKey));
        Ok(le_words(&bytes))
    }
}

/// An entry of the block table, which says where and how a member is stored.
#[derive(Clone, Copy)]
pub struct BlockEntry {
    /// The low word of the data's offset from the header.
    pub offset: u32,
    pub compressed_size: u32,
    pub file_size: u32,
    pub flags: BlockFlags,
}

bitflags! {
    /// The `MPQ_FILE_` flags of a block.
    #[derive(Clone, Copy)]
    pub struct BlockFlags: u32 {
        /// Sectors are compressed with PKWARE's implode.
        const IMPLODE = 0x100;
        /// Each compressed sector starts with a byte that names its method.
        const COMPRESS = 0x200;
        const ENCRYPTED = 0x1_0000;
        /// The encryption key also depends on the block's offset and size.
        const FIX_KEY = 0x2_0000;
        /// The member holds the changes to its version in an earlier archive.
        const PATCH_FILE = 0x10_0000;
        /// The member is not divided into sectors.
        const SINGLE_UNIT = 0x100_0000;
        /// A patch deletes the member from the archives that it overrides.
        const DELETE_MARKER = 0x200_0000;
        const EXISTS = 0x8000_0000;
    }
}

/// Converts bytes to little-endian words, dropping any remainder.
pub fn le_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
