//! Tests of Warcraft III models: colours and poses that were calculated separately, and damaged files.

use polykiln::internals::shot::Renderer;

use crate::builders::wc3::*;
use crate::builders::wc3_sample;
use crate::support::{Scratch, painted_box};

const FRONT: &str = "--view front --size 16";

/// Makes a folder with the test textures and this model as `a.mdl`.
fn folder_with_model(text: String) -> Scratch {
    let scratch = Scratch::with(textures());
    scratch.write("a.mdl", text);
    scratch
}

/// Makes a folder whose model is a square in the team colour, followed by these blocks.
fn team_square(blocks: &[&str]) -> Scratch {
    folder_with_model(model(&[layer("None", TEAM, "")], &[&[&*square([0.0; 3], 32.0, 0)], blocks].concat()))
}

#[test]
fn text_and_binary_give_the_same_picture_in_any_team() {
    let scratch = team_square(&[&bone(0, "")]);
    scratch.write("a.mdx", team_square_mdx());
    assert!(scratch.thumb("a.mdl --strict") == scratch.thumb("a.mdx --strict"));
    let middle = |team: &str| scratch.thumb(&format!("a.mdx {FRONT} --unlit --team {team}")).get_pixel(8, 8).0;
    assert_eq!(["0", "teal", "23"].map(middle), [[255, 3, 3, 255], [28, 230, 185, 255], [164, 111, 51, 255]]);
}

#[test]
fn filter_modes_follow_their_formulas() {
    // The layer is (200, 100, 0), and the background a grey of 100.
    for (mode, alpha, expected) in [
        ("None", 1.0, [200, 100, 0]),
        ("Transparent", 0.7, [100, 100, 100]),
        ("Transparent", 0.8, [200, 100, 0]),
        ("Blend", 0.2, [120, 100, 80]),
        ("Additive", 0.2, [140, 120, 100]),
        ("Modulate", 1.0, [78, 39, 0]),
        ("Modulate2x", 1.0, [156, 78, 0]),
    ] {
        let material = layer(mode, TEAM, &format!("static Alpha {alpha},"));
        let scratch = folder_with_model(model(&[material], &[&square([0.0; 3], 32.0, 0), &bone(0, "")]));
        let found =
            scratch.thumb(&format!("a.mdl {FRONT} --unlit --team #c86400 --background 646464")).get_pixel(8, 8).0;
        assert!((0..3).all(|i| found[i].abs_diff(expected[i]) <= 1), "{mode}: {found:?}");
    }
}

#[test]
fn each_kind_of_track_is_interpolated_by_its_own_curve() {
    let tangents = "InTan { 0, 0, 0 }, OutTan { 0, 0, 64 },";
    // A quarter of the way from 0 to 64: Hermite is 64 * (10 + 9) / 64, and Bezier 64 * (27 + 1) / 64.
    for (kind, tangents, expected) in
        [("DontInterp", "", 0.0), ("Linear", "", 16.0), ("Hermite", tangents, 19.0), ("Bezier", tangents, 28.0)]
    {
        let track =
            format!("Translation 2 {{ {kind}, 1000: {{ 0, 0, 0 }}, {tangents} 2000: {{ 0, 0, 64 }}, {tangents} }}");
        let info = team_square(&[&bone(0, &track)]).run("info a.mdl --json --time 0.25").exits(0).json();
        assert_eq!(info["bounds"]["min"][2].as_f64(), Some(expected), "{kind}");
    }
}

#[test]
fn an_effect_alone_is_framed_is_seeded_and_survives_a_clear_background() {
    let scratch = folder_with_model(model(&[], &[&emitter(0, FADE, "static EmissionRate 40,")]));
    let picture = scratch.thumb("a.mdl --size 64 --strict");
    assert!(picture.pixels().filter(|pixel| pixel[3] > 64).count() > 400, "{:?}", painted_box(&picture));
    assert!(picture == scratch.thumb("a.mdl --size 64 --jobs 1"));
    assert!(picture != scratch.thumb("a.mdl --size 64 --set wc3.seed=1"));
    // At double density, 80 particles per second live for one second each, and each is two triangles.
    scratch.run("thumb a.mdl --size 8 --set wc3.density=2 --report report.json").exits(0);
    assert_eq!(scratch.json("report.json")["jobs"][0]["stats"]["triangles"], 160);
    scratch.run("thumb a.mdl --set wc3.emitters=off").exits(0).says("nothing to draw");
}

#[test]
fn the_portrait_is_the_models_own_camera() {
    let scratch = Scratch::with(wc3_sample::files());
    // The field of view is three quarters of the camera's 0.8 radians.
    let explicit =
        scratch.thumb("brazier.mdl --size 64 --eye 90,20,70 --target 0,0,50 --fov 34.377468 --near 8 --far 1000");
    let portrait = scratch.thumb("brazier.mdl --size 64 --view portrait --strict");
    assert_eq!(painted_box(&portrait), painted_box(&explicit));
    assert_ne!(painted_box(&portrait), painted_box(&scratch.thumb("brazier.mdl --size 64")));
}

