//! Compares real Warcraft III files with reference data from mdx-m3-viewer and Pillow.

use std::path::PathBuf;

use glam::Vec3;
use polykiln::internals::assets::{Store, image};
use polykiln::internals::common::billboard::camera_axes;
use polykiln::internals::common::parse_warnings::ParseWarnings;
use polykiln::internals::formats::warcraft3::document::Document;
use polykiln::internals::formats::warcraft3::parse;
use polykiln::internals::formats::warcraft3::skeleton::Skeleton;
use polykiln::internals::formats::warcraft3::track::{Clock, Interval};
use polykiln::internals::scene::RuleSwitches;
use polykiln::internals::shot::{Renderer, Shot};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::RenderStill;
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

/// Counts comparisons, and collects those that fail.
#[derive(Default)]
struct Checks {
    /// The id of the case that is being checked.
    case: String,
    count: usize,
    failures: Vec<String>,
}

impl Checks {
    fn check(&mut self, holds: bool, message: String) {
        self.count += 1;
        if !holds {
            self.failures.push(format!("{}: {message}", self.case));
        }
    }
}

/// Returns a shot with the clip, time and camera of a reference case.
fn shot_of(case: &Value) -> Shot {
    let point = |name: &str| list(&case["camera"][name]).iter().map(Value::to_string).collect::<Vec<_>>().join(",");
    let mut shot = Shot::default();
    shot.set("clip", &case["sequence_index"].as_u64().map_or("none".to_owned(), |clip| clip.to_string())).unwrap();
    shot.set("time", &(case["time_ms"].as_f64().unwrap() / 1000.0).to_string()).unwrap();
    shot.set("eye", &point("eye")).unwrap();
    shot.set("target", &point("target")).unwrap();
    shot.set("size", "1").unwrap();
    shot
}

fn clock_of<'a>(case: &Value, document: &'a Document) -> Clock<'a> {
    let time = case["time_ms"].as_f64().unwrap();
    let interval = match case["sequence_index"].as_u64() {
        Some(index) => document.sequences[index as usize].interval,
        None => Interval { start: f64::MIN, end: f64::MIN },
    };
    Clock { interval, frame: interval.start + time, global_time: time, global_sequences: &document.global_sequences }
}

/// Checks the alpha and colour of a geoset, and the alphas of its layers.
fn check_geoset(checks: &mut Checks, document: &Document, clock: &Clock<'_>, wanted: &Value) {
    let index = wanted["index"].as_u64().unwrap() as usize;
    let animation = document.geoset_animations.iter().rfind(|animation| animation.geoset == index);
    let alpha = animation.map_or(1.0, |animation| animation.alpha.alpha(clock));
    let colour = animation.and_then(|animation| animation.colour.as_ref());
    let tint = colour.map_or(Vec3::ONE, |colour| colour.vector(clock));
    let material = &document.materials[document.geosets[index].material];
    let layers: Vec<_> = material.layers.iter().map(|layer| layer.alpha.alpha(clock)).collect();
    let alpha_error = (f64::from(alpha) - wanted["alpha"].as_f64().unwrap()).abs();
    checks.check(alpha_error < 0.01, format!("geoset {index} has alpha {alpha}"));
    checks.check(is_near(&tint.to_array(), &wanted["rgb"], 0.01), format!("geoset {index} has tint {tint}"));
    checks.check(is_near(&layers, &wanted["layer_alpha"], 0.01), format!("geoset {index} has layers {layers:?}"));
}

