//! The parser of binary MDX, which is a series of tagged chunks.

mod fields;
mod nodes;

use glam::{Vec2, Vec4};

use super::document::*;
use super::track::{Interval, Track};
use crate::assets::reader::{Reader, until_nul};
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::Result;
use fields::KeyType::{Integer, Quaternion, Scalar, Vector};
use fields::*;

pub const SIGNATURE: &[u8] = b"MDLX";

/// Parses a file. A damaged record ends its chunk, and everything else is kept.
pub fn parse(file: &[u8], warnings: &mut ParseWarnings) -> Document {
    const CHUNK_HEADER_BYTES: usize = 8;
    let mut document = Document { version: Document::CLASSIC_VERSION, ..Document::default() };
    let mut reader = Reader::new(file).at(SIGNATURE.len());
    while let Ok(tag) = reader.array::<4>()
        && let Ok(size) = reader.u32_as_usize()
    {
        if size > reader.rest().len() {
            warnings.add("the file ends inside a chunk", reader.offset() - CHUNK_HEADER_BYTES);
        }
        let Ok(mut chunk) = reader.section(size.min(reader.rest().len())) else { break };
        while !chunk.rest().is_empty() {
            let start = chunk.offset();
            if read_record(&tag, &mut chunk, &mut document).is_err() {
                warnings.add("a record is damaged, so the rest of its chunk was left out", start);
                break;
            }
        }
    }
    document
}

/// Reads the next record of a chunk into the document. A chunk with an unknown tag is skipped.
fn read_record(tag: &[u8; 4], chunk: &mut Reader<'_>, document: &mut Document) -> Result<()> {
    let version = document.version;
    match tag {
        b"VERS" => document.version = chunk.u32()?,
        b"MODL" => document.name = read_string(&mut chunk.section(chunk.rest().len())?, NAME_BYTES)?,
        b"SEQS" => document.sequences.push(read_sequence(&mut chunk.section(132)?)?),
        b"GLBS" => document.global_sequences.push(chunk.u32()?.into()),
        b"TEXS" => document.bitmaps.push(read_bitmap(chunk)?),
        b"MTLS" => document.materials.push(read_material(&mut sized_record(chunk)?, version)?),
        b"TXAN" => document.texture_animations.push(read_texture_animation(&mut sized_record(chunk)?)?),
        b"GEOS" => document.geosets.push(read_geoset(&mut sized_record(chunk)?, version)?),
        b"GEOA" => document.geoset_animations.push(read_geoset_animation(&mut sized_record(chunk)?)?),
        b"PIVT" => document.pivots.push(read_vec3(chunk)?),
        b"CAMS" => document.cameras.push(nodes::read_camera(&mut sized_record(chunk)?)?),
        b"BONE" | b"HELP" | b"EVTS" | b"CLID" => document.nodes.push(nodes::read_node(tag, chunk, version)?),
        b"LITE" | b"ATCH" | b"PREM" | b"PRE2" | b"RIBB" | b"CORN" => {
            document.nodes.push(nodes::read_node(tag, &mut sized_record(chunk)?, version)?);
        }
        _ => chunk.skip(chunk.rest().len())?,
    }
    Ok(())
}

fn read_sequence(reader: &mut Reader<'_>) -> Result<Sequence> {
    const NON_LOOPING: u32 = 0x1;
    let name = read_string(reader, NAME_BYTES)?;
    let interval = Interval { start: reader.i32()?.into(), end: reader.i32()?.into() };
    let _move_speed = reader.float()?;
    let flags = reader.u32()?;
    Ok(Sequence { name, interval, looping: flags & NON_LOOPING == 0, rarity: reader.float()? })
}

fn read_bitmap(reader: &mut Reader<'_>) -> Result<Bitmap> {
    const WRAP_WIDTH: u32 = 0x1;
    const WRAP_HEIGHT: u32 = 0x2;
    let replaceable_id = reader.u32()?;
    let path = until_nul(reader.bytes(PATH_BYTES)?).to_vec();
    let flags = reader.u32()?;
    Ok(Bitmap { path, replaceable_id, wrap: [flags & WRAP_WIDTH != 0, flags & WRAP_HEIGHT != 0] })
}

