//! Total Annihilation's GAF, with one entry of uncompressed frames.
//!
//! The format has no palette. The game ignores what follows the last frame, so the palette goes there, with which
//! polykiln can show and compare the file later.

use encoding_rs::WINDOWS_1252;

use super::little_endian;
use super::palette::PaletteMap;
use crate::assets::own_gaf::{ENTRY_OFFSET, TRAILER_MARK, TRANSPARENT_INDEX, VERSION};
use crate::output::quantise::{is_opaque, rgb_bytes};
use crate::scene::{Frame, Rgba};

const NAME_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;
/// How long each frame is shown, in thirtieths of a second.
const TICKS: u32 = 10;

pub fn encode(name: &str, frames: &[Frame], palette: &[Rgba]) -> Vec<u8> {
    const LOOPS: u32 = 1;
    let mut stored_name = WINDOWS_1252.encode(name).0.into_owned();
    stored_name.truncate(NAME_BYTES - 1);
    stored_name.resize(NAME_BYTES, 0);
    let mut file = little_endian(&[VERSION, 1, 0, ENTRY_OFFSET as u32, LOOPS << 16 | frames.len() as u32, 0]);
    file.extend(stored_name);

    let map = PaletteMap::for_total_annihilation(palette);
    let first_frame = file.len() + 8 * frames.len();
    let mut stored_frames = Vec::new();
    for frame in frames {
        let offset = first_frame + stored_frames.len();
        file.extend(little_endian(&[offset as u32, TICKS]));
        stored_frames.extend(encode_frame(frame, &map, offset));
    }
    [file, stored_frames, rgb_bytes(palette), TRAILER_MARK.to_vec()].concat()
}

/// Returns the header and the indices of a frame that will lie at `offset` in the file. Its origin is its top left.
fn encode_frame(frame: &Frame, map: &PaletteMap<'_>, offset: usize) -> Vec<u8> {
    let sides = (frame.size.height() << 16 | frame.size.width()) as u32;
    let mut bytes = little_endian(&[sides, 0, TRANSPARENT_INDEX.into(), 0, (offset + FRAME_HEADER_BYTES) as u32, 0]);
    let indices = map.indices(&frame.colour).into_iter().zip(&frame.colour);
    bytes.extend(indices.map(|(index, pixel)| if is_opaque(pixel) { index } else { TRANSPARENT_INDEX }));
    bytes
}
