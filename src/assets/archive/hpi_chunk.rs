//! The compressed `SQSH` chunks of HPI archives.

use crate::assets::reader::Reader;
use crate::scene::{Error, Result};

pub const SIGNATURE: &[u8] = b"SQSH";
const HEADER_BYTES: usize = 19;

const COMPRESSION_NONE: u8 = 0;
const COMPRESSION_LZ77: u8 = 1;
const COMPRESSION_ZLIB: u8 = 2;

/// The size of the LZ77 ring buffer.
const WINDOW_BYTES: usize = 4096;

/// The header of a chunk.
struct Header {
    compression: u8,
    is_encrypted: bool,
    compressed_size: usize,
    decompressed_size: usize,
    /// The sum of the payload's bytes, before they are decrypted.
    checksum: u32,
}

impl Header {
    fn parse(chunk: &[u8]) -> Result<Self> {
        if chunk.len() < HEADER_BYTES || !chunk.starts_with(SIGNATURE) {
            return Err(Error::malformed("it does not start with SQSH"));
        }
        // One unused byte follows the signature.
        let mut fields = Reader::new(chunk).at(SIGNATURE.len() + 1);
        Ok(Self {
            compression: fields.u8()?,
            is_encrypted: fields.u8()? != 0,
            compressed_size: fields.u32_as_usize()?,
            decompressed_size: fields.u32_as_usize()?,
            checksum: fields.u32()?,
        })
    }
}

/// Verifies, decrypts and decompresses a chunk. It is an error if the chunk declares more than `max_size` bytes.
pub fn decompress(mut chunk: Vec<u8>, max_size: usize) -> Result<Vec<u8>> {
    let header = Header::parse(&chunk)?;
    let size = header.decompressed_size;
    if header.compressed_size > chunk.len() - HEADER_BYTES || size > max_size {
        return Err(Error::malformed("its lengths are wrong"));
    }
    let payload = &mut chunk[HEADER_BYTES..][..header.compressed_size];
    if payload.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into())) != header.checksum {
        return Err(Error::malformed("its checksum is wrong"));
    }
    if header.is_encrypted {
        for (i, byte) in payload.iter_mut().enumerate() {
            *byte = byte.wrapping_sub(i as u8) ^ i as u8;
        }
    }
    let decompressed = match header.compression {
        COMPRESSION_NONE => Some(payload.to_vec()),
        COMPRESSION_LZ77 => decompress_lz77(payload, size),
        COMPRESSION_ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(payload, size).ok(),
        other => return Err(Error::unsupported(format!("compression method {other} is unknown"))),
    };
    decompressed.ok_or_else(|| Error::malformed("it does not unpack to its stated length"))
}

/// Decompresses LZ77 data. Returns `None` if it ends inside a match, or yields more than `max_size` bytes.
///
/// Each bit of a flag byte marks the next item as a literal (0) or a match (1). A match gives a position in a ring
/// buffer of the latest output, not a distance. Position 0 ends the data.
pub fn decompress_lz77(payload: &[u8], max_size: usize) -> Option<Vec<u8>> {
    let mut input = payload.iter().copied();
    let mut output = Vec::new();
    let mut window = [0; WINDOW_BYTES];
    let mut emit = |byte: u8, window: &mut [u8; WINDOW_BYTES]| {
        output.push(byte);
        window[output.len() % WINDOW_BYTES] = byte;
        (output.len() <= max_size).then_some(())
    };
    'data: while let Some(flags) = input.next() {
        for bit in 0..8 {
            let Some(byte) = input.next() else { break 'data };
            if flags >> bit & 1 == 0 {
                emit(byte, &mut window)?;
                continue;
            }
            let token = usize::from(u16::from_le_bytes([byte, input.next()?]));
            let start = token >> 4;
            let len = (token & 0xf) + 2;
            if start == 0 {
                break 'data;
            }
            for position in start..start + len {
                emit(window[position % WINDOW_BYTES], &mut window)?;
            }
        }
    }
    Some(output)
}
