//! An M2 at one time: its bones, its vertices, and the tint of each batch.
//!
//! Billboards depend on the `camera`, which is a matrix of the [camera's axes](crate::common::billboard::camera_axes).

use std::sync::OnceLock;

use glam::{Mat3, Mat4, Vec3};

use super::BURNING_CRUSADE;
use super::document::{BoneFlags, Material};
use super::loaded::LoadedM2;
use super::replaceable::is_character;
use super::rules::*;
use super::skin_profile::Batch;
use super::track::{Clock, QuatFormat};
use crate::common::skinning::{SkinnedVertices, skin};
use crate::formats::wow::blend::BlendMode;
use crate::scene::Rule;

/// A batch whose alpha is below this is not drawn.
const MIN_ALPHA: f32 = 0.0001;

/// An M2 at one time of a sequence.
pub struct M2Pose<'m> {
    pub m2: &'m LoadedM2,
    pub clock: Clock<'m>,
    /// The bones follow their tracks. Otherwise they are at rest.
    pub is_animated: bool,
    /// Some bones turn with the camera, so the vertices must be skinned for each view.
    pub has_billboards: bool,
    /// The vertices for a camera in front of the model.
    front_vertices: OnceLock<SkinnedVertices>,
}

/// The colour and alpha that a batch is multiplied by.
#[derive(Clone, Copy, PartialEq)]
pub struct BatchTint {
    pub colour: Vec3,
    pub alpha: f32,
}

impl BatchTint {
    pub const WHITE: Self = Self { colour: Vec3::ONE, alpha: 1.0 };
}

impl<'m> M2Pose<'m> {
    /// Poses a model at a time of a sequence, or at rest if `sequence` is `None`.
    pub fn new(m2: &'m LoadedM2, sequence: Option<usize>, seconds: f64) -> Self {
        let bones = &m2.document.bones;
        let has_keys = bones.iter().any(|bone| bone.transform.has_keys());
        let has_billboards = bones.iter().any(|bone| bone.flags.intersects(BoneFlags::ANY_BILLBOARD));
        Self {
            m2,
            clock: m2.clock(sequence, seconds),
            is_animated: has_keys && sequence.is_some() && m2.switches().is_on(&ANIMATE_BONES),
            has_billboards: has_billboards && m2.switches().is_on(&BILLBOARDS),
            front_vertices: OnceLock::new(),
        }
    }

    /// Returns the skinning matrix of each bone, and then the identity for vertices that have no bone.
    pub fn bone_matrices(&self, camera: &Mat3) -> Vec<Mat4> {
        let clock = &self.clock;
        let quat_format = if clock.version >= BURNING_CRUSADE { QuatFormat::Packed } else { QuatFormat::Floats };
        let mut matrices = Vec::<Mat4>::new();
        for bone in &self.m2.document.bones {
            let tracks = &bone.transform;
            let rotation = self.is_animated.then(|| tracks.rotation.rotation(clock, quat_format));
            let local = match rotation {
                Some(rotation) => {
                    let scale = tracks.scale.vector(clock).unwrap_or(Vec3::ONE);
                    let translation = tracks.translation.vector(clock).unwrap_or_default();
                    Mat4::from_scale_rotation_translation(scale, rotation, bone.pivot + translation)
                }
                None => Mat4::from_translation(bone.pivot),
            };
            let mut matrix = bone.parent.map_or(Mat4::IDENTITY, |parent| matrices[parent]) * local;
            if self.has_billboards && bone.flags.intersects(BoneFlags::ANY_BILLBOARD) {
                let local_rotation = rotation.map_or(Mat3::IDENTITY, Mat3::from_quat);
                let axes = billboard_axes(Mat3::from_mat4(matrix), local_rotation, bone.flags, camera);
                matrix = Mat4::from_mat3_translation(axes, matrix.w_axis.truncate());
            }
            matrices.push(matrix * Mat4::from_translation(-bone.pivot));
        }
        matrices.push(Mat4::IDENTITY);
        matrices
    }

    fn skin(&self, camera: &Mat3) -> SkinnedVertices {
        let rest = &self.m2.rest_vertices;
        if !self.is_animated && !self.has_billboards {
            return rest.clone();
        }
        skin(&rest.positions, &rest.normals, &self.m2.influences, &self.bone_matrices(camera))
    }

    fn front_vertices(&self) -> &SkinnedVertices {
        self.front_vertices.get_or_init(|| self.skin(&Mat3::IDENTITY))
    }

    /// Returns the vertex positions, with any billboards facing the front.
    pub fn positions(&self) -> &[Vec3] {
        &self.front_vertices().positions
    }

