//! The plane that a model stands on.

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::scene::{Bounds, View};

/// The ground under a model, and the model's size.
///
/// Ground space has its origin under the model's centre, x and y along the ground, and z up. Its unit is the model's
/// size, so nothing in the studio depends on a format's units.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub(super) world_from_ground: Mat4,
    pub(super) ground_from_world: Mat4,
    /// The diagonal of all that stands on it, in ground space. It is above 1 only for a group of models.
    pub(super) extent: f32,
}

impl Stage {
    /// Places the ground at the lowest of some points. Returns `None` if they have no extent.
    ///
    /// A model that reaches only a little below its origin is meant to sink in, as foundations and hulls do, so its
    /// ground is at the origin. `up` is a coordinate axis, and `detail` is [`Studio::detail`](super::Studio::detail).
    pub fn under(points: &[Vec3], up: Vec3, detail: f32) -> Option<Self> {
        const MAX_SUNK_SHARE: f32 = 0.2;
        let bounds = Bounds::around(points.iter().copied())?;
        let size = Some(bounds.diagonal() * detail).filter(|size| size.is_normal())?;
        let height = (bounds.max - bounds.min).dot(up).abs();
        let bottom = bounds.centre() - up * height / 2.0;
        let sinks_in = (0.0..MAX_SUNK_SHARE * height).contains(&-bottom.dot(up));
        let origin = if sinks_in { bottom.reject_from_normalized(up) } else { bottom };
        let (x, y) = up.any_orthonormal_pair();
        let [x, y, z] = [x, y, up].map(|axis| (axis * size).extend(0.0));
        let world_from_ground = Mat4::from_cols(x, y, z, origin.extend(1.0));
        Some(Self { world_from_ground, ground_from_world: world_from_ground.inverse(), extent: 1.0 / detail })
    }

    /// Returns the matrix that takes the unit square to a rectangle of the ground.
    pub(super) fn world_from_square(&self, min: Vec2, sides: Vec2) -> Mat4 {
        self.world_from_ground * Mat4::from_translation(min.extend(0.0)) * Mat4::from_scale(sides.extend(1.0))
    }

    pub(super) fn is_seen_from_above(&self, view: &View) -> bool {
        // In homogeneous coordinates this is the eye or, for a parallel projection, the direction towards it.
        let eye = view.world_from_view() * (view.clip_from_view.inverse() * Vec4::Z);
        (self.ground_from_world * eye).z > 0.0
    }
}
