//! Blizzard's BLP textures.
//!
//! BLP1 (Warcraft III) holds either palette indices, or JPEG data whose four components are blue, green, red and alpha.
//! BLP2 (World of Warcraft) can also hold DXT blocks or uncompressed texels.

use std::io::Cursor;
use std::sync::Arc;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;

use super::block_compression::BlockFormat;
use super::reader::Reader;
use crate::scene::{Error, ErrorKind, Location, MipLevel, Result, Rgba, Texture};

pub const SIGNATURE: &[u8] = b"BLP";

const MAX_MIP_LEVELS: usize = 16;
const PALETTE_BYTES: usize = 256 * 4;
/// The value of the header's compression field that means JPEG.
const COMPRESSION_JPEG: u32 = 0;
/// The value of that field for texels that are not JPEG.
const COMPRESSION_DIRECT: u32 = 1;
/// How many texels wider or taller than the texture the JPEG data of its base level may be.
const MAX_JPEG_PADDING: usize = 16;

#[derive(Clone, Copy)]
enum Version {
    Blp1,
    Blp2,
}

impl Version {
    /// Returns the file offset of the table of mip offsets, which the table of mip sizes follows.
    fn mip_table_offset(self) -> usize {
        match self {
            Self::Blp1 => 28,
            Self::Blp2 => 20,
        }
    }

    /// Returns the file offset of the palette, or of the JPEG header that all levels share.
    fn header_end(self) -> usize {
        self.mip_table_offset() + 2 * 4 * MAX_MIP_LEVELS
    }
}

/// How the texels are stored.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Jpeg,
    Palette,
    Dxt1,
    Dxt3,
    Dxt5,
    Bgra,
}

impl Encoding {
    /// Interprets the fields of a BLP2 header.
    fn from_blp2(compression: u32, encoding: u8, alpha_type: u8) -> Option<Self> {
        match (encoding, alpha_type) {
            _ if compression == COMPRESSION_JPEG => Some(Self::Jpeg),
            (1, _) => Some(Self::Palette),
            (2, 0) => Some(Self::Dxt1),
            (2, 1) => Some(Self::Dxt3),
            (2, 7) => Some(Self::Dxt5),
            (3 | 4, _) => Some(Self::Bgra),
            _ => None,
        }
    }
}

/// The position of one mip level's data in the file.
#[derive(Clone, Copy, Default)]
struct MipEntry {
    offset: usize,
    size: usize,
}

/// A BLP file and its parsed header.
struct Blp {
    file: Vec<u8>,
    version: Version,
    encoding: Encoding,
    alpha_bits: usize,
    width: usize,
    height: usize,
    mip_table: [MipEntry; MAX_MIP_LEVELS],
}

/// Decodes a BLP file. Its smaller mip levels are read when they are first needed.
pub fn decode(file: Vec<u8>) -> Result<Texture> {
    let blp = Arc::new(Blp::parse(file)?);
    let jpeg_bytes = if blp.encoding == Encoding::Jpeg { size_of::<Rgba>() * blp.width * blp.height } else { 0 };
    let _reservation = Texture::reserve(blp.width, blp.height, jpeg_bytes)?;
    let texture = Texture::from(blp.level(0)?);
    let texture = if blp.is_opaque_dxt1() { texture.known_to_be_opaque() } else { texture };
    Ok(texture.with_stored_mips(move || blp.stored_mips()))
}

/// The header fields that BLP1 and BLP2 store differently.
struct PixelFormat {
    version: Version,
    encoding: Encoding,
    alpha_bits: usize,
}

