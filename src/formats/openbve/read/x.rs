//! Reads DirectX .x files as OpenBVE does: it ignores clips and skins, and frames do not rotate normals.

use glam::{DVec3, Mat4, Vec3};

use super::{BAD_FACE_WARNING, to_rgb, to_rgba};
use crate::assets::text::candidate_names;
use crate::formats::directx::document::{self, MaterialRef, ObjectIndex};
use crate::formats::directx::hierarchy::Hierarchy;
use crate::formats::directx::parse::{ParsedFile, parse};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::mesh::{Face, FaceVertex, Material, ObjectMesh, Rgb, Vertex};
use crate::formats::openbve::number::MAX_MAGNITUDE;
use crate::formats::openbve::paths::FoundFile;
use crate::scene::{Error, Result, RuleSwitches, WHITE, WarningKind, limits};

const BLACK: Rgb = [0; 3];
/// The cost of one entry of a material list, for [`limits::LOAD_WORK`].
const WORK_PER_MATERIAL: usize = 8;

/// Reads a .x file, and merges all its mesh instances into one mesh.
pub fn read(loader: &mut ObjectLoader, file: &FoundFile, bytes: &[u8]) -> Result<ObjectMesh> {
    let ParsedFile { container, document, mut warnings } =
        parse(bytes, loader.context.deadline(), &loader.context.warnings)?;
    let frame_index = ObjectIndex::new(document.frames.iter().map(|frame| &frame.id));
    let material_index = ObjectIndex::new(document.materials.iter().map(|material| &material.id));
    let hierarchy = Hierarchy::new(&document, &frame_index, &RuleSwitches::default(), &mut warnings)?;
    let mut world_from_node: Vec<Mat4> = Vec::new();
    for node in &hierarchy.nodes {
        let world_from_parent = node.parent.map_or(Mat4::IDENTITY, |parent| world_from_node[parent]);
        world_from_node.push(world_from_parent * node.parent_from_node);
    }

    let mut combined = ObjectMesh { has_per_material_wrap_mode: true, ..ObjectMesh::default() };
    let mut vertex_count = 0;
    // A material is converted on first use, so that the textures of unused ones are never searched for.
    let mut converted_materials = vec![None; document.materials.len()];
    for instance in &hierarchy.instances {
        let stored = &document.meshes[instance.mesh];
        vertex_count = limits::VERTICES.check(vertex_count + stored.faces.indices.len().max(stored.positions.len()))?;
        loader.context.assets.charge(limits::LOAD_WORK, WORK_PER_MATERIAL * stored.materials.len())?;

        let mut materials = Vec::new();
        for reference in &stored.materials {
            let index = match reference {
                MaterialRef::Inline(index) => Some(*index),
                MaterialRef::Reference(id) => material_index.find(id),
            };
            materials.push(index.map_or(Material::DEFAULT, |index| {
                let convert = || convert_material(loader, file, &document.materials[index]);
                *converted_materials[index].get_or_insert_with(convert)
            }));
        }

        let world_from_mesh = instance.node.map_or(Mat4::IDENTITY, |node| world_from_node[node]);
        let faces = convert_faces(stored, &materials);
        if faces.len() < stored.faces.count() {
            warnings.add(BAD_FACE_WARNING, stored.id.offset);
        }
        let vertices = convert_vertices(stored, &world_from_mesh);
        combined.append(ObjectMesh { vertices, faces, ..ObjectMesh::default() });
    }

    for (cause, offset) in warnings.messages() {
        let error = Error::malformed(cause).at(container.location(offset)).in_file(file.asset.path());
        loader.context.warnings.add(WarningKind::Damaged, error.to_string());
    }
    Ok(combined)
}

fn convert_material(loader: &mut ObjectLoader, file: &FoundFile, stored: &document::Material) -> Material {
    let emissive = to_rgb(stored.emissive);
    let texture_name = stored.texture.as_deref().map(<[u8]>::trim_ascii).filter(|name| !name.is_empty());
    Material {
        colour: to_rgba(stored.face_colour),
        emissive: (emissive != BLACK).then_some(emissive),
        day_texture: texture_name.and_then(|name| loader.find_texture(&file.folder, &candidate_names(name))),
        colour_key: loader.settings.black_key.then_some(BLACK),
        ..Material::DEFAULT
    }
}

fn convert_vertices(stored: &document::Mesh, world_from_mesh: &Mat4) -> Vec<Vertex> {
    let zero_if_huge = |value: f64| if value.abs() <= MAX_MAGNITUDE { value } else { 0.0 };
    let convert = |(index, &position): (usize, &Vec3)| Vertex {
        position: world_from_mesh.transform_point3(position).as_dvec3().map(zero_if_huge),
        uv: stored.attributes.uvs.get(index).copied().unwrap_or_default(),
        colour: stored.attributes.colours.get(index).map_or(WHITE, |colour| to_rgba(colour.with_w(1.0))),
    };
    stored.positions.iter().enumerate().map(convert).collect()
}

/// Converts the faces that have at least three vertices, all of which exist.
fn convert_faces(stored: &document::Mesh, materials: &[Material]) -> Vec<Face> {
    let has_normal_faces = stored.normal_faces.ends == stored.faces.ends;
    let normal_indices = if has_normal_faces { &stored.normal_faces.indices } else { &stored.faces.indices };
    let face_vertex = |slot: usize| {
        let index = stored.faces.indices[slot] as usize;
        let normal = stored.attributes.normals.get(normal_indices[slot] as usize);
        let normal = normal.map_or(DVec3::ZERO, |normal| normal.as_dvec3().normalize_or_zero());
        (index < stored.positions.len()).then_some(FaceVertex { index, normal })
    };

    let mut faces = Vec::new();
    for (face, slots) in stored.faces.ranges().enumerate() {
        if slots.len() >= 3
            && let Some(vertices) = slots.map(face_vertex).collect()
        {
            let material = stored.face_materials.get(face).or(stored.face_materials.last()).copied().unwrap_or(0);
            faces.push(Face::polygon(vertices, materials.get(material as usize).copied().unwrap_or(Material::DEFAULT)));
        }
    }
    faces
}
