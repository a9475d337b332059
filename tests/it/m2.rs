//! Tests of World of Warcraft M2 models.

use glam::{Quat, Vec3};
use serde_json::json;

use crate::builders::m2::{Batch, Bone, Model, Sequence, chunk, constant};
use crate::builders::wmo::{Mesh, blp, floats, words};
use crate::builders::wow_rules;
use crate::support::{Scratch, painted_box};

/// Returns a tile on a child bone. Walk lifts the parent by 10, and Death rotates it by 90 degrees about z.
pub fn animated(version: u32, death_flags: u32) -> Model {
    let translation = vec![vec![(0, Vec3::ZERO)], vec![(0, Vec3::ZERO), (800, Vec3::Z * 10.)], vec![(0, Vec3::ZERO)]];
    let quarter = vec![(0, Quat::IDENTITY), (500, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2))];
    let rotation = vec![vec![(0, Quat::IDENTITY)], vec![(0, Quat::IDENTITY)], quarter];
    Model {
        version,
        sequences: vec![
            Sequence::looping(0, 1000),
            Sequence::looping(4, 800),
            Sequence { id: 1, length: 500, flags: death_flags },
        ],
        bones: vec![
            Bone { pivot: Vec3::Y * 4., translation, rotation, ..Bone::default() },
            Bone { parent: Some(0), ..Bone::default() },
        ],
        batches: vec![Batch { bone: 1, ..Batch::of(Mesh::tile(0., 0.), "Letter.blp") }],
        ..Model::default()
    }
}

#[test]
fn every_version_plays_its_named_clips_alike() {
    for (version, death_flags) in [(256, 1), (260, 1), (263, 1), (264, 0x21), (264, 1), (272, 0x21)] {
        let scratch = Scratch::with([animated(version, death_flags).files("a"), wow_rules::textures()].concat());
        let info = |options: &str| scratch.run(&format!("info a.m2 --json {options}")).exits(0).json();
        let clip = |name, seconds: f64, looping| json!({ "name": name, "seconds": seconds, "looping": looping });
        assert_eq!(
            info("")["clips"],
            json!([clip("Stand", 1., true), clip("Walk", 0.8, true), clip("Death", 0.5, false)])
        );
        assert_eq!(info("")["warnings"], json!([]));
        let poses = [
            ("--clip none", [0., 0., 0., 0., 16., 16.]),
            ("--clip walk --time 1", [0., 0., 2.5, 0., 16., 18.5]),
            ("--clip death --time 9", [-12., 4., 0., 4., 4., 16.]),
        ];
        for (options, expected) in poses {
            let bounds = &info(options)["bounds"];
            let ours = ["min", "max"].map(|end| [0, 1, 2].map(|axis| bounds[end][axis].as_f64().unwrap()));
            assert!(
                ours.as_flattened().iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01),
                "{version} {options}: {ours:?}"
            );
        }
    }
}

#[test]
fn a_chunked_model_finds_its_skin_and_textures_by_file_id() {
    let plain = Model { version: 274, ..Model::still(vec![Batch::of(Mesh::tile(0., 0.), "0")]) }.files("a");
    let wrapped = [chunk(b"MD21", &plain[0].1), chunk(b"SFID", &words(&[7])), chunk(b"TXID", &words(&[8, 8]))].concat();
    let scratch =
        Scratch::with([("b.m2", wrapped), ("7.skin", plain[1].1.clone()), ("8.blp", blp(1, |_, _| wow_rules::RED))]);
    assert_eq!(scratch.thumb("b.m2 --view front --unlit --size 8 --strict")[(4, 4)].0, wow_rules::RED);
    scratch.remove("7.skin");
    scratch.run("thumb b.m2").exits(0).says("1 missing skin file (b00.skin)");
    scratch.write("b00.skin", &plain[1].1[..60]);
    scratch.run("thumb b.m2").exits(2).says("b00.skin: byte");
}

