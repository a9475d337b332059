//! The sky, fog, light, signals and dialects of OpenBVE routes. The objects are those of the goldens.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::builders::bve::paletted_png;
use crate::builders::png;
use crate::support::{Scratch, repository, seeded};

/// Returns the goldens' scenery, with flat images in three colours and a white wall that faces the driver.
pub fn scenery() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_in(&repository().join("golden/bve/scenery"));
    for (name, colour) in [("red", [200, 0, 0, 255]), ("green", [0, 200, 0, 255]), ("blue", [0, 0, 200, 255])] {
        scratch.write(format!("Object/{name}.png"), png(2, 2, |_, _| colour));
    }
    scratch.write("Object/wall.b3d", "[MeshBuilder]\nCube 900, 900, 1\nTranslate 0, 0, 1\nColor 200, 200, 200");
    scratch
}

fn route(head: &str, track: &str) -> Scratch {
    let scratch = scenery();
    scratch.write(
        "a.csv",
        format!("Structure.FreeObj(0) wall.b3d\n{head}\nWith Track\n0, .Pitch 0\n{track}\n900, .Pitch 0"),
    );
    scratch
}

fn info(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("info {arguments} --json")).exits(0).json()
}

fn part_names(info: &Value) -> Vec<&str> {
    info["parts"].as_array().unwrap().iter().map(|part| part["name"].as_str().unwrap()).collect()
}

fn assert_near(actual: [u8; 3], expected: [u8; 3]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{actual:?} is not {expected:?}");
}

#[test]
fn the_sky_belongs_to_the_cameras_track_position_and_no_far_plane_cuts_it() {
    let head = "Texture.Background(3) red.png\nStructure.Back(1) green.png\nTexture.Background(2) absent.png";
    let scratch = route(head, "110, .Back 1\n200, .Back 2\n300, .Back 9");
    let at = |options: &str| scratch.middle(&format!("a.csv --allow missing-texture {options}"));
    assert_eq!(at("--set bve.position=99 --set bve.ride=0"), [200, 0, 0]);
    assert_eq!(at("--set bve.position=100 --far 5"), [0, 200, 0]);
    assert_eq!(at("--set bve.position=400 --ambient 000000"), [0, 200, 0]);
    assert_eq!(at("--set bve.position=50 --time 6"), [0, 200, 0]);
    assert_eq!(at("--eye 30,9,150 --target 0,900,0"), [0, 200, 0]);
    assert_eq!(at("--hide sky --background 000009 --allow empty"), [0, 0, 9]);
}

#[test]
fn the_image_is_fixed_to_the_world_and_repeats_as_often_as_the_route_says() {
    for (repeats, halves) in [(6, [0, 200]), (3, [200, 0])] {
        // With 6 repeats +z meets the image's left edge, and with 3 its middle.
        let scratch = route(&format!("Texture.Background(0) halves.png\nTexture.Background(0).X {repeats}"), "");
        scratch.write("Object/halves.png", png(64, 2, |x, _| [if x < 32 { 200 } else { 0 }, 0, 9, 255]));
        assert_eq!([-20, 20].map(|x| scratch.middle(&format!("a.csv --eye 0,3,0 --target {x},3,100"))[0]), halves);
    }
}

#[test]
fn a_background_xml_follows_the_clock_and_fades() {
    let scratch = route("Texture.Background(0) clock.xml", "");
    let entry = |time, name| {
        format!(
            "<Background><Time>{time}</Time><Texture>{name}.png</Texture><TransitionTime>10</TransitionTime></Background>"
        )
    };
    scratch
        .write("Object/clock.xml", format!("<openBVE>{}{}</openBVE>", entry("17.3015", "blue"), entry("6:00", "red")));
    let at = |clock| scratch.middle(&format!("a.csv --set bve.clock={clock}"));
    assert_eq!([at("3:00"), at("17:30:14"), at("17:31")], [[200, 0, 0], [200, 0, 0], [0, 0, 200]]);
    assert_near(at("17:30:20"), [100, 0, 100]);

    scratch.write("Object/clock.xml", "<openBVE>\n<Background></openBVE>");
    scratch.run("thumb a.csv --size 8").says("clock.xml: line 2: bad XML");
}

