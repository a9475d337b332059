//! A static object as OpenBVE holds it, and what can be done to one.

use std::f64::consts::TAU;

use glam::{BVec3, DMat3, DVec3, Vec2};

use super::number::HUGE;
use crate::scene::{Rgba, WHITE};

#[derive(Clone, Debug, Default)]
pub struct ObjectMesh {
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
    /// B3D and CSV settle the wrap for the whole file, and the others for each material.
    pub wraps_by_material: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: DVec3,
    pub coordinates: Vec2,
    pub colour: Rgba,
}

impl Vertex {
    pub fn at(position: DVec3) -> Self {
        Self { position, coordinates: Vec2::ZERO, colour: WHITE }
    }
}

#[derive(Clone, Debug)]
pub struct Face {
    /// A vertex and a normal, which is zero until it is made automatically.
    pub corners: Vec<(usize, DVec3)>,
    /// The corners are those of separate triangles, not of an outline.
    pub is_list: bool,
    pub is_two_sided: bool,
    pub material: Material,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Material {
    pub colour: Rgba,
    pub emissive: Option<[u8; 3]>,
    /// By their numbers among the model's pictures.
    pub day: Option<usize>,
    pub night: Option<usize>,
    pub key: Option<[u8; 3]>,
    pub is_additive: bool,
    /// The distance at which it is at half strength, and the exponent.
    pub glow: Option<(u16, u8)>,
    /// For u and v. `None` leaves it to the coordinates.
    pub repeats: Option<[bool; 2]>,
    pub cross_fades: bool,
}

impl Material {
    pub const PLAIN: Self = Self {
        colour: WHITE,
        emissive: None,
        day: None,
        night: None,
        key: None,
        is_additive: false,
        glow: None,
        repeats: None,
        cross_fades: false,
    };
}

impl Face {
    pub fn new(corners: Vec<(usize, DVec3)>, material: Material) -> Self {
        Self { corners, is_list: false, is_two_sided: false, material }
    }

    /// As indices into its corners.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let is_list = self.is_list;
        let count = if is_list { self.corners.len() / 3 } else { self.corners.len().saturating_sub(2) };
        (0..count).map(move |i| if is_list { [3 * i, 3 * i + 1, 3 * i + 2] } else { [0, i + 1, i + 2] })
    }
}

/// A change to positions and to normals. Some turn a face's corners round.
#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Translate(DVec3),
    Scale(DVec3),
    Rotate(DMat3),
    /// Along `towards`, by `ratio` times how far a point is along `measured`.
    Shear {
        measured: DVec3,
        towards: DVec3,
        ratio: f64,
    },
    Mirror {
        positions: BVec3,
        normals: BVec3,
    },
}

impl Transform {
    fn position(self, point: DVec3) -> DVec3 {
        match self {
            Self::Translate(shift) => point + shift,
            Self::Scale(factors) => point * factors,
            Self::Rotate(matrix) => matrix * point,
            Self::Shear { measured, towards, ratio } => point + towards * ratio * measured.dot(point),
            Self::Mirror { positions, .. } => DVec3::select(positions, -point, point),
        }
    }

    fn normal(self, normal: DVec3) -> DVec3 {
        match self {
            Self::Translate(_) => normal,
            Self::Scale(factors) => (normal / factors).normalize_or_zero(),
            Self::Rotate(matrix) => matrix * normal,
            Self::Shear { measured, towards, ratio } => {
                (normal - measured * ratio * towards.dot(normal)).normalize_or_zero()
            }
            Self::Mirror { normals, .. } => DVec3::select(normals, -normal, normal),
        }
    }

    fn flips(self) -> bool {
        match self {
            Self::Scale(factors) => factors.element_product() < 0.0,
            Self::Mirror { positions, .. } => positions.bitmask().count_ones() % 2 == 1,
            _ => false,
        }
    }
}

