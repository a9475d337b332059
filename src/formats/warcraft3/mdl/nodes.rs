//! The MDL blocks of nodes and cameras.

use glam::Vec3;

use super::syntax::Item;
use crate::common::effects::Atlas;
use crate::formats::warcraft3::document::*;
use crate::formats::warcraft3::particles::{CellRange, LifeCurve};

const NODE_FLAGS: [(&str, NodeFlags); 11] = [
    ("DontInheritTranslation", NodeFlags::DONT_INHERIT_TRANSLATION),
    ("DontInheritRotation", NodeFlags::DONT_INHERIT_ROTATION),
    ("DontInheritScaling", NodeFlags::DONT_INHERIT_SCALING),
    ("Billboarded", NodeFlags::BILLBOARDED),
    ("BillboardedLockX", NodeFlags::BILLBOARDED_LOCK_X),
    ("BillboardedLockY", NodeFlags::BILLBOARDED_LOCK_Y),
    ("BillboardedLockZ", NodeFlags::BILLBOARDED_LOCK_Z),
    ("SortPrimsFarZ", NodeFlags::SORT_PRIMS_FAR_Z),
    ("LineEmitter", NodeFlags::LINE_EMITTER),
    ("ModelSpace", NodeFlags::MODEL_SPACE),
    ("XYQuad", NodeFlags::XY_QUAD),
];

/// The keywords inside a `DontInherit` block.
const DONT_INHERIT_FLAGS: [(&str, NodeFlags); 3] = [
    ("Translation", NodeFlags::DONT_INHERIT_TRANSLATION),
    ("Rotation", NodeFlags::DONT_INHERIT_ROTATION),
    ("Scaling", NodeFlags::DONT_INHERIT_SCALING),
];

/// Reads a node, or returns `None` if the lower-case `keyword` is not that of one.
///
/// A node without an `ObjectId` gets `default_id`.
pub fn read_node(keyword: &str, block: &Item<'_>, default_id: u32) -> Option<Node> {
    let kind = match keyword {
        "bone" | "helper" => NodeKind::Bone,
        "attachment" => NodeKind::Attachment,
        "light" => NodeKind::Light(Box::new(read_light(block))),
        "particleemitter2" => NodeKind::ParticleEmitter2(Box::new(read_particle_emitter(block))),
        "ribbonemitter" => NodeKind::RibbonEmitter(Box::new(read_ribbon_emitter(block))),
        "collisionshape" => NodeKind::CollisionShape(read_collision_shape(block)),
        "eventobject" | "particleemitter" | "particleemitterpopcorn" => NodeKind::Other,
        _ => return None,
    };
    let mut flags = block.flags(&NODE_FLAGS);
    for dont_inherit in block.all("DontInherit") {
        flags |= dont_inherit.flags(&DONT_INHERIT_FLAGS);
    }
    Some(Node {
        name: block.string_argument(),
        object_id: block.id("ObjectId").map_or(default_id, |id| id as u32),
        parent_id: block.id("Parent").map(|id| id as u32).filter(|&id| id != u32::MAX),
        flags,
        transform: block.transform_tracks(),
        visibility: block.scalar_track("Visibility", 1.0),
        kind,
        offset: block.offset,
    })
}

fn read_light(block: &Item<'_>) -> Light {
    let kind = if block.has("Ambient") {
        LightKind::Ambient
    } else if block.has("Directional") {
        LightKind::Directional
    } else {
        LightKind::Omnidirectional
    };
    Light {
        kind,
        attenuation_start: block.scalar_track("AttenuationStart", 0.0),
        attenuation_end: block.scalar_track("AttenuationEnd", 0.0),
        colour: block.colour_track("Color"),
        intensity: block.scalar_track("Intensity", 0.0),
        ambient_colour: block.colour_track("AmbColor"),
        ambient_intensity: block.scalar_track("AmbIntensity", 0.0),
    }
}

