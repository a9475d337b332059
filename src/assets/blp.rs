//! Blizzard's BLP textures. Version 1 holds JPEG whose four components are blue, green, red and alpha, or a
//! palette. Version 2 holds a palette, DXT blocks or plain texels.

use std::io::Cursor;
use std::sync::Arc;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;

use super::dds::blocks;
use super::reader::Reader;
use crate::scene::{Error, Location, MipLevel, Result, Rgba, Texture};

pub const SIGNATURE: &[u8] = b"BLP";
const LEVELS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Jpeg,
    Palette,
    Dxt1,
    Dxt3,
    Dxt5,
    Bgra,
}

struct Blp {
    file: Vec<u8>,
    is_second_version: bool,
    encoding: Encoding,
    alpha_bits: usize,
    size: [usize; 2],
    /// Each level's offset and length.
    levels: [[usize; 2]; LEVELS],
}

/// Stored mips are often fake or broken. As in the viewers, version 1 has none unless all are sound, and
/// version 2 has those before the first that is not.
pub fn decode(file: Vec<u8>) -> Result<Texture> {
    let blp = Arc::new(Blp::parse(file)?);
    Ok(Texture::from(blp.level(0)?).with_stored_mips(move || {
        let count = blp.size.iter().max().map_or(0, |side| side.ilog2() as usize) + 1;
        if blp.is_second_version {
            return (1..count).map_while(|level| blp.level(level).ok().filter(|_| blp.levels[level][0] != 0)).collect();
        }
        let stored = &blp.levels[..count];
        let distinct = stored.windows(2).all(|pair| pair[0][0] != pair[1][0] && pair[1][1] > 0);
        let sound = distinct && blp.size.iter().all(|side| side.is_power_of_two());
        if !sound {
            return Vec::new();
        }
        (1..count).map(|level| blp.level(level)).collect::<Result<_>>().unwrap_or_default()
    }))
}

impl Blp {
    fn parse(file: Vec<u8>) -> Result<Self> {
        let mut reader = Reader::new(&file);
        let (is_second_version, (encoding, alpha_bits)) = match (&reader.array::<4>()?, reader.u32()?, reader.array()?)
        {
            (b"BLP1", kind, bits) => {
                (false, (if kind == 0 { Encoding::Jpeg } else { Encoding::Palette }, u32::from_le_bytes(bits)))
            }
            (b"BLP2", kind, [encoding, bits, format, _]) => {
                let encoding = match (kind, encoding, format) {
                    (0, ..) => Encoding::Jpeg,
                    (_, 1, _) => Encoding::Palette,
                    (_, 2, 0) => Encoding::Dxt1,
                    (_, 2, 1) => Encoding::Dxt3,
                    (_, 2, 7) => Encoding::Dxt5,
                    (_, 3 | 4, _) => Encoding::Bgra,
                    _ => {
                        return Err(reader
                            .at(8)
                            .error(format!("BLP2 encoding {encoding}, format {format}, is unknown")));
                    }
                };
                (true, (encoding, (bits & 15).into()))
            }
            (version, ..) => {
                return Err(Error::malformed(format!("{} textures are not supported", version.escape_ascii())));
            }
        };
        let alpha_bits = alpha_bits as usize;
        let size = [reader.size()?, reader.size()?];
        let table = if is_second_version { 20 } else { 28 };
        Texture::check_size(size[0], size[1])?;
        let mut levels = [[0; 2]; LEVELS];
        for (i, level) in levels.iter_mut().enumerate() {
            *level = [reader.at(table + 4 * i).size()?, reader.at(table + 4 * (LEVELS + i)).size()?];
        }
        Ok(Self { file, is_second_version, encoding, alpha_bits, size, levels })
    }

    /// Only JPEG must be decoded to be known sound. The rest waits until a picture needs it.
    fn level(self: &Arc<Self>, level: usize) -> Result<MipLevel> {
        let [width, height] = self.size.map(|side| (side >> level).max(1));
        let [offset, length] = self.levels[level];
        let file = Reader::new(&self.file);
        let mut shared = file.at(self.shared_start());
        let mut data = file.at(offset);
        let bytes = match self.encoding {
            Encoding::Jpeg => {
                let header_length = shared.size()?;
                let stream = [shared.bytes(header_length)?, data.bytes(length.min(data.rest().len()).max(1))?].concat();
                return self
                    .jpeg(&stream, [width, height], level > 0)
                    .map_err(|error| error.at(Location::Byte(offset)));
            }
            Encoding::Palette => {
                shared.bytes(1024).map(|_| width * height + (width * height * self.palette_alpha_bits()).div_ceil(8))?
            }
            Encoding::Dxt1 => 8 * width.div_ceil(4) * height.div_ceil(4),
            Encoding::Dxt3 | Encoding::Dxt5 => 16 * width.div_ceil(4) * height.div_ceil(4),
            Encoding::Bgra => 4 * width * height,
        };
        let blp = data.bytes(bytes).map(|_| Arc::clone(self))?;
        MipLevel::lazy(width, height, move |texels, stride| {
            blp.unpack(&blp.file[offset..][..bytes], [width, height], texels, stride)
        })
    }

    /// Of the palette, or of the header that all JPEG levels share.
    fn shared_start(&self) -> usize {
        if self.is_second_version { 148 } else { 156 }
    }

