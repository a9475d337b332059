//! Sprite sheets.

use std::collections::BTreeSet;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::builders::{png, wc3};
use crate::support::{DIE, Scratch, painted_box, with_samples};

/// Options for a front view at 10 pixels per unit, with the origin at 20,30.
const FACE_ON: &str = "--view front --size 40 --pixels-per-unit 10 --anchor 20,30 --aa 1";

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

/// Returns a frame's whole cell, without the colour that was bled into transparent pixels.
fn cut_out(page: &RgbaImage, frame: &Value) -> RgbaImage {
    let rect = &frame["frame"];
    let x = number(&rect["x"]);
    let y = number(&rect["y"]);
    let width = number(&rect["w"]);
    let height = number(&rect["h"]);
    let trimmed = &frame["spriteSourceSize"];
    let mut cell = RgbaImage::new(number(&frame["sourceSize"]["w"]), number(&frame["sourceSize"]["h"]));
    for (i, j) in (0..width * height).map(|i| (i % width, i / width)).filter(|&(i, j)| page[(x + i, y + j)][3] > 0) {
        cell[(number(&trimmed["x"]) + i, number(&trimmed["y"]) + j)] = page[(x + i, y + j)];
    }
    cell
}

/// Returns one frame from one pass of the sheet named `s`.
fn sprite(scratch: &Scratch, name: &str, pass: &str) -> RgbaImage {
    let atlas = scratch.json("s.json");
    cut_out(&scratch.picture(atlas["meta"]["passes"][pass].as_str().unwrap()), &atlas["frames"][name])
}

fn sheet(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("sheet {arguments} -o s.png")).exits(0);
    scratch.json("s.json")
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn the_colour_pass_may_be_spelt_without_the_u() {
    let scratch = with_samples();
    let atlas = |passes| sheet(&scratch, &format!("koi.x --size 16 --directions 1 --frames 1 --passes {passes}"));
    assert_eq!(atlas("Color,depth"), atlas("colour,depth"));
}

#[test]
fn every_frame_cut_from_the_atlas_is_that_frame_rendered_alone() {
    let scratch = with_samples();
    for (model, clip, scale) in [
        ("objects3d/stoker.3do", "walk", 1.),
        ("koi.x", "0", 4.),
        ("brazier.mdl", "stand", 0.25),
        ("halt.animated", "play", 5.),
    ] {
        let shared = format!("{model} --clip {clip} --pixels-per-unit {scale} --passes normal,shadow");
        let atlas = sheet(&scratch, &format!("{shared} --directions 3 --frames 3 --extrude 1"));
        let frames = atlas["frames"].as_object().unwrap();
        let pivots =
            BTreeSet::from_iter(frames.values().map(|frame| format!("{} {}", frame["anchor"], frame["sourceSize"])));
        assert_eq!((frames.len(), pivots.len()), (9, 1));

        let first = frames.values().next().unwrap();
        let width = first["sourceSize"]["w"].as_f64().unwrap();
        let height = first["sourceSize"]["h"].as_f64().unwrap();
        let x = first["anchor"]["x"].as_f64().unwrap() * width;
        let y = first["anchor"]["y"].as_f64().unwrap() * height;
        assert!((x - x.round()).abs() + (y - y.round()).abs() < 1e-9, "the pivot is on the corner of a pixel");
        let clips = scratch.run(&format!("info {model} --json")).json()["clips"].clone();
        let is_requested_clip =
            |entry: &&Value| clip == "0" || entry["name"].as_str().unwrap().eq_ignore_ascii_case(clip);
        let seconds = clips.as_array().unwrap().iter().find(is_requested_clip).unwrap()["seconds"].as_f64().unwrap();
        for (i, name) in frames.keys().enumerate() {
            let facing = i / 3 * 120;
            let time = seconds * (i % 3) as f64 / 3.;
            let cell = format!("--size {width}x{height} --anchor {x:.0},{y:.0} --layout frames");
            scratch.run(&format!("sheet {shared} {cell} --directions 1 --first-facing {facing} --frames 1 --time {time} -o {model}{i}/")).exits(0);
            let alone = scratch.files(&format!("{model}{i}"));
            for (pass, file) in ["normal", "colour", "shadow"].into_iter().zip(alone) {
                let mut alone = scratch.picture(&format!("{model}{i}/{file}"));
                for pixel in alone.pixels_mut().filter(|pixel| pixel[3] == 0) {
                    pixel.0 = [0; 4];
                }
                assert!(
                    alone.pixels().any(|pixel| pixel[3] > 0) && sprite(&scratch, name, pass) == alone,
                    "{name} {pass}"
                );
            }
        }
    }
}

