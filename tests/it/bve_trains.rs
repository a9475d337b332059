//! OpenBVE trains, alone and on a route.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::bve_scenery::scenery;
use crate::support::{Scratch, seeded};

const THREE_CARS: &str = "OPENBVE\n#CAB\n-700\n2500\n-500\n#Car ; the sizes\n30\n1\n\n2\n10\n";

/// Writes a train of three cars of 10 m in the folder `t`. `cube.b3d` has a side of 2.
fn train(files: &[(&str, &str)]) -> Scratch {
    let scratch = scenery();
    scratch.write("t/train.dat", THREE_CARS);
    scratch.write("t/cube.b3d", "[MeshBuilder]\nCube 1");
    scratch.write("Compatibility/exterior.csv", "CreateMeshBuilder\nCube, 0.5");
    for (name, text) in files {
        scratch.write(format!("t/{name}"), text);
    }
    scratch
}

fn all_cars(object: &str) -> String {
    format!("[Exterior]\n0 = {object}\n1 = {object}\n2 = {object}\n3 = absent.b3d\n")
}

fn info(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("info {arguments} --json")).exits(0).json()
}

fn end_of(scratch: &Scratch, options: &str, end: &str, axis: usize) -> f64 {
    (info(scratch, options)["bounds"][end][axis].as_f64().unwrap() * 100.).round() / 100.
}

#[test]
fn each_of_its_files_and_its_folder_open_the_train() {
    let scratch = train(&[("Extensions.cfg", &all_cars("cube.b3d"))]);
    let picture = scratch.thumb("t/train.dat --size 32 --strict");
    assert_eq!(scratch.thumb("t/Extensions.cfg --size 32"), picture);
    assert_eq!(scratch.thumb("t --size 32"), picture);
    scratch.run("explain t").exits(0).says("object cube.b3d of car 2");
    scratch.run("thumb t --size 8 -o all").exits(0);
    assert_eq!(scratch.files("all"), ["cube.b3d.png", "train.dat.png"]);

    let quoted = train(&[("extensions.cfg", &all_cars("\"cube.b3d\" # the body"))]);
    assert_eq!(quoted.thumb("t/train.dat --size 32 --strict"), picture);

    scratch.remove("t/train.dat");
    scratch.write("t/absent.b3d", "[MeshBuilder]\nCube 1");
    let counted = info(&scratch, "t/Extensions.cfg");
    assert_eq!(counted["details"]["train"]["car_centres"].as_array().unwrap().len(), 4);
    assert!(counted["warnings"].to_string().contains("train.dat"));
}

#[test]
fn a_train_dat_that_is_none_or_too_long_is_refused() {
    train(&[("train.dat", "hello")]).run("thumb t/train.dat").exits(2).says("no #CAR section");
    train(&[("train.dat", "#CAR\n1\n1\n1\n1e9")]).run("thumb t/train.dat").exits(2).says("cars in one train");
}

#[test]
fn a_length_that_is_no_number_warns_and_the_driver_may_be_in_any_car() {
    let mistyped = train(&[("extensions.cfg", &format!("{}[Car0]\nLength = abc", all_cars("cube.b3d")))]);
    mistyped.run("thumb t/train.dat --size 8").says("extensions.cfg: line 7: `length` needs 1 number");

    let cars = "<Car/><Car><InteriorView>cube.b3d</InteriorView></Car><DriverCar>1</DriverCar>";
    let scratch = train(&[("train.xml", &format!("<openBVE><Train>{cars}</Train></openBVE>"))]);
    assert_eq!(end_of(&scratch, "t/train.dat --view cab", "max", 2), -14.3);
}

#[test]
fn a_car_without_an_object_is_the_built_in_box() {
    let scratch = train(&[]);
    let bounds = &info(&scratch, "t/train.dat --assets .")["bounds"];
    assert_eq!(
        [&bounds["max"][0], &bounds["max"][2], &bounds["min"][2]].map(|end| (end.as_f64().unwrap() * 10.).round()),
        [13., 0., -306.]
    );
}

