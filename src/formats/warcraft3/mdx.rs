//! Binary MDX: its chunks, tracks, materials and geosets.

use glam::{Vec2, Vec3, Vec4};

use super::document::*;
use super::mdx_nodes;
use super::track::{Interpolation, Key, Track};
use crate::assets::reader::{Reader, until_nul};
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::Result;

pub const SIGNATURE: &[u8] = b"MDLX";

pub fn vector(reader: &mut Reader<'_>) -> Result<Vec3> {
    reader.floats().map(Vec3::from)
}

pub fn text(reader: &mut Reader<'_>, length: usize) -> Result<String> {
    reader.bytes(length).map(|bytes| legacy_name(until_nul(bytes)))
}

/// A record whose first word counts itself. The top byte of a camera's selects a variant.
pub fn record<'a>(reader: &mut Reader<'a>) -> Result<Reader<'a>> {
    let start = *reader;
    let size = reader.size()?;
    let size = if size - 4.min(size) > reader.rest().len() { size & 0xff_ffff } else { size };
    reader.section(size.checked_sub(4).ok_or_else(|| start.error("a record is too short to hold its own size"))?)
}

/// Reads tracks to the record's end. Each slot is a tag, the numbers in a value (0 for a whole
/// number), and where it goes. A track has no size, so an unknown one ends the record.
pub fn tracks(reader: &mut Reader<'_>, slots: &mut [(&[u8; 4], usize, &mut Track)]) -> Result<()> {
    while let Some((_, numbers, track)) = slots.iter_mut().find(|(tag, ..)| reader.rest().starts_with(*tag)) {
        reader.skip(4)?;
        let count = reader.size()?;
        let interpolation = Interpolation::ALL[reader.size()?.min(3)];
        track.interpolation = interpolation;
        track.global_sequence = usize::try_from(reader.i32()?).ok();
        let value = |reader: &mut Reader<'_>| match *numbers {
            0 => reader.i32().map(|whole| Vec4::splat(whole as f32)),
            1 => reader.float().map(Vec4::splat),
            3 => vector(reader).map(|vector| vector.extend(0.0)),
            _ => reader.floats().map(Vec4::from),
        };
        let mut key = || {
            let time = reader.i32()?.into();
            let own = value(reader)?;
            let has_tangents = matches!(interpolation, Interpolation::Hermite | Interpolation::Bezier);
            Ok(Key {
                time,
                value: own,
                tangents: if has_tangents { [value(reader)?, value(reader)?] } else { [own; 2] },
            })
        };
        track.set_keys((0..count).map(|_| key()).collect::<Result<_>>()?);
    }
    Ok(())
}

/// A damaged record ends its chunk, and what came before it is kept.
pub fn parse(file: &[u8], parse_warnings: &mut ParseWarnings) -> Document {
    let mut document = Document { version: 800, ..Document::default() };
    let mut reader = Reader::new(file).at(SIGNATURE.len());
    while let (Ok(tag), Ok(size)) = (reader.array::<4>(), reader.size()) {
        if size > reader.rest().len() {
            parse_warnings.add("the file ends inside a chunk", reader.offset() - 8);
        }
        let Ok(mut chunk) = reader.section(size.min(reader.rest().len())) else { break };
        while !chunk.rest().is_empty() {
            let start = chunk.offset();
            if item(&tag, &mut chunk, &mut document).is_err() {
                parse_warnings.add("a record is damaged, so the rest of its chunk was left out", start);
                break;
            }
        }
    }
    document
}

