//! 3DO: colours that follow from the format's description, and damaged files.

use std::sync::Arc;

use polykiln::internals::shot::Renderer;

use crate::builders::ta::*;
use crate::builders::{ta_rules, ta_sample};
use crate::support::RenderStill;
use crate::support::{FACE_ON, Scratch};

/// Returns the colour at each `(x, y)` of the plane that the rule models lie in.
fn colours_at<const N: usize>(scratch: &Scratch, arguments: &str, points: [(u32, u32); N]) -> [Option<[u8; 3]>; N] {
    let picture = scratch.thumb(&format!("objects3d/{arguments} {FACE_ON}"));
    points.map(|(x, y)| Some(picture.get_pixel(x, 39 - y).0).filter(|pixel| pixel[3] > 0).map(|[r, g, b, _]| [r, g, b]))
}

#[test]
fn faces_get_the_colours_that_the_game_gives_them() {
    let scratch = Scratch::with(ta_rules::game());
    let green = GREEN + 7;
    let some = |index| Some(colour(index));
    // Just inside the top left and bottom right corners of the tiles at (0, 0), (18, 0), (0, 18) and (18, 18).
    let points = [(1, 14), (32, 1), (14, 19), (32, 19)];
    for (model, expected) in [
        ("selection-hidden", [some(RED), None, None, some(BLUE)]),
        ("junk-bits", [some(RED), some(BLUE), None, None]),
        ("colour-over-texture", [some(RED), some(BLUE), None, None]),
        ("blank-face-hidden", [some(RED), None, None, some(BLUE)]),
        ("front-faces", [some(RED), None, None, some(BLUE)]),
        ("root-siblings", [some(RED), some(BLUE), some(RED), None]),
        ("case-blind-names", [some(RED), some(green), None, None]),
    ] {
        assert_eq!(colours_at(&scratch, &format!("{model}.3do"), points), expected, "{model}");
    }
    let inside_polygons = [(31, 12), (8, 26)];
    assert_eq!(colours_at(&scratch, "missing-texture-fill.3do", inside_polygons), [some(0xD1); 2]);
    assert_eq!(colours_at(&scratch, "quads-only.3do", inside_polygons), [None; 2]);
    assert_eq!(
        colours_at(&scratch, "outline-fill.3do", [(5, 20), (16, 20), (12, 22), (27, 20)]),
        [some(BLUE), None, None, some(BLUE)]
    );
    assert_eq!(colours_at(&scratch, "opaque-textures.3do", [(8, 8)]), [some(TRANSPARENT_INDEX)]);
    assert_eq!(colours_at(&scratch, "draw-order.3do", [(14, 14), (20, 20)]), [some(green), some(RED)]);
    // Only logos.gaf holds team textures. A free colour takes the nearest team's frame.
    for team in ["3", "green", "10c010"] {
        assert_eq!(
            colours_at(&scratch, &format!("team-colour.3do --team {team}"), [(8, 8), (26, 8)]),
            [some(GREEN), some(BLUE)]
        );
    }
}

#[test]
fn spring_draws_what_the_game_leaves_out_and_paints_magenta() {
    let scratch = Scratch::with(ta_rules::spring());
    let points = [(1, 14), (33, 2), (8, 26), (26, 26)];
    assert_eq!(
        colours_at(&scratch, "spring-faces.3do", points),
        [RED, GREEN + 7, RED, BLUE].map(|index| Some(colour(index)))
    );
    assert_eq!(
        colours_at(&scratch, "spring-faces.3do --set ta.profile=ta", points),
        [Some(colour(0)), None, None, None]
    );
    // The magenta at x = 5 has red 100, so the team's colour is scaled by 150 / 255.
    let painted = colours_at(&scratch, "spring-textures.3do --team ff6600", [(5, 8), (26, 8)]);
    assert_eq!(painted, [Some([150, 60, 0]), Some([255; 3])]);
}

