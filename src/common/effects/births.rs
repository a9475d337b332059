//! The times at which an emitter's particles are born.

use super::{Budget, Emitter, Timeline};
use crate::common::random::Random;
use crate::scene::limits::{self, Limit};
use crate::scene::{WarningKind, Warnings};

/// The interval at which the emission rate is sampled, in milliseconds.
const RATE_STEP: f64 = 10.0;
/// The greatest number of samples of the rate. A very long clip gets a longer interval.
const MAX_RATE_STEPS: f64 = 4000.0;
/// The shortest period with which the particles of a looping clip repeat, in life spans.
const MIN_PERIOD: f64 = 0.75;
/// The number of births that one period may have for each particle of the budget.
const BIRTHS_PER_LIVE_PARTICLE: usize = 16;
/// The life span in seconds below which no particles are born.
const MIN_LIFE_SPAN: f32 = 1e-3;

/// The animated values that decide when particles are born.
pub trait ParticleEmitter: Emitter {
    /// Returns the number of particles per second.
    fn rate(&self, time: f64) -> f32;

    /// Returns the bursts of an emitter that ignores its rate, or `None` for one that emits a stream.
    fn bursts(&self) -> Option<Bursts>;
}

/// The values that decide when particles are born, and are not animated.
#[derive(Clone, Copy, Debug)]
pub struct Emission {
    /// The longest life span, in seconds.
    pub life_span: f32,
    /// A factor for the number of particles.
    pub density: f64,
    /// The shortest time after which the births of a looping clip may repeat.
    pub min_period: f64,
}

/// Particles that are all emitted at once.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    pub time: f64,
    pub count: f32,
}

/// The schedule of an emitter that emits in bursts instead of a stream.
#[derive(Clone, Debug)]
pub struct Bursts {
    /// The bursts in order of time.
    pub bursts: Vec<Burst>,
    /// The time after which the bursts repeat, or `None` if they happen once in each period of the emitter.
    pub cycle: Option<f64>,
}

/// The birth times of one emitter's particles. They depend only on the clip, so all its poses can share them.
pub struct Births {
    /// The times in ascending order. A particle's index in this list seeds its random numbers.
    times: Vec<f64>,
    /// The time after which the births repeat, if the clip loops.
    period: f64,
    looping: bool,
    /// The life span in milliseconds.
    life_span_ms: f64,
    max_alive: usize,
    /// Fewer particles are born than the emitter asks for.
    is_over_budget: bool,
}

/// A particle that is alive at some time.
#[derive(Clone, Copy)]
pub struct LiveParticle {
    index: usize,
    /// The age in milliseconds.
    pub age: f64,
}

/// The source of one emitter's random numbers.
#[derive(Clone, Copy, Debug)]
pub struct EmitterSeed(u64);

impl EmitterSeed {
    /// Combines the user's seed with a number that tells a model's emitters apart.
    pub fn new(seed: u64, emitter: usize) -> Self {
        // An arbitrary odd number, which spreads a small seed over all 64 bits.
        const MIXER: u64 = 0xD129_0D3B_5F2C_9A67;
        Self(seed.wrapping_mul(MIXER) ^ (emitter as u64) << 40)
    }

    /// Returns the random numbers of a particle, which are the same throughout its life.
    pub fn of_particle(self, particle: LiveParticle) -> Random {
        Random(self.0 ^ (particle.index as u64) << 8)
    }
}

impl Births {
    /// Schedules the births of a clip, and warns if the budget limits them.
    pub fn new(
        emission: Emission,
        emitter: &impl ParticleEmitter,
        timeline: Timeline,
        budget: Budget,
        warnings: &Warnings,
    ) -> Self {
        let Timeline { length, looping } = timeline;
        let life_span_ms = f64::from(emission.life_span) * 1000.0;
        let period = if !looping {
            length
        } else if length > 0.0 {
            length * ((life_span_ms * MIN_PERIOD).max(emission.min_period) / length).ceil().max(1.0)
        } else {
            life_span_ms.max(emission.min_period)
        };
        let mut births = Self {
            times: Vec::new(),
            period,
            looping,
            life_span_ms,
            max_alive: budget.max_alive,
            is_over_budget: false,
        };
        if emission.life_span < MIN_LIFE_SPAN {
            return births;
        }
        match emitter.bursts() {
            Some(bursts) => births.add_bursts(emitter, &bursts, emission.density),
            None => births.add_stream(emitter, emission.density),
        }
        if births.is_over_budget {
            let Limit { unit, max } = limits::PARTICLES;
            let message = format!("an emitter was slowed to its share of the limit of {max} {unit}");
            warnings.add(WarningKind::Fallback, message);
        }
        births
    }

    fn max_births(&self) -> usize {
        BIRTHS_PER_LIVE_PARTICLE * self.max_alive
    }

    fn add_bursts(&mut self, emitter: &impl ParticleEmitter, schedule: &Bursts, density: f64) {
        const MAX_CYCLES: f64 = 64.0;
        let cycle = schedule.cycle.unwrap_or(self.period);
        let cycles = (self.period / cycle).ceil().clamp(1.0, MAX_CYCLES) as u8;
        for cycle_index in 0..cycles {
            for burst in &schedule.bursts {
                let time = f64::from(cycle_index) * cycle + burst.time;
                if emitter.is_emitting(time) {
                    let wanted = (f64::from(burst.count) * density).round() as usize;
                    let allowed = wanted.min(self.max_alive).min(self.max_births() - self.times.len());
                    self.is_over_budget |= allowed < wanted;
                    self.times.extend(std::iter::repeat_n(time, allowed));
                }
            }
        }
    }

    /// Integrates the emission rate, and adds a birth whenever the integral reaches a whole number.
    fn add_stream(&mut self, emitter: &impl ParticleEmitter, density: f64) {
        let step = RATE_STEP.max(self.period / MAX_RATE_STEPS);
        let max_rate = (self.max_alive as f64 / self.life_span_ms).min(self.max_births() as f64 / self.period);
        // This is the fractional part of the integral, which is carried from one step to the next.
        let mut carry = 0.5;
        for step_index in 0..(self.period / step).ceil() as u32 {
            let start = f64::from(step_index) * step;
            if !emitter.is_emitting(start) {
                continue;
            }
            let wanted = f64::from(emitter.rate(start)) * density / 1000.0;
            let rate = wanted.min(max_rate).max(0.0);
            self.is_over_budget |= rate < wanted;
            let due = carry + rate * step.min(self.period - start);
            self.times.extend((1..=due as u32).map(|nth| start + (f64::from(nth) - carry) / rate));
            carry = due.fract();
        }
    }

    /// Returns the particles that are alive at `time`, oldest first.
    pub fn alive(&self, time: f64) -> impl Iterator<Item = LiveParticle> {
        const MAX_EARLIER_PERIODS: f64 = 4.0;
        let repeats = self.looping && self.period > 0.0;
        let local_time = if repeats { time.rem_euclid(self.period) } else { time };
        let earlier_periods =
            if repeats { (self.life_span_ms / self.period).ceil().min(MAX_EARLIER_PERIODS) as u8 } else { 0 };
        let born_in_period = move |periods_ago: u8| {
            let now = local_time + f64::from(periods_ago) * self.period;
            let first = self.times.partition_point(|&birth| birth <= now - self.life_span_ms);
            let end = self.times.partition_point(|&birth| birth <= now);
            (first..end).map(move |index| LiveParticle { index, age: now - self.times[index] })
        };
        (0..=earlier_periods).rev().flat_map(born_in_period).take(self.max_alive)
    }
}
