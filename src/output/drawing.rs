//! 2D drawing on frames, with tiny-skia.

use tiny_skia::{LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

use crate::scene::{Frame, Rgba};
use crate::shot::{Still, Strokes};

/// Returns a still's frame with its overlays drawn on it.
pub fn with_overlays(still: Still) -> Frame {
    let mut frame = still.frame;
    draw_strokes(&mut frame, &still.strokes);
    frame
}

/// Draws lines on a frame. They go to a transparent layer first, so that untouched pixels keep their exact values.
pub fn draw_strokes(frame: &mut Frame, strokes: &[Strokes]) {
    if strokes.is_empty() {
        return;
    }
    frame.indexed = None;
    let Some(mut layer) = Pixmap::new(frame.size.width() as u32, frame.size.height() as u32) else { return };
    for Strokes { colour: [r, g, b, a], width, lines } in strokes {
        let mut path = PathBuilder::new();
        for [from, to] in lines {
            path.move_to(from.x, from.y);
            path.line_to(to.x, to.y);
        }
        let Some(path) = path.finish() else { continue };
        let mut paint = Paint::default();
        paint.set_color_rgba8(*r, *g, *b, *a);
        let stroke = Stroke { width: *width, line_cap: LineCap::Round, ..Stroke::default() };
        layer.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
    }
    for (pixel, top) in frame.colour.iter_mut().zip(layer.data().as_chunks().0).filter(|(_, top)| top[3] > 0) {
        *pixel = premultiplied_over(*top, *pixel);
    }
}

/// Composites a premultiplied colour over a straight-alpha one.
fn premultiplied_over(top: Rgba, bottom: Rgba) -> Rgba {
    let bottom_weight = u32::from(bottom[3]) * u32::from(255 - top[3]);
    let alpha = u32::from(top[3]) * 255 + bottom_weight;
    let channel = |i: usize| {
        ((u32::from(top[i]) * 255 * 255 + u32::from(bottom[i]) * bottom_weight + alpha / 2) / alpha).min(255) as u8
    };
    [channel(0), channel(1), channel(2), ((alpha + 127) / 255) as u8]
}
