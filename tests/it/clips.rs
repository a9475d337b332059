//! Clips that are cut from others, joined and named.

use polykiln::{Model, Shot};
use proptest::prelude::*;

use crate::attach::ARM;
use crate::support::{Scratch, repository, seeded, with_samples};

#[test]
fn a_stretch_equals_that_part_of_its_clip() {
    let scratch = with_samples();
    scratch.write("arm.x", ARM);
    for (model, clip, stretch, start) in [
        ("objects3d/stoker.3do", "walk", "walk@0.1..0.8", 0.1),
        ("objects3d/stoker.3do --view game", "walk", "walk@6f..24f", 0.2),
        ("koi.x --attach origin=brazier.mdl,scale=0.01", "0", "@0.1..", 0.1),
        ("arm.x", "raise", "up=raise@3F..9F", 0.3),
        ("brazier.mdl", "stand", "stand@0.3..0.9", 0.3),
        ("halt.animated", "play", "play@1.1..2", 1.1),
    ] {
        for time in [0.0, 0.2, 0.45] {
            let picture =
                |clip: &str, time: f64| scratch.thumb(&format!("{model} --size 48 --clip {clip} --time {time:.2}"));
            assert!(picture(stretch, time) == picture(clip, start + time), "{model} {stretch} {time}");
        }
    }
}

#[test]
fn frames_of_a_warcraft_model_are_those_of_its_shared_timeline() {
    let scratch = Scratch::with(crate::builders::wc3::textures());
    let model = crate::builders::wc3::model(&[], &[]);
    scratch.write("a.mdl", model);
    assert_eq!(scratch.run("info a.mdl --clip @1250f..1750f --json").json()["clips"][1]["seconds"], 0.5);
    scratch
        .run("info a.mdl --clip @250f..750f")
        .exits(2)
        .says("starts outside its clip, which has 0..1.000, or 1000f..2000f");
}

#[test]
fn clips_in_a_row_play_one_after_the_other() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    let picture = |clip: &str, time: f64| scratch.thumb(&format!("a.x --size 48 --clip {clip} --time {time}"));
    let chain = "@0.5..1+raise+@0.2..0.4";
    for (time, own_time) in [(0.25, 0.75), (0.5, 0.0), (1.25, 0.75), (1.6, 0.3), (1.95, 0.75)] {
        assert!(picture(chain, time) == picture("raise", own_time), "{time}");
    }
    scratch.run(&format!("thumb a.x --clip raise{}", "+raise".repeat(64))).exits(2).says("65 clips in a row");
}

#[test]
fn a_stretch_loops_without_a_doubled_frame() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    let camera = "a.x --size 32 --eye 3,4,-20 --target 3,4,3";
    scratch.run(&format!("turntable {camera} --clip @2f..6f --no-spin --fps 10 --image-format frames -o f")).exits(0);
    let frames = scratch.files("f");
    assert_eq!(frames.len(), 4);
    for (name, time) in frames.iter().zip([0.2, 0.3, 0.4, 0.5]) {
        assert!(scratch.picture(&format!("f/{name}")) == scratch.thumb(&format!("{camera} --time {time}")), "{name}");
    }
}

fn animations(scratch: &Scratch, atlas: &str) -> Vec<(String, usize)> {
    let atlas = scratch.json(atlas);
    let animations = atlas["animations"].as_object().unwrap().iter();
    let mut counts = Vec::from_iter(animations.map(|(name, frames)| (name.clone(), frames.as_array().unwrap().len())));
    counts.sort();
    counts
}

#[test]
fn the_names_reach_the_atlas_from_the_command_line_and_from_a_plan() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    let expected = [("both_s", 8), ("stand_s", 3), ("walk_s", 5)].map(|(name, count)| (name.to_owned(), count));
    scratch
        .run("sheet a.x --directions 1 --clip stand=@0f..3f,Walk=@0.5..1,both=@..3f+@5f.. -o a.png --strict")
        .exits(0);
    assert_eq!(animations(&scratch, "a.json"), expected);
    scratch.run("sheet a.x --directions 1 --clip raise=raise@..3f,b=raise+raise,c=b+raise -o b.png --strict").exits(0);
    assert_eq!(Vec::from_iter(animations(&scratch, "b.json").into_iter().map(|(_, count)| count)), [6, 9, 3]);
    scratch.run("sheet a.x --clip b=@..3f,c=b@1f..2f").exits(2).says("`b` is cut already");

    let plan = "[[job]]\nkind = 'sheet'\ninputs = 'a.x'\ndirections = 1\nclip = 'stand,walk,both=stand+walk'
        [[model]]\nmatch = 'a'\nclips = { stand = '@0f..3f', walk = 'raise@0.5..1' }";
    scratch.write("polykiln.toml", plan);
    scratch.run("run --strict").exits(0);
    assert_eq!(animations(&scratch, "out/sheet/a.x.sheet.json"), expected);
    scratch.run("run --strict --clip *").exits(0);
    assert_eq!(animations(&scratch, "out/sheet/a.x.sheet.json").len(), 3);
}

#[test]
fn a_clip_that_really_has_such_a_name_wins() {
    let scratch = Scratch::with(crate::builders::wc3::textures());
    scratch.write("a.mdl", crate::builders::wc3::model(&[], &[]).replace("\"Stand\"", "\"a=b@0..0.5+c\""));
    let info = scratch.run("info a.mdl --clip a=b@0..0.5+c --json").exits(0).json();
    assert_eq!([info["clips"].as_array().unwrap().len(), info["warnings"].as_array().unwrap().len()], [1, 0]);
}

#[test]
fn a_mistaken_stretch_says_what_is_wrong() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    scratch.run("thumb a.x --clip @1-2").exits(2).says("expected FROM..TO");
    scratch.run("thumb a.x --clip @0.6..0.2").exits(2).says("ends before it starts");
    scratch.run("thumb a.x --clip @235..259").exits(2).says("0f..10f");
    scratch.run("thumb a.x --clip @5f..20f").exits(0).says("cut short");
    scratch.run("thumb a.x --clip raise+fall").exits(0).says("no clip `raise+fall`");
}

#[test]
fn a_sheet_plays_a_number_of_frames_at_a_given_rate() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    for (options, milliseconds) in [("--frames 4", 250), ("--frames 4 --fps 20", 50)] {
        scratch.run(&format!("sheet a.x --directions 1 {options} --atlas aseprite -o {milliseconds}.png")).exits(0);
        let atlas = String::from_utf8(scratch.read(format!("{milliseconds}.aseprite.json"))).unwrap();
        assert_eq!(atlas.replace(' ', "").matches(&format!("\"duration\":{milliseconds}")).count(), 4, "{atlas}");
    }
    assert_eq!(scratch.picture("250.png"), scratch.picture("50.png"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_clip_text_gives_clips_of_a_finite_length_or_an_error(
        text in r"(walk|idle|none|[=@+,f-]|\.\.|[0-9]|1e99|nan|0\.5){1,9}",
    ) {
        let sample = repository().join("golden/samples/ta/objects3d/stoker.3do");
        if let Ok(model) = Model::open(sample, &Shot::default().clip(&text)) {
            prop_assert!(model.info().unwrap().clips.iter().all(|clip| (0.0..100.0).contains(&clip.seconds)));
        }
    }
}
