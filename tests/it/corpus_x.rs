//! Real .x files against what Irrlicht and assimp make of them.

use std::sync::Arc;

use glam::Vec3;
use polykiln::internals::formats::directx::parse;
use polykiln::internals::scene::Warnings;
use polykiln::internals::shot::Renderer;
use serde_json::Value;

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
    options.iter().for_each(|(name, value)| _ = shot.set(name, value).unwrap());
    Renderer::open(&reference_data().join("corpus/x").join(file), &shot, &Arc::default(), &Arc::default()).unwrap()
}

/// Each mesh's posed vertices, by their position index in the file.
fn posed(subject: &Renderer) -> Vec<std::collections::BTreeMap<u32, Vec3>> {
    let bytes = std::fs::read(&subject.path).unwrap();
    let document = parse(&bytes, &Warnings::default()).unwrap().document;
    let list = subject.still_to_explain().unwrap().unwrap().list;
    assert_eq!(list.meshes.len(), document.meshes.len());
    let mesh = |(shape, stored): (&polykiln::internals::scene::Mesh, &_)| {
        let stored: &Vec<Vec<u32>> = stored;
        let mut vertices = std::collections::BTreeMap::new();
        let mut previous = (u32::MAX, 0);
        for (i, triangle) in shape.triangles.iter().enumerate() {
            let face = shape.face_of(i);
            previous = (face, if previous.0 == face { previous.1 + 1 } else { 1 });
            let corners = [0, previous.1, previous.1 + 1].map(|corner| stored[face as usize][corner]);
            vertices.extend(corners.into_iter().zip(triangle.map(|index| shape.positions[index as usize])));
        }
        vertices
    };
    let faces: Vec<Vec<Vec<u32>>> = document
        .meshes
        .iter()
        .map(|mesh| mesh.faces.ranges().map(|range| mesh.faces.corners[range].to_vec()).collect())
        .collect();
    list.meshes.iter().zip(&faces).map(mesh).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn sample_vertices_and_clips_agree_with_the_peers() {
    let mut checked = 0;
    for model in cases()["models"].as_array().unwrap() {
        let file = model["file"].as_str().unwrap();
        let subject = open(file, "none", 0.0);
        let expected = model["clips"].as_array().unwrap();
        let own: Vec<_> = (0..).map_while(|index| subject.model.clip(index)).collect();
        let ours: Vec<_> = own.iter().map(|clip| (&*clip.name, clip.seconds)).collect();
        assert_eq!(
            ours,
            Vec::from_iter(
                expected.iter().map(|clip| (clip["name"].as_str().unwrap(), clip["last_tick"].as_f64().unwrap_or(0.0)))
            ),
            "{file}"
        );
        // Its missing bones have no agreed result.
        for pose in model["poses"].as_array().unwrap().iter().filter(|_| !file.ends_with("anim_test.x")) {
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
    let [rest, first] = ["none", "0"].map(|clip| posed(&open("darkbasic/BAT.X", clip, 0.0)).remove(0));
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
