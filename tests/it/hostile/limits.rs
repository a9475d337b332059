//! Small files that exceed the limits.

use super::within_limits;
use crate::builders::hpi::{self, Packing};
use crate::builders::{cob, ta_rules, wc3};
use crate::support::{CUBE, Run, Scratch, finish};

/// Runs `thumb` with limited memory and CPU time.
pub fn thumb(scratch: &Scratch, arguments: &str) -> Run {
    finish(&mut within_limits(scratch.command(&format!("thumb -o a.png {arguments}")), 10))
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl Into<Vec<u8>>, expected: &str) {
    thumb(&Scratch::with([(name, bytes.into())]), name).exits(2).says(name).says(expected);
}

/// Returns a text .x file with this body.
pub fn x(body: &str) -> String {
    format!("xof 0303txt 0032\n{body}")
}

#[test]
fn files_that_are_or_unpack_to_too_much() {
    const EXPECTED: &str = "bytes in one file is over the limit of 536870912";
    let scratch = Scratch::with([("a.x", x("").into())]);
    std::fs::File::options().write(true).open(scratch.path("a.x")).unwrap().set_len(600 << 20).unwrap();
    thumb(&scratch, "a.x").exits(2).says(EXPECTED);

    let stream = miniz_oxide::deflate::compress_to_vec(&[b' '; 32768], 6);
    let block = [&32768u16.to_le_bytes()[..], &(stream.len() as u16 + 2).to_le_bytes(), b"CK", &stream].concat();
    assert_refused("a.x", [&b"xof 0303tzip0032\0\0\0\0"[..], &block.repeat(40_000)].concat(), EXPECTED);

    let mut archive = hpi::archive(&vec![("objects3d/a.3do".to_owned(), vec![1; 0x1234])], Packing::Zlib, 0);
    let size = archive.windows(4).position(|word| word == 0x1234u32.to_le_bytes()).unwrap();
    archive[size + 3] = 0x7f;
    assert_refused("a.hpi", archive, EXPECTED);
}

#[test]
fn too_many_triangles_or_vertices() {
    let faces = format!("Mesh m {{ 3; 0;0;0;, 1;0;0;, 0;1;0;; 1000; {} }}", "3;0,1,2;,".repeat(1000));
    assert_refused("a.x", x(&(faces + &"Frame { { m } }".repeat(10_000))), "triangles in one model is over the limit");
    assert_refused(
        "a.b3d",
        "[MeshBuilder]\nCylinder 32768,1,1,1\n".repeat(1000),
        "face vertices in one B3D or CSV file is over the limit",
    );
    let scratch = Scratch::with([("a.b3d", format!("{CUBE}Cylinder 1000000000,1,1,1").into())]);
    thumb(&scratch, "a.b3d").exits(0).says("line 3: 1000000000 sides of one cylinder is over the limit");
}

#[test]
fn too_many_pixels() {
    let scratch = Scratch::with([("a.b3d", format!("{CUBE}Load t.png").into())]);
    thumb(&scratch, "a.b3d --size 20000").exits(2).says("pixels on one side of a picture is over the limit");
    for (side, expected) in [(20_000u16, "texels on one side of a texture"), (16_000, "texels in one texture")] {
        scratch.write(
            "t.png",
            [&[0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0][..], &side.to_le_bytes().repeat(2), &[32, 8]].concat(),
        );
        thumb(&scratch, "a.b3d").exits(0).says("t.png").says(expected).says("over the limit");
    }
}

#[test]
fn nesting_that_would_exhaust_the_stack() {
    const EXPECTED: &str = "levels of nesting is over the limit of 256";
    assert_refused("a.x", x(&"Frame {".repeat(100_000)), EXPECTED);
    assert_refused(
        "a.mdl",
        format!("Version {{ FormatVersion 800, }} {}", "Model {".repeat(100_000)),
        "over the limit of levels of nesting",
    );
    let formula = format!("[Object]\nStates = a.b3d\nRotateXFunction = {}", "(".repeat(100_000));
    thumb(&Scratch::with([("a.animated", formula.into()), ("a.b3d", CUBE.into())]), "a.animated").says(EXPECTED);
}

#[test]
fn includes_that_double_at_each_level() {
    let level = |i: usize| (format!("{i}.animated"), format!("[Include]\n{0}.animated\n{0}.animated\n", i + 1).into());
    let scratch = Scratch::with((0..40).map(level).chain([("40.animated".to_owned(), "[Include]\na.b3d".into())]));
    scratch.write("a.b3d", CUBE);
    thumb(&scratch, "0.animated").says("is over the limit");
    for i in 0..40 {
        scratch.write(format!("{i}.csv"), format!("With Track\n$Include({0}.csv)\n$Include({0}.csv)\n", i + 1));
    }
    scratch.write("40.csv", "0, .Pitch 1");
    thumb(&scratch, "0.csv").says("is over the limit");
}

#[test]
fn an_endless_script_and_an_excessive_emitter_are_limited() {
    let scratch = Scratch::with(ta_rules::game());
    scratch.write("scripts/left-handed.cob", cob::script(&[], &[("Create", cob::forever(vec![]))]));
    thumb(&scratch, "objects3d/left-handed.3do").exits(0).says("script steps without a pause is over the limit");

    let model = std::fs::read_to_string(crate::support::repository().join("golden/wc3/models/particles.mdl")).unwrap();
    for (name, bytes) in wc3::textures() {
        scratch.write(name, bytes);
    }
    scratch.write("a.mdl", model.replace("EmissionRate 30", "EmissionRate 1e12"));
    thumb(&scratch, "a.mdl --size 32").exits(0).says("live particles");
}

#[test]
fn a_non_finite_vertex_affects_only_its_faces() {
    let scratch = Scratch::new();
    for non_finite in ["NaN", "1e999", "-1e999"] {
        let models = [
            ("a.x", x(&format!("Mesh {{ 4; 0;0;0;, 0;9;0;, 9;0;0;, {non_finite};0;0;; 2; 3;0,1,2;, 3;0,1,3;; }}"))),
            ("a.b3d", format!("{CUBE}[MeshBuilder]\nVertex {non_finite},0,0\nVertex 0,1,0\nVertex 1,0,0\nFace2 0,1,2")),
            (
                "a.mdl",
                wc3::model(
                    &[wc3::layer("None", 2, "")],
                    &[&wc3::square([0.; 3], 9., 0), &wc3::square([77.; 3], 9., 0).replacen("77", non_finite, 1)],
                ),
            ),
        ];
        for (name, text) in models {
            scratch.write(name, text);
            let picture = scratch.thumb(&format!("{name} --size 16"));
            assert!(picture.pixels().any(|pixel| pixel[3] > 0), "{name} with {non_finite}");
        }
    }
}
