//! Animated, lossless WebP. The encoder writes stills only, so their image chunks are wrapped here.

use std::io::SeekFrom;

use super::Film;
use crate::output::file::{Sink, write_failed};
use crate::output::{ImageFormat, encode};
use crate::scene::{Error, Result};

/// `RIFF`, the length, and `WEBP`. In a plain still, the one image chunk follows.
const HEADER_BYTES: usize = 12;
const HAS_ALPHA_AND_ANIMATION: u8 = 0x10 | 0x02;
const DO_NOT_BLEND: u8 = 0x02;

/// The body's length is even.
fn chunk(name: &[u8; 4], body: &[&[u8]]) -> Vec<u8> {
    let body = body.concat();
    [name, &(body.len() as u32).to_le_bytes()[..], &body].concat()
}

fn three_bytes(value: usize) -> [u8; 3] {
    [value as u8, (value >> 8) as u8, (value >> 16) as u8]
}

pub fn write(mut film: Film<'_, '_>, sink: &mut dyn Sink) -> Result<()> {
    let size = [film.size.width(), film.size.height()].map(|side| three_bytes(side - 1));
    let pace = film.pace;
    let canvas = chunk(b"VP8X", &[&[HAS_ALPHA_AND_ANIMATION, 0, 0, 0], size.as_flattened()]);
    let clear_and_endless = chunk(b"ANIM", &[&[0; 6]]);
    sink.write_all(&[b"RIFF\0\0\0\0WEBP", &canvas[..], &clear_and_endless].concat()).map_err(write_failed)?;
    film.all(
        |number, frame| {
            let still = encode(&frame, ImageFormat::WebP)?;
            let delay = three_bytes(pace.delay(number, 1000).into());
            Ok(chunk(b"ANMF", &[&[0; 6], size.as_flattened(), &delay, &[DO_NOT_BLEND], &still[HEADER_BYTES..]]))
        },
        |frame| sink.write_all(&frame).map_err(write_failed),
    )?;
    let length = u32::try_from(sink.stream_position().map_err(write_failed)? - 8)
        .map_err(|_| Error::invalid_option("a WebP file cannot hold over 4 GiB"))?;
    sink.seek(SeekFrom::Start(4)).and_then(|_| sink.write_all(&length.to_le_bytes())).map_err(write_failed)
}