fn item(tag: &[u8; 4], chunk: &mut Reader<'_>, document: &mut Document) -> Result<()> {
    let version = document.version;
    match tag {
        b"VERS" => document.version = chunk.u32()?,
        b"MODL" => document.name = text(&mut chunk.section(chunk.rest().len())?, 80)?,
        b"SEQS" => {
            let reader = &mut chunk.section(132)?;
            let name = text(reader, 80)?;
            let window = [reader.i32()?, reader.i32()?].map(f64::from);
            let _speed = reader.float()?;
            document.sequences.push(Sequence {
                name,
                window,
                looping: reader.u32()? & 1 == 0,
                rarity: reader.float()?,
            });
        }
        b"GLBS" => document.global_sequences.push(chunk.u32()?.into()),
        b"TEXS" => {
            let replaceable = chunk.u32()?;
            let path = text(chunk, 260)?;
            let flags = chunk.u32()?;
            document.bitmaps.push(Bitmap { path, replaceable, wrap: [flags & 1 != 0, flags & 2 != 0] });
        }
        b"MTLS" => document.materials.push(material(&mut record(chunk)?, version)?),
        b"TXAN" => {
            let mut own = Transform::default();
            tracks(
                &mut record(chunk)?,
                &mut [
                    (b"KTAT", 3, &mut own.translation),
                    (b"KTAR", 4, &mut own.rotation),
                    (b"KTAS", 3, &mut own.scale),
                ],
            )?;
            document.texture_animations.push(own);
        }
        b"GEOS" => document.geosets.push(geoset(&mut record(chunk)?, version)?),
        b"GEOA" => {
            let reader = &mut record(chunk)?;
            let mut alpha = Track::fixed(reader.float()?);
            let flags = reader.u32()?;
            let mut colour = Track::of(vector(reader)?);
            let geoset = reader.size()?;
            tracks(reader, &mut [(b"KGAO", 1, &mut alpha), (b"KGAC", 3, &mut colour)])?;
            colour.reverse_keys();
            document.geoset_animations.push(GeosetAnimation {
                geoset,
                alpha,
                colour: (flags & 2 != 0 || colour.is_keyed()).then_some(colour),
            });
        }
        b"PIVT" => document.pivots.push(vector(chunk)?),
        b"CAMS" => document.cameras.push(mdx_nodes::camera(chunk)?),
        _ => match mdx_nodes::node(tag, chunk, version)? {
            Some(node) => document.nodes.push(node),
            None => chunk.skip(chunk.rest().len())?,
        },
    }
    Ok(())
}

fn material(reader: &mut Reader<'_>, version: u32) -> Result<Material> {
    let priority = reader.i32()?;
    let flags = reader.u32()?;
    let shader =
        if reader.rest().starts_with(b"LAYS") || reader.rest().is_empty() { String::new() } else { text(reader, 80)? };
    let mut material = Material { priority, layers: Vec::new() };
    if reader.skip(4).is_ok() {
        material.layers = (0..reader.u32()?).map(|_| layer(&mut record(reader)?, version)).collect::<Result<_>>()?;
    }
    if shader.contains("_HD_") {
        material.merge_hd_layers(flags & 2 != 0);
    }
    Ok(material)
}

fn layer(reader: &mut Reader<'_>, version: u32) -> Result<Layer> {
    let mode = FilterMode::OF_LAYERS.get(reader.size()?).copied().unwrap_or(FilterMode::Blend);
    let flags = reader.u32()?;
    let mut colour = Track::fixed(reader.i32()? as f32);
    let texture_animation = usize::try_from(reader.i32()?).ok();
    let mut layer = Layer {
        mode,
        flags,
        texture_animation,
        coordinate_set: reader.size()?,
        alpha: Track::fixed(reader.float()?),
        ..Layer::default()
    };
    // Version 900 is written both with and without the fresnel fields.
    let has_more = |reader: &Reader<'_>| {
        !reader.rest().is_empty() && ![b"KMT", b"KFC", b"KFT"].iter().any(|tag| reader.rest().starts_with(*tag))
    };
    layer.emissive_gain = Track::fixed(if version >= 900 && has_more(reader) { reader.float()? } else { 1.0 });
    if version >= 900 && has_more(reader) {
        reader.skip(20)?;
    }
    if version >= 1100 && has_more(reader) {
        layer.is_hd = matches!(reader.u32()?, 1 | 24);
        for i in 0..reader.size()? {
            // Some exporters write 0 for every slot.
            let mut id = Track::fixed(reader.i32()? as f32);
            let slot = Some(reader.size()?).filter(|&slot| slot > 0).unwrap_or(i);
            tracks(reader, &mut [(b"KMTF", 0, &mut id)])?;
            match slot {
                0 => colour = id,
                1..4 => layer.textures[slot] = Some(id),
                _ => {}
            }
        }
    }
    let [a, b, c] = &mut <[Track; 3]>::default();
    let alpha = &mut layer.alpha;
    let gain = &mut layer.emissive_gain;
    tracks(
        reader,
        &mut [
            (b"KMTF", 0, &mut colour),
            (b"KMTA", 1, alpha),
            (b"KMTE", 1, gain),
            (b"KFC3", 3, a),
            (b"KFCA", 1, b),
            (b"KFTC", 1, c),
        ],
    )?;
    layer.textures[0] = Some(colour);
    Ok(layer)
}

