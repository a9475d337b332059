//! One compressed `SQSH` chunk of an HPI archive.

use crate::scene::{Error, Result};

pub const SIGNATURE: &[u8] = b"SQSH";
const HEADER_BYTES: usize = 19;

/// `most` bounds the unpacked length.
pub fn unpack(mut chunk: Vec<u8>, most: usize) -> Result<Vec<u8>> {
    let Some((header, rest)) =
        chunk.split_first_chunk_mut::<HEADER_BYTES>().filter(|(own, _)| own.starts_with(SIGNATURE))
    else {
        return Err(Error::malformed("it does not start with SQSH"));
    };
    let [length, size, sum] = [7, 11, 15].map(|at| u32::from_le_bytes(std::array::from_fn(|i| header[at + i])));
    let payload = rest.get_mut(..length as usize).filter(|_| size as usize <= most);
    let payload = payload.ok_or_else(|| Error::malformed("its lengths are wrong"))?;
    if payload.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into())) != sum {
        return Err(Error::malformed("its checksum is wrong"));
    }
    if header[6] != 0 {
        payload.iter_mut().enumerate().for_each(|(i, byte)| *byte = byte.wrapping_sub(i as u8) ^ i as u8);
    }
    let unpacked = match header[5] {
        0 => Some(payload.to_vec()),
        1 => expand_lz77(payload, size as usize),
        2 => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(payload, size as usize).ok(),
        other => return Err(Error::malformed(format!("compression method {other} is unknown"))),
    };
    unpacked.ok_or_else(|| Error::malformed("it does not unpack to its stated length"))
}

/// A copy names a position in a ring of the last 4 KiB, not a distance. Position 0 ends the chunk.
fn expand_lz77(payload: &[u8], size: usize) -> Option<Vec<u8>> {
    const RING: usize = 4096;
    let mut input = payload.iter().copied();
    let mut out = Vec::new();
    let mut ring = [0; RING];
    let mut emit = |byte: u8, ring: &mut [u8; RING]| {
        out.push(byte);
        ring[out.len() % RING] = byte;
        (out.len() <= size).then_some(())
    };
    'chunk: while let Some(flags) = input.next() {
        for bit in 0..8 {
            let Some(first) = input.next() else { break 'chunk };
            if flags >> bit & 1 == 0 {
                emit(first, &mut ring)?;
                continue;
            }
            let word = usize::from(u16::from_le_bytes([first, input.next()?]));
            if word >> 4 == 0 {
                break 'chunk;
            }
            for position in (word >> 4..).take((word & 15) + 2) {
                emit(ring[position % RING], &mut ring)?;
            }
        }
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_may_overlap_what_it_writes_but_not_pass_the_stated_length() {
        let payload = [0b1100, b'a', b'b', 1 << 4 | 3, 0, 0, 0];
        assert_eq!(expand_lz77(&payload, 7).unwrap(), b"abababa");
        assert!(expand_lz77(&payload, 6).is_none());
    }
}
