//! Turns the primitives of a piece into triangles, in the piece's own space. This is done once, for all poses.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::file::{Piece, PrimitiveType, STRIP_END};
use super::material::Material;
use super::rules::{QUADS, REPEATED_TEXTURES, UNSWAPPED_STRIPS, ZERO_NORMALS};
use crate::common::polygon::area_normal;
use crate::common::rule_log::RuleLog;
use crate::scene::{Mesh, Rule, RuleSwitches};

/// A piece that is ready to be posed.
pub struct PieceMesh {
    pub mesh: Mesh,
    /// The coordinates for each of the two textures.
    pub uvs: [Arc<[Vec2]>; 2],
    /// The vertices that faces use. An emitter has vertices and no faces.
    pub used_points: Vec<Vec3>,
    /// The vertices of the triangles that have an area.
    pub visible_points: Vec<Vec3>,
    pub rules: Vec<&'static Rule>,
}

impl PieceMesh {
    pub fn new(piece: &Piece, material: &Material, switches: &RuleSwitches) -> Self {
        let mut log = RuleLog::new(switches);
        let positions: Arc<[Vec3]> = piece.vertices.iter().map(|vertex| vertex.position).collect();
        let mut triangles = triangulate(piece, &mut log);
        let faces_are_quads = piece.primitive_type == PrimitiveType::Quads && log.is_on(&QUADS);
        let is_in_range = |triangle: &[u32; 3]| triangle.iter().all(|&index| (index as usize) < positions.len());
        let kept = (0u32..).zip(&triangles).filter(|(_, triangle)| is_in_range(triangle));
        let faces = kept.map(|(index, _)| if faces_are_quads { index / 2 } else { index }).collect();
        triangles.retain(is_in_range);

        let face_normal = |triangle: &[u32; 3]| area_normal(&triangle.map(|index| positions[index as usize]));
        let mut normals = Vec::from_iter(piece.vertices.iter().map(|vertex| vertex.normal));
        for triangle in &triangles {
            for normal in triangle.map(|index| index as usize) {
                if normals[normal] == Vec3::ZERO && !log.apply(&ZERO_NORMALS) {
                    normals[normal] = face_normal(triangle).normalize_or_zero();
                }
            }
        }

        let stored_uvs = piece.vertices.iter().map(|vertex| vertex.uv);
        log.record_if(&REPEATED_TEXTURES, stored_uvs.clone().any(|uv| uv != uv.clamp(Vec2::ZERO, Vec2::ONE)));
        Self {
            uvs: material.textures.each_ref().map(|texture| stored_uvs.clone().map(|uv| texture.place(uv)).collect()),
            used_points: corners(&positions, triangles.iter()),
            visible_points: corners(
                &positions,
                triangles.iter().filter(|&triangle| face_normal(triangle) != Vec3::ZERO),
            ),
            rules: log.into_rules(),
            mesh: Mesh {
                positions,
                normals: Some(normals.into()),
                triangles: triangles.into(),
                faces: Some(faces),
                ..Mesh::default()
            },
        }
    }
}

/// Returns the triangles of a piece, whose indices may be out of range.
fn triangulate(piece: &Piece, log: &mut RuleLog<'_>) -> Vec<[u32; 3]> {
    match piece.primitive_type {
        PrimitiveType::Quads if log.apply(&QUADS) => match piece.indices.as_chunks() {
            (quads, []) => quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
            _ => Vec::new(),
        },
        PrimitiveType::Triangles | PrimitiveType::Quads => piece.indices.as_chunks().0.to_vec(),
        PrimitiveType::Strips => {
            let swaps = !log.apply(&UNSWAPPED_STRIPS);
            let triangle = |(index, window): (usize, &[u32])| {
                let corners = if swaps && index % 2 == 1 { [1, 0, 2] } else { [0, 1, 2] };
                corners.map(|corner| window[corner])
            };
            let strips = piece.indices.split(|&index| index == STRIP_END);
            strips.flat_map(|strip| strip.windows(3).enumerate().map(triangle)).collect()
        }
    }
}

/// Returns each position that the triangles use, once.
fn corners<'t>(positions: &[Vec3], triangles: impl Iterator<Item = &'t [u32; 3]>) -> Vec<Vec3> {
    let mut is_used = vec![false; positions.len()];
    for &index in triangles.flatten() {
        is_used[index as usize] = true;
    }
    positions.iter().zip(is_used).filter_map(|(&position, is_used)| is_used.then_some(position)).collect()
}
