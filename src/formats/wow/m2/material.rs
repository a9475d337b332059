//! Turns a batch into render state, texture stages and a combiner.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::WRATH;
use super::document::MaterialFlags;
use super::pose::{BatchTint, M2Pose};
use super::rules::*;
use super::skin_profile::Batch;
use super::track::{QuatFormat, TransformTracks};
use crate::common::rule_log::RuleLog;
use crate::common::skinning::SkinnedVertices;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::formats::wow::blend::{BlendMode, MODERN_ALPHA_KEY, WRATH_ALPHA_KEY};
use crate::formats::wow::fog::FogParams;
use crate::scene::{
    Combiner, CombinerOp, CombinerProgram, Cull, Depth, Draw, Filter, PassFlags, RenderState, Rgba, Shading, Texture,
    TextureStage, Tint, WarningKind, Wrap, rgba, unit_rgb,
};

/// An opaque batch whose alpha is below this is blended instead.
const OPAQUE_ALPHA: f32 = 0.99999;

// The bits of a batch's shader id, in files newer than Wrath of the Lich King (M2 version 264).
/// If set, the other bits are an index into a table of shaders that is built into the game, and is not in the file.
/// This is the only one of these bits that version 264 has too.
const SHADER_FROM_TABLE: u16 = 0x8000;
/// If set, the second stage uses the second UV set.
const SHADER_SECOND_UV_SET: u16 = 0x4000;
/// For each stage, the bit that makes it a sphere map.
const SHADER_SPHERE_MAP: [u16; 2] = [0x80, 0x8];
/// The bits that hold the operation that combines the second texture with the first.
const SHADER_SECOND_OPERATION: u16 = 0x7;

