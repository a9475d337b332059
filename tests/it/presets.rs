//! Presets and name templates: which files a run makes, and what they are called.

use proptest::prelude::*;

use polykiln::internals::farm::naming::NameTemplate;

use crate::builders::ta::colour;
use crate::builders::ta_units::fbi;
use crate::builders::{mpq, png, wc3_sample};
use crate::picture_formats::{is_safe_index, word};
use crate::support::{CUBE, Scratch, seeded, with_samples};

const BUTTONS: &str = "ReplaceableTextures/CommandButtons";
const DISABLED: &str = "ReplaceableTextures/CommandButtonsDisabled";

#[test]
fn a_map_gives_buttons_and_their_twins_where_the_game_seeks_them() {
    let mut members = wc3_sample::files();
    members.push(("(listfile)".to_owned(), b"brazier.mdl".to_vec()));
    let scratch = Scratch::with([("map.w3x", mpq::archive(&members))]);
    for (border, files) in [
        ("", [format!("{BUTTONS}/BTNbrazier.blp"), format!("{DISABLED}/DISBTNbrazier.blp")]),
        ("wc3-autocast", [format!("{BUTTONS}/ATCbrazier.blp"), format!("{DISABLED}/DISATCbrazier.blp")]),
        (
            "wc3-passive",
            [format!("{DISABLED}/DISPASbrazier.blp"), "ReplaceableTextures/PassiveButtons/PASbrazier.blp".to_owned()],
        ),
    ] {
        let option = if border.is_empty() { String::new() } else { format!("--border {border}") };
        scratch.run(&format!("thumb map.w3x --preset wc3-icon --strict -o out{border} {option}")).exits(0);
        assert_eq!(scratch.files(&format!("out{border}")), files);
        assert!(files.iter().all(|name| scratch.read(format!("out{border}/{name}")).len() == 6641));
    }
}

#[test]
fn an_icon_uses_the_portrait_camera_unless_that_misses_the_model() {
    let scratch = Scratch::with(wc3_sample::files());
    let icon = |options: &str| scratch.thumb(&format!("brazier.mdl --preset wc3-icon --image-format png {options}"));
    assert_eq!(icon(""), icon("--view portrait"));
    assert_ne!(icon(""), icon("--view three-quarter"));

    let text = String::from_utf8(scratch.read("brazier.mdl")).unwrap();
    assert!(text.contains("90, 20, 70"));
    scratch.write("brazier.mdl", text.replace("90, 20, 70", "800, 20, 70"));
    // The brazier is tall, so it is shown from near its front.
    assert_eq!(icon(""), icon("--yaw 20 --pitch 10"));
}

#[test]
fn a_preset_turns_to_the_side_that_a_one_sided_model_faces() {
    let wall = |face: &str| {
        let corners = "Vertex -2,0,0\nVertex -2,2,0\nVertex 2,2,0\nVertex 2,0,0";
        Scratch::with([("a.b3d", format!("[MeshBuilder]\nCube 0.3\n[MeshBuilder]\n{corners}\n{face}\n").into())])
    };
    for (face, yaw) in [("Face 0,1,2,3", 35), ("Face 3,2,1,0", 145), ("Face2 3,2,1,0", 35)] {
        let scratch = wall(face);
        let shot = "a.b3d --preset web --size 32 --disable-rule bve.visible-side";
        assert!(scratch.thumb(shot) == scratch.thumb(&format!("{shot} --yaw {yaw}")), "{face}");
    }
}

