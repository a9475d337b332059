//! The studio look: key, fill and rim light, computed for each pixel in a pre-pass.
//!
//! Light adds up linearly. Textures are gamma-encoded, so they are multiplied by its square root.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rayon::prelude::*;

use super::Subject;
use super::g_buffer::GBuffer;
use super::occlusion::{self, Occlusion};
use super::shadow_map::ShadowMap;
use super::solids::Solids;
use crate::scene::{Draw, DrawList, Light, Result, Rgba, ScreenLight, View, memory, rgba};

/// How a model is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// As its game lights it.
    Game,
    /// With key, fill and rim light, its own shadow, and ambient occlusion.
    Studio,
}

/// The light under which a format draws a model for relighting. It keeps baked colours, and adds no shading.
pub const UNIFORM_LIGHT: Light = Light { direction: Vec3::Y, ambient: Vec3::ONE, diffuse: Vec3::ZERO };

/// Returns the key light for a view: high, and to the left of the camera.
pub fn key_light(view: &View, up: Vec3) -> Light {
    /// The direction, measured to the camera's right, straight up, and level towards the camera.
    const DIRECTION: Vec3 = Vec3::new(-0.46, 0.75, 0.48);
    let camera = view.world_from_view();
    let [right, screen_up, back] = [camera.x_axis, camera.y_axis, camera.z_axis].map(|axis| axis.truncate());
    let level = |direction: Vec3| direction.reject_from_normalized(up).normalize_or_zero();
    // The second term takes over when the camera looks straight down.
    let towards_camera = level(back - screen_up * back.dot(up));
    Light {
        direction: (level(right) * DIRECTION.x + up * DIRECTION.y + towards_camera * DIRECTION.z).normalize_or(up),
        ambient: Vec3::new(0.44, 0.45, 0.49),
        diffuse: Vec3::new(0.96, 0.93, 0.87),
    }
}

/// Returns the subject's draw list with the studio's light on its surfaces, or `None` if no solid surface shows.
pub fn relight(subject: Subject<'_>, solids: &Solids, detail: f32) -> Result<Option<DrawList>> {
    let size = subject.target.size;
    let _reservation =
        memory::reserve(GBuffer::BYTES_PER_PIXEL * size.pixels(), format_args!("lighting {size} pixels"))?;
    let Some(g_buffer) = GBuffer::render(&solids.surfaces, subject)? else { return Ok(None) };
    let rig = Rig::new(subject);
    let shadow_map = if subject.is_seen_from_inside {
        None
    } else {
        ShadowMap::render(&solids.casters, subject, &g_buffer, rig.to_key, detail)?
    };
    let model_side = size.as_vec2().min_element().min(size.as_vec2().max_element() * detail);
    let occlusion = occlusion::compute(&g_buffer, shadow_map.as_ref(), model_side);
    subject.target.deadline.check()?;
    let light = Arc::new(rig.light_pixels(&g_buffer, &occlusion));

    // Some authors turn the game's lighting off for a whole model, which does not make it a lamp.
    let emissive = solids.surfaces.draws.iter().filter(|draw| draw.pass_flags.emissive);
    let is_mostly_emissive =
        2 * emissive.map(|draw| draw.triangles.len()).sum::<usize>() > solids.surfaces.triangle_count();
    let relit = |draw: &Draw| {
        let mut draw = draw.clone();
        let is_lamp = draw.pass_flags.emissive && !(is_mostly_emissive && draw.state.is_opaque());
        if draw.is_surface() && !is_lamp {
            draw.shading.screen_light = Some(Arc::clone(&light));
        }
        draw
    };
    Ok(Some(subject.list.with_draws(subject.list.draws.iter().map(relit))))
}

/// The lights, in view space and with linear colours.
struct Rig {
    to_key: Vec3,
    key: Vec3,
    ambient: Vec3,
}

impl Rig {
    fn new(Subject { view, light, .. }: Subject<'_>) -> Self {
        Self {
            to_key: view.view_from_world.transform_vector3(light.direction).normalize_or(Vec3::Z),
            key: light.diffuse * light.diffuse,
            ambient: light.ambient * light.ambient,
        }
    }

    fn light_pixels(&self, g_buffer: &GBuffer, occlusion: &[Occlusion]) -> ScreenLight {
        const EXPOSURE: u8 = 165;
        const NEIGHBOURS: [IVec2; 9] = {
            let step = IVec2::new;
            [
                step(0, 0),
                step(0, 1),
                step(1, 0),
                step(0, -1),
                step(-1, 0),
                step(1, 1),
                step(-1, 1),
                step(1, -1),
                step(-1, -1),
            ]
        };
        let elsewhere = self.light(Vec3::Z, Occlusion::default());
        let surfaces = g_buffer.surfaces.par_iter().zip(occlusion);
        let surface_lights: Vec<_> =
            surfaces.map(|(surface, &occlusion)| self.light(surface.normal, occlusion)).collect();
        // A surface may cover part of a pixel without covering its centre, so an empty pixel takes a neighbour's light.
        let lights = g_buffer.map_pixels(|pixel| {
            let nearest = NEIGHBOURS.iter().find_map(|&step| g_buffer.index_at(pixel + step));
            nearest.map_or(elsewhere, |index| surface_lights[index])
        });
        ScreenLight { exposure: EXPOSURE, rect: g_buffer.rect, lights, elsewhere }
    }

    /// Returns the factor for a surface's colour, with the strength of the rim light in alpha.
    fn light(&self, normal: Vec3, occlusion: Occlusion) -> Rgba {
        const TO_FILL: Vec3 = Vec3::new(0.70, -0.05, 0.71);
        const FILL: Vec3 = Vec3::new(0.14, 0.17, 0.23);
        const TO_RIM: Vec3 = Vec3::new(0.66, 0.50, -0.56);
        const RIM: f32 = 0.9;
        const RIM_SHEEN: f32 = 0.42;
        const OCCLUSION_STRENGTH: f32 = 3.2;
        /// The share of ambient occlusion that also dims the key light.
        const KEY_OCCLUSION: f32 = 0.35;
        const SHOULDER: f32 = 0.7;
        let openness = (1.0 - OCCLUSION_STRENGTH * occlusion.ambient).max(0.0);
        let openness = openness * openness;

        let key = normal.dot(self.to_key).max(0.0) * (1.0 - occlusion.key) * (1.0 - KEY_OCCLUSION * (1.0 - openness));
        let fill = FILL * normal.dot(TO_FILL).max(0.0) * openness;
        let rim = normal.dot(TO_RIM).max(0.0) * openness;
        // The sky is brighter than the ground, and a little light reaches even the deepest crease.
        let sky = (0.8 + 0.3 * normal.y) * (0.15 + 0.85 * openness);
        let linear = self.ambient * sky + self.key * (fill + key + RIM * rim);

        // A shoulder keeps the shading of a white surface, which would otherwise clip where the lights overlap.
        let excess = (linear - SHOULDER).max(Vec3::ZERO);
        let linear = linear - excess + excess * (1.0 - SHOULDER) / (excess + 1.0 - SHOULDER);

        let grazing = 1.0 - normal.z.abs().min(1.0);
        rgba(linear.map(f32::sqrt), RIM_SHEEN * rim * grazing * self.key.max_element())
    }
}
