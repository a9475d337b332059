//! A route's fog, which depends on the camera's track position.

use std::sync::Arc;

use glam::{DVec3, Mat4, Vec3};

use super::commands::Command;
use super::keys::{Key, interpolate};
use super::structures::Structures;
use crate::formats::openbve::rules::FOG_BEHAVIOUR;
use crate::scene::{self, DistanceFog, FogFactors, RuleSwitches};

/// The viewing distance that fog is reckoned with, whatever the real one is.
pub const FOG_DISTANCE: f64 = 600.0;

/// Fog that thickens evenly between two distances from the eye.
#[derive(Clone, Copy, Debug)]
pub struct Fog {
    start: f64,
    end: f64,
    /// Each channel runs from 0 to 255.
    colour: DVec3,
}

impl Fog {
    /// What stands for no fog. It takes part in interpolation.
    const NONE: Self = Self { start: 800.0, end: 1600.0, colour: DVec3::splat(128.0) };

    fn parse(command: &Command<'_>) -> Self {
        let [start, end] = [0, 1].map(|index| command.number(index).unwrap_or(0.0));
        let colour = DVec3::from([2, 3, 4].map(|index| command.integer(index).unwrap_or(128).clamp(0, 255) as f64));
        if start < end { Self { start, end, colour } } else { Self { colour, ..Self::NONE } }
    }

    fn mix(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        let colour = self.colour + (other.colour - self.colour) * share;
        Self { start: mix(self.start, other.start), end: mix(self.end, other.end), colour }
    }

    /// Returns the same fog for a scene that has been scaled about the eye.
    pub fn scaled(self, factor: f64) -> Self {
        Self { start: self.start * factor, end: self.end * factor, ..self }
    }

    pub fn for_mesh(self, eye: Vec3, world_from_mesh: &Mat4) -> scene::Fog {
        let [r, g, b] = self.colour.to_array().map(|channel| channel as u8);
        let eye_from_mesh = Mat4::from_translation(-eye) * *world_from_mesh;
        let by_distance = DistanceFog { eye_from_mesh, start: self.start as f32, end: self.end as f32 };
        scene::Fog { colour: [r, g, b, 255], factors: FogFactors::ByDistance(Arc::new(by_distance)) }
    }
}

/// The fog along a whole route.
pub struct FogTrack(Vec<Key<Fog>>);

impl FogTrack {
    pub fn new(commands: &[Command<'_>], structures: &Structures, switches: &RuleSwitches) -> Self {
        let length = structures.block_length;
        let mut changes: Vec<Key<Fog>> = Vec::new();
        for command in commands.iter().filter(|command| command.name == "track.fog") {
            let position = structures.block_start(command.position);
            changes.pop_if(|last| last.position == position);
            changes.push(Key { position, value: Fog::parse(command) });
        }

        let behaviour = commands.iter().rfind(|command| command.name == "options.fogbehavior");
        let interpolates =
            behaviour.is_some_and(|command| command.integer(0) == Some(1)) && switches.is_on(&FOG_BEHAVIOUR);
        let mut keys = vec![Key { position: -length, value: Fog::NONE }];
        let mut previous = Fog::NONE;
        for change in changes {
            if interpolates || change.position == 0.0 {
                keys.push(change);
            } else {
                keys.extend([Key { value: previous, ..change }, Key { position: change.position + length, ..change }]);
            }
            previous = change.value;
        }
        Self(keys)
    }

    /// Returns the fog for a camera at a track position, or `None` if the air is clear.
    pub fn at(&self, position: f64) -> Option<Fog> {
        interpolate(&self.0, position, Fog::mix).filter(|fog| fog.start < fog.end && fog.start < FOG_DISTANCE)
    }
}
