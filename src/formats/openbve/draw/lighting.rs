//! Computes vertex colours: the light, the dimming at night, and the fading of glows.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use crate::common::lighting::{Reflectance, light_vertices_into};
use crate::formats::openbve::rules::{CAB_LIGHT, EMISSIVE, GLOW, NIGHT};
use crate::formats::openbve::static_object::{FaceGroup, StaticObject};
use crate::formats::openbve::world::PosedPart;
use crate::scene::{DrawOptions, Light, Rgba, RuleSwitches, rgba, unit_rgb};

/// The sum of the ambient light's red, green and blue, as bytes, at which it is full day.
const DAYLIGHT_AMBIENT_SUM: f32 = 480.0;
/// The brightness that an ordinary face loses in complete darkness.
const NIGHT_DIMMING: f32 = 0.7;
/// The light that leaves colours unchanged.
const UNLIT: Light = Light { direction: Vec3::Y, ambient: Vec3::ONE, diffuse: Vec3::ZERO };

/// The colour of each vertex of an object, for its day textures and for its night textures.
pub struct Tints {
    pub day: Arc<[Rgba]>,
    pub night: Arc<[Rgba]>,
}

/// The lighting conditions of one frame.
#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    switches: &'a RuleSwitches,
    light: Option<Light>,
    eye: Vec3,
    /// This runs from 0 by day to 1 in complete darkness.
    darkness: f32,
    fades_glows: bool,
}

impl<'a> Lighting<'a> {
    pub fn new(switches: &'a RuleSwitches, parts: &[PosedPart<'_>], eye: Vec3, options: &DrawOptions) -> Self {
        let darkness = match options.light {
            Some(light) if switches.is_on(&NIGHT) => {
                1.0 - ((light.ambient.element_sum() * 255.0).round() / DAYLIGHT_AMBIENT_SUM).min(1.0)
            }
            _ => 0.0,
        };
        // A fitted camera is so close that an object made only of glows would vanish.
        let mut groups = parts.iter().filter_map(PosedPart::object).flat_map(|object| &object.groups);
        let shows_only_glows = options.is_fitted && groups.all(|group| group.material.glow.is_some());
        Self { switches, light: options.light, eye, darkness, fades_glows: switches.is_on(&GLOW) && !shows_only_glows }
    }

    /// Returns the lighting of a part of a train, on which the track adds `darkness`.
    pub fn on_train(mut self, part: &PosedPart<'_>, darkness: f32) -> Self {
        const CAB_COLOUR: Vec3 = Vec3::splat(178.0 / 255.0);
        let Some(light) = self.light else { return self };
        self.darkness = (self.darkness + darkness).min(1.0);
        if part.is_cab() && self.switches.is_on(&CAB_LIGHT) {
            let direction = (part.world_from_object.matrix3 * light.direction.as_dvec3()).as_vec3();
            self.light = Some(Light { direction, ambient: CAB_COLOUR, diffuse: CAB_COLOUR });
        }
        self
    }

    pub fn is_dark(&self) -> bool {
        self.darkness > 0.0
    }

    pub fn tints(&self, part: &PosedPart<'_>, object: &StaticObject, world_from_mesh: &Mat4) -> Tints {
        let mut day = self.lit_colours(part, object, world_from_mesh);
        let mut night = Arc::clone(&day);
        if self.is_dark() {
            for group in object.groups.iter().filter(|group| group.material.distinct_night_texture().is_some()) {
                let day_opacity = if group.material.cross_fades { 1.0 - self.darkness } else { 1.0 };
                attenuate(&mut Arc::make_mut(&mut night)[group.vertices.clone()], 1.0, self.darkness);
                attenuate(&mut Arc::make_mut(&mut day)[group.vertices.clone()], 1.0, day_opacity);
            }
        }
        Tints { day, night }
    }

    /// Returns the light in the space of a part's mesh. The part's scale does not affect it.
    fn light_in_mesh_space(&self, part: &PosedPart<'_>) -> Light {
        let Some(light) = self.light else { return UNLIT };
        let world_from_mesh = part.world_from_object.matrix3 * part.pose.rotation;
        Light { direction: (world_from_mesh.transpose() * light.direction.as_dvec3()).as_vec3(), ..light }
    }

    fn lit_colours(&self, part: &PosedPart<'_>, object: &StaticObject, world_from_mesh: &Mat4) -> Arc<[Rgba]> {
        let light = self.light_in_mesh_space(part);
        let mut colours: Arc<[Rgba]> = object.material_colours.iter().copied().collect();
        let lit = Arc::make_mut(&mut colours);
        for group in &object.groups {
            let material = &group.material;
            let emissive = if self.switches.is_on(&EMISSIVE) { material.emissive } else { None };
            let reflectance = Reflectance {
                colours: &object.material_colours[group.vertices.clone()],
                emissive: emissive.map_or(Vec3::ZERO, |[r, g, b]| unit_rgb([r, g, b, 0])),
            };
            let group_colours = &mut lit[group.vertices.clone()];
            light_vertices_into(&object.normals[group.vertices.clone()], &light, &reflectance, group_colours);

            let stays_bright =
                emissive.is_some() || material.is_additive || material.distinct_night_texture().is_some();
            let brightness = if stays_bright { 1.0 } else { 1.0 - NIGHT_DIMMING * self.darkness };
            attenuate(group_colours, brightness, self.glow_opacity(group, world_from_mesh));
        }
        if let Some(vertex_colours) = &object.vertex_colours {
            for (colour, &vertex_colour) in lit.iter_mut().zip(vertex_colours) {
                *colour = rgba(unit_rgb(*colour) * unit_rgb(vertex_colour), f32::from(colour[3]) / 255.0);
            }
        }
        colours
    }

    /// Returns the opacity of a glow at the distance of its first vertex, or 1 for any other group.
    fn glow_opacity(&self, group: &FaceGroup, world_from_mesh: &Mat4) -> f32 {
        let (Some(glow), true) = (group.material.glow, self.fades_glows) else { return 1.0 };
        let half_distance = f32::from(glow.half_distance);
        let distance_squared = world_from_mesh.transform_point3(group.first_triangle[0]).distance_squared(self.eye);
        let ratio_squared = half_distance * half_distance / distance_squared;
        1.0 / (1.0 + if glow.exponent == 2 { ratio_squared } else { ratio_squared * ratio_squared })
    }
}

/// Multiplies the red, green and blue of each colour by `brightness`, and its alpha by `opacity`.
fn attenuate(colours: &mut [Rgba], brightness: f32, opacity: f32) {
    if brightness == 1.0 && opacity == 1.0 {
        return;
    }
    for colour in colours {
        *colour = rgba(unit_rgb(*colour) * brightness, f32::from(colour[3]) / 255.0 * opacity);
    }
}