#[test]
fn a_frame_is_the_thumbnail_of_the_same_camera() {
    let scratch = with_samples();
    sheet(&scratch, "koi.x --view front --directions 1 --frames 1 --size 64x32 --anchor 32,16 --pixels-per-unit 4");
    let name = keys(&scratch.json("s.json")["frames"])[0].to_owned();
    let thumb = scratch.thumb("koi.x --eye 0,0,-64 --target 0,0,0 --ortho=4 --size 64x32");
    assert!(sprite(&scratch, &name, "colour") == thumb);
}

#[test]
fn the_model_turns_in_the_given_direction_under_a_fixed_light() {
    let scratch = with_samples();
    let atlas = sheet(&scratch, &format!("die.b3d --directions 4 {FACE_ON}"));
    assert_eq!(keys(&atlas["animations"]), ["rest_s", "rest_w", "rest_n", "rest_e"]);
    let west = sprite(&scratch, "die/rest_w_000", "colour");
    let north = sprite(&scratch, "die/rest_n_000", "colour");
    let east = sprite(&scratch, "die/rest_e_000", "colour");
    assert_eq!([&west, &north, &east].map(painted_box), [[9, 24, 20, 29], [15, 24, 20, 29], [15, 30, 20, 29]]);
    assert_eq!([&west, &north, &east].map(|picture| picture[(17, 22)][1]), [232; 3]);

    let atlas = sheet(&scratch, "die.b3d --directions 3 --first-facing e --turn anticlockwise");
    assert_eq!(keys(&atlas["animations"]), ["rest_270", "rest_150", "rest_030"]);
    assert_eq!(keys(&sheet(&scratch, "die.b3d --directions 2 --view iso")["animations"]), ["rest_sw", "rest_ne"]);
}

#[test]
fn a_square_is_twice_as_wide_as_it_is_high_in_the_two_to_one_view() {
    let scratch = Scratch::with([("a.b3d", "[MeshBuilder]\nCube 1, 0.0001, 1".into())]);
    for (view, ratio) in [("2:1", 2.), ("iso", 3f64.sqrt())] {
        let frame = &sheet(&scratch, &format!("a.b3d --view {view} --directions 1 --size 400"))["frames"]["a/rest_sw_000"]
            ["frame"];
        assert!((frame["w"].as_f64().unwrap() / frame["h"].as_f64().unwrap() - ratio).abs() < 0.02, "{view}");
    }
}

