//! Particles and ribbons.
//!
//! A format describes an emitter through the [`Emitter`] trait and its two subtraits. It gets back the [`Births`] of
//! its particles, which it moves by its own rules, and builds [`Quads`] to draw with its own materials. Nothing is
//! simulated step by step: any time can be drawn without the times before it.
//!
//! Times are milliseconds from the start of the clip. They are negative for the earlier loops of a looping clip.

mod births;
mod path;
mod quads;
mod ribbons;

use glam::{Mat4, Vec3};

use crate::scene::limits;
pub use births::{Births, Burst, Bursts, Emission, EmitterSeed, LiveParticle, ParticleEmitter};
pub use path::Motion;
pub use quads::{Atlas, Quads, Sprite, UvRect};
pub use ribbons::{Ribbon, RibbonEmitter, RibbonHeights};

/// The animated node that particles or a ribbon come from.
pub trait Emitter {
    fn is_emitting(&self, time: f64) -> bool;

    fn transform(&self, time: f64) -> EmitterTransform;
}

/// The placement of an emitter at one time. It emits along its +z.
#[derive(Clone, Copy, Debug)]
pub struct EmitterTransform {
    pub world_from_node: Mat4,
    /// The position of the emitter, before `world_from_node` is applied.
    pub origin: Vec3,
    /// The scale that the node has accumulated from its ancestors and itself.
    pub scale: Vec3,
}

/// The length and looping of the clip that is playing.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    /// The length in milliseconds.
    pub length: f64,
    pub looping: bool,
}

/// One emitter's part of the [limit](limits::PARTICLES) on live particles and ribbon segments.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    max_alive: usize,
}

impl Budget {
    /// Divides the limit evenly among this many emitters, which may belong to several models.
    pub fn shared_by(emitters: usize) -> Self {
        // However few emitters there are, none gets more than a quarter of the limit.
        const MIN_SHARES: usize = 4;
        Self { max_alive: limits::PARTICLES.max / emitters.max(MIN_SHARES) }
    }
}
