//! `--attach`, against matrix arithmetic.

use std::f32::consts::PI;

use glam::{Mat4, Vec3};
use polykiln::internals::shot::Renderer;
use polykiln::{Attachment, Shot};
use proptest::prelude::*;

use crate::builders::cob::turn_to;
use crate::builders::ta::{Face, Piece, RED};
use crate::builders::ta_units::{cob, fbi};
use crate::builders::wmo::{floats, words};
use crate::builders::{png, ta_rules, wc3, wow_rules};
use crate::support::{CUBE, FACE_ON, RenderStill, Scratch, painted_box, seeded};

/// A triangle with a corner one unit to the front, two up and three to the right, in OpenBVE's axes as .x has them.
const MARKER: &str = "xof 0303txt 0032\nMesh marker { 3; 0;0;-1;, 0;2;0;, -3;0;0;; 1; 3;0,1,2;; }";
/// The same corners in a format that faces -z and is left-handed, and in one that faces +x with z up and is right-handed.
const Y_UP: [Vec3; 3] = [Vec3::NEG_Z, Vec3::new(0.0, 2.0, 0.0), Vec3::new(-3.0, 0.0, 0.0)];
const Z_UP: [Vec3; 3] = [Vec3::X, Vec3::new(0.0, 0.0, 2.0), Vec3::new(0.0, -3.0, 0.0)];

/// An arm that turns by a quarter about z in a second, with a hand five units along it.
pub const ARM: &str = "xof 0303txt 0032\nAnimTicksPerSecond { 10; }
    Frame Arm { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1;; }
        Mesh sleeve { 3; 0;0;0;, 0;1;0;, 5;0;0;; 1; 3;0,1,2;; }
        Frame Bip01_R_Hand { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 5,0,0,1;; }
            Mesh glove { 3; 0;0;0;, 0;2;0;, 2;0;0;; 1; 3;0,1,2;; } } }
    AnimationSet Raise { Animation { {Arm} AnimationKey { 0; 2; 0;4;1,0,0,0;;, 10;4;0.70710678,0,0,-0.70710678;;; } } }";

/// Returns the corners of the last marker that is drawn.
fn marker_corners(scratch: &Scratch, model: &str, shot: &Shot) -> Vec<Vec3> {
    let renderer = Renderer::open(&scratch.path(model), shot, &Default::default(), &Default::default()).unwrap();
    let list = renderer.still().unwrap().unwrap().list;
    let draw = list.draws.iter().rfind(|draw| draw.provenance.part.ends_with("/mesh marker")).unwrap();
    list.points_of(draw, draw.triangles.clone()).collect()
}

#[track_caller]
fn assert_corners(got: &[Vec3], matrix: Mat4, corners: [Vec3; 3]) {
    let expected = corners.map(|corner| matrix.transform_point3(corner));
    assert!(got.iter().zip(expected).all(|(got, expected)| got.abs_diff_eq(expected, 0.01)), "{got:?} {expected:?}");
}

/// Checks the marker on a point at two times of a clip, given the point's matrix at a time.
#[track_caller]
fn assert_follows(scratch: &Scratch, [model, point, clip]: [&str; 3], corners: [Vec3; 3], at: impl Fn(f32) -> Mat4) {
    scratch.write("marker.x", MARKER);
    for time in [0.2, 0.5] {
        let shot = Shot::default().clip(clip).time(time).attach(Attachment::new(point, scratch.path("marker.x")));
        assert_corners(&marker_corners(scratch, model, &shot), at(time as f32), corners);
    }
}

fn moved(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, y, z))
}

fn hand_of_arm(time: f32) -> Mat4 {
    moved(1.0, 2.0, 3.0) * Mat4::from_rotation_z(time * PI / 2.0) * moved(5.0, 0.0, 0.0)
}

#[test]
fn a_model_follows_a_frame_of_a_directx_model() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    assert_follows(&scratch, ["a.x", "hand right", "raise"], Y_UP, hand_of_arm);
}