fn read_texture_animation(reader: &mut Reader<'_>) -> Result<TransformTracks> {
    let mut animation = TransformTracks::default();
    let slots = &mut [
        Vector.track(b"KTAT", &mut animation.translation),
        Quaternion.track(b"KTAR", &mut animation.rotation),
        Vector.track(b"KTAS", &mut animation.scaling),
    ];
    read_tracks(reader, slots)?;
    Ok(animation)
}

fn read_geoset_animation(reader: &mut Reader<'_>) -> Result<GeosetAnimation> {
    const USES_COLOUR: u32 = 0x2;
    let mut alpha = read_static_scalar(reader)?;
    let flags = reader.u32()?;
    let mut colour = read_static_vector(reader)?;
    let geoset = reader.u32_as_usize()?;
    read_tracks(reader, &mut [Scalar.track(b"KGAO", &mut alpha), Vector.track(b"KGAC", &mut colour)])?;
    colour.swap_key_red_and_blue();
    let has_colour = flags & USES_COLOUR != 0 || colour.is_keyed();
    Ok(GeosetAnimation { geoset, alpha, colour: has_colour.then_some(colour) })
}

fn read_material(reader: &mut Reader<'_>, version: u32) -> Result<Material> {
    const TWO_SIDED: u32 = 0x2;
    let priority_plane = reader.i32()?;
    let flags = reader.u32()?;
    // Only versions 900 and 1000 have a shader name here.
    let has_shader = !reader.rest().is_empty() && !reader.rest().starts_with(b"LAYS");
    let is_hd = has_shader && is_hd_shader_name(&read_string(reader, NAME_BYTES)?);
    let mut material = Material { priority_plane, layers: Vec::new() };
    if reader.skip(b"LAYS".len()).is_ok() {
        for _ in 0..reader.u32()? {
            material.layers.push(read_layer(&mut sized_record(reader)?, version)?);
        }
    }
    if is_hd {
        material.merge_hd_layers(flags & TWO_SIDED != 0);
    }
    Ok(material)
}

fn read_layer(reader: &mut Reader<'_>, version: u32) -> Result<Layer> {
    const FRESNEL_BYTES: usize = 20;
    let filter_mode = FilterMode::OF_LAYERS.get(reader.u32_as_usize()?).copied().unwrap_or(FilterMode::Blend);
    let flags = LayerFlags::from_bits_retain(reader.u32()?);
    let mut diffuse_id = Track::from_scalar(reader.i32()? as f32);
    let mut layer = Layer {
        filter_mode,
        flags,
        texture_animation: usize::try_from(reader.i32()?).ok(),
        coord_id: reader.u32_as_usize()?,
        alpha: read_static_scalar(reader)?,
        emissive_gain: Track::from_scalar(1.0),
        ..Layer::default()
    };
    // Version 900 is written both with and without the fresnel fields, so each later field is read only if it is there.
    if version >= 900 && has_more_layer_fields(reader) {
        layer.emissive_gain = read_static_scalar(reader)?;
    }
    if version >= 900 && has_more_layer_fields(reader) {
        reader.skip(FRESNEL_BYTES)?;
    }
    if version >= 1100 && has_more_layer_fields(reader) {
        layer.is_hd = is_hd_shader_id(reader.u32_as_usize()?);
        for position in 0..reader.u32_as_usize()? {
            let mut id = Track::from_scalar(reader.i32()? as f32);
            let stored_slot = reader.u32_as_usize()?;
            // Some exporters write 0 for every slot.
            let slot = if stored_slot == 0 { position } else { stored_slot };
            read_tracks(reader, &mut [Integer.track(b"KMTF", &mut id)])?;
            match slot {
                0 => diffuse_id = id,
                1..4 => layer.texture_ids[slot] = Some(id),
                _ => {}
            }
        }
    }
    // The fresnel tracks are read only to get past them.
    let [fresnel_colour, fresnel_opacity, fresnel_team_colour] = &mut <[Track; 3]>::default();
    let slots = &mut [
        Integer.track(b"KMTF", &mut diffuse_id),
        Scalar.track(b"KMTA", &mut layer.alpha),
        Scalar.track(b"KMTE", &mut layer.emissive_gain),
        Vector.track(b"KFC3", fresnel_colour),
        Scalar.track(b"KFCA", fresnel_opacity),
        Scalar.track(b"KFTC", fresnel_team_colour),
    ];
    read_tracks(reader, slots)?;
    layer.texture_ids[0] = Some(diffuse_id);
    Ok(layer)
}

