//! Stretches an object sideways, so that it fills the gap between two rails.

use glam::DVec3;

use crate::formats::openbve::mesh::ObjectMesh;
use crate::formats::openbve::number::MAX_MAGNITUDE;

const MICROMETRES: f64 = 1e6;

/// How far to the right the second rail is at each end of a block. It is in micrometres, so that it can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    start: i64,
    end: i64,
}

impl Gap {
    pub fn new(start: f64, end: f64) -> Self {
        Self { start: (start * MICROMETRES).round() as i64, end: (end * MICROMETRES).round() as i64 }
    }

    /// Returns `l` or `r` for the side that the second rail starts on, or `None` if the rails meet there.
    pub fn side(self) -> Option<&'static str> {
        (self.start != 0).then_some(if self.start < 0 { "l" } else { "r" })
    }

    /// Moves the mesh's outer edge as far from the second rail as its inner edge is from the first.
    ///
    /// The edges run between its first four vertices. A mesh without four different ones is left as it is.
    pub fn stretch(self, mesh: &mut ObjectMesh) {
        const MIN_WIDTH: f64 = 0.001;
        let Some(vertices) = mesh.vertices.first_chunk::<4>() else { return };
        let mut corners = vertices.map(|vertex| vertex.position);
        corners.sort_by(|a, b| a.z.total_cmp(&b.z).then(a.x.total_cmp(&b.x)));
        let inner_first = |a: DVec3, b: DVec3| if (a.x > b.x) == (self.start < 0) { [a, b] } else { [b, a] };
        let [near_inner, near_outer] = inner_first(corners[0], corners[1]);
        let [far_inner, far_outer] = inner_first(corners[2], corners[3]);
        if corners.windows(2).any(|pair| pair[0] == pair[1]) || far_inner.z <= near_inner.z {
            return;
        }
        for position in mesh.vertices.iter_mut().map(|vertex| &mut vertex.position) {
            let share = (position.z - near_inner.z) / (far_inner.z - near_inner.z);
            let along = |near: f64, far: f64| near + (far - near) * share;
            let inner = along(near_inner.x, far_inner.x);
            let width = along(near_outer.x, far_outer.x) - inner;
            let gap = along(self.start as f64, self.end as f64) / MICROMETRES;
            let stretched = inner + (position.x - inner) * (gap - 2.0 * inner) / width;
            if width.abs() > MIN_WIDTH && stretched.abs() <= MAX_MAGNITUDE {
                position.x = stretched;
            }
        }
    }
}