fn warcraft_hero() -> Scratch {
    let turn = "Rotation 2 { Linear, 1000: { 0, 0, 0, 1 }, 2000: { 0, 0, 0.70710678, 0.70710678 }, }";
    let blocks = [
        &wc3::square([0.0; 3], 8.0, 0),
        &wc3::bone(0, turn),
        "Attachment \"Hand Left Alternate Ref\" { ObjectId 1, Parent 0, }",
        "Attachment \"Hand Left Ref \" { ObjectId 2, Parent 0, }",
        "Attachment \"Origin Ref\" { ObjectId 3, }",
        "PivotPoints 4 { { 1, 0, 0 }, { 0, 0, 50 }, { 4, 0, 9 }, { 0, 7, 0 }, }",
    ];
    let scratch = Scratch::with(wc3::textures());
    scratch.write("a.mdl", wc3::model(&[wc3::layer("None", wc3::LETTER, "")], &blocks));
    scratch
}

#[test]
fn a_model_follows_an_attachment_of_a_warcraft_model() {
    let scratch = warcraft_hero();
    let hand = |time| moved(1.0, 0.0, 0.0) * Mat4::from_rotation_z(time * PI / 2.0) * moved(3.0, 0.0, 9.0);
    for name in ["hand left", "hand,left", "LEFT HAND", "Hand Left Ref"] {
        assert_follows(&scratch, ["a.mdl", name, "stand"], Z_UP, hand);
    }
    assert_follows(&scratch, ["a.mdl", "origin", "stand"], Z_UP, |_| moved(0.0, 7.0, 0.0));
}

#[test]
fn a_model_follows_an_attachment_or_a_bone_of_an_m2() {
    for version in [256, 264] {
        let mut files = crate::m2::animated(version, 0x20).files("a");
        let file = &mut files[0].1;
        let field = if version < 264 { 0x104 } else { 0xF0 };
        let array = words(&[1, file.len() as u32]);
        file[field..][..8].copy_from_slice(&array);
        file.extend([words(&[1, 1]), floats(&[1.0, 2.0, 3.0]), vec![0; 28]].concat());
        let scratch = Scratch::with([files, wow_rules::textures()].concat());
        // Walk lifts the bones by 10 in 0.8 seconds.
        assert_follows(&scratch, ["a.m2", "right hand", "walk"], Z_UP, |time| moved(1.0, 2.0, 3.0 + 12.5 * time));
        assert_follows(&scratch, ["a.m2", "bone 0", "walk"], Z_UP, |time| moved(0.0, 4.0, 12.5 * time));
    }
}

#[test]
fn a_model_follows_a_piece_that_a_script_turns() {
    let turret = Piece::new("turret", [0.0, 20.0, 0.0])
        .tile(0.0, 0.0, Face::coloured(RED))
        .child(Piece::new("flare", [0.0, 0.0, -6.0]));
    let model = ta_rules::root().tile(0.0, 0.0, Face::coloured(RED)).child(turret);
    let script = cob("a", &["base", "turret", "flare"], &[("Sweep", turn_to("turret", 1, 90.0, 90.0))]);
    let scratch = Scratch::with([ta_rules::game(), vec![fbi("a", ""), script]].concat());
    scratch.write("objects3d/a.3do", model.bytes());
    // A script's turn about y is the other way round in the file's axes.
    let flare = |time: f32| moved(0.0, 20.0, 0.0) * Mat4::from_rotation_y(-time * PI / 2.0) * moved(0.0, 0.0, -6.0);
    assert_follows(&scratch, ["objects3d/a.3do", "flare", "sweep"], Y_UP, flare);
}

#[test]
fn a_model_follows_a_part_of_an_animated_object() {
    let part = "[Object]\nStates = door.b3d\nPosition = 0, 1, 0\n";
    let text = format!("{part}{part}TranslateXFunction = 4 * mod[time, 10]\n");
    let scratch = Scratch::with([("door.b3d", CUBE.into()), ("a.animated", text.into())]);
    assert_follows(&scratch, ["a.animated", "door 2", "play"], Y_UP, |time| moved(4.0 * time, 1.0, 0.0));
    assert_follows(&scratch, ["a.animated", "door", "play"], Y_UP, |_| moved(0.0, 1.0, 0.0));
}

