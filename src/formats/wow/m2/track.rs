//! Animated values.
//!
//! Keys are read from the file's bytes on demand, because a picture needs only one sequence out of hundreds.

use glam::{Quat, Vec2, Vec3, Vec4};

use super::WRATH;
use super::array::{M2Array, to_floats};
use crate::assets::reader::Reader;
use crate::scene::Result;

/// The location of an animated value's keys.
///
/// Before version 264, `times` and `values` hold the keys of all sequences. From then on, they hold one array of keys
/// for each sequence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Track {
    is_stepped: bool,
    /// The global loop whose clock the track follows, instead of the playing sequence's.
    global_loop: Option<usize>,
    /// The indices of the first and last key of each sequence, in versions before 264.
    ranges: M2Array,
    times: M2Array,
    values: M2Array,
}

/// The animated transform of a bone or a texture.
#[derive(Debug)]
pub struct TransformTracks {
    pub translation: Track,
    pub rotation: Track,
    pub scale: Track,
}

impl TransformTracks {
    pub fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        let mut track = || Track::read(reader, version);
        Ok(Self { translation: track()?, rotation: track()?, scale: track()? })
    }

    pub fn has_keys(&self) -> bool {
        [self.translation, self.rotation, self.scale].iter().any(|track| track.times.count > 0)
    }
}

/// The time at which tracks are sampled, and the bytes that hold their keys.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub model_bytes: &'a [u8],
    /// The file that holds the playing sequence's keys: either the model or an `.anim` file.
    pub sequence_bytes: &'a [u8],
    pub version: u32,
    /// The length of each global loop.
    pub global_loops: &'a [u32],
    /// The index of the playing sequence, or `None` if the tracks know nothing of it.
    pub sequence: Option<usize>,
    /// The time on the sequence's timeline, in milliseconds.
    pub local_time: f64,
    /// The time for global loops, which keeps running when the sequence loops or ends.
    pub global_time: f64,
}

/// The way in which a rotation track stores its quaternions.
#[derive(Clone, Copy)]
pub enum QuatFormat {
    Floats,
    /// Each component is a `u16` that maps to `-1..=1`.
    Packed,
}

/// The stored keys that apply to one sequence. There are as many values as times.
struct Keys<'a> {
    times: &'a [[u8; 4]],
    values: &'a [u8],
}

/// The bytes of the values before and after a time.
struct Segment<'a> {
    from: &'a [u8],
    to: &'a [u8],
    /// The fraction of the way from the first value to the second.
    t: f32,
}

/// Returns a reader for one element of an array whose elements are pairs of 32-bit numbers.
fn pair_at(file: &[u8], array: M2Array, index: usize) -> Option<Reader<'_>> {
    (index < array.count).then(|| Reader::new(file).at(array.offset + M2Array::BYTES * index))
}

impl<'a> Keys<'a> {
    fn new(file: &'a [u8], times: M2Array, values: M2Array, value_size: usize) -> Option<Self> {
        let count = times.count.min(values.count);
        let times = &times.bytes(file, 4)?.as_chunks().0[..count];
        Some(Self { times, values: values.bytes(file, value_size)? })
    }
}

impl Track {
    /// Returns the size of a track in a file of this version.
    pub fn size(version: u32) -> usize {
        if version < WRATH { 28 } else { 20 }
    }

    pub fn read(reader: &mut Reader<'_>, version: u32) -> Result<Self> {
        Ok(Self {
            is_stepped: reader.u16()? == 0,
            global_loop: usize::try_from(reader.i16()?).ok(),
            ranges: if version < WRATH { M2Array::read(reader)? } else { M2Array::default() },
            times: M2Array::read(reader)?,
            values: M2Array::read(reader)?,
        })
    }

