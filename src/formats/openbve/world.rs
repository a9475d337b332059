//! Placed parts, and their passage through time in fixed steps.

use glam::{DAffine3, DVec3, Mat4};

use super::formula::variables::{Given, Moment, Train};
use super::groups::Prepared;
use super::motion::{Attitude, Mover};
use super::part::Part;
use super::route::Ride;
use super::{CLOCK, SECONDS, SEED, STEP, VARIABLE, WARMUP, number};
use crate::formats::LoadContext;
use crate::scene::{Result, RuleSwitches, limits};

/// Where Object Viewer's camera starts. Functions are told so when the shot's camera is a fitted one.
const VIEWERS_EYE: DVec3 = DVec3::new(-5.0, 2.5, -25.0);

/// A part at its place.
#[derive(Debug)]
pub struct Instance {
    pub part: Part,
    pub world_from_object: DAffine3,
    /// Along a route.
    pub track_position: f64,
}

pub struct World {
    pub instances: Vec<Instance>,
    pub ride: Option<Ride>,
    pub given: Given,
    /// Of the clip, in seconds.
    pub length: f64,
    eye: Option<DVec3>,
    clock: f64,
    step: f64,
    /// `None` for a short one in which damped parts settle.
    warmup: Option<f64>,
    seed: u64,
}

/// A part as it shows at one moment.
#[derive(Clone, Copy)]
pub struct Shown<'w> {
    pub instance: &'w Instance,
    pub attitude: Attitude,
}

impl<'w> Shown<'w> {
    pub fn mesh(&self) -> Option<&'w Prepared> {
        self.instance.part.states.get(self.attitude.state?)?.as_deref()
    }

    pub fn world_from_mesh(&self) -> Mat4 {
        glam::DMat4::from(self.instance.world_from_object * self.attitude.object_from_mesh(self.instance.part.position))
            .as_mat4()
    }
}

pub fn seed(context: &LoadContext) -> u64 {
    context.settings.get(&SEED).unwrap_or(0)
}

impl World {
    pub fn new(instances: Vec<Instance>, ride: Option<Ride>, context: &LoadContext) -> Self {
        // The hands of a clock are well apart.
        const TEN_PAST_TEN: f64 = 36_630.0;
        let settings = &context.settings;
        Self {
            instances,
            given: Given::new(settings.family(&VARIABLE)),
            length: settings.get(&SECONDS).unwrap_or(if ride.is_some() { 6.0 } else { 3.0 }),
            ride,
            eye: context.eye.map(|eye| eye.as_dvec3()),
            clock: settings.get(&CLOCK).unwrap_or(TEN_PAST_TEN),
            step: settings.get(&STEP).unwrap_or(1.0 / 60.0),
            warmup: settings.get(&WARMUP),
            seed: seed(context),
        }
    }

    /// How far along the track the driver is.
    pub fn ridden(&self, seconds: f64) -> Option<(&Ride, f64)> {
        self.ride.as_ref().map(|ride| (ride, ride.start + ride.metres * (seconds / self.length).clamp(0.0, 1.0)))
    }

    fn moment(&self, number: usize, seconds: f64, delta: f64) -> Moment<'_> {
        let instance = &self.instances[number];
        let ridden = self.ridden(seconds).filter(|_| self.eye.is_none());
        let eye = self.eye.or(ridden.map(|(ride, position)| ride.driver(position).0)).unwrap_or(VIEWERS_EYE);
        Moment {
            given: &self.given,
            seconds,
            length: self.length,
            clock: self.clock,
            delta,
            value: 0.0,
            state: 0.0,
            camera: eye - instance.world_from_object.translation,
            train: ridden.map(|(ride, position)| Train {
                speed: ride.metres / self.length,
                ahead: instance.track_position - position,
            }),
            seed: self.seed ^ (number as u64) << 32,
        }
    }
}

pub struct Simulation<'w> {
    world: &'w World,
    switches: &'w RuleSwitches,
    /// For each instance that moves.
    movers: Vec<Option<Mover<'w>>>,
    /// How many frames have been run, the first of which takes no time.
    frames: usize,
}

impl<'w> Simulation<'w> {
    pub fn new(world: &'w World, switches: &'w RuleSwitches) -> Self {
        let mover = |(number, Instance { part, .. }): (usize, &'w Instance)| {
            Some(Mover::new(part.motion.as_deref()?, part.states.len(), switches, world.seed ^ (number as u64) << 32))
        };
        Self { world, switches, movers: world.instances.iter().enumerate().map(mover).collect(), frames: 0 }
    }

    /// Every instance after the last frame that is not later than `seconds`.
    pub fn at(&mut self, seconds: f64) -> Result<Vec<Shown<'w>>> {
        const SETTLING_SECONDS: f64 = 2.0;
        let world = self.world;
        let early = (world.warmup.unwrap_or(SETTLING_SECONDS) / world.step).round() as usize;
        let last = early.saturating_add((seconds / world.step + 1e-3) as usize);
        if last + 1 < self.frames {
            *self = Self::new(world, self.switches);
        }
        let stepped = world
            .instances
            .iter()
            .filter_map(|instance| instance.part.motion.as_ref())
            .filter(|motion| motion.has_memory());
        let work = stepped.flat_map(|motion| &motion.functions).map(|(_, formula)| formula.steps() + 16).sum::<usize>();
        limits::ANIMATION_WORK
            .check(work.saturating_mul(last))
            .map_err(|error| error.context("set bve.clock instead of a late --time, or shorten bve.warmup"))?;

        for (number, (mover, instance)) in self.movers.iter_mut().zip(&world.instances).enumerate() {
            let Some((mover, motion)) = mover.as_mut().zip(instance.part.motion.as_ref()) else { continue };
            for frame in if motion.has_memory() { self.frames } else { last }..=last {
                let moment = world.moment(
                    number,
                    (frame as f64 - early as f64) * world.step,
                    if frame == 0 { 0.0 } else { world.step },
                );
                mover.frame(moment, world.warmup.is_none() && frame <= early);
            }
        }
        self.frames = last + 1;
        let shown = |(instance, mover): (&'w Instance, &Option<Mover<'_>>)| Shown {
            instance,
            attitude: mover.as_ref().map_or(Attitude::AT_REST, |mover| mover.attitude),
        };
        Ok(world.instances.iter().zip(&self.movers).map(shown).collect())
    }
}
