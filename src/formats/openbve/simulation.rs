//! Steps all animated parts through time, with a fixed time step.

use glam::DVec3;

use super::animator::{Animator, PartPose};
use super::camera::default_sight;
use super::formula::inputs::{Car, FormulaInputs, Train};
use super::formula::overrides::Sweep;
use super::rules::CAR_VARIABLES;
use super::world::{PartInstance, PosedPart, World};
use crate::scene::{Result, limits};

/// Where Object Viewer's camera starts. Functions see the camera here when the shot's camera is a fitted one.
const OBJECT_VIEWER_EYE: DVec3 = DVec3::new(-5.0, 2.5, -25.0);
const DEFAULT_WARMUP_SECONDS: f64 = 2.0;

/// A run of a world's animation. It is cheapest to ask it for times in increasing order.
pub struct Simulation<'w> {
    world: &'w World,
    /// Whether a train's doors open during the clip.
    opens_doors: bool,
    /// For each instance, its animator if it has functions.
    animators: Vec<Option<Animator<'w>>>,
    /// The number of steps so far. Step 0 is the start of the warm-up, and takes no time.
    steps_done: usize,
}

impl<'w> Simulation<'w> {
    pub fn new(world: &'w World, opens_doors: bool) -> Self {
        let switches = &world.switches;
        let animator = |(index, PartInstance { part, .. }): (usize, &'w PartInstance)| {
            Some(Animator::new(part.animation.as_deref()?, part.states.len(), switches, instance_seed(world, index)))
        };
        Self {
            world,
            opens_doors,
            animators: world.instances.iter().enumerate().map(animator).collect(),
            steps_done: 0,
        }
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
            *self = Self::new(world, self.opens_doors);
        }

        for (index, animator) in self.animators.iter_mut().enumerate() {
            let Some(animator) = animator else { continue };
            let first_step = if animator.animation.is_stateful() { self.steps_done } else { last_step };
            for step in first_step..=last_step {
                let time = (step as f64 - warmup_steps as f64) * step_seconds;
                let delta = if step == 0 { 0.0 } else { step_seconds };
                let is_settling = warmup_seconds.is_none() && step <= warmup_steps;
                animator.step(formula_inputs(world, index, time, delta, self.opens_doors), is_settling);
            }
        }
        self.steps_done = last_step + 1;

        let posed = |(instance, animator): (&'w PartInstance, &Option<Animator<'_>>)| {
            world.place(instance, animator.as_ref().map_or(PartPose::REST, |animator| animator.pose), seconds)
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
fn formula_inputs(world: &World, index: usize, seconds: f64, delta: f64, opens_doors: bool) -> FormulaInputs<'_> {
    let instance = &world.instances[index];
    let eye = world.eye.or_else(|| Some(default_sight(world, seconds)?.eye)).unwrap_or(OBJECT_VIEWER_EYE);
    let train = world.ride.as_ref().filter(|_| world.eye.is_none() || world.train.is_some()).map(|ride| Train {
        speed: ride.speed(),
        track_distance: if instance.on_train.is_some() {
            0.0
        } else {
            instance.track_position - ride.position_at(seconds)
        },
    });
    let car = world.train.as_ref().zip(instance.on_train).map(|(train, on_train)| Car {
        index: if world.switches.is_on(&CAR_VARIABLES) { on_train.car as i64 } else { 0 },
        count: train.car_centres.len() as i64,
        train_length: train.length,
        doors: Sweep { start: 0.0, end: opens_doors.into() },
    });
    FormulaInputs {
        overrides: &world.settings.variables,
        seconds,
        clip_seconds: world.settings.clip_seconds,
        clock: world.settings.clock,
        delta,
        last_result: 0.0,
        current_state: 0.0,
        camera_offset: eye - world.world_from_object(instance, seconds).translation,
        train,
        car,
        is_camera_in_cab: world.train.as_ref().map_or(train.is_some(), |train| train.is_seen_from_cab),
        seed: instance_seed(world, index),
    }
}