#[test]
fn clips_are_chosen_by_name_or_pattern_and_keep_their_length() {
    let sequences = "Sequences 3 { Anim \"Stand\" { Interval { 0, 1000 }, } Anim \"Attack - 1\" { Interval { 2000, 2500 }, NonLooping, } \
                     Anim \"Attack - 2\" { Interval { 3000, 3250 }, NonLooping, } }";
    let geoset = "Geoset { Vertices 3 { { 0, 0, 0 }, { 0, 9, 0 }, { 0, 0, 9 }, } Faces 1 3 { Triangles { { 0, 1, 2 }, } } MaterialID 0, }";
    let material = "Textures 1 { Bitmap { Image \"\", ReplaceableId 1, } } Materials 1 { Material { Layer { static TextureID 0, Unshaded, } } }";
    let scratch = Scratch::with([(
        "a.mdl",
        format!("Version {{ FormatVersion 800, }} Model \"a\" {{ }} {sequences} {material} {geoset}").into(),
    )]);
    scratch
        .run("sheet a.mdl --clip stand,attack,dance --directions 1 --atlas json,aseprite,godot -o s.png")
        .exits(0)
        .says("no clip `dance`")
        .says("2 `Attack - 2`");
    let atlas = scratch.json("s.json");
    let lengths = ["stand_s", "attack_s"].map(|name| atlas["animations"][name].as_array().unwrap().len());
    assert_eq!((lengths, &atlas["meta"]["playback"]["attack_s"]["loop"]), ([10, 6], &json!(false)));
    let positions =
        BTreeSet::from_iter(atlas["frames"].as_object().unwrap().values().map(|frame| frame["frame"].to_string()));
    assert_eq!(positions.len(), 1, "identical frames are stored once");

    let aseprite = scratch.json("s.aseprite.json");
    assert_eq!(
        aseprite["meta"]["frameTags"][1],
        json!({ "name": "attack_s", "from": 10, "to": 15, "direction": "forward", "repeat": "1" })
    );
    assert_eq!(aseprite["frames"]["15"]["duration"], 100);
    assert!(
        String::from_utf8(scratch.read("s.tres"))
            .unwrap()
            .contains("\"loop\": false,\n\"name\": &\"attack_s\",\n\"speed\": 10.0")
    );

    let atlas = sheet(&scratch, "a.mdl --clip attack* --directions 1 --frames 3 --passes team --teams blue");
    assert_eq!(
        (keys(&atlas["animations"]), &atlas["meta"]["playback"]["attack-2_s"]["fps"]),
        (vec!["attack-1_s", "attack-2_s"], &json!(8.))
    );
    let pixel_in = |pass| sprite(&scratch, "a/attack-1_s_000", pass)[(30, 100)].0;
    let red = pixel_in("colour");
    let mask = pixel_in("team");
    let blue = pixel_in("team-blue");
    assert!(
        red[0] > 200 && red[2] < 50 && mask == [255; 4] && blue[2] > 200 && blue[0] < 50,
        "{red:?} {mask:?} {blue:?}"
    );
}

#[test]
fn godots_margins_put_the_pivot_at_the_centre() {
    let scratch = with_samples();
    sheet(&scratch, &format!("die.b3d --directions 1 {FACE_ON} --atlas json,godot"));
    // The cell grows to 40x60, and the cube of 10x10 stands on its middle.
    assert!(
        String::from_utf8(scratch.read("s.tres"))
            .unwrap()
            .contains("region = Rect2(2, 2, 10, 10)\nmargin = Rect2(15, 20, 30, 50)")
    );
}

#[test]
fn passes_follow_their_arithmetic() {
    let scratch = with_samples();
    let glow = "[MeshBuilder]\nVertex 0, 2, 2\nVertex 2, 2, 2\nVertex 2, 0, 2\nVertex 0, 0, 2\nFace 0, 1, 2, 3\nColor 0, 0, 0\nEmissiveColor 0, 100, 0\nBlendMode Additive";
    scratch.write("a.b3d", format!("{DIE}{glow}"));
    let atlas = sheet(&scratch, &format!("a.b3d --directions 1 {FACE_ON} --passes normal,depth,glow"));
    let colour = sprite(&scratch, "a/rest_s_000", "colour");
    let normal = sprite(&scratch, "a/rest_s_000", "normal");
    let depth = sprite(&scratch, "a/rest_s_000", "depth");
    let glow = sprite(&scratch, "a/rest_s_000", "glow");
    assert_eq!((painted_box(&colour), normal[(17, 22)].0), ([15, 24, 20, 29], [128, 128, 255, 255]));
    // The front is 5 pixels before the pivot, and the glow is behind the cube.
    let expected = 127.5 + 127.5 * 5. / atlas["meta"]["depthRange"].as_f64().unwrap();
    assert!((f64::from(depth[(17, 22)][0]) - expected).abs() <= 1.);
    assert_eq!([glow[(22, 22)].0, glow[(28, 22)].0], [[0; 4], [0, 255, 0, 100]]);

    let from_above = "die.b3d --directions 1 --view top --size 40 --pixels-per-unit 10 --anchor 20,20 --light=-1,1,0";
    sheet(&scratch, &format!("{from_above} --passes shadow"));
    let shadow = sprite(&scratch, "die/rest_s_000", "shadow");
    assert_eq!((painted_box(&shadow), shadow[(30, 20)].0), ([15, 34, 15, 30], [0, 0, 0, 128]));
    for (options, green) in [("", 218), ("--flip-green", 37)] {
        sheet(
            &scratch,
            &format!(
                "die.b3d --directions 1 --pitch 45 --size 40 --pixels-per-unit 10 --anchor 20,30 --passes normal {options}"
            ),
        );
        assert_eq!(sprite(&scratch, "die/rest_s_000", "normal")[(17, 22)].0, [128, green, 218, 255]);
    }
}

