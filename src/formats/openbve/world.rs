//! The parts of a model, placed in world space.

use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4};

use super::animator::PartPose;
use super::part::ObjectPart;
use super::route::Ride;
use super::rules::{CARS_ON_AXLES, REVERSED_CARS};
use super::settings::BveSettings;
use super::static_object::StaticObject;
use super::train::{Mount, OnTrain, Train};
use crate::scene::{Rule, RuleSwitches};

const HALF_TURN: DMat3 = DMat3::from_diagonal(DVec3::new(-1.0, 1.0, -1.0));

/// Everything that the poses of a model depend on.
pub struct World {
    pub instances: Vec<PartInstance>,
    /// The driver's journey, if the model is a route.
    pub ride: Option<Ride>,
    /// The train, if the model is one or has one on its track.
    pub train: Option<Train>,
    pub settings: BveSettings,
    pub switches: RuleSwitches,
    /// The position of the camera, if the shot gives one.
    pub eye: Option<DVec3>,
}

impl World {
    pub fn is_route(&self) -> bool {
        self.ride.is_some()
    }

    /// Returns the matrix of one of the train's vehicles at a time.
    pub fn world_from_mount(&self, mount: Mount, seconds: f64) -> DAffine3 {
        let Some(ride) = &self.ride else { return mount.on_straight() };
        let mount = if self.switches.is_on(&CARS_ON_AXLES) { mount } else { mount.without_axles() };
        mount.on_track(ride, ride.position_at(seconds))
    }

    pub fn world_from_object(&self, instance: &PartInstance, seconds: f64) -> DAffine3 {
        match instance.on_train {
            None => instance.world_from_object,
            Some(OnTrain { mount, is_reversed: true, .. }) if !self.switches.is_on(&REVERSED_CARS) => {
                self.world_from_mount(mount, seconds) * DAffine3::from_mat3(HALF_TURN)
            }
            Some(OnTrain { mount, .. }) => self.world_from_mount(mount, seconds),
        }
    }

    /// Places an instance at a time, given what its functions have made of it.
    pub fn place<'w>(&self, instance: &'w PartInstance, mut pose: PartPose, seconds: f64) -> PosedPart<'w> {
        if instance.on_train.is_some_and(|on_train| on_train.is_reversed) && self.switches.is_on(&REVERSED_CARS) {
            let position = instance.part.position;
            pose.translation = HALF_TURN * (pose.translation + position) - position;
            pose.rotation *= HALF_TURN;
        }
        PosedPart { instance, pose, world_from_object: self.world_from_object(instance, seconds) }
    }
}

/// One placement of a part.
#[derive(Debug)]
pub struct PartInstance {
    pub part: ObjectPart,
    /// Where it is, unless it moves with a train.
    pub world_from_object: DAffine3,
    /// The distance along a route, in metres.
    pub track_position: f64,
    pub on_train: Option<OnTrain>,
    /// The rule that placed it.
    pub rule: Option<&'static Rule>,
}

impl PartInstance {
    pub fn new(part: ObjectPart, world_from_object: DAffine3) -> Self {
        Self { part, world_from_object, track_position: 0.0, on_train: None, rule: None }
    }
}

/// A part instance at one time.
#[derive(Clone, Copy)]
pub struct PosedPart<'w> {
    pub instance: &'w PartInstance,
    pub pose: PartPose,
    pub world_from_object: DAffine3,
}

impl<'w> PosedPart<'w> {
    pub fn at_rest(instance: &'w PartInstance) -> Self {
        Self { instance, pose: PartPose::REST, world_from_object: instance.world_from_object }
    }

    /// Returns the mesh of the current state, or `None` if nothing is visible.
    pub fn object(&self) -> Option<&'w StaticObject> {
        self.instance.part.states.get(self.pose.state?)?.as_deref()
    }

    pub fn is_cab(&self) -> bool {
        self.instance.on_train.is_some_and(|on_train| on_train.is_cab)
    }

    pub fn world_from_mesh(&self) -> Mat4 {
        let object_from_mesh = self.pose.object_from_mesh(self.instance.part.position);
        DMat4::from(self.world_from_object * object_from_mesh).as_mat4()
    }
}
