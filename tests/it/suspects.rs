//! The experiments of `explain --against`, and the `shot` of a report.

use std::time::Instant;

use image::{Rgba, RgbaImage, imageops};
use polykiln::{Loader, Shot, View};
use serde_json::Value;

use crate::builders::png;
use crate::support::{Scratch, files_below, finish, reference_data, repository, with_samples};

/// A tetrahedron with no symmetry. `MIRROR`, `V` and `FACE` are replaced to make mistakes.
const SHARD: &str = "[MeshBuilder]\nVertex 0,0,0\nVertex 3,0,0.5\nVertex 0.5,2,1\nVertex 1,0,2\n\
    Face 0,2,1\nFace 1,2,3\nFace 3,2,0\nFace 0,1,3\nLoad skin.png\n\
    Coordinates 0,0,1\nCoordinates 1,1,1\nCoordinates 2,0.5,0\nCoordinates 3,0,0.8\n";
const CAMERA: &str = "--eye 2,3,-7 --target 0,0.5,0 --ortho=4 --size 64 --background 405060";

fn skin(is_flipped: bool) -> Vec<u8> {
    png(8, 8, |x, y| [255 - 30 * if is_flipped { 7 - y } else { y } as u8, 20 * x as u8, 40, 255])
}

fn shard() -> Scratch {
    Scratch::with([("a.b3d", SHARD.into()), ("skin.png", skin(false))])
}

fn suspects(scratch: &Scratch, options: &str, theirs: &RgbaImage) -> Vec<Value> {
    scratch.save("theirs.png", theirs);
    let run = scratch.run(&format!("explain {options} --against theirs.png --json")).exits(1);
    run.json()["suspects"].as_array().unwrap().clone()
}

fn map_colours(picture: &RgbaImage, map: impl Fn([u8; 3]) -> [u8; 3]) -> RgbaImage {
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [r, g, b, a] = picture[(x, y)].0;
        let [r, g, b] = map([r, g, b]);
        Rgba([r, g, b, a])
    })
}

#[test]
fn a_rule_that_is_off_comes_first_with_the_whole_difference() {
    let scratch = with_samples();
    for rule in ["ta.team-colour", "ta.left-handed", "ta.texture-corners"] {
        let theirs = scratch.thumb(&format!("SAMPLE --team red --size 96 --disable-rule {rule}"));
        let first = &suspects(&scratch, "SAMPLE --team red", &theirs)[0];
        assert!(first["id"] == rule && first["kind"] == "rule" && first["share"] == 1.0, "{rule}: {first}");
    }
    scratch.run("explain SAMPLE --team red --against theirs.png").exits(1).says("100% without rule ta.texture-corners");
}

#[test]
fn a_rule_is_found_in_a_noisy_screenshot_with_another_background() {
    let scratch = with_samples();
    let theirs = scratch.thumb("SAMPLE --team red --size 96 --aa 1 --background 203040 --disable-rule ta.team-colour");
    assert_eq!(suspects(&scratch, "SAMPLE --team red", &theirs)[0]["id"], "ta.team-colour");
    let theirs = scratch.thumb("SAMPLE --size 96 --background 203040");
    assert_eq!(suspects(&scratch, "SAMPLE", &theirs)[0]["id"], "background");
}

#[test]
fn each_usual_mistake_is_named() {
    let scratch = shard();
    let options = format!("a.b3d {CAMERA}");
    let right = scratch.thumb(&options);
    let of_files =
        |model: &str, skin: Vec<u8>| Scratch::with([("a.b3d", model.into()), ("skin.png", skin)]).thumb(&options);
    let reversed = SHARD
        .replace("Face 0,2,1\nFace 1,2,3\nFace 3,2,0\nFace 0,1,3", "Face 1,2,0\nFace 3,2,1\nFace 0,2,3\nFace 3,1,0");
    let gamma = |exponent: f32| {
        map_colours(&right, |rgb| rgb.map(|c| (255.0 * libm::powf(f32::from(c) / 255.0, exponent)) as u8))
    };
    // The camera's right is about 0.96 x + 0.27 z, and half a pixel is 1/16 of a unit.
    let shifted = scratch.thumb(&options.replace("2,3,-7", "2.0601,3,-6.9828").replace("0,0.5,0", "0.0601,0.5,0.0172"));
    for (id, theirs) in [
        ("mirrored-x", of_files(&format!("{SHARD}Scale -1,1,1\n"), skin(false))),
        ("mirrored-z", of_files(&format!("{SHARD}Scale 1,1,-1\n"), skin(false))),
        ("mirrored-picture", imageops::flip_horizontal(&right)),
        ("upside-down", imageops::flip_vertical(&right)),
        ("flipped-v", of_files(SHARD, skin(true))),
        ("reversed-winding", of_files(&reversed, skin(false))),
        ("swapped-red-blue", map_colours(&right, |[r, g, b]| [b, g, r])),
        ("half-pixel-shift", shifted),
        ("gamma-encoded", gamma(1.0 / 2.2)),
        ("gamma-decoded", gamma(2.2)),
    ] {
        let first = &suspects(&scratch, &options, &theirs)[0];
        assert!(
            first["id"] == id && first["kind"] == "mistake" && first["share"].as_f64() > Some(0.5),
            "{id}: {first}"
        );
    }
}

