//! Real Total Annihilation archives, scripts and tables against what other programs make of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use polykiln::internals::assets::archive::Archive;
use polykiln::internals::formats::ta::script::cob::Script;
use polykiln::internals::formats::ta::script::machine::{GAME_THREADS, Machine, SPRING_THREADS};
use polykiln::internals::formats::ta::tables::Matcher;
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
        let archive = Archive::open(&top.join(&name)).unwrap();
        let member = |name: String| (name.clone(), hash(&archive.read_start(&name, usize::MAX).unwrap().0));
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
    let matcher = Matcher::new(&colours);
    let lights = matcher.scaled((0..32).map(|row| 1.0 + f64::from(row) * (1.0 / 30.0)));
    let theirs: Vec<_> = table("tables.tsv").iter().map(|row| row["sha256"].clone()).collect();
    assert_eq!([file.clone(), matcher.shades(), lights, matcher.blends()].map(|table| hash(&table)), theirs[..]);
}

fn created(script: &Arc<Script>, is_spring: bool) -> Machine {
    let mut machine = Machine::new(Arc::clone(script), if is_spring { SPRING_THREADS } else { GAME_THREADS }, 0);
    machine.values.is_spring = is_spring;
    machine.start(script.function("Create").unwrap(), &[]);
    machine.run_at_once();
    machine.run(30);
    machine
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
            "statics": script.statics, "version": script.version,
        });
        assert_eq!(ours, theirs, "{name}");
        let created = created(&script, !name.starts_with("mayhem"));
        for function in 0..script.functions.len() {
            let mut machine = created.clone();
            machine.start(function, &[1, 1]);
            machine.run(300);
            assert_eq!(machine.faults.first(), None, "{name}");
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn poses_agree_with_two_other_engines() {
    let mut confirmed = 0;
    let mut differing = Vec::new();
    for (name, cases) in by_script("cob-poses.json") {
        let script = Arc::new(Script::parse(&corpus(&name)).unwrap());
        for (function, case) in cases.as_object().unwrap() {
            let mut machine = created(&script, false);
            if let Some((_, arguments, ticks)) =
                [("Activate", &[][..], 300), ("StartMoving", &[], 20), ("AimPrimary", &[8192, 2048], 45)]
                    .into_iter()
                    .find(|(own, ..)| own == function)
            {
                // One script spells it in another case, which the game would not find but both engines did.
                let number = script.functions.iter().position(|own| own.name.eq_ignore_ascii_case(function));
                machine.start(number.unwrap(), arguments);
                machine.run(ticks);
            }
            let state = |index: usize| {
                let joint = machine.joints[index];
                let moved = joint.position();
                let turned = joint.angles();
                let hidden = joint.shown == Some(false);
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
    // The other 56 cases are the prototype's alone, and agree too.
    assert_eq!((confirmed, differing), (139, vec![]));
}
