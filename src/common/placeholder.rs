//! Placeholders for missing textures.

use std::sync::Arc;

use glam::Vec2;

use crate::scene::{Result, Rgba, Texture};

/// The colour of a surface whose texture is missing.
pub const GREY: Rgba = [150, 150, 150, 255];

/// Makes a small radial gradient. `texel` gets the squared distance from the centre, which is 1 at the edge.
pub fn radial_texture(texel: impl Fn(f32) -> Rgba) -> Result<Arc<Texture>> {
    const SIDE: usize = 32;
    let from_centre = |i: usize| (i as f32 + 0.5) / (SIDE / 2) as f32 - 1.0;
    let fill_row = |y, row: &mut [Rgba]| {
        for (x, out) in row.iter_mut().enumerate() {
            *out = texel(from_centre(x) * from_centre(x) + from_centre(y) * from_centre(y));
        }
    };
    Texture::from_rows(SIDE, SIDE, fill_row).map(Arc::new)
}

/// Makes the placeholder for a glow, which a plain colour would turn into a bright square.
pub fn soft_spot() -> Result<Arc<Texture>> {
    radial_texture(|distance_squared| {
        let falloff = libm::powf((1.0 - distance_squared).max(0.0), 3.0);
        [255, 255, 255, (falloff * 180.0) as u8]
    })
}

/// Stretches the coordinates of a card that uses only a part of its texture, which would cut a soft spot off.
pub fn show_whole_texture(uvs: &mut Arc<[Vec2]>) {
    const MIN_WHOLE_SPAN: f32 = 0.9;
    let min = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
    let span = uvs.iter().copied().fold(Vec2::MIN, Vec2::max) - min;
    let is_partial = span.cmplt(Vec2::splat(MIN_WHOLE_SPAN)) & span.cmpgt(Vec2::ZERO);
    if is_partial.any() {
        *uvs = uvs.iter().map(|&uv| Vec2::select(is_partial, (uv - min) / span, uv)).collect();
    }
}
