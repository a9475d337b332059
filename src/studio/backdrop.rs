//! What is behind the model and the ground.

use std::sync::Arc;

use super::quad::{Fit, draw_picture};
use crate::raster::Target;
use crate::scene::{Frame, Result, Rgba, TRANSPARENT, Texture, rgba, unit_rgb};

/// The colours that fill a picture before anything is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// An opaque colour, or all zeros.
    Flat(Rgba),
    Gradient {
        top: Rgba,
        bottom: Rgba,
    },
}

impl Background {
    pub const TRANSPARENT: Self = Self::Flat(TRANSPARENT);

    /// Returns the colour of one of a picture's rows.
    fn colour_of_row(self, row: usize, row_count: usize) -> Rgba {
        match self {
            Self::Flat(colour) => colour,
            Self::Gradient { top, bottom } => {
                rgba(unit_rgb(top).lerp(unit_rgb(bottom), row as f32 / (row_count - 1).max(1) as f32), 1.0)
            }
        }
    }
}

/// A background, and a picture that covers it.
#[derive(Clone, Debug)]
pub struct Backdrop {
    pub background: Background,
    pub picture: Option<Arc<Texture>>,
}

impl Backdrop {
    /// Fills a frame that will be scaled down by `supersample`.
    pub(super) fn render(&self, target: &Target, supersample: usize) -> Result<Frame> {
        let size = target.size;
        let mut colour = Vec::with_capacity(size.pixels());
        for y in 0..size.height() {
            let row_colour = self.background.colour_of_row(y / supersample, size.height() / supersample);
            colour.resize(colour.len() + size.width(), row_colour);
        }
        let frame = Frame::from_colour(size, colour);
        match &self.picture {
            Some(picture) => draw_picture(picture, Fit::Cover, frame, target),
            None => Ok(frame),
        }
    }
}
