//! DirectDraw Surface (DDS) textures. Only the largest mip level of the first face is read.

use bitflags::bitflags;

use super::block_compression::BlockFormat;
use super::reader::Reader;
use crate::scene::{Error, ErrorKind, MipLevel, Result, Rgba, Texture};

pub const SIGNATURE: &[u8] = b"DDS ";

// The file offsets of `dwHeight`, `ddspf.dwFlags`, `ddspf.dwFourCC`, `ddspf.dwRGBBitCount` and the end of `DDS_HEADER`.
const HEIGHT_OFFSET: usize = 12;
const PIXEL_FLAGS_OFFSET: usize = 80;
const FOUR_CC_OFFSET: usize = 84;
const BIT_COUNT_OFFSET: usize = 88;
const HEADER_END: usize = 128;

/// The size of `DDS_HEADER_DXT10`.
const DXT10_HEADER_BYTES: usize = 20;
const PALETTE_BYTES: usize = 256 * 4;

/// Values of `DXGI_FORMAT`. Where a `TYPELESS` and a `UNORM_SRGB` value are two apart, `UNORM` lies between them.
mod dxgi {
    pub const R8G8B8A8_TYPELESS: u32 = 27;
    pub const R8G8B8A8_UNORM_SRGB: u32 = 29;
    pub const BC1_TYPELESS: u32 = 70;
    pub const BC1_UNORM_SRGB: u32 = 72;
    pub const BC2_TYPELESS: u32 = 73;
    pub const BC2_UNORM_SRGB: u32 = 75;
    pub const BC3_TYPELESS: u32 = 76;
    pub const BC3_UNORM_SRGB: u32 = 78;
    pub const BC5_TYPELESS: u32 = 82;
    pub const BC5_UNORM: u32 = 83;
    pub const B8G8R8A8_UNORM: u32 = 87;
    pub const B8G8R8X8_UNORM: u32 = 88;
    pub const B8G8R8A8_TYPELESS: u32 = 90;
    pub const B8G8R8A8_UNORM_SRGB: u32 = 91;
    pub const B8G8R8X8_TYPELESS: u32 = 92;
    pub const B8G8R8X8_UNORM_SRGB: u32 = 93;
    pub const BC7_TYPELESS: u32 = 97;
    pub const BC7_UNORM_SRGB: u32 = 99;
}

bitflags! {
    /// The `DDPF_` flags of `DDS_PIXELFORMAT`.
    #[derive(Clone, Copy)]
    struct PixelFlags: u32 {
        const ALPHAPIXELS = 0x1;
        const ALPHA = 0x2;
        const FOURCC = 0x4;
        const PALETTEINDEXED8 = 0x20;
        const LUMINANCE = 0x2_0000;
    }
}

/// How the texels are stored.
enum PixelFormat {
    Compressed(BlockFormat),
    Uncompressed { texel_bytes: usize, masks: ChannelMasks },
    Paletted(Vec<Rgba>),
}

/// The bits of an uncompressed texel that hold each channel. An absent channel has a mask of 0.
#[derive(Clone, Copy)]
struct ChannelMasks {
    red: u32,
    green: u32,
    blue: u32,
    alpha: u32,
}

/// Decodes a DDS file. Compressed texels are decoded when they are first needed.
pub fn decode(file: &[u8]) -> Result<Texture> {
    let mut header = Reader::new(file).at(HEIGHT_OFFSET);
    let height = header.u32_as_usize()?;
    let width = header.u32_as_usize()?;
    let pitch = header.u32_as_usize()?;
    let texel_count = Texture::check_size(width, height)?;
    let (format, mut data) = PixelFormat::read(Reader::new(file))?;
    let _reservation = Texture::reserve(width, height, format.scratch_bytes(width, height))?;
    let texels: Vec<Rgba> = match format {
        PixelFormat::Compressed(format) => {
            let blocks = data.bytes(format.image_bytes(width, height))?.to_vec();
            let fill = move |texels: &mut [Rgba], stride| format.decode(&blocks, width, texels, stride);
            return MipLevel::lazy(width, height, fill).map(Texture::from);
        }
        PixelFormat::Uncompressed { texel_bytes: 4, masks } if masks.are_whole_bytes() => {
            let stored = data.bytes(texel_count * 4)?.as_chunks().0;
            stored.iter().map(|&texel| masks.unpack_whole_bytes(texel)).collect()
        }
        PixelFormat::Uncompressed { texel_bytes, masks } => {
            let rows = read_rows(data, width * texel_bytes, height, pitch)?;
            rows.flat_map(|row| row.chunks_exact(texel_bytes)).map(|texel| masks.unpack(texel)).collect()
        }
        PixelFormat::Paletted(palette) => {
            let indices = read_rows(data, width, height, pitch)?.flatten();
            indices.map(|&index| palette[usize::from(index)]).collect()
        }
    };
    Texture::new(width, height, &texels)
}

