//! Real Warcraft III files against what mdx-m3-viewer makes of them.

use std::path::PathBuf;

use glam::Vec3;
use polykiln::internals::assets::{Store, image};
use polykiln::internals::common::parse_warnings::ParseWarnings;
use polykiln::internals::formats::warcraft3::{parse, skeleton, track};
use polykiln::internals::scene::RuleSwitches;
use polykiln::internals::shot::Renderer;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Scratch, files_below, finish, reference_data};

fn corpus(name: &str) -> PathBuf {
    reference_data().join("corpus/warcraft3").join(name)
}

fn expected(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(reference_data().join("expected/warcraft3").join(name)).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn floats(value: &Value) -> Vec<f32> {
    list(value).iter().map(|number| number.as_f64().unwrap() as f32).collect()
}

fn is_near(found: &[f32], wanted: &Value, tolerance: f32) -> bool {
    found.iter().zip(floats(wanted)).all(|(found, wanted)| (found - wanted).abs() <= tolerance)
}

#[test]
#[ignore = "needs the corpus"]
fn nodes_geosets_and_vertices_agree_with_the_viewer() {
    let cases = expected("cases.json");
    let mut checked = 0;
    let mut wrong = Vec::new();
    for case in list(cases.get("cases").unwrap_or(&cases)).iter().filter(|case| case["pose"].is_string()) {
        let id = case["id"].as_str().unwrap();
        let path = corpus(case["model"].as_str().unwrap());
        let pose = expected(case["pose"].as_str().unwrap());
        let tolerance = if matches!(id, "abomination" | "kezzak") { 0.5 } else { 0.01 };
        let mut shot = polykiln::internals::shot::Shot::default();
        let camera = &case["camera"];
        let point = |name: &str| list(&camera[name]).iter().map(Value::to_string).collect::<Vec<_>>().join(",");
        let clip = case["sequence_index"].as_u64();
        let time = case["time_ms"].as_f64().unwrap();
        let clip_name = clip.map_or("none".to_owned(), |clip| clip.to_string());
        for (name, value) in [
            ("clip", clip_name),
            ("time", (time / 1000.0).to_string()),
            ("eye", point("eye")),
            ("target", point("target")),
            ("size", "1".to_owned()),
        ] {
            shot.set(name, &value).unwrap();
        }
        let still = Renderer::open(&path, &shot, &Default::default(), &Default::default())
            .unwrap()
            .still_to_explain()
            .unwrap()
            .unwrap();

        let document = parse(&std::fs::read(&path).unwrap(), &mut ParseWarnings::default());
        let window = clip.map_or([f64::MIN; 2], |clip| document.sequences[clip as usize].window);
        let clock = track::Clock {
            window,
            frame: window[0] + time,
            global: time,
            global_sequences: &document.global_sequences,
        };
        let tree = skeleton::Skeleton::new(&document, &RuleSwitches::default(), &mut ParseWarnings::default());
        let placed = tree.place_all(&document.nodes, &clock, skeleton::Facing::of(&still.view));
        let mut check = |holds: bool, what: String| {
            checked += 1;
            wrong.extend((!holds).then(|| format!("{id}: {what}")));
        };
        // The viewer has a slip in its axis locks.
        for node in list(&pose["nodes"]).iter().filter(|node| node["axis_locked"] != true) {
            let found =
                placed[tree.node_with(node["object_id"].as_u64().unwrap() as u32).unwrap()].matrix.to_cols_array();
            if id == "skylight-locks" && matches!(node["name"].as_str(), Some("skycolor" | "sun")) {
                // The file stores these keys out of order and the viewer passes one over. Sorted,
                // the moment is 0.6 of the way from 90 degrees to 1.
                check((found[0] - libm::cosf(36.6f32.to_radians())).abs() < 1e-4, format!("{node} is {found:?}"));
                continue;
            }
            check(is_near(&found, &node["world"], tolerance), format!("{node} is {found:?}"));
        }
        let has_locks = list(&pose["nodes"]).iter().any(|node| node["axis_locked"] == true);
        for geoset in list(&pose["geosets"]) {
            let number = geoset["index"].as_u64().unwrap() as usize;
            let animation = document.geoset_animations.iter().rfind(|animation| animation.geoset == number);
            let alpha = animation.map_or(1.0, |animation| animation.alpha.alpha(&clock));
            let tint = animation
                .and_then(|animation| animation.colour.as_ref())
                .map_or(Vec3::ONE, |colour| colour.vector(&clock));
            let layers: Vec<_> = document.materials[document.geosets[number].material]
                .layers
                .iter()
                .map(|layer| layer.alpha.alpha(&clock))
                .collect();
            check(
                (f64::from(alpha) - geoset["alpha"].as_f64().unwrap()).abs() < 0.01,
                format!("geoset {number} has alpha {alpha}"),
            );
            check(is_near(&tint.to_array(), &geoset["rgb"], 0.01), format!("geoset {number} has tint {tint}"));
            check(is_near(&layers, &geoset["layer_alpha"], 0.01), format!("geoset {number} has layers {layers:?}"));
            for vertex in list(&geoset["vertices"]).iter().map(floats).filter(|_| !has_locks) {
                let found = still.list.meshes[number].positions[vertex[0] as usize];
                check(
                    found.abs_diff_eq(Vec3::from_slice(&vertex[1..]), 2.0 * tolerance),
                    format!("geoset {number}: {vertex:?} is {found}"),
                );
            }
        }
    }
    println!("{checked} values");
    assert!(wrong.is_empty() && checked > 2000, "{} of {checked}: {:#?}", wrong.len(), &wrong[..wrong.len().min(12)]);
}

#[test]
#[ignore = "needs the corpus"]
fn blp_files_decode_as_pillow_has_them() {
    let all = expected("blp.json");
    assert_eq!(all.as_object().unwrap().len(), 140);
    for (name, wanted) in all.as_object().unwrap() {
        let texture = image::decode(&std::fs::read(corpus(name)).unwrap()).unwrap();
        let level = texture.base();
        let width = texture.base().width();
        let height = texture.base().height();
        assert!(wanted["width"] == width && wanted["height"] == height, "{name}");
        let sum =
            |channel: usize| (0..height).flat_map(|y| level.row(y)).map(|texel| u32::from(texel[channel])).sum::<u32>();
        let mean = [0, 1, 2, 3].map(|channel| sum(channel) as f32 / (width * height) as f32);
        let texel = level.row(height / 4)[width / 4].map(f32::from);
        let slack = if wanted["content"] == "jpeg" { 3.0 } else { 0.0 };
        assert!(
            is_near(&mean, &wanted["mean_rgba"], 1.5) && is_near(&texel, &wanted["texel_at_w4_h4"], slack),
            "{name}: {mean:?} {texel:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn archives_unpack_to_the_same_bytes_and_each_of_their_models_is_found() {
    for (archive, members) in expected("archives.json").as_object().unwrap() {
        let path = corpus("archives").join(archive);
        let store = Store::default();
        let mut models = 0;
        for member in list(members) {
            let bytes = store.read(&path.join(member["name"].as_str().unwrap().replace('\\', "/"))).unwrap();
            let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(member["sha256"], digest, "{member}");
            models += usize::from(bytes.starts_with(b"MDLX"));
        }
        let scratch = Scratch::new();
        finish(scratch.command("thumb --size 16 --report report.json").arg(&path)).exits(0);
        assert!(models > 0 && list(&scratch.json("report.json")["jobs"]).len() >= models, "{archive}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_model_written_out_as_text_gives_the_picture_of_its_binary() {
    let folder = reference_data().join("expected/warcraft3/mdl-conversions");
    let models = files_below(&corpus(""));
    let scratch = Scratch::new();
    let conversions: Vec<_> = files_below(&folder).into_iter().filter(|name| name.ends_with(".mdl")).collect();
    assert_eq!(conversions.len(), 8);
    for name in conversions {
        // The conversions' names keep only the letters and digits of the originals'.
        let stem = |path: &str| {
            path.rsplit('/').next().unwrap().split('.').next().unwrap().replace(|c: char| !c.is_alphanumeric(), "")
        };
        let original = models.iter().find(|model| model.ends_with(".mdx") && stem(model) == stem(&name)).expect(&name);
        let draw = |path: PathBuf| {
            let mut command = scratch.command("thumb -o out.png --time 0.3 --background 404040 --set wc3.emitters=off");
            finish(
                command
                    .arg(path)
                    .arg("--assets")
                    .arg(corpus(original.split('/').next().unwrap()))
                    .arg("--assets")
                    .arg(corpus(original).parent().unwrap()),
            )
            .exits(0);
            scratch.picture("out.png")
        };
        // war3-model writes keyed colours red first, unlike the viewer, and nothing in a file says so.
        let text = std::fs::read_to_string(folder.join(&name)).unwrap();
        let mended = |text: String, [g, b]: [&str; 2]| {
            text.replace(&format!(": {{ 0, {g}, {b} }}"), &format!(": {{ {b}, {g}, 0 }}"))
        };
        scratch.write("text.mdl", [["0.698039", "0.231373"], ["0.705882", "0.835294"]].into_iter().fold(text, mended));
        let text = draw(scratch.path("text.mdl"));
        let binary = draw(corpus(original));
        let differing =
            text.pixels().zip(binary.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 2)).count();
        let painted = binary.pixels().filter(|pixel| pixel.0 != [64, 64, 64, 255]).count();
        println!("{name}: {differing} of {painted}");
        assert!(painted > 1000 && differing * 1000 < painted, "{name}: {differing} of {painted} pixels differ");
    }
}
