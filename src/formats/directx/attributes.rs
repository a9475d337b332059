//! Chooses the normals, texture coordinates and colours to draw a mesh with, from those that it stores.

use glam::{Vec2, Vec3, Vec4};

use super::document::Mesh;
use super::rules::*;
use crate::common::rule_log::RuleLog;
use crate::scene::{Rgba, rgba};

/// The vertex attributes that a mesh is drawn with. Any list may be too short, or empty.
pub struct ChosenAttributes<'a> {
    pub normals: &'a [Vec3],
    /// An index into `normals` for each entry of the mesh's face indices.
    pub normal_indices: &'a [u32],
    uvs: &'a [Vec2],
    colours: &'a [Vec4],
    ignores_vertex_alpha: bool,
    /// Whether vertex colours replace the material's colour, and do not multiply it.
    pub colours_replace_material: bool,
}

impl<'a> ChosenAttributes<'a> {
    pub fn new(mesh: &'a Mesh, log: &mut RuleLog<'_>) -> Self {
        let (normals, normal_indices) = choose_normals(mesh, log);
        let uvs = or_vertex_data(&mesh.attributes.uvs, &mesh.vertex_data.uvs, log);
        let mut colours = or_vertex_data(&mesh.attributes.colours, &mesh.vertex_data.colours, log);
        if !colours.is_empty() && log.apply_if(&IGNORE_ZERO_COLOURS, colours.iter().all(|&colour| colour == Vec4::ZERO))
        {
            colours = &[];
        }
        let has_colours = !colours.is_empty();
        let lacks_alpha = has_colours && colours.iter().all(|colour| colour.w <= 0.0);
        Self {
            normals,
            normal_indices,
            uvs,
            colours,
            ignores_vertex_alpha: log.apply_if(&IGNORE_ZERO_ALPHA, lacks_alpha),
            colours_replace_material: log.apply_if(&VERTEX_COLOURS_REPLACE_MATERIAL, has_colours),
        }
    }

    /// Returns the texture coordinates of the position with this index.
    pub fn uv(&self, position: u32) -> Vec2 {
        const LIMIT: Vec2 = Vec2::splat(1e9);
        self.uvs.get(position as usize).map_or(Vec2::ZERO, |uv| uv.clamp(-LIMIT, LIMIT))
    }

    /// Appends the unlit colour of each of the positions with these indices.
    pub fn append_colours(&self, positions: impl Iterator<Item = u32>, material_colour: Vec4, out: &mut Vec<Rgba>) {
        let uncoloured = rgba(material_colour.truncate(), material_colour.w);
        let convert = |&stored: &Vec4| {
            let colour = if self.ignores_vertex_alpha { stored.with_w(1.0) } else { stored };
            let colour = if self.colours_replace_material { colour } else { colour * material_colour };
            rgba(colour.truncate(), colour.w)
        };
        out.extend(positions.map(|position| self.colours.get(position as usize).map_or(uncoloured, convert)));
    }
}

/// Returns `standard` unless it is empty, and then the same attribute from `DeclData` or `FVFData`.
fn or_vertex_data<'a, T>(standard: &'a [T], vertex_data: &'a [T], log: &mut RuleLog<'_>) -> &'a [T] {
    if log.apply_if(&VERTEX_DATA, standard.is_empty() && !vertex_data.is_empty()) { vertex_data } else { standard }
}

/// Returns the normals and their indices. There are no normals if the stored ones do not fit the mesh.
fn choose_normals<'a>(mesh: &'a Mesh, log: &mut RuleLog<'_>) -> (&'a [Vec3], &'a [u32]) {
    let normals = &mesh.attributes.normals;
    let position_indices = &mesh.faces.indices;
    // Some exporters fill the list with zeros.
    if normals.iter().all(|&normal| normal == Vec3::ZERO) {
        return (or_vertex_data(&[], &mesh.vertex_data.normals, log), position_indices);
    }
    let normal_faces_fit = mesh.normal_faces.ends == mesh.faces.ends
        && mesh.normal_faces.indices.iter().all(|&index| (index as usize) < normals.len());
    if normal_faces_fit {
        (normals, &mesh.normal_faces.indices)
    } else if normals.len() == mesh.positions.len() {
        (normals, position_indices)
    } else {
        (&[], position_indices)
    }
}
