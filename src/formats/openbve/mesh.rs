//! The mesh of a static object as OpenBVE stores it, and the transforms that a file can apply to it.

use glam::{BVec3, DMat3, DVec3, Vec2};

use super::number::MAX_MAGNITUDE;
use super::textures::TextureId;
use crate::scene::{Rgba, WHITE};

/// A colour without alpha.
pub type Rgb = [u8; 3];

/// A static object as it was read from a file of any type.
#[derive(Clone, Debug, Default)]
pub struct ObjectMesh {
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
    /// Whether the automatic wrap mode is chosen for each material (.x and OBJ), and not for the whole file (B3D and
    /// CSV).
    pub has_per_material_wrap_mode: bool,
}

/// A vertex that faces can share. Normals belong to the faces.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: DVec3,
    pub uv: Vec2,
    pub colour: Rgba,
}

impl Vertex {
    pub fn at(position: DVec3) -> Self {
        Self { position, uv: Vec2::ZERO, colour: WHITE }
    }
}

/// A polygon or a list of triangles, with its own copy of its material.
#[derive(Clone, Debug)]
pub struct Face {
    pub vertices: Vec<FaceVertex>,
    /// Whether every three vertices are a separate triangle. Otherwise they are the outline of one polygon.
    pub is_triangle_list: bool,
    pub is_two_sided: bool,
    pub material: Material,
}

/// A face's use of a vertex.
#[derive(Clone, Copy, Debug)]
pub struct FaceVertex {
    /// An index into [`ObjectMesh::vertices`].
    pub index: usize,
    /// The normal, or zero if it is still to be [generated](ObjectMesh::generate_normals).
    pub normal: DVec3,
}

impl FaceVertex {
    pub fn without_normal(index: usize) -> Self {
        Self { index, normal: DVec3::ZERO }
    }
}

impl Face {
    /// Returns a one-sided polygon.
    pub fn polygon(vertices: Vec<FaceVertex>, material: Material) -> Self {
        Self { vertices, is_triangle_list: false, is_two_sided: false, material }
    }

    /// Returns a one-sided list of triangles.
    pub fn triangle_list(vertices: Vec<FaceVertex>, material: Material) -> Self {
        Self { is_triangle_list: true, ..Self::polygon(vertices, material) }
    }

    /// Returns the triangles, as indices into the face's own `vertices`.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let is_list = self.is_triangle_list;
        let count = if is_list { self.vertices.len() / 3 } else { self.vertices.len().saturating_sub(2) };
        (0..count).map(move |i| if is_list { [3 * i, 3 * i + 1, 3 * i + 2] } else { [0, i + 1, i + 2] })
    }
}

/// The colours, textures and blending of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Material {
    pub colour: Rgba,
    pub emissive: Option<Rgb>,
    pub day_texture: Option<TextureId>,
    pub night_texture: Option<TextureId>,
    /// The colour that is transparent in the textures.
    pub colour_key: Option<Rgb>,
    /// Whether the textures have their lightness inverted, as those of a BVE4 signal's glow do.
    pub inverts_lightness: bool,
    pub is_additive: bool,
    pub glow: Option<Glow>,
    /// For u and v, whether the texture repeats. `None` lets the texture coordinates decide.
    pub repeats: Option<[bool; 2]>,
    /// Whether the day texture fades out as the night texture fades in.
    pub cross_fades: bool,
}

/// The attenuation that fades a face out as the camera approaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glow {
    /// The distance in metres at which the face has half its opacity.
    pub half_distance: u16,
    /// The exponent of the falloff: 2 or 4.
    pub exponent: u8,
}

impl Material {
    /// Opaque, white and untextured.
    pub const DEFAULT: Self = Self {
        colour: WHITE,
        emissive: None,
        day_texture: None,
        night_texture: None,
        colour_key: None,
        inverts_lightness: false,
        is_additive: false,
        glow: None,
        repeats: None,
        cross_fades: false,
    };

