//! A model at one moment: its nodes, its skinned geosets, and what of it a camera should frame.

use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};

use super::document::{FilterMode, Layer};
use super::draw;
use super::effects::{self, Cards};
use super::model::Figure;
use super::particles::Births;
use super::rules::*;
use super::skeleton::{Facing, Placed};
use super::track::Clock;
use crate::common::skinning::SkinnedVertices;
use crate::scene::{Bounds, Camera, CameraMotion, Clip, DrawList, DrawOptions, Pose, Result, Rule, View, Viewpoint};

/// More triangles than this are no mere prop of an effect.
const SURELY_A_BODY: usize = 256;

/// A layer or geoset with no more alpha than this is not drawn.
pub const INVISIBLE: f32 = 0.01;

/// One clip of a model, with what all its poses share.
#[derive(Clone)]
pub struct Playing<'m> {
    pub figure: &'m Figure,
    window: [f64; 2],
    pub looping: bool,
    /// For each node.
    pub births: Arc<[OnceLock<Births>]>,
}

impl<'m> Playing<'m> {
    pub fn new(figure: &'m Figure, clip: Option<usize>) -> Self {
        // At rest, the window holds no key at all.
        let (window, looping) = clip
            .map(|clip| &figure.document.sequences[clip])
            .map_or(([f64::MIN; 2], true), |own| (own.window, own.looping));
        Self { figure, window, looping, births: figure.document.nodes.iter().map(|_| OnceLock::new()).collect() }
    }

    /// In milliseconds.
    pub fn length(&self) -> f64 {
        (self.window[1] - self.window[0]).max(0.0)
    }

    /// `time` is in milliseconds from the start, and in a loop may lie before it.
    pub fn clock(&self, time: f64) -> Clock<'m> {
        let figure = self.figure;
        let local = Clip::time_within(self.length(), self.looping, time);
        Clock {
            window: if figure.switches.is_on(&SEQUENCE_KEYS) { self.window } else { [-1e9, 1e9] },
            frame: self.window[0] + local,
            global: time,
            global_sequences: if figure.switches.is_on(&GLOBAL_SEQUENCES) {
                &figure.document.global_sequences
            } else {
                &[]
            },
        }
    }
}

pub struct Stance<'m> {
    pub playing: Playing<'m>,
    /// In milliseconds from the clip's start.
    pub time: f64,
    pub clock: Clock<'m>,
    /// With billboards facing the front.
    placed: OnceLock<Vec<Placed>>,
    skinned: Vec<OnceLock<SkinnedVertices>>,
    is_solid: OnceLock<bool>,
    subject: OnceLock<Vec<Vec3>>,
}

impl<'m> Stance<'m> {
    pub fn new(playing: Playing<'m>, seconds: f64) -> Self {
        // Whole milliseconds that were given in seconds must land on their keys.
        let time = (seconds * 1e9).round() / 1e6;
        let skinned = playing.figure.meshes.iter().map(|_| OnceLock::new()).collect();
        Self {
            clock: playing.clock(time),
            playing,
            time,
            placed: OnceLock::new(),
            skinned,
            is_solid: OnceLock::new(),
            subject: OnceLock::new(),
        }
    }

    pub fn place(&self, facing: Facing) -> Vec<Placed> {
        self.playing.figure.skeleton.place_all(&self.playing.figure.document.nodes, &self.clock, facing)
    }

    /// Skinned once, for the fit and for every view, unless the geoset is a billboard.
    pub fn skinned(&self, geoset: usize) -> &SkinnedVertices {
        let figure = self.playing.figure;
        let placed = || self.placed.get_or_init(|| self.place(Facing::FRONT));
        self.skinned[geoset].get_or_init(|| figure.meshes[geoset].skin(&figure.document.geosets[geoset], placed()))
    }

