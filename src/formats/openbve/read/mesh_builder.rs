//! The commands that fill one `CreateMeshBuilder` section of a B3D or CSV object.

use glam::{DVec3, Vec2};

use super::fields::Fields;
use crate::formats::openbve::mesh::{Face, FaceVertex, Glow, Material, ObjectMesh, Vertex};
use crate::formats::openbve::number::round_to_integer;
use crate::formats::openbve::primitives::cube;
use crate::formats::openbve::source::SourceFile;

/// The vertices, faces and material of one section.
pub struct MeshBuilder {
    pub mesh: ObjectMesh,
    /// The normal of each vertex, which a face copies when it is added.
    normals: Vec<DVec3>,
    /// The colours of this material are for faces added later. The rest of it applies to all of the section's faces.
    pub material: Material,
    /// The candidate decodings of the day texture's name. The textures are searched for only if the section has a face.
    pub day_texture_names: Vec<String>,
    pub night_texture_names: Vec<String>,
}

impl MeshBuilder {
    pub fn new() -> Self {
        Self {
            mesh: ObjectMesh::default(),
            normals: Vec::new(),
            material: Material::DEFAULT,
            day_texture_names: Vec::new(),
            night_texture_names: Vec::new(),
        }
    }

    pub fn add_primitive(&mut self, mesh: ObjectMesh) {
        self.mesh.append(mesh);
        self.normals.resize(self.mesh.vertices.len(), DVec3::ZERO);
    }

    pub fn add_vertex(&mut self, fields: &mut Fields<'_>) {
        // A vertex has three numbers, or six with its normal. Each decimal comma makes one more, and all whole.
        let is_whole = |text: &&str| text.parse::<i64>().is_ok();
        if matches!(fields.texts.len(), 4 | 5 | 7..) && fields.texts.iter().all(is_whole) {
            fields.warn("a vertex has too many numbers; if they have decimal commas, write decimal points");
        }
        self.mesh.vertices.push(Vertex::at(fields.vector(0, 0.0)));
        self.normals.push(fields.vector(3, 0.0).normalize_or_zero());
    }

    pub fn add_face(&mut self, is_two_sided: bool, fields: &mut Fields<'_>) {
        let face_vertex = |field: usize| {
            let index = usize::from(u16::try_from(round_to_integer(fields.try_number(field)?)).ok()?);
            Some(FaceVertex { index, normal: *self.normals.get(index)? })
        };
        match (0..fields.texts.len()).map(face_vertex).collect::<Option<Vec<_>>>() {
            Some(vertices) if vertices.len() >= 3 => {
                self.mesh.faces.push(Face { is_two_sided, ..Face::polygon(vertices, self.material) });
            }
            Some(_) => fields.warn("a face has fewer than three vertices, and was left out"),
            None => fields.warn("a face names a vertex that does not exist yet, and was left out"),
        }
    }

    pub fn add_cube(&mut self, fields: &mut Fields<'_>) {
        let half_width = fields.number_or(0, 0.0, 1.0);
        let half_height = fields.number_or(1, half_width, 1.0);
        let half_depth = fields.number_or(2, half_width, 1.0);
        self.add_primitive(cube(DVec3::new(half_width, half_height, half_depth), self.material));
    }

    pub fn set_texture_coordinates(&mut self, fields: &mut Fields<'_>) {
        let index = usize::try_from(round_to_integer(fields.number(0, 0.0))).ok();
        let uv = Vec2::new(fields.number(1, 0.0) as f32, fields.number(2, 0.0) as f32);
        match index.and_then(|index| self.mesh.vertices.get_mut(index)) {
            Some(vertex) => vertex.uv = uv,
            None => fields.warn("texture coordinates name a vertex that does not exist yet"),
        }
    }

    pub fn load_texture(&mut self, source: &SourceFile, fields: &mut Fields<'_>) {
        let day = fields.text(0);
        let night = fields.text(1);
        if day.is_empty() && !night.is_empty() {
            fields.warn("a night texture needs a day texture");
            return;
        }
        let candidate_names = |name: &str| if name.is_empty() { Vec::new() } else { source.candidate_names(name) };
        self.day_texture_names = candidate_names(day);
        self.night_texture_names = candidate_names(night);
    }

    pub fn set_blend_mode(&mut self, fields: &mut Fields<'_>) {
        const MAX_HALF_DISTANCE: f64 = 4095.0;
        let half_distance = fields.number(1, 0.0);
        self.material.glow = (half_distance > 0.0).then(|| Glow {
            half_distance: round_to_integer(half_distance.clamp(1.0, MAX_HALF_DISTANCE)) as u16,
            exponent: if fields.text(2).eq_ignore_ascii_case("divideexponent2") { 2 } else { 4 },
        });
        self.material.is_additive = match fields.text(0).to_ascii_lowercase().as_str() {
            "additive" | "glow" => true,
            "normal" | "" => false,
            _ => {
                fields.warn("a blend mode is unknown, and Normal was used");
                false
            }
        };
    }

    pub fn set_wrap_mode(&mut self, fields: &Fields<'_>) {
        self.material.repeats = match fields.text(0).to_ascii_lowercase().as_str() {
            "clampclamp" => Some([false, false]),
            "clamprepeat" => Some([false, true]),
            "repeatclamp" => Some([true, false]),
            "repeatrepeat" => Some([true, true]),
            _ => None,
        };
    }
}
