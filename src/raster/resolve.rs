//! Resolves a finished tile's samples into pixels of the frame, and clears them for the next tile.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;

use super::Target;
use super::batch::{STRIDE, TileBuffer};
use super::grid::{BLOCK_COLUMNS, BLOCK_HEIGHT, BLOCK_WIDTH, TILE_SIZE};
use super::lanes::{Colours, Lanes};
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
    /// Gives `frame` the target's size and AOVs, and splits it into bands.
    pub fn split(frame: &'a mut Frame, target: &Target) -> Vec<Self> {
        fn reset<T: Clone>(values: &mut Vec<T>, count: usize, value: T) {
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
        reset(&mut frame.depth, if_wanted(target.aovs.depth), 0.0);
        reset(&mut frame.normals, if_wanted(target.aovs.normals), [0; 4]);
        reset(&mut frame.faces, if_wanted(target.aovs.faces), None);

        let band_pixels = width * TILE_SIZE;
        let mut depth = frame.depth.chunks_mut(band_pixels);
        let mut normals = frame.normals.chunks_mut(band_pixels);
        let mut faces = frame.faces.chunks_mut(band_pixels);
        let band = |(index, colour)| Self {
            index,
            width,
            colour,
            depth: depth.next().unwrap_or_default(),
            normals: normals.next().unwrap_or_default(),
            faces: faces.next().unwrap_or_default(),
        };
        frame.colour.chunks_mut(band_pixels).enumerate().map(band).collect()
    }

    /// Fills the samples of the tile whose left edge is at pixel `tile_x` with its pixels, and returns their blocks.
    pub fn load_tile(&self, tile_x: usize, samples_per_pixel: usize, samples: &mut [Lanes<u32>]) -> BlockRange {
        let columns = (self.width - tile_x).min(TILE_SIZE).div_ceil(BLOCK_WIDTH);
        let rows = (self.colour.len() / self.width).div_ceil(BLOCK_HEIGHT);
        let blocks = BlockRange { left: 0, right: columns - 1, top: 0, bottom: rows - 1 };
        for (row, column) in blocks.blocks() {
            let pixel_at = |lane: usize| {
                let x = tile_x + column * BLOCK_WIDTH + lane % BLOCK_WIDTH;
                let offset = self.offset(x, row * BLOCK_HEIGHT + lane / BLOCK_WIDTH);
                offset.map_or(0, |offset| u32::from_le_bytes(premultiplied(self.colour[offset])))
            };
            let first = (row * STRIDE + column) * samples_per_pixel;
            samples[first..][..samples_per_pixel].fill(Lanes(std::array::from_fn(pixel_at)));
        }
        blocks
    }

    /// Returns the index of the band's pixel `(x, y)` in its buffers, or `None` if it lies outside the frame.
    pub fn offset(&self, x: usize, y: usize) -> Option<usize> {
        let offset = y * self.width + x;
        (x < self.width && offset < self.colour.len()).then_some(offset)
    }
}

/// Resolves the touched blocks of the tile whose left edge is at pixel `tile_x`.
#[simd]
pub fn resolve<S: Simd, const N: usize>(
    simd: S,
    touched: BlockRange,
    background: Rgba,
    samples: &mut TileBuffer<u32, N>,
    depths: &mut TileBuffer<f32, N>,
    tile_x: usize,
    band: &mut Band<'_>,
) {
    let BlockRange { left: first, right: last, top, bottom } = touched;
    let clear = [Lanes([u32::from_le_bytes(background); 8]); N];
    let mut scanlines = [[[0; BLOCK_WIDTH]; BLOCK_COLUMNS]; BLOCK_HEIGHT];
    for row in top..bottom + 1 {
        let blocks = row * STRIDE + first..row * STRIDE + last + 1;
        let [upper, lower] = &mut scanlines;
        for ((samples, depths), (upper, lower)) in
            samples[blocks.clone()].iter_mut().zip(&mut depths[blocks]).zip(upper.iter_mut().zip(lower))
        {
            let (top_row, bottom_row) = resolve_block(simd, samples).split();
            *upper = top_row.to_array();
            *lower = bottom_row.to_array();
            *samples = clear;
            *depths = [Lanes([0.0; 8]); N];
        }
        let start = first * BLOCK_WIDTH;
        let end = ((last + 1) * BLOCK_WIDTH).min(band.width - tile_x);
        for (y, scanline) in (row * BLOCK_HEIGHT..).zip(&scanlines) {
            if let Some(offset) = band.offset(tile_x + start, y) {
                band.colour[offset..][..end - start]
                    .copy_from_slice(bytemuck::cast_slice(&scanline.as_flattened()[..end - start]));
            }
        }
    }
}

/// Averages the premultiplied samples of a block, and returns its pixels with straight alpha.
#[inline(always)]
fn resolve_block<S: Simd, const N: usize>(simd: S, samples: &[Lanes<u32>; N]) -> u32x8<S> {
    let first = samples[0].load(simd);
    let mut sum = Colours::unpack(first);
    let mut all_bits = first;
    let mut any_bits = first;
    for sample in &samples[1..] {
        let sample = sample.load(simd);
        sum = sum + Colours::unpack(sample);
        all_bits &= sample;
        any_bits |= sample;
    }
    if ((all_bits >> 24).simd_eq(255) | any_bits.simd_eq(0)).all_true() {
        return sum.rounding_shift(N.trailing_zeros()).pack();
    }
    // Additive light has colour but no coverage, so alpha is raised to hold it before the colour is divided by alpha.
    let [red, green, blue, alpha] = sum.to_floats();
    let alpha = alpha.max(red).max(green.max(blue));
    let scale = f32x8::splat(simd, 255.0) / alpha.max(1.0);
    let straight = Colours::from_floats([red * scale, green * scale, blue * scale, alpha * (1.0 / N as f32)]).pack();
    // An opaque pixel must round the same way whether or not its block has a translucent one.
    let pixels = (all_bits >> 24).simd_eq(255).select(sum.rounding_shift(N.trailing_zeros()).pack(), straight);
    (pixels >> 24).simd_eq(0).select(u32x8::splat(simd, 0), pixels)
}

#[inline]
fn premultiplied([r, g, b, alpha]: Rgba) -> Rgba {
    let scale = |channel: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
    if alpha == 255 { [r, g, b, alpha] } else { [scale(r), scale(g), scale(b), alpha] }
}
