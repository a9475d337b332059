//! S3O models, Spring's unit definitions, and its archives.

use glam::Vec3;
use polykiln::internals::formats::ta::s3o::file;
use polykiln::internals::formats::ta::unit::lua;
use polykiln::internals::scene::Warnings;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::builders::cob::*;
use crate::builders::s3o::{self, Piece, QUADS, STRIPS, Vertex};
use crate::builders::ta::{self, tga};
use crate::builders::ta_units::{cob, fbi, kingdoms};
use crate::builders::{Files, ta_rules, under};
use crate::support::{Scratch, seeded};

const LIGHT: &str = "--view front --light 0,0,1 --ambient 333333 --diffuse 666666 --team ff8000";

fn square() -> Piece {
    Piece::square("base", [0.; 2], 16.)
}

fn text(name: &str, text: &str) -> (String, Vec<u8>) {
    (name.to_owned(), text.into())
}

/// Returns a game with the model `objects3d/a.s3o`, and some more files.
fn game(more: impl IntoIterator<Item = (String, Vec<u8>)>) -> Scratch {
    let model = ("objects3d/a.s3o".to_owned(), square().bytes(["sand.tga", ""]));
    Scratch::with([model].into_iter().chain(s3o::textures()).chain(more))
}

fn details(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("info {arguments} --json")).exits(0).json()["details"].clone()
}

fn script_name(details: &Value) -> &str {
    details["script"].as_str().map_or("", |path| path.rsplit('/').next().unwrap())
}

fn shaded(piece: &Piece, first: [u8; 4], second: [u8; 4], options: &str) -> [u8; 3] {
    let files =
        [("a.s3o", piece.bytes(["1.tga", "2.tga"])), ("1.tga", tga(1, |_, _| first)), ("2.tga", tga(1, |_, _| second))];
    Scratch::with(files).middle(&format!("a.s3o {LIGHT} {options}"))
}

#[test]
fn a_pixel_follows_the_engines_default_shader() {
    let colour = [200, 100, 50, 0];
    let plain = [0, 0, 0, 255];
    // The light is 0.2 + 0.4.
    assert_eq!(shaded(&square(), colour, plain, ""), [120, 60, 30]);
    assert_eq!(shaded(&square(), [200, 100, 50, 51], plain, ""), [127, 64, 24]);
    // Glow makes the light 1.6, which is not clamped before it multiplies.
    assert_eq!(shaded(&square(), colour, [255, 0, 0, 255], ""), [255, 160, 80]);
    assert_eq!(shaded(&square(), colour, [0, 255, 0, 255], "--set ta.environment=33ff00"), [40, 100, 0]);
    assert_eq!(shaded(&square(), colour, [0, 0, 255, 255], "--unlit"), [200, 100, 50]);
    let with_normal = |normal| square().map_vertices(|vertex| Vertex { normal, ..vertex });
    assert_eq!(shaded(&with_normal([0., 0., 9.]), colour, plain, ""), [120, 60, 30]);
    assert_eq!(shaded(&with_normal([f32::NAN; 3]), colour, plain, ""), [40, 20, 10]);
    for (alpha, expected) in [(127, [0, 0, 255]), (128, [120, 60, 30])] {
        assert_eq!(shaded(&square(), colour, [0, 0, 0, alpha], "--background 0000ff --allow empty"), expected);
    }
    // Head-on, the highlight is 4 x 0.2 x 0.2.
    let head_on = "--specular 333333 --set ta.environment=999999 --eye 0,0,40 --target 8,8,0";
    let files = [
        ("a.s3o", square().bytes(["1.tga", "2.tga"])),
        ("1.tga", tga(1, |_, _| colour)),
        ("2.tga", tga(1, |_, _| [0, 51, 0, 255])),
    ];
    let light = LIGHT.replace("--view front", head_on);
    assert_eq!(Scratch::with(files).middle(&format!("a.s3o {light}")), [161, 101, 71]);
}