/// A tag, a count, and that many items of `size` bytes. Empty if another tag comes next.
fn list<'a, T>(
    reader: &mut Reader<'a>,
    tag: &[u8; 4],
    size: usize,
    item: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if !reader.rest().starts_with(tag) {
        return Ok(Vec::new());
    }
    reader.skip(4)?;
    let count = reader.size()?;
    let items = reader.records(count, size)?.map(|mut record| item(&mut record)).collect();
    reader.skip(count * size).and(items)
}

fn geoset(reader: &mut Reader<'_>, version: u32) -> Result<Geoset> {
    const TRIANGLE_LIST: u32 = 4;
    const EXTENT: usize = 28;
    let mut geoset = Geoset {
        offset: reader.offset(),
        positions: list(reader, b"VRTX", 12, vector)?,
        normals: list(reader, b"NRMS", 12, vector)?,
        ..Geoset::default()
    };
    let kinds = list(reader, b"PTYP", 4, Reader::u32)?;
    let counts = list(reader, b"PCNT", 4, Reader::size)?;
    let mut indices = list(reader, b"PVTX", 2, Reader::u16)?.into_iter().map(u32::from);
    for (i, &count) in counts.iter().enumerate() {
        let is_wanted = kinds.get(i).is_none_or(|&kind| kind == TRIANGLE_LIST);
        geoset.indices.extend(indices.by_ref().take(count).filter(|_| is_wanted));
    }
    geoset.indices.extend(indices);
    geoset.vertex_groups = list(reader, b"GNDX", 1, |reader| reader.u8().map(u32::from))?;
    let sizes = list(reader, b"MTGC", 4, Reader::size)?;
    let mut members = list(reader, b"MATS", 4, Reader::u32)?.into_iter();
    geoset.groups = sizes.into_iter().map(|size| members.by_ref().take(size).collect()).collect();
    geoset.material = reader.size()?;
    reader.skip(8)?;
    if version >= 900 {
        geoset.level_of_detail = reader.i32()?;
        reader.skip(80)?;
    }
    reader.skip(EXTENT)?;
    let extents = reader.size()?;
    reader.skip(extents.saturating_mul(EXTENT))?;
    geoset.tangents = list(reader, b"TANG", 16, |reader| reader.floats().map(Vec4::from))?;
    let skin = if version >= 1400 {
        list(reader, b"SKIN", 2, Reader::u16)?
    } else {
        list(reader, b"SKIN", 1, |reader| reader.u8().map(u16::from))?
    };
    geoset.skin = skin.as_chunks().0.to_vec();
    reader.skip(8.min(reader.rest().len()))?;
    while reader.rest().starts_with(b"UVBS") {
        geoset.coordinate_sets.push(list(reader, b"UVBS", 8, |reader| reader.floats().map(Vec2::from))?);
    }
    Ok(geoset)
}
