//! Small files in which one thing is used many times, so that the work is a product of their sizes.

use glam::Vec3;

use super::limits::{thumb, x};
use crate::builders::wmo::{Building, Doodad, Group, Material, Mesh, chunk};
use crate::builders::{m2, mpq, ta, wc3};
use crate::support::{CUBE, Scratch};

const TRIANGLE: &str = "3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,2,1;;";
const IDENTITY: &str = "1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;;";
const OVER_WORK_LIMIT: &str = "steps to assemble one model is over the limit";

/// Renders the first file as the model, and asserts that the output contains `expected`.
#[track_caller]
fn assert_render_says(files: &[(&str, &dyn AsRef<[u8]>)], expected: &str) {
    let scratch = Scratch::with(files.iter().map(|(name, bytes)| (name, bytes.as_ref().to_vec())));
    thumb(&scratch, &format!("{} --size 8", files[0].0)).says(expected);
}

/// Returns frames that refer to the named object 40,000 times.
fn many_references(name: &str) -> String {
    format!("Frame a {{ {} }} Frame b {{ {} }}", format!("{{{name}}}").repeat(200), "{a}".repeat(200))
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

#[test]
fn references_in_a_directx_file() {
    let named = format!("Frame f {{ Frame {} {{ }} }} Mesh {{ {TRIANGLE} }}", "n".repeat(100_000));
    assert_render_says(&[("a.x", &x(&(named + "Frame a {" + &"{f}".repeat(20_000) + "}")))], "wrote");
    let keys = format!(
        "Frame f {{ Mesh {{ {TRIANGLE} }} }} Animation a {{ {{f}} AnimationKey {{ 2; 2; 0;3;0,0,0; 1;3;1,1,1; }} }}"
    );
    assert_render_says(&[("a.x", &x(&format!("{keys} AnimationSet {{ {} }}", "{a}".repeat(100_000))))], "wrote");
    let skinned = |weights: usize, uses: usize| {
        let list = format!("{weights}; {}{}", "0,".repeat(weights), "1,".repeat(weights));
        format!(
            "Frame f {{}} SkinWeights s {{ \"f\"; {list} {IDENTITY} }} Mesh m {{ {TRIANGLE} {} }}",
            "{s}".repeat(uses)
        )
    };
    assert_render_says(&[("a.x", &x(&skinned(50_000, 2500)))], OVER_WORK_LIMIT);
    assert_render_says(&[("a.x", &x(&(skinned(0, 50_000) + &many_references("m"))))], OVER_WORK_LIMIT);
    let materials = format!(
        "Material t {{ 1;1;1;1; }} Mesh m {{ {TRIANGLE} MeshMaterialList {{ 1;1;0; {} }} }}",
        "{t}".repeat(5000)
    );
    assert_render_says(
        &[("a.animated", &"[Include]\no.x"), ("o.x", &x(&(materials + &many_references("m"))))],
        OVER_WORK_LIMIT,
    );
}

#[test]
fn includes_and_placements_in_openbve() {
    let route = |track: String| {
        format!("Options.BlockLength 0.01\nWith Structure\n.FreeObj(0) o.animated\nWith Track\n0\n{track}")
    };
    let long = format!("[Object]\nStates = o.b3d\nTranslateXFunction = 0{}", "+0".repeat(20_000));
    let rails = String::from_iter((1..1000).map(|rail| format!(".RailStart {rail};1;0, .Wall {rail};0;0\n")));
    for (track, expected) in [
        ("$Include(i.txt)\n".repeat(10_000), OVER_WORK_LIMIT),
        (".FreeObj 0;0\n".repeat(20_000), OVER_WORK_LIMIT),
        (rails + "600, .Height 1", OVER_WORK_LIMIT),
        (
            format!("{}({}\n", "$".repeat(30_000), "x".repeat(30_000)).repeat(20),
            "commands in one route is over the limit",
        ),
        (format!("With {}\n{}", "x".repeat(50_000), ".a,".repeat(30_000)), "nothing"),
    ] {
        let comment = format!(";{}", "x".repeat(200_000));
        assert_render_says(
            &[("a.csv", &route(track)), ("i.txt", &comment), ("o.animated", &long), ("o.b3d", &CUBE)],
            expected,
        );
    }
    let list = format!("[Include]\n{}", "o.animated\n".repeat(16_000));
    assert_render_says(&[("a.animated", &list), ("o.animated", &long), ("o.b3d", &CUBE)], OVER_WORK_LIMIT);
    let colours = String::from_iter(
        (0..1000).map(|i| format!("[MeshBuilder]\nVertex 0,0,0\nFace 0,0,0\nColor {},{},0\n", i % 256, i / 256)),
    );
    let list = format!("[Include]\n{}", "o.b3d\n".repeat(2500));
    assert_render_says(&[("a.animated", &list), ("o.b3d", &colours)], "draw calls in one model is over the limit");
}

#[test]
fn shared_records_in_total_annihilation() {
    // A thousand pieces share the same thousand faces.
    let vertices = 52_000;
    let indices = vertices + 36;
    let name = vertices + 42;
    let faces = vertices + 44;
    let piece = |i: usize| words(&[1, 3, 1000, !0, 0, 0, 0, name, 0, vertices, faces, 52 * ((i + 1) % 1000), 0]);
    let data = [vec![0; 36], vec![0, 0, 1, 0, 2, 0, b'a', 0], words(&[1, 3, 0, indices, 0, 0, 0, 1]).repeat(1000)];
    assert_render_says(
        &[("a.3do", &Vec::from_iter((0..1000).map(piece).chain(data)).concat())],
        "faces in one 3DO is over the limit",
    );

    // Each of 2,000 frames of one texel has the same huge part.
    let frame = 56 + 8 * 2000;
    let entry =
        [words(&[0x10100, 1, 0, 16, 2000, 0]), format!("t{}", "\0".repeat(31)).into(), words(&[frame, 1]).repeat(2000)];
    let frames = [0x1_0001, 0, 0x1_0109, 0, frame + 24, 0, frame + 28, 8000 * 0x1_0001, 0, 0x109, 0, frame + 52, 0];
    let gaf = [entry.concat(), words(&frames), vec![0; 16_000]].concat();
    let model = ta::Piece::new("base", [0.; 3]).tile(0., 0., ta::Face::textured("t")).bytes();
    assert_render_says(&[("objects3d/a.3do", &model), ("textures/a.gaf", &gaf)], "GAF textures is over the limit");
}

#[test]
fn layers_and_paths_in_warcraft() {
    let model = wc3::model(&[wc3::layer("None", 2, "").repeat(65)], &[&wc3::square([0.; 3], 9., 0)]);
    assert_render_says(&[("a.mdl", &model)], "layers of one material is over the limit");
    let members = [("a/".repeat(50_000) + "b.mdx"), "a.mdx".to_owned()].map(|name| (name, wc3::team_square_mdx()));
    let scratch = Scratch::with([
        ("a.w3x", mpq::archive(&members.into())),
        ("a.3do", ta::Piece::new("base", [0.; 3]).tile(0., 0., ta::Face::textured("t")).bytes()),
    ]);
    thumb(&scratch, "a.3do --assets a.w3x").exits(0);
}

#[test]
fn one_file_for_every_group_of_a_building() {
    let golden = |name: &str| std::fs::read(crate::support::repository().join("golden/wow/models").join(name)).unwrap();
    let far = 99f32.to_bits() as usize;
    let near = (-99f32).to_bits() as usize;
    let root = [
        chunk("MVER", &words(&[17])),
        chunk("MOHD", &[0; 64]),
        chunk("MOGI", &words(&[8, near, near, near, far, far, far, 0]).repeat(3000)),
        chunk("GFID", &words(&[7]).repeat(3000)),
    ];
    assert_render_says(
        &[("a.wmo", &root.concat()), ("7.wmo", &golden("clamp_000.wmo"))],
        "references to one file in a building is over the limit",
    );
}

#[test]
fn many_textures_or_batches_in_an_m2() {
    let scratch = Scratch::with(m2::Model::still(vec![m2::Batch::of(Mesh::tile(0., 0.), "t.blp"); 1100]).files("a"));
    thumb(&scratch, "a.m2").exits(2).says("textures in one M2 is over the limit");
    // The skin's arrays of vertices, indices, bones, sections and batches all point to the same zeros.
    let spans = words(&[65_535, 48, 0, 0, 0, 0, 0, 0, 3000, 48, 0]);
    let scratch = Scratch::with(m2::Model::still(vec![m2::Batch::of(Mesh::tile(0., 0.), "t.blp")]).files("a"));
    scratch.write("a00.skin", [b"SKIN".to_vec(), spans, vec![0; 1 << 17]].concat());
    thumb(&scratch, "a.m2").says("vertices times batches in one M2 is over the limit");
}

#[test]
#[cfg(target_os = "linux")]
fn one_texture_with_many_colour_keys() {
    let model =
        String::from_iter((0..300).map(|key| format!("{CUBE}Load t.png\nTransparent {},{},0\n", key % 256, key / 256)));
    let scratch =
        Scratch::with([("a.b3d", model.into()), ("t.png", crate::builders::png(1024, 1024, |_, _| [128; 4]))]);
    let run = thumb(&scratch, "a.b3d").exits(2).says("not enough memory for a texture of 1024x1024");
    assert!(!scratch.path("a.png").exists() && !run.stderr.contains("warning"));
}

#[test]
fn one_doodad_placed_very_often() {
    let doodad = Doodad { model: "d.mdx", position: Vec3::ZERO, degrees: 0., scale: 1., colour: [255; 4] };
    let building = Building {
        materials: vec![Material::of("t.blp")],
        groups: vec![Group { doodads: (0..20_000).collect(), ..Group::outside(vec![(0, Mesh::tile(0., 0.))]) }],
        sets: vec![("all", vec![doodad; 20_000])],
        ..Building::default()
    };
    let model = m2::Model::still(vec![m2::Batch::of(Mesh::tile(0., 0.), "t.blp"); 100]);
    let scratch = Scratch::with([building.files("a"), model.files("d")].concat());
    thumb(&scratch, "a.wmo --size 8").exits(2).says("in one model is over the limit");
}

#[test]
fn many_missing_names_in_an_archive_with_a_full_table() {
    let names = String::from_iter((0..200_000).map(|number| format!("{number}.mdx\n"))) + "a.mdx";
    let members = vec![("a.mdx".to_owned(), wc3::team_square_mdx()), ("(listfile)".to_owned(), names.into())];
    assert_render_says(&[("a.mpq", &mpq::with_a_full_table(&members, 1 << 18))], "wrote");
}
