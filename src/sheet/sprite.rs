//! One frame of a sheet, trimmed to its visible pixels.

use crate::scene::{Frame, Rect, Rgba};

/// The pixels of one frame in every pass.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// The part of the cell that the sprite covers.
    pub rect: Rect,
    /// The pixels of `rect` for each pass.
    pub passes: Vec<Vec<Rgba>>,
}

impl Sprite {
    /// Makes a sprite from one frame for each pass.
    ///
    /// A blank sprite keeps one pixel when trimmed, because Godot takes an empty region to mean the whole page.
    pub fn new(frames: Vec<Frame>, trim: bool) -> Self {
        let size = frames[0].size;
        let rect = if trim {
            let visible = frames.iter().filter_map(|frame| Rect::around_masked(frame, |pixel| pixel >> 24));
            visible.reduce(Rect::union).unwrap_or(Rect::FIRST_PIXEL)
        } else {
            Rect { x: 0, y: 0, width: size.width(), height: size.height() }
        };
        let crop = |frame: Frame| {
            let rows = frame.colour.chunks(size.width()).skip(rect.y).take(rect.height);
            Vec::from_iter(rows.map(|row| &row[rect.x..][..rect.width])).concat()
        };
        Self { rect, passes: frames.into_iter().map(crop).collect() }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.rect.width, self.rect.height]
    }

    pub fn is_blank(&self) -> bool {
        self.passes.iter().flatten().all(|pixel| pixel[3] == 0)
    }
}

/// Returns whether a frame has visible pixels on its border. The faint rim of a glow does not count.
pub fn touches_edge(frame: &Frame) -> bool {
    const FAINT_ALPHA: u8 = 24;
    let width = frame.size.width();
    let pixels = &frame.colour;
    let top_and_bottom = pixels[..width].iter().chain(&pixels[pixels.len() - width..]);
    let sides = pixels.chunks(width).flat_map(|row| [&row[0], &row[width - 1]]);
    top_and_bottom.chain(sides).any(|pixel| pixel[3] > FAINT_ALPHA)
}