#[test]
fn fog_goes_by_distance_and_changes_within_a_block_or_between_commands() {
    let track = "0, .Fog 0; 100; 0; 0; 100\n100, .Fog 0; 300; 100; 0; 100";
    let wall_at = |option: &str, position: f64, target: &str| {
        let scratch = route(option, &format!("{track}\n{}, .FreeObj 0; 0", position + 40.));
        scratch.middle(&format!("a.csv --unlit --fov 1 --eye 0,0,{position} --target {target},0,{}", position + 40.))
    };
    // The wall is 200, and keeps (end - distance) / end of that.
    assert_near(wall_at("", 50., "0"), [120, 120, 160]);
    assert_near(wall_at("", 50., "30"), [100, 100, 150]);
    assert_near(wall_at("", 112.5, "0"), [170, 160, 180]);
    assert_near(wall_at("Options.FogBehavior 1", 50., "0"), [170, 160, 180]);

    let foggy_sky = route("Texture.Background(0) red.png", "0, .Fog 0; 1200; 0; 0; 200");
    assert_near(foggy_sky.middle("a.csv --fov 1 --far 50"), [100, 0, 100]);
    assert_eq!(route("Texture.Background(0) red.png", "0, .Fog 600; 601").middle("a.csv"), [200, 0, 0]);
}

#[test]
fn a_light_xml_is_mixed_along_a_cosine_and_wraps_at_midnight() {
    let scratch = route("Route.DynamicLight day.xml", "40, .FreeObj 0; 0");
    let entry = |time, colour| {
        format!(
            "<Brightness><Time>{time}</Time><AmbientLight>{colour}</AmbientLight><DirectionalLight>0,0,0</DirectionalLight></Brightness>"
        )
    };
    scratch.write(
        "day.xml",
        format!("<openBVE>{}{}</openBVE>", entry("06.00", "255,255,51"), entry("18.00", "51,255,255")),
    );
    // A third of the way, the cosine has come a quarter.
    assert_near(scratch.middle("a.csv --set bve.clock=10:00"), [160, 200, 80]);
    assert_near(scratch.middle("a.csv --set bve.clock=22:00"), [80, 200, 160]);
}

#[test]
fn a_crack_ends_as_far_from_the_second_rail_as_it_starts_from_the_first() {
    let track = "0, .RailStart 1; 5; 0; 0, .Crack 0; 1; 0\n25, .Rail 1; 12";
    let both = route("Structure.CrackL(0) hut.b3d\nStructure.CrackR(0) crack.b3d", track);
    assert_eq!(info(&both, "a.csv")["bounds"], json!({ "min": [1.5, 0., 0.], "max": [10.5, 0., 25.] }));
    assert_eq!(info(&route("Structure.CrackL(0) crack.b3d", track), "a.csv")["triangles"], 0);
}

#[test]
fn signals_show_the_first_aspect_that_their_section_allows() {
    let built_in = route("", "20, .Signal 2; ; 0.1; 2.7");
    let colours =
        [0, 1, 2, 9].map(|section| built_in.middle(&format!("a.csv --unlit --set bve.var.section={section}")));
    assert_eq!(colours, [[220, 60, 50], [70, 220, 90], [70, 220, 90], [70, 220, 90]]);
    assert_eq!(info(&route("", "20, .Signal 2; ; 0; -1"), "a.csv")["triangles"], 0);

    let of_images = route("Signal(0) signal", "20, .SigF 0; 0; 0; 1.2");
    let colours =
        [0, 3].map(|section| of_images.middle(&format!("a.csv --fov 2 --unlit --set bve.var.section={section}")));
    assert_eq!(colours, [[220, 60, 50], [70, 220, 90]]);
}

#[test]
fn the_compatibility_folder_is_found_through_assets_and_its_absence_is_one_warning() {
    let scratch = scenery();
    scratch.write(
        "other/Railway/Route/a.csv",
        "With Track\n0, .Stop 1, .Limit 7; -1, .Signal 2; ; 3; -1\nStructure.Rail(9) null.csv",
    );
    let alone = info(&scratch, "other/Railway/Route/a.csv");
    assert_eq!(alone["warnings"].as_array().unwrap().len(), 1);
    assert!(alone["warnings"][0]["message"].as_str().unwrap().contains("Data/Compatibility"));

    let found = info(&scratch, "other/Railway/Route/a.csv --assets .");
    assert_eq!(
        part_names(&found),
        ["stop.csv", "limit_straight.csv", "limit_1_digit.csv", "red.csv", "green.csv", "signal_post.csv"]
    );
    assert_eq!([&found["warnings"], &found["textures"][0]["name"]], [&json!([]), &json!("Graphics/limit_7.png")]);
}

