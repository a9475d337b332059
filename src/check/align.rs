//! Lines up two pictures that were cropped differently.

use std::ops::RangeInclusive;

use glam::IVec2;

use crate::explain::compare::{pixel_difference, uniform_corners};
use crate::scene::{Frame, Rect, Result, Rgba, Size};

/// The number of pixels of the smaller picture that are compared at each offset.
const MAX_SAMPLES: usize = 1024;
/// A prime step between samples scatters them, so that a wrong offset fails early.
const SAMPLE_STRIDE: usize = 1_000_003;
/// How far the search goes beyond the offsets that line up the edges of the two pictures' contents, in pixels.
const SEARCH_MARGIN: i32 = 2;

/// A pixel of the smaller picture.
struct Sample {
    position: IVec2,
    colour: Rgba,
}

/// Returns both pictures on canvases of one size, placed where they agree best.
///
/// What a crop left out counts as background, so a missing part still shows as a difference.
pub fn align(a: &Frame, b: &Frame) -> Result<[Frame; 2]> {
    if a.size.pixels() < b.size.pixels() {
        return align(b, a).map(|[b, a]| [a, b]);
    }
    let background = uniform_corners(a).unwrap_or_default();
    let offset = best_offset(a, b, background);
    let min = offset.min(IVec2::ZERO);
    let extent = dimensions(a).max(offset + dimensions(b)) - min;
    let size = Size::new(extent.x as usize, extent.y as usize)?;
    let on_canvas = |frame: &Frame, corner: IVec2| {
        let pixels =
            (0..size.pixels()).map(|index| pixel_at(frame, position(index, size.width()) - corner, background));
        Frame::from_colour(size, pixels.collect())
    };
    Ok([on_canvas(a, -min), on_canvas(b, offset - min)])
}

/// Returns the position of the top left corner of `small` in `large`.
///
/// A picture's content is the rectangle around all that is not background. The offsets that are tried run from the one
/// that lines up the contents' top left corners to the one that lines up their bottom right corners.
fn best_offset(large: &Frame, small: &Frame, background: Rgba) -> IVec2 {
    let content = |frame: &Frame| Rect::around(frame.size, |i| pixel_difference(frame.colour[i], background) > 0);
    let Some(large_content) = content(large) else { return IVec2::ZERO };
    let Some(small_content) = content(small) else { return IVec2::ZERO };

    let area = small_content.width * small_content.height;
    let sample = |index: usize| {
        let position = top_left(&small_content) + position(index * SAMPLE_STRIDE % area, small_content.width);
        Sample { position, colour: pixel_at(small, position, background) }
    };
    let samples: Vec<_> = (0..MAX_SAMPLES.min(area)).map(sample).collect();
    // This sums the differences at an offset, and gives up once they reach `limit`.
    let cost_below = |offset: IVec2, limit: u32| {
        let mut cost = 0;
        for sample in &samples {
            cost += u32::from(pixel_difference(sample.colour, pixel_at(large, sample.position + offset, background)));
            if cost >= limit {
                return None;
            }
        }
        Some(cost)
    };

    let top_left_offset = top_left(&large_content) - top_left(&small_content);
    let bottom_right_offset = bottom_right(&large_content) - bottom_right(&small_content);
    let mut best = top_left_offset;
    let mut best_cost = cost_below(best, u32::MAX).unwrap_or(u32::MAX);
    for y in search_range(top_left_offset.y, bottom_right_offset.y) {
        for x in search_range(top_left_offset.x, bottom_right_offset.x) {
            let offset = IVec2::new(x, y);
            if let Some(cost) = cost_below(offset, best_cost) {
                best = offset;
                best_cost = cost;
            }
        }
    }
    best
}

fn search_range(a: i32, b: i32) -> RangeInclusive<i32> {
    a.min(b) - SEARCH_MARGIN..=a.max(b) + SEARCH_MARGIN
}

fn pixel_at(frame: &Frame, position: IVec2, background: Rgba) -> Rgba {
    let is_inside = position.cmpge(IVec2::ZERO).all() && position.cmplt(dimensions(frame)).all();
    if is_inside { frame.colour[position.y as usize * frame.size.width() + position.x as usize] } else { background }
}

/// Converts an index into rows of the given width to a position.
fn position(index: usize, width: usize) -> IVec2 {
    IVec2::new((index % width) as i32, (index / width) as i32)
}

fn dimensions(frame: &Frame) -> IVec2 {
    IVec2::new(frame.size.width() as i32, frame.size.height() as i32)
}

fn top_left(rect: &Rect) -> IVec2 {
    IVec2::new(rect.x as i32, rect.y as i32)
}

fn bottom_right(rect: &Rect) -> IVec2 {
    top_left(rect) + IVec2::new(rect.width as i32, rect.height as i32)
}
