//! Tests of `turntable`, and of animations as goldens.

use crate::builders::{self, ta_sample, x_sample};
use crate::support::{Scratch, finish, painted_box, repository};

const EXACT: &str = "--eye 14,9,-12 --target 0,0,6 --size 64x48";

fn samples() -> Scratch {
    Scratch::with([x_sample::files(), builders::under("ta", ta_sample::files())].concat())
}

fn frames(scratch: &Scratch, arguments: &str) -> Vec<image::RgbaImage> {
    scratch.run(&format!("turntable {arguments} --image-format frames -o frames")).exits(0);
    let model = arguments.split([' ', '/']).find(|word| word.contains('.')).unwrap();
    let folder = format!("frames/{model}.turntable");
    scratch.files(&folder).iter().map(|name| scratch.picture(&format!("{folder}/{name}"))).collect()
}

#[test]
fn with_the_same_camera_a_frame_is_the_thumbnail_of_its_time() {
    // The clip lasts 1.2 seconds. 70 frames need more than one batch.
    let scratch = samples();
    let all = frames(&scratch, &format!("koi.x --no-spin --frames 80 {EXACT}"));
    for (frame, time) in [(0, "0"), (20, "0.3"), (70, "1.05")] {
        assert!(all[frame] == scratch.thumb(&format!("koi.x --time {time} {EXACT}")), "frame {frame}");
    }
    // A shorter run leaves nothing of the longer one.
    assert_eq!(frames(&scratch, &format!("koi.x --no-spin --fps 10 {EXACT}")).len(), 12);
}

#[test]
fn the_model_turns_once_and_stops_one_step_short() {
    let scratch = samples();
    let camera = |eye: &str| format!("ta/objects3d/stoker.3do --eye {eye} --target 0,20,0 --size 48 --unlit");
    let all = frames(&scratch, &format!("{} --frames 4", camera("0,20,-128")));
    for (frame, eye) in all.iter().zip(["0,20,-128", "128,20,0", "0,20,128", "-128,20,0"]) {
        assert!(*frame == scratch.thumb(&camera(eye)), "{eye}");
    }
}

#[test]
fn one_camera_holds_every_frame_and_wastes_no_room() {
    let boxes: Vec<_> = frames(&samples(), "koi.x --size 100").iter().map(painted_box).collect();
    // The clip loops three times, at 20 frames per second.
    assert_eq!(boxes.len(), 72);
    assert!(boxes.as_flattened().iter().all(|side| (2..98).contains(side)));
    let left = boxes.iter().map(|sides| sides[0]).min().unwrap();
    let right = boxes.iter().map(|sides| sides[1]).max().unwrap();
    assert!(right - left >= 90);
}

#[test]
fn output_names_and_limits_are_reported() {
    let scratch = samples();
    scratch.run("turntable . --size 8 --frames 2").exits(0);
    assert_eq!(scratch.files("out"), ["koi.x.turntable.gif", "ta/objects3d/stoker.3do.turntable.gif"]);
    assert!(
        scratch
            .run("turntable koi.x --size 8 --frames 2 --image-format webp -o -")
            .exits(0)
            .stdout
            .starts_with(b"RIFF")
    );
    for (arguments, expected) in [
        ("--fps 60", "over 50 frames a second"),
        ("--frames 0", "above 0"),
        ("--frames 99999", "limit of 10000"),
        ("-o a.jpg", "gif, png, apng, webp, frames"),
        ("-o - --image-format frames", "need a folder"),
    ] {
        scratch.run(&format!("turntable koi.x {arguments}")).exits(2).says(expected);
    }
}

#[test]
fn animations_are_checked_frame_by_frame() {
    for format in ["gif", "png", "webp", "frames"] {
        let scratch = samples();
        let plan = |more: &str| {
            scratch.write(
                "polykiln.toml",
                format!("[[job]]\nkind = 'turntable'\ninputs = 'koi.x'\nsize = 40\nimage-format = '{format}'\n{more}"),
            )
        };
        plan("frames = 4");
        scratch.run("accept").exits(0);
        scratch.run("check").exits(0);
        let tinted = scratch
            .run("check --diffuse ff0000 --html r.html")
            .exits(1)
            .says("mesh koi, material body, texture koi.png");
        plan("frames = 3");
        if format == "frames" {
            scratch.run("check").exits(1).says("stale: turntable/koi.x.turntable/0003.png");
            continue;
        }
        tinted.says("4 of 4 frames differ");
        scratch.run("check").exits(1).says("was 4 frames of 40x40, is 3 frames of 40x40");
        plan("frames = 4\nfps = 10");
        scratch.run("check").exits(1).says("frame 0 lasted 50 ms, and lasts 100");
    }
}

#[test]
#[ignore = "needs Pillow for Python"]
fn pillow_reads_every_kind_with_the_right_frames_timing_and_pixels() {
    for background in ["transparent", "405060"] {
        let scratch = samples();
        let shot = format!("koi.x --size 101x75 --frames 9 --fps 30 --background {background}");
        assert_eq!(frames(&scratch, &shot).len(), 9);
        for name in ["a.gif", "a.png", "a.webp"] {
            scratch.run(&format!("turntable {shot} -o {name}")).exits(0);
        }
        let mut reader = std::process::Command::new("python3");
        reader.arg(repository().join("tests/readers/animation.py")).args([
            "30",
            "frames/koi.x.turntable",
            "a.gif",
            "a.png",
            "a.webp",
        ]);
        finish(reader.current_dir(scratch.path(""))).exits(0).says("3 files agree");
    }
}
