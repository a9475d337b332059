//! Decodes a still or animated picture into frames, for comparing with rendered ones.

use std::io::Cursor;
use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageError, ImageFormat, Limits, RgbaImage};

use super::image::{decode_pixels, image_error};
use super::read_file;
use crate::scene::{Error, Frame, Result, Size, limits, memory};

/// The frames of a picture file. There is always at least one.
pub struct ImageSequence {
    pub frames: Vec<Frame>,
    /// The duration of each frame in milliseconds. It is empty for a still picture.
    pub durations: Vec<u32>,
}

impl ImageSequence {
    /// Reads a picture from the disk.
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    pub fn decode(file: &[u8]) -> Result<Self> {
        if let Some(animation) = open_animation(file).map_err(image_error)? {
            return Self::from_animation(animation);
        }
        let pixels = decode_pixels(file, Size::new)?;
        Ok(Self { frames: vec![to_frame(&pixels)?], durations: Vec::new() })
    }

    fn from_animation(animation: Frames<'_>) -> Result<Self> {
        let mut frames = Vec::new();
        let mut durations = Vec::new();
        for frame in animation {
            let frame = frame.map_err(image_error)?;
            let (numerator, denominator) = frame.delay().numer_denom_ms();
            durations.push(numerator / denominator.max(1));
            frames.push(to_frame(frame.buffer())?);
            limits::ANIMATION_PIXELS.check(frames.len() * frames[0].size.pixels())?;
        }
        if frames.is_empty() {
            return Err(Error::malformed("the animation has no frames"));
        }
        Ok(Self { frames, durations })
    }

    pub fn size(&self) -> Size {
        self.frames[0].size
    }

    /// Describes the dimensions, as in `64x64` or `36 frames of 64x64`.
    pub fn dimensions(&self) -> String {
        match self.frames.len() {
            1 => self.size().to_string(),
            count => format!("{count} frames of {}", self.size()),
        }
    }
}

fn to_frame(pixels: &RgbaImage) -> Result<Frame> {
    let size = Size::new(pixels.width() as usize, pixels.height() as usize)?;
    let _reservation = memory::reserve(pixels.len(), format_args!("a picture of {size}"))?;
    Ok(Frame::from_colour(size, pixels.as_chunks().0.to_vec()))
}

fn with_size_limit<D: ImageDecoder>(mut decoder: D) -> Result<D, ImageError> {
    let mut size_limit = Limits::no_limits();
    size_limit.max_image_width = Some(limits::PICTURE_SIDE.max as u32);
    size_limit.max_image_height = Some(limits::PICTURE_SIDE.max as u32);
    decoder.set_limits(size_limit)?;
    Ok(decoder)
}

/// Returns the frames of an animated file, or `None` for a still picture.
fn open_animation(file: &[u8]) -> Result<Option<Frames<'_>>, ImageError> {
    let reader = Cursor::new(file);
    match image::guess_format(file) {
        Ok(ImageFormat::Gif) => Ok(Some(with_size_limit(GifDecoder::new(reader)?)?.into_frames())),
        Ok(ImageFormat::WebP) => {
            let decoder = with_size_limit(WebPDecoder::new(reader)?)?;
            Ok(decoder.has_animation().then(|| decoder.into_frames()))
        }
        Ok(ImageFormat::Png) => {
            let decoder = with_size_limit(PngDecoder::new(reader)?)?;
            Ok(if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None })
        }
        _ => Ok(None),
    }
}
