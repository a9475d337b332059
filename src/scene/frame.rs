//! Finished pictures, and what can be recorded beside them.

use std::fmt;

use glam::Vec2;

use super::{Error, Result, Rgba, limits};

/// The size of a picture: at least one pixel, and within the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    width: usize,
    height: usize,
}

impl Size {
    pub const DEFAULT: Self = Self { width: 256, height: 256 };

    pub fn new(width: usize, height: usize) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::new("a picture needs at least one pixel"));
        }
        limits::PICTURE_SIDE.check(width.max(height))?;
        Ok(Self { width, height })
    }

    pub fn width(self) -> usize {
        self.width
    }

    pub fn height(self) -> usize {
        self.height
    }

    pub fn pixels(self) -> usize {
        self.width * self.height
    }

    pub fn aspect(self) -> f32 {
        self.width as f32 / self.height as f32
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A triangle of a draw list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FaceId {
    pub draw: u32,
    /// Counted in the draw's shape.
    pub triangle: u32,
}

/// A picture, top row first. The lists after `colour` are empty unless they were asked for, and
/// describe the nearest sample of each pixel on which something was drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub size: Size,
    /// Straight alpha. A fully clear pixel is all zeros.
    pub colour: Vec<Rgba>,
    /// 1 at the near plane, and 0 at the far one or where there is nothing.
    pub depth: Vec<f32>,
    /// In view space, as `n * 0.5 + 0.5`. Alpha is 0 where there is none.
    pub normals: Vec<Rgba>,
    /// The last triangle that was drawn there.
    pub faces: Vec<Option<FaceId>>,
}

impl Frame {
    pub fn clear(size: Size) -> Self {
        Self::from_colour(size, vec![[0; 4]; size.pixels()])
    }

    pub fn from_colour(size: Size, colour: Vec<Rgba>) -> Self {
        Self { size, colour, depth: Vec::new(), normals: Vec::new(), faces: Vec::new() }
    }
}

/// One triangle's visit to one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fragment {
    pub face: FaceId,
    pub fate: Fate,
    /// How many of the pixel's samples it covers.
    pub samples: u32,
    /// At the pixel's centre, on the scale of [`Frame::depth`].
    pub depth: f32,
    /// Where the first layer was read, and what was found there after filtering.
    pub texel: Option<(Vec2, Rgba)>,
    /// Before blending.
    pub colour: Rgba,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Drawn,
    FailedAlphaTest,
    FailedDepthTest,
}
