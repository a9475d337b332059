//! CSV routes, as far as they place objects. Text becomes commands, commands become blocks, and blocks place objects.

mod block;
mod blocks;
mod commands;
mod detect;
mod mistakes;
mod placement;
mod preprocess;
mod structures;
mod track;

use glam::DVec3;

pub use self::detect::{is_complete_route, is_route_or_fragment};
use self::structures::Structures;
pub use self::structures::object_folder;
use self::track::Track;
use super::loader::ObjectLoader;
use super::source::SourceFile;
use super::world::PartInstance;
use crate::scene::{Light, Result, WarningKind};

/// The driver's journey along the track during the clip. Positions are in metres along the track.
pub struct Ride {
    track: Track,
    pub start_position: f64,
    /// The distance travelled.
    metres: f64,
    /// The duration of the journey.
    seconds: f64,
    /// The position of the route's last command.
    pub route_length: f64,
    /// The positions of the route's stops.
    pub stops: Vec<f64>,
    pub light: Light,
}

/// The driver's eye, and the unit vector along which it looks.
pub struct DriverView {
    pub eye: DVec3,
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

    pub fn driver_at(&self, position: f64) -> DriverView {
        const EYE_HEIGHT: f64 = 2.7;
        let (point, forward) = self.track.point_and_direction(position);
        DriverView { eye: point + DVec3::Y * EYE_HEIGHT, forward }
    }
}

/// Loads the objects that are near the ride, or near the camera if the shot places it.
pub fn load(loader: &mut ObjectLoader, source: SourceFile) -> Result<(Vec<PartInstance>, Ride)> {
    /// How far the ride may go beyond the route's last command.
    const MAX_OVERRUN_METRES: f64 = 100.0;

    let preprocessed = preprocess::preprocess(loader, source)?;
    let commands = commands::parse(&preprocessed);
    mistakes::warn_of_mistakes(&preprocessed, &commands, &loader.context);
    let structures = Structures::new(&commands, &loader.context.assets)?;
    let blocks = blocks::build(&commands, &structures, loader)?;
    let track = Track::new(&blocks, structures.block_length, &loader.context.rules);

    let settings = &loader.settings;
    let requested_position = settings.position.or(blocks.stops.first().copied()).unwrap_or(0.0);
    let route_start = blocks.first_used_index as f64 * structures.block_length;
    let route_length = blocks.last_position;
    if requested_position > route_length {
        let message = format!("the route ends at {route_length} m, so that is where the driver is");
        loader.context.warnings.add(WarningKind::Fallback, message);
    }
    let start_position = requested_position.min(route_length).max(route_start);
    let metres = settings.ride_metres.min((route_length - start_position).max(0.0) + MAX_OVERRUN_METRES);
    let seconds = settings.clip_seconds;

    let distance = settings.load_distance;
    // Blocks behind the driver are loaded too, because a long object may start well behind the camera.
    let near_ride = start_position - distance / 2.0..=start_position + metres + distance;
    let eye = if settings.position.is_none() { loader.context.eye } else { None };
    let is_near = |position: f64, point: DVec3| match eye {
        Some(eye) => eye.as_dvec3().distance(point) <= distance,
        None => near_ride.contains(&position),
    };
    let instances = placement::place_objects(loader, &structures, &blocks, &track, is_near)?;
    let ride =
        Ride { track, start_position, metres, seconds, route_length, stops: blocks.stops, light: structures.light };
    Ok((instances, ride))
}
