//! CSV routes, as far as they place objects: text to commands, commands to blocks, blocks to placements.

mod blocks;
mod commands;
mod placing;
mod preprocess;
mod structures;
mod track;

use glam::DVec3;

use super::library::Library;
use super::source::Source;
use super::world::Instance;
use super::{DISTANCE, POSITION, RIDE};
use crate::scene::{Light, Result, WarningKind};
use structures::Structures;
use track::Track;

/// These are given text in lower case.
fn has_section(text: &str, name: &str) -> bool {
    let starts_it = |expression: &str| {
        let own = expression.trim_start();
        let after_with = own.strip_prefix("with").map(|rest| rest.trim_start().trim_start_matches('('));
        after_with.map_or_else(
            || own.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')),
            |rest| rest.starts_with(name),
        )
    };
    text.split(['\n', ',']).any(starts_it)
}

/// Whether it is a route or a piece of one.
pub fn has_track(text: &str) -> bool {
    let builds_a_mesh = |line: &str| line.split(';').next().unwrap_or_default().contains("meshbuilder");
    (has_section(text, "track") || text.contains("$include")) && !text.lines().any(builds_a_mesh)
}

/// Whether it is a route, and not a piece for one to include.
pub fn is_whole(text: &str) -> bool {
    let only_includes = || text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with([';', '$']));
    has_section(text, "structure") && has_section(text, "track")
        || text.contains("$include") && (has_section(text, "route") || only_includes())
}

/// In a root.
pub fn object_folder(exists: impl Fn(&str) -> bool) -> Option<&'static str> {
    ["Railway/Object", "Object"].into_iter().find(|folder| exists(folder))
}

/// The driver's way along the track.
pub struct Ride {
    track: Track,
    pub start: f64,
    pub metres: f64,
    /// The last position that has a command.
    pub end: f64,
    pub stops: Vec<f64>,
    pub light: Light,
}

impl Ride {
    /// The eye at a track position, and where it looks.
    pub fn driver(&self, position: f64) -> (DVec3, DVec3) {
        const EYE_HEIGHT: f64 = 2.7;
        let (point, ahead) = self.track.point_at(position);
        (point + DVec3::Y * EYE_HEIGHT, ahead)
    }
}

/// Loads the objects that are near the ride, or near the shot's exact camera.
pub fn load(library: &mut Library, source: Source) -> Result<(Vec<Instance>, Ride)> {
    let text = preprocess::expand(library, source)?;
    let commands = commands::parse(&text);
    commands::warn_of_typos(&commands, &library.context);
    let structures = Structures::new(&commands, &library.context.assets)?;
    let blocks = blocks::build(&commands, &structures, library)?;
    let context = &library.context;
    let settings = &library.context.settings;
    let track = Track::new(&blocks, structures.block_length, &context.rules);

    let wanted = settings.get(&POSITION).or(blocks.stops.first().copied()).unwrap_or(0.0);
    let first = blocks.first as f64 * structures.block_length;
    let end = blocks.last_position;
    if wanted > end {
        context
            .warnings
            .add(WarningKind::Fallback, format!("the route ends at {end} m, so that is where the driver is"));
    }
    let start = wanted.min(end).max(first);
    let distance = settings.get(&DISTANCE).unwrap_or(600.0);
    let metres = settings.get(&RIDE).unwrap_or(100.0).min((end - start).max(0.0) + 100.0);
    let eye = context.eye.filter(|_| settings.get(&POSITION).is_none()).map(|eye| eye.as_dvec3());
    // A long object may start well behind the camera.
    let is_near = |position: f64, point: DVec3| {
        eye.map_or((start - distance / 2.0..=start + metres + distance).contains(&position), |eye| {
            eye.distance(point) <= distance
        })
    };
    let instances = placing::place(library, &structures, &blocks, &track, is_near)?;
    Ok((instances, Ride { track, start, metres, end, stops: blocks.stops, light: structures.light }))
}