#[test]
fn stations_are_listed_and_a_camera_stands_at_one() {
    let scratch =
        route("Texture.Background(0) red.png", "30, .Sta High Street; 8.00\n60, .Stop 0\n80, .Stop 0\n510, .Station");
    let stations = json!([{ "name": "High Street", "position": 25., "stops": [60., 80.] }, { "name": "Station 2", "position": 500., "stops": [] }]);
    assert_eq!(info(&scratch, "a.csv")["details"]["route"]["stations"], stations);
    let position = |station: &str| {
        let mut command = scratch.command("info a.csv --json --set");
        crate::support::finish(command.arg(format!("bve.station={station}"))).json()["details"]["route"]["position"]
            .clone()
    };
    assert_eq!([position("high street"), position("2")], [60., 500.]);
    scratch.run("thumb a.csv --set bve.station=HighStreet").exits(2).says("High Street");
    scratch.run("thumb a.csv --size 8 --vary bve.station=* -o all").exits(0);
    assert_eq!(scratch.files("all").iter().filter(|name| name.contains("Station") || name.contains("High")).count(), 2);
}

#[test]
fn hacks_are_for_routes_unless_the_setting_or_the_route_says_otherwise() {
    let corner = |scratch: &Scratch, arguments: &str| {
        scratch.middle(&format!(
            "{arguments} --unlit --background 00ff00 --allow empty --fov 1 --target -2.5,0.5,20 --eye -2.5,0.5,-9"
        ))
    };
    let keyed = |head: &str| route(&format!("Structure.FreeObj(1) keyed.b3d\n{head}"), "20, .FreeObj 0; 1");
    assert_eq!(corner(&keyed(""), "a.csv"), [0, 255, 0]);
    assert_eq!(corner(&keyed(""), "a.csv --set bve.hacks=off"), [0, 0, 250]);
    assert_eq!(corner(&keyed("Options.CompatibleTransparencyMode 0"), "a.csv"), [0, 0, 250]);
    assert_eq!(corner(&scenery(), "Object/keyed.b3d"), [0, 0, 250]);
    assert_eq!(corner(&scenery(), "Object/keyed.b3d --set bve.hacks=on"), [0, 255, 0]);

    // The key is in this palette, so the colour next to it stays.
    let exact = keyed("");
    exact.write("Object/paletted.png", paletted_png([[0, 0, 250], [0, 0, 255]]));
    assert_eq!(corner(&exact, "a.csv"), [0, 0, 250]);
}

#[test]
fn a_bve5_map_is_named_as_such() {
    let scratch = Scratch::with([("map.txt", b"\xef\xbb\xbfBveTs Map 2.02:utf-8\n0;\n".to_vec())]);
    scratch.run("thumb map.txt").exits(2).says("BVE5 map");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_route_is_the_same_in_rw_and_with_sections(x in -9i32..9, position in 0u32..90, height in 0u32..4, is_left: bool) {
        let objects = "Ground(0)=grass.b3d\nFreeObj(2)=hut.b3d\nFormL(0)=left.b3d\nFormR(0)=right.b3d\n";
        let csv_objects = objects.replace('=', " ");
        let side = if is_left { "L" } else { "R" };
        let track = format!("0, Height {height}.3, Ground 4, Form 0; {side}\n{position}, FreeObj -1; 2; {x}");
        let with_dots = format!("With Structure\n.{}\nCycle.Ground(4) 0; 0\nWith Track\n{}", csv_objects.trim().replace('\n', "\n."), track.replace(", ", ", ."));
        let rw_side = if is_left { -9 } else { 9 };
        let rw = format!("A line, @ 5 km\n[Object]\n{objects}[Cycle]\n4=0,0\n[Railway] ; the track\n0 @Height({height}) @Ground(4)@Form(0,{rw_side}) ; @FreeObj(0,2)\n{position}@FreeObj(-1,2,{x})");
        let scratch = scenery();
        scratch.write("a.csv", with_dots);
        scratch.write("b.csv", format!("[Object]\n{csv_objects}Cycle.Ground(4) 0; 0\n[Railway]\n{track}"));
        scratch.write("c.rw", rw);
        let [a, b, c] = ["a.csv", "b.csv", "c.rw"].map(|name| scratch.thumb(&format!("{name} --size 24 --strict --pitch 10")));
        prop_assert!(a == b && a == c);
    }
}
