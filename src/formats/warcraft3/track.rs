//! Animated values. A track holds a number, a vector or a quaternion, and is either static or keyed.

use glam::{Quat, Vec3, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    Step,
    Linear,
    Hermite,
    Bezier,
}

impl Interpolation {
    /// The interpolations, as MDX numbers them.
    pub const ALL: [Self; 4] = [Self::Step, Self::Linear, Self::Hermite, Self::Bezier];

    /// Returns the keyword in MDL.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Step => "DontInterp",
            Self::Linear => "Linear",
            Self::Hermite => "Hermite",
            Self::Bezier => "Bezier",
        }
    }
}

/// An inclusive range of times, in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    /// Returns the length, which is 0 if the interval is reversed.
    pub fn length(self) -> f64 {
        (self.end - self.start).max(0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// The time in milliseconds.
    pub time: f64,
    pub value: Vec4,
    pub in_tangent: Vec4,
    pub out_tangent: Vec4,
}

#[derive(Clone, Debug, Default)]
pub struct Track {
    /// The value where there are no keys.
    pub static_value: Vec4,
    pub interpolation: Interpolation,
    /// The global sequence whose clock the track follows, instead of the playing sequence's.
    pub global_sequence: Option<usize>,
    /// The keys in order of time.
    keys: Vec<Key>,
    /// For each key, the number of times that the value has changed up to and including it.
    change_counts: Vec<u32>,
}

/// The time at which tracks are sampled, in milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock<'a> {
    /// The playing sequence's part of the shared timeline. Keys outside it are ignored.
    pub interval: Interval,
    /// The time on the shared timeline.
    pub frame: f64,
    /// The time for global sequences, which keeps running when the playing sequence loops or ends.
    pub global_time: f64,
    /// The duration of each global sequence.
    pub global_sequences: &'a [f64],
}

/// The part of a track that applies at one time.
pub struct ActiveKeys<'t> {
    pub keys: &'t [Key],
    /// The interval of the sequence or global sequence that the keys belong to.
    pub interval: Interval,
    /// The time on the keys' timeline.
    frame: f64,
}

/// The keys before and after a time.
struct Segment<'t> {
    from: &'t Key,
    to: &'t Key,
    /// The fraction of the way from the first key to the second.
    t: f32,
}

impl Track {
    pub fn from_scalar(value: f32) -> Self {
        Self::from_vector(Vec3::splat(value))
    }

    pub fn from_vector(value: Vec3) -> Self {
        Self { static_value: value.extend(0.0), ..Self::default() }
    }

    /// Replaces the keys. They may be in any order.
    pub fn set_keys(&mut self, mut keys: Vec<Key>) {
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.change_counts = Vec::with_capacity(keys.len());
        let mut changes = 0;
        for (i, key) in keys.iter().enumerate() {
            changes += u32::from(i > 0 && key.value != keys[i - 1].value);
            self.change_counts.push(changes);
        }
        self.keys = keys;
    }

    pub fn is_keyed(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Returns every value of a scalar track: that of each key, or else the static one.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        let static_value = (!self.is_keyed()).then_some(self.static_value.x);
        self.keys.iter().map(|key| key.value.x).chain(static_value)
    }

    /// Converts the keys of a colour track, which files store as BGR, to RGB.
    pub fn swap_key_red_and_blue(&mut self) {
        for key in &mut self.keys {
            key.value = key.value.zyxw();
            key.in_tangent = key.in_tangent.zyxw();
            key.out_tangent = key.out_tangent.zyxw();
        }
    }

