//! APNG. The chunks are written here, so that frames can be compressed side by side.

use png::chunk::{IDAT, acTL, fcTL, fdAT};

use super::Film;
use crate::output::PngRows;
use crate::output::file::{Sink, write_failed};
use crate::scene::Result;

pub fn write(mut film: Film<'_, '_>, sink: &mut dyn Sink) -> Result<()> {
    let width = film.size.width() as u32;
    let height = film.size.height() as u32;
    let pace = film.pace;
    let mut encoder = png::Encoder::new(sink, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().map_err(write_failed)?;
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    writer.write_chunk(acTL, &words(&[film.frames() as u32, 0])).map_err(write_failed)?;
    film.all(
        |number, frame| Ok((number, PngRows::of(&frame)?.into_data()?)),
        |(number, data)| {
            // Control and data chunks share one count, in which the first frame's data has no place.
            let sequence = (2 * number as u32).saturating_sub(1);
            let delay = u32::from(pace.delay(number, 1000)) << 16 | 1000;
            let replace_all = vec![0, 0];
            writer
                .write_chunk(fcTL, &[words(&[sequence, width, height, 0, 0, delay]), replace_all].concat())
                .map_err(write_failed)?;
            let written = if number == 0 {
                writer.write_chunk(IDAT, &data)
            } else {
                writer.write_chunk(fdAT, &[words(&[sequence + 1]), data].concat())
            };
            written.map_err(write_failed)
        },
    )?;
    writer.finish().map_err(write_failed)
}
