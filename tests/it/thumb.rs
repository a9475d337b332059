//! Tests of `thumb`, `info` and `rules`.

use crate::builders::ta::{BLUE, Face, Piece, RED, colour};
use crate::builders::{self, ta_sample};
use crate::support::{Scratch, finish, painted_box};

fn tile() -> Vec<u8> {
    Piece::new("base", [0.0; 3]).tile(0., 0., Face::coloured(RED)).bytes()
}

fn game_with(models: &[(&str, Vec<u8>)]) -> Scratch {
    let scratch = Scratch::with([("game/palettes/palette.pal", builders::ta::palette())]);
    for (name, bytes) in models {
        scratch.write(format!("game/objects3d/{name}"), bytes);
    }
    scratch
}

#[test]
fn the_default_picture_fills_the_frame_with_smooth_edges_on_a_clear_background() {
    let scratch = Scratch::new();
    scratch.run("thumb SAMPLE").exits(0).says("wrote out");
    let picture = scratch.picture("out/stoker.3do.png");
    assert_eq!(picture.dimensions(), (256, 256));
    let [left, right, top, bottom] = painted_box(&picture);
    assert!(
        bottom - top > 230 && top > 0 && bottom < 255 && left.abs_diff(255 - right) < 16,
        "{:?}",
        [left, right, top, bottom]
    );
    assert!(picture.pixels().any(|pixel| pixel[3] == 128));
}

#[test]
fn an_edge_has_the_faces_own_colour_and_so_no_halo() {
    let picture = game_with(&[("a.3do", tile())]).thumb("game --unlit --aa 16");
    assert!(picture.pixels().any(|pixel| (1..255).contains(&pixel[3])));
    assert!(picture.pixels().all(|pixel| pixel.0 == [0; 4] || pixel.0[..3] == colour(RED)));
}

#[test]
fn a_folder_is_mirrored_and_a_bad_file_fails_alone() {
    let empty = Piece::new("base", [0.0; 3]).tile(0., 0., Face::default()).selected().bytes();
    let models = [
        ("a.3do", tile()),
        ("sub/renamed.bin", tile()),
        ("cut.3do", tile()[..70].to_vec()),
        ("none.3do", empty),
        ("notes.txt", vec![b'x'; 99]),
    ];
    let scratch = game_with(&models);
    let run = scratch.run("thumb game -o out --report r.json").exits(2).says("wrote 2 pictures");
    let error = run.stderr.lines().find(|line| line.starts_with("error")).unwrap();
    assert!(error.contains("cut.3do: byte 57: piece `base`: vertices: 4 records of 12 bytes do not fit"), "{error}");
    assert_eq!(scratch.files("out"), ["objects3d/a.3do.png", "objects3d/sub/renamed.bin.png"]);

    let report = scratch.json("r.json");
    let jobs = report["jobs"].as_array().unwrap();
    assert_eq!(report["version"], 1);
    assert_eq!(
        jobs.iter().map(|job| job["status"].as_str().unwrap()).collect::<Vec<_>>(),
        ["ok", "error", "empty", "ok"]
    );
    assert!(scratch.path(jobs[0]["outputs"][0].as_str().unwrap()).is_file());
    assert_eq!(jobs[0]["stats"]["triangles"], 2);
    assert!(["load", "pose", "raster", "encode"].iter().all(|stage| jobs[0]["timing_ms"][stage].is_number()));
    assert_eq!(jobs[2]["warnings"][0]["kind"], "empty");
}

#[test]
fn globs_lists_and_excludes_choose_the_inputs() {
    let scratch = game_with(&[("a.3do", tile()), ("B.3DO", tile()), ("a_dead.3do", tile()), ("old/c.3do", tile())]);
    scratch.run("thumb game/objects3d/*.3do --exclude *_dead.3do -o glob").exits(0);
    assert_eq!(scratch.files("glob"), ["B.3DO.png", "a.3do.png"]);
    scratch.run("thumb game --exclude old/ --exclude a* -o pruned").exits(0);
    assert_eq!(scratch.files("pruned"), ["objects3d/B.3DO.png"]);
    scratch.write("list.txt", "\u{feff}game/objects3d/a.3do\r\n\r\ngame/objects3d/old/c.3do\r\n./game/objects3d/a.3do");
    scratch.run("thumb --files-from list.txt -o listed").exits(0);
    assert_eq!(scratch.files("listed"), ["a.3do.png", "old/c.3do.png"]);
    scratch.run("thumb game/*.mdx").exits(2).says("no model matches");
    scratch.run("thumb game/palettes").exits(2).says("no model was found");
    scratch.run("thumb game/palettes/palette.pal").exits(2).says("not a model");
    scratch.run("thumb nowhere.3do").exits(2).says("nowhere.3do: cannot read");
}

#[test]
fn the_output_folder_is_never_searched() {
    let scratch = game_with(&[("a.3do", tile()), ("out/stray.3do", tile())]);
    scratch.run("thumb game -o game/objects3d/out").exits(0);
    assert_eq!(scratch.files("game/objects3d/out"), ["objects3d/a.3do.png", "stray.3do"]);
}

