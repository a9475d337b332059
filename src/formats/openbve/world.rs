//! The parts of a model, placed in world space.

use glam::{DAffine3, DMat4, DVec3, Mat4};

use super::animator::PartPose;
use super::part::ObjectPart;
use super::route::Ride;
use super::settings::BveSettings;
use super::static_object::StaticObject;

/// Everything that the poses of a model depend on.
pub struct World {
    pub instances: Vec<PartInstance>,
    /// The driver's journey, if the model is a route.
    pub ride: Option<Ride>,
    pub settings: BveSettings,
    /// The position of the camera, if the shot gives one.
    pub eye: Option<DVec3>,
}

impl World {
    pub fn is_route(&self) -> bool {
        self.ride.is_some()
    }
}

/// One placement of a part.
#[derive(Debug)]
pub struct PartInstance {
    pub part: ObjectPart,
    pub world_from_object: DAffine3,
    /// The distance along a route, in metres.
    pub track_position: f64,
}

/// A part instance at one time.
#[derive(Clone, Copy)]
pub struct PosedPart<'w> {
    pub instance: &'w PartInstance,
    pub pose: PartPose,
}

impl<'w> PosedPart<'w> {
    /// Returns the mesh of the current state, or `None` if nothing is visible.
    pub fn object(&self) -> Option<&'w StaticObject> {
        self.instance.part.states.get(self.pose.state?)?.as_deref()
    }

    pub fn world_from_mesh(&self) -> Mat4 {
        let object_from_mesh = self.pose.object_from_mesh(self.instance.part.position);
        DMat4::from(self.instance.world_from_object * object_from_mesh).as_mat4()
    }
}
