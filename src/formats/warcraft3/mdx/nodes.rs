//! The MDX records of nodes and cameras.

use super::fields::KeyType::{Integer, Quaternion, Scalar, Vector};
use super::fields::*;
use crate::assets::reader::Reader;
use crate::common::effects::Atlas;
use crate::formats::warcraft3::document::*;
use crate::formats::warcraft3::particles::{CellRange, LifeCurve};
use crate::formats::warcraft3::track::Track;
use crate::scene::Result;

/// Reads one node from the chunk with this tag.
pub fn read_node(tag: &[u8; 4], reader: &mut Reader<'_>, version: u32) -> Result<Node> {
    let mut node = read_node_header(reader)?;
    let visibility = &mut node.visibility;
    node.kind = match tag {
        b"BONE" => {
            let _geoset_and_animation_ids = reader.array::<8>()?;
            NodeKind::Bone
        }
        b"HELP" => NodeKind::Bone,
        b"ATCH" => {
            reader.skip(PATH_BYTES)?;
            let _attachment_id = reader.u32()?;
            read_tracks(reader, &mut [Scalar.track(b"KATV", visibility)])?;
            NodeKind::Attachment
        }
        b"LITE" => NodeKind::Light(Box::new(read_light(reader, version, visibility)?)),
        b"PRE2" => NodeKind::ParticleEmitter2(Box::new(read_particle_emitter(reader, visibility)?)),
        b"RIBB" => NodeKind::RibbonEmitter(Box::new(read_ribbon_emitter(reader, visibility)?)),
        b"CLID" => NodeKind::CollisionShape(read_collision_shape(reader)?),
        b"EVTS" => {
            skip_event_track(reader)?;
            NodeKind::Other
        }
        _ => NodeKind::Other,
    };
    Ok(node)
}

/// Reads the part that all kinds of node have.
fn read_node_header(reader: &mut Reader<'_>) -> Result<Node> {
    let offset = reader.offset();
    let reader = &mut sized_record(reader)?;
    let mut node = Node {
        name: read_string(reader, NAME_BYTES)?,
        object_id: reader.u32()?,
        parent_id: u32::try_from(reader.i32()?).ok(),
        flags: NodeFlags::from_bits_retain(reader.u32()?),
        offset,
        ..Node::default()
    };
    let slots = &mut [
        Vector.track(b"KGTR", &mut node.transform.translation),
        Quaternion.track(b"KGRT", &mut node.transform.rotation),
        Vector.track(b"KGSC", &mut node.transform.scaling),
    ];
    read_tracks(reader, slots)?;
    Ok(node)
}

fn skip_event_track(reader: &mut Reader<'_>) -> Result<()> {
    if !reader.rest().starts_with(b"KEVT") {
        return Ok(());
    }
    reader.skip(b"KEVT".len())?;
    let count = reader.u32_as_usize()?;
    let _global_sequence = reader.i32()?;
    reader.skip(count.saturating_mul(4))
}

/// Skips the fields that later versions add, up to the first track whose tag has this prefix.
fn skip_to_tracks(reader: &mut Reader<'_>, tag_prefix: &[u8]) {
    while !reader.rest().starts_with(tag_prefix) && reader.skip(4).is_ok() {}
}

fn read_collision_shape(reader: &mut Reader<'_>) -> Result<CollisionShape> {
    const SPHERE: u32 = 2;
    const CYLINDER: u32 = 3;
    let shape = reader.u32()?;
    if shape == SPHERE {
        return Ok(CollisionShape::Sphere { centre: read_vec3(reader)?, radius: reader.float()? });
    }
    let corners = [read_vec3(reader)?, read_vec3(reader)?];
    if shape == CYLINDER {
        let _radius = reader.float()?;
    }
    Ok(CollisionShape::Box(corners))
}

fn read_light(reader: &mut Reader<'_>, version: u32, visibility: &mut Track) -> Result<Light> {
    let kind = match reader.u32()? {
        0 => LightKind::Omnidirectional,
        1 => LightKind::Directional,
        _ => LightKind::Ambient,
    };
    if version >= 1300 {
        let _unknown = reader.u32()?;
    }
    let mut light = Light {
        kind,
        attenuation_start: read_static_scalar(reader)?,
        attenuation_end: read_static_scalar(reader)?,
        colour: read_static_vector(reader)?,
        intensity: read_static_scalar(reader)?,
        ambient_colour: read_static_vector(reader)?,
        ambient_intensity: read_static_scalar(reader)?,
    };
    skip_to_tracks(reader, b"KL");
    let slots = &mut [
        Scalar.track(b"KLAS", &mut light.attenuation_start),
        Scalar.track(b"KLAE", &mut light.attenuation_end),
        Vector.track(b"KLAC", &mut light.colour),
        Scalar.track(b"KLAI", &mut light.intensity),
        Vector.track(b"KLBC", &mut light.ambient_colour),
        Scalar.track(b"KLBI", &mut light.ambient_intensity),
        Scalar.track(b"KLAV", visibility),
    ];
    read_tracks(reader, slots)?;
    light.colour.swap_key_red_and_blue();
    light.ambient_colour.swap_key_red_and_blue();
    Ok(light)
}

