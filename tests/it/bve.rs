//! OpenBVE objects.

use serde_json::{Value, json};

use crate::builders::png;
use crate::support::Scratch;

const SQUARE: &str =
    "CreateMeshBuilder\nAddVertex,0,1,0\nAddVertex,1,1,0\nAddVertex,1,0,0\nAddVertex,0,0,0\nAddFace,0,1,2,3\n";
const FACE_ON: &str = "--eye 0.5,0.5,-9 --target 0.5,0.5,0 --ortho=0.5 --size 4";

fn with_square(animated: &str) -> Scratch {
    Scratch::with([("square.csv", SQUARE.into()), ("a.animated", animated.into())])
}

fn info(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("info {arguments} --json")).exits(0).json()
}

#[test]
fn light_follows_openbves_arithmetic() {
    // By day the colour is scaled by 160/255 * (1 + 0.447), and the emissive colour is added to that factor.
    // At night the factor is 32/255 * 1.447 * (1 - 0.7 * 0.8).
    let cases = [
        ("", "", [232, 232, 232]),
        ("SetColor,200,100,50", "", [182, 91, 45]),
        ("SetColor,200,100,50\nSetEmissiveColor,0,100,255", "", [182, 191, 255]),
        ("SetEmissiveColor,0,100,255\nSetColor,200,100,50", "", [182, 91, 45]),
        ("", "--ambient 202020 --diffuse 202020", [20, 20, 20]),
    ];
    for (commands, options, [r, g, b]) in cases {
        let scratch = Scratch::with([("a.csv", format!("{SQUARE}{commands}").into())]);
        assert_eq!(scratch.thumb(&format!("a.csv {FACE_ON} {options}"))[(2, 2)].0, [r, g, b, 255], "{commands}");
    }
}

