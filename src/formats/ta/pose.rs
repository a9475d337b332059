//! A 3DO model in one pose.

use glam::{Mat4, Vec3};

use super::animator::Moment;
use super::model::TaModel;
use super::object::to_units;
use super::pieces::{PosedPieces, parent_from_piece};
use super::script::piece::PieceState;
use super::texture::{TaTexture, TextureFrame};
use super::{draw, rules};
use crate::scene::{Bounds, DrawList, DrawOptions, NativeRenderer, Pose, Result, View};

/// A model at one tick.
pub struct TaPose<'m> {
    pub model: &'m TaModel,
    pub pieces: PosedPieces,
    /// The ticks since the start of the clip, which select the frames of animated textures.
    tick: usize,
    framing_points: Vec<Vec3>,
}

impl<'m> TaPose<'m> {
    pub fn new(model: &'m TaModel, Moment { states, tick }: Moment) -> Self {
        let stored = &model.object.pieces;
        let local = |index: usize, state: &PieceState| {
            if model.ignores_transform(index) {
                Mat4::IDENTITY
            } else {
                parent_from_piece(to_units(stored[index].offset), state, &model.switches)
            }
        };
        let pieces = PosedPieces::new(stored.iter().map(|piece| piece.parent), states, local, &model.switches);
        let framing_points = pieces.shown_points(|piece| &model.meshes[piece].visible_points);
        Self { model, pieces, tick, framing_points }
    }

    /// Returns whether a piece is part of the picture that the game keeps of a unit. It redraws only the other pieces.
    pub fn is_cached(&self, piece: usize) -> bool {
        !self.pieces.states[piece].dont_cache || !self.model.switches.is_on(&rules::UNCACHED_PIECES)
    }

    /// Returns the frame of a texture that a piece shows.
    ///
    /// A cached piece keeps the first frame.
    ///
    /// Without a script nothing says which pieces are cached, so all are animated.
    pub fn texture_frame<'t>(&self, piece: usize, texture: &'t TaTexture) -> &'t TextureFrame {
        let is_frozen = self.is_cached(piece) && self.model.animator.script_file.is_some();
        texture.frame_at(if is_frozen { 0 } else { self.tick })
    }
}

impl Pose for TaPose<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        self.pieces.bounds(|piece| &self.model.meshes[piece].mesh.positions)
    }

    fn framing_points(&self) -> &[Vec3] {
        &self.framing_points
    }

    fn world_from_point(&self, point: usize) -> Option<Mat4> {
        self.pieces.world_from_piece.get(point).copied()
    }

    fn draw(&self, _view: &View, options: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw_list(self, None, options))
    }

    fn native_renderer(&self) -> Option<&dyn NativeRenderer> {
        self.model.game_style.is_some().then_some(self)
    }
}
