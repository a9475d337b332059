//! The player colours, and the two textures that are made from one.

use std::sync::Arc;

use crate::common::placeholder::radial_texture;
use crate::scene::{Result, Rgba, Texture};

const fn rgb(value: u32) -> Rgba {
    (value << 8 | 255).to_be_bytes()
}

pub const PLAYERS: [(&str, Rgba); 25] = [
    ("red", rgb(0xff0303)),
    ("blue", rgb(0x0042ff)),
    ("teal", rgb(0x1ce6b9)),
    ("purple", rgb(0x540081)),
    ("yellow", rgb(0xfffc01)),
    ("orange", rgb(0xfe8a0e)),
    ("green", rgb(0x20c000)),
    ("pink", rgb(0xe55bb0)),
    ("grey", rgb(0x959697)),
    ("light-blue", rgb(0x7ebff1)),
    ("dark-green", rgb(0x106246)),
    ("brown", rgb(0x4e2a04)),
    ("maroon", rgb(0x9b0000)),
    ("navy", rgb(0x0000c3)),
    ("turquoise", rgb(0x00eaff)),
    ("violet", rgb(0xbe00fe)),
    ("wheat", rgb(0xebcd87)),
    ("peach", rgb(0xf8a48b)),
    ("mint", rgb(0xbfff80)),
    ("lavender", rgb(0xdcb9eb)),
    ("coal", rgb(0x282828)),
    ("snow", rgb(0xebf0ff)),
    ("emerald", rgb(0x00781e)),
    ("peanut", rgb(0xa46f33)),
    ("neutral", rgb(0x282828)),
];

/// The curve was fitted to the game's own texture.
pub fn glow(colour: Rgba) -> Result<Arc<Texture>> {
    let strength = |squared: f32| if squared < 1.0 { 0.5 * libm::expf(-5.5 * squared) } else { 0.0 };
    radial_texture(|squared| crate::scene::rgba(crate::scene::unit_rgb(colour) * strength(squared), 1.0))
}
