//! Shards, their merge, and the engines that run them.

use std::process::Command;

use serde_json::Value;

use crate::support::{Scratch, finish, repository};

/// A folder name that needs escaping in every kind of script.
const HOME: &str = "it's a \"$mod\" {{Param.X}} %j";

fn project(home: &str) -> Scratch {
    let model =
        |i: usize| format!("[MeshBuilder]\nCylinder {}, 1, 1, 1\n{}", i + 3, if i == 4 { "Load lost.png" } else { "" });
    let scratch = Scratch::with((0..10).map(|i| (format!("{home}/mod/{i}.b3d"), model(i).into_bytes())));
    let plan = "[defaults]\nsize = 24\nframes = 3\n[[job]]\ninputs = 'mod'\n[[job]]\nkind = 'turntable'\ninputs = 'mod/[0-4].b3d'\n\
                [[job]]\nkind = 'sheet'\ninputs = 'mod/[0-1].b3d'\ncombine = true";
    scratch.write(format!("{home}/polykiln.toml"), plan);
    scratch
}

/// Returns the files in an output folder, except the shards' bookkeeping.
fn outputs(scratch: &Scratch, folder: &str) -> Vec<(String, Vec<u8>)> {
    let names =
        scratch.files(folder).into_iter().filter(|name| !name.starts_with("polykiln-shards/") && name.contains('/'));
    names.map(|name| (name.clone(), scratch.read(format!("{folder}/{name}")))).collect()
}

fn untimed(mut report: Value) -> Value {
    for job in report["jobs"].as_array_mut().unwrap() {
        job["timing_ms"] = Value::Null;
    }
    report
}

#[test]
fn merged_shards_equal_one_run() {
    let scratch = project("p");
    scratch.write("p/mod/broken.x", "xof 0303zzzz0032");
    let whole = untimed(scratch.run("run p --no-cache --report -").exits(2).json());
    std::fs::rename(scratch.path("p/out"), scratch.path("whole")).unwrap();

    let shard = |k| {
        scratch.run(&format!("run p --shard {k}/3 --no-cache -o part{k} --report -")).exits(0).json()["jobs"]
            .as_array()
            .unwrap()
            .len()
    };
    let counts = [1, 2, 3, 2].map(shard);
    assert!(
        counts[..3].iter().sum::<usize>() == 17 && counts.iter().all(|count| (5..=6).contains(count)),
        "{counts:?}"
    );
    let merged = scratch
        .run("merge p --from part1 part2 part3 --report - --html index.html")
        .exits(2)
        .says("broken.x")
        .says("lost.png");
    assert_eq!(untimed(merged.json()), whole);
    assert!(outputs(&scratch, "p/out") == outputs(&scratch, "whole"));
}

#[test]
fn the_split_depends_on_names_alone_and_hardly_moves() {
    let scratch = project("p");
    let part =
        || scratch.run("run p --only thumb --shard 1/2 --dry-run --no-cache").text().replace(": there is no cache", "");
    // This is the first half of the names, in the order of their BLAKE3 hashes.
    let mut names = Vec::from_iter((0..10).map(|i| format!("thumb/mod/{i}.b3d.png")));
    names.sort_by_key(|name| *blake3::hash(name.as_bytes()).as_bytes());
    names.truncate(5);
    names.sort();
    assert_eq!(Vec::from_iter(part().lines().take(5)), names);
    scratch.write("p/mod/00.b3d", "[MeshBuilder]\nCube 1");
    assert!(names.iter().filter(|name| part().contains(*name)).count() >= 4);
}

#[test]
fn merge_names_what_is_missing_or_does_not_match() {
    let scratch = project(".");
    scratch.run("merge").exits(2).says("no shard's report");
    scratch.run("run --shard 2/4").exits(0);
    scratch.run("merge").exits(2).says("shard 1/4, 3/4, 4/4");
    for shard in ["1/3", "2/3 --size 8", "3/3"] {
        scratch.run(&format!("run --shard {shard}")).exits(0);
    }
    scratch.run("merge").exits(2).says("shard 2/3 had other models or options");
    scratch.run("run --shard 2/3 --strict").exits(0);
    scratch.run("merge").exits(0);
    scratch.run("merge --strict").exits(1);

    let file = "out/polykiln-shards/3-of-3.json";
    let plan = scratch.read("polykiln.toml");
    let report = String::from_utf8(scratch.read(file)).unwrap();
    scratch.write(file, report.replace("\"build\":\"", "\"build\":\"9"));
    scratch.run("merge").exits(2).says("shard 3/3 was made by polykiln 9");
    scratch.write(file, &report[..50]);
    scratch.run("merge").exits(2).says("3-of-3.json: it is damaged");
    scratch.write(file, &report);
    scratch.write("polykiln.toml", [&plan[..], b"\nyaw = 3"].concat());
    scratch.run("merge").exits(2).says("shard 1/3 was made from another plan");
    scratch.write("polykiln.toml", String::from_utf8(plan).unwrap().replace('\n', "\r\n"));
    scratch.remove("out/thumb/mod/7.b3d.png");
    scratch.run("merge").exits(2).says("7.b3d.png: an output of shard").says("missing");
}

