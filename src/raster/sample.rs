//! Samples a texture for a batch of blocks, in four passes: UVs, level of detail (LOD), addresses and texels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u16x16, u32x8, u64x4};
use fearless_simd_macros::simd;
use glam::Vec2;

use super::batch::{BATCH_BLOCKS, PerBlock, PerTriangle, default_array};
use super::interpolate::{Blocks, Deltas};
use super::lanes::{Colours, Lanes, deinterleave, duplicate_halves};
use crate::scene::{Filter, MipLevel, QuadWarp, Rgba, TextureStage, Wrap};

/// The number of steps between two texels. Texel positions and LODs have eight fractional bits.
const FRACTION_STEPS: f32 = 256.0;

/// A texture stage that is prepared for sampling during one frame.
pub struct Sampler<'a> {
    stage: &'a TextureStage,
    /// The mip levels, finest first. There is only the base level unless the filter is mipmapped.
    levels: Vec<SampledLevel<'a>>,
}

/// A mip level, with the constants that address its texels.
struct SampledLevel<'a> {
    /// The level itself, whose texels may not be decoded until they are first read.
    source: &'a MipLevel,
    stride: usize,
    axes: [Axis; 2],
}

/// The mapping from u or v to a position in 256ths of a texel.
#[derive(Clone, Copy)]
struct Axis {
    /// The coordinate of position 0. Bilinear filtering measures from the centre of the first texel.
    offset: f32,
    scale: f32,
    /// The greatest valid position.
    max: f32,
}

/// The intermediate results of sampling one batch.
pub struct SamplerScratch {
    uv_deltas: PerTriangle<[Deltas<f32>; 2]>,
    pub uvs: [[Lanes<f32>; 2]; BATCH_BLOCKS],
    /// The LOD of each block, in 256ths of a level.
    lod: [u32; BATCH_BLOCKS],
    addresses: [Addresses; BATCH_BLOCKS],
    coarser_texels: PerBlock<u32>,
}

impl Default for SamplerScratch {
    fn default() -> Self {
        Self {
            uv_deltas: default_array(),
            uvs: default_array(),
            lod: default_array(),
            addresses: default_array(),
            coarser_texels: default_array(),
        }
    }
}

/// The texels to fetch for the pixels of one block.
#[derive(Clone, Copy, Default)]
struct Addresses {
    /// The index of the top left texel.
    index: Lanes<u32>,
    /// The fraction of the way to the next texel, in 256ths, stored in both halves of each lane.
    fraction_x: Lanes<u32>,
    fraction_y: Lanes<u32>,
}

impl Axis {
    fn new(texels: usize, wrap: Wrap, filter: Filter) -> Self {
        let scale = texels as f32 * FRACTION_STEPS;
        match (filter, wrap) {
            (Filter::Nearest, _) => Self { offset: 0.0, scale, max: scale - 1.0 },
            (_, Wrap::Repeat) => Self { offset: (FRACTION_STEPS - 1.0) / 2.0 / scale, scale, max: scale - 1.0 },
            (_, Wrap::Clamp) => {
                Self { offset: (FRACTION_STEPS - 1.0) / 2.0 / scale, scale, max: scale - FRACTION_STEPS }
            }
        }
    }

    /// Maps a coordinate to a valid position. NaN and overflow give 0 or `max`, the same on every CPU.
    #[inline(always)]
    fn position<S: Simd>(self, uv: f32x8<S>, wrap: Wrap) -> i32x8<S> {
        let shifted = uv - self.offset;
        let wrapped = if wrap == Wrap::Repeat { shifted - shifted.floor() } else { shifted };
        (wrapped * self.scale).min(self.max).to_int::<i32x8<S>>().max(0)
    }
}

impl<'a> Sampler<'a> {
    pub fn new(stage: &'a TextureStage) -> Self {
        let prepare = |level: &'a MipLevel| SampledLevel {
            source: level,
            stride: level.width() + 1,
            axes: [
                Axis::new(level.width(), stage.wrap[0], stage.filter),
                Axis::new(level.height(), stage.wrap[1], stage.filter),
            ],
        };
        let coarser = match stage.filter {
            Filter::Nearest | Filter::Bilinear => &[],
            Filter::BilinearMip | Filter::Trilinear => stage.texture.mips(),
        };
        Self { stage, levels: std::iter::once(stage.texture.base()).chain(coarser).map(prepare).collect() }
    }

    /// Writes the filtered texel of each pixel to `out`.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, blocks: &Blocks<'_>, scratch: &mut SamplerScratch, out: &mut PerBlock<u32>) {
        let count = blocks.block_refs.len().min(BATCH_BLOCKS);
        interpolate_uvs(simd, blocks, &self.stage.uvs, scratch);
        if let Some(warps) = &self.stage.quad_warps {
            invert_bilinear(simd, blocks, warps, &mut scratch.uvs);
        }
        let uvs = &scratch.uvs[..count];
        let lod = &mut scratch.lod[..count];
        if self.levels.len() > 1 {
            select_lod(simd, self, uvs, lod);
        } else {
            lod.fill(0);
        }
        compute_addresses(simd, self, uvs, lod, &mut scratch.addresses);
        if self.stage.filter == Filter::Nearest {
            return fetch_nearest(self.levels[0].source.bordered(), &scratch.addresses[..count], out);
        }
        fetch_bilinear(simd, self, lod, &scratch.addresses, out);
        if lod.iter().fold(0, |bits, lod| bits | lod) & 255 != 0 {
            // Trilinear filtering: sample the next coarser level too, and blend.
            for lod in lod.iter_mut() {
                *lod += 256;
            }
            compute_addresses(simd, self, uvs, lod, &mut scratch.addresses);
            fetch_bilinear(simd, self, lod, &scratch.addresses, &mut scratch.coarser_texels);
            blend_levels(simd, lod, &scratch.coarser_texels, out);
        }
    }

    #[inline(always)]
    fn level(&self, lod: u32) -> &SampledLevel<'a> {
        &self.levels[(lod as usize >> 8).min(self.levels.len() - 1)]
    }
}

