//! Poses: one small picture of every clip of a model, for golden tests.
//!
//! Each clip is a row, and each cell of it a stretch of time. A cell shows the pose in the middle of its stretch, blended
//! with a faint trail of the others in it, so that a change to any key shows. Each cell has a camera of its own, so that a
//! change shows only in the cells of its own time.

mod cell;
mod grid;
mod options;
mod product;

use glam::USizeVec2;
use rayon::prelude::*;

use crate::output::product::{ChangedClip, ProductLog};
use crate::output::text;
use crate::scene::{Frame, PoseRequest, Result, Size, memory, over};
use crate::shot::options::{Projection, View};
use crate::shot::{Renderer, Shot};
use cell::Cell;
use grid::{Grid, Row};
use options::PosesOptions;
pub use product::PRODUCT;

const DEFAULT_CELL_SIDE: usize = 64;

/// Returns the shot of a cell. It leaves out the options that choose one pose, and those that only decorate a picture.
fn adapt_shot(shot: &Shot) -> Result<Shot> {
    let has_own_projection =
        shot.eye.is_some() || matches!(shot.view, Some(View::Portrait | View::Room(_) | View::Cab));
    Ok(Shot {
        size: Some(shot.size.map_or_else(|| Size::new(DEFAULT_CELL_SIDE, DEFAULT_CELL_SIDE), Ok)?),
        projection: shot.projection.or((!has_own_projection).then_some(Projection::FITTED_ORTHOGRAPHIC)),
        clip: None,
        time: None,
        background: None,
        finish: Default::default(),
        overlays: Default::default(),
        ..shot.clone()
    })
}

/// Renders the picture, or returns `None` if no pose has anything to draw. `shot` is the one that was not adapted.
fn render(renderer: &Renderer, shot: &Shot, options: &PosesOptions, log: &mut ProductLog) -> Result<Option<Frame>> {
    let grid = Grid::new(renderer, options)?;
    memory::check(size_of::<u32>() * grid.size.pixels(), format_args!("a picture of {}", grid.size))?;
    let rows = grid.rows.par_iter().with_max_len(1).map(|row| render_row(renderer, row)).collect::<Result<Vec<_>>>()?;
    if rows.iter().flatten().all(|cell| cell.shot.is_none()) {
        renderer.warn_empty();
        return Ok(None);
    }
    let mut picture = Frame::from_colour(grid.size, vec![shot.flat_background(); grid.size.pixels()]);
    for (index, (row, cells)) in grid.rows.iter().zip(rows).enumerate() {
        text::draw_outlined(&mut picture, grid.label_corner(index), &grid.label(row));
        for (column, cell) in cells.into_iter().enumerate() {
            paste(&mut picture, &cell.frame, grid.cell_corner(index, column));
            log.timings += cell.timings;
            log.stats.merge(cell.stats);
            log.shot = log.shot.take().or(cell.shot);
        }
    }
    Ok(Some(picture))
}

/// Samples a clip once, in order, since a format may have to play it.
fn render_row(renderer: &Renderer, row: &Row) -> Result<Vec<Cell>> {
    let mut poses = renderer.model().poses(PoseRequest { clip: row.clip, times: row.times.clone() });
    let render_cell = |times: &[f64]| {
        renderer.deadline.check()?;
        let poses = poses.by_ref().take(times.len()).collect::<Result<Vec<_>>>()?;
        Cell::render(renderer, &poses, row.moment_of(times))
    };
    row.cells().map(render_cell).collect()
}

fn paste(picture: &mut Frame, cell: &Frame, corner: USizeVec2) {
    let rows = picture.colour.chunks_exact_mut(picture.size.width()).skip(corner.y);
    for (row, cell_row) in rows.zip(cell.colour.chunks_exact(cell.size.width())) {
        for (behind, &pixel) in row[corner.x..].iter_mut().zip(cell_row) {
            *behind = over(pixel, *behind);
        }
    }
}

/// Returns the clips whose rows have changed pixels, with the most changed first.
fn changed_clips(renderer: &Renderer, options: &PosesOptions, differences: &[u8]) -> Result<Vec<ChangedClip>> {
    let grid = Grid::new(renderer, options)?;
    let mut changed = vec![vec![0; options.frames]; grid.rows.len()];
    for (pixel, _) in differences.iter().enumerate().filter(|&(_, &difference)| difference > 0) {
        let cell = grid.cell_at(USizeVec2::new(pixel % grid.size.width(), pixel / grid.size.width()));
        if let Some(count) = changed.get_mut(cell.y).and_then(|row| row.get_mut(cell.x)) {
            *count += 1;
        }
    }
    let mut clips = Vec::from_iter(grid.rows.iter().zip(changed).filter_map(|(row, counts)| row.changed(&counts)));
    clips.sort_by_key(|clip| std::cmp::Reverse(clip.pixels));
    Ok(clips)
}
