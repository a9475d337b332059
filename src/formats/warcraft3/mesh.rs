//! Geosets that are validated and ready for skinning.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::document::{Document, Geoset, SkinWeights};
use super::rules::{BILLBOARDS, DONT_INHERIT, GLOBAL_SEQUENCES};
use super::skeleton::{NodeTransform, Skeleton};
use crate::common::parse_warnings::ParseWarnings;
use crate::common::skinning::{self, Influences, SkinnedVertices};
use crate::scene::Rule;

const MAX_UV_SETS: usize = 16;

/// A validated geoset. Every per-vertex list is as long as the geoset's positions.
#[derive(Debug)]
pub struct GeosetMesh {
    pub triangles: Arc<[[u32; 3]]>,
    /// There is at least one set.
    pub uv_sets: Vec<Arc<[Vec2]>>,
    /// The indices of the vertices that triangles use.
    pub used_vertices: Vec<u32>,
    /// The index of the last geoset animation that names this geoset.
    pub animation: Option<usize>,
    /// Some of its bones turn with the camera, so it must be skinned for each view.
    pub is_billboarded: bool,
    /// The rules that affect its pose.
    pub rules: Vec<&'static Rule>,
    normals: Vec<Vec3>,
    binding: Binding,
}

/// The way in which a geoset's vertices follow the nodes.
#[derive(Debug)]
struct Binding {
    /// For each bone, the nodes whose matrices it averages. `None` is a node that does not exist, and stays at rest.
    bones: Vec<Vec<Option<usize>>>,
    influences: Influences,
}

/// Returns exactly `count` values, by truncating `values` or padding them with `filler`.
fn resized<T: Copy>(values: &[T], count: usize, filler: T) -> impl Iterator<Item = T> {
    values.iter().copied().chain(std::iter::repeat(filler)).take(count)
}

impl Binding {
    /// Binds each vertex to one bone: its matrix group.
    fn from_matrix_groups(geoset: &Geoset, skeleton: &Skeleton) -> Self {
        let mut influences = Influences::default();
        for group in resized(&geoset.vertex_groups, geoset.positions.len(), 0) {
            influences.push([(group, 1.0)]);
        }
        let nodes = |object_ids: &Vec<u32>| object_ids.iter().map(|&id| skeleton.find_node(id)).collect();
        Self { bones: geoset.matrix_groups.iter().map(nodes).collect(), influences }
    }

    /// Makes a bone for each node that has any weight, and a last bone at rest for the vertices that have none.
    fn from_skin_weights(geoset: &Geoset, skeleton: &Skeleton) -> Self {
        let weighted =
            |vertex: SkinWeights| vertex.object_ids.into_iter().zip(vertex.weights).filter(|&(_, weight)| weight > 0);
        let used_ids: BTreeSet<u16> =
            geoset.skin_weights.iter().copied().flat_map(weighted).map(|(id, _)| id).collect();
        let used_ids = Vec::from_iter(used_ids);
        let bone_of = |id: u16| used_ids.partition_point(|&other| other < id) as u32;
        let rest_bone = used_ids.len() as u32;

        let mut influences = Influences::default();
        for vertex in resized(&geoset.skin_weights, geoset.positions.len(), SkinWeights::default()) {
            if vertex.weights == [0; 4] {
                influences.push([(rest_bone, 1.0)]);
            } else {
                influences.push(weighted(vertex).map(|(id, weight)| (bone_of(id), f32::from(weight) / 255.0)));
            }
        }
        let mut bones: Vec<_> = used_ids.iter().map(|&id| vec![skeleton.find_node(id.into())]).collect();
        bones.push(Vec::new());
        Self { bones, influences }
    }

    fn skin(&self, positions: &[Vec3], normals: &[Vec3], transforms: &[NodeTransform]) -> SkinnedVertices {
        let matrix = |node: &Option<usize>| node.map_or(Mat4::IDENTITY, |node| transforms[node].matrix);
        let average = |nodes: &Vec<Option<usize>>| match nodes.iter().map(matrix).reduce(|a, b| a + b) {
            Some(sum) => sum * (1.0 / nodes.len() as f32),
            None => Mat4::IDENTITY,
        };
        let matrices: Vec<Mat4> = self.bones.iter().map(average).collect();
        skinning::skin(positions, normals, &self.influences, &matrices)
    }
}

impl GeosetMesh {
    /// Returns the node that moves each vertex most. Of the nodes of a matrix group, that is the first.
    pub fn main_nodes(&self) -> Vec<Option<usize>> {
        let Binding { bones, influences } = &self.binding;
        influences.main_bones().map(|bone| *bones.get(bone?)?.first()?).collect()
    }