#[test]
fn the_type_of_a_picture_follows_its_name() {
    let scratch = game_with(&[("a.3do", tile()), ("b.3do", tile())]);
    for (name, signature) in [("a.png", &b"\x89PNG"[..]), ("a.webp", b"RIFF"), ("a.JPG", b"\xff\xd8")] {
        scratch.run(&format!("thumb SAMPLE -o {name}")).exits(0);
        assert!(scratch.read(name).starts_with(signature), "{name}");
    }
    assert_eq!(scratch.picture("a.webp"), scratch.picture("a.png"));
    scratch.run("thumb game --image-format webp").exits(0);
    assert_eq!(scratch.files("out"), ["objects3d/a.3do.webp", "objects3d/b.3do.webp"]);
    scratch.run("thumb SAMPLE -o a.tiff").exits(2).says("png, png8, webp, jpg");
    scratch.run("thumb SAMPLE -o a.png --image-format webp").exits(2).says("does not go with");
    scratch.run("thumb SAMPLE --report game/objects3d/b.3do").exits(2).says("is no report that polykiln made");
    scratch.run("thumb game -o one.png").exits(2).says("must be a folder");
    scratch
        .run("thumb game/objects3d/a.3do -o game/objects3d/a.3do --image-format png")
        .exits(2)
        .says("this run reads");
    // A file manager makes an empty file for the thumbnail that it asks for.
    scratch.write("a.tmp", "");
    scratch.run("thumb SAMPLE -o a.tmp").exits(0);
    assert!(scratch.read("a.tmp").starts_with(b"\x89PNG"));
}

