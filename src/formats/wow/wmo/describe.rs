//! What `info` shows of a building. It reads every group, but decodes no texture.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::building::Building;
use super::doodads::Furniture;
use super::graph::layers;
use super::root::group_flag;
use crate::formats::wow::files::Skin;
use crate::scene::{Description, Part};

fn kind(building: &Building, group: usize) -> &'static str {
    let kinds = [
        (building.is_antiportal(group), "antiportal"),
        (building.is(group, group_flag::ALWAYS_DRAW), "always drawn"),
        (building.is(group, group_flag::EXTERIOR), "exterior"),
    ];
    kinds.into_iter().find(|&(is, _)| is).map_or("interior", |(_, name)| name)
}

pub fn describe(building: &Building, furniture: &Furniture<'_>) -> Description {
    let root = &building.root;
    let groups = || building.all_groups().filter_map(|index| building.group(index));
    let part = |index: usize| {
        let (vertices, faces) =
            building.group(index).map_or((0, 0), |group| (group.positions.len(), group.triangles.len()));
        Part {
            name: format!("{index} {}", root.groups[index].name).trim_end().to_owned(),
            parent: None,
            vertices,
            faces,
        }
    };
    let parts: Vec<Part> = building.all_groups().map(part).collect();

    let materials: BTreeSet<usize> = groups().flat_map(|group| &group.batches).map(|batch| batch.material).collect();
    let models: BTreeSet<usize> =
        furniture.of(building.all_groups()).keys().filter_map(|&doodad| root.doodads[doodad].model).collect();
    let own = materials.iter().filter_map(|&material| building.skins(material)).flatten().flatten();
    let skins =
        own.chain(models.iter().filter_map(|&model| building.figure(model)).flat_map(|figure| figure.used_skins()));
    let skins: BTreeMap<String, &Skin> = skins.map(|skin| (skin.name.to_lowercase(), skin)).collect();
    skins.values().for_each(|skin| building.files.warn_if_missing(skin));

    let set = |(number, (name, range)): (usize, &(String, std::ops::Range<usize>))| json!({ "set": number, "name": name, "doodads": range.len() });
    let details =
        [("profile", json!(building.profile())), ("sets", root.doodad_sets.iter().enumerate().map(set).collect())];
    Description {
        triangles: parts.iter().map(|part| part.faces).sum(),
        parts,
        textures: skins.into_values().map(Skin::describe).collect(),
        details: details
            .into_iter()
            .chain(portal_graph(building))
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    }
}

/// Its layers start outside, or in a dungeon from group 0.
fn portal_graph(building: &Building) -> [(&'static str, Value); 3] {
    let beyond = |group: usize| {
        let doorways = building.header(group).into_iter().flat_map(|header| building.root.doorways(header));
        Vec::from_iter(doorways.map(|(_, beyond)| beyond).collect::<BTreeSet<_>>())
    };
    let neighbours: Vec<_> = building.all_groups().map(beyond).collect();
    let is_dungeon = !building.all_groups().any(|group| building.is(group, group_flag::EXTERIOR));
    let is_first =
        |&group: &usize| building.is(group, group_flag::EXTERIOR | group_flag::ALWAYS_DRAW) || is_dungeon && group == 0;
    let layers = layers(&neighbours, building.all_groups().filter(is_first).collect());
    let reached: BTreeSet<_> = layers.iter().flatten().copied().collect();
    let group = |(group, beyond): (usize, &Vec<usize>)| json!({ "group": group, "name": building.root.groups[group].name, "kind": kind(building, group), "leads_to": beyond });
    [
        ("groups", neighbours.iter().enumerate().map(group).collect()),
        ("layers", json!(layers)),
        ("unreached", building.all_groups().filter(|group| !reached.contains(group)).collect()),
    ]
}