    fn palette_alpha_bits(&self) -> usize {
        if matches!(self.alpha_bits, 0 | 1 | 4) { self.alpha_bits } else { 8 }
    }

    fn unpack(&self, data: &[u8], [width, height]: [usize; 2], texels: &mut [Rgba], stride: usize) {
        match self.encoding {
            Encoding::Dxt1 => blocks(data, width, 8, bcdec_rs::bc1, texels, stride),
            Encoding::Dxt3 => blocks(data, width, 16, bcdec_rs::bc2, texels, stride),
            Encoding::Dxt5 => blocks(data, width, 16, bcdec_rs::bc3, texels, stride),
            Encoding::Palette => {
                let palette = self.file[self.shared_start()..][..1024].as_chunks::<4>().0;
                let bits = self.palette_alpha_bits();
                let alphas = &data[width * height..];
                let most = (1u32 << bits) - 1;
                for (y, (row, indices)) in texels.chunks_exact_mut(stride).zip(data.chunks_exact(width)).enumerate() {
                    for ((texel, &index), i) in row.iter_mut().zip(indices).zip(y * width..) {
                        let [b, g, r, _] = palette[usize::from(index)];
                        let alpha = match bits {
                            0 => 255,
                            8 => alphas[i],
                            _ => ((u32::from(alphas[i * bits / 8]) >> (i * bits % 8) & most) * (255 / most)) as u8,
                        };
                        *texel = [r, g, b, alpha];
                    }
                }
            }
            Encoding::Bgra | Encoding::Jpeg => {
                for (row, stored) in texels.chunks_exact_mut(stride).zip(data.as_chunks().0.chunks_exact(width)) {
                    row.iter_mut().zip(stored).for_each(|(texel, &[b, g, r, a])| *texel = [r, g, b, a]);
                }
            }
        }
        if self.encoding == Encoding::Dxt1 && self.alpha_bits == 0 {
            texels.iter_mut().for_each(|texel| texel[3] = 255);
        }
    }

    fn jpeg(&self, stream: &[u8], [width, height]: [usize; 2], is_mip: bool) -> Result<MipLevel> {
        let failed = |error| Error::malformed(format!("its JPEG data is damaged: {error}"));
        let mut decoder = JpegDecoder::new(Cursor::new(stream));
        decoder.decode_headers().map_err(failed)?;
        // Asking for the colour space that the data claims to have leaves the components untouched.
        let space = decoder.input_colorspace().unwrap_or(ColorSpace::CMYK);
        let (stored_width, stored_height) = decoder.dimensions().unwrap_or_default();
        let components = space.num_components();
        let slack = if is_mip { self.size[0].max(self.size[1]) } else { 16 };
        if !(width..=width + slack).contains(&stored_width)
            || !(height..=height + slack).contains(&stored_height)
            || components < 3
        {
            return Err(Error::malformed(format!(
                "its JPEG data is {stored_width}x{stored_height} with {components} components, not {width}x{height} with 4"
            )));
        }
        decoder.set_options(decoder.options().jpeg_set_out_colorspace(space));
        let samples = decoder.decode().map_err(failed)?;
        let opaque = if self.alpha_bits == 0 { 255 } else { 0 };
        let fill = |y: usize, row: &mut [Rgba]| {
            let stored = samples.get(y * stored_width * components..).unwrap_or_default();
            match components {
                3 => row.iter_mut().zip(stored.as_chunks().0).for_each(|(texel, &[b, g, r])| *texel = [r, g, b, 255]),
                _ => row
                    .iter_mut()
                    .zip(stored.as_chunks().0)
                    .for_each(|(texel, &[b, g, r, a])| *texel = [r, g, b, a | opaque]),
            }
        };
        Texture::from_rows(width, height, fill).map(Texture::into_base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two texels, and a mip of one at `mip`.
    fn paletted(alpha_bits: u32, alphas: &[u8], mip: u32) -> Texture {
        let mut header = [0u32; 39 + 256];
        header[..7].copy_from_slice(&[u32::from_le_bytes(*b"BLP1"), 1, alpha_bits, 2, 1, 4, 1]);
        header[7] = 1182;
        header[8] = mip;
        header[23] = 9;
        header[24] = 2;
        header[40] = 0x0010_2030;
        decode([bytemuck::cast_slice(&header), &[1, 255, 1, 0], alphas].concat()).unwrap()
    }

    #[test]
    fn every_depth_of_alpha_is_read_low_bits_first() {
        for (bits, alphas, expected) in
            [(0, &[][..], [255, 255]), (1, &[0b10], [0, 255]), (4, &[0xf1], [17, 255]), (8, &[7, 9], [7, 9])]
        {
            assert_eq!(paletted(bits, alphas, 1180).base().row(0), [[16, 32, 48, expected[0]], [0, 0, 0, expected[1]]]);
        }
    }

    #[test]
    fn stored_mips_are_used_only_when_they_are_sound() {
        assert_eq!(paletted(0, &[], 1180).mips()[0].row(0), [[16, 32, 48, 255]]);
        assert!(paletted(0, &[], 1182).mips().is_empty() && paletted(0, &[], 9999).mips().is_empty());
    }
}
