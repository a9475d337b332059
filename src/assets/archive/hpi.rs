//! Total Annihilation's archives (HPI, UFO, CCX and GP3), and the second version that Kingdoms uses.

use std::collections::{BTreeMap, BTreeSet};

use super::{ArchiveFile, hpi_chunk, is_safe_name};
use crate::assets::FilePrefix;
use crate::assets::text::windows_name;
use crate::scene::{Error, Location, Result, limits};

pub const EXTENSIONS: &[&str] = &["hpi", "ufo", "ccx", "gp3"];

const SIGNATURE: &[u8] = b"HAPI";
const FIRST_VERSION: usize = 0x1_0000;
const KINGDOMS_VERSION: usize = 0x2_0000;
const HEADER_BYTES: usize = 20;
const CHUNK_BYTES: usize = 1 << 16;

pub fn has_signature(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE) && !is_saved_game(head)
}

fn is_saved_game(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"BANK")
}

#[derive(Default)]
pub struct Index {
    /// What scrambles every byte after the header, together with its offset.
    key: Option<u8>,
    /// By path in upper case.
    members: BTreeMap<String, Member>,
}

struct Member {
    name: String,
    offset: usize,
    size: usize,
    packing: Packing,
}

enum Packing {
    Stored,
    /// A table of lengths, and then a chunk for each 64 KiB.
    Chunks,
    /// One chunk of this length.
    Whole(usize),
}

/// The directory's bytes.
struct Block(Vec<u8>);

impl Block {
    fn beyond(offset: usize) -> Error {
        Error::malformed("the archive is damaged or cut short: its directory leads beyond its end")
            .at(Location::Byte(offset))
    }

    fn words<const N: usize>(&self, offset: usize) -> Result<[usize; N]> {
        let words = self.0.get(offset..).unwrap_or_default().as_chunks().0.first_chunk::<N>();
        Ok(words.ok_or_else(|| Self::beyond(offset))?.map(|word| u32::from_le_bytes(word) as usize))
    }

    fn byte(&self, offset: usize) -> Result<u8> {
        self.0.get(offset).copied().ok_or_else(|| Self::beyond(offset))
    }

    /// The name at `offset`, below `folder`.
    fn path(&self, folder: &str, offset: usize) -> Result<String> {
        self.byte(offset)?;
        let name = self.0[offset..].split(|&byte| byte == 0).next().unwrap_or_default();
        limits::NAME_BYTES.check(folder.len() + name.len()).map_err(|error| error.at(Location::Byte(offset)))?;
        Ok(format!("{folder}{}", windows_name(name).replace('\\', "/")))
    }
}

/// Directories that wait to be read. One that leads back to itself is read once.
#[derive(Default)]
struct Walk {
    waiting: Vec<(usize, String)>,
    visited: BTreeSet<usize>,
    entries: usize,
    name_bytes: usize,
}

impl Walk {
    fn enter(&mut self, offset: usize, path: &str) {
        if self.visited.insert(offset) {
            self.waiting.push((offset, if path.is_empty() { String::new() } else { format!("{path}/") }));
        }
    }

    /// Folders may share their lists, so the directory's size does not bound the names.
    fn counted(&mut self, name: String) -> Result<String> {
        self.name_bytes = limits::ARCHIVE_NAMES.check(self.name_bytes + name.len())?;
        Ok(name)
    }

    /// The offsets of `count` records.
    fn records(&mut self, first: usize, count: usize, length: usize) -> Result<impl Iterator<Item = usize> + use<>> {
        self.entries = limits::MEMBERS.check(self.entries.saturating_add(count))?;
        Ok((0..count).map(move |i| first + i * length))
    }
}

impl Index {
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn read(source: &ArchiveFile<'_>) -> Result<Self> {
        let header = Block(source.bytes(0, 32)?);
        if !has_signature(&header.0) {
            let what = if is_saved_game(&header.0) { "this is a saved game" } else { "it does not start with HAPI" };
            return Err(Error::malformed(format!("not an HPI archive: {what}")));
        }
        match header.words(4)? {
            [FIRST_VERSION] => Self::first_version(source, header.words(8)?),
            [KINGDOMS_VERSION] => Self::kingdoms_version(source, header.words(8)?),
            [other] => Err(Error::malformed(format!("HPI version {other:#x} is unknown")).at(Location::Byte(4))),
        }
    }