#[test]
fn doors_open_by_their_clip_or_by_any_of_their_variables() {
    let door = "[Object]\nStates = cube.b3d\nTranslateYFunction = leftDoors * leftDoorsTarget + 10 * rightDoors[carNumber]\nTranslateXFunction = speed";
    let scratch = train(&[("extensions.cfg", &all_cars("door.animated")), ("door.animated", door)]);
    assert_eq!(info(&scratch, "t/train.dat")["clips"][1], json!({ "name": "doors", "seconds": 3., "looping": false }));
    let heights = |options: &str| {
        [("min", 1.), ("max", -1.)]
            .map(|(end, half)| end_of(&scratch, &format!("t/train.dat {options}"), end, 1) + half)
    };
    assert_eq!(heights(""), [0., 0.]);
    assert_eq!(heights("--clip doors --time 1.5"), [5.5, 5.5]);
    assert_eq!(heights("--set bve.var.doors=1"), [11., 11.]);
    assert_eq!(heights("--set bve.var.leftDoors[2]=1"), [1., 1.]);
    assert_eq!(heights("--set bve.var.rightDoors[2]=1"), [0., 10.]);
    assert_eq!(["min", "max"].map(|end| end_of(&scratch, "t/train.dat --set bve.var.speed[1]=4", end, 0)), [-1., 5.]);
}

#[test]
fn the_cab_is_seen_from_the_drivers_eye() {
    // The eye is at (-0.7, 2.5, 4.5) in the first car, and looks down by 1 in 4.
    let mark = "[MeshBuilder]\nCube 0.2\nTranslate -0.7, 2, 6.5\nColor 200, 0, 0";
    let cab = "[Object]\nStates = mark.b3d\nStateFunction = cameraMode";
    let scratch = train(&[("extensions.cfg", &all_cars("cube.b3d")), ("mark.b3d", mark), ("panel.animated", cab)]);
    assert_eq!(scratch.middle("t/train.dat --view cab --unlit"), [200, 0, 0]);
    scratch.write("a.csv", "Structure.Rail(0) rail.b3d\nWith Track\n0, .Curve 50\n200, .Pitch 0");
    assert_eq!(scratch.middle("a.csv --set bve.train=t --view cab --unlit --time 2"), [200, 0, 0]);

    scratch.remove("t/panel.animated");
    scratch.run("thumb t/train.dat --view cab --size 8").exits(0).says("no cab view");
    scratch.run("thumb a.csv --set bve.train=t --view cab --size 8").exits(0).says("flat panels are not drawn");
    scratch.run("thumb a.csv --set bve.train=nowhere").exits(2).says("has no train.dat");
}

#[test]
fn a_train_rides_with_its_axles_on_the_track() {
    let scratch = train(&[
        ("train.dat", "#CAR\n1\n1\n1\n0\n10"),
        ("extensions.cfg", "[Car0]\nObject = dot.b3d\nAxles = -3, 3"),
        ("dot.b3d", "[MeshBuilder]\nCube 0.001"),
    ]);
    scratch.write("a.csv", "Structure.FreeObj(0) hut.b3d\nWith Track\n0, .Curve 20\n200, .Pitch 0");
    for (options, centre) in [("", 5.), ("--set bve.position=25", 20.), ("--set bve.ride=30 --time 3", 20.)] {
        // The middle of the chord lies inside the circle, whose centre is at x = 20.
        let radius = 20. * libm::cos(3. / 20.);
        let angle: f64 = centre / 20.;
        for (axis, expected) in [(0, 20. - radius * libm::cos(angle)), (2, radius * libm::sin(angle))] {
            let actual = end_of(&scratch, &format!("a.csv --set bve.train=t/train.dat {options}"), "max", axis);
            assert!((actual - expected).abs() < 0.02, "{options}: {actual} is not {expected}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn both_kinds_of_file_space_the_cars_alike(length in 1u8..30, least in 0u8..4, more in 0u8..4) {
        let greatest = least + more;
        let extensions = format!("{}[Car1]\nLength = {length}\n[Coupler0]\nDistances = {least}, {greatest}", all_cars("cube.b3d"));
        let car = "<Car><Object>cube.b3d</Object></Car>";
        let xml = format!("<openBVE><Train>{car}<Coupler><Minimum>{least}</Minimum><Maximum>{greatest}</Maximum></Coupler><Car>car.xml</Car>{car}{car}</Train></openBVE>");
        let car_xml = format!("<openBVE><Car><Length>{length}</Length><Object>cube.b3d</Object></Car></openBVE>");
        let last_centre = -(10. + f64::from(least + greatest) / 2. + f64::from(length) + 0.3 + 5.);
        for files in [&[("extensions.cfg", &*extensions)][..], &[("train.xml", &xml), ("car.xml", &car_xml), ("extensions.cfg", "")]] {
            prop_assert!((end_of(&train(files), "t/train.dat", "min", 2) + 1. - last_centre).abs() < 0.011);
        }
    }
}
