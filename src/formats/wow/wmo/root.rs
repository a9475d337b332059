//! The root file: all that the groups share.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use super::chunks::{Chunks, bounds, colour, vector};
use super::group::Header;
use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::wow::files::FileName;
use crate::formats::wow::haze::Haze;
use crate::scene::{Bounds, Error, Location, Result, Rgba, Warnings, limits, unit_rgb};

pub mod root_flag {
    pub const NO_DOORWAY_FADE: u16 = 0x1;
    pub const UNIFIED: u16 = 0x2;
    pub const LIQUID_IDS: u16 = 0x4;
    pub const NO_FIX_UP: u16 = 0x8;
}

pub mod group_flag {
    pub const HAS_LIGHT: u32 = 0x4;
    pub const EXTERIOR: u32 = 0x8;
    /// Exterior, or lit as if it were.
    pub const SUNLIT: u32 = 0x48;
    pub const ALWAYS_DRAW: u32 = 0x1_0000;
    pub const NEVER_HOLDS_CAMERA: u32 = 0x41_0080;
    pub const ANTIPORTAL: u32 = 0x400_0000;
}

#[derive(Debug)]
pub struct Root {
    pub flags: u16,
    pub ambient: Rgba,
    pub bounds: Bounds,
    /// Whether it names files by number.
    pub is_modern: bool,
    pub materials: Vec<Material>,
    pub groups: Vec<GroupEntry>,
    pub portals: Vec<Portal>,
    pub links: Vec<Link>,
    pub doodad_sets: Vec<(String, Range<usize>)>,
    /// Each once.
    pub doodad_models: Vec<FileName>,
    pub doodads: Vec<Doodad>,
    pub fogs: Vec<FogVolume>,
    pub lights: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub flags: u32,
    pub shader: u32,
    pub blend: u32,
    pub textures: [Option<FileName>; 3],
    pub glow: Rgba,
    pub tint: Rgba,
    /// Of the first two textures, a second.
    pub scroll: [Vec2; 2],
}

#[derive(Debug)]
pub struct GroupEntry {
    pub flags: u32,
    pub bounds: Bounds,
    pub name: String,
    pub file_id: Option<FileName>,
}

#[derive(Debug)]
pub struct Portal {
    pub corners: Vec<Vec3>,
    pub plane: Vec4,
}

/// A portal as one of its two groups sees it.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub portal: usize,
    /// `None` if either number names nothing.
    pub beyond: Option<usize>,
    /// 1 if the group that owns the link is on the plane's positive side, and else -1.
    pub side: f32,
}

#[derive(Debug)]
pub struct Doodad {
    /// An index into [`Root::doodad_models`].
    pub model: Option<usize>,
    pub world_from_model: Mat4,
    pub colour: Rgba,
}

#[derive(Debug)]
pub struct FogVolume {
    pub is_outdoors: bool,
    pub centre: Vec3,
    pub radii: [f32; 2],
    pub haze: Haze,
}

fn string_at(strings: &[u8], offset: usize) -> &[u8] {
    let rest = strings.get(offset..).unwrap_or_default();
    until_nul(&rest[..rest.len().min(limits::NAME_BYTES.max)])
}

impl Root {
    /// Each sound one of a group's links, with the group beyond.
    pub fn doorways<'r>(&'r self, header: &Header) -> impl Iterator<Item = (&'r Link, usize)> + use<'r> {
        let own = self.links.iter().take(header.links.end).skip(header.links.start);
        own.filter_map(|link| Some((link, link.beyond?)))
    }

    pub fn parse(file: &[u8], warnings: &Warnings) -> Result<Self> {
        let mut parse_warnings = ParseWarnings::default();
        let chunks = Chunks::of_file(file, &mut parse_warnings)?;
        let lacks = |tag: &str| {
            parse_warnings.first_error(Location::Byte).map_or_else(
                || Error::malformed(format!("the root has no {tag} chunk")),
                |_| {
                    Error::malformed(format!("the file is cut off before its {tag} chunk"))
                        .at(Location::Byte(file.len()))
                },
            )
        };
        let mut header = chunks.first(b"MOHD").ok_or_else(|| lacks("MOHD"))?;
        chunks.first(b"MOGI").ok_or_else(|| lacks("MOGI"))?;
        let ambient = header.skip(0x1C).and_then(|()| colour(&mut header))?;
        let bounds = header.skip(4).and_then(|()| bounds(&mut header))?;
        let flags = header.u16()?;
        let groups = groups(&chunks)?;
        let portals = portals(&chunks, &mut parse_warnings)?;
        let (doodad_models, doodads) = doodads(&chunks)?;
        let set = |reader: &mut Reader<'_>| {
            let name = legacy_name(until_nul(reader.bytes(20)?));
            let first = reader.size()?;
            let count = reader.size()?;
            Ok((name, first..first.saturating_add(count)))
        };
        let root = Self {
            flags,
            ambient: chunks
                .first(b"MAVG")
                .and_then(|body| colour(&mut body.at(body.offset() + 0x14)).ok())
                .unwrap_or(ambient),
            bounds,
            is_modern: chunks.first(b"GFID").or(chunks.first(b"MODI")).is_some() || chunks.first(b"MOTX").is_none(),
            materials: materials(&chunks)?,
            links: links(&chunks, groups.len(), &portals, &mut parse_warnings)?,
            groups,
            portals,
            doodad_sets: chunks.records(b"MODS", 32, set)?,
            doodad_models,
            doodads,
            fogs: chunks.records(b"MFOG", 48, fog)?,
            lights: chunks.bytes(b"MOLT").len() / 48,
        };
        parse_warnings.report(Location::Byte, warnings);
        Ok(root)
    }
}

