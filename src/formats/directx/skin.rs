//! Turns a mesh's `SkinWeights`, which are stored by bone, into influences by vertex.

use glam::Mat4;

use super::document::{Mesh, ObjectIndex, VertexWeight};
use super::hierarchy::Hierarchy;
use crate::common::parse_warnings::ParseWarnings;
use crate::common::skinning::Influences;
use crate::scene::limits;

/// Weights are normalised only if their sum is further than this from 1.
///
/// Exporters round them, and games use them as is.
const WEIGHT_SUM_TOLERANCE: f32 = 0.05;
/// A vertex whose weights add up to less than this has no bones.
const MIN_WEIGHT_SUM: f32 = 1e-6;

/// The bones of a mesh, and their influence on each vertex.
#[derive(Debug)]
pub struct Skin {
    /// The bones. There is at least one.
    pub bones: Vec<Bone>,
    /// The bones and weights of each vertex. A vertex without weights has the bone index `bones.len()`, which stands
    /// for the mesh's own frame.
    pub influences: Influences,
}

/// A node that moves vertices, with the inverse of its bind pose.
#[derive(Debug)]
pub struct Bone {
    /// An index into [`Hierarchy::nodes`].
    pub node: usize,
    pub bone_from_mesh: Mat4,
}

/// The weight of one bone on a stored position.
#[derive(Clone, Copy, Default)]
struct Influence {
    bone: u32,
    weight: f32,
}

/// The influences on each stored position, in the order of the bones.
struct InfluencesByPosition {
    /// The index in `influences` at which those of each position start, and then the total.
    starts: Vec<u32>,
    influences: Vec<Influence>,
}

impl InfluencesByPosition {
    /// Transposes the weights of each bone by a counting sort.
    fn new(weights_by_bone: &[&[VertexWeight]], position_count: usize) -> Self {
        let is_valid = |weight: &&VertexWeight| (weight.vertex as usize) < position_count;
        let mut starts = vec![0; position_count + 1];
        for weight in weights_by_bone.iter().copied().flatten().filter(is_valid) {
            starts[weight.vertex as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list is filled from its end, which moves its index to its start.
        let mut influences = vec![Influence::default(); total as usize];
        for (bone, weights) in weights_by_bone.iter().enumerate().rev() {
            for &VertexWeight { vertex, weight } in weights.iter().filter(is_valid).rev() {
                let start = &mut starts[vertex as usize];
                *start -= 1;
                influences[*start as usize] = Influence { bone: bone as u32, weight };
            }
        }
        Self { starts, influences }
    }

    fn of(&self, position: usize) -> &[Influence] {
        &self.influences[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}

impl Skin {
    /// Returns the node that moves each vertex most.
    pub fn main_nodes(&self) -> Vec<Option<usize>> {
        self.influences.main_bones().map(|bone| Some(self.bones.get(bone?)?.node)).collect()
    }

    /// Returns the skin, or `None` if the mesh has no bones. `position_indices` gives each vertex's stored position.
    pub fn new(
        mesh: &Mesh,
        position_indices: &[u32],
        frames: &ObjectIndex<'_>,
        hierarchy: &Hierarchy,
        warnings: &mut ParseWarnings,
    ) -> Option<Self> {
        let mut bones = Vec::new();
        let mut weights_by_bone = Vec::new();
        for stored in &mesh.skin_weights {
            if let Some(node) = frames.find(&stored.frame).and_then(|frame| hierarchy.first_node[frame]) {
                weights_by_bone.push(stored.weights.as_slice());
                bones.push(Bone { node, bone_from_mesh: stored.bone_from_mesh });
            } else if !stored.weights.is_empty() {
                warnings.add("skin weights name a frame that the file lacks, and were left out", stored.frame.offset);
            }
        }
        if bones.is_empty() {
            return None;
        }

        let by_position = InfluencesByPosition::new(&weights_by_bone, mesh.positions.len());
        let max_per_vertex = bones.len().min(limits::INFLUENCES.max);
        let mut influences = Influences::default();
        for &position in position_indices {
            let vertex_influences = by_position.of(position as usize).iter().take(max_per_vertex);
            let sum: f32 = vertex_influences.clone().map(|influence| influence.weight).sum();
            if sum < MIN_WEIGHT_SUM {
                influences.push([(bones.len() as u32, 1.0)]);
            } else {
                let scale = if (sum - 1.0).abs() > WEIGHT_SUM_TOLERANCE { 1.0 / sum } else { 1.0 };
                influences.push(vertex_influences.map(|influence| (influence.bone, influence.weight * scale)));
            }
        }
        Some(Self { bones, influences })
    }
}
