//! Turns a batch into render state, texture stages and a combiner.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::document::MaterialFlags;
use super::pose::{BatchTint, M2Pose};
use super::rules::*;
use super::shaders::{self, Shader, ShaderKind, UvSource};
use super::skin_profile::Batch;
use super::track::{QuatFormat, TransformTracks};
use crate::common::rule_log::RuleLog;
use crate::common::skinning::SkinnedVertices;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::fog::FogParams;
use crate::formats::wow::formula::{constant, t};
use crate::scene::{
    Combiner, Cull, Draw, Filter, PassFlags, RenderState, Rgba, Rule, Shading, Texture, TextureStage, Tint,
    WarningKind, Wrap, rgba, unit_rgb,
};

/// An opaque batch whose alpha is below this is blended instead.
const OPAQUE_ALPHA: f32 = 0.99999;

/// The state that all batches of one instance of a model share.
pub struct PlacedModel<'a> {
    pub pose: &'a M2Pose<'a>,
    pub vertices: SkinnedVertices,
    pub view_from_model: Mat4,
    /// The light on each vertex, or `None` if the shot is unlit.
    pub lighting: Option<Arc<[Rgba]>>,
    pub fog: Option<FogParams>,
}

/// Builds the draw of one batch, and records the rules that affect it.
pub struct MaterialBuilder<'a, 'r> {
    model: &'a PlacedModel<'a>,
    batch: &'a Batch,
    tint: BatchTint,
    /// The blend mode as the material gives it.
    material_mode: BlendMode,
    filter: Filter,
    rules: &'a mut RuleLog<'r>,
}

impl<'a, 'r> MaterialBuilder<'a, 'r> {
    /// Starts a batch. `filter` overrides the default of its blend mode.
    pub fn new(
        model: &'a PlacedModel<'a>,
        batch: &'a Batch,
        tint: BatchTint,
        filter: Option<Filter>,
        rules: &'a mut RuleLog<'r>,
    ) -> Self {
        let material_mode = model.pose.blend_mode(batch);
        Self { model, batch, tint, material_mode, filter: filter.unwrap_or(material_mode.default_filter()), rules }
    }

    /// Returns the mode that the batch is drawn with. An opaque material is blended while its batch fades.
    pub fn blend_mode(&self) -> BlendMode {
        let is_fading = !self.material_mode.is_blended() && self.tint.alpha < OPAQUE_ALPHA;
        if is_fading { BlendMode::Alpha } else { self.material_mode }
    }

    /// Gives `geometry` its state, shading and pass flags.
    pub fn build(&mut self, geometry: Draw) -> Draw {
        let PlacedModel { pose, vertices, view_from_model, fog, .. } = self.model;
        let mut flags = pose.material(self.batch.material).flags;
        if !self.rules.apply_if(&MATERIAL_FLAGS, !flags.is_empty()) {
            flags = MaterialFlags::empty();
        }
        self.rules.record_if(&BLEND_MODES, self.material_mode.is_blended());
        self.rules.record_if(&BATCH_COLOUR, self.tint != BatchTint::WHITE);
        self.rules.record_if(&ANIMATE_BONES, !pose.playback.animated_bones.is_empty());
        self.rules.record_if(&SKELETON_FILE, pose.m2.document.skeleton_file_id.is_some());
        self.rules.record_if(&BILLBOARDS, pose.playback.has_billboards);
        self.rules.record_if(&BONE_INHERITANCE, pose.playback.has_partial_inheritance);
        self.rules.record_if(&UNWEIGHTED_BATCH, pose.is_unweighted(self.batch));

        let mode = self.blend_mode();
        let mut shading = self.shading(self.vertex_tint(flags));
        if !flags.contains(MaterialFlags::UNFOGGED) {
            shading.fog = fog.map(|fog| fog.for_vertices(&vertices.positions, view_from_model, mode));
        }
        let pass_flags =
            PassFlags { team: false, glow: mode.is_additive(), emissive: flags.contains(MaterialFlags::UNLIT) };
        Draw { state: self.render_state(flags), shading, pass_flags, ..geometry }
    }