#[test]
fn it_says_so_when_nothing_explains_the_picture() {
    let scratch = shard();
    let theirs = scratch.thumb("SAMPLE --size 64");
    assert!(suspects(&scratch, "a.b3d", &theirs).iter().all(|suspect| suspect["share"].as_f64() < Some(0.5)));
    scratch.run("explain a.b3d --against theirs.png").exits(1).says("nothing explains that picture");
    assert!(suspects(&scratch, "SAMPLE", &RgbaImage::from_pixel(64, 64, Rgba([100, 149, 237, 255]))).is_empty());
}

#[test]
fn no_rule_counts_for_more_than_all_the_changed_pixels() {
    // The near wall is culled, and the far one drawn, by the same rule.
    let wall = |z: i32, face: &str| {
        format!("[MeshBuilder]\nVertex -9,-9,{z}\nVertex -9,9,{z}\nVertex 9,9,{z}\nVertex 9,-9,{z}\n{face}\n")
    };
    let scratch = Scratch::with([("a.b3d", (wall(0, "Face 3,2,1,0") + &wall(1, "Face 0,1,2,3")).into())]);
    scratch.save("theirs.png", &RgbaImage::new(8, 8));
    let run = scratch.run("explain a.b3d --eye 0,0,-5 --target 0,0,0 --against theirs.png --json").exits(1);
    assert_eq!(
        run.json()["against"]["rules"][0],
        serde_json::json!({ "id": "bve.front-faces", "pixels": 64, "elsewhere": 0 })
    );
}

fn shot_of(scratch: &Scratch, command: &str) -> Value {
    scratch.run(&format!("{command} --report -")).exits(0).json()["jobs"][0]["shot"].clone()
}

fn words(list: &Value) -> Vec<String> {
    let word = |item: &Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(word).collect()
}

/// Counts the pixels that differ by more than rounding can cause.
fn differing(a: &RgbaImage, b: &RgbaImage) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2)).count()
}

#[test]
fn a_reports_shot_gives_the_same_picture_as_flags_and_as_numbers() {
    let scratch = Scratch::new();
    scratch.copy_in(&repository().join("golden/samples"));
    for (model, options) in [
        ("x/koi.x", "--clip dart --time 0.25 --yaw 100 --zoom 1.5"),
        ("ta/objects3d/stoker.3do", "--view iso"),
        ("wc3/brazier.mdl", "--fov 60"),
        ("wc3/brazier.mdl", "--view portrait"),
        ("wow/world/wmo/pottery.wmo", "--view room:1"),
        ("bve/halt.animated", "--time 2"),
    ] {
        let shot = shot_of(&scratch, &format!("thumb {model} --size 96x64 {options} -o a.png"));
        let original = scratch.picture("a.png");
        let again = scratch.thumb(&format!("{model} {}", words(&shot["args"]).join(" ")));
        assert!(differing(&original, &again) <= 6, "{model}: {shot}");

        let mut flags =
            ["eye", "target", "up", "light"].map(|key| format!("--{key}={}", words(&shot[key]).join(","))).to_vec();
        let numbers = ["fov", "ortho", "near", "far", "time"].into_iter().filter(|key| shot[key].is_number());
        flags.extend(numbers.map(|key| format!("--{key}={}", shot[key])));
        flags.extend(shot["clip"].as_str().map(|clip| format!("--clip={clip}")));
        let by_numbers = scratch.thumb(&format!("{model} --size 96x64 {}", flags.join(" ")));
        assert!(differing(&original, &by_numbers) <= 6, "{model}: {shot}");
    }
}