#[test]
fn a_tga_that_declares_no_alpha_keeps_its_zeros_and_a_dds_is_turned_over() {
    let mut undeclared = tga(1, |_, _| [200, 100, 50, 0]);
    undeclared[17] = 0;
    let scratch = Scratch::with([("a.s3o", square().bytes(["1.tga", ""])), ("1.tga", undeclared)]);
    assert_eq!(scratch.middle(&format!("a.s3o {LIGHT}")), [120, 60, 30]);

    let models =
        ["tga", "dds"].map(|kind| (format!("objects3d/{kind}.s3o"), square().bytes([&format!("LETTER.{kind}"), ""])));
    let scratch = game(models);
    let picture = |kind| scratch.thumb(&format!("objects3d/{kind}.s3o --size 37 --filter nearest --strict"));
    assert_eq!(picture("tga"), picture("dds"));
}

#[test]
fn only_a_missing_first_texture_warns() {
    let scratch = game([
        ("b.s3o".to_owned(), square().bytes(["absent.tga", ""])),
        ("objects3d/c.s3o".to_owned(), square().bytes(["sand.tga", "s"])),
    ]);
    scratch.run("thumb b.s3o --size 8").says("absent.tga").says("unittextures");
    assert_eq!(scratch.middle(&format!("b.s3o {LIGHT} --allow missing-texture")), [153, 77, 0]);
    scratch.run("thumb objects3d/c.s3o --size 8 --strict").exits(0);
}

#[test]
fn each_primitive_type_gives_its_triangles_and_damage_is_named() {
    let info =
        |piece: Piece| Scratch::with([("a.s3o", piece.bytes(["", ""]))]).run("info a.s3o --json").exits(0).json();
    assert_eq!(info(square().indexed(QUADS, &[0, 1, 2, 3, 0, 0, 0, 0]))["triangles"], 4);
    assert_eq!(info(square().indexed(STRIPS, &[0, 1, 3, 2, u32::MAX, 0, 1, 2]))["triangles"], 3);
    for (piece, triangles, cause) in [
        (square().indexed(QUADS, &[0, 1, 2, 3, 0]), 0, "left over"),
        (square().indexed(0, &[0, 1, 2, 0, 1, 4]), 1, "out of range"),
    ] {
        let info = info(piece);
        assert_eq!(info["triangles"], triangles);
        assert!(info["warnings"].to_string().contains(cause));
    }
    let emitter = Piece::square("emitter", [90., 90.], 1.).indexed(0, &[]);
    assert_eq!(info(square().child(emitter))["bounds"]["max"], json!([16., 16., 0.]));

    let bytes = square().bytes(["", ""]);
    let scratch = Scratch::with([("cut.s3o", bytes[..bytes.len() - 9].to_vec()), ("text.s3o", b"hello".to_vec())]);
    scratch.run("thumb cut.s3o").exits(2).says("piece 0");
    scratch.run("thumb text.s3o").exits(2).says("does not start with `Spring unit`");
}

#[test]
fn a_script_moves_an_s3o_in_the_engines_axes() {
    let bounds_after = |code: Code| {
        let info = game([cob("a", &[], &[("Create", code)])]).run("info objects3d/a.s3o --json").json();
        ["min", "max"].map(|end| {
            Vec3::from_array([0, 1, 2].map(|axis| info["bounds"][end][axis].as_f64().unwrap().round() as f32))
        })
    };
    let moves = [move_now("base", X, 1.), move_now("base", Y, 2.), move_now("base", Z, 4.)].concat();
    assert_eq!(bounds_after(moves)[0].signum(), Vec3::new(-1., 1., 1.));
    // A quarter turn takes y to z, x to -z, and x to -y.
    assert_eq!(bounds_after(turn_now("base", X, 90.)), [Vec3::ZERO, Vec3::new(16., 0., 16.)]);
    assert_eq!(bounds_after(turn_now("base", Y, 90.)), [Vec3::new(0., 0., -16.), Vec3::new(0., 16., 0.)]);
    assert_eq!(bounds_after(turn_now("base", Z, 90.)), [Vec3::new(0., -16., 0.), Vec3::new(16., 0., 0.)]);
}

