//! Tests of the cache, with which `run` renders only what has changed.

use std::process::Stdio;
use std::time::Duration;

use crate::builders::{hpi, png, ta, wow_sample};
use crate::support::{Scratch, repository};

const PLAN: &str = "[defaults]\nsize = 16\n[[job]]\nname = 'j'\ninputs = ['mod']\nbase = 'mod'\n";

fn flat(red: u8) -> Vec<u8> {
    png(1, 1, move |_, _| [red, 0, 0, 255])
}

fn unit(texture: &str) -> Vec<u8> {
    ta::Piece::new("base", [0.; 3]).tile(0., 0., ta::Face::textured(texture)).bytes()
}

/// Returns a GAF in which each entry has one colour.
fn gaf(entries: &[(&str, u8)]) -> Vec<u8> {
    ta::gaf(&Vec::from_iter(entries.iter().map(|&(name, index)| (name, vec![ta::Sprite::new(2, |_, _| index)]))))
}

fn archive(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    hpi::archive(
        &members.iter().map(|(name, bytes)| (name.to_string(), bytes.clone())).collect(),
        hpi::Packing::Lz77,
        0,
    )
}

/// Makes a mod in which `a` and `b` share a texture, and the texture of `c` is missing.
fn crates() -> Scratch {
    let cube = |texture: &str| format!("[MeshBuilder]\nCube 1\nLoad {texture}").into_bytes();
    let files = [
        ("mod/a.b3d", cube("wood.png")),
        ("mod/b.b3d", cube("WOOD.png")),
        ("mod/c.b3d", cube("iron.png")),
        ("mod/wood.png", flat(9)),
    ];
    Scratch::with(files.into_iter().chain([("polykiln.toml", PLAN.into())]))
}

