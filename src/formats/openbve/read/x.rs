//! DirectX .x, as OpenBVE reads it: without clips or skins, and with normals that frames do not turn.

use glam::{DVec3, Mat4, Vec3};

use super::colour_of;
use crate::formats::directx::document::{self, Index, MaterialLink};
use crate::formats::directx::hierarchy::Hierarchy;
use crate::formats::directx::{Parsed, parse};
use crate::formats::openbve::library::Library;
use crate::formats::openbve::mesh::{Face, Material, ObjectMesh, Vertex};
use crate::formats::openbve::number::HUGE;
use crate::formats::openbve::source::{Found, spellings};
use crate::scene::{Error, Result, RuleSwitches, WHITE, WarningKind, limits};

pub fn read(library: &mut Library, file: &Found, bytes: &[u8]) -> Result<ObjectMesh> {
    let Parsed { container, document, mut parse_warnings } = parse(bytes, &library.context.warnings)?;
    let frames = Index::new(document.frames.iter().map(|frame| &frame.label));
    let hierarchy = Hierarchy::new(&document, &frames, &RuleSwitches::default(), &mut parse_warnings)?;
    let mut world_from_node: Vec<Mat4> = Vec::new();
    for node in &hierarchy.nodes {
        world_from_node
            .push(node.parent.map_or(Mat4::IDENTITY, |parent| world_from_node[parent]) * node.parent_from_node);
    }
    let names = Index::new(document.materials.iter().map(|material| &material.label));
    let mut whole = ObjectMesh { wraps_by_material: true, ..ObjectMesh::default() };
    let mut corners = 0;
    let mut known = vec![None; document.materials.len()];
    for placement in &hierarchy.placements {
        let own = &document.meshes[placement.mesh];
        let matrix = placement.node.map_or(Mat4::IDENTITY, |node| world_from_node[node]);
        corners = limits::VERTICES.check(corners + own.faces.corners.len().max(own.positions.len()))?;
        library.context.assets.charge(limits::LOAD_WORK, 8 * own.materials.len())?;
        let linked = |link: &MaterialLink| match link {
            MaterialLink::Inline(index) => Some(*index),
            MaterialLink::Reference(label) => names.find(label),
        };
        let material = |index: Option<usize>| {
            index.map_or(Material::PLAIN, |index| {
                *known[index].get_or_insert_with(|| material(library, file, &document.materials[index]))
            })
        };
        let materials: Vec<Material> = own.materials.iter().map(linked).map(material).collect();
        let mesh = mesh(own, &matrix, &materials);
        if mesh.faces.len() < own.faces.ends.len() {
            parse_warnings
                .add("a face lacks corners or names a vertex that does not exist, and was left out", own.label.offset);
        }
        whole.append(mesh);
    }
    for (cause, offset) in parse_warnings.messages() {
        library.context.warnings.add(
            WarningKind::Damaged,
            Error::malformed(cause).at(container.place(offset)).in_file(file.asset.path()).to_string(),
        );
    }
    Ok(whole)
}

fn material(library: &mut Library, file: &Found, own: &document::Material) -> Material {
    let [r, g, b, _] = colour_of(own.emissive.extend(0.0).into());
    let name = own.texture.as_deref().map(<[u8]>::trim_ascii).filter(|name| !name.is_empty());
    Material {
        colour: colour_of(own.colour.into()),
        emissive: Some([r, g, b]).filter(|&emissive| emissive != [0; 3]),
        day: name.and_then(|name| library.picture(&file.folder, &spellings(name))),
        key: library.keys_black.then_some([0; 3]),
        ..Material::PLAIN
    }
}

fn mesh(own: &document::Mesh, matrix: &Mat4, materials: &[Material]) -> ObjectMesh {
    let vertex = |(index, &position): (usize, &Vec3)| Vertex {
        position: matrix
            .transform_point3(position)
            .as_dvec3()
            .map(|value| if value.abs() <= HUGE { value } else { 0.0 }),
        coordinates: own.attributes.coordinates.get(index).copied().unwrap_or_default(),
        colour: own.attributes.colours.get(index).map_or(WHITE, |colour| colour_of(colour.with_w(1.0).into())),
    };
    let normal_corners =
        if own.normal_faces.ends == own.faces.ends { &own.normal_faces.corners } else { &own.faces.corners };
    let face = |(number, range): (usize, std::ops::Range<usize>)| {
        let corner = |corner: usize| {
            let normal = own
                .attributes
                .normals
                .get(normal_corners[corner] as usize)
                .map_or(DVec3::ZERO, |normal| normal.as_dvec3().normalize_or_zero());
            Some(own.faces.corners[corner] as usize)
                .filter(|&vertex| vertex < own.positions.len())
                .map(|vertex| (vertex, normal))
        };
        let material = materials
            .get(own.face_materials.get(number).or(own.face_materials.last()).map_or(0, |&index| index as usize));
        let corners = range.map(corner).collect::<Option<Vec<_>>>().filter(|corners| corners.len() >= 3)?;
        Some(Face::new(corners, material.copied().unwrap_or(Material::PLAIN)))
    };
    ObjectMesh {
        vertices: own.positions.iter().enumerate().map(vertex).collect(),
        faces: own.faces.ranges().enumerate().filter_map(face).collect(),
        ..ObjectMesh::default()
    }
}
