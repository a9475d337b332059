//! Tests of `check` and `accept`.

use crate::builders::ta::*;
use crate::builders::ta_rules;
use crate::support::{Scratch, reference_data};

const PLAN: &str = "[[job]]\nname = 'icons'\ninputs = 'objects3d'\nbase = 'objects3d'\neye = [20, 20, -50]\ntarget = [20, 20, 0]\northo = 20\nsize = 40\n";

pub fn two_tiles(second: Face) -> Vec<u8> {
    Piece::new("base", [0.0; 3])
        .tile(0., 0., Face::coloured(RED))
        .child(Piece::new("turret", [20., 0., 0.]).tile(0., 0., second))
        .bytes()
}

/// Makes a mod whose models `a`, `b` and `c` have goldens. Each tile is 256 pixels.
pub fn accepted_mod() -> Scratch {
    let scratch = Scratch::with(ta_rules::game().into_iter().filter(|(name, _)| !name.starts_with("objects3d")));
    for name in ["a", "b", "c"] {
        scratch.write(format!("objects3d/{name}.3do"), two_tiles(Face::textured("Letter")));
    }
    scratch.write("polykiln.toml", PLAN);
    scratch.run("accept").exits(0).says("added 3 goldens");
    scratch
}

fn goldens(scratch: &Scratch) -> Vec<(String, Vec<u8>, std::time::SystemTime)> {
    let stamp = |name: &str| scratch.path(format!("golden/{name}")).metadata().unwrap().modified().unwrap();
    scratch
        .files("golden")
        .iter()
        .map(|name| (name.clone(), scratch.read(format!("golden/{name}")), stamp(name)))
        .collect()
}

#[test]
fn every_result_is_reported_worst_first_and_no_golden_is_written() {
    let scratch = accepted_mod();
    scratch.run("check").exits(0).says("3 pass");
    scratch.write("objects3d/a.3do", two_tiles(Face::coloured(BLUE)));
    scratch.save("golden/icons/b.3do.png", &image::RgbaImage::new(8, 9));
    std::fs::rename(scratch.path("objects3d/c.3do"), scratch.path("objects3d/d.3do")).unwrap();
    let before = goldens(&scratch);
    scratch.run("check").exits(1).says("1 size changed, 1 changed, 1 new, 1 stale, 0 pass").says("was 8x9, is 40x40");
    scratch.write("objects3d/e.3do", "");
    scratch.run("check --report r.json").exits(2);
    let results: Vec<_> = scratch.json("r.json")["pictures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| format!("{} {}", case["result"], case["name"]).replace('"', ""))
        .collect();
    let expected = ["error icons/e", "size-changed icons/b", "changed icons/a", "new icons/d", "stale icons/c"];
    assert_eq!(results, expected.map(|start| format!("{start}.3do.png")));
    assert!(goldens(&scratch) == before);
    for (command, expected) in [
        ("check -o golden", "would overwrite the goldens"),
        ("run -o golden", "would overwrite the goldens"),
        ("check --html golden/icons/a.3do.png", "is no web page that polykiln made"),
        ("check --junit polykiln.toml", "this run reads this file"),
    ] {
        scratch.run(command).exits(2).says(expected);
    }
    assert!(goldens(&scratch) == before && scratch.read("polykiln.toml") == PLAN.as_bytes());
}

#[test]
fn a_change_is_traced_to_its_part_material_and_rule() {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured("Leter")));
    scratch.write("objects3d/b.3do", two_tiles(Face::default()));
    scratch.write("objects3d/c.3do", Piece::new("base", [0.0; 3]).tile(0., 0., Face::coloured(RED)).bytes());
    let run = scratch.run("check").exits(1);
    let run = run.says("256 px: piece turret, texture Leter, rule ta.missing-texture-fill (100%)");
    run.says("256 px: piece turret, no texture or colour, removed by rule ta.blank-face-hidden (100%)")
        .says("256 px: no face is there now");
}

