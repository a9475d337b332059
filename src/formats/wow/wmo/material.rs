//! A material's shader, as textures, their coordinates and a formula.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::building::Building;
use super::light::Profile;
use super::room::BatchMesh;
use super::root::Material;
use super::rules::*;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::formats::wow::blend::{MODERN_KEY, Mode, OLD_KEY};
use crate::scene::CombinerOp::{self, *};
use crate::scene::{
    AlphaClass, Combiner, CombinerProgram, Cull, Filter, RenderState, Rule, Shading, Texture, TextureStage, View,
    WarningKind, Wrap,
};

pub mod material_flag {
    pub const UNLIT: u32 = 0x1;
    pub const UNFOGGED: u32 = 0x2;
    pub const TWO_SIDED: u32 = 0x4;
    pub const GLOWS: u32 = 0x10;
    pub const WINDOW: u32 = 0x20;
    pub const CLAMP: [u32; 2] = [0x40, 0x80];
}

/// Where a texture after the first is read.
#[derive(Clone, Copy, PartialEq)]
enum Mapping {
    Set(usize),
    Reflection,
    MirrorBall,
    GroundPlan,
}

struct Shader {
    id: u32,
    mappings: &'static [Mapping],
    steps: &'static [CombinerOp],
}

const T0: CombinerOp = Texel(0);
const T1: CombinerOp = Texel(1);
const T2: CombinerOp = Texel(2);
const PLAIN_IDS: [u32; 3] = [0, 16, 21];
const OPAQUE_IDS: [u32; 3] = [1, 2, 4];
const WITHOUT_ALPHA: &[CombinerOp] = &[T0, MultiplyTint, Tint, WithAlpha];
const MODERN_COMPOSITE: &[CombinerOp] = &[T0, T1, Alpha(1), Mix, T0, Weight, Mix, T0, WithAlpha, MultiplyTint];

/// What comes after `Tinted` and is added is a glow or a reflection, which takes no light.
#[rustfmt::skip]
const MIXING_SHADERS: &[Shader] = {
    use Mapping::*;
    const fn shader(id: u32, mappings: &'static [Mapping], steps: &'static [CombinerOp]) -> Shader {
        Shader { id, mappings, steps }
    }
    &[
        shader(3, &[Reflection], &[T0, MultiplyTint, T1, Alpha(0), Multiply, Add, Tint, WithAlpha]),
        shader(5, &[Reflection], &[T0, MultiplyTint, T0, Alpha(0), Multiply, T1, Multiply, Add, Tint, WithAlpha]),
        shader(6, &[Set(1)], &[T1, T0, Weight, Mix, MultiplyTint]),
        shader(7, &[Set(1), Reflection], &[T1, T0, Weight, Mix, MultiplyTint,
            T1, T0, Weight, Mix, T1, T0, Weight, Mix, SplatAlpha, Multiply, T2, Multiply, Add, T0, MultiplyTint, WithAlpha]),
        shader(8, &[GroundPlan], &[T1, T0, Weight, Mix, T0, WithAlpha, MultiplyTint]),
        shader(9, &[Set(1)], &[T0, MultiplyTint, T1, Alpha(1), Multiply, Weight, Multiply, Add, T0, MultiplyTint, WithAlpha]),
        shader(11, &[MirrorBall, Set(1)], &[T0, T1, Multiply, Double, T2, Alpha(2), Weight, Multiply, Mix,
            T0, Alpha(0), Mix, T0, WithAlpha, MultiplyTint]),
        shader(12, &[MirrorBall, Set(1)], &[T0, MultiplyTint, T0, Alpha(0), Multiply, T1, Multiply, Add,
            T2, Alpha(2), Multiply, Weight, Multiply, Add, T0, MultiplyTint, WithAlpha]),
        shader(13, &[Set(1)], &[T1, T0, Weight, Mix, MultiplyTint, Tint, WithAlpha]),
        shader(15, &[Set(1)], &[T1, Alpha(1), OneMinus, Multiply, T0, Weight, Mix, MultiplyTint,
            T1, Alpha(1), Multiply, Weight, OneMinus, Multiply, Add, T0, MultiplyTint, WithAlpha]),
        shader(17, &[MirrorBall, Set(1)], &[T0, T1, Multiply, Double, T2, Alpha(2), Multiply, Weight, Multiply, Add,
            T0, Alpha(0), Mix, MultiplyTint, Tint, WithAlpha]),
        shader(18, &[Set(1), Set(2)], &[T0, T1, Alpha(1), Mix, T0, Weight, Mix, T2, Multiply, Double, T0, WithAlpha, MultiplyTint]),
        shader(19, &[Set(1)], &[T0, T0, T1, Multiply, Double, Weight, Mix, T0, WithAlpha, MultiplyTint]),
        shader(20, &[Set(1), Set(2)], &[T0, T1, Alpha(1), Mix, T0, Alpha(2), Mix, T2, Multiply, Double, T0, WithAlpha, MultiplyTint]),
    ]
};

fn shader(id: u32) -> Option<&'static Shader> {
    MIXING_SHADERS.iter().find(|shader| shader.id == id)
}

pub fn texture_count(id: u32) -> usize {
    1 + shader(id).map_or(0, |shader| shader.mappings.len())
}

/// Works out how one batch is drawn, and notes the rules that made a difference.
pub struct Coat<'a> {
    pub building: &'a Building,
    pub mesh: &'a BatchMesh,
    pub material: &'a Material,
    pub view: &'a View,
    pub filter: Filter,
    pub seconds: f32,
    pub rules: Vec<&'static Rule>,
}