#[test]
fn a_lua_definition_pairs_its_model_however_it_is_written() {
    for definition in [
        "return { tank = { objectname = 'a.s3o' } }",
        "\u{feff}-- objectname = 'b.s3o'\r\n--[==[ ]] objectname = 'c' ]==]\r\nreturn {\r\n['Tank'] = { [\"ObjectName\"] = [[A.S3O]]; } }",
        "return lowerkeys({ other = { objectName = 'b.s3o' }, tank = { name = '--', x = -1, objectName = \"a\" } })",
        "local unitDef = { unitname = 'tank', objectName = 'objects3d\\\\a.s3o' }\nreturn { [unitName] = unitDef }",
        "local objectName = 'a.s3o'\nreturn { tank = { objectName = objectName } }",
        "local def = { objectName = 'a.s3o' }\nreturn lowerkeys({ tank = def })",
        "local unitName = 'tank'\nlocal def = { objectName = 'a.s3o' }\nreturn { [unitName] = def }",
        "return { x = { objectname = 'a.s3o', script = 'Tank.cob' } }",
    ] {
        let scratch =
            game([text("Units/a/b/c/d/e/f/g/any.lua", definition), cob("tank", &[], &[]), cob("a", &[], &[])]);
        scratch.run("thumb objects3d/a.s3o --size 8 --strict").exits(0);
        assert_eq!(script_name(&details(&scratch, "objects3d/a.s3o")), "tank.cob", "{definition}");
    }
}

#[test]
fn the_unit_with_the_models_folder_and_format_wins_and_lua_replaces_fbi() {
    let unit = |name: &str, model: &str| {
        text(&format!("units/{name}.lua"), &format!("return {{ {name} = {{ objectname = '{model}' }} }}"))
    };
    let scratch = game([
        ("objects3d/boss/a.s3o".to_owned(), square().bytes(["", ""])),
        ("objects3d/a.3do".to_owned(), ta_rules::root().tile(0., 0., ta::Face::coloured(1)).bytes()),
        ("objects3d/tree/a.s3o".to_owned(), square().bytes(["", ""])),
        text("modinfo.lua", ""),
        text("units/land/any.lua", "return { a = { objectname = 'a.s3o' } }"),
        unit("boss", "Boss/a.s3o"),
        unit("old", "a.3do"),
        fbi("a", "Name=Replaced;"),
    ]);
    for (model, id) in [("a.s3o", "a"), ("boss/a.s3o", "boss")] {
        let unit = &details(&scratch, &format!("objects3d/{model}"))["unit"];
        assert_eq!([&unit["id"], &unit["name"]], [&json!(id), &Value::Null]);
    }
    assert_eq!(details(&scratch, "objects3d/tree/a.s3o")["unit"], Value::Null);
    assert_eq!(details(&scratch, "objects3d/a.3do")["unit"]["id"], "old");
    assert_eq!(details(&scratch, "objects3d/a.s3o --set ta.unit=BOSS")["unit"]["id"], "boss");
}

#[test]
fn a_file_of_several_units_and_a_mistyped_script_are_pointed_out() {
    let definition = "return { car = { objectname = 'a.s3o' }, tank = { objectname = 'a.s3o', script = 'typo.cob' } }";
    let scratch = game([text("units/tank.lua", definition), cob("tank", &[], &[]), cob("car", &[], &[])]);
    scratch.run("thumb units/tank.lua --size 8").says("and tank is shown").says("scripts/typo.cob");
    scratch.run("thumb units/tank.lua --size 8 --set ta.unit=car --strict").exits(0);
}

#[test]
fn a_wreck_knows_its_unit_and_runs_no_script() {
    let definition = "return { tank = { objectname = 'b.s3o', featuredefs = { dead = { object = 'a.s3o' } } } }";
    let scratch = game([text("units/tank.lua", definition), cob("a", &[], &[])]);
    let details = details(&scratch, "objects3d/a.s3o");
    assert_eq!(
        [&details["wreck_of"], &details["unit"], &details["script"]],
        [&json!("tank"), &Value::Null, &Value::Null]
    );
}

