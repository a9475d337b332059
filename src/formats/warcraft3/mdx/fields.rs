//! The building blocks of MDX records: vectors, strings, sized records, tagged lists and tracks.

use glam::{Vec3, Vec4};

use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::legacy_name;
use crate::formats::warcraft3::track::{Interpolation, Key, Track};
use crate::scene::Result;

/// The size of a name field.
pub const NAME_BYTES: usize = 80;
/// The size of a path field.
pub const PATH_BYTES: usize = 260;

pub fn read_vec3(reader: &mut Reader<'_>) -> Result<Vec3> {
    reader.floats().map(Vec3::from)
}

/// Reads a string from a field of `length` bytes that is padded with NULs.
pub fn read_string(reader: &mut Reader<'_>, length: usize) -> Result<String> {
    reader.bytes(length).map(|bytes| legacy_name(until_nul(bytes)))
}

/// Reads the static value of a scalar track.
pub fn read_static_scalar(reader: &mut Reader<'_>) -> Result<Track> {
    reader.float().map(Track::from_scalar)
}

/// Reads the static value of a vector track.
pub fn read_static_vector(reader: &mut Reader<'_>) -> Result<Track> {
    read_vec3(reader).map(Track::from_vector)
}

/// Returns a reader for a record that starts with its size, which includes the size field itself.
pub fn sized_record<'a>(reader: &mut Reader<'a>) -> Result<Reader<'a>> {
    let start = *reader;
    let mut size = reader.u32_as_usize()?;
    if size.saturating_sub(4) > reader.rest().len() {
        // In later versions, the top byte of a camera's size selects a variant of the record.
        size &= 0xff_ffff;
    }
    reader.section(size.checked_sub(4).ok_or_else(|| start.error("a record is too short to hold its own size"))?)
}

/// Reads a tag, a count, and that many items of `item_size` bytes. Returns no items if another tag comes next.
pub fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    tag: &[u8; 4],
    item_size: usize,
    read_item: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if !reader.rest().starts_with(tag) {
        return Ok(Vec::new());
    }
    reader.skip(tag.len())?;
    let count = reader.u32_as_usize()?;
    let records = reader.records(count, item_size)?;
    reader.skip(count * item_size)?;
    records.map(|mut record| read_item(&mut record)).collect()
}

/// The type of the values of a track's keys.
#[derive(Clone, Copy)]
pub enum KeyType {
    Integer,
    Scalar,
    Vector,
    Quaternion,
}

impl KeyType {
    /// Describes a track of this type that has this tag, and is to be read into `track`.
    pub fn track<'t>(self, tag: &'static [u8; 4], track: &'t mut Track) -> TrackSlot<'t> {
        TrackSlot { tag, key_type: self, track }
    }

    fn read(self, reader: &mut Reader<'_>) -> Result<Vec4> {
        Ok(match self {
            Self::Integer => Vec4::splat(reader.i32()? as f32),
            Self::Scalar => Vec4::splat(reader.float()?),
            Self::Vector => read_vec3(reader)?.extend(0.0),
            Self::Quaternion => Vec4::from(reader.floats()?),
        })
    }
}

/// A track that a record may contain.
pub struct TrackSlot<'t> {
    tag: &'static [u8; 4],
    key_type: KeyType,
    track: &'t mut Track,
}

/// Reads tracks in any order. Tracks do not store their size, so reading stops at the first unknown tag.
pub fn read_tracks(reader: &mut Reader<'_>, slots: &mut [TrackSlot<'_>]) -> Result<()> {
    while let Some(slot) = slots.iter_mut().find(|slot| reader.rest().starts_with(slot.tag)) {
        reader.skip(slot.tag.len())?;
        let count = reader.u32_as_usize()?;
        let interpolation = Interpolation::ALL.get(reader.u32_as_usize()?).copied().unwrap_or(Interpolation::Bezier);
        slot.track.interpolation = interpolation;
        slot.track.global_sequence = usize::try_from(reader.i32()?).ok();
        let keys = (0..count).map(|_| read_key(reader, slot.key_type, interpolation)).collect::<Result<_>>()?;
        slot.track.set_keys(keys);
    }
    Ok(())
}

fn read_key(reader: &mut Reader<'_>, key_type: KeyType, interpolation: Interpolation) -> Result<Key> {
    let time = reader.i32()?.into();
    let value = key_type.read(reader)?;
    let mut key = Key { time, value, in_tangent: value, out_tangent: value };
    if matches!(interpolation, Interpolation::Hermite | Interpolation::Bezier) {
        key.in_tangent = key_type.read(reader)?;
        key.out_tangent = key_type.read(reader)?;
    }
    Ok(key)
}
