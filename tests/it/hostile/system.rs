//! File systems and pipes that fail.

use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::support::{Scratch, finish};

fn cubes() -> Scratch {
    Scratch::with(["mod/a.b3d", "mod/b.b3d"].map(|name| (name, "[MeshBuilder]\nCube 1\nLoad again/again/t.png".into())))
}

/// Builds a polykiln command that is started by the `wrapper` command.
fn wrapped(wrapper: &[&str], scratch: &Scratch, arguments: &str) -> Command {
    let inner = scratch.command(arguments);
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(inner.get_program()).args(inner.get_args()).current_dir(scratch.path(""));
    command
}

#[test]
fn link_cycles_and_named_pipes_do_not_stop_the_run() {
    let scratch = cubes();
    for (target, link) in [(".", "mod/again"), ("self.x", "mod/self.x"), ("t.png", "mod/t.png")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    finish(Command::new("mkfifo").arg(scratch.path("mod/pipe.x"))).exits(0);
    scratch.run("thumb mod --size 8").exits(2).says("mod/self.x: cannot read: Too many levels").says("t.png");
    assert_eq!(scratch.files("out"), ["a.b3d.png", "b.b3d.png"]);
    scratch.run("thumb mod/pipe.x").exits(2).says("not a regular file");
}

#[test]
fn permission_errors_name_their_files() {
    let scratch = cubes();
    scratch.write("mod/locked/c.b3d", "");
    scratch.write("mod/d.mdx", "MDLX");
    std::fs::create_dir(scratch.path("sealed")).unwrap();
    let names = ["mod/a.b3d", "mod/d.mdx", "mod/locked", "sealed"];
    let set_modes =
        |mode| names.map(|name| std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(mode)).unwrap());
    set_modes(0);
    // Without its capabilities, root obeys permissions too.
    let is_root = scratch.path("mod").metadata().unwrap().uid() == 0;
    let wrapper: &[&str] = if is_root { &["setpriv", "--bounding-set=-all", "--inh-caps=-all"] } else { &["env"] };
    let run = finish(&mut wrapped(wrapper, &scratch, "thumb mod --size 8")).exits(2);
    names[..3].iter().fold(run, |run, name| run.says(&format!("{name}: cannot read: Permission denied")));
    finish(&mut wrapped(wrapper, &scratch, "thumb mod/b.b3d -o sealed/"))
        .exits(2)
        .says("cannot write: Permission denied");
    assert_eq!(scratch.files("out"), ["b.b3d.png"]);
    set_modes(0o700);
}

#[test]
fn a_full_disk_is_an_error_and_keeps_earlier_pictures() {
    let scratch = cubes();
    scratch.run("thumb mod/a.b3d -o /dev/full").exits(2).says("/dev/full: cannot write: No space left");
    finish(scratch.command("rules").stdout(std::fs::File::create("/dev/full").unwrap())).exits(2).says("No space left");
    for command in ["thumb", "turntable --frames 3", "sheet --directions 2"] {
        scratch.run(&format!("{command} mod --size 8")).exits(0);
        let all =
            || Vec::from_iter(scratch.files("out").into_iter().map(|name| (scratch.read(format!("out/{name}")), name)));
        let before = all();
        // A write then fails half way, as on a disk that fills up.
        let small_file_limit = ["sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"];
        finish(&mut wrapped(&small_file_limit, &scratch, &format!("{command} mod")))
            .exits(2)
            .says("cannot write: File too large");
        assert!(all() == before, "{command}");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let scratch = cubes();
    for arguments in
        ["rules", "man", "completions zsh", "--help", "info SAMPLE --json", "explain SAMPLE", "thumb SAMPLE -o -"]
    {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        assert_eq!(finish(scratch.command(arguments).stdout(closed())).exits(0).stderr, "", "{arguments}");
        finish(scratch.command(arguments).stdout(closed()).stderr(closed())).exits(0);
    }
    finish(scratch.command("thumb mod --size 8").stderr(std::io::pipe().unwrap().1)).exits(0);
}
