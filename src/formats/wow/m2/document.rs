//! The M2 file, versions 256 to 274.

use glam::{Vec2, Vec3};

use super::track::{LAST_OLD_VERSION, Track, floats};
use crate::assets::reader::{Reader, until_nul};
use crate::formats::wow::files::FileName;
use crate::scene::{Error, Result, limits};

/// So many records at an offset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub count: usize,
    pub offset: usize,
}

impl Span {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { count: reader.size()?, offset: reader.size()? })
    }

    pub fn bytes(self, file: &[u8], size: usize) -> Option<&[u8]> {
        file.get(self.offset..)?.get(..self.count.checked_mul(size)?)
    }
}

/// The records of the span that `field` is at.
pub fn list<'a, T>(
    mut field: Reader<'a>,
    what: &str,
    size: usize,
    read: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let span = Span::read(&mut field);
    let items = span.and_then(|span| {
        field.at(span.offset).records(span.count, size)?.map(|mut record| read(&mut record)).collect()
    });
    items.map_err(|error| error.context(what))
}

#[derive(Debug, Default)]
pub struct Document {
    /// From its `MD20` on. Tracks and the oldest views are read from it later.
    pub bytes: Vec<u8>,
    pub version: u32,
    pub global_loops: Vec<u32>,
    pub sequences: Vec<Sequence>,
    pub bones: Vec<Bone>,
    pub vertices: Vec<Vertex>,
    /// Where the first view is, up to version 263.
    pub own_view: Option<usize>,
    /// A colour and an alpha.
    pub colours: Vec<[Track; 2]>,
    pub textures: Vec<TextureSlot>,
    pub weights: Vec<Track>,
    /// Translation, rotation and scale.
    pub texture_motions: Vec<[Track; 3]>,
    /// Flags and blend mode.
    pub materials: Vec<[u16; 2]>,
    pub lookups: Lookups,
    pub skin_id: Option<FileName>,
    /// By the id and variation of the sequence.
    pub animation_ids: Vec<([u16; 2], u32)>,
}

/// A batch has a start in each of these.
#[derive(Debug, Default)]
pub struct Lookups {
    pub textures: Vec<u16>,
    pub coordinate_sets: Vec<u16>,
    pub weights: Vec<u16>,
    pub motions: Vec<u16>,
    pub combiners: Vec<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub id: u16,
    pub variation: u16,
    /// In milliseconds.
    pub start: u32,
    pub length: u32,
    pub looping: bool,
    pub has_own_file: bool,
    /// The sequence whose keys it uses.
    pub alias: Option<usize>,
}

#[derive(Debug)]
pub struct Bone {
    pub flags: u32,
    /// Always an earlier one.
    pub parent: Option<usize>,
    /// Translation, rotation and scale.
    pub tracks: [Track; 3],
    pub pivot: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub weights: [u8; 4],
    pub bones: [u8; 4],
    pub normal: Vec3,
    pub coordinates: [Vec2; 2],
}

#[derive(Debug)]
pub struct TextureSlot {
    /// Other than 0, it is filled from the game's tables.
    pub kind: u32,
    pub repeats: [bool; 2],
    pub name: Option<FileName>,
}

impl Document {
    pub fn parse(file: &[u8]) -> Result<Self> {
        if !file.starts_with(b"MD21") {
            return Self::parse_plain(file);
        }
        let mut reader = Reader::new(file);
        let mut chunks = Vec::new();
        while let Ok((tag, length)) = reader.array::<4>().and_then(|tag| Ok((tag, reader.size()?))) {
            chunks.push((tag, reader.bytes(length.min(reader.rest().len()))?));
        }
        let chunk = |wanted: &[u8; 4]| chunks.iter().find(|(tag, _)| tag == wanted).map_or(&[][..], |(_, bytes)| bytes);
        let ids = |tag| chunk(tag).as_chunks().0.iter().map(|&id| u32::from_le_bytes(id));
        let mut document = Self::parse_plain(chunk(b"MD21")).map_err(|error| error.context("in the MD21 chunk"))?;
        for (slot, id) in document.textures.iter_mut().zip(ids(b"TXID")) {
            slot.name = slot.name.take().or(FileName::of_id(id));
        }
        document.skin_id = ids(b"SFID").next().and_then(FileName::of_id);
        let sequences = ids(b"AFID").step_by(2).map(|pair| [pair as u16, (pair >> 16) as u16]);
        document.animation_ids = sequences.zip(ids(b"AFID").skip(1).step_by(2)).collect();
        Ok(document)
    }

