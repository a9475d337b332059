//! Turns the quads of an emitter into draws.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::emitter::{EmitterFlags, ParticleEmitter};
use super::{Effect, QuadDetails, Source};
use crate::common::rule_log::RuleLog;
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::formula::t;
use crate::formats::wow::m2::document::MaterialFlags;
use crate::formats::wow::m2::draw::Placement;
use crate::formats::wow::m2::pose::M2Pose;
use crate::formats::wow::m2::rules::{PARTICLE_LIGHT, PARTICLE_TEXTURES};
use crate::scene::{
    AlphaTest, Depth, Draw, DrawList, DrawOptions, Filter, Mesh, PassFlags, RenderState, Rgba, Shading, Texture,
    TextureStage, Tint, Wrap, rgba, unit_rgb,
};

/// The draws of one effect, which are sorted together.
pub struct EffectDraws {
    pub draws: Vec<Draw>,
    /// The place of the emitter in model space.
    pub origin: Vec3,
    pub priority: i16,
    pub is_blended: bool,
}

/// Builds the draws of one effect of a placed model.
struct Builder<'a> {
    pose: &'a M2Pose<'a>,
    placement: &'a Placement<'a>,
    view_from_model: &'a Mat4,
    options: &'a DrawOptions,
    source: Source,
    mesh: usize,
    positions: Arc<[Vec3]>,
    uvs: Arc<[Vec2]>,
    rules: RuleLog<'a>,
}

/// What differs between the draws of particles and those of ribbons.
struct Pass {
    texture: usize,
    blend_mode: BlendMode,
    colours: Arc<[Rgba]>,
    is_fogged: bool,
    depth: Depth,
}

impl EffectDraws {
    /// Adds an effect's mesh to the list, and returns its draws.
    pub fn new(
        effect: Effect,
        pose: &M2Pose<'_>,
        placement: &Placement<'_>,
        view_from_model: &Mat4,
        options: &DrawOptions,
        list: &mut DrawList,
    ) -> Self {
        let Effect { source, quads, details, origin, blend_mode, rules: applied } = effect;
        let mut rules = RuleLog::new(pose.m2.switches());
        rules.record_all(placement.rules);
        rules.record_all(&applied);
        let positions = Arc::<[Vec3]>::from(quads.positions);
        let mesh = list.add_mesh(Mesh {
            world_from_mesh: placement.world_from_model,
            positions: Arc::clone(&positions),
            triangles: quads.triangles.into(),
            ..Mesh::default()
        });
        let uvs = quads.uvs.into();
        let mut builder = Builder { pose, placement, view_from_model, options, source, mesh, positions, uvs, rules };
        let document = &pose.m2.document;
        let (draws, priority) = match source {
            Source::Particles(index) => {
                let emitter = &document.particle_emitters[index];
                (builder.particle_draws(emitter, quads.colours, &details), emitter.priority)
            }
            Source::Ribbon(index) => {
                (builder.ribbon_draws(index, quads.colours.into()), document.ribbon_emitters[index].priority)
            }
        };
        Self { draws, origin, priority, is_blended: blend_mode.is_blended() }
    }
}

