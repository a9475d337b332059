//! Batches whose inputs are listed, and batches that meet other programs and runs.

use std::path::Path;
use std::process::Stdio;

use polykiln::Loader;
use polykiln::internals::api::Session;
use polykiln::internals::check::{Acceptance, Goldens};
use polykiln::internals::farm::PathMapper;
use polykiln::internals::farm::cache::Cache;
use polykiln::internals::farm::gate::Gate;
use polykiln::internals::farm::plan::{Plan, Task};
use polykiln::internals::shot::OptionValues;

use crate::builders::png;
use crate::support::{CUBE, Scratch, repository};

const PLAN: &str = "[[job]]\nname = 'j'\ninputs = 'mod'\nbase = 'mod'\nsize = 8\nunlit = true\n";

fn tasks_of(plan: &Plan) -> Vec<Task> {
    plan.tasks(
        plan.search(&Default::default(), &polykiln::Loader::new()).unwrap(),
        &OptionValues::default(),
        &Loader::new(),
    )
    .unwrap()
    .tasks
}

#[test]
fn a_list_may_quote_its_paths_pad_them_and_use_backslashes() {
    let scratch = Scratch::with(["my mod/a.b3d", "my mod/b.b3d", "c.b3d", "d.b3d"].map(|name| (name, CUBE.into())));
    scratch.write("list.txt", "\u{feff}\"my mod/a.b3d\"\r\n\r\nMy Mod\\B.b3d\r\n  c.b3d \t\r\n'd.b3d'");
    scratch.run("thumb --files-from list.txt --size 8").exits(0);
    assert_eq!(scratch.files("out"), ["c.b3d.png", "d.b3d.png", "my mod/a.b3d.png", "my mod/b.b3d.png"]);
}

#[test]
fn a_picture_is_never_written_under_another_formats_name_by_default() {
    let scratch = Scratch::with([("a.b3d", CUBE.into())]);
    for name in ["a.xyz", "a.tiff", "a.psd", "a.mp4"] {
        for command in ["thumb", "turntable --frames 2", "sheet"] {
            scratch.run(&format!("{command} a.b3d -o {name}")).exits(2);
        }
    }
    assert_eq!(scratch.files(""), ["a.b3d"]);
    scratch.run("thumb a.b3d -o a.xyz --image-format png").exits(0);
    assert!(scratch.read("a.xyz").starts_with(b"\x89PNG"));
    scratch.run("thumb a.b3d -o v1.2/").exits(0);
    assert_eq!(scratch.files("v1.2"), ["a.b3d.png"]);
}

#[test]
fn polykiln_as_a_submodule_adds_no_model_to_the_starter_plan() {
    let scratch = Scratch::with([("a.b3d", CUBE.into()), ("b.b3d", CUBE.into()), ("target/c.b3d", CUBE.into())]);
    scratch.write("target/CACHEDIR.TAG", "");
    for name in crate::support::files_below(&repository().join("golden")) {
        let file = Path::new("golden").join(name);
        scratch.write(Path::new("tools/polykiln").join(&file), std::fs::read(repository().join(&file)).unwrap());
    }
    scratch.run("init").exits(0).says("2 models");
    scratch.run("run").exits(0).says("wrote 2 pictures");
}

#[test]
fn a_model_with_nothing_left_to_draw_loses_its_picture_under_prune() {
    let scratch = Scratch::with([("mod/a.b3d", CUBE.into()), ("polykiln.toml", PLAN.into())]);
    scratch.run("run").exits(0);
    scratch.write("mod/a.b3d", "[MeshBuilder]");
    scratch.run("run").exits(0);
    assert_eq!(scratch.files("out"), ["j/a.b3d.png"]);
    scratch.run("run --prune").exits(0);
    assert_eq!(scratch.files("out"), [""; 0]);
}

#[test]
fn runs_side_by_side_all_succeed() {
    let scratch = Scratch::with((0..20).map(|number| (format!("mod/{number}.b3d"), CUBE.into())));
    scratch.write("polykiln.toml", PLAN);
    for _ in 0..15 {
        let start = |command| scratch.command(command).stderr(Stdio::piped()).spawn().unwrap();
        for run in ["run --no-cache", "run --no-cache", "run --prune", "run --size 9"].map(start) {
            let output = run.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", output.stderr.escape_ascii());
        }
    }
}

#[test]
fn a_texture_that_is_saved_during_a_run_does_not_stick_in_the_cache() {
    let flat = |side, red| png(side, side, move |_, _| [red, 0, 0, 255]);
    let model = || format!("{CUBE}Load skin.png").into_bytes();
    let scratch =
        Scratch::with([("mod/a.b3d", model()), ("mod/skin.png", flat(1, 10)), ("polykiln.toml", PLAN.into())]);
    scratch.run("run").exits(0);
    scratch.write("mod/b.b3d", model());

    // Looking `a` up takes the texture's digest, which `b` shares. By the time `b` decodes it, it has changed.
    let plan = Plan::load(&scratch.path("polykiln.toml")).unwrap();
    let tasks = tasks_of(&plan);
    let gate = Gate::default();
    let loader = Loader::new().file_system(gate.file_system());
    let mapper = PathMapper::new(&plan);
    let cache = Cache::new(None, &plan, &mapper, &gate);
    assert!(cache.look_up(&tasks[0], Session::new(&loader).store()).is_ok());
    scratch.write("mod/skin.png", flat(64, 200));
    cache.run(&tasks[1], &Session::new(&loader));
    assert_eq!(scratch.picture("out/j/b.b3d.png")[(4, 4)].0, [200, 0, 0, 255]);

    scratch.write("mod/skin.png", flat(1, 10));
    scratch.run("run").exits(0).says("1 up to date");
    assert_eq!(scratch.picture("out/j/b.b3d.png")[(4, 4)].0, [10, 0, 0, 255]);
}

#[test]
fn accept_takes_the_picture_that_it_drew_and_not_another_runs() {
    let scratch = Scratch::with([("mod/a.b3d", CUBE.into()), ("polykiln.toml", PLAN.into())]);
    let plan = Plan::load(&scratch.path("polykiln.toml")).unwrap();
    let gate = Gate::default();
    let goldens = Goldens::open(&plan, &gate, &[], &Default::default()).unwrap();
    let acceptance = Acceptance::new(&goldens);
    // This is asked between the writing of the output and that of the golden.
    let run_meanwhile = |_: &_| scratch.run("run --size 9").code == 0;
    acceptance.accept_task(&tasks_of(&plan)[0], &Session::new(&Loader::new()), run_meanwhile);
    assert_eq!(acceptance.finish().added, ["j/a.b3d.png"]);
    assert_eq!(["out", "golden"].map(|folder| scratch.picture(&format!("{folder}/j/a.b3d.png")).width()), [9, 8]);
}