#[simd]
fn interpolate_uvs<S: Simd>(simd: S, blocks: &Blocks<'_>, uvs: &[Vec2], out: &mut SamplerScratch) {
    blocks.for_each_triangle(uvs, |slot, [a, b, c]| {
        out.uv_deltas[slot] = [Deltas::new(a.x, b.x, c.x), Deltas::new(a.y, b.y, c.y)];
    });
    for (block, out_uv) in blocks.iter(simd).zip(&mut out.uvs) {
        let [u, v] = &out.uv_deltas[block.slot];
        let u = block.evaluate(u);
        let v = block.evaluate(v);
        out_uv[0].store(u);
        out_uv[1].store(v);
    }
}

/// Turns affine coordinates, measured along two edges from one corner of a quad, into UVs by inverse bilinear
/// interpolation. See [`QuadWarp`].
///
/// It solves `(x, y) = (s, t) + bend * s * t`, which is a quadratic in `s * t`, with the form of the root that stays
/// exact as the quad becomes a parallelogram.
#[simd]
fn invert_bilinear<S: Simd>(
    simd: S,
    blocks: &Blocks<'_>,
    warps: &[QuadWarp],
    uvs: &mut [[Lanes<f32>; 2]; BATCH_BLOCKS],
) {
    for (block_ref, [u, v]) in blocks.block_refs.iter().zip(uvs) {
        let QuadWarp { bend, origin } = warps[blocks.interpolants.triangle[block_ref.slot()] as usize];
        let x = u.load(simd);
        let y = v.load(simd);
        let linear = y * bend.x + x * bend.y + 1.0;
        let constant = x * y;
        let root = (linear * linear - constant * (4.0 * bend.x * bend.y)).max(0.0).sqrt();
        // The divisor vanishes at the tip of a quad that is really a triangle.
        let product = constant * 2.0 / (linear + root).max(1.0 / 1024.0);
        u.store((x - product * bend.x) * (1.0 - 2.0 * origin.x) + origin.x);
        v.store((y - product * bend.y) * (1.0 - 2.0 * origin.y) + origin.y);
    }
}

/// Selects one LOD per block, from the larger of the UV derivatives in x and y at its middle pixels.
#[simd]
fn select_lod<S: Simd>(_: S, sampler: &Sampler<'_>, uvs: &[[Lanes<f32>; 2]], out: &mut [u32]) {
    let base = sampler.stage.texture.base();
    let width = base.width() as f32;
    let height = base.height() as f32;
    let max_lod = (sampler.levels.len() as i32 - 1) << 8;
    // Without trilinear filtering, the LOD is rounded to the nearest whole level.
    let (bias, mask) = if sampler.stage.filter == Filter::Trilinear { (0, !0) } else { (128, !255) };
    for ([Lanes(u), Lanes(v)], out) in uvs.iter().zip(out) {
        // This is the squared distance in texels from lane 1 to the lane `neighbour`, as the bits of a float. Lane 2 is
        // the pixel to its right, and lane 5 the one below.
        let squared_derivative_bits = |neighbour: usize| {
            let du = (u[neighbour] - u[1]) * width;
            let dv = (v[neighbour] - v[1]) * height;
            (du * du + dv * dv).to_bits() as i32 & i32::MAX
        };
        // A float's bits approximate its logarithm to within 0.09, and are the same on every CPU.
        let lod = (squared_derivative_bits(2).max(squared_derivative_bits(5)) - 1f32.to_bits() as i32) >> 16;
        *out = ((lod + bias) & mask).max(0).min(max_lod) as u32;
    }
}

#[simd]
fn compute_addresses<S: Simd>(
    simd: S,
    sampler: &Sampler<'_>,
    uvs: &[[Lanes<f32>; 2]],
    lod: &[u32],
    out: &mut [Addresses; BATCH_BLOCKS],
) {
    match sampler.stage.wrap {
        [Wrap::Repeat, Wrap::Repeat] => compute_addresses_in_mode(simd, sampler, [Wrap::Repeat; 2], uvs, lod, out),
        wrap => compute_addresses_in_mode(simd, sampler, wrap, uvs, lod, out),
    }
}

