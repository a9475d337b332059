//! GIF, with one palette for all frames and no dithering, so that nothing flickers.

use gif::{DisposalMethod, Encoder, Repeat};
use quantette::PaletteSize;
use quantette::color_map::IndexedColorMap;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};

use super::Film;
use crate::output::file::{Sink, write_failed};
use crate::scene::{Error, Frame, Region, Result, Rgba};

/// The palette comes from this many evenly spaced frames, and so many pixels of each.
const SAMPLED_FRAMES: usize = 8;
const SAMPLED_PIXELS: usize = 1 << 16;
/// The last index. A GIF's transparency is all or nothing.
const CLEAR: u8 = 255;

fn opaque(&[r, g, b, alpha]: &Rgba) -> Option<Srgb<u8>> {
    (alpha >= 128).then(|| Srgb::new(r, g, b))
}

pub fn write(mut film: Film<'_, '_>, sink: &mut dyn Sink) -> Result<()> {
    let (sampled, mut colours) = (film.frames().min(SAMPLED_FRAMES), Vec::new());
    // An odd step does not fall into line with the rows of the usual sizes.
    let step = film.size.pixels().div_ceil(SAMPLED_PIXELS) | 1;
    let sample = |_, frame: Frame| Ok(frame.colour.iter().step_by(step).filter_map(opaque).collect::<Vec<_>>());
    film.some(&Vec::from_iter((0..sampled).map(|i| i * film.frames() / sampled)), sample, |some| {
        colours.extend(some);
        Ok(())
    })?;
    colours.extend(colours.is_empty().then_some(Srgb::new(0, 0, 0)));
    let histogram = WuU8x3::run_slice(&colours, BinnerU8x3::rgb())
        .map_err(|error| Error::new(format!("cannot choose a palette: {error}")))?;
    let map = histogram.color_map(PaletteSize::from_u8_clamped(CLEAR));
    let mut palette: Vec<u8> =
        map.palette().iter().flat_map(|colour| [colour.red, colour.green, colour.blue]).collect();
    palette.resize(3 * 256, 0);

    let (size, pace) = (film.size, film.pace);
    let mut encoder = Encoder::new(sink, size.width() as u16, size.height() as u16, &palette).map_err(write_failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(write_failed)?;
    let compress = |number: usize, frame: Frame| {
        // Each frame is wiped before the next, so only what shows of it is stored.
        let shown = Region::around(size, |i| opaque(&frame.colour[i]).is_some());
        let Region { x, y, width, height } = shown.unwrap_or(Region { x: 0, y: 0, width: 1, height: 1 });
        let pixels = frame.colour.chunks_exact(size.width()).skip(y).take(height).flat_map(|row| &row[x..x + width]);
        let mut out = gif::Frame {
            delay: pace.delay(number, 100),
            dispose: DisposalMethod::Background,
            transparent: Some(CLEAR),
            left: x as u16,
            top: y as u16,
            width: width as u16,
            height: height as u16,
            buffer: pixels.map(|pixel| opaque(pixel).map_or(CLEAR, |colour| map.palette_index(&colour))).collect(),
            ..gif::Frame::default()
        };
        out.make_lzw_pre_encoded();
        Ok((out, shown.is_some()))
    };
    let mut any_shows = false;
    film.all(compress, |(frame, shows)| {
        any_shows |= shows;
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(write_failed)
    })?;
    if !any_shows {
        film.turntable
            .warn_if_lost("the model is too faint for a clear GIF: give a --background, or write png or webp");
    }
    encoder.into_inner().map(drop).map_err(write_failed)
}
