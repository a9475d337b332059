//! What `check` says has changed since the goldens were accepted, and which files it compares.

use serde_json::{Value, json};

use crate::builders::ta::{BLUE, Face};
use crate::builders::{png, under};
use crate::check::{accepted_mod, two_tiles};
use crate::support::{CUBE, Scratch};

const MANIFEST: &str = "golden/polykiln-manifest.json";
const TEXTURED: &str = "[MeshBuilder]\nCube 1\nLoad skin.png\n";

/// Accepts `count` cubes that share a texture, and a plain one.
fn cubes(count: usize) -> Scratch {
    let scratch = Scratch::with((0..count).map(|index| (format!("m/{index}.b3d"), TEXTURED.into())));
    scratch.write("m/plain.b3d", CUBE);
    scratch.write("m/skin.png", png(1, 1, |_, _| [200, 0, 0, 255]));
    scratch.write("polykiln.toml", "[[job]]\nname = 't'\ninputs = 'm'\nsize = 8\n");
    scratch.run("accept").exits(0);
    scratch
}

fn edit(scratch: &Scratch, file: &str, change: impl Fn(&str) -> String) {
    scratch.write(file, change(&String::from_utf8(scratch.read(file)).unwrap()));
}

fn first_cause(scratch: &Scratch, options: &str) -> Value {
    scratch.run(&format!("check --report - {options}")).exits(1).json()["pictures"][0]["cause"].clone()
}

fn spoil_golden(scratch: &Scratch) {
    scratch.save("golden/t/m/0.b3d.png", &image::RgbaImage::new(8, 8));
}

#[test]
fn a_changed_file_is_named_and_its_failures_are_one_group() {
    let scratch = cubes(200);
    scratch.write("m/skin.png", png(1, 1, |_, _| [0, 0, 200, 255]));
    scratch.write("m/plain.b3d", format!("{CUBE}Color 250, 250, 250\n"));
    let run = scratch.run("check --report r.json").exits(1).says("200 pictures: `m/skin.png` changed");
    // The one failure with another cause is the mildest, yet it is among the ten that are shown.
    run.says("    `m/plain.b3d` changed");
    let cause = &scratch.json("r.json")["pictures"][0]["cause"];
    assert_eq!([&cause["kind"], &cause["files"]], [&json!("input"), &json!(["m/skin.png"])]);

    scratch.remove("m/skin.png");
    assert_eq!(first_cause(&scratch, "--only 7")["changes"], json!(["`m/skin.png` is gone"]));
    edit(&scratch, "m/7.b3d", |model| format!("; a comment\n{model}"));
    assert_eq!(first_cause(&scratch, "--only 7")["files"], json!(["m/7.b3d", "m/skin.png"]));
    scratch.run("accept").exits(0);
    scratch.write("m/skin.png", png(1, 1, |_, _| [0, 0, 200, 255]));
    assert_eq!(first_cause(&scratch, "--only 7")["changes"], json!(["`m/skin.png` is new"]));
}

#[test]
fn a_gaf_is_blamed_for_its_own_textures_only() {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::textured("Team")));
    assert_eq!(first_cause(&scratch, "")["files"], json!(["objects3d/a.3do"]));
    scratch.run("accept").exits(0);
    let gaf = scratch.files("textures").into_iter().find(|name| !name.contains("logos")).unwrap();
    scratch.remove(&format!("textures/{gaf}"));
    assert_eq!(first_cause(&scratch, "")["files"], json!([format!("textures/{gaf}")]));
}

#[test]
fn a_changed_option_is_named_with_its_values() {
    let scratch = cubes(1);
    let cause = first_cause(&scratch, "--pitch 80");
    assert_eq!(cause["changes"], json!(["the command line's pitch changed, from the default to 80"]));
    edit(&scratch, "polykiln.toml", |plan| format!("{plan}yaw = 10\n"));
    scratch.run("accept").exits(0);
    edit(&scratch, "polykiln.toml", |plan| plan.replace("yaw = 10", "yaw = 45"));
    scratch.run("check").exits(1).says("2 pictures: the plan's yaw changed, from 10 to 45");
    let cause = first_cause(&scratch, "");
    assert_eq!([&cause["kind"], &cause["files"], &cause["options"]], [&json!("options"), &json!([]), &json!(["yaw"])]);
}

