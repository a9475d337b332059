//! A route's light, which may follow the clock, and the brightness of the trains on it.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::commands::Command;
use super::keys::{Key, interpolate};
use super::structures::{StructureId, Structures};
use crate::formats::openbve::loader::ObjectLoader;
use crate::formats::openbve::paths::FoundFile;
use crate::formats::openbve::rules::LIGHT_BY_CLOCK;
use crate::formats::openbve::xml::{Element, XmlFile, parse_time};
use crate::scene::{Light, Result};

const SECONDS_PER_DAY: f64 = 86_400.0;
const DEFAULT_COLOUR: DVec3 = DVec3::splat(178.0);
/// The default pitch of `Route.LightDirection`, in degrees.
const DEFAULT_THETA: f64 = 60.0;
/// The default yaw of `Route.LightDirection`, in degrees.
const DEFAULT_PHI: f64 = -26.565;

/// A light as a route states it. Colours and `cab_lighting` run from 0 to 255.
#[derive(Clone, Copy)]
struct LightValues {
    to_light: DVec3,
    ambient: DVec3,
    diffuse: DVec3,
    /// The most by which `Track.Brightness` may darken a train.
    cab_lighting: f64,
}

impl LightValues {
    fn of_commands(commands: &[Command<'_>]) -> Self {
        let last = |name: &str| commands.iter().rfind(|command| command.name == name);
        let colour = |command: &Command<'_>| {
            DVec3::from([0, 1, 2].map(|index| command.integer(index).unwrap_or(255).clamp(0, 255) as f64))
        };
        let angle =
            |index, default| last("route.lightdirection").and_then(|command| command.number(index)).unwrap_or(default);
        Self {
            to_light: direction_to_light([angle(0, DEFAULT_THETA), angle(1, DEFAULT_PHI)]),
            ambient: last("route.ambientlight").map_or(DEFAULT_COLOUR, colour),
            diffuse: last("route.directionallight").map_or(DEFAULT_COLOUR, colour),
            cab_lighting: 255.0,
        }
    }

    /// Reads a `<Brightness>`. What it leaves out is taken from `self`.
    fn with_entry(self, entry: &Element) -> Self {
        let colour = |name| Some(DVec3::from(entry.numbers_of(name)?).clamp(DVec3::ZERO, DVec3::splat(255.0)));
        let direction = entry.numbers_of("lightdirection").map(|travel| -DVec3::from(travel));
        let spherical = || entry.numbers_of("sphericallightdirection").map(direction_to_light);
        Self {
            to_light: direction.or_else(spherical).unwrap_or(self.to_light),
            ambient: colour("ambientlight").unwrap_or(self.ambient),
            diffuse: colour("directionallight").unwrap_or(self.diffuse),
            cab_lighting: entry.number_of("cablighting").map_or(self.cab_lighting, |value| value.clamp(0.0, 255.0)),
        }
    }

    /// Mixes two lights along half a cosine wave.
    fn mix(self, other: Self, fraction: f64) -> Self {
        let share = (1.0 - libm::cos(PI * fraction)) / 2.0;
        let mix = |from: DVec3, to: DVec3| from + (to - from) * share;
        Self {
            to_light: mix(self.to_light, other.to_light),
            ambient: mix(self.ambient, other.ambient).trunc(),
            diffuse: mix(self.diffuse, other.diffuse).trunc(),
            cab_lighting: self.cab_lighting + (other.cab_lighting - self.cab_lighting) * share,
        }
    }

    /// Returns the light that a light XML gives at a time of day, or `self` if it has fewer than two entries.
    fn by_clock(self, file: &XmlFile, clock: f64) -> Self {
        let key = |entry: &Element| {
            let position = parse_time(entry.text_of("time")?)?.rem_euclid(SECONDS_PER_DAY);
            Some(Key { position, value: self.with_entry(entry) })
        };
        let mut keys = Vec::from_iter(file.root.children_named("brightness").filter_map(key));
        keys.sort_by(|a, b| a.position.total_cmp(&b.position));
        let &[first, .., last] = &keys[..] else { return self };
        keys.insert(0, Key { position: last.position - SECONDS_PER_DAY, ..last });
        keys.push(Key { position: first.position + SECONDS_PER_DAY, ..first });
        interpolate(&keys, clock.rem_euclid(SECONDS_PER_DAY), Self::mix).unwrap_or(self)
    }
}

/// The light of a route at the start of the clip.
pub struct RouteLight {
    pub light: Light,
    cab_lighting: f64,
    /// The values of `Track.Brightness`.
    brightness: Vec<Key<f64>>,
}

impl RouteLight {
    /// Returns the light for a camera at a track position.
    pub fn new(
        commands: &[Command<'_>],
        structures: &Structures,
        position: f64,
        loader: &mut ObjectLoader,
    ) -> Result<Self> {
        let mut values = LightValues::of_commands(commands);
        if loader.context.rules.is_on(&LIGHT_BY_CLOCK)
            && let Some(file) = find_light_file(commands, structures, position, loader)
            && let Some(file) = XmlFile::read(loader, file)?
        {
            values = values.by_clock(&file, loader.settings.clock);
        }
        let key = |command: &Command<'_>| Key {
            position: command.position,
            value: command.number(0).unwrap_or(255.0).clamp(0.0, 255.0),
        };
        let mut brightness =
            Vec::from_iter(commands.iter().filter(|command| command.name == "track.brightness").map(key));
        if let Some(&first) = brightness.first() {
            brightness.insert(0, Key { value: 255.0, ..first });
        }
        let unit = |colour: DVec3| colour.as_vec3() / Vec3::splat(255.0);
        let light = Light {
            direction: values.to_light.as_vec3(),
            ambient: unit(values.ambient),
            diffuse: unit(values.diffuse),
        };
        Ok(Self { light, cab_lighting: values.cab_lighting, brightness })
    }

    /// Returns how much darker than its surroundings a train is at a track position, from 0 to 1.
    pub fn train_darkness(&self, position: f64) -> f32 {
        let brightness = interpolate(&self.brightness, position, |from, to, share| from + (to - from) * share);
        (self.cab_lighting.min(255.0 - brightness.unwrap_or(255.0)) / 255.0) as f32
    }
}

/// Finds the light XML that the track last chose, or else the route's own.
fn find_light_file(
    commands: &[Command<'_>],
    structures: &Structures,
    position: f64,
    loader: &mut ObjectLoader,
) -> Option<FoundFile> {
    let is_passed_choice = |command: &&Command<'_>| {
        command.name == "track.dynamiclight" && structures.block_start(command.position) <= position
    };
    let chosen = commands.iter().rfind(is_passed_choice).and_then(|command| command.integer(0));
    let of_track = chosen.and_then(|index| structures.find_file(loader, &StructureId::new("dynamiclight", &[index])));
    of_track.or_else(|| {
        let command = commands.iter().rfind(|command| command.name == "route.dynamiclight")?;
        loader.find_file("", &command.source.candidate_names(command.text(0)), "light file")
    })
}

/// Converts the pitch and yaw of a light, in degrees, to a vector towards it.
fn direction_to_light([theta, phi]: [f64; 2]) -> DVec3 {
    let (sin_theta, cos_theta) = libm::sincos(theta.to_radians());
    let (sin_phi, cos_phi) = libm::sincos(phi.to_radians());
    DVec3::new(-cos_theta * sin_phi, sin_theta, -cos_theta * cos_phi)
}
