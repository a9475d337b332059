//! The parser of M2 files, versions 256 to 274.

use std::sync::Arc;

use bitflags::bitflags;
use glam::{Vec2, Vec3};

use super::array::{M2Array, read_array, to_floats};
use super::attachment::Attachment;
use super::camera::CameraRecord;
use super::chunks::Chunks;
use super::effects::{ParticleEmitter, RibbonEmitter};
use super::skeleton::{self, Skeleton};
use super::skin_profile::SkinProfile;
use super::track::{Track, TransformTracks};
use super::{LEGION, WRATH};
use crate::assets::reader::Reader;
use crate::formats::wow::blend::{MODERN_ALPHA_KEY, WRATH_ALPHA_KEY};
use crate::formats::wow::files::FileName;
use crate::scene::{Depth, Error, ErrorKind, Result, limits};

/// A parsed M2. Its indices have not been checked, except for the parents of bones and those of its skin profile.
#[derive(Debug, Default)]
pub struct Document {
    /// The file from its `MD20` signature on. Keys are read from it later.
    pub bytes: Arc<[u8]>,
    pub version: u32,
    /// Its own skeleton, which is empty if it has a `.skel` file.
    pub skeleton: Arc<Skeleton>,
    pub vertices: Vec<Vertex>,
    /// The first skin profile, in versions before 264. In later ones it is empty.
    pub embedded_skin: Arc<SkinProfile>,
    pub colours: Vec<ColourTracks>,
    pub textures: Vec<TextureDefinition>,
    pub texture_weights: Vec<Track>,
    pub texture_transforms: Vec<TransformTracks>,
    pub materials: Vec<Material>,
    pub lookups: Lookups,
    pub portrait_camera: Option<CameraRecord>,
    pub particle_emitters: Vec<ParticleEmitter>,
    pub ribbon_emitters: Vec<RibbonEmitter>,
    /// The first `.skin` file, if the model names it by id.
    pub skin_file_id: Option<FileName>,
    pub skeleton_file_id: Option<FileName>,
    /// What was left out because it could not be read, worded to follow "the model has".
    pub damage: Vec<String>,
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

impl MaterialFlags {
    pub fn depth(self) -> Depth {
        if self.contains(Self::NO_DEPTH_TEST) {
            Depth::Off
        } else if self.contains(Self::NO_DEPTH_WRITE) {
            Depth::Test
        } else {
            Depth::TestAndWrite
        }
    }
}

impl Document {
    pub fn parse(file: &[u8]) -> Result<Self> {
        if !file.starts_with(b"MD21") {
            return Self::parse_md20(file, Chunks(&[]));
        }
        let chunks = Chunks(file);
        let model = chunks.find(b"MD21").unwrap_or_default();
        let mut document = Self::parse_md20(model, chunks).map_err(|error| error.context("in the MD21 chunk"))?;
        for (texture, id) in document.textures.iter_mut().zip(chunks.file_ids(b"TXID")) {
            texture.name = texture.name.take().or(id);
        }
        document.skin_file_id = chunks.file_ids(b"SFID").next().flatten();
        document.skeleton_file_id = chunks.file_ids(b"SKID").next().flatten();
        if let Err(error) = ParticleEmitter::extend_all(&mut document.particle_emitters, chunks) {
            document.damage.push(format!("a damaged chunk about its emitters, which was ignored: {error}"));
        }
        Ok(document)
    }

    /// Returns the type of each replaceable texture, in file order.
    pub fn replaceable_types(&self) -> impl Iterator<Item = u32> {
        self.textures.iter().filter(|texture| texture.is_replaceable()).map(|texture| texture.texture_type)
    }

    /// Returns the least alpha that an alpha-keyed material keeps.
    pub fn alpha_key(&self) -> u8 {
        if self.version > WRATH { MODERN_ALPHA_KEY } else { WRATH_ALPHA_KEY }
    }

