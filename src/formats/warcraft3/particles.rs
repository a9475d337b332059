//! ParticleEmitter2. A particle's whole life follows from its birth time and its number, so any
//! moment can be drawn without the ones before it, and a looping clip's particles loop with it.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use libm::sincosf;

use super::document::Emitter;
use super::document::node_flag::*;
use super::effects::{Cards, cell_area};
use super::pose::{Playing, Stance};
use super::skeleton::Facing;
use crate::common::random::Random;
use crate::scene::WarningKind;
use crate::scene::limits::{self, Limit};

/// Milliseconds between two looks at the rate, unless the clip is so long that they would be too many.
const STEP: f64 = 10.0;
const MOST_STEPS: f64 = 4000.0;
/// The least time before the particles of a loop repeat, in their own lives.
const LEAST_PERIOD: f64 = 0.75;

/// When particles are born, in milliseconds from the clip's start and in order.
pub struct Births {
    times: Vec<f64>,
    /// After this they repeat, if the clip loops.
    period: f64,
}

impl Births {
    fn new(playing: &Playing<'_>, node: usize, emitter: &Emitter, most_alive: usize) -> Self {
        let length = playing.length();
        let life = f64::from(emitter.life_span) * 1000.0;
        let period = match playing.looping {
            true if length > 0.0 => length * (life * LEAST_PERIOD / length).ceil().max(1.0),
            true => life,
            false => length,
        };
        let is_on = |time: f64| playing.figure.document.nodes[node].visibility.is_visible(&playing.clock(time));
        let mut times = Vec::new();
        let most = 16 * most_alive;
        let density = playing.figure.density;
        let mut is_lowered = false;
        if emitter.squirts {
            let (keys, [start, end], _) = emitter.rate.active(&playing.clock(0.0));
            let bursts: Vec<_> = if emitter.rate.is_keyed() {
                keys.iter().map(|key| (key.time - start, key.value.x)).collect()
            } else {
                vec![(0.0, emitter.rate.fixed.x)]
            };
            let cycle = if end > start && emitter.rate.is_keyed() { end - start } else { period };
            let repeats = (0..(period / cycle).ceil().clamp(1.0, 64.0) as u8).map(|repeat| f64::from(repeat) * cycle);
            for (time, count) in repeats
                .flat_map(|offset| bursts.iter().map(move |&(time, count)| (offset + time, count)))
                .filter(|&(time, _)| is_on(time))
            {
                let wanted = (f64::from(count) * density).round() as usize;
                let allowed = wanted.min(most_alive).min(most - times.len());
                is_lowered |= allowed < wanted;
                times.extend(std::iter::repeat_n(time, allowed));
            }
        } else {
            let step = STEP.max(period / MOST_STEPS);
            let fastest = (most_alive as f64 / life).min(most as f64 / period);
            let mut carry = 0.5;
            for start in (0..(period / step).ceil() as u32).map(|i| f64::from(i) * step).filter(|&start| is_on(start)) {
                let wanted = f64::from(emitter.rate.number(&playing.clock(start))) * density / 1000.0;
                let rate = wanted.min(fastest).max(0.0);
                is_lowered |= rate < wanted;
                let due = carry + rate * step.min(period - start);
                times.extend((1..=due as u32).map(|nth| start + (f64::from(nth) - carry) / rate));
                carry = due.fract();
            }
        }
        if is_lowered {
            let Limit { unit: what, max: most } = limits::PARTICLES;
            let message = format!("an emitter was slowed to its share of the limit of {most} {what}");
            playing.figure.warnings.add(WarningKind::Fallback, message);
        }
        Self { times, period }
    }

    /// The number and age of each particle that lives at `time`, oldest first.
    fn alive(&self, time: f64, life: f64, looping: bool) -> impl Iterator<Item = (usize, f64)> {
        let loops = looping && self.period > 0.0;
        let (local, earlier) =
            if loops { (time.rem_euclid(self.period), (life / self.period).ceil().min(4.0) as u8) } else { (time, 0) };
        (0..=earlier).rev().flat_map(move |back| {
            let now = local + f64::from(back) * self.period;
            let first = self.times.partition_point(|&birth| birth <= now - life);
            let end = self.times.partition_point(|&birth| birth <= now);
            (first..end).map(move |number| (number, now - self.times[number]))
        })
    }
}

struct Particle {
    position: Vec3,
    velocity: Vec3,
    /// Its direction over the ground at birth.
    heading: Vec2,
    scale: f32,
    /// The share of its life that has passed.
    spent: f32,
}

