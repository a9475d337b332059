//! What a thumbnail is a picture of.

use crate::builders::wc3::{self, TEAM, bone, layer, model, square};
use crate::builders::wc3_sample;
use crate::support::{Scratch, painted_box};

/// Returns the share of a picture's width or height that its pixels of one colour span.
fn span_of(picture: &image::RgbaImage, colour: [u8; 3]) -> f32 {
    let mut only = picture.clone();
    for pixel in only.pixels_mut().filter(|pixel| pixel.0[..3] != colour) {
        pixel[3] = 0;
    }
    let [left, right, top, bottom] = painted_box(&only);
    ((right - left).max(bottom - top) + 1) as f32 / picture.width() as f32
}

#[test]
fn the_subject_is_the_same_at_every_size() {
    // A cube on a pole so thin that it shows only in large pictures, and one with a small sign parked far away.
    for extra in ["Cube 0.002, 8, 0.002", "Cube 0.2\nTranslate 60, 0, 0"] {
        let scratch =
            Scratch::with([("a.b3d", format!("[MeshBuilder]\nCube 1\nColor 255,0,0\n[MeshBuilder]\n{extra}").into())]);
        let span = |size: u32| span_of(&scratch.thumb(&format!("a.b3d --unlit --size {size}")), [255, 0, 0]);
        let spans = [64, 128, 256, 1024].map(span);
        assert!(spans.iter().all(|span| (span - spans[2]).abs() < 0.08), "{extra}: {spans:?}");
    }
}

#[test]
fn a_part_that_is_parked_far_away_is_not_framed() {
    let model = "[MeshBuilder]\nCube 1\n[MeshBuilder]\nCube 0.2\nColor 9,9,9\nTranslate 60, 0, 0";
    let scratch = Scratch::with([("a.b3d", model.into())]);
    assert!(span_of(&scratch.thumb("a.b3d --unlit --strict"), [255; 3]) > 0.9);
}

#[test]
fn a_speck_has_a_warning_and_an_exact_camera_shows_it() {
    let model = "[MeshBuilder]\nCube 1\n[MeshBuilder]\nCube 1\nTranslate 200, 0, 0";
    let scratch = Scratch::with([("a.b3d", model.into())]);
    scratch.run("thumb a.b3d --strict").exits(1).says("hard to see").says("--eye and --target");
    scratch.run("thumb a.b3d --strict --allow appearance").exits(0);
    assert!(span_of(&scratch.thumb("a.b3d --unlit --strict --eye 0,0,-6 --target 0,0,0"), [255; 3]) > 0.5);
}

#[test]
fn a_model_that_is_too_faint_to_see_has_a_warning() {
    let scratch = Scratch::with([("a.b3d", "[MeshBuilder]\nCube 1\nColor 255,255,255,1".into())]);
    scratch.run("thumb a.b3d --strict").exits(1).says("hard to see");
}

#[test]
fn a_body_of_light_is_framed_and_not_only_its_solid_detail() {
    let strip = |side: f32, quads: usize, material| {
        let corner = |index: usize| wc3::Vertex {
            position: [0.0, side * (index / 2) as f32 / quads as f32, side * (index % 2) as f32],
            normal: [1.0, 0.0, 0.0],
            uv: [0.5; 2],
        };
        let indices = Vec::from_iter((0..quads).flat_map(|quad| [0, 2, 3, 0, 3, 1].map(|index| 2 * quad + index)));
        wc3::geoset(&Vec::from_iter((0..2 * quads + 2).map(corner)), &indices, material, 0)
    };
    let materials = [layer("None", TEAM, ""), layer("Additive", wc3::WHITE, "static Alpha 0.5,")];
    let ghost = model(&materials, &[&strip(10.0, 20, 0), &strip(100.0, 60, 1), &bone(0, "")]);
    let picture = Scratch::with([("a.mdl", ghost.into())]).thumb("a.mdl --view front --unlit --size 100");
    let [left, right, ..] = painted_box(&picture);
    assert_eq!([left, right], [3, 96]);
}

#[test]
fn a_portrait_file_is_seen_through_its_own_camera_also_for_its_unit() {
    let scratch = Scratch::with(wc3_sample::files());
    scratch.write("Hero_Portrait.mdl", scratch.read("brazier.mdl"));
    scratch.write("hero.mdl", model(&[layer("None", TEAM, "")], &[&square([0.0; 3], 32.0, 0), &bone(0, "")]));
    let thumb = |arguments: &str| scratch.thumb(&format!("{arguments} --size 32 --strict"));
    let portrait = thumb("brazier.mdl --view portrait");
    assert!(portrait != thumb("brazier.mdl"));
    assert!(thumb("Hero_Portrait.mdl") == portrait && thumb("hero.mdl --view portrait") == portrait);
    assert!(thumb("Hero_Portrait.mdl --view three-quarter") == thumb("brazier.mdl"));
}
