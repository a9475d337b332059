//! Real Total Annihilation files compared with what other programs read from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use polykiln::internals::formats::ta::gaf::Gaf;
use polykiln::internals::formats::ta::object;
use polykiln::internals::scene::{Draw, Warnings};
use polykiln::internals::shot::{Renderer, describe};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::RenderStill;
use crate::support::{reference_data, reference_table};

pub fn corpus(name: &str) -> Vec<u8> {
    std::fs::read(reference_data().join("corpus/ta").join(name)).unwrap()
}

pub fn expected(name: &str) -> String {
    std::fs::read_to_string(reference_data().join("expected/ta").join(name)).unwrap()
}

pub fn table(name: &str) -> Vec<BTreeMap<String, String>> {
    reference_table(&format!("ta/{name}"))
}

#[test]
#[ignore = "needs the reference data"]
fn piece_trees_agree_with_kbot() {
    let models: BTreeMap<String, Value> = serde_json::from_str(&expected("kbot-3do.json")).unwrap();
    assert!(models.len() > 140);
    for (name, model) in models {
        let object = object::parse(&corpus(&name), &Warnings::default());
        assert_eq!(object.is_err(), model.get("error").is_some(), "{name}");
        let Ok(object) = object else { continue };
        let pieces = object.pieces.iter().map(|piece| {
            json!({
                "name": piece.name, "offset": piece.offset, "parent": piece.parent.map_or(-1, |parent| parent as i64),
                "primitives": piece.primitives.len(), "selection": piece.stored_selection, "vertices": piece.vertices.len(),
            })
        });
        assert_eq!(pieces.collect::<Value>(), model["pieces"], "{name}");
        let lowercase = |names: Vec<String>| {
            names.iter().map(|name| name.to_lowercase()).collect::<std::collections::BTreeSet<_>>()
        };
        let theirs =
            serde_json::from_value::<Option<Vec<String>>>(model["textures"].clone()).unwrap().unwrap_or_default();
        assert_eq!(lowercase(object.texture_names), lowercase(theirs), "{name}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn gaf_frames_agree_with_kbot() {
    let rows = table("kbot-gaf.tsv");
    let mut files: Vec<&str> = rows.iter().map(|row| &*row["file"]).collect();
    files.dedup();
    assert_eq!(files.len(), 23);
    for file in files {
        let gaf = Gaf::parse(corpus(file)).unwrap();
        let frames = gaf.entries.iter().flat_map(|entry| (0..entry.frame_count).map(move |frame| (entry, frame)));
        let ours = frames.map(|(entry, frame)| {
            let decoded = gaf.decode_frame(entry, frame, &mut 0).unwrap();
            let hash = format!("{:x}", Sha256::digest(&decoded.indices));
            format!(
                "{} {frame} {} {} {} {} {} {}",
                entry.name,
                decoded.width,
                decoded.height,
                decoded.origin.x,
                decoded.origin.y,
                decoded.ticks,
                &hash[..16]
            )
        });
        let columns = ["entry", "frame", "width", "height", "origin_x", "origin_y", "ticks", "sha256_16"];
        let theirs =
            rows.iter().filter(|row| row["file"] == file).map(|row| columns.map(|column| &*row[column]).join(" "));
        assert_eq!(ours.collect::<Vec<_>>(), theirs.collect::<Vec<_>>(), "{file}");
    }
    assert!(Gaf::parse(corpus("ta3d/anims/armcom_gadget.gaf")).unwrap_err().to_string().contains("true-colour"));
}

/// Returns the column of `models.tsv` that the faces of a draw count under.
fn outcome(draw: &Draw, drawn: bool) -> &'static str {
    let has_rule = |id: &str| draw.provenance.rules.iter().any(|rule| rule.id == id);
    match drawn {
        true if has_rule("ta.missing-texture-fill") => "missing_texture_d1",
        true if draw.shading.stages.is_empty() => "coloured",
        true => "textured",
        false if has_rule("ta.selection-hidden") => "selection",
        false if has_rule("ta.quads-only") => "undrawn_textured_nonquad",
        false if has_rule("ta.blank-face-hidden") => "undrawn_blank",
        false => "under_3_corners",
    }
}

#[test]
#[ignore = "needs the reference data"]
fn every_face_is_classified_as_in_the_reference_data() {
    let rows = table("models.tsv");
    let store = Arc::default();
    let top = reference_data().join("corpus/ta");
    assert!(rows.len() > 140);
    for row in rows.iter().filter(|row| row["pieces"].parse::<usize>().is_ok()) {
        let name = &row["file"];
        let mut shot = polykiln::internals::shot::Shot::default();
        shot.set("set", "ta.unit=none").unwrap();
        shot.set("set", "ta.profile=ta")
            .unwrap()
            .set("size", "8")
            .unwrap()
            .set("eye", "0,0,-99")
            .unwrap()
            .set("target", "0,0,0")
            .unwrap();
        if !name.starts_with("xta") && !name.starts_with("metal") {
            shot.set("assets", top.join("mayhem").to_str().unwrap()).unwrap();
        }
        let renderer = Renderer::open(&top.join(name), &shot, &store, &Arc::default()).unwrap();
        let mut outcomes = BTreeMap::new();
        let list = renderer.still_to_explain().unwrap().unwrap().list;
        for (draw, drawn) in
            list.draws.iter().map(|draw| (draw, true)).chain(list.dropped.iter().map(|draw| (draw, false)))
        {
            outcomes.extend(
                draw.triangles.clone().map(|i| ((draw.mesh, list.meshes[draw.mesh].face_of(i)), outcome(draw, drawn))),
            );
        }
        let count = |column: &str| row[column].parse::<usize>().unwrap();
        assert_eq!(outcomes.len(), count("primitives"), "{name}");
        for column in [
            "selection",
            "under_3_corners",
            "missing_texture_d1",
            "coloured",
            "textured",
            "undrawn_textured_nonquad",
            "undrawn_blank",
        ] {
            assert_eq!(
                outcomes.values().filter(|&&outcome| outcome == column).count(),
                count(column),
                "{name}: {column}"
            );
        }

        let info = describe(&renderer).unwrap();
        let mut missing: Vec<_> =
            info.textures.iter().filter(|texture| !texture.found).map(|texture| texture.name.to_lowercase()).collect();
        missing.sort();
        assert_eq!(missing.join(","), row["missing_names"], "{name}");
        assert_eq!(
            (info.parts.len(), info.parts.iter().map(|part| part.vertices).sum()),
            (count("pieces"), count("vertices")),
            "{name}"
        );

        let mut origins = Vec::<[i32; 3]>::new();
        let mut points = Vec::new();
        let plus = |a: [i32; 3], b: [i32; 3]| [0, 1, 2].map(|axis| a[axis] + b[axis]);
        for piece in object::parse(&corpus(name), &Warnings::default()).unwrap().pieces {
            let origin = plus(piece.parent.map_or([0; 3], |parent| origins[parent]), piece.offset);
            origins.push(origin);
            points.extend(piece.vertices.iter().map(|&vertex| plus(origin, vertex)));
        }
        for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
            let values = || points.iter().map(|point| point[axis]);
            let ours = [values().min(), values().max()].map(|value| value.unwrap_or(0).to_string());
            assert_eq!(ours, ["min", "max"].map(|end| row[&format!("{end}_{letter}")].clone()), "{name}");
        }
    }
}
