//! GIF, with one palette for all frames and no dithering, so that nothing flickers.

use gif::{DisposalMethod, Encoder, EncodingError, Extension, Repeat};

use super::{AnimationSpec, AnimationWriter, CompressedFrame};
use crate::output::quantise::{Quantiser, TRANSPARENT_INDEX, is_opaque, rgb_bytes};
use crate::output::{WriteSeek, mark, write_error};
use crate::scene::{Error, Frame, Rect, Result, Rgba, SHADOW, TRANSPARENT};

const TICKS_PER_SECOND: u16 = 100;

/// Returns the evenly spaced frames that the palette is chosen from.
pub fn palette_frames(frame_count: usize) -> Vec<usize> {
    const MAX_FRAMES: usize = 8;
    let count = frame_count.min(MAX_FRAMES);
    (0..count).map(|i| i * frame_count / count).collect()
}

/// Returns an evenly spaced sample of a frame's pixels.
pub fn sample_for_palette(frame: &Frame) -> Vec<Rgba> {
    const MAX_PIXELS: usize = 1 << 16;
    // An odd step avoids sampling the same columns in every row of a picture of even width.
    let step = frame.size.pixels().div_ceil(MAX_PIXELS) | 1;
    frame.colour.iter().step_by(step).copied().collect()
}

pub fn compress(mut frame: Frame, quantiser: &Quantiser) -> CompressedFrame {
    stipple_shadows(&mut frame);
    // The canvas is cleared after each frame, so only the bounding box of the opaque pixels is stored.
    let opaque_rect = Rect::around_masked(&frame, |pixel| pixel >> 31);
    let rect = opaque_rect.unwrap_or(Rect::FIRST_PIXEL);
    let mut indices = vec![TRANSPARENT_INDEX; rect.width * rect.height];
    let rows = frame.colour.chunks_exact(frame.size.width()).skip(rect.y);
    for (index_row, row) in indices.chunks_exact_mut(rect.width).zip(rows) {
        for (index, pixel) in index_row.iter_mut().zip(&row[rect.x..]) {
            if is_opaque(pixel) {
                *index = quantiser.index(pixel);
            }
        }
    }
    let mut image = gif_frame(rect, indices);
    image.make_lzw_pre_encoded();
    CompressedFrame { data: image.buffer.into_owned(), rect: opaque_rect }
}

/// Makes every other pixel of a ground shadow transparent. With one-bit alpha it would otherwise be solid black.
fn stipple_shadows(frame: &mut Frame) {
    for (y, row) in frame.colour.chunks_exact_mut(frame.size.width()).enumerate() {
        for pixel in row.iter_mut().skip(y % 2).step_by(2) {
            if *pixel == SHADOW {
                *pixel = TRANSPARENT;
            }
        }
    }
}

fn gif_frame(rect: Rect, buffer: Vec<u8>) -> gif::Frame<'static> {
    gif::Frame {
        dispose: DisposalMethod::Background,
        transparent: Some(TRANSPARENT_INDEX),
        left: rect.x as u16,
        top: rect.y as u16,
        width: rect.width as u16,
        height: rect.height as u16,
        buffer: buffer.into(),
        ..gif::Frame::default()
    }
}

fn gif_error(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => write_error(error),
        other => Error::internal(format!("cannot encode the GIF: {other}")),
    }
}

pub struct Writer<'s> {
    spec: AnimationSpec,
    encoder: Encoder<&'s mut dyn WriteSeek>,
}

impl<'s> Writer<'s> {
    pub fn new(spec: AnimationSpec, palette: &[Rgba], stream: &'s mut dyn WriteSeek) -> Result<Self> {
        let width = spec.size.width() as u16;
        let height = spec.size.height() as u16;
        let mut encoder = Encoder::new(stream, width, height, &rgb_bytes(palette)).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        encoder.write_raw_extension(Extension::Comment.into(), &[mark::NAME]).map_err(gif_error)?;
        Ok(Self { spec, encoder })
    }
}

impl AnimationWriter for Writer<'_> {
    fn write_frame(&mut self, index: usize, frame: CompressedFrame) -> Result<()> {
        let mut image = gif_frame(frame.rect.unwrap_or(Rect::FIRST_PIXEL), frame.data);
        image.delay = self.spec.duration(index, TICKS_PER_SECOND);
        self.encoder.write_lzw_pre_encoded_frame(&image).map_err(gif_error)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.encoder.into_inner().map(drop).map_err(gif_error)
    }
}
