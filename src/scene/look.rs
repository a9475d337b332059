//! The choices of a shot that a format must honour when it makes a draw list.

use glam::Vec3;

use super::{Filter, Rgba};

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    /// `None` is unlit.
    pub light: Option<Light>,
    /// `None` leaves it to the format.
    pub filter: Option<Filter>,
    /// In the [game's view](super::GameView), how far the camera has come round, in degrees.
    pub game_yaw: Option<f32>,
    /// The format [paints](super::Painter) the picture itself.
    pub is_painted: bool,
    /// The camera was fitted around the model, so it is outside, whatever lies under it.
    pub is_fitted: bool,
    /// Also list the dropped faces and the guides.
    pub explain: bool,
    /// The dropped faces are wanted, not only the guides, even if more must be loaded to list them.
    pub lists_dropped: bool,
}

/// One directional light and its ambient term. Colours are in `0..=1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// A unit vector in world space.
    pub towards: Vec3,
    pub ambient: Vec3,
    pub diffuse: Vec3,
}

impl Light {
    /// What falls on a surface with this unit normal, not yet clamped.
    pub fn on(&self, normal: Vec3) -> Vec3 {
        self.ambient + self.diffuse * normal.dot(self.towards).max(0.0)
    }
}

/// A player colour. Each format has its own list for numbers and names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Team {
    Index(usize),
    /// In lower case, with hyphens between words.
    Name(String),
    Colour(Rgba),
}

impl Default for Team {
    fn default() -> Self {
        Self::Index(0)
    }
}
