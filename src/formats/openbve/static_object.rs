//! Merges the faces of a mesh into groups, which OpenBVE draws, sorts and fades as units.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::mesh::{FaceVertex, Material, ObjectMesh, Vertex};
use crate::assets::Asset;
use crate::scene::{Bounds, Mesh, Rgba, WHITE};

/// A static object that is ready to draw. No two faces share a vertex.
#[derive(Debug)]
pub struct StaticObject {
    pub file: Asset,
    pub mesh: Mesh,
    pub normals: Arc<[Vec3]>,
    pub uvs: Arc<[Vec2]>,
    /// The colour of each vertex's material.
    pub material_colours: Arc<[Rgba]>,
    /// The colours of the vertices themselves, or `None` if all are white.
    pub vertex_colours: Option<Vec<Rgba>>,
    /// The groups, in the order of their first faces.
    pub groups: Vec<FaceGroup>,
    /// See [`ObjectMesh::has_per_material_wrap_mode`].
    pub has_per_material_wrap_mode: bool,
    pub stored_vertex_count: usize,
    pub stored_face_count: usize,
}

/// The faces of an object that have the same material, and are either all one-sided or all two-sided.
#[derive(Debug)]
pub struct FaceGroup {
    pub material: Material,
    pub is_two_sided: bool,
    /// For u and v, whether the texture repeats.
    pub repeats: [bool; 2],
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
    pub bounds: Bounds,
    /// The first triangle, even if it is degenerate. OpenBVE measures the group's distance by it.
    pub first_triangle: [Vec3; 3],
}

impl StaticObject {
    /// Returns what `explain` calls its draws.
    pub fn label(&self) -> String {
        format!("object {}", self.file.name())
    }

    pub fn new(file: Asset, source: &ObjectMesh) -> Self {
        let mut builder = GroupBuilder::new(source);
        for faces in group_faces(source) {
            builder.add_group(&faces);
        }
        let vertices = || builder.vertices.iter().map(|vertex| &source.vertices[vertex.index]);
        let normals: Arc<[Vec3]> = builder.vertices.iter().map(|vertex| vertex.normal.as_vec3()).collect();
        let has_vertex_colours = vertices().any(|vertex| vertex.colour != WHITE);
        Self {
            file,
            mesh: Mesh {
                positions: vertices().map(|vertex| vertex.position.as_vec3()).collect(),
                normals: Some(Arc::clone(&normals)),
                triangles: builder.triangles.iter().map(|triangle| triangle.vertices).collect(),
                faces: Some(builder.triangles.iter().map(|triangle| triangle.face).collect()),
                ..Mesh::default()
            },
            normals,
            uvs: vertices().map(|vertex| vertex.uv).collect(),
            vertex_colours: has_vertex_colours.then(|| vertices().map(|vertex| vertex.colour).collect()),
            material_colours: builder.material_colours.into(),
            groups: builder.groups,
            has_per_material_wrap_mode: source.has_per_material_wrap_mode,
            stored_vertex_count: source.vertices.len(),
            stored_face_count: source.faces.len(),
        }
    }
}

/// Returns the indices of the faces in each group.
fn group_faces(mesh: &ObjectMesh) -> Vec<Vec<usize>> {
    // OpenBVE does not merge a mesh whose face count is in this range, if it has a group for every 500 faces.
    const UNMERGED_FACE_COUNTS: Range<usize> = 10_000..20_000;
    const FACES_PER_GROUP: usize = 500;

    let valid_faces = || mesh.faces.iter().enumerate().filter(|(_, face)| face.vertices.len() >= 3);
    let mut group_indices = BTreeMap::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, face) in valid_faces() {
        let group = *group_indices.entry((face.material, face.is_two_sided)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push(index);
    }
    if UNMERGED_FACE_COUNTS.contains(&mesh.faces.len()) && groups.len() >= mesh.faces.len() / FACES_PER_GROUP {
        return valid_faces().map(|(index, _)| vec![index]).collect();
    }
    groups
}

/// Returns, for u and v, whether any vertex lies outside `0..=1` on that axis. The texture then repeats.
fn automatic_repeats<'a>(vertices: impl Iterator<Item = &'a Vertex>) -> [bool; 2] {
    let is_outside = |coordinate: f32| !(0.0..=1.0).contains(&coordinate);
    let mut repeats_u = false;
    let mut repeats_v = false;
    for vertex in vertices {
        repeats_u |= is_outside(vertex.uv.x);
        repeats_v |= is_outside(vertex.uv.y);
    }
    [repeats_u, repeats_v]
}

/// A triangle of a group, with what is needed to order it.
struct Triangle {
    vertices: [u32; 3],
    /// The index of the face in the source mesh.
    face: u32,
    is_first_of_face: bool,
}

/// Collects the vertices and triangles of one group after another.
struct GroupBuilder<'a> {
    source: &'a ObjectMesh,
    vertices: Vec<FaceVertex>,
    material_colours: Vec<Rgba>,
    triangles: Vec<Triangle>,
    groups: Vec<FaceGroup>,
    file_repeats: [bool; 2],
    /// The automatic wrap mode of each material, which its first group decides.
    material_repeats: BTreeMap<Material, [bool; 2]>,
}

impl<'a> GroupBuilder<'a> {
    fn new(source: &'a ObjectMesh) -> Self {
        Self {
            source,
            vertices: Vec::new(),
            material_colours: Vec::new(),
            triangles: Vec::new(),
            groups: Vec::new(),
            file_repeats: automatic_repeats(source.vertices.iter()),
            material_repeats: BTreeMap::new(),
        }
    }

    fn add_group(&mut self, faces: &[usize]) {
        let source = self.source;
        let vertex_start = self.vertices.len();
        let triangle_start = self.triangles.len();
        for &face in faces {
            self.add_face(face);
        }
        // OpenBVE draws the first triangle of every face before the other triangles of any.
        self.triangles[triangle_start..].sort_by_key(|triangle| !triangle.is_first_of_face);

        let first_face = &source.faces[faces[0]];
        let material = first_face.material;
        self.material_colours.resize(self.vertices.len(), material.colour);
        let vertices = || self.vertices[vertex_start..].iter().map(|vertex| &source.vertices[vertex.index]);
        let automatic = if source.has_per_material_wrap_mode {
            *self.material_repeats.entry(material).or_insert_with(|| automatic_repeats(vertices()))
        } else {
            self.file_repeats
        };
        let Some(bounds) = Bounds::around(vertices().map(|vertex| vertex.position.as_vec3())) else { return };
        self.groups.push(FaceGroup {
            material,
            is_two_sided: first_face.is_two_sided,
            repeats: material.repeats.unwrap_or(automatic),
            vertices: vertex_start..self.vertices.len(),
            triangles: triangle_start..self.triangles.len(),
            bounds,
            first_triangle: std::array::from_fn(|i| source.vertices[first_face.vertices[i].index].position.as_vec3()),
        });
    }

    /// Adds the vertices of a face, and those of its triangles that have three different vertices.
    fn add_face(&mut self, index: usize) {
        let face = &self.source.faces[index];
        let start = self.vertices.len();
        self.vertices.extend(&face.vertices);
        for (number, triangle) in face.triangles().enumerate() {
            let [a, b, c] = triangle.map(|i| face.vertices[i].index);
            if a != b && b != c && c != a {
                let vertices = triangle.map(|i| (start + i) as u32);
                self.triangles.push(Triangle { vertices, face: index as u32, is_first_of_face: number == 0 });
            }
        }
    }
}
