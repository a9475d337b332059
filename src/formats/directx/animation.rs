//! Clips: their speed, and a frame's matrix at a moment.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec3};

use super::document::{AnimationSet, Index, Keys};
use super::rules::*;
use crate::scene::{Clip, Rule, RuleSwitches};

const DEFAULT_RATE: f64 = 4800.0;
const FRAME_RATE: f64 = 30.0;
/// Files that count 4800 ticks a second have their keys 80 or more apart.
const FRAME_STEP: f64 = 40.0;

#[derive(Debug)]
pub struct Motion {
    pub ticks_per_second: f64,
    /// Whether that rate is a guess.
    pub counts_frames: bool,
    /// By frame.
    pub keys: BTreeMap<usize, Keys>,
}

impl Keys {
    fn ticks(&self) -> [Vec<f64>; 4] {
        fn ticks<T>(keys: &[(f64, T)]) -> Vec<f64> {
            keys.iter().map(|key| key.0).collect()
        }
        [
            ticks(self.rotation.keys()),
            ticks(self.scale.keys()),
            ticks(self.translation.keys()),
            ticks(self.matrix.keys()),
        ]
    }

    fn merge(&mut self, other: &Self) {
        self.rotation.extend(other.rotation.keys().iter().copied());
        self.scale.extend(other.scale.keys().iter().copied());
        self.translation.extend(other.translation.keys().iter().copied());
        self.matrix.extend(other.matrix.keys().iter().copied());
    }

    /// The frame's local matrix, and the rules that shaped it. `rest` is its own matrix.
    pub fn at(&self, tick: f64, rest: &Mat4, switches: &RuleSwitches, rules: &mut Vec<&'static Rule>) -> Mat4 {
        let mut used = |rule| {
            let on = switches.is_on(rule);
            rules.extend((on && !rules.contains(&rule)).then_some(rule));
            on
        };
        let rotation = self.rotation.around(tick);
        let scale = self.scale.around(tick);
        let translation = self.translation.around(tick);
        let mut pose = match (self.matrix.around(tick), rotation.is_some(), scale.is_some(), translation.is_some()) {
            (None, false, false, false) => return *rest,
            (Some((from, to, share)), ..) if !used(&MATRIX_KEYS) => return from * (1.0 - share) + to * share,
            (Some((from, to, share)), ..) => {
                let keep_mirror = (from.determinant() < 0.0 || to.determinant() < 0.0) && used(&MIRRORED_KEYS);
                Parts::of(&from, keep_mirror).towards(Parts::of(&to, keep_mirror), share)
            }
            (None, true, true, true) => Parts::IDENTITY,
            (None, ..) if used(&MISSING_CHANNELS) => Parts::of(rest, true),
            (None, ..) => Parts::IDENTITY,
        };
        if let Some((from, to, share)) = rotation {
            let turned = unit(from).slerp(unit(to), share);
            pose.rotation = if used(&ROTATION_KEYS) { turned.conjugate() } else { turned };
        }
        pose.scale = scale.map_or(pose.scale, |(from, to, share)| from.lerp(to, share));
        pose.translation = translation.map_or(pose.translation, |(from, to, share)| from.lerp(to, share));
        Mat4::from_scale_rotation_translation(pose.scale, unit(pose.rotation), pose.translation)
    }
}

fn unit(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

#[derive(Clone, Copy)]
struct Parts {
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
}

impl Parts {
    const IDENTITY: Self = Self { scale: Vec3::ONE, rotation: Quat::IDENTITY, translation: Vec3::ZERO };

    /// A mirror goes into all three scales. Shear is lost.
    fn of(matrix: &Mat4, keep_mirror: bool) -> Self {
        let linear = Mat3::from_mat4(*matrix);
        let sign = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let axes = [linear.x_axis, linear.y_axis, linear.z_axis];
        let [x, y, z] = [0, 1, 2].map(|i| (axes[i] * sign).normalize_or(Vec3::AXES[i]));
        Self {
            scale: Vec3::from(axes.map(Vec3::length)) * if keep_mirror { sign } else { 1.0 },
            rotation: unit(Quat::from_mat3(&Mat3::from_cols(x, y, z))),
            translation: matrix.w_axis.truncate(),
        }
    }

    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            scale: self.scale.lerp(other.scale, share),
            rotation: self.rotation.slerp(other.rotation, share),
            translation: self.translation.lerp(other.translation, share),
        }
    }
}

/// The clips of one file, bound to the frames of `frames`, which may be another's.
/// `stated` is the file's first rate, and `forced` the user's.
pub fn bind(
    sets: &[AnimationSet],
    frames: &Index<'_>,
    [stated, forced]: [Option<f64>; 2],
    switches: &RuleSwitches,
) -> Vec<(Clip, Motion)> {
    let tracks = |set: &AnimationSet| set.animations.iter().flat_map(|(_, keys)| keys.ticks()).collect::<Vec<_>>();
    let counts_frames = stated.or(forced).is_none() && switches.is_on(&FRAME_TICKS) && {
        let steps = |ticks: Vec<f64>| ticks.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
        let steps: Vec<f64> = sets.iter().flat_map(tracks).flat_map(steps).filter(|&step| step > 0.0).collect();
        2 * steps.iter().filter(|&&step| step < FRAME_STEP).count() > steps.len()
    };
    let bind_set = |set: &AnimationSet| {
        let ticks_per_second =
            forced.or(set.ticks_per_second).or(stated).unwrap_or(if counts_frames { FRAME_RATE } else { DEFAULT_RATE });
        let last_tick = tracks(set).iter().filter_map(|ticks| ticks.last().copied()).fold(0.0, f64::max);
        let mut keys = BTreeMap::<_, Keys>::new();
        for (frame, own) in set.animations.iter().filter_map(|(label, keys)| Some((frames.find(label)?, keys))) {
            keys.entry(frame).or_default().merge(own);
        }
        keys.values_mut().for_each(Keys::sort);
        (
            Clip { name: set.name.clone(), seconds: last_tick / ticks_per_second, looping: true },
            Motion { ticks_per_second, counts_frames, keys },
        )
    };
    sets.iter().map(bind_set).collect()
}
