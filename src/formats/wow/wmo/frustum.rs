//! Tests what can be seen through a rectangle of the screen.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::scene::{Bounds, View};

/// A rectangle in normalised device coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenRect {
    pub min: Vec2,
    pub max: Vec2,
}

impl ScreenRect {
    pub const FULL: Self = Self { min: Vec2::NEG_ONE, max: Vec2::ONE };

    /// Returns the overlap of two rectangles, or `None` if it is empty or only a sliver.
    pub fn intersection(self, other: Self) -> Option<Self> {
        const MIN_SIDE: f32 = 0.001;
        let min = self.min.max(other.min);
        let max = self.max.min(other.max);
        ((max - min).min_element() >= MIN_SIDE).then_some(Self { min, max })
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the four side planes and the far plane, in clip space.
    ///
    /// There is no near plane, because it would close a doorway as the eye reached it.
    fn planes(self) -> [Vec4; 5] {
        let Self { min, max } = self;
        [
            Vec4::X - Vec4::W * min.x,
            Vec4::W * max.x - Vec4::X,
            Vec4::Y - Vec4::W * min.y,
            Vec4::W * max.y - Vec4::Y,
            Vec4::Z,
        ]
    }
}

/// The view frustum of a camera.
pub struct Frustum {
    clip_from_world: Mat4,
    /// The eye in homogeneous coordinates. For a parallel projection, it is the direction towards the camera.
    pub eye: Vec4,
}

impl Frustum {
    pub fn new(view: &View) -> Self {
        let is_parallel = view.clip_from_view.z_axis.w == 0.0;
        let eye = if is_parallel { view.world_from_view().z_axis } else { view.eye().extend(1.0) };
        Self { clip_from_world: view.clip_from_world(), eye }
    }

    pub fn is_parallel(&self) -> bool {
        self.eye.w == 0.0
    }

    /// Does the same as [`Frustum::intersects_box`] for an axis-aligned box.
    pub fn intersects_bounds(&self, bounds: Bounds, rect: ScreenRect) -> bool {
        self.intersects_box(bounds.corners(), rect)
    }

    /// Returns whether a box intersects the frustum through a rectangle of the screen.
    ///
    /// The test is conservative: a box just past a corner may pass.
    pub fn intersects_box(&self, corners: [Vec3; 8], rect: ScreenRect) -> bool {
        let corners = corners.map(|corner| self.clip_from_world * corner.extend(1.0));
        rect.planes().iter().all(|plane| corners.iter().any(|&corner| plane.dot(corner) >= 0.0))
    }

    /// Returns the rectangle around the visible part of a convex polygon, or `None` if no part is visible.
    pub fn projected_bounds(&self, vertices: &[Vec3]) -> Option<ScreenRect> {
        const MIN_W: f32 = 0.0001;
        let mut polygon: Vec<Vec4> = vertices.iter().map(|vertex| self.clip_from_world * vertex.extend(1.0)).collect();
        for plane in ScreenRect::FULL.planes() {
            polygon = clip_polygon(&polygon, plane);
        }
        if polygon.len() < 3 {
            return None;
        }
        let points = polygon.iter().map(|point| point.xy() / point.w.max(MIN_W));
        points.map(|point| ScreenRect { min: point, max: point }).reduce(ScreenRect::union)
    }

    /// Returns points in world space that project to the corners of a rectangle, moved just inside the picture.
    pub fn outline(&self, ScreenRect { min, max }: ScreenRect) -> [Vec3; 4] {
        const INSET: Vec2 = Vec2::splat(0.995);
        const DEPTH: f32 = 0.01;
        let world_from_clip = self.clip_from_world.inverse();
        let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
        corners.map(|corner| world_from_clip.project_point3(corner.clamp(-INSET, INSET).extend(DEPTH)))
    }
}

/// Returns the part of a convex polygon that is on the positive side of a plane.
fn clip_polygon(polygon: &[Vec4], plane: Vec4) -> Vec<Vec4> {
    let mut clipped = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let from_distance = plane.dot(from);
        let to_distance = plane.dot(to);
        if from_distance >= 0.0 {
            clipped.push(from);
        }
        if (from_distance >= 0.0) != (to_distance >= 0.0) {
            clipped.push(from.lerp(to, from_distance / (from_distance - to_distance)));
        }
    }
    clipped
}
