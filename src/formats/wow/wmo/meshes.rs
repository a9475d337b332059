//! Splits a group into one small mesh for each batch, so that a batch out of view costs nothing.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::baked::baked_colours;
use super::building::Building;
use super::group::{Batch, Group};
use super::lighting::GroupLighting;
use crate::scene::{Bounds, Mesh, Rgba};

/// A group in the form that is drawn.
pub struct GroupMeshes {
    pub lighting: GroupLighting,
    /// The batches that have triangles.
    pub batches: Vec<BatchMesh>,
}

/// A batch with its own copy of the vertices that it uses. Its per-vertex lists are as long as the mesh's positions.
pub struct BatchMesh {
    /// The index of the batch in its group.
    pub index: usize,
    pub batch: Batch,
    pub mesh: Mesh,
    pub bounds: Bounds,
    pub normals: Arc<[Vec3]>,
    /// There is at least one set.
    pub uv_sets: Vec<Arc<[Vec2]>>,
    pub baked_colours: Vec<Rgba>,
    /// The weights that mix the material's textures.
    pub blend_weights: Option<Arc<[f32]>>,
    /// The weight of each of four layers, or nothing if the group has none.
    pub layer_weights: Vec<Arc<[f32]>>,
}

impl GroupMeshes {
    pub fn new(building: &Building, group: &Group) -> Self {
        let lighting = GroupLighting::new(building, group);
        let stored = group.colours.as_deref().filter(|_| lighting.has_baked_colours).unwrap_or_default();
        let colours = baked_colours(&building.root, group, stored, building.profile(), &building.context().rules);
        let mut remap = vec![None; group.positions.len()];
        let batches = (0..group.batches.len()).filter_map(|index| BatchMesh::new(group, index, &colours, &mut remap));
        Self { batches: batches.collect(), lighting }
    }
}

impl BatchMesh {
    /// Extracts a batch, or returns `None` if it is empty.
    ///
    /// `remap` is scratch space with an entry for each vertex of the group. All are `None` before and after the call.
    fn new(group: &Group, index: usize, colours: &[Rgba], remap: &mut [Option<u32>]) -> Option<Self> {
        let batch = &group.batches[index];
        // The group's index of each of the batch's vertices, in order of first use.
        let mut vertices = Vec::new();
        let mut local_index = |vertex: u32| {
            *remap[vertex as usize].get_or_insert_with(|| {
                vertices.push(vertex as usize);
                vertices.len() as u32 - 1
            })
        };
        let triangles =
            group.triangles[batch.triangles.clone()].iter().map(|triangle| triangle.map(&mut local_index)).collect();
        for &vertex in &vertices {
            remap[vertex] = None;
        }

        let positions: Arc<[Vec3]> = gather(&vertices, &group.positions);
        let normal = |&vertex: &usize| group.normals.get(vertex).map_or(Vec3::Z, |normal| normal.normalize_or(Vec3::Z));
        let normals: Arc<[Vec3]> = vertices.iter().map(normal).collect();
        let mut uv_sets: Vec<Arc<[Vec2]>> = group.uv_sets.iter().map(|set| gather(&vertices, set)).collect();
        if uv_sets.is_empty() {
            uv_sets.push(vec![Vec2::ZERO; vertices.len()].into());
        }
        let blend_weights = group.blend_colours.as_ref().map(|colours| {
            let weight = |&vertex: &usize| colours.get(vertex).map_or(1.0, |colour| f32::from(colour[3]) / 255.0);
            vertices.iter().map(weight).collect()
        });
        let faces = Some(batch.triangles.clone().map(|triangle| triangle as u32).collect());
        Some(Self {
            index,
            batch: batch.clone(),
            bounds: Bounds::around(positions.iter().copied())?,
            mesh: Mesh { positions, normals: Some(Arc::clone(&normals)), triangles, faces, ..Mesh::default() },
            normals,
            uv_sets,
            baked_colours: gather(&vertices, colours),
            blend_weights,
            layer_weights: if group.layer_colours.is_empty() { Vec::new() } else { layer_weights(group, &vertices) },
        })
    }
}

/// Returns the weights of the four layers at some vertices. They sum to 1, less the darkening.
fn layer_weights(group: &Group, vertices: &[usize]) -> Vec<Arc<[f32]>> {
    let colours: Vec<Rgba> = gather(vertices, &group.layer_colours);
    let weights = |colour: &Rgba| {
        let [first, second, third, darkening] = colour.map(|channel| f32::from(channel) / 255.0);
        let sum = first + second + third;
        [first, second, third, (1.0 - sum).max(0.0)].map(|weight| weight * (1.0 - darkening) / sum.max(1.0))
    };
    (0..4).map(|layer| colours.iter().map(|colour| weights(colour)[layer]).collect()).collect()
}

/// Returns the values at these indices, with the default for an index that is out of range.
fn gather<T: Copy + Default, C: FromIterator<T>>(indices: &[usize], values: &[T]) -> C {
    indices.iter().map(|&index| values.get(index).copied().unwrap_or_default()).collect()
}

/// Returns a mesh of the triangles that are in no batch, which serve only for collision.
pub fn collision_mesh(group: &Group) -> Mesh {
    let mut is_drawn = vec![false; group.triangles.len()];
    for batch in &group.batches {
        is_drawn[batch.triangles.clone()].fill(true);
    }
    let undrawn = || (0..is_drawn.len()).filter(|&triangle| !is_drawn[triangle]);
    Mesh {
        positions: group.positions.as_slice().into(),
        triangles: undrawn().map(|triangle| group.triangles[triangle]).collect(),
        faces: Some(undrawn().map(|triangle| triangle as u32).collect()),
        ..Mesh::default()
    }
}

/// Returns a mesh of all the triangles of a group.
pub fn whole_mesh(group: &Group) -> Mesh {
    Mesh {
        positions: group.positions.as_slice().into(),
        triangles: group.triangles.as_slice().into(),
        ..Mesh::default()
    }
}
