//! Wavefront OBJ, as OpenBVE reads it: every face has two sides, and each corner a vertex of its own.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};

use super::colour_of;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::library::Library;
use crate::formats::openbve::mesh::{Face, Material, ObjectMesh, Vertex};
use crate::formats::openbve::number::lenient;
use crate::formats::openbve::rules::OBJ_EXPORTERS;
use crate::formats::openbve::source::{Source, trimmed};
use crate::scene::{Result, limits};

/// Its keyword in lower case, and the rest.
fn statement(line: &str) -> (String, &str) {
    let (keyword, rest) = trimmed(line).split_once([' ', '\t']).unwrap_or((line, ""));
    let keyword = keyword.to_ascii_lowercase();
    // 3ds Max names its materials `Material #1`.
    let rest = if keyword.contains("mtl") { rest } else { rest.split('#').next().unwrap_or_default() };
    (keyword, trimmed(rest))
}

fn numbers(text: &str) -> DVec3 {
    let mut words = text.split_ascii_whitespace();
    DVec3::from([(); 3].map(|()| words.next().and_then(lenient).unwrap_or(0.0)))
}

/// Counted from 1, or back from the end.
fn item<T: Copy>(list: &[T], index: &str) -> Option<T> {
    let index: isize = index.parse().ok()?;
    list.get(if index < 0 { list.len().checked_add_signed(index)? } else { (index as usize).checked_sub(1)? }).copied()
}

pub fn read(library: &mut Library, source: &Source) -> Result<ObjectMesh> {
    let comments = || source.lines().filter_map(|(_, line)| Some(line.split_once('#')?.1.to_ascii_lowercase()));
    let says = |words: &str| comments().any(|comment| comment.contains(words));
    let is_mirrored =
        library.context.rules.is_on(&OBJ_EXPORTERS) && ["blender", "blockbench", "sketchup"].into_iter().any(says);
    let unit = [("file units = millimeters", 0.001), ("file units = centimeters", 0.01)]
        .into_iter()
        .find(|(words, _)| says(words));
    let scale = DVec3::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0) * unit.map_or(1.0, |(_, metres)| metres);
    let flip = if is_mirrored { Vec2::new(if says("sketchup") { -1.0 } else { 1.0 }, -1.0) } else { Vec2::ONE };

    let mut positions = Vec::new();
    let mut coordinates = Vec::new();
    let mut normals = Vec::new();
    let mut materials = BTreeMap::new();
    let mut material = Material::PLAIN;
    let mut parse_warnings = ParseWarnings::default();
    let mut mesh = ObjectMesh { wraps_by_material: true, ..ObjectMesh::default() };
    for (line, text) in source.lines() {
        let (keyword, rest) = statement(text);
        match &*keyword {
            "v" => positions.push(numbers(rest) * scale),
            "vt" => coordinates.push(numbers(rest).truncate().as_vec2() * flip),
            "vn" => normals.push(numbers(rest).normalize_or_zero()),
            "mtllib" => materials.extend(
                library
                    .text(source, line, rest, "material library")?
                    .iter()
                    .flat_map(|file| read_materials(library, file)),
            ),
            "usemtl" => material = materials.get(&rest.to_lowercase()).copied().unwrap_or(Material::PLAIN),
            "f" => {
                let corner = |word: &str| {
                    let mut indices = word.split('/');
                    let position = item(&positions, indices.next()?)?;
                    let mut next = || indices.next().unwrap_or_default();
                    let vertex =
                        Vertex { coordinates: item(&coordinates, next()).unwrap_or_default(), ..Vertex::at(position) };
                    Some((vertex, item(&normals, next()).unwrap_or_default()))
                };
                let Some(own) =
                    rest.split_ascii_whitespace().map(corner).collect::<Option<Vec<_>>>().filter(|own| own.len() >= 3)
                else {
                    parse_warnings
                        .add("a face lacks corners or names a vertex that does not exist, and was left out", line);
                    continue;
                };
                let mut corners: Vec<_> = (mesh.vertices.len()..).zip(own.iter().map(|&(_, normal)| normal)).collect();
                if is_mirrored {
                    corners.reverse();
                }
                mesh.vertices.extend(own.iter().map(|&(vertex, _)| vertex));
                mesh.faces.push(Face { is_two_sided: true, ..Face::new(corners, material) });
                limits::VERTICES.check(mesh.vertices.len())?;
            }
            _ => {}
        }
    }
    parse_warnings.messages().for_each(|(cause, line)| source.warn(&library.context, line, cause));
    Ok(mesh)
}

/// By name in lower case.
fn read_materials(library: &mut Library, source: &Source) -> Vec<(String, Material)> {
    let mut materials: Vec<(String, Material)> = Vec::new();
    for (keyword, rest) in source.lines().map(|(_, line)| statement(line)) {
        let [r, g, b, _] = colour_of(numbers(rest).as_vec3().extend(0.0).into());
        match (&*keyword, materials.last_mut()) {
            ("newmtl", _) => materials.push((rest.to_lowercase(), Material::PLAIN)),
            ("kd", Some((_, material))) => material.colour = [r, g, b, material.colour[3]],
            ("d", Some((_, material))) => material.colour[3] = r,
            ("map_kd" | "map_ka", Some((_, material))) => {
                let names = [source.spellings(rest), source.spellings(rest.rsplit([' ', '\t']).next().unwrap_or(rest))];
                material.day = library.picture(&source.file.folder, &names.concat());
            }
            _ => {}
        }
    }
    materials
}
