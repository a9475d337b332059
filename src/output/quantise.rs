//! Chooses palettes, without dithering.

use quantette::PaletteSize;
use quantette::color_map::IndexedColorMap;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3, WuU8x3ColorMap};

use crate::scene::{Error, Frame, Indexed, Result, Rgba};

/// The last index. Transparency is all or nothing.
pub const CLEAR: u8 = 255;

pub fn is_opaque(pixel: &Rgba) -> bool {
    pixel[3] >= 128
}

pub struct Quantiser {
    /// Its colours, then black, then [`CLEAR`].
    pub palette: Vec<Rgba>,
    map: Map,
}

enum Map {
    /// Sorted, as the palette is.
    Exact(Vec<[u8; 3]>),
    Nearest(WuU8x3ColorMap<Srgb<u8>, 16, 32, 16>),
}

impl Quantiser {
    /// Keeps the colours as they are if there is room for all.
    pub fn new(pixels: &[Rgba]) -> Result<Self> {
        let opaque = || pixels.iter().filter(|pixel| is_opaque(pixel)).map(|&[r, g, b, _]| [r, g, b]);
        let mut distinct = std::collections::BTreeSet::new();
        let are_few = opaque().all(|colour| !distinct.insert(colour) || distinct.len() <= CLEAR.into());
        let (colours, map) = if are_few {
            let colours = Vec::from_iter(distinct);
            (colours.clone(), Map::Exact(colours))
        } else {
            let histogram = WuU8x3::run_slice(&Vec::from_iter(opaque().map(Srgb::from)), BinnerU8x3::rgb())
                .map_err(|error| Error::invalid_option(format!("cannot choose a palette: {error}")))?;
            let map = histogram.color_map(PaletteSize::from_u8_clamped(CLEAR));
            (map.palette().iter().map(|&colour| colour.into()).collect(), Map::Nearest(map))
        };
        let mut palette: Vec<Rgba> = colours.into_iter().map(|[r, g, b]| [r, g, b, 255]).collect();
        palette.resize(CLEAR.into(), [0, 0, 0, 255]);
        palette.push([0; 4]);
        Ok(Self { palette, map })
    }

    #[inline]
    pub fn index(&self, pixel: &Rgba) -> u8 {
        let [r, g, b, _] = *pixel;
        match &self.map {
            _ if !is_opaque(pixel) => CLEAR,
            Map::Nearest(map) => map.palette_index(&Srgb::new(r, g, b)),
            Map::Exact(colours) => colours.binary_search(&[r, g, b]).unwrap_or_else(|_| {
                let distance = |i: &usize| crate::scene::colour_distance(self.palette[*i], *pixel);
                (0..colours.len()).min_by_key(distance).unwrap_or(0)
            }) as u8,
        }
    }
}

/// The frame's own indices, or else ones chosen for it.
pub fn indexed(frame: &Frame) -> Result<Indexed> {
    if let Some(own) = &frame.indexed {
        return Ok(own.clone());
    }
    let quantiser = Quantiser::new(&frame.colour)?;
    Ok(Indexed {
        indices: frame.colour.iter().map(|pixel| quantiser.index(pixel)).collect(),
        palette: quantiser.palette,
    })
}
