//! Turns a draw list into pixels, with the same bytes on every CPU and thread count.
//!
//! The front end runs once a frame. [`project`] snaps vertices to 1/256 pixel, and [`bin`] culls
//! triangles eight at a time, has [`clip`] cut the few that need it, and lists the rest by tile.
//!
//! The back end runs once a tile, whose samples never leave the cache. It is a row of short stages,
//! each a loop over a batch of 4x2-pixel blocks that may come from many triangles:
//!
//! | Stage | Makes |
//! |---|---|
//! | [`setup`] | edge and plane equations, eight triangles at a time |
//! | [`scan`] | the blocks that a triangle may touch |
//! | [`cover`] | the samples of each block that are inside and in front |
//! | [`shade`] | a colour for each pixel, through [`sample`] and [`combine`] |
//! | [`merge`] | blended samples |
//! | [`resolve`] | straight-alpha pixels, when the tile's last draw is done |
//!
//! Batches make a small triangle cost no mispredicted branch, let the processor overlap the texel
//! fetches of many blocks, and let each stage choose its variant without multiplying the others'.

mod batch;
mod bin;
mod clip;
mod combine;
mod cover;
mod grid;
mod lanes;
mod merge;
mod project;
mod record;
mod resolve;
mod sample;
mod scan;
mod setup;
mod shade;
#[cfg(test)]
mod tests;
mod tile;

use std::cell::Cell;
use std::thread::LocalKey;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::scene::{Deadline, DrawList, Fragment, Frame, Result, Rgba, Size, View};
use bin::Geometry;
pub use grid::Samples;
use grid::TILE;
pub use record::Aovs;
use resolve::Band;
use tile::{Scene, Worker};

/// A frame of fewer pixels is drawn by one thread: sharing it out would cost more than it saves.
const SHARED_FROM_PIXELS: usize = 512 * 512;

/// The picture to make.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub size: Size,
    pub samples: Samples,
    /// Opaque, or all zeros for a clear background.
    pub background: Rgba,
    pub aovs: Aovs,
    pub level: Level,
    pub deadline: Deadline,
}

impl Target {
    /// Colour alone, on a clear background.
    pub fn new(size: Size, samples: Samples) -> Self {
        Self {
            size,
            samples,
            background: [0; 4],
            aovs: Aovs::default(),
            level: crate::common::simd::level(),
            deadline: Deadline::default(),
        }
    }
}

pub fn render(list: &DrawList, view: &View, target: &Target) -> Result<Frame> {
    let mut frame = Frame::from_colour(target.size, Vec::new());
    render_into(list, view, target, &mut frame)?;
    Ok(frame)
}

/// Like [`render`], reusing the memory of `frame`.
pub fn render_into(list: &DrawList, view: &View, target: &Target, frame: &mut Frame) -> Result<()> {
    with_scene(list, view, target, |scene| {
        let bands = Band::split(frame, target);
        let draw = |band: Band<'_>| with_scratch(&WORKER, |worker| worker.draw_band(scene, band));
        if target.size.pixels() >= SHARED_FROM_PIXELS && rayon::current_num_threads() > 1 {
            bands.into_par_iter().with_max_len(1).for_each(draw);
        } else {
            bands.into_iter().for_each(draw);
        }
    })?;
    target.deadline.check()
}

/// Every fragment at one pixel, in draw order, whatever became of it.
pub fn trace(list: &DrawList, view: &View, target: &Target, [x, y]: [usize; 2]) -> Result<Vec<Fragment>> {
    if x >= target.size.width() || y >= target.size.height() {
        return Ok(Vec::new());
    }
    with_scene(list, view, target, |scene| {
        with_scratch(&WORKER, |worker| worker.trace(scene, [x / TILE, y / TILE], [x % TILE, y % TILE]))
    })
}

fn with_scene<R>(list: &DrawList, view: &View, target: &Target, work: impl FnOnce(&Scene<'_>) -> R) -> Result<R> {
    list.validate()?;
    Ok(with_scratch(&GEOMETRY, |geometry| {
        geometry.build(list, view, target);
        work(&Scene::new(list, view, target, geometry))
    }))
}

thread_local! {
    static GEOMETRY: Cell<Option<Box<Geometry>>> = const { Cell::new(None) };
    static WORKER: Cell<Option<Box<Worker>>> = const { Cell::new(None) };
}

/// Lends this thread's scratch memory. It is taken out meanwhile, because a thread that waits for
/// its bands may pick up another frame.
fn with_scratch<T: Default, R>(slot: &'static LocalKey<Cell<Option<Box<T>>>>, work: impl FnOnce(&mut T) -> R) -> R {
    let mut scratch = slot.take().unwrap_or_default();
    let result = work(&mut scratch);
    slot.set(Some(scratch));
    result
}
