//! Binary MDX: the kinds of node, and cameras.

use super::document::*;
use super::mdx::{record, text, tracks, vector};
use super::track::Track;
use crate::assets::reader::Reader;
use crate::scene::Result;

fn plain_node(reader: &mut Reader<'_>) -> Result<Node> {
    let offset = reader.offset();
    let reader = &mut record(reader)?;
    let name = text(reader, 80)?;
    let object_id = reader.u32()?;
    let parent_id = u32::try_from(reader.i32()?).ok();
    let mut node = Node { name, object_id, parent_id, flags: reader.u32()?, offset, ..Node::default() };
    let Transform { translation, rotation, scale } = &mut node.transform;
    tracks(reader, &mut [(b"KGTR", 3, translation), (b"KGRT", 4, rotation), (b"KGSC", 3, scale)])?;
    Ok(node)
}

fn fixed(reader: &mut Reader<'_>) -> Result<Track> {
    reader.float().map(Track::fixed)
}

/// The next node of a chunk, or `None` if the chunk holds something else.
pub fn node(tag: &[u8; 4], chunk: &mut Reader<'_>, version: u32) -> Result<Option<Node>> {
    let mut sized;
    let reader = match tag {
        b"BONE" | b"HELP" | b"EVTS" | b"CLID" => chunk,
        b"LITE" | b"ATCH" | b"PREM" | b"PRE2" | b"RIBB" | b"CORN" => {
            sized = record(chunk)?;
            &mut sized
        }
        _ => return Ok(None),
    };
    let mut node = plain_node(reader)?;
    let visibility = &mut node.visibility;
    node.role = match tag {
        b"BONE" => reader.skip(8).map(|()| Role::Bone)?,
        b"HELP" => Role::Bone,
        b"ATCH" => reader
            .skip(264)
            .and_then(|()| tracks(reader, &mut [(b"KATV", 1, visibility)]))
            .map(|()| Role::Attachment)?,
        b"LITE" => Role::Light(Box::new(light(reader, version, visibility)?)),
        b"PRE2" => Role::Emitter(Box::new(emitter(reader, visibility)?)),
        b"RIBB" => Role::Ribbon(Box::new(ribbon(reader, visibility)?)),
        b"CLID" => Role::Collision(match reader.u32()? {
            2 => Collision::Sphere(vector(reader)?, reader.float()?),
            shape => {
                let corners = [vector(reader)?, vector(reader)?];
                reader.skip(if shape == 3 { 4 } else { 0 }).map(|()| Collision::Box(corners))?
            }
        }),
        b"EVTS" if reader.rest().starts_with(b"KEVT") => {
            let count = reader.skip(4).and_then(|()| reader.size())?;
            reader.skip(count.saturating_add(1).saturating_mul(4)).map(|()| Role::Undrawn)?
        }
        _ => Role::Undrawn,
    };
    Ok(Some(node))
}

fn light(reader: &mut Reader<'_>, version: u32, visibility: &mut Track) -> Result<Light> {
    let kind = reader.u32()?;
    reader.skip(if version >= 1300 { 4 } else { 0 })?;
    let mut light = Light {
        kind,
        attenuation_start: fixed(reader)?,
        attenuation_end: fixed(reader)?,
        colour: Track::of(vector(reader)?),
        intensity: fixed(reader)?,
        ambient_colour: Track::of(vector(reader)?),
        ambient_intensity: fixed(reader)?,
    };
    // Later versions add fields.
    while !reader.rest().starts_with(b"KL") && reader.skip(4).is_ok() {}
    let Light { attenuation_start, attenuation_end, colour, intensity, ambient_colour, ambient_intensity, .. } =
        &mut light;
    let slots = &mut [
        (b"KLAS", 1, attenuation_start),
        (b"KLAE", 1, attenuation_end),
        (b"KLAC", 3, colour),
        (b"KLAI", 1, intensity),
        (b"KLBC", 3, ambient_colour),
        (b"KLBI", 1, ambient_intensity),
        (b"KLAV", 1, visibility),
    ];
    tracks(reader, slots)?;
    light.colour.reverse_keys();
    light.ambient_colour.reverse_keys();
    Ok(light)
}