#[test]
fn polykiln_is_blamed_only_if_nothing_else_changed() {
    let scratch = cubes(1);
    spoil_golden(&scratch);
    assert_eq!(first_cause(&scratch, "")["kind"], "unknown");
    let renderer = scratch.json(MANIFEST)["made_from"]["t/m/0.b3d.png"]["renderer"].as_str().unwrap().to_owned();
    edit(&scratch, MANIFEST, |manifest| manifest.replace(&renderer, "0123"));
    scratch.run("check").exits(1).says("polykiln changed, from build 0123");
    assert_eq!(first_cause(&scratch, "")["kind"], "renderer");
    scratch.write("m/0.b3d", format!("{TEXTURED}Color 9, 9, 9\n"));
    assert_eq!(first_cause(&scratch, "")["kind"], "input");
}

#[test]
fn the_manifest_changes_only_with_pictures_and_is_the_same_in_every_checkout() {
    let scratch = cubes(2);
    let before = scratch.read(MANIFEST);
    let windows = Scratch::new();
    for name in scratch.files("").iter().filter(|name| name.starts_with("m/") || name.ends_with("toml")) {
        let bytes = scratch.read(name);
        let converted = String::from_utf8(bytes.clone()).map_or(bytes, |text| text.replace('\n', "\r\n").into_bytes());
        windows.write(format!("deeper/{name}"), converted);
    }
    windows.run(&format!("accept {}", windows.path("deeper").display())).exits(0);
    assert_eq!(windows.read(format!("deeper/{MANIFEST}")), before);

    edit(&scratch, "m/0.b3d", |model| format!("; a comment\n{model}"));
    edit(&scratch, "polykiln.toml", |plan| format!("{plan}yaw = 35\n"));
    scratch.run("accept").exits(0);
    assert_eq!(scratch.read(MANIFEST), before);

    scratch.write("m/plain.b3d", format!("{CUBE}Color 9, 9, 9\n"));
    scratch.run("accept").exits(0);
    let lines = |bytes: &[u8]| Vec::from_iter(String::from_utf8_lossy(bytes).lines().map(str::to_owned));
    let changed = lines(&before).into_iter().zip(lines(&scratch.read(MANIFEST))).filter(|(old, new)| old != new);
    assert_eq!(changed.count(), 1);
}

#[test]
fn a_game_in_another_place_is_no_change() {
    let scratch = accepted_mod();
    let game = |folder: &str| {
        let textures =
            scratch.files("textures").into_iter().map(|name| (name.clone(), scratch.read(format!("textures/{name}"))));
        Scratch::with(under(&format!("{folder}/textures"), textures.collect()))
    };
    let [laptop, ci] = [game("ta"), game("cavedog")];
    std::fs::remove_dir_all(scratch.path("textures")).unwrap();
    std::fs::remove_dir_all(scratch.path("golden")).unwrap();
    scratch.run(&format!("accept --assets {}", laptop.path("ta").display())).exits(0);
    assert!(!String::from_utf8(scratch.read(MANIFEST)).unwrap().contains(laptop.path("").to_str().unwrap()));
    scratch.save("golden/icons/a.3do.png", &image::RgbaImage::new(40, 40));
    assert_eq!(first_cause(&scratch, &format!("--assets {}", ci.path("cavedog").display()))["kind"], "unknown");
}

#[test]
fn a_released_manifest_opens_with_an_unknown_cause_and_its_sheets_need_no_atlas() {
    let scratch = cubes(1);
    edit(&scratch, "polykiln.toml", |plan| {
        format!("{plan}[[job]]\nkind = 'sheet'\ninputs = 'm/plain.b3d'\nsize = 16\n")
    });
    scratch.run("accept").exits(0);
    scratch.remove("golden/sheet/m/plain.b3d.sheet.json");
    let made_by =
        json!({ "sheet/m/plain.b3d.sheet.png": "0.1.0", "t/m/0.b3d.png": "0.1.0", "t/m/plain.b3d.png": "0.1.0" });
    scratch.write(MANIFEST, json!({ "version": 1, "made_by": made_by }).to_string());
    scratch.run("check").exits(0).says("3 pass");
    scratch.write("m/0.b3d", CUBE);
    assert_eq!(first_cause(&scratch, "")["kind"], "unknown");

    scratch.run("accept").exits(0).says("added 1 golden: sheet/m/plain.b3d.sheet.json");
    scratch.write("m/plain.b3d", TEXTURED);
    assert_eq!(first_cause(&scratch, "")["files"], json!(["m/plain.b3d"]));
}

