//! Keyed values. They are read from the file's bytes when asked for, since a picture needs one sequence of hundreds.

use glam::{Quat, Vec3, Vec4};

use super::document::Span;
use crate::assets::reader::{Reader, sanitise};
use crate::scene::Result;

#[derive(Clone, Copy, Debug, Default)]
pub struct Track {
    steps: bool,
    global_loop: Option<usize>,
    /// Up to version 263 these are the keys of all sequences. Later they are a span for each sequence.
    times: Span,
    values: Span,
    /// The first and last key of each sequence, up to version 263.
    ranges: Span,
}

/// A moment of a sequence.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub model: &'a [u8],
    /// Where the sequence's own keys are: the model again, or an `.anim` file.
    pub keys: &'a [u8],
    pub version: u32,
    pub global_loops: &'a [u32],
    pub sequence: usize,
    /// Milliseconds on the sequence's timeline, and since the start.
    pub local: f64,
    pub global: f64,
}

/// The last version with one timeline for all sequences.
pub const LAST_OLD_VERSION: u32 = 263;

pub fn floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    let words = bytes.as_chunks().0;
    std::array::from_fn(|i| sanitise(f32::from_le_bytes(words[i])))
}

impl Track {
    pub fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let steps = reader.u16()? == 0;
        let global_loop = usize::try_from(reader.i16()?).ok();
        let ranges = if version <= LAST_OLD_VERSION { Span::read(reader)? } else { Span::default() };
        Ok(Self { steps, global_loop, ranges, times: Span::read(reader)?, values: Span::read(reader)? })
    }

    pub fn has_keys(&self) -> bool {
        self.times.count > 0
    }

    /// The values of `size` bytes on either side of the moment, and how far it is from one to the other.
    fn around<'a>(&self, clock: &Clock<'a>, size: usize) -> Option<(&'a [u8], &'a [u8], f32)> {
        let period = self.global_loop.and_then(|index| clock.global_loops.get(index));
        let time =
            period.map_or(clock.local, |&period| if period == 0 { 0.0 } else { clock.global % f64::from(period) });
        let item = |span: Span, index: usize| {
            (index < span.count).then(|| Span::read(&mut Reader::new(clock.model).at(span.offset + 8 * index)).ok())?
        };
        let mut range = 0..usize::MAX;
        let mut source = clock.model;
        let mut spans = [self.times, self.values];
        if clock.version > LAST_OLD_VERSION {
            let is_own = period.is_none() && clock.sequence < self.times.count;
            let index = if is_own { clock.sequence } else { 0 };
            source = if is_own { clock.keys } else { clock.model };
            spans = [item(self.times, index)?, item(self.values, index)?];
        } else if let Some(Span { count: first, offset: last }) =
            item(self.ranges, clock.sequence).filter(|_| period.is_none())
        {
            range = first..last + 1;
        }
        let times = spans[0].bytes(source, 4)?.as_chunks::<4>().0;
        let values = spans[1].bytes(source, size)?;
        let count = times.len().min(values.len() / size);
        let (first, end) =
            if range.start < range.end.min(count) { (range.start, range.end.min(count)) } else { (0, count) };
        let at = |key: usize| f64::from(u32::from_le_bytes(times[key]));
        let next = first + times[first..end].partition_point(|&own| f64::from(u32::from_le_bytes(own)) <= time);
        let from = next.saturating_sub(1).max(first);
        let to = next.min(end.checked_sub(1)?);
        let share = if at(to) > at(from) && !self.steps {
            ((time - at(from)) / (at(to) - at(from))).clamp(0.0, 1.0)
        } else {
            0.0
        };
        Some((&values[from * size..], &values[to * size..], share as f32))
    }

    pub fn vector(&self, clock: &Clock<'_>) -> Option<Vec3> {
        self.around(clock, 12).map(|(from, to, share)| Vec3::from(floats(from)).lerp(floats(to).into(), share))
    }

    /// In `0..=1`, and 1 without keys.
    pub fn fraction(&self, clock: &Clock<'_>) -> f32 {
        let value = |bytes: &[u8]| f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32767.0;
        self.around(clock, 2)
            .map_or(1.0, |(from, to, share)| (value(from) + (value(to) - value(from)) * share).clamp(0.0, 1.0))
    }

    pub fn rotation(&self, clock: &Clock<'_>, is_packed: bool) -> Quat {
        let value = |bytes: &[u8]| {
            let packed = |i: usize| f32::from(u16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]])) / 32767.0 - 1.0;
            Vec4::from(if is_packed { std::array::from_fn(packed) } else { floats(bytes) })
        };
        let mixed = self.around(clock, if is_packed { 8 } else { 16 }).and_then(|(from, to, share)| {
            let from = value(from);
            let to = value(to);
            from.lerp(if from.dot(to) < 0.0 { -to } else { to }, share).try_normalize()
        });
        mixed.map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}
