//! Repairs the BMP files that games accept and the decoder does not.

use super::reader::Reader;
use crate::scene::Result;

// The file offsets of `bfOffBits`, `biSize`, `biBitCount` and `biClrUsed`.
const PIXEL_OFFSET_FIELD: usize = 10;
const INFO_HEADER: usize = 14;
const BIT_COUNT_FIELD: usize = 28;
const COLOUR_COUNT_FIELD: usize = 46;

/// The size of `BITMAPINFOHEADER`. The older and smaller header of OS/2 has no colour count.
const MIN_INFO_HEADER_BYTES: usize = 40;
const COLOUR_BYTES: usize = 4;

/// Returns a copy of a file with a valid colour count, and with the last row's padding, which some writers leave out.
pub fn repaired(file: &[u8]) -> Vec<u8> {
    let mut repaired = [file, &[0; 3]].concat();
    if let Ok(Some(count)) = usable_colours(Reader::new(file)) {
        repaired[COLOUR_COUNT_FIELD..][..4].copy_from_slice(&(count as u32).to_le_bytes());
    }
    repaired
}

/// Returns how many colours the table both has room for and can index, or `None` if there is no table.
///
/// A count of 0 should mean a full table, but some writers store only the colours that they use.
fn usable_colours(file: Reader<'_>) -> Result<Option<usize>> {
    let header_bytes = file.at(INFO_HEADER).u32_as_usize()?;
    let bit_count = file.at(BIT_COUNT_FIELD).u16()?;
    let stated = file.at(COLOUR_COUNT_FIELD).u32_as_usize()?;
    let table_start = INFO_HEADER.saturating_add(header_bytes);
    let room = file.at(PIXEL_OFFSET_FIELD).u32_as_usize()?.saturating_sub(table_start) / COLOUR_BYTES;
    if header_bytes < MIN_INFO_HEADER_BYTES || bit_count > 8 || room == 0 {
        return Ok(None);
    }
    let stored = if stated == 0 { room } else { stated.min(room) };
    Ok(Some(stored.min(1 << bit_count)))
}
