//! WebP encoding, lossless and lossy.

use image_webp::{ColorType, EncoderParams, WebPEncoder};

use super::encoding_error;
use super::quantise::rgb_bytes;
use crate::common::resample::mip_chain;
use crate::scene::{Frame, Result, Rgba};

/// Returns a WebP file, which is lossy if it has a quality. Its alpha is always exact.
pub fn encode(frame: &Frame, quality: Option<u8>, exif: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.to_vec());
    let width = frame.size.width() as u32;
    let height = frame.size.height() as u32;
    let encoded = match quality {
        None => encoder.encode(frame.colour.as_flattened(), width, height, ColorType::Rgba8),
        Some(quality) => {
            let mut params = EncoderParams::default();
            params.use_lossy = true;
            params.lossy_quality = quality;
            encoder.set_params(params);
            if frame.is_opaque() {
                encoder.encode(&rgb_bytes(&frame.colour), width, height, ColorType::Rgb8)
            } else {
                encoder.encode(with_colours_spread(frame).as_flattened(), width, height, ColorType::Rgba8)
            }
        }
    };
    encoded.map_err(encoding_error)?;
    Ok(file)
}

/// Gives each transparent pixel the colour of what is near it.
///
/// A black one would cost bits, and would darken the edge of the model, with which it shares its chroma.
fn with_colours_spread(frame: &Frame) -> Vec<Rgba> {
    let fill_from = |coarse: Frame, mut fine: Frame| {
        let width = fine.size.width();
        for (index, pixel) in fine.colour.iter_mut().enumerate().filter(|(_, pixel)| pixel[3] == 0) {
            let x = (index % width / 2).min(coarse.size.width() - 1);
            let y = (index / width / 2).min(coarse.size.height() - 1);
            let [r, g, b, _] = coarse.colour[y * coarse.size.width() + x];
            *pixel = [r, g, b, 0];
        }
        fine
    };
    mip_chain(frame).into_iter().rev().reduce(fill_from).map(|frame| frame.colour).unwrap_or_default()
}
