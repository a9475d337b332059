//! The player colours, and the replaceable textures that are generated from them.

use std::sync::Arc;

use crate::common::placeholder::radial_texture;
use crate::scene::{Result, Rgba, Texture, rgba, unit_rgb};

const fn rgb(value: u32) -> Rgba {
    (value << 8 | 255).to_be_bytes()
}

/// The name and colour of each player, in the game's order.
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

/// A replaceable texture that depends on the player's colour.
#[derive(Clone, Copy)]
pub enum TeamTexture {
    Colour,
    Glow,
}

impl TeamTexture {
    pub fn from_replaceable_id(id: u32) -> Option<Self> {
        match id {
            1 => Some(Self::Colour),
            2 => Some(Self::Glow),
            _ => None,
        }
    }

    /// Returns the name that `explain` shows.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "team colour",
            Self::Glow => "team glow",
        }
    }

    pub fn generate(self, colour: Rgba) -> Result<Arc<Texture>> {
        match self {
            Self::Colour => Ok(Texture::flat(colour)),
            Self::Glow => radial_texture(|distance_squared| rgba(unit_rgb(colour) * glow(distance_squared), 1.0)),
        }
    }
}

/// Returns the brightness of the team glow. The curve was fitted to the game's own texture.
fn glow(distance_squared: f32) -> f32 {
    if distance_squared < 1.0 { 0.5 * libm::expf(-5.5 * distance_squared) } else { 0.0 }
}

/// Recognises a path such as `ReplaceableTextures/TeamGlow/TeamGlow03.blp`, and returns its kind and player colour.
pub fn parse_path(path: &str) -> Option<(TeamTexture, Rgba)> {
    let path = path.replace('\\', "/").to_ascii_lowercase();
    let stem = path.strip_prefix("replaceabletextures/")?.rsplit('/').next()?.split('.').next()?;
    let (kind, number) = match stem.strip_prefix("teamglow") {
        Some(number) => (TeamTexture::Glow, number),
        None => (TeamTexture::Colour, stem.strip_prefix("teamcolor")?),
    };
    let player = number.parse::<usize>().ok()?.min(PLAYERS.len() - 1);
    let (_, colour) = PLAYERS[player];
    Some((kind, colour))
}
