//! Merges a mesh's faces into groups, which are the unit of drawing, sorting and glow.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::mesh::{Face, Material, ObjectMesh};
use crate::assets::Asset;
use crate::scene::{Bounds, Mesh, Rgba, WHITE};

/// A static object, ready to be placed. Every corner has a vertex of its own.
#[derive(Debug)]
pub struct Prepared {
    pub file: Asset,
    pub shape: Mesh,
    pub normals: Arc<[Vec3]>,
    pub coordinates: Arc<[Vec2]>,
    /// The material's, for each vertex.
    pub colours: Arc<[Rgba]>,
    /// The vertices' own, if any is not white.
    pub vertex_colours: Option<Vec<Rgba>>,
    /// In the order of their first faces.
    pub groups: Vec<Group>,
    pub wraps_by_material: bool,
    pub stored_vertices: usize,
    pub stored_faces: usize,
}

#[derive(Debug)]
pub struct Group {
    pub material: Material,
    pub is_two_sided: bool,
    pub repeats: [bool; 2],
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
    pub bounds: Bounds,
    /// Those of its first triangle, even if that has no area.
    pub first_corners: [Vec3; 3],
}

fn leaves_the_square(coordinates: impl Iterator<Item = Vec2>) -> [bool; 2] {
    coordinates.fold([false; 2], |[u, v], own| [u || !(0.0..=1.0).contains(&own.x), v || !(0.0..=1.0).contains(&own.y)])
}

/// The faces of each group.
fn merged(mesh: &ObjectMesh) -> Vec<Vec<usize>> {
    const UNMERGED_FACES: Range<usize> = 10_000..20_000;
    let mut numbers = BTreeMap::new();
    let mut groups = Vec::<Vec<usize>>::new();
    for (index, face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.corners.len() >= 3) {
        let number = *numbers.entry((face.material, face.is_two_sided)).or_insert(groups.len());
        groups.resize(groups.len().max(number + 1), Vec::new());
        groups[number].push(index);
    }
    // The program gives up on a mesh of many faces and many materials, unless it has more faces still.
    if UNMERGED_FACES.contains(&mesh.faces.len()) && groups.len() >= mesh.faces.len() / 500 {
        groups =
            (0..mesh.faces.len()).filter(|&face| mesh.faces[face].corners.len() >= 3).map(|face| vec![face]).collect();
    }
    groups
}

impl Prepared {
    pub fn new(file: Asset, mesh: &ObjectMesh) -> Self {
        let whole_file = leaves_the_square(mesh.vertices.iter().map(|vertex| vertex.coordinates));
        let mut corners = Vec::new();
        let mut colours = Vec::new();
        let mut triangles = Vec::new();
        let mut faces = Vec::new();
        let mut groups = Vec::new();
        let mut by_material = BTreeMap::new();
        for members in merged(mesh) {
            let first_vertex = corners.len();
            let first_triangle = triangles.len();
            let leader: &Face = &mesh.faces[members[0]];
            // The first triangle of every face comes before the rest of any.
            let mut order = Vec::new();
            for &number in &members {
                let face = &mesh.faces[number];
                let start = corners.len();
                corners.extend(&face.corners);
                let is_proper =
                    |own: &[usize; 3]| (0..3).all(|i| face.corners[own[i]].0 != face.corners[own[(i + 1) % 3]].0);
                let own = face.triangles().enumerate().filter(|(_, own)| is_proper(own));
                order.extend(
                    own.map(|(rank, own)| (rank > 0, number as u32, own.map(|corner| (start + corner) as u32))),
                );
            }
            order.sort_by_key(|&(is_later, ..)| is_later);
            triangles.extend(order.iter().map(|&(.., own)| own));
            faces.extend(order.iter().map(|&(_, face, _)| face));
            colours.resize(corners.len(), leader.material.colour);

            let vertices = || corners[first_vertex..].iter().map(|&(vertex, _): &(usize, _)| &mesh.vertices[vertex]);
            let own_wrap = || leaves_the_square(vertices().map(|vertex| vertex.coordinates));
            let automatic = if mesh.wraps_by_material {
                *by_material.entry(leader.material).or_insert_with(own_wrap)
            } else {
                whole_file
            };
            groups.extend(Bounds::around(vertices().map(|vertex| vertex.position.as_vec3())).map(|bounds| Group {
                material: leader.material,
                is_two_sided: leader.is_two_sided,
                repeats: leader.material.repeats.unwrap_or(automatic),
                vertices: first_vertex..corners.len(),
                triangles: first_triangle..triangles.len(),
                bounds,
                first_corners: [0, 1, 2].map(|corner| mesh.vertices[leader.corners[corner].0].position.as_vec3()),
            }));
        }
        let vertices = || corners.iter().map(|&(vertex, _)| &mesh.vertices[vertex]);
        let normals: Arc<[Vec3]> = corners.iter().map(|(_, normal)| normal.as_vec3()).collect();
        Self {
            file,
            shape: Mesh {
                positions: vertices().map(|vertex| vertex.position.as_vec3()).collect(),
                normals: Some(Arc::clone(&normals)),
                triangles: triangles.into(),
                faces: Some(faces.into()),
                ..Mesh::default()
            },
            normals,
            coordinates: vertices().map(|vertex| vertex.coordinates).collect(),
            colours: colours.into(),
            vertex_colours: vertices()
                .any(|vertex| vertex.colour != WHITE)
                .then(|| vertices().map(|vertex| vertex.colour).collect()),
            groups,
            wraps_by_material: mesh.wraps_by_material,
            stored_vertices: mesh.vertices.len(),
            stored_faces: mesh.faces.len(),
        }
    }
}