#[test]
fn edges_are_extruded_and_bled_and_pages_are_powers_of_two() {
    let scratch = with_samples();
    sheet(&scratch, &format!("die.b3d --directions 1 {FACE_ON} --padding 4 --extrude 1 --power-of-two"));
    let page = scratch.picture("s.png");
    assert_eq!(page.dimensions(), (32, 32));
    assert_eq!([1, 2, 4].map(|x| page[(x, 6)].0), [[0; 4], [232, 232, 232, 0], [232, 232, 232, 255]]);

    let atlas = sheet(&scratch, "koi.x --directions 2 --frames 3 --size 20x10 --layout grid");
    let last = atlas["frames"].as_object().unwrap().values().next_back().unwrap();
    assert_eq!(
        (scratch.picture("s.png").dimensions(), &last["frame"]),
        ((60, 20), &json!({ "x": 40, "y": 10, "w": 20, "h": 10 }))
    );
}

#[test]
fn pages_keep_animations_whole_and_too_many_are_refused_with_what_would_fit() {
    let scratch = with_samples();
    let request = "sheet koi.x --frames 6 --page-size 200 -o s.png";
    scratch.run(&format!("{request} --size 90")).exits(0);
    let others = scratch.json("s.json")["meta"]["related_multi_packs"].as_array().unwrap().clone();
    let pages = Vec::from_iter(
        ["s.json"].into_iter().chain(others.iter().map(|name| name.as_str().unwrap())).map(|name| scratch.json(name)),
    );
    assert!(pages.len() > 1 && pages[1]["meta"].get("related_multi_packs").is_none());
    assert_eq!(pages.iter().map(|page| keys(&page["animations"]).len()).sum::<usize>(), 8);
    for page in &pages {
        let names = page["animations"].as_object().unwrap().values().flat_map(|frames| frames.as_array().unwrap());
        assert!(names.map(|name| name.as_str().unwrap()).eq(keys(&page["frames"])));
    }
    assert_eq!(scratch.json("s.multiatlas.json")["textures"].as_array().unwrap().len(), pages.len());

    for scale in ["--size 900", "--pixels-per-unit 70"] {
        let run = scratch
            .run(&format!("{request} --max-pages 1 {scale} --report r.json"))
            .exits(2)
            .says("will not fit 1 page of 200");
        assert_eq!(scratch.json("r.json")["jobs"][0]["timing_ms"]["raster"], 0.);
        scratch.run(&format!("{request} --max-pages 1 {}", advice(&run.stderr)[0])).exits(0);
    }
}

#[test]
fn pixel_art_has_only_the_palettes_colours_at_their_indices() {
    let scratch = with_samples();
    scratch.write("p.gpl", "GIMP Palette\nName: 3\n#\n  0 0 0 black\n255 255 255\n200 200 200\n255 0 0\n");
    scratch.write("p.pal", "JASC-PAL\r\n0100\r\n4\r\n0 0 0\r\n255 255 255\r\n200 200 200\r\n255 0 0\r\n");
    scratch.write(
        "p.png",
        png(4, 1, |x, _| [[0, 0, 0, 255], [255; 4], [200, 200, 200, 255], [255, 0, 0, 255]][x as usize]),
    );
    for palette in ["p.gpl", "p.pal", "p.png"] {
        sheet(&scratch, &format!("die.b3d --directions 1 {FACE_ON} --palette {palette} --outline 101010 --dither"));
        let reader = png::Decoder::new(std::io::Cursor::new(scratch.read("s.png"))).read_info().unwrap();
        assert_eq!(
            reader.info().palette.as_deref().unwrap(),
            [0, 0, 0, 255, 255, 255, 200, 200, 200, 255, 0, 0, 0, 0, 0]
        );
        assert_eq!(reader.info().trns.as_deref().unwrap(), [255, 255, 255, 255, 0]);
        let cell = sprite(&scratch, "die/rest_s_000", "colour");
        assert_eq!(
            (painted_box(&cell), cell[(14, 25)].0, cell[(14, 19)].0),
            ([14, 25, 19, 30], [0, 0, 0, 255], [0; 4])
        );
        // 232 lies nine sixteenths of the way from 200 to 255.
        assert_eq!((0..16).filter(|i| cell[(15 + i % 4, 20 + i / 4)][0] == 255).count(), 9);
    }
    sheet(&scratch, "objects3d/stoker.3do --palette game");
    let game = scratch.read("palettes/palette.pal");
    let is_the_games = |pixel: &image::Rgba<u8>| {
        pixel[3] == 0 || pixel[3] == 255 && game.chunks(4).any(|entry| entry[..3] == pixel.0[..3])
    };
    assert!(scratch.picture("s.png").pixels().all(is_the_games));
    scratch.run("sheet koi.x --palette game").exits(2).says("has no palette");
}

