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

/// Returns a copy of a file with a valid pixel offset and colour count, and with the last row's padding, which some
/// writers leave out.
pub fn repaired(file: &[u8]) -> Vec<u8> {
    let mut repaired = [file, &[0; 3]].concat();
    if let Ok(Some(layout)) = Layout::of(Reader::new(file)) {
        for (field, value) in [(PIXEL_OFFSET_FIELD, layout.pixel_offset), (COLOUR_COUNT_FIELD, layout.colour_count)] {
            repaired[field..][..4].copy_from_slice(&(value as u32).to_le_bytes());
        }
    }
    repaired
}

/// Where a file's colour table ends and its pixels start.
struct Layout {
    /// The number of colours that the table both has room for and can index.
    colour_count: usize,
    pixel_offset: usize,
}

impl Layout {
    /// Returns `None` for a header that has no colour count.
    fn of(file: Reader<'_>) -> Result<Option<Self>> {
        let header_bytes = file.at(INFO_HEADER).u32_as_usize()?;
        let bit_count = file.at(BIT_COUNT_FIELD).u16()?;
        let stated_count = file.at(COLOUR_COUNT_FIELD).u32_as_usize()?;
        let stated_offset = file.at(PIXEL_OFFSET_FIELD).u32_as_usize()?;
        if header_bytes < MIN_INFO_HEADER_BYTES {
            return Ok(None);
        }
        let table_start = INFO_HEADER.saturating_add(header_bytes);
        if bit_count > 8 {
            return Ok(Some(Self { colour_count: stated_count, pixel_offset: stated_offset.max(table_start) }));
        }
        // A count of 0 should mean a full table, but some writers store only the colours that they use.
        let count = if stated_count == 0 { 1 << bit_count } else { stated_count.min(1 << bit_count) };
        Ok(Some(match stated_offset.saturating_sub(table_start) / COLOUR_BYTES {
            // Others leave the table out of the offset, or the offset at 0.
            0 => Self { colour_count: count, pixel_offset: table_start.saturating_add(COLOUR_BYTES * count) },
            room => Self { colour_count: count.min(room), pixel_offset: stated_offset },
        }))
    }
}
