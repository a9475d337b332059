//! Rectangles of the screen, and what shows through them.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::scene::{Bounds, View};

/// In clip coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub min: Vec2,
    pub max: Vec2,
}

impl Window {
    pub const SCREEN: Self = Self { min: Vec2::NEG_ONE, max: Vec2::ONE };

    pub fn overlap(self, other: Self) -> Option<Self> {
        const SLIVER: f32 = 0.001;
        Some(Self { min: self.min.max(other.min), max: self.max.min(other.max) })
            .filter(|both| (both.max - both.min).min_element() >= SLIVER)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The four sides and the far plane. With a near plane, a doorway would close as the eye reached it.
    fn planes(self) -> [Vec4; 5] {
        let min = self.min;
        let max = self.max;
        [
            Vec4::X - Vec4::W * min.x,
            Vec4::W * max.x - Vec4::X,
            Vec4::Y - Vec4::W * min.y,
            Vec4::W * max.y - Vec4::Y,
            Vec4::Z,
        ]
    }
}

pub struct Frustum {
    clip_from_world: Mat4,
    /// A point; or for a parallel projection the direction towards the eye, with `w` 0.
    pub eye: Vec4,
}

impl Frustum {
    pub fn new(view: &View) -> Self {
        let is_parallel = view.clip_from_view.z_axis.w == 0.0;
        let eye = if is_parallel { view.world_from_view().z_axis } else { view.eye().extend(1.0) };
        Self { clip_from_world: view.clip_from_world(), eye }
    }

    /// It may also be true of a box that just misses a corner.
    pub fn touches(&self, bounds: Bounds, window: Window) -> bool {
        self.may_see(bounds.corners(), window)
    }

    pub fn may_see(&self, corners: [Vec3; 8], window: Window) -> bool {
        let corners = corners.map(|corner| self.clip_from_world * corner.extend(1.0));
        window.planes().iter().all(|plane| corners.iter().any(|&corner| plane.dot(corner) >= 0.0))
    }

    /// Around what shows of a convex polygon.
    pub fn window_of(&self, corners: &[Vec3]) -> Option<Window> {
        let mut polygon: Vec<Vec4> = corners.iter().map(|corner| self.clip_from_world * corner.extend(1.0)).collect();
        for plane in Window::SCREEN.planes() {
            let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
            let kept = |(&from, &to): (&Vec4, &Vec4)| {
                let a = plane.dot(from);
                let b = plane.dot(to);
                [(a >= 0.0).then_some(from), ((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b)))]
            };
            polygon = edges.flat_map(kept).flatten().collect();
        }
        let points = polygon.iter().map(|point| point.xy() / point.w.max(0.0001));
        points.map(|point| Window { min: point, max: point }).reduce(Window::union).filter(|_| polygon.len() >= 3)
    }

    /// A window's corners somewhere in the world, for drawing over the picture.
    pub fn outline(&self, Window { min, max }: Window) -> [Vec3; 4] {
        let world_from_clip = self.clip_from_world.inverse();
        let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
        corners.map(|corner| {
            world_from_clip.project_point3(corner.clamp(Vec2::splat(-0.995), Vec2::splat(0.995)).extend(0.01))
        })
    }
}
