//! DirectX .x: encodings, lookup, poses worked out by hand, and damaged files.

use std::sync::Arc;

use polykiln::internals::shot::Renderer;
use serde_json::{Value, json};

use crate::builders::{self, x, x_sample};
use crate::support::RenderStill;
use crate::support::{FACE_ON, Scratch, repository};

const HEADER: &str = "xof 0303txt 0032\n";
const SQUARE: &str = "4; 0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;; 1; 4;0,1,2,3;;";

fn rule_models() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_in(&repository().join("golden/x/models"));
    scratch
}

/// Writes `a.x`, a text file with this body.
fn file(body: &str) -> Scratch {
    Scratch::with([("a.x", format!("{HEADER}{body}").into_bytes())])
}

/// Returns the minimum and maximum of the bounds that `info` reports, rounded to hundredths.
fn bounds(scratch: &Scratch, arguments: &str) -> [[f64; 3]; 2] {
    let info = scratch.run(&format!("info --json {arguments}")).exits(0).json();
    ["min", "max"]
        .map(|end| [0, 1, 2].map(|axis| (info["bounds"][end][axis].as_f64().unwrap() * 100.0).round() / 100.0))
}

/// Returns a file with one square, whose material names this texture.
fn textured(name: &[u8]) -> Vec<u8> {
    let head = format!(
        "{HEADER}Mesh {{ {SQUARE} MeshMaterialList {{ 1;1;0; Material {{ 1;1;1;1;;0;0;0;0;;0;0;0;; TextureFilename {{ \""
    );
    [head.as_bytes(), name, b"\"; } } } }"].concat()
}

