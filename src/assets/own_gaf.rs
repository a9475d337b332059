//! Reads back a GAF that polykiln wrote, which unlike any other ends with its palette.

use image::RgbaImage;

use super::palette::decode_table;
use super::reader::Reader;
use crate::scene::{Error, Result, TRANSPARENT};

pub const VERSION: u32 = 0x0001_0100;
pub const ENTRY_OFFSET: usize = 16;
pub const TRANSPARENT_INDEX: u8 = 9;
/// The end of the file, which follows the palette.
pub const TRAILER_MARK: &[u8] = b"polykiln";

const PALETTE_BYTES: usize = 768;
const FRAME_TABLE_OFFSET: usize = ENTRY_OFFSET + 40;

pub fn is_own_gaf(file: &[u8]) -> bool {
    file.starts_with(&VERSION.to_le_bytes()) && file.ends_with(TRAILER_MARK)
}

/// Returns the first frame, which any others are made from.
pub fn decode(file: &[u8]) -> Result<RgbaImage> {
    let palette_bytes = file.strip_suffix(TRAILER_MARK).and_then(<[u8]>::last_chunk::<PALETTE_BYTES>);
    let palette = palette_bytes
        .and_then(|bytes| decode_table(bytes))
        .ok_or_else(|| Error::malformed("the GAF has no palette"))?;
    let file = Reader::new(file);
    let mut header = file.at(file.at(FRAME_TABLE_OFFSET).u32_as_usize()?);
    let width = header.u16()?;
    let height = header.u16()?;
    header.skip(12)?;
    let indices = file.at(header.u32_as_usize()?).bytes(usize::from(width) * usize::from(height))?;
    let colour = |&index: &u8| if index == TRANSPARENT_INDEX { TRANSPARENT } else { palette[usize::from(index)] };
    RgbaImage::from_raw(width.into(), height.into(), indices.iter().flat_map(colour).collect())
        .ok_or_else(|| Error::internal("a frame has the wrong number of pixels"))
}
