//! A number, vector or rotation that is either fixed or keyed.

use glam::{Quat, Vec3, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    CombinerOp,
    Linear,
    Hermite,
    Bezier,
}

impl Interpolation {
    pub const ALL: [Self; 4] = [Self::CombinerOp, Self::Linear, Self::Hermite, Self::Bezier];
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub time: f64,
    pub value: Vec4,
    /// In and out.
    pub tangents: [Vec4; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Track {
    pub fixed: Vec4,
    pub interpolation: Interpolation,
    pub global_sequence: Option<usize>,
    /// In order of time.
    keys: Vec<Key>,
    /// For each key, how often the value has changed up to it.
    changes: Vec<u32>,
}

/// A moment of a sequence. All times are milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock<'a> {
    /// The stretch of the shared timeline whose keys count.
    pub window: [f64; 2],
    pub frame: f64,
    pub global: f64,
    pub global_sequences: &'a [f64],
}

impl Track {
    pub fn fixed(value: f32) -> Self {
        Self::of(Vec3::splat(value))
    }

    pub fn of(value: Vec3) -> Self {
        Self { fixed: value.extend(0.0), ..Self::default() }
    }

    pub fn set_keys(&mut self, mut keys: Vec<Key>) {
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        let steps =
            keys.iter().zip(keys.iter().take(1).chain(&keys)).map(|(key, before)| u32::from(key.value != before.value));
        let sum = |sum: &mut u32, step| {
            *sum += step;
            Some(*sum)
        };
        self.changes = steps.scan(0, sum).collect();
        self.keys = keys;
    }

    /// Whether some of its keys, as [`Track::active`] gives them, all have one value.
    fn is_flat(&self, first: &Key, count: usize) -> bool {
        let start = self.keys.partition_point(|key| key.time < first.time);
        self.changes.get(start) == self.changes.get(start + count - 1)
    }

    pub fn is_keyed(&self) -> bool {
        !self.keys.is_empty()
    }

    /// The fixed value and every key's.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.keys.iter().map(|key| key.value.x).chain((!self.is_keyed()).then_some(self.fixed.x))
    }

    /// Keyed colours are stored blue first.
    pub fn reverse_keys(&mut self) {
        for key in &mut self.keys {
            key.value = key.value.zyxw();
            key.tangents = key.tangents.map(Vec4::zyxw);
        }
    }

    /// The keys that count, the window that they lie in, and the time in it.
    pub fn active(&self, clock: &Clock<'_>) -> (&[Key], [f64; 2], f64) {
        let (window, frame) = match self.global_sequence.and_then(|index| clock.global_sequences.get(index)) {
            Some(&length) if self.keys.first().is_some_and(|key| key.time > length) => {
                return (&self.keys[..1], [0.0, length], 0.0);
            }
            Some(&length) => ([0.0, length], if length > 0.0 { clock.global.rem_euclid(length) } else { 0.0 }),
            None => (clock.window, clock.frame),
        };
        let keys = &self.keys[self.keys.partition_point(|key| key.time < window[0])..];
        (&keys[..keys.partition_point(|key| key.time <= window[1])], window, frame)
    }

    /// The keys on either side and the share of the way. Beyond the ends, that way runs across the loop.
    fn around(&self, clock: &Clock<'_>) -> Option<(&Key, &Key, f32)> {
        let (keys, [start, end], frame) = self.active(clock);
        let first = keys.first()?;
        let last = keys.last()?;
        let next = keys.partition_point(|key| key.time <= frame);
        let (from, to, passed, span) = match next {
            _ if first.value == last.value && self.is_flat(first, keys.len()) => return Some((first, first, 0.0)),
            0 => (last, first, frame - last.time + (end - start), first.time - last.time + (end - start)),
            _ if next == keys.len() => (last, first, frame - last.time, first.time - last.time + (end - start)),
            _ => (&keys[next - 1], &keys[next], frame - keys[next - 1].time, keys[next].time - keys[next - 1].time),
        };
        Some((from, to, if span > 0.0 { (passed / span).clamp(0.0, 1.0) as f32 } else { 0.0 }))
    }

