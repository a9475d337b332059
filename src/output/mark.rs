//! The mark by which polykiln knows its own pictures, so that it replaces no others.
//!
//! The mark names no version, since a picture that has not changed should keep its bytes. It counts only in the place
//! where polykiln writes it, because an editor that keeps metadata moves it elsewhere.

use super::png::chunks;
use crate::assets::own_gaf::is_own_gaf;

/// The keyword and text of the `tEXt` chunk that follows a PNG's header and palette.
pub(super) const PNG_TEXT: &[u8] = b"Software\0polykiln";
/// The comment that follows a GIF's loop count, and the image id of a TGA.
pub(super) const NAME: &[u8] = b"polykiln";
/// The mark where a format has only four bytes to spare.
pub(super) const FOUR_CC: [u8; 4] = *b"pkln";
/// The Exif data of a JPEG or WebP: a TIFF header, one directory with only the `Software` tag, and that tag's text.
pub(super) const EXIF: &[u8] = b"II*\0\x08\0\0\0\x01\0\x31\x01\x02\0\x0a\0\0\0\x1a\0\0\0\0\0\0\0polykiln\0\0";

/// In the reserved bytes of the file header.
pub(super) const BMP: Field = Field { signature: b"BM", offset: 6 };
/// In the header's padding.
pub(super) const PCX: Field = Field { signature: b"\x0a\x05", offset: 124 };
/// In the header's first reserved word.
pub(super) const DDS: Field = Field { signature: b"DDS ", offset: 32 };
/// In the last but one entry of the palette.
const BLP1: Field = Field { signature: b"BLP1", offset: 156 + 4 * 254 };
const BLP2: Field = Field { signature: b"BLP2", offset: 148 + 4 * 254 };

/// The place of [`FOUR_CC`] in the files of one format.
pub(super) struct Field {
    signature: &'static [u8],
    offset: usize,
}

impl Field {
    pub fn write(&self, file: &mut [u8]) {
        file[self.offset..][..FOUR_CC.len()].copy_from_slice(&FOUR_CC);
    }

    fn is_in(&self, file: &[u8]) -> bool {
        file.starts_with(self.signature) && file.get(self.offset..).is_some_and(|rest| rest.starts_with(&FOUR_CC))
    }
}

/// Returns whether polykiln wrote a picture file.
///
/// Version 0.1 wrote no mark. Its files are known by the settings of their encoders, which paint programs do not use.
pub fn is_own_picture(file: &[u8]) -> bool {
    match image::guess_format(file) {
        Ok(image::ImageFormat::Png) => is_own_png(file),
        Ok(image::ImageFormat::Gif) => is_own_gif(file),
        Ok(image::ImageFormat::Jpeg) => is_own_jpeg(file),
        Ok(image::ImageFormat::WebP) => is_own_webp(file),
        _ => [BMP, PCX, DDS, BLP1, BLP2].iter().any(|field| field.is_in(file)) || is_own_tga(file) || is_own_gaf(file),
    }
}

fn is_own_tga(file: &[u8]) -> bool {
    const HEADER_BYTES: usize = 18;
    file.first() == Some(&(NAME.len() as u8)) && file.get(HEADER_BYTES..).is_some_and(|id| id.starts_with(NAME))
}

fn is_own_png(file: &[u8]) -> bool {
    /// The zlib header, and the start of the Huffman table that `fdeflate` gives every stream.
    const FDEFLATE: &[u8] = b"\x78\x01\xed\xc0\x03\xa0\x24";
    let is_header = |kind: &[u8; 4]| matches!(kind, b"IHDR" | b"PLTE" | b"tRNS" | b"acTL" | b"fcTL");
    chunks(file).find(|chunk| !is_header(&chunk.kind)).is_some_and(|chunk| match &chunk.kind {
        b"tEXt" => chunk.data == PNG_TEXT,
        b"IDAT" => chunk.data.starts_with(FDEFLATE),
        _ => false,
    })
}

fn is_own_gif(file: &[u8]) -> bool {
    const COLOUR_TABLE_END: usize = 13 + 3 * 256;
    const LOOP_FOR_EVER: &[u8] = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\0\0\0";
    match file.get(COLOUR_TABLE_END..).and_then(|blocks| blocks.strip_prefix(LOOP_FOR_EVER)) {
        Some([0x21, 0xfe, _length, comment @ ..]) => comment.starts_with(NAME),
        // The first frame is cleared to the background, and its transparent index is the last.
        blocks => matches!(blocks, Some([0x21, 0xf9, 4, 0x09, _, _, 0xff, ..])),
    }
}

fn is_own_jpeg(file: &[u8]) -> bool {
    const JFIF_END: usize = 20;
    match file.get(JFIF_END..).unwrap_or_default() {
        [0xff, 0xe1, _, _, b'E', b'x', b'i', b'f', 0, 0, exif @ ..] => exif.starts_with(EXIF),
        // The frame header comes before the quantisation tables, where other encoders put it after them.
        segments => segments.starts_with(b"\xff\xc0\0\x11"),
    }
}

fn is_own_webp(file: &[u8]) -> bool {
    const STILL_CHUNK: usize = 12;
    const FIRST_FRAME_CHUNK: usize = 68;
    /// The offset in a `VP8L` chunk of its list of transforms.
    const TRANSFORMS: usize = 13;
    /// The bits that ask for the subtract green transform, and then a predictor with blocks of 512 pixels.
    const SUBTRACT_GREEN_AND_PREDICTOR: u8 = 0xcd;
    let has_own_transforms = |offset: usize| {
        let chunk = file.get(offset..).unwrap_or_default();
        chunk.starts_with(b"VP8L") && chunk.get(TRANSFORMS) == Some(&SUBTRACT_GREEN_AND_PREDICTOR)
    };
    file.ends_with(EXIF) || has_own_transforms(STILL_CHUNK) || has_own_transforms(FIRST_FRAME_CHUNK)
}
