//! The same input gives the same bytes.

use glam::{Mat4, Vec3};
use polykiln::internals::api::Session;
use polykiln::internals::scene::{DrawOptions, View};
use polykiln::{Loader, Shot};

use crate::builders::m2_effects::Emitter;
use crate::builders::{self, m2, wc3, wow_rules};
use crate::support::{Scratch, finish};

#[test]
fn bytes_are_the_same_for_any_thread_count_and_without_simd() {
    let scratch = Scratch::with(builders::under("in", builders::all()));
    // 600 pixels is large enough for threads to share one frame.
    for shot in [
        "thumb in --size 96 --aa 16",
        "thumb in/samples --size 600x530 --background 203040",
        "thumb in/samples/x --size 1100x1000",
        "thumb in/samples/x/koi.x",
        "thumb in/samples --eye 9,30,-14 --fov 100 --aa 1",
        "thumb in/samples/x in/samples/wc3 --size 260 --look studio --ground 806040 --specular ffffff",
        "thumb in/samples/x --size 24 --image-format dds",
        "thumb in/samples/wc3 in/samples/ta --preset wc3-icon --shadow hard",
        "turntable in/samples --size 40 --frames 3 --preset web --look studio --image-format webp --quality 80",
        "lineup in/samples --look studio --size 520x260 --attach origin=in/samples/wc3/brazier.mdl,scale=0.1",
        "thumb in/samples/ta --size 32 --vary clip=* --vary team=red,green,blue",
        "turntable in/samples --size 64 --frames 9",
        "turntable in/samples --size 48 --frames 70 --image-format webp",
    ] {
        let outputs = |jobs: u8, simd: &str| {
            let out = format!("out/{}/{jobs}{simd}/", shot.len());
            finish(scratch.command(&format!("{shot} -o {out} --jobs {jobs}")).env("POLYKILN_SIMD", simd)).exits(0);
            scratch.files(&out).into_iter().map(|name| (scratch.read(format!("{out}{name}")), name)).collect::<Vec<_>>()
        };
        let expected = outputs(1, "");
        assert!(!expected.is_empty());
        for (jobs, simd) in [(2, ""), (7, ""), (2, "scalar")] {
            assert!(outputs(jobs, simd) == expected, "{shot} with {jobs} jobs and SIMD `{simd}`");
        }
    }
}

#[test]
fn a_model_renders_the_same_alone_as_in_a_batch_and_from_any_folder() {
    let scratch = Scratch::with(builders::all());
    scratch.run("thumb . -o out").exits(0);
    let in_batch = scratch.read("out/samples/ta/objects3d/stoker.3do.png");
    assert_eq!(scratch.run("thumb samples/ta/objects3d/stoker.3do -o -").exits(0).stdout, in_batch);
    let beside_it = finish(scratch.command("thumb stoker.3do -o -").current_dir(scratch.path("samples/ta/objects3d")));
    assert_eq!(beside_it.exits(0).stdout, in_batch);
}

#[test]
fn particles_on_a_billboard_do_not_depend_on_the_view_that_was_drawn_before() {
    let sparks = wc3::emitter(1, wc3::FADE, "Parent 0, static EmissionRate 40,");
    let bones = vec![m2::Bone { flags: 0x8, ..Default::default() }];
    let fire = m2::Model { bones, emitters: vec![Emitter::of(wow_rules::WHITE)], ..m2::Model::still(Vec::new()) };
    let scratch = Scratch::with([wc3::textures(), wow_rules::textures(), fire.files("a")].concat());
    scratch.write("a.mdl", wc3::model(&[], &[&wc3::bone(0, "Billboarded,"), &sparks]));
    for name in ["a.mdl", "a.m2"] {
        let renderer =
            Session::new(&Loader::new()).open(&scratch.path(name), &Shot::default(), &Default::default()).unwrap();
        let last_centre = |tilts: &[f32]| {
            let pose = renderer.pose_at(renderer.clip(), 0.5).unwrap();
            let mut centre = Vec3::NAN;
            for &tilt in tilts {
                let view = View { view_from_world: Mat4::from_rotation_x(tilt), clip_from_view: Mat4::IDENTITY };
                let list = pose.draw(&view, &DrawOptions::default()).unwrap();
                let corners = &list.meshes.last().unwrap().positions;
                centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
            }
            centre
        };
        assert!(last_centre(&[0.]).distance(last_centre(&[1.])) > 1., "{name} does not turn with the camera");
        assert_eq!(last_centre(&[0., 1.]), last_centre(&[1.]), "{name}");
    }
}