    /// Prepares the geoset with this index. Triangles that cannot be drawn are left out, with a warning.
    pub fn new(index: usize, document: &Document, skeleton: &Skeleton, warnings: &mut ParseWarnings) -> Self {
        let geoset = &document.geosets[index];
        let vertex_count = geoset.positions.len();
        let uses_groups =
            geoset.skin_weights.is_empty() && !geoset.matrix_groups.is_empty() && !geoset.vertex_groups.is_empty();
        let binding = if uses_groups {
            Binding::from_matrix_groups(geoset, skeleton)
        } else {
            Binding::from_skin_weights(geoset, skeleton)
        };

        let triangles = valid_triangles(geoset, uses_groups);
        if triangles.len() < geoset.indices.len() / 3 {
            let cause = "triangles name a vertex or a matrix group that their geoset lacks, and were left out";
            warnings.add(cause, geoset.offset);
        }
        if geoset.material >= document.materials.len() {
            warnings.add("a geoset names a material that the model lacks, and was left out", geoset.offset);
        }

        let nodes: BTreeSet<usize> = binding.bones.iter().flatten().flatten().copied().collect();
        let has_global_sequence =
            |node: usize| document.nodes[node].transform.tracks().iter().any(|track| track.global_sequence.is_some());
        let is_billboarded = nodes.iter().any(|&node| skeleton.is_billboarded(node));
        let mut rules = Vec::new();
        if is_billboarded {
            rules.push(&BILLBOARDS);
        }
        if nodes.iter().any(|&node| skeleton.has_dont_inherit(node)) {
            rules.push(&DONT_INHERIT);
        }
        if nodes.iter().any(|&node| skeleton.path_to_root(node).any(has_global_sequence)) {
            rules.push(&GLOBAL_SEQUENCES);
        }

        let uv_set = |set: usize| {
            let stored = geoset.uv_sets.get(set).map_or(&[][..], Vec::as_slice);
            resized(stored, vertex_count, Vec2::ZERO).collect()
        };
        Self {
            uv_sets: (0..geoset.uv_sets.len().clamp(1, MAX_UV_SETS)).map(uv_set).collect(),
            used_vertices: used_vertices(&triangles, vertex_count),
            animation: document.geoset_animations.iter().rposition(|animation| animation.geoset == index),
            normals: resized(&geoset.normals, vertex_count, Vec3::Z).collect(),
            triangles,
            is_billboarded,
            rules,
            binding,
        }
    }

    /// Returns whether the geoset is only a few quads, as glows, shadows and auras are.
    pub fn is_card(&self) -> bool {
        const MAX_CARD_TRIANGLES: usize = 8;
        self.triangles.len() <= MAX_CARD_TRIANGLES
    }

    pub fn skin(&self, geoset: &Geoset, transforms: &[NodeTransform]) -> SkinnedVertices {
        self.binding.skin(&geoset.positions, &self.normals, transforms)
    }

    /// Returns the skinned tangents. They are zero where the file has none, which disables the normal map.
    pub fn skin_tangents(&self, geoset: &Geoset, transforms: &[NodeTransform]) -> Arc<[Vec4]> {
        let stored: Vec<Vec4> = resized(&geoset.tangents, geoset.positions.len(), Vec4::ZERO).collect();
        let directions: Vec<Vec3> = stored.iter().map(|tangent| tangent.truncate()).collect();
        let skinned = self.binding.skin(&geoset.positions, &directions, transforms).normals;
        skinned.iter().zip(stored).map(|(direction, tangent)| direction.extend(tangent.w.clamp(-1.0, 1.0))).collect()
    }
}

/// Returns the triangles whose vertices all exist, and have a matrix group that exists if the geoset `uses_groups`.
fn valid_triangles(geoset: &Geoset, uses_groups: bool) -> Arc<[[u32; 3]]> {
    let has_valid_group = |vertex: usize| {
        geoset.vertex_groups.get(vertex).is_none_or(|&group| (group as usize) < geoset.matrix_groups.len())
    };
    let is_valid = |vertex: usize| vertex < geoset.positions.len() && (!uses_groups || has_valid_group(vertex));
    let triangles = geoset.indices.as_chunks::<3>().0.iter().copied();
    triangles.filter(|triangle| triangle.iter().all(|&vertex| is_valid(vertex as usize))).collect()
}

fn used_vertices(triangles: &[[u32; 3]], vertex_count: usize) -> Vec<u32> {
    let mut is_used = vec![false; vertex_count];
    for &vertex in triangles.as_flattened() {
        is_used[vertex as usize] = true;
    }
    (0..vertex_count as u32).filter(|&vertex| is_used[vertex as usize]).collect()
}
