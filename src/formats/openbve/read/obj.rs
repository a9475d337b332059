//! Reads Wavefront OBJ files as OpenBVE does: every face is two-sided, and no two faces share a vertex.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};

use super::{BAD_FACE_WARNING, to_byte, to_rgb};
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::mesh::{Face, FaceVertex, Material, ObjectMesh, Vertex};
use crate::formats::openbve::number::parse_lenient;
use crate::formats::openbve::rules::MIRROR_OBJ_BY_EXPORTER;
use crate::formats::openbve::source::SourceFile;
use crate::scene::{Result, RuleSwitches, limits};

/// Reads an OBJ file with its material libraries.
pub fn read(loader: &mut ObjectLoader, source: &SourceFile) -> Result<ObjectMesh> {
    let conventions = Conventions::from_comments(source, &loader.context.rules);
    let mut attributes = Attributes::default();
    let mut materials = BTreeMap::new();
    let mut material = Material::DEFAULT;
    let mut warnings = ParseWarnings::default();
    let mut mesh = ObjectMesh { has_per_material_wrap_mode: true, ..ObjectMesh::default() };
    let vertex_count = count_face_vertices(source);
    loader.context.assets.check_room_for_vertices(2 * vertex_count)?;
    mesh.vertices.reserve_exact(vertex_count);
    for (line, text) in source.lines() {
        let (keyword, arguments) = split_statement(text);
        match keyword.as_str() {
            "v" => attributes.positions.push(parse_vector(arguments) * conventions.position_scale),
            "vt" => attributes.uvs.push(parse_vector(arguments).truncate().as_vec2() * conventions.uv_scale),
            "vn" => attributes.normals.push(parse_vector(arguments).normalize_or_zero()),
            "mtllib" => materials.extend(load_material_library(loader, source, line, arguments)?),
            "usemtl" => material = materials.get(&arguments.to_lowercase()).copied().unwrap_or(Material::DEFAULT),
            "f" => {
                let Some(vertices) = attributes.parse_face(arguments) else {
                    warnings.add(BAD_FACE_WARNING, line);
                    continue;
                };
                let mut face_vertices = Vec::with_capacity(vertices.len());
                for (vertex, normal) in vertices {
                    face_vertices.push(FaceVertex { index: mesh.vertices.len(), normal });
                    mesh.vertices.push(vertex);
                }
                if conventions.is_mirrored {
                    face_vertices.reverse();
                }
                mesh.faces.push(Face { is_two_sided: true, ..Face::polygon(face_vertices, material) });
                limits::VERTICES.check(mesh.vertices.len())?;
            }
            _ => {}
        }
    }
    source.report(&loader.context, &warnings);
    Ok(mesh)
}

fn count_face_vertices(source: &SourceFile) -> usize {
    let faces = source.lines().filter_map(|(_, text)| trim(text).strip_prefix(['f', 'F']));
    faces.map(|arguments| arguments.split_ascii_whitespace().count()).sum()
}

/// The axes and units of a file, which OpenBVE infers from the comments that exporters write.
struct Conventions {
    is_mirrored: bool,
    position_scale: DVec3,
    uv_scale: Vec2,
}

impl Conventions {
    fn from_comments(source: &SourceFile, switches: &RuleSwitches) -> Self {
        let mentions = |words: &str| {
            let mut comments = source.lines().filter_map(|(_, line)| line.split_once('#'));
            comments.any(|(_, comment)| comment.to_ascii_lowercase().contains(words))
        };
        let metres_per_unit = if mentions("file units = millimeters") {
            0.001
        } else if mentions("file units = centimeters") {
            0.01
        } else {
            1.0
        };
        if switches.is_on(&MIRROR_OBJ_BY_EXPORTER) && ["blender", "blockbench", "sketchup"].into_iter().any(mentions) {
            Self {
                is_mirrored: true,
                position_scale: DVec3::new(-1.0, 1.0, 1.0) * metres_per_unit,
                uv_scale: Vec2::new(if mentions("sketchup") { -1.0 } else { 1.0 }, -1.0),
            }
        } else {
            Self { is_mirrored: false, position_scale: DVec3::splat(metres_per_unit), uv_scale: Vec2::ONE }
        }
    }
}

