//! The back end: runs each tile's bin through the pipeline stages.

use std::sync::OnceLock;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Mat3;

use super::aov::{AovBuffers, MergedBatch, MeshNormals};
use super::batch::{BATCH_BLOCKS, BATCH_TRIANGLES, Equations, Fragments, STRIDE, TileBuffer};
use super::bin::{BinnedDraw, Geometry};
use super::gather::VertexBatch;
use super::grid::{BLOCK_ROWS, Samples, TILE_SIZE};
use super::lanes::Lanes;
use super::resolve::Band;
use super::sample::Sampler;
use super::scan::{BlockRange, Candidates};
use super::shade::Shader;
use super::trace::Tracer;
use super::{Target, aov, cover, merge, relight, resolve, scan, setup, shade};
use crate::scene::{AlphaTest, Depth, DrawList, Fragment, Mesh, Rgba, View};

/// The read-only state that all tiles of a frame share.
pub struct FrameContext<'a> {
    list: &'a DrawList,
    view: &'a View,
    target: &'a Target,
    geometry: &'a Geometry,
    /// The samplers of each draw, made when the draw first covers a pixel.
    samplers: Vec<OnceLock<Vec<Sampler<'a>>>>,
}

impl<'a> FrameContext<'a> {
    pub fn new(list: &'a DrawList, view: &'a View, target: &'a Target, geometry: &'a Geometry) -> Self {
        Self { list, view, target, geometry, samplers: list.draws.iter().map(|_| OnceLock::new()).collect() }
    }

    fn mesh_normals<'m>(&self, mesh: &'m Mesh) -> Option<MeshNormals<'m>> {
        let normals = mesh.normals.as_deref()?;
        let view_from_mesh = Mat3::from_mat4(self.view.view_from_world * mesh.world_from_mesh);
        Some(MeshNormals { normals, view_from_mesh: view_from_mesh.inverse_or_zero().transpose() })
    }

    fn samplers(&self, draw: usize) -> &[Sampler<'a>] {
        self.samplers[draw].get_or_init(|| self.list.draws[draw].shading.stages.iter().map(Sampler::new).collect())
    }
}

/// What a tile's samples hold before the first draw.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    /// The target's background.
    Clear,
    /// The pixels that the frame already has.
    Keep,
}

/// One thread's buffers for drawing tiles.
#[derive(Default)]
pub struct Worker {
    /// The sample count and background that the buffers are cleared to between tiles.
    cleared_for: Option<(Samples, Rgba)>,
    colours: Vec<Lanes<u32>>,
    depths: Vec<Lanes<f32>>,
    scratch: Scratch,
}

/// The working memory of the pipeline stages.
#[derive(Default)]
struct Scratch {
    vertex_batch: VertexBatch,
    equations: Equations,
    candidates: Candidates,
    fragments: Fragments,
    shader: Shader,
    aov_buffers: AovBuffers,
    tracer: Option<Tracer>,
}

impl Worker {
    /// Draws one row of tiles.
    pub fn draw_band(&mut self, context: &FrameContext<'_>, mut band: Band<'_>, load: Load) {
        if load == Load::Clear {
            band.colour.fill(context.target.background);
        }
        for x in 0..band.width.div_ceil(TILE_SIZE) {
            self.draw_tile(context, [x, band.index], Some(&mut band), load);
        }
    }

    /// Returns the fragments at a pixel of a tile. The tile is not resolved, so its buffers are left dirty.
    pub fn trace(&mut self, context: &FrameContext<'_>, tile: [usize; 2], pixel: [usize; 2]) -> Vec<Fragment> {
        self.scratch.tracer = Some(Tracer::new(pixel));
        self.draw_tile(context, tile, None, Load::Clear);
        self.cleared_for = None;
        self.scratch.tracer.take().map(|tracer| tracer.fragments).unwrap_or_default()
    }

    fn draw_tile(&mut self, context: &FrameContext<'_>, tile: [usize; 2], band: Option<&mut Band<'_>>, load: Load) {
        let Target { samples, background, simd_level, .. } = *context.target;
        if self.cleared_for.replace((samples, background)) != Some((samples, background)) {
            let length = BLOCK_ROWS * STRIDE * samples as usize;
            self.colours = vec![Lanes([u32::from_le_bytes(background); 8]); length];
            self.depths = vec![Lanes::default(); length];
        }
        let mut loaded = BlockRange::EMPTY;
        if let (Load::Keep, Some(band)) = (load, &band)
            && context.geometry.bin(tile).draws().next().is_some()
        {
            loaded = band.load_tile(tile[0] * TILE_SIZE, samples as usize, &mut self.colours);
        }
        let tile = Tile { index: tile, loaded };
        match samples {
            Samples::One => dispatch!(simd_level, simd => draw_tile::<_, 1>(simd, self, context, tile, band)),
            Samples::Four => dispatch!(simd_level, simd => draw_tile::<_, 4>(simd, self, context, tile, band)),
            Samples::Sixteen => dispatch!(simd_level, simd => draw_tile::<_, 16>(simd, self, context, tile, band)),
        }
    }
}

/// A tile to draw.
#[derive(Clone, Copy)]
struct Tile {
    /// Its column and row.
    index: [usize; 2],
    /// The blocks whose samples were loaded from the frame.
    loaded: BlockRange,
}