impl Builder<'_> {
    fn texture(&self, index: usize) -> Option<Arc<Texture>> {
        self.pose.m2.files.decode(self.pose.m2.textures.get(index)?)
    }

    fn stage(&self, texture: Arc<Texture>, uvs: Arc<[Vec2]>, blend_mode: BlendMode) -> TextureStage {
        let filter: Filter = self.options.filter.unwrap_or(blend_mode.default_filter());
        TextureStage { texture, uvs, quad_warps: None, filter, wrap: [Wrap::Repeat; 2] }
    }

    /// Returns a draw of all the quads.
    fn draw(&self, Pass { texture: index, blend_mode, colours, is_fogged, depth }: Pass) -> Draw {
        let m2 = self.pose.m2;
        // A missing texture becomes a soft spot, whose shape is in its alpha.
        let (texture, mode) = match self.texture(index) {
            Some(texture) => (texture, blend_mode),
            None if blend_mode.is_additive() => (m2.files.textures.placeholder(BlendMode::Add), BlendMode::Add),
            None => (m2.files.textures.placeholder(BlendMode::Add), BlendMode::Alpha),
        };
        let fog = self.placement.fog.filter(|_| is_fogged);
        let mut draw = Draw {
            mesh: self.mesh,
            triangles: 0..self.positions.len() / 2,
            state: RenderState { depth, ..mode.render_state(m2.document.alpha_key()) },
            shading: Shading {
                stages: vec![self.stage(texture, Arc::clone(&self.uvs), mode)],
                tint: Tint::PerVertex(colours),
                fog: fog.map(|fog| fog.for_vertices(&self.positions, self.view_from_model, mode)),
                ..Shading::default()
            },
            pass_flags: PassFlags { team: false, glow: mode.is_additive(), emissive: true },
            ..Draw::default()
        };
        if self.options.needs_provenance() {
            let part = format!("{}{}", self.placement.part_prefix, self.source.label());
            let name = m2.textures.get(index).map_or("no texture", |texture| texture.reference.name());
            let material = format!("{name}, blend mode {}", blend_mode.name());
            draw.provenance = Arc::new(self.rules.clone().into_provenance(part, material, None));
        }
        draw
    }

    fn ribbon_draws(&self, index: usize, colours: Arc<[Rgba]>) -> Vec<Draw> {
        let passes = self.pose.m2.document.ribbon_emitters[index].passes.iter().map(|pass| {
            let material = self.pose.material(pass.material);
            Pass {
                texture: pass.texture,
                blend_mode: BlendMode::from_m2(material.blend_mode),
                colours: Arc::clone(&colours),
                is_fogged: !material.flags.contains(MaterialFlags::UNFOGGED),
                depth: material.flags.depth(),
            }
        });
        passes.map(|pass| self.draw(pass)).collect()
    }

    /// Returns one draw for each run of particles that have the same alpha cutoff.
    fn particle_draws(
        &mut self,
        emitter: &ParticleEmitter,
        mut colours: Vec<Rgba>,
        details: &[QuadDetails],
    ) -> Vec<Draw> {
        let blend_mode = emitter.blend_mode;
        let is_modulating = matches!(blend_mode, BlendMode::Modulate | BlendMode::Modulate2x);
        if let Some(light) = self.placement.light
            && self.rules.apply_if(&PARTICLE_LIGHT, !emitter.flags.contains(EmitterFlags::UNLIT) && !is_modulating)
        {
            let irradiance = (light.ambient + light.diffuse / 2.0).min(Vec3::ONE);
            for colour in &mut colours {
                *colour = rgba(unit_rgb(*colour) * irradiance, f32::from(colour[3]) / 255.0);
            }
        }
        let has_three_textures = self.rules.apply_if(&PARTICLE_TEXTURES, emitter.textures.len() > 1);
        let mut draw = self.draw(Pass {
            texture: emitter.textures[0],
            blend_mode,
            colours: colours.into(),
            is_fogged: !emitter.flags.contains(EmitterFlags::UNFOGGED),
            depth: if blend_mode.is_blended() { Depth::Test } else { Depth::TestAndWrite },
        });
        if has_three_textures {
            self.add_scrolling_textures(&mut draw.shading, emitter, details);
        }

        let mut end = 0;
        let draw_run = |run: &[QuadDetails]| {
            let triangles = end..end + 2 * run.len();
            end = triangles.end;
            let alpha_test = AlphaTest::at_least(draw.state.alpha_test.min.max(run[0].min_alpha));
            Draw { triangles, state: RenderState { alpha_test, ..draw.state }, ..draw.clone() }
        };
        details.chunk_by(|a, b| a.min_alpha == b.min_alpha).map(draw_run).collect()
    }

    /// Adds the second and third textures, which ignore the cells of the first.
    fn add_scrolling_textures(&self, shading: &mut Shading, emitter: &ParticleEmitter, details: &[QuadDetails]) {
        const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        for (layer, &index) in emitter.textures[1..].iter().enumerate() {
            let corners =
                |quad: &QuadDetails| CORNERS.map(|corner| corner * emitter.scroll_scales[layer] + quad.scroll[layer]);
            let texture = self.texture(index).unwrap_or_else(Texture::white);
            shading.stages.push(self.stage(texture, details.iter().flat_map(corners).collect(), emitter.blend_mode));
        }
        let of_two = || t(0).lit() * t(1);
        let of_three = of_two() * t(2);
        let third_tints = emitter.flags.contains(EmitterFlags::THIRD_TEXTURE_TINTS);
        shading.combiner = if third_tints { of_three } else { of_two().with_alpha_of(of_three) }.into_combiner();
    }
}
