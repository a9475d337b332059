//! Scales frames down.

use std::ops::Range;

use crate::scene::{Frame, Rgba, Size, TRANSPARENT};

/// Scales a frame down with a box filter: each new pixel is the mean of those that it overlaps, weighted by their alpha.
pub fn downscale(frame: &Frame, size: Size) -> Frame {
    let overlap = |index: usize, from: usize, to: usize| index * from / to..((index + 1) * from).div_ceil(to);
    let columns = Vec::from_iter((0..size.width()).map(|x| overlap(x, frame.size.width(), size.width())));
    let mut colour = Vec::with_capacity(size.pixels());
    for y in 0..size.height() {
        let rows = overlap(y, frame.size.height(), size.height());
        colour.extend(columns.iter().map(|columns| mean(frame, columns, &rows)));
    }
    Frame::from_colour(size, colour)
}

/// Returns a frame's mip levels, from the frame itself down to one pixel.
pub fn mip_chain(frame: &Frame) -> Vec<Frame> {
    let halved = |level: &Frame| {
        let size = Size::new((level.size.width() / 2).max(1), (level.size.height() / 2).max(1)).ok()?;
        (size != level.size).then(|| downscale(level, size))
    };
    std::iter::successors(Some(Frame::from_colour(frame.size, frame.colour.clone())), halved).collect()
}

#[inline]
fn mean(frame: &Frame, columns: &Range<usize>, rows: &Range<usize>) -> Rgba {
    let mut sum = [0; 4];
    for y in rows.clone() {
        for &[r, g, b, alpha] in &frame.colour[y * frame.size.width()..][columns.clone()] {
            let weighted = [r, g, b, 1].map(|channel| u32::from(channel) * u32::from(alpha));
            sum = std::array::from_fn(|channel| sum[channel] + weighted[channel]);
        }
    }
    let [r, g, b, alpha_sum] = sum;
    let count = (columns.len() * rows.len()) as u32;
    if 2 * alpha_sum < count {
        return TRANSPARENT;
    }
    let divide = |total: u32, divisor: u32| ((total + divisor / 2) / divisor) as u8;
    [divide(r, alpha_sum), divide(g, alpha_sum), divide(b, alpha_sum), divide(alpha_sum, count)]
}
