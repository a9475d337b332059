//! Turns a stored mesh into indexed triangles, grouped by material. This is done once, for all poses.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::attributes::ChosenAttributes;
use super::document::{MaterialRef, Mesh, ObjectIndex};
use super::hierarchy::Hierarchy;
use super::material::{Materials, ResolvedMaterial};
use super::rules::*;
use super::skin::Skin;
use crate::common::parse_warnings::ParseWarnings;
use crate::common::polygon::fan;
use crate::common::rule_log::RuleLog;
use crate::scene::{Rgba, RuleSwitches};

/// A mesh in its bind pose. It has a vertex for each combination of position, normal and material that a face uses.
#[derive(Debug, Default)]
pub struct XMesh {
    pub name: String,
    pub positions: Vec<Vec3>,
    /// The normals, which are zero if the file has none.
    pub normals: Vec<Vec3>,
    /// If normals must be generated, the stored position of each vertex. Vertices that share one are smoothed together.
    pub smoothing_indices: Option<Vec<u32>>,
    pub uvs: Arc<[Vec2]>,
    /// The unlit colours, from the vertices or the material.
    pub colours: Arc<[Rgba]>,
    pub triangles: Arc<[[u32; 3]]>,
    /// For each triangle, the index of its stored face.
    pub triangle_faces: Arc<[u32]>,
    pub subsets: Vec<Subset>,
    pub skin: Option<Skin>,
    pub stored_vertex_count: usize,
    pub stored_face_count: usize,
    pub stored_triangle_count: usize,
}

/// The triangles of a mesh that share a material.
#[derive(Debug)]
pub struct Subset {
    pub triangles: Range<usize>,
    /// The vertices of those triangles, which no other subset uses.
    pub vertices: Range<usize>,
    pub material: ResolvedMaterial,
    pub is_translucent: bool,
    /// Whether vertex colours take the place of the material's colour.
    pub has_vertex_colours: bool,
}

/// A stored face that has at least three vertices, all of which exist.
struct ValidFace {
    /// The face's index in the stored mesh.
    index: u32,
    /// An index into the mesh's material list.
    material: Option<u32>,
}

/// A vertex, as indices into the stored lists.
struct WeldedVertex {
    position: u32,
    normal: u32,
    /// The previous vertex with the same position.
    previous: u32,
}

/// Gives each pair of a position and a normal one vertex within a subset.
struct Welder {
    /// For each position, its most recent vertex: the head of a list linked by [`WeldedVertex::previous`].
    latest: Vec<u32>,
    vertices: Vec<WeldedVertex>,
}

impl Welder {
    const NO_VERTEX: u32 = u32::MAX;

    fn new(position_count: usize) -> Self {
        Self { latest: vec![Self::NO_VERTEX; position_count], vertices: Vec::with_capacity(position_count) }
    }

    /// Returns the index of a vertex, which is added unless there is an equal one from `subset_start` on.
    #[inline(always)]
    fn weld(&mut self, position: u32, normal: u32, subset_start: usize) -> u32 {
        // The tip of a fan can have any number of normals. Missing a match only costs a duplicate vertex.
        const MAX_CANDIDATES: usize = 16;
        let latest = &mut self.latest[position as usize];
        let mut candidate = *latest;
        for _ in 0..MAX_CANDIDATES {
            if !(subset_start..self.vertices.len()).contains(&(candidate as usize)) {
                break;
            }
            let vertex = &self.vertices[candidate as usize];
            if vertex.normal == normal {
                return candidate;
            }
            candidate = vertex.previous;
        }
        let index = self.vertices.len() as u32;
        self.vertices.push(WeldedVertex { position, normal, previous: std::mem::replace(latest, index) });
        index
    }
}

/// Builds the meshes of one document.
pub struct MeshBuilder<'a> {
    pub materials: &'a Materials,
    pub material_index: &'a ObjectIndex<'a>,
    pub frame_index: &'a ObjectIndex<'a>,
    pub hierarchy: &'a Hierarchy,
    pub switches: &'a RuleSwitches,
    pub warnings: &'a mut ParseWarnings,
}

