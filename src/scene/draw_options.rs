//! The choices of a shot that a format must honour when it makes a draw list.

use glam::Vec3;

use super::{Filter, Rgba};

/// The lighting, filtering and diagnostics to build a draw list with.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOptions {
    /// The light, or `None` to draw unlit.
    pub light: Option<Light>,
    /// The light's specular colour, for a format that has highlights.
    pub specular: Vec3,
    /// The texture filter, or `None` to let the format choose.
    pub filter: Option<Filter>,
    /// Whether the camera was fitted around the model. If so, it counts as outside a building even above a floor.
    pub is_fitted: bool,
    /// The list should include debug lines, dropped faces and full provenance.
    pub explain: bool,
    /// Parts will be hidden or framed. So each draw needs its provenance, and none may be culled as being behind another.
    pub is_filtered: bool,
    /// The list should include every dropped face, even if more of the model must be loaded to find them.
    pub record_dropped: bool,
}

impl DrawOptions {
    pub fn needs_provenance(&self) -> bool {
        self.explain || self.is_filtered
    }
}

/// One directional light and an ambient term. Colours are in `0..=1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The unit vector towards the light, in world space.
    pub direction: Vec3,
    pub ambient: Vec3,
    pub diffuse: Vec3,
}

impl Light {
    /// Returns the unclamped light that falls on a surface with this unit normal.
    pub fn irradiance(&self, normal: Vec3) -> Vec3 {
        self.ambient + self.diffuse * normal.dot(self.direction).max(0.0)
    }
}

/// A player colour. Each format has its own list of numbers and names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Team {
    Index(usize),
    /// A name in lower case, with hyphens between words.
    Name(String),
    Colour(Rgba),
}

impl Default for Team {
    fn default() -> Self {
        Self::Index(0)
    }
}