fn check_case(checks: &mut Checks, case: &Value) {
    let id = case["id"].as_str().unwrap();
    checks.case = id.to_owned();
    let path = corpus(case["model"].as_str().unwrap());
    let pose = expected(case["pose"].as_str().unwrap());
    let tolerance = if matches!(id, "abomination" | "kezzak") { 0.5 } else { 0.01 };
    let shot = shot_of(case);
    let still = Renderer::open(&path, &shot, &Default::default(), &Default::default())
        .unwrap()
        .still_to_explain()
        .unwrap()
        .unwrap();

    let document = parse(&std::fs::read(&path).unwrap(), Default::default(), &mut ParseWarnings::default());
    let clock = clock_of(case, &document);
    let skeleton = Skeleton::new(&document, &RuleSwitches::default(), &mut ParseWarnings::default());
    let transforms = skeleton.pose_all(&document.nodes, &clock, &camera_axes(&still.camera.view.view_from_world));
    // The viewer has a bug in its axis-locked billboards, so they and the vertices of their models are left out.
    let is_axis_locked = |node: &Value| node["axis_locked"] == true;
    for node in list(&pose["nodes"]).iter().filter(|node| !is_axis_locked(node)) {
        let index = skeleton.find_node(node["object_id"].as_u64().unwrap() as u32).unwrap();
        let found = transforms[index].matrix.to_cols_array();
        let agrees = if id == "skylight-locks" && matches!(node["name"].as_str(), Some("skycolor" | "sun")) {
            // The file stores these keys out of order, and the viewer skips one. With the keys sorted,
            // the time is 0.6 of the way from 90 degrees to 1.
            (found[0] - libm::cosf(36.6f32.to_radians())).abs() < 1e-4
        } else {
            is_near(&found, &node["world"], tolerance)
        };
        checks.check(agrees, format!("{node} is {found:?}"));
    }
    let has_axis_locks = list(&pose["nodes"]).iter().any(is_axis_locked);
    for geoset in list(&pose["geosets"]) {
        check_geoset(checks, &document, &clock, geoset);
        if has_axis_locks {
            continue;
        }
        let index = geoset["index"].as_u64().unwrap() as usize;
        for vertex in list(&geoset["vertices"]).iter().map(floats) {
            let found = still.list.meshes[index].positions[vertex[0] as usize];
            let agrees = found.abs_diff_eq(Vec3::from_slice(&vertex[1..]), 2.0 * tolerance);
            checks.check(agrees, format!("geoset {index}: {vertex:?} is {found}"));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn nodes_geosets_and_vertices_agree_with_the_viewer() {
    let cases = expected("cases.json");
    let mut checks = Checks::default();
    for case in list(cases.get("cases").unwrap_or(&cases)).iter().filter(|case| case["pose"].is_string()) {
        check_case(&mut checks, case);
    }
    let Checks { count, failures, .. } = checks;
    println!("{count} values");
    let first_failures = &failures[..failures.len().min(12)];
    assert!(failures.is_empty() && count > 2000, "{} of {count}: {first_failures:#?}", failures.len());
}

#[test]
#[ignore = "needs the corpus"]
fn blp_files_decode_as_in_pillow() {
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
        let tolerance = if wanted["content"] == "jpeg" { 3.0 } else { 0.0 };
        assert!(
            is_near(&mean, &wanted["mean_rgba"], 1.5) && is_near(&texel, &wanted["texel_at_w4_h4"], tolerance),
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
            command.arg(path);
            command.arg("--assets").arg(corpus(original.split('/').next().unwrap()));
            finish(command.arg("--assets").arg(corpus(original).parent().unwrap())).exits(0);
            scratch.picture("out.png")
        };
        // war3-model writes keyed colours red first, unlike the viewer, and nothing in a file says so.
        let mut text = std::fs::read_to_string(folder.join(&name)).unwrap();
        for (g, b) in [("0.698039", "0.231373"), ("0.705882", "0.835294")] {
            text = text.replace(&format!(": {{ 0, {g}, {b} }}"), &format!(": {{ {b}, {g}, 0 }}"));
        }
        scratch.write("text.mdl", text);
        let text = draw(scratch.path("text.mdl"));
        let binary = draw(corpus(original));
        let differing =
            text.pixels().zip(binary.pixels()).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 2)).count();
        let painted = binary.pixels().filter(|pixel| pixel.0 != [64, 64, 64, 255]).count();
        println!("{name}: {differing} of {painted}");
        assert!(painted > 1000 && differing * 1000 < painted, "{name}: {differing} of {painted} pixels differ");
    }
}