/// Returns the rows of an uncompressed image, without their padding.
///
/// The header's pitch is often wrong. It is used only if it pads rows to four bytes and the file is long enough.
fn read_rows(
    mut data: Reader<'_>,
    row_bytes: usize,
    height: usize,
    pitch: usize,
) -> Result<impl Iterator<Item = &[u8]>> {
    let is_padded = pitch == row_bytes.next_multiple_of(4) && data.rest().len() >= pitch * height;
    let stride = if is_padded { pitch } else { row_bytes };
    Ok(data.bytes(stride * height)?.chunks_exact(stride).map(move |row| &row[..row_bytes]))
}

fn unsupported(field: Reader<'_>, what: &str) -> Error {
    field.error(format!("{what} is not supported")).with_kind(ErrorKind::Unsupported)
}

impl PixelFormat {
    /// Reads `DDS_PIXELFORMAT`, and any DXT10 header or palette. Also returns a reader at the first texel.
    fn read(file: Reader<'_>) -> Result<(Self, Reader<'_>)> {
        let mut fields = file.at(PIXEL_FLAGS_OFFSET);
        let flags = PixelFlags::from_bits_retain(fields.u32()?);
        let four_cc = fields.array::<4>()?;
        let bit_count = fields.u32_as_usize()?;
        let mut masks =
            ChannelMasks { red: fields.u32()?, green: fields.u32()?, blue: fields.u32()?, alpha: fields.u32()? };
        let has_alpha = flags.intersects(PixelFlags::ALPHAPIXELS | PixelFlags::ALPHA);

        let mut data = file.at(HEADER_END);
        let format = if flags.contains(PixelFlags::FOURCC) && &four_cc == b"DX10" {
            let dxgi_format = data.section(DXT10_HEADER_BYTES)?.u32()?;
            Self::from_dxgi_format(dxgi_format)
                .ok_or_else(|| unsupported(file.at(HEADER_END), &format!("DXGI format {dxgi_format}")))?
        } else if flags.contains(PixelFlags::FOURCC) {
            Self::from_four_cc(four_cc).ok_or_else(|| {
                unsupported(file.at(FOUR_CC_OFFSET), &format!("DDS format `{}`", four_cc.escape_ascii()))
            })?
        } else if flags.contains(PixelFlags::PALETTEINDEXED8) && bit_count == 8 {
            let entries = data.bytes(PALETTE_BYTES)?.as_chunks().0;
            Self::Paletted(entries.iter().map(|&[r, g, b, a]| [r, g, b, if has_alpha { a } else { 255 }]).collect())
        } else if matches!(bit_count, 8 | 16 | 24 | 32) {
            if !has_alpha {
                masks.alpha = 0;
            }
            if flags.contains(PixelFlags::LUMINANCE) {
                masks.green = masks.red;
                masks.blue = masks.red;
            }
            Self::Uncompressed { texel_bytes: bit_count / 8, masks }
        } else {
            return Err(unsupported(file.at(BIT_COUNT_OFFSET), &format!("a DDS of {bit_count} bits per texel")));
        };
        Ok((format, data))
    }

