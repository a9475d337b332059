//! A batch's textures: where they lie, and how they combine.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::pose::Stance;
use super::rules::*;
use super::track::LAST_OLD_VERSION;
use super::view::Batch;
use crate::common::skinning::SkinnedVertices;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::formats::wow::blend::Mode;
use crate::scene::{Combiner, CombinerOp, CombinerProgram, Filter, Rule, Texture, TextureStage, WarningKind, Wrap};

/// The last version that keeps a batch's operations and coordinate sets in lists.
const WRATH: u32 = 264;

pub struct Stages<'a> {
    pub stance: &'a Stance<'a>,
    pub batch: &'a Batch,
    pub vertices: &'a SkinnedVertices,
    pub view_from_model: &'a Mat4,
    pub filter: Filter,
    /// Those that made a difference.
    pub rules: Vec<&'static Rule>,
}

impl Stages<'_> {
    pub fn obeys(&mut self, rule: &'static Rule, applies: bool) -> bool {
        let obeys = applies && self.stance.figure.files.context.rules.is_on(rule);
        if obeys && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        obeys
    }

    /// The layers, and their combiner. With `uses_alpha` false, no texture's alpha reaches the result.
    pub fn build(&mut self, mode: Mode, uses_alpha: bool) -> (Vec<TextureStage>, Combiner) {
        use CombinerOp::*;
        let files = &self.stance.figure.files;
        let first = self.layer(0, self.texture(0).unwrap_or_else(|| files.placeholder(mode)));
        let second = self
            .second_operation()
            .filter(|_| self.stance.on(&SECOND_TEXTURE))
            .and_then(|operation| Some((operation, self.texture(1)?)));
        let Some((operation, texture)) = second else {
            let plain =
                Combiner::Program(CombinerProgram { ops: &[Texel(0), MultiplyTint, Tint, WithAlpha], weights: None });
            return (vec![first], if uses_alpha { Combiner::Single } else { plain });
        };
        self.rules.push(&SECOND_TEXTURE);
        let steps: &[CombinerOp] = match (operation, uses_alpha) {
            (1, true) => &[Texel(0), MultiplyTint, Texel(1), Multiply],
            (4, true) => &[Texel(0), MultiplyTint, Texel(1), Multiply, Double],
            (3, true) => &[Texel(0), MultiplyTint, Texel(1), Add],
            (6, true) => &[Texel(0), MultiplyTint, Texel(1), Multiply, Double, Texel(0), MultiplyTint, WithAlpha],
            (7, true) => &[Texel(0), MultiplyTint, Texel(1), Add, Texel(0), MultiplyTint, WithAlpha],
            (_, true) => &[Texel(0), MultiplyTint, Texel(1), Multiply, Texel(0), MultiplyTint, WithAlpha],
            (4 | 6, false) => &[Texel(0), MultiplyTint, Texel(1), Multiply, Double, Tint, WithAlpha],
            (3 | 7, false) => &[Texel(0), MultiplyTint, Texel(1), Add, Tint, WithAlpha],
            (_, false) => &[Texel(0), MultiplyTint, Texel(1), Multiply, Tint, WithAlpha],
        };
        (vec![first, self.layer(1, texture)], Combiner::Program(CombinerProgram { ops: steps, weights: None }))
    }

    fn second_operation(&self) -> Option<u16> {
        const FROM_A_TABLE: u16 = 0x8000;
        let document = &self.stance.figure.document;
        let shader = self.batch.shader;
        match document.version {
            _ if self.batch.texture_count < 2 => None,
            ..=LAST_OLD_VERSION => None,
            _ if shader & FROM_A_TABLE != 0 => {
                let message = format!("shader {shader:#x} is not known, so only its first texture was drawn");
                self.stance.figure.files.context.warnings.add(WarningKind::Fallback, message);
                None
            }
            WRATH => document.lookups.combiners.get(usize::from(shader) + 1).copied(),
            _ => Some(shader & 7),
        }
    }

    pub fn slot(&self, stage: usize) -> Option<usize> {
        let document = &self.stance.figure.document;
        document
            .lookups
            .textures
            .get(self.batch.texture + stage)
            .map(|&slot| usize::from(slot))
            .filter(|&slot| slot < document.textures.len())
    }

    fn texture(&self, stage: usize) -> Option<Arc<Texture>> {
        self.stance.figure.files.texture(&self.stance.figure.skins[self.slot(stage)?])
    }

    fn layer(&mut self, stage: usize, texture: Arc<Texture>) -> TextureStage {
        let slot = self.slot(stage).map(|slot| &self.stance.figure.document.textures[slot]);
        self.obeys(&LIKELY_SKIN, slot.is_some_and(|slot| slot.kind != 0));
        let wrap = slot
            .map_or([true; 2], |slot| slot.repeats)
            .map(|repeats| if self.obeys(&WRAP, !repeats) { Wrap::Clamp } else { Wrap::Repeat });
        TextureStage { texture, uvs: self.coordinates(stage), quad_warps: None, filter: self.filter, wrap }
    }

    fn coordinates(&mut self, stage: usize) -> Arc<[Vec2]> {
        let figure = self.stance.figure;
        let clock = &self.stance.clock;
        let shader = self.batch.shader;
        let lookups = &figure.document.lookups;
        let set = match lookups.coordinate_sets.get(self.batch.coordinate_set + stage) {
            _ if clock.version > WRATH && shader < 0x8000 && shader & [0x80, 0x8][stage] != 0 => None,
            _ if clock.version > WRATH => Some(usize::from(stage == 1 && shader & 0x4000 != 0)),
            Some(&u16::MAX) => None,
            set => Some(set.map_or(0, |&set| usize::from(set == 1))),
        };
        if self.obeys(&SPHERE_MAP, set.is_none()) {
            return reflection_uvs(&self.vertices.positions, &self.vertices.normals, self.view_from_model, |ray| {
                0.5 - sphere_map_offset(ray)
            });
        }
        let stored = &figure.coordinates[set.unwrap_or(0)];
        let motion = lookups
            .motions
            .get(self.batch.motion + stage)
            .and_then(|&index| figure.document.texture_motions.get(usize::from(index)));
        let Some([translation, rotation, scale]) = motion.filter(|_| self.obeys(&TEXTURE_MOTION, true)) else {
            return Arc::clone(stored);
        };
        let shift = translation.vector(clock).unwrap_or_default().truncate();
        let scale = scale.vector(clock).unwrap_or(Vec3::ONE).truncate();
        let rotation = rotation.rotation(clock, false);
        let turn = Vec2::from_angle(2.0 * libm::atan2f(rotation.z, rotation.w));
        stored
            .iter()
            .map(|&uv| (turn.rotate((uv + shift - 0.5) * scale) + 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)))
            .collect()
    }
}