impl ObjectMesh {
    pub fn transform(&mut self, transform: Transform) {
        for vertex in &mut self.vertices {
            vertex.position = transform.position(vertex.position).clamp(DVec3::splat(-HUGE), DVec3::splat(HUGE));
        }
        for face in &mut self.faces {
            face.corners.iter_mut().for_each(|(_, normal)| *normal = transform.normal(*normal));
            if transform.flips() {
                face.corners.reverse();
            }
        }
    }

    pub fn append(&mut self, mut other: Self) {
        other
            .faces
            .iter_mut()
            .flat_map(|face| &mut face.corners)
            .for_each(|(vertex, _)| *vertex += self.vertices.len());
        self.vertices.append(&mut other.vertices);
        self.faces.append(&mut other.faces);
    }

    /// From each face's first three corners, for those that have none. Nothing is smoothed.
    pub fn fill_in_normals(&mut self) {
        for face in self.faces.iter_mut().filter(|face| face.corners.len() >= 3) {
            let [a, b, c] = [0, 1, 2].map(|corner| self.vertices[face.corners[corner].0].position);
            let flat = (b - a).cross(c - a).normalize_or(DVec3::Y);
            face.corners.iter_mut().filter(|(_, normal)| *normal == DVec3::ZERO).for_each(|(_, normal)| *normal = flat);
        }
    }

    pub fn cube(half: DVec3, material: Material) -> Self {
        const SIGNS: [[f64; 3]; 8] = [
            [1., 1., -1.],
            [1., -1., -1.],
            [-1., -1., -1.],
            [-1., 1., -1.],
            [1., 1., 1.],
            [1., -1., 1.],
            [-1., -1., 1.],
            [-1., 1., 1.],
        ];
        const FACES: [[usize; 4]; 6] =
            [[0, 1, 2, 3], [0, 4, 5, 1], [0, 3, 7, 4], [6, 5, 4, 7], [6, 7, 3, 2], [6, 2, 1, 5]];
        let face = |quad: [usize; 4]| Face {
            is_list: true,
            ..Face::new([0, 1, 2, 0, 2, 3].map(|corner| (quad[corner], DVec3::ZERO)).into(), material)
        };
        Self {
            vertices: SIGNS.map(|signs| Vertex::at(half * DVec3::from(signs))).into(),
            faces: FACES.map(face).into(),
            ..Self::default()
        }
    }

    /// An end whose radius is not above 0 has no cap.
    pub fn cylinder(sides: usize, [top, bottom]: [f64; 2], height: f64, material: Material) -> Self {
        let (rise, run) =
            libm::sincos(if height == 0.0 { 0.0 } else { libm::atan((bottom.abs() - top.abs()) / height) });
        let outwards = |side: usize| {
            let (sin, cos) = libm::sincos(TAU * side as f64 / sides as f64);
            DVec3::new(cos, 0.0, sin)
        };
        let ends = |side| {
            [
                outwards(side) * top.abs() + DVec3::Y * height / 2.0,
                outwards(side) * bottom.abs() - DVec3::Y * height / 2.0,
            ]
        };
        let smooth = |vertex: usize| {
            (vertex % (2 * sides), outwards(vertex / 2) * if height < 0.0 { -run } else { run } + DVec3::Y * rise)
        };
        let list = |corners| Face { is_list: true, ..Face::new(corners, material) };
        // The program ends a cap with a triangle of no area, which comes first once the cap is flipped.
        let cap = |ring: Vec<usize>| {
            let fan = crate::common::polygon::fan(sides).chain([[0, 0, 1]]);
            list(fan.flatten().map(|corner| (ring[corner], DVec3::ZERO)).collect())
        };
        let mut faces: Vec<_> =
            (0..sides).map(|side| list([2, 3, 1, 2, 1, 0].map(|corner| smooth(2 * side + corner)).into())).collect();
        faces.extend((bottom > 0.0).then(|| cap((0..sides).map(|side| 2 * side + 1).collect())));
        faces.extend((top > 0.0).then(|| cap((0..sides).rev().map(|side| 2 * side).collect())));
        Self { vertices: (0..sides).flat_map(ends).map(Vertex::at).collect(), faces, ..Self::default() }
    }
}
