//! Which clip and times each cell of the picture shows, and where it lies.

use glam::USizeVec2;

use super::PosesOptions;
use crate::output::product::ChangedClip;
use crate::output::text::{GLYPH_WIDTH, LINE_HEIGHT};
use crate::scene::{Clip, Result, Size, limits};
use crate::shot::{Moment, Renderer};

/// A longer stretch is sampled less often, since each pose would be too faint to leave a trace.
const MAX_POSES_PER_CELL: usize = 40;

/// The rows of the picture. Those that do not fit in its greatest height continue in another block to the right.
pub struct Grid {
    pub rows: Vec<Row>,
    pub size: Size,
    cell: USizeVec2,
    /// The size of a row, with its label above the cells.
    row: USizeVec2,
    rows_per_block: usize,
}

/// One clip, or the rest pose of a model that has none.
pub struct Row {
    pub clip: Option<usize>,
    name: String,
    seconds: f64,
    /// The times of all its poses, from the clip's start to its end.
    pub times: Vec<f64>,
    poses_per_cell: usize,
}

impl Grid {
    pub fn new(renderer: &Renderer, options: &PosesOptions) -> Result<Self> {
        let model = renderer.model();
        let clips = (0..model.clip_names().len()).filter_map(|index| Some((index, model.clip(index)?)));
        let mut rows = Vec::from_iter(clips.map(|(index, clip)| Row::new(Some(index), clip, options)));
        if rows.is_empty() {
            rows.push(Row::new(None, Clip { name: "none".to_owned(), seconds: 0.0, looping: false }, options));
        }
        let cell = renderer.shot.size_or_default().as_vec2().as_usizevec2();
        let row = USizeVec2::new(cell.x * options.frames, cell.y + LINE_HEIGHT);
        let rows_per_block = (limits::PICTURE_SIDE.max / row.y).clamp(1, rows.len());
        let size = Size::new(row.x * rows.len().div_ceil(rows_per_block), row.y * rows_per_block)
            .map_err(|error| error.context("give a smaller --size, or fewer --frames"))?;
        Ok(Self { rows, size, cell, row, rows_per_block })
    }

    /// Returns a row's label, cut to its width. It has the clip's length, so that a change of speed shows.
    pub fn label(&self, Row { name, seconds, .. }: &Row) -> String {
        format!("{name}  {seconds:.3} s").chars().take((self.row.x / GLYPH_WIDTH).saturating_sub(1)).collect()
    }

    pub fn label_corner(&self, row: usize) -> USizeVec2 {
        self.row_corner(row) + USizeVec2::new(GLYPH_WIDTH / 2, 1)
    }

    pub fn cell_corner(&self, row: usize, column: usize) -> USizeVec2 {
        self.row_corner(row) + USizeVec2::new(column * self.cell.x, LINE_HEIGHT)
    }

    /// Returns the column and the row of a pixel. A label counts for the cells below it.
    pub fn cell_at(&self, pixel: USizeVec2) -> USizeVec2 {
        let place = pixel / self.row;
        USizeVec2::new(pixel.x % self.row.x / self.cell.x, place.x * self.rows_per_block + place.y)
    }

    fn row_corner(&self, row: usize) -> USizeVec2 {
        USizeVec2::new(row / self.rows_per_block, row % self.rows_per_block) * self.row
    }
}

impl Row {
    fn new(clip: Option<usize>, Clip { name, seconds, .. }: Clip, options: &PosesOptions) -> Self {
        let wanted = ((seconds * options.fps).ceil() as usize).saturating_add(1);
        let poses_per_cell = wanted.div_ceil(options.frames).min(MAX_POSES_PER_CELL);
        let count = if seconds > 0.0 { poses_per_cell * options.frames } else { 1 };
        // A time just past the end would wrap to the start, so the fraction is taken first.
        let times = (0..count).map(|index| seconds * (index as f64 / (count - 1).max(1) as f64)).collect();
        Self { clip, name, seconds, times, poses_per_cell }
    }

    /// Returns the times of each cell's poses.
    pub fn cells(&self) -> impl Iterator<Item = &[f64]> {
        self.times.chunks(self.poses_per_cell)
    }

    /// Returns the moment of a cell's main pose.
    pub fn moment_of(&self, times: &[f64]) -> Moment {
        Moment { clip: self.clip, time: times[times.len() / 2] }
    }

    /// Describes the row's change, given the number of changed pixels in each cell.
    pub fn changed(&self, counts: &[usize]) -> Option<ChangedClip> {
        let pixels = Some(counts.iter().sum()).filter(|&pixels| pixels > 0)?;
        let changed = Vec::from_iter(self.cells().zip(counts).filter(|&(_, &count)| count > 0));
        let worst = changed.iter().max_by_key(|&&(_, count)| count);
        let to_milliseconds = |seconds: f64| (seconds * 1000.0).round() / 1000.0;
        Some(ChangedClip {
            clip: self.name.clone(),
            time: to_milliseconds(worst.map_or(0.0, |(times, _)| self.moment_of(times).time)),
            from: to_milliseconds(changed.first().map_or(0.0, |(times, _)| times[0])),
            to: to_milliseconds(changed.last().map_or(0.0, |(times, _)| times[times.len() - 1])),
            pixels,
        })
    }
}
