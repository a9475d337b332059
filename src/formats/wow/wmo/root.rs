//! The parser of root files, which hold everything that the groups share.

use std::collections::BTreeMap;
use std::ops::Range;

use bitflags::bitflags;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::chunks::{Chunks, read_bounds, read_colour, read_vec3};
use super::group::{GroupFlags, GroupHeader};
use super::portal::{Portal, PortalRef, read_portal_refs, read_portals};
use super::shaders;
use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::wow::blend::BlendMode;
use crate::formats::wow::files::FileName;
use crate::formats::wow::fog::FogParams;
use crate::scene::{Bounds, Error, Location, Result, Rgba, Shading, Warnings, limits, unit_rgb};

bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct RootFlags: u16 {
        /// Transition vertices keep their stored colours, whatever their distance from a portal.
        const NO_DOORWAY_FADE = 0x1;
        /// Vertex colours are added to the light instead of multiplying it.
        const UNIFIED_LIGHTING = 0x2;
        /// A group's liquid field is a LiquidType id.
        const LIQUID_TYPE_IDS = 0x4;
        /// Vertex colours are already at half scale.
        const NO_COLOUR_FIX_UP = 0x8;
    }
}

/// A parsed root file.
#[derive(Debug)]
pub struct Root {
    pub flags: RootFlags,
    pub ambient: Rgba,
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the tests on real files read it"))]
    pub bounds: Bounds,
    /// The file names others by FileDataID, as those of Legion and later do.
    pub uses_file_ids: bool,
    pub materials: Vec<Material>,
    pub groups: Vec<GroupInfo>,
    pub portals: Vec<Portal>,
    /// The portal references of all groups. Invalid ones are `None`.
    portal_refs: Vec<Option<PortalRef>>,
    pub doodad_sets: Vec<DoodadSet>,
    /// The distinct models that doodads use.
    pub doodad_models: Vec<FileName>,
    pub doodads: Vec<Doodad>,
    pub fogs: Vec<FogVolume>,
    /// The number of lights. They are already baked into the vertex colours, so they are not read.
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the tests on real files read it"))]
    pub light_count: usize,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct MaterialFlags: u32 {
        const UNLIT = 0x1;
        const UNFOGGED = 0x2;
        const TWO_SIDED = 0x4;
        const NIGHT_GLOW = 0x10;
        const WINDOW = 0x20;
        const CLAMP_U = 0x40;
        const CLAMP_V = 0x80;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub flags: MaterialFlags,
    pub shader: u32,
    pub blend_mode: BlendMode,
    /// The textures that the shader reads.
    pub textures: [Option<FileName>; Shading::MAX_STAGES],
    /// Whether it has four layers, and also a reflection or height maps, which are not drawn.
    pub has_layer_extras: bool,
    pub night_glow: Rgba,
    /// The colour of indoor water that uses this material.
    pub tint: Rgba,
    /// The speed at which the first two textures scroll, in texture widths per second.
    pub scroll_speeds: [Vec2; 2],
}

/// What the root file says about a group.
#[derive(Debug)]
pub struct GroupInfo {
    /// A subset of the flags in the group's own file.
    pub flags: GroupFlags,
    pub bounds: Bounds,
    pub name: String,
    pub file_id: Option<FileName>,
}

/// A named selection of doodads.
#[derive(Debug)]
pub struct DoodadSet {
    pub name: String,
    /// Indices into [`Root::doodads`], which may be out of range.
    pub doodads: Range<usize>,
}

/// A placement of an M2 model.
#[derive(Debug)]
pub struct Doodad {
    /// An index into [`Root::doodad_models`].
    pub model: Option<usize>,
    pub world_from_model: Mat4,
    /// The colour of its light, if it is indoors.
    pub colour: Rgba,
}

/// A sphere in which the fog differs from the building's default.
#[derive(Debug)]
pub struct FogVolume {
    /// The fog fades to that of the outdoors, and `fog` is not used.
    pub is_outdoors: bool,
    pub centre: Vec3,
    /// The distance up to which the volume has its full effect.
    pub inner_radius: f32,
    /// The distance from which it has none.
    pub outer_radius: f32,
    pub fog: FogParams,
}

impl Root {
    pub fn parse(file: &[u8], model_warnings: &Warnings) -> Result<Self> {
        const LIGHT_BYTES: usize = 48;
        let mut warnings = ParseWarnings::default();
        let chunks = Chunks::from_file(file, &mut warnings)?;
        let missing_chunk = |tag: &str| {
            if warnings.is_empty() {
                Error::malformed(format!("the root has no {tag} chunk"))
            } else {
                Error::malformed(format!("the file is cut off before its {tag} chunk")).at(Location::Byte(file.len()))
            }
        };
        let mut header = chunks.first(b"MOHD").ok_or_else(|| missing_chunk("MOHD"))?;
        if !chunks.has(b"MOGI") {
            return Err(missing_chunk("MOGI"));
        }
        let _counts = header.array::<0x1C>()?;
        let ambient = read_colour(&mut header)?;
        let _area_id = header.u32()?;
        let bounds = read_bounds(&mut header)?;
        let flags = RootFlags::from_bits_retain(header.u16()?);

        let groups = read_groups(&chunks)?;
        let portals = read_portals(&chunks, &mut warnings)?;
        let mut doodad_models = DoodadModels::new(&chunks)?;
        let root = Self {
            flags,
            ambient: read_ambient_volume(&chunks).unwrap_or(ambient),
            bounds,
            uses_file_ids: chunks.has(b"GFID") || chunks.has(b"MODI") || !chunks.has(b"MOTX"),
            materials: read_materials(&chunks)?,
            portal_refs: read_portal_refs(&chunks, groups.len(), portals.len(), &mut warnings)?,
            groups,
            portals,
            doodad_sets: chunks.records(b"MODS", 32, read_doodad_set)?,
            doodads: chunks.records(b"MODD", 40, |reader| read_doodad(reader, &mut doodad_models))?,
            doodad_models: doodad_models.names,
            fogs: chunks.records(b"MFOG", 48, read_fog_volume)?,
            light_count: chunks.bytes(b"MOLT").len() / LIGHT_BYTES,
        };
        warnings.report(Location::Byte, model_warnings);
        Ok(root)
    }