    pub fn has_colour_alpha(&self) -> bool {
        self.colour[3] < 255
    }

    /// Returns whether the face stands for light and not for a surface.
    pub fn is_light_effect(&self) -> bool {
        self.is_additive || self.glow.is_some()
    }

    /// Returns the night texture, unless it is the same as the day texture.
    pub fn distinct_night_texture(&self) -> Option<TextureId> {
        self.night_texture.filter(|&night| Some(night) != self.day_texture)
    }
}

/// A transform of positions and normals.
#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Translate(DVec3),
    Scale(DVec3),
    Rotate(DMat3),
    /// Moves a point along `displacement` by `ratio` times its distance along `plane_normal`.
    Shear {
        plane_normal: DVec3,
        displacement: DVec3,
        ratio: f64,
    },
    /// Negates the selected components.
    Mirror {
        positions: BVec3,
        normals: BVec3,
    },
}

impl Transform {
    fn apply_to_position(self, point: DVec3) -> DVec3 {
        match self {
            Self::Translate(offset) => point + offset,
            Self::Scale(factors) => point * factors,
            Self::Rotate(matrix) => matrix * point,
            Self::Shear { plane_normal, displacement, ratio } => point + displacement * ratio * plane_normal.dot(point),
            Self::Mirror { positions, .. } => DVec3::select(positions, -point, point),
        }
    }

    fn apply_to_normal(self, normal: DVec3) -> DVec3 {
        match self {
            Self::Translate(_) => normal,
            Self::Scale(factors) => (normal / factors).normalize_or_zero(),
            Self::Rotate(matrix) => matrix * normal,
            Self::Shear { plane_normal, displacement, ratio } => {
                (normal - plane_normal * ratio * displacement.dot(normal)).normalize_or_zero()
            }
            Self::Mirror { normals, .. } => DVec3::select(normals, -normal, normal),
        }
    }

    fn reverses_winding(self) -> bool {
        match self {
            Self::Scale(factors) => factors.element_product() < 0.0,
            Self::Mirror { positions, .. } => positions.bitmask().count_ones() % 2 == 1,
            _ => false,
        }
    }
}

impl ObjectMesh {
    /// Returns the total number of vertices in all faces.
    pub fn face_vertex_count(&self) -> usize {
        self.faces.iter().map(|face| face.vertices.len()).sum()
    }

    /// Transforms the mesh. After a reflection, the vertices of each face are reversed so that it keeps its front.
    pub fn transform(&mut self, transform: Transform) {
        const LIMIT: DVec3 = DVec3::splat(MAX_MAGNITUDE);
        for vertex in &mut self.vertices {
            vertex.position = transform.apply_to_position(vertex.position).clamp(-LIMIT, LIMIT);
        }
        for face in &mut self.faces {
            for vertex in &mut face.vertices {
                vertex.normal = transform.apply_to_normal(vertex.normal);
            }
            if transform.reverses_winding() {
                face.vertices.reverse();
            }
        }
    }

    pub fn append(&mut self, mut other: Self) {
        for vertex in other.faces.iter_mut().flat_map(|face| &mut face.vertices) {
            vertex.index += self.vertices.len();
        }
        self.vertices.append(&mut other.vertices);
        self.faces.append(&mut other.faces);
    }

    /// Replaces each missing normal with the flat normal of its face's first three vertices.
    pub fn generate_normals(&mut self) {
        for face in &mut self.faces {
            let Some(first_three) = face.vertices.first_chunk::<3>() else { continue };
            let [a, b, c] = first_three.map(|vertex| self.vertices[vertex.index].position);
            let flat_normal = (b - a).cross(c - a).normalize_or(DVec3::Y);
            for vertex in &mut face.vertices {
                if vertex.normal == DVec3::ZERO {
                    vertex.normal = flat_normal;
                }
            }
        }
    }
}