#[test]
fn a_texture_is_found_whatever_the_encoding_and_case() {
    use encoding_rs::{BIG5, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1252};
    // In the first two names, the second byte of the first character is a backslash.
    let names = [("表示", SHIFT_JIS), ("許功", BIG5), ("tür", WINDOWS_1252), ("wieża", WINDOWS_1250), ("表示", UTF_8)];
    for (name, encoding) in names {
        let text = format!("{SQUARE}LoadTexture,ART\\{name}.PNG\n").replace('\n', "\r");
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [encoding.encode(&text).0.into_owned(), utf16] {
            let scratch = Scratch::with([
                ("a.csv".to_owned(), file),
                (format!("art/{name}.png"), png(1, 1, |_, _| [9, 8, 7, 255])),
            ]);
            assert_eq!(scratch.thumb(&format!("a.csv {FACE_ON} --unlit --strict"))[(2, 2)].0, [9, 8, 7, 255]);
        }
    }
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_drawn() {
    let scratch = Scratch::with([("a.csv", format!("{SQUARE}AddFace,0,1,9\nWobble,3\nTranslate,2\n").into())]);
    scratch.run("thumb a.csv").exits(0).says("line 7").says("line 8");
    assert_eq!(info(&scratch, "a.csv")["bounds"], json!({ "min": [2., 0., 0.], "max": [3., 1., 0.] }));
}

#[test]
fn a_csv_table_is_skipped_in_a_folder_and_rejected_when_named() {
    let scratch = Scratch::with([("in/a.csv", SQUARE.into()), ("in/fares.csv", b"from,to,fare\nA,B,3\n".into())]);
    let run = scratch.run("thumb in -o out --strict").exits(0);
    assert!(scratch.files("out") == ["a.csv.png"] && !run.stderr.contains("fares"));
    scratch.run("thumb in/fares.csv").exits(2).says("not an OpenBVE object or route");
}

#[test]
fn a_variable_is_listed_set_and_swept() {
    let scratch = with_square("[Object]\nStates = square.csv\nTranslateXFunction = 10 * leftDoors + pluginState[3]");
    assert_eq!(info(&scratch, "a.animated")["details"]["variables"], json!(["leftDoors", "pluginState[3]"]));
    let cases = [
        ("", 0.),
        ("--set bve.var.leftdoors=0.5 --set bve.var.pluginState[3]=2 --set bve.var.pluginState[4]=9", 7.),
        ("--set bve.var.leftDoors=0..1 --set bve.seconds=4 --time 1", 2.5),
        ("--set bve.var.leftDoors=0..1 --time 99", 10.),
    ];
    for (options, x) in cases {
        assert_eq!(info(&scratch, &format!("a.animated {options}"))["bounds"]["min"][0], x, "{options}");
    }
    scratch.run("thumb a.animated --set bve.var.leftDors=1").exits(2).says("leftDoors");
}

#[test]
fn a_damped_part_has_settled_unless_the_warmup_is_given() {
    let scratch = with_square("[Object]\nStates = square.csv\nRotateZFunction = pi\nRotateZDamping = 0.5, 1");
    let min_x = |options: &str| info(&scratch, &format!("a.animated {options}"))["bounds"]["min"][0].as_f64().unwrap();
    assert_eq!([min_x(""), min_x("--set bve.warmup=0")].map(f64::round), [-1., 0.]);
}

#[test]
fn a_frame_of_a_turntable_is_the_thumbnail_of_its_time() {
    let scratch = with_square(
        "[Object]\nStates = square.csv\nRotateZFunction = value + delta * random[0, 2]\nRotateZDamping = 9, 0.3",
    );
    let camera = "--eye 0,0,-9 --target 0,0,0 --size 32";
    scratch.run(&format!("turntable a.animated {camera} --no-spin --frames 4 --image-format frames -o f")).exits(0);
    let frames = scratch.files("f");
    assert!(scratch.picture(&format!("f/{}", frames[2])) == scratch.thumb(&format!("a.animated {camera} --time 1.5")));
    assert!(scratch.read(format!("f/{}", frames[2])) != scratch.read(format!("f/{}", frames[1])));
}

#[test]
fn a_script_is_not_run() {
    with_square("[Object]\nStates = square.csv\nStateScript = a.cs")
        .run("thumb a.animated")
        .exits(0)
        .says("line 3")
        .says("script");
}

#[test]
fn cycles_bad_formulas_and_huge_cylinders_are_reported_by_file_and_line() {
    let scratch = with_square("[Include]\nsquare.csv\nb.animated");
    scratch.write("b.animated", "; back again\n[Include]\nA.animated");
    scratch.run("thumb a.animated").exits(0).says("b.animated").says("line 3").says("form a cycle");

    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    for (formula, cause) in [("2 * -3", "line 3"), (&deep, "nest"), (&"-".repeat(100_000), "line 3")] {
        scratch.write("a.animated", format!("[Object]\nStates = square.csv\nRotateXFunction = {formula}"));
        let run = scratch.run("thumb a.animated").exits(0).says("a.animated").says("line 3").says(cause);
        assert!(run.stderr.len() < 500);
    }

    scratch.write("c.b3d", "[MeshBuilder]\nCube 1\nCylinder 1000000000, 1, 1, 1");
    scratch.run("thumb c.b3d").says("c.b3d").says("line 3").says("sides of one cylinder");
}

#[test]
fn the_comment_that_starts_first_wins() {
    let scratch =
        Scratch::with([("a.csv", format!("{SQUARE}/* see http://x.org; */ Translate,1 // /*\nTranslate,2").into())]);
    assert_eq!(info(&scratch, "a.csv")["bounds"]["min"][0], 3.);
}

#[test]
fn mistakes_in_an_animated_file_are_reported() {
    let scratch = with_square("[Object]\nStates = square.csv\nRotateXFuncton = 1\nRotateYDamping = 1\n[Object]");
    scratch
        .run("thumb a.animated")
        .exits(0)
        .says("line 3: this key")
        .says("line 4: damping")
        .says("line 5: this object");
}