#[test]
fn the_game_view_has_the_games_exact_pixels() {
    let scratch = with_samples();
    sheet(&scratch, "objects3d/stoker.3do --view game --directions 4 --clip none");
    let trimmed = |picture: RgbaImage| {
        let [left, right, top, bottom] = painted_box(&picture);
        image::imageops::crop_imm(&picture, left, top, right + 1 - left, bottom + 1 - top).to_image()
    };
    let thumb = scratch.thumb("objects3d/stoker.3do --view game --clip none --yaw 90");
    assert!(trimmed(sprite(&scratch, "stoker/rest_w_000", "colour")) == trimmed(thumb));
}

#[test]
fn a_plan_makes_one_set_from_mixed_formats_and_checks_it() {
    let scratch = with_samples();
    scratch.write("broken.x", "xof 0303zzzz0032");
    let plan = |inputs: &str| {
        let job = "name = 'army'\nkind = 'sheet'\ncombine = true\nclip = 'move'\ndirections = 1\nframes = 2\nview = 'front'\npivot = 'feet'\n\
                   pixels-per-unit = 20\npasses = ['shadow']";
        let models = "[[model]]\nmatch = 'die.b3d'\nheight = 1\nclips = { move = 'none' }\n\
                      [[model]]\nmatch = 'stoker.3do'\nheight = 3\nclips = { move = 'idle' }";
        scratch.write("polykiln.toml", format!("[[job]]\n{job}\ninputs = [{inputs}]\n{models}"));
    };
    plan("'die.b3d', 'objects3d'");
    scratch.run("run --strict").exits(0);
    let atlas = scratch.json("out/army/army.sheet.json");
    let page = scratch.picture("out/army/army.sheet.png");
    assert_eq!(keys(&atlas["animations"]), ["die/move_s", "stoker/move_s"]);
    let die = painted_box(&cut_out(&page, &atlas["frames"]["die/move_s_000"]));
    let stoker = painted_box(&cut_out(&page, &atlas["frames"]["stoker/move_s_000"]));
    assert_eq!([die[3] + 1 - die[2], stoker[3] + 1 - stoker[2], stoker[3]], [20, 60, die[3]]);

    scratch.run("accept").exits(0).says("added 3 goldens");
    scratch.run("check").exits(0);
    scratch.run("check --team red").exits(1).says("changed: army/army.sheet.png");
    plan("'broken.x', 'die.b3d', 'objects3d'");
    scratch.run("run -o other").exits(2).says("broken.x");
    assert_eq!(scratch.read("other/army/army.sheet.png"), scratch.read("golden/army/army.sheet.png"));
}

#[test]
fn what_a_sheet_cannot_do_is_refused() {
    let scratch = with_samples();
    let cases = [
        ("--fov 30", "perspective"),
        ("-o a.json", ".png"),
        ("--anchor 500,500", "outside the cell"),
        ("--eye 1,2,3", "exact camera"),
        ("--passes shine", "shadow"),
        ("-o -", "needs files"),
        ("die.b3d -o a.png", "--combine"),
    ];
    for (options, expected) in cases {
        scratch.run(&format!("sheet koi.x {options}")).exits(2).says(expected);
    }
}

