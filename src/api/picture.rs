//! A still picture.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::assets::ImageSequence;
use crate::explain::Reference;
use crate::explain::compare::{Tolerance, compare};
use crate::output::{Encoding, ImageFormat};
use crate::scene::{Error, Frame, Result, Rgba, Warning};
use crate::shot::{ChosenShot, Renderer, parse};
use crate::thumbnail::presets;

/// A picture that was rendered, or read from a file.
#[derive(Clone)]
pub struct Picture {
    pub(crate) frame: Frame,
    pub(crate) details: PictureDetails,
    /// The camera and time that were chosen, if it is a still of a model that has something to draw.
    shot: Option<Box<ChosenShot>>,
}

/// What a picture knows besides its pixels.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PictureDetails {
    /// The file that it was read from.
    #[serde(skip)]
    path: Option<PathBuf>,
    warnings: Vec<Warning>,
    /// What a GAF of it is named.
    name: String,
    /// The palette of its model's game.
    palette: Option<Vec<Rgba>>,
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({})", self.frame.size)
    }
}

impl Picture {
    pub(crate) fn new(frame: Frame, details: PictureDetails) -> Self {
        Self { frame, details, shot: None }
    }

    pub(super) fn rendered(frame: Frame, warnings: Vec<Warning>) -> Self {
        Self::new(frame, PictureDetails { warnings, ..PictureDetails::default() })
    }

    pub(super) fn of_model(frame: Frame, renderer: &Renderer) -> Self {
        let palette = presets::palette(renderer).unwrap_or_default();
        let warnings = renderer.all_warnings();
        Self::new(frame, PictureDetails { path: None, warnings, name: renderer.loaded.unit_name(), palette })
    }

    /// Reads a GIF, or a file of any [`ImageFormat`], from the disk. Of an animation it takes the first frame.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or decoded.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let frame = ImageSequence::read(path)?.frames.swap_remove(0);
        Ok(Self::new(frame, PictureDetails { path: Some(path.to_owned()), ..PictureDetails::default() }))
    }

    /// Returns the width in pixels.
    pub fn width(&self) -> usize {
        self.frame.size.width()
    }

    /// Returns the height in pixels.
    pub fn height(&self) -> usize {
        self.frame.size.height()
    }

    /// Returns the red, green, blue and straight alpha of each pixel, top row first.
    pub fn rgba(&self) -> &[u8] {
        self.frame.colour.as_flattened()
    }

    /// Returns the problems with the shot, and those [found in the model](crate::Model::warnings) so far.
    ///
    /// The frames of a turntable or sheet have none.
    pub fn warnings(&self) -> &[Warning] {
        &self.details.warnings
    }

    /// Returns the bytes of a picture file.
    ///
    /// # Errors
    ///
    /// Fails if the format cannot hold the picture. A GAF needs a picture of a model that has its game's palette.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        self.encoding(format).encode(&self.frame)
    }

    /// Returns the bytes of a JPEG or of a lossy WebP, with a quality from 1 to 100. Other formats ignore it.
    ///
    /// # Errors
    ///
    /// Fails as [`Picture::encode`] does, or if the quality is out of range.
    pub fn encode_with_quality(&self, format: ImageFormat, quality: u8) -> Result<Vec<u8>> {
        Encoding { quality: Some(parse::quality(&quality.to_string())?), ..self.encoding(format) }.encode(&self.frame)
    }

    pub(super) fn with_shot(self, shot: Option<ChosenShot>) -> Self {
        Self { shot: shot.map(Box::new), ..self }
    }

    pub(crate) fn shot(&self) -> Option<&ChosenShot> {
        self.shot.as_deref()
    }

    pub(crate) fn encoding(&self, format: ImageFormat) -> Encoding<'_> {
        Encoding { format, quality: None, palette: self.details.palette.as_deref(), name: &self.details.name }
    }

    /// Returns the bytes of a PNG file.
    ///
    /// # Errors
    ///
    /// See [`Picture::encode`].
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.encode(ImageFormat::Png)
    }

    /// Compares the picture with a golden, as `polykiln check` does.
    ///
    /// A pixel has changed if one of its channels differs by more than `levels`. The colour of a fully transparent
    /// pixel does not count.
    ///
    /// ```
    /// use polykiln::{Model, Picture, Shot};
    ///
    /// let golden = Picture::open("golden/samples/pictures/wc3/brazier.mdl.png")?;
    /// let blue = Model::open("golden/samples/wc3/brazier.mdl", &Shot::default().team_name("blue"))?.render()?;
    /// assert!(blue.compare(&golden, 2)?.pixels > 0);
    /// assert_eq!(blue.compare(&golden, 255)?.pixels, 0);
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the two differ in size.
    pub fn compare(&self, golden: &Self, levels: u8) -> Result<Difference> {
        if self.frame.size != golden.frame.size {
            let message = format!("the picture is {}, and the other is {}", self.frame.size, golden.frame.size);
            return Err(Error::invalid_option(message));
        }
        let changes = compare(&golden.frame, &self.frame, &Tolerance { levels, ..Tolerance::default() });
        Ok(Difference { pixels: changes.pixels, levels: changes.max_difference })
    }

    pub(crate) fn as_reference(&self, tolerance: Tolerance) -> Reference<'_> {
        Reference { frame: &self.frame, path: self.details.path.as_deref(), tolerance }
    }
}

/// How far a picture is from its golden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The number of pixels that changed.
    pub pixels: usize,
    /// The largest difference in any channel of those pixels.
    pub levels: u8,
}
