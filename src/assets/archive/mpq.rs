//! MPQ archives, which Warcraft III maps also are. Read by offset, and tolerant of "protected" maps,
//! which falsify every field that the game does not need.

use std::collections::BTreeSet;
use std::io::Read;

use super::mpq_cipher::{self as cipher, HashKind, hash};
use super::{ArchiveFile, is_safe_name};
use crate::assets::FilePrefix;
use crate::assets::text::legacy_name;
use crate::scene::{Error, Result, limits};

pub const EXTENSIONS: &[&str] = &["mpq", "w3x", "w3m", "w3n"];

const SIGNATURE: &[u8] = b"MPQ\x1a";
const MAP_SIGNATURE: &[u8] = b"HM3W";
const HEADER_ALIGNMENT: usize = 512;
/// A map's own header is one such step, and an installer's is a few thousand.
const SEARCHED_BYTES: usize = 8 << 20;

const IMPLODED: u32 = 0x100;
const COMPRESSED: u32 = 0x200;
const ENCRYPTED: u32 = 0x1_0000;
const ADJUSTED_KEY: u32 = 0x2_0000;
const SINGLE_UNIT: u32 = 0x100_0000;
const DELETED: u32 = 0x200_0000;
const EXISTS: u32 = 0x8000_0000;
const NEVER_USED: u32 = u32::MAX;

/// Members whose names the archive does not list go by their numbers, in this folder.
pub const UNNAMED: &str = "unnamed/";

pub fn has_signature(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE) || head.starts_with(MAP_SIGNATURE)
}

#[derive(Default)]
pub struct Index {
    start: u32,
    sector: usize,
    /// Two hashes of the name, the locale, and the block.
    slots: Vec<[u32; 4]>,
    /// Offset, packed size, size and flags.
    blocks: Vec<[u32; 4]>,
    /// In an archive of over 4 GiB, the upper bits of each block's offset.
    upper_offsets: Vec<u16>,
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// What a slot holds in place of the name.
fn name_hashes(name: &[u8]) -> [u32; 2] {
    [hash(name, HashKind::First), hash(name, HashKind::Second)]
}

impl Index {
    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn read(source: &ArchiveFile<'_>) -> Result<Self> {
        let mut places = (0..SEARCHED_BYTES as u32)
            .step_by(HEADER_ALIGNMENT)
            .map_while(|at| Some((at, source.bytes(at.into(), 32).ok().filter(|bytes| bytes.len() == 32)?)));
        let (start, header) = places
            .find(|(_, bytes)| bytes.starts_with(SIGNATURE))
            .ok_or_else(|| Error::unsupported("not a folder, an archive or a map"))?;
        let header = words(&header);
        let index = Self { start, sector: 512 << (header[3] >> 16 & 255).min(20), ..Self::default() };
        // Protected maps lie about their version, and only a large file needs the later fields.
        let is_large = header[3] & 0xffff > 0 && !source.bytes(u32::MAX.into(), 1)?.is_empty();
        let more = if is_large { words(&index.bytes(source, [32, 0], 12)?) } else { Vec::new() };
        let [list_low, list_high, upper] = more.try_into().unwrap_or([0; 3]);
        let table = |offset: [u32; 2], count: u32, name: &[u8]| {
            let mut bytes = index.bytes(source, offset, (count as usize).min(limits::MEMBERS.max) * 16)?;
            cipher::decrypt(&mut bytes, hash(name, HashKind::Key));
            Ok::<_, Error>(words(&bytes).as_chunks().0.to_vec())
        };
        let slots = table([header[4], upper & 0xffff], header[6], b"(hash table)")?;
        let blocks = table([header[5], upper >> 16], header[7], b"(block table)")?;
        if slots.is_empty() || blocks.is_empty() {
            return Err(Error::malformed("the archive is cut short: its tables lie beyond its end"));
        }
        let listed = if (list_low, list_high) == (0, 0) { 0 } else { blocks.len() };
        let upper_offsets = index
            .bytes(source, [list_low, list_high], 2 * listed)?
            .as_chunks()
            .0
            .iter()
            .map(|&bits| u16::from_le_bytes(bits))
            .collect();
        Ok(Self { slots, blocks, upper_offsets, ..index })
    }

    /// The offset is its lower and upper word.
    fn bytes(&self, source: &ArchiveFile<'_>, [low, high]: [u32; 2], length: usize) -> Result<Vec<u8>> {
        source.bytes(u64::from(high) << 32 | u64::from(self.start.wrapping_add(low)), length)
    }

    fn block_named(&self, name: &str) -> Option<usize> {
        let usable = |block: &usize| self.blocks.get(*block).is_some_and(|block| block[3] & EXISTS != 0);
        let by_hash = |name: &[u8]| {
            let first = hash(name, HashKind::Slot) as usize;
            let wanted = name_hashes(name);
            let probes = (0..self.slots.len()).map(|i| self.slots[(first % self.slots.len() + i) % self.slots.len()]);
            probes
                .take_while(|slot| slot[3] != NEVER_USED)
                .filter(|slot| slot[..2] == wanted)
                .map(|slot| slot[3] as usize & 0x0fff_ffff)
                .find(usable)
        };
        by_hash(name.as_bytes()).or_else(|| name.strip_prefix(UNNAMED)?.split('.').next()?.parse().ok().filter(usable))
    }

    pub fn has(&self, name: &str) -> bool {
        self.block_named(name).is_some_and(|block| self.blocks[block][3] & DELETED == 0)
    }

