//! A layer as render state and textures.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::document::layer_flag::{self, NO_DEPTH_SET, NO_DEPTH_TEST, TWO_SIDED};
use super::document::{self, Emitter, FilterMode};
use super::model::Figure;
use super::rules::*;
use super::textures::Skin;
use super::track::{Clock, Track};
use crate::common::skinning::SkinnedVertices;
use crate::common::sphere_map::{reflection_uvs, sphere_map_offset};
use crate::scene::{
    AlphaTest, AlphaWrite, Blend, BlendFactor, Cull, Depth, DrawOptions, Filter, RenderState, Rule, Texture,
    TextureStage, View, Wrap,
};

/// Decides how things are drawn at one moment, noting the rules that have a say.
pub struct MaterialBuilder<'a> {
    pub figure: &'a Figure,
    pub clock: &'a Clock<'a>,
    pub look: &'a DrawOptions,
    pub rules: Vec<&'static Rule>,
}

pub fn emitter_skin<'f>(figure: &'f Figure, emitter: &Emitter) -> Option<&'f Skin> {
    match emitter.replaceable {
        id @ (1 | 2) => figure.skins.replaceable.get(id as usize - 1),
        _ => figure.skins.of_bitmaps.get(emitter.bitmap),
    }
}

impl<'a> MaterialBuilder<'a> {
    pub fn obeys(&mut self, rule: &'static Rule, applies: bool) -> bool {
        let obeys = applies && self.figure.switches.is_on(rule);
        if obeys && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        obeys
    }

    pub fn state(&mut self, mode: FilterMode, flags: u32) -> RenderState {
        let multiply = [BlendFactor::Zero, BlendFactor::SourceColour];
        let double = [BlendFactor::DestinationColour, BlendFactor::SourceColour];
        let is_special = !matches!(mode, FilterMode::None | FilterMode::Blend);
        let mode = if self.obeys(&FILTER_MODES, is_special) || self.figure.switches.is_on(&FILTER_MODES) {
            mode
        } else {
            FilterMode::Blend
        };
        let cut = if self.obeys(&ALPHA_TEST, matches!(mode, FilterMode::Transparent | FilterMode::AlphaKey)) {
            192
        } else {
            128
        };
        let factors = |[source, destination]: [BlendFactor; 2]| Blend { source, destination };
        let (blend, coverage, least) = match mode {
            FilterMode::None => (Blend::REPLACE, AlphaWrite::Opaque, 0),
            FilterMode::Transparent => (Blend::REPLACE, AlphaWrite::Opaque, cut),
            FilterMode::Blend => (Blend::OVER, AlphaWrite::Over, 0),
            FilterMode::AlphaKey => (Blend::OVER, AlphaWrite::Over, cut),
            FilterMode::Additive | FilterMode::AddAlpha => (Blend::ADD, AlphaWrite::Keep, 0),
            FilterMode::Modulate => (factors(multiply), AlphaWrite::Keep, 6),
            FilterMode::Modulate2x => (factors(double), AlphaWrite::Keep, 6),
        };
        let depth = match () {
            () if self.obeys(&DEPTH_FLAGS, flags & NO_DEPTH_TEST != 0) => Depth::Off,
            () if mode >= FilterMode::Blend || self.obeys(&DEPTH_FLAGS, flags & NO_DEPTH_SET != 0) => Depth::Test,
            () => Depth::TestAndWrite,
        };
        let cull = if flags & TWO_SIDED == 0 && self.figure.switches.is_on(&FRONT_FACES) {
            Cull::Clockwise
        } else {
            Cull::None
        };
        RenderState { cull, depth, alpha_test: AlphaTest::at_least(least), blend, alpha_write: coverage }
    }

    pub fn skin(&mut self, id: Option<&Track>) -> Option<&'a Skin> {
        let id = id?;
        let keyed =
            if self.obeys(&TEXTURE_ANIMATION, id.is_keyed()) { id.stepped(self.clock) } else { id.values().next() };
        self.figure.skins.of_bitmaps.get(keyed.unwrap_or(id.fixed.x) as i64 as usize)
    }

    pub fn sampler(&mut self, skin: Option<&Skin>, texture: Arc<Texture>, coordinates: Arc<[Vec2]>) -> TextureStage {
        let repeats = skin.map_or([false; 2], |skin| skin.wrap);
        let reaches_outside =
            || coordinates.iter().any(|uv| (0..2).any(|axis| !repeats[axis] && !(-0.02..=1.02).contains(&uv[axis])));
        self.obeys(&CLAMPED_TEXTURES, self.look.explain && reaches_outside());
        let wrap = repeats.map(|repeats| {
            if repeats || !self.figure.switches.is_on(&CLAMPED_TEXTURES) { Wrap::Repeat } else { Wrap::Clamp }
        });
        TextureStage {
            texture,
            uvs: coordinates,
            quad_warps: None,
            filter: self.look.filter.unwrap_or(Filter::Trilinear),
            wrap,
        }
    }

    /// The skin's texture, or a stand-in that suits the mode.
    pub fn textured(
        &mut self,
        skin: Option<&Skin>,
        mode: FilterMode,
        is_card: bool,
        coordinates: Arc<[Vec2]>,
    ) -> TextureStage {
        let texture = self.figure.skins.texture(skin, mode, is_card, &mut self.rules);
        self.sampler(skin, texture, coordinates)
    }

    pub fn sphere_mapped(
        &mut self,
        layer: &document::Layer,
        vertices: &SkinnedVertices,
        view: &View,
    ) -> Option<Arc<[Vec2]>> {
        let place = |ray| sphere_map_offset(ray) * Vec2::new(1.0, -1.0) + 0.5;
        self.obeys(&SPHERE_MAP, layer.flags & layer_flag::SPHERE_MAP != 0)
            .then(|| reflection_uvs(&vertices.positions, &vertices.normals, &view.view_from_world, place))
    }

    /// Moved, and then turned and scaled about the texture's centre.
    pub fn animated(&mut self, layer: &document::Layer, coordinates: Arc<[Vec2]>) -> Arc<[Vec2]> {
        let own = layer.texture_animation.and_then(|index| self.figure.document.texture_animations.get(index));
        let Some(own) = own.filter(|_| self.obeys(&TEXTURE_ANIMATION, true)) else { return coordinates };
        let shift = own.translation.keyed(self.clock).unwrap_or_default().truncate();
        let scale = own.scale.keyed(self.clock).unwrap_or(Vec3::ONE).truncate();
        let rotation = own.rotation.rotation(self.clock);
        let turn = Vec2::from_angle(2.0 * libm::atan2f(rotation.z, rotation.w));
        coordinates
            .iter()
            .map(|&uv| (turn.rotate(uv + shift - 0.5) * scale + 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)))
            .collect()
    }
}
