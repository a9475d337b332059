//! Computes each particle directly from its age, without simulating steps. Times and ages are in milliseconds.
//!
//! A particle's whole life follows from its birth time and its index, so the particles of a looping clip loop with it.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, Vec4};
use libm::sincosf;

use super::document::ParticleEmitter2;
use super::effects::EmitterNode;
use crate::common::effects::{Atlas, Births, Emitter, EmitterSeed, LiveParticle, Quads, Sprite, UvRect};

/// The values that decide the path of a new particle.
#[derive(Clone, Copy, Debug)]
pub struct SpawnParams {
    /// The size in x and y of the rectangle in which particles start.
    pub area: Vec2,
    /// The greatest angle between a particle's direction and +z, in radians.
    pub spread: f32,
    pub speed: f32,
    /// The greatest random change of the speed, as a fraction of it.
    pub speed_variation: f32,
    pub gravity: f32,
}

/// A particle's appearance over its life, in two linear segments: from birth to the middle, and from there to death.
#[derive(Clone, Debug, Default)]
pub struct LifeCurve {
    /// The fraction of the life span at which the second segment starts.
    pub middle: f32,
    /// The colour and alpha at birth, at the middle and at death.
    pub colours: [Vec4; 3],
    /// Half the side of the quad at birth, at the middle and at death.
    pub half_sizes: [f32; 3],
    /// The atlas cells that the head shows in each segment.
    pub head_cells: [CellRange; 2],
    /// The atlas cells that the tail shows in each segment.
    pub tail_cells: [CellRange; 2],
}

/// A flip-book animation over the atlas cells `first..=last`.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellRange {
    pub first: u32,
    pub last: u32,
    /// The number of times that it plays during its segment.
    pub repeats: u32,
}

impl CellRange {
    /// Returns the cell at the fraction `t` of the segment.
    fn at(self, t: f32, atlas: Atlas) -> UvRect {
        let count = self.last.saturating_sub(self.first).saturating_add(1);
        let step = (count as f32 * self.repeats as f32 * t) as u32;
        atlas.cell(self.first.saturating_add(step % count))
    }
}

/// The properties of an emitter's particles that are not animated.
#[derive(Clone, Copy, Debug)]
pub struct ParticleSystem<'a> {
    pub seed: EmitterSeed,
    /// The life span in seconds.
    pub life_span: f32,
    pub life_curve: &'a LifeCurve,
    pub atlas: Atlas,
    /// Whether each particle has a square quad around its position.
    pub has_head: bool,
    /// Whether each particle has a quad that trails behind it.
    pub has_tail: bool,
    /// The length of a tail, in seconds of travel.
    pub tail_length: f32,
    /// Whether directions fan out in the emitter's yz plane instead of filling a cone.
    pub is_line_emitter: bool,
    /// Whether particles keep moving with the emitter after their birth.
    pub follows_emitter: bool,
    /// Whether heads lie in the xy plane and point along their motion, instead of facing the camera.
    pub has_flat_heads: bool,
    /// Whether particles are drawn from far to near instead of from old to young.
    pub is_depth_sorted: bool,
}

/// The state of one particle at one time, in world space.
pub struct Particle {
    position: Vec3,
    velocity: Vec3,
    /// The horizontal direction of its velocity at birth.
    heading: Vec2,
    scale: f32,
    /// The fraction of its life span that has passed.
    life_fraction: f32,
}

impl ParticleSystem<'_> {
    /// Returns the particles that are alive at `time`, oldest first.
    pub fn particles(&self, emitter: &EmitterNode<'_, ParticleEmitter2>, births: &Births, time: f64) -> Vec<Particle> {
        births.alive(time).map(|live| self.particle(emitter, live, time)).collect()
    }

    /// Builds the quads of some particles.
    ///
    /// `camera` holds the [camera's axes](crate::common::billboard::camera_axes): x points towards the camera, y to the
    /// screen's right, and z up.
    pub fn quads(&self, particles: &[Particle], camera: &Mat3) -> Quads {
        let mut particles = Vec::from_iter(particles);
        if self.is_depth_sorted {
            let towards_camera = camera.x_axis;
            let view_z = |particle: &Particle| particle.position.dot(towards_camera);
            particles.sort_by(|a, b| view_z(a).total_cmp(&view_z(b)));
        }
        let mut quads = Quads::default();
        for particle in particles {
            self.add_quads(particle, camera, &mut quads);
        }
        quads
    }

    fn particle(&self, emitter: &EmitterNode<'_, ParticleEmitter2>, live: LiveParticle, time: f64) -> Particle {
        let birth = time - live.age;
        let spawn = emitter.spawn_params(birth);
        let mut random = self.seed.of_particle(live);
        let offset = Vec2::new(random.next_signed(), random.next_signed()) * spawn.area / 2.0;
        let (sin_polar, cos_polar) = sincosf(random.next_signed() * spawn.spread);
        let (sin_azimuth, cos_azimuth) = sincosf(random.next_signed() * PI);
        let direction = if self.is_line_emitter {
            Vec3::new(0.0, sin_polar, cos_polar)
        } else {
            Vec3::new(sin_polar * cos_azimuth, sin_polar * sin_azimuth, cos_polar)
        };
        let local_velocity = direction * spawn.speed * (1.0 + random.next_signed() * spawn.speed_variation);

        let transform = emitter.transform(if self.follows_emitter { time } else { birth });
        let start = transform.world_from_node.transform_point3(transform.origin + offset.extend(0.0));
        let velocity = transform.world_from_node.transform_vector3(local_velocity);
        let down = if self.follows_emitter {
            transform.world_from_node.transform_vector3(Vec3::NEG_Z)
        } else {
            Vec3::NEG_Z * transform.scale.z
        };
        let gravity = down * spawn.gravity;
        let seconds = (live.age / 1000.0) as f32;
        Particle {
            position: start + (velocity + gravity * (seconds / 2.0)) * seconds,
            velocity: velocity + gravity * seconds,
            heading: velocity.truncate().normalize_or(Vec2::X),
            scale: transform.scale.abs().element_sum() / 3.0,
            life_fraction: seconds / self.life_span,
        }
    }

    fn add_quads(&self, particle: &Particle, camera: &Mat3, out: &mut Quads) {
        let Particle { position, velocity, heading, scale, life_fraction } = *particle;
        let curve = self.life_curve;
        let (segment, t) = if life_fraction < curve.middle {
            (0, life_fraction / curve.middle)
        } else {
            (1, (life_fraction - curve.middle) / (1.0 - curve.middle).max(1e-6))
        };
        let colour = curve.colours[segment].lerp(curve.colours[segment + 1], t);
        let half_size =
            scale * (curve.half_sizes[segment] + (curve.half_sizes[segment + 1] - curve.half_sizes[segment]) * t);
        let sprite = Sprite { position, half_size, colour };
        if self.has_head {
            let right = if self.has_flat_heads { heading.extend(0.0) } else { camera.y_axis };
            let up = if self.has_flat_heads { heading.perp().extend(0.0) } else { camera.z_axis };
            out.add_head(sprite, right, up, curve.head_cells[segment].at(t, self.atlas));
        }
        if self.has_tail {
            out.add_tail(sprite, velocity, self.tail_length, camera, curve.tail_cells[segment].at(t, self.atlas));
        }
    }
}
