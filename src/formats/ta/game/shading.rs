//! Chooses the row of the SHD table for each vertex of a shaded piece.

use glam::{DVec3, IVec3};

use super::pose::GamePose;
use crate::formats::ta::object::{FixedPoint, Primitive};
use crate::formats::ta::rules;
use crate::formats::ta::tables::SHADE_ROWS;

/// The row that leaves colours unchanged.
const NEUTRAL_ROW: i32 = 15;
/// The direction towards the light, in the engine's space. It is not a unit vector.
const LIGHT: DVec3 = DVec3::new(-0.8, 1.0, 0.25);
/// The factor from the dot product of a normal and the light to a row.
const ROWS_PER_UNIT: f64 = 5.0;

/// The normals of the faces that share a vertex.
#[derive(Clone, Copy, Default)]
struct NormalSum {
    sum: DVec3,
    count: f64,
}

/// The shading of one posed piece.
pub struct VertexShades<'a> {
    points: &'a [FixedPoint],
    normal_sums: Vec<NormalSum>,
    /// Whether the script has marked the piece `dont-shade`.
    is_neutral: bool,
    is_flat: bool,
    wraps: bool,
}

impl<'a> VertexShades<'a> {
    pub fn new(game: &'a GamePose<'_>, piece: usize) -> Self {
        let model = game.pose.model;
        let points = &game.vertices[piece];
        let mut normal_sums = vec![NormalSum::default(); points.len()];
        for primitive in model.object.pieces[piece].primitives_without_selection_plate() {
            let normal = inward_normal(primitive, points);
            for &vertex in &primitive.vertex_indices {
                let NormalSum { sum, count } = &mut normal_sums[usize::from(vertex)];
                *sum += normal;
                *count += 1.0;
            }
        }
        Self {
            points,
            normal_sums,
            is_neutral: game.pose.pieces.states[piece].dont_shade,
            is_flat: game.style.has_flat_shading,
            wraps: model.switches.is_on(&rules::SHADE_WRAP),
        }
    }

    /// Returns the row for one vertex of a primitive.
    pub fn row(&self, primitive: &Primitive, vertex: u16) -> i32 {
        if self.is_neutral {
            return NEUTRAL_ROW;
        }
        // The game does not normalise the mean. Where it is NaN, the row is 0.
        let NormalSum { sum, count } = self.normal_sums[usize::from(vertex)];
        let normal = if self.is_flat { inward_normal(primitive, self.points) } else { sum / count };
        let row = (ROWS_PER_UNIT * normal.dot(LIGHT)) as i32;
        if self.wraps { row.rem_euclid(SHADE_ROWS as i32) } else { row.max(0) }
    }
}

/// Returns the normal of a primitive's first three vertices, as the game computes it: it points into the model.
fn inward_normal(primitive: &Primitive, points: &[FixedPoint]) -> DVec3 {
    let position = |vertex: u16| IVec3::from(points[usize::from(vertex)]).as_dvec3();
    match primitive.vertex_indices[..] {
        [a, b, c, ..] if a != b && b != c && a != c => {
            let normal = (position(b) - position(a)).cross(position(b) - position(c));
            normal / normal.length()
        }
        _ => DVec3::Y,
    }
}
