//! Reads the MDL properties that can be animated. Each is either `static Name value` or a block of keys.

use glam::{Vec4, Vec4Swizzles};

use super::syntax::Item;
use crate::formats::warcraft3::document::TransformTracks;
use crate::formats::warcraft3::track::{Interpolation, Key, Track};

impl Item<'_> {
    pub fn scalar_track(&self, keyword: &'static str, default: f32) -> Track {
        self.track(keyword, 1, default)
    }

    pub fn vector_track(&self, keyword: &'static str, default: f32) -> Track {
        self.track(keyword, 3, default)
    }

    /// Returns a colour track, converted from BGR. The default is white.
    pub fn colour_track(&self, keyword: &'static str) -> Track {
        let mut track = self.vector_track(keyword, 1.0);
        track.swap_key_red_and_blue();
        track.static_value = track.static_value.zyx().extend(0.0);
        track
    }

    pub fn transform_tracks(&self) -> TransformTracks {
        TransformTracks {
            translation: self.vector_track("Translation", 0.0),
            rotation: self.track("Rotation", 4, 0.0),
            scaling: self.vector_track("Scaling", 1.0),
        }
    }

    /// Reads every child with this keyword into one track, since a property may have a static value and keys.
    fn track(&self, keyword: &'static str, components: usize, default: f32) -> Track {
        let mut track = Track::from_scalar(default);
        for item in self.all(keyword) {
            item.read_track(&mut track, components);
        }
        track
    }

    /// Reads this item into `track`, as its static value or its keys. Each value is `components` numbers.
    pub fn read_track(&self, track: &mut Track, components: usize) {
        let declared = Interpolation::ALL.into_iter().find(|interpolation| self.has(interpolation.keyword()));
        if declared.is_none() && self.key_starts.is_empty() {
            let numbers = if self.numbers.is_empty() { &self.arguments } else { &self.numbers };
            track.static_value = to_value(numbers, components);
            return;
        }
        track.interpolation = declared.unwrap_or(Interpolation::Step);
        track.global_sequence = self.id("GlobalSeqId");
        let key_ends = self.key_starts.iter().skip(1).copied().chain([self.numbers.len()]);
        let keys = self.key_starts.iter().zip(key_ends);
        track.set_keys(keys.filter_map(|(&start, end)| to_key(self.numbers.get(start..end)?, components)).collect());
    }
}

/// Converts a time, a value and optional tangents to a key.
fn to_key(numbers: &[f64], components: usize) -> Option<Key> {
    let (&time, rest) = numbers.split_first()?;
    let mut values = rest.chunks(components).map(|numbers| to_value(numbers, components));
    let value = values.next()?;
    Some(Key { time, value, in_tangent: values.next().unwrap_or(value), out_tangent: values.next().unwrap_or(value) })
}

/// Converts numbers to a track value. A scalar fills all four components, and missing numbers are 0.
fn to_value(numbers: &[f64], components: usize) -> Vec4 {
    let component = |i: usize| numbers.get(i).map_or(0.0, |&number| number as f32);
    if components == 1 { Vec4::splat(component(0)) } else { Vec4::from_array(std::array::from_fn(component)) }
}
