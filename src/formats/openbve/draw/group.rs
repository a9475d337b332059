//! Builds the draws of each face group, before a pass gives them their render state.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::lighting::{Lighting, Tints};
use crate::common::rule_log::RuleLog;
use crate::formats::openbve::colour_key::ColourKey;
use crate::formats::openbve::model::BveModel;
use crate::formats::openbve::part::Channel;
use crate::formats::openbve::route::Fog;
use crate::formats::openbve::rules::*;
use crate::formats::openbve::static_object::{FaceGroup, StaticObject};
use crate::formats::openbve::textures::TextureId;
use crate::formats::openbve::world::PosedPart;
use crate::scene::{
    self, AlphaClass, Cull, Draw, DrawList, DrawOptions, Filter, Mesh, PassFlags, Provenance, RenderState, Rgba,
    RuleSwitches, Shading, Texture, TextureStage, Tint, View, Wrap,
};

/// The draws of one face group, with what the passes need to sort them.
pub struct GroupDraws {
    pub day: Draw,
    /// The draw of the night texture, if there is one and the scene is dark.
    pub night: Option<Draw>,
    /// The alpha class of the less opaque of the two textures.
    pub texture_alpha: AlphaClass,
    /// Whether the material must be blended whatever its textures are.
    pub has_translucent_material: bool,
    pub is_additive: bool,
    /// The distance from the camera, for sorting.
    pub distance: f32,
}

/// What all face groups of one posed part share.
struct PartDrawData<'a> {
    part: &'a PosedPart<'a>,
    object: &'a StaticObject,
    /// The index of the part's mesh in the draw list.
    mesh_index: usize,
    world_from_mesh: Mat4,
    lighting: Lighting<'a>,
    tints: Tints,
    fog: Option<scene::Fog>,
    uvs: Arc<[Vec2]>,
    /// For u and v, whether a texture shift makes the texture repeat.
    forces_repeat: [bool; 2],
}

/// Builds the draws of one frame.
pub struct GroupDrawer<'a> {
    model: &'a BveModel,
    switches: &'a RuleSwitches,
    options: &'a DrawOptions,
    eye: Vec3,
    lighting: Lighting<'a>,
    fog: Option<Fog>,
    /// The track position of the front of a route's train.
    train_front: f64,
}

