//! Compresses the rows of a large PNG in bands, on all threads, as one zlib stream.
//!
//! Each band is one deflate block. The bands depend only on the picture's size, so the bytes do not depend on the threads.

use std::io;
use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::write_error;
use crate::common::simd;
use crate::scene::{Frame, Result, Rgba};

const BAND_PIXELS: usize = 1 << 17;
/// The number of bands that are compressed while as many earlier ones are written.
const BANDS_PER_BATCH: usize = 16;
const PAETH_FILTER: u8 = 4;
const ZLIB_HEADER_BYTES: usize = 2;
/// The header of a stored block after its first three bits: a length of 0, and the complement of that.
const EMPTY_STORED_BLOCK: [u8; 4] = [0, 0, 0xff, 0xff];

/// A piece of the zlib stream, which ends at a byte boundary.
struct Band {
    bytes: Vec<u8>,
    checksum: Adler32,
}

/// Passes the stream to `write` in pieces, in order.
pub fn compress(frame: &Frame, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let height = frame.size.height();
    let band_height = BAND_PIXELS.div_ceil(frame.size.width());
    let bands = Vec::from_iter((0..height).step_by(band_height).map(|top| top..height.min(top + band_height)));

    let mut checksum = Adler32::EMPTY;
    let mut write_bands = |bands: Vec<io::Result<Band>>| {
        bands.into_iter().try_for_each(|band| {
            let band = band.map_err(write_error)?;
            checksum = checksum.followed_by(band.checksum);
            write(&band.bytes)
        })
    };
    let mut compressed = Vec::new();
    for batch in bands.chunks(BANDS_PER_BATCH) {
        let earlier = std::mem::take(&mut compressed);
        rayon::in_place_scope(|scope| {
            let bands = batch.par_iter().with_max_len(1).map(|rows| compress_band(frame, rows.clone()));
            scope.spawn(|_| bands.collect_into_vec(&mut compressed));
            write_bands(earlier)
        })?;
    }
    write_bands(compressed)?;
    write(&checksum.to_be_bytes())
}

fn compress_band(frame: &Frame, rows: Range<usize>) -> io::Result<Band> {
    let width = frame.size.width();
    let row = |y: usize| frame.colour[y * width..][..width].as_flattened();
    let above_first = vec![0; size_of::<Rgba>() * width];
    let mut filtered = vec![PAETH_FILTER; 1 + above_first.len()];
    let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(BAND_PIXELS))?;
    for y in rows.clone() {
        let above = y.checked_sub(1).map_or(&*above_first, row);
        dispatch!(simd::level(), simd => filter_row(simd, row(y), above, &mut filtered[1..]));
        compressor.write_data(&filtered)?;
    }

    let mut bytes = compressor.finish()?;
    let trailer = bytes.last_chunk().copied().unwrap_or_default();
    bytes.truncate(bytes.len() - trailer.len());
    if rows.end < frame.size.height() {
        keep_stream_open(&mut bytes);
    }
    if rows.start > 0 {
        bytes.drain(..ZLIB_HEADER_BYTES);
    }
    Ok(Band { bytes, checksum: Adler32::of_trailer(trailer, rows.len() * filtered.len()) })
}

/// Marks a stream's only block as not final, and adds an empty stored block to reach a byte boundary: a sync flush.
///
/// fdeflate's end-of-block code ends in a 1, so the zeros after the last 1 are padding.
fn keep_stream_open(stream: &mut Vec<u8>) {
    const BLOCK_HEADER_BITS: u32 = 3;
    stream[ZLIB_HEADER_BYTES] &= !1;
    if stream.last().is_some_and(|last| last.leading_zeros() < BLOCK_HEADER_BITS) {
        stream.push(0);
    }
    stream.extend(EMPTY_STORED_BLOCK);
}

/// Subtracts the Paeth predictor from each byte. The compiler vectorises it for the instruction set of `_simd`.
#[inline(always)]
fn filter_row(_simd: impl Simd, row: &[u8], above: &[u8], out: &mut [u8]) {
    const PIXEL: usize = size_of::<Rgba>();
    for ((out, &byte), &up) in out.iter_mut().zip(&row[..PIXEL]).zip(above) {
        *out = byte.wrapping_sub(up);
    }
    let neighbours = row.iter().zip(&above[PIXEL..]).zip(above);
    for ((out, &byte), ((&left, &up), &up_left)) in out[PIXEL..].iter_mut().zip(&row[PIXEL..]).zip(neighbours) {
        *out = byte.wrapping_sub(paeth_predictor(left, up, up_left));
    }
}

#[inline(always)]
fn paeth_predictor(left: u8, up: u8, up_left: u8) -> u8 {
    let to_left = up.abs_diff(up_left);
    let to_up = left.abs_diff(up_left);
    // If both neighbours lie on one side of the corner, the distances add up, and the corner is never the nearest.
    let to_up_left = if (left < up_left) == (up < up_left) { u8::MAX } else { to_left.abs_diff(to_up) };
    if to_left <= to_up && to_left <= to_up_left {
        left
    } else if to_up <= to_up_left {
        up
    } else {
        up_left
    }
}

/// The checksum of some bytes, with what it takes to append it to another.
#[derive(Clone, Copy)]
struct Adler32 {
    /// One more than the sum of the bytes.
    a: u64,
    /// The sum of the values that `a` had after each byte.
    b: u64,
    length: u64,
}

impl Adler32 {
    const MODULUS: u64 = 65_521;
    const EMPTY: Self = Self { a: 1, b: 0, length: 0 };

    fn of_trailer(trailer: [u8; 4], length: usize) -> Self {
        let value = u64::from(u32::from_be_bytes(trailer));
        Self { a: value & 0xffff, b: value >> 16, length: length as u64 }
    }

    fn followed_by(self, later: Self) -> Self {
        let byte_sum = self.a + Self::MODULUS - 1;
        Self {
            a: (byte_sum + later.a) % Self::MODULUS,
            b: (self.b + later.b + byte_sum * later.length) % Self::MODULUS,
            length: self.length + later.length,
        }
    }

    fn to_be_bytes(self) -> [u8; 4] {
        ((self.b << 16 | self.a) as u32).to_be_bytes()
    }
}
