//! Computes each particle of an emitter directly from its birth time and its index. Times are in milliseconds.

use std::borrow::Cow;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::emitter::{EmitterFlags, ParticleEmitter, Twinkle, Varied};
use super::shape::{Extent, Shape, Start};
use super::{Effect, Instance, QuadDetails, SEED, Source};
use crate::common::effects::{self as shared, *};
use crate::common::random::Random;
use crate::common::rule_log::RuleLog;
use crate::formats::wow::m2::pose::M2Pose;
use crate::formats::wow::m2::rules::*;
use crate::formats::wow::m2::track::{Clock, Track};
use crate::scene::{WarningKind, limits};

/// The length of one of the game's frames, on which a few of its decisions depend.
const FRAME: f64 = 1000.0 / 30.0;

/// Turns x into y, and y into -x.
const QUARTER_TURN: Mat3 = Mat3::from_cols(Vec3::Y, Vec3::NEG_X, Vec3::Z);

/// An emitter of one instance of a posed model.
struct Simulation<'a> {
    pose: &'a M2Pose<'a>,
    instance: &'a Instance,
    emitter: &'a ParticleEmitter,
    /// The emitter's flags, without those whose rules are off.
    flags: EmitterFlags,
    drag: f32,
    /// The turn of the emitter's frame against its bone.
    turn: Mat3,
    /// The loop in which the rate repeats.
    timeline: Timeline,
}

/// A live particle, in model space.
#[derive(Clone)]
pub struct Particle {
    motion: Motion,
    /// The age in seconds.
    age: f32,
    life_fraction: f32,
    /// The random numbers that are left for its look.
    random: Random,
}

/// Returns an emitter's particles, or `None` if it is hidden or cannot be drawn.
pub fn build(pose: &M2Pose<'_>, instance: &Instance, index: usize, budget: Budget) -> Option<Effect> {
    let m2 = pose.m2;
    let context = &m2.files.context;
    let emitter = &m2.document.particle_emitters[index];
    if m2.appearance.geosets.hidden_by(emitter.geoset_id).is_some() {
        return None;
    }
    if emitter.emits_models || emitter.flags.contains(EmitterFlags::REFRACTS) {
        let what = if emitter.emits_models { "are other models" } else { "refract what is behind them" };
        let message = format!("{} has particles that {what}, which are not drawn", m2.location.stem);
        context.warnings.add(WarningKind::Fallback, message);
        return None;
    }

    let mut rules = RuleLog::new(m2.switches());
    let simulation = Simulation::new(pose, instance, emitter, &mut rules);
    let schedule = || Births::new(simulation.emission(), &simulation, simulation.timeline, budget, &context.warnings);
    let births = pose.playback.births[index].get_or_init(schedule);
    let number = instance.number * limits::M2_EMITTERS.max + index;
    let seed = EmitterSeed::new(context.settings.get(&SEED).unwrap_or(0), number);

    let frame = simulation.frame(pose.time);
    // The placeholder for a missing texture is one picture, not an atlas.
    let has_texture = m2.textures.get(emitter.textures[0]).is_some_and(|texture| texture.reference.file().is_some());
    let atlas = if has_texture { emitter.atlas } else { Atlas::WHOLE };
    let mut quads = Quads::default();
    let mut details = Vec::new();
    let simulate = || {
        births.alive(pose.time).filter_map(|live| simulation.particle(live, &frame, seed.of_particle(live))).collect()
    };
    let particles = if pose.playback.is_billboarded(emitter.bone) {
        Cow::Owned(simulate())
    } else {
        pose.particles[index].get(instance, simulate)
    };
    for particle in particles.iter() {
        let mut random = particle.random;
        simulation.add_quads(particle, &frame, atlas, &mut random, &mut quads);
        details.resize(quads.count(), simulation.details(particle, &mut random));
    }
    let origin = frame.w_axis.truncate();
    let blend_mode = emitter.blend_mode;
    Some(Effect { source: Source::Particles(index), quads, details, origin, blend_mode, rules: rules.into_rules() })
}

impl Emitter for Simulation<'_> {
    fn is_emitting(&self, time: f64) -> bool {
        self.emitter.is_emitting.is_on(&self.pose.playback.clock(time))
    }

    fn transform(&self, time: f64) -> EmitterTransform {
        self.pose.emitter_transform(self.instance, self.emitter.bone, self.emitter.position, time)
    }
}