#[test]
fn every_encoding_and_way_of_saving_gives_the_same_picture() {
    let scratch = Scratch::with(x_sample::files());
    let text = String::from_utf8(scratch.read("koi.x")).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (head, body) = text.split_at(16);
    let sloppy = body
        .replace(',', ";;\t")
        .replace("Mesh koi", "template Mesh { <A-B> DWORD n; [...] }\n} Odd { \"}\"; { x } } MESH 1 koi");
    let expected = scratch.run("thumb koi.x -o - --time 0.3 --size 64").exits(0).stdout;
    for (name, bytes) in [
        ("bin32", x::binary(&text, 32)),
        ("bin64", x::binary(&text, 64)),
        ("tzip", x::compressed(text.as_bytes())),
        ("bzip", x::compressed(&x::binary(&text, 32))),
        ("cr", text.replace('\n', "\r").into_bytes()),
        ("bom", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
        ("utf16", utf16),
        ("sloppy", format!("{head}{sloppy}").into_bytes()),
    ] {
        scratch.write(name, bytes);
        assert!(
            scratch.run(&format!("thumb {name} -o - --time 0.3 --size 64 --strict")).exits(0).stdout == expected,
            "{name}"
        );
    }
}

#[test]
fn poses_are_what_the_keys_and_weights_say() {
    let scratch = rule_models();
    // A square of side 22 turned by 45 degrees about (17, 17) reaches 11 * sqrt(2) from there.
    assert_eq!(bounds(&scratch, "matrix-keys.x --time 0.5"), [[1.44, 1.44, 0.0], [32.56, 32.56, 0.0]]);
    assert_eq!(bounds(&scratch, "skin-at-rest.x"), [[0.0; 3], [32.0, 32.0, 0.0]]);
    assert_eq!(bounds(&scratch, "instancing.x"), [[0.0; 3], [34.0, 34.0, 0.0]]);
    // The letter rises by 24 in 20 ticks. The clip's length is its last pose, and after that it wraps.
    let rise = |options: &str| bounds(&scratch, &format!("frame-ticks.x {options}"))[1][1] - 16.0;
    let slow = "--set x.ticks-per-second=10";
    let times = [
        "--time 0.5".to_owned(),
        format!("{slow} --time 2"),
        format!("{slow} --time 2.5"),
        "--clip none --time 0.5".to_owned(),
    ];
    assert_eq!(times.map(|options| rise(&options)), [18.0, 24.0, 6.0, 0.0]);
    let clips = |options: &str| scratch.run(&format!("info frame-ticks.x --json {options}")).json()["clips"].clone();
    assert_eq!(clips("--set x.profile=d3d9"), json!([{"name": "move", "seconds": 20.0 / 4800.0, "looping": true}]));
}

#[test]
fn a_vertex_without_weights_follows_its_frame_and_odd_weights_are_normalised() {
    let moved = |x: i32| format!("1,0,0,0, 0,1,0,0, 0,0,1,0, {x},0,0,1;;");
    let bone = |name: &str| format!("SkinWeights {{ \"{name}\"; 1; 1; 1.0; {} }}", moved(0));
    let frames = format!("Frame a {{ FrameTransformMatrix {{ {} }} }} Frame B {{ }}", moved(100));
    let mesh = format!(
        "Frame {{ FrameTransformMatrix {{ {} }} Mesh {{ {SQUARE} {} {} {} }} }}",
        moved(-5),
        bone("a"),
        bone("b"),
        bone("lost")
    );
    let scratch = file(&format!("{frames}\n{mesh}"));
    assert_eq!(bounds(&scratch, "a.x"), [[-5.0, 0.0, 0.0], [66.0, 16.0, 0.0]]);
    scratch.run("info a.x").says("line 3: skin weights name a frame that the file lacks");
}

#[test]
fn clips_are_chosen_by_name_or_number_and_can_come_from_another_file() {
    let set = |name: &str, x: u8| {
        format!("AnimationSet {name} {{ Animation {{ AnimationKey {{ 2; 1; 0;3;{x},0,0;; }} {{ f }} }} }}\n")
    };
    let scratch = file(&format!("Frame f {{ Mesh {{ {SQUARE} }} }}\n{}{}", set("Walk_fast", 1), set("Idle", 2)));
    scratch.write("jump.x", format!("{HEADER}{}", set("Jump", 3)));
    let left = |options: &str| bounds(&scratch, &format!("a.x {options}"))[0][0];
    let options =
        ["", "--clip 0", "--clip walk", "--clip none", "--set x.clips=jump.x", "--set x.clips=jump.x --clip Idle"];
    assert_eq!(options.map(left), [2.0, 1.0, 1.0, 0.0, 3.0, 2.0]);
    scratch.run("thumb a.x --clip run --strict").exits(1).says("no clip `run`").says("0 `Walk_fast`, 1 `Idle`");
    scratch.run("thumb jump.x").exits(0).says("only clips: apply them to a model with --set x.clips=FILE");
    scratch.write("other.x", format!("{HEADER}Frame g {{ Mesh {{ {SQUARE} }} }}"));
    scratch.run("thumb other.x --set x.clips=jump.x").exits(2).says("jump.x has no clip for any frame");
}

#[test]
fn colours_follow_the_fixed_function_formulas() {
    let material = "MeshMaterialList { 1;1;0; Material { 0.8;0.4;0.2;0.5;; 9; 1;1;1;; 0;0;0.2;; } }";
    let scratch = file(&format!("Mesh {{ {SQUARE} {material} }}"));
    let middle = |options: &str| scratch.thumb(&format!("a.x --view front --size 8 {options}")).get_pixel(4, 4).0;
    // N.L is 0.6 and the ambient term 0.2. The emissive blue is added, and there is no highlight.
    assert_eq!(middle("--set x.profile=d3d9 --light 0,4,-3 --ambient 333333 --diffuse ffffff"), [163, 82, 92, 255]);
    assert_eq!(middle("--unlit --background 0000ff"), [102, 51, 153, 255]);
    // Red glass over blue glass, which the file stores in the wrong order.
    let glass = rule_models().thumb(&format!("alpha-passes.x {FACE_ON} --background 000000"));
    assert_eq!(glass.get_pixel(19, 20).0, [144, 61, 89, 255]);
}

#[test]
fn a_texture_is_found_however_it_is_named() {
    for (named, shipped) in [
        (&b"SKIN.PNG"[..], "models/skin.png"),
        (b".\\\\maps\\\\skin.png", "models/Maps/skin.png"),
        (b"C:\\Documents\\artist\\skin.png", "models/skin.png"),
        (b"C_/art/skin.tga", "models/skin.dds"),
        (b"skin.png", "models/Textures/skin.png"),
        (b"skin.png", "tex/skin.png"),
        (b"..\\shared\\skin.png", "shared/skin.png"),
        (b"data/maps/skin.png", "data/maps/skin.png"),
        // The second byte of the first character is a backslash.
        (b"\x95\x5c\x8e\x86.png", "models/表紙.png"),
        (b"t\xeate.png", "models/tête.png"),
    ] {
        let scratch = Scratch::with([
            ("top/models/a.x".to_owned(), textured(named)),
            (format!("top/{shipped}"), builders::png(1, 1, |_, _| [9, 99, 199, 255])),
        ]);
        assert_eq!(
            scratch.thumb("top/models/a.x --view front --unlit --strict").get_pixel(128, 128).0,
            [9, 99, 199, 255],
            "{shipped}"
        );
    }
    let scratch = Scratch::with([
        ("m/a.x", textured(b"../skin.png")),
        ("skin.png", builders::png(1, 1, |_, _| [9, 99, 199, 255])),
    ]);
    scratch.run("thumb m/a.x --root m").exits(0).says("1 missing texture (../skin.png)");
    assert_eq!(
        scratch.thumb("m/a.x --root m --view front --unlit --set x.texture=skin.png").get_pixel(128, 128).0,
        [9, 99, 199, 255]
    );
}

#[test]
fn the_up_axis_is_guessed_only_in_auto_and_the_user_can_override_it() {
    let scratch = rule_models();
    let upright = scratch.thumb("upright.x --view front");
    assert!(upright == scratch.thumb("upright.x --view front --set x.profile=d3d9 --model-up +z --model-front +y"));
    scratch.run("thumb upright.x --view front --set x.profile=d3d9").says("nothing of the model shows");
    scratch.run("thumb upright.x --view front --model-up +y").says("nothing of the model shows");
}

#[test]
fn damage_is_reported_with_its_line_and_the_rest_is_used() {
    let chain: String = (0..20).map(|i| format!("Frame f{i} {{ {{ f{0} }} {{ f{0} }} }}\n", i + 1)).collect();
    let mesh = format!("Mesh m {{ {SQUARE} }}");
    for (body, code, expected) in [
        (format!("Frame {{\nMesh {{ {SQUARE}\n"), 0, "line 4: the file ends inside an object"),
        (
            format!("Mesh {{ {SQUARE}\nMeshTextureCoords {{ 4000000000; 0;0; }} }}"),
            0,
            "line 3: a count is larger than the data",
        ),
        (
            format!("Frame a {{ {{ b }} }}\nFrame b {{ {{ a }} {mesh} }}"),
            0,
            "line 3: frames refer to each other in a cycle",
        ),
        (
            format!("{mesh}\nMesh {{ 1; 0;0;0;; 1; 3;0,1,-1;; }}"),
            0,
            "line 3: a face names a vertex that its mesh lacks",
        ),
        ("Frame a { }".to_owned(), 0, "the file holds no geometry"),
        ("\nMesh { 999999999; 0;0;0;".to_owned(), 2, "a.x: line 3: no face could be read: a count is larger"),
        (format!("{chain}Frame f20 {{ {mesh} }}"), 2, "over the limit of 65536"),
        ("Frame {".repeat(5000), 2, "line 2: 257 levels of nesting"),
    ] {
        file(&body).run("thumb a.x --size 8").exits(code).says(expected);
    }
    let text = format!("{HEADER}{mesh}");
    let scratch = Scratch::new();
    let packed = x::compressed(text.as_bytes());
    for (bytes, expected) in [
        (b"xof 0303cmp 0032".to_vec(), "byte 8: unknown encoding `cmp`"),
        (b"xof 0303".to_vec(), "byte 0: the header"),
        ([&x::binary(&text, 32)[..], &[99, 0]].concat(), "unknown token 99"),
        (packed[..packed.len() - 3].to_vec(), "byte 24: a compressed block is cut short"),
    ] {
        scratch.write("a.x", bytes);
        scratch.run("thumb a.x").exits(2).says(expected);
    }
}

#[test]
fn every_truncation_and_extreme_number_ends_in_a_picture_or_a_named_error() {
    let scratch = rule_models();
    let mut shot = polykiln::internals::shot::Shot::default();
    let mut outcomes = [0, 0];
    shot.set("size", "12").unwrap().set("time", "0.4").unwrap();
    for model in ["skin-at-rest.x", "rotation-keys.x", "matrix-keys.x", "sphere-maps.x", "vertex-data.x"] {
        let text = String::from_utf8(scratch.read(model)).unwrap();
        let binary = x::binary(&text, 32);
        let numbers = text.match_indices(|c: char| c.is_ascii_digit()).filter(|(at, _)| *at > 16);
        let extremes = numbers.flat_map(|(at, _)| {
            ["4294967295", "-3e38", "1e-40"].map(|odd| format!("{}{odd}{}", &text[..at], &text[at + 1..]).into_bytes())
        });
        let cuts = [text.as_bytes(), &binary]
            .into_iter()
            .flat_map(|file| (0..file.len()).step_by(3).map(|end| file[..end].to_vec()));
        let patches = (16..binary.len()).step_by(2).map(|at| [&binary[..at], &[0xff], &binary[at + 1..]].concat());
        for bytes in extremes.chain(cuts).chain(patches) {
            scratch.write("a.x", bytes);
            let opened = Renderer::open(&scratch.path("a.x"), &shot, &Arc::default(), &Arc::default());
            let error = opened.and_then(|renderer| renderer.still_to_explain()).err().map(|error| error.to_string());
            assert!(error.iter().all(|error| error.contains("a.x: ") && !error.contains("internal")), "{error:?}");
            outcomes[usize::from(error.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_folder_search_skips_other_files_that_end_in_x() {
    let scratch = file(&format!("Mesh {{ {SQUARE} }}"));
    scratch.write("memory.x", "MEMORY { FLASH : ORIGIN = 0 }");
    let report: Value = scratch.run("thumb . --report -").exits(0).json();
    assert_eq!(report["jobs"].as_array().unwrap().len(), 1);
}

/// The data of a red `Material`.
const RED: &str = "1;0;0;1;;0;0;0;0;;0;0;0;;";

#[test]
fn a_reference_stands_for_its_object_and_names_may_hold_comment_marks() {
    let list = |material: &str| format!("MeshMaterialList list {{ 1;1;0; {material} }}");
    for body in [
        format!("{} Mesh {{ {SQUARE} {{list}} }}", list(&format!("Material {{ {RED} }}"))),
        format!("Material Material #25 {{ {RED} }} Mesh {{ {SQUARE} {} }}", list("{Material #25}")),
        format!("Material red// a comment\n{{ {RED} }} Mesh {{ {SQUARE} {} }}", list("{red}")),
        format!(
            "TextureFilename t {{ \"red.png\"; }} Mesh {{ {SQUARE} {} }}",
            list("Material { 1;1;1;1;;0;0;0;0;;0;0;0;; {t} }")
        ),
    ] {
        let scratch = file(&body);
        scratch.save("red.png", &image::RgbaImage::from_pixel(1, 1, image::Rgba([255, 0, 0, 255])));
        let picture = scratch.thumb("a.x --view front --size 8 --unlit --strict");
        assert_eq!(picture.get_pixel(4, 4).0, [255, 0, 0, 255], "{body}");
    }
}

#[test]
fn the_default_clip_moves_rather_than_holds_a_pose() {
    let keys = |name: &str, keys: &str| format!("Animation {name} {{ {{f}} AnimationKey {{ 2; {keys} }} }}");
    let hold = keys("hold", "1; 0;3;1,0,0;;");
    let walk = keys("walk", "2; 0;3;2,0,0;;, 4800;3;3,0,0;;");
    let sets = format!("{walk} AnimationSet Bind {{ {hold} }} AnimationSet Walk {{ {{walk}} }}");
    assert_eq!(bounds(&file(&format!("Frame f {{ Mesh {{ {SQUARE} }} }} {sets}")), "a.x --time 0.5")[0][0], 2.5);
}

#[test]
fn indices_and_names_that_refer_to_nothing_are_reported() {
    let identity = "1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1;;";
    for (inside, after, expected) in [
        (format!("MeshMaterialList {{ 1;1;7; Material {{ {RED} }} }}"), "", "a face names a material"),
        ("MeshNormals { 1; 0;0;-1;; 1; 4;0,0,0,9;; }".to_owned(), "", "a face names a normal"),
        (format!("SkinWeights {{ \"f\"; 1; 99; 1; {identity} }}"), "", "a skin weight names a vertex"),
        ("{lost}".to_owned(), "", "a reference names no earlier object"),
        (String::new(), "AnimationSet { Animation { {lost} } }", "keys name a frame"),
    ] {
        let scratch = file(&format!("Frame f {{ Mesh {{ {SQUARE} {inside} }} }} {after}"));
        scratch.run("thumb a.x --strict").exits(1).says(&format!("line 2: {expected}"));
    }
    let scratch = file(&format!("Frame f {{ Mesh {{ {SQUARE} }} }}"));
    scratch.write("b.x", format!("{HEADER}AnimationSet {{ Animation {{ {{f}} AnimationKey {{ 2; 2; 0;3;1,0,0;;"));
    scratch.run("thumb a.x --set x.clips=b.x --strict").exits(1).says("b.x: line 2: a count is larger");
    scratch.write("c.x", &x::compressed(&scratch.read("a.x"))[..20]);
    scratch.run("thumb c.x").exits(2).says("byte 20: the file is cut short");
}

#[test]
fn an_image_with_the_models_name_is_never_overwritten_and_never_replaces_its_colours() {
    let mapped = format!("{SQUARE} MeshTextureCoords {{ 4; 0;0;, 1;0;, 1;1;, 0;1;; }}");
    let scratch = file(&format!("Mesh {{ {mapped} }}"));
    let blue = image::RgbaImage::from_pixel(1, 1, image::Rgba([0, 0, 255, 255]));
    scratch.save("a.png", &blue);
    scratch.run("thumb a.x -o a.png").exits(2).says("a.png: this run reads this file");
    assert!(scratch.picture("a.png") == blue);
    let middle = || scratch.thumb("a.x --view front --size 8 --unlit").get_pixel(4, 4).0;
    assert_eq!(middle(), [0, 0, 255, 255]);
    scratch.write("a.x", format!("{HEADER}Mesh {{ {mapped} MeshMaterialList {{ 1;1;0; Material {{ {RED} }} }} }}"));
    assert_eq!(middle(), [255, 0, 0, 255]);
}

#[test]
fn a_bed_is_not_mistaken_for_a_character() {
    let head = "FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,16,1;; }";
    let is_turned = |head_name: &str, foot_name: &str| {
        let scratch = file(&format!("Frame {head_name} {{ {head} }} Frame {foot_name} {{ }} Mesh {{ {SQUARE} }}"));
        scratch.thumb("a.x --size 16") != scratch.thumb("a.x --size 16 --disable-rule x.upright")
    };
    assert!(is_turned("Bip01HeadNub", "lfoot"));
    assert!(!is_turned("Headboard", "Footboard"));
}

#[test]
fn a_turntable_that_shows_nothing_says_why() {
    let floor = file("Mesh { 3; 0;0;0;, 1;0;0;, 0;0;1;; 1; 3;0,1,2;; }");
    floor.run("turntable a.x --size 16 --frames 4 --strict").exits(1).says("shows in any frame");
    floor.run("turntable a.x --size 16 --frames 4 --strict --pitch -30").exits(0);
    let glass = file(&format!("Mesh {{ {SQUARE} MeshMaterialList {{ 1;1;0; Material {{ 1;0;0;0.4;; }} }} }}"));
    let turntable = "turntable a.x --size 16 --frames 4 --strict --disable-rule x.faint-alpha";
    glass.run(turntable).exits(1).says("give a --background");
    glass.run(&format!("{turntable} --background ffffff")).exits(0);

    let pane = format!("Mesh {{ {SQUARE} MeshMaterialList {{ 1;1;0; Material {{ 1;0;0;0.4;; }} }} }}");
    let speck = "Mesh { 3; 0;0;-0.01;, 0;4;-0.01;, 4;0;-0.01;; 1; 3;0,1,2;; }";
    file(&format!("{pane} {speck}")).run(&format!("{turntable} --no-spin")).exits(1).says("png or webp [appearance]");
}

#[test]
fn a_texture_that_cannot_be_decoded_is_found_but_unreadable() {
    let scratch = Scratch::with([("a.x", textured(b"skin.png")), ("skin.png", b"not an image".to_vec())]);
    let info = scratch.run("info a.x --json").exits(0).json();
    assert_eq!(info["textures"][0]["found"], true);
    assert_eq!(info["warnings"].as_array().unwrap().len(), 1);
    assert_eq!(info["warnings"][0]["kind"], "unreadable-asset");
}

#[test]
fn one_faint_alpha_throughout_is_ignored_but_glass_beside_a_solid_part_is_not() {
    let square = |alpha: &str, x: u8| {
        let material = format!("MeshMaterialList {{ 1;1;0; Material {{ 1;0;0;{alpha};;0;0;0;0;;0;0;0;; }} }}");
        format!(
            "Frame {{ FrameTransformMatrix {{ 1,0,0,0, 0,1,0,0, 0,0,1,0, {x},0,0,1;; }} Mesh {{ {SQUARE} {material} }} }}"
        )
    };
    let alpha = |first: &str, second: &str, options: &str| {
        file(&(square(first, 0) + &square(second, 20))).thumb(&format!("a.x {FACE_ON} {options}"))[(8, 32)][3]
    };
    assert_eq!(alpha("0.2", "0.2", ""), 255);
    assert_eq!(alpha("0.2", "0.2", "--disable-rule x.faint-alpha"), 51);
    assert_eq!(alpha("0.2", "1", ""), 51);
    assert_eq!(alpha("0.8", "0.8", ""), 204);
}

#[test]
fn a_face_colour_above_one_brightens_until_the_lit_colour_is_clamped() {
    let scratch =
        file(&format!("Mesh {{ {SQUARE} MeshMaterialList {{ 1;1;0; Material {{ 2;1;9;1;;0;0;0;0;;0;0;0;; }} }} }}"));
    assert_eq!(
        scratch.thumb("a.x --view front --size 8 --ambient 333333 --diffuse 000000")[(4, 4)].0,
        [102, 51, 255, 255]
    );
}

#[test]
fn a_computed_normal_weighs_each_face_by_its_angle() {
    // The front and the side meet at vertex 0 with 90 degrees each, although the side is two much larger triangles.
    let vertices = "5; 0;0;0;, 0;16;0;, 16;0;0;, 0;0;400;, 0;16;400;;";
    let scratch = file(&format!(
        "Mesh {{ {vertices} 3; 3;0,1,2;, 3;0,3,4;, 3;0,4,1;; MeshMaterialList {{ 1;1;0; Material {{ 1;1;1;1;;0;0;0;0;;0;0;0;; }} }} }}"
    ));
    let corner = "--eye 0.01,0.01,-9 --target 0.01,0.01,0 --ortho=0.005 --size 1 --light 0,0,-1 --ambient 000000 --diffuse ffffff";
    // The normal there is halfway between the two, so N.L is the cosine of 45 degrees.
    assert_eq!(scratch.thumb(&format!("a.x {corner}"))[(0, 0)].0, [180, 180, 180, 255]);
}