#[test]
fn what_needs_lua_to_be_run_falls_back_and_says_so() {
    let computed = game([text("units/a.lua", "return { a = { objectname = name .. '.s3o' } }"), cob("a", &[], &[])]);
    computed.run("thumb objects3d/a.s3o --size 8").says("computes the name of its model in Lua").says("a.cob was used");
    computed.write("units/b.lua", "return { b = Mech:New { mass = 1 } }");
    computed.run("thumb units/b.lua").exits(2).says("has no literal `objectname`");

    let scripted = game([text("units/x.lua", "return { x = { objectname = 'a.s3o', script = 'x.lua' } }")]);
    scripted.run("thumb objects3d/a.s3o --size 8").says("the script of x is in Lua").says("the stored pose is shown");
    scripted.write("scripts/a.cob", script(&[], &[]));
    scripted.run("thumb objects3d/a.s3o --size 8").says("a.cob was used");
}

#[test]
fn a_definition_is_an_input_and_names_its_unit_picture() {
    let scratch = game([
        text("units/land/tank.lua", "return { tank = { objectname = 'a.s3o', buildpic = 'TankPic.png' } }"),
        text("units/truck.fbi", "[UNITINFO] { UnitName=truck; Objectname=a.s3o; }"),
        text("luaui/widget.lua", "return { name = 'clock' }"),
        text("units/empty.lua", ""),
        cob("tank", &[], &[]),
        cob("truck", &[], &[]),
    ]);
    assert_eq!(scratch.run("info units/land/tank.lua --json").json()["format"], "s3o");
    scratch.run("thumb **/*.lua units/truck.fbi --preset spring-unitpic --strict -o pics").exits(0);
    assert_eq!(scratch.files("pics").iter().filter(|name| !name.starts_with('.')).count(), 2);
    assert!(scratch.files("pics").iter().any(|name| name.to_lowercase().ends_with("tankpic.png")));
}

#[test]
fn editing_a_lua_definition_renders_its_model_again() {
    let scratch = Scratch::with(s3o::game());
    scratch.write("polykiln.toml", "version = 1\n[[job]]\nname = 'a'\nsize = 16\ninputs = 'objects3d/lua-units.s3o'");
    let picture = || {
        scratch.run("run -o out").exits(0);
        scratch.read(format!("out/a/{}", scratch.files("out/a")[0]))
    };
    let open = picture();
    scratch.write("units/buildings/gate.lua", "return { gate = { objectname = 'lua-units.s3o' } }");
    assert_ne!(picture(), open);
}

#[test]
fn a_game_gives_the_same_picture_from_each_kind_of_archive() {
    let files = s3o::game();
    let archives = [("game.sdz".to_owned(), s3o::sdz(&files)), text("map.sd7", "7z")];
    let scratch = Scratch::with([under("game.sdd", files.clone()), archives.into(), s3o::sdp(&files)].concat());
    let picture = |game| scratch.thumb(&format!("{game}/objects3d/lua-units.s3o --size 32 --strict"));
    assert_ne!(picture("game.sdd"), scratch.thumb("game.sdd/objects3d/lua-units.s3o --size 32 --set ta.unit=none"));
    for (index, game) in ["game.sdz", "packages/game.sdp"].into_iter().enumerate() {
        assert_eq!(picture(game), picture("game.sdd"));
        assert_eq!(scratch.thumb(&format!("{game}/units/**/*.lua --size 32 --strict")), picture("game.sdd"));
        scratch.run(&format!("thumb {game} --size 8 -o all{index}")).exits(0);
        let models = files.iter().filter(|(name, _)| name.ends_with(".s3o")).count();
        assert_eq!(scratch.files(&format!("all{index}")).iter().filter(|name| name.ends_with(".png")).count(), models);
    }
    scratch.run("thumb map.sd7").exits(2).says("7z x map.sd7 -omap.sdd");
}

