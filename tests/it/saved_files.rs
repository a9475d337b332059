//! Files as people and their programs save them. Each must give the clean file's picture, or name what is ambiguous.

use encoding_rs::{BIG5, EUC_KR, GB18030, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

use crate::builders::{png, wc3};
use crate::support::Scratch;

const GREEN: [u8; 4] = [0, 200, 0, 255];

/// Asserts that two models give the same picture, and no warning.
#[track_caller]
fn assert_alike(scratch: &Scratch, saved: &str, clean: &str) {
    let [saved_picture, clean_picture] =
        [saved, clean].map(|name| scratch.thumb(&format!("{name} --size 32 --strict")));
    assert!(saved_picture == clean_picture, "{}", scratch.read(saved).escape_ascii());
}

fn centre(scratch: &Scratch, model: &str) -> [u8; 4] {
    scratch.thumb(&format!("{model} --view front --size 8 --unlit --strict"))[(4, 4)].0
}

/// Returns a .x square with texture coordinates, and with this after its faces.
fn x_square(content: &[u8]) -> Vec<u8> {
    let head = b"xof 0303txt 0032\nMesh { 4; 0;1;0;, 1;1;0;, 1;0;0;, 0;0;0;; 1; 4;0,1,2,3;;
        MeshTextureCoords { 4; 0;0;, 1;0;, 1;1;, 0;1;; }";
    [head, content, b"}"].concat()
}

#[test]
fn an_object_from_a_spreadsheet_is_read_whatever_its_separator_and_quotes() {
    let scratch = Scratch::with([("clean.csv", "CreateMeshBuilder\nCube,1.5,0.25,2\nSetColor,200,100,0\n".into())]);
    for saved in [
        "CreateMeshBuilder;;;\r\nCube;1,5;0,25;2\r\n;;;\r\nSetColor;200;100;0\r\n",
        "sep=;\nCreateMeshBuilder\nCube;1,5;0,25;2\nSetColor;200;100;0\n",
        "CreateMeshBuilder\t\t\t\nCube\t1.5\t0.25\t2\nSetColor\t200\t100\t0\n",
        "\"CreateMeshBuilder\",,,\n\"Cube\",\"1,5\",\"0,25\",2\n\"SetColor\",200,100,0\n",
        "CreateMeshBuilder\n\"Cube,1.5,0.25,2\"\n\"SetColor,200,100,0\"\n",
        "\"; a 5\"\" block\",,,\nCreateMeshBuilder,,,\nCube,1.5,0.25,2\nSetColor,200,100,0 ; 7\" wide\n",
    ] {
        scratch.write("mod/saved.csv", saved);
        assert_alike(&scratch, "mod/saved.csv", "clean.csv");
        scratch.run("thumb mod --size 8").exits(0).says("saved.csv.png");
    }
}

#[test]
fn a_route_from_a_spreadsheet_is_read_whatever_its_separator_and_quotes() {
    let scratch = Scratch::with([("Railway/Object/a.b3d", "[MeshBuilder]\nCube 1".into())]);
    let clean = "With Structure\n.FreeObj(0) a.b3d\nWith Track\n0,.Pitch 0\n12.5,.FreeObj 0;0;1.5;2\n";
    scratch.write("Railway/Route/clean.csv", clean);
    for saved in [
        "With Structure;\n.FreeObj(0) a.b3d;\nWith Track;\n0;.Pitch 0\n12,5;\".FreeObj 0;0;1.5;2\"\n",
        "With Structure\t\n.FreeObj(0) a.b3d\t\nWith Track\t\n0\t.Pitch 0\n12.5\t.FreeObj 0;0;1.5;2\n",
        "sep=;\nWith Structure\n.FreeObj(0) a.b3d\nWith Track\n0;.Pitch 0\n12,5;\".FreeObj 0;0;1.5;2\"\n",
        &clean.replace(".FreeObj 0;0;1.5;2", "\".FreeObj 0;0;1.5;2\""),
    ] {
        scratch.write("Railway/Route/saved.csv", saved);
        assert_alike(&scratch, "Railway/Route/saved.csv", "Railway/Route/clean.csv");
    }
}

#[test]
fn what_is_ambiguous_about_separators_and_decimal_commas_is_named() {
    let mdl = wc3::model(&[wc3::layer("None", wc3::TEAM, "")], &[&wc3::square([0.5, 0.25, 0.0], 8.0, 0)]);
    for (name, text, message) in [
        ("a.csv", "CreateMeshBuilder\nCube\t1,250\t1\t1", "line 2: the comma in a number"),
        ("a.csv", "With Track\n0;.Pitch 0\n25;.Curve 300;0\n", "line 2: what follows the semicolon"),
        ("a.csv", "With Track\n0,.Pitch 0\n25,.FreeObj 0;0;-3,5;1", "line 3: a number seems to have a decimal comma"),
        ("a.csv", "With Track\n0,.Pitch 0,5", "line 2: a number seems to have a decimal comma"),
        ("a.csv", "With Track\n0,.FreeObj 0;0;abc", "line 2: an argument is not a number"),
        ("a.b3d", "[MeshBuilder]\nVertex 0,5, 1,5, 2\nCube 1", "line 2: a vertex has too many numbers"),
        ("a.x", "xof 0303txt 0032\nMesh { 3; 0,5;0;0;, 0;1,5;0;, 1;0;0;; 1; 3;0,1,2;; }", "decimal commas"),
        ("a.mdl", &mdl.replace("0.5", "0,5"), "decimal comma"),
    ] {
        let run = Scratch::with([(name, text.into())]).run(&format!("thumb {name} --strict")).says(message);
        assert_ne!(run.code, 0);
    }
}

#[test]
fn decimal_commas_are_read_where_they_cannot_be_separators() {
    let square = wc3::square([0.5, -0.25, 1.75], 8.5, 0);
    let mdl = wc3::model(&[wc3::layer("Blend", wc3::TEAM, "static Alpha 0.75,")], &[&square, &wc3::bone(0, "")]);
    let obj = "v 0 0 0\nv 0.5 1.25 0\nv 1.5 0 0.5\nf 1 2 3\nf 3 2 1";
    for (extension, clean) in [("mdl", &*mdl), ("obj", obj)] {
        let scratch = Scratch::new();
        scratch.write(format!("clean.{extension}"), clean);
        scratch.write(format!("saved.{extension}"), clean.replace('.', ","));
        assert_alike(&scratch, &format!("saved.{extension}"), &format!("clean.{extension}"));
    }
}

#[test]
fn a_texture_is_found_in_whichever_code_page_it_is_named() {
    let names = [("стена", WINDOWS_1251), ("wieża", WINDOWS_1250), ("許功", BIG5), ("贴图", GB18030), ("나무", EUC_KR)];
    let mdl = wc3::model(&[wc3::layer("None", wc3::LETTER, "")], &[&wc3::square([0.0; 3], 8.0, 0), &wc3::bone(0, "")]);
    for (name, encoding) in names {
        let material = format!(
            "MeshMaterialList {{ 1;1;0; Material {{ 1;1;1;1;;0;0;0;0;;0;0;0;; TextureFilename {{ \"{name}.png\"; }} }} }}"
        );
        let scratch = Scratch::with([
            (format!("{name}.png"), png(1, 1, |_, _| GREEN)),
            ("a.x".to_owned(), x_square(&encoding.encode(&material).0)),
            ("a.mdl".to_owned(), encoding.encode(&mdl.replace("letter", name)).0.into_owned()),
        ]);
        assert_eq!([centre(&scratch, "a.x"), centre(&scratch, "a.mdl")], [GREEN; 2], "{name}");
    }
}

#[test]
fn a_brace_inside_a_shift_jis_character_does_not_end_a_name() {
    for name in ["マテリアル", "ボーン", "根本"] {
        let text = format!("MeshMaterialList {{ 1;1;0; Material {name} {{ 0;0.7843;0;1;;0;0;0;0;;0;0;0;; }} }}");
        let stored_name = SHIFT_JIS.encode(name).0;
        assert!(stored_name.contains(&b'{') || stored_name.contains(&b'}'));
        assert_eq!(centre(&Scratch::with([("a.x", x_square(&SHIFT_JIS.encode(&text).0))]), "a.x"), GREEN, "{name}");
    }
}

#[test]
fn an_implied_texture_may_be_in_a_textures_folder_inside_or_next_door() {
    for texture in ["mod/models/textures/crate.png", "mod/Textures/Crate.png", "mod/tex/crate.png"] {
        let scratch = Scratch::with([("mod/models/crate.x", x_square(b"")), (texture, png(1, 1, |_, _| GREEN))]);
        assert_eq!(centre(&scratch, "mod/models/crate.x"), GREEN, "{texture}");
    }
}

#[test]
fn a_layer_may_repeat_its_textures_wrap_flags() {
    let layer = wc3::layer("None", wc3::TEAM, "WrapWidth, WrapHeight,");
    let model = wc3::model(&[layer], &[&wc3::square([0.0; 3], 8.0, 0), &wc3::bone(0, "")]);
    assert_eq!(centre(&Scratch::with([("a.mdl", model.into())]), "a.mdl"), [255, 3, 3, 255]);
}
