//! Gathers the vertices of a batch of triangles into the layout that triangle setup reads.

use super::batch::{BATCH_TRIANGLES, Equations, PerTriangle};
use super::bin::CLIPPED;
use super::clip::ClippedTriangle;
use super::project::{ScreenVertex, ScreenVertices};

/// The vertices of a batch as a structure of arrays, so that one vector holds one value of eight triangles.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct VertexBatch {
    pub x: [PerTriangle<i32>; 3],
    pub y: [PerTriangle<i32>; 3],
    pub depth: [PerTriangle<f32>; 3],
    pub inv_w: [PerTriangle<f32>; 3],
    /// The barycentric weights of the original triangle's second and third vertex, at each of the three vertices.
    pub weights: [[PerTriangle<f32>; 3]; 2],
    /// Whether a clipped triangle has overwritten some of `weights`, so that the next batch must reset them.
    has_clipped_weights: bool,
}

const UNCLIPPED_WEIGHTS: [[PerTriangle<f32>; 3]; 2] = [
    [[0.0; BATCH_TRIANGLES], [1.0; BATCH_TRIANGLES], [0.0; BATCH_TRIANGLES]],
    [[0.0; BATCH_TRIANGLES], [0.0; BATCH_TRIANGLES], [1.0; BATCH_TRIANGLES]],
];

impl Default for VertexBatch {
    fn default() -> Self {
        let ints = [[0; BATCH_TRIANGLES]; 3];
        let floats = [[0.0; BATCH_TRIANGLES]; 3];
        Self { x: ints, y: ints, depth: floats, inv_w: floats, weights: UNCLIPPED_WEIGHTS, has_clipped_weights: false }
    }
}

impl VertexBatch {
    /// Fetches the vertices of a bin's entries, and stores their triangle and vertex indices in `equations`.
    pub fn gather(
        &mut self,
        entries: &[u32],
        triangles: &[[u32; 3]],
        vertices: ScreenVertices<'_>,
        clipped: &[ClippedTriangle],
        equations: &mut Equations,
    ) {
        if std::mem::take(&mut self.has_clipped_weights) {
            self.weights = UNCLIPPED_WEIGHTS;
        }
        // Two slices of one length share their bounds checks.
        let vertices =
            ScreenVertices { depth_and_inv_w: &vertices.depth_and_inv_w[..vertices.positions.len()], ..vertices };
        for (slot, &entry) in entries.iter().enumerate().take(BATCH_TRIANGLES) {
            let triangle = if entry & CLIPPED == 0 {
                for (vertex, &index) in triangles[entry as usize].iter().enumerate() {
                    self.set(slot, vertex, vertices.get(index));
                }
                entry
            } else {
                self.set_clipped(slot, &clipped[(entry & !CLIPPED) as usize])
            };
            equations.triangle[slot] = triangle;
            equations.vertices[slot] = triangles[triangle as usize];
        }
    }

    #[inline(always)]
    fn set(&mut self, slot: usize, vertex: usize, value: ScreenVertex) {
        [self.x[vertex][slot], self.y[vertex][slot]] = value.position;
        self.depth[vertex][slot] = value.depth;
        self.inv_w[vertex][slot] = value.inv_w;
    }

    /// Stores a clipped triangle, and returns the index of the original.
    #[cold]
    fn set_clipped(&mut self, slot: usize, clipped_triangle: &ClippedTriangle) -> u32 {
        self.has_clipped_weights = true;
        for vertex in 0..3 {
            self.set(slot, vertex, clipped_triangle.vertices[vertex]);
            [self.weights[0][vertex][slot], self.weights[1][vertex][slot]] =
                clipped_triangle.weights[vertex].to_array();
        }
        clipped_triangle.triangle
    }
}