    /// Returns the memory that decoding takes besides that of the texture.
    fn scratch_bytes(&self, width: usize, height: usize) -> usize {
        match self {
            Self::Compressed(format) => format.image_bytes(width, height),
            _ => size_of::<Rgba>() * width * height,
        }
    }

    fn from_four_cc(four_cc: [u8; 4]) -> Option<Self> {
        Some(Self::Compressed(match &four_cc {
            b"DXT1" => BlockFormat::BC1,
            b"DXT2" | b"DXT3" => BlockFormat::BC2,
            b"DXT4" | b"DXT5" => BlockFormat::BC3,
            b"ATI2" | b"BC5U" => BlockFormat::BC5,
            _ => return None,
        }))
    }

    /// Converts a `DXGI_FORMAT`. The typeless, UNORM and sRGB variants of a format are treated alike.
    fn from_dxgi_format(dxgi_format: u32) -> Option<Self> {
        use dxgi::*;
        Some(match dxgi_format {
            BC1_TYPELESS..=BC1_UNORM_SRGB => Self::Compressed(BlockFormat::BC1),
            BC2_TYPELESS..=BC2_UNORM_SRGB => Self::Compressed(BlockFormat::BC2),
            BC3_TYPELESS..=BC3_UNORM_SRGB => Self::Compressed(BlockFormat::BC3),
            BC5_TYPELESS | BC5_UNORM => Self::Compressed(BlockFormat::BC5),
            BC7_TYPELESS..=BC7_UNORM_SRGB => Self::Compressed(BlockFormat::BC7),
            R8G8B8A8_TYPELESS..=R8G8B8A8_UNORM_SRGB => {
                Self::Uncompressed { texel_bytes: 4, masks: ChannelMasks::R8G8B8A8 }
            }
            B8G8R8A8_UNORM | B8G8R8A8_TYPELESS | B8G8R8A8_UNORM_SRGB => {
                Self::Uncompressed { texel_bytes: 4, masks: ChannelMasks::B8G8R8A8 }
            }
            B8G8R8X8_UNORM | B8G8R8X8_TYPELESS | B8G8R8X8_UNORM_SRGB => {
                Self::Uncompressed { texel_bytes: 4, masks: ChannelMasks::B8G8R8X8 }
            }
            _ => return None,
        })
    }
}

impl ChannelMasks {
    const R8G8B8A8: Self = Self { red: 0xff, green: 0xff00, blue: 0xff_0000, alpha: 0xff00_0000 };
    const B8G8R8A8: Self = Self { red: 0xff_0000, green: 0xff00, blue: 0xff, alpha: 0xff00_0000 };
    const B8G8R8X8: Self = Self { alpha: 0, ..Self::B8G8R8A8 };

    /// Returns whether every channel is either absent or exactly one byte.
    fn are_whole_bytes(self) -> bool {
        let masks = [self.red, self.green, self.blue, self.alpha];
        masks.iter().all(|mask| matches!(mask, 0 | 0xff | 0xff00 | 0xff_0000 | 0xff00_0000))
    }

    /// Does the same as [`Self::unpack`], but faster, for masks that [are whole bytes](Self::are_whole_bytes).
    fn unpack_whole_bytes(self, bytes: [u8; 4]) -> Rgba {
        let texel = u32::from_le_bytes(bytes);
        let channel = |mask: u32| (texel & mask).wrapping_shr(mask.trailing_zeros()) as u8;
        let alpha = if self.alpha == 0 { 255 } else { channel(self.alpha) };
        [channel(self.red), channel(self.green), channel(self.blue), alpha]
    }

    /// Scales each channel of a little-endian texel to eight bits.
    fn unpack(self, bytes: &[u8]) -> Rgba {
        let texel = bytes.iter().rev().fold(0, |texel, &byte| texel << 8 | u32::from(byte));
        let channel = |mask: u32, default: u8| match u64::from(mask) {
            0 => default,
            max => ((u64::from(texel & mask) * 255 + max / 2) / max) as u8,
        };
        [channel(self.red, 0), channel(self.green, 0), channel(self.blue, 0), channel(self.alpha, 255)]
    }
}
