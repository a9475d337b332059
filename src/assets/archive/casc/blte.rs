//! BLTE, the packed form of every file: a table of chunks, each of which is stored, compressed or encrypted.

use std::sync::{Mutex, PoisonError};
use std::thread;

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
/// The chunks of a large table are read this many bytes at a time, and unpacked in parallel.
const BATCH_BYTES: usize = 4 << 20;

struct Chunk {
    packed_len: usize,
    len: usize,
}

/// A chunk that has been read, and its part of the unpacked file.
struct ReadChunk<'a> {
    packed: Vec<u8>,
    output: &'a mut [u8],
}

impl ReadChunk<'_> {
    fn unpack(&mut self) -> Result<()> {
        match body_of(&self.packed)? {
            Body::Stored(bytes) if bytes.len() == self.output.len() => self.output.copy_from_slice(bytes),
            Body::Zlib(stream) if inflate_exactly(stream, self.output) => {}
            _ => return Err(damaged()),
        }
        Ok(())
    }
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
    let mut batch = Vec::new();
    let mut batch_bytes = 0;
    for chunk in needed {
        let output = rest.split_off_mut(..chunk.len).ok_or_else(damaged)?;
        batch.push(ReadChunk { packed: read_exactly(offset, chunk.packed_len)?, output });
        offset += chunk.packed_len;
        batch_bytes += chunk.packed_len;
        if batch_bytes >= BATCH_BYTES {
            unpack_in_parallel(std::mem::take(&mut batch))?;
            batch_bytes = 0;
        }
    }
    batch.iter_mut().try_for_each(ReadChunk::unpack)?;
    Ok(FilePrefix { bytes, file_len })
}

/// Unpacks chunks on threads of its own, as many as rayon has.
///
/// The caller is filling a cache entry. If it waited for rayon, it could take up a job that needs the same entry.
fn unpack_in_parallel(mut chunks: Vec<ReadChunk<'_>>) -> Result<()> {
    const MAX_THREADS: usize = 8;
    let threads = rayon::current_num_threads().min(MAX_THREADS).min(chunks.len());
    let queue = Mutex::new(chunks.iter_mut());
    let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || std::iter::from_fn(take).all(|chunk| chunk.unpack().is_ok());
    let all_unpacked = thread::scope(|scope| {
        let others = Vec::from_iter((1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)));
        work() && others.into_iter().all(|other| other.join().unwrap_or(false))
    });
    // Trying again in order gives an error that does not depend on the threads.
    if all_unpacked { Ok(()) } else { chunks.iter_mut().try_for_each(ReadChunk::unpack) }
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

/// Returns whether a zlib stream is sound and fills `output`.
pub fn inflate_exactly(stream: &[u8], output: &mut [u8]) -> bool {
    let expected_len = output.len();
    let (written, code) = zlib_rs::decompress_slice(output, stream, InflateConfig::default());
    code == ReturnCode::Ok && written.len() == expected_len
}

fn damaged() -> Error {
    Error::malformed("a chunk of the packed file is damaged")
}
