//! The library's public face. Its types wrap those of the inside, which stay free to change.
#![deny(missing_docs)]

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::check::{Reel, compare};
use crate::farm::plan::Tolerance;
use crate::output::{self, ImageFormat};
use crate::scene::{self, Frame};
use crate::shot::{self, Renderer, Timings};

/// Why something could not be done. It prints as one line: file, place and cause.
#[derive(Clone, Debug)]
pub struct Error(scene::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Something that was wrong but left a picture possible. It prints as one line.
#[derive(Clone, Debug)]
pub struct Warning(scene::Warning);

impl Warning {
    /// As `--allow` names it, such as `missing-texture`. Later releases may add kinds.
    pub fn kind(&self) -> &str {
        self.0.kind.name()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// How a model is to be shown.
///
/// The default is a lit, smooth-edged front three-quarter view that fills 256 by 256 pixels on a
/// clear background.
#[derive(Clone, Debug, Default)]
pub struct Shot(shot::Shot);

impl Shot {
    /// Sets a shot option as `--name=value` would on the command line. A flag takes `true` or `false`.
    ///
    /// ```
    /// let mut shot = polykiln::Shot::default();
    /// shot.set("size", "320x200")?.set("unlit", "true")?.set("set", "ta.shadow=off")?;
    /// assert!(shot.set("aa", "3").is_err());
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such option, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self, Error> {
        self.0.set(name, value).map_err(Error)?;
        Ok(self)
    }
}

/// A model with its textures, loaded for one shot.
pub struct Model(Renderer);

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.0.path).finish()
    }
}

impl Model {
    /// Reads a model of any supported format, and the files that it names. The path may lead into an archive.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no model, or is too damaged to use, or if the shot's options
    /// contradict each other. A missing texture is only a [warning](Model::warnings).
    pub fn open(path: impl AsRef<Path>, shot: &Shot) -> Result<Self, Error> {
        Renderer::open(path.as_ref(), &shot.0, &Arc::default(), &Arc::default()).map(Self).map_err(Error)
    }

    /// Draws the model, if the picture is large on rayon's current pool. One with nothing to draw gives the bare
    /// background, and a warning.
    ///
    /// # Errors
    ///
    /// If the model cannot be posed or the camera cannot be placed.
    pub fn render(&self) -> Result<Picture, Error> {
        let still = self.0.still(false, &mut Timings::default()).map_err(Error)?;
        let size = self.0.size();
        let bare = || Frame::from_colour(size, vec![self.0.shot.background; size.pixels()]);
        Ok(Picture(still.map_or_else(bare, output::finished)))
    }

    /// What has been wrong so far. Some files are read only when the model is drawn.
    ///
    /// ```
    /// let mut shot = polykiln::Shot::default();
    /// let model = polykiln::Model::open("golden/samples/x/koi.x", shot.set("clip", "fly")?)?;
    /// model.render()?;
    /// assert_eq!(model.warnings()[0].kind(), "fallback");
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    pub fn warnings(&self) -> Vec<Warning> {
        self.0.warnings.to_vec().into_iter().map(Warning).collect()
    }
}

/// A picture that was rendered or read.
#[derive(Clone)]
pub struct Picture(Frame);

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({})", self.0.size)
    }
}

impl Picture {
    /// Reads a PNG, GIF, WebP, JPEG, BMP or TGA file. Of an animation it takes the first frame.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no sound picture.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Reel::read(path.as_ref()).map(|mut reel| Self(reel.frames.swap_remove(0))).map_err(Error)
    }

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
        output::encode(&self.0, ImageFormat::Png).map_err(Error)
    }

    /// Compares it with a golden as `polykiln check` does: a pixel has changed if one of its channels is off by more
    /// than `levels`, and the colour of a fully clear pixel does not count.
    ///
    /// ```
    /// use polykiln::{Model, Picture, Shot};
    ///
    /// let golden = Picture::open("golden/samples/pictures/wc3/brazier.mdl.png")?;
    /// let blue = Model::open("golden/samples/wc3/brazier.mdl", Shot::default().set("team", "blue")?)?.render()?;
    /// assert!(blue.compare(&golden, 2)?.pixels > 0);
    /// assert_eq!(blue.compare(&golden, 255)?.pixels, 0);
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If their sizes differ.
    pub fn compare(&self, golden: &Self, levels: u8) -> Result<Difference, Error> {
        let size = self.0.size;
        let expected = golden.0.size;
        if size != expected {
            return Err(Error(scene::Error::invalid_option(format!(
                "the picture is {size}, and its golden is {expected}"
            ))));
        }
        let changes = compare(&golden.0, &self.0, &Tolerance { levels, ..Tolerance::default() });
        Ok(Difference { pixels: changes.pixels, levels: changes.most })
    }
}

/// How far a picture is from its golden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// How many have changed.
    pub pixels: usize,
    /// The most that a channel of one of those is off.
    pub levels: u8,
}
