//! Encodes one frame.

use std::path::Path;
use std::str::FromStr;

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;

use super::PngRows;
use crate::common::spelling::choose;
use crate::scene::{Error, Frame, Indexed, Result};

const JPEG_QUALITY: u8 = 90;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ImageFormat {
    #[default]
    Png,
    /// With the frame's own palette, or else one chosen for it.
    IndexedPng,
    /// Lossless.
    WebP,
    Jpeg,
}

impl ImageFormat {
    const NAMES: [(&str, Self); 5] = [
        ("png", Self::Png),
        ("png8", Self::IndexedPng),
        ("webp", Self::WebP),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png | Self::IndexedPng => "png",
            Self::WebP => "webp",
            Self::Jpeg => "jpg",
        }
    }
}

/// Whether a path ends like any kind of picture, written by polykiln or not.
pub fn names_a_picture(path: &Path) -> bool {
    path.extension().is_some_and(|extension| image::ImageFormat::from_extension(extension).is_some())
}

impl FromStr for ImageFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("image format", name, &Self::NAMES)
    }
}

pub(super) fn encoding_failed(error: impl std::fmt::Display) -> Error {
    Error::invalid_option(format!("cannot encode the picture: {error}"))
}

pub fn encode(frame: &Frame, format: ImageFormat) -> Result<Vec<u8>> {
    let width = frame.size.width() as u32;
    let height = frame.size.height() as u32;
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Png => bytes = PngRows::of(frame)?.into_file()?,
        ImageFormat::IndexedPng => {
            let Indexed { palette, indices } = super::quantise::indexed(frame)?;
            let mut encoder = png::Encoder::new(&mut bytes, width, height);
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(Vec::from_iter(palette.iter().flat_map(|&[r, g, b, _]| [r, g, b])));
            encoder.set_trns(Vec::from_iter(palette.iter().map(|colour| colour[3])));
            encoder.set_compression(png::Compression::Fast);
            let written = encoder.write_header().and_then(|mut writer| {
                writer.write_image_data(&indices)?;
                writer.finish()
            });
            written.map_err(encoding_failed)?;
        }
        ImageFormat::WebP => WebPEncoder::new_lossless(&mut bytes)
            .encode(frame.colour.as_flattened(), width, height, ExtendedColorType::Rgba8)
            .map_err(encoding_failed)?,
        ImageFormat::Jpeg => JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)
            .encode(&over_white(frame), width, height, ExtendedColorType::Rgb8)
            .map_err(encoding_failed)?,
    }
    Ok(bytes)
}

/// JPEG has no alpha.
fn over_white(frame: &Frame) -> Vec<u8> {
    let flatten = |channel: u8, alpha: u8| 255 - ((u32::from(255 - channel) * u32::from(alpha) + 127) / 255) as u8;
    frame.colour.iter().flat_map(|&[r, g, b, alpha]| [r, g, b].map(|channel| flatten(channel, alpha))).collect()
}
