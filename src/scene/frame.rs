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
    /// The same picture as `colour`, if it was made from a palette.
    pub indexed: Option<Indexed>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Indexed {
    /// At most 256.
    pub palette: Vec<Rgba>,
    pub indices: Vec<u8>,
}

impl Frame {
    pub fn clear(size: Size) -> Self {
        Self::from_colour(size, vec![[0; 4]; size.pixels()])
    }

    pub fn from_colour(size: Size, colour: Vec<Rgba>) -> Self {
        Self { size, colour, depth: Vec::new(), normals: Vec::new(), faces: Vec::new(), indexed: None }
    }
}

/// One triangle's visit to one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fragment {
    pub face: FaceId,
    pub fate: Fate,
    /// A bit for each sample of the pixel that it was written to.
    pub written: u32,
    /// At the pixel's centre, on the scale of [`Frame::depth`].
    pub depth: f32,
    /// Where the first layer was read.
    pub coordinates: Option<Vec2>,
    /// Before blending.
    pub colour: Rgba,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Drawn,
    FailedAlphaTest,
    FailedDepthTest,
}

/// A rectangle of pixels, from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Region {
    /// The least one that holds every pixel for which `bits` is not 0. That is given red in the lowest byte.
    pub fn showing(frame: &Frame, bits: impl Fn(u32) -> u32) -> Option<Self> {
        let mut columns = vec![0; frame.size.width];
        let is_used = |row: &[Rgba]| {
            let used = columns.iter_mut().zip(row).fold(0, |used, (column, &pixel)| {
                let own = bits(u32::from_le_bytes(pixel));
                *column |= own;
                used | own
            });
            used != 0
        };
        let rows = Vec::from_iter(frame.colour.chunks_exact(frame.size.width).map(is_used));
        let x = columns.iter().position(|&used| used != 0)?;
        let y = rows.iter().position(|&used| used)?;
        let right = columns.iter().rposition(|&used| used != 0)?;
        let bottom = rows.iter().rposition(|&used| used)?;
        Some(Self { x, y, width: right + 1 - x, height: bottom + 1 - y })
    }

    /// The least one that holds every pixel whose index is `wanted`.
    pub fn around(size: Size, wanted: impl Fn(usize) -> bool) -> Option<Self> {
        let mut min = [size.width, size.height];
        let mut max = [0, 0];
        for y in 0..size.height {
            let Some(first) = (0..size.width).find(|x| wanted(y * size.width + x)) else { continue };
            let last = (first..size.width).rfind(|x| wanted(y * size.width + x)).unwrap_or(first);
            min = [min[0].min(first), min[1].min(y)];
            max = [max[0].max(last + 1), y + 1];
        }
        (max[1] > 0).then(|| Self { x: min[0], y: min[1], width: max[0] - min[0], height: max[1] - min[1] })
    }

    pub fn contains(self, x: usize, y: usize) -> bool {
        x.wrapping_sub(self.x) < self.width && y.wrapping_sub(self.y) < self.height
    }
}
