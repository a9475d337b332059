//! One frame's pictures, cut to what any of them shows.

use crate::scene::{Frame, Rect, Rgba};

#[derive(Clone, Debug)]
pub struct Sprite {
    /// What it keeps of its cell.
    pub kept: Rect,
    /// For each pass.
    pub layers: Vec<Vec<Rgba>>,
}

impl Sprite {
    /// An empty one keeps a clear pixel, since Godot takes no size for the whole page.
    pub fn new(frames: Vec<Frame>, is_trimmed: bool) -> Self {
        let size = frames[0].size;
        let kept = if is_trimmed {
            frames.iter().filter_map(painted).reduce(union).unwrap_or(Rect { x: 0, y: 0, width: 1, height: 1 })
        } else {
            Rect { x: 0, y: 0, width: size.width(), height: size.height() }
        };
        let cut = |frame: Frame| {
            let rows = frame.colour.chunks(size.width()).skip(kept.y).take(kept.height);
            Vec::from_iter(rows.map(|row| &row[kept.x..][..kept.width])).concat()
        };
        Self { kept, layers: frames.into_iter().map(cut).collect() }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.kept.width, self.kept.height]
    }

    pub fn is_blank(&self) -> bool {
        self.layers.iter().flatten().all(|pixel| pixel[3] == 0)
    }
}

/// The faint rim of a glow may be lost unnoticed.
pub fn shows_at_its_edge(frame: &Frame) -> bool {
    const FAINT: u8 = 24;
    let width = frame.size.width();
    let pixels = &frame.colour;
    let sides = pixels.chunks(width).flat_map(|row| [&row[0], &row[width - 1]]);
    pixels[..width].iter().chain(&pixels[pixels.len() - width..]).chain(sides).any(|pixel| pixel[3] > FAINT)
}

fn painted(frame: &Frame) -> Option<Rect> {
    Rect::around_masked(frame, |pixel| pixel >> 24)
}

fn union(a: Rect, b: Rect) -> Rect {
    let x = a.x.min(b.x);
    let y = a.y.min(b.y);
    Rect { x, y, width: (a.x + a.width).max(b.x + b.width) - x, height: (a.y + a.height).max(b.y + b.height) - y }
}