#[test]
fn strict_fails_on_a_warning_that_is_not_allowed() {
    let scratch = game_with(&[("a.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::textured("gone")).bytes())]);
    scratch.run("thumb game").exits(0).says("1 missing texture (gone)").says("--assets");
    scratch.run("thumb game --strict --quiet").exits(1).says("[missing-texture]");
    assert_eq!(scratch.run("thumb game --strict --allow missing-texture --quiet").exits(0).stderr, "");
}

#[test]
fn a_mistyped_option_gets_the_nearest_one() {
    let scratch = Scratch::new();
    for (arguments, expected) in [
        ("--set ta.profil=ta", "did you mean `ta.profile`"),
        ("--set ta.profile=sprng", "did you mean `spring`"),
        ("--disable-rule ta.front-face", "did you mean `ta.front-faces`"),
        ("--size 0", "at least one pixel"),
        ("--size 99999", "limit of 16384"),
        ("--aa 2", "1, 4, 16"),
        ("--zoom NaN", "expected a number"),
        ("--eye 1,2,3 --target 1,2,3", "same point"),
        ("--near 5 --far 2", "less than"),
        ("--assets nowhere", "cannot search nowhere"),
    ] {
        scratch.run(&format!("thumb SAMPLE {arguments}")).exits(2).says(expected);
    }
}

#[test]
fn an_exact_camera_works_in_the_files_own_left_handed_coordinates() {
    let scratch = game_with(&[("a.3do", tile())]);
    // The tile spans 0..16 in x and y. Seen from -z, +x is to the right.
    let ortho = scratch.thumb("game --eye 0,0,-10 --target 0,0,0 --ortho=32 --size 64");
    assert_eq!(painted_box(&ortho), [32, 47, 16, 31]);
    // With 90 degrees, half the height at distance 32 is 32.
    let perspective = scratch.thumb("game --eye 0,0,-32 --target 0,0,0 --fov 90 --size 128x64 --up 0,-1,0");
    assert_eq!(painted_box(&perspective), [48, 63, 32, 47]);
    for planes in ["--near 33", "--far 31"] {
        scratch
            .run(&format!("thumb game --eye 0,0,-32 --target 0,0,0 {planes} --strict"))
            .exits(1)
            .says("nothing of the model shows");
    }
}

#[test]
fn named_views_show_the_side_that_they_name() {
    let sides = [
        ("front", [[-1., 1., -1.], [1., 1., -1.], [1., -1., -1.], [-1., -1., -1.]]),
        ("left", [[1., 1., -1.], [1., 1., 1.], [1., -1., 1.], [1., -1., -1.]]),
        ("back", [[1., 1., 1.], [-1., 1., 1.], [-1., -1., 1.], [1., -1., 1.]]),
        ("right", [[-1., 1., 1.], [-1., 1., -1.], [-1., -1., -1.], [-1., -1., 1.]]),
        ("top", [[-1., 1., 1.], [1., 1., 1.], [1., 1., -1.], [-1., 1., -1.]]),
    ];
    let index = |side: usize| BLUE + 16 * side as u8;
    let cube =
        (0..5).fold(Piece::new("cube", [0.0; 3]), |cube, side| cube.face(&sides[side].1, Face::coloured(index(side))));
    let scratch = game_with(&[("a.3do", cube.bytes())]);
    let middle =
        |options: &str| scratch.thumb(&format!("game --unlit --size 32 {options}")).get_pixel(16, 16).0[..3].to_vec();
    for (side, (name, _)) in sides.iter().enumerate() {
        assert_eq!(middle(&format!("--view {name}")), colour(index(side)), "{name}");
    }
    assert_eq!(middle("--yaw -90 --pitch 0"), colour(index(3)));
    assert_eq!(middle("--view top --model-up -z"), colour(index(0)));
    assert_eq!(middle("--view front --model-front +x"), colour(index(1)));
}

#[test]
fn light_is_ambient_plus_lambert() {
    let picture =
        game_with(&[("a.3do", tile())]).thumb("game --view front --light 0,4,-3 --ambient 333333 --diffuse ff00ff");
    // N.L is 0.6 and the ambient term 0.2, on (255, 64, 48).
    assert_eq!(picture.get_pixel(128, 128).0, [204, 13, 38, 255]);
}

#[test]
fn a_back_facing_or_mostly_hidden_model_still_fills_the_frame() {
    let away = [[0., 0.], [90., 0.], [90., 90.], [0., 90.]];
    let backwards = Piece::new("base", [0.0; 3]).flat(&away, Face::coloured(RED));
    let scratch = game_with(&[
        ("away.3do", backwards.bytes()),
        ("small.3do", backwards.tile(0., 0., Face::coloured(BLUE)).bytes()),
    ]);
    for model in ["away", "small"] {
        let [_, _, top, bottom] = painted_box(&scratch.thumb(&format!("game/objects3d/{model}.3do")));
        assert!(bottom - top > 220, "{model}");
    }
}

#[test]
fn assets_supply_what_the_root_lacks() {
    let scratch = Scratch::with(builders::under("base", ta_sample::files()));
    scratch.write("far/away/stoker.3do", scratch.read("base/objects3d/stoker.3do"));
    let expected = scratch.run("thumb SAMPLE -o -").stdout;
    for options in ["--assets base", "--root base"] {
        assert_eq!(scratch.run(&format!("thumb far -o - --strict {options}")).exits(0).stdout, expected);
    }
    assert_eq!(finish(scratch.command("thumb far -o -").env("POLYKILN_ASSETS", "base")).stdout, expected);
    assert_ne!(scratch.run("thumb far -o -").exits(0).stdout, expected);
}

#[test]
fn info_lists_contents_and_missing_files() {
    let turret = Piece::new("tur\x1bret", [1., 2., 3.])
        .flat(&[[0., 0.], [0., 9.], [4., 30.], [8., 9.], [8., 0.]], Face::textured("gone"));
    let scratch =
        game_with(&[("a.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::coloured(RED)).child(turret).bytes())]);
    let info = scratch.run("info game/objects3d/a.3do --json").exits(0).json();
    assert_eq!((&info["format"], &info["root"], &info["triangles"]), (&"3do".into(), &"game".into(), &5.into()));
    assert_eq!(info["bounds"], serde_json::json!({"min": [0.0, 0.0, 0.0], "max": [16.0, 32.0, 3.0]}));
    assert_eq!(info["parts"][1]["parent"], 0);
    assert_eq!((&info["textures"][0]["name"], &info["textures"][0]["found"]), (&"gone".into(), &false.into()));
    let text = scratch.run("info game/objects3d/a.3do").exits(0).says("MISSING").text();
    assert!(!text.contains('\x1b'));
}

#[test]
fn rules_are_listed_with_distinct_ids() {
    let rules = Scratch::new().run("rules --json").exits(0).json();
    let ids: std::collections::BTreeSet<_> =
        rules.as_array().unwrap().iter().map(|rule| rule["id"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), rules.as_array().unwrap().len());
    assert!(ids.contains("ta.missing-texture-fill"));
    Scratch::new().run("rules").exits(0).says("ta.whole-quad (from documents only)");
}

#[test]
fn a_mistaken_output_path_overwrites_no_user_file() {
    let files = [("a.json", "{\"hp\": 100}"), ("a.html", "<!doctype html>mine"), ("in/a.b3d", "[MeshBuilder]\nCube 1")];
    let scratch = Scratch::with(files.map(|(name, text)| (name, text.into())));
    for slip in ["thumb --report a.json", "thumb --html a.html", "sheet -o a.png"] {
        scratch.run(&format!("{slip} in --size 8")).exits(2).says("it was not replaced");
        for _ in 0..2 {
            scratch.run(&format!("{} IN/*.b3d --size 8", slip.replace("a.", "b."))).exits(0);
        }
        std::fs::remove_file(scratch.path("b.json")).ok();
    }
    assert!(files.iter().all(|(name, text)| scratch.read(name) == text.as_bytes()));
    scratch.run("turntable in -o a.mp4").exits(2).says("no video");
    scratch.run("thumb in -o - --report -").exits(2).says("-o cannot be -");
}