fn materials(chunks: &Chunks<'_>) -> Result<Vec<Material>> {
    let names = chunks.first(b"MOTX").map(Reader::rest);
    let texture =
        |word: u32| names.map_or(FileName::of_id(word), |names| FileName::of_path(string_at(names, word as usize)));
    let mut scrolls =
        chunks.records(b"MOUV", 16, |reader| Ok([reader.floats()?.into(), reader.floats()?.into()]))?.into_iter();
    let material = |reader: &mut Reader<'_>| {
        let flags = reader.u32()?;
        let shader = reader.u32()?;
        let blend = reader.u32()?;
        let first = reader.u32()?;
        let glow = colour(reader)?;
        let _ = reader.u32()?;
        let second = reader.u32()?;
        let tint = colour(reader)?;
        let _ = reader.u32()?;
        let third = reader.u32()?;
        let mut textures = [first, second, third].map(texture);
        // The four-layer shader keeps its reflection first.
        if shader == 23 {
            textures.rotate_left(1);
        }
        // What a shader does not read holds leftovers.
        textures[super::material::texture_count(shader)..].fill(None);
        Ok(Material { flags, shader, blend, textures, glow, tint, scroll: scrolls.next().unwrap_or_default() })
    };
    chunks.records(b"MOMT", 64, material)
}

fn groups(chunks: &Chunks<'_>) -> Result<Vec<GroupEntry>> {
    limits::PARTS.check(chunks.bytes(b"MOGI").len() / 32)?;
    let mut ids = chunks.records(b"GFID", 4, Reader::u32)?.into_iter();
    chunks.records(b"MOGI", 32, |reader| {
        let flags = reader.u32()?;
        let bounds = bounds(reader)?;
        let name = legacy_name(string_at(chunks.bytes(b"MOGN"), reader.size()?));
        let flags = if name == "antiportal" { flags | group_flag::ANTIPORTAL } else { flags };
        Ok(GroupEntry { flags, bounds, name, file_id: ids.next().and_then(FileName::of_id) })
    })
}

fn portals(chunks: &Chunks<'_>, parse_warnings: &mut ParseWarnings) -> Result<Vec<Portal>> {
    const MOST_CORNERS: usize = 64;
    let vertices = chunks.records(b"MOPV", 12, vector)?;
    chunks.records(b"MOPT", 20, |reader| {
        let offset = reader.offset();
        let first = usize::from(reader.u16()?);
        let count = usize::from(reader.u16()?);
        let corners = vertices.get(first..first + count.min(MOST_CORNERS)).unwrap_or_else(|| {
            parse_warnings.add("a portal names corners that the file lacks, and stays shut", offset);
            &[]
        });
        Ok(Portal { corners: corners.to_vec(), plane: reader.floats()?.into() })
    })
}

fn links(
    chunks: &Chunks<'_>,
    groups: usize,
    portals: &[Portal],
    parse_warnings: &mut ParseWarnings,
) -> Result<Vec<Link>> {
    chunks.records(b"MOPR", 8, |reader| {
        let offset = reader.offset();
        let portal = usize::from(reader.u16()?);
        let beyond = reader.u16()?;
        let side = reader.i16()?;
        let is_sound = portal < portals.len() && usize::from(beyond) < groups;
        if !is_sound && beyond != u16::MAX {
            parse_warnings.add("a doorway names a portal or group that the file lacks, and stays shut", offset);
        }
        Ok(Link { portal, beyond: is_sound.then_some(beyond.into()), side: if side < 0 { -1.0 } else { 1.0 } })
    })
}

fn doodads(chunks: &Chunks<'_>) -> Result<(Vec<FileName>, Vec<Doodad>)> {
    let ids = chunks.records(b"MODI", 4, Reader::u32)?;
    let mut models = Vec::new();
    let mut numbers = BTreeMap::new();
    let mut by_name = BTreeMap::<FileName, _>::new();
    let doodads = chunks.records(b"MODD", 40, |reader| {
        let key = reader.size()? & 0xff_ffff;
        let model = *numbers.entry(key).or_insert_with(|| {
            let name = if ids.is_empty() {
                FileName::of_path(string_at(chunks.bytes(b"MODN"), key))
            } else {
                FileName::of_id(*ids.get(key)?)
            };
            Some(*by_name.entry(name?).or_insert_with_key(|name| {
                models.push(name.clone());
                models.len() - 1
            }))
        });
        let position = vector(reader)?;
        let turn = Vec4::from(reader.floats()?);
        let scale = reader.float()?;
        let turn = turn.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        Ok(Doodad {
            model,
            world_from_model: Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, position),
            colour: colour(reader)?,
        })
    })?;
    Ok((models, doodads))
}

fn fog(reader: &mut Reader<'_>) -> Result<FogVolume> {
    let flags = reader.u32()?;
    let centre = vector(reader)?;
    let [inner, outer, end, start] = reader.floats()?;
    Ok(FogVolume {
        is_outdoors: flags & 1 != 0,
        centre,
        radii: [inner, outer],
        haze: Haze { end, start, colour: unit_rgb(colour(reader)?) },
    })
}

impl Portal {
    pub fn distance(&self, point: Vec3) -> f32 {
        self.plane.dot(point.extend(1.0))
    }

    pub fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// Whether a point falls inside when it is moved on to the plane. Either winding will do.
    pub fn faces(&self, point: Vec3) -> bool {
        let turns = || self.edges().map(|(from, to)| (to - from).cross(point - from).dot(self.plane.truncate()));
        self.corners.len() >= 3
            && self.plane.truncate() != Vec3::ZERO
            && (turns().all(|turn| turn >= 0.0) || turns().all(|turn| turn <= 0.0))
    }
}
