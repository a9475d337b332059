//! Steps all animated parts through time, with a fixed time step.

use glam::DVec3;

use super::animator::{Animator, PartPose};
use super::formula::inputs::{FormulaInputs, Train};
use super::world::{PartInstance, PosedPart, World};
use crate::scene::{Result, RuleSwitches, limits};

/// Where Object Viewer's camera starts. Functions see the camera here when the shot's camera is a fitted one.
const OBJECT_VIEWER_EYE: DVec3 = DVec3::new(-5.0, 2.5, -25.0);
const DEFAULT_WARMUP_SECONDS: f64 = 2.0;

/// A run of a world's animation. It is cheapest to ask it for times in increasing order.
pub struct Simulation<'w> {
    world: &'w World,
    switches: &'w RuleSwitches,
    /// For each instance, its animator if it has functions.
    animators: Vec<Option<Animator<'w>>>,
    /// The number of steps so far. Step 0 is the start of the warm-up, and takes no time.
    steps_done: usize,
}

impl<'w> Simulation<'w> {
    pub fn new(world: &'w World, switches: &'w RuleSwitches) -> Self {
        let animator = |(index, PartInstance { part, .. }): (usize, &'w PartInstance)| {
            Some(Animator::new(part.animation.as_deref()?, part.states.len(), switches, instance_seed(world, index)))
        };
        Self { world, switches, animators: world.instances.iter().enumerate().map(animator).collect(), steps_done: 0 }
    }

    /// Returns every instance as it is after the last step that is not later than `seconds`.
    pub fn parts_at(&mut self, seconds: f64) -> Result<Vec<PosedPart<'w>>> {
        let world = self.world;
        let step_seconds = world.settings.step_seconds;
        let warmup_seconds = world.settings.warmup_seconds;
        let warmup_steps = (warmup_seconds.unwrap_or(DEFAULT_WARMUP_SECONDS) / step_seconds).round() as usize;
        let last_step = warmup_steps.saturating_add((seconds / step_seconds + 1e-3) as usize);
        limits::ANIMATION_WORK
            .check(self.work_per_step().saturating_mul(last_step))
            .map_err(|error| error.context("lengthen bve.step, or set bve.clock instead of a late --time"))?;
        if last_step + 1 < self.steps_done {
            *self = Self::new(world, self.switches);
        }

        for (index, animator) in self.animators.iter_mut().enumerate() {
            let Some(animator) = animator else { continue };
            let first_step = if animator.animation.is_stateful() { self.steps_done } else { last_step };
            for step in first_step..=last_step {
                let time = (step as f64 - warmup_steps as f64) * step_seconds;
                let delta = if step == 0 { 0.0 } else { step_seconds };
                let is_settling = warmup_seconds.is_none() && step <= warmup_steps;
                animator.step(formula_inputs(world, index, time, delta), is_settling);
            }
        }
        self.steps_done = last_step + 1;

        let posed = |(instance, animator): (&'w PartInstance, &Option<Animator<'_>>)| PosedPart {
            instance,
            pose: animator.as_ref().map_or(PartPose::REST, |animator| animator.pose),
        };
        Ok(world.instances.iter().zip(&self.animators).map(posed).collect())
    }

    /// Estimates the work of one step for the parts that cannot skip steps.
    fn work_per_step(&self) -> usize {
        const WORK_PER_FUNCTION: usize = 16;
        let animations = self.animators.iter().flatten().map(|animator| animator.animation);
        let functions =
            animations.filter(|animation| animation.is_stateful()).flat_map(|animation| &animation.functions);
        functions.map(|function| function.formula.instruction_count() + WORK_PER_FUNCTION).sum()
    }
}

fn instance_seed(world: &World, index: usize) -> u64 {
    world.settings.seed ^ ((index as u64) << 32)
}

/// Returns what the functions of an instance can read at a time.
fn formula_inputs(world: &World, index: usize, seconds: f64, delta: f64) -> FormulaInputs<'_> {
    let instance = &world.instances[index];
    let (eye, train) = match (world.eye, &world.ride) {
        (Some(eye), _) => (eye, None),
        (None, Some(ride)) => {
            let position = ride.position_at(seconds);
            let train = Train { speed: ride.speed(), track_distance: instance.track_position - position };
            (ride.driver_at(position).eye, Some(train))
        }
        (None, None) => (OBJECT_VIEWER_EYE, None),
    };
    FormulaInputs {
        overrides: &world.settings.variables,
        seconds,
        clip_seconds: world.settings.clip_seconds,
        clock: world.settings.clock,
        delta,
        last_result: 0.0,
        current_state: 0.0,
        camera_offset: eye - instance.world_from_object.translation,
        train,
        seed: instance_seed(world, index),
    }
}