#[test]
fn a_damaged_archive_names_the_cause() {
    let files: Files =
        vec![text("readme.txt", "x"), ("a.s3o".to_owned(), square().bytes(["", ""])), text("../b.s3o", "x")];
    let whole = s3o::sdz(&files);
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    let package = s3o::sdp(&files).swap_remove(0);
    let cut = ("cut.sdz".to_owned(), whole[..whole.len() - 30].to_vec());
    let scratch = Scratch::with([("whole.sdz".to_owned(), whole), ("flipped.sdz".to_owned(), flipped), cut, package]);
    scratch.run("thumb whole.sdz --size 8").exits(0);
    scratch.run("thumb flipped.sdz").exits(2).says("cannot be unpacked");
    scratch.run("thumb cut.sdz").exits(2).says("the ZIP archive is damaged");
    scratch.run("thumb packages/game.sdp").exits(2).says("needs the `pool` folder");
}

#[test]
fn springs_names_for_a_weapon_may_be_mixed() {
    let functions = [("AimPrimary", turn_now("base", Y, 60.)), ("FireWeapon1", move_to("base", Z, 1., 9.))];
    let scratch = game([cob("a", &[], &functions)]);
    let picture = |clip| scratch.thumb(&format!("objects3d/a.s3o --size 16 --clip {clip} --strict"));
    assert_eq!(picture("fire"), picture("aim --time 9"));
    assert_ne!(picture("fire"), picture("idle"));
}

#[test]
fn a_unit_of_kingdoms_walks_when_its_speed_says_so() {
    // The height of the piece follows the speed, which is 0 at rest.
    let speed = [push(&[29]), op(GET_VALUE, &[]), push(&[4096]), op(MULTIPLY, &[])].concat();
    let step = [speed, on_piece(MOVE_NOW, "base", Some(Y), &[]), sleep(200), move_now("base", Y, 0.), sleep(200)];
    let functions = [("Create", call(START_SCRIPT, "MoveWatcher", &[])), ("MoveWatcher", forever(step.concat()))];
    let scratch = Scratch::with([kingdoms(), vec![cob("kingdoms-faces", &[], &functions)]].concat());
    let clips = scratch.run("info objects3d/kingdoms-faces.3do --json").json()["clips"].clone();
    assert_eq!(clips[0]["seconds"].as_f64().map(|seconds| seconds < 0.1), Some(true));
    assert_eq!(clips[1], json!({ "name": "walk", "seconds": 0.4, "looping": true }));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_tree_of_pieces_is_read_in_depth_first_order(child_counts in prop::collection::vec(0usize..4, 1..6), side in 1f32..99.) {
        let leaves = |count| (0..count).map(|_| Piece::square("leaf", [1., 2.], side)).collect();
        let branch = |&count: &usize| Piece { name: "branch".into(), children: leaves(count), ..Piece::default() };
        let root = Piece { children: child_counts.iter().map(branch).collect(), ..Piece::default() };
        let parsed = file::parse(&root.bytes(["a", ""]), &Warnings::default()).unwrap();
        let mut parents = vec![None];
        for &count in &child_counts {
            let branch = parents.len();
            parents.push(Some(0));
            parents.extend(vec![Some(branch); count]);
        }
        prop_assert_eq!(Vec::from_iter(parsed.pieces.iter().map(|piece| piece.parent)), parents);
        for leaf in parsed.pieces.iter().filter(|piece| piece.name == "leaf") {
            prop_assert_eq!([leaf.offset, leaf.vertices[2].position], [Vec3::new(1., 2., 0.), Vec3::new(side, side, 0.)]);
        }
    }

    #[test]
    fn comments_and_other_values_never_change_a_lua_literal(name in "[a-z{}=-][a-z {}=,-]{0,9}[a-z]", noise in "[a-z {}=,'\"-]{0,20}") {
        let file = format!("-- {noise}\nreturn {{ --[[{noise}]] a = [[{noise}]], key = '{name}', b = 1 + 2 }} --{noise}");
        let table = &lua::scan(file.as_bytes()).unwrap().sections[0];
        prop_assert_eq!([table.text("key"), table.text("b")], [Some(name.as_str()), None]);
    }
}