/// The entry of the UV set lookup that asks for a sphere map, up to version 264.
const UV_SET_SPHERE_MAP: u16 = u16::MAX;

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
        let mut flags = pose.material(self.batch).flags;
        if !self.rules.apply_if(&MATERIAL_FLAGS, !flags.is_empty()) {
            flags = MaterialFlags::empty();
        }
        self.rules.record_if(&BLEND_MODES, self.material_mode.is_blended());
        self.rules.record_if(&BATCH_COLOUR, self.tint != BatchTint::WHITE);
        self.rules.record_if(&ANIMATE_BONES, pose.is_animated);
        self.rules.record_if(&BILLBOARDS, pose.has_billboards);

        let mode = self.blend_mode();
        let mut shading = Shading { tint: self.vertex_tint(flags), ..self.textures() };
        if !flags.contains(MaterialFlags::UNFOGGED) {
            shading.fog = fog.map(|fog| fog.for_vertices(&vertices.positions, view_from_model, mode));
        }
        let pass_flags =
            PassFlags { team: false, glow: mode.is_additive(), emissive: flags.contains(MaterialFlags::UNLIT) };
        Draw { state: self.render_state(flags), shading, pass_flags, ..geometry }
    }

    fn render_state(&self, flags: MaterialFlags) -> RenderState {
        let unfaded_alpha_key = if self.model.pose.clock.version > WRATH { MODERN_ALPHA_KEY } else { WRATH_ALPHA_KEY };
        let alpha_key = (f32::from(unfaded_alpha_key) * self.tint.alpha) as u8;
        // The alpha test comes from the material's mode, even while a fading batch is drawn with another. In an M2,
        // `AddWithoutAlpha` has the same alpha test as `Add`, whereas in a WMO it has none.
        let tested_mode =
            if self.material_mode == BlendMode::AddWithoutAlpha { BlendMode::Add } else { self.material_mode };
        let alpha_test = tested_mode.render_state(alpha_key).alpha_test;
        let depth = if flags.contains(MaterialFlags::NO_DEPTH_TEST) {
            Depth::Off
        } else if flags.contains(MaterialFlags::NO_DEPTH_WRITE) {
            Depth::Test
        } else {
            Depth::TestAndWrite
        };
        let cull = if flags.contains(MaterialFlags::TWO_SIDED) { Cull::None } else { Cull::Clockwise };
        RenderState { cull, depth, alpha_test, ..self.blend_mode().render_state(alpha_key) }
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
    fn textures(&mut self) -> Shading {
        use CombinerOp::*;
        // An opaque material must ignore its textures' alpha, but dropping the alpha takes a slower combiner. Alpha has
        // no effect without blending, so it is dropped only while the batch fades and is therefore blended.
        let keeps_alpha = self.material_mode != BlendMode::Opaque || self.blend_mode() == BlendMode::Opaque;
        let program = |ops| Combiner::Program(CombinerProgram { ops, weights: None });

        let placeholder = || self.model.pose.m2.files.textures.placeholder(self.material_mode);
        let first = self.texture(0).unwrap_or_else(placeholder);
        let mut stages = vec![self.stage(0, first)];
        let combiner = if let Some(operation) = self.second_operation()
            && self.rules.is_on(&SECOND_TEXTURE)
            && let Some(second) = self.texture(1)
        {
            self.rules.record(&SECOND_TEXTURE);
            stages.push(self.stage(1, second));
            program(two_texture_ops(operation, keeps_alpha))
        } else if keeps_alpha {
            Combiner::Single
        } else {
            program(&[Texel(0), MultiplyTint, Tint, WithAlpha])
        };
        Shading { stages, combiner, ..Shading::default() }
    }

    /// Returns the number of the operation that combines the second texture, or `None` if only one is to be drawn.
    fn second_operation(&self) -> Option<u16> {
        let m2 = self.model.pose.m2;
        let version = m2.document.version;
        let shader = self.batch.shader;
        if self.batch.texture_count < 2 || version < WRATH {
            None
        } else if shader & SHADER_FROM_TABLE != 0 {
            let message = format!("shader {shader:#x} is not known, so only its first texture was drawn");
            m2.files.context.warnings.add(WarningKind::Fallback, message);
            None
        } else if version == WRATH {
            // The shader id is the index of the batch's first entry in the combiner list. The batch has one entry per
            // stage.
            const SECOND_STAGE: usize = 1;
            m2.document.lookups.combiners.get(usize::from(shader) + SECOND_STAGE).copied()
        } else {
            Some(shader & SHADER_SECOND_OPERATION)
        }
    }

    fn texture(&self, stage: usize) -> Option<Arc<Texture>> {
        let m2 = self.model.pose.m2;
        m2.files.decode(&m2.textures[m2.texture_index(self.batch, stage)?])
    }

    fn stage(&mut self, stage: usize, texture: Arc<Texture>) -> TextureStage {
        let m2 = self.model.pose.m2;
        let definition = m2.texture_index(self.batch, stage).map(|index| &m2.document.textures[index]);
        self.rules.record_if(&SKIN_BY_FILE_NAME, definition.is_some_and(|definition| definition.is_replaceable()));
        let repeats = definition.map_or([true; 2], |definition| definition.repeats);
        let wrap = repeats.map(|repeats| {
            if self.rules.apply_if(&CLAMP_UNLESS_REPEATING, !repeats) { Wrap::Clamp } else { Wrap::Repeat }
        });
        TextureStage { texture, uvs: self.uvs(stage), quad_warps: None, filter: self.filter, wrap }
    }

    /// Returns the index of a stage's UV set, or `None` if it is a sphere map.
    fn uv_set(&self, stage: usize) -> Option<usize> {
        let document = &self.model.pose.m2.document;
        let shader = self.batch.shader;
        if document.version > WRATH {
            let is_sphere_map = shader & SHADER_FROM_TABLE == 0 && shader & SHADER_SPHERE_MAP[stage] != 0;
            let uses_second_set = stage == 1 && shader & SHADER_SECOND_UV_SET != 0;
            return match (is_sphere_map, uses_second_set) {
                (true, _) => None,
                (false, true) => Some(1),
                (false, false) => Some(0),
            };
        }
        match document.lookups.uv_sets.get(self.batch.uv_set_lookup + stage) {
            Some(&UV_SET_SPHERE_MAP) => None,
            Some(1) => Some(1),
            _ => Some(0),
        }
    }

    fn uvs(&mut self, stage: usize) -> Arc<[Vec2]> {
        let PlacedModel { pose, vertices, view_from_model, .. } = self.model;
        let set = self.uv_set(stage);
        if self.rules.apply_if(&SPHERE_MAP, set.is_none()) {
            let uv_from_ray = |ray| 0.5 - sphere_map_offset(ray);
            return reflection_uvs(&vertices.positions, &vertices.normals, view_from_model, uv_from_ray);
        }
        let stored = &pose.m2.uv_sets[set.unwrap_or(0)];
        let document = &pose.m2.document;
        if let Some(&index) = document.lookups.texture_transforms.get(self.batch.transform_lookup + stage)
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

/// Returns the program for a second texture's operation. Unless it `keeps_alpha`, the result has the tint's alpha.
fn two_texture_ops(operation: u16, keeps_alpha: bool) -> &'static [CombinerOp] {
    use CombinerOp::*;
    const MOD: u16 = 1;
    const ADD: u16 = 3;
    const MOD_2X: u16 = 4;
    const MOD_2X_NO_ALPHA: u16 = 6;
    const ADD_NO_ALPHA: u16 = 7;
    const T0: CombinerOp = Texel(0);
    const T1: CombinerOp = Texel(1);
    if keeps_alpha {
        match operation {
            MOD => &[T0, MultiplyTint, T1, Multiply],
            MOD_2X => &[T0, MultiplyTint, T1, Multiply, Double],
            ADD => &[T0, MultiplyTint, T1, Add],
            MOD_2X_NO_ALPHA => &[T0, MultiplyTint, T1, Multiply, Double, T0, MultiplyTint, WithAlpha],
            ADD_NO_ALPHA => &[T0, MultiplyTint, T1, Add, T0, MultiplyTint, WithAlpha],
            _ => &[T0, MultiplyTint, T1, Multiply, T0, MultiplyTint, WithAlpha],
        }
    } else {
        match operation {
            MOD_2X | MOD_2X_NO_ALPHA => &[T0, MultiplyTint, T1, Multiply, Double, Tint, WithAlpha],
            ADD | ADD_NO_ALPHA => &[T0, MultiplyTint, T1, Add, Tint, WithAlpha],
            _ => &[T0, MultiplyTint, T1, Multiply, Tint, WithAlpha],
        }
    }
}
