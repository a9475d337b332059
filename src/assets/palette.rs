//! Palette files.

use std::collections::BTreeSet;

use super::{image, text};
use crate::scene::{Error, Result, Rgba, Texture};

const MAX_COLOURS: usize = 256;

/// Decodes a raw table of 256 colours, or the palette at the end of a PCX file.
pub fn binary(file: &[u8]) -> Option<[Rgba; MAX_COLOURS]> {
    const PCX_HEADER: usize = 128;
    let (colours, stride) = match file.len() {
        1024 if !matches!(file[..4], [0x0A, 5, 1, 8]) => (file, 4),
        768 => (file, 3),
        length if length >= PCX_HEADER + 768 && (file[0], file[3], file[65]) == (0x0A, 8, 1) => {
            (&file[length - 768..], 3)
        }
        _ => return None,
    };
    Some(std::array::from_fn(|i| [colours[i * stride], colours[i * stride + 1], colours[i * stride + 2], 255]))
}

/// Decodes a [binary], GIMP, JASC or RIFF palette, or takes the colours of a picture in order of appearance.
pub fn decode(file: Vec<u8>) -> Result<Vec<Rgba>> {
    let head = text::decode(&file[..file.len().min(64)]);
    let colours: Vec<Rgba> = if head.starts_with("GIMP Palette") || head.starts_with("JASC-PAL") {
        text::decode(&file).lines().filter_map(parse_line).collect()
    } else if file.starts_with(b"RIFF") && file.get(8..16) == Some(b"PAL data") && file.len() >= 24 {
        let count = u16::from_le_bytes([file[22], file[23]]).into();
        file[24..].as_chunks().0.iter().take(count).map(|&[r, g, b, _]: &Rgba| [r, g, b, 255]).collect()
    } else if let Some(colours) = binary(&file).filter(|_| !file.starts_with(b"\x89PNG")) {
        colours.into()
    } else {
        let picture =
            image::decode_pixels(&file, Texture::check_size).map_err(|error| error.context("not a palette"))?;
        let opaque = picture.pixels().filter(|pixel| pixel[3] >= 128);
        let mut seen = BTreeSet::new();
        opaque.map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).filter(|&colour| seen.insert(colour)).collect()
    };
    match colours.len() {
        1..=MAX_COLOURS => Ok(colours),
        count => Err(Error::malformed(format!("a palette needs 1 to {MAX_COLOURS} colours, and this has {count}"))),
    }
}

/// Parses a line that starts with red, green and blue. Headings and comments give `None`.
fn parse_line(text: &str) -> Option<Rgba> {
    let mut numbers = text.split_whitespace().map(|word| word.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??, 255])
}
