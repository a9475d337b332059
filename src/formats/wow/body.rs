//! Puts a character's body texture together from its skin, face, scalp and underwear.

use image::RgbaImage;
use image::imageops::{self, FilterType};

use crate::assets::Asset;
use crate::scene::{Result, Texture};

/// A rectangle of the body texture, in 256ths of its side.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

impl Region {
    pub const UPPER_FACE: Self = Self { x: 0, y: 160, width: 128, height: 32 };
    pub const LOWER_FACE: Self = Self { x: 0, y: 192, width: 128, height: 64 };
    pub const TORSO: Self = Self { x: 128, y: 0, width: 128, height: 64 };
    pub const PELVIS: Self = Self { x: 128, y: 96, width: 128, height: 64 };
}

/// A texture that is blended over a region of the skin.
#[derive(Clone, Debug)]
pub struct Overlay {
    pub file: Asset,
    pub region: Region,
}

/// Returns a square skin with some textures scaled to their regions and blended over it, in order.
pub fn compose<'a>(skin: &Texture, overlays: impl Iterator<Item = (&'a Texture, Region)>) -> Result<Texture> {
    let mut body = to_image(skin);
    let side = body.width();
    for (texture, Region { x, y, width, height }) in overlays {
        let [x, y, width, height] = [x, y, width, height].map(|length| length * side / 256);
        let scaled = imageops::resize(&to_image(texture), width.max(1), height.max(1), FilterType::Triangle);
        imageops::overlay(&mut body, &scaled, x.into(), y.into());
    }
    Texture::new(skin.base().width(), skin.base().height(), body.as_raw().as_chunks().0)
}

fn to_image(texture: &Texture) -> RgbaImage {
    let level = texture.base();
    RgbaImage::from_fn(level.width() as u32, level.height() as u32, |x, y| level.row(y as usize)[x as usize].into())
}
