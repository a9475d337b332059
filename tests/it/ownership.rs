//! polykiln replaces or deletes only what it made, and never an input.

use crate::builders::png;
use crate::support::{CUBE, LFS_POINTER, Scratch};

const PLAN: &str = "[[job]]\nname = 'j'\ninputs = 'mod'\nbase = 'mod'\nsize = 8\n";

fn painting() -> Vec<u8> {
    png(2, 2, |x, y| [200 * x as u8, 200 * y as u8, 0, 255])
}

/// Makes a plan for the models `a`, which has a texture, and `b`.
fn project() -> Scratch {
    Scratch::with([
        ("mod/a.b3d", format!("{CUBE}Load skin.png").into()),
        ("mod/b.b3d", CUBE.into()),
        ("mod/skin.png", painting()),
        ("polykiln.toml", PLAN.into()),
    ])
}

#[test]
fn each_kind_of_output_replaces_its_own_file_and_no_other_programs() {
    let junit = br#"<?xml version="1.0"?><testsuites name="x"><testsuite name="pytest"/></testsuites>"#.to_vec();
    let json = || br#"{"version": 1, "name": "theirs"}"#.to_vec();
    let page = || b"<html>Made with polykiln</html>".to_vec();
    for (command, file, theirs) in [
        ("thumb mod/b.b3d -o p.png", "p.png", painting()),
        ("thumb mod", "out/b.b3d.png", painting()),
        ("run", "out/j/b.b3d.png", painting()),
        ("turntable mod/b.b3d --frames 2 -o t.gif", "t.gif", b"GIF89a".to_vec()),
        ("sheet mod/b.b3d --directions 1", "out/b.b3d.sheet.json", json()),
        ("thumb mod --contact-sheet all.png", "all.png", painting()),
        ("thumb mod --html index.html", "index.html", page()),
        ("thumb mod --report r.json", "r.json", json()),
        ("check --junit r.xml", "r.xml", junit),
        ("check", "out/polykiln-manifest.json", json()),
        ("accept", "golden/j/b.b3d.png", painting()),
        ("diff mod/skin.png mod/skin.png --html d.html", "d.html", page()),
        ("collect mod -o kit", "kit/a.b3d", b"my own work".to_vec()),
        ("submit --engine openjd --shards 2 --bundle b", "b/template.json", json()),
        ("man -o man1", "man1/polykiln.1", b".TH other 1".to_vec()),
    ] {
        let scratch = project();
        scratch.write(file, &theirs);
        let refused = scratch.run(command).exits(2).says(file).says("so it was not replaced");
        assert_eq!(scratch.read(file), theirs, "{command}");
        if refused.stderr.contains("--overwrite") {
            assert!(scratch.run(&format!("{command} --overwrite")).code < 2, "{command}");
        } else {
            scratch.remove(file);
            scratch.run(command).exits(0);
        }
        assert_ne!(scratch.read(file), theirs, "{command}");
        let again = scratch.run(command);
        assert!(again.code < 2, "{command}: {}", again.stderr);
    }
}

#[test]
fn an_input_is_not_replaced_even_if_polykiln_made_it() {
    let scratch = project();
    scratch.run("thumb mod/b.b3d -o mod/skin.png --overwrite").exits(0);
    scratch.write("list.txt", "mod/a.b3d");
    for (command, file) in [
        ("thumb mod/a.b3d -o mod/skin.png", "mod/skin.png"),
        ("thumb mod --contact-sheet mod/../mod/skin.png", "mod/skin.png"),
        ("thumb mod --report mod/b.b3d", "mod/b.b3d"),
        ("thumb --files-from list.txt --report list.txt", "list.txt"),
        ("check --junit polykiln.toml", "polykiln.toml"),
        ("diff mod/skin.png mod/skin.png --html mod/skin.png", "mod/skin.png"),
    ] {
        let before = scratch.read(file);
        scratch.run(&format!("{command} --overwrite")).exits(2).says("this run reads this file");
        assert_eq!(scratch.read(file), before, "{command}");
    }
}

