//! Loads sheets and pages in real browsers and game engines.

use std::path::Path;
use std::process::Command;

use crate::support::{Run, Scratch, files_below, finish, reference_data, repository, with_samples};

/// Runs a script, passing it the scratch folder, a folder for screenshots, and the folder of the npm packages.
fn drive(script: &str, scratch: &Scratch) -> Run {
    let temporary = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folders = [scratch.path(""), temporary.join("pages"), temporary.with_file_name("npm").join("node_modules")];
    finish(Command::new("python3").arg(repository().join("tests/readers").join(script)).args(folders))
        .exits(0)
        .says("agrees")
}

const WALK: &str = "sheet objects3d/stoker.3do --clip walk --frames 4 --directions 4 --size 48 --aa 1";

#[test]
#[ignore = "needs Chromium, Playwright for Python, and PixiJS and Phaser from npm"]
fn pixijs_and_phaser_load_our_sheets_in_a_browser() {
    let scratch = with_samples();
    for options in
        ["--atlas json,aseprite -o one.png", "--page-size 100 --extrude 1 -o many.png", "--layout frames -o loose"]
    {
        scratch.run(&format!("{WALK} {options}")).exits(0);
    }
    drive("engines.py", &scratch);
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn the_preview_plays_in_a_browser() {
    let scratch = with_samples();
    scratch.run(&format!("{WALK} --page-size 100 --passes normal -o #1%/many.png --html pages/preview.html")).exits(0);
    scratch.run(&format!("{WALK} --passes normal --layout frames -o loose")).exits(0);
    scratch.write("twins/die.b3d", "[MeshBuilder]\nCube 1");
    scratch.write("twins/die.csv", "CreateMeshBuilder\nCube, 2");
    scratch.run("sheet twins --size 16 --combine -o twins.png --html pages/twins.html").exits(0);
    drive("preview.py", &scratch);
}

#[test]
#[ignore = "needs Chromium and Playwright for Python"]
fn a_gallery_of_ten_thousand_models_works_in_a_browser() {
    let scratch =
        Scratch::with((0..9_996).map(|i| (format!("in/{}/crate{i}.b3d", i / 500), b"[MeshBuilder]\nCube 1".into())));
    scratch.write("in/<img src=x onerror=alert(1)> #?.b3d", "[MeshBuilder]\nCube 1");
    let lost: String = (1..10).map(|i| format!("[MeshBuilder]\nCube 1\nLoad lost{i}.png\n")).collect();
    scratch.write("in/bare.b3d", format!("[MeshBuilder]\nCube 1\nLoad </script>.png\n{lost}"));
    let koi = repository().join("golden/samples/x");
    for name in files_below(&koi) {
        scratch.write(format!("in/{name}"), std::fs::read(koi.join(&name)).unwrap());
    }
    let job = |name| format!("[[job]]\nname = '{name}'\ninputs = 'in/koi.x'\nsize = 16\n");
    scratch.write("polykiln.toml", job("small") + &job("turned") + "yaw = 90");
    scratch.run("run --html pages/jobs.html").exits(0);
    scratch.write("in/broken.x", "xof 0303zzzz0032");
    scratch.run("thumb in --size 16 --html pages/gallery.html").exits(2);
    drive("gallery.py", &scratch);
}

#[test]
#[ignore = "needs the reference data, Chromium, Playwright for Python, and PixiJS from npm"]
fn corpus_character_that_is_cut_into_clips_loads_in_pixijs_under_their_names() {
    let scratch = Scratch::new();
    let clips = "stand=@0f..79f,walk=@168f..187f,attack=@189f..198f";
    let mut command = scratch.command(&format!("sheet --clip {clips} --fps 30 --directions 1 --size 32 -o cut.png"));
    finish(command.arg(reference_data().join("corpus/x/blender/character.x"))).exits(0);
    drive("clip_names.py", &scratch).says("attack_s:9 stand_s:79 walk_s:19");
}