#[test]
fn a_building_has_its_origin() {
    let scratch = Scratch::with(crate::builders::wow_sample::files());
    assert_follows(&scratch, ["world/wmo/pottery.wmo", "origin", "none"], Z_UP, |_| Mat4::IDENTITY);
}

#[test]
fn scale_rotation_and_offset_apply_in_that_order() {
    let scratch = Scratch::with([("a.x", ARM.into()), ("marker.x", MARKER.into())]);
    let marker =
        Attachment::new("hand", scratch.path("marker.x")).scale(2.0).rotate([90.0, 30.0, 0.0]).offset([1.0, 0.0, 4.0]);
    let placed = moved(1.0, 0.0, 4.0)
        * Mat4::from_rotation_y(PI / 6.0)
        * Mat4::from_rotation_x(PI / 2.0)
        * Mat4::from_scale(Vec3::splat(2.0));
    let corners = marker_corners(&scratch, "a.x", &Shot::default().time(0.5).attach(marker));
    assert_corners(&corners, hand_of_arm(0.5) * placed, Y_UP);
}

#[test]
fn an_attached_model_plays_its_own_clip_and_carries_others() {
    let scratch = Scratch::with([("a.x", ARM.into()), ("b.x", ARM.into()), ("marker.x", MARKER.into())]);
    for (clip, own_time) in [("raise", 0.25), ("none", 0.0), ("@5f..10f", 0.75)] {
        let shot = Shot::default()
            .time(0.25)
            .attach(Attachment::new("hand", scratch.path("b.x")).clip(clip))
            .attach(Attachment::new("b/hand", scratch.path("marker.x")));
        assert_corners(&marker_corners(&scratch, "a.x", &shot), hand_of_arm(0.25) * hand_of_arm(own_time), Y_UP);
    }
    let chain =
        String::from_iter((2..=9).map(|number| format!(" --attach b~{}/hand=b.x", number - 1).replace("~1/", "/")));
    scratch
        .run(&format!("thumb a.x --attach hand=b.x{chain}"))
        .exits(2)
        .says("attached to one another is over the limit");
    scratch.run(&format!("thumb a.x{}", " --attach hand=b.x".repeat(65))).exits(2).says("65 attached models");
}

#[test]
fn an_attached_model_plays_on_one_that_stands_still() {
    let scratch = Scratch::with([("a.b3d", CUBE.into()), ("arm.x", ARM.into())]);
    scratch.copy_in(&crate::support::repository().join("golden/samples/ta"));
    for (host, out) in [("a.b3d", "a"), ("objects3d/stoker.3do", "b")] {
        let shot = format!("{host} --attach origin=arm.x,scale=9 --size 32 --eye 0,40,-200 --target 0,40,0");
        scratch.run(&format!("turntable {shot} --no-spin --fps 4 --image-format frames -o {out}")).exits(0);
        let frames = Vec::from_iter(scratch.files(out).iter().map(|name| scratch.picture(&format!("{out}/{name}"))));
        assert_eq!(frames.len(), 4);
        assert!(frames[2] != frames[0] && frames[2] == scratch.thumb(&format!("{shot} --time 0.5")));
    }
}

#[test]
fn a_model_of_the_other_handedness_looks_as_it_does_alone() {
    let scratch = warcraft_hero();
    scratch.write("empty.b3d", "[MeshBuilder]");
    let shot = "--size 64 --yaw 30 --ambient 404040 --diffuse c0c0c0";
    let alone = scratch.thumb(&format!("a.mdl {shot} --light 1,1,1"));
    // Its front, left and up are the object's -z, +x and +y.
    let attached = scratch.thumb(&format!("empty.b3d {shot} --light 1,1,-1 --attach origin=a.mdl"));
    assert_eq!(painted_box(&attached), painted_box(&alone));
    let differences = alone.as_raw().iter().zip(attached.as_raw()).filter(|(a, b)| a.abs_diff(**b) > 2);
    assert!(differences.count() < 20);
}