#[test]
fn causes_and_origins_pass_through_shards_and_through_accept_from() {
    let scratch = accepted_mod();
    scratch.write("objects3d/a.3do", two_tiles(Face::coloured(BLUE)));
    for shard in ["1/2", "2/2"] {
        scratch.run(&format!("check --shard {shard}")).exits(0);
    }
    scratch.run("merge").exits(1).says("`objects3d/a.3do` changed");
    scratch.run("accept --from out").exits(0);
    assert_eq!(first_cause(&scratch, "--only a --unlit")["files"], json!([]));
}

#[test]
fn a_sprite_that_leaves_its_pivot_changes_the_atlas() {
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    let job = "kind = 'sheet'\ninputs = 'a.b3d'\nsize = 48\ndirections = 1\npixels-per-unit = 8\nanchor = '24,24'\nview = 'front'";
    scratch.write("polykiln.toml", format!("[[job]]\n{job}\natlas = ['json', 'godot']"));
    scratch.run("accept").exits(0).says("added 3 goldens");
    for name in ["json", "tres"] {
        edit(&scratch, &format!("golden/sheet/a.b3d.sheet.{name}"), |atlas| atlas.replace('\n', "\r\n"));
    }
    scratch.run("check").exits(0);
    scratch.write("a.b3d", format!("{CUBE}Translate 1, 0, 0\n"));
    // The cube is 16 pixels wide, so its left side was 8 pixels left of the anchor.
    scratch.run("check").exits(1).says("spriteSourceSize/x was 16, is 24").says("2 changed, 1 pass");
    scratch.run("accept --from out").exits(0).says("updated 2 goldens");
    scratch.write("polykiln.toml", format!("[[job]]\n{job}"));
    scratch.run("accept").exits(0).says("pruned 1 golden: sheet/a.b3d.sheet.tres");
}

#[test]
fn frames_that_vanish_fail_and_a_whole_name_takes_one_picture() {
    let scratch = Scratch::with(["a.b3d", "x/f/a.b3d", "gone [1].b3d"].map(|name| (name, CUBE.into())));
    let plan = |frames: u32| {
        format!(
            "[[job]]\nname = 'f'\nkind = 'turntable'\nimage-format = 'frames'\nsize = 8\ninputs = '.'\nframes = {frames}"
        )
    };
    scratch.write("polykiln.toml", plan(3));
    scratch.run("accept").exits(0);
    scratch.write("polykiln.toml", format!("{}\nunlit = true", plan(2)));
    scratch.remove("gone [1].b3d");
    scratch.run("check --only x/f").exits(1).says("2 changed, 1 stale");

    scratch
        .run("accept --only f/a.b3d.turntable/0001.png")
        .exits(0)
        .says("updated 1 golden: f/a.b3d.turntable/0001.png");
    scratch.run("accept --only f/a.b3d.turntable/0002.png").exits(0).says("pruned 1 golden");
    let mut accept = scratch.command("accept");
    crate::support::finish(accept.arg("--only=f/gone [[]1[]].b3d.turntable/0000.png")).exits(0).says("pruned 1 golden");
    scratch.run("check").exits(1).says("3 changed, 3 stale, 1 pass");
}

#[test]
fn a_report_on_standard_output_is_alone_there() {
    let scratch = cubes(1);
    scratch.write("m/0.b3d", CUBE);
    for command in ["check", "diff golden out", "accept"] {
        let run =
            crate::support::finish(scratch.command(&format!("{command} --report -")).env("GITHUB_ACTIONS", "true"));
        assert_eq!(run.json()["pictures"][0]["result"], "changed");
        assert!(run.stderr.contains("0.b3d.png"));
    }
}