#[test]
fn damage_is_reported_with_its_location_and_the_rest_is_drawn() {
    let assert_warns = |scratch: &Scratch, name: &str, message: &str| {
        scratch.run(&format!("thumb {name} -o out.png --size 16")).exits(0).says(message);
        assert_eq!(scratch.picture("out.png").get_pixel(8, 8)[3], 255, "{message}");
    };
    assert_warns(&team_square(&[&bone(0, "Parent 9,")]), "a.mdl", "line 25: a node's parent does not exist");
    assert_warns(&team_square(&[&bone(0, "Parent 1,"), &bone(1, "Parent 0,")]), "a.mdl", "nodes form a cycle");
    let bad_face = square([0.0; 3], 8.0, 0).replace("0, 2, 3", "0, 2, 99");
    assert_warns(&team_square(&[&bad_face, &bone(0, "")]), "a.mdl", "line 25: triangles name a vertex");
    let scratch = Scratch::new();
    let whole = team_square_mdx();
    scratch.write("cut.mdx", &whole[..whole.len() - 5]);
    assert_warns(&scratch, "cut.mdx", "byte ");
}

#[test]
fn a_truncated_mdx_fails_only_if_it_is_damaged_and_has_nothing_to_draw() {
    let scratch = Scratch::new();
    let whole = team_square_mdx();
    // The contents of each chunk up to and including the geoset. A cut between chunks leaves a valid file.
    let mut fatal_cuts = Vec::new();
    let mut chunk = b"MDLX".len();
    while !whole[chunk..].starts_with(b"BONE") {
        let size = u32::from_le_bytes(whole[chunk + 4..chunk + 8].try_into().unwrap()) as usize;
        fatal_cuts.extend(chunk + 8..chunk + 8 + size);
        chunk += 8 + size;
    }
    assert!(fatal_cuts.len() > 500);
    let shot = polykiln::internals::shot::Shot::default();
    for length in 4..whole.len() {
        scratch.write("cut.mdx", &whole[..length]);
        let result = Renderer::open(&scratch.path("cut.mdx"), &shot, &Default::default(), &Default::default());
        assert_eq!(result.is_err(), fatal_cuts.contains(&length), "cut at {length}");
        if let Err(error) = result {
            assert!(error.to_string().contains("byte "), "{error}");
        }
    }
}

#[test]
fn an_absurd_emission_rate_gives_a_bounded_picture() {
    let scratch = folder_with_model(model(&[], &[&emitter(0, FADE, "static EmissionRate 1e30,")]));
    scratch.run("thumb a.mdl --size 32 --report report.json").exits(0);
    let triangles = scratch.json("report.json")["jobs"][0]["stats"]["triangles"].as_u64().unwrap();
    assert!((1000..=2 << 14).contains(&triangles), "{triangles}");
}

#[test]
fn the_camera_frames_the_body_and_not_its_glow_or_backdrop() {
    let scratch = Scratch::with(wc3_sample::files());
    let text = String::from_utf8(scratch.read("brazier.mdl")).unwrap();
    let framed = |name: &str| {
        let renderer =
            Renderer::open(&scratch.path(name), &Default::default(), &Default::default(), &Default::default()).unwrap();
        renderer.pose().unwrap().framing_points().to_vec()
    };
    for mode in ["None", "Additive"] {
        let more = format!(
            "Materials 1 {{ Material {{ {} }} }}\n{}",
            layer(mode, GLOW, ""),
            square([-50.0, -200.0, -100.0], 400.0, 2)
        );
        scratch.write("more.mdl", format!("{text}{more}"));
        assert!(framed("more.mdl") == framed("brazier.mdl"), "{mode}");
    }
}

#[test]
fn typos_in_a_layer_and_ids_out_of_range_are_reported() {
    let body = square([0.0; 3], 32.0, 0);
    for (material, node, message) in [
        (layer("Nonee", TEAM, ""), bone(0, ""), "line 14: an unknown filter mode"),
        (layer("None", TEAM, "TwoSidedd,"), bone(0, ""), "line 14: an unknown word in a layer"),
        (layer("None", 99, ""), bone(0, ""), "line 16: a texture id is out of range"),
        (layer("None", TEAM, ""), emitter(0, 99, ""), "line 25: a texture id is out of range"),
        (
            layer("None", TEAM, ""),
            bone(0, "Scaling 1 { Linear, GlobalSeqId 7, 0: { 1, 1, 1 }, }"),
            "line 25: a track names a global",
        ),
    ] {
        folder_with_model(model(&[material], &[&body, &node])).run("thumb a.mdl --strict").exits(1).says(message);
    }
}

#[test]
fn a_long_opening_comment_does_not_hide_a_model() {
    let scratch = team_square(&[&bone(0, "")]);
    scratch.write(
        "in/a.mdl",
        ["// thanks\n".repeat(2000).into_bytes(), scratch.read("a.mdl").to_ascii_lowercase()].concat(),
    );
    assert!(scratch.thumb("in --strict") == scratch.thumb("a.mdl"));
}

#[test]
fn a_glow_without_its_texture_is_a_whole_soft_spot_whatever_part_of_it_the_card_uses() {
    let thumb = |[low, high]: [f32; 2]| {
        let corner = |[right, up]: [usize; 2]| Vertex {
            position: [0.0, 32.0 * right as f32, 32.0 * up as f32],
            normal: [1.0, 0.0, 0.0],
            uv: [[low, high][right], [high, low][up]],
        };
        let card = geoset(&[[0, 0], [1, 0], [1, 1], [0, 1]].map(corner), &[0, 1, 2, 0, 2, 3], 0, 0);
        folder_with_model(model(&[layer("Additive", MISSING, "")], &[&card, &bone(0, "")]))
            .thumb(&format!("a.mdl {FRONT}"))
    };
    assert!(thumb([0.25, 0.5]) == thumb([0.0, 1.0]));
}
