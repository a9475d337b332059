//! Real Total Annihilation archives, scripts and tables compared with the results of other programs.

use std::collections::BTreeMap;
use std::sync::Arc;

use polykiln::internals::assets::Store;
use polykiln::internals::formats::ta::script::cob::Script;
use polykiln::internals::formats::ta::script::vm::{Engine, Vm};
use polykiln::internals::formats::ta::tables::ColourMatcher;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::corpus_ta::{corpus, expected, table};
use crate::support::{Scratch, finish, reference_data};

fn hash(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn by_script(name: &str) -> BTreeMap<String, Value> {
    serde_json::from_str(&expected(name)).unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn archives_agree_with_kbot_and_give_thumbnails() {
    let top = reference_data().join("corpus/ta");
    let mut theirs = BTreeMap::<_, BTreeMap<_, _>>::new();
    for row in table("kbot-archives.tsv") {
        theirs.entry(row["archive"].clone()).or_default().insert(row["path"].clone(), row["sha256"].clone());
    }
    assert_eq!(theirs.len(), 3);
    for (name, members) in theirs {
        let archive = Store::default().archive(&top.join(&name)).unwrap();
        let member = |name: String| (name.clone(), hash(&archive.read_prefix(&name, usize::MAX).unwrap().bytes));
        assert_eq!(archive.names().into_iter().map(member).collect::<BTreeMap<_, _>>(), members, "{name}");
    }
    let scratch = Scratch::new();
    finish(scratch.command("thumb").arg(top.join("archives"))).exits(0);
    assert_eq!(scratch.files("out"), ["TADEMO.ufo/objects3d/zzz.3do.png", "TADEMO.ufo/objects3d/zzz_dead.3do.png"]);
}

#[test]
#[ignore = "needs the reference data"]
fn computed_tables_are_the_games() {
    let file = corpus("xta/unittextures/tatex/palette.pal");
    let colours = std::array::from_fn(|index| file.as_chunks::<4>().0[index]);
    let matcher = ColourMatcher::new(&colours);
    let lights = matcher.scaled_table((0..32).map(|row| 1.0 + f64::from(row) * (1.0 / 30.0)));
    let theirs: Vec<_> = table("tables.tsv").iter().map(|row| row["sha256"].clone()).collect();
    assert_eq!(
        [file.clone(), matcher.shade_table(), lights, matcher.blend_table()].map(|table| hash(&table)),
        theirs[..]
    );
}

/// Returns a machine that has run `Create` for a second.
fn created(script: &Arc<Script>, engine: Engine) -> Vm {
    let mut vm = Vm::new(Arc::clone(script), engine, 0);
    vm.start(script.function_index("Create").unwrap(), &[]);
    vm.run_without_advancing_time();
    vm.run(30);
    vm
}

#[test]
#[ignore = "needs the reference data"]
fn scripts_agree_with_kbot_and_each_function_runs_ten_seconds_without_a_fault() {
    let scripts = by_script("kbot-cob.json");
    assert_eq!(scripts.len(), 105);
    for (name, theirs) in scripts {
        let script = Arc::new(Script::parse(&corpus(&name)).unwrap());
        let (names, entries): (Vec<_>, Vec<_>) =
            script.functions.iter().map(|function| (&function.name, function.entry)).unzip();
        let ours = json!({
            "code_words": script.code.len(), "entry": entries, "pieces": script.pieces, "scripts": names,
            "statics": script.static_count, "version": script.version,
        });
        assert_eq!(ours, theirs, "{name}");
        let created = created(&script, if name.starts_with("mayhem") { Engine::Original } else { Engine::Spring });
        for function in 0..script.functions.len() {
            let mut vm = created.clone();
            vm.start(function, &[1, 1]);
            vm.run(300);
            assert_eq!(vm.faults.first(), None, "{name}");
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn poses_agree_with_the_reference_data_and_kbot_engine() {
    let mut confirmed = 0;
    let mut differing = Vec::new();
    for (name, cases) in by_script("cob-poses.json") {
        let script = Arc::new(Script::parse(&corpus(&name)).unwrap());
        for (function, case) in cases.as_object().unwrap() {
            let mut vm = created(&script, Engine::Original);
            if let Some((_, arguments, ticks)) =
                [("Activate", &[][..], 300), ("StartMoving", &[], 20), ("AimPrimary", &[8192, 2048], 45)]
                    .into_iter()
                    .find(|(name, ..)| name == function)
            {
                // One script spells it in another case, which the game would not find but both engines did.
                let index = script.functions.iter().position(|other| other.name.eq_ignore_ascii_case(function));
                vm.start(index.unwrap(), arguments);
                vm.run(ticks);
            }
            let state = |index: usize| {
                let piece = vm.pieces[index];
                let moved = piece.position();
                let turned = piece.angles();
                let hidden = piece.is_hidden();
                let state = json!({ "index": index, "move": moved, "turn": turned, "hidden": hidden });
                ((moved, turned, hidden) != Default::default()).then(|| (script.pieces[index].clone(), state))
            };
            let ours: serde_json::Map<_, _> = (0..script.pieces.len()).filter_map(state).collect();
            confirmed += usize::from(case["kbot_engine_agrees"] == true);
            if Value::from(ours) != case["changed"] {
                differing.push(format!("{name} {function} {}", case["kbot_engine_agrees"]));
            }
        }
    }
    // The expected poses of the other 56 cases have no second source, but they match too.
    assert_eq!((confirmed, differing), (139, vec![]));
}
