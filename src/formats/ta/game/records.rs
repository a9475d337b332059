//! What `explain` needs to know of a painted picture, in the terms of the draw list.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};

use super::image::place_in;
use super::style::Style;
use crate::scene::{FaceId, Fragment, FragmentResult, NativeTarget, PixelFragment};

/// One face at one pixel.
pub struct Visit {
    /// The piece and its primitive.
    pub face: (usize, u32),
    /// From the origin, at `scale` times the game's size.
    pub pixel: IVec2,
    pub scale: i32,
    pub height: i64,
    pub texel: [i64; 2],
    pub index: u8,
    pub fate: FragmentResult,
}

pub struct Records<'c> {
    canvas: &'c NativeTarget<'c>,
    faces: BTreeMap<(usize, u32), FaceId>,
    pub fragments: Vec<PixelFragment>,
}

impl<'c> Records<'c> {
    pub fn new(canvas: &'c NativeTarget<'c>) -> Self {
        let mut faces = BTreeMap::new();
        for (number, draw) in canvas.list.draws.iter().enumerate() {
            for triangle in draw.triangles.clone() {
                let id = FaceId { draw: number as u32, triangle: triangle as u32 };
                faces.insert((draw.mesh, canvas.list.meshes[draw.mesh].face_of(triangle)), id);
            }
        }
        Self { canvas, faces, fragments: Vec::new() }
    }

    /// Returns the number of the fragment.
    pub fn add(&mut self, style: &Style, visit: Visit) -> Option<usize> {
        // A real unit has a few hundred thousand at most.
        const MOST: usize = 1 << 22;
        let face = *self.faces.get(&visit.face).filter(|_| self.fragments.len() < MOST)?;
        let pixel = visit.pixel.div_euclid(IVec2::splat(visit.scale));
        let sample = visit.pixel.rem_euclid(IVec2::splat(visit.scale));
        let samples = if visit.scale == 1 { 0b1111 } else { 1 << (2 * sample.y + sample.x) };
        let [ground, rise] = style.row_scale;
        let height = visit.height as f32;
        let nearness = height * ground + (pixel.y as f32 + height * rise) / ground * rise;
        let layer = self.canvas.list.draws[face.draw as usize].shading.stages.first().map(|layer| layer.texture.base());
        let centre = Vec2::from(visit.texel.map(|texel| texel as f32 + 0.5));
        let fragment = Fragment {
            face,
            result: visit.fate,
            written: if visit.fate == FragmentResult::Drawn { samples } else { 0 },
            depth: self.canvas.view.clip_from_view.project_point3(Vec3::Z * nearness).z,
            uv: layer.map(|texture| centre / Vec2::new(texture.width() as f32, texture.height() as f32)),
            colour: style.palette.colour(visit.index),
        };
        self.fragments.push(PixelFragment { pixel: place_in(self.canvas.rect, 1, pixel)?, fragment });
        Some(self.fragments.len() - 1)
    }
}
