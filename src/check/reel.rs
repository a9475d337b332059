//! A picture file as frames.

use std::io::Cursor;
use std::path::Path;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::{AnimationDecoder, Frames, ImageDecoder, ImageError, ImageFormat, Limits, RgbaImage};

use crate::assets::image::decode_pixels;
use crate::assets::{has_extension, read_file};
use crate::scene::{Error, Frame, Result, Size, limits};

/// One frame for a still, and several for an animation. Never none.
pub struct Reel {
    pub frames: Vec<Frame>,
    /// How long each frame of an animation shows.
    pub milliseconds: Vec<u32>,
}

impl Reel {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&read_file(path)?).map_err(|error| error.in_file(path))
    }

    pub fn decode(file: &[u8]) -> Result<Self> {
        if file.starts_with(b"version https://git-lfs") {
            return Err(Error::invalid_option("this is a Git LFS pointer, not the picture: run `git lfs pull`"));
        }
        if let Some(animation) = animation(file).map_err(undecodable)? {
            return Self::of_animation(animation);
        }
        let pixels = decode_pixels(file, Size::new)?;
        Ok(Self { frames: vec![frame_of(&pixels)?], milliseconds: Vec::new() })
    }

    fn of_animation(animation: Frames<'_>) -> Result<Self> {
        let mut frames = Vec::new();
        let mut milliseconds = Vec::new();
        for frame in animation {
            let frame = frame.map_err(undecodable)?;
            let (numerator, denominator) = frame.delay().numer_denom_ms();
            milliseconds.push(numerator / denominator.max(1));
            frames.push(frame_of(frame.buffer())?);
            limits::COMPARED_PIXELS.check(frames.len() * frames[0].size.pixels())?;
        }
        if frames.is_empty() {
            Err(Error::invalid_option("the animation has no frames"))
        } else {
            Ok(Self { frames, milliseconds })
        }
    }

    pub fn size(&self) -> Size {
        self.frames[0].size
    }

    /// Such as `64x64` or `36 frames of 64x64`.
    pub fn shape(&self) -> String {
        if self.frames.len() == 1 {
            self.size().to_string()
        } else {
            format!("{} frames of {}", self.frames.len(), self.size())
        }
    }
}

fn undecodable(error: ImageError) -> Error {
    Error::invalid_option(error.to_string())
}

fn frame_of(pixels: &RgbaImage) -> Result<Frame> {
    Ok(Frame::from_colour(Size::new(pixels.width() as usize, pixels.height() as usize)?, pixels.as_chunks().0.to_vec()))
}

/// `None` for a still.
fn animation(file: &[u8]) -> Result<Option<Frames<'_>>, ImageError> {
    fn limited<D: ImageDecoder>(mut decoder: D) -> Result<D, ImageError> {
        let mut most = Limits::no_limits();
        most.max_image_width = Some(limits::PICTURE_SIDE.max as u32);
        most.max_image_height = Some(limits::PICTURE_SIDE.max as u32);
        decoder.set_limits(most).map(|()| decoder)
    }
    Ok(match image::guess_format(file) {
        Ok(ImageFormat::Gif) => Some(limited(GifDecoder::new(Cursor::new(file))?)?.into_frames()),
        Ok(ImageFormat::WebP) => Some(limited(WebPDecoder::new(Cursor::new(file))?)?)
            .filter(WebPDecoder::has_animation)
            .map(WebPDecoder::into_frames),
        Ok(ImageFormat::Png) => {
            let decoder = limited(PngDecoder::new(Cursor::new(file))?)?;
            if decoder.is_apng()? { Some(decoder.apng()?.into_frames()) } else { None }
        }
        _ => None,
    })
}

pub fn is_picture(path: &Path) -> bool {
    has_extension(path, &["png", "gif", "webp", "jpg", "jpeg", "bmp", "tga"])
}

/// The pictures below a folder, by their paths in it with forward slashes.
pub fn pictures_in(folder: &Path) -> std::collections::BTreeSet<String> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| is_picture(entry.path()) && entry.path().is_file());
    files.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(crate::farm::paths::slashed)).collect()
}
