//! The parser of text MDL. Blocks may come in any order, and the counts that they declare are ignored.

mod decimal_commas;
mod lexer;
mod nodes;
mod syntax;
mod tracks;

use glam::{Vec2, Vec3, Vec4};

use super::document::*;
use super::track::{Interval, Track};
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::Deadline;
pub use lexer::has_mdl_header;
use syntax::Item;

/// Parses a file. What cannot be understood is skipped.
pub fn parse(file: &[u8], deadline: Deadline, warnings: &mut ParseWarnings) -> Document {
    let root = syntax::parse(file, deadline, warnings);
    let Some(offset) = decimal_commas::first_split_number(&root) else { return read_document(&root, warnings) };
    let repaired_file = decimal_commas::with_decimal_points(file);
    let repaired = repaired_file.as_ref().map(|file| syntax::parse(file, deadline, &mut ParseWarnings::default()));
    let repaired = repaired.filter(|root| decimal_commas::first_split_number(root).is_none());
    if repaired.is_none() {
        warnings.add(decimal_commas::AMBIGUOUS, offset);
    }
    read_document(repaired.as_ref().unwrap_or(&root), warnings)
}

/// Estimates the memory that [`parse`] takes for a file's keywords, each of which starts with a capital as a rule.
pub fn memory_to_parse(file: &[u8]) -> usize {
    // A list of items doubles as it grows.
    2 * size_of::<Item<'_>>() * file.iter().filter(|byte| byte.is_ascii_uppercase()).count()
}

fn read_document(root: &Item<'_>, warnings: &mut ParseWarnings) -> Document {
    let mut document = Document { version: Document::CLASSIC_VERSION, ..Document::default() };
    for block in &root.children {
        read_block(block, &mut document, warnings);
    }
    document
}

fn read_block(block: &Item<'_>, document: &mut Document, warnings: &mut ParseWarnings) {
    match &*block.lower_case_keyword() {
        "version" => {
            document.version = block.number("FormatVersion").map_or(Document::CLASSIC_VERSION, |number| number as u32);
        }
        "model" => document.name = block.string_argument(),
        "sequences" => document.sequences.extend(block.all("Anim").map(read_sequence)),
        "globalsequences" => {
            let durations = block.all("Duration").map(|item| item.arguments.first().copied().unwrap_or(0.0));
            document.global_sequences.extend(durations);
        }
        "textures" => document.bitmaps.extend(block.all("Bitmap").map(read_bitmap)),
        "materials" => {
            for material in block.all("Material") {
                document.materials.push(read_material(material, warnings));
            }
        }
        "textureanims" => document.texture_animations.extend(block.all("TVertexAnim").map(Item::transform_tracks)),
        "geoset" => document.geosets.push(read_geoset(block)),
        "geosetanim" => document.geoset_animations.push(read_geoset_animation(block)),
        "pivotpoints" => document.pivots.extend(block.to_rows().into_iter().map(Vec3::from)),
        "camera" => document.cameras.push(nodes::read_camera(block)),
        "facefx" | "bindpose" => {}
        keyword => {
            let next_id = document.nodes.last().map_or(0, |last| last.object_id.wrapping_add(1));
            match nodes::read_node(keyword, block, next_id) {
                Some(node) => document.nodes.push(node),
                None => warnings.add("an unknown block was skipped", block.offset),
            }
        }
    }
}

fn read_sequence(block: &Item<'_>) -> Sequence {
    let ends = block.get("Interval").and_then(|interval| interval.numbers.first_chunk().copied());
    let [start, end] = ends.unwrap_or_default();
    Sequence {
        name: block.string_argument(),
        interval: Interval { start, end },
        looping: !block.has("NonLooping"),
        rarity: block.float("Rarity"),
    }
}

fn read_bitmap(block: &Item<'_>) -> Bitmap {
    Bitmap {
        path: block.get("Image").map(|image| image.stored_string().to_vec()).unwrap_or_default(),
        replaceable_id: block.float("ReplaceableId") as u32,
        wrap: [block.has("WrapWidth"), block.has("WrapHeight")],
    }
}

fn read_material(block: &Item<'_>, warnings: &mut ParseWarnings) -> Material {
    let mut material = Material { priority_plane: block.float("PriorityPlane") as i32, layers: Vec::new() };
    for layer in block.all("Layer") {
        warn_of_unknown_keywords(layer, warnings);
        material.layers.push(read_layer(layer));
    }
    if is_hd_shader_name(&block.string("Shader")) {
        material.merge_hd_layers(block.has("TwoSided"));
    }
    material
}

