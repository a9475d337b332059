//! Transforms and projects a pose's vertices in the engine's space, with its 16.16 arithmetic.

use std::f64::consts::TAU;

use glam::{IVec2, IVec3};

use super::style::{GameStyle, SHADOW_OFFSET, ShadowKind};
use crate::common::rule_log::RuleLog;
use crate::formats::ta::object::FixedPoint;
use crate::formats::ta::pose::TaPose;
use crate::formats::ta::rules::*;
use crate::formats::ta::script::FULL_TURN;
use crate::scene::{GameCamera, IRect, limits};

/// A pose at one heading.
pub struct GamePose<'a> {
    pub pose: &'a TaPose<'a>,
    pub style: &'a GameStyle,
    pub camera: GameCamera,
    /// The transformed vertices of each piece. A hidden piece has none.
    pub vertices: Vec<Vec<FixedPoint>>,
}

impl<'a> GamePose<'a> {
    /// Returns `None` if the model was not loaded for the game's view.
    pub fn new(pose: &'a TaPose<'a>, camera: GameCamera) -> Option<Self> {
        let style = pose.model.game_style.as_ref()?;
        let pieces = &pose.model.object.pieces;
        let heading = style.heading_at(camera.yaw);
        let transforms: Vec<_> =
            (0..pieces.len()).map(|piece| PieceTransform::new(pose, style, piece, heading)).collect();

        let transformed_vertices = |index: usize| {
            let piece = &pieces[index];
            // Pieces with fewer than three vertices are emitters and anchors, which start hidden.
            let starts_hidden = piece.vertices.len() < 3 && pose.pieces.states[index].is_shown.is_none();
            if pose.pieces.is_hidden[index] || starts_hidden || piece.vertices.is_empty() {
                return Vec::new();
            }
            let mut points: Vec<_> = piece.vertices.iter().map(|&point| to_engine_space(point, style)).collect();
            if !pose.model.ignores_transform(index) {
                let ancestry = std::iter::successors(Some(index), |&child| pieces[child].parent);
                for ancestor in ancestry.take(limits::NESTING.max) {
                    for point in &mut points {
                        *point = transforms[ancestor].apply(*point);
                    }
                }
            }
            points
        };
        Some(Self { pose, style, camera, vertices: (0..pieces.len()).map(transformed_vertices).collect() })
    }

    /// Returns the pixel of a point, relative to the unit's origin, at `scale` times the game's size.
    pub fn project(&self, point: FixedPoint, scale: i32) -> IVec2 {
        let IVec3 { x: east, y: up, z: south } = map_position(point) * scale;
        let ground_row = (south as f32 * self.style.rows_per_ground_unit).floor() as i32;
        let rise = (up as f32 * self.style.rows_per_height_unit).floor() as i32;
        IVec2::new(east, ground_row - rise)
    }

    /// Returns the pieces that cast a sheared shadow.
    pub fn shadow_casters(&self) -> impl Iterator<Item = usize> {
        (0..self.vertices.len()).filter(|&piece| self.pose.is_cached(piece) && !self.vertices[piece].is_empty())
    }

    /// Returns the picture's rectangle.
    ///
    /// It holds the origin, the shadow, and every vertex, even those that no face uses.
    pub fn rect(&self) -> IRect {
        let unit_rect = padded_bounds(self.vertices.iter().flatten().map(|&point| self.project(point, 1)));
        match self.style.shadow {
            None => unit_rect,
            Some(ShadowKind::Silhouette) => IRect { max: unit_rect.max + IVec2::X * SHADOW_OFFSET, ..unit_rect },
            Some(ShadowKind::Sheared) => {
                let points = self.shadow_casters().flat_map(|piece| &self.vertices[piece]);
                unit_rect.union(padded_bounds(points.map(|&point| sheared_shadow_pixel(point))))
            }
        }
    }

    pub fn is_shaded(&self, piece: usize) -> bool {
        self.style.shade_table.is_some() && self.pose.is_cached(piece) && !self.vertices[piece].is_empty()
    }