impl<'a> GroupDrawer<'a> {
    pub fn new(
        model: &'a BveModel,
        parts: &[PosedPart<'_>],
        view: &View,
        options: &'a DrawOptions,
        fog: Option<Fog>,
    ) -> Self {
        let switches = &model.context.rules;
        let eye = view.eye();
        Self {
            model,
            switches,
            options,
            eye,
            lighting: Lighting::new(switches, parts, eye, options),
            fog,
            train_front: 0.0,
        }
    }

    /// Returns the drawer for a time in the clip, on which the brightness of a route's train depends.
    pub fn at_time(self, seconds: f64) -> Self {
        Self { train_front: self.model.world.ride.as_ref().map_or(0.0, |ride| ride.position_at(seconds)), ..self }
    }

    /// Returns how much `Track.Brightness` darkens a part, which it does only to a train.
    fn track_darkness(&self, part: &PosedPart<'_>) -> f32 {
        match (&self.model.world.ride, part.instance.on_train) {
            (Some(ride), Some(on_train)) if self.switches.is_on(&TRACK_BRIGHTNESS) => {
                ride.light.train_darkness(self.train_front + on_train.mount.front_axle)
            }
            _ => 0.0,
        }
    }

    /// Adds a part's mesh to the list, and returns the draws of its groups.
    pub fn add_part(&self, list: &mut DrawList, part: &PosedPart<'_>) -> Vec<GroupDraws> {
        let Some(object) = part.object() else { return Vec::new() };
        let world_from_mesh = part.world_from_mesh();
        let shift = part.pose.texture_shift.as_vec2();
        let uvs = if shift == Vec2::ZERO {
            Arc::clone(&object.uvs)
        } else {
            object.uvs.iter().map(|&uv| uv + shift).collect()
        };
        let lighting = self.lighting.on_train(part, self.track_darkness(part));
        let state = PartDrawData {
            part,
            object,
            mesh_index: list.add_mesh(Mesh { world_from_mesh, ..object.mesh.clone() }),
            world_from_mesh,
            lighting,
            tints: lighting.tints(part, object, &world_from_mesh),
            fog: self.fog.filter(|_| !part.is_cab()).map(|fog| fog.for_mesh(self.eye, &world_from_mesh)),
            uvs,
            forces_repeat: self.forced_repeats(part, object),
        };
        object.groups.iter().map(|group| self.group_draws(&state, group)).collect()
    }

    fn forced_repeats(&self, part: &PosedPart<'_>, object: &StaticObject) -> [bool; 2] {
        let [u, v] = match &part.instance.part.animation {
            Some(animation) if self.switches.is_on(&TEXTURE_SHIFT) => animation.shifted_texture_axes(),
            _ => [false; 2],
        };
        // For .x and OBJ files, OpenBVE forces both axes or neither.
        if object.has_per_material_wrap_mode { [u && v; 2] } else { [u, v] }
    }

    fn group_draws(&self, state: &PartDrawData<'_>, group: &FaceGroup) -> GroupDraws {
        let material = &group.material;
        let colour_key = material.colour_key.filter(|_| self.switches.is_on(&COLOUR_KEY)).map(|colour| ColourKey {
            colour,
            takes_nearest: self.model.world.settings.keys_nearest_colour && self.switches.is_on(&NEAREST_KEY),
            inverts_lightness: material.inverts_lightness,
        });
        let decode = |id: TextureId| self.model.textures.decode(&self.model.context, id, colour_key);
        let day_texture = material.day_texture.and_then(decode);
        let night_texture = material.distinct_night_texture().and_then(decode);
        let textures = day_texture.iter().chain(&night_texture);
        let texture_alpha = textures.map(|texture| texture.alpha()).max().unwrap_or(AlphaClass::Opaque);

        let is_additive = material.is_additive && self.switches.is_on(&ADDITIVE);
        let is_glow = is_additive || material.glow.is_some();
        let is_lamp = material.emissive.is_some_and(|colour| colour.iter().any(|&channel| channel >= 128));
        let has_translucent_material = is_glow || material.has_colour_alpha();
        let is_sorted = has_translucent_material || texture_alpha != AlphaClass::Opaque;
        let provenance = if self.options.needs_provenance() {
            Arc::new(self.provenance(state, group, is_sorted))
        } else {
            Arc::default()
        };
        let is_culled = !group.is_two_sided && self.switches.is_on(&FRONT_FACES);
        let cull = if is_culled { Cull::CounterClockwise } else { Cull::None };

        let draw = |texture: Option<Arc<Texture>>, tint: &Arc<[Rgba]>| Draw {
            mesh: state.mesh_index,
            triangles: group.triangles.clone(),
            state: RenderState { cull, ..RenderState::default() },
            shading: Shading {
                stages: texture.map(|texture| self.texture_stage(state, group, texture)).into_iter().collect(),
                tint: Tint::PerVertex(Arc::clone(tint)),
                fog: state.fog.clone().filter(|_| !is_additive || !self.switches.is_on(&UNFOGGED_ADDITIVE)),
                ..Shading::default()
            },
            pass_flags: PassFlags { team: false, glow: is_glow, emissive: is_lamp },
            provenance: Arc::clone(&provenance),
        };
        let shows_night_texture = night_texture.is_some() && state.lighting.is_dark();
        GroupDraws {
            day: draw(day_texture, &state.tints.day),
            night: shows_night_texture.then(|| draw(night_texture, &state.tints.night)),
            texture_alpha,
            has_translucent_material,
            is_additive,
            distance: self.sort_distance(group, &state.world_from_mesh),
        }
    }

    fn texture_stage(&self, state: &PartDrawData<'_>, group: &FaceGroup, texture: Arc<Texture>) -> TextureStage {
        let wrap = |axis: usize| {
            let repeats = group.repeats[axis] || state.forces_repeat[axis] || !self.switches.is_on(&AUTOMATIC_WRAP);
            if repeats { Wrap::Repeat } else { Wrap::Clamp }
        };
        TextureStage {
            texture,
            uvs: Arc::clone(&state.uvs),
            quad_warps: None,
            filter: self.options.filter.unwrap_or(Filter::Trilinear),
            wrap: [wrap(0), wrap(1)],
        }
    }

    /// Returns the distance from the camera to the plane of the group's first triangle.
    fn sort_distance(&self, group: &FaceGroup, world_from_mesh: &Mat4) -> f32 {
        if !self.switches.is_on(&PLANE_SORT) {
            return world_from_mesh.transform_point3(group.bounds.centre()).distance(self.eye);
        }
        let [a, b, c] = group.first_triangle.map(|vertex| world_from_mesh.transform_point3(vertex).as_dvec3());
        (b - a).cross(c - a).normalize_or_zero().dot(a - self.eye.as_dvec3()).abs() as f32
    }

    fn provenance(&self, state: &PartDrawData<'_>, group: &FaceGroup, is_sorted: bool) -> Provenance {
        let material = &group.material;
        let instance = state.part.instance;
        let is_textured = material.day_texture.is_some();
        let mut log = RuleLog::new(self.switches);
        log.record_if(&EMISSIVE, material.emissive.is_some());
        log.record_if(&COLOUR_KEY, is_textured && material.colour_key.is_some());
        log.record_if(&AUTOMATIC_WRAP, is_textured && group.repeats != [true; 2]);
        log.record_if(&NIGHT, state.lighting.is_dark());
        log.record_if(if material.is_additive { &UNFOGGED_ADDITIVE } else { &FOG }, state.fog.is_some());
        log.record_all(instance.rule.as_slice());
        if let Some(on_train) = instance.on_train {
            log.record_if(&REVERSED_CARS, on_train.is_reversed);
            log.record_if(&CARS_ON_AXLES, self.model.world.is_route());
            log.record_if(&CAB_LIGHT, on_train.is_cab);
            log.record_if(&TRACK_BRIGHTNESS, self.track_darkness(state.part) > 0.0);
        }
        log.record_if(&ADDITIVE, material.is_additive);
        log.record_if(&GLOW, material.glow.is_some());
        log.record_if(&ALPHA_PASSES, is_sorted);
        log.record_if(&PLANE_SORT, is_sorted);
        if let Some(animation) = &instance.part.animation {
            log.record_if(&STATES, animation.drives(|channel| matches!(channel, Channel::State)));
            log.record_if(&TRANSFORM_ORDER, animation.drives(|channel| matches!(channel, Channel::Rotate { .. })));
            log.record_if(&DAMPING, animation.drives(Channel::is_damped));
            log.record_if(&TEXTURE_SHIFT, animation.drives(|channel| matches!(channel, Channel::TextureShift { .. })));
            log.record_if(&REFRESH_RATE, animation.refresh_seconds > 0.0);
        }

        let mut part_name = state.object.label();
        if let Some(on_train) = instance.on_train {
            part_name += &format!(" of car {}", on_train.car);
        } else if self.model.world.is_route() {
            part_name += &format!(" at {} m", instance.track_position);
        }
        let [r, g, b, _] = material.colour;
        let material_name = match material.day_texture {
            Some(id) => format!("texture {}", self.model.textures.get(id).name()),
            None => format!("colour {r},{g},{b}"),
        };
        log.into_provenance(part_name, material_name, Some(&FRONT_FACES))
    }
}
