//! Encodes one frame.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageError};

use super::{mark, png, quantise};
use crate::scene::{Error, Frame, Result, Size, memory};
use crate::shot::option_table::Choice;

const JPEG_QUALITY: u8 = 90;

/// A file format for still pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// PNG with full colour and alpha.
    #[default]
    Png,
    /// PNG with a palette: the game's own if it drew the picture, or else one chosen for the picture.
    IndexedPng,
    /// Lossless WebP.
    WebP,
    /// JPEG. It has no alpha, so the picture is composited over white.
    Jpeg,
}

impl Choice for ImageFormat {
    const NOUN: &str = "image format";
    const CHOICES: &[(&str, Self)] = &[
        ("png", Self::Png),
        ("png8", Self::IndexedPng),
        ("webp", Self::WebP),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
    ];
}

impl ImageFormat {
    pub(crate) fn extension(self) -> &'static str {
        if self == Self::IndexedPng { Self::Png.name() } else { self.name() }
    }
}

/// Returns the bytes of a picture file.
pub fn encode(frame: &Frame, format: ImageFormat) -> Result<Vec<u8>> {
    // Every encoder but that of PNG converts or copies the pixels first.
    let copies = if format == ImageFormat::Png { 1 } else { 2 };
    let what = format_args!("encoding a picture of {}", frame.size);
    let _reservation = memory::reserve(copies * size_of_val(&frame.colour[..]), what)?;
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Png => return png::encode_rgba(frame),
        ImageFormat::IndexedPng => return png::encode_indexed(&quantise::to_indexed(frame)?, frame.size),
        ImageFormat::WebP => {
            let encoder = with_mark(WebPEncoder::new_lossless(&mut bytes))?;
            write_image(encoder, frame.colour.as_flattened(), frame.size, ExtendedColorType::Rgba8)?;
        }
        ImageFormat::Jpeg => {
            let encoder = with_mark(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
            write_image(encoder, &rgb_over_white(frame), frame.size, ExtendedColorType::Rgb8)?;
        }
    }
    Ok(bytes)
}

/// Returns a WebP file whose only chunk is the image.
pub(super) fn encode_simple_webp(frame: &Frame) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder = WebPEncoder::new_lossless(&mut bytes);
    write_image(encoder, frame.colour.as_flattened(), frame.size, ExtendedColorType::Rgba8)?;
    Ok(bytes)
}

fn with_mark<E: ImageEncoder>(mut encoder: E) -> Result<E> {
    encoder.set_exif_metadata(mark::EXIF.to_vec()).map_err(Error::internal)?;
    Ok(encoder)
}

fn write_image(encoder: impl ImageEncoder, pixels: &[u8], size: Size, layout: ExtendedColorType) -> Result<()> {
    let failed =
        |error: ImageError| Error::unsupported(format!("cannot encode the picture: {error}")).with_source(error);
    encoder.write_image(pixels, size.width() as u32, size.height() as u32, layout).map_err(failed)
}

fn rgb_over_white(frame: &Frame) -> Vec<u8> {
    let composite = |channel: u8, alpha: u8| 255 - ((u32::from(255 - channel) * u32::from(alpha) + 127) / 255) as u8;
    frame.colour.iter().flat_map(|&[r, g, b, alpha]| [r, g, b].map(|channel| composite(channel, alpha))).collect()
}
