//! DirectDraw surfaces: the largest level of the first face, compressed or laid out by masks.

use super::reader::Reader;
use crate::scene::{MipLevel, Result, Rgba, Texture};

pub const SIGNATURE: &[u8] = b"DDS ";

const HAS_ALPHA: u32 = 0x1 | 0x2;
const HAS_FOUR_CC: u32 = 0x4;
const PALETTED: u32 = 0x20;
const LUMINANCE: u32 = 0x2_0000;

/// From a block to texels whose rows are so many bytes apart.
type BlockDecoder = fn(&[u8], &mut [u8], usize);

enum Layout {
    /// The bytes of a 4x4 block, and its decoder.
    Blocks(usize, BlockDecoder),
    /// The bytes of a texel, and where red, green, blue and alpha are in it.
    Masks(usize, [u32; 4]),
    Palette(Vec<Rgba>),
}

pub fn decode(file: &[u8]) -> Result<Texture> {
    let mut reader = Reader::new(file).at(12);
    let height = reader.size()?;
    let width = reader.size()?;
    let pitch = reader.size()?;
    let count = Texture::check_size(width, height)?;
    let (layout, mut data) = layout(reader)?;
    let texels: Vec<Rgba> = match layout {
        Layout::Blocks(bytes, decode_block) => {
            let stored = data.bytes(width.div_ceil(4) * height.div_ceil(4) * bytes)?.to_vec();
            let fill = move |texels: &mut [Rgba], stride| blocks(&stored, width, bytes, decode_block, texels, stride);
            return MipLevel::lazy(width, height, fill).map(Texture::from);
        }
        Layout::Masks(4, masks)
            if masks.iter().all(|mask| [0, 0xff, 0xff00, 0xff_0000, 0xff00_0000].contains(mask)) =>
        {
            let unpack = |bytes: &[u8; 4]| {
                let texel = u32::from_le_bytes(*bytes);
                let channel = |mask: u32| (texel & mask).wrapping_shr(mask.trailing_zeros()) as u8;
                [
                    channel(masks[0]),
                    channel(masks[1]),
                    channel(masks[2]),
                    if masks[3] == 0 { 255 } else { channel(masks[3]) },
                ]
            };
            data.bytes(count * 4)?.as_chunks().0.iter().map(unpack).collect()
        }
        Layout::Masks(bytes, masks) => {
            let rows = rows(data, width * bytes, height, pitch)?;
            rows.flat_map(|row| row.chunks_exact(bytes)).map(|texel| widen(texel, masks)).collect()
        }
        Layout::Palette(colours) => {
            rows(data, width, height, pitch)?.flatten().map(|&index| colours[usize::from(index)]).collect()
        }
    };
    Texture::new(width, height, &texels)
}

/// Decodes rows of 4x4 blocks of so many `bytes`, into rows that start `stride` apart.
pub fn blocks(data: &[u8], width: usize, bytes: usize, decode_block: BlockDecoder, texels: &mut [Rgba], stride: usize) {
    for (rows, stored) in texels.chunks_mut(4 * stride).zip(data.chunks_exact(width.div_ceil(4) * bytes)) {
        for (x, block) in (0..).step_by(4).zip(stored.chunks_exact(bytes)) {
            if x + 4 <= width && rows.len() == 4 * stride {
                decode_block(block, rows[x..].as_flattened_mut(), 4 * stride);
            } else {
                let mut whole = [[0; 4]; 16];
                let kept = (width - x).min(4);
                decode_block(block, whole.as_flattened_mut(), 16);
                rows.chunks_exact_mut(stride)
                    .zip(whole.chunks(4))
                    .for_each(|(row, own)| row[x..][..kept].copy_from_slice(&own[..kept]));
            }
        }
    }
}

/// The header's pitch is often wrong, so it counts only as padding to four bytes that the file has room for.
fn rows(mut data: Reader<'_>, row: usize, height: usize, pitch: usize) -> Result<impl Iterator<Item = &[u8]>> {
    let is_padded = pitch == row.next_multiple_of(4) && data.rest().len() >= pitch * height;
    let step = if is_padded { pitch } else { row };
    Ok(data.bytes(step * height)?.chunks_exact(step).map(move |padded| &padded[..row]))
}

/// BC5 holds the x and y of a normal, and z is what makes it a unit long.
fn two_channels(block: &[u8], out: &mut [u8], pitch: usize) {
    let mut pairs = [[0; 2]; 16];
    bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
    for (i, [red, green]) in pairs.into_iter().enumerate() {
        let [x, y] = [red, green].map(|channel| f32::from(channel) / 127.5 - 1.0);
        let blue = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        out[i / 4 * pitch + i % 4 * 4..][..4].copy_from_slice(&[red, green, blue, 255]);
    }
}

fn widen(bytes: &[u8], masks: [u32; 4]) -> Rgba {
    let texel = bytes.iter().rev().fold(0, |texel, &byte| texel << 8 | u32::from(byte));
    let channel = |mask: u32, absent: u8| match u64::from(mask) {
        0 => absent,
        most => ((u64::from(texel & mask) * 255 + most / 2) / most) as u8,
    };
    [channel(masks[0], 0), channel(masks[1], 0), channel(masks[2], 0), channel(masks[3], 255)]
}

