//! Compares real World of Warcraft files with reference figures, most of which other readers have confirmed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use polykiln::internals::assets::image;
use polykiln::internals::common::parse_warnings::ParseWarnings;
use polykiln::internals::formats::wow::m2::document::Document;
use polykiln::internals::formats::wow::wmo::group::Group;
use polykiln::internals::formats::wow::wmo::profile::Profile;
use polykiln::internals::formats::wow::wmo::root::{Root, RootFlags};
use polykiln::internals::formats::wow::wmo::{baked, graph};
use polykiln::internals::scene::{Bounds, RuleSwitches, Warnings};
use polykiln::internals::shot::Shot;
use polykiln::internals::shot::{Renderer, describe};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{RenderStill, Scratch};
use crate::support::{reference_data, reference_table};

fn path(name: &str) -> PathBuf {
    reference_data().join("corpus/wmo").join(name)
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn expected(name: &str) -> BTreeMap<String, Value> {
    serde_json::from_slice(&std::fs::read(reference_data().join("expected/wmo").join(name)).unwrap()).unwrap()
}

fn open(name: &str, options: &[(&str, &str)]) -> Renderer {
    let mut shot = Shot::default();
    for (name, value) in options {
        shot.set(name, value).unwrap();
    }
    Renderer::open(&path(name), &shot, &Arc::default(), &Arc::default()).unwrap()
}

#[track_caller]
fn assert_near(ours: impl IntoIterator<Item = f32>, theirs: &Value, tolerance: f32, what: &str) {
    let ours = Vec::from_iter(ours);
    let theirs = serde_json::from_value::<Vec<f32>>(theirs.clone()).unwrap();
    assert!(
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= tolerance),
        "{what}: {ours:?}, not {theirs:?}"
    );
}

fn corners(bounds: Bounds) -> Vec<f32> {
    [bounds.min.to_array(), bounds.max.to_array()].concat()
}

fn means(colours: &[[u8; 4]]) -> [f32; 4] {
    std::array::from_fn(|channel| {
        (colours.iter().map(|colour| f64::from(colour[channel])).sum::<f64>() / colours.len() as f64) as f32
    })
}

#[track_caller]
fn assert_fields(ours: Value, theirs: &Value, what: &str) {
    for (field, value) in ours.as_object().unwrap() {
        assert_eq!(value, &theirs[field], "{what}: {field}");
    }
}

fn assert_root_agrees(root: &Root, theirs: &Value, name: &str) {
    let sets: Vec<_> =
        root.doodad_sets.iter().map(|set| json!([set.name, set.doodads.start, set.doodads.len()])).collect();
    let ours = json!({
        "root_flags": format!("{:#x}", root.flags.bits()),
        "ambient_rgb": root.ambient[..3],
        "materials": root.materials.len(),
        "portals": root.portals.len(),
        "lights": root.light_count,
        "fogs": root.fogs.len(),
        "doodads": root.doodads.len(),
        "doodad_sets": sets,
    });
    assert_fields(ours, theirs, name);
    assert_near(corners(root.bounds), &theirs["header_box"], 1e-3, name);
    for (portal, plane) in root.portals.iter().zip(theirs["portal_planes"].as_array().unwrap()) {
        assert_near(portal.plane.to_array(), plane, 1e-3, name);
    }
}