    /// Whether this patch removes the member from the archives below it.
    pub fn deletes(&self, name: &str) -> bool {
        self.block_named(name).is_some_and(|block| self.blocks[block][3] & DELETED != 0)
    }

    pub fn member(&self, source: &ArchiveFile<'_>, name: &str, most: usize) -> Option<Result<FilePrefix>> {
        let block = self.block_named(name)?;
        Some(
            self.unpack(source, name, block, most)
                .map(|bytes| FilePrefix { bytes, file_len: self.blocks[block][2] as usize }),
        )
    }

    fn unpack(&self, source: &ArchiveFile<'_>, name: &str, block: usize, most: usize) -> Result<Vec<u8>> {
        let [offset, packed, size, flags] = self.blocks[block];
        let upper = self.upper_offsets.get(block).map_or(0, |&upper| upper.into());
        let bytes = |from: u32, length: usize| {
            let (low, carry) = offset.overflowing_add(from);
            self.bytes(source, [low, upper + u32::from(carry && !self.upper_offsets.is_empty())], length)
        };
        let size = limits::FILE_BYTES.check(size as usize)?;
        let is_packed = flags & (IMPLODED | COMPRESSED) != 0;
        let sector = if flags & SINGLE_UNIT != 0 { size.max(1) } else { self.sector };
        let sectors = size.div_ceil(sector);
        let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let mut key = hash(file_name.as_bytes(), HashKind::Key);
        key = if flags & ADJUSTED_KEY != 0 { key.wrapping_add(offset) ^ size as u32 } else { key };

        let starts = if is_packed && flags & SINGLE_UNIT == 0 {
            let mut table = bytes(0, 4 * (sectors + 1))?;
            if flags & ENCRYPTED != 0 {
                // Without its name, a member's key follows from the table's known first word.
                let recovered = name
                    .starts_with(UNNAMED)
                    .then(|| cipher::recover_key(&table, 4 * (sectors as u32 + 1), sector as u32))
                    .flatten();
                key = recovered.map_or(key, |table_key| table_key.wrapping_add(1));
                cipher::decrypt(&mut table, key.wrapping_sub(1));
            }
            words(&table)
        } else {
            (0..=sectors).map(|i| if is_packed { i as u32 * packed } else { (i * sector).min(size) as u32 }).collect()
        };
        let mut out = Vec::new();
        for i in 0..sectors.min(most.div_ceil(sector)) {
            let wanted = sector.min(size - out.len());
            let damaged = || Error::malformed(format!("sector {i} of this member is damaged"));
            let length = starts
                .get(i + 1)
                .and_then(|end| end.checked_sub(starts[i]))
                .filter(|&length| length as usize <= 2 * wanted + 64)
                .ok_or_else(damaged)?;
            let mut data = bytes(starts[i], length as usize)?;
            if flags & ENCRYPTED != 0 {
                cipher::decrypt(&mut data, key.wrapping_add(i as u32));
            }
            let data = if is_packed && data.len() != wanted {
                unpack(&data, flags & COMPRESSED != 0, wanted)
            } else {
                Some(data)
            };
            out.extend(data.filter(|data| data.len() == wanted).ok_or_else(damaged)?);
        }
        Ok(out)
    }

    /// A name for every member, with forward slashes: from the archive's own lists, or by number.
    pub fn names(&self, source: &ArchiveFile<'_>) -> Vec<String> {
        let list = |name| self.member(source, name, usize::MAX).and_then(Result::ok).unwrap_or_default().bytes;
        let listed = list("(listfile)");
        let imported = list("war3map.imp");
        let imports = imported
            .get(8..)
            .unwrap_or_default()
            .split(|&byte| byte == 0)
            .flat_map(|entry| [entry, entry.get(1..).unwrap_or_default()]);
        let imports = imports.map(legacy_name).flat_map(|name| [format!("war3mapImported/{name}"), name]);
        let known = listed
            .split(|byte| b"\r\n;".contains(byte))
            .map(legacy_name)
            .chain(imports)
            .map(|name| name.replace('\\', "/"));
        let mut named = BTreeSet::new();
        // A search of a full table is slow, so each name that is there gets one, and no other does.
        let mut unseen = BTreeSet::from_iter(self.slots.iter().map(|slot| [slot[0], slot[1]]));
        let mut names: Vec<String> = known
            .filter(|name| is_safe_name(name) && unseen.remove(&name_hashes(name.as_bytes())) && self.has(name))
            .filter(|name| self.block_named(name).is_some_and(|block| named.insert(block)))
            .collect();
        let in_use: BTreeSet<_> = self.slots.iter().map(|slot| slot[3] as usize & 0x0fff_ffff).collect();
        let unnamed = (0..self.blocks.len()).filter(|block| in_use.contains(block) && !named.contains(block));
        names.extend(unnamed.map(|block| format!("{UNNAMED}{block:05}")).filter(|name| self.has(name)));
        names
    }
}

fn unpack(data: &[u8], names_its_method: bool, size: usize) -> Option<Vec<u8>> {
    let limited = |reader: &mut dyn Read| {
        let mut out = Vec::new();
        reader.take(size as u64).read_to_end(&mut out).ok().map(|_| out)
    };
    match if names_its_method { data.split_first()? } else { (&0x08, data) } {
        (0x02, stream) => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size).ok(),
        (0x08, stream) => limited(&mut explode::ExplodeReader::new(stream)),
        (0x10, stream) => limited(&mut bzip2::read::BzDecoder::new(stream)),
        _ => None,
    }
}