impl MeshBuilder<'_> {
    pub fn build(&mut self, stored: &Mesh) -> XMesh {
        self.warn_of_bad_indices(stored);
        let mut mesh_log = RuleLog::new(self.switches);
        let attributes = ChosenAttributes::new(stored, &mut mesh_log);
        let mut welder = Welder::new(stored.positions.len());
        let stored_triangle_count = stored.faces.ranges().map(|range| range.len().saturating_sub(2)).sum();
        let mut triangles = Vec::with_capacity(stored_triangle_count);
        let mut triangle_faces = Vec::with_capacity(stored_triangle_count);
        let mut colours = Vec::new();
        let mut subsets = Vec::new();

        for faces in self.faces_by_material(stored).chunk_by(|a, b| a.material == b.material) {
            let first_triangle = triangles.len();
            let first_vertex = welder.vertices.len();
            for face in faces {
                let range = stored.faces.range(face.index as usize);
                for face_vertices in fan(range.len()) {
                    let mut triangle = [0; 3];
                    for (vertex, face_vertex) in triangle.iter_mut().zip(face_vertices) {
                        let index = range.start + face_vertex;
                        let normal = attributes.normal_indices.get(index).copied().unwrap_or(0);
                        *vertex = welder.weld(stored.faces.indices[index], normal, first_vertex);
                    }
                    triangles.push(triangle);
                    triangle_faces.push(face.index);
                }
            }

            let mut material = self.material(stored, faces[0].material);
            let vertices = &welder.vertices[first_vertex..];
            attributes.append_colours(vertices.iter().map(|vertex| vertex.position), material.colour, &mut colours);

            let mut log = mesh_log.clone();
            log.record_all(&material.rules);
            let is_past_list =
                |face: &ValidFace| face.material.is_some() && face.index as usize >= stored.face_materials.len();
            log.record_if(&REPEAT_LAST_MATERIAL, faces.last().is_some_and(is_past_list));
            let has_alpha =
                material.uses_texture_alpha || colours[first_vertex..].iter().any(|&[.., alpha]| alpha < 255);
            let is_translucent = log.apply_if(&ALPHA_PASSES, has_alpha);
            material.rules = log.into_rules();
            subsets.push(Subset {
                triangles: first_triangle..triangles.len(),
                vertices: first_vertex..welder.vertices.len(),
                material,
                is_translucent,
                has_vertex_colours: attributes.colours_replace_material,
            });
        }

        let position_indices: Vec<u32> = welder.vertices.iter().map(|vertex| vertex.position).collect();
        let normal =
            |vertex: &WeldedVertex| attributes.normals.get(vertex.normal as usize).copied().unwrap_or_default();
        XMesh {
            name: stored.id.name.clone(),
            positions: position_indices.iter().map(|&index| stored.positions[index as usize]).collect(),
            normals: welder.vertices.iter().map(normal).collect(),
            uvs: position_indices.iter().map(|&index| attributes.uv(index)).collect(),
            colours: colours.into(),
            triangles: triangles.into(),
            triangle_faces: triangle_faces.into(),
            subsets,
            skin: Skin::new(stored, &position_indices, self.frame_index, self.hierarchy, self.warnings),
            smoothing_indices: attributes.normals.is_empty().then_some(position_indices),
            stored_vertex_count: stored.positions.len(),
            stored_face_count: stored.faces.count(),
            stored_triangle_count,
        }
    }

    fn warn_of_bad_indices(&mut self, stored: &Mesh) {
        let any_out_of_range =
            |indices: &[u32], count: usize| count > 0 && indices.iter().any(|&index| index as usize >= count);
        let offset = stored.id.offset;
        if any_out_of_range(&stored.normal_faces.indices, stored.attributes.normals.len()) {
            self.warnings.add("a face names a normal that its mesh lacks", offset);
        }
        if any_out_of_range(&stored.face_materials, stored.materials.len()) {
            self.warnings.add("a face names a material that its mesh lacks, and took the last one", offset);
        }
        for bone in &stored.skin_weights {
            if bone.weights.iter().any(|weight| weight.vertex as usize >= stored.positions.len()) {
                let offset = bone.frame.offset;
                self.warnings.add("a skin weight names a vertex that its mesh lacks, and was left out", offset);
            }
        }
    }

    /// Returns the valid faces, sorted by material, and warns of the others.
    fn faces_by_material(&mut self, stored: &Mesh) -> Vec<ValidFace> {
        let material_past_list =
            self.switches.is_on(&REPEAT_LAST_MATERIAL).then(|| stored.face_materials.last().copied().unwrap_or(0));
        let last_material = (stored.materials.len() as u32).checked_sub(1);
        let mut faces = Vec::with_capacity(stored.faces.count());
        for (index, range) in stored.faces.ranges().enumerate() {
            let vertices = &stored.faces.indices[range];
            if vertices.len() < 3 {
                self.warnings.add("a face with fewer than three corners was left out", stored.id.offset);
            } else if vertices.iter().any(|&vertex| vertex as usize >= stored.positions.len()) {
                self.warnings.add("a face names a vertex that its mesh lacks, and was left out", stored.id.offset);
            } else {
                let listed = stored.face_materials.get(index).copied().or(material_past_list);
                let material = listed.zip(last_material).map(|(listed, last)| last.min(listed));
                faces.push(ValidFace { index: index as u32, material });
            }
        }
        faces.sort_by_key(|face| face.material);
        faces
    }

    /// Returns the material at an index of the mesh's material list, or else the default one.
    fn material(&mut self, stored: &Mesh, list_index: Option<u32>) -> ResolvedMaterial {
        let index = match list_index.map(|index| &stored.materials[index as usize]) {
            None => None,
            Some(&MaterialRef::Inline(index)) => Some(index),
            Some(MaterialRef::Reference(id)) => {
                let index = self.material_index.find(id);
                if index.is_none() {
                    self.warnings.add("a mesh refers to a material that the file lacks", id.offset);
                }
                index
            }
        };
        index.map_or(&self.materials.default, |index| &self.materials.resolved[index]).clone()
    }
}