#[test]
fn every_picture_format_is_known_again_until_another_program_saves_it() {
    let scratch = project();
    let stills = ["a.png", "a.jpg", "a.webp", "b.png --image-format png8"].map(|out| format!("thumb -o {out}"));
    let animations = ["c.gif", "c.png", "c.webp"].map(|out| format!("turntable --frames 2 -o {out}"));
    for command in stills.iter().chain(&animations) {
        for size in [8, 9] {
            scratch.run(&format!("{command} mod/a.b3d --size {size}")).exits(0);
        }
    }
    let picture = scratch.picture("a.png");
    scratch.write("a.png", png(9, 9, |x, y| picture[(x, y)].0));
    scratch.run("thumb -o a.png mod/a.b3d").exits(2).says("no picture that polykiln made");
}

#[test]
fn pictures_that_version_0_1_wrote_without_a_mark_are_replaced() {
    let scratch = project();
    scratch.copy_in(&crate::support::repository().join("tests/it/released"));
    for (command, file) in [
        ("thumb", "still.png"),
        ("thumb", "indexed.png"),
        ("thumb", "still.jpg"),
        ("thumb", "still.webp"),
        ("turntable --frames 2", "animation.gif"),
        ("turntable --frames 2", "animation.png"),
        ("turntable --frames 2", "animation.webp"),
    ] {
        assert!(!scratch.read(file).windows(8).any(|bytes| bytes == b"polykiln"));
        scratch.run(&format!("{command} mod/a.b3d --size 8 -o {file}")).exits(0);
    }
}

#[test]
fn collect_updates_its_copies_but_not_one_that_was_edited() {
    let scratch = project();
    scratch.run("collect mod -o kit").exits(0);
    scratch.write("kit/a.b3d", "my own work");
    for name in ["a", "b"] {
        scratch.write(format!("mod/{name}.b3d"), "[MeshBuilder]\nCube 2");
    }
    scratch.run("collect mod -o kit").exits(2).says("a.b3d: this file has been changed since polykiln wrote it");
    assert_eq!(scratch.read("kit/a.b3d"), b"my own work");
    assert_eq!(scratch.read("kit/b.b3d"), scratch.read("mod/b.b3d"));
}

#[test]
fn a_longer_runs_frames_are_deleted_only_if_they_are_polykilns() {
    let scratch = project();
    let turntable = |frames: u8| scratch.run(&format!("turntable mod/b.b3d --image-format frames --frames {frames}"));
    turntable(4).exits(0);
    scratch.write("out/b.b3d.turntable/0003.png", painting());
    turntable(2).exits(0);
    assert_eq!(scratch.files("out/b.b3d.turntable"), ["0000.png", "0001.png", "0003.png"]);
}

#[test]
fn accept_deletes_neither_another_plans_goldens_nor_unlisted_pictures() {
    let scratch = project();
    scratch.write("more/c.b3d", CUBE);
    scratch.write("other.toml", PLAN.replace("'mod'", "'more'"));
    // This plan has the same name as the first, and its job too.
    scratch.write("sub/d.b3d", CUBE);
    scratch.write("sub/polykiln.toml", format!("golden = '../golden'\n{}", PLAN.replace("'mod'", "'.'")));
    scratch.run("thumb mod/b.b3d -o golden/j/unlisted.x.png").exits(0);
    for _ in 0..2 {
        for plan in ["polykiln.toml", "other.toml", "sub"] {
            scratch.run(&format!("accept {plan}")).exits(0);
            scratch.run(&format!("check {plan}")).exits(0);
        }
    }
    assert_eq!(scratch.files("golden/j"), ["a.b3d.png", "b.b3d.png", "c.b3d.png", "d.b3d.png", "unlisted.x.png"]);

    let golden = scratch.read("golden/j/b.b3d.png");
    scratch.write("more/b.b3d", "[MeshBuilder]\nCube 1, 2, 3");
    scratch.run("accept other.toml").exits(2).says("this is another plan's golden");
    assert_eq!(scratch.read("golden/j/b.b3d.png"), golden);
}