/// Checks the keywords of a layer. People edit layers by hand, and a typo there changes the picture.
fn warn_of_unknown_keywords(layer: &Item<'_>, warnings: &mut ParseWarnings) {
    const KNOWN: &str = "filtermode unshaded unlit sphereenvmap twosided unfogged nodepthtest nodepthset tvertexanimid \
                         coordid alpha emissivegain fresnelcolor fresnelopacity fresnelteamcolor shader shadertypeid \
                         wrapwidth wrapheight";
    for item in &layer.children {
        let keyword = item.lower_case_keyword();
        if !keyword.ends_with("textureid") && KNOWN.split(' ').all(|known| known != keyword) {
            warnings.add("an unknown word in a layer was skipped", item.offset);
        } else if item.is("FilterMode") && layer_filter_mode(&item.string_argument()).is_none() {
            warnings.add("an unknown filter mode was taken as Blend", item.offset);
        }
    }
}

fn layer_filter_mode(keyword: &str) -> Option<FilterMode> {
    FilterMode::OF_LAYERS.into_iter().find(|mode| mode.keyword().eq_ignore_ascii_case(keyword))
}

fn read_layer(block: &Item<'_>) -> Layer {
    const FLAGS: [(&str, LayerFlags); 6] = [
        ("Unshaded", LayerFlags::UNSHADED),
        ("Unlit", LayerFlags::UNLIT),
        ("SphereEnvMap", LayerFlags::SPHERE_ENV_MAP),
        ("TwoSided", LayerFlags::TWO_SIDED),
        ("NoDepthTest", LayerFlags::NO_DEPTH_TEST),
        ("NoDepthSet", LayerFlags::NO_DEPTH_SET),
    ];
    let filter_mode = match &*block.string("FilterMode") {
        "" => FilterMode::None,
        keyword => layer_filter_mode(keyword).unwrap_or(FilterMode::Blend),
    };
    Layer {
        filter_mode,
        flags: block.flags(&FLAGS),
        texture_ids: read_texture_ids(block),
        is_hd: is_hd_shader_name(&block.string("Shader")) || block.id("ShaderTypeId").is_some_and(is_hd_shader_id),
        texture_animation: block.id("TVertexAnimId"),
        coord_id: block.id("CoordId").unwrap_or(0),
        alpha: block.scalar_track("Alpha", 1.0),
        emissive_gain: block.scalar_track("EmissiveGain", 1.0),
    }
}

/// Reads a layer's textures. Community tools name each slot, and the game's tools write `TextureID id <= slot`.
fn read_texture_ids(layer: &Item<'_>) -> [Option<Track>; 4] {
    let named = |keyword| layer.has(keyword).then(|| layer.scalar_track(keyword, 0.0));
    let mut ids = [Some(Track::default()), named("NormalTextureID"), named("ORMTextureID"), named("EmissiveTextureID")];
    for item in layer.all("TextureID") {
        let slot = item.arguments.get(1).map_or(0, |&slot| slot as usize);
        if let Some(id) = ids.get_mut(slot) {
            item.read_track(id.get_or_insert_default(), 1);
        }
    }
    ids
}

fn read_geoset(block: &Item<'_>) -> Geoset {
    let integers = |item: &Item<'_>| item.numbers.iter().map(|&number| number as i64 as u32).collect::<Vec<_>>();
    let uv_set = |item: &Item<'_>| item.to_rows().into_iter().map(Vec2::from).collect();
    let skin_weights = |row: [f32; 8]| SkinWeights::from(row.map(|number| number as u16));
    Geoset {
        positions: block.rows("Vertices").into_iter().map(Vec3::from).collect(),
        normals: block.rows("Normals").into_iter().map(Vec3::from).collect(),
        tangents: block.rows("Tangents").into_iter().map(Vec4::from).collect(),
        uv_sets: block.all("TVertices").map(uv_set).collect(),
        indices: block.all("Faces").flat_map(|faces| faces.all("Triangles")).flat_map(integers).collect(),
        vertex_groups: block.get("VertexGroup").map(integers).unwrap_or_default(),
        matrix_groups: block.all("Groups").flat_map(|groups| groups.all("Matrices")).map(integers).collect(),
        skin_weights: block.rows("SkinWeights").into_iter().map(skin_weights).collect(),
        material: block.id("MaterialID").unwrap_or(0),
        lod: block.float("LevelOfDetail") as i32,
        offset: block.offset,
    }
}

fn read_geoset_animation(block: &Item<'_>) -> GeosetAnimation {
    GeosetAnimation {
        // A negative id wraps around, so that it matches no geoset.
        geoset: block.number("GeosetId").map_or(0, |id| id as isize as usize),
        alpha: block.scalar_track("Alpha", 1.0),
        colour: block.has("Color").then(|| block.colour_track("Color")),
    }
}
