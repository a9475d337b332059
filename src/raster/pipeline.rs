//! The back end: runs the triangles of one tile through the stages.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::aov::{AovBuffers, MergedBatch};
use super::batch::{BATCH_TRIANGLES, Equations, Fragments, TileBuffer};
use super::bin::{Bin, BinnedDraw};
use super::context::FrameContext;
use super::gather::VertexBatch;
use super::queue::{Batch, BatchQueue, BlockQueue};
use super::scan::BlockRange;
use super::shade::Shader;
use super::trace::Tracer;
use super::{aov, cover, merge, relight, setup, shade};
use crate::scene::{AlphaTest, AlphaWrite, Blend, Depth, Draw, Rect};

/// The sample buffers of the tile that is being drawn.
pub struct TileBuffers<'a, const N: usize> {
    /// The tile's pixels that lie in the frame. No block outside it is touched.
    pub rect: Rect,
    pub colours: &'a mut TileBuffer<u32, N>,
    pub depths: &'a mut TileBuffer<f32, N>,
    /// The blocks that may differ from the background.
    pub touched: BlockRange,
    pub has_aovs: bool,
}

/// The working memory of the stages.
#[derive(Default)]
pub struct Pipeline {
    vertex_batch: VertexBatch,
    /// The equations of the latest batch.
    equations: Equations,
    batches: BatchQueue,
    blocks: BlockQueue,
    fragments: Fragments,
    shader: Shader,
    pub aov_buffers: AovBuffers,
    pub tracer: Option<Tracer>,
}

impl Pipeline {
    #[inline(always)]
    pub fn draw_bin<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        context: &FrameContext<'_>,
        bin: &Bin,
        tile: &mut TileBuffers<'_, N>,
    ) {
        for BinnedDraw { draw_index, entries } in bin.draws() {
            let draw = &context.list.draws[draw_index];
            let is_deferred = self.tracer.is_none() && replaces_all_outputs(context, draw);
            for entries in entries.chunks(BATCH_TRIANGLES) {
                if context.target.deadline.has_passed() {
                    break;
                }
                if !is_deferred || self.batches.is_full() || self.blocks.is_full() {
                    self.shade_deferred(simd, context, tile);
                }
                self.set_up(simd, context, draw_index, entries, tile);
                // Depth is written before shading, unless the alpha test may still discard the fragment. A trace skips
                // the early test, because it must shade hidden fragments too.
                let early_depth = match draw.state.depth {
                    _ if self.tracer.is_some() => Depth::Off,
                    Depth::TestAndWrite if draw.state.alpha_test != AlphaTest::ALWAYS => Depth::Test,
                    mode => mode,
                };
                let mut slots = 0..entries.len();
                while !slots.is_empty() {
                    self.blocks.rasterize(simd, &self.equations, &mut slots, early_depth, tile.depths);
                    if !is_deferred {
                        self.shade_in_order(simd, context, early_depth != draw.state.depth, tile);
                    }
                }
                if !is_deferred {
                    self.batches.clear();
                }
            }
        }
        self.shade_deferred(simd, context, tile);
    }

    /// Adds a batch of a bin's entries to the queue, and computes its equations.
    #[inline(always)]
    fn set_up<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        context: &FrameContext<'_>,
        draw_index: usize,
        entries: &[u32],
        tile: &mut TileBuffers<'_, N>,
    ) {
        let FrameContext { list, geometry, .. } = context;
        let mesh = list.draws[draw_index].mesh;
        let vertices = geometry.screen_vertices(list, mesh);
        let interpolants = self.batches.push(draw_index, self.blocks.len());
        self.vertex_batch.gather(entries, &list.meshes[mesh].triangles, vertices, &geometry.clipped, interpolants);
        setup::set_up::<S, N>(simd, &self.vertex_batch, entries.len(), tile.rect, &mut self.equations, interpolants);
        tile.touched.include(&self.equations, entries.len());
    }

    /// Shades and writes the visible samples of the queued opaque batches, and empties both queues.
    #[simd]
    fn shade_deferred<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        context: &FrameContext<'_>,
        tile: &mut TileBuffers<'_, N>,
    ) {
        let Self { batches, blocks, fragments, shader, aov_buffers, .. } = self;
        if blocks.len() > 0 {
            blocks.reset_taken(tile.touched);
        }
        for batch in batches.as_slice().iter().rev() {
            while blocks.len() > batch.first_block {
                blocks.pop_visible(simd, batch.first_block, fragments);
                if fragments.count > 0 {
                    shade_fragments(simd, context, batch, fragments, tile.rect, shader);
                    write_fragments(simd, context, batch, fragments, shader, tile, aov_buffers);
                }
            }
        }
        batches.clear();
    }

    /// Shades, tests and blends the queued blocks, which all belong to the latest batch, and empties their queue.
    #[inline(always)]
    fn shade_in_order<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        context: &FrameContext<'_>,
        late_depth: bool,
        tile: &mut TileBuffers<'_, N>,
    ) {
        let Self { equations, batches, blocks, fragments, shader, aov_buffers, tracer, .. } = self;
        let Some(batch) = batches.as_slice().last() else { return };
        let draw = &context.list.draws[batch.draw_index];
        let mut pending = 0..blocks.len();
        while !pending.is_empty() {
            blocks.take_covered(simd, &mut pending, fragments);
            if fragments.count == 0 {
                continue;
            }
            shade_fragments(simd, context, batch, fragments, tile.rect, shader);
            if let Some(tracer) = tracer {
                tracer.save_coverage(fragments);
            }
            if draw.state.alpha_test != AlphaTest::ALWAYS {
                shade::test_alpha(simd, draw.state.alpha_test, &shader.colours, fragments);
            }
            if late_depth {
                cover::test_depth_late(simd, equations, draw.state.depth, tile.depths, fragments);
            }
            write_fragments(simd, context, batch, fragments, shader, tile, aov_buffers);
            if let Some(tracer) = tracer {
                tracer.record(batch.draw_index, draw, equations, &batch.interpolants, shader, fragments);
            }
        }
        blocks.clear();
    }
}