    fn parse_plain(bytes: &[u8]) -> Result<Self> {
        let file = Reader::new(bytes);
        if !bytes.starts_with(b"MD20") {
            return Err(Error::malformed("not an M2: it does not start with MD20"));
        }
        let version = file.at(4).u32()?;
        let flags = file.at(0x10).u32()?;
        if !(256..=274).contains(&version) {
            return Err(file.at(4).error(format!("M2 version {version} is not one of 256 to 274")));
        }
        let is_old = version <= LAST_OLD_VERSION;
        let field = |old: usize, new: usize| file.at(if is_old { old } else { new });
        let track_bytes = if is_old { 28 } else { 20 };
        let track = |reader: &mut Reader<'_>| Track::read(reader, version);
        let three_tracks = |reader: &mut Reader<'_>| Ok([track(reader)?, track(reader)?, track(reader)?]);
        let lookup = |old, new| list(field(old, new), "a lookup table", 2, Reader::u16);
        let bone_head = if version < 260 { 12 } else { 16 };
        let bone = |reader: &mut Reader<'_>| {
            let mut head = Reader::new(reader.bytes(bone_head)?).at(4);
            let flags = head.u32()?;
            let parent = usize::try_from(head.i16()?).ok();
            Ok(Bone { flags, parent, tracks: three_tracks(reader)?, pivot: reader.floats()?.into() })
        };
        let mut bones = list(field(0x34, 0x2C), "bones", bone_head + 3 * track_bytes + 12, bone)?;
        limits::PARTS.check(bones.len())?;
        bones
            .iter_mut()
            .enumerate()
            .for_each(|(index, bone)| bone.parent = bone.parent.filter(|&parent| parent < index));
        let views = is_old.then(|| Span::read(&mut file.at(0x4C))).transpose()?;
        Ok(Self {
            bytes: bytes.to_vec(),
            version,
            global_loops: list(file.at(0x14), "global loops", 4, Reader::u32)?,
            sequences: list(file.at(0x1C), "sequences", if is_old { 68 } else { 64 }, |reader| {
                sequence(reader, is_old)
            })?,
            bones,
            vertices: list(field(0x44, 0x3C), "vertices", 48, |reader| reader.bytes(48).map(vertex))?,
            own_view: views.filter(|views| views.count > 0).map(|views| views.offset),
            colours: list(field(0x54, 0x48), "colours", 2 * track_bytes, |reader| {
                Ok([track(reader)?, track(reader)?])
            })?,
            textures: list(field(0x5C, 0x50), "textures", 16, texture_slot)?,
            weights: list(field(0x64, 0x58), "weights", track_bytes, track)?,
            texture_motions: list(field(0x74, 0x60), "texture transforms", 3 * track_bytes, three_tracks)?,
            materials: list(field(0x84, 0x70), "materials", 4, |reader| Ok([reader.u16()?, reader.u16()?]))?,
            lookups: Lookups {
                textures: lookup(0x94, 0x80)?,
                coordinate_sets: lookup(0x9C, 0x88)?,
                weights: lookup(0xA4, 0x90)?,
                motions: lookup(0xAC, 0x98)?,
                combiners: if !is_old && flags & 8 != 0 { lookup(0, 0x130)? } else { Vec::new() },
            },
            ..Self::default()
        })
    }
}

fn sequence(reader: &mut Reader<'_>, is_old: bool) -> Result<Sequence> {
    const PLAYS_ONCE: u32 = 0x1;
    const KEYS_INSIDE: u32 = 0x20;
    const ALIAS: u32 = 0x40;
    let id = reader.u16()?;
    let variation = reader.u16()?;
    let start = if is_old { reader.u32()? } else { 0 };
    let end = reader.u32()?;
    let flags = reader.skip(4).and_then(|()| reader.u32())?;
    let alias = reader.skip(46).and_then(|()| reader.u16())?;
    Ok(Sequence {
        id,
        variation,
        start,
        length: end.saturating_sub(start),
        looping: flags & PLAYS_ONCE == 0,
        has_own_file: !is_old && flags & KEYS_INSIDE == 0,
        alias: (!is_old && flags & ALIAS != 0).then_some(alias.into()),
    })
}

fn vertex(bytes: &[u8]) -> Vertex {
    let [weights, bones] = [12, 16].map(|at| std::array::from_fn(|i| bytes[at + i]));
    let coordinates = [32, 40].map(|at| floats(&bytes[at..]).into());
    Vertex {
        position: floats(bytes).into(),
        weights,
        bones,
        normal: Vec3::from(floats(&bytes[20..])).normalize_or_zero(),
        coordinates,
    }
}

fn texture_slot(reader: &mut Reader<'_>) -> Result<TextureSlot> {
    let kind = reader.u32()?;
    let flags = reader.u32()?;
    let span = Span::read(reader)?;
    let name = if span.count == 0 { &[] } else { until_nul(reader.at(span.offset).name()?) };
    Ok(TextureSlot {
        kind,
        repeats: [flags & 1 != 0, flags & 2 != 0],
        name: FileName::of_path(&name[..name.len().min(span.count)]),
    })
}
