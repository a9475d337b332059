//! An M2 at one time: its vertices, and the tint of each batch.

use std::sync::OnceLock;

use glam::{Mat3, Vec3};

use super::WRATH;
use super::document::Material;
use super::effects::ParticleCache;
use super::loaded::LoadedM2;
use super::playback::Playback;
use super::rules::*;
use super::skin_profile::Batch;
use super::track::Clock;
use crate::common::skinning::{SkinnedVertices, skin};
use crate::formats::wow::blend::BlendMode;
use crate::scene::Rule;

/// A batch whose alpha is below this is not drawn.
const MIN_ALPHA: f32 = 0.0001;

/// An M2 at one time of a clip.
pub struct M2Pose<'m> {
    pub m2: &'m LoadedM2,
    pub playback: Playback<'m>,
    /// The time in milliseconds from the clip's start.
    pub time: f64,
    pub clock: Clock<'m>,
    /// The vertices for a camera in front of the model.
    front_vertices: OnceLock<SkinnedVertices>,
    /// One cache for each particle emitter.
    pub particles: Vec<ParticleCache>,
}

/// The colour and alpha that a batch is multiplied by.
#[derive(Clone, Copy, PartialEq)]
pub struct BatchTint {
    pub colour: Vec3,
    pub alpha: f32,
}

impl BatchTint {
    pub const WHITE: Self = Self { colour: Vec3::ONE, alpha: 1.0 };
}

impl<'m> M2Pose<'m> {
    pub fn new(playback: Playback<'m>, seconds: f64) -> Self {
        // Rounding to nanoseconds makes a whole number of milliseconds land exactly on its key.
        let time = (seconds * 1e9).round() / 1e6;
        let particles = playback.m2.document.particle_emitters.iter().map(|_| ParticleCache::default()).collect();
        Self {
            m2: playback.m2,
            clock: playback.clock(time),
            playback,
            time,
            front_vertices: OnceLock::new(),
            particles,
        }
    }

    fn skin(&self, camera: &Mat3) -> SkinnedVertices {
        let rest = &self.m2.rest_vertices;
        if !self.playback.moves_bones() {
            return rest.clone();
        }
        skin(&rest.positions, &rest.normals, &self.m2.influences, &self.playback.bone_matrices(self.time, camera))
    }

    fn front_vertices(&self) -> &SkinnedVertices {
        self.front_vertices.get_or_init(|| self.skin(&Mat3::IDENTITY))
    }

    /// Returns the vertex positions, with any billboards facing the front.
    pub fn positions(&self) -> &[Vec3] {
        &self.front_vertices().positions
    }

    /// Returns the vertices for a camera with these axes. Without billboards, all views and placements share one result.
    pub fn vertices(&self, camera: &Mat3) -> SkinnedVertices {
        if self.playback.has_billboards { self.skin(camera) } else { self.front_vertices().clone() }
    }

    /// Returns a material, or an opaque one if the index is out of range.
    pub fn material(&self, index: usize) -> Material {
        self.m2.document.materials.get(index).copied().unwrap_or_default()
    }

    pub fn blend_mode(&self, batch: &Batch) -> BlendMode {
        let number = self.material(batch.material).blend_mode;
        if self.m2.switches().is_on(&BLEND_MODES) {
            BlendMode::from_m2(number)
        } else {
            BlendMode::from_wmo(number.into())
        }
    }

    /// Returns the value of one of a batch's weight tracks, which is 1 if it has no such track.
    pub fn weight(&self, batch: &Batch, stage: usize) -> f32 {
        let document = &self.m2.document;
        let index = document.lookups.texture_weights.get(batch.weight_lookup + stage);
        let track = index.and_then(|&index| document.texture_weights.get(usize::from(index)));
        track.map_or(1.0, |track| track.alpha(&self.clock))
    }

    /// Returns whether a batch's first weight is for its shader alone, and no part of its alpha.
    pub fn is_unweighted(&self, batch: &Batch) -> bool {
        batch.is_unweighted && self.m2.document.version > WRATH && self.m2.switches().is_on(&UNWEIGHTED_BATCH)
    }

    /// Returns a batch's tint, or the rule that hides the batch.
    pub fn tint(&self, batch: &Batch) -> Result<BatchTint, &'static Rule> {
        let geoset_id = self.m2.profile.sections.get(batch.section).map_or(0, |section| section.id);
        if let Some(rule) = self.m2.appearance.geosets.hidden_by(geoset_id) {
            return Err(rule);
        }
        let mut tint = BatchTint::WHITE;
        if !self.m2.switches().is_on(&BATCH_COLOUR) {
            return Ok(tint);
        }
        if let Some(tracks) = self.m2.document.colours.get(batch.colour) {
            tint.colour = tracks.colour.vector(&self.clock).unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE);
            tint.alpha = tracks.alpha.alpha(&self.clock);
        }
        if !self.is_unweighted(batch) {
            tint.alpha *= self.weight(batch, 0);
        }
        if tint.alpha < MIN_ALPHA { Err(&BATCH_COLOUR) } else { Ok(tint) }
    }
}