#[test]
fn a_contact_sheet_has_every_picture_under_a_label() {
    let scratch =
        Scratch::with([("in/a.b3d", DIE.into()), ("in/b.x", "xof 0303zzzz0032".into()), ("in/c.b3d", DIE.into())]);
    scratch.run("thumb in --size 128 --background 204060 --contact-sheet all.png").exits(2);
    let all = scratch.picture("all.png");
    let part = |x, y, height| image::imageops::crop_imm(&all, x, y, 128, height).to_image();
    assert!(
        part(8, 8, 128) == scratch.picture("out/a.b3d.png") && part(8, 176, 128) == scratch.picture("out/c.b3d.png")
    );
    let has_red_ink = |x| part(x, 136, 16).pixels().any(|pixel| pixel[0] > 200 && pixel[1] < 130);
    assert!(!has_red_ink(8) && has_red_ink(144) && part(8, 136, 16) != part(8, 304, 16));
}

#[test]
fn a_pivot_on_the_edge_cuts_the_model_and_does_not_shrink_it() {
    let scratch = with_samples();
    scratch.run("sheet objects3d --anchor 64,128 --frames 1 -o s.png").exits(0).says("cut off");
    assert!(painted_box(&sprite(&scratch, "stoker/idle_s_000", "colour"))[2] < 40);
}

#[test]
fn an_outline_is_drawn_on_a_solid_background_too() {
    let scratch = with_samples();
    sheet(&scratch, &format!("die.b3d --directions 1 {FACE_ON} --outline 00ff00 --background ff00ff"));
    let cell = sprite(&scratch, "die/rest_s_000", "colour");
    assert_eq!([cell[(13, 25)].0, cell[(14, 25)].0], [[255, 0, 255, 255], [0, 255, 0, 255]]);
}

#[test]
fn idle_is_any_models_default_clip_and_a_dwarfed_model_is_named() {
    let scratch = Scratch::with([("small.b3d", "[MeshBuilder]\nCube 0.1".into())]);
    scratch.copy_in(&crate::support::repository().join("golden/samples/wc3"));
    let options = "--clip idle --frames 1 --directions 1 --strict";
    scratch.run(&format!("sheet brazier.mdl {options}")).exits(0);
    scratch.run(&format!("sheet . --combine {options}")).exits(1).says("small.b3d: at the scale that the models share");
}

/// Returns the arguments of each suggestion in an error message.
fn advice(refusal: &str) -> Vec<&str> {
    refusal.split_once("; ").unwrap().1.split_once(" would fit").unwrap().0.split(" or ").collect()
}

#[test]
fn advice_fits_though_frames_within_the_same_bounds_differ() {
    let scratch = with_samples();
    for request in [
        "halt.animated",
        "brazier.mdl",
        "halt.animated --no-trim --extrude 1",
        "objects3d --clip walk --outline 000000",
    ] {
        let request = format!("sheet {request} --frames 6 --directions 4 --max-pages 1 -o s.png");
        let run = scratch.run(&format!("{request} --size 128 --page-size 256 --report r.json")).exits(2);
        assert_eq!(scratch.json("r.json")["jobs"][0]["timing_ms"]["raster"], 0., "{request}");
        let [smaller, larger] = advice(&run.stderr)[..] else { panic!("{}", run.stderr) };
        scratch.run(&format!("{request} {smaller} --page-size 256")).exits(0);
        scratch.run(&format!("{request} --size 128 {larger}")).exits(0);
    }
}

#[test]
fn advice_keeps_within_the_limit_of_pixels() {
    let scratch = with_samples();
    let request = "sheet die.b3d --directions 64 --passes shadow,normal,depth --layout grid --size 2000 -o s.png";
    let run = scratch.run(request).exits(2).says("pixels in all the frames and passes of one sheet is over the limit");
    // The limit is 64 cells of 1024 pixels in four passes, but eight pages hold only 64 rows of 512.
    assert_eq!(advice(&run.stderr), ["--size 512"]);
}

#[test]
fn a_game_view_is_advised_a_scale_since_a_size_would_crop_it() {
    let scratch = with_samples();
    let request = "sheet objects3d --view game --page-size 64 --max-pages 1 -o s.png";
    let run = scratch.run(request).exits(2).says("; --pixels-per-unit 0.");
    scratch.run(&format!("{request} {} --strict", advice(&run.stderr)[0])).exits(0);
}

