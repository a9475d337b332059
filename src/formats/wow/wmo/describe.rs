//! Describes a building for `info`. This reads every group, but decodes no texture.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::building::Building;
use super::doodads::Doodads;
use super::graph::layers;
use super::group::GroupFlags;
use crate::scene::{Description, Part, TextureInfo};

pub fn describe(building: &Building, doodads: &Doodads<'_>) -> Description {
    let parts: Vec<Part> = building.group_indices().map(|index| describe_group(building, index)).collect();
    let textures = describe_textures(building, doodads);
    let mut sets = Vec::new();
    for (index, set) in building.root.doodad_sets.iter().enumerate() {
        sets.push(json!({ "set": index, "name": set.name, "doodads": set.doodads.len() }));
    }
    let mut details = Map::new();
    details.insert("profile".to_owned(), json!(building.profile()));
    details.insert("sets".to_owned(), sets.into());
    describe_portal_graph(building, &mut details);
    let unlisted_parts = describe_doodads(building, doodads);
    Description { triangles: parts.iter().map(|part| part.faces).sum(), parts, unlisted_parts, textures, details }
}

fn describe_group(building: &Building, index: usize) -> Part {
    let group = building.group(index);
    Part {
        vertices: group.map_or(0, |group| group.positions.len()),
        faces: group.map_or(0, |group| group.triangles.len()),
        label: group_label(building, index),
        ..Part::new(format!("{index} {}", building.root.groups[index].name).trim_end(), None)
    }
}

/// Returns a part for each shown doodad, named after its model, whose parent is the first group that lists it.
fn describe_doodads(building: &Building, doodads: &Doodads<'_>) -> Vec<Part> {
    let mut parts = BTreeMap::new();
    for group in building.group_indices() {
        for index in doodads.in_groups([group]).into_keys() {
            let model = building.root.doodads[index].model.and_then(|model| building.doodad_model(model));
            let Some(stem) = model.map(|m2| &m2.location.stem) else { continue };
            parts
                .entry(index)
                .or_insert_with(|| Part { label: doodad_label(index, stem), ..Part::new(stem, Some(group)) });
        }
    }
    parts.into_values().collect()
}

/// Returns what `explain` calls a group.
pub fn group_label(building: &Building, index: usize) -> String {
    match &*building.root.groups[index].name {
        "" => format!("group {index}"),
        name => format!("group {index} `{name}`"),
    }
}

pub fn doodad_label(index: usize, model_name: &str) -> String {
    format!("doodad {index} `{model_name}`")
}

/// Lists the textures of all batches and shown doodads by name, and warns of those that are missing.
fn describe_textures(building: &Building, doodads: &Doodads<'_>) -> Vec<TextureInfo> {
    let groups = building.group_indices().filter_map(|index| building.group(index));
    let materials: BTreeSet<usize> = groups.flat_map(|group| &group.batches).map(|batch| batch.material).collect();
    let shown_doodads = doodads.in_groups(building.group_indices()).into_keys();
    let models: BTreeSet<usize> = shown_doodads.filter_map(|doodad| building.root.doodads[doodad].model).collect();

    let of_materials = materials.into_iter().filter_map(|material| building.textures(material)).flatten().flatten();
    let of_doodads =
        models.into_iter().filter_map(|model| building.doodad_model(model)).flat_map(|m2| m2.used_textures());
    let mut by_name = BTreeMap::new();
    for texture in of_materials.chain(of_doodads) {
        by_name.insert(texture.reference.name().to_lowercase(), texture);
    }
    for texture in by_name.values() {
        building.files.warn_if_missing(texture);
    }
    by_name.values().map(|texture| texture.reference.info()).collect()
}

fn group_kind(building: &Building, group: usize) -> &'static str {
    if building.is_antiportal(group) {
        "antiportal"
    } else if building.has_any_flag(group, GroupFlags::ALWAYS_DRAW) {
        "always drawn"
    } else if building.is_exterior(group) {
        "exterior"
    } else {
        "interior"
    }
}

/// Returns the groups that a group's portals lead to, in ascending order.
fn neighbours_of(building: &Building, group: usize) -> Vec<usize> {
    let Some(header) = building.header(group) else { return Vec::new() };
    let distinct: BTreeSet<usize> = building.root.portal_refs(header).map(|portal_ref| portal_ref.neighbour).collect();
    distinct.into_iter().collect()
}

/// Adds each group's neighbours, and the graph's breadth-first layers from outside, or from group 0 of a dungeon.
fn describe_portal_graph(building: &Building, details: &mut Map<String, Value>) {
    let neighbours: Vec<_> = building.group_indices().map(|group| neighbours_of(building, group)).collect();
    let is_dungeon = !building.group_indices().any(|group| building.is_exterior(group));
    let is_start = |&group: &usize| {
        building.has_any_flag(group, GroupFlags::EXTERIOR | GroupFlags::ALWAYS_DRAW) || (is_dungeon && group == 0)
    };
    let layers = layers(&neighbours, building.group_indices().filter(is_start).collect());
    let reached: BTreeSet<usize> = layers.iter().flatten().copied().collect();

    let mut groups = Vec::new();
    for (group, leads_to) in neighbours.iter().enumerate() {
        let name = &building.root.groups[group].name;
        groups.push(json!({ "group": group, "name": name, "kind": group_kind(building, group), "leads_to": leads_to }));
    }
    details.insert("groups".to_owned(), groups.into());
    details.insert("layers".to_owned(), json!(layers));
    details.insert("unreached".to_owned(), building.group_indices().filter(|group| !reached.contains(group)).collect());
}
