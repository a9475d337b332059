//! Compares two frames pixel by pixel.

use crate::scene::{Frame, Rect, Rgba, TRANSPARENT};

/// How far a picture may be from its golden. The default allows no difference.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// A pixel counts as unchanged if no channel differs by more than this.
    pub levels: u8,
    /// The number of pixels that may change.
    pub pixels: usize,
    /// The areas that are not compared.
    pub ignore: Vec<Rect>,
}

/// The differences between two frames.
pub struct Changes {
    /// Each pixel's largest difference in any channel, or 0 if that is within the tolerance.
    pub differences: Vec<u8>,
    /// The number of pixels that changed.
    pub pixels: usize,
    /// The largest of `differences`.
    pub max_difference: u8,
}

impl Changes {
    /// Returns the sum of the differences, which measures how far apart the frames are.
    pub fn total(&self) -> u64 {
        self.differences.iter().copied().map(u64::from).sum()
    }
}

/// Returns the colour of the four corners if they agree, which is then likely to be the background.
pub fn uniform_corners(frame: &Frame) -> Option<Rgba> {
    let width = frame.size.width();
    let pixels = frame.size.pixels();
    let corners = [0, width - 1, pixels - width, pixels - 1].map(|i| frame.colour[i]);
    let colour = if corners[0][3] == 0 { TRANSPARENT } else { corners[0] };
    corners.iter().all(|&corner| pixel_difference(corner, colour) == 0).then_some(colour)
}

/// Returns the largest difference in any channel. If either pixel is fully transparent, only alpha counts.
pub fn pixel_difference(a: Rgba, b: Rgba) -> u8 {
    let channels = if a[3] == 0 || b[3] == 0 { 3..4 } else { 0..4 };
    channels.map(|i| a[i].abs_diff(b[i])).max().unwrap_or(0)
}

/// Compares two frames of the same size.
pub fn compare(expected: &Frame, actual: &Frame, tolerance: &Tolerance) -> Changes {
    let width = actual.size.width();
    let difference_at = |(i, (&expected, &actual)): (usize, (&Rgba, &Rgba))| {
        let difference = if expected == actual { 0 } else { pixel_difference(expected, actual) };
        let is_ignored = || tolerance.ignore.iter().any(|rect| rect.contains(i % width, i / width));
        if difference <= tolerance.levels || is_ignored() { 0 } else { difference }
    };
    let differences: Vec<u8> = expected.colour.iter().zip(&actual.colour).enumerate().map(difference_at).collect();
    Changes {
        pixels: differences.iter().filter(|&&difference| difference > 0).count(),
        max_difference: differences.iter().copied().max().unwrap_or(0),
        differences,
    }
}