    fn first_version(source: &ArchiveFile<'_>, [end, key, root]: [usize; 3]) -> Result<Self> {
        let key = Some(key as u8).filter(|key| !matches!(key, 0 | 255)).map(|key| key.rotate_left(2));
        let mut index = Self { key, ..Self::default() };
        let mut walk = Walk::default();
        let rest = index.bytes(source, HEADER_BYTES, limits::FILE_BYTES.check(end)?.saturating_sub(HEADER_BYTES))?;
        let directory = Block([vec![0; HEADER_BYTES], rest].concat());
        walk.enter(root, "");
        while let Some((offset, folder)) = walk.waiting.pop() {
            let [count, first] = directory.words(offset)?;
            for entry in walk.records(first, count, 9)? {
                let [name, record] = directory.words(entry)?;
                let name = walk.counted(directory.path(&folder, name)?)?;
                if directory.byte(entry + 8)? & 1 != 0 {
                    walk.enter(record, &name);
                } else {
                    let [offset, size] = directory.words(record)?;
                    let packing = if directory.byte(record + 8)? == 0 { Packing::Stored } else { Packing::Chunks };
                    index.add(Member { name, offset, size, packing });
                }
            }
        }
        Ok(index)
    }

    fn kingdoms_version(source: &ArchiveFile<'_>, [at, length, names_at, names_length]: [usize; 4]) -> Result<Self> {
        let mut index = Self::default();
        let mut walk = Walk::default();
        let block = |offset: usize, length: usize| {
            let bytes = source.bytes(offset as u64, limits::FILE_BYTES.check(length)?)?;
            if bytes.starts_with(hpi_chunk::SIGNATURE) {
                hpi_chunk::unpack(bytes, limits::FILE_BYTES.max).map_err(|error| error.at(Location::Byte(offset)))
            } else {
                Ok(bytes)
            }
        };
        let directory = Block(block(at, length)?);
        let names = Block(block(names_at, names_length)?);
        walk.enter(0, "");
        while let Some((offset, folder)) = walk.waiting.pop() {
            let [_, first_folder, folders, first_file, files] = directory.words(offset)?;
            for record in walk.records(first_folder, folders, 20)? {
                let [name] = directory.words(record)?;
                let name = walk.counted(names.path(&folder, name)?)?;
                walk.enter(record, &name);
            }
            for record in walk.records(first_file, files, 24)? {
                let [name, offset, size, packed] = directory.words(record)?;
                let packing = if packed == 0 { Packing::Stored } else { Packing::Whole(packed) };
                index.add(Member { name: walk.counted(names.path(&folder, name)?)?, offset, size, packing });
            }
        }
        Ok(index)
    }

    fn add(&mut self, member: Member) {
        if is_safe_name(&member.name) {
            self.members.entry(member.name.to_uppercase()).or_insert(member);
        }
    }

    fn bytes(&self, source: &ArchiveFile<'_>, offset: usize, length: usize) -> Result<Vec<u8>> {
        let mut bytes = source.bytes(offset as u64, length)?;
        if let Some(key) = self.key {
            bytes.iter_mut().zip(offset..).for_each(|(byte, position)| *byte ^= position as u8 ^ key);
        }
        Ok(bytes)
    }

    pub fn stored_name(&self, name: &str) -> Option<&str> {
        self.members.get(&name.to_uppercase()).map(|member| &*member.name)
    }

    pub fn names(&self) -> Vec<String> {
        self.members.values().map(|member| member.name.clone()).collect()
    }

    pub fn member(&self, source: &ArchiveFile<'_>, name: &str, most: usize) -> Option<Result<FilePrefix>> {
        let member = self.members.get(&name.to_uppercase())?;
        Some(self.unpack(source, member, most).map(|bytes| FilePrefix { bytes, file_len: member.size }))
    }

    fn unpack(&self, source: &ArchiveFile<'_>, member: &Member, most: usize) -> Result<Vec<u8>> {
        let size = limits::FILE_BYTES.check(member.size)?;
        let exactly = |offset: usize, length: usize| {
            let bytes = self.bytes(source, offset, limits::FILE_BYTES.check(length)?)?;
            let cut =
                || Error::malformed(format!("the archive is cut short: this member has data at its byte {offset}"));
            if bytes.len() == length { Ok(bytes) } else { Err(cut()) }
        };
        let chunk = |offset: usize, length: usize, wanted: usize| {
            let unpacked = hpi_chunk::unpack(exactly(offset, length)?, wanted).and_then(|bytes| {
                if bytes.len() == wanted { Ok(bytes) } else { Err(Error::malformed("it unpacks to too few bytes")) }
            });
            unpacked.map_err(|error| error.context(format!("the chunk at byte {offset} of the archive is damaged")))
        };
        match member.packing {
            Packing::Stored => exactly(member.offset, size.min(most)),
            Packing::Whole(length) => chunk(member.offset, length, size),
            Packing::Chunks => {
                let lengths = exactly(member.offset, 4 * size.div_ceil(CHUNK_BYTES))?;
                let mut out = Vec::new();
                let mut offset = member.offset + lengths.len();
                for length in lengths.as_chunks().0.iter().take(most.div_ceil(CHUNK_BYTES)) {
                    let length = u32::from_le_bytes(*length) as usize;
                    out.extend(chunk(offset, length, CHUNK_BYTES.min(size - out.len()))?);
                    offset += length;
                }
                Ok(out)
            }
        }
    }
}
