//! A geoset, checked and made ready to skin.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::document::{Document, Geoset};
use super::rules::{BILLBOARDS, DONT_INHERIT, GLOBAL_SEQUENCES};
use super::skeleton::{Placed, Skeleton};
use crate::common::parse_warnings::ParseWarnings;
use crate::common::skinning::{self, Influences, SkinnedVertices};
use crate::scene::Rule;

/// Every per-vertex list is as long as the geoset's positions.
#[derive(Debug)]
pub struct GeosetMesh {
    pub triangles: Arc<[[u32; 3]]>,
    /// At least one.
    pub coordinate_sets: Vec<Arc<[Vec2]>>,
    /// The vertices that triangles use.
    pub used: Vec<u32>,
    /// The last geoset animation that names it.
    pub animation: Option<usize>,
    pub faces_the_camera: bool,
    /// The rules that move it.
    pub rules: Vec<&'static Rule>,
    normals: Vec<Vec3>,
    /// Each bone of `influences` is the mean of these nodes. One that does not exist stays at rest.
    bones: Vec<Vec<Option<usize>>>,
    influences: Influences,
}

fn fitted<T: Copy>(values: &[T], count: usize, filler: T) -> impl Iterator<Item = T> {
    values.iter().copied().chain(std::iter::repeat(filler)).take(count)
}

impl GeosetMesh {
    pub fn new(number: usize, document: &Document, skeleton: &Skeleton, parse_warnings: &mut ParseWarnings) -> Self {
        let geoset = &document.geosets[number];
        let count = geoset.positions.len();
        let mut influences = Influences::default();
        let is_grouped = geoset.skin.is_empty() && !geoset.groups.is_empty() && !geoset.vertex_groups.is_empty();
        let bones: Vec<Vec<Option<usize>>> = if is_grouped {
            fitted(&geoset.vertex_groups, count, 0).for_each(|group| influences.push([(group, 1.0)]));
            geoset.groups.iter().map(|group| group.iter().map(|&id| skeleton.node_with(id)).collect()).collect()
        } else {
            let ids = Vec::from_iter(
                geoset
                    .skin
                    .iter()
                    .flat_map(|row| (0..4).filter(|i| row[i + 4] > 0).map(|i| row[i]))
                    .collect::<BTreeSet<_>>(),
            );
            for row in fitted(&geoset.skin, count, [0; 8]) {
                let weights = (0..4)
                    .filter(|i| row[i + 4] > 0)
                    .map(|i| (ids.partition_point(|&id| id < row[i]) as u32, f32::from(row[i + 4]) / 255.0));
                influences.push(weights.chain((row[4..] == [0; 4]).then_some((ids.len() as u32, 1.0))));
            }
            ids.iter().map(|&id| vec![skeleton.node_with(id.into())]).chain([Vec::new()]).collect()
        };

        let has_group = |index: u32| {
            !is_grouped || geoset.vertex_groups.get(index as usize).is_none_or(|&group| (group as usize) < bones.len())
        };
        let is_sound =
            |triangle: &&[u32; 3]| triangle.iter().all(|&index| (index as usize) < count && has_group(index));
        let triangles: Arc<[[u32; 3]]> = geoset.indices.as_chunks().0.iter().filter(is_sound).copied().collect();
        if triangles.len() < geoset.indices.len() / 3 {
            parse_warnings.add(
                "triangles name a vertex or a matrix group that their geoset lacks, and were left out",
                geoset.offset,
            );
        }
        if geoset.material >= document.materials.len() {
            parse_warnings.add("a geoset names a material that the model lacks, and was left out", geoset.offset);
        }
        let mut is_used = vec![false; count];
        triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);

        let nodes: BTreeSet<usize> = bones.iter().flatten().flatten().copied().collect();
        let runs_globally = |node: usize| {
            let own = &document.nodes[node].transform;
            [&own.translation, &own.rotation, &own.scale].iter().any(|track| track.global_sequence.is_some())
        };
        let faces_the_camera = nodes.iter().any(|&node| skeleton.faces_the_camera(node));
        let applied = [
            (faces_the_camera, &BILLBOARDS),
            (nodes.iter().any(|&node| skeleton.is_independent(node)), &DONT_INHERIT),
            (nodes.iter().any(|&node| skeleton.lineage(node).any(runs_globally)), &GLOBAL_SEQUENCES),
        ];
        let sets = fitted(
            &geoset.coordinate_sets.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            geoset.coordinate_sets.len().clamp(1, 16),
            &[],
        )
        .collect::<Vec<_>>();
        Self {
            triangles,
            coordinate_sets: sets.into_iter().map(|set| fitted(set, count, Vec2::ZERO).collect()).collect(),
            used: (0..count as u32).filter(|&index| is_used[index as usize]).collect(),
            animation: document.geoset_animations.iter().rposition(|animation| animation.geoset == number),
            faces_the_camera,
            rules: applied.into_iter().filter_map(|(applies, rule)| applies.then_some(rule)).collect(),
            normals: fitted(&geoset.normals, count, Vec3::Z).collect(),
            bones,
            influences,
        }
    }

    fn matrices(&self, placed: &[Placed]) -> Vec<Mat4> {
        let mean = |nodes: &Vec<Option<usize>>| {
            let sum =
                nodes.iter().map(|node| node.map_or(Mat4::IDENTITY, |node| placed[node].matrix)).reduce(|a, b| a + b);
            sum.map_or(Mat4::IDENTITY, |sum| sum * (1.0 / nodes.len() as f32))
        };
        self.bones.iter().map(mean).collect()
    }

    pub fn skin(&self, geoset: &Geoset, placed: &[Placed]) -> SkinnedVertices {
        skinning::skin(&geoset.positions, &self.normals, &self.influences, &self.matrices(placed))
    }

    /// Zero where the file has none, which leaves a normal map without effect.
    pub fn tangents(&self, geoset: &Geoset, placed: &[Placed]) -> Arc<[Vec4]> {
        let stored: Vec<Vec4> = fitted(&geoset.tangents, geoset.positions.len(), Vec4::ZERO).collect();
        let directions: Vec<Vec3> = stored.iter().map(|tangent| tangent.truncate()).collect();
        let turned = skinning::skin(&geoset.positions, &directions, &self.influences, &self.matrices(placed)).normals;
        turned.iter().zip(stored).map(|(direction, tangent)| direction.extend(tangent.w.clamp(-1.0, 1.0))).collect()
    }
}
