//! Per-vertex lighting by the shot's light and the model's light nodes.

use std::sync::Arc;

use glam::Vec3;

use super::document::{LightKind, NodeKind};
use super::pose::MdxPose;
use super::rules::MODEL_LIGHTS;
use super::skeleton::NodeTransform;
use crate::common::lighting::{Reflectance, light_vertices};
use crate::common::skinning::SkinnedVertices;
use crate::scene::{Light, Rgba, rgba, unit_rgb};

/// The number of lights that the game applies to one model.
const MAX_LIGHTS: usize = 8;
/// The distance at which a point light has a quarter of its intensity.
const FALLOFF_DISTANCE: f32 = 64.0;

/// A light node at one time, in model space.
pub enum ModelLight {
    Point { position: Vec3, colour: Vec3 },
    Directional(Light),
    Ambient { position: Vec3, colour: Vec3, attenuation_start: f32, attenuation_end: f32 },
}

impl ModelLight {
    /// Returns the light that reaches a vertex.
    fn irradiance(&self, vertex: Vec3, normal: Vec3) -> Vec3 {
        match *self {
            Self::Point { position, colour } => {
                let falloff = 1.0 + position.distance(vertex) / FALLOFF_DISTANCE;
                let n_dot_l = normal.dot((position - vertex).normalize_or_zero()).max(0.0);
                colour * (n_dot_l / (falloff * falloff))
            }
            Self::Directional(light) => light.irradiance(normal),
            Self::Ambient { position, colour, attenuation_start: start, attenuation_end: end } => {
                colour * ((end - position.distance(vertex)) / (end - start).max(1e-3)).clamp(0.0, 1.0)
            }
        }
    }
}

/// Returns the model's lights that are on in a pose.
pub fn active_lights(pose: &MdxPose<'_>, transforms: &[NodeTransform]) -> Vec<ModelLight> {
    let model = pose.model();
    if !model.switches.is_on(&MODEL_LIGHTS) {
        return Vec::new();
    }
    let nodes = 0..model.document.nodes.len();
    nodes.filter_map(|node| sample_light(pose, node, &transforms[node])).take(MAX_LIGHTS).collect()
}

/// Returns the light of a node, or `None` if the node is not a light or is off.
fn sample_light(pose: &MdxPose<'_>, index: usize, transform: &NodeTransform) -> Option<ModelLight> {
    let node = &pose.model().document.nodes[index];
    let clock = &pose.clock;
    let NodeKind::Light(light) = &node.kind else { return None };
    if !node.visibility.is_visible(clock) {
        return None;
    }
    let position = transform.matrix.transform_point3(pose.model().skeleton.pivots[index]);
    let diffuse = light.colour.vector(clock) * light.intensity.scalar(clock);
    let ambient = light.ambient_colour.vector(clock) * light.ambient_intensity.scalar(clock);
    Some(match light.kind {
        LightKind::Omnidirectional => ModelLight::Point { position, colour: diffuse },
        LightKind::Directional => {
            ModelLight::Directional(Light { direction: transform.rotation * Vec3::Z, ambient, diffuse })
        }
        LightKind::Ambient => ModelLight::Ambient {
            position,
            colour: ambient,
            attenuation_start: light.attenuation_start.scalar(clock),
            attenuation_end: light.attenuation_end.scalar(clock),
        },
    })
}

/// Returns the total light on each vertex.
pub fn light_geoset(vertices: &SkinnedVertices, shot_light: &Light, model_lights: &[ModelLight]) -> Arc<[Rgba]> {
    let mut colours = light_vertices(&vertices.normals, shot_light, &Reflectance::default());
    if model_lights.is_empty() {
        return colours;
    }
    let vertices = vertices.positions.iter().zip(vertices.normals.iter());
    for (colour, (&position, &normal)) in Arc::make_mut(&mut colours).iter_mut().zip(vertices) {
        let mut sum = unit_rgb(*colour);
        for light in model_lights {
            sum += light.irradiance(position, normal);
        }
        *colour = rgba(sum, 1.0);
    }
    colours
}
