//! A group cut into one small mesh for each batch, so that a batch out of view costs nothing.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::group::{Batch, Group};
use super::light::{self, Lighting};
use crate::scene::{Bounds, Mesh, Rgba};

pub struct Room {
    pub lighting: Lighting,
    pub meshes: Vec<BatchMesh>,
}

pub struct BatchMesh {
    /// Its number among the group's batches.
    pub number: usize,
    pub batch: Batch,
    pub shape: Mesh,
    pub bounds: Bounds,
    /// These have an item for each of the shape's vertices.
    pub normals: Arc<[Vec3]>,
    pub coordinate_sets: Vec<Arc<[Vec2]>>,
    pub baked: Vec<Rgba>,
    pub weights: Option<Arc<[f32]>>,
}

fn gather<T: Copy + Default, C: FromIterator<T>>(vertices: &[usize], values: &[T]) -> C {
    vertices.iter().map(|&vertex| values.get(vertex).copied().unwrap_or_default()).collect()
}

impl Room {
    pub fn new(building: &Building, group: &Group) -> Self {
        let baked = light::baked(&building.root, group, building.profile(), &building.context().rules);
        // Each vertex's number in the last batch that used it, and that batch.
        let mut renumbered = vec![(0, usize::MAX); group.positions.len()];
        let mesh = |(number, batch): (usize, &Batch)| {
            let mut vertices = Vec::new();
            let mut renumber = |corner: u32| {
                let (own, user) = &mut renumbered[corner as usize];
                if std::mem::replace(user, number) != number {
                    *own = vertices.len() as u32;
                    vertices.push(corner as usize);
                }
                *own
            };
            let triangles =
                group.triangles[batch.triangles.clone()].iter().map(|corners| corners.map(&mut renumber)).collect();
            let positions: Arc<[Vec3]> = gather(&vertices, &group.positions);
            let normal =
                |&vertex: &usize| group.normals.get(vertex).map_or(Vec3::Z, |normal| normal.normalize_or(Vec3::Z));
            let normals: Arc<[Vec3]> = vertices.iter().map(normal).collect();
            let weights = |colours: &Vec<Rgba>| {
                vertices
                    .iter()
                    .map(|&vertex| colours.get(vertex).map_or(1.0, |own| f32::from(own[3]) / 255.0))
                    .collect()
            };
            let sets = group
                .coordinate_sets
                .iter()
                .map(Vec::as_slice)
                .chain(group.coordinate_sets.is_empty().then_some(&[][..]));
            let faces = Some(batch.triangles.clone().map(|triangle| triangle as u32).collect());
            Some(BatchMesh {
                number,
                batch: batch.clone(),
                bounds: Bounds::around(positions.iter().copied())?,
                shape: Mesh { positions, normals: Some(Arc::clone(&normals)), triangles, faces, ..Mesh::default() },
                normals,
                coordinate_sets: sets.map(|set| gather(&vertices, set)).collect(),
                baked: gather(&vertices, &baked),
                weights: group.blend_colours.as_ref().map(weights),
            })
        };
        Self {
            lighting: Lighting::new(building, group),
            meshes: group.batches.iter().enumerate().filter_map(mesh).collect(),
        }
    }
}

/// The triangles that are in no batch.
pub fn collision_shape(group: &Group) -> Mesh {
    let mut is_drawn = vec![false; group.triangles.len()];
    group.batches.iter().for_each(|batch| is_drawn[batch.triangles.clone()].fill(true));
    let hidden = || (0..is_drawn.len()).filter(|&triangle| !is_drawn[triangle]);
    Mesh {
        positions: group.positions.as_slice().into(),
        triangles: hidden().map(|triangle| group.triangles[triangle]).collect(),
        faces: Some(hidden().map(|triangle| triangle as u32).collect()),
        ..Mesh::default()
    }
}
