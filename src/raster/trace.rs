//! Records every fragment at one pixel, for `explain`.

use glam::Vec2;

use super::batch::{BATCH_BLOCKS, Equations, Fragments, Interpolants};
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH};
use super::shade::Shader;
use crate::scene::{Draw, FaceId, Fragment, FragmentResult};

/// A recorder of the fragments at one pixel of a tile.
pub struct Tracer {
    row: usize,
    column: usize,
    lane: usize,
    /// For each block of the batch, the mask of the pixel's samples that lie inside the triangle.
    inside: [u32; BATCH_BLOCKS],
    pub fragments: Vec<Fragment>,
}

impl Tracer {
    pub fn new([x, y]: [usize; 2]) -> Self {
        let lane = y % BLOCK_HEIGHT * BLOCK_WIDTH + x % BLOCK_WIDTH;
        Self { row: y / BLOCK_HEIGHT, column: x / BLOCK_WIDTH, lane, inside: [0; BATCH_BLOCKS], fragments: Vec::new() }
    }

    /// Saves the coverage of a batch before the alpha and depth tests change it.
    pub fn save_coverage(&mut self, fragments: &Fragments) {
        self.inside = fragments.coverage.map(|coverage| coverage.0[self.lane]);
    }

    /// Records the pixel's fragments from a batch that has been through its tests.
    pub fn record(
        &mut self,
        draw_index: usize,
        draw: &Draw,
        equations: &Equations,
        interpolants: &Interpolants,
        shader: &Shader,
        fragments: &Fragments,
    ) {
        let lane = self.lane;
        for (i, block_ref) in fragments.block_refs().iter().enumerate() {
            if (block_ref.row(), block_ref.column()) != (self.row, self.column) || self.inside[i] == 0 {
                continue;
            }
            let colour = shader.colours[i].0[lane].to_le_bytes();
            let test = draw.state.alpha_test;
            let written = fragments.coverage[i].0[lane];
            let result = if !(test.min..=test.max).contains(&colour[3]) {
                FragmentResult::FailedAlphaTest
            } else if written == 0 {
                FragmentResult::FailedDepthTest
            } else {
                FragmentResult::Drawn
            };
            let slot = block_ref.slot();
            let (x, y) = block_ref.pixels();
            let plane = &equations.depth;
            let uv = Vec2::from(shader.sampler_scratch.uvs[i].map(|axis| axis.0[lane]));
            self.fragments.push(Fragment {
                face: FaceId { draw: draw_index as u32, triangle: interpolants.triangle[slot] },
                result,
                written,
                depth: x.float.0[lane] * plane.ddx[slot] + y.float.0[lane] * plane.ddy[slot] + plane.origin[slot],
                uv: (!draw.shading.stages.is_empty()).then_some(uv),
                colour,
            });
        }
    }
}