/// Returns whether a layer goes on with something other than a track.
fn has_more_layer_fields(reader: &Reader<'_>) -> bool {
    let rest = reader.rest();
    !rest.is_empty() && ![b"KMT", b"KFC", b"KFT"].iter().any(|prefix| rest.starts_with(*prefix))
}

fn read_geoset(reader: &mut Reader<'_>, version: u32) -> Result<Geoset> {
    const SELECTION_BYTES: usize = 8;
    const EXTENT_BYTES: usize = 28;
    const UVAS_HEADER_BYTES: usize = 8;
    let mut geoset = Geoset {
        offset: reader.offset(),
        positions: read_list(reader, b"VRTX", 12, read_vec3)?,
        normals: read_list(reader, b"NRMS", 12, read_vec3)?,
        indices: read_triangle_indices(reader)?,
        vertex_groups: read_list(reader, b"GNDX", 1, |reader| reader.u8().map(u32::from))?,
        matrix_groups: read_matrix_groups(reader)?,
        material: reader.u32_as_usize()?,
        ..Geoset::default()
    };
    reader.skip(SELECTION_BYTES)?;
    if version >= 900 {
        geoset.lod = reader.i32()?;
        reader.skip(NAME_BYTES)?;
    }
    reader.skip(EXTENT_BYTES)?;
    let sequence_extents = reader.u32_as_usize()?;
    reader.skip(sequence_extents.saturating_mul(EXTENT_BYTES))?;
    geoset.tangents = read_list(reader, b"TANG", 16, |reader| reader.floats().map(Vec4::from))?;
    let skin = if version >= 1400 {
        read_list(reader, b"SKIN", 2, Reader::u16)?
    } else {
        read_list(reader, b"SKIN", 1, |reader| reader.u8().map(u16::from))?
    };
    geoset.skin_weights = skin.as_chunks::<8>().0.iter().map(|&row| row.into()).collect();
    reader.skip(UVAS_HEADER_BYTES.min(reader.rest().len()))?;
    while reader.rest().starts_with(b"UVBS") {
        geoset.uv_sets.push(read_list(reader, b"UVBS", 8, |reader| reader.floats().map(Vec2::from))?);
    }
    Ok(geoset)
}

/// Reads a geoset's primitive groups, and joins the indices of those that are triangle lists.
fn read_triangle_indices(reader: &mut Reader<'_>) -> Result<Vec<u32>> {
    const TRIANGLE_LIST: u32 = 4;
    let primitive_types = read_list(reader, b"PTYP", 4, Reader::u32)?;
    let counts = read_list(reader, b"PCNT", 4, Reader::u32_as_usize)?;
    let stored = read_list(reader, b"PVTX", 2, |reader| reader.u16().map(u32::from))?;
    let mut indices = Vec::with_capacity(stored.len());
    let mut rest = stored.as_slice();
    for (i, &count) in counts.iter().enumerate() {
        let (group, after) = rest.split_at(count.min(rest.len()));
        if primitive_types.get(i).is_none_or(|&primitive_type| primitive_type == TRIANGLE_LIST) {
            indices.extend_from_slice(group);
        }
        rest = after;
    }
    indices.extend_from_slice(rest);
    Ok(indices)
}

fn read_matrix_groups(reader: &mut Reader<'_>) -> Result<Vec<Vec<u32>>> {
    let sizes = read_list(reader, b"MTGC", 4, Reader::u32_as_usize)?;
    let mut object_ids = read_list(reader, b"MATS", 4, Reader::u32)?.into_iter();
    Ok(sizes.into_iter().map(|size| object_ids.by_ref().take(size).collect()).collect())
}
