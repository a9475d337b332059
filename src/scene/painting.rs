//! A game's own picture of a model, which a format paints with that game's arithmetic.

use glam::{IVec2, Mat3, Vec3};

use super::{DrawList, Fragment, Frame, Look, Result, Rgba, View};

/// A fixed, parallel view. It may be oblique.
#[derive(Clone, Copy, Debug)]
pub struct GameView {
    /// To pixels at the game's own size.
    pub view_from_world: Mat3,
}

/// A rectangle of whole pixels around the model's origin, with y running down. `max` is outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub min: IVec2,
    pub max: IVec2,
}

impl Extent {
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

pub struct Canvas<'a> {
    pub extent: Extent,
    /// Opaque, or all zeros.
    pub background: Rgba,
    /// Whether the game's own anti-aliasing is wanted.
    pub smooth: bool,
    /// The same pose as a draw list, and a view that matches the picture. Records refer to them.
    pub list: &'a DrawList,
    pub view: &'a View,
}

pub struct Painting {
    /// With faces and depth, if [`Look::explain`] asked for them.
    pub frame: Frame,
    /// Likewise, each fragment in draw order with the number of its pixel.
    pub fragments: Vec<(usize, Fragment)>,
}

/// A pose that can paint itself, turned by [`Look::game_yaw`].
pub trait Painter {
    /// The picture that the game would make for it.
    fn extent(&self, yaw: f32) -> Extent;

    /// The corners of its shadow, in world space.
    fn shadow(&self, yaw: f32) -> Vec<Vec3>;

    /// `canvas.extent` holds at least that.
    fn paint(&self, canvas: &Canvas<'_>, look: &Look) -> Result<Painting>;
}