#[test]
fn a_preset_finds_the_front_of_a_figure_whose_format_has_none() {
    let mesh = |name: &str, corners: &str, colour: &str| {
        format!(
            "Mesh {name} {{ 4; {corners}; 2; 4;0,1,2,3;, 4;3,2,1,0;; MeshMaterialList {{ 1; 1; 0; Material {{ {colour};1;; 0; 0;0;0;; 0;0;0;; }} }} }}\n"
        )
    };
    // A board with a mark near its top, on the side that `z` gives.
    let figure = |z: f32| {
        let board = mesh("board", "-2;0;0;, -2;9;0;, 2;9;0;, 2;0;0;", "1;1;1");
        let mark = mesh("mark", &format!("-1;7;{z};, -1;8;{z};, 1;8;{z};, 1;7;{z};"), "0;0;0");
        Scratch::with([("a.x", format!("xof 0303txt 0032\n{board}{mark}").into())])
    };
    for (z, yaw) in [(-0.2, 20), (0.2, 200)] {
        let scratch = figure(z);
        let shot = "a.x --preset web --size 32";
        assert!(scratch.thumb(shot) == scratch.thumb(&format!("{shot} --yaw {yaw} --pitch 10")), "{z}");
    }
}

#[test]
fn a_preset_shows_a_blade_from_its_side() {
    let scratch = Scratch::with([("a.b3d", "[MeshBuilder]\nCube 0.1, 2, 1".into())]);
    let shot = "a.b3d --preset web --size 32 --disable-rule bve.visible-side";
    assert!(scratch.thumb(shot) == scratch.thumb(&format!("{shot} --yaw 70 --pitch 10")));
}

