//! Computes the matrices of bones.
//!
//! Billboards depend on the `camera`, which is a matrix of the [camera's axes](crate::common::billboard::camera_axes).

use glam::{Mat3, Mat4, Vec3};

use super::BURNING_CRUSADE;
use super::playback::Playback;
use super::skeleton::{Bone, BoneFlags};
use super::track::{Clock, QuatFormat};
use crate::scene::limits;

impl Playback<'_> {
    /// Returns the skinning matrix of each bone, and then the identity for vertices that have no bone.
    pub fn bone_matrices(&self, time: f64, camera: &Mat3) -> Vec<Mat4> {
        let clock = self.bone_clock(time);
        let mut matrices = Vec::<Mat4>::new();
        for (index, bone) in self.m2.rig.bones().iter().enumerate() {
            let parent = bone.parent.map_or(Mat4::IDENTITY, |parent| matrices[parent]);
            matrices.push(self.child_matrix(parent, index, &clock, camera));
        }
        matrices.push(Mat4::IDENTITY);
        matrices
    }

    /// Returns the skinning matrix of one bone, or the identity if there is no such bone.
    pub fn bone_matrix(&self, bone: usize, time: f64, camera: &Mat3) -> Mat4 {
        if !self.moves_bones() {
            return Mat4::IDENTITY;
        }
        let clock = self.bone_clock(time);
        let from_root = Vec::from_iter(self.path_to_root(bone)).into_iter().rev();
        from_root.fold(Mat4::IDENTITY, |parent, bone| self.child_matrix(parent, bone, &clock, camera))
    }

    /// Returns whether a bone or an ancestor turns with the camera.
    pub fn is_billboarded(&self, bone: usize) -> bool {
        let is_billboard = |bone: usize| self.m2.rig.bones()[bone].flags.intersects(BoneFlags::ANY_BILLBOARD);
        self.has_billboards && self.path_to_root(bone).any(is_billboard)
    }

    /// Returns a bone and its ancestors, or nothing if there is no such bone.
    fn path_to_root(&self, bone: usize) -> impl Iterator<Item = usize> {
        let bones = self.m2.rig.bones();
        let first = (bone < bones.len()).then_some(bone);
        std::iter::successors(first, |&bone| bones[bone].parent).take(limits::NESTING.max)
    }

    fn child_matrix(&self, parent: Mat4, index: usize, clock: &Clock<'_>, camera: &Mat3) -> Mat4 {
        let bone = &self.m2.rig.bones()[index];
        let quat_format = if clock.version >= BURNING_CRUSADE { QuatFormat::Packed } else { QuatFormat::Floats };
        let mut rotation = None;
        let mut local = Mat4::from_translation(bone.pivot);
        if let Some(Bone { transform: tracks, .. }) = self.animated_bones.get(index) {
            let rotation = *rotation.insert(tracks.rotation.rotation(clock, quat_format));
            let scale = tracks.scale.vector(clock).unwrap_or(Vec3::ONE);
            let translation = tracks.translation.vector(clock).unwrap_or_default();
            local = Mat4::from_scale_rotation_translation(scale, rotation, bone.pivot + translation);
        }
        let is_partial = self.has_partial_inheritance && bone.flags.intersects(BoneFlags::ANY_IGNORE_PARENT);
        let mut matrix = if is_partial { inherited_part(parent, bone) } else { parent } * local;
        if self.has_billboards && bone.flags.intersects(BoneFlags::ANY_BILLBOARD) {
            let local_rotation = rotation.map_or(Mat3::IDENTITY, Mat3::from_quat);
            let axes = billboard_axes(Mat3::from_mat4(matrix), local_rotation, bone.flags, camera);
            matrix = Mat4::from_mat3_translation(axes, matrix.w_axis.truncate());
        }
        matrix * Mat4::from_translation(-bone.pivot)
    }
}

/// Returns a parent's matrix without what a bone ignores. Unless it ignores the translation, its pivot stays attached.
fn inherited_part(parent: Mat4, bone: &Bone) -> Mat4 {
    let ignores = |flag| bone.flags.contains(flag);
    let column = |index: usize| {
        let axis = parent.col(index).truncate();
        let unturned = Vec3::AXES[index];
        let direction = if ignores(BoneFlags::IGNORE_PARENT_ROTATION) { unturned } else { axis.normalize_or(unturned) };
        if ignores(BoneFlags::IGNORE_PARENT_SCALE) { direction } else { direction * axis.length() }
    };
    let axes = Mat3::from_cols(column(0), column(1), column(2));
    let to_pivot = parent.transform_point3(bone.pivot) - axes * bone.pivot;
    Mat4::from_mat3_translation(axes, if ignores(BoneFlags::IGNORE_PARENT_TRANSLATION) { Vec3::ZERO } else { to_pivot })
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
