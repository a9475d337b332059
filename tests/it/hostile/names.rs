//! Names and paths that try to escape their folder or inject markup.

use crate::builders::hpi::{self, Packing};
use crate::builders::{mpq, png, wc3};
use crate::support::Scratch;

#[test]
fn no_model_reads_outside_its_root() {
    let scratch =
        Scratch::with([("secret.png", png(1, 1, |_, _| [9; 4])), ("secret.b3d", "[MeshBuilder]\nCube 1".into())]);
    let absolute_path = scratch.path("").display().to_string();
    for prefix in ["../", "..\\", "a/../../", "/../", "C:\\..\\", absolute_path.as_str()] {
        let models = [
            ("a.b3d", format!("[MeshBuilder]\nCube 1\nLoad {prefix}secret.png")),
            ("a.animated", format!("[Include]\n{prefix}secret.b3d\n[Object]\nStates = {prefix}secret.b3d")),
            (
                "a.csv",
                format!(
                    "With Structure\n.Rail(0) {prefix}secret.b3d\nWith Track\n$Include({prefix}secret.b3d)\n0, .Pitch 0"
                ),
            ),
            ("a.obj", format!("mtllib {prefix}secret.b3d\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")),
            (
                "a.mdl",
                wc3::model(&[wc3::layer("None", 0, "")], &[&wc3::square([0.; 3], 9., 0)])
                    .replace("letter.png", &format!("{prefix}secret.png")),
            ),
            (
                "a.x",
                format!(
                    "xof 0303txt 0032\nMesh {{ 3; 0;0;0;, 0;9;0;, 9;0;0;; 1; 3;0,1,2;; MeshMaterialList {{ 1; 1; 0; Material {{ 1;1;1;1;; 0; 0;0;0;; 0;0;0;; TextureFilename {{ \"{prefix}secret.png\"; }} }} }} }}"
                ),
            ),
        ];
        for (name, text) in models {
            scratch.write(format!("mod/{name}"), text);
            let reads_secret = |root: &str| {
                let info = scratch.run(&format!("info mod/{name} --json --root {root}")).exits(0).json();
                let found = info["textures"].as_array().unwrap().iter().map(|texture| &texture["file"]);
                found.chain([&info["files"]]).any(|files| files.to_string().contains("secret"))
            };
            assert!(!reads_secret("mod"), "{name} by {prefix}");
            assert!(
                prefix != "../" || name == "a.csv" || reads_secret("."),
                "{name} should find it within a wider root"
            );
        }
    }
}

#[test]
fn no_archive_writes_outside_the_output_folder() {
    let names =
        ["../../up.mdx", "a/../../../up.mdx", "a/..\\..\\back.mdx", "C:/drive.mdx", "aux/nul.mdx", "a/fine.mdx"];
    let members = Vec::from_iter(names.map(|name| (name.to_owned(), wc3::team_square_mdx())));
    let scratch =
        Scratch::with([("in/a.w3x", mpq::archive(&members)), ("in/b.hpi", hpi::archive(&members, Packing::Stored, 0))]);
    scratch.run("thumb in -o deep/down/out --size 8").exits(0);
    let written = Vec::from_iter(scratch.files("").into_iter().filter(|name| !name.starts_with("in/")));
    assert!(
        written.iter().all(|name| ["a.w3x/", "b.hpi/"]
            .iter()
            .any(|archive| name.starts_with(&format!("deep/down/out/{archive}")))),
        "{written:?}"
    );
    assert!(written.contains(&"deep/down/out/b.hpi/%61ux/%6Eul.mdx.png".to_owned()), "{written:?}");
}

/// The model is in an archive, because Windows does not allow such file names.
#[test]
fn markup_quotes_and_control_characters_stay_text_everywhere() {
    const NAME: &str = "<script>&'\u{1b}[2J\u{7}\u{2}]]>-->";
    let model = wc3::model(&[wc3::layer("None", 7, "")], &[&wc3::square([0.; 3], 9., 0), &wc3::bone(0, "")]);
    let model =
        ["missing.png", "Stand", "bone 0"].iter().fold(model, |text, old| text.replace(old, &format!("{NAME}\u{9b}")));
    let archive = hpi::archive(&vec![(format!("m/{NAME}\"\n.mdl"), model.into())], Packing::Stored, 0);
    let scratch = Scratch::with([("a.hpi", archive), ("polykiln.toml", "[[job]]\ninputs = 'a.hpi'\nsize = 8".into())]);
    let mut texts = Vec::new();
    for command in [
        "thumb a.hpi --size 8 --html out/gallery.html --report -",
        "sheet a.hpi --size 8 --directions 1 --frames 1 --atlas json,aseprite,godot --html out/preview.html",
        "run --dry-run",
        "check --html out/check.html --junit out/junit.xml --report out/check.json",
        "submit --engine openjd --shards 1",
    ] {
        let run = scratch.run(command);
        assert!(run.code < 2, "{command}: {}", run.stderr);
        texts.push((format!("what `{command}` says"), run.text() + &run.stderr));
    }
    for command in ["info", "info --json", "explain", "explain --json", "explain --pixel 128,128"] {
        let run = crate::support::finish(scratch.command(command).arg(format!("a.hpi/m/{NAME}\"\n.mdl")))
            .exits(0)
            .says("<script>");
        texts.push((command.to_owned(), run.text()));
    }
    let files = scratch.files("out").into_iter().filter(|name| !name.ends_with(".png"));
    texts.extend(files.map(|name| (name.clone(), String::from_utf8(scratch.read(format!("out/{name}"))).unwrap())));
    for (name, text) in &texts {
        assert!(!text.contains(['\u{1b}', '\u{7}', '\u{2}']), "{name}");
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("json") => drop(serde_json::from_str::<serde_json::Value>(text).unwrap()),
            Some("html" | "xml") => assert!(!text.contains("<script>&") && text.contains("script"), "{name}"),
            Some("tres") => assert!(text.lines().all(|line| line.replace("\\\"", "").matches('"').count() % 2 == 0)),
            _ => assert!(!text.contains('\u{9b}'), "{name}"),
        }
    }
    assert_eq!(texts.iter().filter(|(name, _)| name.ends_with(".html") || name.ends_with(".tres")).count(), 4);
}
