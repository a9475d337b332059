//! Builds a tiny Warcraft III model for each draw rule.

use super::wc3::*;

const MISSING: u8 = 7;

pub fn files() -> super::Files {
    let opaque = |texture| layer("None", texture, "");
    let whole = square([0.0; 3], 32.0, 0);
    let root = bone(0, "");
    let small = square([0.0; 3], 20.0, 0);
    let nearer = square([4.0, 12.0, 12.0], 20.0, 1);
    let centre_pivots = "PivotPoints 2 { { 0, 16, 16 }, { 0, 16, 16 }, }";
    let one_square = |material: String, extra: &[&str]| model(&[material], &[&[&*whole, &root], extra].concat());
    let with_bone =
        |node: &str, extra: &[&str]| model(&[opaque(LETTER)], &[&[&*small, &bone(0, node)], extra].concat());
    let two_squares = |first: String, second: String, extra: &[&str]| {
        model(&[first, second], &[&[&*small, &nearer, &root], extra].concat())
    };
    let tilted = "Rotation 1 { DontInterp, 1000: { 0.383, 0, 0, 0.924 }, }";
    let ribbon = "RibbonEmitter \"trail\" { ObjectId 1, static HeightAbove 4, static HeightBelow 4, static Alpha 1, \
                  EmissionRate 30, LifeSpan 0.5, Rows 1, Columns 1, MaterialID 1,\n\t\
                  Translation 3 { Linear, 1000: { 0, 12, -14 }, 1500: { 0, 8, 16 }, 2000: { 0, 12, -14 }, }\n}";
    let light = "Light \"lamp\" { ObjectId 1, Omnidirectional, static Intensity 4, static Color { 0, 0, 1 }, }";
    let hd = "Layer { FilterMode None, Shader \"Shader_HD_DefaultUnit\", static TextureID 0 <= 0, static TextureID 5 <= 1, }";
    let models = [
        ("sequence-keys", with_bone("Translation 2 { Linear, 0: { 0, 0, 0 }, 4000: { 0, 48, 48 }, }", &[])),
        (
            "global-sequences",
            with_bone(
                "Translation 1 { Linear, GlobalSeqId 0, 0: { 0, 12, 12 }, }",
                &["GlobalSequences 1 { Duration 500, }"],
            ),
        ),
        ("dont-inherit", with_bone("Parent 1, DontInherit { Rotation },", &[&bone(1, tilted), centre_pivots])),
        ("billboards", with_bone("Billboarded,", &[centre_pivots])),
        (
            "geoset-animation",
            two_squares(opaque(LETTER), opaque(TEAM), &["GeosetAnim { Alpha 1 { DontInterp, 1000: 0, } GeosetId 1, }"]),
        ),
        (
            "finest-detail",
            two_squares(opaque(LETTER), opaque(TEAM), &[]).replace("MaterialID 1,", "MaterialID 1, LevelOfDetail 1,"),
        ),
        ("layers", one_square(opaque(TEAM) + &layer("Blend", RING, ""), &[])),
        ("filter-modes", two_squares(opaque(LETTER), layer("Additive", RING, ""), &[])),
        ("alpha-test", one_square(layer("Transparent", FADE, ""), &[])),
        (
            "draw-order",
            two_squares(format!("PriorityPlane 1, {}", layer("Blend", LETTER, "")), layer("Blend", TEAM, ""), &[]),
        ),
        (
            "front-faces",
            two_squares(opaque(LETTER), opaque(TEAM), &[]).replacen("0, 1, 2, 0, 2, 3", "0, 1, 2, 0, 3, 2", 1),
        ),
        ("depth-flags", model(&[layer("None", LETTER, "NoDepthTest,"), opaque(TEAM)], &[&nearer, &small, &root])),
        ("unshaded", one_square(layer("None", LETTER, "Unshaded,"), &[]).replace("{ 1, 0, 0 }", "{ 0, 0, -1 }")),
        (
            "model-lights",
            one_square(opaque(WHITE), &[light, "PivotPoints 2 { { 0, 0, 0 }, { 0, -12, 0 }, }"])
                .replace("{ 1, 0, 0 }", "{ 0, -1, 0 }"),
        ),
        (
            "clamped-textures",
            one_square(opaque(LETTER), &[]).replace("{ 0, 1 }, { 1, 1 }, { 1, 0 }", "{ 0, 2 }, { 2, 2 }, { 2, 0 }"),
        ),
        (
            "texture-animation",
            one_square(
                layer("None", LETTER, "TVertexAnimId 0,"),
                &["TextureAnims 1 { TVertexAnim { Rotation 1 { DontInterp, 1000: { 0, 0, 0.707, 0.707 }, } } }"],
            ),
        ),
        (
            "sphere-map",
            one_square(layer("None", LETTER, "SphereEnvMap,"), &[]).replace(
                "{ 1, 0, 0 }, { 1, 0, 0 }, { 1, 0, 0 }, { 1, 0, 0 }",
                "{ 1, 0, -0.3 }, { 0.6, 0.8, -0.3 }, { 0.5, 0.6, 0.6 }, { 0.7, -0.1, 0.7 }",
            ),
        ),
        ("team-colour", two_squares(opaque(TEAM), layer("Additive", GLOW, "Unshaded,"), &[])),
        ("stand-ins", two_squares(opaque(MISSING), layer("Additive", MISSING, "Unshaded,"), &[])),
        (
            "hd-materials",
            one_square(hd.to_owned(), &[])
                .replace("\tFaces", &format!("\tTangents 4 {{ {}}}\n\tFaces", "{ 0, 1, 0, 1 }, ".repeat(4))),
        ),
        (
            "particles",
            with_bone(
                "",
                &[&emitter(1, FADE, "static EmissionRate 30,"), "PivotPoints 2 { { 0, 0, 0 }, { 0, 26, 4 }, }"],
            ),
        ),
        ("ribbons", model(&[opaque(LETTER), layer("Blend", TEAM, "")], &[&small, &root, ribbon, centre_pivots])),
    ];
    models.into_iter().map(|(rule, text)| (format!("{rule}.mdl"), text.into_bytes())).chain(textures()).collect()
}
