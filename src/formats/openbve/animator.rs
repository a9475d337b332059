//! Steps one animated part through time.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::damping::DampedAngle;
use super::formula::inputs::FormulaInputs;
use super::number::{MAX_MAGNITUDE, round_to_integer};
use super::part::{Animation, Channel};
use super::rules::*;
use crate::common::random::Random;
use crate::scene::RuleSwitches;

/// The result of a part's functions at one time.
#[derive(Clone, Copy, Debug)]
pub struct PartPose {
    /// An index into the part's states, or `None` while the part is hidden.
    pub state: Option<usize>,
    pub translation: DVec3,
    pub rotation: DMat3,
    pub scale: DVec3,
    pub texture_shift: DVec2,
}

impl PartPose {
    pub const REST: Self = Self {
        state: Some(0),
        translation: DVec3::ZERO,
        rotation: DMat3::IDENTITY,
        scale: DVec3::ONE,
        texture_shift: DVec2::ZERO,
    };

    /// Returns the matrix of a part that has this pose and the given `Position`.
    pub fn object_from_mesh(&self, position: DVec3) -> DAffine3 {
        DAffine3::from_mat3_translation(self.rotation * DMat3::from_diagonal(self.scale), self.translation + position)
    }
}

/// What one function keeps between updates.
#[derive(Clone, Copy, Debug, Default)]
struct FunctionState {
    last_result: f64,
    damped_angle: DampedAngle,
}

/// The running state of one instance of an animated part.
#[derive(Clone, Debug)]
pub struct Animator<'m> {
    pub animation: &'m Animation,
    pub pose: PartPose,
    state_count: usize,
    switches: &'m RuleSwitches,
    function_states: Vec<FunctionState>,
    seconds_since_update: f64,
    random: Random,
    /// Scratch memory for evaluating formulas.
    stack: Vec<f64>,
}

impl<'m> Animator<'m> {
    pub fn new(animation: &'m Animation, state_count: usize, switches: &'m RuleSwitches, seed: u64) -> Self {
        Self {
            animation,
            pose: PartPose::REST,
            state_count,
            switches,
            function_states: vec![FunctionState::default(); animation.functions.len()],
            seconds_since_update: 0.0,
            random: Random(seed),
            stack: Vec::new(),
        }
    }

    /// Advances by `inputs.delta` seconds, and updates the pose unless the refresh rate says to wait.
    ///
    /// The first step has a `delta` of 0, and always updates. While `is_settling`, damped angles rest at their targets.
    pub fn step(&mut self, inputs: FormulaInputs<'_>, is_settling: bool) {
        let is_too_soon = inputs.delta > 0.0 && self.seconds_since_update < self.animation.refresh_seconds;
        if is_too_soon && self.switches.is_on(&REFRESH_RATE) {
            self.seconds_since_update += inputs.delta;
        } else {
            let delta = std::mem::take(&mut self.seconds_since_update) + inputs.delta;
            self.update(FormulaInputs { delta, ..inputs }, is_settling);
        }
    }

    fn update(&mut self, mut inputs: FormulaInputs<'_>, is_settling: bool) {
        let switches = self.switches;
        let camera_offset_at_rest = inputs.camera_offset;
        let mut pose = PartPose { state: self.pose.state, ..PartPose::REST };
        for (function, state) in self.animation.functions.iter().zip(&mut self.function_states) {
            inputs.last_result = state.last_result;
            inputs.current_state = pose.state.map_or(-1.0, |index| index as f64);
            inputs.camera_offset = camera_offset_at_rest - pose.translation;
            let result = function.formula.evaluate(&inputs, &mut self.random, &mut self.stack);
            state.last_result = result;
            let value = if result.is_nan() { 0.0 } else { result.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) };

            match function.channel {
                Channel::State if switches.is_on(&STATES) => {
                    let index = usize::try_from(round_to_integer(value)).ok();
                    pose.state = index.filter(|&index| index < self.state_count);
                    if pose.state.is_none() {
                        break;
                    }
                }
                Channel::Translate { direction } => pose.translation += direction * value,
                Channel::Rotate { axis, damping } if axis != DVec3::ZERO => {
                    if is_settling {
                        state.damped_angle = DampedAngle::at_rest(value);
                    }
                    let angle = match damping {
                        Some(damping) if switches.is_on(&DAMPING) => {
                            state.damped_angle.update(damping, value, inputs.delta)
                        }
                        _ => value,
                    };
                    let rotation = DMat3::from_axis_angle(axis, angle);
                    pose.rotation = if switches.is_on(&TRANSFORM_ORDER) {
                        rotation * pose.rotation
                    } else {
                        pose.rotation * rotation
                    };
                }
                Channel::Scale { axis } => pose.scale[axis] = value,
                Channel::TextureShift { direction } if switches.is_on(&TEXTURE_SHIFT) => {
                    pose.texture_shift += direction * (value - value.floor());
                }
                _ => {}
            }
        }
        if !switches.is_on(&TRANSFORM_ORDER) {
            pose.translation = pose.rotation * pose.translation;
        }
        pose.translation = pose.translation.clamp(DVec3::splat(-MAX_MAGNITUDE), DVec3::splat(MAX_MAGNITUDE));
        self.pose = pose;
    }
}
