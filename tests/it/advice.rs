//! Follows the advice that messages give, and checks that it helps.

use crate::builders::{png, wc3};
use crate::support::{CUBE, Run, Scratch};

/// Returns the rest of a run's message after some text.
fn after<'r>(run: &'r Run, text: &str) -> &'r str {
    let (_, rest) = run.stderr.split_once(text).unwrap_or_else(|| panic!("`{text}` is not in: {}", run.stderr));
    let line = rest.lines().next().unwrap();
    line.rsplit_once(" [").map_or(line, |(message, _kind)| message)
}

#[test]
fn blank_frames_name_a_direction_only_if_it_shows_the_model() {
    let ceiling = "[MeshBuilder]\nVertex 0,0,0\nVertex 1,0,0\nVertex 0,0,1\nFace 0,1,2";
    let scratch = Scratch::with([("a.b3d", ceiling.into()), ("clear.b3d", format!("{CUBE}Color 9,9,9,0").into())]);
    for command in ["turntable --frames 2 --size 16 --pitch 30", "sheet --directions 2 --size 16"] {
        let run = scratch.run(&format!("{command} a.b3d --strict")).exits(1);
        let without_pitch = command.replace("--pitch 30", "");
        scratch.run(&format!("{without_pitch} a.b3d --strict {}", after(&run, "in any frame: try "))).exits(0);
        assert_eq!(after(&scratch.run(&format!("{command} clear.b3d")), "in any frame"), "");
    }
}

#[test]
fn a_frame_rate_that_browsers_slow_down_is_refused_with_a_format_that_allows_it() {
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    let turntable = |options: &str| scratch.run(&format!("turntable a.b3d --frames 12 --size 4 {options}"));
    turntable("--fps 51").exits(2).says("or write png or webp");
    for format in ["png", "webp"] {
        turntable(&format!("--fps 90 -o a.{format}")).exits(0);
        let animation = polykiln::internals::assets::ImageSequence::read(&scratch.path(format!("a.{format}"))).unwrap();
        assert!(animation.durations.len() == 12 && animation.durations.iter().all(|&milliseconds| milliseconds > 10));
        turntable(&format!("--fps 91 -o a.{format}")).exits(2).says("over 90").says("--image-format frames");
    }
    turntable("--fps 120 --image-format frames").exits(0);
}

#[test]
fn frames_that_are_cut_off_are_whole_with_the_options_that_the_warning_names() {
    let body = wc3::square([0.0; 3], 4.0, 0).replace("0, 1, 2, 0, 2, 3", &["0, 1, 2, 0, 2, 3"; 40].join(", "));
    let sparks = wc3::emitter(1, wc3::FADE, "static EmissionRate 40,");
    let scratch = Scratch::with(wc3::textures());
    scratch.write("a.mdl", wc3::model(&[wc3::layer("None", wc3::TEAM, "")], &[&body, &wc3::bone(0, ""), &sparks]));
    let sheet = |options: &str| scratch.run(&format!("sheet a.mdl --directions 1 --frames 1 --strict {options}"));
    sheet("--size 16 --zoom 3").exits(1).says("give --pixels-per-unit without --size or --anchor");
    sheet("--pixels-per-unit 2").exits(1).says("give --pixels-per-unit with a --size larger than");
    sheet("--pixels-per-unit 2 --size 200").exits(0);
}

#[test]
fn a_left_over_face_colour_has_a_warning_that_names_the_way_to_the_plain_texture() {
    let model = |colour: &str| {
        format!(
            "xof 0303txt 0032\nMesh {{ 4; 0;1;0;, 1;1;0;, 1;0;0;, 0;0;0;; 1; 4;0,1,2,3;; MeshMaterialList {{ 1;1;0; \
             Material {{ {colour};1;;0;0;0;0;;0;0;0;; TextureFilename {{ \"skin.png\"; }} }} }} }}"
        )
    };
    let scratch =
        Scratch::with([("a.x", model("0.54;0.2;0.2").into()), ("skin.png", png(1, 1, |_, _| [200, 150, 100, 255]))]);
    let centre = |options: &str| scratch.thumb(&format!("a.x --view front --size 8 --unlit {options}"))[(4, 4)].0;
    assert_eq!(centre(""), [108, 30, 20, 255]);
    let run = scratch.run("thumb a.x --strict").exits(1).says("0.54, 0.20, 0.20");
    let (option, _) = after(&run, "left that colour behind, ").split_once(" shows").unwrap();
    assert_eq!(centre(&format!("{option} --strict")), [200, 150, 100, 255]);
    // The usual grey of an exporter is no cause for a warning.
    scratch.write("a.x", model("0.6;0.6;0.6"));
    scratch.run("thumb a.x --strict").exits(0);
}

#[test]
fn too_much_animation_work_is_lessened_by_a_longer_step() {
    let animated = "[Object]\nStates = a.b3d\nRotateXFunction = value + delta";
    let scratch = Scratch::with([("a.b3d", CUBE.into()), ("a.animated", animated.into())]);
    scratch.run("thumb a.animated --time 1e8").exits(2).says("lengthen bve.step");
    scratch.run("thumb a.animated --time 1e8 --set bve.step=1e5").exits(0);
}

#[test]
fn a_damaged_manifest_is_made_again_by_accept() {
    let scratch = Scratch::with([("a.b3d", CUBE.into()), ("polykiln.toml", "[[job]]\ninputs = 'a.b3d'".into())]);
    scratch.run("accept").exits(0);
    let manifest = scratch.read("golden/polykiln-manifest.json");
    scratch.write("golden/polykiln-manifest.json", "<<<<<<< HEAD");
    scratch.run("check").exits(2).says("delete it and `accept` again");
    scratch.remove("golden/polykiln-manifest.json");
    scratch.run("accept").exits(0);
    assert_eq!(scratch.read("golden/polykiln-manifest.json"), manifest);
}
