//! Encodes one frame.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;

use super::{png, quantise};
use crate::scene::{Error, Frame, Result};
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
    let width = frame.size.width() as u32;
    let height = frame.size.height() as u32;
    let mut bytes = Vec::new();
    let encoded = match format {
        ImageFormat::Png => return png::encode_rgba(frame),
        ImageFormat::IndexedPng => return png::encode_indexed(&quantise::to_indexed(frame)?, frame.size),
        ImageFormat::WebP => {
            let encoder = WebPEncoder::new_lossless(&mut bytes);
            encoder.encode(frame.colour.as_flattened(), width, height, ExtendedColorType::Rgba8)
        }
        ImageFormat::Jpeg => {
            let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
            encoder.encode(&rgb_over_white(frame), width, height, ExtendedColorType::Rgb8)
        }
    };
    encoded.map_err(|error| Error::unsupported(format!("cannot encode the picture: {error}")).with_source(error))?;
    Ok(bytes)
}

fn rgb_over_white(frame: &Frame) -> Vec<u8> {
    let composite = |channel: u8, alpha: u8| 255 - ((u32::from(255 - channel) * u32::from(alpha) + 127) / 255) as u8;
    frame.colour.iter().flat_map(|&[r, g, b, alpha]| [r, g, b].map(|channel| composite(channel, alpha))).collect()
}
