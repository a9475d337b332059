//! The parser of M2 files, versions 256 to 274.

use bitflags::bitflags;
use glam::{Vec2, Vec3};

use super::array::{M2Array, read_array, to_floats};
use super::attachment::Attachment;
use super::camera::CameraRecord;
use super::track::{Track, TransformTracks};
use super::{BURNING_CRUSADE, WRATH};
use crate::assets::reader::Reader;
use crate::formats::wow::files::FileName;
use crate::scene::{Error, ErrorKind, Result, limits};

/// A parsed M2. Its indices have not been checked, except for the parents of bones.
#[derive(Debug, Default)]
pub struct Document {
    /// The file from its `MD20` signature on. Keys and embedded skin profiles are read from it later.
    pub bytes: Vec<u8>,
    pub version: u32,
    /// The length of each global loop, in milliseconds.
    pub global_loops: Vec<u32>,
    pub sequences: Vec<Sequence>,
    pub bones: Vec<Bone>,
    pub vertices: Vec<Vertex>,
    /// The offset of the first skin profile, in versions before 264.
    pub embedded_skin_offset: Option<usize>,
    pub colours: Vec<ColourTracks>,
    pub textures: Vec<TextureDefinition>,
    pub texture_weights: Vec<Track>,
    pub texture_transforms: Vec<TransformTracks>,
    pub materials: Vec<Material>,
    pub lookups: Lookups,
    pub attachments: Vec<Attachment>,
    pub portrait_camera: Option<CameraRecord>,
    /// The first `.skin` file, if the model names it by id.
    pub skin_file_id: Option<FileName>,
    /// The `.anim` files that the model names by id.
    pub animation_file_ids: Vec<AnimationFileId>,
}

/// The tables through which batches refer to other lists. A batch uses consecutive entries, one for each texture.
#[derive(Debug, Default)]
pub struct Lookups {
    pub textures: Vec<u16>,
    /// Each entry is 0 or 1 for a UV set, or `u16::MAX` for a sphere map.
    pub uv_sets: Vec<u16>,
    pub texture_weights: Vec<u16>,
    pub texture_transforms: Vec<u16>,
    pub combiners: Vec<u16>,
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
        const SPHERICAL_BILLBOARD = 0x8;
        const CYLINDRICAL_BILLBOARD_X = 0x10;
        const CYLINDRICAL_BILLBOARD_Y = 0x20;
        const CYLINDRICAL_BILLBOARD_Z = 0x40;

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

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub bone_weights: [u8; 4],
    pub bone_indices: [u8; 4],
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
}

/// An animated colour that batches can be multiplied by.
#[derive(Debug)]
pub struct ColourTracks {
    pub colour: Track,
    pub alpha: Track,
}

/// An entry of the model's texture list.
#[derive(Debug)]
pub struct TextureDefinition {
    /// Type 0 names a file. Any other type is replaceable: the game takes it from its database.
    pub texture_type: u32,
    /// Whether the texture repeats in u and in v.
    pub repeats: [bool; 2],
    pub name: Option<FileName>,
}