fn particle(
    stance: &Stance<'_>,
    node: usize,
    emitter: &Emitter,
    facing: Facing,
    (number, age): (usize, f64),
) -> Particle {
    let figure = stance.playing.figure;
    let flags = figure.document.nodes[node].flags;
    let clock = stance.playing.clock(stance.time - age);
    let seconds = (age / 1000.0) as f32;
    let random =
        &mut Random(figure.seed.wrapping_mul(0xD129_0D3B_5F2C_9A67) ^ (node as u64) << 40 ^ (number as u64) << 8);
    let offset = Vec2::new(
        random.next_signed() * emitter.length.number(&clock),
        random.next_signed() * emitter.width.number(&clock),
    ) / 2.0;
    let (sin_tilt, cos_tilt) = sincosf(random.next_signed() * emitter.latitude.number(&clock).to_radians());
    let (sin_turn, cos_turn) = sincosf(random.next_signed() * PI);
    let direction = if flags & LINE_EMITTER != 0 {
        Vec3::new(0.0, sin_tilt, cos_tilt)
    } else {
        Vec3::new(sin_tilt * cos_turn, sin_tilt * sin_turn, cos_tilt)
    };
    let velocity =
        direction * emitter.speed.number(&clock) * (1.0 + random.next_signed() * emitter.variation.number(&clock));

    // In model space a particle stays with its node, and otherwise it leaves from where that was.
    let in_model_space = flags & MODEL_SPACE != 0;
    let placed = figure.skeleton.place_one(
        &figure.document.nodes,
        node,
        if in_model_space { &stance.clock } else { &clock },
        facing,
    );
    let start = placed.matrix.transform_point3(figure.skeleton.pivots[node] + offset.extend(0.0));
    let velocity = placed.matrix.transform_vector3(velocity);
    let down = if in_model_space { placed.matrix.transform_vector3(Vec3::NEG_Z) } else { Vec3::NEG_Z * placed.scale.z };
    let gravity = down * emitter.gravity.number(&clock);
    Particle {
        position: start + (velocity + gravity * (seconds / 2.0)) * seconds,
        velocity: velocity + gravity * seconds,
        heading: velocity.truncate().normalize_or(Vec2::X),
        scale: placed.scale.abs().element_sum() / 3.0,
        spent: seconds / emitter.life_span,
    }
}

pub fn cards(stance: &Stance<'_>, node: usize, emitter: &Emitter, facing: Facing, most_alive: usize) -> Cards {
    let playing = &stance.playing;
    let mut cards = Cards { node, ..Cards::default() };
    if emitter.life_span < 1e-3 {
        return cards;
    }
    let births = playing.births[node].get_or_init(|| Births::new(playing, node, emitter, most_alive));
    let alive = births.alive(stance.time, f64::from(emitter.life_span) * 1000.0, playing.looping).take(most_alive);
    let mut particles: Vec<Particle> = alive.map(|born| particle(stance, node, emitter, facing, born)).collect();
    let flags = playing.figure.document.nodes[node].flags;
    let [back, right, up] = [facing.0.x_axis, facing.0.y_axis, facing.0.z_axis];
    if flags & FAR_TO_NEAR != 0 {
        particles.sort_by(|a, b| a.position.dot(back).total_cmp(&b.position.dot(back)));
    }
    // A stand-in is one picture, not an atlas.
    let has_atlas = super::layers::emitter_skin(playing.figure, emitter).is_some_and(|skin| skin.texture.is_some());
    for Particle { position, velocity, heading, scale, spent } in particles {
        let (segment, along) = if spent < emitter.middle {
            (0, spent / emitter.middle)
        } else {
            (1, (spent - emitter.middle) / (1.0 - emitter.middle).max(1e-6))
        };
        let colour = emitter.colours[segment].lerp(emitter.colours[segment + 1], along);
        let size = scale * (emitter.scales[segment] + (emitter.scales[segment + 1] - emitter.scales[segment]) * along);
        let area = |[first, last, repeats]: [u32; 3]| {
            let count = last.saturating_sub(first).saturating_add(1);
            cell_area(
                if has_atlas { emitter.atlas } else { [1, 1] },
                first.saturating_add((count as f32 * repeats as f32 * along) as u32 % count),
            )
        };
        if emitter.has_head {
            let (x, y) =
                if flags & XY_QUAD != 0 { (heading.extend(0.0), heading.perp().extend(0.0)) } else { (right, up) };
            cards.add(
                [y - x, y + x, x - y, -x - y].map(|corner| position + corner * size),
                area(emitter.cells[segment]),
                colour,
            );
        }
        if let Some(side) = back.cross(velocity).try_normalize().filter(|_| emitter.has_tail) {
            let side = side * size;
            let end = position - velocity * emitter.tail_length;
            cards.add(
                [position + side, end + side, end - side, position - side],
                area(emitter.cells[2 + segment]),
                colour,
            );
        }
    }
    cards
}
