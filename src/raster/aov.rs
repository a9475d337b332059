//! Arbitrary output variables (AOVs): the depth, normal and face id of each pixel.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;
use glam::{Mat3, Vec3};

use super::batch::{PerBlock, STRIDE};
use super::combine::interpolate_direction;
use super::grid::{BLOCK_HEIGHT, BLOCK_ROWS, BLOCK_WIDTH};
use super::interpolate::Blocks;
use super::lanes::{Colours, Lanes};
use super::merge::write_covered;
use super::resolve::Band;
use super::scan::BlockRange;
use crate::scene::{AlphaWrite, Blend, BlendFactor, Draw, FaceId};

/// The buffers of a [`Frame`](crate::scene::Frame) to fill besides colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aovs {
    pub depth: bool,
    pub normals: bool,
    pub faces: bool,
}

impl Aovs {
    pub fn any(self) -> bool {
        self.depth || self.normals || self.faces
    }
}

/// The face and normal that were last drawn on each sample of a tile.
#[derive(Default)]
pub struct AovBuffers {
    /// The number of samples per pixel.
    samples: usize,
    /// The index of the draw plus one, or 0 where nothing was drawn.
    draws: Vec<Lanes<u32>>,
    triangles: Vec<Lanes<u32>>,
    normals: Vec<Lanes<u32>>,
}

impl AovBuffers {
    /// Sizes the buffers for this number of samples per pixel.
    pub fn prepare(&mut self, samples: usize) {
        self.samples = samples;
        for buffer in [&mut self.draws, &mut self.triangles, &mut self.normals] {
            buffer.resize(BLOCK_ROWS * STRIDE * samples, Lanes::default());
        }
    }

    /// Writes the nearest sample of each touched pixel to the band, and clears the buffers.
    ///
    /// `tile_x` is the tile's left edge, in pixels.
    pub fn resolve(&mut self, touched: BlockRange, depths: &[Lanes<f32>], tile_x: usize, band: &mut Band<'_>) {
        for (row, column) in touched.blocks() {
            let first = (row * STRIDE + column) * self.samples;
            let samples = first..first + self.samples;
            for lane in 0..8 {
                let x = tile_x + column * BLOCK_WIDTH + lane % BLOCK_WIDTH;
                let y = row * BLOCK_HEIGHT + lane / BLOCK_WIDTH;
                let Some(offset) = band.offset(x, y) else { continue };
                let drawn = samples.clone().filter(|&sample| self.draws[sample].0[lane] != 0);
                let nearer =
                    |best: usize, next: usize| if depths[next].0[lane] > depths[best].0[lane] { next } else { best };
                let Some(sample) = drawn.reduce(nearer) else { continue };
                if let Some(depth) = band.depth.get_mut(offset) {
                    *depth = depths[sample].0[lane];
                }
                if let Some(normal) = band.normals.get_mut(offset) {
                    *normal = self.normals[sample].0[lane].to_le_bytes();
                }
                if let Some(face) = band.faces.get_mut(offset) {
                    *face =
                        Some(FaceId { draw: self.draws[sample].0[lane] - 1, triangle: self.triangles[sample].0[lane] });
                }
            }
            self.draws[samples.clone()].fill(Lanes::default());
            self.normals[samples].fill(Lanes::default());
        }
    }
}

/// The vertex normals of a mesh, and the matrix that takes them to view space.
#[derive(Clone, Copy)]
pub struct MeshNormals<'a> {
    pub normals: &'a [Vec3],
    pub view_from_mesh: Mat3,
}

/// A batch of blocks that has been shaded, tested and blended.
pub struct MergedBatch<'a> {
    pub draw_index: usize,
    pub draw: &'a Draw,
    pub blocks: Blocks<'a>,
    pub coverage: &'a PerBlock<u32>,
    pub colours: &'a PerBlock<u32>,
}

/// Writes the face ids of a batch to the samples that it covers, and its normals if they are given.
#[simd]
pub fn record<S: Simd>(simd: S, out: &mut AovBuffers, batch: &MergedBatch<'_>, normals: Option<MeshNormals<'_>>) {
    let MergedBatch { draw_index, draw, blocks, coverage, colours } = *batch;
    let Blend { source, destination } = draw.state.blend;
    let zero_alpha_is_invisible = source == BlendFactor::SourceAlpha
        && matches!(destination, BlendFactor::One | BlendFactor::OneMinusSourceAlpha);
    let is_surface = draw.state.alpha_write != AlphaWrite::Keep;
    for (i, (block_ref, block)) in blocks.block_refs.iter().zip(blocks.iter(simd)).enumerate() {
        let mut coverage = coverage[i].load(simd);
        if zero_alpha_is_invisible {
            coverage &= !(colours[i].load(simd) >> 24).simd_eq(0).to_vector().cast_unsigned();
        }
        let samples = block_ref.buffer_index() * out.samples..(block_ref.buffer_index() + 1) * out.samples;
        let triangle = blocks.interpolants.triangle[block.slot];
        write_covered(&mut out.draws[samples.clone()], coverage, u32x8::splat(simd, draw_index as u32 + 1));
        write_covered(&mut out.triangles[samples.clone()], coverage, u32x8::splat(simd, triangle));
        if is_surface && let Some(MeshNormals { normals, view_from_mesh }) = normals {
            let [x, y, z] = interpolate_direction(&block, block.fetch(normals).map(|normal| view_from_mesh * *normal));
            let channels = [encode_normal(x), encode_normal(y), encode_normal(z), f32x8::splat(simd, 255.0)];
            write_covered(&mut out.normals[samples], coverage, Colours::from_floats(channels).pack());
        }
    }
}

/// Maps a component from `-1..=1` to `0..=255`.
#[inline(always)]
fn encode_normal<S: Simd>(component: f32x8<S>) -> f32x8<S> {
    (component * 127.5 + 127.5).max(0.0).min(255.0)
}
