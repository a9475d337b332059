//! Palette files.

use std::collections::BTreeSet;

use super::{image, text};
use crate::scene::{Error, Result, Rgba, Texture};

const MAX_COLOURS: usize = 256;
const RGB_TABLE_BYTES: usize = 3 * MAX_COLOURS;
const RGBX_TABLE_BYTES: usize = 4 * MAX_COLOURS;

const PCX_HEADER_BYTES: usize = 128;
/// The start of a PCX header: manufacturer, version 5, run-length encoding and 8 bits per pixel.
pub(super) const PCX_SIGNATURE: [u8; 4] = [0x0A, 5, 1, 8];
const RIFF_HEADER_BYTES: usize = 24;

/// Decodes a raw table of 256 colours, or the palette at the end of a PCX file.
pub fn decode_table(file: &[u8]) -> Option<[Rgba; MAX_COLOURS]> {
    let (table, stride) = match file.len() {
        RGBX_TABLE_BYTES if !file.starts_with(&PCX_SIGNATURE) => (file, 4),
        RGB_TABLE_BYTES => (file, 3),
        len if is_paletted_pcx(file) => (&file[len - RGB_TABLE_BYTES..], 3),
        _ => return None,
    };
    Some(std::array::from_fn(|i| [table[i * stride], table[i * stride + 1], table[i * stride + 2], 255]))
}

fn is_paletted_pcx(file: &[u8]) -> bool {
    if file.len() < PCX_HEADER_BYTES + RGB_TABLE_BYTES {
        return false;
    }
    let manufacturer = file[0];
    let bits_per_pixel = file[3];
    let planes = file[65];
    manufacturer == PCX_SIGNATURE[0] && bits_per_pixel == 8 && planes == 1
}

/// Decodes a [raw or PCX](decode_table), GIMP, JASC or RIFF palette, or takes the colours of a picture.
pub fn decode(file: Vec<u8>) -> Result<Vec<Rgba>> {
    let head = text::decode(&file[..file.len().min(64)]);
    let colours: Vec<Rgba> = if head.starts_with("GIMP Palette") || head.starts_with("JASC-PAL") {
        text::decode(&file).lines().filter_map(parse_line).collect()
    } else if let Some(colours) = decode_riff(&file) {
        colours
    } else if !file.starts_with(b"\x89PNG")
        && let Some(colours) = decode_table(&file)
    {
        colours.into()
    } else {
        picture_colours(&file).map_err(|error| error.context("not a palette"))?
    };
    match colours.len() {
        1..=MAX_COLOURS => Ok(colours),
        count => Err(Error::malformed(format!("a palette needs 1 to {MAX_COLOURS} colours, and this has {count}"))),
    }
}

/// Parses a line that starts with red, green and blue. Returns `None` for a heading or a comment.
fn parse_line(line: &str) -> Option<Rgba> {
    let mut words = line.split_whitespace();
    let mut channel = || words.next()?.parse().ok();
    Some([channel()?, channel()?, channel()?, 255])
}

/// Decodes a Microsoft RIFF palette. Returns `None` for any other file.
fn decode_riff(file: &[u8]) -> Option<Vec<Rgba>> {
    let (header, entries) = file.split_first_chunk::<RIFF_HEADER_BYTES>()?;
    if !header.starts_with(b"RIFF") || &header[8..16] != b"PAL data" {
        return None;
    }
    let count = usize::from(u16::from_le_bytes([header[22], header[23]]));
    Some(entries.as_chunks().0.iter().take(count).map(|&[r, g, b, _flags]| [r, g, b, 255]).collect())
}

/// Returns the distinct colours of the pixels that are at least half opaque, in order of appearance.
fn picture_colours(file: &[u8]) -> Result<Vec<Rgba>> {
    let picture = image::decode_pixels(file, Texture::check_size)?;
    let mut seen = BTreeSet::new();
    let mut colours = Vec::new();
    for pixel in picture.pixels() {
        let colour = [pixel[0], pixel[1], pixel[2], 255];
        if pixel[3] >= 128 && seen.insert(colour) {
            colours.push(colour);
        }
    }
    Ok(colours)
}
