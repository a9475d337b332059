//! 2D drawing on frames, with tiny-skia.

use tiny_skia::{LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

use crate::scene::{Frame, Rgba};
use crate::shot::{Still, Strokes};

/// The picture of a still: its frame, under its overlays.
pub fn finished(still: Still) -> Frame {
    let mut frame = still.frame;
    draw_strokes(&mut frame, &still.strokes);
    frame
}

/// Draws on a clear sheet first, so that every pixel that no line touches keeps its exact value.
pub fn draw_strokes(frame: &mut Frame, strokes: &[Strokes]) {
    if strokes.is_empty() {
        return;
    }
    frame.indexed = None;
    let Some(mut sheet) = Pixmap::new(frame.size.width() as u32, frame.size.height() as u32) else { return };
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
        sheet.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
    }
    for (pixel, ink) in frame.colour.iter_mut().zip(sheet.data().as_chunks().0).filter(|(_, ink)| ink[3] > 0) {
        *pixel = over(*ink, *pixel);
    }
}

/// A premultiplied colour over a straight one.
fn over(ink: Rgba, under: Rgba) -> Rgba {
    let showing = u32::from(under[3]) * u32::from(255 - ink[3]);
    let alpha = u32::from(ink[3]) * 255 + showing;
    let channel =
        |i: usize| ((u32::from(ink[i]) * 255 * 255 + u32::from(under[i]) * showing + alpha / 2) / alpha).min(255) as u8;
    [channel(0), channel(1), channel(2), ((alpha + 127) / 255) as u8]
}
