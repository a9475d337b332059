//! Gathers the vertices of a batch of triangles into the layout that triangle setup reads.

use super::batch::{BATCH_TRIANGLES, Interpolants, PerTriangle};
use super::bin::CLIPPED;
use super::clip::ClippedTriangle;
use super::project::{ScreenVertex, ScreenVertices};

/// The vertices of a batch as a structure of arrays, so that two vectors hold a pair of values of eight triangles.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct VertexBatch {
    pub positions: [PerTriangle<[i32; 2]>; 3],
    pub depth_and_inv_w: [PerTriangle<[f32; 2]>; 3],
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
        Self {
            positions: [[[0; 2]; _]; 3],
            depth_and_inv_w: [[[0.0; 2]; _]; 3],
            weights: UNCLIPPED_WEIGHTS,
            has_clipped_weights: false,
        }
    }
}

impl VertexBatch {
    /// Fetches the vertices of a bin's entries, and stores their triangle and vertex indices in `interpolants`.
    pub fn gather(
        &mut self,
        entries: &[u32],
        triangles: &[[u32; 3]],
        vertices: ScreenVertices<'_>,
        clipped: &[ClippedTriangle],
        interpolants: &mut Interpolants,
    ) {
        if std::mem::take(&mut self.has_clipped_weights) {
            self.weights = UNCLIPPED_WEIGHTS;
        }
        // Two slices of one length share their bounds checks.
        let vertices =
            ScreenVertices { depth_and_inv_w: &vertices.depth_and_inv_w[..vertices.positions.len()], ..vertices };
        for (slot, &entry) in entries.iter().enumerate().take(BATCH_TRIANGLES) {
            // The entry of a clipped triangle is past the end.
            if let Some(indices) = triangles.get(entry as usize) {
                interpolants.triangle[slot] = entry;
                interpolants.vertices[slot] = *indices;
                for (vertex, &index) in indices.iter().enumerate() {
                    self.positions[vertex][slot] = vertices.positions[index as usize];
                    self.depth_and_inv_w[vertex][slot] = vertices.depth_and_inv_w[index as usize];
                }
            } else {
                let triangle = self.set_clipped(slot, &clipped[(entry & !CLIPPED) as usize]);
                interpolants.triangle[slot] = triangle;
                interpolants.vertices[slot] = triangles[triangle as usize];
            }
        }
    }

    /// Stores a clipped triangle, and returns the index of the original.
    #[cold]
    fn set_clipped(&mut self, slot: usize, clipped_triangle: &ClippedTriangle) -> u32 {
        self.has_clipped_weights = true;
        for vertex in 0..3 {
            let ScreenVertex { position, depth, inv_w } = clipped_triangle.vertices[vertex];
            self.positions[vertex][slot] = position;
            self.depth_and_inv_w[vertex][slot] = [depth, inv_w];
            [self.weights[0][vertex][slot], self.weights[1][vertex][slot]] =
                clipped_triangle.weights[vertex].to_array();
        }
        clipped_triangle.triangle
    }
}