    /// Returns the vertices for one view. Without billboards, all views and placements share one result.
    pub fn vertices(&self, camera: &Mat3) -> SkinnedVertices {
        if self.has_billboards { self.skin(camera) } else { self.front_vertices().clone() }
    }

    /// Returns a batch's material, or an opaque one if its index is out of range.
    pub fn material(&self, batch: &Batch) -> Material {
        self.m2.document.materials.get(batch.material).copied().unwrap_or_default()
    }

    pub fn blend_mode(&self, batch: &Batch) -> BlendMode {
        let number = self.material(batch).blend_mode;
        if self.m2.switches().is_on(&BLEND_MODES) {
            BlendMode::from_m2(number)
        } else {
            BlendMode::from_wmo(number.into())
        }
    }

    /// Returns a batch's tint, or the rule that hides the batch.
    pub fn tint(&self, batch: &Batch) -> Result<BatchTint, &'static Rule> {
        let document = &self.m2.document;
        let switches = self.m2.switches();
        let geoset_id = self.m2.profile.sections.get(batch.section).map_or(0, |section| section.id);
        if !is_default_geoset(geoset_id) && is_character(document) && switches.is_on(&DEFAULT_VARIANTS) {
            return Err(&DEFAULT_VARIANTS);
        }
        let mut tint = BatchTint::WHITE;
        if !switches.is_on(&BATCH_COLOUR) {
            return Ok(tint);
        }
        if let Some(tracks) = document.colours.get(batch.colour) {
            tint.colour = tracks.colour.vector(&self.clock).unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE);
            tint.alpha = tracks.alpha.alpha(&self.clock);
        }
        if let Some(&index) = document.lookups.texture_weights.get(batch.weight_lookup)
            && let Some(weight) = document.texture_weights.get(usize::from(index))
        {
            tint.alpha *= weight.alpha(&self.clock);
        }
        if tint.alpha < MIN_ALPHA { Err(&BATCH_COLOUR) } else { Ok(tint) }
    }

    /// Returns the vertices of all visible batches.
    pub fn visible_points(&self) -> Vec<Vec3> {
        self.points_of(|_| true)
    }

    /// Returns the vertices of the visible batches that are surfaces, as opposed to glows and shadows.
    pub fn surface_points(&self) -> Vec<Vec3> {
        use BlendMode::*;
        self.points_of(|batch| matches!(self.blend_mode(batch), Opaque | AlphaKey | Alpha | Premultiplied))
    }

    fn points_of(&self, is_wanted: impl Fn(&Batch) -> bool) -> Vec<Vec3> {
        let profile = &self.m2.profile;
        let mut is_used = vec![false; self.positions().len()];
        for (batch, section) in profile.draws() {
            if self.tint(batch).is_ok() && is_wanted(batch) {
                for &vertex in profile.triangles[section.triangles.clone()].as_flattened() {
                    is_used[vertex as usize] = true;
                }
            }
        }
        self.positions().iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point)).collect()
    }
}

/// Returns whether a character with no equipment shows the geoset with this id.
fn is_default_geoset(geoset_id: u16) -> bool {
    const EARS: u16 = 7;
    const GLOWING_EYES: u16 = 17;
    let group = geoset_id / 100;
    let variant = geoset_id % 100;
    match group {
        // The first variant of the ears is the one for under a helmet.
        EARS => variant == 2,
        GLOWING_EYES => false,
        _ => geoset_id == 0 || variant == 1,
    }
}

/// Turns a bone's axes so that x points at the camera, or as near as a locked axis allows. Their lengths are kept.
fn billboard_axes(axes: Mat3, local_rotation: Mat3, flags: BoneFlags, camera: &Mat3) -> Mat3 {
    let scale = Mat3::from_diagonal(Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()));
    if flags.contains(BoneFlags::SPHERICAL_BILLBOARD) {
        return *camera * local_rotation * scale;
    }
    let locked = if flags.contains(BoneFlags::CYLINDRICAL_BILLBOARD_X) {
        0
    } else if flags.contains(BoneFlags::CYLINDRICAL_BILLBOARD_Y) {
        1
    } else {
        2
    };
    let axis = axes.col(locked).normalize_or(Vec3::AXES[locked]);
    let to_camera = camera.x_axis.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector());
    let rotation = match locked {
        0 => Mat3::from_cols(axis, to_camera.cross(axis), to_camera),
        1 => Mat3::from_cols(to_camera, axis, to_camera.cross(axis)),
        _ => Mat3::from_cols(to_camera, axis.cross(to_camera), axis),
    };
    rotation * scale
}
