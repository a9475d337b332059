//! Real .x files compared with the results of Irrlicht and assimp.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use polykiln::internals::formats::directx::document::Polygons;
use polykiln::internals::formats::directx::parse::parse;
use polykiln::internals::scene::{Mesh, Warnings};
use polykiln::internals::shot::Renderer;
use serde_json::Value;

use crate::support::RenderStill;
use crate::support::{Scratch, finish, reference_data};

fn cases() -> Value {
    serde_json::from_slice(&std::fs::read(reference_data().join("expected/x/cases.json")).unwrap()).unwrap()
}

fn point(value: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| value[axis].as_f64().unwrap() as f32))
}

fn open(file: &str, clip: &str, tick: f64) -> Renderer {
    let mut shot = polykiln::internals::shot::Shot::default();
    let options = [
        ("set", "x.profile=d3d9"),
        ("set", "x.ticks-per-second=1"),
        ("clip", clip),
        ("time", &tick.to_string()),
        ("size", "1"),
    ];
    for (name, value) in options {
        shot.set(name, value).unwrap();
    }
    Renderer::open(&reference_data().join("corpus/x").join(file), &shot, &Arc::default(), &Arc::default()).unwrap()
}

/// Returns the posed vertices of each mesh, by their position index in the file.
fn posed(renderer: &Renderer) -> Vec<BTreeMap<u32, Vec3>> {
    let bytes = std::fs::read(renderer.path()).unwrap();
    let document = parse(&bytes, Default::default(), &Warnings::default()).unwrap().document;
    let list = renderer.still_to_explain().unwrap().unwrap().list;
    assert_eq!(list.meshes.len(), document.meshes.len());
    list.meshes.iter().zip(&document.meshes).map(|(drawn, stored)| by_stored_index(drawn, &stored.faces)).collect()
}

/// Matches the triangles of a drawn mesh with the fans of the stored faces, to find each stored vertex's position.
fn by_stored_index(drawn: &Mesh, faces: &Polygons) -> BTreeMap<u32, Vec3> {
    let face_ranges: Vec<_> = faces.ranges().collect();
    let mut positions = BTreeMap::new();
    let mut previous_face = None;
    let mut fan_step = 0;
    for (index, triangle) in drawn.triangles.iter().enumerate() {
        let face = drawn.face_of(index);
        fan_step = if previous_face == Some(face) { fan_step + 1 } else { 1 };
        previous_face = Some(face);
        let stored = &faces.indices[face_ranges[face as usize].clone()];
        for (corner, &vertex) in [0, fan_step, fan_step + 1].into_iter().zip(triangle) {
            positions.insert(stored[corner], drawn.positions[vertex as usize]);
        }
    }
    positions
}

#[test]
#[ignore = "needs the reference data"]
fn sample_vertices_and_clips_agree_with_the_peers() {
    let mut checked = 0;
    for model in cases()["models"].as_array().unwrap() {
        let file = model["file"].as_str().unwrap();
        let renderer = open(file, "none", 0.0);
        let expected = model["clips"].as_array().unwrap();
        let clips: Vec<_> = (0..).map_while(|index| renderer.model().clip(index)).collect();
        let ours: Vec<_> = clips.iter().map(|clip| (&*clip.name, clip.seconds)).collect();
        assert_eq!(
            ours,
            Vec::from_iter(
                expected.iter().map(|clip| (clip["name"].as_str().unwrap(), clip["last_tick"].as_f64().unwrap_or(0.0)))
            ),
            "{file}"
        );
        // This file lacks some of its bones, and the peers disagree on the result.
        if file.ends_with("anim_test.x") {
            continue;
        }
        for pose in model["poses"].as_array().unwrap() {
            let clip = pose["clip"].as_u64().map_or("none".to_owned(), |clip| clip.to_string());
            let meshes = posed(&open(file, &clip, pose["tick"].as_f64().unwrap_or(0.0)));
            let tolerance = 0.001 * point(&pose["bbox_min"]).distance(point(&pose["bbox_max"]));
            for sample in pose["samples"].as_array().unwrap() {
                let ours =
                    meshes[sample["mesh"].as_u64().unwrap() as usize][&(sample["vertex"].as_u64().unwrap() as u32)];
                assert!(
                    ours.distance(point(&sample["posed"])) <= tolerance,
                    "{file}, clip {clip}, tick {}: {ours} is not {sample}",
                    pose["tick"]
                );
                checked += 1;
            }
        }
    }
    println!("{checked} vertices");
    assert!(checked > 500);
}

#[test]
#[ignore = "needs the reference data"]
fn the_re_encoded_files_draw_like_their_originals() {
    for derived in cases()["derived"].as_array().unwrap() {
        let original = reference_data().join("corpus/x").join(derived["same_as"].as_str().unwrap());
        let picture = |file: &std::path::Path| {
            let scratch = Scratch::new();
            finish(scratch.command("thumb -o - --time 0.5 --strict --assets").arg(original.parent().unwrap()).arg(file))
                .exits(0)
                .stdout
        };
        assert!(
            picture(&reference_data().join("expected/x").join(derived["file"].as_str().unwrap())) == picture(&original),
            "{derived}"
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn mirrored_matrix_keys_start_from_the_rest_pose() {
    let vertices = |clip| posed(&open("darkbasic/BAT.X", clip, 0.0)).remove(0);
    let rest = vertices("none");
    let first = vertices("0");
    let size = rest.values().map(|point| point.length()).fold(0.0, f32::max);
    assert!(rest.iter().all(|(index, point)| point.distance(first[index]) < 0.001 * size));
}

#[test]
#[ignore = "needs the reference data"]
fn a_real_clip_only_file_moves_its_model() {
    let scratch = Scratch::new();
    let folder = reference_data().join("corpus/x/threex");
    let picture = |time: &str| {
        let clips = format!("--set=x.clips={}", folder.join("wark.x").display());
        finish(
            scratch.command(&format!("thumb -o - --strict --time {time}")).arg(clips).arg(folder.join("SSR06_model.x")),
        )
        .exits(0)
        .stdout
    };
    assert!(picture("0") != picture("0.3"));
}
