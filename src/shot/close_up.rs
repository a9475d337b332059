//! Finds the part of a sparse model, such as a wire or a few parts far apart, that is worth a close-up.

use glam::Vec2;

use super::fit::NdcRect;
use crate::scene::{Frame, Rgba};

/// A picture is divided into this many cells each way.
const CELLS: usize = 16;

/// How much of a picture a model covers, cell by cell.
pub struct Coverage {
    /// The sum of the pixels' contrast with the background, from 0 to 255 each.
    cells: [[u64; CELLS]; CELLS],
    pixels: usize,
}

impl Coverage {
    pub fn of(frame: &Frame, background: Rgba) -> Self {
        let mut cells = [[0; CELLS]; CELLS];
        for (y, row) in frame.colour.chunks_exact(frame.size.width()).enumerate() {
            let cells = &mut cells[y * CELLS / frame.size.height()];
            for (x, &pixel) in row.iter().enumerate() {
                cells[x * CELLS / row.len()] += u64::from(contrast(pixel, background));
            }
        }
        Self { cells, pixels: frame.size.pixels() }
    }

    /// Returns the share of the picture that is covered. A faint pixel counts for less.
    pub fn share(&self) -> f32 {
        self.cells.as_flattened().iter().sum::<u64>() as f32 / (255.0 * self.pixels as f32)
    }

    /// Returns the rectangle of half the picture's width and height that is covered most, with its content central.
    pub fn densest_quarter(&self) -> NdcRect {
        const SIDE: usize = CELLS / 2;
        let weight = |offset: usize| (SIDE + offset.min(SIDE - 1 - offset)) as u64;
        let content = |&[left, top]: &[usize; 2]| -> u64 {
            let row = |y: usize| (0..SIDE).map(|x| weight(x) * self.cells[top + y][left + x]).sum::<u64>();
            (0..SIDE).map(|y| weight(y) * row(y)).sum()
        };
        let corners = (0..=SIDE).flat_map(|top| (0..=SIDE).map(move |left| [left, top]));
        let [left, top] = corners.max_by_key(content).unwrap_or_default();
        let min = Vec2::new(left as f32, (SIDE - top) as f32) / SIDE as f32 - 1.0;
        NdcRect { min, max: min + 1.0 }
    }
}

/// Returns how much a pixel differs from the background.
pub fn contrast(pixel: Rgba, background: Rgba) -> u8 {
    match background {
        [.., 0] => pixel[3],
        _ => (0..3).map(|channel| pixel[channel].abs_diff(background[channel])).max().unwrap_or(0),
    }
}