#[test]
fn a_model_that_lost_its_content_is_an_error_and_keeps_its_golden_and_its_output() {
    for (content, cause) in
        [(LFS_POINTER, "git lfs pull"), ("", "is empty"), ("\r\n", "is empty"), ("\0\0\0", "is empty")]
    {
        for name in ["mod/koi.x", "mod/b.b3d"] {
            let scratch = project();
            scratch.write("mod/koi.x", "xof 0303txt 0032\nMesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; }");
            scratch.run("accept").exits(0);
            scratch.run("run").exits(0);
            scratch.write(name, content);
            for command in ["thumb mod -o t", "check", "accept", "run --prune"] {
                scratch.run(command).exits(2).says(name).says(cause);
            }
            assert_eq!([scratch.files("golden/j").len(), scratch.files("out/j").len()], [3, 3]);
        }
    }
}

#[test]
fn a_model_that_is_no_longer_recognised_keeps_its_golden() {
    let scratch = project();
    scratch.run("accept").exits(0);
    scratch.write("mod/b.b3d", "<html>404 Not Found</html>");
    scratch.run("accept").exits(2).says("b.b3d");
    assert_eq!(scratch.files("golden/j"), ["a.b3d.png", "b.b3d.png"]);
}

#[test]
fn a_texture_that_is_an_lfs_pointer_is_named() {
    let scratch = project();
    scratch.write("mod/skin.png", LFS_POINTER);
    scratch.run("thumb mod --strict").exits(1).says("skin.png").says("git lfs pull");
}

#[test]
fn a_picture_that_a_later_run_replaced_is_not_accepted_from_the_output_folder() {
    let scratch = project();
    scratch.run("check").exits(1);
    scratch.run("run --only b --size 9").exits(0);
    scratch.run("accept --from out").exits(0).says("added 1 golden: j/a.b3d.png").says("passed over 1 picture");
}

#[test]
fn a_path_through_a_missing_folder_is_checked_where_it_lands() {
    let scratch = project();
    scratch.write("notes.txt", "mine");
    scratch.run("thumb mod --report new/../notes.txt").exits(2).says("so it was not replaced");
    assert_eq!(scratch.read("notes.txt"), b"mine");
    scratch.run("thumb mod --report new/../r.json").exits(0);
    assert_eq!(scratch.json("r.json")["version"], 1);
}

#[test]
fn goldens_and_compared_pictures_are_inputs() {
    let scratch = project();
    scratch.run("accept").exits(0);
    for command in ["check --html golden/j/a.b3d.png", "diff golden out --report out/j/a.b3d.png"] {
        scratch.run(&format!("{command} --overwrite")).exits(2).says("this run reads this file");
    }
}

#[test]
fn a_model_whose_only_part_is_lost_is_an_error_and_keeps_its_golden() {
    for (content, cause) in [(Some(LFS_POINTER), "git lfs pull"), (Some(""), "is empty"), (None, "missing object")] {
        let scratch = project();
        scratch.write("part.b3d", CUBE);
        scratch.write("mod/c.animated", "[Include]\n../part.b3d");
        scratch.run("accept").exits(0);
        match content {
            Some(content) => scratch.write("part.b3d", content),
            None => scratch.remove("part.b3d"),
        }
        scratch.run("accept").exits(2).says(cause);
        assert_eq!(scratch.files("golden/j").len(), 3);
    }
}

#[test]
#[cfg(unix)]
fn a_linked_folder_that_is_gone_is_an_error_and_keeps_its_goldens() {
    let scratch = project();
    scratch.write("share/c.b3d", CUBE);
    std::os::unix::fs::symlink("../share", scratch.path("mod/linked")).unwrap();
    scratch.run("accept").exits(0);
    std::fs::rename(scratch.path("share"), scratch.path("unmounted")).unwrap();
    scratch.run("accept").exits(2).says("mod/linked");
    assert_eq!(scratch.files("golden/j").len(), 3);
}

#[test]
fn collect_keeps_its_copy_of_a_file_that_was_emptied() {
    let scratch = project();
    scratch.run("collect mod -o kit").exits(0);
    scratch.write("mod/skin.png", "");
    scratch.run("collect mod -o kit").exits(2).says("the file is empty");
    assert_eq!(scratch.read("kit/skin.png"), painting());
}
