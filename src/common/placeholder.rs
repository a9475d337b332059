//! What is drawn in place of a texture that is missing.

use std::sync::Arc;

use crate::scene::{Result, Rgba, Texture};

pub const GREY: Rgba = [150, 150, 150, 255];

/// 32 texels square, from each one's squared distance to the middle, which is 1 at the edge.
pub fn round_texture(texel: impl Fn(f32) -> Rgba) -> Result<Arc<Texture>> {
    let offset = |i: u16| (f32::from(i) + 0.5) / 16.0 - 1.0;
    let texels: Vec<_> =
        (0..1024).map(|i| texel(offset(i % 32) * offset(i % 32) + offset(i / 32) * offset(i / 32))).collect();
    Texture::new(32, 32, &texels).map(Arc::new)
}

/// For a glow, which a plain colour would turn into a bright square.
pub fn soft_spot() -> Result<Arc<Texture>> {
    round_texture(|squared| [255, 255, 255, (libm::powf((1.0 - squared).max(0.0), 3.0) * 180.0) as u8])
}
