//! Turns a draw list into pixels, with the same bytes on every CPU and thread count.
//!
//! The front end runs once per frame. [`project`] snaps vertices to 1/256 pixel. [`bin`] culls triangles eight at a
//! time, passes the few that need it to [`clip`], and sorts the rest into tiles.
//!
//! The back end runs once per tile, whose samples never leave the cache. It is a [`pipeline`] of short stages. Each is a
//! loop over a batch of 4x2-pixel blocks, which may come from many triangles:
//!
//! | Stage | Output |
//! |---|---|
//! | [`gather`] | the vertices of a batch of triangles |
//! | [`setup`] | edge and plane equations, eight triangles at a time |
//! | [`scan`] | the blocks that a triangle may touch |
//! | [`cover`] | the samples of each block that are inside the triangle and pass the depth test |
//! | [`queue`] | those of the samples that no later opaque triangle hides |
//! | [`shade`] | a colour for each pixel, by way of [`interpolate`], [`sample`], [`combine`] and [`relight`] |
//! | [`merge`] | blended samples |
//! | [`resolve`] | straight-alpha pixels, after the tile's last draw |
//!
//! Batching has three benefits. A small triangle costs no mispredicted branch. The processor can overlap the texel
//! fetches of many blocks. And each stage is specialised separately, so the variants of the stages do not multiply.

mod aov;
mod batch;
mod bin;
mod budget;
mod clip;
mod combine;
mod context;
mod cover;
mod gather;
mod grid;
mod interpolate;
mod lanes;
mod merge;
mod pipeline;
mod project;
mod queue;
mod relight;
mod resolve;
mod sample;
mod scan;
mod setup;
mod shade;
mod tile;
mod trace;

use std::cell::Cell;
use std::thread::LocalKey;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::scene::{Deadline, DrawList, Fragment, Frame, Result, Rgba, Size, TRANSPARENT, View};
pub use aov::Aovs;
pub use bin::Geometry;
use context::FrameContext;
pub use grid::Samples;
use grid::TILE_SIZE;
#[cfg(feature = "internals")]
pub use grid::sample_pattern;
use resolve::Band;
use tile::{Load, Worker};

/// A frame with fewer pixels is drawn by one thread, because splitting it would cost more than it saves.
pub const PARALLEL_MIN_PIXELS: usize = 512 * 512;

/// The size, sampling and buffers of the frame to render.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub size: Size,
    pub samples: Samples,
    /// An opaque colour, or all zeros for a transparent background.
    pub background: Rgba,
    pub aovs: Aovs,
    /// The instruction set to use. Every level gives the same bytes.
    pub simd_level: Level,
    pub deadline: Deadline,
}

impl Target {
    /// Returns a target with a transparent background, no AOVs and no deadline.
    pub fn new(size: Size, samples: Samples) -> Self {
        Self {
            size,
            samples,
            background: TRANSPARENT,
            aovs: Aovs::default(),
            simd_level: crate::common::simd::level(),
            deadline: Deadline::default(),
        }
    }
}

/// Renders a draw list to a new frame.
pub fn render(list: &DrawList, view: &View, target: &Target) -> Result<Frame> {
    let mut frame = Frame::from_colour(target.size, Vec::new());
    render_into(list, view, target, &mut frame)?;
    Ok(frame)
}

/// Does the same as [`render`], but reuses the memory of `frame`.
pub fn render_into(list: &DrawList, view: &View, target: &Target, frame: &mut Frame) -> Result<()> {
    draw_bands(list, view, target, frame, Load::Clear)
}

/// Does the same as [`render`], but draws over the pixels of `frame`, which has the target's size, and not over the
/// target's background.
pub fn render_over(list: &DrawList, view: &View, target: &Target, mut frame: Frame) -> Result<Frame> {
    draw_bands(list, view, target, &mut frame, Load::Keep)?;
    Ok(frame)
}

fn draw_bands(list: &DrawList, view: &View, target: &Target, frame: &mut Frame, load: Load) -> Result<()> {
    let _reservation = budget::reserve(list, target)?;
    with_context(list, view, target, |context| {
        let bands = Band::split(frame, target);
        let draw = |band: Band<'_>| with_scratch(&WORKER, |worker| worker.draw_band(context, band, load));
        if target.size.pixels() >= PARALLEL_MIN_PIXELS && rayon::current_num_threads() > 1 {
            bands.into_par_iter().with_max_len(1).for_each(draw);
        } else {
            for band in bands {
                draw(band);
            }
        }
    })?;
    target.deadline.check()
}

/// Returns every fragment at one pixel in draw order, including those that failed a test.
pub fn trace(list: &DrawList, view: &View, target: &Target, [x, y]: [usize; 2]) -> Result<Vec<Fragment>> {
    if x >= target.size.width() || y >= target.size.height() {
        return Ok(Vec::new());
    }
    with_context(list, view, target, |context| {
        let tile = [x / TILE_SIZE, y / TILE_SIZE];
        let pixel_in_tile = [x % TILE_SIZE, y % TILE_SIZE];
        with_scratch(&WORKER, |worker| worker.trace(context, tile, pixel_in_tile))
    })
}

/// Runs the front end, and passes its results to `work`.
fn with_context<R>(
    list: &DrawList,
    view: &View,
    target: &Target,
    work: impl FnOnce(&FrameContext<'_>) -> R,
) -> Result<R> {
    list.validate()?;
    Ok(with_scratch(&GEOMETRY, |geometry| {
        geometry.build(list, view, target);
        work(&FrameContext::new(list, view, target, geometry))
    }))
}

thread_local! {
    static GEOMETRY: Cell<Option<Box<Geometry>>> = const { Cell::new(None) };
    static WORKER: Cell<Option<Box<Worker>>> = const { Cell::new(None) };
}

/// Lends this thread's scratch memory to `work`.
///
/// The memory is moved out of its slot meanwhile, because a thread that waits for its bands may start another frame.
fn with_scratch<T: Default, R>(slot: &'static LocalKey<Cell<Option<Box<T>>>>, work: impl FnOnce(&mut T) -> R) -> R {
    let mut scratch = slot.take().unwrap_or_default();
    let result = work(&mut scratch);
    slot.set(Some(scratch));
    result
}