/// Runs the plan, and returns the file names of the models that were rendered.
#[track_caller]
fn rendered(scratch: &Scratch, options: &str) -> String {
    let report = scratch.run(&format!("run --report - {options}")).exits(0).json();
    let jobs = report["jobs"].as_array().unwrap().iter().filter(|job| job["status"] != "cached");
    Vec::from_iter(jobs.map(|job| job["input"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap())).join(" ")
}

#[test]
fn only_the_models_that_a_change_affects_are_rendered() {
    let scratch = crates();
    assert_eq!([rendered(&scratch, ""), rendered(&scratch, "")], ["a.b3d b.b3d c.b3d", ""]);
    scratch.run("run --strict").exits(1).says("iron.png").says("3 up to date");

    scratch.write("mod/wood.png", flat(9));
    scratch.write("mod/unused.png", flat(9));
    assert_eq!(rendered(&scratch, ""), "", "times of modification do not count");
    scratch.write("mod/wood.png", flat(200));
    scratch
        .run("run --dry-run")
        .exits(0)
        .says("j/b.b3d.png: mod/wood.png changed")
        .says("2 jobs would run; 1 up to date");
    assert_eq!(rendered(&scratch, ""), "a.b3d b.b3d");
    scratch.write("mod/Iron.PNG", flat(1));
    scratch.run("run --dry-run").says("j/c.b3d.png: iron.png is there now");
    assert_eq!(rendered(&scratch, ""), "c.b3d");

    scratch.remove("out/j/a.b3d.png");
    scratch.write("out/j/c.b3d.png", flat(1));
    assert_eq!(rendered(&scratch, ""), "a.b3d c.b3d");
    scratch.write("polykiln.toml", format!("# a comment\n{PLAN}[[model]]\nmatch = 'b'\nyaw = 10"));
    assert_eq!([rendered(&scratch, ""), rendered(&scratch, "--no-cache")], ["b.b3d", "a.b3d b.b3d c.b3d"]);
}

#[test]
fn a_change_to_one_entry_of_a_gaf_in_an_archive_concerns_only_its_models() {
    let game = |second: u8| {
        archive(&[("textures/all.gaf", gaf(&[("one", 1), ("two", second)])), ("palettes/palette.pal", ta::palette())])
    };
    let units = ["one", "two", "three"].map(|name| (format!("mod/objects3d/{name}.3do"), unit(name)));
    let scratch = Scratch::with(units.into_iter().chain([("game/base.hpi".to_owned(), game(2))]));
    scratch.write("polykiln.toml", format!("{PLAN}assets = 'game'"));
    assert_eq!(rendered(&scratch, ""), "one.3do three.3do two.3do");
    scratch.write("game/base.hpi", game(77));
    assert_eq!(rendered(&scratch, ""), "two.3do");
    scratch.write("mod/textures/new.gaf", gaf(&[("THREE", 3)]));
    assert_eq!(rendered(&scratch, ""), "three.3do");
    scratch.write("mod/units/other.fbi", "[UNITINFO] { UnitName=other; ObjectName=one; }");
    assert_eq!(rendered(&scratch, "--only *.3do"), "one.3do");
}

#[test]
fn a_cached_run_equals_a_fresh_one_after_any_file_of_any_format_is_lost_and_restored() {
    let scratch = Scratch::new();
    let sources = crate::support::files_below(&repository().join("golden/samples"));
    let is_a_source =
        |name: &&String| ["ta/", "x/", "wc3/", "wow/", "bve/"].iter().any(|folder| name.starts_with(folder));
    let sources =
        Vec::from_iter(sources.iter().filter(is_a_source).map(|name| {
            (format!("mod/{name}"), std::fs::read(repository().join("golden/samples").join(name)).unwrap())
        }));
    for (name, bytes) in &sources {
        scratch.write(name, bytes);
    }
    scratch.write("polykiln.toml", PLAN);
    let results = |options: &str| {
        let report = scratch.run(&format!("run --report - {options}")).json();
        let result = |job: &serde_json::Value| {
            (job["outputs"][0].as_str().map(|name| scratch.read(name)), job["warnings"].clone())
        };
        Vec::from_iter(report["jobs"].as_array().unwrap().iter().map(result))
    };
    let whole = results("");
    for (name, bytes) in &sources {
        scratch.remove(name);
        assert!(results("") == results("--no-cache -o fresh"), "without {name}");
        scratch.write(name, bytes);
        assert!(results("") == whole, "with {name} again");
    }
}

#[test]
fn the_cache_works_at_another_path_and_a_damaged_entry_is_a_miss() {
    let scratch = crates();
    let elsewhere = Scratch::new();
    rendered(&scratch, "");
    for name in &scratch.files("") {
        elsewhere.write(format!("deep/er/{name}"), scratch.read(name));
    }
    drop(scratch);
    assert_eq!(
        [rendered(&elsewhere, "deep/er"), rendered(&elsewhere, elsewhere.path("deep/er").to_str().unwrap())],
        ["", ""]
    );

    let entries = Vec::from_iter(elsewhere.files("").into_iter().filter(|name| name.contains("/v1/polykiln/")));
    elsewhere.write(&entries[0], &elsewhere.read(&entries[0])[..99]);
    elsewhere.write(
        &entries[1],
        String::from_utf8(elsewhere.read(&entries[1])).unwrap().replace("\"triangles\":12", "\"triangles\":13"),
    );
    elsewhere.run("run deep/er --dry-run").says("damaged").says("2 jobs would run");
    assert_eq!(rendered(&elsewhere, "deep/er").split(' ').count(), 2);
}

#[test]
fn pruning_removes_only_what_a_run_wrote_and_nobody_altered() {
    let scratch = crates();
    let sheets = |passes: &str| {
        scratch.write(
            "polykiln.toml",
            format!("{PLAN}[[job]]\nkind = 'sheet'\ninputs = 'mod/a.b3d'\nbase = 'mod'\npasses = '{passes}'"),
        )
    };
    sheets("normal");
    rendered(&scratch, "");
    sheets("depth");
    for name in ["mod/b.b3d", "mod/c.b3d"] {
        scratch.remove(name);
    }
    for name in ["out/j/c.b3d.png", "out/j/mine.b3d.png"] {
        scratch.write(name, flat(1));
    }
    rendered(&scratch, "");
    scratch.run("run --prune --dry-run").says("b.b3d.png: it would be pruned");
    assert_eq!(scratch.files("out").len(), 8);
    scratch.run("run --prune").exits(0).says("pruned 2 files");
    let sheet = ["sheet/a.b3d.sheet.depth.png", "sheet/a.b3d.sheet.json", "sheet/a.b3d.sheet.png"];
    assert_eq!(scratch.files("out"), [&["j/a.b3d.png", "j/c.b3d.png", "j/mine.b3d.png"][..], &sheet].concat());

    std::fs::rename(scratch.path("mod"), scratch.path("unmounted")).unwrap();
    scratch.run("run --prune").exits(2).says("nothing was pruned");
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_an_undisturbed_one() {
    let koi = std::fs::read(repository().join("golden/samples/x/koi.x")).unwrap();
    let scratch = Scratch::with((0..12).map(|i| (format!("mod/{i}.x"), koi.clone())));
    scratch.write(
        "polykiln.toml",
        "[[job]]\nkind = 'turntable'\ninputs = 'mod'\nframes = 40\nsize = 96\nimage-format = 'png'",
    );
    scratch.run("run --no-cache -o whole").exits(0);
    let whole = scratch.files("whole");
    let mut half_written = 0;
    for done in [0, 1, 3, 6, 9] {
        let mut child = scratch.command("run").stderr(Stdio::null()).spawn().unwrap();
        let is_writing = || {
            let files = scratch.files("out");
            files.iter().any(|name| name.ends_with(".tmp"))
                && files.iter().filter(|name| name.ends_with(".png")).count() >= done
        };
        while !is_writing() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        _ = child.kill();
        child.wait().unwrap();
        for name in scratch.files("out") {
            half_written += usize::from(name.ends_with(".tmp"));
            assert!(
                name.ends_with(".tmp") || scratch.read(format!("out/{name}")) == scratch.read(format!("whole/{name}"))
            );
        }
    }
    assert!(half_written > 0 && rendered(&scratch, "").split(' ').count() < 12);
    assert_eq!(scratch.files("out"), whole);
    assert!(whole.iter().all(|name| scratch.read(format!("out/{name}")) == scratch.read(format!("whole/{name}"))));
}

#[test]
fn a_job_that_is_too_slow_or_panics_fails_alone() {
    let scratch = crates();
    let slow = "[[job]]\nkind = 'turntable'\ninputs = 'mod/a.b3d'\nframes = 10000\nsize = 2000\naa = 16";
    scratch.write("polykiln.toml", format!("{PLAN}{slow}"));
    scratch.run("run --timeout 2 --memory 0M").exits(2).says("--timeout of 2 s").says("wrote 3 pictures");
    assert_eq!(scratch.files("out").len(), 3);

    use polykiln::internals::farm::plan::Plan;
    let plan = Plan::load(&scratch.path("")).unwrap();
    let tasks = plan
        .tasks(
            plan.search(&Default::default(), &polykiln::Loader::new()).unwrap(),
            &Default::default(),
            &polykiln::Loader::new(),
        )
        .unwrap()
        .tasks;
    let reports = polykiln::internals::farm::largest_first(&tasks[..3], |task| {
        task.job.run_into(&polykiln::internals::api::Session::new(&polykiln::Loader::new()), &|_| {
            assert!(!task.name.contains("b.b3d"), "on purpose");
            Ok(())
        })
    });
    assert_eq!(Vec::from_iter(reports.iter().map(|report| report.error.is_some())), [false, true, false]);
}

#[test]
fn collected_files_replace_the_game() {
    let files = wow_sample::files();
    let is_the_building = |name: &str| name.starts_with("world/wmo/pottery") && name.ends_with(".wmo");
    let unused = "game/world/unused.blp";
    let scratch = Scratch::with(files.iter().map(|(name, bytes)| {
        (format!("{}/{name}", if is_the_building(name) { "mod" } else { "game" }), bytes.clone())
    }));
    scratch.write(unused, "");
    scratch.write("mod/objects3d/a.3do", unit("one"));
    let gafs = [("textures/a.gaf", gaf(&[("other", 1)])), ("textures/b.gaf", gaf(&[("one", 9)]))];
    scratch.write("game/base.hpi", archive(&gafs));
    scratch.run("collect mod --assets game -o small").exits(0);
    let kept = scratch.files("small");
    assert!(
        kept.iter().all(|name| !name.contains("unused") && !name.ends_with(".wmo") && name != "textures/a.gaf"),
        "{kept:?}"
    );
    for view in
        ["mod/objects3d", "mod/world", "mod/world --view room:1", "mod/world --view room:2", "mod/world --view room:3"]
    {
        assert!(
            scratch.thumb(&format!("{view} --size 48 --assets small --strict --allow missing-palette"))
                == scratch.thumb(&format!("{view} --size 48 --assets game"))
        );
    }
}

#[test]
fn a_copy_beside_the_original_depends_on_its_own_files() {
    let model = "[MeshBuilder]\nCube 1\nLoad ../shared.png\n[MeshBuilder]\nCube 2\nLoad own.png";
    let scratch = Scratch::with([
        ("before/a.b3d", model.into()),
        ("before/polykiln.toml", "[[job]]\ninputs = 'a.b3d'".into()),
        ("shared.png", flat(1)),
    ]);
    rendered(&scratch, "before");
    for name in &scratch.files("before") {
        scratch.write(format!("after/{name}"), scratch.read(format!("before/{name}")));
    }
    assert_eq!(rendered(&scratch, "after"), "");
    scratch.write("after/own.png", flat(2));
    assert_eq!(rendered(&scratch, "after"), "a.b3d");
}

#[test]
fn pruning_keeps_the_outputs_of_other_plans() {
    let scratch = crates();
    scratch.write("two.toml", PLAN);
    scratch.write("sub/polykiln.toml", "out = '../out'\n[[job]]\ninputs = '../mod/a.b3d'");
    for plan in ["polykiln.toml", "two.toml"] {
        rendered(&scratch, &format!("{plan} --cache-dir shared"));
    }
    scratch.run("run sub --cache-dir shared --prune").says("pruned 0 files");
    scratch.write("polykiln.toml", format!("{PLAN}exclude = 'c.b3d'"));
    scratch.run("run --cache-dir shared --prune").says("pruned 0 files");
}
