//! Rectangles of pixels.

use glam::IVec2;
use rayon::prelude::*;

use super::{Frame, Rgba, Size};

/// A rectangle of pixels in a picture, measured from the picture's top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    /// The top left pixel, which stands in for an empty rectangle where a file format cannot store one.
    pub const FIRST_PIXEL: Self = Self { x: 0, y: 0, width: 1, height: 1 };

    /// Returns the bounding box of the pixels for which `mask` is not 0. `mask` gets red in the lowest byte.
    ///
    /// It does the same as [`Rect::around`], in a form that the compiler vectorises.
    pub fn around_masked(frame: &Frame, mask: impl Fn(u32) -> u32 + Sync) -> Option<Self> {
        const PARALLEL_MIN_PIXELS: usize = 1 << 22;
        const BAND_ROWS: usize = 64;
        let width = frame.size.width();
        if frame.colour.len() < PARALLEL_MIN_PIXELS {
            return Self::around_masked_rows(&frame.colour, width, &mask);
        }
        let around_band = |(index, band)| {
            Self::around_masked_rows(band, width, &mask).map(|rect| Self { y: index * BAND_ROWS + rect.y, ..rect })
        };
        let boxes: Vec<_> = frame.colour.par_chunks(BAND_ROWS * width).enumerate().filter_map(around_band).collect();
        boxes.into_iter().reduce(Self::union)
    }

    fn around_masked_rows(pixels: &[Rgba], width: usize, mask: impl Fn(u32) -> u32) -> Option<Self> {
        let bits = |&pixel: &Rgba| mask(u32::from_le_bytes(pixel));
        // Without an early exit, this vectorises.
        let any_used = |pixels: &[Rgba]| pixels.iter().fold(0, |all, pixel| all | bits(pixel)) != 0;
        let rows = || pixels.chunks_exact(width);
        let y = rows().position(any_used)?;
        let height = rows().rposition(any_used)? + 1 - y;

        // Only the pixels outside the box so far can widen it.
        let mut left = width;
        let mut right = 0;
        for row in rows().skip(y).take(height) {
            if any_used(&row[..left]) {
                left = row.iter().position(|pixel| bits(pixel) != 0)?;
            }
            if any_used(&row[right..]) {
                right = row.iter().rposition(|pixel| bits(pixel) != 0)? + 1;
            }
        }
        Some(Self { x: left, y, width: right - left, height })
    }

    /// Returns the bounding box of the pixels whose index satisfies `is_inside`.
    pub fn around(size: Size, is_inside: impl Fn(usize) -> bool) -> Option<Self> {
        let width = size.width();
        let mut min = [width, size.height()];
        let mut max = [0, 0];
        for y in 0..size.height() {
            let Some(first) = (0..width).find(|x| is_inside(y * width + x)) else { continue };
            let last = (first..width).rfind(|x| is_inside(y * width + x)).unwrap_or(first);
            min = [min[0].min(first), min[1].min(y)];
            max = [max[0].max(last + 1), y + 1];
        }
        (max[1] > 0).then(|| Self { x: min[0], y: min[1], width: max[0] - min[0], height: max[1] - min[1] })
    }

    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// Adds a pixel on each side, where a picture of this size has room for it.
    pub fn grown_within(self, size: Size) -> Self {
        let x = self.x.saturating_sub(1);
        let y = self.y.saturating_sub(1);
        let right = size.width().min(self.x + self.width + 1);
        let bottom = size.height().min(self.y + self.height + 1);
        Self { x, y, width: right - x, height: bottom - y }
    }

    pub fn contains(self, x: usize, y: usize) -> bool {
        x.wrapping_sub(self.x) < self.width && y.wrapping_sub(self.y) < self.height
    }
}

/// A rectangle of pixels with signed coordinates and y running down. `max` is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IRect {
    pub min: IVec2,
    pub max: IVec2,
}

impl IRect {
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
