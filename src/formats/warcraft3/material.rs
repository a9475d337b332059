//! Turns a layer or an emitter into render state and texture stages.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::document::{FilterMode, Layer, LayerFlags, ParticleEmitter2};
use super::pose::MdxPose;
use super::rules::*;
use super::textures::TextureSlot;
use super::track::Track;
use crate::common::rule_log::RuleLog;
use crate::common::skinning::SkinnedVertices;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::scene::{
    AlphaTest, AlphaWrite, Blend, BlendFactor, Combiner, Cull, Depth, Draw, DrawOptions, Filter, Light, NormalMapped,
    PassFlags, RenderState, Rgba, Rule, Shading, Texture, TextureStage, View, Wrap, rgba,
};

const MODULATE: Blend = Blend { source: BlendFactor::Zero, destination: BlendFactor::SourceColour };
const MODULATE_2X: Blend = Blend { source: BlendFactor::DestinationColour, destination: BlendFactor::SourceColour };

/// Builds one draw, and records the rules that affect it.
pub struct MaterialBuilder<'a> {
    pose: &'a MdxPose<'a>,
    options: &'a DrawOptions,
    filter_mode: FilterMode,
    /// The diffuse texture, or `None` if its id is out of range.
    diffuse: Option<&'a TextureSlot>,
    pub rules: RuleLog<'a>,
}

impl<'a> MaterialBuilder<'a> {
    pub fn for_layer(pose: &'a MdxPose<'a>, options: &'a DrawOptions, layer: &Layer) -> Self {
        let rules = RuleLog::new(&pose.model().switches);
        let mut builder = Self { pose, options, filter_mode: layer.filter_mode, diffuse: None, rules };
        builder.diffuse = builder.texture_slot(layer.texture_ids[0].as_ref());
        builder
    }

    pub fn for_emitter(pose: &'a MdxPose<'a>, options: &'a DrawOptions, emitter: &ParticleEmitter2) -> Self {
        let model = pose.model();
        let diffuse = model.textures.of_emitter(emitter);
        Self { pose, options, filter_mode: emitter.filter_mode, diffuse, rules: RuleLog::new(&model.switches) }
    }

