//! The 8-bit image that a unit is drawn into, with its buffer of heights.

use glam::IVec2;

use crate::scene::{IRect, Indexed, Rgba, SHADOW, over};

/// What the image starts as. It means transparent, whoever paints it.
pub const CLEAR_INDEX: u8 = 1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dot {
    /// `None` where nothing shows.
    pub index: Option<u8>,
    pub key: i64,
    /// The last fragment that was drawn here, if they are recorded.
    pub fragment: Option<usize>,
}

pub struct Image {
    /// At the game's size.
    pub extent: IRect,
    /// 2 for anti-aliasing, or 1.
    pub scale: i32,
    pub dots: Vec<Dot>,
}

impl Image {
    pub fn new(extent: IRect, scale: i32) -> Self {
        let size = (extent.max - extent.min) * scale;
        Self { extent, scale, dots: vec![Dot::default(); size.element_product() as usize] }
    }

    /// The number of a pixel that is given from the origin.
    pub fn place(&self, pixel: IVec2) -> Option<usize> {
        place_in(self.extent, self.scale, pixel)
    }

    /// Halves an image of scale 2. The game blends the background in like any colour, which gives the `fringe`.
    pub fn reduced(&self, blends: &[u8], fringe: bool) -> Self {
        let blend = |a: Option<u8>, b: Option<u8>| match (a, b) {
            (None, None) => None,
            (Some(_), None) | (None, Some(_)) if !fringe => a.or(b),
            _ => Some(blends[usize::from(a.unwrap_or(CLEAR_INDEX)) * 256 + usize::from(b.unwrap_or(CLEAR_INDEX))]),
        };
        let reduce = |(&[a, b], &[c, d]): (&[Dot; 2], &[Dot; 2])| {
            let covered = [a, b, c, d].iter().filter(|dot| dot.index.is_some()).count();
            let index = blend(blend(a.index, b.index), blend(c.index, d.index));
            let index = index.filter(|&index| if fringe { index != CLEAR_INDEX } else { covered >= 2 });
            Dot { index, key: a.key, fragment: [a, b, c, d].iter().find_map(|dot| dot.fragment) }
        };
        let width = (self.extent.max.x - self.extent.min.x) as usize;
        let row_pairs = self.dots.as_chunks().0.chunks_exact(2 * width).map(|rows| rows.split_at(width));
        Self {
            extent: self.extent,
            scale: 1,
            dots: row_pairs.flat_map(|(upper, lower)| upper.iter().zip(lower).map(reduce)).collect(),
        }
    }

    /// The colour of each pixel, over its shadow and the background.
    pub fn colours(&self, palette: &[Rgba; 256], shadow: &[bool], background: Rgba) -> Vec<Rgba> {
        let colour = |(dot, &is_shadow): (&Dot, &bool)| {
            dot.index
                .map_or(if is_shadow { shaded(background) } else { background }, |index| palette[usize::from(index)])
        };
        self.dots.iter().zip(shadow).map(colour).collect()
    }

    /// The same with the game's indices. The shadow takes the highest that the unit does not use,
    /// of the black ones if it can. `None` if there is no room for it.
    pub fn indexed(&self, palette: &[Rgba; 256], shadow: &[bool], background: Rgba) -> Option<Indexed> {
        let mut palette = palette.to_vec();
        let mut is_used = [false; 256];
        self.dots.iter().filter_map(|dot| dot.index).for_each(|index| is_used[usize::from(index)] = true);
        let mut claim =
            |index: usize, colour| (!std::mem::replace(&mut is_used[index], true)).then_some((index as u8, colour));
        let clear = claim(CLEAR_INDEX.into(), background)?;
        let black_first = (0..256).rev().filter(|&index| palette[index] == [0, 0, 0, 255]).chain((0..256).rev());
        let dark = if shadow.contains(&true) {
            black_first.into_iter().find_map(|index| claim(index, shaded(background)))?
        } else {
            clear
        };
        for (index, colour) in [clear, dark] {
            palette[usize::from(index)] = colour;
        }
        let index = |(dot, &is_shadow): (&Dot, &bool)| dot.index.unwrap_or(if is_shadow { dark.0 } else { clear.0 });
        Some(Indexed { palette, indices: self.dots.iter().zip(shadow).map(index).collect() })
    }
}

pub fn place_in(extent: IRect, scale: i32, pixel: IVec2) -> Option<usize> {
    let at = pixel - extent.min * scale;
    let size = (extent.max - extent.min) * scale;
    (at.cmpge(IVec2::ZERO).all() && at.cmplt(size).all()).then(|| (at.y * size.x + at.x) as usize)
}

fn shaded(ground: Rgba) -> Rgba {
    over(SHADOW, ground)
}
