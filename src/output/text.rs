//! Labels, in a bitmap font of fixed width that has only Latin letters.

use glam::{IVec2, USizeVec2};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::scene::{Frame, over};

pub const LINE_HEIGHT: usize = RasterHeight::Size16.val();
pub const GLYPH_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

/// Returns the coverage of each pixel of a character, top row first. One that the font lacks is a question mark.
pub fn glyph(character: char) -> impl Iterator<Item = u8> {
    let rasterize = |character| get_raster(character, FontWeight::Regular, RasterHeight::Size16);
    let raster = rasterize(character).or_else(|| rasterize('?'));
    raster.map(|raster| raster.pixels().to_vec()).unwrap_or_default().into_iter()
}

/// Draws white text with a dark outline, which can be read on any background. `corner` is its top left.
pub fn draw_outlined(frame: &mut Frame, corner: USizeVec2, text: &str) {
    for offset in (-1..=1).flat_map(|y| (-1..=1).map(move |x| IVec2::new(x, y))) {
        draw(frame, corner.as_ivec2() + offset, text, [24, 26, 30]);
    }
    draw(frame, corner.as_ivec2(), text, [255; 3]);
}

fn draw(frame: &mut Frame, corner: IVec2, text: &str, [r, g, b]: [u8; 3]) {
    let size = frame.size;
    for (column, character) in text.chars().enumerate() {
        for (index, alpha) in glyph(character).enumerate().filter(|&(_, alpha)| alpha > 0) {
            let within = USizeVec2::new(column * GLYPH_WIDTH + index % GLYPH_WIDTH, index / GLYPH_WIDTH);
            let USizeVec2 { x, y } = (corner + within.as_ivec2()).as_usizevec2();
            if x < size.width() && y < size.height() {
                let pixel = &mut frame.colour[y * size.width() + x];
                *pixel = over([r, g, b, alpha], *pixel);
            }
        }
    }
}
