//! HPI archives (also named UFO, CCX and GP3): version 1 of Total Annihilation, and version 2 of Kingdoms.

use super::hpi_directory::{self, Block, Member, Members, Storage};
use super::{ArchiveFile, hpi_chunk};
use crate::assets::FilePrefix;
use crate::scene::{Error, Location, Result, limits};

pub const EXTENSIONS: &[&str] = &["hpi", "ufo", "ccx", "gp3"];

const SIGNATURE: &[u8] = b"HAPI";
const VERSION_OFFSET: usize = 4;
const VERSION_1: usize = 0x1_0000;
const VERSION_2: usize = 0x2_0000;
/// What a saved game has in place of the version.
const SAVED_GAME_MARKER: &[u8] = b"BANK";
/// The offset of the header fields that depend on the version.
const FIELDS_OFFSET: usize = 8;
const V1_HEADER_BYTES: usize = 20;
const V2_HEADER_BYTES: usize = 32;
/// The decompressed size of every chunk of a version 1 member but the last.
const CHUNK_BYTES: usize = 1 << 16;

/// Returns whether a file starts like an HPI archive.
pub fn has_signature(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE) && !is_saved_game(head)
}

fn is_saved_game(head: &[u8]) -> bool {
    head.get(VERSION_OFFSET..FIELDS_OFFSET) == Some(SAVED_GAME_MARKER)
}

/// The directory of an HPI archive.
pub struct Index {
    /// The key of an encrypted archive. Each byte after the header is XORed with it and with the byte's offset.
    key: Option<u8>,
    members: Members,
}

impl Index {
    pub fn read(file: &ArchiveFile<'_>) -> Result<Self> {
        let header = Block(file.bytes(0, V2_HEADER_BYTES)?);
        if !has_signature(&header.0) {
            let reason = if is_saved_game(&header.0) { "this is a saved game" } else { "it does not start with HAPI" };
            return Err(Error::unsupported(format!("not an HPI archive: {reason}")));
        }
        let [version] = header.words(VERSION_OFFSET)?;
        match version {
            VERSION_1 => Self::read_v1(file, &header),
            VERSION_2 => Self::read_v2(file, &header),
            _ => {
                let error = Error::unsupported(format!("HPI version {version:#x} is unknown"));
                Err(error.at(Location::Byte(VERSION_OFFSET)))
            }
        }
    }

    fn read_v1(file: &ArchiveFile<'_>, header: &Block) -> Result<Self> {
        let [directory_end, header_key, root_offset] = header.words(FIELDS_OFFSET)?;
        let key = match header_key as u8 {
            0 | 255 => None,
            key => Some(key.rotate_left(2)),
        };
        let directory_bytes = limits::FILE_BYTES.check(directory_end)?.saturating_sub(V1_HEADER_BYTES);
        // Offsets in the directory count from the start of the file, so zeros take the header's place.
        let mut directory = vec![0; V1_HEADER_BYTES];
        directory.extend(read_decrypted(file, key, V1_HEADER_BYTES, directory_bytes)?);
        Ok(Self { key, members: hpi_directory::read_v1(&Block(directory), root_offset)? })
    }

    fn read_v2(file: &ArchiveFile<'_>, header: &Block) -> Result<Self> {
        let [directory_offset, directory_size, names_offset, names_size] = header.words(FIELDS_OFFSET)?;
        let directory = read_v2_block(file, directory_offset, directory_size)?;
        let names = read_v2_block(file, names_offset, names_size)?;
        Ok(Self { key: None, members: hpi_directory::read_v2(&directory, &names)? })
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    /// Returns a member's name in the letter case that the archive stores.
    pub fn stored_name(&self, name: &str) -> Option<&str> {
        self.members.get(&name.to_uppercase()).map(|member| member.name.as_str())
    }

    pub fn names(&self) -> Vec<String> {
        self.members.values().map(|member| member.name.clone()).collect()
    }

    /// Reads at least the first `len` bytes of a member. Returns `None` if there is no such member.
    pub fn read_prefix(&self, file: &ArchiveFile<'_>, name: &str, len: usize) -> Option<Result<FilePrefix>> {
        let member = self.members.get(&name.to_uppercase())?;
        Some(self.read_member(file, member, len).map(|bytes| FilePrefix { bytes, file_len: member.size }))
    }

    fn read_member(&self, file: &ArchiveFile<'_>, member: &Member, len: usize) -> Result<Vec<u8>> {
        let size = limits::FILE_BYTES.check(member.size)?;
        match member.storage {
            Storage::Uncompressed => self.read_exact(file, member.offset, size.min(len)),
            Storage::SingleChunk { compressed_size } => self.read_chunk(file, member.offset, compressed_size, size),
            Storage::Chunked => {
                let size_table = self.read_exact(file, member.offset, 4 * size.div_ceil(CHUNK_BYTES))?;
                let mut offset = member.offset + size_table.len();
                let mut bytes = Vec::new();
                for &entry in size_table.as_chunks().0.iter().take(len.div_ceil(CHUNK_BYTES)) {
                    let compressed_size = u32::from_le_bytes(entry) as usize;
                    bytes.extend(self.read_chunk(
                        file,
                        offset,
                        compressed_size,
                        CHUNK_BYTES.min(size - bytes.len()),
                    )?);
                    offset += compressed_size;
                }
                Ok(bytes)
            }
        }
    }

    /// Reads a chunk that must decompress to `size` bytes.
    fn read_chunk(
        &self,
        file: &ArchiveFile<'_>,
        offset: usize,
        compressed_size: usize,
        size: usize,
    ) -> Result<Vec<u8>> {
        let chunk = self.read_exact(file, offset, compressed_size)?;
        let error = match hpi_chunk::decompress(chunk, size) {
            Ok(bytes) if bytes.len() == size => return Ok(bytes),
            Ok(_) => Error::malformed("it unpacks to too few bytes"),
            Err(error) => error,
        };
        Err(error.context(format!("the chunk at byte {offset} of the archive is damaged")))
    }

    /// Reads and decrypts exactly `len` bytes.
    fn read_exact(&self, file: &ArchiveFile<'_>, offset: usize, len: usize) -> Result<Vec<u8>> {
        let bytes = read_decrypted(file, self.key, offset, limits::FILE_BYTES.check(len)?)?;
        if bytes.len() < len {
            return Err(Error::malformed(format!(
                "the archive is cut short: this member has data at its byte {offset}"
            )));
        }
        Ok(bytes)
    }
}

/// Reads and decrypts `len` bytes, or fewer if the file ends first.
fn read_decrypted(file: &ArchiveFile<'_>, key: Option<u8>, offset: usize, len: usize) -> Result<Vec<u8>> {
    let mut bytes = file.bytes(offset as u64, len)?;
    if let Some(key) = key {
        for (byte, position) in bytes.iter_mut().zip(offset..) {
            *byte ^= position as u8 ^ key;
        }
    }
    Ok(bytes)
}

/// Reads the directory block or the name block of version 2. Each is either plain or one compressed chunk.
fn read_v2_block(file: &ArchiveFile<'_>, offset: usize, size: usize) -> Result<Block> {
    let bytes = file.bytes(offset as u64, limits::FILE_BYTES.check(size)?)?;
    if !bytes.starts_with(hpi_chunk::SIGNATURE) {
        return Ok(Block(bytes));
    }
    hpi_chunk::decompress(bytes, limits::FILE_BYTES.max).map(Block).map_err(|error| error.at(Location::Byte(offset)))
}
