//! Jobs that need more memory or time than there is.

use super::within_limits;
use crate::builders::wc3;
use crate::support::{CUBE, Scratch, finish};

#[test]
#[cfg(target_os = "linux")]
fn a_picture_that_does_not_fit_in_memory_fails_only_its_own_job() {
    let scratch = Scratch::with(["a", "b", "c"].map(|name| (format!("mod/{name}.b3d"), CUBE.into())));
    for kind in ["'thumb'", "'turntable'\nframes = 2"] {
        let plan =
            format!("[[job]]\nkind = {kind}\ninputs = 'mod'\nsize = 8\n[[model]]\nmatch = 'b.b3d'\nsize = 16384");
        scratch.write("polykiln.toml", plan);
        let run = finish(&mut within_limits(scratch.command("run --report -"), 60));
        let jobs = &run.exits(2).says("b.b3d").says("not enough memory for a picture of 16384x16384").json()["jobs"];
        assert_eq!([0, 1, 2].map(|index| jobs[index]["status"].clone()), ["ok", "error", "ok"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn textures_that_fit_in_memory_only_one_at_a_time_are_all_drawn() {
    // Each is 256 MiB as a texture, and as much again while it is decoded.
    let mut header = [0; 18];
    header[2] = 10;
    header[12..].copy_from_slice(&[0, 32, 0, 32, 32, 8]);
    let texture = [&header[..], &[255, 30, 20, 10, 255].repeat(8192 * 8192 / 128)].concat();
    let scratch = Scratch::new();
    for number in 0..3 {
        scratch.write(format!("mod/{number}.b3d"), format!("{CUBE}Load {number}.tga"));
        scratch.write(format!("mod/{number}.tga"), &texture);
    }
    let command = scratch.command("thumb mod --jobs 3 --size 8 --unlit --filter nearest --strict");
    finish(&mut within_limits(command, 120)).exits(0);
    for number in 0..3 {
        assert_eq!(scratch.picture(&format!("out/{number}.b3d.png"))[(4, 4)].0, [10, 20, 30, 255]);
    }
}

#[test]
fn parsers_stop_at_the_deadline() {
    use std::time::Duration;

    use polykiln::internals::common::parse_warnings::ParseWarnings;
    use polykiln::internals::formats::{directx, warcraft3};
    use polykiln::internals::scene::{Deadline, Warnings};

    let passed = Deadline::after(Some(Duration::ZERO));
    let frames = format!("xof 0303txt 0032\n{}", "Frame { }".repeat(50_000));
    let parse_x = |deadline| directx::parse::parse(frames.as_bytes(), deadline, &Warnings::default()).map(drop);
    assert!(parse_x(Deadline::default()).is_ok());
    assert_eq!(parse_x(passed).unwrap_err().kind(), polykiln::ErrorKind::Timeout);

    let bones = wc3::model(&[], &[&wc3::bone(0, "").repeat(50_000)]);
    let node_count = |deadline| warcraft3::parse(bones.as_bytes(), deadline, &mut ParseWarnings::default()).nodes.len();
    assert_eq!(node_count(Deadline::default()), 50_000);
    assert!(node_count(passed) < 5_000);
}

#[test]
#[cfg(target_os = "linux")]
fn a_text_file_that_swells_in_memory_fails_only_its_own_job() {
    for (name, head, row) in [
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "f 1 2 3 1 2 3 1 2 3 1 2 3 1 2 3\n"),
        ("a.animated", "", "[Object]\n"),
        ("a.mdl", "Version { FormatVersion 800, }\n", "A B C D E F G H "),
    ] {
        let scratch = Scratch::with([
            (name, [head, &row.repeat(24_000_000 / row.len())].concat().into()),
            ("z.b3d", CUBE.into()),
        ]);
        finish(&mut within_limits(scratch.command(&format!("thumb {name} z.b3d")), 120))
            .exits(2)
            .says("not enough memory");
        assert_eq!(scratch.files("out"), ["z.b3d.png"]);
    }
}