    /// Returns the keys of a sequence in a file from version 264 on. A track with too few arrays uses its first.
    fn separate_keys<'a>(&self, clock: &Clock<'a>, sequence: Option<usize>, value_size: usize) -> Option<Keys<'a>> {
        let (index, file) = match sequence {
            Some(index) if index < self.times.count => (index, clock.sequence_bytes),
            _ => (0, clock.model_bytes),
        };
        let inner_array = |outer| M2Array::read(&mut pair_at(clock.model_bytes, outer, index)?).ok();
        Keys::new(file, inner_array(self.times)?, inner_array(self.values)?, value_size)
    }

    /// Returns the keys of a sequence in a file before version 264. Without a valid range, all the keys are used.
    fn shared_keys<'a>(&self, clock: &Clock<'a>, sequence: Option<usize>, value_size: usize) -> Option<Keys<'a>> {
        let all = Keys::new(clock.model_bytes, self.times, self.values, value_size)?;
        if let Some(mut range) = sequence.and_then(|index| pair_at(clock.model_bytes, self.ranges, index))
            && let Ok(first) = range.u32_as_usize()
            && let Ok(last) = range.u32_as_usize()
        {
            let end = last.saturating_add(1).min(all.times.len());
            if first < end {
                return Some(Keys { times: &all.times[first..end], values: &all.values[first * value_size..] });
            }
        }
        Some(all)
    }

    /// Returns the length of the global loop that the track follows, if it follows one.
    pub fn global_loop_length(&self, clock: &Clock<'_>) -> Option<u32> {
        clock.global_loops.get(self.global_loop?).copied()
    }

    /// Returns whether the track has several keys in the clock's sequence, each of `value_size` bytes.
    pub fn is_keyed_in_sequence(&self, clock: &Clock<'_>, value_size: usize) -> bool {
        self.global_loop_length(clock).is_none()
            && self.keys(clock, clock.sequence, value_size).is_some_and(|keys| keys.times.len() > 1)
    }

    fn keys<'a>(&self, clock: &Clock<'a>, sequence: Option<usize>, value_size: usize) -> Option<Keys<'a>> {
        if clock.version < WRATH {
            self.shared_keys(clock, sequence, value_size)
        } else {
            self.separate_keys(clock, sequence, value_size)
        }
    }

    /// Finds the values around the clock's time, each of `value_size` bytes. Beyond either end, the end key holds.
    fn segment<'a>(&self, clock: &Clock<'a>, value_size: usize) -> Option<Segment<'a>> {
        let loop_length = self.global_loop_length(clock);
        let time = match loop_length {
            None => clock.local_time,
            Some(0) => 0.0,
            Some(length) => clock.global_time.rem_euclid(length.into()),
        };
        let sequence = clock.sequence.filter(|_| loop_length.is_none());
        let Keys { times, values } = self.keys(clock, sequence, value_size)?;

        let to_time = |bytes: [u8; 4]| f64::from(u32::from_le_bytes(bytes));
        let next = times.partition_point(|&key_time| to_time(key_time) <= time);
        let from = next.saturating_sub(1);
        let to = next.min(times.len().checked_sub(1)?);
        let start = to_time(times[from]);
        let end = to_time(times[to]);
        let t = if end > start && !self.is_stepped { ((time - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 };
        Some(Segment { from: &values[from * value_size..], to: &values[to * value_size..], t: t as f32 })
    }

    /// Returns the value of a track of floats, or `None` if it has no keys.
    pub fn scalar(&self, clock: &Clock<'_>) -> Option<f32> {
        let Segment { from, to, t } = self.segment(clock, 4)?;
        let [[from], [to]] = [from, to].map(to_floats);
        Some(from + (to - from) * t)
    }

    /// Returns the value of a track of flags. It is on if there are no keys.
    pub fn is_on(&self, clock: &Clock<'_>) -> bool {
        self.segment(clock, 1).is_none_or(|segment| segment.from[0] != 0)
    }

    /// Returns the value of a track of 16-bit indices. It is 0 if there are no keys.
    pub fn index(&self, clock: &Clock<'_>) -> u16 {
        self.segment(clock, 2).map_or(0, |Segment { from, .. }| u16::from_le_bytes([from[0], from[1]]))
    }

    /// Returns the value of a track whose keys are the x and y of a direction, and a length with the sign of its z.
    pub fn packed_vector(&self, clock: &Clock<'_>) -> Option<Vec3> {
        const LENGTH_UNIT: f32 = 0.042_386_48;
        let unpack = |bytes: &[u8]| {
            let xy = Vec2::new((bytes[0] as i8).into(), (bytes[1] as i8).into()) / 128.0;
            let length = f32::from(i16::from_le_bytes([bytes[2], bytes[3]])) * LENGTH_UNIT;
            (xy * length.abs()).extend((1.0 - xy.length_squared()).max(0.0).sqrt() * length)
        };
        let Segment { from, to, t } = self.segment(clock, 4)?;
        Some(unpack(from).lerp(unpack(to), t))
    }

    /// Returns the value of a vector track, or `None` if it has no keys.
    pub fn vector(&self, clock: &Clock<'_>) -> Option<Vec3> {
        let Segment { from, to, t } = self.segment(clock, 12)?;
        Some(Vec3::from(to_floats(from)).lerp(to_floats(to).into(), t))
    }

    /// Returns the value of a track whose keys are a value and two tangents. It goes straight from key to key.
    pub fn spline_value<const N: usize>(&self, clock: &Clock<'_>) -> Option<[f32; N]> {
        let Segment { from, to, t } = self.segment(clock, 3 * size_of::<[f32; N]>())?;
        let [from, to] = [from, to].map(to_floats::<N>);
        Some(std::array::from_fn(|index| from[index] + (to[index] - from[index]) * t))
    }

    /// Returns the value of an alpha or weight track, in `0..=1`. It is 1 if there are no keys.
    pub fn alpha(&self, clock: &Clock<'_>) -> f32 {
        let Some(Segment { from, to, t }) = self.segment(clock, 2) else { return 1.0 };
        let value = |bytes: &[u8]| f32::from(i16::from_le_bytes([bytes[0], bytes[1]])) / 32767.0;
        (value(from) + (value(to) - value(from)) * t).clamp(0.0, 1.0)
    }

    /// Returns the value of a rotation track, by normalised linear interpolation. It is the identity without keys.
    pub fn rotation(&self, clock: &Clock<'_>, format: QuatFormat) -> Quat {
        let Some(Segment { from, to, t }) = self.segment(clock, format.size()) else { return Quat::IDENTITY };
        let from = format.decode(from);
        let to = format.decode(to);
        let nearer_to = if from.dot(to) < 0.0 { -to } else { to };
        from.lerp(nearer_to, t).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}

impl QuatFormat {
    fn size(self) -> usize {
        match self {
            Self::Floats => 16,
            Self::Packed => 8,
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec4 {
        let unpack = |i: usize| f32::from(u16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]])) / 32767.0 - 1.0;
        match self {
            Self::Floats => to_floats(bytes).into(),
            Self::Packed => Vec4::from_array(std::array::from_fn(unpack)),
        }
    }
}