impl Blp {
    fn parse(file: Vec<u8>) -> Result<Self> {
        let mut reader = Reader::new(&file);
        let magic = reader.array::<4>()?;
        let compression = reader.u32()?;
        let format_offset = reader.offset();
        let format = reader.array::<4>()?;
        let PixelFormat { version, encoding, alpha_bits } = match &magic {
            b"BLP1" => {
                // The game takes any unknown content type for JPEG.
                let encoding = if compression == COMPRESSION_DIRECT { Encoding::Palette } else { Encoding::Jpeg };
                PixelFormat { version: Version::Blp1, encoding, alpha_bits: u32::from_le_bytes(format) as usize }
            }
            b"BLP2" => {
                let [encoding, alpha_bits, alpha_type, _has_mips] = format;
                let Some(encoding) = Encoding::from_blp2(compression, encoding, alpha_type) else {
                    let message = format!("BLP2 encoding {encoding}, format {alpha_type}, is unknown");
                    return Err(reader.at(format_offset).error(message).with_kind(ErrorKind::Unsupported));
                };
                PixelFormat { version: Version::Blp2, encoding, alpha_bits: usize::from(alpha_bits & 0xf) }
            }
            _ => return Err(Error::unsupported(format!("{} textures are not supported", magic.escape_ascii()))),
        };
        let width = reader.u32_as_usize()?;
        let height = reader.u32_as_usize()?;
        Texture::check_size(width, height)?;

        let mut offsets = reader.at(version.mip_table_offset());
        let mut sizes = reader.at(version.mip_table_offset() + 4 * MAX_MIP_LEVELS);
        let mut mip_table = [MipEntry::default(); MAX_MIP_LEVELS];
        for entry in &mut mip_table {
            *entry = MipEntry { offset: offsets.u32_as_usize()?, size: sizes.u32_as_usize()? };
        }
        Ok(Self { file, version, encoding, alpha_bits, width, height, mip_table })
    }

    /// Returns the usable levels below the base level.
    ///
    /// Stored mip levels are often fake or broken. As in other viewers, a BLP1's are used only if all are valid, and a
    /// BLP2's are used up to the first invalid one.
    fn stored_mips(self: &Arc<Self>) -> Vec<MipLevel> {
        let level_count = self.width.max(self.height).ilog2() as usize + 1;
        match self.version {
            Version::Blp1 => {
                let mut pairs = self.mip_table[..level_count].windows(2);
                let are_distinct = pairs.all(|pair| pair[0].offset != pair[1].offset && pair[1].size > 0);
                if !(are_distinct && self.width.is_power_of_two() && self.height.is_power_of_two()) {
                    return Vec::new();
                }
                (1..level_count).map(|level| self.level(level)).collect::<Result<_>>().unwrap_or_default()
            }
            Version::Blp2 => (1..level_count)
                .take_while(|&level| self.mip_table[level].offset != 0)
                .map_while(|level| self.level(level).ok())
                .collect(),
        }
    }

    /// Returns one mip level.
    ///
    /// JPEG is decoded at once, since only that shows whether it is valid. The other encodings need only a check of
    /// their length, and are decoded when they are first needed.
    fn level(self: &Arc<Self>, level: usize) -> Result<MipLevel> {
        let width = (self.width >> level).max(1);
        let height = (self.height >> level).max(1);
        let MipEntry { offset, size } = self.mip_table[level];
        let mut after_header = Reader::new(&self.file).at(self.version.header_end());
        let mut data = Reader::new(&self.file).at(offset);
        let data_bytes = match self.encoding {
            Encoding::Jpeg => {
                let jpeg_header_size = after_header.u32_as_usize()?;
                let jpeg_header = after_header.bytes(jpeg_header_size)?;
                let jpeg_body = data.bytes(size.min(data.rest().len()).max(1))?;
                let max_padding = if level == 0 { MAX_JPEG_PADDING } else { self.width.max(self.height) };
                let decoded = self.decode_jpeg(&[jpeg_header, jpeg_body].concat(), width, height, max_padding);
                return decoded.map_err(|error| error.at(Location::Byte(offset)));
            }
            Encoding::Palette => {
                after_header.skip(PALETTE_BYTES)?;
                width * height + (width * height * self.paletted_alpha_bits()).div_ceil(8)
            }
            Encoding::Dxt1 => BlockFormat::BC1.image_bytes(width, height),
            Encoding::Dxt3 => BlockFormat::BC2.image_bytes(width, height),
            Encoding::Dxt5 => BlockFormat::BC3.image_bytes(width, height),
            Encoding::Bgra => 4 * width * height,
        };
        data.skip(data_bytes)?;
        let blp = Arc::clone(self);
        MipLevel::lazy(width, height, move |texels, stride| {
            blp.decode_texels(&blp.file[offset..][..data_bytes], width, height, texels, stride);
        })
    }

    fn is_opaque_dxt1(&self) -> bool {
        self.encoding == Encoding::Dxt1 && self.alpha_bits == 0
    }

    /// Returns the depth of the alpha values that follow the palette indices. The game takes an invalid one for 0.
    fn paletted_alpha_bits(&self) -> usize {
        if matches!(self.alpha_bits, 1 | 4 | 8) { self.alpha_bits } else { 0 }
    }

