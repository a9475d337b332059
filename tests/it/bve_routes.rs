//! OpenBVE routes.

use serde_json::{Value, json};

use crate::support::{Scratch, painted_box};

const ROUTE: &str = "Railway/Route/Line/a.csv";

/// Writes a route with the given track commands. Free object 0 is a cube of side 2, and 1 names a file that is missing.
fn route(track: &str) -> Scratch {
    let head = "With Structure\n.FreeObj(0) Things\\Cube.b3d\n.FreeObj(1) lost.b3d\nWith Track\n0, .Pitch 0\n";
    Scratch::with([
        (ROUTE, format!("{head}{track}").into()),
        ("Railway/Object/things/cube.b3d", b"[MeshBuilder]\nCube 1".into()),
    ])
}

fn info(scratch: &Scratch, options: &str) -> Value {
    scratch.run(&format!("info {ROUTE} --json {options}")).exits(0).json()
}

#[test]
fn the_preprocessor_runs_before_positions_are_sorted() {
    let scratch = route(
        "$Sub(1) = 7, $If(0), 10, .FreeObj 0;0;99, $Else(), $Include(more.txt:100), $EndIf()\n20, .FreeObj 0;0;-$Rnd(3;3)",
    );
    scratch.write("Railway/Route/Line/more.txt", "5, .FreeObj 0; 0; $Sub(1); $Chr(52)");
    assert_eq!(info(&scratch, "")["bounds"], json!({ "min": [-4., -1., 19.], "max": [8., 5., 106.] }));
}

#[test]
fn only_what_is_near_the_driver_is_loaded() {
    let scratch = route("30, .FreeObj 0;0\n5030, .FreeObj 0;0\n9000, .FreeObj 0;1");
    let near = info(&scratch, "--set bve.position=5000");
    assert_eq!(
        (&near["bounds"]["min"][2], &near["triangles"], &near["warnings"]),
        (&json!(5029.), &json!(12), &json!([]))
    );
    scratch.run(&format!("thumb {ROUTE} --set bve.position=8990")).says("lost.b3d");
}

#[test]
fn the_driver_rides_along_the_track() {
    // At eye height, the cube's front is 2 m high, and a picture 83 px high has a focal length of 100.
    let scratch = route("101, .FreeObj 0; 0; 0; 2.7");
    for (options, distance) in
        [("--set bve.position=80", 20.), ("--set bve.position=0 --set bve.ride=180 --time 3", 10.)]
    {
        let [left, right, top, bottom] = painted_box(&scratch.thumb(&format!("{ROUTE} --size 83 --aa 1 {options}")));
        assert!((f64::from(bottom - top + 1) - 200. / distance).abs() <= 1. && left + right == 82, "{options}");
    }
    scratch
        .run(&format!(
            "turntable {ROUTE} --set bve.position=0 --set bve.ride=90 --size 83 --frames 4 --image-format frames -o f"
        ))
        .exits(0);
    let widths = scratch.files("f").into_iter().map(|name| painted_box(&scratch.picture(&format!("f/{name}")))[1]);
    assert!(widths.is_sorted_by(|a, b| a <= b));
}

#[test]
fn a_file_that_includes_itself_is_reported() {
    let scratch = route("$Include(more.txt)\n10, .FreeObj 0;0");
    scratch.write("Railway/Route/Line/more.txt", "; again\n$Include(more.txt)");
    scratch.run(&format!("thumb {ROUTE}")).says("more.txt").says("line 2").says("form a cycle");
}

#[test]
fn routes_are_found_and_read_however_people_write_them() {
    let texts: [&[u8]; 5] = [
        b"With Structure;\n.FreeObj(0) things/cube.b3d\nWith\tTrack ;main line\n50 ;bridge, .FreeObj 0;0",
        b"Structure.FreeObj(0).Load things/cube.b3d\n0, Track.Pitch 0, 50, Track.FreeObj(0;0)\n; no MeshBuilder here",
        b"With(Structure)\n\x81\x40.FreeObj(0) things/cube.b3d\nWith Track\n\x81\x4050,\x81\x40.FreeObj 0;0",
        "With Structure\n\u{a0}.FreeObj(0) things/cube.b3d\nWith Track\n\u{a0}50,\u{3000}.FreeObj 0;0".as_bytes(),
        b"$Include(../Line/a.csv)",
    ];
    let scratch = route("50, .FreeObj 0;0");
    for (index, text) in texts.iter().enumerate() {
        scratch.write(format!("Railway/Route/Train/{index}.csv"), text);
    }
    let report = scratch.run("thumb Railway/Route/Train --size 16 --view top --strict --report -").exits(0).json();
    let triangles = report["jobs"].as_array().unwrap().iter().map(|job| job["stats"]["triangles"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(triangles), [12; 5]);
}

#[test]
fn mistakes_are_reported() {
    let run = route("10, .FreeObj 0;0, .FreeObj 0;7, .Curve wide\n$If(0)").run(&format!("thumb {ROUTE}")).exits(0);
    run.says("FreeObj(7)").says("line 6: a command's value is not a number").says("$EndIf");
}

#[test]
fn a_mistyped_command_is_reported_but_one_that_places_nothing_is_not() {
    let warnings =
        info(&route("0, .Sig 2, .Limit 80, .Sta Here\n10, .Curv 400, .FreeObj 0;0"), "")["warnings"].to_string();
    assert!(warnings.contains("line 7") && warnings.contains("did you mean `track.curve`"), "{warnings}");
    assert_eq!(warnings.matches("unknown").count(), 1);
}
