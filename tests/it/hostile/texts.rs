//! Text files in different encodings and with different line endings.

use crate::support::{Scratch, repository};

type Encode = fn(&str) -> Vec<u8>;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
}

/// Changes all lines but the first, because the header of a .x file has fixed columns.
fn below_the_first_line(text: &str, change: fn(&str) -> String) -> Vec<u8> {
    let (first, rest) = text.split_once('\n').unwrap();
    format!("{first}\n{}", change(rest)).into()
}

/// Forms in which an editor may save the same text.
const VARIANTS: [(&str, Encode); 10] = [
    ("a byte order mark", |text| format!("\u{feff}{text}").into()),
    ("UTF-16", |text| utf16(text, u16::to_le_bytes)),
    ("big-endian UTF-16", |text| utf16(text, u16::to_be_bytes)),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("blank lines", |text| text.replace('\n', " \t\n\n").into()),
    ("no final newline", |text| text.trim_end().into()),
    ("tabs", |text| {
        below_the_first_line(text, |rest| rest.replace(", ", ",\t").replace("= ", "=\t").replace('\n', "\n\t"))
    }),
    ("capitals", |text| below_the_first_line(text, str::to_uppercase)),
    ("small letters", |text| below_the_first_line(text, str::to_lowercase)),
];

#[test]
fn every_text_format_gives_the_same_picture_however_it_was_saved() {
    let cases = [
        ("x/models", "rotation-keys.x", "rotation-keys.x"),
        ("wc3/models", "particles.mdl", "particles.mdl"),
        ("bve/models", "colour-key.b3d", "colour-key.b3d"),
        ("bve/models", "transform-order.animated", "transform-order.animated"),
        ("bve/models", "track-chords.csv", "track-chords.csv"),
        ("bve/models", "obj-exporters.obj", "obj-exporters.obj"),
        ("ta/game", "units/switched-on.fbi", "objects3d/switched-on.3do"),
    ];
    let mut differing = Vec::new();
    for (folder, file, model) in cases {
        let scratch = Scratch::new();
        scratch.copy_in(&repository().join("golden").join(folder));
        let text = String::from_utf8(scratch.read(file)).unwrap();
        let arguments = format!("thumb {model} --size 32 --time 0.5 -o -");
        let expected = scratch.run(&arguments).exits(0).stdout;
        for (variant, encode) in VARIANTS {
            scratch.write(file, encode(&text));
            let run = scratch.run(&arguments);
            if run.stdout != expected {
                differing.push(format!("{file} with {variant}: {}", run.stderr));
            }
        }
    }
    assert!(differing.is_empty(), "{differing:#?}");
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved_or_says_what_is_wrong() {
    let plan = "version = 1\n[[job]]\ninputs = ['Modèle 車/*.b3d']\nsize = 24\n";
    let model = "[MeshBuilder]\nCube 1\nLoad Térrain 道.png";
    let texture = crate::builders::png(1, 1, |_, _| [200, 0, 0, 255]);
    let scratch = Scratch::with([("Modèle 車/é.b3d", model.into()), ("Modèle 車/TÉRRAIN 道.PNG", texture)]);
    for (variant, encode) in VARIANTS {
        scratch.write("polykiln.toml", encode(plan));
        let run = scratch.run("run --no-cache --strict");
        if variant == "capitals" {
            run.exits(2).says("line 2").says("`job`");
        } else {
            run.exits(0);
            let name = format!("out/{}", scratch.files("out")[0]);
            assert_eq!(scratch.picture(&name).width(), 24, "{variant}");
            scratch.remove(&name);
        }
    }
}
