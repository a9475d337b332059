//! The picture that shows where two others differ.

use glam::Vec2;

use crate::output::drawing::draw_strokes;
use crate::scene::{Frame, Rect};
use crate::shot::Strokes;

/// A faint grey copy of `actual` with each changed pixel in red, stronger for a greater change, a
/// box around them all so that a lone one is found, and the ignored regions crossed out.
///
/// `changes` has each pixel's greatest difference in a channel, or 0 if it counts as unchanged.
pub fn difference_picture(actual: &Frame, changes: &[u8], ignored: &[Rect]) -> Frame {
    let shade = |(&[r, g, b, a], &change): (&[u8; 4], &u8)| match change {
        0 => {
            let darkness = (3 * 255 - u32::from(r) - u32::from(g) - u32::from(b)) / 12 + 16;
            let grey = 255 - (darkness * u32::from(a) / 255) as u8;
            [grey, grey, grey, 255]
        }
        _ => [255, 140u8.saturating_sub(change.saturating_mul(4)), 0, 255],
    };
    let mut picture = Frame::from_colour(actual.size, actual.colour.iter().zip(changes).map(shade).collect());
    let outline = |region: &Rect, margin: f32| {
        let min = Vec2::new(region.x as f32, region.y as f32);
        let size = Vec2::new(region.width as f32, region.height as f32);
        let a = min - margin;
        let c = min + size + margin;
        let b = Vec2::new(c.x, a.y);
        let d = Vec2::new(a.x, c.y);
        [[a, b], [b, c], [c, d], [d, a], [a, c], [b, d]]
    };
    let changed = Rect::around(actual.size, |i| changes[i] > 0);
    let strokes = [
        Strokes {
            colour: [40, 110, 255, 160],
            width: 1.0,
            lines: ignored.iter().flat_map(|region| outline(region, -0.5)).collect(),
        },
        Strokes {
            colour: [200, 0, 200, 255],
            width: 1.0,
            lines: changed.iter().flat_map(|region| outline(region, 2.5)).take(4).collect(),
        },
    ];
    draw_strokes(&mut picture, &strokes);
    picture
}
