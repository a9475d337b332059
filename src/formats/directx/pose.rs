//! Computes the matrices of the frames at a time, and moves the vertices by them.

use std::f32::consts::PI;
use std::sync::{Arc, OnceLock};

use glam::{Mat4, Vec3};

use super::hierarchy::MeshInstance;
use super::mesh::XMesh;
use super::model::XModel;
use super::rules::*;
use super::skin::Skin;
use super::{animation, draw};
use crate::common::rule_log::RuleLog;
use crate::common::skinning::{self, SkinnedVertices};
use crate::scene::{Bounds, DrawList, DrawOptions, Pose, Result, Rule, View};

/// A .x model at one time.
pub struct XPose<'m> {
    pub model: &'m XModel,
    pub world_from_node: Vec<Mat4>,
    /// For each node, the rules that affected its matrix or that of an ancestor.
    node_rules: Vec<Vec<&'static Rule>>,
    has_clip: bool,
    /// The meshes are posed on first use, so that several poses can do it in parallel.
    meshes: OnceLock<Vec<PosedMesh>>,
    framing_points: OnceLock<Vec<Vec3>>,
}

/// The vertices of a mesh instance in world space.
pub struct PosedMesh {
    pub vertices: SkinnedVertices,
    /// Whether the mesh's matrix, or that of its first bone, is a reflection.
    pub is_mirrored: bool,
    /// The rules that affected the vertices.
    pub rules: Vec<&'static Rule>,
}

impl<'m> XPose<'m> {
    /// Poses the frames. `seconds` is a time within the clip.
    pub fn new(model: &'m XModel, clip: Option<usize>, seconds: f64) -> Self {
        let clip = clip.map(|index| &model.clips[index]);
        let mut world_from_node: Vec<Mat4> = Vec::new();
        let mut node_rules: Vec<Vec<_>> = Vec::new();
        for node in &model.hierarchy.nodes {
            let mut log = RuleLog::new(&model.switches);
            if let Some(parent) = node.parent {
                log.record_all(&node_rules[parent]);
            }
            let mut parent_from_node = node.parent_from_node;
            if let Some(clip) = clip
                && let Some(keys) = clip.keys.get(&node.frame)
            {
                log.record_if(&TICKS_AS_FRAME_NUMBERS, clip.rate_is_guessed && seconds > 0.0);
                let tick = seconds * clip.ticks_per_second;
                parent_from_node = animation::sample(keys, tick, &node.parent_from_node, &mut log);
            }
            let matrix = node.parent.map_or(parent_from_node, |parent| world_from_node[parent] * parent_from_node);
            world_from_node.push(matrix);
            node_rules.push(log.into_rules());
        }
        Self {
            model,
            world_from_node,
            node_rules,
            has_clip: clip.is_some(),
            meshes: OnceLock::new(),
            framing_points: OnceLock::new(),
        }
    }

    /// Returns one posed mesh for each mesh instance of the hierarchy.
    pub fn meshes(&self) -> &[PosedMesh] {
        let instances = &self.model.hierarchy.instances;
        self.meshes.get_or_init(|| instances.iter().map(|instance| self.pose_mesh(instance)).collect())
    }

    fn pose_mesh(&self, instance: &MeshInstance) -> PosedMesh {
        let mesh = &self.model.meshes[instance.mesh];
        let world_from_mesh = instance.node.map_or(Mat4::IDENTITY, |node| self.world_from_node[node]);
        let mut log = RuleLog::new(&self.model.switches);
        log.record_if(&INSTANCING, instance.via_reference);

        let (mut vertices, determinant) = if let Some(skin) = &mesh.skin
            && (self.has_clip || log.apply(&SKIN_AT_REST))
        {
            let bones = self.bone_matrices(skin, world_from_mesh, &mut log);
            (skinning::skin(&mesh.positions, &mesh.normals, &skin.influences, &bones), bones[0].determinant())
        } else {
            if let Some(node) = instance.node {
                log.record_all(&self.node_rules[node]);
            }
            (skinning::transform(&mesh.positions, &mesh.normals, &world_from_mesh), world_from_mesh.determinant())
        };
        if let Some(smoothing_indices) = &mesh.smoothing_indices {
            vertices.normals = smooth_normals(mesh, smoothing_indices, &vertices.positions);
        }
        let is_mirrored = determinant < 0.0;
        log.record_if(&MIRROR_KEEPS_WINDING, is_mirrored);
        PosedMesh { vertices, is_mirrored, rules: log.into_rules() }
    }

    /// Returns the skinning matrix of each bone, followed by `world_from_mesh` for the vertices without weights.
    fn bone_matrices(&self, skin: &Skin, world_from_mesh: Mat4, log: &mut RuleLog<'_>) -> Vec<Mat4> {
        log.record_if(&SKIN_IGNORES_FRAME, world_from_mesh != Mat4::IDENTITY);
        let frame_matrix = if log.is_on(&SKIN_IGNORES_FRAME) { Mat4::IDENTITY } else { world_from_mesh };
        let mut matrices = Vec::with_capacity(skin.bones.len() + 1);
        for bone in &skin.bones {
            matrices.push(frame_matrix * self.world_from_node[bone.node] * bone.bone_from_mesh);
            log.record_all(&self.node_rules[bone.node]);
        }
        matrices.push(world_from_mesh);
        matrices
    }
}

/// Generates smooth normals as `D3DXComputeNormals` does: each face counts by its angle at the vertex.
///
/// It uses the posed positions, because a mesh under a mirror is stored inside out.
fn smooth_normals(mesh: &XMesh, smoothing_indices: &[u32], positions: &[Vec3]) -> Arc<[Vec3]> {
    let mut sums = vec![Vec3::ZERO; mesh.stored_vertex_count];
    for triangle in mesh.triangles.iter() {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        let (normal, double_area) = (b - a).cross(c - a).normalize_and_length();
        if !(double_area > 0.0 && double_area.is_finite()) {
            continue;
        }
        let angle_at_a = libm::atan2f(double_area, (b - a).dot(c - a));
        let angle_at_b = libm::atan2f(double_area, (c - b).dot(a - b));
        let angles = [angle_at_a, angle_at_b, (PI - angle_at_a - angle_at_b).max(0.0)];
        for (&vertex, angle) in triangle.iter().zip(angles) {
            sums[smoothing_indices[vertex as usize] as usize] += normal * angle;
        }
    }
    smoothing_indices.iter().map(|&index| sums[index as usize].normalize_or_zero()).collect()
}

impl Pose for XPose<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.framing_points().iter().copied())
    }

    fn framing_points(&self) -> &[Vec3] {
        match self.meshes() {
            [only] => &only.vertices.positions,
            meshes => self
                .framing_points
                .get_or_init(|| meshes.iter().flat_map(|mesh| mesh.vertices.positions.iter().copied()).collect()),
        }
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        self.world_from_node.get(point).copied()
    }

    fn draw(&self, view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, view, options))
    }
}