impl Coat<'_> {
    pub fn obeys(&mut self, rule: &'static Rule, applies: bool) -> bool {
        let obeys = applies && self.building.context().rules.is_on(rule);
        if obeys && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        obeys
    }

    pub fn mode(&mut self) -> Mode {
        match Mode::of_building(self.material.blend) {
            mode if !mode.is_solid() && self.obeys(&BLEND_MODES, true) => mode,
            _ if !self.building.on(&ALPHA_KEY) => Mode::AlphaKey,
            mode if self.obeys(&ALPHA_KEY, mode == Mode::AlphaKey) => mode,
            _ => Mode::Opaque,
        }
    }

    pub fn state(&self, mode: Mode) -> RenderState {
        let is_old = self.building.profile() != Profile::Modern && self.building.on(&ALPHA_KEY);
        let is_two_sided = self.material.flags & material_flag::TWO_SIDED != 0 || !self.building.on(&FRONT_FACES);
        RenderState {
            cull: if is_two_sided { Cull::None } else { Cull::Clockwise },
            ..mode.state(if is_old { OLD_KEY } else { MODERN_KEY })
        }
    }

    fn texture(&self, number: usize) -> Option<Arc<Texture>> {
        self.building.files.texture(self.building.skins(self.mesh.batch.material)?[number].as_ref()?)
    }

    /// Without its tint. `mode` is the material's, and `reads_alpha` says whether this draw blends or tests.
    pub fn shading(&mut self, mode: Mode, reads_alpha: bool) -> Shading {
        const UNNAMED: [u8; 4] = [0, 255, 0, 255];
        let id = self.material.shader;
        let files = &self.building.files;
        let is_unnamed =
            self.material.textures[0].is_none() && self.mesh.batch.material < self.building.root.materials.len();
        let first = self
            .texture(0)
            .unwrap_or_else(|| if is_unnamed { Texture::flat(UNNAMED) } else { files.placeholder(mode) });
        let wrap = material_flag::CLAMP
            .map(|flag| if self.obeys(&CLAMP, self.material.flags & flag != 0) { Wrap::Clamp } else { Wrap::Repeat });
        let mut layers = vec![TextureStage { wrap, ..self.layer(0, first, Mapping::Set(0)) }];

        let own = shader(id).filter(|_| self.building.on(&SHADERS));
        let steps = match own.and_then(|shader| Some((shader, self.further_layers(shader)?))) {
            Some((shader, further)) => {
                self.obeys(&SHADERS, true);
                layers.extend(further);
                Some(if id == 6 && self.building.profile() == Profile::Modern {
                    MODERN_COMPOSITE
                } else {
                    shader.steps
                })
            }
            // On an opaque material, the texture's alpha is a gloss mask.
            None => {
                let ignores_alpha = mode == Mode::Opaque || OPAQUE_IDS.contains(&id) || matches!(id, 3 | 5 | 13 | 17);
                (ignores_alpha && reads_alpha && layers[0].texture.alpha() != AlphaClass::Opaque)
                    .then_some(WITHOUT_ALPHA)
            }
        };
        if shader(id).is_none() && !PLAIN_IDS.contains(&id) && !OPAQUE_IDS.contains(&id) {
            files
                .context
                .warnings
                .add(WarningKind::Fallback, format!("shader {id} is not known, so only its first texture was drawn"));
        }
        let combiner = steps.map_or(Combiner::Single, |steps| {
            Combiner::Program(CombinerProgram { ops: steps, weights: self.mesh.weights.clone() })
        });
        Shading { stages: layers, combiner, modulate_2x: true, ..Shading::default() }
    }

    /// `None` if the second texture is lacking, or the group has nothing to mix by.
    fn further_layers(&self, shader: &Shader) -> Option<Vec<TextureStage>> {
        if shader.id == 6 && (self.mesh.weights.is_none() || self.mesh.coordinate_sets.len() < 2) {
            return None;
        }
        // A third that is lacking changes nothing: 18 and 20 multiply by twice it, and the others add it.
        let neutral = || Texture::flat(if matches!(shader.id, 18 | 20) { [128, 128, 128, 0] } else { [0; 4] });
        let texture = |number: usize| self.texture(number).or_else(|| (number == 2).then(neutral));
        (1..)
            .zip(shader.mappings)
            .map(|(number, &mapping)| Some(self.layer(number, texture(number)?, mapping)))
            .collect()
    }

    fn layer(&self, number: usize, texture: Arc<Texture>, mapping: Mapping) -> TextureStage {
        let mesh = self.mesh;
        let view = &self.view.view_from_world;
        let mut coordinates = match mapping {
            Mapping::Set(set) => Arc::clone(mesh.coordinate_sets.get(set).unwrap_or(&mesh.coordinate_sets[0])),
            Mapping::Reflection => reflection_uvs(&mesh.shape.positions, &mesh.normals, view, Vec3::truncate),
            Mapping::MirrorBall => {
                reflection_uvs(&mesh.shape.positions, &mesh.normals, view, |ray| 0.5 - sphere_map_offset(ray))
            }
            Mapping::GroundPlan => mesh.shape.positions.iter().map(|point| point.truncate() * 0.24).collect(),
        };
        let shift = self.material.scroll.get(number).map_or(Vec2::ZERO, |speed| (*speed * self.seconds).fract());
        if shift != Vec2::ZERO {
            coordinates = coordinates.iter().map(|&own| own + shift).collect();
        }
        TextureStage { texture, uvs: coordinates, quad_warps: None, filter: self.filter, wrap: [Wrap::Repeat; 2] }
    }
}
