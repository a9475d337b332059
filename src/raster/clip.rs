//! Cuts triangles at the near plane and the guard band. The depth test takes care of the far plane.

use glam::{DVec2, DVec4, Vec2};

use super::project::{Corner, NEEDS_CLIPPING, Viewport};

/// A point is kept when its dot product with each is not negative.
const PLANES: [DVec4; 5] = [
    DVec4::new(0.0, 0.0, -1.0, 1.0),
    DVec4::new(1.0, 0.0, 0.0, 1.0),
    DVec4::new(-1.0, 0.0, 0.0, 1.0),
    DVec4::new(0.0, 1.0, 0.0, 1.0),
    DVec4::new(0.0, -1.0, 0.0, 1.0),
];

/// A part of a clipped triangle. It has no attributes of its own: each corner says where it lies
/// in the whole triangle.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub triangle: u32,
    pub corners: [Corner; 3],
    /// The weights of the whole triangle's second and third vertex.
    pub weights: [Vec2; 3],
}

#[derive(Clone, Copy, Debug)]
struct Vertex {
    point: DVec4,
    weights: DVec2,
    /// A vertex that needed no clipping keeps its snapped place, which its other triangles share.
    snapped: Option<Corner>,
}

#[derive(Debug, Default)]
pub struct Clipper {
    outline: Vec<Vertex>,
    next: Vec<Vertex>,
}

impl Clipper {
    /// What is left of a triangle whose vertices are `points` in guard space and `corners` on screen.
    pub fn clip(
        &mut self,
        viewport: &Viewport,
        triangle: u32,
        points: [DVec4; 3],
        corners: [Corner; 3],
    ) -> impl Iterator<Item = Piece> {
        self.outline.clear();
        if points.iter().all(|point| point.is_finite()) {
            self.outline.extend([DVec2::ZERO, DVec2::X, DVec2::Y].into_iter().enumerate().map(|(i, weights)| Vertex {
                point: points[i],
                weights,
                snapped: (corners[i].place[0] != NEEDS_CLIPPING).then_some(corners[i]),
            }));
        }
        for plane in PLANES {
            self.cut(plane);
        }
        for vertex in &mut self.outline {
            vertex.snapped = vertex.snapped.or_else(|| viewport.corner(vertex.point));
        }
        let outline = &self.outline;
        (2..outline.len()).filter_map(move |i| {
            let [a, b, c] = [outline[0], outline[i - 1], outline[i]];
            let weights = [a, b, c].map(|vertex| vertex.weights.as_vec2());
            Some(Piece { triangle, corners: [a.snapped?, b.snapped?, c.snapped?], weights })
        })
    }

    fn cut(&mut self, plane: DVec4) {
        self.next.clear();
        for (i, &from) in self.outline.iter().enumerate() {
            let to = self.outline[(i + 1) % self.outline.len()];
            let from_kept = plane.dot(from.point) >= 0.0;
            let to_kept = plane.dot(to.point) >= 0.0;
            if from_kept {
                self.next.push(from);
            }
            if from_kept != to_kept {
                // Always from the kept end, so that both triangles of an edge get the same point.
                let (kept, lost) = if from_kept { (from, to) } else { (to, from) };
                let share = plane.dot(kept.point) / (plane.dot(kept.point) - plane.dot(lost.point));
                if share > 0.0 {
                    let point = kept.point.lerp(lost.point, share);
                    let weights = kept.weights.lerp(lost.weights, share);
                    self.next.push(Vertex { point, weights, snapped: None });
                }
            }
        }
        std::mem::swap(&mut self.outline, &mut self.next);
    }
}
