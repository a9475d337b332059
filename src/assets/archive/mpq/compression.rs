//! The compression methods of an MPQ archive's sectors.

use std::io::Read;

use crate::scene::{Error, Result};

// The first byte of a sector has a bit for each method that was applied. LZMA is the exception.
const ZLIB: u8 = 0x02;
pub const PKWARE: u8 = 0x08;
const BZIP2: u8 = 0x10;
const LZMA: u8 = 0x12;
const SPARSE: u8 = 0x20;
const HUFFMAN: u8 = 0x01;
const ADPCM_MONO: u8 = 0x40;
const ADPCM_STEREO: u8 = 0x80;

/// Decompresses a sector to at most `size` bytes. Returns `None` for damaged data, and fails for a method that is real but
/// not supported.
pub fn decompress(method: u8, stream: &[u8], size: usize) -> Result<Option<Vec<u8>>> {
    let name = match method {
        ZLIB => return Ok(miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, size).ok()),
        PKWARE => return Ok(read_at_most(explode::ExplodeReader::new(stream), size)),
        BZIP2 => return Ok(read_at_most(bzip2::read::BzDecoder::new(stream), size)),
        LZMA => "lzma",
        HUFFMAN => "huffman",
        _ if [0, ZLIB, BZIP2].contains(&(method ^ SPARSE)) => "sparse",
        _ if [ADPCM_MONO, ADPCM_STEREO].contains(&(method & !(HUFFMAN | PKWARE))) => "adpcm",
        _ => return Ok(None),
    };
    Err(Error::unsupported(format!("the compression method {name} is not supported: pack this member with zlib")))
}

fn read_at_most(reader: impl Read, len: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(len as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
