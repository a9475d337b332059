//! Axes, boxes and views. World space is always the file's own, whatever its handedness.

use glam::{BVec3, Mat4, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Handedness {
    Left,
    Right,
}

/// The orientation of a model in its file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    pub handedness: Handedness,
    pub up: Vec3,
    /// The direction that the model faces.
    pub front: Vec3,
}

impl Axes {
    /// Overrides up, front or both. If only one is given and it collides with the other, the other rotates with it.
    pub fn with_overrides(self, up: Option<Vec3>, front: Option<Vec3>) -> Self {
        let rotated = |from: Vec3, to: Vec3, other: Vec3| {
            if other.dot(to) == 0.0 { other } else { (Quat::from_rotation_arc(from, to) * other).round() }
        };
        let (up, front) = match (up, front) {
            (Some(up), Some(front)) => (up, front),
            (Some(up), None) => (up, rotated(self.up, up, self.front)),
            (None, Some(front)) => (rotated(self.front, front, self.up), front),
            (None, None) => (self.up, self.front),
        };
        Self { up, front, ..self }
    }

    /// Returns the direction to the right of a viewer who looks along `forward`.
    pub fn right_of(self, forward: Vec3, up: Vec3) -> Vec3 {
        match self.handedness {
            Handedness::Left => up.cross(forward),
            Handedness::Right => forward.cross(up),
        }
    }
}

/// An axis-aligned box around at least one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Returns the end points of the twelve edges.
    pub fn edges(self) -> Vec<[Vec3; 2]> {
        let corners = self.corners();
        // An edge joins two corners whose indices differ in one bit.
        let pairs = (0..8).flat_map(|i| [1, 2, 4].map(|bit| (i, i | bit))).filter(|(from, to)| from != to);
        pairs.map(|(from, to)| [corners[from], corners[to]]).collect()
    }

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the union of two boxes, either of which may be empty.
    pub fn union_of(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) => Some(a.union(b)),
            _ => a.or(b),
        }
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Returns the corners. Bits 0, 1 and 2 of an index choose the greater x, y and z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    pub fn diagonal(self) -> f32 {
        self.min.distance(self.max)
    }
}

/// The view and projection matrices of a camera.
///
/// View space has x to the right and y up, and looks down -z, so `view_from_world` mirrors when
/// the file is left-handed. In clip space `z / w` is 1 at the near plane and 0 at the far one,
/// which suits the spacing of floats. Any projection will do, oblique ones too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
}

impl View {
    pub fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    pub fn world_from_view(&self) -> Mat4 {
        self.view_from_world.inverse()
    }

    pub fn eye(&self) -> Vec3 {
        self.world_from_view().w_axis.truncate()
    }
}
