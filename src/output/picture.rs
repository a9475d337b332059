//! Encodes one frame.

use std::io::Write;

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::games::{self, blp};
use super::{encoding_error, mark, png, quantise, webp, write_error};
use crate::scene::{Error, Frame, Result, Rgba, WHITE, memory, over};
use crate::shot::option_table::Choice;

const DEFAULT_JPEG_QUALITY: u8 = 90;

/// A file format for still pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// PNG with full colour and alpha.
    #[default]
    Png,
    /// PNG with a palette: the game's own if it drew the picture, or else one chosen for the picture.
    IndexedPng,
    /// WebP. It is lossless unless it is given a quality.
    WebP,
    /// JPEG. It has no alpha, so the picture is composited over white.
    Jpeg,
    /// Uncompressed TGA, of 24 bits or, with alpha, 32.
    Tga,
    /// Uncompressed BMP, of 24 bits or, with alpha, 32.
    Bmp,
    /// PCX with 256 colours: Total Annihilation's for one of its models. The picture is composited over white.
    Pcx,
    /// DDS with all its mip levels, in DXT1 or, with alpha, DXT5.
    Dds,
    /// Warcraft III's BLP1, with a palette and all its mip levels.
    Blp1,
    /// World of Warcraft's BLP2, with a palette and all its mip levels.
    Blp2,
    /// Total Annihilation's GAF, with one frame in that game's palette.
    Gaf,
}

impl Choice for ImageFormat {
    const NOUN: &str = "image format";
    const CHOICES: &[(&str, Self)] = &[
        ("png", Self::Png),
        ("png8", Self::IndexedPng),
        ("webp", Self::WebP),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
        ("tga", Self::Tga),
        ("bmp", Self::Bmp),
        ("pcx", Self::Pcx),
        ("dds", Self::Dds),
        ("blp", Self::Blp1),
        ("blp1", Self::Blp1),
        ("blp2", Self::Blp2),
        ("gaf", Self::Gaf),
    ];
}

impl ImageFormat {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::IndexedPng => Self::Png.name(),
            Self::Blp2 => Self::Blp1.name(),
            _ => self.name(),
        }
    }
}

/// A format, and what some formats need besides the pixels.
#[derive(Clone, Copy, Default)]
pub struct Encoding<'a> {
    pub format: ImageFormat,
    /// From 1 to 100, for JPEG and WebP.
    pub quality: Option<u8>,
    /// Total Annihilation's palette, for PCX and GAF.
    pub palette: Option<&'a [Rgba]>,
    /// The name of a GAF's entry.
    pub name: &'a str,
}

/// Returns the bytes of a picture file, with a format's defaults.
pub fn encode(frame: &Frame, format: ImageFormat) -> Result<Vec<u8>> {
    Encoding { format, ..Encoding::default() }.encode(frame)
}

impl Encoding<'_> {
    /// Writes a picture file. A large PNG is written while it is compressed.
    pub fn write(&self, frame: &Frame, out: &mut dyn Write) -> Result<()> {
        match self.format {
            ImageFormat::Png => png::write_rgba(frame, out),
            _ => out.write_all(&self.encode(frame)?).map_err(write_error),
        }
    }

    /// Returns the bytes of a picture file.
    pub fn encode(&self, frame: &Frame) -> Result<Vec<u8>> {
        // The other encoders convert the pixels, or make mip levels, before they fill a file that may be as large.
        let copies = if self.format == ImageFormat::Png { 1 } else { 3 };
        let what = format_args!("encoding a picture of {}", frame.size);
        let _reservation = memory::reserve(copies * size_of_val(&frame.colour[..]), what)?;
        match self.format {
            ImageFormat::Png => png::encode_rgba(frame),
            ImageFormat::IndexedPng => png::encode_indexed(&quantise::to_indexed(frame)?, frame.size),
            ImageFormat::WebP => webp::encode(frame, self.quality, mark::EXIF),
            ImageFormat::Jpeg => encode_jpeg(&over_white(frame), self.quality.unwrap_or(DEFAULT_JPEG_QUALITY)),
            ImageFormat::Tga => Ok(games::tga::encode(frame)),
            ImageFormat::Bmp => games::bmp::encode(frame),
            ImageFormat::Pcx => games::pcx::encode(&over_white(frame), self.palette),
            ImageFormat::Dds => Ok(games::dds::encode(frame)),
            ImageFormat::Blp1 => blp::encode(frame, blp::Version::Blp1),
            ImageFormat::Blp2 => blp::encode(frame, blp::Version::Blp2),
            ImageFormat::Gaf => {
                let no_palette =
                    || Error::unsupported("a GAF has no palette of its own, and this picture's game has none");
                Ok(games::gaf::encode(self.name, std::slice::from_ref(frame), self.palette.ok_or_else(no_palette)?))
            }
        }
    }
}

fn encode_jpeg(frame: &Frame, quality: u8) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, quality);
    encoder.set_exif_metadata(mark::EXIF.to_vec()).map_err(Error::internal)?;
    let pixels = quantise::rgb_bytes(&frame.colour);
    let size = frame.size;
    encoder
        .write_image(&pixels, size.width() as u32, size.height() as u32, ExtendedColorType::Rgb8)
        .map_err(encoding_error)?;
    Ok(file)
}

fn over_white(frame: &Frame) -> Frame {
    Frame::from_colour(frame.size, frame.colour.iter().map(|&pixel| over(pixel, WHITE)).collect())
}