fn emitter(reader: &mut Reader<'_>, visibility: &mut Track) -> Result<Emitter> {
    let [speed, variation, latitude, gravity, life_span, rate, length, width] = reader.floats()?;
    let [speed, variation, latitude, gravity, rate, length, width] =
        [speed, variation, latitude, gravity, rate, length, width].map(Track::fixed);
    let mode = FilterMode::OF_EMITTERS.get(reader.size()?).copied().unwrap_or(FilterMode::Blend);
    let atlas = [reader.u32()?, reader.u32()?];
    let kind = reader.u32()?;
    let [tail_length, middle] = reader.floats()?;
    let colours = [vector(reader)?, vector(reader)?, vector(reader)?];
    let alphas = reader.array::<3>()?;
    let scales = reader.floats()?;
    let mut cells = [[0; 3]; 4];
    cells.as_flattened_mut().iter_mut().try_for_each(|cell| reader.u32().map(|value| *cell = value))?;
    let mut emitter = Emitter {
        speed,
        variation,
        latitude,
        gravity,
        rate,
        length,
        width,
        life_span,
        mode,
        atlas,
        has_head: kind != 1,
        has_tail: kind != 0,
        tail_length,
        middle,
        colours: [0, 1, 2].map(|i| colours[i].extend(f32::from(alphas[i]) / 255.0)),
        scales,
        cells,
        bitmap: reader.size()?,
        squirts: reader.u32()? != 0,
        priority: reader.i32()?,
        replaceable: reader.u32()?,
    };
    let Emitter { speed, variation, latitude, gravity, rate, length, width, .. } = &mut emitter;
    let slots = &mut [
        (b"KP2S", 1, speed),
        (b"KP2R", 1, variation),
        (b"KP2L", 1, latitude),
        (b"KP2G", 1, gravity),
        (b"KP2E", 1, rate),
        (b"KP2N", 1, length),
        (b"KP2W", 1, width),
        (b"KP2V", 1, visibility),
    ];
    tracks(reader, slots).map(|()| emitter)
}

fn ribbon(reader: &mut Reader<'_>, visibility: &mut Track) -> Result<Ribbon> {
    let mut ribbon = Ribbon {
        above: fixed(reader)?,
        below: fixed(reader)?,
        alpha: fixed(reader)?,
        colour: Track::of(vector(reader)?),
        life_span: reader.float()?,
        cell: Track::fixed(reader.u32()? as f32),
        rate: reader.u32()? as f32,
        atlas: [reader.u32()?, reader.u32()?],
        material: reader.size()?,
        gravity: reader.float()?,
    };
    let Ribbon { above, below, alpha, colour, cell, .. } = &mut ribbon;
    tracks(
        reader,
        &mut [
            (b"KRHA", 1, above),
            (b"KRHB", 1, below),
            (b"KRAL", 1, alpha),
            (b"KRCO", 3, colour),
            (b"KRTX", 0, cell),
            (b"KRVS", 1, visibility),
        ],
    )?;
    ribbon.colour.reverse_keys();
    Ok(ribbon)
}

pub fn camera(chunk: &mut Reader<'_>) -> Result<Camera> {
    let reader = &mut record(chunk)?;
    reader.skip(80)?;
    let eye = vector(reader)?;
    let [field_of_view, far, near] = reader.floats()?;
    let target = vector(reader)?;
    let mut camera = Camera { eye, target, field_of_view, near, far, ..Camera::default() };
    while !reader.rest().starts_with(b"K") && reader.skip(4).is_ok() {}
    tracks(
        reader,
        &mut [
            (b"KCTR", 3, &mut camera.eye_moves),
            (b"KTTR", 3, &mut camera.target_moves),
            (b"KCRL", 1, &mut camera.roll),
        ],
    )?;
    Ok(camera)
}
