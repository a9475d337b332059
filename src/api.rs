//! The library's public face.
#![deny(missing_docs)]

use std::path::Path;
use std::sync::Arc;

use crate::output::{self, ImageFormat};
use crate::scene::{Error, Frame};
use crate::shot::{Shot, Subject, Timings};

/// A model with its textures, loaded for one shot.
pub struct Model(Subject);

impl Model {
    /// Reads a model of any supported format, and the files that it names.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no model, or is too damaged to use, or if the shot's options
    /// contradict each other. A missing texture is only a [warning](Model::warnings).
    pub fn open(path: impl AsRef<Path>, shot: &Shot) -> Result<Self, Error> {
        Subject::open(path.as_ref(), shot, &Arc::default(), &Arc::default()).map(Self)
    }

    /// Draws the model. One with nothing to draw gives the bare background, and a warning.
    ///
    /// # Errors
    ///
    /// If the model cannot be posed or the camera cannot be placed.
    pub fn render(&self) -> Result<Picture, Error> {
        let (still, size) = (self.0.still(false, &mut Timings::default())?, self.0.size());
        let bare = || Frame::from_colour(size, vec![self.0.shot.background; size.pixels()]);
        Ok(Picture(still.map_or_else(bare, output::finished)))
    }

    /// What has been wrong so far without preventing a picture, one sentence each.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings.to_vec().into_iter().map(|warning| warning.message).collect()
    }
}

/// A rendered picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture(Frame);

impl Picture {
    /// In pixels.
    pub fn width(&self) -> usize {
        self.0.size.width()
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.0.size.height()
    }

    /// Red, green, blue and straight alpha for each pixel, top row first.
    pub fn rgba(&self) -> &[u8] {
        self.0.colour.as_flattened()
    }

    /// The picture as a PNG file.
    ///
    /// # Errors
    ///
    /// If the encoder fails.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        output::encode(&self.0, ImageFormat::Png)
    }
}
