//! Binds animation sets to frames, chooses their speed, and samples their keys.
//!
//! A frame is a `Frame` node of the hierarchy. Only "frame numbers" and "frames per second" refer to time.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};

use super::document::{AnimationKeys, AnimationSet, Document, ObjectIndex};
use super::rules::*;
use super::track::Segment;
use crate::common::rule_log::RuleLog;
use crate::scene::{Clip, RuleSwitches};

/// The ticks per second that D3DX assumes when a file states none.
const DEFAULT_TICKS_PER_SECOND: f64 = 4800.0;
/// The ticks per second of a file whose ticks are taken for frame numbers.
const FRAMES_PER_SECOND: f64 = 30.0;
/// Keys closer than this many ticks suggest frame numbers. At 4800 ticks a second, keys are 80 or more apart.
const MAX_FRAME_NUMBER_GAP: f64 = 40.0;

/// An animation set, bound to the frames of a model.
#[derive(Debug)]
pub struct XClip {
    pub clip: Clip,
    pub ticks_per_second: f64,
    /// Whether the ticks were taken for frame numbers, which makes `ticks_per_second` a guess.
    pub rate_is_guessed: bool,
    /// The keys of each animated frame, by the frame's index.
    pub keys: BTreeMap<usize, AnimationKeys>,
}

/// Binds a document's animation sets to `frames`, which may belong to another document.
///
/// `rate_override` is the user's ticks per second.
pub fn bind_clips(
    document: &Document,
    frames: &ObjectIndex<'_>,
    rate_override: Option<f64>,
    switches: &RuleSwitches,
) -> Vec<XClip> {
    let sets = &document.animation_sets;
    let has_rate = document.ticks_per_second.is_some() || rate_override.is_some();
    let rate_is_guessed = !has_rate && switches.is_on(&TICKS_AS_FRAME_NUMBERS) && ticks_are_frame_numbers(sets);
    let fallback_rate = if rate_is_guessed { FRAMES_PER_SECOND } else { DEFAULT_TICKS_PER_SECOND };

    let bind = |set: &AnimationSet| {
        let ticks_per_second =
            rate_override.or(set.ticks_per_second).or(document.ticks_per_second).unwrap_or(fallback_rate);
        let last_tick = track_ticks(set).filter_map(|ticks| ticks.last().copied()).fold(0.0, f64::max);
        let clip = Clip { name: set.name.clone(), seconds: last_tick / ticks_per_second, looping: true };
        XClip { clip, ticks_per_second, rate_is_guessed, keys: keys_by_frame(set, frames) }
    };
    sets.iter().map(bind).collect()
}

/// Returns the key times of each track in a set.
fn track_ticks(set: &AnimationSet) -> impl Iterator<Item = Vec<f64>> {
    set.animations.iter().flat_map(|animation| {
        let keys = &animation.keys;
        [keys.rotation.ticks(), keys.scale.ticks(), keys.translation.ticks(), keys.matrix.ticks()]
    })
}

/// Returns whether most keys are so close together that their ticks must be frame numbers.
fn ticks_are_frame_numbers(sets: &[AnimationSet]) -> bool {
    let mut intervals = 0;
    let mut short_intervals = 0;
    for ticks in sets.iter().flat_map(track_ticks) {
        for interval in ticks.windows(2).map(|pair| pair[1] - pair[0]).filter(|&interval| interval > 0.0) {
            intervals += 1;
            short_intervals += usize::from(interval < MAX_FRAME_NUMBER_GAP);
        }
    }
    2 * short_intervals > intervals
}

/// Merges the animations that target the same frame, and drops those whose frame does not exist.
fn keys_by_frame(set: &AnimationSet, frames: &ObjectIndex<'_>) -> BTreeMap<usize, AnimationKeys> {
    let mut by_frame = BTreeMap::<usize, AnimationKeys>::new();
    for animation in &set.animations {
        if let Some(frame) = frames.find(&animation.frame) {
            by_frame.entry(frame).or_default().append(&animation.keys);
        }
    }
    for keys in by_frame.values_mut() {
        keys.sort();
    }
    by_frame
}

/// Returns a frame's local matrix at a tick. `rest` is the matrix that the frame itself stores.
pub fn sample(keys: &AnimationKeys, tick: f64, rest: &Mat4, log: &mut RuleLog<'_>) -> Mat4 {
    let rotation = keys.rotation.segment_at(tick);
    let scale = keys.scale.segment_at(tick);
    let translation = keys.translation.segment_at(tick);
    let is_keyed = [rotation.is_some(), scale.is_some(), translation.is_some()];

    let mut transform = if let Some(Segment { from, to, t }) = keys.matrix.segment_at(tick) {
        if !log.apply(&DECOMPOSE_MATRIX_KEYS) {
            return from * (1.0 - t) + to * t;
        }
        let keep_mirror = log.apply_if(&KEYS_KEEP_MIRROR, from.determinant() < 0.0 || to.determinant() < 0.0);
        Transform::decompose(&from, keep_mirror).interpolate(Transform::decompose(&to, keep_mirror), t)
    } else if !is_keyed.contains(&true) {
        return *rest;
    } else if log.apply_if(&REST_POSE_FILLS_CHANNELS, is_keyed.contains(&false)) {
        Transform::decompose(rest, true)
    } else {
        Transform::IDENTITY
    };

    if let Some(Segment { from, to, t }) = rotation {
        let rotation = normalise(from).slerp(normalise(to), t);
        transform.rotation = if log.apply(&CONJUGATE_ROTATION_KEYS) { rotation.conjugate() } else { rotation };
    }
    if let Some(Segment { from, to, t }) = scale {
        transform.scale = from.lerp(to, t);
    }
    if let Some(Segment { from, to, t }) = translation {
        transform.translation = from.lerp(to, t);
    }
    Mat4::from_scale_rotation_translation(transform.scale, normalise(transform.rotation), transform.translation)
}

fn normalise(rotation: Quat) -> Quat {
    Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// A matrix as a scale, a rotation and a translation.
#[derive(Clone, Copy)]
struct Transform {
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
}

impl Transform {
    const IDENTITY: Self = Self { scale: Vec3::ONE, rotation: Quat::IDENTITY, translation: Vec3::ZERO };

    /// Splits a matrix, losing any shear. A mirror that is kept negates all three scales.
    fn decompose(matrix: &Mat4, keep_mirror: bool) -> Self {
        let linear = Mat3::from_mat4(*matrix);
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let lengths = Vec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
        let unit_axis = |index: usize| (linear.col(index) * sign).normalize_or(Vec3::AXES[index]);
        Self {
            scale: if keep_mirror { lengths * sign } else { lengths },
            rotation: normalise(Quat::from_mat3(&Mat3::from_cols(unit_axis(0), unit_axis(1), unit_axis(2)))),
            translation: matrix.w_axis.truncate(),
        }
    }

    fn interpolate(self, other: Self, t: f32) -> Self {
        Self {
            scale: self.scale.lerp(other.scale, t),
            rotation: self.rotation.slerp(other.rotation, t),
            translation: self.translation.lerp(other.translation, t),
        }
    }
}
