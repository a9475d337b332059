//! The hard edges and outlines of pixel art.

use super::Pass;
use crate::output::quantise::is_opaque;
use crate::scene::{Frame, Rgba, SHADOW, TRANSPARENT};

/// The style of a pixel-art sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelArt {
    pub dither: bool,
    pub outline: Option<Rgba>,
}

impl PixelArt {
    /// Reduces an untrimmed frame's alpha to one bit, and adds the outline. Glow, normals and depth are left alone.
    ///
    /// With `keep_shadow`, the game's ground shadow stays half transparent.
    pub fn apply(&self, frame: &mut Frame, pass: Pass, keep_shadow: bool) {
        let threshold = |pixel: Rgba| match pass {
            Pass::Normal | Pass::Depth | Pass::Glow => pixel,
            Pass::Shadow if pixel[3] >= SHADOW[3] / 2 => SHADOW,
            Pass::Shadow => TRANSPARENT,
            _ if keep_shadow && pixel == SHADOW => pixel,
            _ if is_opaque(&pixel) => [pixel[0], pixel[1], pixel[2], 255],
            _ => TRANSPARENT,
        };
        for pixel in &mut frame.colour {
            *pixel = threshold(*pixel);
        }
        if let (Some(colour), Pass::Colour) = (self.outline, pass) {
            draw_outline(frame, colour);
        }
    }
}

/// Colours each pixel that is not opaque but has an opaque pixel above, below or beside it.
fn draw_outline(frame: &mut Frame, colour: Rgba) {
    let width = frame.size.width();
    let opaque: Vec<bool> = frame.colour.iter().map(|pixel| pixel[3] == 255).collect();
    for (i, pixel) in frame.colour.iter_mut().enumerate() {
        let x = i % width;
        let beside = x > 0 && opaque[i - 1] || x + 1 < width && opaque[i + 1];
        let above_or_below = i >= width && opaque[i - width] || i + width < opaque.len() && opaque[i + width];
        if !opaque[i] && (beside || above_or_below) {
            *pixel = colour;
        }
    }
}