#[test]
fn a_preset_shows_an_effect_at_a_time_when_it_is_visible() {
    let mdl = "Version { FormatVersion 800, }
        Sequences 1 { Anim \"Stand\" { Interval { 0, 800 }, } }
        Textures 1 { Bitmap { Image \"white.png\", } }
        Materials 1 { Material { Layer { FilterMode Additive, TwoSided, Unshaded, static TextureID 0,
            Alpha 3 { DontInterp, 0: 0.05, 500: 1, 600: 0.05, } } } }
        Geoset { Vertices 3 { { 0, -9, 0 }, { 0, 9, 0 }, { 0, 0, 9 }, } TVertices 3 { { 0, 0 }, { 1, 0 }, { 0, 1 }, }
            Faces 1 3 { Triangles { { 0, 1, 2 }, } } MaterialID 0, }";
    let scratch = Scratch::with([("a.mdl", mdl.into()), ("white.png", png(2, 2, |_, _| [255; 4]))]);
    let picture = |options: &str| scratch.thumb(&format!("a.mdl --preset web --size 32 {options}"));
    assert_eq!(picture(""), picture("--time 0.55"));
    assert_ne!(picture(""), picture("--time 0"));
}

#[test]
fn a_preset_shows_a_close_up_of_a_sparse_model_and_says_so() {
    let scratch = Scratch::with([("a.b3d", format!("{CUBE}{CUBE}Translate 0, 150, 0\n").into())]);
    let options = "a.b3d --preset web --size 64 --background transparent";
    let covered =
        |more: &str| scratch.thumb(&format!("{options} {more}")).pixels().filter(|pixel| pixel[3] > 128).count();
    assert!(covered("") > 64 * 64 / 4);
    assert!(covered("--zoom 1") < 8);
    scratch.run(&format!("thumb {options}")).exits(0).says("close-up");
}

#[test]
fn a_mod_gives_a_picture_and_a_build_button_for_each_unit() {
    let scratch = with_samples();
    scratch.write("objects3d/wreck.3do", scratch.read("objects3d/stoker.3do"));
    scratch.write("units/stoker.fbi", "[UNITINFO]\n{\nUnitName=ARMSTK;\nObjectname=stoker;\n}");
    scratch.run("thumb objects3d --preset ta-unitpic").exits(0).says("left out 1 model that no unit uses");
    assert_eq!(scratch.files("out"), ["anims/ARMSTK_gadget.gaf", "unitpics/ARMSTK.pcx"]);

    let gaf = scratch.read("out/anims/ARMSTK_gadget.gaf");
    assert_eq!([word(&gaf, 0), word(&gaf, 4)], [0x0001_0100, 1]);
    let entry = word(&gaf, 12);
    assert_eq!([&gaf[entry..][..2], &gaf[entry + 8..][..7]], [&[3, 0][..], b"ARMSTK\0"]);
    let frames = [0, 1, 2].map(|index| {
        let header = word(&gaf, entry + 40 + 8 * index);
        assert_eq!(gaf[header..][..12], [64, 0, 64, 0, 0, 0, 0, 0, 9, 0, 0, 0]);
        let indices = &gaf[word(&gaf, header + 16)..][..64 * 64];
        assert!(indices.iter().copied().all(is_safe_index));
        Vec::from_iter(indices.iter().map(|&index| colour(index).map(f32::from)))
    });
    let mean = |frame: usize, of: fn([f32; 3]) -> f32| frames[frame].iter().copied().map(of).sum::<f32>() / 4096.0;
    let luma = |[r, g, b]: [f32; 3]| 0.3 * r + 0.59 * g + 0.11 * b;
    assert!((1.25..1.45).contains(&(mean(1, luma) / mean(0, luma))));
    assert!((0.8..0.9).contains(&(mean(2, luma) / mean(0, luma))));
    assert!(mean(2, |[r, g, b]| r.max(g).max(b) - r.min(g).min(b)) < 5.0);
}

#[test]
fn each_other_preset_has_its_name_size_and_type_which_options_override() {
    let scratch = with_samples();
    for (options, name, side) in [
        ("spring-unitpic", "unitpics/stoker.png", 96),
        ("spring-unitpic --size 128", "unitpics/stoker.png", 128),
        ("web", "stoker.3do.webp", 512),
        ("wow-icon --image-format png", "Interface/Icons/stoker.png", 64),
        ("wow-icon --image-format tga --name {stem:upper}", "STOKER.tga", 64),
    ] {
        scratch.run(&format!("thumb objects3d --preset {options}")).exits(0);
        assert_eq!(image::open(scratch.path("out").join(name)).unwrap().width(), side, "{options}");
    }
    scratch.run("thumb objects3d --preset wow-icon --strict").exits(0);
    assert!(scratch.read("out/Interface/Icons/stoker.blp").starts_with(b"BLP2"));
    scratch.write("unitpics/stoker.dds", "DDS ");
    scratch.run("thumb objects3d --preset spring-unitpic").exits(0).says("Spring prefers");
}

#[test]
fn a_unit_has_grass_or_water_in_every_corner_unless_a_background_is_given() {
    let scratch = with_samples();
    let corners = |keys: &str, options: &str| {
        scratch.write("units/stoker.fbi", fbi("stoker", keys).1);
        let picture = scratch.thumb(&format!("objects3d/stoker.3do --preset spring-unitpic {options}"));
        [(0, 0), (95, 0), (0, 95), (95, 95)].map(|corner| picture[corner].0)
    };
    for keys in ["", "Floater=1;", "MinWaterDepth=-10;", "MinWaterDepth=0;"] {
        assert!(corners(keys, "").iter().all(|[r, g, b, _]| g > r && r > b), "{keys}");
    }
    for keys in ["MinWaterDepth=12;", "MovementClass=BOATD3;"] {
        assert!(corners(keys, "").iter().all(|[r, g, b, _]| b > g && g > r), "{keys}");
    }
    assert_eq!(corners("", "--background ff00ff")[0], [255, 0, 255, 255]);
}

#[test]
fn a_spring_unit_gets_the_picture_that_its_definition_names() {
    let scratch = with_samples();
    scratch.write("units/stoker.fbi", fbi("stoker", "BuildPic=Walker.DDS;").1);
    scratch.write("units/twin.fbi", "[UNITINFO]\n{\nUnitName=twin;\nObjectname=stoker;\nBuildPic=walker.dds;\n}");
    scratch.run("thumb objects3d units --preset spring-unitpic --strict").exits(0);
    assert_eq!(scratch.files("out"), ["unitpics/walker.dds"]);
    assert!(scratch.read("out/unitpics/walker.dds").starts_with(b"DDS "));
    scratch.run("thumb objects3d --preset spring-unitpic --image-format png").exits(0).says("BuildPic, Walker.DDS");
}

#[test]
fn a_size_that_the_game_does_not_take_gives_a_warning() {
    let scratch = with_samples();
    for preset in ["wc3-icon", "wow-icon", "ta-unitpic"] {
        scratch.run(&format!("thumb objects3d --preset {preset} --strict")).exits(0);
        scratch.run(&format!("thumb objects3d --preset {preset} --size 100 --strict")).exits(1).says("[appearance]");
    }
}

#[test]
fn a_template_names_outputs_from_the_model_and_the_shot() {
    let scratch = with_samples();
    scratch.write("in/Deep/Crate.B3D", CUBE);
    scratch.write("in/top.b3d", CUBE);
    scratch.run("thumb in -o a --name {dir:lower}/{stem}-{ext:lower}-{clip}-{team} --team red").exits(0);
    assert_eq!(scratch.files("a"), ["deep/Crate-b3d-none-red.png", "top-b3d-none-red.png"]);
    scratch.run("turntable objects3d --frames 2 --size 8 --clip walk -o b --name {unit:upper}_{clip}").exits(0);
    assert_eq!(scratch.files("b"), ["STOKER_walk.gif"]);
    scratch.run("thumb in --name {stme}").exits(2).says("did you mean `stem`");
    scratch.run("thumb in --name ../{stem}").exits(2).says("below the output folder");
}

#[test]
fn models_that_would_share_a_name_are_an_error_before_anything_is_written() {
    let scratch = Scratch::with(["in/a/tank.b3d", "in/b/TANK.b3d", "in/0.b3d"].map(|name| (name, CUBE.into())));
    for options in ["--name {stem}", "--preset wc3-icon"] {
        scratch.run(&format!("thumb in {options}")).exits(2).says("in/a/tank.b3d and in/b/TANK.b3d would both");
        assert!(scratch.files("out").is_empty());
    }
    scratch.run("thumb in --name {stem}-{hash}").exits(0);
    assert_eq!(scratch.files("out").len(), 3);
}

#[test]
fn a_plan_caches_checks_and_keeps_both_files_of_a_preset() {
    let scratch = with_samples();
    scratch.write("sky.png", png(2, 2, |_, _| [200, 0, 0, 255]));
    scratch
        .write("polykiln.toml", "[[job]]\nname = 'j'\ninputs = 'die.b3d'\npreset = 'wc3-icon'\nbackdrop = 'sky.png'");
    let status = || scratch.run("run --report -").exits(0).json()["jobs"][0]["status"].clone();
    assert_eq!([status(), status()], ["ok", "cached"]);
    let files = [format!("{BUTTONS}/BTNdie.blp"), format!("{DISABLED}/DISBTNdie.blp")];
    scratch.remove(&format!("out/j/{}", files[1]));
    assert_eq!(status(), "ok");

    scratch.run("accept").exits(0);
    assert_eq!(scratch.files("golden/j"), files);
    scratch.run("check").exits(0);
    scratch.write("sky.png", png(2, 2, |_, _| [0, 0, 200, 255]));
    assert_eq!(status(), "ok");
    scratch.run("check").exits(1).says("2 changed");

    scratch.write("die.b3d", "");
    assert!(!scratch.run("check").exits(2).text().contains("stale"));
    scratch.run("accept").exits(2);
    assert_eq!(scratch.files("golden/j"), files);
}

#[test]
fn a_batch_says_once_which_folder_has_the_missing_textures() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(
            format!("in/{name}.mdl"),
            &wc3_sample::files().iter().find(|file| file.0.ends_with(".mdl")).unwrap().1,
        );
    }
    let run = scratch.run("thumb in --preset wc3-icon").exits(0);
    assert_eq!(run.stderr.matches("--assets").count(), 1, "{}", run.stderr);
    assert_eq!(scratch.files("out").len(), 6);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn no_template_or_value_leads_out_of_the_output_folder(
        text in r"([a./\\:{}]|\{stem\}|\{dir\}|\{unit:lower\}){0,8}",
        value in r"[a./\\:]{0,6}",
    ) {
        if let Ok(template) = text.parse::<NameTemplate>() {
            let path = template.expand(|_| value.clone(), Some("png"));
            prop_assert!(path.components().all(|part| matches!(part, std::path::Component::Normal(_))), "{path:?}");
            prop_assert!(!path.to_string_lossy().contains(['\\', ':']) || cfg!(windows));
        }
    }
}
