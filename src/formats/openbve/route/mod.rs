//! CSV and RW routes. Text becomes commands, commands become blocks, and blocks place objects.

mod background;
mod block;
mod blocks;
mod commands;
mod detect;
mod fog;
mod keys;
mod library;
mod light;
mod mistakes;
mod placement;
mod preprocess;
mod ride;
mod rw;
mod signals;
mod signs;
mod stations;
mod stretch;
mod structures;
mod track;

use glam::DVec3;

use self::background::Backgrounds;
pub use self::background::{Background, Cylinder};
use self::blocks::Blocks;
pub use self::detect::{is_complete_route, is_route_or_fragment};
use self::fog::FogTrack;
pub use self::fog::{FOG_DISTANCE, Fog};
use self::light::RouteLight;
pub use self::ride::Ride;
use self::rw::Dialect;
use self::stations::Station;
use self::structures::Structures;
pub use self::structures::object_folder;
use self::track::Track;
use super::loader::ObjectLoader;
use super::rules::LOOSE_SPELLING;
use super::source::SourceFile;
use super::world::PartInstance;
use crate::scene::{Result, WarningKind};

/// The loaded stretch of a route.
pub struct Route {
    pub instances: Vec<PartInstance>,
    pub ride: Ride,
}

/// Loads the objects that are near the ride, or near the camera if the shot places it.
///
/// `train_length` is that of the train which stands on the route, or 0.
pub fn load(loader: &mut ObjectLoader, source: SourceFile, train_length: f64) -> Result<Route> {
    /// How far the ride may go beyond the route's last command.
    const MAX_OVERRUN_METRES: f64 = 100.0;

    let dialect = if source.file.has_extension("rw") { Dialect::Rw } else { Dialect::Csv };
    let preprocessed = preprocess::preprocess(loader, source, dialect)?;
    let commands = commands::parse(&preprocessed, dialect, loader.forgives(&LOOSE_SPELLING));
    mistakes::warn_of_mistakes(&preprocessed, &commands, dialect, &loader.context);
    if let Some(option) = commands.iter().rfind(|command| command.name == "options.compatibletransparencymode") {
        loader.settings.keys_nearest_colour = option.integer(0) == Some(1);
    }
    let structures = Structures::new(&commands, dialect, &loader.context.assets)?;
    let blocks = blocks::build(&commands, &structures, loader)?;
    let track = Track::new(&blocks, structures.block_length, &loader.context.rules);
    let stations = stations::list(&commands, &structures);

    let given_position = given_position(loader, &stations)?;
    let start_position = start_position(loader, given_position, &blocks, &structures, train_length);
    let settings = &loader.settings;
    let metres = settings.ride_metres.min((blocks.last_position - start_position).max(0.0) + MAX_OVERRUN_METRES);
    let seconds = settings.clip_seconds;
    let distance = settings.load_distance;

    // Blocks behind the driver are loaded too, because a long object may start well behind the camera.
    let near_ride = start_position - train_length - distance / 2.0..=start_position + metres + distance;
    let eye = loader.context.eye.map(|eye| eye.as_dvec3());
    let free_eye = eye.filter(|_| given_position.is_none());
    let is_near = |position: f64, point: DVec3| match free_eye {
        Some(eye) => eye.distance(point) <= distance,
        None => near_ride.contains(&position),
    };
    let instances = placement::place_objects(loader, &structures, &blocks, &track, is_near)?;

    let fixed_camera = free_eye.map(|eye| track.nearest_position(eye)).or(eye.and(given_position));
    let camera_positions =
        fixed_camera.map_or(start_position..=start_position + metres, |position| position..=position);
    let ride = Ride {
        light: RouteLight::new(&commands, &structures, *camera_positions.start(), loader)?,
        backgrounds: Backgrounds::load(&commands, &structures, camera_positions, loader)?,
        fog: FogTrack::new(&commands, &structures, &loader.context.rules),
        track,
        start_position,
        metres,
        seconds,
        fixed_camera,
        route_length: blocks.last_position,
        stops: blocks.stops,
        stations,
    };
    Ok(Route { instances, ride })
}

/// Returns the track position that the settings give, in metres or as a station.
fn given_position(loader: &ObjectLoader, stations: &[Station]) -> Result<Option<f64>> {
    let settings = &loader.settings;
    let of_station = settings.station.as_ref().map(|name| stations::position_of(stations, name)).transpose()?;
    Ok(settings.position.or(of_station))
}

/// Returns where the ride starts. By default that is the first stop, or else where all of the train is on the track.
fn start_position(
    loader: &ObjectLoader,
    given: Option<f64>,
    blocks: &Blocks,
    structures: &Structures,
    train_length: f64,
) -> f64 {
    let route_start = blocks.first_used_index as f64 * structures.block_length;
    let route_length = blocks.last_position;
    if given.is_some_and(|position| position > route_length) {
        let message = format!("the route ends at {route_length} m, so that is where the driver is");
        loader.context.warnings.add(WarningKind::Fallback, message);
    }
    let mut stops = blocks.stops.iter().copied();
    let default = || stops.find(|&stop| stop >= route_start + train_length).unwrap_or(route_start + train_length);
    given.unwrap_or_else(default).min(route_length).max(route_start)
}
