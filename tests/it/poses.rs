//! The picture of poses, and the starter plan that has it.

use glam::Vec3;

use crate::builders::cob::{self, Y, forever, move_now, sleep};
use crate::builders::ta::{Face, Piece, RED};
use crate::builders::wmo::Mesh;
use crate::builders::{Files, m2, png, ta_rules, wow_rules};
use crate::support::{CUBE, Scratch, painted_box, repository};

const LABEL_HEIGHT: u32 = 16;

/// Returns an MDL whose Walk has 31 keys in one second. `lift` gives the height at each.
fn mdl(lift: impl Fn(u32) -> f32) -> Files {
    let keys = String::from_iter((0..=30).map(|key| format!("{}: {{ 0, 0, {} }}, ", 2000 + key * 100 / 3, lift(key))));
    let text = format!(
        "Version {{ FormatVersion 800, }}
        Sequences 2 {{ Anim \"Stand\" {{ Interval {{ 0, 1000 }}, }} Anim \"Walk\" {{ Interval {{ 2000, 3000 }}, }} }}
        Textures 1 {{ Bitmap {{ Image \"white.png\", }} }}
        Materials 1 {{ Material {{ Layer {{ FilterMode None, TwoSided, static TextureID 0, }} }} }}
        Geoset {{ Vertices 3 {{ {{ 0, -9, 0 }}, {{ 0, 9, 0 }}, {{ 0, 0, 9 }}, }} TVertices 3 {{ {{ 0, 0 }}, {{ 1, 0 }}, {{ 0, 1 }}, }}
            VertexGroup {{ 0, 0, 0, }} Faces 1 3 {{ Triangles {{ {{ 0, 1, 2 }}, }} }} Groups 1 1 {{ Matrices {{ 0 }}, }} MaterialID 0, }}
        Bone \"root\" {{ ObjectId 0, Translation 31 {{ Linear, {keys} }} }}
        PivotPoints 1 {{ {{ 0, 0, 0 }}, }}"
    );
    vec![("a.mdl".to_owned(), text.into_bytes()), ("white.png".to_owned(), png(2, 2, |_, _| [255; 4]))]
}

fn x(is_wrecked: bool) -> Files {
    let mut text = std::fs::read_to_string(repository().join("golden/samples/x/koi.x")).unwrap();
    let key = "7;4;0.9991,0,-0.0420,0;;";
    let start = text.find("AnimationSet dart").unwrap();
    let start = start + text[start..].find(key).unwrap();
    if is_wrecked {
        text.replace_range(start..start + key.len(), "7;4;0.9800,0,-0.2000,0;;");
    }
    vec![("a.x".to_owned(), text.into_bytes()), ("koi.png".to_owned(), png(2, 2, |_, _| [255; 4]))]
}

fn m2(is_wrecked: bool) -> Files {
    let key = |index: u32| (index * 50, if is_wrecked && index == 7 { Vec3::Z } else { Vec3::ZERO });
    let model = m2::Model {
        sequences: vec![m2::Sequence::looping(0, 1000), m2::Sequence::looping(4, 1000)],
        bones: vec![m2::Bone {
            translation: vec![vec![(0, Vec3::ZERO)], (0..=20).map(key).collect()],
            ..Default::default()
        }],
        ..m2::Model::still(vec![m2::Batch::of(Mesh::tile(0., 0.), "Letter.blp")])
    };
    [model.files("a"), wow_rules::textures()].concat()
}

fn ta(is_wrecked: bool) -> Files {
    let steps = [1.0, 2.0, if is_wrecked { 6.0 } else { 3.0 }, 0.0];
    let walk = forever(steps.into_iter().flat_map(|y| [move_now("base", Y, y), sleep(200)].concat()).collect());
    let mut files = ta_rules::game();
    files.retain(|(name, _)| name.starts_with("palettes"));
    files.push(("objects3d/a.3do".to_owned(), Piece::new("base", [0.0; 3]).tile(0., 0., Face::coloured(RED)).bytes()));
    files.push(("scripts/a.cob".to_owned(), cob::script(&["base"], &[("Create", Vec::new()), ("StartMoving", walk)])));
    files
}

fn bve(is_wrecked: bool) -> Files {
    let lift = if is_wrecked { 0.5 } else { 0.0 };
    let text =
        format!("[Object]\nStates = part.b3d\nTranslateYFunction = if[Abs[Mod[time, 3] - 1.22] < 0.03, {lift}, 0]\n");
    vec![("a.animated".to_owned(), text.into_bytes()), ("part.b3d".to_owned(), CUBE.into())]
}

/// Accepts a model with the starter plan, replaces it, and returns the one picture that then fails.
fn failure_after(before: Files, after: Files, clip: &str) -> serde_json::Value {
    let scratch = Scratch::with(before);
    scratch.run("init").exits(0);
    scratch.run("accept").exits(0);
    after.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    scratch.run("check --report r.json").exits(1).says(&format!("clip {clip} at ")).says("1 changed, ");
    scratch.json("r.json")["pictures"][0].clone()
}

#[test]
fn the_starter_plan_names_the_clip_and_time_of_one_wrecked_key_in_each_format() {
    let wc3 = |is_wrecked: bool| mdl(|key| if is_wrecked && key == 22 { 3.0 } else { 0.0 });
    let models: [(&dyn Fn(bool) -> Files, _, _, _); 5] = [
        (&wc3, "a.mdl", "Walk", Some(22.0 / 30.0)),
        (&x, "a.x", "dart", Some(0.35)),
        (&m2, "a.m2", "Walk", Some(0.35)),
        (&ta, "scripts/a.cob", "walk", None),
        (&bve, "a.animated", "play", Some(1.22)),
    ];
    for (model, file, clip, time) in models {
        let failure = failure_after(model(false), model(true), clip);
        assert_eq!(failure["cause"]["files"], serde_json::json!([file]));
        let Some(time) = time else { continue };
        let [changed] = &failure["clips"].as_array().unwrap()[..] else { panic!("{failure}") };
        let [from, to] = ["from", "to"].map(|key| changed[key].as_f64().unwrap());
        assert!(from - 0.04 <= time && time <= to + 0.04 && to - from < 0.6, "{changed}");
    }
}

#[test]
fn no_key_can_change_unseen_and_neither_can_the_place_or_size_of_a_whole_clip() {
    let poses = |files: Files| {
        let scratch = Scratch::with(files);
        scratch.run("poses a.mdl -o p.png").exits(0);
        scratch.picture("p.png")
    };
    let right = poses(mdl(|_| 0.0));
    for wrecked in 0..=30 {
        assert!(poses(mdl(|key| if key == wrecked { 1.0 } else { 0.0 })) != right, "{wrecked}");
    }
    assert!(poses(mdl(|_| 0.3)) != right);
    let mut doubled = mdl(|_| 0.0);
    doubled[0].1 =
        String::from_utf8_lossy(&doubled[0].1).replace("9, 0 }", "18, 0 }").replace("0, 9 }", "0, 18 }").into();
    assert!(poses(doubled) != right);
}

#[test]
fn a_clip_that_is_gone_is_named_even_if_it_was_the_last() {
    let scratch = Scratch::with(x(false));
    scratch.run("init").exits(0);
    scratch.run("accept").exits(0);
    let text = String::from_utf8(scratch.read("a.x")).unwrap();
    scratch.write("a.x", &text[..text.find("AnimationSet dart").unwrap()]);
    scratch.run("check").exits(1).says("the clip dart is gone");
    scratch.write("a.x", &text[..text.find("AnimationSet swim").unwrap()]);
    scratch.run("check --only poses").exits(1).says("its job no longer makes this file").says("the clip swim is gone");
    scratch.run("accept").exits(0).says("pruned 1 golden");
}

#[test]
fn each_clip_is_a_labelled_row_and_a_still_model_has_one_pose() {
    let scratch = Scratch::with(mdl(|_| 0.0));
    scratch.write("cube.b3d", CUBE);
    scratch.run("poses a.mdl cube.b3d --size 40x30 --frames 3 --clip stand --strict").exits(0);
    let picture = scratch.picture("out/a.mdl.poses.png");
    assert_eq!(picture.dimensions(), (3 * 40, 2 * (30 + LABEL_HEIGHT)));
    for (column, row) in (0..3).flat_map(|column| [(column, 0), (column, 1)]) {
        let cell = image::imageops::crop_imm(&picture, 40 * column, 46 * row + LABEL_HEIGHT + 1, 40, 29).to_image();
        let [left, right, top, bottom] = painted_box(&cell);
        assert!(right - left > 25 || bottom - top > 20);
    }
    let still = scratch.picture("out/cube.b3d.poses.png");
    assert_eq!(still.height(), 30 + LABEL_HEIGHT);
    assert!((17..still.height()).all(|y| (40..120).all(|x| still[(x, y)][3] == 0)));

    let run = scratch.run("poses a.mdl cube.b3d --animated-only --strict -o some").exits(0);
    assert_eq!(scratch.files("some"), ["a.mdl.poses.png"]);
    assert!(!run.stderr.contains("empty"));
}

#[test]
fn a_folder_without_clips_gets_no_job_for_poses() {
    let scratch = Scratch::with([("cube.b3d", CUBE.into())]);
    scratch.run("init").exits(0);
    assert!(!String::from_utf8(scratch.read("polykiln.toml")).unwrap().contains("poses"));
}