#[test]
fn pixels_are_compared_exactly_unless_the_job_allows_more() {
    let scratch = accepted_mod();
    let mut golden = scratch.picture("golden/icons/a.3do.png");
    golden.put_pixel(39, 0, [1, 2, 3, 0].into());
    scratch.save("golden/icons/a.3do.png", &golden);
    scratch.run("check").exits(0);
    golden.get_pixel_mut(3, 30)[1] += 2;
    golden.get_pixel_mut(4, 31)[3] -= 1;
    scratch.save("golden/icons/a.3do.png", &golden);
    for (tolerance, code, expected) in [
        ("", 1, "2 pixels changed, by up to 2 levels"),
        ("levels = 1", 1, "1 pixel changed, by up to 2 levels (1 allowed)"),
        ("levels = 2", 0, "3 pass"),
        ("pixels = 1", 1, "2 pixels changed (1 allowed)"),
        ("pixels = 2", 0, "3 pass"),
        ("ignore = [3, 30, 1, 2]", 1, "1 pixel changed, by up to 1 level"),
        ("ignore = [[3, 30, 1, 1], [4, 31, 1, 1]]", 0, "3 pass"),
    ] {
        scratch.write("polykiln.toml", format!("{PLAN}tolerance = {{ {tolerance} }}"));
        scratch.run("check").exits(code).says(expected);
    }
}

#[test]
fn an_upgrade_is_named_until_its_pictures_are_accepted() {
    let scratch = accepted_mod();
    let manifest = || String::from_utf8(scratch.read("golden/polykiln-manifest.json")).unwrap();
    scratch.write("golden/polykiln-manifest.json", manifest().replace(env!("CARGO_PKG_VERSION"), "0.0.7"));
    assert!(!scratch.run("check").exits(0).text().contains("0.0.7"));
    scratch.write("objects3d/a.3do", two_tiles(Face::coloured(BLUE)));
    scratch.run("check").exits(1).says("the golden was made by polykiln 0.0.7");
    scratch.run("accept").exits(0);
    assert_eq!(manifest().matches("0.0.7").count(), 2);
}

#[test]
fn accept_touches_only_what_differs_and_prunes_only_after_a_complete_successful_run() {
    let scratch = accepted_mod();
    let before = goldens(&scratch);
    scratch.run("accept").exits(0).says("3 goldens in golden already matched");
    assert!(goldens(&scratch) == before);

    scratch.write("golden/icons/notes-v1.2.png", "not ours");
    scratch.remove("objects3d/c.3do");
    for name in ["a", "b"] {
        scratch.write(format!("objects3d/{name}.3do"), two_tiles(Face::coloured(BLUE)));
    }
    scratch.run("accept --only a").exits(0).says("updated 1 golden: icons/a.3do.png");
    scratch.run("check").exits(1).says("1 changed, 1 stale, 1 pass");
    scratch.run("accept --only nothing").exits(2).says("no picture of the plan matches `nothing`");
    scratch.write("objects3d/a.3do", "");
    scratch.run("accept").exits(2).says("updated 1 golden: icons/b.3do.png").says("kept 1 stale golden");
    scratch.write("objects3d/a.3do", two_tiles(Face::coloured(BLUE)));
    scratch.run("accept").exits(0).says("pruned 1 golden: icons/c.3do.png");
    assert_eq!(scratch.files("golden/icons"), ["a.3do.png", "b.3do.png", "notes-v1.2.png"]);
    scratch.run("check").exits(0);
}

#[test]
fn the_goldens_of_a_renamed_job_are_stale_and_a_manifest_cannot_point_outside() {
    let scratch = accepted_mod();
    let manifest = String::from_utf8(scratch.read("golden/polykiln-manifest.json")).unwrap();
    scratch
        .write("golden/polykiln-manifest.json", manifest.replace("\"icons/a", "\"../precious.png\": \"1\", \"icons/a"));
    scratch.write("precious.png", "");
    scratch.write("polykiln.toml", PLAN.replace("icons", "thumbs"));
    scratch.run("check").exits(1).says("3 new, 3 stale");
    scratch.run("accept").exits(0);
    assert!(!scratch.path("golden/icons").exists() && scratch.path("precious.png").exists());
}

#[test]
fn an_unreadable_golden_is_an_error_that_accept_repairs() {
    let scratch = accepted_mod();
    scratch.write("golden/icons/a.3do.png", "version https://git-lfs.github.com/spec/v1\n");
    scratch.run("check").exits(2).says("git lfs pull");
    scratch.run("accept").exits(0).says("updated 1 golden");
    scratch.run("check").exits(0);
}