#[test]
fn a_creatures_skins_are_guessed_or_given() {
    let batches = vec![Batch::of(Mesh::tile(0., 0.), "11"), Batch::of(Mesh::tile(16., 0.), "12")];
    let scratch = Scratch::with(Model::still(batches).files("creature/Wolf"));
    let reds = |options: &str| {
        let picture = scratch.thumb(&format!("creature/Wolf.m2 --view front --unlit --size 16 {options}"));
        [picture[(4, 8)][0], picture[(12, 8)][0]]
    };
    scratch.run("thumb creature").says("give it with --set wow.texture.TYPE=FILE");
    for (red, name) in [(10, "Other"), (20, "WolfEyes"), (30, "WolfSkinGrey01"), (40, "WolfSkinGrey02")] {
        scratch.write(format!("creature/{name}.blp"), blp(1, |_, _| [red, 0, 0, 255]));
    }
    assert_eq!([reds(""), reds("--set wow.texture.12=creature/Other.blp")], [[30, 40], [30, 10]]);
    scratch.run("thumb creature --set wow.texture.1=creature/Other.blp").exits(0).says("this model's types are 11, 12");
    scratch.run("thumb creature --set wow.texture.fur=a.blp").exits(2).says("type is a number");
}

#[test]
fn a_billboard_faces_the_camera_freely_or_about_its_axis() {
    let size = |flags, view: &str| {
        let bones = vec![Bone { flags, pivot: Vec3::new(0., 8., 8.), ..Bone::default() }];
        let model = Model { bones, ..Model::still(vec![Batch::of(Mesh::tile(0., 0.), "White.blp")]) };
        let picture = Scratch::with([model.files("a"), wow_rules::textures()].concat())
            .thumb(&format!("a.m2 --ortho=16 --size 32 --aa 1 {view}"));
        let [left, right, top, bottom] = painted_box(&picture);
        [right + 1 - left, bottom + 1 - top]
    };
    assert_eq!([0, 0x8, 0x40].map(|flags| size(flags, "--yaw 60 --pitch 0")), [[8, 16], [16, 16], [16, 16]]);
    assert_eq!(
        [0, 0x8, 0x40, 0x20].map(|flags| size(flags, "--yaw 0 --pitch 60")),
        [[16, 8], [16, 16], [16, 8], [16, 16]]
    );
}

/// Returns a tile with two cameras, of which the lookup names the second.
fn with_cameras(version: u32) -> Scratch {
    let model = Model { version, ..Model::still(vec![Batch::of(Mesh::tile(0., 0.), "Letter.blp")]) };
    let mut files = model.files("a");
    let file = &mut files[0].1;
    let mut append = |bytes: Vec<u8>| {
        file.extend(&bytes);
        (file.len() - bytes.len()) as u32
    };
    let angle = 30_f32.to_radians() * std::f32::consts::SQRT_2;
    let empty_track = [words(&[0xffff_0000]), vec![0; if version < 264 { 24 } else { 16 }]].concat();
    let [time, key] = [words(&[0]), floats(&[angle, 0., 0.])].map(&mut append);
    let [times, keys] = [time, key].map(|offset| append(words(&[1, offset])));
    let camera = |eye: [f32; 3]| {
        let is_animated = version > 264;
        let head = if is_animated { floats(&[0., 500., 1.]) } else { floats(&[0., angle, 500., 1.]) };
        let tail = if is_animated { words(&[0xffff_0000, 1, times, 1, keys]) } else { Vec::new() };
        [&head[..], &empty_track, &floats(&eye), &empty_track, &floats(&[0., 8., 8.]), &empty_track, &tail].concat()
    };
    let cameras = append([camera([-90., 0., 0.]), camera([60., 20., 15.])].concat());
    let lookup = append(words(&[1]));
    let field = if version < 264 { 0x124 } else { 0x110 };
    file[field..][..16].copy_from_slice(&words(&[2, cameras, 1, lookup]));
    Scratch::with([files, wow_rules::textures()].concat())
}

#[test]
fn the_portrait_is_the_camera_that_the_lookup_names() {
    for version in [256, 264, 272] {
        let scratch = with_cameras(version);
        let explicit = scratch.thumb("a.m2 --size 64 --eye 60,20,15 --target 0,8,8 --fov 30");
        assert_eq!(painted_box(&scratch.thumb("a.m2 --size 64 --view portrait --strict")), painted_box(&explicit));
    }
}

