//! Tests of Total Annihilation's game view.

use serde_json::json;

use crate::builders::ta::*;
use crate::builders::ta_rules::{self, root};
use crate::builders::ta_sample;
use crate::builders::ta_units::{deck, fbi};
use crate::support::{Scratch, painted_box};

/// Writes a unit with these FBI keys.
///
/// It is a red rectangle 8 wide and 6 deep, 12 above the ground, left and in front of the origin.
fn raised_deck(keys: &str) -> Scratch {
    let model = deck(root(), [2., 10.], 12., [-16., -10.], Face::coloured(RED));
    Scratch::with([ta_rules::game(), vec![("objects3d/a.3do".to_owned(), model.bytes()), fbi("a", keys)]].concat())
}

/// Returns the first and last column and row of the pixels with this alpha: 255 for the unit, or 128 for its shadow.
fn box_with_alpha(picture: &image::RgbaImage, alpha: u8) -> [u32; 4] {
    painted_box(&image::RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        [u8::from(picture[(x, y)][3] == alpha); 4].into()
    }))
}

#[test]
fn a_point_moves_up_by_half_its_height_and_shadows_fall_to_the_right() {
    // Facing south, it covers columns 2 to 9 and rows 10 - 6 to 15 - 6. The picture adds the origin and 2 all round.
    let scratch = raised_deck("BMcode=1;");
    let mobile = scratch.thumb("objects3d/a.3do --view game --report r.json");
    assert_eq!(
        (mobile.dimensions(), box_with_alpha(&mobile, 255), box_with_alpha(&mobile, 128)),
        ((19, 14), [4, 11, 6, 11], [12, 16, 6, 11])
    );
    assert_eq!(scratch.json("r.json")["jobs"][0]["stats"]["origin"], json!([2.0, 2.0]));
    assert_eq!(mobile[(4, 6)].0[..3], colour(RED));
    assert_eq!(scratch.thumb("objects3d/a.3do --view game --background 4080c0")[(16, 6)].0, [0x20, 0x40, 0x60, 255]);

    // A structure's shadow moves 5 + 12 / 4 to the right, and 12 / 4 up.
    let structure = raised_deck("BMcode=0;").thumb("objects3d/a.3do --view game");
    assert_eq!((box_with_alpha(&structure, 255), box_with_alpha(&structure, 128)), ([4, 11, 6, 11], [12, 19, 9, 14]));
    assert!(
        raised_deck("BMcode=1; CanHover=1;").thumb("objects3d/a.3do --view game").pixels().all(|pixel| pixel[3] != 128)
    );

    // Facing west, x becomes south: 6 wide and 8 deep.
    let west = scratch.thumb("objects3d/a.3do --view game --set ta.shadow=off --set ta.heading=16384");
    assert_eq!((west.dimensions(), painted_box(&west)), ((20, 12), [2, 7, 2, 9]));
    assert!(west == scratch.thumb("objects3d/a.3do --view game --set ta.shadow=off --yaw 90"));
}

#[test]
fn with_a_size_the_projection_and_the_shadows_stay() {
    for keys in ["BMcode=1;", "BMcode=0;"] {
        for heading in [32768, 16384] {
            let scratch = raised_deck(keys);
            let view = format!("objects3d/a.3do --view game --aa 1 --set ta.heading={heading}");
            let native = scratch.thumb(&view);
            let large = scratch.thumb(&format!("{view} --size 320 --ortho=16"));
            let measures = |picture| {
                let body = box_with_alpha(picture, 255).map(i64::from);
                let shadow = box_with_alpha(picture, 128).map(i64::from);
                [body[1] + 1 - body[0], body[3] + 1 - body[2], shadow[1] - body[1], shadow[3] - body[3]]
            };
            assert_eq!(measures(&large), measures(&native).map(|pixels| 10 * pixels), "{keys} {heading}");
        }
    }
}

#[test]
fn an_indexed_picture_has_the_games_indices() {
    let scratch = raised_deck("BMcode=1;");
    scratch.run("thumb objects3d/a.3do --view game --image-format png8 -o a.png").exits(0).says("origin at 2,2");
    let mut reader = png::Decoder::new(std::io::Cursor::new(scratch.read("a.png"))).read_info().unwrap();
    let mut indices = [0; 19 * 14];
    reader.next_frame(&mut indices).unwrap();
    assert_eq!([indices[0], indices[6 * 19 + 4]], [1, RED]);
    assert!(scratch.picture("a.png") == scratch.thumb("objects3d/a.3do --view game"));
    assert!(scratch.thumb("objects3d/a.3do --aa 1 --image-format png8") == scratch.thumb("objects3d/a.3do --aa 1"));
}

#[test]
fn the_fringe_is_only_on_request() {
    let scratch = raised_deck("BMcode=0; NoShadow=1;");
    let colours = |options: &str| {
        let picture = scratch.thumb(&format!("objects3d/a.3do --view game --unlit --set ta.heading=8000 {options}"));
        picture
            .pixels()
            .filter(|pixel| pixel[3] > 0)
            .map(|pixel| pixel.0)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert!(colours("") == 1 && colours("--set ta.fringe=on") > 1 && colours("--set ta.fringe=on --aa 1") == 1);
}

#[test]
fn each_frame_of_a_turntable_is_the_picture_of_its_heading_around_one_origin() {
    let scratch = Scratch::with(ta_sample::files());
    scratch
        .run("turntable objects3d --view game --clip walk --frames 4 --fps 4 --image-format frames --report all.json")
        .exits(0);
    let origin = |report: &str| {
        [0, 1].map(|axis| scratch.json(report)["jobs"][0]["stats"]["origin"][axis].as_f64().unwrap() as u32)
    };
    for (frame, name) in scratch.files("out").iter().enumerate() {
        let heading = [32768, 16384, 0, 49152][frame];
        let time = frame as f32 / 4.0;
        let alone = scratch.thumb(&format!(
            "objects3d --view game --clip walk --time {time} --set ta.heading={heading} --report one.json"
        ));
        let x = origin("all.json")[0] - origin("one.json")[0];
        let y = origin("all.json")[1] - origin("one.json")[1];
        let whole = scratch.picture(&format!("out/{name}"));
        assert!(image::imageops::crop_imm(&whole, x, y, alone.width(), alone.height()).to_image() == alone, "{name}");
    }
}

#[test]
fn a_pixel_of_the_games_picture_can_be_explained() {
    let scratch = raised_deck("BMcode=0;");
    let explained =
        scratch.run("explain objects3d/a.3do --view game --pixel 5,7 --json").exits(0).json()["pixel"].clone();
    let face = &explained["faces"][0];
    assert_eq!(
        [&face["fate"], &face["part"], &face["colour"]],
        [&json!("shown"), &json!("piece base"), &explained["colour"]]
    );
    assert!(face["rules"].as_array().unwrap().contains(&json!("ta.structure-shading")));
    scratch.run("thumb objects3d/a.3do --view game --set ta.shade=off -o flat.png").exits(0);
    scratch.run("explain objects3d/a.3do --view game --against flat.png").exits(1).says("48 px: piece base");
}

#[test]
fn a_model_too_large_for_the_games_picture_asks_for_a_size() {
    let scratch =
        Scratch::with([("a.3do", deck(root(), [-9000., 9000.], 0., [0., 9000.], Face::coloured(RED)).bytes())]);
    scratch.run("thumb a.3do --view game").exits(2).says("give a --size");
    scratch.run("thumb a.3do --view game --size 32").exits(0);
}
