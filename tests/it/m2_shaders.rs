//! Tests of the shaders and blend modes of later versions, against their formulas.

use glam::{Vec3, Vec4};

use crate::builders::m2::{Batch, Model, SecondTexture, constant};
use crate::builders::wmo::{Material, Mesh, blp, chunk, words};
use crate::builders::{Files, wow_rules};
use crate::support::Scratch;

const TEXELS: [[u8; 4]; 4] = [[200, 100, 50, 102], [40, 160, 220, 153], [90, 30, 120, 204], [10, 250, 70, 51]];
const COLOUR: Vec3 = Vec3::new(0.5, 0.7, 0.3);

fn textures() -> Files {
    (0..4).map(|index| (format!("t{index}.blp"), blp(1, |_, _| TEXELS[index]))).collect()
}

fn unit(texel: [u8; 4]) -> Vec4 {
    Vec4::from(texel.map(f32::from)) / 255.
}

#[track_caller]
fn assert_colour(actual: [u8; 3], expected: Vec3, what: &str) {
    let expected = expected.min(Vec3::ONE) * 255.;
    assert!(Vec3::from(actual.map(f32::from)).abs_diff_eq(expected, 2.5), "{what}: {actual:?} is not {expected}");
}

/// Draws a blended tile of two textures over black, once for each shader, and returns the colours.
fn shaded(version: u32, shaders: &[u16], operation: u16) -> Vec<[u8; 3]> {
    let tile = |(index, &shader): (u8, &u16)| Batch {
        shader: Some(shader),
        blend: 2,
        colour: constant(COLOUR),
        second: Some(SecondTexture { texture: "t1.blp", operation }),
        ..Batch::of(Mesh::tile(16. * f32::from(index), 0.), "t0.blp")
    };
    let model = Model { version, ..Model::still((0..).zip(shaders).map(tile).collect()) };
    let y = 8 * shaders.len();
    let options =
        format!("a.m2 --strict --unlit --background 000000 --size {y}x8 --ortho=8 --eye 9000,{y},8 --target 0,{y},8");
    let picture = Scratch::with([model.files("a"), textures()].concat()).thumb(&options);
    (0..shaders.len() as u32).map(|tile| picture[(8 * tile + 4, 4)].0).map(|[r, g, b, _]| [r, g, b]).collect()
}

#[test]
fn later_shaders_follow_their_formulas() {
    let [t0, t1] = [0, 1].map(|index| unit(TEXELS[index]).truncate());
    let [a0, a1] = [0, 1].map(|index| unit(TEXELS[index]).w);
    let none = Vec3::ZERO;
    let table = |row: u16| 0x8000 + row;
    // Each is a shader id, its base, its glow and its alpha.
    let formulas = [
        (0x00, t0 * t1, none, 1.),
        (0x11, t0 * t1, none, a0 * a1),
        (0x14, 2. * t0 * t1, none, 2. * a0 * a1),
        (0x16, 2. * t0 * t1, none, a0),
        (0x03, t0, t1 * a1, 1.),
        (0x13, t0, t1, a0 + a1),
        (0x17, t0, t1, a0),
        (table(0), t0 * (2. * t1).lerp(Vec3::ONE, a0), none, 1.),
        (table(1), t0, t1 * a1, 1.),
        (table(2), t0, t1 * a1 * (1. - a0), 1.),
        (table(6), t0, t1 * a1, a0),
        (table(7), t0, t1 * a1 * (1. - a0), a0 + a1 * t1.dot(Vec3::new(0.3, 0.59, 0.11))),
        (table(8), t0.lerp(t1, a1).lerp(t0, a0), none, 1.),
        (table(11), t0, t1 * (1. - a0), a0 + a1),
        (table(12), t0 * t1.lerp(Vec3::ONE, a0), none, 1.),
        (table(16), t0.lerp(t1, a1), t0 * a0, 1.),
        (table(21), t0 * t1, none, a0 * a1),
        (table(23), t0.lerp(t1, a1), none, 1.),
        (table(27), t0 * Vec3::ONE.lerp(t1, a1), none, a0),
        (table(32), t0, none, 1.),
        (table(33), 2. * t0 * t1, none, 2. * a0 * a1),
    ];
    let colours = shaded(274, &formulas.map(|(shader, ..)| shader), 0);
    for ((shader, base, glow, alpha), colour) in formulas.into_iter().zip(colours) {
        assert_colour(colour, (COLOUR * base + glow).min(Vec3::ONE) * alpha.min(1.), &format!("{shader:#x}"));
    }
    assert_eq!(shaded(264, &[0x8001, 0x8002], 0), shaded(274, &[0x8000, 0x8001], 0));
}

