//! Paletted BLP1 and BLP2. One palette serves all the mip levels, and each level's alpha follows its indices.

use super::little_endian;
use super::palette::{PaletteMap, choose};
use crate::common::resample::mip_chain;
use crate::output::mark;
use crate::scene::{Frame, Result, TRANSPARENT};

const MAX_LEVELS: usize = 16;
/// The entry before this holds polykiln's mark.
const TRANSPARENT_INDEX: u8 = 255;

#[derive(Clone, Copy)]
pub enum Version {
    Blp1,
    Blp2,
}

pub fn encode(frame: &Frame, version: Version) -> Result<Vec<u8>> {
    let has_alpha = !frame.is_opaque();
    let colours = choose(&frame.colour, TRANSPARENT_INDEX - 1)?;
    let map = PaletteMap::whole(&colours);
    let levels = Vec::from_iter(mip_chain(frame).iter().map(|level| encode_level(level, &map, has_alpha)));

    let mut palette = Vec::from_iter(colours.iter().map(|&[r, g, b, alpha]| [b, g, r, alpha]));
    palette.resize(usize::from(TRANSPARENT_INDEX) - 1, TRANSPARENT);
    palette.extend([mark::FOUR_CC, TRANSPARENT]);

    let header = header(frame, version, has_alpha);
    let mut offsets = [0; MAX_LEVELS];
    let mut lengths = [0; MAX_LEVELS];
    let mut offset = header.len() + size_of_val(&offsets) + size_of_val(&lengths) + size_of_val(&palette[..]);
    for (index, level) in levels.iter().enumerate() {
        offsets[index] = offset as u32;
        lengths[index] = level.len() as u32;
        offset += level.len();
    }
    Ok([header, little_endian(&offsets), little_endian(&lengths), palette.into_flattened(), levels.concat()].concat())
}

fn header(frame: &Frame, version: Version, has_alpha: bool) -> Vec<u8> {
    const PALETTED: u8 = 1;
    const HAS_MIPS: u8 = 1;
    let alpha_bits = if has_alpha { 8 } else { 0 };
    let width = frame.size.width() as u32;
    let height = frame.size.height() as u32;
    match version {
        Version::Blp1 => {
            let picture_type = if has_alpha { 4 } else { 5 };
            let fields = [PALETTED.into(), alpha_bits.into(), width, height, picture_type, HAS_MIPS.into()];
            [b"BLP1".to_vec(), little_endian(&fields)].concat()
        }
        Version::Blp2 => {
            const NOT_JPEG: u32 = 1;
            const UNSPECIFIED_FORMAT: u8 = 8;
            let pixel_format = u32::from_le_bytes([PALETTED, alpha_bits, UNSPECIFIED_FORMAT, HAS_MIPS]);
            [b"BLP2".to_vec(), little_endian(&[NOT_JPEG, pixel_format, width, height])].concat()
        }
    }
}

fn encode_level(level: &Frame, map: &PaletteMap<'_>, has_alpha: bool) -> Vec<u8> {
    let mut bytes = map.indices(&level.colour);
    if has_alpha {
        // Some readers take alpha from the palette, and with this entry they at least get the outline right.
        for (index, _) in bytes.iter_mut().zip(&level.colour).filter(|(_, pixel)| pixel[3] == 0) {
            *index = TRANSPARENT_INDEX;
        }
        bytes.extend(level.colour.iter().map(|pixel| pixel[3]));
    }
    bytes
}
