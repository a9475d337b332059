//! Turns a batch's material into render state, texture stages and a combiner.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::meshes::BatchMesh;
use super::profile::Profile;
use super::root::{Material, MaterialFlags};
use super::rules::*;
use super::shaders::{self, Shader, UvSource};
use crate::common::rule_log::RuleLog;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::formats::wow::blend::{BlendMode, MODERN_ALPHA_KEY, WRATH_ALPHA_KEY};
use crate::scene::{
    AlphaClass, Combiner, CombinerProgram, Cull, Filter, RenderState, Rgba, Shading, Texture, TextureStage, View,
    WarningKind, Wrap,
};

/// The number of texture widths per yard, where a texture is projected from above.
pub const PLANAR_UV_SCALE: f32 = 0.24;

/// The colour that the client draws for a material whose first texture has an empty name.
const UNNAMED_TEXTURE: Rgba = [0, 255, 0, 255];

/// Builds the draws of one batch, and records the rules that affect them.
pub struct MaterialBuilder<'a> {
    pub building: &'a Building,
    pub mesh: &'a BatchMesh,
    pub material: &'a Material,
    pub view: &'a View,
    pub filter: Filter,
    pub seconds: f32,
    pub rules: RuleLog<'a>,
}

impl MaterialBuilder<'_> {
    /// Returns the material's blend mode, as far as the rules that are on allow it.
    pub fn blend_mode(&mut self) -> BlendMode {
        let mode = self.material.blend_mode;
        if self.rules.apply_if(&BLEND_MODES, mode.is_blended()) {
            mode
        } else if !self.rules.is_on(&ALPHA_KEY) || self.rules.apply_if(&ALPHA_KEY, mode == BlendMode::AlphaKey) {
            BlendMode::AlphaKey
        } else {
            BlendMode::Opaque
        }
    }

    pub fn render_state(&self, mode: BlendMode) -> RenderState {
        let has_wrath_key = self.building.profile() != Profile::Modern && self.rules.is_on(&ALPHA_KEY);
        let alpha_key = if has_wrath_key { WRATH_ALPHA_KEY } else { MODERN_ALPHA_KEY };
        let is_two_sided = self.material.flags.contains(MaterialFlags::TWO_SIDED) || !self.rules.is_on(&FRONT_FACES);
        RenderState { cull: if is_two_sided { Cull::None } else { Cull::Clockwise }, ..mode.render_state(alpha_key) }
    }

    /// Returns a shading with the material's texture stages and combiner, but no tint.
    ///
    /// `material_mode` is the material's blend mode, and `pass_mode` is the one that this draw uses.
    pub fn shading(&mut self, material_mode: BlendMode, pass_mode: BlendMode) -> Shading {
        let id = self.material.shader;
        if let Some(shortfall) = shaders::shortfall(self.material) {
            self.building.context().warnings.add(WarningKind::Fallback, format!("shader {id} {shortfall}"));
        }
        let mut stages = vec![self.first_stage(material_mode)];
        let ops = if let Some(shader) = shaders::multi_texture_shader(id)
            && let rule = if shader.is_layered() { &LAYERED_SHADERS } else { &SHADERS }
            && self.rules.is_on(rule)
            && let Some(extra_stages) = self.extra_stages(shader, &stages[0].texture)
        {
            self.rules.record(rule);
            stages.extend(extra_stages);
            let is_modern_composite = id == shaders::COMPOSITE && self.building.profile() == Profile::Modern;
            Some(if is_modern_composite { shaders::MODERN_COMPOSITE } else { shader.ops })
        } else {
            // On an opaque material the texture's alpha is a gloss mask, so a pass that uses alpha must remove it.
            let ignores_alpha = material_mode == BlendMode::Opaque || shaders::ignores_texture_alpha(id);
            let must_remove_alpha =
                ignores_alpha && pass_mode != BlendMode::Opaque && stages[0].texture.alpha() != AlphaClass::Opaque;
            must_remove_alpha.then_some(shaders::WITHOUT_TEXTURE_ALPHA)
        };
        let weights = || match id {
            shaders::FOUR_LAYERS => self.mesh.layer_weights.clone(),
            _ => Vec::from_iter(self.mesh.blend_weights.clone()),
        };
        let combiner = match ops {
            Some(ops) => Combiner::Program(CombinerProgram { ops: ops.into(), weights: weights() }),
            None => Combiner::Single,
        };
        Shading { stages, combiner, modulate_2x: true, ..Shading::default() }
    }

    fn texture(&self, stage: usize) -> Option<Arc<Texture>> {
        self.building.files.decode(self.building.textures(self.mesh.batch.material)?[stage].as_ref()?)
    }

    fn first_stage(&mut self, mode: BlendMode) -> TextureStage {
        let material_exists = self.mesh.batch.material < self.building.root.materials.len();
        let texture = match self.texture(0) {
            Some(texture) => texture,
            None if material_exists && self.material.textures[0].is_none() => Texture::flat(UNNAMED_TEXTURE),
            None => self.building.files.textures.placeholder(mode),
        };
        let wrap = [MaterialFlags::CLAMP_U, MaterialFlags::CLAMP_V].map(|flag| {
            if self.rules.apply_if(&CLAMP, self.material.flags.contains(flag)) { Wrap::Clamp } else { Wrap::Repeat }
        });
        TextureStage { wrap, ..self.stage(0, texture, UvSource::Set(0)) }
    }

    /// Returns the stages after the first, or `None` if the second texture or the data to blend it by is missing.
    fn extra_stages(&self, shader: &Shader, first: &Arc<Texture>) -> Option<Vec<TextureStage>> {
        if shader.id == shaders::FOUR_LAYERS && self.mesh.layer_weights.is_empty() {
            return None;
        }
        if shader.id == shaders::COMPOSITE && (self.mesh.blend_weights.is_none() || self.mesh.uv_sets.len() < 2) {
            return None;
        }
        let mut stages = Vec::new();
        for (stage, &uv_source) in (1..).zip(shader.extra_uvs) {
            let texture = match self.texture(stage) {
                Some(texture) => texture,
                None if shader.is_layered() => Arc::clone(first),
                None if stage == 2 => Texture::flat(shader.neutral_third_texel()),
                None => return None,
            };
            stages.push(self.stage(stage, texture, uv_source));
        }
        Some(stages)
    }

    fn stage(&self, stage: usize, texture: Arc<Texture>, uv_source: UvSource) -> TextureStage {
        let BatchMesh { mesh, normals, uv_sets, .. } = self.mesh;
        let view_from_world = &self.view.view_from_world;
        let mut uvs = match uv_source {
            UvSource::Set(set) => Arc::clone(uv_sets.get(set).unwrap_or(&uv_sets[0])),
            UvSource::Reflection => reflection_uvs(&mesh.positions, normals, view_from_world, Vec3::truncate),
            UvSource::SphereMap => {
                reflection_uvs(&mesh.positions, normals, view_from_world, |ray| 0.5 - sphere_map_offset(ray))
            }
            UvSource::Planar => mesh.positions.iter().map(|position| position.truncate() * PLANAR_UV_SCALE).collect(),
        };
        let scroll = self.material.scroll_speeds.get(stage).map_or(Vec2::ZERO, |&speed| (speed * self.seconds).fract());
        if scroll != Vec2::ZERO {
            uvs = uvs.iter().map(|&uv| uv + scroll).collect();
        }
        TextureStage { texture, uvs, quad_warps: None, filter: self.filter, wrap: [Wrap::Repeat; 2] }
    }
}
