//! The blocks of text MDL, in any order. Counts are never looked at.

use glam::{Vec2, Vec3, Vec4};

use super::document::*;
use super::mdl_syntax::{self, Item};
use super::track::Track;
use crate::common::parse_warnings::ParseWarnings;

pub fn parse(file: &[u8], parse_warnings: &mut ParseWarnings) -> Document {
    let mut document = Document { version: 800, ..Document::default() };
    for block in &mdl_syntax::parse(file, parse_warnings).items {
        let role = match &*block.kind() {
            "bone" | "helper" => Role::Bone,
            "attachment" => Role::Attachment,
            "light" => Role::Light(Box::new(light(block))),
            "particleemitter2" => Role::Emitter(Box::new(emitter(block))),
            "ribbonemitter" => Role::Ribbon(Box::new(ribbon(block))),
            "collisionshape" => Role::Collision(collision(block)),
            "eventobject" | "particleemitter" | "particleemitterpopcorn" => Role::Undrawn,
            kind => {
                other_block(kind, block, &mut document, parse_warnings);
                continue;
            }
        };
        let next_free = || document.nodes.last().map_or(0, |last| last.object_id.wrapping_add(1));
        document.nodes.push(node(block, role, next_free()));
    }
    document
}

fn other_block(kind: &str, block: &Item<'_>, document: &mut Document, parse_warnings: &mut ParseWarnings) {
    match kind {
        "version" => document.version = block.value("FormatVersion").unwrap_or(800.0) as u32,
        "model" => document.name = block.own_text(),
        "sequences" => {
            document.sequences.extend(
                block.all("Anim").map(|own| Sequence {
                    name: own.own_text(),
                    window: own
                        .get("Interval")
                        .and_then(|interval| interval.numbers.first_chunk().copied())
                        .unwrap_or_default(),
                    looping: !own.has("NonLooping"),
                    rarity: own.float("Rarity"),
                }),
            )
        }
        "globalsequences" => document
            .global_sequences
            .extend(block.all("Duration").map(|own| own.arguments.first().copied().unwrap_or(0.0))),
        "textures" => document.bitmaps.extend(block.all("Bitmap").map(|own| Bitmap {
            path: own.text("Image"),
            replaceable: own.float("ReplaceableId") as u32,
            wrap: [own.has("WrapWidth"), own.has("WrapHeight")],
        })),
        "materials" => {
            block
                .all("Material")
                .flat_map(|own| own.all("Layer"))
                .for_each(|own| note_unknown_words(own, parse_warnings));
            document.materials.extend(block.all("Material").map(material));
        }
        "textureanims" => document.texture_animations.extend(block.all("TVertexAnim").map(transform)),
        "geoset" => document.geosets.push(geoset(block)),
        "geosetanim" => document.geoset_animations.push(GeosetAnimation {
            geoset: block.value("GeosetId").map_or(0, |id| id as isize as usize),
            alpha: block.track("Alpha", 1, 1.0),
            colour: block.has("Color").then(|| block.colour("Color")),
        }),
        "pivotpoints" => document.pivots.extend(block.own_rows().into_iter().map(Vec3::from)),
        "camera" => document.cameras.push(camera(block)),
        "facefx" | "bindpose" => {}
        _ => parse_warnings.add("an unknown block was passed over", block.offset),
    }
}

fn transform(block: &Item<'_>) -> Transform {
    Transform {
        translation: block.track("Translation", 3, 0.0),
        rotation: block.track("Rotation", 4, 0.0),
        scale: block.track("Scaling", 3, 1.0),
    }
}

fn material(block: &Item<'_>) -> Material {
    let mut material =
        Material { priority: block.float("PriorityPlane") as i32, layers: block.all("Layer").map(layer).collect() };
    if block.text("Shader").contains("_HD_") {
        material.merge_hd_layers(block.has("TwoSided"));
    }
    material
}

/// Layers are what people edit by hand, and a slip there changes the picture.
fn note_unknown_words(layer: &Item<'_>, parse_warnings: &mut ParseWarnings) {
    const KNOWN: &str = "filtermode unshaded unlit sphereenvmap twosided unfogged nodepthtest nodepthset tvertexanimid \
                         coordid alpha emissivegain fresnelcolor fresnelopacity fresnelteamcolor shader shadertypeid";
    for item in &layer.items {
        let word = item.kind();
        if !word.ends_with("textureid") && KNOWN.split(' ').all(|known| known != word) {
            parse_warnings.add("an unknown word in a layer was passed over", item.offset);
        } else if word == "filtermode" && filter_mode(&item.own_text()).is_none() {
            parse_warnings.add("an unknown filter mode was taken as Blend", item.offset);
        }
    }
}

