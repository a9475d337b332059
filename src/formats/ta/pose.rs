//! Computes the matrix of each piece from the state that the script has given it.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3};

use super::model::TaModel;
use super::object::{FixedPoint, to_units};
use super::script::FULL_TURN;
use super::script::piece::PieceState;
use super::texture::{TaTexture, TextureFrame};
use super::{draw, rules};
use crate::scene::{Bounds, DrawList, DrawOptions, NativeRenderer, Pose, Result, RuleSwitches, View};

/// A model at one tick. Each public list has one item for each piece.
pub struct TaPose<'m> {
    pub model: &'m TaModel,
    pub piece_states: Vec<PieceState>,
    pub is_hidden: Vec<bool>,
    pub world_from_piece: Vec<Mat4>,
    /// The ticks since the start of the clip, which select the frames of animated textures.
    tick: usize,
    framing_points: Vec<Vec3>,
}

impl<'m> TaPose<'m> {
    pub fn new(model: &'m TaModel, piece_states: Vec<PieceState>, tick: usize) -> Self {
        let hides_children = !model.switches.is_on(&rules::HIDE_SPARES_CHILDREN);
        let mut world_from_piece: Vec<Mat4> = Vec::new();
        let mut is_hidden: Vec<bool> = Vec::new();
        let mut framing_points = Vec::new();
        for (index, (piece, state)) in model.object.pieces.iter().zip(&piece_states).enumerate() {
            let local = if model.ignores_transform(index) {
                Mat4::IDENTITY
            } else {
                parent_from_piece(piece.offset, state, &model.switches)
            };
            let matrix = piece.parent.map_or(local, |parent| world_from_piece[parent] * local);
            let hidden = state.is_hidden() || hides_children && piece.parent.is_some_and(|parent| is_hidden[parent]);
            if !hidden {
                framing_points
                    .extend(model.meshes[index].visible_points.iter().map(|&point| matrix.transform_point3(point)));
            }
            world_from_piece.push(matrix);
            is_hidden.push(hidden);
        }
        Self { model, piece_states, is_hidden, world_from_piece, tick, framing_points }
    }

    /// Returns whether a piece is part of the picture that the game keeps of a unit. It redraws only the other pieces.
    pub fn is_cached(&self, piece: usize) -> bool {
        !self.piece_states[piece].dont_cache || !self.model.switches.is_on(&rules::UNCACHED_PIECES)
    }

    /// Returns the frame of a texture that a piece shows.
    ///
    /// A cached piece keeps the first frame.
    ///
    /// Without a script nothing says which pieces are cached, so all are animated.
    pub fn texture_frame<'t>(&self, piece: usize, texture: &'t TaTexture) -> &'t TextureFrame {
        let is_frozen = self.is_cached(piece) && self.model.script_file.is_some();
        texture.frame_at(if is_frozen { 0 } else { self.tick })
    }
}

fn parent_from_piece(offset: FixedPoint, state: &PieceState, switches: &RuleSwitches) -> Mat4 {
    let [x, y, z] = state.angles().map(|angle| angle as f32 * (TAU / FULL_TURN as f32));
    let offset = to_units(offset);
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

impl Pose for TaPose<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        let pieces = self.model.meshes.iter().zip(&self.world_from_piece);
        Bounds::around(
            pieces.flat_map(|(piece, matrix)| piece.mesh.positions.iter().map(|&point| matrix.transform_point3(point))),
        )
    }

    fn framing_points(&self) -> &[Vec3] {
        &self.framing_points
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        self.world_from_piece.get(point).copied()
    }

    fn draw(&self, _view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, None, options))
    }

    fn native_renderer(&self) -> Option<&dyn NativeRenderer> {
        self.model.game_style.is_some().then_some(self)
    }
}
