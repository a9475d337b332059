//! WebP encoding, lossless and lossy.

use std::borrow::Cow;
use std::ops::Range;

use image_webp::{ColorType, EncoderParams, WebPEncoder};

use super::encoding_error;
use super::quantise::rgb_bytes;
use crate::common::resample::mip_chain;
use crate::scene::{Error, Frame, Result, Rgba, Size};

const RIFF_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
const MACROBLOCK_SIDE: usize = 16;

/// Returns a WebP file, which is lossy if it has a quality. Its alpha is always exact.
pub fn encode(frame: &Frame, quality: Option<u8>, exif: &[u8]) -> Result<Vec<u8>> {
    let Some(quality) = quality else {
        return write(frame.colour.as_flattened(), frame.size, ColorType::Rgba8, None, exif);
    };
    let is_opaque = frame.is_opaque();
    let colours = if is_opaque { Cow::Borrowed(&frame.colour) } else { Cow::Owned(with_colours_spread(frame)) };
    let mut file = if is_opaque {
        write(&rgb_bytes(&colours), frame.size, ColorType::Rgb8, Some(quality), exif)?
    } else {
        write(colours.as_flattened(), frame.size, ColorType::Rgba8, Some(quality), exif)?
    };
    if [frame.size.width(), frame.size.height()].iter().any(|side| side % MACROBLOCK_SIDE != 0) {
        file.splice(colour_chunk(&file)?, padded_colour_chunk(&colours, frame.size, quality)?);
        let riff_len = (file.len() - CHUNK_HEADER_BYTES) as u32;
        file[4..8].copy_from_slice(&riff_len.to_le_bytes());
    }
    Ok(file)
}

fn write(pixels: &[u8], size: Size, colour_type: ColorType, quality: Option<u8>, exif: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.to_vec());
    if let Some(quality) = quality {
        let mut params = EncoderParams::default();
        params.use_lossy = true;
        params.lossy_quality = quality;
        encoder.set_params(params);
    }
    encoder.encode(pixels, size.width() as u32, size.height() as u32, colour_type).map_err(encoding_error)?;
    Ok(file)
}

/// Returns a `VP8 ` chunk whose macroblocks are filled out with copies of the picture's edge.
///
/// image-webp 0.2.5 fills them, and the last row or column of an odd size, with green, which shows.
fn padded_colour_chunk(colours: &[Rgba], size: Size, quality: u8) -> Result<Vec<u8>> {
    /// The offset of the width and height in the chunk, after the frame tag and the start code.
    const SIZE_OFFSET: usize = CHUNK_HEADER_BYTES + 6;
    let [width, height] = [size.width(), size.height()];
    let padded = Size::new(width.next_multiple_of(MACROBLOCK_SIDE), height.next_multiple_of(MACROBLOCK_SIDE))?;
    let nearest = |index: usize| {
        colours[(index / padded.width()).min(height - 1) * width + (index % padded.width()).min(width - 1)]
    };
    let pixels = rgb_bytes(&Vec::from_iter((0..padded.pixels()).map(nearest)));
    let file = write(&pixels, padded, ColorType::Rgb8, Some(quality), &[])?;
    let mut chunk = file[colour_chunk(&file)?].to_vec();
    chunk[SIZE_OFFSET..][..4].copy_from_slice(&((height << 16 | width) as u32).to_le_bytes());
    Ok(chunk)
}

/// Returns the place of a lossy file's `VP8 ` chunk.
fn colour_chunk(file: &[u8]) -> Result<Range<usize>> {
    let mut start = RIFF_HEADER_BYTES;
    while let Some([tag, length, ..]) = file.get(start..).map(|rest| rest.as_chunks::<4>().0) {
        let end = start + CHUNK_HEADER_BYTES + (u32::from_le_bytes(*length) as usize).next_multiple_of(2);
        if tag == b"VP8 " {
            return Ok(start..end);
        }
        start = end;
    }
    Err(Error::internal("a lossy WebP has no colour"))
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
