//! The cameras that a route or a train has of its own.

use glam::{DVec3, Vec3};

use super::train::Train;
use super::world::World;
use crate::scene::{Camera, CameraMotion, Viewpoint};

const TARGET_DISTANCE: f64 = 100.0;

/// Where a camera is, and what it looks at.
pub struct Sight {
    pub eye: DVec3,
    target: DVec3,
}

/// Returns the model's own camera for a viewpoint at a time, or `None` to have one fitted.
pub fn camera(world: &World, viewpoint: Viewpoint, seconds: f64) -> Option<Camera> {
    let is_in_cab = world.train.as_ref().is_some_and(|train| train.is_seen_from_cab);
    let sight = default_sight(world, seconds).filter(|_| matches!(viewpoint, Viewpoint::Default | Viewpoint::Cab))?;
    Some(Camera {
        eye: sight.eye.as_vec3(),
        target: sight.target.as_vec3(),
        up: Vec3::Y,
        field_of_view: 45.0,
        near: if is_in_cab { 0.025 } else { 0.2 },
        far: f32::INFINITY,
        motion: if world.is_route() { CameraMotion::Animated } else { CameraMotion::Pan },
    })
}

/// Returns the view from the cab, from beside a train on its route, or from the place of a route's driver.
pub fn default_sight(world: &World, seconds: f64) -> Option<Sight> {
    match (&world.train, &world.ride) {
        (Some(train), _) if train.is_seen_from_cab => Some(from_cab(world, train, seconds)),
        (Some(_), Some(ride)) => {
            /// How far ahead of the train's front the camera is, and how far behind it the point that it looks at.
            const AHEAD: f64 = 13.0;
            const BEHIND: f64 = 5.0;
            const TO_THE_RIGHT: f64 = 4.0;
            let front = ride.position_at(seconds);
            let ahead = ride.driver_at(front + AHEAD);
            let eye = ahead.point + DVec3::Y.cross(ahead.forward) * TO_THE_RIGHT;
            Some(Sight { eye, target: ride.driver_at(front - BEHIND).point })
        }
        (None, Some(ride)) => {
            let driver = ride.driver_at(ride.position_at(seconds));
            Some(Sight { eye: driver.point, target: driver.point + driver.forward * TARGET_DISTANCE })
        }
        (_, None) => None,
    }
}

/// Returns the driver's view. OpenBVE's is level, which shows none of the desk, so this one looks down a little.
fn from_cab(world: &World, train: &Train, seconds: f64) -> Sight {
    const DROP_PER_METRE: f64 = 0.25;
    let world_from_car = world.world_from_mount(train.driver_mount, seconds);
    let target = train.eye + DVec3::new(0.0, -DROP_PER_METRE, 1.0) * TARGET_DISTANCE;
    Sight { eye: world_from_car.transform_point3(train.eye), target: world_from_car.transform_point3(target) }
}