impl shared::ParticleEmitter for Simulation<'_> {
    fn rate(&self, time: f64) -> f32 {
        self.value(&self.emitter.tracks.rate, time)
    }

    /// There is a burst in each frame in which the emitter turns on.
    fn bursts(&self) -> Option<Bursts> {
        const MAX_FRAMES: f64 = 4000.0;
        if !self.flags.contains(EmitterFlags::BURSTS) {
            return None;
        }
        let length = self.timeline.length;
        let step = (FRAME / 4.0).max(length / MAX_FRAMES);
        let mut bursts = Vec::new();
        let is_on_at = |time| self.is_emitting(time) && self.rate(time) > 0.0;
        let times = (0..=(length / step) as u32).map(|index| f64::from(index) * step);
        let is_ever_off = !times.clone().all(is_on_at);
        // An emitter that is on at both ends of a loop stays on as it starts again.
        let mut was_on = self.timeline.looping && is_ever_off && is_on_at((length - step).max(0.0));
        for time in times {
            let is_on = is_on_at(time);
            if is_on && !was_on {
                // A rate that ramps up from 0 has had a frame to do so when the game first reads it.
                let count = self.rate(time).max(self.rate(length.min(time + FRAME)));
                bursts.push(Burst { time, count: count.trunc() });
            }
            was_on = is_on;
        }
        Some(Bursts { bursts, cycle: (is_ever_off && length > 0.0).then_some(length) })
    }
}

impl<'a> Simulation<'a> {
    fn new(
        pose: &'a M2Pose<'a>,
        instance: &'a Instance,
        emitter: &'a ParticleEmitter,
        rules: &mut RuleLog<'_>,
    ) -> Self {
        rules.record(&PARTICLES);
        let mut flags = emitter.flags;
        let flag_rules = [
            (EmitterFlags::RIDES_BONE, &PARTICLES_RIDE_BONE),
            (EmitterFlags::BURSTS, &PARTICLE_BURSTS),
            (EmitterFlags::FLAT, &FLAT_PARTICLES),
        ];
        for (flag, rule) in flag_rules {
            flags.set(flag, rules.apply_if(rule, flags.contains(flag)));
        }
        Self {
            pose,
            instance,
            emitter,
            flags,
            drag: if rules.apply_if(&PARTICLE_DRAG, emitter.drag > 0.0) { emitter.drag } else { 0.0 },
            turn: if rules.apply(&EMITTER_FRAME) { QUARTER_TURN } else { Mat3::IDENTITY },
            timeline: Self::timeline(pose, emitter),
        }
    }

    /// Returns the span after which the births repeat: the clip's, or that of a global loop which they follow.
    fn timeline(pose: &M2Pose<'_>, emitter: &ParticleEmitter) -> Timeline {
        let clock = &pose.clock;
        let of_clip = pose.playback.timeline;
        let rate = &emitter.tracks.rate;
        let follows_clip = rate.is_keyed_in_sequence(clock, size_of::<f32>())
            || emitter.is_emitting.is_keyed_in_sequence(clock, size_of::<u8>());
        let loops = [rate, &emitter.is_emitting].map(|track| track.global_loop_length(clock));
        match loops.into_iter().flatten().max().map(f64::from) {
            Some(length) if length > if follows_clip { of_clip.length } else { 0.0 } => {
                Timeline { length, looping: true }
            }
            _ => of_clip,
        }
    }

    fn value(&self, track: &Track, time: f64) -> f32 {
        track.scalar(&self.pose.playback.clock(time)).unwrap_or(0.0)
    }

    fn emission(&self) -> Emission {
        const SAMPLES: u8 = 32;
        const MAX_MIN_PERIOD: f64 = 10_000.0;
        let tracks = &self.emitter.tracks;
        let greatest = |track| {
            let times = (0..=SAMPLES).map(|index| self.timeline.length * f64::from(index) / f64::from(SAMPLES));
            times.map(|time| self.value(track, time)).fold(0.0, f32::max)
        };
        // Many doodads have a clip of one frame, in which a slow emitter would never get to its first particle.
        let rate = f64::from(greatest(&tracks.rate));
        let is_stream = rate > 0.0 && !self.flags.contains(EmitterFlags::BURSTS);
        let min_period = if is_stream { (1000.0 / rate).min(MAX_MIN_PERIOD) } else { 0.0 };
        Emission { life_span: greatest(&tracks.life) + tracks.life_variation.abs(), density: 1.0, min_period }
    }

