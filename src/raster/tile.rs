//! Draws the tiles of a band, one after the other, in one thread's sample buffers.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::STRIDE;
use super::context::FrameContext;
use super::grid::{BLOCK_ROWS, Samples, TILE_SIZE};
use super::lanes::Lanes;
use super::pipeline::{Pipeline, TileBuffers};
use super::resolve::Band;
use super::scan::BlockRange;
use super::trace::Tracer;
use super::{Target, resolve};
use crate::scene::{Fragment, Rect, Rgba, TRANSPARENT};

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
    pipeline: Pipeline,
}

impl Worker {
    /// Draws one row of tiles.
    pub fn draw_band(&mut self, context: &FrameContext<'_>, mut band: Band<'_>, load: Load) {
        if load == Load::Clear {
            match context.target.background {
                // With a constant this is a `memset`.
                TRANSPARENT => band.colour.fill(TRANSPARENT),
                colour => band.colour.fill(colour),
            }
        }
        for x in 0..band.width.div_ceil(TILE_SIZE) {
            self.draw_tile(context, [x, band.index], Some(&mut band), load);
        }
    }

    /// Returns the fragments at a pixel of a tile. The tile is not resolved, so its buffers are left dirty.
    pub fn trace(&mut self, context: &FrameContext<'_>, tile: [usize; 2], pixel: [usize; 2]) -> Vec<Fragment> {
        self.pipeline.tracer = Some(Tracer::new(pixel));
        self.draw_tile(context, tile, None, Load::Clear);
        self.cleared_for = None;
        self.pipeline.tracer.take().map(|tracer| tracer.fragments).unwrap_or_default()
    }

    fn draw_tile(&mut self, context: &FrameContext<'_>, tile: [usize; 2], band: Option<&mut Band<'_>>, load: Load) {
        let Target { samples, background, simd_level, .. } = *context.target;
        if self.cleared_for.replace((samples, background)) != Some((samples, background)) {
            let length = BLOCK_ROWS * STRIDE * samples as usize;
            self.colours = vec![Lanes([u32::from_le_bytes(background); 8]); length];
            self.depths = vec![Lanes::default(); length];
        }
        let tile = Tile { index: tile, load };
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
    load: Load,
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
    let size = context.target.size;
    let [x, y] = tile.index.map(|index| index * TILE_SIZE);
    let rect = Rect { x, y, width: TILE_SIZE.min(size.width() - x), height: TILE_SIZE.min(size.height() - y) };
    let has_aovs = band.is_some() && context.target.aovs.any();
    let bin = context.geometry.bin(tile.index);
    let touched = match &band {
        Some(band) if tile.load == Load::Keep && bin.draws().next().is_some() => {
            resolve::load(simd, band, rect, colours)
        }
        _ => BlockRange::EMPTY,
    };
    let mut buffers = TileBuffers::<N> { rect, colours, depths, touched, has_aovs };
    let pipeline = &mut worker.pipeline;
    if has_aovs {
        pipeline.aov_buffers.prepare(N);
    }
    pipeline.draw_bin(simd, context, bin, &mut buffers);

    let Some(band) = band else { return };
    let TileBuffers { colours, depths, touched, .. } = buffers;
    if has_aovs {
        pipeline.aov_buffers.resolve(touched, depths.as_flattened(), x, band);
    }
    resolve::resolve(simd, touched, context.target.background, colours, depths, x, band);
}