    /// The geoset's tint and alpha, or the rule that hides it.
    pub fn tint(&self, geoset: usize) -> Result<(Vec3, f32), &'static Rule> {
        let Figure { document, meshes, switches, .. } = self.playing.figure;
        if document.geosets[geoset].level_of_detail > 0 && switches.is_on(&FINEST_DETAIL) {
            return Err(&FINEST_DETAIL);
        }
        let Some(animation) = meshes[geoset].animation.filter(|_| switches.is_on(&GEOSET_ANIMATION)) else {
            return Ok((Vec3::ONE, 1.0));
        };
        let animation = &document.geoset_animations[animation];
        let colour = animation.colour.as_ref().map_or(Vec3::ONE, |colour| colour.vector(&self.clock));
        let alpha = animation.alpha.alpha(&self.clock);
        if alpha > INVISIBLE { Ok((colour, alpha)) } else { Err(&GEOSET_ANIMATION) }
    }

    /// The geosets that show, each with its layers that do and its alpha.
    fn showing(&self) -> impl Iterator<Item = (usize, Vec<&'m Layer>, f32)> {
        let document = &self.playing.figure.document;
        document.geosets.iter().enumerate().filter_map(|(number, geoset)| {
            let alpha = self.tint(number).ok()?.1;
            let layers = document.materials.get(geoset.material)?.layers.iter();
            let layers: Vec<_> = layers.filter(|layer| layer.alpha.alpha(&self.clock) > INVISIBLE).collect();
            let strongest = layers.iter().map(|layer| layer.alpha.alpha(&self.clock)).reduce(f32::max)?;
            Some((number, layers, alpha * strongest))
        })
    }

    fn points(&self, geoset: usize) -> impl Iterator<Item = Vec3> {
        let positions = &self.skinned(geoset).positions;
        self.playing.figure.meshes[geoset].used.iter().map(|&index| positions[index as usize])
    }

    fn triangles(&self, geoset: usize) -> usize {
        self.playing.figure.meshes[geoset].triangles.len()
    }

    fn size(&self, geosets: &[usize]) -> f32 {
        Bounds::around(geosets.iter().flat_map(|&geoset| self.points(geoset))).map_or(0.0, Bounds::diagonal)
    }

    fn portrait(&self) -> Option<Camera> {
        let own = self.playing.figure.document.cameras.first()?;
        let eye = own.eye + own.eye_moves.vector(&self.clock);
        let target = own.target + own.target_moves.vector(&self.clock);
        let up = Quat::from_axis_angle((target - eye).try_normalize()?, own.roll.number(&self.clock)) * Vec3::Z;
        let near = own.near.max(eye.distance(target) / 1024.0);
        // The game's portraits are three quarters as high as the camera says.
        Some(Camera {
            eye,
            target,
            up,
            field_of_view: (0.75 * own.field_of_view.to_degrees()).clamp(1.0, 170.0),
            near,
            far: own.far.max(2.0 * near),
            motion: CameraMotion::Orbit,
        })
    }

    /// Glows are huge, and so are the lone quads that serve as shadows, auras and a portrait's backdrop.
    fn solid_geosets(&self) -> Vec<usize> {
        let is_card = |geoset: usize| self.triangles(geoset) <= effects::CARD_TRIANGLES;
        let is_solid = |geoset: usize, layer: &Layer| {
            layer.mode < FilterMode::Blend || layer.mode == FilterMode::Blend && !is_card(geoset)
        };
        let solid = self.showing().filter(|(geoset, layers, _)| layers.iter().any(|layer| is_solid(*geoset, layer)));
        let (cards, mut bodies): (Vec<_>, Vec<_>) =
            solid.map(|(geoset, ..)| geoset).partition(|&geoset| is_card(geoset));
        let body = self.size(&bodies);
        bodies.extend(cards.into_iter().filter(|&card| body == 0.0 || self.size(&[card]) < body));
        bodies
    }

    /// A speck of a few triangles is only there to give an effect something to hang on. The more
    /// triangles it has, the larger the effect around it may be.
    pub fn has_solid_subject(&self) -> bool {
        *self.is_solid.get_or_init(|| {
            let solid = self.solid_geosets();
            let size = self.size(&solid);
            let triangles = solid.iter().map(|&geoset| self.triangles(geoset)).sum::<usize>();
            let whole = || Bounds::around(self.everything()).map_or(0.0, Bounds::diagonal);
            size > 0.0 && (triangles > SURELY_A_BODY || (triangles as f32 / 8.0).max(2.0) * size > whole())
        })
    }

    fn effects(&self) -> Vec<Cards> {
        effects::all(self, Facing::FRONT)
    }

    fn mesh_points(&self) -> impl Iterator<Item = Vec3> {
        self.showing().flat_map(|(geoset, ..)| self.points(geoset))
    }

    fn everything(&self) -> Vec<Vec3> {
        self.mesh_points().chain(self.effects().iter().flat_map(Cards::noticeable_points)).collect()
    }

    /// How much there is to see: area times alpha.
    pub fn amount(&self) -> f32 {
        let area = |geoset: usize| {
            effects::area(&self.skinned(geoset).positions, &self.playing.figure.meshes[geoset].triangles, |_| 1.0)
        };
        self.showing()
            .map(|(geoset, _, alpha)| area(geoset) * alpha.min(1.0))
            .chain(self.effects().iter().map(Cards::amount))
            .sum()
    }
}

impl Pose for Stance<'_> {
    fn bounds(&self) -> Option<Bounds> {
        Bounds::around((0..self.skinned.len()).flat_map(|geoset| self.points(geoset)))
    }

    fn framing_points(&self) -> &[Vec3] {
        self.subject.get_or_init(|| {
            if self.has_solid_subject() {
                self.solid_geosets().into_iter().flat_map(|geoset| self.points(geoset)).collect()
            } else {
                self.everything()
            }
        })
    }

    fn mesh_framing_points(&self) -> Option<Vec<Vec3>> {
        if self.has_solid_subject() {
            return None;
        }
        let triangles: usize = self.showing().map(|(geoset, ..)| self.triangles(geoset)).sum();
        Some(if triangles > SURELY_A_BODY { self.mesh_points().collect() } else { Vec::new() })
    }

    fn camera(&self, viewpoint: Viewpoint) -> Result<Option<Camera>> {
        Ok((viewpoint == Viewpoint::Portrait).then(|| self.portrait()).flatten())
    }

    fn draw(&self, view: &View, look: &DrawOptions) -> Result<DrawList> {
        Ok(draw::draw(self, view, look))
    }
}
