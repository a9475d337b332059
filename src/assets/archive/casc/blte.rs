//! BLTE, the packed form of every file: a table of chunks, each of which is stored, compressed or encrypted.

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use zlib_rs::{InflateConfig, ReturnCode};

use crate::assets::FilePrefix;
use crate::assets::reader::Reader;
use crate::scene::{Error, Result, limits, memory};

const SIGNATURE: [u8; 4] = *b"BLTE";
const HEADER_BYTES: usize = 8;
const CHUNK_RECORD_BYTES: usize = 24;
/// No zlib stream unpacks to more than this many times its size.
const MAX_RATIO: usize = 1032;

struct Chunk {
    packed_len: usize,
    len: usize,
}

/// Unpacks the chunks that hold the first `wanted` bytes. `read` gives the bytes at an offset in the packed file.
pub fn unpack(read: impl Fn(usize, usize) -> Result<Vec<u8>>, packed_len: usize, wanted: usize) -> Result<FilePrefix> {
    let read_exactly = |offset: usize, len: usize| {
        let bytes = if offset.saturating_add(len) <= packed_len { read(offset, len)? } else { Vec::new() };
        if bytes.len() == len { Ok(bytes) } else { Err(Error::malformed("the packed file is cut short")) }
    };
    limits::FILE_BYTES.check(packed_len)?;
    let header = read_exactly(0, HEADER_BYTES)?;
    let mut fields = Reader::new(&header);
    if fields.array()? != SIGNATURE {
        return Err(Error::malformed("the packed file is damaged: it does not start with BLTE"));
    }
    let mut offset = fields.u32_be()? as usize;
    if offset == 0 {
        let packed = read_exactly(HEADER_BYTES, packed_len - HEADER_BYTES)?;
        let bytes = match body_of(&packed)? {
            Body::Stored(bytes) => bytes.to_vec(),
            Body::Zlib(stream) => {
                decompress_to_vec_zlib_with_limit(stream, limits::FILE_BYTES.max).map_err(|_| damaged())?
            }
        };
        return Ok(FilePrefix { file_len: bytes.len(), bytes });
    }

    let chunks = parse_table(&read_exactly(HEADER_BYTES, offset.saturating_sub(HEADER_BYTES))?)?;
    let file_len = limits::FILE_BYTES.check(chunks.iter().map(|chunk| chunk.len).sum())?;
    let mut prefix_len = 0;
    let needed = chunks.iter().take_while(|chunk| {
        let is_needed = prefix_len < wanted;
        prefix_len += if is_needed { chunk.len } else { 0 };
        is_needed
    });
    let needed = Vec::from_iter(needed);
    if prefix_len / MAX_RATIO > packed_len {
        return Err(damaged());
    }
    let _reservation = memory::reserve(prefix_len, "the file")?;
    let mut bytes = vec![0; prefix_len];
    let mut rest = &mut bytes[..];
    for chunk in needed {
        let output = rest.split_off_mut(..chunk.len).ok_or_else(damaged)?;
        unpack_chunk(&read_exactly(offset, chunk.packed_len)?, output)?;
        offset += chunk.packed_len;
    }
    Ok(FilePrefix { bytes, file_len })
}

fn parse_table(table: &[u8]) -> Result<Vec<Chunk>> {
    let mut reader = Reader::new(table);
    let [form, count @ ..]: [u8; 4] = reader.array()?;
    if form != 0x0f {
        return Err(Error::unsupported(format!("the form {form:#04x} of a table of chunks is not supported")));
    }
    let count = u32::from_be_bytes([0, count[0], count[1], count[2]]) as usize;
    let to_chunk =
        |mut record: Reader<'_>| Ok(Chunk { packed_len: record.u32_be()? as usize, len: record.u32_be()? as usize });
    reader.records(count, CHUNK_RECORD_BYTES)?.map(to_chunk).collect()
}

enum Body<'a> {
    Stored(&'a [u8]),
    Zlib(&'a [u8]),
}

/// Reads the mode that a chunk starts with.
fn body_of(chunk: &[u8]) -> Result<Body<'_>> {
    let unsupported = |method: &str| Error::unsupported(format!("the compression method {method} is not supported"));
    match chunk {
        [b'N', bytes @ ..] => Ok(Body::Stored(bytes)),
        [b'Z', stream @ ..] => Ok(Body::Zlib(stream)),
        [b'E', 8, rest @ ..] => {
            let key_name = u64::from_le_bytes(*rest.first_chunk().ok_or_else(damaged)?);
            Err(Error::unsupported(format!(
                "this file is encrypted, with the key {key_name:016X}, as unreleased content is"
            )))
        }
        [b'4', ..] => Err(unsupported("lz4")),
        [b'F', ..] => Err(unsupported("of nested BLTE")),
        _ => Err(damaged()),
    }
}

fn unpack_chunk(chunk: &[u8], output: &mut [u8]) -> Result<()> {
    match body_of(chunk)? {
        Body::Stored(bytes) if bytes.len() == output.len() => output.copy_from_slice(bytes),
        Body::Zlib(stream) if inflate_exactly(stream, output) => {}
        _ => return Err(damaged()),
    }
    Ok(())
}

/// Returns whether a zlib stream is sound and fills `output`.
pub fn inflate_exactly(stream: &[u8], output: &mut [u8]) -> bool {
    let expected_len = output.len();
    let (written, code) = zlib_rs::decompress_slice(output, stream, InflateConfig::default());
    code == ReturnCode::Ok && written.len() == expected_len
}

fn damaged() -> Error {
    Error::malformed("a chunk of the packed file is damaged")
}