    fn render_state(&self, flags: MaterialFlags) -> RenderState {
        let alpha_key = (f32::from(self.model.pose.m2.document.alpha_key()) * self.tint.alpha) as u8;
        // The alpha test comes from the material's mode, even while a fading batch is drawn with another. In an M2,
        // `AddWithoutAlpha` has the same alpha test as `Add`, whereas in a WMO it has none.
        let tested_mode =
            if self.material_mode == BlendMode::AddWithoutAlpha { BlendMode::Add } else { self.material_mode };
        let alpha_test = tested_mode.render_state(alpha_key).alpha_test;
        let cull = if flags.contains(MaterialFlags::TWO_SIDED) { Cull::None } else { Cull::Clockwise };
        RenderState { cull, depth: flags.depth(), alpha_test, ..self.blend_mode().render_state(alpha_key) }
    }

    /// Returns the batch's colour times the light. The modulating modes ignore both.
    fn vertex_tint(&self, flags: MaterialFlags) -> Tint {
        let BatchTint { colour, alpha } = self.tint;
        let lighting = if flags.contains(MaterialFlags::UNLIT) { None } else { self.model.lighting.as_ref() };
        match (self.blend_mode(), lighting) {
            (BlendMode::Modulate, _) => Tint::Flat(rgba(Vec3::ONE, alpha)),
            (BlendMode::Modulate2x, _) => Tint::Flat(rgba(Vec3::splat(0.5), alpha)),
            (_, None) => Tint::Flat(rgba(colour, alpha)),
            (_, Some(lighting)) if self.tint == BatchTint::WHITE => Tint::PerVertex(Arc::clone(lighting)),
            (_, Some(lighting)) => {
                Tint::PerVertex(lighting.iter().map(|&light| rgba(unit_rgb(light) * colour, alpha)).collect())
            }
        }
    }

    /// Returns a shading with the batch's texture stages and combiner.
    fn shading(&mut self, tint: Tint) -> Shading {
        let m2 = self.model.pose.m2;
        // Alpha has no effect on an opaque material, except while its batch fades. Then that of its textures is ignored.
        let keeps_alpha = self.material_mode != BlendMode::Opaque;
        let first = self.texture(0).unwrap_or_else(|| m2.files.textures.placeholder(self.material_mode));
        if let Some((shader, rule)) = self.shader()
            && let Some(others) = self.other_textures(shader.uv_sources.len())
            && self.rules.apply(rule)
        {
            let textures = std::iter::once(first).chain(others).zip(shader.uv_sources).enumerate();
            let stages = textures.map(|(stage, (texture, source))| self.stage(stage, texture, source)).collect();
            let alpha = shader.alpha.filter(|_| keeps_alpha).unwrap_or(constant(1.0));
            let combiner = shader.colour.with_alpha_of(alpha.lit()).into_combiner();
            let tint = if shader.fades_at_edges { self.fade_edges(&tint) } else { tint };
            return Shading { stages, combiner, tint, ..Shading::default() };
        }
        let stages = vec![self.stage(0, first, shaders::uv_source(&m2.document, self.batch, 0))];
        let keeps_alpha = keeps_alpha && !shaders::ignores_first_alpha(&m2.document, self.batch);
        // Dropping the alpha takes a slower combiner, so it is done only where it shows.
        let combiner = if keeps_alpha || self.blend_mode() == BlendMode::Opaque {
            Combiner::Single
        } else {
            t(0).lit().with_alpha_of(constant(1.0).lit()).into_combiner()
        };
        Shading { stages, combiner, tint, ..Shading::default() }
    }

    /// Returns the batch's shader and the rule that it belongs to, or `None` if only its first texture is drawn.
    fn shader(&self) -> Option<(Shader, &'static Rule)> {
        let pose = self.model.pose;
        let document = &pose.m2.document;
        match ShaderKind::of(document, self.batch) {
            ShaderKind::OneTexture => None,
            ShaderKind::TwoTextures(operation) => {
                Some((shaders::two_texture_shader(document, self.batch, operation), &SECOND_TEXTURE))
            }
            ShaderKind::FromTable(row) => {
                Some((shaders::table_shader(row, [0, 1, 2].map(|stage| pose.weight(self.batch, stage))), &SHADER_TABLE))
            }
            ShaderKind::Unknown => {
                let message =
                    format!("shader {:#x} is not known, so only its first texture was drawn", self.batch.shader);
                pose.m2.files.context.warnings.add(WarningKind::Fallback, message);
                None
            }
        }
    }

