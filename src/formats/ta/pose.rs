//! Places the pieces.

use glam::{Mat4, Vec3};

use super::model::Unit;
use super::verdict::to_units;
use super::{draw, rules};
use crate::scene::{Bounds, DrawList, Look, Pose, Result, View};

pub struct Stance<'m> {
    pub unit: &'m Unit,
    pub world_from_piece: Vec<Mat4>,
    subject: Vec<Vec3>,
}

impl<'m> Stance<'m> {
    pub fn at_rest(unit: &'m Unit) -> Self {
        let mut world_from_piece: Vec<Mat4> = Vec::with_capacity(unit.meshes.len());
        for piece in &unit.object.pieces {
            let unplaced = piece.beside_root && unit.switches.on(&rules::ROOT_SIBLINGS);
            let parent_from_piece =
                if unplaced { Mat4::IDENTITY } else { Mat4::from_translation(to_units(piece.offset)) };
            world_from_piece
                .push(piece.parent.map_or(parent_from_piece, |parent| world_from_piece[parent] * parent_from_piece));
        }
        let placed = unit.meshes.iter().zip(&world_from_piece);
        let subject = placed
            .flat_map(|(mesh, matrix)| mesh.visible.iter().map(|&point| matrix.transform_point3(point)))
            .collect();
        Self { unit, world_from_piece, subject }
    }
}

impl Pose for Stance<'_> {
    fn bounds(&self) -> Option<Bounds> {
        let placed = self.unit.meshes.iter().zip(&self.world_from_piece);
        Bounds::around(
            placed.flat_map(|(mesh, matrix)| mesh.shape.positions.iter().map(|&point| matrix.transform_point3(point))),
        )
    }

    fn subject(&self) -> &[Vec3] {
        &self.subject
    }

    fn draw(&self, _: &View, look: &Look) -> Result<DrawList> {
        Ok(draw::draw(self, look))
    }
}
