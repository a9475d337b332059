//! Compresses RGBA rows for a PNG as they come.
//!
//! The `png` crate's own stream writer does the same, in half as much time again.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x32};
use fearless_simd_macros::simd;

use super::write_error;
use crate::common::simd::level;
use crate::scene::{Frame, Result, Rgba, Size};

const PIXEL_BYTES: usize = size_of::<Rgba>();
/// Bytes compared at a time.
const GROUP: usize = 32;

pub struct PngRows {
    size: Size,
    /// On filtered renders it is as small as zlib's slowest setting, at a fortieth of the time.
    compressor: fdeflate::Compressor<Vec<u8>>,
    /// Each starts with a clear pixel, which is what the filters see left of the picture.
    above: Vec<u8>,
    own: Vec<u8>,
    /// The filter's number, and then the row.
    filtered: Vec<u8>,
}

impl PngRows {
    pub fn new(size: Size) -> Result<Self> {
        let compressor = fdeflate::Compressor::new(Vec::new()).map_err(write_error)?;
        let row = vec![0; (1 + size.width()) * PIXEL_BYTES];
        let filtered = vec![0; 1 + size.width() * PIXEL_BYTES];
        Ok(Self { size, compressor, above: row.clone(), own: row, filtered })
    }

    pub fn of(frame: &Frame) -> Result<Self> {
        let mut rows = Self::new(frame.size)?;
        rows.add(&frame.colour).map(|()| rows)
    }

    /// Any number of whole rows.
    pub fn add(&mut self, pixels: &[Rgba]) -> Result<()> {
        for row in pixels.chunks_exact(self.size.width()) {
            self.own[PIXEL_BYTES..].copy_from_slice(row.as_flattened());
            dispatch!(level(), simd => filter(simd, &self.above, &self.own, &mut self.filtered));
            self.compressor.write_data(&self.filtered).map_err(write_error)?;
            std::mem::swap(&mut self.above, &mut self.own);
        }
        Ok(())
    }

    /// What a data chunk holds.
    pub fn into_data(self) -> Result<Vec<u8>> {
        self.compressor.finish().map_err(write_error)
    }

    pub fn into_file(self) -> Result<Vec<u8>> {
        const MOST_CHUNK_BYTES: usize = i32::MAX as usize;
        let size = self.size;
        let data = self.into_data()?;
        let mut file = Vec::with_capacity(data.len() + 128);
        let mut encoder = png::Encoder::new(&mut file, size.width() as u32, size.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| {
            data.chunks(MOST_CHUNK_BYTES).try_for_each(|chunk| writer.write_chunk(png::chunk::IDAT, chunk))?;
            writer.finish()
        });
        written.map_err(write_error).map(|()| file)
    }
}

/// Takes the filter that leaves the least sum of differences, as the PNG specification advises.
#[simd]
fn filter<S: Simd>(simd: S, above: &[u8], own: &[u8], filtered: &mut [u8]) {
    let Some((number, out)) = filtered.split_first_mut() else { return };
    // Outside the span, every filter leaves zeros. That is most of a picture on a plain background.
    let span = changing_span(simd, above, own);
    out.fill(0);
    let above = &above[span.start..span.end + PIXEL_BYTES];
    let own = &own[span.start..span.end + PIXEL_BYTES];
    let out = &mut out[span];
    let costs = [
        apply(above, own, out, |left, _, _| left),
        apply(above, own, out, |_, up, _| up),
        apply(above, own, out, |left, up, _| left.midpoint(up)),
        apply(above, own, out, paeth),
    ];
    *number = (1..=4).min_by_key(|&number| costs[usize::from(number) - 1]).unwrap_or(4);
    match number {
        1 => apply(above, own, out, |left, _, _| left),
        2 => apply(above, own, out, |_, up, _| up),
        3 => apply(above, own, out, |left, up, _| left.midpoint(up)),
        // It was the last to be tried.
        _ => 0,
    };
}

/// The bytes of the row outside which each is the same as its neighbours to the left, above, and above that.
#[inline(always)]
fn changing_span<S: Simd>(simd: S, above: &[u8], own: &[u8]) -> Range<usize> {
    let Some(last_group) = own.len().checked_sub(PIXEL_BYTES + GROUP) else { return 0..own.len() - PIXEL_BYTES };
    let mut start = 0;
    let mut end = last_group + GROUP;
    while start <= last_group && is_plain(simd, &above[start..], &own[start..]) {
        start += GROUP;
    }
    while start < end && end >= GROUP && is_plain(simd, &above[end - GROUP..], &own[end - GROUP..]) {
        end -= GROUP;
    }
    start..end.max(start)
}

#[inline(always)]
fn is_plain<S: Simd>(simd: S, above: &[u8], own: &[u8]) -> bool {
    let corner = u8x32::from_slice(simd, &above[..GROUP]);
    let up = u8x32::from_slice(simd, &above[PIXEL_BYTES..][..GROUP]);
    let left = u8x32::from_slice(simd, &own[..GROUP]);
    let own = u8x32::from_slice(simd, &own[PIXEL_BYTES..][..GROUP]);
    ((own ^ left) | (own ^ up) | (own ^ corner)).simd_eq(0).all_true()
}

/// Writes what is left after a prediction from the neighbours, and gives the sum of its sizes.
#[inline(always)]
fn apply(above: &[u8], own: &[u8], out: &mut [u8], predict: impl Fn(u8, u8, u8) -> u8) -> u32 {
    let neighbours = own.iter().zip(&above[PIXEL_BYTES..]).zip(above);
    for ((out, byte), ((&left, &up), &corner)) in out.iter_mut().zip(&own[PIXEL_BYTES..]).zip(neighbours) {
        *out = byte.wrapping_sub(predict(left, up, corner));
    }
    // Sums of 16 bits vectorise best, and this many bytes cannot overflow one.
    let sum = |bytes: &[u8]| bytes.iter().map(|&byte| u16::from(byte.cast_signed().unsigned_abs())).sum::<u16>();
    out.chunks(256).map(sum).map(u32::from).sum()
}

/// The neighbour that is nearest to `left + up - corner`, without leaving eight bits.
#[inline(always)]
pub fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let to_left = up.abs_diff(corner);
    let to_up = left.abs_diff(corner);
    let to_corner = if (left < corner) == (corner < up) { to_left.abs_diff(to_up) } else { u8::MAX };
    let (nearer, distance) = if to_left <= to_up { (left, to_left) } else { (up, to_up) };
    if distance <= to_corner { nearer } else { corner }
}
