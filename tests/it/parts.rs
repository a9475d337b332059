//! `--hide` and `--focus`, against models that lack the part or have only it.

use crate::attach::ARM;
use crate::builders::ta::{BLUE, Face, Piece, RED};
use crate::builders::{ta_rules, wow_sample};
use crate::support::{CUBE, Scratch, painted_box, with_samples};

#[test]
fn hiding_a_piece_gives_the_picture_of_a_model_without_it_and_its_children() {
    let tile = |name, x, colour| Piece::new(name, [x, 0.0, 0.0]).tile(0.0, 0.0, Face::coloured(colour));
    let base = || tile("base", 0.0, RED);
    let scratch = Scratch::with(ta_rules::game());
    scratch.write("objects3d/a.3do", base().child(tile("Wreck1", 40.0, BLUE).child(tile("door", 20.0, BLUE))).bytes());
    scratch.write("objects3d/b.3do", base().bytes());
    for options in ["", "--look studio", "--view game --size 64"] {
        let expected = scratch.thumb(&format!("objects3d/b.3do {options}"));
        for name in ["wreck1", "wr*", "piece?Wreck1"] {
            let hidden = scratch.thumb(&format!("objects3d/a.3do --hide {name} {options}"));
            // The game's shadow still has its room.
            assert!(hidden == expected || options.contains("game"), "{name} {options}");
            assert!(!hidden.pixels().any(|pixel| pixel[2] > pixel[0].saturating_add(30)), "{name} {options}");
        }
    }
}

#[test]
fn focus_frames_a_part_as_if_it_were_the_whole_model() {
    let scratch = Scratch::with([("a.x", ARM.into())]);
    let front = "a.x --size 100 --view front --ortho";
    // The glove is two units on each side, and so spans 94% both ways. The sleeve reaches out of the picture.
    let focused = scratch.thumb(&format!("{front} --focus *hand"));
    assert_eq!(painted_box(&focused)[..3], [0, 96, 3]);
    let alone = scratch.thumb(&format!("{front} --hide sleeve"));
    assert!(alone.enumerate_pixels().all(|(x, y, pixel)| x < 4 || *pixel == focused[(x, y)]));
}

#[test]
fn a_bone_takes_the_triangles_that_it_moves() {
    let weights = |bone: &str, vertices: &str| {
        format!("SkinWeights {{ \"{bone}\"; 3; {vertices}; 1,1,1; 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1;; }}")
    };
    let model = |faces: &str| {
        format!(
            "xof 0303txt 0032\nFrame Body {{ Frame Head {{ }} }}
            Mesh skin {{ 6; 0;0;0;, 0;2;0;, 2;0;0;, 0;3;0;, 0;4;0;, 1;3;0;; {faces} {} {} }}",
            weights("Body", "0,1,2"),
            weights("Head", "3,4,5")
        )
    };
    let scratch =
        Scratch::with([("a.x", model("2; 3;0,1,2;, 3;3,4,5;;").into()), ("b.x", model("1; 3;0,1,2;;").into())]);
    let camera = "--eye 1,2,-9 --target 1,2,0";
    assert_eq!(scratch.thumb(&format!("a.x --hide head {camera}")), scratch.thumb(&format!("b.x {camera}")));
    scratch.run("thumb a.x --hide body").exits(0).says("nothing to draw");
}

#[test]
fn every_name_that_explain_prints_hides_that_part() {
    let scratch = with_samples();
    for (name, bytes) in wow_sample::files() {
        scratch.write(name, bytes);
    }
    let m2 = scratch.files("").into_iter().find(|name| name.ends_with(".m2")).unwrap();
    for model in ["objects3d/stoker.3do", "koi.x", "brazier.mdl", "halt.animated", "world/wmo/pottery.wmo", &m2] {
        let shot = polykiln::Shot::default().size(32, 32);
        let model = polykiln::Model::open(scratch.path(model), &shot).unwrap();
        let parts = |shot: &polykiln::Shot| {
            Vec::from_iter(model.explain(shot, None).unwrap().parts.into_iter().map(|part| part.part))
        };
        let all = parts(&shot);
        for name in all.iter().step_by(all.len().div_ceil(6)).filter(|_| all.len() > 1) {
            assert!(!parts(&shot.clone().hide(name)).contains(name), "{name}");
        }
        assert!(model.render_with(&shot.clone().hide("*")).unwrap().rgba().iter().all(|&byte| byte == 0));
    }
}

#[test]
fn hiding_the_shell_of_a_building_shows_its_rooms() {
    let scratch = Scratch::with(wow_sample::files());
    let shot = "world/wmo/pottery.wmo --size 48 --eye 1,1,40 --target 1,1,0 --hide *shell";
    let picture = scratch.thumb(shot);
    assert_eq!(picture, scratch.thumb(&format!("{shot} --disable-rule wow.portal-culling")));
    assert!(picture.pixels().filter(|pixel| pixel[3] == 255).count() > 100);
}

#[test]
fn a_sheet_of_a_focus_is_cropped_without_a_warning() {
    with_samples().run("sheet objects3d/stoker.3do --focus larm --directions 2 --size 32 --strict").exits(0);
}

#[test]
fn a_glob_that_matches_nothing_is_an_error_for_one_model_and_a_warning_in_a_batch() {
    let scratch = Scratch::with([("a.x", ARM.into()), ("b.b3d", CUBE.into())]);
    for option in ["--hide", "--focus"] {
        scratch.run(&format!("thumb a.x {option} hand")).exits(2).says("the nearest are `Bip01_R_Hand`");
        scratch
            .run(&format!("thumb a.x b.b3d {option} glove"))
            .exits(0)
            .says("warning: b.b3d: no part matches `glove`");
    }
    scratch.write("polykiln.toml", "[[job]]\ninputs = '.'\nhide = ['glove', 'sleve']");
    scratch.run("run").exits(0).says("a.x: no part matches `sleve`; the nearest are `sleeve`");
}

#[test]
fn info_prints_a_row_or_a_line_of_json_for_each_model_of_a_folder() {
    let scratch = Scratch::with(
        [("in/a.x", ARM), ("in/b/c.b3d", "[MeshBuilder]\nCube 1, 2, 30\nLoad gone.png")]
            .map(|(name, text)| (name, text.into())),
    );
    let table = scratch.run("info in").exits(0).text();
    let rows =
        Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ").replace('\\', "/")));
    assert_eq!(rows[2], "b/c.b3d openbve 12 0 2.00 x 4.00 x 60.0 1 gone.png");
    assert_eq!(rows[3], "2 models: 1 with missing textures, 0 failed");

    scratch.write("in/d.x", "");
    let lines = scratch.run("info in --json").exits(2).text();
    let lines = Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()));
    assert_eq!(lines[0], scratch.run("info in/a.x --json").exits(0).json());
    assert!(lines[2]["error"].as_str().unwrap().contains("empty"));
}
