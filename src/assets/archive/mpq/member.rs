//! Reads one member of an MPQ archive, sector by sector.

use super::cipher::{HashType, decrypt, hash_string, recover_key};
use super::compression::{PKWARE, decompress};
use super::tables::{BlockEntry, BlockFlags, Header, Offset, le_words};
use crate::assets::FilePrefix;
use crate::assets::archive::ArchiveFile;
use crate::assets::reader::Reader;
use crate::scene::{Error, Result, limits, memory};

/// A member that is being read.
#[derive(Clone, Copy)]
pub struct Member<'a, 'file> {
    pub file: &'a ArchiveFile<'file>,
    /// The name as it is stored, if that is known.
    pub name: Option<&'a [u8]>,
    pub header: &'a Header,
    pub block: BlockEntry,
    /// The upper bits of the block's offset.
    pub offset_high: u32,
    /// Whether offsets carry into the upper bits instead of wrapping around.
    pub has_64_bit_offsets: bool,
}

/// Where a member's sectors are, and how to decrypt them.
struct SectorTable {
    /// The offset of each sector in the block, followed by the end of the last one.
    offsets: Vec<u32>,
    /// The key of the first sector. It rises by one with each sector.
    key: u32,
}

impl Member<'_, '_> {
    pub fn without(mut self, flag: BlockFlags) -> Self {
        self.block.flags.remove(flag);
        self
    }

    pub fn read_prefix(&self, len: usize) -> Result<FilePrefix> {
        let file_len = limits::FILE_BYTES.check(self.block.file_size as usize)?;
        let sector_size = if self.has(BlockFlags::SINGLE_UNIT) { file_len.max(1) } else { self.header.sector_size };
        let sectors = file_len.min(len).div_ceil(sector_size);
        let _reservation = memory::reserve(file_len.min(sectors * sector_size), "the file")?;
        let table = self.sector_table(file_len, sector_size)?;
        let mut bytes = Vec::new();
        for sector in 0..sectors {
            bytes.extend(self.read_sector(&table, sector, sector_size.min(file_len - bytes.len()))?);
        }
        Ok(FilePrefix { bytes, file_len })
    }

    /// Reads a whole patch file. It is stored like any member, after a record that gives its own size.
    pub fn read_patch(mut self) -> Result<FilePrefix> {
        let record = self.read_raw(0, 12)?;
        let mut fields = Reader::new(&record);
        let record_len = fields.u32()?;
        fields.skip(4)?;
        self.block.file_size = fields.u32()?;
        self.block.compressed_size = self.block.compressed_size.saturating_sub(record_len);
        let (offset, carry) = self.block.offset.overflowing_add(record_len);
        self.block.offset = offset;
        self.offset_high += u32::from(carry && self.has_64_bit_offsets);
        self.read_prefix(usize::MAX)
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
        let file_name = self.name.and_then(|name| name.rsplit(|byte| b"/\\".contains(byte)).next());
        let key = hash_string(file_name.unwrap_or_default(), HashType::FileKey);
        if self.has(BlockFlags::FIX_KEY) { key.wrapping_add(self.block.offset) ^ self.block.file_size } else { key }
    }

    /// Reads the sector offset table, or computes it for a member that does not store one.
    fn sector_table(&self, file_len: usize, sector_size: usize) -> Result<SectorTable> {
        let sector_count = file_len.div_ceil(sector_size);
        let mut key = self.key_from_name();
        if !self.is_compressed() {
            // Without its name, the key of a model is recovered from the tags that it starts with.
            if self.name.is_none() && self.has(BlockFlags::ENCRYPTED) {
                let [signature, first_tag] = [*b"MDLX", *b"VERS"].map(u32::from_le_bytes);
                key = recover_key(&self.read_raw(0, 8)?, signature, |word| word == first_tag).unwrap_or(key);
            }
            let offsets = (0..=sector_count).map(|sector| (sector * sector_size).min(file_len) as u32).collect();
            return Ok(SectorTable { offsets, key });
        }
        if self.has(BlockFlags::SINGLE_UNIT) {
            return Ok(SectorTable { offsets: vec![0, self.block.compressed_size], key });
        }

        let table_bytes = 4 * (sector_count + 1);
        let mut table = self.read_raw(0, table_bytes)?;
        if self.has(BlockFlags::ENCRYPTED) {
            // The first offset is the size of the table, which has one more word if the sectors have checksums.
            let recover =
                |first: u32| recover_key(&table, first, |second| second.wrapping_sub(first) as usize <= sector_size);
            let recovered =
                Vec::from_iter([table_bytes, table_bytes + 4].into_iter().filter_map(|first| recover(first as u32)));
            let name_is_wrong =
                self.name.is_none_or(|name| name.contains(&b'/')) && !recovered.contains(&key.wrapping_sub(1));
            if let Some(table_key) = recovered.first().filter(|_| name_is_wrong) {
                key = table_key.wrapping_add(1);
            }
            decrypt(&mut table, key.wrapping_sub(1));
        }
        Ok(SectorTable { offsets: le_words(&table), key })
    }

    /// Reads, decrypts and decompresses a sector of `size` bytes.
    fn read_sector(&self, table: &SectorTable, sector: usize, size: usize) -> Result<Vec<u8>> {
        let damaged = || Error::malformed(format!("sector {sector} of this member is damaged"));
        let Some(&[start, end]) = table.offsets.get(sector..sector + 2) else { return Err(damaged()) };
        // A protector may put sectors before their table, at offsets that wrap around.
        let stored_size = end.wrapping_sub(start) as usize;
        // No compression method enlarges data by this much.
        if stored_size > 2 * size + 64 {
            return Err(damaged());
        }
        let mut data = self.read_raw(start, stored_size)?;
        if self.has(BlockFlags::ENCRYPTED) {
            decrypt(&mut data, table.key.wrapping_add(sector as u32));
        }
        // A sector that compression would not shrink is stored as it is.
        if data.len() == size {
            return Ok(data);
        }
        let (&method, stream) = match data.split_first() {
            Some(split) if self.has(BlockFlags::COMPRESS) => split,
            Some(_) if self.has(BlockFlags::IMPLODE) => (&PKWARE, &data[..]),
            _ => return Err(damaged()),
        };
        let mut sector = decompress(method, stream, size)?.filter(|sector| !sector.is_empty()).ok_or_else(damaged)?;
        // The game leaves the rest of a sector that unpacks short as zeros.
        sector.resize(size, 0);
        Ok(sector)
    }
}