#[test]
fn blended_parts_of_both_models_are_drawn_from_far_to_near() {
    let pane = |z: u8, colour: &str| {
        let corners = format!("Vertex 0,0,{z}\nVertex 0,40,{z}\nVertex 40,40,{z}\nVertex 40,0,{z}");
        format!("[MeshBuilder]\n{corners}\nFace 0,1,2,3\nColor {colour}\n")
    };
    let scratch = Scratch::new();
    scratch.write("a.b3d", pane(1, "255,0,0,128") + &pane(3, "0,0,255,128"));
    scratch.write("b.b3d", pane(2, "0,255,0,128") + &pane(4, "0,0,0"));
    let pixel = scratch.thumb(&format!("a.b3d --attach origin=b.b3d {FACE_ON}"))[(20, 20)];
    // Each pane lets half of what is behind it through.
    assert!(pixel.0.iter().zip([128, 64, 32, 255]).all(|(got, expected)| got.abs_diff(expected) <= 1), "{pixel:?}");
}

#[test]
fn a_missing_point_lists_those_that_exist() {
    let scratch = warcraft_hero();
    scratch.write("b.b3d", CUBE);
    scratch.run("thumb a.mdl --attach weapon=b.b3d").exits(2).says("no point `weapon`").says("`Origin Ref`, `bone 0`");
    scratch.run("thumb a.mdl b.b3d --attach hand=b.b3d").exits(0).says("warning: b.b3d: no point `hand`");
    scratch.run("thumb a.mdl --attach hand=gone.b3d").exits(2).says("gone.b3d");
    scratch.run("thumb a.mdl --attach hand=b.b3d,scal=2").exits(2).says("did you mean `scale`");
    let info = scratch.run("info a.mdl --attach hand=b.b3d --json").exits(0).json();
    assert_eq!(info["points"][2], "Origin Ref");
    assert_eq!(info["triangles"], 2 + 12);
    scratch.run("explain a.mdl --attach hand=b.b3d").exits(0).says("b/object b.b3d");
}

#[test]
fn attached_files_are_inputs_of_the_cache_of_collect_and_of_the_gate() {
    let scratch =
        Scratch::with([("plan/a.b3d", CUBE.into()), ("plan/hat/b.b3d", format!("{CUBE}Load skin.png").into())]);
    scratch.write("plan/polykiln.toml", "[[job]]\ninputs = 'a.b3d'\nattach = 'origin=hat/b.b3d,offset=0:2:0'");
    let status = || scratch.run("run plan --report -").exits(0).json()["jobs"][0]["status"].clone();
    scratch.run("run plan").exits(0).says("b.b3d: 1 missing texture");
    assert_eq!(status(), "cached");
    scratch.write("plan/hat/skin.png", png(1, 1, |_, _| [255; 4]));
    assert_eq!([status(), status()], ["ok", "cached"]);
    scratch.write("plan/hat/b.b3d", "[MeshBuilder]\nCube 2\nLoad skin.png");
    assert_eq!(status(), "ok");

    let attach = "plan/a.b3d --attach origin=plan/hat/b.b3d";
    scratch.run(&format!("collect {attach} -o copy")).exits(0);
    assert_eq!(scratch.files("copy")[1..], ["a.b3d", "hat/b.b3d", "hat/skin.png"]);
    scratch.run(&format!("thumb {attach} -o plan/hat/skin.png --overwrite")).exits(2).says("this run reads this file");
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn an_attachment_reads_back_as_it_is_written(
        point in "[a-z][a-z ,/]{0,6}[a-z]",
        model in "[a-z][a-z ,./]{0,8}x",
        scale in 0.001_f32..1000.0,
        offset: [i16; 3],
    ) {
        let attachment = Attachment::new(point, model).clip("w=@1f..2f").scale(scale).offset(offset.map(f32::from));
        prop_assert_eq!(attachment.to_string().parse::<Attachment>().unwrap(), attachment);
    }
}
