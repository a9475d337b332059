//! PNG encoding.

use std::io::{self, Write};

use png::{ColorType, Compression, Encoder, Filter};

use super::quantise::rgb_bytes;
use super::{mark, png_bands, write_error};
use crate::scene::{Frame, Indexed, Result, Size};

/// From this size on, a picture is compressed on all threads.
const PARALLEL_MIN_PIXELS: usize = 1 << 20;

fn encoder<W: Write>(file: W, size: Size, colour_type: ColorType) -> Encoder<'static, W> {
    let mut encoder = Encoder::new(file, size.width() as u32, size.height() as u32);
    encoder.set_color(colour_type);
    // On renders, this compresses about as well as zlib's slowest setting, at a small fraction of the time.
    encoder.set_compression(Compression::Fast);
    if colour_type == ColorType::Rgba {
        // Choosing a filter for each row takes up to half as long again, and saves at most a few percent.
        encoder.set_filter(Filter::Paeth);
    }
    encoder
}

/// Writes the header, the palette if there is one, and polykiln's mark.
pub(super) fn write_header<W: Write>(encoder: Encoder<'_, W>) -> Result<png::Writer<W>> {
    let mut writer = encoder.write_header().map_err(write_error)?;
    writer.write_chunk(png::chunk::tEXt, mark::PNG_TEXT).map_err(write_error)?;
    Ok(writer)
}

fn write_image(encoder: Encoder<'_, impl Write>, data: &[u8]) -> Result<()> {
    let mut writer = write_header(encoder)?;
    writer.write_image_data(data).map_err(write_error)?;
    writer.finish().map_err(write_error)
}

/// Encodes a frame with full colour and alpha.
pub fn encode_rgba(frame: &Frame) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    write_rgba(frame, &mut file)?;
    Ok(file)
}

/// Does the same as [`encode_rgba`] into a stream.
pub fn write_rgba(frame: &Frame, out: &mut dyn Write) -> Result<()> {
    let encoder = encoder(out, frame.size, ColorType::Rgba);
    if frame.size.pixels() < PARALLEL_MIN_PIXELS {
        return write_image(encoder, frame.colour.as_flattened());
    }
    let mut writer = write_header(encoder)?;
    png_bands::compress(frame, |bytes| writer.write_chunk(png::chunk::IDAT, bytes).map_err(write_error))?;
    writer.finish().map_err(write_error)
}

/// Encodes the RGBA bytes that `write_rows` writes, top row first, so that they need never all be in memory.
pub fn encode_rgba_rows(size: Size, write_rows: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Vec<u8>> {
    const CHUNK_BYTES: usize = 1 << 16;
    let mut file = Vec::new();
    let mut writer = write_header(encoder(&mut file, size, ColorType::Rgba))?;
    let mut rows = writer.stream_writer_with_size(CHUNK_BYTES).map_err(write_error)?;
    write_rows(&mut rows).map_err(write_error)?;
    rows.finish().map_err(write_error)?;
    writer.finish().map_err(write_error)?;
    Ok(file)
}

/// Encodes a picture with a palette.
pub fn encode_indexed(Indexed { palette, indices }: &Indexed, size: Size) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = encoder(&mut file, size, ColorType::Indexed);
    encoder.set_palette(rgb_bytes(palette));
    encoder.set_trns(Vec::from_iter(palette.iter().map(|&[.., alpha]| alpha)));
    write_image(encoder, indices)?;
    Ok(file)
}

/// Returns a frame's filtered and compressed rows: the content of its IDAT chunks.
pub fn image_data(frame: &Frame) -> Result<Vec<u8>> {
    let file = encode_rgba(frame)?;
    let parts = chunks(&file).filter(|chunk| chunk.kind == png::chunk::IDAT.0).map(|chunk| chunk.data);
    Ok(Vec::from_iter(parts).concat())
}

/// One chunk of a PNG file.
pub(super) struct Chunk<'a> {
    pub kind: [u8; 4],
    /// The content, or as much of it as the file holds.
    pub data: &'a [u8],
}

pub(super) fn chunks(file: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    const SIGNATURE_BYTES: usize = 8;
    const CRC_BYTES: usize = 4;
    let mut rest = file.get(SIGNATURE_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (&length, after_length) = rest.split_first_chunk()?;
        let (&kind, after_kind) = after_length.split_first_chunk()?;
        let (data, after_data) = after_kind.split_at(after_kind.len().min(u32::from_be_bytes(length) as usize));
        rest = after_data.get(CRC_BYTES..).unwrap_or_default();
        Some(Chunk { kind, data })
    })
}
