//! Uncompressed BMP.

use image::ExtendedColorType;
use image::codecs::bmp::BmpEncoder;

use crate::output::quantise::rgb_bytes;
use crate::output::{encoding_error, mark};
use crate::scene::{Frame, Result};

pub fn encode(frame: &Frame) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = BmpEncoder::new(&mut file);
    let width = frame.size.width() as u32;
    let height = frame.size.height() as u32;
    let encoded = if frame.is_opaque() {
        encoder.encode(&rgb_bytes(&frame.colour), width, height, ExtendedColorType::Rgb8)
    } else {
        encoder.encode(frame.colour.as_flattened(), width, height, ExtendedColorType::Rgba8)
    };
    encoded.map_err(encoding_error)?;
    mark::BMP.write(&mut file);
    Ok(file)
}