    /// Returns the matrix from the emitter's frame to model space.
    fn frame(&self, time: f64) -> Mat4 {
        let EmitterTransform { world_from_node, origin, .. } = self.transform(time);
        world_from_node * Mat4::from_mat3_translation(self.turn, origin)
    }

    /// Returns a particle's motion at birth, in the emitter's frame.
    fn launch(&self, clock: &Clock<'_>, random: &mut Random) -> Motion {
        /// Converters write this where the real value is in a chunk that they drop.
        const NO_Z_SOURCE: f32 = 255.0;
        let ParticleEmitter { tracks, shape, extension, .. } = self.emitter;
        let value = |track: &Track| track.scalar(clock).unwrap_or(0.0);
        let extent = Extent {
            length: value(&tracks.length),
            width: value(&tracks.width),
            vertical_range: value(&tracks.vertical_range),
            horizontal_range: value(&tracks.horizontal_range),
        };
        let Start { position, mut direction } = shape.start(extent, random);
        let z_source = extension.as_ref().map_or_else(|| value(&tracks.z_source), |extension| extension.z_source);
        if z_source > 0.0 && z_source != NO_Z_SOURCE {
            direction = (position - Vec3::Z * z_source).normalize_or_zero();
        }
        let speed = value(&tracks.speed) * (1.0 + random.next_signed() * value(&tracks.speed_variation));
        Motion { position, velocity: direction * speed }
    }

    fn acceleration(&self, clock: &Clock<'_>) -> Vec3 {
        let track = &self.emitter.tracks.gravity;
        let gravity = if self.flags.contains(EmitterFlags::PACKED_GRAVITY) {
            track.packed_vector(clock)
        } else {
            track.scalar(clock).map(|gravity| Vec3::NEG_Z * gravity)
        };
        gravity.unwrap_or_default() + self.emitter.wind
    }

    /// Returns a particle, or `None` if it has died. `frame` is the emitter's present one.
    fn particle(&self, live: LiveParticle, frame: &Mat4, mut random: Random) -> Option<Particle> {
        let has = |flag| self.flags.contains(flag);
        let birth = self.pose.time - live.age;
        let clock = &self.pose.playback.clock(birth);
        let age = (live.age / 1000.0) as f32;
        let tracks = &self.emitter.tracks;
        let life = tracks.life.scalar(clock).unwrap_or(0.0) + random.next_signed() * tracks.life_variation;
        if age >= life {
            return None;
        }

        let launch = self.launch(clock, &mut random);
        let acceleration = self.acceleration(clock);
        let mut centre = frame.w_axis.truncate();
        let motion = if has(EmitterFlags::RIDES_BONE) {
            transform(frame, launch.after(age, acceleration, self.drag))
        } else {
            let birth_frame = self.frame(birth);
            let travel = centre - birth_frame.w_axis.truncate();
            let mut start = transform(&birth_frame, launch);
            if has(EmitterFlags::BORN_ON_GROUND) {
                start.position.z = 0.0;
            }
            if has(EmitterFlags::INHERITS_VELOCITY) {
                let last_step = (birth_frame.w_axis - self.frame(birth - FRAME).w_axis).truncate();
                start.velocity += last_step * self.emitter.inherited_velocity;
            }
            let share = if has(EmitterFlags::FOLLOWS) {
                self.emitter.follow.share_at(travel.length() / age.max(1e-3))
            } else {
                0.0
            };
            start.position += travel * share;
            centre -= travel * (1.0 - share);
            // Gravity pulls down in the world, however the model is placed.
            let model_from_world = Mat3::from_mat4(self.instance.world_from_model).inverse_or_zero();
            start.after(age, model_from_world * acceleration, self.drag)
        };
        let dies_outbound = has(EmitterFlags::DIES_OUTBOUND) && matches!(self.emitter.shape, Shape::Sphere { .. });
        let is_dead = dies_outbound && (motion.position - centre).dot(motion.velocity) > 0.0;
        (!is_dead).then_some(Particle { motion, age, life_fraction: age / life, random })
    }

