//! The 8-bit image that a unit is drawn into, with its height buffer.

use glam::IVec2;

use crate::scene::{IRect, Indexed, Rgba, SHADOW, over};

/// The palette index that the game clears the image to. It is transparent even where a face paints it.
pub const CLEAR_INDEX: u8 = 1;

/// One pixel of a [`GameImage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Pixel {
    /// The palette index, or `None` where the pixel is transparent.
    pub index: Option<u8>,
    /// The value in the height buffer.
    pub height_key: i64,
    /// The position in the fragment log of the last fragment drawn here, if there is a log.
    pub fragment: Option<usize>,
}

/// The picture of one unit.
pub struct GameImage {
    /// The area that the image covers, in the game's pixels from the unit's origin.
    pub rect: IRect,
    /// The image's pixels per game pixel along each axis: 2 for anti-aliasing, or else 1.
    pub scale: i32,
    pub pixels: Vec<Pixel>,
}

impl GameImage {
    pub fn new(rect: IRect, scale: i32) -> Self {
        let size = (rect.max - rect.min) * scale;
        Self { rect, scale, pixels: vec![Pixel::default(); size.element_product() as usize] }
    }

    /// Returns the index into `pixels` of a position relative to the unit's origin, if it is inside the image.
    pub fn offset_of(&self, position: IVec2) -> Option<usize> {
        pixel_offset(self.rect, self.scale, position)
    }

    /// Halves an image of scale 2 with the ALP table.
    ///
    /// The game blends in the background like any other colour, which gives the fringe. Without `has_fringe`, a pixel
    /// that is at least half covered keeps the unit's own colours.
    pub fn downsample(&self, blend_table: &[u8], has_fringe: bool) -> Self {
        let blend = |a: Option<u8>, b: Option<u8>| match (a, b) {
            (None, None) => None,
            (Some(index), None) | (None, Some(index)) if !has_fringe => Some(index),
            _ => Some(blend_table[usize::from(a.unwrap_or(CLEAR_INDEX)) * 256 + usize::from(b.unwrap_or(CLEAR_INDEX))]),
        };
        let merge = |block: [Pixel; 4]| {
            let [top_left, top_right, bottom_left, bottom_right] = block;
            let index = blend(blend(top_left.index, top_right.index), blend(bottom_left.index, bottom_right.index));
            let covered = block.iter().filter(|pixel| pixel.index.is_some()).count();
            let is_visible = if has_fringe { index != Some(CLEAR_INDEX) } else { covered >= 2 };
            Pixel {
                index: if is_visible { index } else { None },
                height_key: top_left.height_key,
                fragment: block.iter().find_map(|pixel| pixel.fragment),
            }
        };

        let width = (self.rect.max.x - self.rect.min.x) as usize;
        let (pixel_pairs, _) = self.pixels.as_chunks::<2>();
        let mut pixels = Vec::with_capacity(self.pixels.len() / 4);
        for two_rows in pixel_pairs.chunks_exact(2 * width) {
            let (upper, lower) = two_rows.split_at(width);
            pixels.extend(upper.iter().zip(lower).map(|(&[a, b], &[c, d])| merge([a, b, c, d])));
        }
        Self { rect: self.rect, scale: 1, pixels }
    }

    /// Returns the colour of each pixel, over the shadow and the background.
    pub fn to_colours(&self, palette: &[Rgba; 256], shadow_mask: &[bool], background: Rgba) -> Vec<Rgba> {
        let shadow_colour = over(SHADOW, background);
        let colour = |(pixel, &is_shadow): (&Pixel, &bool)| match pixel.index {
            Some(index) => palette[usize::from(index)],
            None if is_shadow => shadow_colour,
            None => background,
        };
        self.pixels.iter().zip(shadow_mask).map(colour).collect()
    }

    /// Returns the same picture with the game's palette indices, or `None` if no index is free for the background or
    /// shadow.
    ///
    /// The shadow takes the highest unused index, preferably a black one.
    pub fn to_indexed(&self, palette: &[Rgba; 256], shadow_mask: &[bool], background: Rgba) -> Option<Indexed> {
        let mut is_used = [false; 256];
        for index in self.pixels.iter().filter_map(|pixel| pixel.index) {
            is_used[usize::from(index)] = true;
        }
        if is_used[usize::from(CLEAR_INDEX)] {
            return None;
        }
        let mut palette = palette.to_vec();
        palette[usize::from(CLEAR_INDEX)] = background;

        let mut shadow_index = CLEAR_INDEX;
        if shadow_mask.contains(&true) {
            let unused = || (0..=u8::MAX).rev().filter(|&index| index != CLEAR_INDEX && !is_used[usize::from(index)]);
            let black = unused().find(|&index| palette[usize::from(index)] == [0, 0, 0, 255]);
            shadow_index = black.or_else(|| unused().next())?;
            palette[usize::from(shadow_index)] = over(SHADOW, background);
        }
        let index = |(pixel, &is_shadow): (&Pixel, &bool)| {
            pixel.index.unwrap_or(if is_shadow { shadow_index } else { CLEAR_INDEX })
        };
        Some(Indexed { palette, indices: self.pixels.iter().zip(shadow_mask).map(index).collect() })
    }
}

/// Returns the row-major index of a position in `rect` enlarged by `scale`, or `None` if it lies outside.
pub fn pixel_offset(rect: IRect, scale: i32, position: IVec2) -> Option<usize> {
    let relative = position - rect.min * scale;
    let size = (rect.max - rect.min) * scale;
    let is_inside = relative.cmpge(IVec2::ZERO).all() && relative.cmplt(size).all();
    is_inside.then(|| (relative.y * size.x + relative.x) as usize)
}
