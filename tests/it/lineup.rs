//! Line-ups: scale, ground, order and labels.

use image::RgbaImage;
use polykiln::{LineupOptions, LineupOrder, Model, Picture, Shot};

use crate::support::{Scratch, painted_box};

const FLAT: &str = "--view front --unlit --aa 1";

/// Three boxes of 2 by 2, whose heights are 6, 2 and 4 and whose origins are in different places.
fn boxes() -> Scratch {
    let green = "xof 0303txt 0032\nMesh { 4; 0;9;0;, 2;9;0;, 2;7;0;, 0;7;0;; 1; 4;0,1,2,3;;
        MeshMaterialList { 1; 1; 0; Material { 0;1;0;1;; 0; 0;0;0;; 0;0;0;; } } }";
    Scratch::with([
        ("in/a.b3d", "[MeshBuilder]\nCube 1,3,1\nColor 255,0,0".into()),
        ("in/B.x", green.into()),
        ("in/c.b3d", "[MeshBuilder]\nCube 1,2,1\nTranslate 50,-20,0\nColor 0,0,255".into()),
    ])
}

/// Returns the bounds of the red, the green and the blue box.
fn bounds(picture: &RgbaImage) -> [[u32; 4]; 3] {
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|colour| {
        let only = |x, y| if picture[(x, y)].0 == colour { colour.into() } else { [0; 4].into() };
        painted_box(&RgbaImage::from_fn(picture.width(), picture.height(), only))
    })
}

fn lineup(scratch: &Scratch, options: &str) -> RgbaImage {
    scratch.run(&format!("lineup in -o all.png {options}")).exits(0);
    scratch.picture("all.png")
}

#[test]
fn models_of_any_format_stand_on_one_line_at_one_scale() {
    let picture = lineup(&boxes(), &format!("{FLAT} --pixels-per-unit 10"));
    let [red, green, blue] = bounds(&picture);
    for ([left, right, top, bottom], height) in [(red, 60), (green, 20), (blue, 40)] {
        assert_eq!([right + 1 - left, bottom + 1 - top, bottom], [20, height, red[3]]);
        let is_label = |y| (left..=right).any(|x| picture[(x, y)].0.iter().all(|&channel| channel > 150));
        assert!((bottom + 1..picture.height()).any(is_label));
    }
    assert!(red[1] < green[0] && green[1] < blue[0]);
}

#[test]
fn they_can_be_sorted_by_height_and_put_in_rows() {
    let [red, green, blue] = bounds(&lineup(&boxes(), &format!("{FLAT} --sort height")));
    assert!(green[1] < blue[0] && blue[1] < red[0]);
    assert_eq!(red[3] + 1 - red[2], 256);
    for view in [FLAT, "--unlit --aa 1"] {
        let [red, green, blue] = bounds(&lineup(&boxes(), &format!("{view} --columns 2")));
        assert!(red[1] < green[0] && blue[2] > red[3].max(green[3]), "{view}");
    }
}

#[test]
fn a_size_is_filled_or_refused() {
    let scratch = boxes();
    let picture = lineup(&scratch, &format!("{FLAT} --size 400x174"));
    assert_eq!(picture.dimensions(), (400, 174));
    // The margins, the label and the gap above it take 54 pixels.
    let [red, ..] = bounds(&picture);
    assert_eq!(red[3] + 1 - red[2], 120);
    scratch.run("lineup in --size 64 --pixels-per-unit 50").exits(2).says("which --size must allow");
    scratch.run("lineup in --fov 40").exits(2).says("a line-up cannot have perspective");
}

#[test]
fn a_plan_can_even_out_units_and_the_studio_gives_each_a_shadow() {
    let scratch = boxes();
    let plan = "[[job]]\nkind = 'lineup'\ninputs = 'in'\nview = 'front'\nunlit = true\naa = 1\npixels-per-unit = 10
        [[model]]\nmatch = 'B'\nheight = 5";
    scratch.write("polykiln.toml", plan);
    scratch.run("accept").exits(0);
    let [_, green, _] = bounds(&scratch.picture("golden/lineup/lineup.lineup.png"));
    assert_eq!(green[3] + 1 - green[2], 50);

    let picture = lineup(&scratch, "--look studio --columns 1");
    let has_shadow = |y| (0..picture.width()).any(|x| matches!(picture[(x, y)].0, [0, 0, 0, 30..=128]));
    let rows = Vec::from_iter((0..picture.height()).map(has_shadow));
    assert_eq!(rows.windows(2).filter(|pair| *pair == [false, true]).count(), 3);
}

#[test]
fn a_broken_or_tiny_model_is_named_and_the_rest_are_shown() {
    let scratch = boxes();
    scratch.write("in/d.x", "");
    scratch.write("in/e.b3d", "[MeshBuilder]\nCube 0.01");
    scratch
        .run(&format!("lineup in {FLAT}"))
        .exits(2)
        .says("d.x: the file is empty")
        .says("e.b3d: the model is a speck");
    bounds(&scratch.picture("out/all.lineup.png"));
}

#[test]
fn the_library_gives_the_same_picture() {
    let scratch = boxes();
    let shot = Shot::default();
    let models = ["a.b3d", "B.x", "c.b3d"].map(|name| Model::open(scratch.path("in").join(name), &shot).unwrap());
    let picture =
        Picture::lineup(&models.each_ref(), &shot, &LineupOptions::default().sort(LineupOrder::Height)).unwrap();
    assert!(picture.rgba() == lineup(&scratch, "--sort height").as_raw());
}
