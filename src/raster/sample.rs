//! Reads a texture for a batch of blocks: coordinates, mip level, addresses, then texels.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u16x16, u32x4, u64x2};
use fearless_simd_macros::simd;
use glam::Vec2;

use super::batch::{BLOCKS, PerBlock, blank};
use super::lanes::{Colours, Eight, twice};
use super::shade::Blocks;
use crate::scene::{Filter, MipLevel, QuadWarp, Rgba, TextureStage, Wrap};

/// Positions between texels, and between mip levels, have eight bits.
const STEPS: f32 = 256.0;

/// A layer, made ready for one frame.
pub struct Sampler<'a> {
    layer: &'a TextureStage,
    /// Only the first unless the filter uses mips.
    levels: Vec<Mip<'a>>,
}

struct Mip<'a> {
    /// Its texels may be decoded only when they are asked for.
    own: &'a MipLevel,
    stride: usize,
    axes: [Axis; 2],
}

/// Maps a coordinate to 256ths of a texel.
#[derive(Clone, Copy)]
struct Axis {
    /// Bilinear filtering counts from the first texel's centre.
    start: f32,
    scale: f32,
    last: f32,
}

pub struct SamplerScratch {
    pub coordinates: [[Eight<f32>; 2]; BLOCKS],
    /// For each block, in 256ths of a level.
    detail: [u32; BLOCKS],
    addresses: [Addresses; BLOCKS],
    smaller_texels: PerBlock<u32>,
}

impl Default for SamplerScratch {
    fn default() -> Self {
        Self { coordinates: blank(), detail: blank(), addresses: blank(), smaller_texels: blank() }
    }
}

#[derive(Clone, Copy, Default)]
struct Addresses {
    index: Eight<u32>,
    /// Of the way to the next texel, in both halves of each lane.
    across: Eight<u32>,
    down: Eight<u32>,
}

impl Axis {
    fn new(texels: usize, wrap: Wrap, filter: Filter) -> Self {
        let scale = texels as f32 * STEPS;
        match (filter, wrap) {
            (Filter::Nearest, _) => Self { start: 0.0, scale, last: scale - 1.0 },
            (_, Wrap::Repeat) => Self { start: (STEPS - 1.0) / 2.0 / scale, scale, last: scale - 1.0 },
            (_, Wrap::Clamp) => Self { start: (STEPS - 1.0) / 2.0 / scale, scale, last: scale - STEPS },
        }
    }

    /// In range whatever the coordinate: NaN and overflow end as 0 or `last` on every CPU.
    #[inline(always)]
    fn position<S: Simd>(self, coordinate: f32x8<S>, wrap: Wrap) -> i32x8<S> {
        let shifted = coordinate - self.start;
        let wrapped = if wrap == Wrap::Repeat { shifted - shifted.floor() } else { shifted };
        (wrapped * self.scale).min(self.last).to_int::<i32x8<S>>().max(0)
    }
}

impl<'a> Sampler<'a> {
    pub fn new(layer: &'a TextureStage) -> Self {
        let mip = |level: &'a MipLevel| Mip {
            own: level,
            stride: level.width() + 1,
            axes: [
                Axis::new(level.width(), layer.wrap[0], layer.filter),
                Axis::new(level.height(), layer.wrap[1], layer.filter),
            ],
        };
        let smaller = match layer.filter {
            Filter::Nearest | Filter::Bilinear => &[],
            Filter::BilinearMip | Filter::Trilinear => layer.texture.mips(),
        };
        Self { layer, levels: std::iter::once(layer.texture.base()).chain(smaller).map(mip).collect() }
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, blocks: &Blocks<'_>, scratch: &mut SamplerScratch, out: &mut PerBlock<u32>) {
        let count = blocks.sites.len().min(BLOCKS);
        interpolate(simd, blocks, &self.layer.uvs, &mut scratch.coordinates);
        if let Some(quads) = &self.layer.quad_warps {
            unwarp(simd, blocks, quads, &mut scratch.coordinates);
        }
        let coordinates = &scratch.coordinates[..count];
        let detail = &mut scratch.detail[..count];
        if self.levels.len() > 1 {
            find_detail(simd, self, coordinates, detail);
        } else {
            detail.fill(0);
        }
        address(simd, self, coordinates, detail, &mut scratch.addresses);
        if self.layer.filter == Filter::Nearest {
            return fetch_nearest(self.levels[0].own.bordered(), &scratch.addresses[..count], out);
        }
        fetch_bilinear(simd, self, detail, &scratch.addresses, out);
        if detail.iter().any(|detail| detail & 255 != 0) {
            detail.iter_mut().for_each(|detail| *detail += 256);
            address(simd, self, coordinates, detail, &mut scratch.addresses);
            fetch_bilinear(simd, self, detail, &scratch.addresses, &mut scratch.smaller_texels);
            blend_levels(simd, detail, &scratch.smaller_texels, out);
        }
    }

    #[inline(always)]
    fn level(&self, detail: u32) -> &Mip<'a> {
        &self.levels[(detail as usize >> 8).min(self.levels.len() - 1)]
    }
}

#[simd]
fn interpolate<S: Simd>(simd: S, blocks: &Blocks<'_>, coordinates: &[Vec2], out: &mut [[Eight<f32>; 2]; BLOCKS]) {
    for (block, [u, v]) in blocks.iter(simd).zip(out) {
        let [a, b, c] = block.corners(coordinates);
        u.store(block.interpolate(a.x, b.x, c.x));
        v.store(block.interpolate(a.y, b.y, c.y));
    }
}