fn assert_group_agrees(root: &Root, group: &Group, theirs: &Value, name: &str) {
    let counts = group.header.batch_counts;
    let portal_refs: Value = root
        .portal_refs(&group.header)
        .map(|entry| json!([entry.portal, entry.neighbour, entry.side as i32]))
        .collect();
    let ours = json!({
        "flags": format!("{:#x}", group.header.flags.bits()),
        "vertices": group.positions.len(),
        "triangles": group.triangles.len(),
        "drawn_triangles": group.batches.iter().map(|batch| batch.triangles.len()).sum::<usize>(),
        "batches": [counts.transition, counts.interior, counts.exterior],
        "portal_refs": portal_refs,
        "doodad_refs": group.doodad_refs.len(),
        "bsp_nodes": group.bsp_nodes.len(),
        "uv_sets": group.uv_sets.len(),
        "colour_sets": group.colours.iter().chain(&group.blend_colours).count(),
    });
    assert_fields(ours, theirs, name);
    assert_near(corners(group.header.bounds), &theirs["header_box"], 1e-3, name);
    if let Some(colours) = &group.colours {
        assert_near(means(colours), &theirs["mean_rgba_raw"], 0.01, name);
        let stored = group.colours.as_deref().unwrap_or_default();
        let baked = means(&baked::baked_colours(root, group, stored, Profile::Wrath, &RuleSwitches::default()));
        // Without the fix-up, the reference keeps the stored alpha, which nothing reads. We replace it with 255.
        let channels = if root.flags.contains(RootFlags::NO_COLOUR_FIX_UP) { 3 } else { 4 };
        let wanted = json!(theirs["mean_rgba_after_fixup"].as_array().unwrap()[..channels]);
        assert_near(baked[..channels].to_vec(), &wanted, 1.0, name);
    }
    assert_eq!(group.liquid.is_some(), theirs.get("liquid").is_some(), "{name}");
    if let Some(liquid) = &group.liquid {
        let ours = json!({
            "tiles": liquid.tiles,
            "material": liquid.material,
            "wet_tiles": liquid.tile_flags.iter().filter(|&flags| flags & 15 != 15).count(),
            "group_liquid": group.header.liquid_type,
        });
        assert_fields(ours, &theirs["liquid"], name);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn buildings_agree() {
    let models = expected("models.json");
    assert_eq!(models.len(), 9);
    for (name, theirs) in models {
        let root = Root::parse(&read(&name), &Warnings::default()).unwrap();
        assert_root_agrees(&root, &theirs, &name);
        let mut neighbours = Vec::new();
        for (index, theirs) in theirs["groups"].as_array().unwrap().iter().enumerate() {
            let name = name.replace(".wmo", &format!("_{index:03}.wmo"));
            let group = Group::parse(&read(&name), &mut ParseWarnings::default()).unwrap();
            assert_group_agrees(&root, &group, theirs, &name);
            neighbours.push(root.portal_refs(&group.header).map(|entry| entry.neighbour).collect());
        }
        for (first, layers) in theirs["layers_from_group"].as_object().unwrap() {
            assert_eq!(&json!(graph::layers(&neighbours, vec![first.parse().unwrap()])), layers, "{name}");
        }

        let info = describe(&open(&name, &[("set", "wow.doodads=none")])).unwrap();
        assert_fields(
            json!({ "layers_from_exterior": info.details["layers"], "triangles": info.triangles }),
            &theirs,
            &name,
        );
        assert_near(
            info.bounds.iter().flat_map(|bounds| [bounds.min, bounds.max].concat()),
            &theirs["drawn_box"],
            1e-3,
            &name,
        );
        let is_first = |path: &String| {
            root.materials.iter().flat_map(|material| &material.textures[0]).any(|name| name.to_string() == *path)
        };
        let missing = info
            .textures
            .iter()
            .filter(|texture| !texture.found && !root.uses_file_ids)
            .map(|texture| texture.name.clone());
        assert_eq!(
            json!(missing.filter(is_first).collect::<BTreeSet<_>>()),
            theirs["missing_first_textures"],
            "{name}"
        );

        let tree = polykiln::internals::assets::FileTree::new(&Arc::default(), &path(name.split('/').next().unwrap()));
        for sample in theirs["placed_doodad_samples"].as_array().unwrap() {
            let doodad = &root.doodads[sample["index"].as_u64().unwrap() as usize];
            let model = root.doodad_models[doodad.model.unwrap()].to_string();
            assert_eq!(model, sample["name"]);
            let file = tree.find(&format!("{}.m2", model.rsplit_once('.').unwrap().0)).unwrap();
            let vertices = Document::parse(&std::fs::read(file.path()).unwrap()).unwrap().vertices;
            let placed = vertices.iter().map(|vertex| doodad.world_from_model.transform_point3(vertex.position));
            assert_near(corners(Bounds::around(placed).unwrap()), &sample["box"], 2e-3, &model);
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn each_camera_is_in_its_group_and_sees_the_groups_that_it_should() {
    let mut views = 0;
    for (name, cameras) in expected("cameras.json") {
        for (camera, view) in cameras
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|camera| camera["views"].as_array().unwrap().iter().map(move |view| (camera, view)))
        {
            let as_option = |point: &Value| point.to_string().replace(['[', ']'], "");
            let eye = as_option(&camera["eye"]);
            let target = as_option(&view["look_at"]);
            let options = [
                ("eye", &*eye),
                ("target", &target),
                ("fov", "60"),
                ("size", "240x180"),
                ("near", "0.1"),
                ("aa", "1"),
                ("set", "wow.doodads=none"),
            ];
            let still = open(&name, &options).still_to_explain().unwrap().unwrap();
            assert_eq!(json!(still.list.groups.as_ref().unwrap().visible), view["walk_groups"], "{name} from {eye}");

            let group_of = |draw: usize| still.list.draws[draw].provenance.part.split([' ', ',']).nth(1).unwrap();
            let is_in_camera_group = |&draw: &usize| {
                still.list.draws[draw].provenance.rules.iter().any(|rule| rule.id == "wow.camera-group")
            };
            assert_eq!(
                (0..still.list.draws.len()).find(is_in_camera_group).map(group_of).unwrap(),
                camera["group"].to_string(),
                "{name} from {eye}"
            );
            for (group, pixels) in view["pixels_per_group_all_drawn"].as_object().unwrap() {
                let ours =
                    still.frame.faces.iter().flatten().filter(|face| group_of(face.draw as usize) == group).count();
                let theirs = pixels.as_u64().unwrap() as usize;
                assert!(
                    ours.abs_diff(theirs) <= 10 + theirs / 33,
                    "{name} from {eye}: {ours} pixels of group {group}, not {theirs}"
                );
            }
            views += 1;
        }
    }
    assert_eq!(views, 22);
}

#[test]
#[ignore = "needs the reference data"]
fn no_building_is_overexposed() {
    for name in expected("models.json").into_keys() {
        for view in ["three-quarter", "room:0"] {
            let colours = open(&name, &[("view", view), ("size", "64")]).still().unwrap().unwrap().frame.colour;
            let covered: Vec<_> = colours.into_iter().filter(|pixel| pixel[3] == 255).collect();
            let clipped = covered.iter().filter(|pixel| pixel[..3].contains(&255)).count();
            assert!(clipped * 50 < covered.len(), "{name} {view}: {clipped} of {}", covered.len());
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn models_agree() {
    let rows = reference_table("wmo/m2.tsv");
    assert_eq!(rows.len(), 70);
    for row in rows {
        let name = &row["file"];
        let document = Document::parse(&read(&row["file"])).unwrap();
        let info = describe(&open(name, &[])).unwrap();
        let ours = [
            document.version as usize,
            document.vertices.len(),
            document.skeleton.bones.len(),
            document.textures.len(),
            info.triangles,
            info.parts.len(),
            info.details["batches"].as_u64().unwrap() as usize,
        ];
        assert_eq!(
            ours,
            ["version", "vertices", "bones", "textures", "triangles", "sections", "batches"]
                .map(|column| row[column].parse::<usize>().unwrap_or(0)),
            "{name}"
        );
        let bounds = Bounds::around(document.vertices.iter().map(|vertex| vertex.position)).unwrap();
        assert_near(
            corners(bounds),
            &row["bind_box"].split(' ').map(|number| number.parse::<f32>().unwrap()).collect(),
            1e-3,
            name,
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn textures_agree() {
    let rows = reference_table("wmo/blp.tsv");
    assert_eq!(rows.len(), 182);
    for row in rows {
        let name = &row["file"];
        let texture = image::decode(&read(&row["file"])).unwrap();
        let base = texture.base();
        assert_eq!(
            [base.width(), base.height()],
            ["width", "height"].map(|side| row[side].parse::<usize>().unwrap()),
            "{name}"
        );
        let texels: Vec<_> = (0..base.height()).flat_map(|y| base.row(y)).copied().collect();
        assert_near(
            means(&texels),
            &json!(["mean_r", "mean_g", "mean_b", "mean_a"].map(|column| row[column].parse::<f32>().unwrap())),
            1.0,
            name,
        );
        assert!(
            row["sha256_rgba"].is_empty()
                || format!("{:x}", Sha256::digest(texels.as_flattened())).starts_with(&row["sha256_rgba"]),
            "{name}"
        );
        assert!(
            texture.mips().iter().zip(1..).all(|(level, halvings)| level.width() == (base.width() >> halvings).max(1)),
            "{name}"
        );
    }
}

/// Returns the names of the files that a model of the corpus takes for its replaceable textures.
fn skins_of(scratch: &Scratch, model: &str, options: &str) -> Vec<String> {
    let mut command = scratch.command(&format!("info --json {options}"));
    let info = crate::support::finish(command.arg(reference_data().join("corpus/m2").join(model))).exits(0).json();
    let skins = info["textures"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|texture| texture["name"].as_str().unwrap().starts_with("type"));
    skins.filter_map(|texture| Some(texture["file"].as_str()?.rsplit('/').next()?.to_lowercase())).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn real_tables_give_the_skins_of_creatures_and_characters() {
    let scratch = Scratch::new();
    for options in ["", "--disable-rule wow.m2-table-skin"] {
        assert_eq!(
            skins_of(&scratch, "creatures/Creature/Kobold2/kobold2.m2", options),
            ["kobold2_normal.blp", "kobold2_hat01.blp"]
        );
    }
    for name in ["ScourgeFemaleSkin00_00", "Hair01_00", "Hair00_00"] {
        let folder = if name.starts_with("Hair") { "" } else { "Female/" };
        scratch.write(format!("Character/Scourge/{folder}{name}.blp"), "");
    }
    for version in ["1.12", "3.3.5"] {
        scratch.copy_in(&reference_data().join("corpus/m2/tables").join(version));
        let skins = skins_of(&scratch, "stock-later/scourgefemale.m2", "--assets .");
        assert!(skins[0] == "scourgefemaleskin00_00.blp" && skins[1].starts_with("hair"), "{version}: {skins:?}");
    }
}
