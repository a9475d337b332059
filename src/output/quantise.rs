//! Reduces colours to a palette, without dithering.

use std::collections::BTreeSet;

use quantette::PaletteSize;
use quantette::color_map::IndexedColorMap;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3, WuU8x3ColorMap};

use crate::scene::{Error, Frame, Indexed, Result, Rgba, TRANSPARENT, colour_distance};

/// The palette index of transparent pixels. The indices before it are opaque colours.
pub const TRANSPARENT_INDEX: u8 = 255;

/// Returns whether a pixel counts as opaque where alpha has one bit.
pub fn is_opaque(pixel: &Rgba) -> bool {
    pixel[3] >= 128
}

/// Returns a palette as packed red, green and blue bytes.
pub fn rgb_bytes(palette: &[Rgba]) -> Vec<u8> {
    palette.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect()
}

/// A palette, and the lookup that maps any pixel to an index in it.
pub struct Quantiser {
    /// The chosen colours, padded with black up to [`TRANSPARENT_INDEX`].
    pub palette: Vec<Rgba>,
    lookup: Lookup,
}

enum Lookup {
    /// Every colour fitted. They are sorted, as in the palette.
    Exact(Vec<[u8; 3]>),
    /// The colours were reduced by Wu's method.
    Wu(WuU8x3ColorMap<Srgb<u8>, 16, 32, 16>),
}

impl Quantiser {
    /// Chooses a palette for some pixels. Their colours are kept exactly if there is room for all.
    pub fn new(pixels: &[Rgba]) -> Result<Self> {
        let opaque_colours = || pixels.iter().filter(|pixel| is_opaque(pixel)).map(|&[r, g, b, _]| [r, g, b]);
        let lookup = match distinct_if_few(opaque_colours()) {
            Some(colours) => Lookup::Exact(colours),
            None => {
                let colours: Vec<_> = opaque_colours().map(Srgb::from).collect();
                let histogram = WuU8x3::run_slice(&colours, BinnerU8x3::rgb())
                    .map_err(|error| Error::limit(format!("cannot choose a palette: {error}")))?;
                Lookup::Wu(histogram.color_map(PaletteSize::from_u8_clamped(TRANSPARENT_INDEX)))
            }
        };
        let mut palette: Vec<Rgba> = match &lookup {
            Lookup::Exact(colours) => colours.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
            Lookup::Wu(map) => {
                map.palette().iter().map(|colour| [colour.red, colour.green, colour.blue, 255]).collect()
            }
        };
        palette.resize(TRANSPARENT_INDEX.into(), [0, 0, 0, 255]);
        palette.push(TRANSPARENT);
        Ok(Self { palette, lookup })
    }

    /// Returns the index of the palette's nearest colour.
    #[inline]
    pub fn index(&self, pixel: &Rgba) -> u8 {
        if !is_opaque(pixel) {
            return TRANSPARENT_INDEX;
        }
        let [r, g, b, _] = *pixel;
        match &self.lookup {
            Lookup::Wu(map) => map.palette_index(&Srgb::new(r, g, b)),
            Lookup::Exact(colours) => {
                let nearest =
                    |_| (0..colours.len()).min_by_key(|&i| colour_distance(self.palette[i], *pixel)).unwrap_or(0);
                colours.binary_search(&[r, g, b]).unwrap_or_else(nearest) as u8
            }
        }
    }
}

/// Returns the distinct colours in order, or `None` if a palette cannot hold them all.
fn distinct_if_few(colours: impl Iterator<Item = [u8; 3]>) -> Option<Vec<[u8; 3]>> {
    let mut distinct = BTreeSet::new();
    for colour in colours {
        if distinct.insert(colour) && distinct.len() > TRANSPARENT_INDEX.into() {
            return None;
        }
    }
    Some(distinct.into_iter().collect())
}

/// Returns the frame's own palette and indices, or else quantises it.
pub fn to_indexed(frame: &Frame) -> Result<Indexed> {
    if let Some(indexed) = &frame.indexed {
        return Ok(indexed.clone());
    }
    let quantiser = Quantiser::new(&frame.colour)?;
    let indices = frame.colour.iter().map(|pixel| quantiser.index(pixel)).collect();
    Ok(Indexed { indices, palette: quantiser.palette })
}