    /// Decodes a level that is not JPEG into rows that start `stride` texels apart.
    fn decode_texels(&self, data: &[u8], width: usize, height: usize, texels: &mut [Rgba], stride: usize) {
        match self.encoding {
            Encoding::Dxt1 => BlockFormat::BC1.decode(data, width, texels, stride),
            Encoding::Dxt3 => BlockFormat::BC2.decode(data, width, texels, stride),
            Encoding::Dxt5 => BlockFormat::BC3.decode(data, width, texels, stride),
            Encoding::Palette => self.decode_paletted(data, width, height, texels, stride),
            Encoding::Bgra | Encoding::Jpeg => {
                for (row, stored_row) in texels.chunks_exact_mut(stride).zip(data.as_chunks().0.chunks_exact(width)) {
                    for (texel, &[b, g, r, a]) in row.iter_mut().zip(stored_row) {
                        *texel = [r, g, b, a];
                    }
                }
            }
        }
        if self.is_opaque_dxt1() {
            for texel in texels {
                texel[3] = 255;
            }
        }
    }

    /// Decodes one palette index for each texel, followed by the alpha values, which are packed low bits first.
    fn decode_paletted(&self, data: &[u8], width: usize, height: usize, texels: &mut [Rgba], stride: usize) {
        let palette = self.file[self.version.header_end()..][..PALETTE_BYTES].as_chunks::<4>().0;
        let alphas = &data[width * height..];
        let bits = self.paletted_alpha_bits();
        let max_alpha = (1u32 << bits) - 1;
        for (y, (row, indices)) in texels.chunks_exact_mut(stride).zip(data.chunks_exact(width)).enumerate() {
            for ((texel, &index), i) in row.iter_mut().zip(indices).zip(y * width..) {
                let [b, g, r, _] = palette[usize::from(index)];
                let alpha = match bits {
                    0 => 255,
                    8 => alphas[i],
                    _ => {
                        let stored = u32::from(alphas[i * bits / 8]) >> (i * bits % 8) & max_alpha;
                        (stored * (255 / max_alpha)) as u8
                    }
                };
                *texel = [r, g, b, alpha];
            }
        }
    }

    /// Decodes a JPEG level. The stream may be up to `max_padding` texels wider or taller than the level, and is cropped.
    fn decode_jpeg(&self, stream: &[u8], width: usize, height: usize, max_padding: usize) -> Result<MipLevel> {
        let damaged = |error| Error::malformed(format!("its JPEG data is damaged: {error}"));
        let mut decoder = JpegDecoder::new(Cursor::new(stream));
        decoder.decode_headers().map_err(damaged)?;
        let colour_space = decoder.input_colorspace().unwrap_or(ColorSpace::CMYK);
        let components = colour_space.num_components();
        let (stored_width, stored_height) = decoder.dimensions().unwrap_or_default();
        let fits = |stored: usize, expected: usize| (expected..=expected + max_padding).contains(&stored);
        if !fits(stored_width, width) || !fits(stored_height, height) || components < 3 {
            return Err(Error::malformed(format!(
                "its JPEG data is {stored_width}x{stored_height} with {components} components, not {width}x{height} with 4"
            )));
        }

        // Asking for the colour space that the data claims to have leaves the components unconverted.
        decoder.set_options(decoder.options().jpeg_set_out_colorspace(colour_space));
        let samples = decoder.decode().map_err(damaged)?;
        // The game uses a model texture's alpha even if the header declares none. An alpha of 0 everywhere is only padding.
        let is_padding = self.alpha_bits == 0 && samples.as_chunks::<4>().0.iter().all(|&[.., alpha]| alpha == 0);
        let forced_alpha = if is_padding { 255 } else { 0 };
        let fill_row = |y: usize, row: &mut [Rgba]| {
            let stored = samples.get(y * stored_width * components..).unwrap_or_default();
            if components == 3 {
                for (texel, &[b, g, r]) in row.iter_mut().zip(stored.as_chunks().0) {
                    *texel = [r, g, b, 255];
                }
            } else {
                for (texel, &[b, g, r, a]) in row.iter_mut().zip(stored.as_chunks().0) {
                    *texel = [r, g, b, a | forced_alpha];
                }
            }
        };
        Texture::from_rows(width, height, fill_row).map(Texture::into_base)
    }
}