    fn add_quads(&self, particle: &Particle, frame: &Mat4, atlas: Atlas, random: &mut Random, quads: &mut Quads) {
        let Particle { motion: Motion { position, velocity }, age, life_fraction, .. } = *particle;
        let has = |flag| self.flags.contains(flag);
        let ParticleEmitter { look, extension, .. } = self.emitter;

        let width_change = random.next_signed() * look.size_variation.x;
        let height_change = random.next_signed() * look.size_variation.y;
        let change =
            Vec2::new(width_change, if has(EmitterFlags::SIZES_VARY_APART) { height_change } else { width_change });
        let size = look.half_size(life_fraction) * (1.0 + change).max(Vec2::ZERO);
        let Some(twinkle) = twinkle_scale(self.emitter.twinkle, age, random) else { return };
        let scale = if has(EmitterFlags::INHERITS_SCALE) {
            frame.x_axis.truncate().length()
        } else {
            self.instance.world_from_model.x_axis.truncate().length_recip()
        };
        let factors = extension
            .as_ref()
            .map_or(Vec4::ONE, |extension| Vec3::splat(extension.colour_factor).extend(extension.alpha_factor));
        let sprite = Sprite { position, half_size: twinkle * scale, colour: look.colour(life_fraction) * factors };
        let cell = |index: u32| atlas.cell(index % (atlas.rows * atlas.columns));

        if has(EmitterFlags::HEAD) {
            let random_cell = if has(EmitterFlags::RANDOM_CELL) { random.next_u64() as u32 } else { 0 };
            let uvs = cell(look.head_cells.at(life_fraction).unwrap_or(random_cell));
            let [right, up] = self.head_axes(particle, frame, random);
            quads.add_head(sprite, right * size.x, up * size.y, uvs);
        }
        if has(EmitterFlags::TAIL) {
            let seconds = self.emitter.tail_seconds;
            let seconds = if has(EmitterFlags::TAIL_GROWS) { seconds.min(age) } else { seconds };
            let sprite = Sprite { half_size: sprite.half_size * size.x, ..sprite };
            let uvs = cell(look.tail_cells.at(life_fraction).unwrap_or(0));
            quads.add_tail(sprite, velocity, seconds, &self.instance.camera, uvs);
        }
    }

    /// Returns the unit vectors to the right and to the top of a particle's head.
    fn head_axes(&self, particle: &Particle, frame: &Mat4, random: &mut Random) -> [Vec3; 2] {
        let camera = &self.instance.camera;
        let [right, up] = if self.flags.contains(EmitterFlags::FLAT) {
            [frame.x_axis, frame.y_axis].map(|axis| axis.truncate().normalize_or_zero())
        } else {
            [camera.y_axis, camera.z_axis]
        };
        let mut vary = |Varied { middle, range }: Varied<f32>| middle + random.next_signed() * range;
        let mut angle = vary(self.emitter.angle) + vary(self.emitter.spin) * particle.age;
        if self.flags.contains(EmitterFlags::SPINS_BOTH_WAYS) && random.next_signed() < 0.0 {
            angle = -angle;
        }
        let velocity = particle.motion.velocity;
        let backwards = Vec2::new(-velocity.dot(right), -velocity.dot(up)).try_normalize();
        let x =
            backwards.filter(|_| self.flags.contains(EmitterFlags::ALONG_MOTION)).unwrap_or(Vec2::from_angle(angle));
        [x, x.perp()].map(|axis| right * axis.x + up * axis.y)
    }

    fn details(&self, particle: &Particle, random: &mut Random) -> QuadDetails {
        /// Quads with the same cutoff share a draw, so it is rounded down to a multiple of this.
        const MIN_ALPHA_STEP: u8 = 8;
        let Varied { middle, range } = self.emitter.scroll_speeds;
        let scroll = std::array::from_fn(|layer| {
            let start = Vec2::new(random.next_unit(), random.next_unit());
            (start + (middle[layer] + range[layer] * random.next_signed()) * particle.age).fract()
        });
        let curve = self.emitter.extension.as_ref().map(|extension| &extension.min_alpha);
        let min_alpha = (curve.and_then(|curve| curve.at(particle.life_fraction)).unwrap_or(0.0) * 255.0) as u8;
        QuadDetails { scroll, min_alpha: min_alpha - min_alpha % MIN_ALPHA_STEP }
    }
}

fn transform(matrix: &Mat4, Motion { position, velocity }: Motion) -> Motion {
    Motion { position: matrix.transform_point3(position), velocity: matrix.transform_vector3(velocity) }
}

/// Returns the factor for a particle's size, or `None` while it is hidden.
fn twinkle_scale(twinkle: Twinkle, age: f32, random: &mut Random) -> Option<f32> {
    const PHASES: u64 = 128;
    let phase = ((twinkle.speed * age) as u64).wrapping_add(random.next_u64()) % PHASES;
    let level = Random(phase).next_unit();
    (level <= twinkle.share).then_some(twinkle.min_scale + level * (twinkle.max_scale - twinkle.min_scale))
}