/// Does the work of [`compute_addresses`]. It is inlined with the most common `wrap` as a constant.
#[inline(always)]
fn compute_addresses_in_mode<S: Simd>(
    simd: S,
    sampler: &Sampler<'_>,
    wrap: [Wrap; 2],
    uvs: &[[Lanes<f32>; 2]],
    lod: &[u32],
    out: &mut [Addresses; BATCH_BLOCKS],
) {
    let Some(coarsest) = sampler.levels.last() else { return };
    for (([u, v], &lod), out) in uvs.iter().zip(lod).zip(out) {
        let level = sampler.levels.get(lod as usize >> 8).unwrap_or(coarsest);
        let x = level.axes[0].position(u.load(simd), wrap[0]);
        let y = level.axes[1].position(v.load(simd), wrap[1]);
        out.index.store(((y >> 8) * level.stride as i32 + (x >> 8)).cast_unsigned());
        out.fraction_x.store(duplicate_halves(x.cast_unsigned() & 255).bitcast());
        out.fraction_y.store(duplicate_halves(y.cast_unsigned() & 255).bitcast());
    }
}

fn fetch_nearest(texels: &[Rgba], addresses: &[Addresses], out: &mut PerBlock<u32>) {
    for (addresses, out) in addresses.iter().zip(out) {
        for (&index, out) in addresses.index.0.iter().zip(&mut out.0) {
            *out = u32::from_le_bytes(texels[index as usize]);
        }
    }
}

#[simd]
fn fetch_bilinear<S: Simd>(
    simd: S,
    sampler: &Sampler<'_>,
    lod: &[u32],
    addresses: &[Addresses; BATCH_BLOCKS],
    out: &mut PerBlock<u32>,
) {
    let mut current_level = u32::MAX;
    let mut upper = &[][..];
    let mut lower = &[][..];
    for ((&lod, addresses), out) in lod.iter().zip(addresses).zip(out) {
        if lod >> 8 != current_level {
            let texels = sampler.level(lod).source.bordered();
            let stride = sampler.level(lod).stride;
            current_level = lod >> 8;
            upper = texels;
            lower = &texels[stride..];
        }
        // Two slices of one length share their bounds checks.
        let upper = &upper[..lower.len()];
        let (top_left, top_right) = fetch_pairs(simd, upper, &addresses.index.0);
        let (bottom_left, bottom_right) = fetch_pairs(simd, lower, &addresses.index.0);

        let fraction_x: u16x16<S> = addresses.fraction_x.load(simd).bitcast();
        let fraction_y: u16x16<S> = addresses.fraction_y.load(simd).bitcast();
        let bottom_right_weight = (fraction_x * fraction_y + 128) >> 8;
        let top_left_weight = u16x16::splat(simd, 256) - fraction_x - fraction_y + bottom_right_weight;
        let sum = top_left.weighted(top_left_weight)
            + top_right.weighted(fraction_x - bottom_right_weight)
            + bottom_left.weighted(fraction_y - bottom_right_weight)
            + bottom_right.weighted(bottom_right_weight);
        out.store(sum.rounding_shift(8).pack());
    }
}

/// Fetches the texel at each index and its right neighbour, with one load for the pair.
#[inline(always)]
fn fetch_pairs<S: Simd>(simd: S, texels: &[Rgba], indices: &[u32; 8]) -> (Colours<S>, Colours<S>) {
    let mut pairs = [[0; 2]; 8];
    for (pair, &index) in pairs.iter_mut().zip(indices) {
        let index = index as usize;
        *pair = bytemuck::pod_read_unaligned(texels[index..index + 2].as_flattened());
    }
    // In this order, the two swaps below cancel out the part of deinterleaving that crosses 128 bits, which is slow.
    let [a, b, c, d, e, f, g, h] = pairs;
    let [left, right] = deinterleave(simd, &[a, b, e, f, c, d, g, h]);
    (Colours::unpack(swap_middle_quarters(left)), Colours::unpack(swap_middle_quarters(right)))
}

#[inline(always)]
fn swap_middle_quarters<S: Simd>(vector: u32x8<S>) -> u32x8<S> {
    let [a, b, c, d] = vector.bitcast::<u64x4<S>>().to_array();
    u64x4::load_array(vector.simd, [a, c, b, d]).bitcast()
}

/// Blends the texels of the coarser level into `out`, by the fraction of each block's LOD.
#[simd]
fn blend_levels<S: Simd>(simd: S, lod: &[u32], coarser: &PerBlock<u32>, out: &mut PerBlock<u32>) {
    for ((&lod, coarser), out) in lod.iter().zip(coarser).zip(out) {
        let t = lod as u16 & 255;
        let sum = Colours::unpack(out.load(simd)).weighted(u16x16::splat(simd, 256 - t))
            + Colours::unpack(coarser.load(simd)).weighted(u16x16::splat(simd, t));
        out.store(sum.rounding_shift(8).pack());
    }
}
