//! Tests of `explain` and `--overlay`.

use serde_json::json;

use crate::builders::ta::*;
use crate::builders::ta_rules;
use crate::support::{FACE_ON, Scratch};

fn explain(scratch: &Scratch, arguments: &str) -> serde_json::Value {
    scratch.run(&format!("explain objects3d/{arguments} {FACE_ON} --json")).exits(0).json()
}

#[test]
fn faces_are_counted_by_the_rule_that_drew_or_dropped_them() {
    let scratch = Scratch::with(ta_rules::game());
    let groups = json!([
        {"fate": "drawn", "rules": ["ta.texture-corners"], "count": 2, "faces": [0, 3]},
        {"fate": "dropped", "rules": ["ta.quads-only"], "count": 2, "faces": [1, 2]},
    ]);
    assert_eq!(explain(&scratch, "quads-only.3do")["parts"], json!([{"part": "piece base", "groups": groups}]));
    let turned = json!({"fate": "turned-away", "rules": ["ta.front-faces"], "count": 1, "faces": [1]});
    assert_eq!(explain(&scratch, "front-faces.3do")["parts"][0]["groups"][2], turned);
    scratch
        .run("explain objects3d/selection-hidden.3do")
        .exits(0)
        .says("piece turret")
        .says("1 DROPPED      ta.selection-hidden (face 0)");
}

#[test]
fn a_model_that_draws_nothing_can_still_be_explained() {
    let scratch = Scratch::with([("a.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::default()).bytes())]);
    scratch.run("explain a.3do --pixel 128,128").exits(0).says("removed by rule ta.blank-face-hidden");
}

#[test]
fn a_pixel_names_its_face_and_texel_and_what_is_hidden_or_removed_there() {
    let scratch = Scratch::with(ta_rules::game());
    // Model (14.5, 13.5) is column 14 and row 2 of the tile's 16 texels, over the red tile.
    let pixel = &explain(&scratch, "draw-order.3do --pixel 14,26")["pixel"];
    let [r, g, b] = colour(GREEN + 7);
    let shown = json!({
        "fate": "shown", "part": "piece base", "face": 0, "material": "texture Letter", "rules": ["ta.texture-corners"],
        "texel": {"x": 14, "y": 2, "colour": [r, g, b, 255]}, "colour": [r, g, b, 255],
    });
    assert_eq!((&pixel["colour"], &pixel["faces"][0]), (&json!([r, g, b, 255]), &shown));
    assert_eq!((&pixel["faces"][1]["fate"], &pixel["faces"][1]["part"]), (&json!("hidden"), &json!("piece under")));
    for (model, rule) in [("quads-only", "ta.quads-only"), ("front-faces", "ta.front-faces")] {
        let hole = &explain(&scratch, &format!("{model}.3do --pixel 32,26"))["pixel"]["faces"];
        assert_eq!(
            (&hole[0]["fate"], &hole[0]["face"], &hole[0]["rules"], &hole[1]),
            (&json!("removed"), &json!(1), &json!([rule]), &json!(null))
        );
    }
    scratch.run("explain objects3d/quads-only.3do --pixel 256,0").exits(2).says("outside the picture");
}

#[test]
fn another_programs_picture_is_traced_to_the_rule_that_it_lacks() {
    let scratch = Scratch::with(ta_rules::game());
    scratch.save(
        "theirs.png",
        &scratch.thumb(&format!("objects3d/blank-face-hidden.3do {FACE_ON} --disable-rule ta.blank-face-hidden")),
    );
    let against =
        |options: &str| scratch.run(&format!("explain objects3d/blank-face-hidden.3do --against theirs.png {options}"));
    against(&FACE_ON.replace("--size 40", ""))
        .exits(1)
        .says("256 px: piece base, no texture or colour, removed by rule ta.blank-face-hidden (100%)");
    against(&format!("{FACE_ON} --disable-rule ta.blank-face-hidden")).exits(0).says("0 pixels");
    against("--size 9").exits(2).says("the picture is 40x40, but the shot is 9x9");
}

#[test]
fn overlays_draw_where_the_geometry_is_and_nowhere_else() {
    let hidden =
        Piece::new("hidden", [30., 30., 5.]).flat(&[[-25., -18.], [-18., -18.], [-18., -25.]], Face::coloured(BLUE));
    let model = Piece::new("base", [0.0; 3]).tile(2., 2., Face::coloured(RED)).child(hidden);
    let scratch = Scratch::with([("a.3do", model.bytes()), ("palettes/palette.pal", palette())]);
    let plain = scratch.thumb(&format!("a.3do {FACE_ON}"));
    // The probes are the tile's right edge, a point on both its diagonal and the hidden triangle, the x axis, and the child's origin.
    let probes = [(18, 30), (10, 28), (6, 39), (30, 10)];
    for (overlay, expected) in [
        ("wireframe", [true, false, false, false]),
        ("bounds", [true, false, false, false]),
        ("axes", [false, false, true, false]),
        ("skeleton", [false, true, false, true]),
    ] {
        let picture = scratch.thumb(&format!("a.3do {FACE_ON} --overlay {overlay}"));
        assert_eq!(probes.map(|(x, y)| picture.get_pixel(x, y) != plain.get_pixel(x, y)), expected, "{overlay}");
    }
    scratch.run("thumb a.3do --overlay bounds,wirefram").exits(2).says("did you mean `wireframe`");
}
