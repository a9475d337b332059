//! Rendered frames and their fragments.

use std::fmt;

use glam::Vec2;

use super::{Error, Result, Rgba, TRANSPARENT, limits};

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
            return Err(Error::invalid_option("a picture needs at least one pixel"));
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

    pub fn as_vec2(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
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

/// Identifies a triangle of a draw list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FaceId {
    pub draw: u32,
    /// An index into the triangles of the draw's mesh.
    pub triangle: u32,
}

/// A picture, top row first, with optional auxiliary buffers (AOVs).
///
/// `depth`, `normals` and `faces` are empty unless they were requested. They describe the nearest covered sample of
/// each pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub size: Size,
    /// The pixels, with straight alpha. A fully transparent pixel is all zeros.
    pub colour: Vec<Rgba>,
    /// The depth is 1 at the near plane, and 0 at the far one or where there is nothing.
    pub depth: Vec<f32>,
    /// View-space normals, encoded as `n * 0.5 + 0.5`. Alpha is 0 where there is none.
    pub normals: Vec<Rgba>,
    /// The last triangle that was drawn on each pixel.
    pub faces: Vec<Option<FaceId>>,
    /// The same picture as `colour`, if it was made from a palette.
    pub indexed: Option<Indexed>,
}

/// A picture as palette indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    /// The palette has at most 256 colours.
    pub palette: Vec<Rgba>,
    pub indices: Vec<u8>,
}

impl Frame {
    pub fn transparent(size: Size) -> Self {
        Self::from_colour(size, vec![TRANSPARENT; size.pixels()])
    }

    pub fn from_colour(size: Size, colour: Vec<Rgba>) -> Self {
        Self { size, colour, depth: Vec::new(), normals: Vec::new(), faces: Vec::new(), indexed: None }
    }

    pub fn is_opaque(&self) -> bool {
        self.colour.iter().all(|pixel| pixel[3] == 255)
    }

    /// Returns the colour alone, with each pixel changed by `map`.
    pub fn map_pixels(self, map: impl FnMut(Rgba) -> Rgba) -> Self {
        Self::from_colour(self.size, self.colour.into_iter().map(map).collect())
    }
}

/// What one triangle contributed to one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fragment {
    pub face: FaceId,
    pub result: FragmentResult,
    /// A bit for each sample of the pixel that it was written to.
    pub written: u32,
    /// The depth at the pixel's centre, on the scale of [`Frame::depth`].
    pub depth: f32,
    /// The texture coordinates of the first stage.
    pub uv: Option<Vec2>,
    /// The shaded colour, before blending.
    pub colour: Rgba,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FragmentResult {
    Drawn,
    FailedAlphaTest,
    FailedDepthTest,
}