fn read_atlas(block: &Item<'_>) -> Atlas {
    Atlas { rows: block.float("Rows") as u32, columns: block.float("Columns") as u32 }
}

fn read_particle_emitter(block: &Item<'_>) -> ParticleEmitter2 {
    let filter_mode = FilterMode::OF_EMITTERS.into_iter().find(|mode| block.has(mode.keyword()));
    ParticleEmitter2 {
        speed: block.scalar_track("Speed", 0.0),
        variation: block.scalar_track("Variation", 0.0),
        latitude: block.scalar_track("Latitude", 0.0),
        gravity: block.scalar_track("Gravity", 0.0),
        emission_rate: block.scalar_track("EmissionRate", 0.0),
        length: block.scalar_track("Length", 0.0),
        width: block.scalar_track("Width", 0.0),
        life_span: block.float("LifeSpan"),
        filter_mode: filter_mode.unwrap_or(FilterMode::Blend),
        atlas: read_atlas(block),
        has_head: !block.has("Tail"),
        has_tail: block.has("Tail") || block.has("Both"),
        tail_length: block.float("TailLength"),
        life_curve: read_life_curve(block),
        texture_id: block.id("TextureID").unwrap_or(0),
        replaceable_id: block.float("ReplaceableId") as u32,
        squirt: block.has("Squirt"),
        priority_plane: block.float("PriorityPlane") as i32,
    }
}

fn read_life_curve(block: &Item<'_>) -> LifeCurve {
    let colour_items = block.all("SegmentColor").flat_map(|segments| segments.all("Color"));
    let bgr: Vec<[f32; 3]> = colour_items.flat_map(Item::to_rows).collect();
    let alphas = block.rows("Alpha").first().copied().unwrap_or([255.0; 3]);
    let colour = |i: usize| bgr.get(i).map_or(Vec3::ONE, |&[b, g, r]| Vec3::new(r, g, b)).extend(alphas[i] / 255.0);
    let cells = |keyword| {
        let [first, last, repeats] = block.row(keyword).map(|number| number as u32);
        CellRange { first, last, repeats }
    };
    LifeCurve {
        middle: block.float("Time"),
        colours: std::array::from_fn(colour),
        half_sizes: block.row("ParticleScaling"),
        head_cells: [cells("LifeSpanUVAnim"), cells("DecayUVAnim")],
        tail_cells: [cells("TailUVAnim"), cells("TailDecayUVAnim")],
    }
}

fn read_ribbon_emitter(block: &Item<'_>) -> RibbonEmitter {
    RibbonEmitter {
        height_above: block.scalar_track("HeightAbove", 0.0),
        height_below: block.scalar_track("HeightBelow", 0.0),
        alpha: block.scalar_track("Alpha", 1.0),
        colour: block.colour_track("Color"),
        texture_slot: block.scalar_track("TextureSlot", 0.0),
        life_span: block.float("LifeSpan"),
        emission_rate: block.float("EmissionRate"),
        atlas: read_atlas(block),
        material: block.id("MaterialID").unwrap_or(0),
        gravity: block.float("Gravity"),
    }
}

fn read_collision_shape(block: &Item<'_>) -> CollisionShape {
    match block.rows("Vertices")[..] {
        [a, b, ..] => CollisionShape::Box([a.into(), b.into()]),
        _ => CollisionShape::Sphere { centre: block.row("Vertices").into(), radius: block.float("BoundsRadius") },
    }
}

pub fn read_camera(block: &Item<'_>) -> Camera {
    let empty = Item::default();
    let target = block.get("Target").unwrap_or(&empty);
    Camera {
        position: block.row("Position").into(),
        target: target.row("Position").into(),
        field_of_view: block.float("FieldOfView"),
        near: block.float("NearClip"),
        far: block.float("FarClip"),
        translation: block.vector_track("Translation", 0.0),
        target_translation: target.vector_track("Translation", 0.0),
        roll: block.scalar_track("Rotation", 0.0),
    }
}
