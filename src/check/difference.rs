//! The picture that shows where two others differ.

use glam::Vec2;

use crate::output::drawing::draw_strokes;
use crate::scene::{Frame, Rect, Rgba};
use crate::shot::Strokes;

/// The gap between the changes and the box around them, in pixels. The extra half pixel centres the lines on pixels.
const HIGHLIGHT_MARGIN: f32 = 2.5;
/// The margin that puts an ignored region's outline on the centres of its outermost pixels.
const IGNORED_MARGIN: f32 = -0.5;

/// Returns a faint grey copy of `actual` with each changed pixel in red, which is stronger for a greater change.
///
/// A box surrounds the changes, so that a single one is easy to find, and the ignored regions are crossed out.
/// `changes` has each pixel's greatest difference in a channel, or 0 if it counts as unchanged.
pub fn difference_picture(actual: &Frame, changes: &[u8], ignored: &[Rect]) -> Frame {
    let pixels = actual.colour.iter().zip(changes).map(|(&colour, &change)| shade(colour, change));
    let mut picture = Frame::from_colour(actual.size, pixels.collect());
    let changed = Rect::around(actual.size, |i| changes[i] > 0);
    let crosses = ignored.iter().flat_map(|region| crossed_box(corners(region, IGNORED_MARGIN))).collect();
    let highlight = changed.iter().flat_map(|region| outline(corners(region, HIGHLIGHT_MARGIN))).collect();
    let strokes = [
        Strokes { colour: [40, 110, 255, 160], width: 1.0, lines: crosses },
        Strokes { colour: [200, 0, 200, 255], width: 1.0, lines: highlight },
    ];
    draw_strokes(&mut picture, &strokes);
    picture
}

/// Returns orange to red for a changed pixel, by the size of the change, and a pale grey for an unchanged one.
fn shade([r, g, b, a]: Rgba, change: u8) -> Rgba {
    if change > 0 {
        return [255, 140u8.saturating_sub(change.saturating_mul(4)), 0, 255];
    }
    // A quarter of the pixel's darkness is kept, and a little is added so that white stands out from transparent.
    let darkness = (3 * 255 - u32::from(r) - u32::from(g) - u32::from(b)) / 12 + 16;
    let grey = 255 - (darkness * u32::from(a) / 255) as u8;
    [grey, grey, grey, 255]
}

/// Returns the corners of a region that is grown by `margin`, clockwise from the top left.
fn corners(region: &Rect, margin: f32) -> [Vec2; 4] {
    let origin = Vec2::new(region.x as f32, region.y as f32);
    let min = origin - margin;
    let max = origin + Vec2::new(region.width as f32, region.height as f32) + margin;
    [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
}

fn outline([a, b, c, d]: [Vec2; 4]) -> [[Vec2; 2]; 4] {
    [[a, b], [b, c], [c, d], [d, a]]
}

fn crossed_box(corners @ [a, b, c, d]: [Vec2; 4]) -> impl Iterator<Item = [Vec2; 2]> {
    outline(corners).into_iter().chain([[a, c], [b, d]])
}
