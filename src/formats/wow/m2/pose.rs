//! An M2 at one moment: its bones, its vertices and how strongly each batch shows.

use std::sync::{Arc, OnceLock};

use glam::{Mat3, Mat4, Vec3};

use super::figure::Figure;
use super::rules::*;
use super::skins::is_character;
use super::track::Clock;
use super::view::Batch;
use crate::common::skinning::{SkinnedVertices, skin};
use crate::formats::wow::blend::Mode;
use crate::scene::Rule;

const SPHERICAL: u32 = 0x8;
/// Turning about x, y or z alone.
const CYLINDRICAL: [u32; 3] = [0x10, 0x20, 0x40];
const ANY_BILLBOARD: u32 = 0x78;
const INVISIBLE: f32 = 0.0001;

pub struct Stance<'m> {
    pub figure: &'m Figure,
    pub clock: Clock<'m>,
    /// Whether the bones' tracks apply.
    pub is_posed: bool,
    /// With billboards facing the front.
    from_the_front: OnceLock<SkinnedVertices>,
}

impl<'m> Stance<'m> {
    pub fn new(figure: &'m Figure, sequence: Option<usize>, seconds: f64) -> Self {
        let has_keys = figure.document.bones.iter().flat_map(|bone| &bone.tracks).any(|track| track.has_keys());
        let is_posed = has_keys && sequence.is_some() && figure.files.context.rules.is_on(&STAND_POSE);
        Self { figure, clock: figure.clock(sequence, seconds), is_posed, from_the_front: OnceLock::new() }
    }

    pub fn on(&self, rule: &Rule) -> bool {
        self.figure.files.context.rules.is_on(rule)
    }

    pub fn has_billboards(&self) -> bool {
        self.figure.document.bones.iter().any(|bone| bone.flags & ANY_BILLBOARD != 0) && self.on(&BILLBOARDS)
    }

    /// One more than there are, which stands still. `camera` has the camera's axes in the model's space.
    pub fn bones(&self, camera: Mat3) -> Vec<Mat4> {
        let clock = &self.clock;
        let mut matrices = Vec::<Mat4>::new();
        let flags = if self.has_billboards() { ANY_BILLBOARD } else { 0 };
        for bone in &self.figure.document.bones {
            let mut matrix = bone.parent.map_or(Mat4::IDENTITY, |parent| matrices[parent]);
            let [translation, rotation, scale] = &bone.tracks;
            matrix *= if self.is_posed {
                let scale = scale.vector(clock).unwrap_or(Vec3::ONE);
                let rotation = rotation.rotation(clock, clock.version >= 260);
                Mat4::from_scale_rotation_translation(
                    scale,
                    rotation,
                    bone.pivot + translation.vector(clock).unwrap_or_default(),
                )
            } else {
                Mat4::from_translation(bone.pivot)
            };
            if bone.flags & flags != 0 {
                let own_turn = if self.is_posed {
                    Mat3::from_quat(rotation.rotation(clock, clock.version >= 260))
                } else {
                    Mat3::IDENTITY
                };
                let axes = facing(Mat3::from_mat4(matrix), own_turn, bone.flags, camera);
                matrix = Mat4::from_mat3_translation(axes, matrix.w_axis.truncate());
            }
            matrices.push(matrix * Mat4::from_translation(-bone.pivot));
        }
        matrices.push(Mat4::IDENTITY);
        matrices
    }

    fn skinned(&self, camera: Mat3) -> SkinnedVertices {
        let rest = &self.figure.rest;
        if !self.is_posed && !self.has_billboards() {
            return rest.clone();
        }
        skin(&rest.positions, &rest.normals, &self.figure.influences, &self.bones(camera))
    }

    pub fn positions(&self) -> &Arc<[Vec3]> {
        &self.from_the_front.get_or_init(|| self.skinned(Mat3::IDENTITY)).positions
    }

