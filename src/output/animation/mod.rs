//! Encoders for looping animations.
//!
//! Encoding has two halves, so that frames can be compressed in parallel and need not all be in memory. A
//! [`FrameCompressor`] turns each frame into a [`CompressedFrame`] on any thread, and an [`AnimationWriter`] appends
//! those to the file in order.

mod apng;
mod gif;
mod webp;

use super::WriteSeek;
use super::quantise::Quantiser;
use crate::scene::{Error, Frame, Rect, Result, Rgba, Size};
use crate::shot::option_table::Choice;
pub use gif::{palette_frames, sample_for_palette};

/// A file format for animations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnimationFormat {
    /// GIF, with one palette for all frames, one-bit alpha and at most 50 frames per second.
    #[default]
    Gif,
    /// Animated PNG, with at most 90 frames per second.
    Apng,
    /// Animated WebP, with at most 90 frames per second. It is lossless unless it is given a quality.
    WebP,
}

impl Choice for AnimationFormat {
    const NOUN: &str = "image format";
    const CHOICES: &[(&str, Self)] =
        &[("gif", Self::Gif), ("png", Self::Apng), ("apng", Self::Apng), ("webp", Self::WebP)];
}

impl AnimationFormat {
    /// Refuses a frame rate that gives some frame a delay of 10 ms or less, which browsers stretch to 100 ms.
    pub(crate) fn check_fps(self, fps: f64) -> Result<()> {
        // A GIF's delays are in hundredths of a second, and those of the other formats in thousandths.
        const MAX_GIF_FPS: f64 = 50.0;
        const MAX_FPS: f64 = 1000.0 / 11.0;
        if fps > MAX_FPS {
            let limit = MAX_FPS.floor();
            return Err(Error::invalid_option(format!(
                "browsers slow down an animation of over {limit} frames a second: lower `fps`, or give \
                 `--image-format frames` for numbered pictures"
            )));
        }
        if self == Self::Gif && fps > MAX_GIF_FPS {
            return Err(Error::invalid_option(
                "browsers slow down a GIF of over 50 frames a second: lower `fps`, or write png or webp",
            ));
        }
        Ok(())
    }

    /// Returns whether a [`FrameCompressor`] for this format needs a sample of the animation's colours.
    pub(crate) fn needs_palette(self) -> bool {
        self == Self::Gif
    }
}

/// The dimensions and frame rate of an animation.
#[derive(Clone, Copy, Debug)]
pub struct AnimationSpec {
    pub size: Size,
    pub frame_count: usize,
    pub fps: f64,
}

impl AnimationSpec {
    /// Returns a frame's duration in ticks. Start times are rounded instead of durations, so errors do not add up.
    fn duration(self, frame: usize, ticks_per_second: u16) -> u16 {
        let start = |frame: usize| (frame as f64 * f64::from(ticks_per_second) / self.fps).round();
        (start(frame + 1) - start(frame)) as u16
    }
}

/// The compressed pixels of one frame.
pub struct CompressedFrame {
    data: Vec<u8>,
    /// The part of the picture that `data` covers, or `None` if no pixel is opaque enough for the format.
    rect: Option<Rect>,
}

impl CompressedFrame {
    fn whole(data: Vec<u8>, size: Size) -> Self {
        Self { data, rect: Some(Rect { x: 0, y: 0, width: size.width(), height: size.height() }) }
    }

    /// Returns whether the format's one-bit alpha left nothing of the frame.
    pub fn is_blank(&self) -> bool {
        self.rect.is_none()
    }
}

/// The half of an encoder that threads share.
pub enum FrameCompressor {
    Gif(Quantiser),
    Apng,
    WebP { quality: Option<u8> },
}

impl FrameCompressor {
    /// Creates a compressor. `colours` is used only if the format [needs a palette](AnimationFormat::needs_palette).
    pub fn new(format: AnimationFormat, quality: Option<u8>, colours: &[Rgba]) -> Result<Self> {
        Ok(match format {
            AnimationFormat::Gif => Self::Gif(Quantiser::new(colours)?),
            AnimationFormat::Apng => Self::Apng,
            AnimationFormat::WebP => Self::WebP { quality },
        })
    }

    pub fn compress(&self, frame: Frame) -> Result<CompressedFrame> {
        match self {
            Self::Gif(quantiser) => Ok(gif::compress(frame, quantiser)),
            Self::Apng => apng::compress(&frame),
            Self::WebP { quality } => webp::compress(&frame, *quality),
        }
    }

    /// Writes the file's header, and returns the writer for this compressor's frames.
    pub fn start_file<'s>(
        &self,
        spec: AnimationSpec,
        stream: &'s mut dyn WriteSeek,
    ) -> Result<Box<dyn AnimationWriter + 's>> {
        Ok(match self {
            Self::Gif(quantiser) => Box::new(gif::Writer::new(spec, &quantiser.palette, stream)?),
            Self::Apng => Box::new(apng::Writer::new(spec, stream)?),
            Self::WebP { .. } => Box::new(webp::Writer::new(spec, stream)?),
        })
    }
}

/// The half of an encoder that owns the stream.
pub trait AnimationWriter {
    /// Appends a frame. `index` counts up from 0.
    fn write_frame(&mut self, index: usize, frame: CompressedFrame) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}