#[test]
fn a_combined_sheet_names_its_models_and_blames_none_for_its_size() {
    let scratch = with_samples();
    let request = "sheet die.b3d koi.x --combine --frames 1 -o s.png";
    scratch
        .run(&format!("{request} --clip nap --report r.json"))
        .exits(0)
        .says("warning: die.b3d: ")
        .says("warning: koi.x: ");
    assert_eq!(scratch.json("r.json")["jobs"][0]["combined"], json!(["die.b3d", "koi.x"]));
    scratch.run(&format!("{request} --page-size 16")).exits(2).says("error: s.png: 16 frames");
}

#[test]
fn leftovers_of_an_earlier_sheet_are_reported_and_kept() {
    let scratch = with_samples();
    for name in ["s.icon.png", "s-hero.png", "sun.json"] {
        scratch.write(name, "mine");
    }
    let first = scratch
        .run("sheet die.b3d --size 64 --page-size 100 --passes shadow --atlas json,godot -o s.png --report r.json");
    assert!(!first.exits(0).stderr.contains("earlier"));
    let left = scratch.json("r.json")["jobs"][0]["outputs"].as_array().unwrap().len() - 2;
    scratch.run("sheet die.b3d -o s.png --strict").exits(0).says(&format!("left {left} files of an earlier sheet"));
    assert!(scratch.path("s.multiatlas.json").exists());

    scratch.run("sheet koi.x --layout frames --frames 3 --directions 2").exits(0);
    scratch.run("sheet koi.x --layout frames --frames 2 --directions 1").exits(0).says("left 3 files");
}

#[test]
fn checking_deletes_no_frames_of_a_longer_run() {
    let scratch = with_samples();
    let plan = |frames: usize| {
        let job =
            |name, kind| format!("[[job]]\nname = '{name}'\n{kind}\ninputs = ['koi.x']\nsize = 8\nframes = {frames}\n");
        let jobs = job("a", "kind = 'sheet'\nlayout = 'frames'\ndirections = 1")
            + &job("b", "kind = 'turntable'\nimage-format = 'frames'");
        scratch.write("polykiln.toml", jobs);
    };
    let counts = || {
        ["out/a/koi.x.sheet", "out/b/koi.x.turntable"].map(|folder| scratch.path(folder).read_dir().unwrap().count())
    };
    plan(3);
    scratch.run("run").exits(0);
    plan(2);
    scratch.run("check").exits(1);
    assert_eq!(counts(), [3, 3]);
    scratch.run("run").exits(0);
    assert_eq!(counts(), [2, 2]);
}

#[test]
fn sparks_that_outlive_a_figure_do_not_shrink_it() {
    let fades = "GeosetAnim { Alpha 2 { DontInterp, 1000: 1, 1400: 0, } GeosetId 0, }";
    let far = "static EmissionRate 30, Translation 2 { DontInterp, 1000: { 0, 0, 0 }, 1400: { 0, 0, 2000 }, }";
    let corner = |[y, z]: [f32; 2]| wc3::Vertex { position: [0., y, z], normal: [1., 0., 0.], uv: [0.; 2] };
    let figure = wc3::geoset(&[[0., 0.], [100., 0.], [0., 100.]].map(corner), &[0, 1, 2].repeat(300), 0, 0);
    let blocks = [&*figure, fades, &wc3::bone(0, ""), &wc3::emitter(1, wc3::FADE, far)];
    let scratch = Scratch::with(wc3::textures());
    for mode in ["None", "Additive"] {
        scratch.write("a.mdl", wc3::model(&[wc3::layer(mode, wc3::LETTER, "")], &blocks));
        let atlas = sheet(&scratch, "a.mdl --view front --directions 1 --size 103");
        // The figure's 100 units and 40 more for effects, on one side or both, have 100 pixels.
        let scale = atlas["meta"]["pixelsPerUnit"].as_f64().unwrap();
        assert!((100. / 180. ..=100. / 139.9).contains(&scale), "{mode}: {scale}");
    }
}

#[test]
fn an_outline_in_the_margin_is_not_reported_as_cropping() {
    let scratch = with_samples();
    sheet(&scratch, "die.b3d --directions 1 --view front --pixels-per-unit 10 --outline 00ff00 --strict");
    let cell = sprite(&scratch, "die/rest_s_000", "colour");
    assert_eq!((cell.dimensions(), cell[(0, 5)].0), ((12, 12), [0, 255, 0, 255]));
}