    /// Returns the valid portal references of the group with this header.
    pub fn portal_refs<'r>(&'r self, header: &GroupHeader) -> impl Iterator<Item = &'r PortalRef> + use<'r> {
        self.portal_refs.iter().take(header.portal_refs.end).skip(header.portal_refs.start).flatten()
    }

    /// Returns whether a group has portal references beyond the end of the root's list.
    pub fn lacks_portal_refs(&self, header: &GroupHeader) -> bool {
        !header.portal_refs.is_empty() && header.portal_refs.end > self.portal_refs.len()
    }
}

/// Returns the string at a byte offset in a chunk of NUL-terminated strings.
fn string_at(strings: &[u8], offset: usize) -> &[u8] {
    let rest = strings.get(offset..).unwrap_or_default();
    until_nul(&rest[..rest.len().min(limits::NAME_BYTES.max)])
}

/// Returns the colour of the first ambient volume, which in later versions replaces that of the header.
fn read_ambient_volume(chunks: &Chunks<'_>) -> Option<Rgba> {
    const COLOUR_OFFSET: usize = 0x14;
    let body = chunks.first(b"MAVG")?;
    read_colour(&mut body.at(body.offset() + COLOUR_OFFSET)).ok()
}

fn read_materials(chunks: &Chunks<'_>) -> Result<Vec<Material>> {
    let paths = chunks.first(b"MOTX").map(Reader::rest);
    let read_texture = |reader: &mut Reader<'_>| -> Result<Option<FileName>> {
        let field = reader.u32()?;
        Ok(match paths {
            Some(paths) => FileName::from_path(string_at(paths, field as usize)),
            None => FileName::from_id(field),
        })
    };
    let read_speeds = |reader: &mut Reader<'_>| Ok([reader.floats()?.into(), reader.floats()?.into()]);
    let mut speeds = chunks.records(b"MOUV", 16, read_speeds)?.into_iter();
    chunks.records(b"MOMT", 64, |reader| {
        let flags = MaterialFlags::from_bits_retain(reader.u32()?);
        let shader = reader.u32()?;
        let blend_mode = BlendMode::from_wmo(reader.u32()?);
        let first = read_texture(reader)?;
        let night_glow = read_colour(reader)?;
        let _scratch = reader.u32()?;
        let second = read_texture(reader)?;
        let tint = read_colour(reader)?;
        let _footstep_surface = reader.u32()?;
        let third = read_texture(reader)?;
        let has_reflection = first.is_some();
        let mut textures = if shader == shaders::FOUR_LAYERS {
            [second, third, read_texture(reader)?, read_texture(reader)?]
        } else {
            [first, second, third, None]
        };
        let has_heights = reader.array::<16>()? != [0; 16];
        let has_layer_extras = shader == shaders::FOUR_LAYERS && (has_reflection || has_heights);
        // The fields of textures that the shader does not read often hold junk.
        textures[shaders::texture_count(shader)..].fill(None);
        let scroll_speeds = speeds.next().unwrap_or_default();
        Ok(Material { flags, shader, blend_mode, textures, has_layer_extras, night_glow, tint, scroll_speeds })
    })
}