#[test]
fn the_palette_is_the_chosen_one_then_the_games_then_a_build_pictures_then_a_stand_in() {
    let scratch =
        Scratch::with([("objects3d/a.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::textured("gone")).bytes())]);
    let pcx = |grey: u8| [&[0x0A, 5, 1, 8][..], &[0; 61], &[1], &[0; 62], &[12], &[grey; 768]].concat();
    let shown = |options: &str| colours_at(&scratch, &format!("a.3do {options}"), [(8, 8)])[0].unwrap();
    assert_eq!(shown(""), [255, 191, 0]);
    scratch.run("thumb objects3d").says("[missing-palette]");
    for (name, grey) in [("a", 7), ("b", 10), ("c", 10)] {
        scratch.write(format!("UnitPicM/{name}.PCX"), pcx(grey));
    }
    assert_eq!(shown(""), [10; 3]);
    scratch.write("Palettes/palette.pcx", pcx(20));
    assert_eq!(shown(""), [20; 3]);
    scratch.write("Palettes/PALETTE.PAL", [30; 1024]);
    assert_eq!(shown(""), [30; 3]);
    scratch.write("chosen.pal", [40; 1024]);
    assert_eq!(shown("--set ta.palette=chosen.pal"), [40; 3]);
    scratch.run("thumb objects3d --set ta.palette=objects3d/a.3do").exits(2).says("not a palette");
}

#[test]
fn a_model_with_no_texture_at_all_still_shows_its_shape() {
    let model = ta_sample::files().into_iter().filter(|(name, _)| name.ends_with("3do"));
    let picture = Scratch::with(model).thumb("objects3d --aa 1");
    let reds: Vec<u8> = picture.pixels().filter(|pixel| pixel[3] > 0 && pixel[2] == 0).map(|pixel| pixel[0]).collect();
    for shade in [130..170, 170..220, 220..256] {
        assert!(reds.iter().filter(|&&red| shade.contains(&u16::from(red))).count() > reds.len() / 10, "{shade:?}");
    }
}

#[test]
fn logos_are_searched_last_and_a_damaged_gaf_is_skipped() {
    let scratch =
        Scratch::with([("objects3d/a.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::textured("x")).bytes())]);
    let file = |index| gaf(&[("X", vec![Sprite::new(2, |_, _| index)])]);
    scratch.write("palettes/palette.pal", palette());
    scratch.write("textures/a.gaf", &file(RED)[..20]);
    scratch.write("textures/LOGOS.GAF", file(GREEN));
    scratch.write("textures/z.gaf", file(BLUE));
    assert_eq!(colours_at(&scratch, "a.3do", [(8, 8)]), [Some(colour(BLUE))]);
    scratch.run("thumb objects3d").exits(0).says("a.gaf: byte").says("[unreadable-asset]");
}

#[test]
fn faults_that_real_files_have_give_a_warning_and_the_model_is_drawn() {
    let valid = || Piece::new("base", [0.0; 3]).tile(0., 0., Face::coloured(RED));
    let mut looping = valid().child(valid()).bytes();
    let child = u32::from_le_bytes(looping[0x30..0x34].try_into().unwrap());
    looping[child as usize + 0x2C..][..4].copy_from_slice(&child.to_le_bytes());
    let bad_index = valid().face(&[], Face { indices: vec![0, 1, 99], ..Face::coloured(BLUE) });
    for (bytes, expected) in [
        (looping, "form a loop"),
        (Piece { selection: Some(1), ..valid() }.bytes(), "selection index names no primitive"),
        (bad_index.bytes(), "names a vertex that its piece lacks"),
    ] {
        let scratch = Scratch::with([("objects3d/a.3do", bytes), ("palettes/palette.pal", palette())]);
        scratch.run("thumb objects3d").exits(0).says(expected).says("byte ");
        assert_eq!(colours_at(&scratch, "a.3do", [(8, 8)]), [Some(colour(RED))]);
    }
}

#[test]
fn every_truncation_and_extreme_word_ends_in_a_picture_or_a_named_error() {
    let scratch = Scratch::with(ta_rules::game());
    let mut shot = polykiln::internals::shot::Shot::default();
    shot.set("size", "16").unwrap();
    let model = scratch.path("objects3d/quads-only.3do");
    let mut drawn = 0;
    let mut rejected = 0;
    // The GAF's index follows its pixels, and only its first entry is used.
    for (name, length) in [("objects3d/quads-only.3do", usize::MAX), ("textures/tiles.gaf", 400)] {
        let valid = scratch.read(name);
        let length = length.min(valid.len() - 3);
        let patched = |at: usize, word: u32| [&valid[..at], &word.to_le_bytes(), &valid[at + 4..]].concat();
        let variants = (0..length)
            .flat_map(|at| [valid[..at].to_vec(), patched(at, 0), patched(at, 0x7fff_ffff), patched(at, u32::MAX)]);
        for bytes in variants {
            scratch.write(name, bytes);
            match Renderer::open(&model, &shot, &Arc::default(), &Arc::default())
                .and_then(|renderer| renderer.still_to_explain())
            {
                Ok(_) => drawn += 1,
                Err(error) => {
                    assert!(
                        error.to_string().contains("quads-only.3do: ") && !error.to_string().contains("internal"),
                        "{error}"
                    );
                    rejected += 1;
                }
            }
        }
        scratch.write(name, valid);
    }
    assert!(drawn > 0 && rejected > 0);
}

#[test]
fn a_texture_that_cannot_be_decoded_is_found_but_unreadable() {
    let scratch = Scratch::with(ta_rules::spring());
    scratch.write("unittextures/tatex/Letter00.tga", b"not an image");
    let info = scratch.run("info objects3d/spring-faces.3do --json").exits(0).json();
    assert_eq!(info["textures"][0]["found"], true);
    assert_eq!(info["warnings"].as_array().unwrap().len(), 1);
    assert_eq!(info["warnings"][0]["kind"], "unreadable-asset");
}
