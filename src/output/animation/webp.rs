//! Animated WebP. The encoder makes only stills, so their image chunks are wrapped here.

use std::io::SeekFrom;

use super::{AnimationSpec, AnimationWriter, CompressedFrame};
use crate::output::{WriteSeek, mark, webp, write_error};
use crate::scene::{Error, Frame, Result};

/// The start of a file, with the length still to be filled in. In a simple still, the image chunk comes next.
const RIFF_HEADER: &[u8] = b"RIFF\0\0\0\0WEBP";
const VP8X_ALPHA: u8 = 0x10;
const VP8X_EXIF: u8 = 0x08;
const VP8X_ANIMATION: u8 = 0x02;
const ANMF_DO_NOT_BLEND: u8 = 0x02;
const TICKS_PER_SECOND: u16 = 1000;

pub fn compress(frame: &Frame, quality: Option<u8>) -> Result<CompressedFrame> {
    const VP8X_CHUNK_BYTES: usize = 18;
    let still = webp::encode(frame, quality, &[])?;
    let chunks = &still[RIFF_HEADER.len()..];
    // A lossy still with alpha has a header chunk before its `ALPH` and `VP8 ` chunks.
    let image_chunks = if chunks.starts_with(b"VP8X") { &chunks[VP8X_CHUNK_BYTES..] } else { chunks };
    Ok(CompressedFrame::whole(image_chunks.to_vec(), frame.size))
}

fn u24(value: usize) -> [u8; 3] {
    [value as u8, (value >> 8) as u8, (value >> 16) as u8]
}

pub struct Writer<'s> {
    spec: AnimationSpec,
    stream: &'s mut dyn WriteSeek,
}

impl<'s> Writer<'s> {
    pub fn new(spec: AnimationSpec, stream: &'s mut dyn WriteSeek) -> Result<Self> {
        const TRANSPARENT_BACKGROUND: [u8; 4] = [0; 4];
        const LOOP_FOR_EVER: [u8; 2] = [0; 2];
        stream.write_all(RIFF_HEADER).map_err(write_error)?;
        let mut writer = Self { spec, stream };
        writer.write_chunk(b"VP8X", &[&[VP8X_ALPHA | VP8X_EXIF | VP8X_ANIMATION, 0, 0, 0], &writer.size_field()])?;
        writer.write_chunk(b"ANIM", &[&TRANSPARENT_BACKGROUND, &LOOP_FOR_EVER])?;
        Ok(writer)
    }

    /// Returns the width and height as the format stores them: each less one, in 24 bits.
    fn size_field(&self) -> Vec<u8> {
        [u24(self.spec.size.width() - 1), u24(self.spec.size.height() - 1)].concat()
    }

    /// Writes a chunk. Its fields must add up to an even length, since no padding is added.
    fn write_chunk(&mut self, four_cc: &[u8; 4], fields: &[&[u8]]) -> Result<()> {
        let payload = fields.concat();
        let header = [*four_cc, (payload.len() as u32).to_le_bytes()];
        self.stream.write_all(header.as_flattened()).map_err(write_error)?;
        self.stream.write_all(&payload).map_err(write_error)
    }
}

impl AnimationWriter for Writer<'_> {
    fn write_frame(&mut self, index: usize, frame: CompressedFrame) -> Result<()> {
        const AT_ORIGIN: [u8; 6] = [0; 6];
        let duration = u24(self.spec.duration(index, TICKS_PER_SECOND).into());
        self.write_chunk(b"ANMF", &[&AT_ORIGIN, &self.size_field(), &duration, &[ANMF_DO_NOT_BLEND], &frame.data])
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.write_chunk(b"EXIF", &[mark::EXIF])?;
        let file_len = self.stream.stream_position().map_err(write_error)?;
        let riff_len = u32::try_from(file_len - 8).map_err(|_| Error::limit("a WebP file cannot hold over 4 GiB"))?;
        self.stream.seek(SeekFrom::Start(4)).map_err(write_error)?;
        self.stream.write_all(&riff_len.to_le_bytes()).map_err(write_error)
    }
}