/// The sample buffers of the tile that is being drawn.
struct TileBuffers<'a, const N: usize> {
    /// The tile's top left pixel.
    origin: [usize; 2],
    colours: &'a mut TileBuffer<u32, N>,
    depths: &'a mut TileBuffer<f32, N>,
    has_aovs: bool,
}

#[simd]
fn draw_tile<S: Simd, const N: usize>(
    simd: S,
    worker: &mut Worker,
    context: &FrameContext<'_>,
    tile: Tile,
    band: Option<&mut Band<'_>>,
) {
    let Some(colours) = worker.colours.as_chunks_mut().0.first_chunk_mut() else { return };
    let Some(depths) = worker.depths.as_chunks_mut().0.first_chunk_mut() else { return };
    let origin = tile.index.map(|index| index * TILE_SIZE);
    let has_aovs = band.is_some() && context.target.aovs.any();
    let mut buffers = TileBuffers::<N> { origin, colours, depths, has_aovs };
    let scratch = &mut worker.scratch;
    if buffers.has_aovs {
        scratch.aov_buffers.prepare(N);
    }

    let mut touched = tile.loaded;
    for BinnedDraw { draw_index, entries } in context.geometry.bin(tile.index).draws() {
        let mesh = context.list.draws[draw_index].mesh;
        let triangles = &context.list.meshes[mesh].triangles;
        let vertices = context.geometry.screen_vertices(context.list, mesh);
        for entries in entries.chunks(BATCH_TRIANGLES) {
            if context.target.deadline.has_passed() {
                break;
            }
            scratch.vertex_batch.gather(
                entries,
                triangles,
                vertices,
                &context.geometry.clipped,
                &mut scratch.equations,
            );
            setup::set_up::<S, N>(simd, &scratch.vertex_batch, entries.len(), origin, &mut scratch.equations);
            touched.include(&scratch.equations, entries.len());
            draw_batch(simd, scratch, context, draw_index, entries.len(), &mut buffers);
        }
    }

    let Some(band) = band else { return };
    if buffers.has_aovs {
        scratch.aov_buffers.resolve(touched, buffers.depths.as_flattened(), origin[0], band);
    }
    resolve::resolve(simd, touched, context.target.background, buffers.colours, buffers.depths, origin[0], band);
}

/// Draws the first `count` triangles of the batch that has been set up.
#[inline(always)]
fn draw_batch<S: Simd, const N: usize>(
    simd: S,
    scratch: &mut Scratch,
    context: &FrameContext<'_>,
    draw_index: usize,
    count: usize,
    buffers: &mut TileBuffers<'_, N>,
) {
    let state = &context.list.draws[draw_index].state;
    // Depth is written before shading, unless the alpha test may still discard the fragment. A trace skips the early
    // test, because it must shade hidden fragments too.
    let early_depth = match state.depth {
        _ if scratch.tracer.is_some() => Depth::Off,
        Depth::TestAndWrite if state.alpha_test != AlphaTest::ALWAYS => Depth::Test,
        mode => mode,
    };
    let mut slot = 0;
    while slot < count {
        slot = scan::scan(simd, &scratch.equations, slot..count, &mut scratch.candidates);
        let mut consumed = 0;
        loop {
            let pending = &scratch.candidates.block_refs()[consumed..];
            consumed +=
                cover::cover(simd, &scratch.equations, pending, early_depth, buffers.depths, &mut scratch.fragments);
            let exhausted = consumed == scratch.candidates.block_refs().len();
            let is_last = exhausted && slot == count;
            if scratch.fragments.count > BATCH_BLOCKS / 2 || (is_last && scratch.fragments.count > 0) {
                shade_and_merge(simd, scratch, context, draw_index, early_depth != state.depth, buffers);
            }
            if exhausted {
                break;
            }
        }
    }
}

/// Shades, tests and blends the pending fragments, and empties their list.
#[inline(always)]
fn shade_and_merge<S: Simd, const N: usize>(
    simd: S,
    scratch: &mut Scratch,
    context: &FrameContext<'_>,
    draw_index: usize,
    late_depth: bool,
    buffers: &mut TileBuffers<'_, N>,
) {
    let Scratch { equations, fragments, shader, aov_buffers, tracer, .. } = scratch;
    let draw = &context.list.draws[draw_index];
    let mesh = &context.list.meshes[draw.mesh];
    shader.shade(simd, mesh, &draw.shading, context.samplers(draw_index), equations, fragments);
    if let Some(light) = &draw.shading.screen_light {
        relight::relight(simd, light, buffers.origin, fragments.block_refs(), &mut shader.colours);
    }

    if let Some(tracer) = tracer {
        tracer.save_coverage(fragments);
    }
    if draw.state.alpha_test != AlphaTest::ALWAYS {
        shade::test_alpha(simd, draw.state.alpha_test, &shader.colours, fragments);
    }
    if late_depth {
        cover::test_depth_late(simd, equations, draw.state.depth, buffers.depths, fragments);
    }
    merge::merge(simd, &draw.state, fragments, &shader.colours, buffers.colours);

    if let Some(tracer) = tracer {
        tracer.record(draw_index, draw, equations, shader, fragments);
    }
    if buffers.has_aovs {
        let normals = if context.target.aovs.normals { context.mesh_normals(mesh) } else { None };
        let blocks = shader.blocks(equations, fragments);
        let batch = MergedBatch { draw_index, draw, blocks, coverage: &fragments.coverage, colours: &shader.colours };
        aov::record(simd, aov_buffers, &batch, normals);
    }
    fragments.count = 0;
}