#[test]
fn the_burning_crusade_combines_two_textures_as_wrath_does() {
    assert_eq!(shaded(260, &[0], 7), shaded(264, &[0], 7));
    assert_ne!(shaded(256, &[0], 7), shaded(264, &[0], 7));
}

#[test]
fn a_shader_that_cannot_be_drawn_is_named() {
    let second = Some(SecondTexture { texture: "t1.blp", operation: 0 });
    for (version, shader, message) in [
        (274, 0x8040, "shader 0x8040 is not known"),
        (274, 0x8003, "needs 3 textures"),
        (263, 9, "shader 0x9 is not known"),
    ] {
        let batch = Batch { shader: Some(shader), second, ..Batch::of(Mesh::tile(0., 0.), "t0.blp") };
        let files = Model { version, ..Model::still(vec![batch]) }.files("a");
        Scratch::with([files, textures()].concat()).run("thumb a.m2 --size 8").exits(0).says(message);
    }
}

#[test]
fn an_edge_fades_by_the_angle_to_the_eye() {
    let batch = Batch { shader: Some(0x8000 + 19), blend: 2, ..Batch::of(Mesh::tile(0., 0.), wow_rules::WHITE) };
    let scratch =
        Scratch::with([Model { version: 274, ..Model::still(vec![batch]) }.files("a"), wow_rules::textures()].concat());
    let colour = scratch.middle("a.m2 --unlit --background 000000 --ortho=2 --eye 3000,4008,8 --target 0,8,8");
    assert_colour(colour, Vec3::splat(2.7 * 0.6 * 0.6 - 0.4), "a cosine of 0.6");
}

#[test]
fn the_later_blend_modes_of_a_building_mix_with_what_is_behind() {
    let source = unit(TEXELS[0]);
    let [s, d] = [source.truncate(), Vec3::new(0.2, 0.4, 0.6)];
    for (blend, expected) in [(11, d.lerp(s, source.w)), (12, s * (1. - d) + d), (13, s + d * (1. - source.w))] {
        let building = wow_rules::tiles(&[Material { blend, ..Material::of("t0.blp") }]);
        let scratch = Scratch::with([building.files("a"), textures()].concat());
        assert_colour(scratch.middle("a.wmo --view front --unlit --background 336699"), expected, &blend.to_string());
    }
}

#[test]
fn four_layers_are_mixed_by_their_weights_and_darkened() {
    let mut building = wow_rules::tiles(&[Material {
        shader: 23,
        layers: ["t1.blp", "t2.blp", "t3.blp"],
        textures: ["sky.blp", "t0.blp"],
        ..Material::default()
    }]);
    building.groups[0].extra_chunks = chunk("MOC2", &words(&[u32::from_le_bytes([51, 102, 26, 51]); 4]));
    let scratch = Scratch::with([building.files("a"), textures()].concat());
    let mixed: Vec4 = TEXELS.into_iter().zip([0.1, 0.4, 0.2, 0.3]).map(|(texel, weight)| unit(texel) * weight).sum();
    let [r, g, b, _] = scratch.thumb("a.wmo --view front --unlit --size 8")[(4, 4)].0;
    assert_colour([r, g, b], mixed.truncate() * 0.8, "shader 23");
    scratch.run("thumb a.wmo --size 8").says("shader 23 was drawn without its height maps");
}