fn filter_mode(name: &str) -> Option<FilterMode> {
    FilterMode::OF_LAYERS.into_iter().find(|known| format!("{known:?}").eq_ignore_ascii_case(name))
}

fn layer(block: &Item<'_>) -> Layer {
    use layer_flag::*;
    let mode = block.text("FilterMode");
    let mut textures = ["TextureID", "NormalTextureID", "ORMTextureID", "EmissiveTextureID"]
        .map(|name| block.has(name).then(|| block.track(name, 1, 0.0)));
    textures[0] = Some(Track::default());
    // The game's own tools write `TextureID id <= slot`.
    for item in block.all("TextureID") {
        if let Some(slot) = textures.get_mut(item.arguments.get(1).map_or(0, |&slot| slot as usize)) {
            item.read_into(slot.get_or_insert_default(), 1);
        }
    }
    let flags = [
        ("Unshaded", UNSHADED),
        ("Unlit", UNSHADED),
        ("SphereEnvMap", SPHERE_MAP),
        ("TwoSided", TWO_SIDED),
        ("NoDepthTest", NO_DEPTH_TEST),
        ("NoDepthSet", NO_DEPTH_SET),
    ];
    Layer {
        mode: filter_mode(&mode).unwrap_or(if mode.is_empty() { FilterMode::None } else { FilterMode::Blend }),
        flags: block.flags(&flags),
        textures,
        is_hd: block.text("Shader").contains("_HD_") || matches!(block.id("ShaderTypeId"), Some(1 | 24)),
        texture_animation: block.id("TVertexAnimId"),
        coordinate_set: block.id("CoordId").unwrap_or(0),
        alpha: block.track("Alpha", 1, 1.0),
        emissive_gain: block.track("EmissiveGain", 1, 1.0),
    }
}

fn geoset(block: &Item<'_>) -> Geoset {
    let ids = |item: &Item<'_>| item.numbers.iter().map(|&number| number as i64 as u32).collect::<Vec<_>>();
    Geoset {
        positions: block.rows("Vertices").into_iter().map(Vec3::from).collect(),
        normals: block.rows("Normals").into_iter().map(Vec3::from).collect(),
        tangents: block.rows("Tangents").into_iter().map(Vec4::from).collect(),
        coordinate_sets: block
            .all("TVertices")
            .map(|set| set.own_rows().into_iter().map(Vec2::from).collect())
            .collect(),
        indices: block.all("Faces").flat_map(|faces| faces.all("Triangles")).flat_map(ids).collect(),
        vertex_groups: block.get("VertexGroup").map(ids).unwrap_or_default(),
        groups: block.all("Groups").flat_map(|groups| groups.all("Matrices")).map(ids).collect(),
        skin: block.rows("SkinWeights").into_iter().map(|row: [f32; 8]| row.map(|number| number as u16)).collect(),
        material: block.id("MaterialID").unwrap_or(0),
        level_of_detail: block.float("LevelOfDetail") as i32,
        offset: block.offset,
    }
}

fn node(block: &Item<'_>, role: Role, next_free: u32) -> Node {
    use node_flag::*;
    let inherited = [("Translation", OWN_TRANSLATION), ("Rotation", OWN_ROTATION), ("Scaling", OWN_SCALE)];
    let flags = [
        ("DontInheritTranslation", OWN_TRANSLATION),
        ("DontInheritRotation", OWN_ROTATION),
        ("DontInheritScaling", OWN_SCALE),
        ("Billboarded", BILLBOARDED),
        ("BillboardedLockX", LOCK_X),
        ("BillboardedLockY", LOCK_Y),
        ("BillboardedLockZ", LOCK_Z),
        ("SortPrimsFarZ", FAR_TO_NEAR),
        ("LineEmitter", LINE_EMITTER),
        ("ModelSpace", MODEL_SPACE),
        ("XYQuad", XY_QUAD),
    ];
    Node {
        name: block.own_text(),
        object_id: block.id("ObjectId").map_or(next_free, |id| id as u32),
        parent_id: block.id("Parent").map(|id| id as u32).filter(|&id| id != u32::MAX),
        flags: block.all("DontInherit").fold(block.flags(&flags), |all, own| all | own.flags(&inherited)),
        transform: transform(block),
        visibility: block.track("Visibility", 1, 1.0),
        role,
        offset: block.offset,
    }
}