fn read_atlas(reader: &mut Reader<'_>) -> Result<Atlas> {
    Ok(Atlas { rows: reader.u32()?, columns: reader.u32()? })
}

fn read_particle_emitter(reader: &mut Reader<'_>, visibility: &mut Track) -> Result<ParticleEmitter2> {
    const HEAD_ONLY: u32 = 0;
    const TAIL_ONLY: u32 = 1;
    let [speed, variation, latitude, gravity, life_span, emission_rate, length, width] = reader.floats()?;
    let filter_mode = FilterMode::OF_EMITTERS.get(reader.u32_as_usize()?).copied().unwrap_or(FilterMode::Blend);
    let atlas = read_atlas(reader)?;
    let head_or_tail = reader.u32()?;
    let mut emitter = ParticleEmitter2 {
        speed: Track::from_scalar(speed),
        variation: Track::from_scalar(variation),
        latitude: Track::from_scalar(latitude),
        gravity: Track::from_scalar(gravity),
        emission_rate: Track::from_scalar(emission_rate),
        length: Track::from_scalar(length),
        width: Track::from_scalar(width),
        life_span,
        filter_mode,
        atlas,
        has_head: head_or_tail != TAIL_ONLY,
        has_tail: head_or_tail != HEAD_ONLY,
        tail_length: reader.float()?,
        life_curve: read_life_curve(reader)?,
        texture_id: reader.u32_as_usize()?,
        squirt: reader.u32()? != 0,
        priority_plane: reader.i32()?,
        replaceable_id: reader.u32()?,
    };
    let slots = &mut [
        Scalar.track(b"KP2S", &mut emitter.speed),
        Scalar.track(b"KP2R", &mut emitter.variation),
        Scalar.track(b"KP2L", &mut emitter.latitude),
        Scalar.track(b"KP2G", &mut emitter.gravity),
        Scalar.track(b"KP2E", &mut emitter.emission_rate),
        Scalar.track(b"KP2N", &mut emitter.length),
        Scalar.track(b"KP2W", &mut emitter.width),
        Scalar.track(b"KP2V", visibility),
    ];
    read_tracks(reader, slots)?;
    Ok(emitter)
}

fn read_life_curve(reader: &mut Reader<'_>) -> Result<LifeCurve> {
    let middle = reader.float()?;
    let colours = [read_vec3(reader)?, read_vec3(reader)?, read_vec3(reader)?];
    let alphas = reader.array::<3>()?;
    Ok(LifeCurve {
        middle,
        colours: std::array::from_fn(|i| colours[i].extend(f32::from(alphas[i]) / 255.0)),
        half_sizes: reader.floats()?,
        head_cells: [read_cell_range(reader)?, read_cell_range(reader)?],
        tail_cells: [read_cell_range(reader)?, read_cell_range(reader)?],
    })
}

fn read_cell_range(reader: &mut Reader<'_>) -> Result<CellRange> {
    Ok(CellRange { first: reader.u32()?, last: reader.u32()?, repeats: reader.u32()? })
}

fn read_ribbon_emitter(reader: &mut Reader<'_>, visibility: &mut Track) -> Result<RibbonEmitter> {
    let mut ribbon = RibbonEmitter {
        height_above: read_static_scalar(reader)?,
        height_below: read_static_scalar(reader)?,
        alpha: read_static_scalar(reader)?,
        colour: read_static_vector(reader)?,
        life_span: reader.float()?,
        texture_slot: Track::from_scalar(reader.u32()? as f32),
        emission_rate: reader.u32()? as f32,
        atlas: read_atlas(reader)?,
        material: reader.u32_as_usize()?,
        gravity: reader.float()?,
    };
    let slots = &mut [
        Scalar.track(b"KRHA", &mut ribbon.height_above),
        Scalar.track(b"KRHB", &mut ribbon.height_below),
        Scalar.track(b"KRAL", &mut ribbon.alpha),
        Vector.track(b"KRCO", &mut ribbon.colour),
        Integer.track(b"KRTX", &mut ribbon.texture_slot),
        Scalar.track(b"KRVS", visibility),
    ];
    read_tracks(reader, slots)?;
    ribbon.colour.swap_key_red_and_blue();
    Ok(ribbon)
}

pub fn read_camera(reader: &mut Reader<'_>) -> Result<Camera> {
    reader.skip(NAME_BYTES)?;
    let mut camera = Camera {
        position: read_vec3(reader)?,
        field_of_view: reader.float()?,
        far: reader.float()?,
        near: reader.float()?,
        target: read_vec3(reader)?,
        ..Camera::default()
    };
    skip_to_tracks(reader, b"K");
    let slots = &mut [
        Vector.track(b"KCTR", &mut camera.translation),
        Vector.track(b"KTTR", &mut camera.target_translation),
        Scalar.track(b"KCRL", &mut camera.roll),
    ];
    read_tracks(reader, slots)?;
    Ok(camera)
}