    /// Returns the keys of the track's global sequence, or else of the playing sequence.
    pub fn active_keys(&self, clock: &Clock<'_>) -> ActiveKeys<'_> {
        let mut interval = clock.interval;
        let mut frame = clock.frame;
        if let Some(&duration) = self.global_sequence.and_then(|index| clock.global_sequences.get(index)) {
            interval = Interval { start: 0.0, end: duration };
            // If even the first key lies beyond the duration, the track keeps that key's value.
            if self.keys.first().is_some_and(|key| key.time > duration) {
                return ActiveKeys { keys: &self.keys[..1], interval, frame: 0.0 };
            }
            frame = if duration > 0.0 { clock.global_time.rem_euclid(duration) } else { 0.0 };
        }
        let keys = &self.keys[self.keys.partition_point(|key| key.time < interval.start)..];
        let keys = &keys[..keys.partition_point(|key| key.time <= interval.end)];
        ActiveKeys { keys, interval, frame }
    }

    /// Returns whether `count` consecutive keys, starting with `first`, all have the same value.
    fn is_constant(&self, first: &Key, count: usize) -> bool {
        let start = self.keys.partition_point(|key| key.time < first.time);
        self.change_counts.get(start) == self.change_counts.get(start + count - 1)
    }

    /// Finds the keys around the clock's time. Beyond either end, the segment wraps from the last key to the first.
    fn segment(&self, clock: &Clock<'_>) -> Option<Segment<'_>> {
        let ActiveKeys { keys, interval, frame } = self.active_keys(clock);
        let first = keys.first()?;
        let last = keys.last()?;
        if first.value == last.value && self.is_constant(first, keys.len()) {
            return Some(Segment { from: first, to: first, t: 0.0 });
        }
        let segment = |from, to, elapsed: f64, duration: f64| {
            let t = if duration > 0.0 { (elapsed / duration).clamp(0.0, 1.0) as f32 } else { 0.0 };
            Some(Segment { from, to, t })
        };
        let loop_length = interval.end - interval.start;
        let next = keys.partition_point(|key| key.time <= frame);
        if next == 0 {
            segment(last, first, frame - last.time + loop_length, first.time - last.time + loop_length)
        } else if next == keys.len() {
            segment(last, first, frame - last.time, first.time - last.time + loop_length)
        } else {
            let from = &keys[next - 1];
            let to = &keys[next];
            segment(from, to, frame - from.time, to.time - from.time)
        }
    }

    /// Returns the interpolated value, or `None` if the track has no active keys.
    pub fn sample(&self, clock: &Clock<'_>) -> Option<Vec3> {
        let Segment { from, to, t } = self.segment(clock)?;
        let s = 1.0 - t;
        let value = match self.interpolation {
            Interpolation::Step => from.value,
            Interpolation::Linear => from.value * s + to.value * t,
            Interpolation::Hermite => {
                from.value * (s * s * (1.0 + 2.0 * t)) + from.out_tangent * (t * s * s) - to.in_tangent * (t * t * s)
                    + to.value * (t * t * (3.0 - 2.0 * t))
            }
            Interpolation::Bezier => {
                from.value * (s * s * s)
                    + from.out_tangent * (3.0 * t * s * s)
                    + to.in_tangent * (3.0 * t * t * s)
                    + to.value * (t * t * t)
            }
        };
        Some(value.truncate())
    }

    /// Returns the interpolated vector, or else the static one.
    pub fn vector(&self, clock: &Clock<'_>) -> Vec3 {
        self.sample(clock).unwrap_or(self.static_value.truncate())
    }

    /// Returns the interpolated scalar, or else the static one.
    pub fn scalar(&self, clock: &Clock<'_>) -> f32 {
        self.vector(clock).x
    }

    /// Returns the value of an alpha track. A keyed alpha is 1 in a sequence that has no keys for it.
    pub fn alpha(&self, clock: &Clock<'_>) -> f32 {
        match self.sample(clock) {
            Some(value) => value.x,
            None if self.is_keyed() => 1.0,
            None => self.static_value.x,
        }
    }

    /// Returns the value of the preceding key. Ids and visibility are never interpolated, whatever their tracks say.
    pub fn stepped(&self, clock: &Clock<'_>) -> Option<f32> {
        self.segment(clock).map(|segment| segment.from.value.x)
    }

    /// Returns the value of a visibility track, which is true where it has no keys.
    pub fn is_visible(&self, clock: &Clock<'_>) -> bool {
        self.stepped(clock).is_none_or(|value| value > 0.0)
    }

    /// Returns the value of a rotation track, which is the identity where it has no keys.
    pub fn rotation(&self, clock: &Clock<'_>) -> Quat {
        let Some(Segment { from, to, t }) = self.segment(clock) else { return Quat::IDENTITY };
        let rotation = match self.interpolation {
            Interpolation::Step => from.value,
            Interpolation::Linear => slerp(from.value, to.value, t),
            Interpolation::Hermite | Interpolation::Bezier => squad(from, to, t),
        };
        // The reference viewer does not normalise, so a key that is not quite of unit length scales its node a little.
        if (rotation.length_squared() - 1.0).abs() < 0.1 {
            return Quat::from_vec4(rotation);
        }
        rotation.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}

/// Interpolates two rotation keys along a spherical quadrangle curve.
fn squad(from: &Key, to: &Key, t: f32) -> Vec4 {
    slerp(slerp(from.value, to.value, t), slerp(from.out_tangent, to.in_tangent, t), 2.0 * t * (1.0 - t))
}

/// Interpolates along the shorter arc. glam's `slerp` needs unit quaternions, which tangents are not.
fn slerp(from: Vec4, to: Vec4, t: f32) -> Vec4 {
    let dot = from.dot(to);
    let to = if dot < 0.0 { -to } else { to };
    let cosine = dot.abs();
    if 1.0 - cosine <= 1e-6 {
        return from.lerp(to, t);
    }
    let angle = libm::acosf(cosine);
    (from * libm::sinf((1.0 - t) * angle) + to * libm::sinf(t * angle)) / libm::sinf(angle)
}