    /// Returns the textures after the first of a shader that has `count`, or `None` if one of them is missing.
    fn other_textures(&self, count: usize) -> Option<Vec<Arc<Texture>>> {
        if count > self.batch.texture_count.max(1) {
            let message =
                format!("shader {:#x} needs {count} textures, so only its first was drawn", self.batch.shader);
            self.model.pose.m2.files.context.warnings.add(WarningKind::Fallback, message);
            return None;
        }
        // All are decoded before giving up, so that each missing one is reported.
        Vec::from_iter((1..count).map(|stage| self.texture(stage))).into_iter().collect()
    }

    /// Returns a tint whose alpha falls off where the surface turns away from the eye.
    fn fade_edges(&self, tint: &Tint) -> Tint {
        let PlacedModel { vertices, view_from_model, .. } = self.model;
        let faded = |(index, (&position, &normal)): (usize, (&Vec3, &Vec3))| {
            let to_eye = -view_from_model.transform_point3(position).normalize_or_zero();
            let cosine = view_from_model.transform_vector3(normal).normalize_or_zero().dot(to_eye);
            let [r, g, b, a] = match tint {
                Tint::Flat(colour) => *colour,
                Tint::PerVertex(colours) => colours[index],
            };
            [r, g, b, (f32::from(a) * (2.7 * cosine * cosine - 0.4).clamp(0.0, 1.0)).round() as u8]
        };
        Tint::PerVertex(vertices.positions.iter().zip(vertices.normals.iter()).enumerate().map(faded).collect())
    }

    fn texture(&self, stage: usize) -> Option<Arc<Texture>> {
        let m2 = self.model.pose.m2;
        m2.files.decode(&m2.textures[m2.texture_index(self.batch, stage)?])
    }

    fn stage(&mut self, stage: usize, texture: Arc<Texture>, uv_source: UvSource) -> TextureStage {
        let m2 = self.model.pose.m2;
        let definition = m2.texture_index(self.batch, stage).map(|index| &m2.document.textures[index]);
        self.rules.record_all(definition.map_or(&[], |definition| m2.appearance.rules_of(definition.texture_type)));
        let repeats = definition.map_or([true; 2], |definition| definition.repeats);
        let wrap = repeats.map(|repeats| {
            if self.rules.apply_if(&CLAMP_UNLESS_REPEATING, !repeats) { Wrap::Clamp } else { Wrap::Repeat }
        });
        TextureStage { texture, uvs: self.uvs(stage, uv_source), quad_warps: None, filter: self.filter, wrap }
    }

    fn uvs(&mut self, stage: usize, source: UvSource) -> Arc<[Vec2]> {
        let PlacedModel { pose, vertices, view_from_model, .. } = self.model;
        if self.rules.apply_if(&SPHERE_MAP, source == UvSource::SphereMap) {
            let uv_from_ray = |ray| 0.5 - sphere_map_offset(ray);
            return reflection_uvs(&vertices.positions, &vertices.normals, view_from_model, uv_from_ray);
        }
        let (set, transform) = match source {
            UvSource::Stored { set, transform } => (set, transform),
            UvSource::SphereMap => (0, stage),
        };
        let stored = &pose.m2.uv_sets[set];
        let document = &pose.m2.document;
        if let Some(&index) = document.lookups.texture_transforms.get(self.batch.transform_lookup + transform)
            && let Some(transform) = document.texture_transforms.get(usize::from(index))
            && self.rules.apply(&TEXTURE_TRANSFORM)
        {
            return transform_uvs(stored, transform, pose);
        }
        Arc::clone(stored)
    }
}

/// Applies a texture transform: a translation, and then a scale and a rotation about the texture's centre.
fn transform_uvs(uvs: &[Vec2], transform: &TransformTracks, M2Pose { clock, .. }: &M2Pose<'_>) -> Arc<[Vec2]> {
    const MAX_UV: Vec2 = Vec2::splat(1e9);
    let translation = transform.translation.vector(clock).unwrap_or_default().truncate();
    let scale = transform.scale.vector(clock).unwrap_or(Vec3::ONE).truncate();
    let quaternion = transform.rotation.rotation(clock, QuatFormat::Floats);
    let rotation = Vec2::from_angle(2.0 * libm::atan2f(quaternion.z, quaternion.w));
    uvs.iter().map(|&uv| (rotation.rotate((uv + translation - 0.5) * scale) + 0.5).clamp(-MAX_UV, MAX_UV)).collect()
}
