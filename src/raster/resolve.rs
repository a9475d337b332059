//! Turns a finished tile's samples into pixels of the frame, and clears them for the next tile.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;

use super::Target;
use super::batch::{STRIDE, TileBuffer};
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, COLUMNS, TILE};
use super::lanes::{Colours, Eight};
use super::scan::BlockRange;
use crate::scene::{FaceId, Frame, Rgba};

/// The rows of a frame that one row of tiles covers. Bands share nothing, so threads need no locks.
pub struct Band<'a> {
    pub index: usize,
    pub width: usize,
    pub colour: &'a mut [Rgba],
    pub depth: &'a mut [f32],
    pub normals: &'a mut [Rgba],
    pub faces: &'a mut [Option<FaceId>],
}

impl<'a> Band<'a> {
    /// Gives `frame` the target's size and records, and cuts it into bands.
    pub fn split(frame: &'a mut Frame, target: &Target) -> Vec<Self> {
        fn blank<T: Clone>(values: &mut Vec<T>, count: usize, value: T) {
            values.clear();
            values.resize(count, value);
        }
        let pixels = target.size.pixels();
        let width = target.size.width();
        let if_wanted = |wanted: bool| if wanted { pixels } else { 0 };
        frame.size = target.size;
        if frame.colour.len() != pixels {
            frame.colour = vec![[0; 4]; pixels];
        }
        blank(&mut frame.depth, if_wanted(target.aovs.depth), 0.0);
        blank(&mut frame.normals, if_wanted(target.aovs.normals), [0; 4]);
        blank(&mut frame.faces, if_wanted(target.aovs.faces), None);

        let length = width * TILE;
        let mut depth = frame.depth.chunks_mut(length);
        let mut normals = frame.normals.chunks_mut(length);
        let mut faces = frame.faces.chunks_mut(length);
        let band = |(index, colour)| Self {
            index,
            width,
            colour,
            depth: depth.next().unwrap_or_default(),
            normals: normals.next().unwrap_or_default(),
            faces: faces.next().unwrap_or_default(),
        };
        frame.colour.chunks_mut(length).enumerate().map(band).collect()
    }

    /// Where pixel `(x, y)` of the band is in its lists, unless it lies outside the frame.
    pub fn offset(&self, x: usize, y: usize) -> Option<usize> {
        Some(y * self.width + x).filter(|&offset| x < self.width && offset < self.colour.len())
    }
}

/// Resolves the touched blocks of the tile that starts `left` pixels into the band.
#[simd]
pub fn resolve<S: Simd, const N: usize>(
    simd: S,
    BlockRange([first, last, top, bottom]): BlockRange,
    background: Rgba,
    (samples, depths): (&mut TileBuffer<u32, N>, &mut TileBuffer<f32, N>),
    left: usize,
    band: &mut Band<'_>,
) {
    let clear = [Eight([u32::from_le_bytes(background); 8]); N];
    let mut lines = [[[0; BLOCK_WIDTH]; COLUMNS]; BLOCK_HEIGHT];
    for row in top..bottom + 1 {
        let blocks = row * STRIDE + first..row * STRIDE + last + 1;
        let [upper, lower] = &mut lines;
        for ((samples, depths), (upper, lower)) in
            samples[blocks.clone()].iter_mut().zip(&mut depths[blocks]).zip(upper.iter_mut().zip(lower))
        {
            let halves = resolve_block(simd, samples).split();
            *upper = halves.0.to_array();
            *lower = halves.1.to_array();
            *samples = clear;
            *depths = [Eight([0.0; 8]); N];
        }
        let start = first * BLOCK_WIDTH;
        let end = ((last + 1) * BLOCK_WIDTH).min(band.width - left);
        for (y, line) in (row * BLOCK_HEIGHT..).zip(&lines) {
            if let Some(offset) = band.offset(left + start, y) {
                band.colour[offset..][..end - start]
                    .copy_from_slice(bytemuck::cast_slice(&line.as_flattened()[..end - start]));
            }
        }
    }
}

#[inline(always)]
fn resolve_block<S: Simd, const N: usize>(simd: S, samples: &[Eight<u32>; N]) -> u32x8<S> {
    let first = samples[0].load(simd);
    let mut sum = Colours::unpack(first);
    let mut in_all = first;
    let mut in_any = first;
    for sample in &samples[1..] {
        let sample = sample.load(simd);
        sum = sum + Colours::unpack(sample);
        in_all = in_all & sample;
        in_any = in_any | sample;
    }
    if ((in_all >> 24).simd_eq(255) | in_any.simd_eq(0)).all_true() {
        return sum.shrink(N.trailing_zeros()).pack();
    }
    // Added light has colour but no coverage, so alpha rises to hold it. Then one division.
    let [red, green, blue, alpha] = sum.to_floats();
    let alpha = alpha.max(red).max(green.max(blue));
    let scale = f32x8::splat(simd, 255.0) / alpha.max(1.0);
    let straight = Colours::from_floats([red * scale, green * scale, blue * scale, alpha * (1.0 / N as f32)]).pack();
    // An opaque pixel must not round differently for having a translucent neighbour.
    let pixels = (in_all >> 24).simd_eq(255).select(sum.shrink(N.trailing_zeros()).pack(), straight);
    (pixels >> 24).simd_eq(0).select(u32x8::splat(simd, 0), pixels)
}
