//! Bones, sequences and attachments. They are part of an M2, or from Legion on may be a `.skel` file.

use std::sync::Arc;

use bitflags::bitflags;
use glam::Vec3;

use super::array::{M2Array, read_array};
use super::attachment::Attachment;
use super::chunks::Chunks;
use super::track::{Track, TransformTracks};
use super::{BURNING_CRUSADE, LEGION, WRATH};
use crate::assets::reader::Reader;
use crate::formats::wow::files::FileName;
use crate::scene::{Error, Result, limits};

#[derive(Debug, Default)]
pub struct Skeleton {
    /// The bytes in which the bones' tracks have their offsets.
    pub bone_bytes: Arc<[u8]>,
    /// The length of each global loop, in milliseconds.
    pub global_loops: Vec<u32>,
    pub sequences: Vec<Sequence>,
    pub bones: Vec<Bone>,
    pub attachments: Vec<Attachment>,
    /// The `.anim` files that it names by id.
    pub animation_file_ids: Vec<AnimationFileId>,
    /// The `.skel` file that has the sequences that this one lacks.
    pub parent: Option<FileName>,
}

/// An animation clip.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    /// The game's number for the kind of animation, such as 0 for Stand.
    pub id: u16,
    pub variation: u16,
    /// The start on the shared timeline in milliseconds. It is 0 from version 264 on.
    pub start: u32,
    /// The length in milliseconds.
    pub length: u32,
    pub looping: bool,
    /// Whether its keys are in an `.anim` file.
    pub is_external: bool,
    /// The index of the sequence whose keys it uses, if it has none itself.
    pub alias: Option<usize>,
}

/// The `.anim` file of a sequence.
#[derive(Debug)]
pub struct AnimationFileId {
    pub sequence_id: u16,
    pub variation: u16,
    pub file_id: u32,
}

bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct BoneFlags: u32 {
        const IGNORE_PARENT_TRANSLATION = 0x1;
        const IGNORE_PARENT_SCALE = 0x2;
        const IGNORE_PARENT_ROTATION = 0x4;
        const SPHERICAL_BILLBOARD = 0x8;
        const CYLINDRICAL_BILLBOARD_X = 0x10;
        const CYLINDRICAL_BILLBOARD_Y = 0x20;
        const CYLINDRICAL_BILLBOARD_Z = 0x40;

        const ANY_IGNORE_PARENT = 0x7;
        const ANY_BILLBOARD = 0x78;
    }
}

#[derive(Debug)]
pub struct Bone {
    pub flags: BoneFlags,
    /// The index of the parent, which is always an earlier bone.
    pub parent: Option<usize>,
    pub transform: TransformTracks,
    pub pivot: Vec3,
}

impl Skeleton {
    /// Parses a `.skel` file.
    pub fn parse_file(file: Vec<u8>) -> Result<Self> {
        const PARENT_ID_INDEX: usize = 2;
        let chunks = Chunks(&file);
        if !file.starts_with(b"SKL1") && chunks.find(b"SKB1").is_none() && chunks.find(b"SKS1").is_none() {
            return Err(Error::unsupported("not a skeleton file: it has no SKL1, SKS1 or SKB1 chunk"));
        }
        let mut skeleton = Self {
            animation_file_ids: read_animation_file_ids(chunks)?,
            parent: chunks.file_ids(b"SKPD").nth(PARENT_ID_INDEX).flatten(),
            ..Self::default()
        };
        if let Some(chunk) = chunks.find(b"SKS1").map(Reader::new) {
            let in_chunk = |error: Error| error.context("in the SKS1 chunk");
            skeleton.global_loops = read_global_loops(chunk).map_err(in_chunk)?;
            skeleton.sequences = read_sequences(chunk.at(M2Array::BYTES), LEGION).map_err(in_chunk)?;
        }
        if let Some(chunk) = chunks.find(b"SKB1") {
            skeleton.bones =
                read_bones(Reader::new(chunk), LEGION).map_err(|error| error.context("in the SKB1 chunk"))?;
            skeleton.bone_bytes = chunk.into();
        }
        if let Some(chunk) = chunks.find(b"SKA1") {
            skeleton.attachments = Attachment::read_all(Reader::new(chunk), LEGION).unwrap_or_default();
        }
        Ok(skeleton)
    }
}

pub fn read_animation_file_ids(chunks: Chunks<'_>) -> Result<Vec<AnimationFileId>> {
    let read = |record: &[u8; 8]| {
        let mut reader = Reader::new(record);
        Ok(AnimationFileId { sequence_id: reader.u16()?, variation: reader.u16()?, file_id: reader.u32()? })
    };
    chunks.find(b"AFID").unwrap_or_default().as_chunks().0.iter().map(read).collect()
}

pub fn read_global_loops(field: Reader<'_>) -> Result<Vec<u32>> {
    read_array(field, "global loops", 4, Reader::u32)
}

pub fn read_sequences(field: Reader<'_>, version: u32) -> Result<Vec<Sequence>> {
    read_array(field, "sequences", if version < WRATH { 68 } else { 64 }, |reader| read_sequence(reader, version))
}

pub fn read_bones(field: Reader<'_>, version: u32) -> Result<Vec<Bone>> {
    const PIVOT_BYTES: usize = 12;
    let header_size = if version < BURNING_CRUSADE { 12 } else { 16 };
    let read_bone = |reader: &mut Reader<'_>| {
        let mut header = reader.section(header_size)?;
        let _key_bone_id = header.i32()?;
        Ok(Bone {
            flags: BoneFlags::from_bits_retain(header.u32()?),
            parent: usize::try_from(header.i16()?).ok(),
            transform: TransformTracks::read(reader, version)?,
            pivot: reader.floats()?.into(),
        })
    };
    let mut bones = read_array(field, "bones", header_size + 3 * Track::size(version) + PIVOT_BYTES, read_bone)?;
    limits::PARTS.check(bones.len())?;
    for (index, bone) in bones.iter_mut().enumerate() {
        bone.parent = bone.parent.filter(|&parent| parent < index);
    }
    Ok(bones)
}

fn read_sequence(reader: &mut Reader<'_>, version: u32) -> Result<Sequence> {
    const PLAYS_ONCE: u32 = 0x1;
    const HAS_EMBEDDED_KEYS: u32 = 0x20;
    const IS_ALIAS: u32 = 0x40;
    const BYTES_FROM_FLAGS_TO_ALIAS: usize = 46;
    let is_old = version < WRATH;
    let id = reader.u16()?;
    let variation = reader.u16()?;
    let start = if is_old { reader.u32()? } else { 0 };
    let end = reader.u32()?;
    let _move_speed = reader.float()?;
    let flags = reader.u32()?;
    reader.skip(BYTES_FROM_FLAGS_TO_ALIAS)?;
    let alias = reader.u16()?;
    let is_external = !is_old && flags & HAS_EMBEDDED_KEYS == 0;
    Ok(Sequence {
        id,
        variation,
        start,
        length: end.saturating_sub(start),
        looping: flags & PLAYS_ONCE == 0,
        is_external,
        alias: (is_external && flags & IS_ALIAS != 0).then_some(alias.into()),
    })
}
