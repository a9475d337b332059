//! Maps pixels to the nearest colours of a palette.

use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rayon::prelude::*;

use crate::scene::{Error, Result, Rgba};

/// A palette, of which only some entries may be used.
pub struct PaletteMap<'a> {
    colours: &'a [Rgba],
    usable: Vec<u8>,
}

impl<'a> PaletteMap<'a> {
    pub fn whole(colours: &'a [Rgba]) -> Self {
        Self { colours, usable: (0..=u8::MAX).take(colours.len()).collect() }
    }

    /// Uses the entries of Total Annihilation's palette that its own pictures use.
    ///
    /// Windows reserves the others, or a mod may recolour them, and 9 is transparent.
    pub fn for_total_annihilation(colours: &'a [Rgba]) -> Self {
        let mut map = Self::whole(colours);
        map.usable.retain(|index| matches!(index, 0 | 16..=239 | 255));
        map
    }

    /// Returns the index of the usable colour that is nearest to each pixel. Alpha is ignored.
    pub fn indices(&self, pixels: &[Rgba]) -> Vec<u8> {
        const MIN_PIXELS_PER_TASK: usize = 4096;
        let nearest = |&pixel: &Rgba| {
            let distance = |&index: &u8| perceived_distance(pixel, self.colours[usize::from(index)]);
            self.usable.iter().copied().min_by_key(distance).unwrap_or(0)
        };
        pixels.par_iter().with_min_len(MIN_PIXELS_PER_TASK).map(nearest).collect()
    }
}

/// Returns a squared distance in which green counts most and blue least, as they do for the eye.
#[inline]
fn perceived_distance(a: Rgba, b: Rgba) -> u32 {
    let squared = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    3 * squared(0) + 4 * squared(1) + 2 * squared(2)
}

/// Chooses at most `count` colours for the pixels that are not fully transparent, by Wu's method.
pub fn choose(pixels: &[Rgba], count: u8) -> Result<Vec<Rgba>> {
    let colours = Vec::from_iter(pixels.iter().filter(|pixel| pixel[3] > 0).map(|&[r, g, b, _]| Srgb::new(r, g, b)));
    // The histogram is finer than a GIF's, since an icon's background is often a dark gradient.
    let histogram = WuU8x3::run_slice(&colours, BinnerU8x3::<64, 64, 64>::new())
        .map_err(|error| Error::limit(format!("cannot choose a palette: {error}")))?;
    let palette = histogram.palette(PaletteSize::from_u8_clamped(count));
    Ok(palette.iter().map(|colour| [colour.red, colour.green, colour.blue, 255]).collect())
}