/// The `v`, `vt` and `vn` statements so far.
#[derive(Default)]
struct Attributes {
    positions: Vec<DVec3>,
    uvs: Vec<Vec2>,
    normals: Vec<DVec3>,
}

impl Attributes {
    /// Returns the vertices of an `f` statement with their normals, or `None` if the face is invalid.
    fn parse_face(&self, arguments: &str) -> Option<Vec<(Vertex, DVec3)>> {
        let parse_vertex = |word: &str| {
            let mut indices = word.split('/');
            let position = look_up(&self.positions, indices.next())?;
            let uv = look_up(&self.uvs, indices.next()).unwrap_or_default();
            let normal = look_up(&self.normals, indices.next()).unwrap_or_default();
            Some((Vertex { uv, ..Vertex::at(position) }, normal))
        };
        let vertices: Vec<_> = arguments.split_ascii_whitespace().map(parse_vertex).collect::<Option<_>>()?;
        (vertices.len() >= 3).then_some(vertices)
    }
}

/// Returns the item at an OBJ index, which counts from 1, or back from the end if it is negative.
fn look_up<T: Copy>(list: &[T], index: Option<&str>) -> Option<T> {
    let index: isize = index?.parse().ok()?;
    let position = if index < 0 { list.len().checked_add_signed(index)? } else { (index as usize).checked_sub(1)? };
    list.get(position).copied()
}

/// Splits a line into its keyword, in lower case, and its arguments.
fn split_statement(line: &str) -> (String, &str) {
    let (keyword, mut arguments) = trim(line).split_once([' ', '\t']).unwrap_or((line, ""));
    let keyword = keyword.to_ascii_lowercase();
    // `#` starts a comment, except in material names: 3ds Max writes names like `Material #1`.
    if !keyword.contains("mtl")
        && let Some((before_comment, _)) = arguments.split_once('#')
    {
        arguments = before_comment;
    }
    (keyword, trim(arguments))
}

/// Parses up to three numbers. Any that is missing or invalid is 0.
fn parse_vector(text: &str) -> DVec3 {
    let mut words = text.split_ascii_whitespace();
    // Commas separate nothing in this format, so one inside a number is a decimal comma.
    let parse =
        |word: &str| if word.contains(',') { parse_lenient(&word.replacen(',', ".", 1)) } else { parse_lenient(word) };
    DVec3::from_array(std::array::from_fn(|_| words.next().and_then(parse).unwrap_or(0.0)))
}

/// Reads the MTL file that a line of `obj` names, and returns its materials with their names in lower case.
fn load_material_library(
    loader: &mut ObjectLoader,
    obj: &SourceFile,
    line: usize,
    name: &str,
) -> Result<Vec<(String, Material)>> {
    loader.count_include(obj, line)?;
    let Some(file) = loader.find_file(&obj.file.folder, &obj.candidate_names(name), "material library") else {
        return Ok(Vec::new());
    };
    let Some(bytes) = loader.read_included(&file)? else { return Ok(Vec::new()) };
    let source = loader.decode_text(file, &bytes);

    let mut materials: Vec<(String, Material)> = Vec::new();
    for (_, text) in source.lines() {
        let (keyword, arguments) = split_statement(text);
        match (keyword.as_str(), materials.last_mut()) {
            ("newmtl", _) => materials.push((arguments.to_lowercase(), Material::DEFAULT)),
            ("kd", Some((_, material))) => {
                material.colour[..3].copy_from_slice(&to_rgb(parse_vector(arguments).as_vec3()));
            }
            ("d", Some((_, material))) => material.colour[3] = to_byte(parse_vector(arguments).x as f32),
            ("map_kd" | "map_ka", Some((_, material))) => {
                // The file name may contain spaces, or may be the last word after some options.
                let last_word = arguments.rsplit([' ', '\t']).next().unwrap_or(arguments);
                let candidate_names = [source.candidate_names(arguments), source.candidate_names(last_word)].concat();
                material.day_texture = loader.find_texture(&source.file.folder, &candidate_names);
            }
            _ => {}
        }
    }
    Ok(materials)
}