#[test]
fn results_from_ci_are_adopted_without_rendering() {
    let ci = accepted_mod();
    let laptop = accepted_mod();
    ci.write("objects3d/a.3do", two_tiles(Face::coloured(BLUE)));
    ci.run("check").exits(1);
    for name in &ci.files("out") {
        laptop.write(format!("download/{name}"), ci.read(format!("out/{name}")));
    }
    laptop.write("download/icons/unknown.3do.png", ci.read("out/icons/a.3do.png"));
    laptop
        .run("accept --from download")
        .exits(0)
        .says("updated 1 golden: icons/a.3do.png")
        .says("2 goldens in golden already matched");
    assert_eq!(laptop.read("golden/icons/a.3do.png"), ci.read("out/icons/a.3do.png"));
    assert_eq!(laptop.files("golden/icons").len(), 3);
    ci.run("check --unlit").exits(1);
    ci.run("check --only b").exits(0);
    ci.run("accept --from out").exits(0).says("passed over 2 pictures that the last check did not make");
    laptop.run("accept --from textures").exits(2).says("holds none of the plan's pictures");
}

#[test]
fn plans_share_a_folder_and_more_inputs_rename_no_golden() {
    let scratch = accepted_mod();
    let other = "[[job]]\nname = 'other'\nsize = 8\ninputs = ['objects3d/*.3do']";
    scratch.write("other.toml", other);
    scratch.run("accept other.toml").exits(0);
    scratch.run("check").exits(0);
    scratch.write("extra/d.3do", scratch.read("objects3d/a.3do"));
    scratch.write("other.toml", other.replace("3do']", "3do', 'extra']"));
    scratch.run("check other.toml").exits(1).says("1 new, 3 pass");
    scratch
        .run("check other.toml --only extra")
        .exits(1)
        .says("To accept them: polykiln accept other.toml --only=extra");
}

#[test]
fn under_strict_a_warning_fails_the_reports_and_keeps_its_picture_out() {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured("gone")));
    let before = goldens(&scratch);
    scratch.run("accept --strict").exits(1);
    assert!(goldens(&scratch) == before);
    scratch.run("accept").exits(0);
    scratch
        .run("check --strict --junit -")
        .exits(1)
        .says("3 pass, 1 with a warning under --strict")
        .says(r#"errors="1""#);
}

#[test]
fn the_rule_that_sets_the_changed_pixels_apart_comes_first() {
    let scratch = accepted_mod();
    let model =
        Piece::new("base", [0.0; 3]).tile(0., 0., Face::textured("Letter")).tile(20., 0., Face::textured("Team"));
    scratch.write("objects3d/a.3do", model.bytes());
    scratch.run("accept").exits(0);
    scratch.run("check --team red --report r.json").exits(1);
    assert_eq!(
        scratch.json("r.json")["pictures"][0]["why"]["rules"][0],
        serde_json::json!({"id": "ta.team-colour", "pixels": 256, "elsewhere": 0})
    );
    scratch.run("check --background 000000").exits(1).says("1088 px: the background");
    scratch.run("check --disable-rule ta.texture-corners").exits(1).says("drawn without rule ta.texture-corners");
}

#[test]
#[ignore = "needs the reference data"]
fn a_new_user_sets_up_goldens_for_a_corpus_mod() {
    let scratch = Scratch::new();
    scratch.copy_in(&reference_data().join("corpus/ta/mayhem"));
    scratch.run("init").exits(0).says("64 models");
    scratch.run("accept --only thumbs").exits(0).says("added 62 goldens");
    scratch.run("accept --only poses").exits(0).says("added ");
    scratch.run("check --only thumbs").exits(0).says("62 pass");
    scratch.remove("textures/ARMBLDG.GAF");
    let changed = || {
        scratch.json("r.json")["pictures"].as_array().unwrap().iter().filter(|case| case["result"] == "changed").count()
    };
    let run = scratch.run("check --only thumbs --report r.json").exits(1).says("rule ta.missing-texture-fill");
    run.says("pictures: `textures/ARMBLDG.GAF` is gone");
    let before = changed();
    scratch.run("accept --only thumbs/**/armfus").exits(0).says("updated 1 golden");
    scratch.run("check --only thumbs --report r.json").exits(1);
    assert_eq!(changed(), before - 1);
}