#[test]
fn a_textures_name_ends_at_its_count_even_without_a_nul() {
    let mut files = Model::still(vec![Batch::of(Mesh::tile(0., 0.), "Letter.blp")]).files("a");
    let file = &mut files[0].1;
    let record = u32::from_le_bytes(file[0x54..0x58].try_into().unwrap()) as usize;
    let name = words(&[10, file.len() as u32]);
    file[record + 8..][..8].copy_from_slice(&name);
    file.extend([&b"Letter.blp"[..], &[b'x'; 2000]].concat());
    Scratch::with([files, wow_rules::textures()].concat()).run("thumb a.m2 --strict").exits(0);
}

/// Returns the least and the greatest corner of a model's bounds.
fn bounds(scratch: &Scratch, arguments: &str) -> [Vec3; 2] {
    let info = scratch.run(&format!("info {arguments} --json")).exits(0).json();
    ["min", "max"].map(|end| serde_json::from_value::<[f32; 3]>(info["bounds"][end].clone()).unwrap().into())
}

#[test]
fn a_bone_may_ignore_its_parents_rotation_or_translation() {
    // The arm is lifted by 5, and turns its +z to -y. The tile hangs from its end, at a height of 16.
    let rotation = constant(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let arm = Bone { rotation, translation: constant(Vec3::Z * 5.), ..Bone::default() };
    for (flags, expected) in [(0, [0., -16., 5.]), (4, [0., -16., -11.]), (1, [0., -16., 0.]), (7, [0.; 3])] {
        let bones = vec![arm.clone(), Bone { flags, parent: Some(0), pivot: Vec3::Z * 16., ..Bone::default() }];
        let model = Model { bones, ..Model::still(vec![Batch { bone: 1, ..Batch::of(Mesh::tile(0., 0.), "a.blp") }]) };
        let [min, _] = bounds(&Scratch::with(model.files("a")), "a.m2");
        assert!(min.abs_diff_eq(expected.into(), 0.01), "{flags}: {min}");
    }
}

#[test]
fn a_skeleton_file_has_the_clips_and_inherits_those_that_it_lacks() {
    // Death is in an `.anim` file.
    let whole = animated(274, 1);
    let mut child = Model { sequences: whole.sequences[..2].into(), ..whole.clone() };
    child.bones[0].translation[1] = vec![(0, Vec3::Z * 3.)];
    let files =
        [whole.files("whole"), whole.files_with_skeleton("a", None), child.files_with_skeleton("child", Some(77))];
    let scratch = Scratch::with([files.concat(), whole.skeleton_files("77", None)].concat());
    for clip in ["walk --time 0.3", "death --time 0.3"] {
        assert_eq!(
            bounds(&scratch, &format!("a.m2 --clip {clip}")),
            bounds(&scratch, &format!("whole.m2 --clip {clip}"))
        );
    }
    assert_eq!(bounds(&scratch, "child.m2 --clip death --time 9"), bounds(&scratch, "whole.m2 --clip death --time 9"));
    assert_eq!(bounds(&scratch, "child.m2 --clip walk")[0], Vec3::Z * 3.);

    scratch.write("77.skel", &whole.skeleton_files("77", Some(77))[0].1);
    scratch.run("thumb child.m2").exits(0).says("skeleton files of one M2 is over the limit");
    scratch.write("a.skel", &scratch.read("a.skel")[..100]);
    scratch.run("thumb a.m2").exits(0).says("a.skel: byte 24: in the SKS1 chunk");
    scratch.remove("a.skel");
    scratch.run("thumb a.m2").exits(0).says("1 missing skeleton file (a.skel)");
}

#[test]
fn a_scene_is_seen_through_its_camera_with_the_height_that_it_has_at_four_to_three() {
    let scratch = Scratch::with(crate::builders::m2_rules::scene());
    let degrees = (1.5_f32 * 3. / 5.).to_degrees();
    let explicit =
        scratch.thumb(&format!("m2-scene-camera.m2 --size 32 --eye 34,16,12 --target 0,8,8 --fov {degrees}"));
    let default = scratch.thumb("m2-scene-camera.m2 --size 32");
    assert!(default.iter().zip(explicit.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
}