    /// Without billboards, all placements of a doodad share one result.
    pub fn vertices(&self, camera: Mat3) -> SkinnedVertices {
        if self.has_billboards() {
            self.skinned(camera)
        } else {
            self.from_the_front.get_or_init(|| self.skinned(Mat3::IDENTITY)).clone()
        }
    }

    /// The material's flags and blend mode.
    pub fn material(&self, batch: &Batch) -> (u16, Mode) {
        let [flags, mode] = self.figure.document.materials.get(batch.material).copied().unwrap_or_default();
        (flags, if self.on(&BLEND_MODES) { Mode::of_model(mode) } else { Mode::of_building(mode.into()) })
    }

    /// A batch's colour and alpha, or the rule that hides it.
    pub fn tint(&self, batch: &Batch) -> Result<(Vec3, f32), &'static Rule> {
        let document = &self.figure.document;
        let clock = &self.clock;
        let id = self.figure.view.sections.get(batch.section).map_or(0, |section| section.id);
        if !is_plain_variant(id) && is_character(document) && self.on(&ONE_OUTFIT) {
            return Err(&ONE_OUTFIT);
        }
        if !self.on(&BATCH_COLOUR) {
            return Ok((Vec3::ONE, 1.0));
        }
        let own = document.colours.get(batch.colour);
        let weight =
            document.lookups.weights.get(batch.weight).and_then(|&index| document.weights.get(usize::from(index)));
        let alpha =
            own.map_or(1.0, |[_, alpha]| alpha.fraction(clock)) * weight.map_or(1.0, |weight| weight.fraction(clock));
        let colour = own.and_then(|[colour, _]| colour.vector(clock)).unwrap_or(Vec3::ONE);
        if alpha < INVISIBLE { Err(&BATCH_COLOUR) } else { Ok((colour.clamp(Vec3::ZERO, Vec3::ONE), alpha)) }
    }

    /// The corners of what shows, or of that part of it which is matter and not light.
    pub fn showing(&self, only_matter: bool) -> Vec<Vec3> {
        let view = &self.figure.view;
        let mut is_used = vec![false; self.positions().len()];
        let is_matter = |batch: &Batch| {
            matches!(self.material(batch).1, Mode::Opaque | Mode::AlphaKey | Mode::Alpha | Mode::Premultiplied)
        };
        let batches =
            view.batches.iter().filter(|batch| self.tint(batch).is_ok() && (!only_matter || is_matter(batch)));
        for section in batches.filter_map(|batch| view.sections.get(batch.section)) {
            view.triangles[section.triangles.clone()]
                .as_flattened()
                .iter()
                .for_each(|&corner| is_used[corner as usize] = true);
        }
        self.positions().iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point)).collect()
    }
}

/// The hundreds say which body part it is. The ears' first variant is the one for under a helmet.
fn is_plain_variant(id: u16) -> bool {
    const EARS: u16 = 7;
    const GLOWING_EYES: u16 = 17;
    match (id / 100, id % 100) {
        (EARS, variant) => variant == 2,
        (GLOWING_EYES, _) => false,
        (_, variant) => id == 0 || variant == 1,
    }
}

/// A bone's axes, turned so that x points at the camera. Their lengths stay.
fn facing(axes: Mat3, own_turn: Mat3, flags: u32, camera: Mat3) -> Mat3 {
    let lengths = Mat3::from_diagonal(Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()));
    let Some(locked) = CYLINDRICAL.iter().position(|flag| flags & flag != 0).filter(|_| flags & SPHERICAL == 0) else {
        return camera * own_turn * lengths;
    };
    let axis = axes.col(locked).normalize_or(Vec3::AXES[locked]);
    let towards = camera.x_axis.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
    let turned = match locked {
        0 => Mat3::from_cols(axis, towards.cross(axis), towards),
        1 => Mat3::from_cols(towards, axis, towards.cross(axis)),
        _ => Mat3::from_cols(towards, axis.cross(towards), axis),
    };
    turned * lengths
}