#[test]
fn a_sharded_check_gives_the_same_result_as_a_single_one() {
    let scratch = project("p");
    scratch.run("accept p").exits(0);
    scratch.write("p/mod/5.b3d", "[MeshBuilder]\nCube 1");
    scratch.write("p/mod/new.b3d", "[MeshBuilder]\nCube 1");
    scratch.remove("p/mod/9.b3d");
    let whole = scratch.run("check p --report whole.json --html whole.html").exits(1);
    std::fs::remove_dir_all(scratch.path("p/out")).unwrap();
    for k in [1, 2] {
        scratch.run(&format!("check p --shard {k}/2 -o part{k}")).exits(0);
    }
    let merged = scratch
        .run("merge p --from part1 part2 --report merged.json --html merged.html")
        .exits(1)
        .says("1 changed, 1 new, 1 stale");
    assert_eq!(merged.text().replace("merged.html", "whole.html"), whole.text());
    assert_eq!(untimed(scratch.json("merged.json")), untimed(scratch.json("whole.json")));
    assert!(scratch.read("merged.html") == scratch.read("whole.html"));
    scratch.run("accept p --from p/out").exits(0).says("updated 1 golden");
}

#[test]
#[cfg(unix)]
fn the_scripts_for_slurm_keep_paths_as_text_and_use_the_frozen_inputs() {
    let scratch = project(HOME);
    let run = |arguments: &str, last: &[&str]| {
        let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
        finish(scratch.command(arguments).arg(HOME).args(last).env("PATH", path))
    };
    scratch.write("bin/sbatch", "#!/bin/sh\nprintf '%s\\n' \"$@\" >>calls\necho '7;north'\n");
    finish(Command::new("chmod").arg("+x").arg(scratch.path("bin/sbatch"))).exits(0);
    run("submit --engine slurm --shards 3 --dry-run", &[]).exits(0).says("--array=1-3").says("afterany");
    assert!(scratch.files(&format!("{HOME}/out")).is_empty());

    let submit = |options: &str| {
        run(
            &format!("submit --engine slurm --shards 3 --no-wait --size 9 --unlit --ortho --strict {options}"),
            &["--", "--comment=a b"],
        )
        .exits(0)
    };
    let script = |name: &str, task: &str| {
        finish(
            Command::new("sh")
                .arg(scratch.path(format!("{HOME}/out/polykiln-shards/{name}.sh")))
                .env("SLURM_ARRAY_TASK_ID", task)
                .env("SLURM_CPUS_PER_TASK", "1"),
        )
    };
    submit("");
    scratch.write(format!("{HOME}/mod/late.b3d"), "[MeshBuilder]\nCube 1");
    script("shard", "2").exits(0);
    script("merge", "").exits(2).says("shard 1/3, 3/3");
    submit("--resume");
    let calls = String::from_utf8(scratch.read("calls")).unwrap();
    assert!(
        ["\n--comment=a b\n", "\n--array=1,3\n", "\n--clusters=north\n--dependency=afterany:7\n"]
            .iter()
            .all(|line| calls.contains(line)),
        "{calls}"
    );
    for task in ["1", "3"] {
        script("shard", task).exits(0);
    }
    script("merge", "").exits(1).says("lost.png");
    scratch.remove(&format!("{HOME}/mod/late.b3d"));
    run("run --size 9 --unlit --ortho --no-cache -o whole", &[]).exits(0);
    assert!(outputs(&scratch, &format!("{HOME}/out")) == outputs(&scratch, "whole"));
}

#[test]
#[ignore = "needs Slurm, and root for a private network namespace"]
fn a_slurm_cluster_that_loses_a_worker_makes_what_one_machine_does() {
    let scratch = project(HOME);
    let plan = [
        &scratch.read(format!("{HOME}/polykiln.toml"))[..],
        b"\n[[job]]\nname = 'slow'\nkind = 'turntable'\ninputs = 'mod'\nsize = 256\nframes = 100",
    ];
    scratch.write(format!("{HOME}/polykiln.toml"), plan.concat());
    let mut cluster = Command::new("unshare");
    cluster
        .args(["--net", "--uts", "bash"])
        .arg(repository().join("tests/farm/cluster.sh"))
        .arg(env!("CARGO_BIN_EXE_polykiln"));
    finish(cluster.arg(scratch.path(HOME))).exits(0).says("the killed shard was requeued").says("wrote");
    finish(scratch.command("run --no-cache -o whole").arg(HOME)).exits(0);
    assert!(outputs(&scratch, &format!("{HOME}/out")) == outputs(&scratch, "whole"));
}

#[test]
#[ignore = "needs openjd-cli"]
fn the_openjd_bundle_is_valid_and_makes_what_one_machine_does() {
    let scratch = project(HOME);
    let program = format!("--program={}", env!("CARGO_BIN_EXE_polykiln"));
    finish(scratch.command("submit --engine openjd --shards 3 --bundle b --size 9").args([&program, HOME])).exits(0);
    let openjd = |arguments: &str| {
        finish(Command::new("openjd").args(arguments.split(' ')).current_dir(scratch.path(""))).exits(0)
    };
    openjd("check b/template.json").says("passes validation");
    openjd("run b/template.json -p file://b/parameters.json");
    finish(scratch.command("run --size 9 --no-cache -o whole").arg(HOME)).exits(0);
    assert!(outputs(&scratch, &format!("{HOME}/out")) == outputs(&scratch, "whole"));
    assert_eq!(scratch.json(&format!("{HOME}/out/report.json"))["jobs"].as_array().unwrap().len(), 16);
}

#[test]
#[ignore = "needs actionlint, and PyYAML"]
fn the_action_and_the_workflows_pass_actionlint() {
    let scratch = Scratch::new();
    let mut python = Command::new("python3");
    python.arg(repository().join("tests/farm/workflows.py")).arg(env!("CARGO_BIN_EXE_polykiln")).arg(scratch.path(""));
    finish(&mut python).exits(0).says("all is well");
}
