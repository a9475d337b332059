//! Measures screenshots against a scene's pictures.

use crate::explain::compare::pixel_difference;
use crate::scene::{Frame, Rgba, luma, rgba, unit_rgb};

/// Compares pictures that have one background.
#[derive(Clone, Copy)]
pub struct Meter {
    pub background: Rgba,
}

impl Meter {
    /// Returns the sum of the distances of two pictures' pixels. It is the greatest possible if their sizes differ.
    pub fn total_distance(self, a: &Frame, b: &Frame) -> u64 {
        if a.size != b.size {
            return 255 * a.size.pixels() as u64;
        }
        a.colour.iter().zip(&b.colour).map(|(&a, &b)| u64::from(self.distance(a, b))).sum()
    }

    /// Returns a screenshot's mean distance from two pictures where they differ, or `None` if they do not.
    pub fn distances(self, screenshot: &Frame, [on, off]: &[Frame; 2]) -> Option<[f64; 2]> {
        if on.size != screenshot.size || off.size != screenshot.size {
            let mean = |picture| self.total_distance(screenshot, picture) as f64 / screenshot.size.pixels() as f64;
            return (on.colour != off.colour).then(|| [on, off].map(mean));
        }
        let telling = Vec::from_iter((0..on.size.pixels()).filter(|&pixel| on.colour[pixel] != off.colour[pixel]));
        let mean = |picture: &Frame| {
            let distance = |&pixel: &usize| f64::from(self.distance(screenshot.colour[pixel], picture.colour[pixel]));
            telling.iter().map(distance).sum::<f64>() / telling.len() as f64
        };
        (!telling.is_empty()).then(|| [on, off].map(mean))
    }

    /// Returns whether a screenshot is of a scene at all. A blank one would pass every rule that hides something.
    pub fn shows_scene(self, screenshot: &Frame, pictures: &[Frame; 2]) -> bool {
        let is_nearer_than_blank = |picture: &Frame| {
            let blank = Frame::from_colour(picture.size, vec![self.background; picture.size.pixels()]);
            10 * self.total_distance(screenshot, picture) <= 9 * self.total_distance(&blank, picture)
        };
        let is_flat = screenshot.colour.iter().all(|&pixel| pixel == screenshot.colour[0]);
        pictures.iter().any(|picture| if is_flat { picture == screenshot } else { is_nearer_than_blank(picture) })
    }

    /// Returns how many times brighter a screenshot is than two pictures, where both draw the model alike.
    pub fn brightness(self, screenshot: &Frame, [on, off]: &[Frame; 2]) -> Option<f32> {
        /// The ratio of darker pixels is mostly rounding.
        const MIN_LUMA: f32 = 0.1;
        let ratio = |((&theirs, &on), &off): ((&Rgba, &Rgba), &Rgba)| {
            let ours = luma(unit_rgb(on));
            let is_model = !self.is_background(on) && !self.is_background(theirs);
            (on == off && is_model && ours > MIN_LUMA).then(|| luma(unit_rgb(theirs)) / ours)
        };
        let ratios = screenshot.colour.iter().zip(&on.colour).zip(&off.colour).filter_map(ratio);
        median(ratios.collect()).filter(|_| on.size == screenshot.size && off.size == screenshot.size)
    }

    /// Returns a picture whose model is brighter by a factor.
    pub fn brightened(self, picture: Frame, factor: f32) -> Frame {
        picture.map_pixels(|pixel| if self.is_background(pixel) { pixel } else { rgba(unit_rgb(pixel) * factor, 1.0) })
    }

    /// Returns the difference in levels. Whether a face is there at all counts for much, whatever its colour.
    fn distance(self, a: Rgba, b: Rgba) -> u8 {
        const PRESENCE_LEVELS: u8 = 128;
        let difference = pixel_difference(a, b);
        let is_only_in_one = self.is_background(a) != self.is_background(b) && difference > 8;
        if is_only_in_one { difference.max(PRESENCE_LEVELS) } else { difference }
    }

    fn is_background(self, pixel: Rgba) -> bool {
        pixel_difference(pixel, self.background) <= 2
    }
}

pub fn median(mut values: Vec<f32>) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
