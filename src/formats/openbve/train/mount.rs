//! Puts a vehicle on the track by its axles.

use glam::{DAffine3, DMat3, DVec3};

use super::layout::Axles;
use crate::formats::openbve::route::Ride;

/// Where a vehicle's origin and axles are along the track, from the train's front.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    pub centre: f64,
    pub rear_axle: f64,
    pub front_axle: f64,
}

impl Mount {
    pub(super) fn new(centre: f64, axles: Axles) -> Self {
        Self { centre, rear_axle: centre + axles.rear, front_axle: centre + axles.front }
    }

    /// Returns the mount of a vehicle that follows the tangent at its middle.
    pub fn without_axles(self) -> Self {
        Self { rear_axle: self.centre, front_axle: self.centre, ..self }
    }

    /// Returns the vehicle's matrix in a train whose front is at the origin.
    pub fn on_straight(self) -> DAffine3 {
        DAffine3::from_translation(DVec3::Z * self.centre)
    }

    /// Returns the vehicle's matrix in a train whose front is at a track position.
    pub fn on_track(self, ride: &Ride, front: f64) -> DAffine3 {
        let [rear_place, front_place] = [self.rear_axle, self.front_axle].map(|axle| ride.place(front + axle));
        let forward = (front_place.point - rear_place.point).normalize_or(front_place.forward);
        let right = DVec3::new(forward.z, 0.0, -forward.x).normalize_or(DVec3::X);
        let from_axles = self.centre - self.rear_axle.midpoint(self.front_axle);
        let origin = rear_place.point.midpoint(front_place.point) + forward * from_axles;
        DAffine3::from_mat3_translation(DMat3::from_cols(right, forward.cross(right), forward), origin)
    }
}