#[test]
fn a_shots_numbers_follow_from_arithmetic_and_every_kind_of_job_has_them() {
    let scratch = with_samples();
    let shot = shot_of(&scratch, "thumb SAMPLE --eye 0,3,-4 --target 0,0,0 --fov 40 --far 50 --clip walk --time 0.5");
    let near = |key: &str, expected: &[f64]| {
        let values = shot[key].as_array().cloned().unwrap_or_else(|| vec![shot[key].clone()]);
        assert!(values.iter().zip(expected).all(|(a, b)| (a.as_f64().unwrap() - b).abs() < 1e-3), "{key}: {shot}");
    };
    near("eye", &[0.0, 3.0, -4.0]);
    near("target", &[0.0; 3]);
    near("up", &[0.0, 0.8, 0.6]);
    near("fov", &[40.0]);
    near("far", &[50.0]);
    assert!(shot["clip"] == "walk" && shot["time"] == 0.5 && shot["matrix"].is_null());
    assert!(shot_of(&scratch, "thumb SAMPLE --view game")["matrix"].is_array());
    for command in ["turntable --frames 2", "sheet", "lineup", "poses --fps 1"] {
        assert!(shot_of(&scratch, &format!("{command} SAMPLE"))["eye"].is_array(), "{command}");
    }
}

#[test]
fn the_paths_in_a_cached_shot_work_from_any_folder() {
    let scratch = shard();
    scratch.write("mod/a.b3d", SHARD);
    scratch.write("base/skin.png", skin(true));
    scratch.write("mod/polykiln.toml", "[[job]]\ninputs = 'a.b3d'\nassets = ['../base']\nsize = 16");
    finish(scratch.command("run").current_dir(scratch.path("mod"))).exits(0);
    let job = scratch.run("run mod --report -").exits(0).json()["jobs"][0].clone();
    assert_eq!(job["status"], "cached");
    let again = scratch.thumb(&format!("mod/a.b3d {}", words(&job["shot"]["args"]).join(" ")));
    assert!(again == scratch.picture("mod/out/thumb/a.b3d.png"));
}

/// For each rule, takes the first few models of the corpus whose picture it changes.
#[test]
#[ignore = "needs the reference data"]
fn corpus_pictures_with_one_rule_off_have_that_rule_as_their_first_suspect() {
    let models_per_rule = std::env::var("POLYKILN_MODELS_PER_RULE").map_or(1, |count| count.parse().unwrap());
    let corpus = reference_data().join("corpus");
    let loader = Loader::new();
    let mut trials = std::collections::BTreeMap::<&str, usize>::new();
    let mut misses = Vec::new();
    let mut seconds = Vec::new();
    let mut files = files_below(&corpus);
    files.retain(|name| polykiln::internals::formats::has_model_extension(name.as_ref()));
    // This order mixes the folders, and is the same in every run.
    files.sort_by_cached_key(|name| polykiln::internals::assets::journal::digest(name));
    for (index, name) in files.iter().take(150 * models_per_rule).enumerate() {
        let is_game_view = name.ends_with(".3do") && index % 2 == 0;
        let shot = if is_game_view { Shot::default().view(View::Game).size(256, 256) } else { Shot::default() };
        let Ok(model) = loader.open(corpus.join(name), &shot) else { continue };
        let right = model.render().unwrap();
        let format = model.info().unwrap().format;
        for rule in polykiln::internals::formats::ALL.iter().find(|known| known.name == format).unwrap().rules {
            let count = trials.entry(rule.id).or_default();
            let without = (*count < models_per_rule).then(|| model.render_with(&shot.clone().disable_rule(rule.id)));
            let Some(theirs) = without.and_then(Result::ok).filter(|theirs| theirs.rgba() != right.rgba()) else {
                continue;
            };
            *count += 1;
            let start = Instant::now();
            let suspects = model.explain_against(&shot, &theirs, 0).map(|found| found.suspects).unwrap_or_default();
            seconds.push(start.elapsed().as_secs_f64());
            let first = suspects.first().map(|first| first.id);
            if first != Some(rule.id) {
                misses.push(format!("{name}: {} taken for {first:?}", rule.id));
            }
        }
    }
    seconds.sort_by(f64::total_cmp);
    let rules = trials.values().filter(|&&count| count > 0).count();
    println!("{} misses in {} trials of {rules} rules: {misses:#?}", misses.len(), seconds.len());
    println!("median {:.3} s, slowest {:.3?}", seconds[seconds.len() / 2], &seconds[seconds.len() - 5..]);
    assert!(rules > 60 && 20 * misses.len() <= seconds.len());
}