    /// Parses the model itself. `chunks` are those that follow it from Legion on.
    fn parse_md20(bytes: &[u8], chunks: Chunks<'_>) -> Result<Self> {
        const HAS_COMBINERS: u32 = 0x8;
        let file = Reader::new(bytes);
        if !bytes.starts_with(b"MD20") {
            return Err(Error::unsupported("not an M2: it does not start with MD20"));
        }
        let version = file.at(4).u32()?;
        let flags = file.at(0x10).u32()?;
        if !(256..=LEGION).contains(&version) {
            let error = file.at(4).error(format!("M2 version {version} is not one of 256 to 274"));
            return Err(error.with_kind(ErrorKind::Unsupported));
        }

        // Most header fields moved in version 264, so each has two offsets.
        let is_old = version < WRATH;
        let field = |old_offset: usize, offset: usize| file.at(if is_old { old_offset } else { offset });
        let lookup = |field| read_array(field, "a lookup table", 2, Reader::u16);
        let track_size = Track::size(version);
        let track = |reader: &mut Reader<'_>| Track::read(reader, version);
        let transform = |reader: &mut Reader<'_>| TransformTracks::read(reader, version);
        let colour = |reader: &mut Reader<'_>| Ok(ColourTracks { colour: track(reader)?, alpha: track(reader)? });

        let bytes = Arc::<[u8]>::from(bytes);
        let skeleton = Skeleton {
            bones: skeleton::read_bones(field(0x34, 0x2C), version)?,
            bone_bytes: Arc::clone(&bytes),
            global_loops: skeleton::read_global_loops(file.at(0x14))?,
            sequences: skeleton::read_sequences(file.at(0x1C), version)?,
            // Few shots need these or the camera, so damage to them does not fail the model.
            attachments: Attachment::read_all(field(0x104, 0xF0), version).unwrap_or_default(),
            animation_file_ids: skeleton::read_animation_file_ids(chunks)?,
            parent: None,
        };
        let vertices = read_array(field(0x44, 0x3C), "vertices", VERTEX_BYTES, read_vertex)?;
        let mut embedded_skin = SkinProfile::default();
        if is_old && let M2Array { count: 1.., offset } = M2Array::read(&mut file.at(0x4C))? {
            embedded_skin = SkinProfile::parse(file.at(offset), version)?;
            embedded_skin.check_fits(vertices.len())?;
        }
        let combiners = match (flags & HAS_COMBINERS != 0, is_old) {
            (false, _) => Vec::new(),
            // A converter may leave the flag on an old file that has no list.
            (true, true) => lookup(file.at(0x144)).unwrap_or_default(),
            (true, false) => lookup(file.at(0x130))?,
        };

        let mut damage = Vec::new();
        let size = ParticleEmitter::record_size(version, flags);
        let read = |reader: &mut Reader<'_>| ParticleEmitter::read(reader, version, size);
        let particle_emitters = read_emitters(field(0x13C, 0x128), "particle emitters", size, &mut damage, read)?;
        let size = RibbonEmitter::record_size(version);
        let read = |reader: &mut Reader<'_>| RibbonEmitter::read(reader, version);
        let ribbon_emitters = read_emitters(field(0x134, 0x120), "ribbon emitters", size, &mut damage, read)?;
        Ok(Self {
            bytes,
            version,
            skeleton: Arc::new(skeleton),
            vertices,
            embedded_skin: Arc::new(embedded_skin),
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
                combiners,
            },
            portrait_camera: CameraRecord::read_portrait(field(0x124, 0x110), field(0x12C, 0x118), version)
                .unwrap_or_default(),
            particle_emitters,
            ribbon_emitters,
            damage,
            ..Self::default()
        })
    }
}

/// Reads a list of emitters. If it is damaged, the model is drawn without it.
fn read_emitters<'a, T>(
    field: Reader<'a>,
    what: &str,
    record_size: usize,
    damage: &mut Vec<String>,
    read_record: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let emitters = read_array(field, what, record_size, |record| Ok(*record)).and_then(|records| {
        limits::M2_EMITTERS.check(records.len())?;
        records.into_iter().map(|mut record| read_record(&mut record).map_err(|error| error.context(what))).collect()
    });
    match emitters {
        Err(error) if error.kind() == ErrorKind::Malformed => {
            damage.push(format!("damaged emitters, which are not drawn: {error}"));
            Ok(Vec::new())
        }
        emitters => emitters,
    }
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
    // The name of a replaceable texture may be junk. The count ends a name too, since some converters write no NUL.
    let has_name = texture_type == 0 && array.count > 0;
    let path = if has_name { name.section(array.count.min(name.rest().len()))?.name()? } else { &[] };
    Ok(TextureDefinition {
        texture_type,
        repeats: [flags & REPEAT_U != 0, flags & REPEAT_V != 0],
        name: FileName::from_path(path),
    })
}

fn read_material(reader: &mut Reader<'_>) -> Result<Material> {
    Ok(Material { flags: MaterialFlags::from_bits_truncate(reader.u16()?), blend_mode: reader.u16()? })
}
