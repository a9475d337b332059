//! The light on a geoset's vertices: the shot's, and the model's own.

use std::sync::Arc;

use glam::Vec3;

use super::document::Role;
use super::pose::Stance;
use super::rules::MODEL_LIGHTS;
use super::skeleton::Placed;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::common::skinning::SkinnedVertices;
use crate::scene::{Light, Rgba, rgba, unit_rgb};

/// The distance at which a point light has a quarter of its intensity.
const FALL_OFF: f32 = 64.0;

pub enum Lamp {
    Point { place: Vec3, colour: Vec3 },
    Directional(Light),
    Ambient { place: Vec3, colour: Vec3, range: [f32; 2] },
}

/// The model's lights that are on.
pub fn lamps(stance: &Stance<'_>, placed: &[Placed]) -> Vec<Lamp> {
    // The game itself gives a model no more.
    const MOST: usize = 8;
    let figure = stance.playing.figure;
    let clock = &stance.clock;
    let lamp = |(i, node): (usize, &super::document::Node)| {
        let Role::Light(own) = &node.role else { return None };
        let place = placed[i].matrix.transform_point3(figure.skeleton.pivots[i]);
        let colour = own.colour.vector(clock) * own.intensity.number(clock);
        let ambient = own.ambient_colour.vector(clock) * own.ambient_intensity.number(clock);
        node.visibility.is_visible(clock).then(|| match own.kind {
            0 => Lamp::Point { place, colour },
            1 => Lamp::Directional(Light { direction: placed[i].rotation * Vec3::Z, ambient, diffuse: colour }),
            _ => Lamp::Ambient {
                place,
                colour: ambient,
                range: [own.attenuation_start.number(clock), own.attenuation_end.number(clock)],
            },
        })
    };
    figure
        .document
        .nodes
        .iter()
        .enumerate()
        .filter(|_| figure.switches.is_on(&MODEL_LIGHTS))
        .filter_map(lamp)
        .take(MOST)
        .collect()
}

impl Lamp {
    fn on(&self, position: Vec3, normal: Vec3) -> Vec3 {
        match *self {
            Self::Point { place, colour } => {
                let fade = 1.0 + place.distance(position) / FALL_OFF;
                colour * (normal.dot((place - position).normalize_or_zero()).max(0.0) / (fade * fade))
            }
            Self::Directional(light) => light.irradiance(normal),
            Self::Ambient { place, colour, range: [start, end] } => {
                colour * ((end - place.distance(position)) / (end - start).max(1e-3)).clamp(0.0, 1.0)
            }
        }
    }
}

pub fn on_vertices(vertices: &SkinnedVertices, light: &Light, lamps: &[Lamp]) -> Arc<[Rgba]> {
    let mut colours = light_vertices(&vertices.normals, light, &Reflectance::default());
    if !lamps.is_empty() {
        for ((colour, &position), &normal) in
            Arc::make_mut(&mut colours).iter_mut().zip(vertices.positions.iter()).zip(vertices.normals.iter())
        {
            *colour = rgba(lamps.iter().fold(unit_rgb(*colour), |sum, lamp| sum + lamp.on(position, normal)), 1.0);
        }
    }
    colours
}
