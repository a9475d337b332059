//! The meshes of the `Cube` and `Cylinder` commands, with their vertices and faces in OpenBVE's order.

use std::f64::consts::TAU;

use glam::DVec3;

use super::mesh::{Face, FaceVertex, Material, ObjectMesh, Vertex};
use crate::common::polygon::fan;

/// Returns a box that is centred on the origin.
pub fn cube(half_size: DVec3, material: Material) -> ObjectMesh {
    const CORNERS: [[f64; 3]; 8] = [
        [1., 1., -1.],
        [1., -1., -1.],
        [-1., -1., -1.],
        [-1., 1., -1.],
        [1., 1., 1.],
        [1., -1., 1.],
        [-1., -1., 1.],
        [-1., 1., 1.],
    ];
    const QUADS: [[usize; 4]; 6] = [[0, 1, 2, 3], [0, 4, 5, 1], [0, 3, 7, 4], [6, 5, 4, 7], [6, 7, 3, 2], [6, 2, 1, 5]];
    let face = |[a, b, c, d]: [usize; 4]| {
        Face::triangle_list([a, b, c, a, c, d].map(FaceVertex::without_normal).into(), material)
    };
    ObjectMesh {
        vertices: CORNERS.map(|corner| Vertex::at(half_size * DVec3::from(corner))).into(),
        faces: QUADS.map(face).into(),
        ..ObjectMesh::default()
    }
}

/// A cylinder or truncated cone around the y axis. An end whose radius is 0 or negative has no cap.
pub struct Cylinder {
    pub sides: usize,
    pub top_radius: f64,
    pub bottom_radius: f64,
    pub height: f64,
}

impl Cylinder {
    /// Builds the mesh. Its vertices alternate between the top ring and the bottom ring.
    pub fn mesh(&self, material: Material) -> ObjectMesh {
        let &Self { sides, top_radius, bottom_radius, height } = self;
        let outward = |side: usize| {
            let (sin, cos) = libm::sincos(TAU * side as f64 / sides as f64);
            DVec3::new(cos, 0.0, sin)
        };
        let mut mesh = ObjectMesh::default();
        for side in 0..sides {
            mesh.vertices.push(Vertex::at(outward(side) * top_radius.abs() + DVec3::Y * height / 2.0));
            mesh.vertices.push(Vertex::at(outward(side) * bottom_radius.abs() - DVec3::Y * height / 2.0));
        }

        let taper = if height == 0.0 { 0.0 } else { libm::atan((bottom_radius.abs() - top_radius.abs()) / height) };
        let (normal_y, cos_taper) = libm::sincos(taper);
        let normal_outward = if height < 0.0 { -cos_taper } else { cos_taper };
        let wall_vertex = |index: usize| FaceVertex {
            index: index % (2 * sides),
            normal: outward(index / 2) * normal_outward + DVec3::Y * normal_y,
        };
        for side in 0..sides {
            let vertices = [2, 3, 1, 2, 1, 0].map(|offset| wall_vertex(2 * side + offset));
            mesh.faces.push(Face::triangle_list(vertices.into(), material));
        }

        if bottom_radius > 0.0 {
            mesh.faces.push(cap(sides, |side| 2 * side + 1, material));
        }
        if top_radius > 0.0 {
            mesh.faces.push(cap(sides, |side| 2 * (sides - 1 - side), material));
        }
        mesh
    }
}

/// Returns the fan that closes one end. `ring_vertex` gives the index of each vertex around it.
fn cap(sides: usize, ring_vertex: impl Fn(usize) -> usize, material: Material) -> Face {
    // OpenBVE ends a cap with a degenerate triangle, which comes first once the cap is mirrored.
    let triangles = fan(sides).chain([[0, 0, 1]]);
    let vertices = triangles.flatten().map(|side| FaceVertex::without_normal(ring_vertex(side)));
    Face::triangle_list(vertices.collect(), material)
}