fn light(block: &Item<'_>) -> Light {
    Light {
        kind: block.flags(&[("Directional", 1), ("Ambient", 2)]),
        attenuation_start: block.track("AttenuationStart", 1, 0.0),
        attenuation_end: block.track("AttenuationEnd", 1, 0.0),
        colour: block.colour("Color"),
        intensity: block.track("Intensity", 1, 0.0),
        ambient_colour: block.colour("AmbColor"),
        ambient_intensity: block.track("AmbIntensity", 1, 0.0),
    }
}

fn atlas(block: &Item<'_>) -> [u32; 2] {
    ["Rows", "Columns"].map(|name| block.float(name) as u32)
}

fn emitter(block: &Item<'_>) -> Emitter {
    let [speed, variation, latitude, gravity, rate, length, width] =
        ["Speed", "Variation", "Latitude", "Gravity", "EmissionRate", "Length", "Width"]
            .map(|name| block.track(name, 1, 0.0));
    let stored: Vec<[f32; 3]> =
        block.all("SegmentColor").flat_map(|colours| colours.all("Color")).flat_map(Item::own_rows).collect();
    let alphas = block.rows("Alpha").first().copied().unwrap_or([255.0; 3]);
    let colour = |i: usize| stored.get(i).map_or(Vec3::ONE, |&[b, g, r]| Vec3::new(r, g, b)).extend(alphas[i] / 255.0);
    Emitter {
        speed,
        variation,
        latitude,
        gravity,
        rate,
        length,
        width,
        life_span: block.float("LifeSpan"),
        mode: FilterMode::OF_EMITTERS
            .into_iter()
            .find(|mode| block.has(&format!("{mode:?}")))
            .unwrap_or(FilterMode::Blend),
        atlas: atlas(block),
        has_head: !block.has("Tail"),
        has_tail: block.has("Tail") || block.has("Both"),
        tail_length: block.float("TailLength"),
        middle: block.float("Time"),
        colours: [0, 1, 2].map(colour),
        scales: block.row("ParticleScaling"),
        cells: ["LifeSpanUVAnim", "DecayUVAnim", "TailUVAnim", "TailDecayUVAnim"]
            .map(|name| block.row(name).map(|number| number as u32)),
        bitmap: block.id("TextureID").unwrap_or(0),
        replaceable: block.float("ReplaceableId") as u32,
        squirts: block.has("Squirt"),
        priority: block.float("PriorityPlane") as i32,
    }
}

fn ribbon(block: &Item<'_>) -> Ribbon {
    Ribbon {
        above: block.track("HeightAbove", 1, 0.0),
        below: block.track("HeightBelow", 1, 0.0),
        alpha: block.track("Alpha", 1, 1.0),
        colour: block.colour("Color"),
        cell: block.track("TextureSlot", 1, 0.0),
        life_span: block.float("LifeSpan"),
        rate: block.float("EmissionRate"),
        atlas: atlas(block),
        material: block.id("MaterialID").unwrap_or(0),
        gravity: block.float("Gravity"),
    }
}

fn collision(block: &Item<'_>) -> Collision {
    match block.rows("Vertices")[..] {
        [a, b, ..] => Collision::Box([a, b].map(Vec3::from)),
        _ => Collision::Sphere(block.row("Vertices").into(), block.float("BoundsRadius")),
    }
}

fn camera(block: &Item<'_>) -> Camera {
    let nothing = Item::default();
    let target = block.get("Target").unwrap_or(&nothing);
    Camera {
        eye: block.row("Position").into(),
        target: target.row("Position").into(),
        field_of_view: block.float("FieldOfView"),
        near: block.float("NearClip"),
        far: block.float("FarClip"),
        eye_moves: block.track("Translation", 3, 0.0),
        target_moves: target.track("Translation", 3, 0.0),
        roll: block.track("Rotation", 1, 0.0),
    }
}
