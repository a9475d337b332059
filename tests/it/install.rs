//! Tests of the demo, completions, man pages and file manager integration.

use std::process::Command;

use crate::support::{Scratch, files_below, finish, repository};

#[test]
fn the_demo_has_every_format_and_keeps_what_the_user_changed() {
    let scratch = Scratch::new();
    scratch.run("demo").exits(0).says("index.html");
    for format in ["ta", "x", "wc3", "wow", "bve"] {
        assert_eq!(
            scratch.files(&format!("polykiln-demo/models/{format}")),
            files_below(&repository().join("golden/samples").join(format))
        );
        assert_eq!(scratch.files(&format!("polykiln-demo/out/thumbnails/{format}")).len(), 1);
    }
    let golden = image::open(repository().join("golden/samples/studio/wc3/brazier.mdl.png")).unwrap().into_rgba8();
    assert!(scratch.picture("polykiln-demo/out/thumbnails/wc3/brazier.mdl.png") == golden);

    let file = "polykiln-demo/models/bve/parts/post.b3d";
    let edited = "[MeshBuilder]\nCube 1";
    scratch.write(file, edited);
    assert!(!scratch.run("demo").exits(0).says("wrote 2 pictures").stderr.contains("warning"));
    assert_eq!(scratch.read(file), edited.as_bytes());
    scratch.run("demo .").exits(2).says("name a new one");
}

#[test]
fn completions_and_man_pages_know_the_commands_and_their_options() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        scratch.run(&format!("completions {shell}")).exits(0).says("turntable").says("disable-rule");
        assert!(
            shell == "powershell" || scratch.run(&format!("completions {shell}")).text().contains("ta.front-faces")
        );
    }
    scratch.run("man").exits(0).says(".TH polykiln 1").says("polykiln\\-sheet(1)");
    scratch.run("man -o man1").exits(0);
    assert!(String::from_utf8(scratch.read("man1/polykiln-sheet.1")).unwrap().contains("\\-\\-directions"));
}

#[test]
#[ignore = "needs shared-mime-info and gio"]
fn a_file_manager_knows_each_sample_and_gets_its_thumbnail() {
    let scratch = Scratch::with([
        ("a.mdx", crate::builders::wc3::team_square_mdx()),
        ("table.csv", "a,b\n1,2\n".into()),
        ("link.x", "MEMORY {}".into()),
    ]);
    scratch.copy_in(&repository().join("golden/samples"));
    let data = scratch.path("data home");
    finish(scratch.command("desktop install").env("XDG_DATA_HOME", &data)).exits(0);
    let entry = String::from_utf8(scratch.read("data home/thumbnailers/polykiln.thumbnailer")).unwrap();
    let value = |key: &str| entry.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let is_claimed = |file: &str| {
        let mut gio = Command::new("gio");
        let info = finish(
            gio.args(["info", "-a", "standard::content-type"]).arg(scratch.path(file)).env("XDG_DATA_HOME", &data),
        );
        value("MimeType=").split(';').any(|name| Some(name) == info.text().split_whitespace().last())
    };
    let models = [
        "a.mdx",
        "ta/objects3d/stoker.3do",
        "x/koi.x",
        "wc3/brazier.mdl",
        "wow/world/wmo/pottery.wmo",
        "wow/world/props/pot.m2",
        "bve/parts/post.b3d",
        "bve/halt.animated",
    ];
    for model in models {
        assert!(is_claimed(model), "{model}");
        let line = value("Exec=").replace("%i", model).replace("%o", "thumb.tmp1").replace("%s", "128");
        let words = shlex::split(&line).unwrap();
        finish(Command::new(&words[0]).args(&words[1..]).current_dir(scratch.path(""))).exits(0);
        assert_eq!(scratch.picture("thumb.tmp1").dimensions(), (128, 128));
        scratch.remove("thumb.tmp1");
    }
    assert!(!is_claimed("table.csv") && !is_claimed("link.x"));
    finish(scratch.command("desktop uninstall").env("XDG_DATA_HOME", &data)).exits(0);
    assert!(!is_claimed("a.mdx") && scratch.files("data home/thumbnailers").is_empty());
}