impl TextureDefinition {
    pub fn is_replaceable(&self) -> bool {
        self.texture_type != 0
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct MaterialFlags: u16 {
        const UNLIT = 0x1;
        const UNFOGGED = 0x2;
        const TWO_SIDED = 0x4;
        const NO_DEPTH_TEST = 0x8;
        const NO_DEPTH_WRITE = 0x10;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Material {
    pub flags: MaterialFlags,
    pub blend_mode: u16,
}

impl Document {
    pub fn parse(file: &[u8]) -> Result<Self> {
        if file.starts_with(b"MD21") { Self::parse_chunked(file) } else { Self::parse_md20(file) }
    }

    /// Parses the form that Legion introduced: the model in an `MD21` chunk, followed by chunks of file ids.
    fn parse_chunked(file: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(file);
        let mut chunks = Vec::new();
        while let Ok(tag) = reader.array::<4>()
            && let Ok(length) = reader.u32_as_usize()
        {
            chunks.push((tag, reader.bytes(length.min(reader.rest().len()))?));
        }
        let chunk = |wanted: &[u8; 4]| chunks.iter().find(|(tag, _)| tag == wanted).map_or(&[][..], |(_, bytes)| bytes);
        let file_ids = |tag| chunk(tag).as_chunks().0.iter().map(|&id| FileName::from_id(u32::from_le_bytes(id)));

        let mut document = Self::parse_md20(chunk(b"MD21")).map_err(|error| error.context("in the MD21 chunk"))?;
        for (texture, id) in document.textures.iter_mut().zip(file_ids(b"TXID")) {
            texture.name = texture.name.take().or(id);
        }
        document.skin_file_id = file_ids(b"SFID").next().flatten();
        for record in chunk(b"AFID").as_chunks::<8>().0 {
            let mut reader = Reader::new(record);
            let entry =
                AnimationFileId { sequence_id: reader.u16()?, variation: reader.u16()?, file_id: reader.u32()? };
            document.animation_file_ids.push(entry);
        }
        Ok(document)
    }

    fn parse_md20(bytes: &[u8]) -> Result<Self> {
        const HAS_COMBINERS: u32 = 0x8;
        let file = Reader::new(bytes);
        if !bytes.starts_with(b"MD20") {
            return Err(Error::unsupported("not an M2: it does not start with MD20"));
        }
        let version = file.at(4).u32()?;
        let flags = file.at(0x10).u32()?;
        if !(256..=274).contains(&version) {
            let error = file.at(4).error(format!("M2 version {version} is not one of 256 to 274"));
            return Err(error.with_kind(ErrorKind::Unsupported));
        }

        // Most header fields moved in version 264, so each has two offsets.
        let is_old = version < WRATH;
        let field = |old_offset: usize, offset: usize| file.at(if is_old { old_offset } else { offset });
        let lookup = |field| read_array(field, "a lookup table", 2, Reader::u16);
        let sequence_size = if is_old { 68 } else { 64 };
        let track_size = Track::size(version);
        let sequence = |reader: &mut Reader<'_>| read_sequence(reader, version);
        let track = |reader: &mut Reader<'_>| Track::read(reader, version);
        let transform = |reader: &mut Reader<'_>| TransformTracks::read(reader, version);
        let colour = |reader: &mut Reader<'_>| Ok(ColourTracks { colour: track(reader)?, alpha: track(reader)? });

        let bones = read_bones(field(0x34, 0x2C), version)?;
        let skin_profiles = if is_old { M2Array::read(&mut file.at(0x4C))? } else { M2Array::default() };
        Ok(Self {
            bytes: bytes.to_vec(),
            version,
            global_loops: read_array(file.at(0x14), "global loops", 4, Reader::u32)?,
            sequences: read_array(file.at(0x1C), "sequences", sequence_size, sequence)?,
            bones,
            vertices: read_array(field(0x44, 0x3C), "vertices", VERTEX_BYTES, read_vertex)?,
            embedded_skin_offset: (skin_profiles.count > 0).then_some(skin_profiles.offset),
            colours: read_array(field(0x54, 0x48), "colours", 2 * track_size, colour)?,
            textures: read_array(field(0x5C, 0x50), "textures", 16, read_texture)?,
            texture_weights: read_array(field(0x64, 0x58), "weights", track_size, track)?,
            texture_transforms: read_array(field(0x74, 0x60), "texture transforms", 3 * track_size, transform)?,
            materials: read_array(field(0x84, 0x70), "materials", 4, read_material)?,
            lookups: Lookups {
                textures: lookup(field(0x94, 0x80))?,
                uv_sets: lookup(field(0x9C, 0x88))?,
                texture_weights: lookup(field(0xA4, 0x90))?,
                texture_transforms: lookup(field(0xAC, 0x98))?,
                combiners: if !is_old && flags & HAS_COMBINERS != 0 { lookup(file.at(0x130))? } else { Vec::new() },
            },
            // Few shots need these, so damage here does not fail the model.
            attachments: Attachment::read_all(field(0x104, 0xF0), version).unwrap_or_default(),
            portrait_camera: CameraRecord::read_portrait(field(0x124, 0x110), field(0x12C, 0x118), version)
                .unwrap_or_default(),
            ..Self::default()
        })
    }
}

fn read_bones(field: Reader<'_>, version: u32) -> Result<Vec<Bone>> {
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
    Ok(Sequence {
        id,
        variation,
        start,
        length: end.saturating_sub(start),
        looping: flags & PLAYS_ONCE == 0,
        is_external: !is_old && flags & HAS_EMBEDDED_KEYS == 0,
        alias: (!is_old && flags & IS_ALIAS != 0).then_some(alias.into()),
    })
}

const VERTEX_BYTES: usize = 48;

fn read_vertex(reader: &mut Reader<'_>) -> Result<Vertex> {
    let bytes = reader.bytes(VERTEX_BYTES)?;
    Ok(Vertex {
        position: to_floats(bytes).into(),
        bone_weights: std::array::from_fn(|i| bytes[12 + i]),
        bone_indices: std::array::from_fn(|i| bytes[16 + i]),
        normal: Vec3::from(to_floats(&bytes[20..])).normalize_or_zero(),
        uvs: [to_floats(&bytes[32..]).into(), to_floats(&bytes[40..]).into()],
    })
}

fn read_texture(reader: &mut Reader<'_>) -> Result<TextureDefinition> {
    const REPEAT_U: u32 = 0x1;
    const REPEAT_V: u32 = 0x2;
    let texture_type = reader.u32()?;
    let flags = reader.u32()?;
    let array = M2Array::read(reader)?;
    let mut name = reader.at(array.offset);
    // The count ends the name too, since some converters write no NUL.
    let path = if array.count == 0 { &[] } else { name.section(array.count.min(name.rest().len()))?.name()? };
    Ok(TextureDefinition {
        texture_type,
        repeats: [flags & REPEAT_U != 0, flags & REPEAT_V != 0],
        name: FileName::from_path(path),
    })
}

fn read_material(reader: &mut Reader<'_>) -> Result<Material> {
    Ok(Material { flags: MaterialFlags::from_bits_truncate(reader.u16()?), blend_mode: reader.u16()? })
}
