//! Makes one colour of a texture transparent.

use std::sync::Arc;

use super::mesh::Rgb;
use crate::assets::{Asset, Assets};
use crate::scene::{Result, Rgba, Texture};

const PNG_SIGNATURE: &[u8] = b"\x89PNG";

/// How the texels of a texture are changed before it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColourKey {
    pub colour: Rgb,
    /// Whether an image with a palette has the palette's nearest colour keyed instead.
    pub takes_nearest: bool,
    /// Whether the other texels have their lightness inverted, as those of a signal's glow do.
    pub inverts_lightness: bool,
}

impl ColourKey {
    /// Returns the texture of a file with this key applied. All jobs share the result.
    pub fn apply(self, assets: &Assets, file: &Asset, texture: &Texture) -> Result<Arc<Texture>> {
        const PNG_COLOUR_TYPE_OFFSET: usize = 25;
        const PNG_GREY: u8 = 0;
        const PNG_RGB: u8 = 2;
        /// This is enough for a palette, and for the chunks that may come before a PNG's.
        const HEAD_BYTES: usize = 1 << 16;
        assets.derived_texture(file, &format!("{self:?}"), || {
            let head = assets.read_prefix(file, HEAD_BYTES)?;
            let is_grey_or_rgb_png = head.starts_with(PNG_SIGNATURE)
                && matches!(head.get(PNG_COLOUR_TYPE_OFFSET), Some(&(PNG_GREY | PNG_RGB)));
            let palette = if self.takes_nearest { palette(&head).unwrap_or_default() } else { Vec::new() };
            let distance =
                |entry: &Rgb| entry.iter().zip(self.colour).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
            let colour = palette.into_iter().min_by_key(distance).unwrap_or(self.colour);
            Self { colour, ..self }.make_transparent(texture, is_grey_or_rgb_png)
        })
    }

    /// Makes the texels of the key colour transparent.
    ///
    /// Their colour still shows at filtered edges. In an RGB or grey PNG, OpenBVE makes them black, which
    /// `blackens_keyed_texels` asks for. In other images, OpenBVE gives them the colour of the previous texel.
    fn make_transparent(self, texture: &Texture, blackens_keyed_texels: bool) -> Result<Texture> {
        const COLOUR_BITS: u32 = 0x00ff_ffff;
        let [r, g, b] = self.colour;
        let key = u32::from_le_bytes([r, g, b, 0]);
        let mut previous_colour = 0x0080_8080;
        let _reservation = Texture::reserve(texture.base().width(), texture.base().height(), 0)?;
        texture.map(|texel| {
            if u32::from_le_bytes(texel) & COLOUR_BITS == key {
                return if blackens_keyed_texels { [0; 4] } else { u32::to_le_bytes(previous_colour) };
            }
            let texel = if self.inverts_lightness { invert_lightness(texel) } else { texel };
            previous_colour = u32::from_le_bytes(texel) & COLOUR_BITS;
            texel
        })
    }
}

/// Makes a dark colour light and a light one dark, and keeps its hue and saturation.
fn invert_lightness([r, g, b, alpha]: Rgba) -> Rgba {
    let least = r.min(g).min(b);
    let greatest = r.max(g).max(b);
    let [r, g, b] = [r, g, b].map(|channel| (channel - least) + (255 - greatest));
    [r, g, b, alpha]
}

/// Returns the palette of a BMP, PNG or GIF, given the start of the file. Returns `None` if it has none.
fn palette(head: &[u8]) -> Option<Vec<Rgb>> {
    let entries = |bytes: &[u8]| bytes.as_chunks().0.to_vec();
    if head.starts_with(PNG_SIGNATURE) {
        let reader = png::Decoder::new(std::io::Cursor::new(head)).read_info().ok()?;
        let info = reader.info();
        info.palette.as_deref().filter(|_| info.color_type == png::ColorType::Indexed).map(entries)
    } else if head.starts_with(b"GIF") {
        gif::Decoder::new(head).ok()?.global_palette().map(entries)
    } else {
        let decoder = image::codecs::bmp::BmpDecoder::new(std::io::Cursor::new(head)).ok()?;
        // The decoder fills a short palette up with black, so the header says how many entries are real.
        let colours_used = u32::from_le_bytes(*head.get(46..)?.first_chunk()?) as usize;
        let bits = u32::from(*head.get(28)?).min(8);
        let count = if colours_used == 0 { 1 << bits } else { colours_used };
        decoder.get_palette().map(|palette| palette.iter().copied().take(count).collect())
    }
}
