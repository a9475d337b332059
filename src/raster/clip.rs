//! Clips triangles to the near plane and the guard band. The depth test takes care of the far plane.

use glam::{DVec2, DVec4, Vec2};

use super::project::{NEEDS_CLIPPING, ScreenVertex, Viewport};

/// The planes in guard space. A point is inside if its dot product with each of them is not negative.
const CLIP_PLANES: [DVec4; 5] = [
    DVec4::new(0.0, 0.0, -1.0, 1.0),
    DVec4::new(1.0, 0.0, 0.0, 1.0),
    DVec4::new(-1.0, 0.0, 0.0, 1.0),
    DVec4::new(0.0, 1.0, 0.0, 1.0),
    DVec4::new(0.0, -1.0, 0.0, 1.0),
];

/// A part of a triangle that was clipped.
///
/// It has no attributes. Instead, each of its vertices has barycentric weights in the original triangle.
#[derive(Clone, Copy, Debug)]
pub struct ClippedTriangle {
    /// The index of the original triangle in its mesh.
    pub triangle: u32,
    pub vertices: [ScreenVertex; 3],
    /// For each vertex, the weights of the original triangle's second and third vertex.
    pub weights: [Vec2; 3],
}

#[derive(Clone, Copy, Debug)]
struct ClipVertex {
    point: DVec4,
    weights: DVec2,
    /// The screen position. An unclipped vertex keeps the one that it shares with its other triangles.
    snapped: Option<ScreenVertex>,
}

/// A Sutherland-Hodgman clipper, which keeps its buffers between triangles.
#[derive(Debug, Default)]
pub struct Clipper {
    polygon: Vec<ClipVertex>,
    scratch: Vec<ClipVertex>,
}

impl Clipper {
    /// Clips a triangle, given its vertices both in guard space and `projected`, and returns what is left as a fan.
    pub fn clip(
        &mut self,
        viewport: &Viewport,
        triangle: u32,
        points: [DVec4; 3],
        projected: [ScreenVertex; 3],
    ) -> impl Iterator<Item = ClippedTriangle> {
        self.polygon.clear();
        if points.iter().all(|point| point.is_finite()) {
            for (i, weights) in [DVec2::ZERO, DVec2::X, DVec2::Y].into_iter().enumerate() {
                let is_inside = projected[i].position[0] != NEEDS_CLIPPING;
                self.polygon.push(ClipVertex { point: points[i], weights, snapped: is_inside.then_some(projected[i]) });
            }
        }
        for plane in CLIP_PLANES {
            self.clip_to_plane(plane);
        }
        for vertex in &mut self.polygon {
            vertex.snapped = vertex.snapped.or_else(|| viewport.snap(vertex.point));
        }
        let polygon = &self.polygon;
        (2..polygon.len()).filter_map(move |i| {
            let a = polygon[0];
            let b = polygon[i - 1];
            let c = polygon[i];
            let weights = [a, b, c].map(|vertex| vertex.weights.as_vec2());
            Some(ClippedTriangle { triangle, vertices: [a.snapped?, b.snapped?, c.snapped?], weights })
        })
    }

    fn clip_to_plane(&mut self, plane: DVec4) {
        self.scratch.clear();
        for (i, &from) in self.polygon.iter().enumerate() {
            let to = self.polygon[(i + 1) % self.polygon.len()];
            let from_inside = plane.dot(from.point) >= 0.0;
            let to_inside = plane.dot(to.point) >= 0.0;
            if from_inside {
                self.scratch.push(from);
            }
            if from_inside != to_inside {
                // Interpolating from the inside end gives both triangles of an edge the same point.
                let (inside, outside) = if from_inside { (from, to) } else { (to, from) };
                let t = plane.dot(inside.point) / (plane.dot(inside.point) - plane.dot(outside.point));
                if t > 0.0 {
                    let point = inside.point.lerp(outside.point, t);
                    let weights = inside.weights.lerp(outside.weights, t);
                    self.scratch.push(ClipVertex { point, weights, snapped: None });
                }
            }
        }
        std::mem::swap(&mut self.polygon, &mut self.scratch);
    }
}
