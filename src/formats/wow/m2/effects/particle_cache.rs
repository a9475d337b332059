//! Keeps the live particles of an emitter, so that the views of one pose need not each compute them.

use std::borrow::Cow;
use std::sync::OnceLock;

use glam::Mat4;

use super::Instance;
use super::particles::Particle;

/// The particles of the first instance that was drawn.
#[derive(Default)]
pub struct ParticleCache(OnceLock<Entry>);

struct Entry {
    world_from_model: Mat4,
    instance_number: usize,
    particles: Vec<Particle>,
}

impl ParticleCache {
    /// Returns an instance's particles. They must not depend on its camera.
    pub fn get(&self, instance: &Instance, simulate: impl Fn() -> Vec<Particle>) -> Cow<'_, [Particle]> {
        let Instance { world_from_model, number, .. } = *instance;
        let entry = self.0.get_or_init(|| Entry { world_from_model, instance_number: number, particles: simulate() });
        let is_same_instance = entry.world_from_model == world_from_model && entry.instance_number == number;
        if is_same_instance { entry.particles.as_slice().into() } else { simulate().into() }
    }
}