/// Solves `(x, y) = (s, t) + bend * s * t`, a quadratic in `s * t`, by the root that stays exact as
/// the quad becomes a parallelogram.
#[simd]
fn unwarp<S: Simd>(simd: S, blocks: &Blocks<'_>, quads: &[QuadWarp], coordinates: &mut [[Eight<f32>; 2]; BLOCKS]) {
    for (site, [u, v]) in blocks.sites.iter().zip(coordinates) {
        let QuadWarp { bend, origin } = quads[blocks.equations.triangle[site.slot()] as usize];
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

/// One level of detail a block, from the longer step of its middle pixels through the texture.
#[simd]
fn find_detail<S: Simd>(_: S, sampler: &Sampler<'_>, coordinates: &[[Eight<f32>; 2]], out: &mut [u32]) {
    let full = sampler.layer.texture.base();
    let width = full.width() as f32;
    let height = full.height() as f32;
    let last = (sampler.levels.len() as i32 - 1) << 8;
    let (bias, mask) = if sampler.layer.filter == Filter::Trilinear { (0, !0) } else { (128, !255) };
    for ([Eight(u), Eight(v)], out) in coordinates.iter().zip(out) {
        let squared_step = |to: usize| {
            let du = (u[to] - u[1]) * width;
            let dv = (v[to] - v[1]) * height;
            (du * du + dv * dv).to_bits() as i32 & i32::MAX
        };
        // The bits of a float are its logarithm, to within 0.09 and the same on every CPU.
        let detail = (squared_step(2).max(squared_step(5)) - 1f32.to_bits() as i32) >> 16;
        *out = ((detail + bias) & mask).max(0).min(last) as u32;
    }
}

#[simd]
fn address<S: Simd>(
    simd: S,
    sampler: &Sampler<'_>,
    coordinates: &[[Eight<f32>; 2]],
    detail: &[u32],
    out: &mut [Addresses; BLOCKS],
) {
    let wrap = sampler.layer.wrap;
    for (([u, v], &detail), out) in coordinates.iter().zip(detail).zip(out) {
        let level = sampler.level(detail);
        let x = level.axes[0].position(u.load(simd), wrap[0]);
        let y = level.axes[1].position(v.load(simd), wrap[1]);
        out.index.store(((y >> 8) * level.stride as i32 + (x >> 8)).cast_unsigned());
        out.across.store(twice(x.cast_unsigned() & 255).bitcast());
        out.down.store(twice(y.cast_unsigned() & 255).bitcast());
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
    detail: &[u32],
    addresses: &[Addresses; BLOCKS],
    out: &mut PerBlock<u32>,
) {
    let mut number = u32::MAX;
    let mut upper = &[][..];
    let mut lower = &[][..];
    for ((&detail, addresses), out) in detail.iter().zip(addresses).zip(out) {
        if detail >> 8 != number {
            let texels = sampler.level(detail).own.bordered();
            let stride = sampler.level(detail).stride;
            number = detail >> 8;
            upper = texels;
            lower = &texels[stride..];
        }
        // Two slices of one length share their bounds checks.
        let upper = &upper[..lower.len()];
        let (top_left, top_right) = fetch_pairs(simd, upper, &addresses.index.0);
        let (bottom_left, bottom_right) = fetch_pairs(simd, lower, &addresses.index.0);

        let across: u16x16<S> = addresses.across.load(simd).bitcast();
        let down: u16x16<S> = addresses.down.load(simd).bitcast();
        let both = (across * down + 128) >> 8;
        let neither = u16x16::splat(simd, 256) - across - down + both;
        let sum = top_left.weighted(neither)
            + top_right.weighted(across - both)
            + bottom_left.weighted(down - both)
            + bottom_right.weighted(both);
        out.store(sum.shrink(8).pack());
    }
}

/// The texel at each index and the one after it, in one load.
#[inline(always)]
fn fetch_pairs<S: Simd>(simd: S, texels: &[Rgba], indices: &[u32; 8]) -> (Colours<S>, Colours<S>) {
    let mut pairs = [0; 8];
    for (pair, &index) in pairs.iter_mut().zip(indices) {
        let index = index as usize;
        *pair = bytemuck::pod_read_unaligned(texels[index..index + 2].as_flattened());
    }
    // Half by half, because shuffles that stay within 128 bits are the fast ones.
    let upper = split_pairs(simd, &pairs[..4]);
    let lower = split_pairs(simd, &pairs[4..]);
    let left = upper.0.combine(lower.0);
    let right = upper.1.combine(lower.1);
    (Colours::unpack(left), Colours::unpack(right))
}

#[inline(always)]
fn split_pairs<S: Simd>(simd: S, pairs: &[u64]) -> (u32x4<S>, u32x4<S>) {
    u64x2::from_slice(simd, &pairs[..2])
        .bitcast::<u32x4<S>>()
        .deinterleave(u64x2::from_slice(simd, &pairs[2..]).bitcast::<u32x4<S>>())
}

#[simd]
fn blend_levels<S: Simd>(simd: S, detail: &[u32], smaller: &PerBlock<u32>, out: &mut PerBlock<u32>) {
    for ((&detail, smaller), out) in detail.iter().zip(smaller).zip(out) {
        let share = detail as u16 & 255;
        let sum = Colours::unpack(out.load(simd)).weighted(u16x16::splat(simd, 256 - share))
            + Colours::unpack(smaller.load(simd)).weighted(u16x16::splat(simd, share));
        out.store(sum.shrink(8).pack());
    }
}