fn read_groups(chunks: &Chunks<'_>) -> Result<Vec<GroupInfo>> {
    const RECORD_BYTES: usize = 32;
    limits::PARTS.check(chunks.bytes(b"MOGI").len() / RECORD_BYTES)?;
    let names = chunks.bytes(b"MOGN");
    let mut file_ids = chunks.records(b"GFID", 4, Reader::u32)?.into_iter();
    chunks.records(b"MOGI", RECORD_BYTES, |reader| {
        let mut flags = GroupFlags::from_bits_retain(reader.u32()?);
        let bounds = read_bounds(reader)?;
        let name = legacy_name(string_at(names, reader.u32_as_usize()?));
        // Before Cataclysm, only this name marks an antiportal.
        if name == "antiportal" {
            flags |= GroupFlags::ANTIPORTAL;
        }
        Ok(GroupInfo { flags, bounds, name, file_id: file_ids.next().and_then(FileName::from_id) })
    })
}

fn read_doodad_set(reader: &mut Reader<'_>) -> Result<DoodadSet> {
    let name = legacy_name(until_nul(reader.bytes(20)?));
    let first = reader.u32_as_usize()?;
    let count = reader.u32_as_usize()?;
    Ok(DoodadSet { name, doodads: first..first.saturating_add(count) })
}

/// Collects the distinct models that doodads name.
struct DoodadModels<'a> {
    /// The `MODN` chunk.
    paths: &'a [u8],
    /// The `MODI` chunk, which replaces `MODN` in later versions.
    file_ids: Vec<u32>,
    names: Vec<FileName>,
    /// The index in `names` for each value of a doodad's name field.
    by_field: BTreeMap<usize, usize>,
    by_name: BTreeMap<FileName, usize>,
}

impl<'a> DoodadModels<'a> {
    fn new(chunks: &Chunks<'a>) -> Result<Self> {
        let file_ids = chunks.records(b"MODI", 4, Reader::u32)?;
        Ok(Self {
            paths: chunks.bytes(b"MODN"),
            file_ids,
            names: Vec::new(),
            by_field: BTreeMap::new(),
            by_name: BTreeMap::new(),
        })
    }

    /// Returns the index of the model that a name field means. The field is an offset in `MODN` or an index in `MODI`.
    fn index_of(&mut self, field: usize) -> Option<usize> {
        if let Some(&index) = self.by_field.get(&field) {
            return Some(index);
        }
        let name = if self.file_ids.is_empty() {
            FileName::from_path(string_at(self.paths, field))?
        } else {
            FileName::from_id(*self.file_ids.get(field)?)?
        };
        let index = *self.by_name.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() - 1
        });
        self.by_field.insert(field, index);
        Some(index)
    }
}

fn read_doodad(reader: &mut Reader<'_>, models: &mut DoodadModels<'_>) -> Result<Doodad> {
    // The top byte holds flags that do not affect a picture.
    let model = models.index_of(reader.u32_as_usize()? & 0xff_ffff);
    let position = read_vec3(reader)?;
    let rotation = Vec4::from(reader.floats()?).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    let scale = Vec3::splat(reader.float()?);
    let world_from_model = Mat4::from_scale_rotation_translation(scale, rotation, position);
    Ok(Doodad { model, world_from_model, colour: read_colour(reader)? })
}

fn read_fog_volume(reader: &mut Reader<'_>) -> Result<FogVolume> {
    const OUTDOORS: u32 = 0x1;
    Ok(FogVolume {
        is_outdoors: reader.u32()? & OUTDOORS != 0,
        centre: read_vec3(reader)?,
        inner_radius: reader.float()?,
        outer_radius: reader.float()?,
        fog: FogParams {
            end: reader.float()?,
            start_fraction: reader.float()?,
            colour: unit_rgb(read_colour(reader)?),
        },
    })
}
