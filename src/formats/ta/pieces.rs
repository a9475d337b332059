//! Computes the matrix of each piece from the state that the script has given it.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3};

use super::object::to_units;
use super::rules;
use super::script::FULL_TURN;
use super::script::piece::PieceState;
use crate::scene::{Bounds, RuleSwitches};

/// The pieces of a model at one tick. Each list has one item for each piece.
pub struct PosedPieces {
    pub states: Vec<PieceState>,
    pub is_hidden: Vec<bool>,
    pub world_from_piece: Vec<Mat4>,
}

impl PosedPieces {
    /// Poses pieces that come after their `parents`. `local` returns the matrix from a piece to its parent.
    pub fn new(
        parents: impl Iterator<Item = Option<usize>>,
        states: Vec<PieceState>,
        local: impl Fn(usize, &PieceState) -> Mat4,
        switches: &RuleSwitches,
    ) -> Self {
        let hides_children = !switches.is_on(&rules::HIDE_SPARES_CHILDREN);
        let mut world_from_piece: Vec<Mat4> = Vec::new();
        let mut is_hidden: Vec<bool> = Vec::new();
        for (index, (parent, state)) in parents.zip(&states).enumerate() {
            let local = local(index, state);
            world_from_piece.push(parent.map_or(local, |parent| world_from_piece[parent] * local));
            is_hidden.push(state.is_hidden() || hides_children && parent.is_some_and(|parent| is_hidden[parent]));
        }
        Self { states, is_hidden, world_from_piece }
    }

    /// Returns the points of the pieces that are not hidden, in world space.
    pub fn shown_points<'p>(&self, points_of: impl Fn(usize) -> &'p [Vec3]) -> Vec<Vec3> {
        let shown = (0..self.states.len()).filter(|&piece| !self.is_hidden[piece]);
        shown.flat_map(|piece| self.in_world(piece, points_of(piece))).collect()
    }

    /// Returns the box around the points of all pieces.
    pub fn bounds<'p>(&self, points_of: impl Fn(usize) -> &'p [Vec3]) -> Option<Bounds> {
        Bounds::around((0..self.states.len()).flat_map(|piece| self.in_world(piece, points_of(piece))))
    }

    fn in_world(&self, piece: usize, points: &[Vec3]) -> impl Iterator<Item = Vec3> {
        points.iter().map(move |&point| self.world_from_piece[piece].transform_point3(point))
    }
}

/// Returns the matrix of a piece in the axes of a 3DO.
pub fn parent_from_piece(offset: Vec3, state: &PieceState, switches: &RuleSwitches) -> Mat4 {
    let [x, y, z] = state.angles().map(|angle| angle as f32 * (TAU / FULL_TURN as f32));
    let movement = to_units(state.position());
    if switches.is_on(&rules::SCRIPT_AXES) {
        // Scripts work in the engine's space, which is the file's rotated by half a turn about y.
        Mat4::from_translation(offset + movement * Vec3::new(-1.0, 1.0, -1.0))
            * Mat4::from_rotation_y(-y)
            * Mat4::from_rotation_x(-x)
            * Mat4::from_rotation_z(-z)
    } else {
        Mat4::from_translation(offset + movement)
            * Mat4::from_rotation_z(z)
            * Mat4::from_rotation_y(y)
            * Mat4::from_rotation_x(x)
    }
}