/// The layout, and where the texels start.
fn layout(file: Reader<'_>) -> Result<(Layout, Reader<'_>)> {
    let mut format = file.at(80);
    let mut data = file.at(128);
    let flags = format.u32()?;
    let four_cc = format.array::<4>()?;
    let bits = format.size()?;
    let [red, green, blue, alpha] = [format.u32()?, format.u32()?, format.u32()?, format.u32()?];
    let alpha = if flags & HAS_ALPHA == 0 { 0 } else { alpha };
    let layout = if flags & HAS_FOUR_CC != 0 {
        let modern = if &four_cc == b"DX10" { u32::from_le_bytes(data.array::<20>()?.as_chunks().0[0]) } else { 0 };
        match (&four_cc, modern) {
            (b"DXT1", _) | (_, 70..=72) => Layout::Blocks(8, bcdec_rs::bc1),
            (b"DXT2" | b"DXT3", _) | (_, 73..=75) => Layout::Blocks(16, bcdec_rs::bc2),
            (b"DXT4" | b"DXT5", _) | (_, 76..=78) => Layout::Blocks(16, bcdec_rs::bc3),
            (b"ATI2" | b"BC5U", _) | (_, 82 | 83) => Layout::Blocks(16, two_channels),
            (_, 97..=99) => Layout::Blocks(16, bcdec_rs::bc7),
            (_, 27..=29) => Layout::Masks(4, [0xff, 0xff00, 0xff_0000, 0xff00_0000]),
            (_, 87 | 90 | 91) => Layout::Masks(4, [0xff_0000, 0xff00, 0xff, 0xff00_0000]),
            (_, 88 | 92 | 93) => Layout::Masks(4, [0xff_0000, 0xff00, 0xff, 0]),
            (b"DX10", _) => return Err(file.at(128).error(format!("DXGI format {modern} is not supported"))),
            _ => return Err(file.at(84).error(format!("DDS format `{}` is not supported", four_cc.escape_ascii()))),
        }
    } else if flags & PALETTED != 0 && bits == 8 {
        let colour = |&[r, g, b, a]: &Rgba| [r, g, b, if flags & HAS_ALPHA == 0 { 255 } else { a }];
        Layout::Palette(data.bytes(1024)?.as_chunks().0.iter().map(colour).collect())
    } else if matches!(bits, 8 | 16 | 24 | 32) {
        Layout::Masks(bits / 8, if flags & LUMINANCE != 0 { [red, red, red, alpha] } else { [red, green, blue, alpha] })
    } else {
        return Err(file.at(88).error(format!("a DDS of {bits} bits a texel is not supported")));
    };
    Ok((layout, data))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_row(width: u32, format: [u32; 7], data: &[u8]) -> Result<Vec<Rgba>> {
        let mut header = [0u32; 32];
        header[3] = 1;
        header[4] = width;
        header[20..27].copy_from_slice(&format);
        decode(&[bytemuck::cast_slice(&header), data].concat()).map(|texture| texture.base().row(0).to_vec())
    }

    #[test]
    fn masks_are_obeyed_and_a_fourth_byte_without_one_is_not_alpha() {
        let row = |format, data: &[u8]| first_row(1, format, data).unwrap()[0];
        assert_eq!(row([0x40, 0, 32, 0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3, 0]), [3, 2, 1, 255]);
        assert_eq!(row([0x41, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000], &[1, 2, 3, 4]), [1, 2, 3, 4]);
        assert_eq!(row([0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3]), [3, 2, 1, 255]);
        assert_eq!(row([0x41, 0, 16, 0xf00, 0xf0, 0xf, 0xf000], &[0x21, 0x8f]), [255, 34, 17, 136]);
        assert_eq!(row([0x2_0000, 0, 8, 0xff, 0, 0, 0], &[7]), [7, 7, 7, 255]);
    }

    #[test]
    fn rows_may_be_padded_and_a_palette_may_have_alpha() {
        let rows = |data, pitch| rows(Reader::new(data), 3, 2, pitch).unwrap().collect::<Vec<_>>();
        assert_eq!(rows(b"abc.def.", 4), [b"abc", b"def"]);
        assert_eq!(rows(b"abcdef", 4), [b"abc", b"def"]);
        let paletted = |flags| first_row(1, [flags, 0, 8, 0, 0, 0, 0], &[9; 1025]).unwrap()[0];
        assert_eq!([paletted(0x20), paletted(0x21)], [[9, 9, 9, 255], [9; 4]]);
    }

    #[test]
    fn dxt_blocks_decode_also_when_the_picture_is_smaller_than_one() {
        let row = |code: &[u8; 4], data: &[u8]| first_row(3, [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0], data);
        // Red and blue, with the indices 0, 1 and 3.
        let red_first = [0, 0xf8, 0x1f, 0, 0b11_01_00, 0, 0, 0];
        let blue_first = [0x1f, 0, 0, 0xf8, 0b11_01_00, 0, 0, 0];
        assert_eq!(row(b"DXT1", &red_first).unwrap(), [[255, 0, 0, 255], [0, 0, 255, 255], [85, 0, 170, 255]]);
        assert_eq!(row(b"DXT1", &blue_first).unwrap()[2], [0; 4]);
        let alphas = |code, block: [u8; 8]| {
            row(code, &[block, red_first].concat()).unwrap().iter().map(|texel| texel[3]).collect::<Vec<_>>()
        };
        assert_eq!(alphas(b"DXT3", [0xf1, 0x08, 0, 0, 0, 0, 0, 0]), [17, 255, 136]);
        assert_eq!(alphas(b"DXT5", [210, 70, 0b10_001_000, 0, 0, 0, 0, 0]), [210, 70, 190]);
        assert!(row(b"DXT5", &red_first).unwrap_err().to_string().starts_with("byte 128: 16 bytes are needed"));
    }
}
