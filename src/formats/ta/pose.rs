//! Places the pieces.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3};

use super::model::Unit;
use super::script::FULL_TURN;
use super::script::joint::Joint;
use super::skin::{Skin, SkinFrame};
use super::verdict::to_units;
use super::{draw, rules};
use crate::scene::{Bounds, DrawList, DrawOptions, NativeRenderer, Pose, Result, View};

pub struct Stance<'m> {
    pub unit: &'m Unit,
    /// This and the lists after it have an item for each piece.
    pub joints: Vec<Joint>,
    pub hidden: Vec<bool>,
    pub world_from_piece: Vec<Mat4>,
    tick: usize,
    subject: Vec<Vec3>,
}

impl<'m> Stance<'m> {
    pub fn new(unit: &'m Unit, joints: Vec<Joint>, tick: usize) -> Self {
        let mut world_from_piece = Vec::<Mat4>::new();
        let mut hidden = Vec::<bool>::new();
        let hides_children = !unit.switches.is_on(&rules::HIDE_ONE_PIECE);
        for (index, (piece, joint)) in unit.object.pieces.iter().zip(&joints).enumerate() {
            let own =
                if unit.is_unplaced(index) { Mat4::IDENTITY } else { parent_from_piece(unit, piece.offset, joint) };
            world_from_piece.push(piece.parent.map_or(own, |parent| world_from_piece[parent] * own));
            hidden.push(
                joint.shown == Some(false) || hides_children && piece.parent.is_some_and(|parent| hidden[parent]),
            );
        }
        let shown = unit.meshes.iter().zip(&world_from_piece).zip(&hidden).filter(|(_, hidden)| !**hidden);
        let subject = shown
            .flat_map(|((mesh, matrix), _)| mesh.visible.iter().map(|&point| matrix.transform_point3(point)))
            .collect();
        Self { unit, joints, hidden, world_from_piece, tick, subject }
    }

    /// The game keeps a picture of a unit, and draws only the uncached pieces afresh.
    pub fn is_cached(&self, piece: usize) -> bool {
        !self.joints[piece].uncached || !self.unit.switches.is_on(&rules::UNCACHED_PIECES)
    }

    /// Without a script nothing says which pieces are cached, so all play.
    pub fn frame_of<'s>(&self, piece: usize, skin: &'s Skin) -> &'s SkinFrame {
        let is_frozen = self.is_cached(piece) && self.unit.script_file.is_some();
        skin.frame_at(if is_frozen { 0 } else { self.tick })
    }
}

/// Scripts work in the engine's space, which is the file's turned half round.
fn parent_from_piece(unit: &Unit, offset: [i32; 3], joint: &Joint) -> Mat4 {
    let [x, y, z] = joint.angles().map(|angle| angle as f32 * (TAU / FULL_TURN as f32));
    let offset = to_units(offset);
    let slid = to_units(joint.position());
    if unit.switches.is_on(&rules::SCRIPT_AXES) {
        Mat4::from_translation(offset + slid * Vec3::new(-1.0, 1.0, -1.0))
            * Mat4::from_rotation_y(-y)
            * Mat4::from_rotation_x(-x)
            * Mat4::from_rotation_z(-z)
    } else {
        Mat4::from_translation(offset + slid)
            * Mat4::from_rotation_z(z)
            * Mat4::from_rotation_y(y)
            * Mat4::from_rotation_x(x)
    }
}

impl Pose for Stance<'_> {
    fn has_effects(&self) -> bool {
        false
    }

    fn bounds(&self) -> Option<Bounds> {
        let placed = self.unit.meshes.iter().zip(&self.world_from_piece);
        Bounds::around(
            placed.flat_map(|(mesh, matrix)| mesh.shape.positions.iter().map(|&point| matrix.transform_point3(point))),
        )
    }

    fn framing_points(&self) -> &[Vec3] {
        &self.subject
    }

    fn draw(&self, _: &View, look: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw(self, None, look))
    }

    fn native_renderer(&self) -> Option<&dyn NativeRenderer> {
        self.unit.game.as_ref().map(|_| self as &dyn NativeRenderer)
    }
}
