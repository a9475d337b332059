//! Records the fragments of the game's picture for `explain`, in terms of the equivalent draw list.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};

use super::image::pixel_offset;
use super::style::GameStyle;
use crate::scene::{FaceId, Fragment, FragmentResult, NativeTarget, PixelFragment};

/// Recording stops at this many fragments. A real unit has a few hundred thousand at most.
const MAX_FRAGMENTS: usize = 1 << 22;
const ALL_FOUR_SAMPLES: u32 = 0b1111;

/// A primitive of the model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FaceRef {
    pub piece: usize,
    pub primitive: u32,
}

/// One face at one pixel of the image.
pub struct PaintedFragment {
    pub face: FaceRef,
    /// The position relative to the unit's origin, at `scale` times the game's size.
    pub position: IVec2,
    pub scale: i32,
    /// The height above the ground, in whole units.
    pub height: i64,
    pub texel: IVec2,
    /// The palette index after shading.
    pub index: u8,
    pub result: FragmentResult,
}

/// The fragments of one picture, in draw order.
pub struct FragmentLog<'a> {
    target: &'a NativeTarget<'a>,
    /// A triangle of the draw list for each primitive that is drawn.
    face_ids: BTreeMap<FaceRef, FaceId>,
    pub fragments: Vec<PixelFragment>,
}

impl<'a> FragmentLog<'a> {
    pub fn new(target: &'a NativeTarget<'a>) -> Self {
        let mut face_ids = BTreeMap::new();
        for (draw_index, draw) in target.list.draws.iter().enumerate() {
            for triangle in draw.triangles.clone() {
                let face = FaceRef { piece: draw.mesh, primitive: target.list.meshes[draw.mesh].face_of(triangle) };
                face_ids.insert(face, FaceId { draw: draw_index as u32, triangle: triangle as u32 });
            }
        }
        Self { target, face_ids, fragments: Vec::new() }
    }

    /// Records a fragment and returns its position in the log.
    pub fn add(&mut self, style: &GameStyle, painted: PaintedFragment) -> Option<usize> {
        if self.fragments.len() >= MAX_FRAGMENTS {
            return None;
        }
        let face = *self.face_ids.get(&painted.face)?;
        let pixel = painted.position.div_euclid(IVec2::splat(painted.scale));
        let sample = painted.position.rem_euclid(IVec2::splat(painted.scale));
        let sample_mask = if painted.scale == 1 { ALL_FOUR_SAMPLES } else { 1 << (2 * sample.y + sample.x) };

        let height = painted.height as f32;
        let south = (pixel.y as f32 + height * style.rows_per_height_unit) / style.rows_per_ground_unit;
        let view_z = height * style.rows_per_ground_unit + south * style.rows_per_height_unit;
        let uv = self.target.list.draws[face.draw as usize].shading.stages.first().map(|stage| {
            let base = stage.texture.base();
            (painted.texel.as_vec2() + 0.5) / Vec2::new(base.width() as f32, base.height() as f32)
        });
        let fragment = Fragment {
            face,
            result: painted.result,
            written: if painted.result == FragmentResult::Drawn { sample_mask } else { 0 },
            depth: self.target.view.clip_from_view.project_point3(Vec3::Z * view_z).z,
            uv,
            colour: style.palette.colour(painted.index),
        };
        self.fragments.push(PixelFragment { pixel: pixel_offset(self.target.rect, 1, pixel)?, fragment });
        Some(self.fragments.len() - 1)
    }
}