/// Returns whether a sample that passes a draw's depth test keeps nothing of earlier draws, whatever its colour.
fn replaces_all_outputs(context: &FrameContext<'_>, draw: &Draw) -> bool {
    let keeps_normals = context.target.aovs.normals && context.list.meshes[draw.mesh].normals.is_none();
    draw.state.blend == Blend::REPLACE
        && draw.state.alpha_write == AlphaWrite::Opaque
        && draw.state.alpha_test == AlphaTest::ALWAYS
        && !keeps_normals
}

/// Computes the colours of a tile's fragments.
#[simd]
fn shade_fragments<S: Simd>(
    simd: S,
    context: &FrameContext<'_>,
    batch: &Batch,
    fragments: &Fragments,
    tile: Rect,
    shader: &mut Shader,
) {
    let draw = &context.list.draws[batch.draw_index];
    let mesh = &context.list.meshes[draw.mesh];
    shader.shade(simd, mesh, &draw.shading, context.samplers(batch.draw_index), &batch.interpolants, fragments);
    if let Some(light) = &draw.shading.screen_light {
        relight::relight(simd, light, [tile.x, tile.y], fragments.block_refs(), &mut shader.colours);
    }
}

/// Blends shaded fragments into the tile, and records their AOVs.
#[inline(always)]
fn write_fragments<S: Simd, const N: usize>(
    simd: S,
    context: &FrameContext<'_>,
    batch: &Batch,
    fragments: &Fragments,
    shader: &Shader,
    tile: &mut TileBuffers<'_, N>,
    aov_buffers: &mut AovBuffers,
) {
    let draw_index = batch.draw_index;
    let draw = &context.list.draws[draw_index];
    merge::merge(simd, &draw.state, fragments, &shader.colours, tile.colours);
    if tile.has_aovs {
        let mesh = &context.list.meshes[draw.mesh];
        let normals = if context.target.aovs.normals { context.mesh_normals(mesh) } else { None };
        let blocks = shader.blocks(&batch.interpolants, fragments);
        let merged = MergedBatch { draw_index, draw, blocks, coverage: &fragments.coverage, colours: &shader.colours };
        aov::record(simd, aov_buffers, &merged, normals);
    }
}
