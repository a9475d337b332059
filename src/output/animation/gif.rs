//! GIF, with one palette for all frames and no dithering, so that nothing flickers.

use gif::{DisposalMethod, Encoder, Repeat};

use super::Film;
use crate::output::file::{Sink, write_failed};
use crate::output::quantise::{CLEAR, Quantiser, is_opaque};
use crate::scene::{Frame, Rect, Result, SHADOW};

/// The palette comes from this many evenly spaced frames, and so many pixels of each.
const SAMPLED_FRAMES: usize = 8;
const SAMPLED_PIXELS: usize = 1 << 16;

pub fn write(mut film: Film<'_, '_>, sink: &mut dyn Sink) -> Result<()> {
    let sampled = film.frames().min(SAMPLED_FRAMES);
    let mut colours = Vec::new();
    // An odd step does not fall into line with the rows of the usual sizes.
    let step = film.size.pixels().div_ceil(SAMPLED_PIXELS) | 1;
    let sample = |_, frame: Frame| Ok(frame.colour.iter().step_by(step).copied().collect::<Vec<_>>());
    film.some(&Vec::from_iter((0..sampled).map(|i| i * film.frames() / sampled)), sample, |some| {
        colours.extend(some);
        Ok(())
    })?;
    let quantiser = Quantiser::new(&colours)?;
    let palette: Vec<u8> = quantiser.palette.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();

    let size = film.size;
    let pace = film.pace;
    let mut encoder = Encoder::new(sink, size.width() as u16, size.height() as u16, &palette).map_err(write_failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(write_failed)?;
    let compress = |number: usize, mut frame: Frame| {
        screen_shadows(&mut frame);
        // Each frame is wiped before the next, so only what shows of it is stored.
        let shown = Rect::around_masked(&frame, |pixel| pixel >> 31);
        let Rect { x, y, width, height } = shown.unwrap_or(Rect { x: 0, y: 0, width: 1, height: 1 });
        let mut indices = vec![CLEAR; width * height];
        for (out, row) in indices.chunks_exact_mut(width).zip(frame.colour.chunks_exact(size.width()).skip(y)) {
            out.iter_mut()
                .zip(&row[x..])
                .filter(|(_, pixel)| is_opaque(pixel))
                .for_each(|(out, pixel)| *out = quantiser.index(pixel));
        }
        let mut out = gif::Frame {
            delay: pace.delay(number, 100),
            dispose: DisposalMethod::Background,
            transparent: Some(CLEAR),
            left: x as u16,
            top: y as u16,
            width: width as u16,
            height: height as u16,
            buffer: indices.into(),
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

/// A shadow on nothing would come out solid black. Every other pixel of it is kept instead.
fn screen_shadows(frame: &mut Frame) {
    for (y, row) in frame.colour.chunks_exact_mut(frame.size.width()).enumerate() {
        row.iter_mut().skip(y % 2).step_by(2).filter(|pixel| **pixel == SHADOW).for_each(|pixel| *pixel = [0; 4]);
    }
}
