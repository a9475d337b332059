//! The driver's journey along the track during the clip, and what the camera has around it on the way.

use glam::DVec3;

use super::background::{Background, Backgrounds};
use super::fog::{Fog, FogTrack};
use super::light::RouteLight;
use super::stations::Station;
use super::track::Track;

/// A journey along the track. Positions are in metres along it.
pub struct Ride {
    pub(super) track: Track,
    pub start_position: f64,
    /// The distance travelled.
    pub(super) metres: f64,
    /// The duration of the journey.
    pub(super) seconds: f64,
    /// The track position of a camera that the shot places, and that therefore stays behind.
    pub(super) fixed_camera: Option<f64>,
    /// The position of the route's last command.
    pub route_length: f64,
    /// The positions of the route's stops.
    pub stops: Vec<f64>,
    pub stations: Vec<Station>,
    pub light: RouteLight,
    pub(super) backgrounds: Backgrounds,
    pub(super) fog: FogTrack,
}

/// A point on rail 0, and the unit vector along the track there.
pub struct TrackPlace {
    pub point: DVec3,
    pub forward: DVec3,
}

impl Ride {
    /// Returns the speed in metres per second.
    pub fn speed(&self) -> f64 {
        self.metres / self.seconds
    }

    /// Returns the driver's track position at a time in the clip.
    pub fn position_at(&self, seconds: f64) -> f64 {
        self.start_position + self.metres * (seconds / self.seconds).clamp(0.0, 1.0)
    }

    pub fn place(&self, position: f64) -> TrackPlace {
        let (point, forward) = self.track.point_and_direction(position);
        TrackPlace { point, forward }
    }

    /// Returns where the driver's eye is if the route has no train.
    pub fn driver_at(&self, position: f64) -> TrackPlace {
        const EYE_HEIGHT: f64 = 2.7;
        let place = self.place(position);
        TrackPlace { point: place.point + DVec3::Y * EYE_HEIGHT, ..place }
    }

    fn camera_position(&self, seconds: f64) -> f64 {
        self.fixed_camera.unwrap_or_else(|| self.position_at(seconds))
    }

    pub fn background_at(&self, seconds: f64) -> Option<&Background> {
        self.backgrounds.at(self.camera_position(seconds))
    }

    pub fn has_background(&self) -> bool {
        !self.backgrounds.is_empty()
    }

    pub fn fog_at(&self, seconds: f64) -> Option<Fog> {
        self.fog.at(self.camera_position(seconds))
    }
}
