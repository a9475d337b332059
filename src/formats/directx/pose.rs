//! Places the frames, and then the vertices.

use std::sync::{Arc, OnceLock};

use glam::{Mat4, Vec3};

use super::draw;
use super::hierarchy::Placement;
use super::mesh::XMesh;
use super::model::Scene;
use super::rules::*;
use crate::common::skinning::{self, SkinnedVertices};
use crate::scene::{Bounds, DrawList, DrawOptions, Pose, Result, Rule, View};

pub struct Stance<'m> {
    pub scene: &'m Scene,
    pub world_from_node: Vec<Mat4>,
    /// For each node, the rules that moved it or a node above it.
    moved_by: Vec<Vec<&'static Rule>>,
    plays_a_clip: bool,
    /// Skinned on first use, which may be on any thread.
    placed: OnceLock<Vec<Placed>>,
    subject: OnceLock<Vec<Vec3>>,
}

/// A placement's vertices in world space.
pub struct Placed {
    pub vertices: SkinnedVertices,
    pub mirrored: bool,
    pub rules: Vec<&'static Rule>,
}

impl<'m> Stance<'m> {
    pub fn new(scene: &'m Scene, clip: Option<usize>, seconds: f64) -> Self {
        let motion = clip.map(|clip| &scene.motions[clip]);
        let mut world_from_node: Vec<Mat4> = Vec::new();
        let mut moved_by: Vec<Vec<_>> = Vec::new();
        for node in &scene.hierarchy.nodes {
            let mut rules = node.parent.map_or_else(Vec::new, |parent| moved_by[parent].clone());
            let keys = motion.and_then(|motion| Some((motion, motion.keys.get(&node.frame)?)));
            let parent_from_node = keys.map_or(node.parent_from_node, |(motion, keys)| {
                rules.extend(
                    (motion.counts_frames && seconds > 0.0 && !rules.contains(&&FRAME_TICKS)).then_some(&FRAME_TICKS),
                );
                keys.at(seconds * motion.ticks_per_second, &node.parent_from_node, &scene.switches, &mut rules)
            });
            world_from_node
                .push(node.parent.map_or(parent_from_node, |parent| world_from_node[parent] * parent_from_node));
            moved_by.push(rules);
        }
        Self {
            scene,
            world_from_node,
            moved_by,
            plays_a_clip: clip.is_some(),
            placed: OnceLock::new(),
            subject: OnceLock::new(),
        }
    }

    /// One for each of the hierarchy's placements.
    pub fn placed(&self) -> &[Placed] {
        self.placed
            .get_or_init(|| self.scene.hierarchy.placements.iter().map(|placement| self.place(placement)).collect())
    }

    fn place(&self, placement: &Placement) -> Placed {
        let mesh = &self.scene.meshes[placement.mesh];
        let switches = &self.scene.switches;
        let world_from_mesh = placement.node.map_or(Mat4::IDENTITY, |node| self.world_from_node[node]);
        let mut rules = Vec::from_iter(placement.by_reference.then_some(&INSTANCING));
        let (mut vertices, typical) =
            match mesh.skin.as_ref().filter(|_| self.plays_a_clip || switches.is_on(&SKIN_AT_REST)) {
                Some(skin) => {
                    let extra = if switches.is_on(&SKIN_IGNORES_FRAME) { Mat4::IDENTITY } else { world_from_mesh };
                    let bones = skin
                        .bones
                        .iter()
                        .map(|(node, bone_from_mesh)| extra * self.world_from_node[*node] * *bone_from_mesh);
                    let bones: Vec<Mat4> = bones.chain([world_from_mesh]).collect();
                    rules.extend(skin.bones.iter().flat_map(|(node, _)| &self.moved_by[*node]));
                    rules.extend((!self.plays_a_clip).then_some(&SKIN_AT_REST));
                    rules.extend(switches.get(&SKIN_IGNORES_FRAME).filter(|_| world_from_mesh != Mat4::IDENTITY));
                    (skinning::skin(&mesh.positions, &mesh.normals, &skin.influences, &bones), bones[0])
                }
                None => {
                    rules.extend(placement.node.into_iter().flat_map(|node| &self.moved_by[node]));
                    (skinning::transform(&mesh.positions, &mesh.normals, &world_from_mesh), world_from_mesh)
                }
            };
        if let Some(smoothed_by) = &mesh.smoothed_by {
            vertices.normals = smooth_normals(mesh, smoothed_by, &vertices.positions);
        }
        let mirrored = typical.determinant() < 0.0;
        rules.extend(switches.get(&MIRROR_KEEPS_WINDING).filter(|_| mirrored));
        rules.sort_by_key(|rule| rule.id);
        rules.dedup();
        Placed { vertices, mirrored, rules }
    }
}

/// From posed positions, because a mesh under a mirror is stored inside out.
fn smooth_normals(mesh: &XMesh, smoothed_by: &[u32], positions: &[Vec3]) -> Arc<[Vec3]> {
    let mut sums = vec![Vec3::ZERO; mesh.stored_vertices];
    for triangle in mesh.triangles.iter() {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        let normal = (b - a).cross(c - a);
        triangle.iter().for_each(|&index| sums[smoothed_by[index as usize] as usize] += normal);
    }
    smoothed_by.iter().map(|&position| sums[position as usize].normalize_or_zero()).collect()
}

impl Pose for Stance<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.framing_points().iter().copied())
    }

    fn framing_points(&self) -> &[Vec3] {
        match self.placed() {
            [only] => &only.vertices.positions,
            all => self
                .subject
                .get_or_init(|| all.iter().flat_map(|placed| placed.vertices.positions.iter().copied()).collect()),
        }
    }

    fn draw(&self, view: &View, look: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw(self, view, look))
    }
}
