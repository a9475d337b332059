//! Animations that loop for ever. Frames are encoded in parallel and written as they come.

mod apng;
mod gif;
mod webp;

use super::file::Sink;
use super::finished;
use crate::scene::{Error, Frame, Result, Size};
use crate::shot::{Timings, Turntable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AnimationFormat {
    #[default]
    Gif,
    Apng,
    WebP,
}

impl AnimationFormat {
    pub const NAMES: [(&str, Self); 4] =
        [("gif", Self::Gif), ("png", Self::Apng), ("apng", Self::Apng), ("webp", Self::WebP)];

    pub fn extension(self) -> &'static str {
        Self::NAMES.iter().find(|(_, format)| *format == self).map_or("gif", |(name, _)| name)
    }

    pub fn check_fps(self, fps: f64) -> Result<()> {
        match self {
            Self::Gif if fps > 50.0 => Err(Error::invalid_option(
                "browsers slow down a GIF of over 50 frames a second: lower `fps`, or write png or webp",
            )),
            _ => Ok(()),
        }
    }
}

/// The frames of one animation, for an encoder to draw on.
struct Film<'a, 's> {
    turntable: &'a Turntable<'s>,
    timings: &'a mut Timings,
    size: Size,
    pace: Pace,
}

#[derive(Clone, Copy)]
struct Pace {
    fps: f64,
}

impl Pace {
    /// How long a frame shows, in `1 / per_second`. Rounding is carried on, so the whole lasts as it should.
    fn delay(self, frame: usize, per_second: u16) -> u16 {
        let start = |frame: usize| (frame as f64 * f64::from(per_second) / self.fps).round();
        (start(frame + 1) - start(frame)) as u16
    }
}

impl Film<'_, '_> {
    fn frames(&self) -> usize {
        self.turntable.frames()
    }

    fn some<R: Send>(
        &mut self,
        frames: &[usize],
        work: impl Fn(usize, Frame) -> Result<R> + Sync,
        take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        self.turntable.draw(frames, self.timings, |frame, still| work(frame, finished(still)), take)
    }

    fn all<R: Send>(
        &mut self,
        work: impl Fn(usize, Frame) -> Result<R> + Sync,
        take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        self.some(&Vec::from_iter(0..self.frames()), work, take)
    }
}

pub fn write_animation(
    turntable: &Turntable<'_>,
    format: AnimationFormat,
    timings: &mut Timings,
    sink: &mut dyn Sink,
) -> Result<()> {
    let film = Film { turntable, timings, size: turntable.size(), pace: Pace { fps: turntable.fps() } };
    match format {
        AnimationFormat::Gif => gif::write(film, sink),
        AnimationFormat::Apng => apng::write(film, sink),
        AnimationFormat::WebP => webp::write(film, sink),
    }
}