    /// Returns the texture that a texture id track selects at the pose's time.
    fn texture_slot(&mut self, id: Option<&Track>) -> Option<&'a TextureSlot> {
        let track = id?;
        let is_animated = self.rules.apply_if(&TEXTURE_ANIMATION, track.is_keyed());
        let id = if is_animated { track.stepped(&self.pose.clock) } else { track.values().next() };
        self.pose.model().textures.slots.get(id.unwrap_or(track.static_value.x) as i64 as usize)
    }

    fn stage(&mut self, slot: Option<&TextureSlot>, texture: Arc<Texture>, uvs: Arc<[Vec2]>) -> TextureStage {
        let repeats = slot.map_or([false; 2], |slot| slot.wrap);
        // Scanning the UVs takes time, so the rule is recorded only for an explanation.
        let is_clamped = |uv: &Vec2| (0..2).any(|axis| !repeats[axis] && !(-0.02..=1.02).contains(&uv[axis]));
        self.rules.record_if(&CLAMPED_TEXTURES, self.options.explain && uvs.iter().any(is_clamped));
        let may_clamp = self.rules.is_on(&CLAMPED_TEXTURES);
        let wrap = repeats.map(|repeats| if may_clamp && !repeats { Wrap::Clamp } else { Wrap::Repeat });
        TextureStage { texture, uvs, quad_warps: None, filter: self.options.filter.unwrap_or(Filter::Trilinear), wrap }
    }

    /// Returns the stage of the diffuse texture, or of its placeholder. `is_card` is true for particles and lone quads.
    pub fn diffuse_stage(&mut self, uvs: Arc<[Vec2]>, is_card: bool) -> TextureStage {
        self.rules.record_if(&TEAM_COLOUR, self.is_team());
        let texture = match self.diffuse.and_then(|slot| slot.texture.clone()) {
            Some(texture) => texture,
            None if self.rules.apply(&PLACEHOLDER_TEXTURES) => {
                self.pose.model().textures.placeholder(self.filter_mode, is_card)
            }
            None => Texture::white(),
        };
        self.stage(self.diffuse, texture, uvs)
    }

    /// Adds the normal, ORM and emissive textures of an HD layer to a shading that has its diffuse stage.
    pub fn add_hd_stages(&mut self, shading: &mut Shading, layer: &Layer, tangents: Arc<[Vec4]>, light: Option<Light>) {
        const FLAT_NORMAL: Rgba = [128, 128, 255, 255];
        const NO_OCCLUSION_OR_TEAM: Rgba = [255, 255, 0, 0];
        const NO_EMISSION: Rgba = [0, 0, 0, 255];
        const UNLIT: Light = Light { direction: Vec3::Z, ambient: Vec3::ONE, diffuse: Vec3::ZERO };

        let uvs = Arc::clone(&shading.stages[0].uvs);
        for (id, neutral) in layer.texture_ids[1..].iter().zip([FLAT_NORMAL, NO_OCCLUSION_OR_TEAM, NO_EMISSION]) {
            let slot = self.texture_slot(id.as_ref());
            let texture = slot.and_then(|slot| slot.texture.clone()).unwrap_or_else(|| Texture::flat(neutral));
            shading.stages.push(self.stage(slot, texture, Arc::clone(&uvs)));
        }
        shading.combiner = Combiner::NormalMapped(Box::new(NormalMapped {
            tangents,
            light: light.unwrap_or(UNLIT),
            team: self.pose.model().textures.team_colour,
            emission: rgba(Vec3::splat(layer.emissive_gain.scalar(&self.pose.clock)), 1.0),
        }));
    }

    /// Returns the UVs of a sphere-mapped layer, or `None` for any other layer.
    pub fn sphere_map_uvs(&mut self, layer: &Layer, vertices: &SkinnedVertices, view: &View) -> Option<Arc<[Vec2]>> {
        if !self.rules.apply_if(&SPHERE_MAP, layer.flags.contains(LayerFlags::SPHERE_ENV_MAP)) {
            return None;
        }
        let uv_from_ray = |ray| sphere_map_offset(ray) * Vec2::new(1.0, -1.0) + 0.5;
        Some(reflection_uvs(&vertices.positions, &vertices.normals, &view.view_from_world, uv_from_ray))
    }

    /// Applies a layer's texture animation: a translation, and then a rotation and a scale about the texture's centre.
    pub fn animate_uvs(&mut self, layer: &Layer, uvs: Arc<[Vec2]>) -> Arc<[Vec2]> {
        const MAX_UV: Vec2 = Vec2::splat(1e9);
        let animations = &self.pose.model().document.texture_animations;
        let Some(animation) = layer.texture_animation.and_then(|index| animations.get(index)) else { return uvs };
        if !self.rules.apply(&TEXTURE_ANIMATION) {
            return uvs;
        }
        let clock = &self.pose.clock;
        let translation = animation.translation.sample(clock).unwrap_or_default().truncate();
        let scale = animation.scaling.sample(clock).unwrap_or(Vec3::ONE).truncate();
        let quaternion = animation.rotation.rotation(clock);
        let rotation = Vec2::from_angle(2.0 * libm::atan2f(quaternion.z, quaternion.w));
        uvs.iter().map(|&uv| (rotation.rotate(uv + translation - 0.5) * scale + 0.5).clamp(-MAX_UV, MAX_UV)).collect()
    }

    fn render_state(&mut self, flags: LayerFlags) -> RenderState {
        let mode = if self.rules.is_on(&FILTER_MODES) { self.filter_mode } else { FilterMode::Blend };
        self.rules.record_if(&FILTER_MODES, !matches!(mode, FilterMode::None | FilterMode::Blend));
        let (blend, alpha_write) = match mode {
            FilterMode::None | FilterMode::Transparent => (Blend::REPLACE, AlphaWrite::Opaque),
            FilterMode::Blend | FilterMode::AlphaKey => (Blend::OVER, AlphaWrite::Over),
            FilterMode::Additive | FilterMode::AddAlpha => (Blend::ADD, AlphaWrite::Keep),
            FilterMode::Modulate => (MODULATE, AlphaWrite::Keep),
            FilterMode::Modulate2x => (MODULATE_2X, AlphaWrite::Keep),
        };
        let min_alpha = match mode {
            FilterMode::Transparent | FilterMode::AlphaKey if self.rules.apply(&ALPHA_TEST) => 192,
            FilterMode::Transparent | FilterMode::AlphaKey => 128,
            FilterMode::Modulate | FilterMode::Modulate2x => 6,
            _ => 0,
        };
        let depth = if self.rules.apply_if(&DEPTH_FLAGS, flags.contains(LayerFlags::NO_DEPTH_TEST)) {
            Depth::Off
        } else if mode.is_blended() || self.rules.apply_if(&DEPTH_FLAGS, flags.contains(LayerFlags::NO_DEPTH_SET)) {
            Depth::Test
        } else {
            Depth::TestAndWrite
        };
        let is_culled = !flags.contains(LayerFlags::TWO_SIDED) && self.rules.is_on(&FRONT_FACES);
        let cull = if is_culled { Cull::Clockwise } else { Cull::None };
        RenderState { cull, depth, alpha_test: AlphaTest::at_least(min_alpha), blend, alpha_write }
    }

    fn is_team(&self) -> bool {
        self.diffuse.is_some_and(|slot| slot.is_team)
    }

    /// Returns the finished draw of the triangles of `geometry`.
    pub fn finish(mut self, part: String, flags: LayerFlags, shading: Shading, geometry: &Draw) -> Draw {
        let mut draw = Draw { state: self.render_state(flags), shading, ..self.labelled(part, geometry) };
        // A team colour is usually unshaded, although it is paint. Particles and ribbons are emissive already.
        let is_unshaded = flags.intersects(LayerFlags::UNSHADED | LayerFlags::UNLIT) && !draw.pass_flags.team;
        draw.pass_flags.emissive = is_unshaded || geometry.pass_flags.emissive;
        draw
    }

    /// Returns the record of a draw that `rule` left out.
    pub fn finish_dropped(mut self, part: String, rule: &'static Rule, geometry: &Draw) -> Draw {
        self.rules = RuleLog::new(&self.pose.model().switches);
        self.rules.record(rule);
        self.labelled(part, geometry)
    }

    /// Returns `geometry` with its pass flags and provenance.
    fn labelled(self, part: String, geometry: &Draw) -> Draw {
        let pass_flags = PassFlags { team: self.is_team(), glow: self.filter_mode.is_additive(), emissive: false };
        let texture = self.diffuse.map_or("no texture", |slot| &slot.description);
        let material = format!("{texture}, filter mode {}", self.filter_mode.keyword());
        let mut provenance = self.rules.into_provenance(part, material, Some(&FRONT_FACES));
        provenance.rules.sort_by_key(|rule| rule.id);
        Draw { pass_flags, provenance: Arc::new(provenance), ..geometry.clone() }
    }
}