    /// Records the rules of the game's view that affect a piece.
    pub fn log_rules(&self, piece: usize, log: &mut RuleLog<'_>) {
        let is_native = self.camera.is_native;
        log.apply(&OBLIQUE_VIEW);
        log.record_if(if self.style.tests_height { &HEIGHT_BUFFER } else { &NO_HEIGHT_TEST }, is_native);
        log.record_if(&STRUCTURE_SHADING, self.is_shaded(piece));
        log.record_if(&SHADE_WRAP, self.is_shaded(piece));
        log.record_if(
            &STRUCTURE_SMOOTHING,
            is_native && self.style.blend_table.is_some() && self.pose.is_cached(piece),
        );
        log.record_if(&DIGGER, self.style.is_digger);
    }
}

/// Returns the rectangle around some pixels and the origin, with the game's margin.
fn padded_bounds(pixels: impl Iterator<Item = IVec2>) -> IRect {
    const MARGIN: i32 = 2;
    let mut min = IVec2::ZERO;
    let mut max = IVec2::ZERO;
    for pixel in pixels {
        min = min.min(pixel);
        max = max.max(pixel);
    }
    IRect { min: min - MARGIN, max: max + MARGIN }
}

/// Converts a point from the file's space to the engine's, which is rotated by half a turn about y.
fn to_engine_space([x, y, z]: FixedPoint, style: &GameStyle) -> FixedPoint {
    [if style.is_mirrored { x } else { x.wrapping_neg() }, y, z.wrapping_neg()]
}

/// Converts a point in the engine's space to whole units east, up and south, rounded down.
pub fn map_position([x, y, z]: FixedPoint) -> IVec3 {
    IVec3::new(x >> 16, y >> 16, z.wrapping_neg() >> 16)
}

/// Returns the pixel of a point's sheared shadow, relative to the unit's origin.
pub fn sheared_shadow_pixel(point: FixedPoint) -> IVec2 {
    let IVec3 { x: east, y: up, z: south } = map_position(point);
    IVec2::new(east + (up >> 2) + SHADOW_OFFSET, south - (up >> 2))
}

/// A rotation in the plane of two coordinates.
struct PlaneRotation {
    first_axis: usize,
    second_axis: usize,
    sin: f64,
    cos: f64,
}

/// The transform from a piece to its parent. The game rounds after each rotation, so it cannot be one matrix.
struct PieceTransform {
    rotations: Vec<PlaneRotation>,
    translation: FixedPoint,
}

impl PieceTransform {
    fn new(pose: &TaPose<'_>, style: &GameStyle, index: usize, heading: i32) -> Self {
        let piece = &pose.model.object.pieces[index];
        let state = &pose.pieces.states[index];
        let [about_x, mut about_y, about_z] = state.angles();
        if piece.parent.is_none() {
            about_y = (about_y + heading) % FULL_TURN;
        }
        let mut rotations = Vec::new();
        for (first_axis, second_axis, angle) in [(0, 1, about_z), (1, 2, about_x), (0, 2, about_y)] {
            if angle != 0 {
                let (sin, cos) = libm::sincos(f64::from(angle) * TAU / f64::from(FULL_TURN));
                rotations.push(PlaneRotation { first_axis, second_axis, sin, cos });
            }
        }
        Self { rotations, translation: wrapping_add(to_engine_space(piece.offset, style), state.position()) }
    }

    fn apply(&self, mut point: FixedPoint) -> FixedPoint {
        for &PlaneRotation { first_axis, second_axis, sin, cos } in &self.rotations {
            let first = f64::from(point[first_axis]);
            let second = f64::from(point[second_axis]);
            point[first_axis] = (first * cos - second * sin).round_ties_even() as i32;
            point[second_axis] = (first * sin + second * cos).round_ties_even() as i32;
        }
        wrapping_add(point, self.translation)
    }
}

fn wrapping_add(a: FixedPoint, b: FixedPoint) -> FixedPoint {
    std::array::from_fn(|axis| a[axis].wrapping_add(b[axis]))
}
