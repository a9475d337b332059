//! Resolves a finished tile's samples into pixels of the frame, and clears them for the next tile.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;

use super::Target;
use super::batch::{STRIDE, TileBuffer};
use super::grid::{BLOCK_COLUMNS, BLOCK_HEIGHT, BLOCK_WIDTH, TILE_SIZE};
use super::lanes::{Colours, Lanes};
use super::scan::BlockRange;
use crate::scene::{FaceId, Frame, Rect, Rgba, TRANSPARENT};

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

    /// Returns the index of the band's pixel `(x, y)` in its buffers, or `None` if it lies outside the frame.
    pub fn offset(&self, x: usize, y: usize) -> Option<usize> {
        let offset = y * self.width + x;
        (x < self.width && offset < self.colour.len()).then_some(offset)
    }
}

/// Fills the samples of a tile with the band's pixels, premultiplied, and returns their blocks.
#[simd]
pub fn load<S: Simd, const N: usize>(
    simd: S,
    band: &Band<'_>,
    tile: Rect,
    samples: &mut TileBuffer<u32, N>,
) -> BlockRange {
    let right = (tile.width - 1) / BLOCK_WIDTH;
    for (row, scanlines) in band.colour.chunks(BLOCK_HEIGHT * band.width).enumerate() {
        let mut padded = [[[TRANSPARENT; BLOCK_WIDTH]; BLOCK_COLUMNS]; BLOCK_HEIGHT];
        for (padded, scanline) in padded.iter_mut().zip(scanlines.chunks(band.width)) {
            padded.as_flattened_mut()[..tile.width].copy_from_slice(&scanline[tile.x..][..tile.width]);
        }
        let [upper, lower] = padded;
        for ((samples, upper), lower) in samples[row * STRIDE..][..=right].iter_mut().zip(upper).zip(lower) {
            let straight = Colours::unpack(u32x8::load_array(simd, bytemuck::cast([upper, lower])));
            let premultiplied = straight.modulate(straight.splat_alpha()).with_alpha_of(straight);
            *samples = [Lanes(premultiplied.pack().to_array()); N];
        }
    }
    BlockRange { left: 0, right, top: 0, bottom: (tile.height - 1) / BLOCK_HEIGHT }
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
    let start = tile_x + first * BLOCK_WIDTH;
    let end = (tile_x + (last + 1) * BLOCK_WIDTH).min(band.width);
    // A frame of odd height has no pixels for the lower half of its last blocks.
    let mut outside = [TRANSPARENT; TILE_SIZE];
    for (row, scanlines) in (top..bottom + 1).zip(band.colour.chunks_mut(BLOCK_HEIGHT * band.width).skip(top)) {
        let blocks = row * STRIDE + first..row * STRIDE + last + 1;
        let samples = &mut samples[blocks.clone()];
        let (upper, lower) = scanlines.split_at_mut(band.width);
        let (upper, upper_rest) = upper[start..end].as_chunks_mut();
        let (lower, lower_rest) = lower.get_mut(start..end).unwrap_or(&mut outside[..end - start]).as_chunks_mut();
        for ((samples, upper), lower) in samples.iter_mut().zip(upper.iter_mut()).zip(lower) {
            [*upper, *lower] = block_pixels(resolve_block(simd, samples));
            *samples = clear;
        }
        if let Some(samples) = samples.get_mut(upper.len()) {
            let [upper, lower] = block_pixels(resolve_block(simd, samples));
            upper_rest.copy_from_slice(&upper[..upper_rest.len()]);
            lower_rest.copy_from_slice(&lower[..lower_rest.len()]);
            *samples = clear;
        }
        for depth in depths[blocks].as_flattened_mut() {
            depth.store(f32x8::splat(simd, 0.0));
        }
    }
}

#[inline(always)]
fn block_pixels<S: Simd>(pixels: u32x8<S>) -> [[Rgba; BLOCK_WIDTH]; BLOCK_HEIGHT] {
    bytemuck::cast(pixels.to_array())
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
