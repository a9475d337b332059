//! Compares decoded pixels.

use crate::farm::plan::Tolerance;
use crate::scene::{Frame, Rgba};

pub struct Changes {
    /// For each pixel its greatest difference in a channel, or 0 if the tolerance covers it.
    pub levels: Vec<u8>,
    pub pixels: usize,
    pub most: u8,
}

/// The greatest difference in a channel. The colour of a fully clear pixel does not count.
pub fn distance(a: Rgba, b: Rgba) -> u8 {
    let channels = if a[3] == 0 || b[3] == 0 { 3..4 } else { 0..4 };
    channels.map(|i| a[i].abs_diff(b[i])).max().unwrap_or(0)
}

/// The frames are of one size.
pub fn compare(expected: &Frame, actual: &Frame, tolerance: &Tolerance) -> Changes {
    let width = actual.size.width();
    let counts = |i: usize, level: u8| {
        level > tolerance.levels && !tolerance.ignore.iter().any(|region| region.contains(i % width, i / width))
    };
    let pairs = expected.colour.iter().zip(&actual.colour).map(|(&a, &b)| if a == b { 0 } else { distance(a, b) });
    let levels: Vec<u8> = pairs.enumerate().map(|(i, level)| if counts(i, level) { level } else { 0 }).collect();
    Changes {
        pixels: levels.iter().filter(|&&level| level > 0).count(),
        most: levels.iter().copied().max().unwrap_or(0),
        levels,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Rect, Size};

    #[test]
    fn clear_pixels_are_equal_alpha_counts_and_tolerances_apply() {
        let frame = |pixels: [Rgba; 4]| Frame::from_colour(Size::new(2, 2).unwrap(), pixels.into());
        let expected = frame([[9, 9, 9, 0], [5, 5, 5, 255], [5, 5, 5, 255], [5, 5, 5, 255]]);
        let actual = frame([[0, 0, 0, 0], [5, 5, 5, 254], [5, 8, 5, 255], [99, 5, 5, 255]]);
        assert_eq!(compare(&expected, &actual, &Tolerance::default()).levels, [0, 1, 3, 94]);
        let ignore = vec![Rect { x: 1, y: 1, width: 5, height: 5 }];
        let changes = compare(&expected, &actual, &Tolerance { levels: 1, pixels: 0, ignore });
        assert_eq!((changes.levels, changes.pixels, changes.most), (vec![0, 0, 3, 0], 1, 3));
    }
}
