//! What is noted beside colour on request: faces, normals and depth, or the story of one pixel.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use fearless_simd_macros::simd;
use glam::{Mat3, Vec2, Vec3};

use super::batch::{BLOCKS, Equations, Fragments, PerBlock, STRIDE};
use super::combine::unit_vectors;
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, ROWS};
use super::lanes::{Colours, Eight};
use super::merge::replace;
use super::resolve::Band;
use super::scan::BlockRange;
use super::shade::{Blocks, Shader};
use crate::scene::{AlphaWrite, Blend, BlendFactor, Draw, FaceId, Fragment, FragmentResult};

/// Which of a [`Frame`](crate::scene::Frame)'s lists to fill beside colour.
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

/// For each sample of a tile, what was last drawn there.
#[derive(Default)]
pub struct Recorder {
    samples: usize,
    /// The draw's number plus one, or 0 for nothing.
    draws: Vec<Eight<u32>>,
    triangles: Vec<Eight<u32>>,
    normals: Vec<Eight<u32>>,
}

impl Recorder {
    pub fn prepare(&mut self, samples: usize) {
        self.samples = samples;
        for buffer in [&mut self.draws, &mut self.triangles, &mut self.normals] {
            buffer.resize(ROWS * STRIDE * samples, Eight::default());
        }
    }

    /// Writes the touched pixels of the tile that starts `left` pixels into the band, and forgets them.
    pub fn resolve(&mut self, extent: BlockRange, depths: &[Eight<f32>], left: usize, band: &mut Band<'_>) {
        for (row, column) in extent.blocks() {
            let first = (row * STRIDE + column) * self.samples;
            let samples = first..first + self.samples;
            for lane in 0..8 {
                let offset = band
                    .offset(left + column * BLOCK_WIDTH + lane % BLOCK_WIDTH, row * BLOCK_HEIGHT + lane / BLOCK_WIDTH);
                let drawn = samples.clone().filter(|&sample| self.draws[sample].0[lane] != 0);
                let nearest =
                    drawn.reduce(|best, next| if depths[next].0[lane] > depths[best].0[lane] { next } else { best });
                let (Some(offset), Some(sample)) = (offset, nearest) else { continue };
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
            self.draws[samples.clone()].fill(Eight::default());
            self.normals[samples].fill(Eight::default());
        }
    }
}

/// Notes a merged batch. `normals` holds the shape's normals and their way into view space.
#[simd]
pub fn note<S: Simd>(
    simd: S,
    recorder: &mut Recorder,
    (number, draw): (usize, &Draw),
    normals: Option<(&[Vec3], Mat3)>,
    blocks: &Blocks<'_>,
    (coverage, colours): (&PerBlock<u32>, &PerBlock<u32>),
) {
    let Blend { source, destination } = draw.state.blend;
    let fades_out = source == BlendFactor::SourceAlpha
        && matches!(destination, BlendFactor::One | BlendFactor::OneMinusSourceAlpha);
    for (i, (site, block)) in blocks.sites.iter().zip(blocks.iter(simd)).enumerate() {
        let mut coverage = coverage[i].load(simd);
        if fades_out {
            coverage &= !(colours[i].load(simd) >> 24).simd_eq(0).to_vector().cast_unsigned();
        }
        let samples = site.block() * recorder.samples..(site.block() + 1) * recorder.samples;
        replace(&mut recorder.draws[samples.clone()], coverage, u32x8::splat(simd, number as u32 + 1));
        replace(
            &mut recorder.triangles[samples.clone()],
            coverage,
            u32x8::splat(simd, blocks.equations.triangle[block.slot]),
        );
        if let Some((normals, view_from_shape)) = normals.filter(|_| draw.state.alpha_write != AlphaWrite::Keep) {
            let [x, y, z] = unit_vectors(&block, block.corners(normals).map(|normal| view_from_shape * *normal));
            let packed = Colours::from_floats([encode(x), encode(y), encode(z), f32x8::splat(simd, 255.0)]).pack();
            replace(&mut recorder.normals[samples], coverage, packed);
        }
    }
}

#[inline(always)]
fn encode<S: Simd>(component: f32x8<S>) -> f32x8<S> {
    (component * 127.5 + 127.5).max(0.0).min(255.0)
}

/// Follows every fragment at one pixel of a tile.
pub struct Tracer {
    row: usize,
    column: usize,
    lane: usize,
    /// For each block of the batch, the pixel's samples that lie inside the triangle.
    inside: [u32; BLOCKS],
    pub fragments: Vec<Fragment>,
}

impl Tracer {
    pub fn new([x, y]: [usize; 2]) -> Self {
        let lane = y % BLOCK_HEIGHT * BLOCK_WIDTH + x % BLOCK_WIDTH;
        Self { row: y / BLOCK_HEIGHT, column: x / BLOCK_WIDTH, lane, inside: [0; BLOCKS], fragments: Vec::new() }
    }

    pub fn before_tests(&mut self, fragments: &Fragments) {
        self.inside = fragments.coverage.map(|coverage| coverage.0[self.lane]);
    }

    /// Logs a batch that has been through its tests.
    pub fn note(
        &mut self,
        (number, draw): (usize, &Draw),
        equations: &Equations,
        shader: &Shader,
        fragments: &Fragments,
    ) {
        let lane = self.lane;
        for (i, site) in fragments.sites().iter().enumerate() {
            if (site.row(), site.column()) != (self.row, self.column) || self.inside[i] == 0 {
                continue;
            }
            let colour = shader.colours[i].0[lane].to_le_bytes();
            let test = draw.state.alpha_test;
            let fate = match ((test.min..=test.max).contains(&colour[3]), fragments.coverage[i].0[lane]) {
                (false, _) => FragmentResult::FailedAlphaTest,
                (_, 0) => FragmentResult::FailedDepthTest,
                _ => FragmentResult::Drawn,
            };
            let slot = site.slot();
            let (x, y) = site.pixels();
            let plane = &equations.depth;
            let coordinates = Vec2::from(shader.sampling.coordinates[i].map(|axis| axis.0[lane]));
            self.fragments.push(Fragment {
                face: FaceId { draw: number as u32, triangle: equations.triangle[slot] },
                result: fate,
                written: fragments.coverage[i].0[lane],
                depth: x.float.0[lane] * plane.per_x[slot] + y.float.0[lane] * plane.per_y[slot] + plane.origin[slot],
                uv: draw.shading.stages.first().map(|_| coordinates),
                colour,
            });
        }
    }
}