    /// `None` if no key counts.
    pub fn keyed(&self, clock: &Clock<'_>) -> Option<Vec3> {
        let (from, to, u) = self.around(clock)?;
        let a = from.value;
        let leaving = from.tangents[1];
        let arriving = to.tangents[0];
        let b = to.value;
        let v = 1.0 - u;
        let value = match self.interpolation {
            Interpolation::CombinerOp => a,
            Interpolation::Linear => a * v + b * u,
            Interpolation::Hermite => {
                a * (v * v * (1.0 + 2.0 * u)) + leaving * (u * v * v) - arriving * (u * u * v)
                    + b * (u * u * (3.0 - 2.0 * u))
            }
            Interpolation::Bezier => {
                a * (v * v * v) + leaving * (3.0 * u * v * v) + arriving * (3.0 * u * u * v) + b * (u * u * u)
            }
        };
        Some(value.truncate())
    }

    pub fn vector(&self, clock: &Clock<'_>) -> Vec3 {
        self.keyed(clock).unwrap_or(self.fixed.truncate())
    }

    pub fn number(&self, clock: &Clock<'_>) -> f32 {
        self.vector(clock).x
    }

    /// A keyed alpha is 1 in a sequence that has no keys for it.
    pub fn alpha(&self, clock: &Clock<'_>) -> f32 {
        self.keyed(clock).map_or(if self.is_keyed() { 1.0 } else { self.fixed.x }, |value| value.x)
    }

    /// For ids and visibility, which step whatever interpolation they claim.
    pub fn stepped(&self, clock: &Clock<'_>) -> Option<f32> {
        self.around(clock).map(|(from, ..)| from.value.x)
    }

    pub fn is_visible(&self, clock: &Clock<'_>) -> bool {
        self.stepped(clock).is_none_or(|value| value > 0.0)
    }

    pub fn rotation(&self, clock: &Clock<'_>) -> Quat {
        let Some((from, to, u)) = self.around(clock) else { return Quat::IDENTITY };
        let turned = match self.interpolation {
            Interpolation::CombinerOp => from.value,
            Interpolation::Linear => slerp(from.value, to.value, u),
            _ => slerp(slerp(from.value, to.value, u), slerp(from.tangents[1], to.tangents[0], u), 2.0 * u * (1.0 - u)),
        };
        // The viewer uses a sloppy key as it is, which scales its node a little.
        if (turned.length_squared() - 1.0).abs() < 0.1 {
            return Quat::from_vec4(turned);
        }
        turned.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}

/// By the shorter arc. Tangents are not unit quaternions, which glam's own would require.
fn slerp(from: Vec4, to: Vec4, u: f32) -> Vec4 {
    let (cosine, to) = if from.dot(to) < 0.0 { (-from.dot(to), -to) } else { (from.dot(to), to) };
    if 1.0 - cosine <= 1e-6 {
        return from.lerp(to, u);
    }
    let angle = libm::acosf(cosine);
    (from * libm::sinf((1.0 - u) * angle) + to * libm::sinf(u * angle)) / libm::sinf(angle)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(interpolation: Interpolation, frame: f64) -> f32 {
        let key =
            |time, value| Key { time, value: Vec4::splat(value), tangents: [Vec4::splat(4.0), Vec4::splat(16.0)] };
        let mut track = Track { interpolation, ..Track::default() };
        track.set_keys(vec![key(160.0, 8.0), key(0.0, 99.0), key(120.0, 0.0), key(201.0, 99.0)]);
        track.number(&Clock { window: [100.0, 200.0], frame, global: 0.0, global_sequences: &[] })
    }

    #[test]
    fn each_interpolation_follows_its_formula() {
        // Hermite: 8/2 + 16/8 - 4/8. Bezier: (3 * 16 + 3 * 4 + 8) / 8.
        assert_eq!(Interpolation::ALL.map(|interpolation| at(interpolation, 140.0)), [0.0, 4.0, 5.5, 8.5]);
    }

    #[test]
    fn tangents_bend_nothing_in_a_sequence_whose_keys_are_all_equal() {
        let key = |(time, value)| Key { time, value: Vec4::splat(value), tangents: [Vec4::ZERO, Vec4::splat(16.0)] };
        let mut track = Track { interpolation: Interpolation::Hermite, ..Track::default() };
        track.set_keys([(0.0, 3.0), (10.0, 3.0), (20.0, 3.0), (30.0, 7.0), (40.0, 3.0)].map(key).into());
        let until =
            |end: f64| track.number(&Clock { window: [0.0, end], frame: 5.0, global: 0.0, global_sequences: &[] });
        assert_eq!([20.0, 40.0].map(until), [3.0, 3.0 + 16.0 / 8.0]);
    }

    #[test]
    fn beyond_its_keys_a_track_blends_across_the_loop_and_not_into_another_sequence() {
        assert_eq!([190.0, 105.0].map(|frame| at(Interpolation::Linear, frame)), [4.0, 2.0]);
    }
}
