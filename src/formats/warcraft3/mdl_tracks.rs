//! The items of text MDL that are tracks.

use glam::{Vec3, Vec4};

use super::mdl_syntax::Item;
use super::track::{Interpolation, Key, Track};

impl Item<'_> {
    /// A property that is fixed, or keyed with `size` numbers to a value.
    pub fn track(&self, name: &'static str, size: usize, default: f32) -> Track {
        let mut track = Track::fixed(default);
        self.all(name).for_each(|item| item.read_into(&mut track, size));
        track
    }

    pub fn colour(&self, name: &'static str) -> Track {
        let mut track = self.track(name, 3, 1.0);
        track.reverse_keys();
        track.fixed = Vec3::new(track.fixed.z, track.fixed.y, track.fixed.x).extend(0.0);
        track
    }

    pub fn read_into(&self, track: &mut Track, size: usize) {
        let value = |numbers: &[f64]| {
            Vec4::from_array(std::array::from_fn(|i| {
                numbers.get(if size == 1 { 0 } else { i }).map_or(0.0, |&number| number as f32)
            }))
        };
        let Some(interpolation) = ["DontInterp", "Linear", "Hermite", "Bezier"]
            .iter()
            .position(|name| self.has(name))
            .or(self.key_starts.first().map(|_| 0))
        else {
            track.fixed = value(if self.numbers.is_empty() { &self.arguments } else { &self.numbers });
            return;
        };
        track.interpolation = Interpolation::ALL[interpolation];
        track.global_sequence = self.id("GlobalSeqId");
        let ends = self.key_starts.iter().skip(1).copied().chain([self.numbers.len()]);
        let key = |(&start, end): (&usize, usize)| {
            let mut values = self.numbers.get(start + 1..end).unwrap_or_default().chunks(size).map(value);
            let own = values.next()?;
            Some(Key {
                time: self.numbers[start],
                value: own,
                tangents: [values.next().unwrap_or(own), values.next().unwrap_or(own)],
            })
        };
        track.set_keys(self.key_starts.iter().zip(ends).filter_map(key).collect());
    }
}
