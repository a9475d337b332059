//! Steps one moving part through time.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::damping::Swing;
use super::formula::variables::Moment;
use super::number::{HUGE, rounded};
use super::part::{Effect, Motion};
use super::rules::*;
use crate::common::random::Random;
use crate::scene::RuleSwitches;

/// Where a part is after an update.
#[derive(Clone, Copy, Debug)]
pub struct Attitude {
    /// `None` while it is hidden.
    pub state: Option<usize>,
    pub translation: DVec3,
    pub rotation: DMat3,
    pub scale: DVec3,
    pub texture_shift: DVec2,
}

impl Attitude {
    pub const AT_REST: Self = Self {
        state: Some(0),
        translation: DVec3::ZERO,
        rotation: DMat3::IDENTITY,
        scale: DVec3::ONE,
        texture_shift: DVec2::ZERO,
    };

    pub fn object_from_mesh(&self, position: DVec3) -> DAffine3 {
        DAffine3::from_mat3_translation(self.rotation * DMat3::from_diagonal(self.scale), self.translation + position)
    }
}

#[derive(Clone, Debug)]
pub struct Mover<'m> {
    motion: &'m Motion,
    states: usize,
    switches: &'m RuleSwitches,
    pub attitude: Attitude,
    /// For each function, its last result and its damped angle.
    memory: Vec<(f64, Swing)>,
    waited: f64,
    random: Random,
    stack: Vec<f64>,
}

impl Motion {
    /// Whether it must be stepped, or can be asked about any moment at once.
    pub fn has_memory(&self) -> bool {
        self.refresh_seconds > 0.0
            || self
                .functions
                .iter()
                .any(|(effect, formula)| matches!(effect, Effect::Rotate(_, Some(_))) || formula.has_memory())
    }

    /// The axes along which the texture must repeat.
    pub fn shifted_axes(&self) -> [bool; 2] {
        let shifts = |axis: usize| {
            self.functions
                .iter()
                .any(|(effect, _)| matches!(effect, Effect::ShiftTexture(direction) if direction[axis] != 0.0))
        };
        [shifts(0), shifts(1)]
    }
}

impl<'m> Mover<'m> {
    pub fn new(motion: &'m Motion, states: usize, switches: &'m RuleSwitches, seed: u64) -> Self {
        let memory = vec![Default::default(); motion.functions.len()];
        Self {
            motion,
            states,
            switches,
            attitude: Attitude::AT_REST,
            memory,
            waited: 0.0,
            random: Random(seed),
            stack: Vec::new(),
        }
    }

    /// A frame of `moment.delta` seconds. The first, which has none, always updates. While it `settles`, nothing swings.
    pub fn frame(&mut self, moment: Moment<'_>, settles: bool) {
        if moment.delta > 0.0 && self.waited < self.motion.refresh_seconds && self.switches.is_on(&REFRESH_RATE) {
            self.waited += moment.delta;
        } else {
            let delta = std::mem::take(&mut self.waited) + moment.delta;
            self.update(Moment { delta, ..moment }, settles);
        }
    }

    fn update(&mut self, mut moment: Moment<'_>, settles: bool) {
        let camera = moment.camera;
        let on = |rule| self.switches.is_on(rule);
        let mut next = Attitude { state: self.attitude.state, ..Attitude::AT_REST };
        for ((effect, formula), (last, swing)) in self.motion.functions.iter().zip(&mut self.memory) {
            moment.value = *last;
            moment.state = next.state.map_or(-1.0, |state| state as f64);
            moment.camera = camera - next.translation;
            *last = formula.evaluate(&moment, &mut self.random, &mut self.stack);
            let value = if last.is_nan() { 0.0 } else { last.clamp(-HUGE, HUGE) };
            match *effect {
                Effect::State if on(&STATES) => {
                    next.state = usize::try_from(rounded(value)).ok().filter(|&state| state < self.states);
                    if next.state.is_none() {
                        break;
                    }
                }
                Effect::Translate(direction) => next.translation += direction * value,
                Effect::Rotate(axis, damping) if axis != DVec3::ZERO => {
                    if settles {
                        *swing = Swing::resting_at(value);
                    }
                    let angle = damping
                        .filter(|_| on(&DAMPING))
                        .map_or(value, |damping| swing.update(damping, value, moment.delta));
                    let turn = DMat3::from_axis_angle(axis, angle);
                    next.rotation = if on(&TRANSFORM_ORDER) { turn * next.rotation } else { next.rotation * turn };
                }
                Effect::Scale(axis) => next.scale[axis] = value,
                Effect::ShiftTexture(direction) if on(&TEXTURE_SHIFT) => {
                    next.texture_shift += direction.truncate() * (value - value.floor())
                }
                _ => {}
            }
        }
        if !on(&TRANSFORM_ORDER) {
            next.translation = next.rotation * next.translation;
        }
        next.translation = next.translation.clamp(DVec3::splat(-HUGE), DVec3::splat(HUGE));
        self.attitude = next;
    }
}
