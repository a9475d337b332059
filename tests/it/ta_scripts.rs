//! Units and their scripts.

use std::sync::Arc;

use polykiln::internals::formats::ta::script::cob::Script;
use polykiln::internals::formats::ta::script::vm::{Engine, Vm};
use serde_json::json;

use crate::builders::cob::*;
use crate::builders::ta_units::{cob, fbi};
use crate::builders::{ta_rules, ta_sample};
use crate::support::Scratch;

/// Starts the first function, and returns the x of piece `a` after each tick.
fn positions(functions: &[(&str, Code)], ticks: usize) -> Vec<i32> {
    let mut vm = Vm::new(Arc::new(Script::parse(&script(&["a"], functions)).unwrap()), Engine::Original, 0);
    vm.start(0, &[]);
    let tick = |_| {
        vm.run(1);
        assert_eq!(vm.faults.first(), None);
        vm.pieces[0].position()[0]
    };
    (0..ticks).map(tick).collect()
}

/// Returns code that pops the top of the stack into the x of piece `a`.
fn output() -> Code {
    on_piece(MOVE_NOW, "a", Some(X), &[])
}

fn set(value: i32) -> Code {
    [push(&[value]), output()].concat()
}

#[test]
fn each_instruction_has_the_right_effect_on_the_stack() {
    // Each case is an opcode, its operands, the stack before it, and the top of the stack after it.
    let cases: [(i32, &[i32], &[i32], i32); 36] = [
        (0x31, &[], &[i32::MAX, 1], i32::MIN),
        (0x32, &[], &[7, 2], 5),
        (0x33, &[], &[7, -2], -14),
        (0x34, &[], &[-7, 2], -3),
        (0x34, &[], &[7, 0], 0),
        (0x34_001, &[], &[7, 4], 3),
        (0x35, &[], &[6, 3], 2),
        (0x36, &[], &[6, 3], 7),
        (0x37, &[], &[6, 3], 5),
        (0x38, &[], &[6], -7),
        (0x41, &[], &[4, 4], 4),
        (0x42, &[], &[4], 100),
        (0x43, &[], &[15, 3, 4, 9, 9], 5),
        (0x43, &[], &[131, 3, 4, 0, 0], 3),
        (0x44, &[], &[8], 0),
        (0x45, &[], &[8], 0),
        (0x51, &[], &[-1, 1], 1),
        (0x52, &[], &[1, 1], 1),
        (0x53, &[], &[2, 1], 1),
        (0x54, &[], &[0, 1], 0),
        (0x55, &[], &[3, 3], 1),
        (0x56, &[], &[3, 3], 0),
        (0x57, &[], &[2, 4], 1),
        (0x58, &[], &[0, 4], 1),
        (0x59, &[], &[6, 3], 5),
        (0x5A, &[], &[0], 1),
        (0x09, &[0], &[9, 1, 2], 9),
        (0x0A, &[0], &[9], 9),
        (0x0F, &[0], &[9, 1], 9),
        (0x24, &[], &[9, 1], 9),
        (0x63, &[0, 2], &[9, 1, 2], 9),
        (0x71, &[0], &[9, 1], 9),
        (0x72, &[0], &[9], 0),
        (0x73, &[0, 1], &[9], 0),
        (0x83, &[], &[9, 1, 2, 3], 9),
        (0x84, &[], &[9, 1], 9),
    ];
    for (opcode, operands, stack, top) in cases {
        // The 1000 at the bottom is added to the result, which reveals a wrong number of pops.
        let code = [push(&[1000]), push(stack), op(opcode, operands), op(ADD, &[]), output()].concat();
        let beneath = if opcode == 0x45 { 8 } else { 1000 };
        assert_eq!(positions(&[("f", code)], 1), [top + beneath], "{opcode:#x}");
    }
    let set_then_get = [
        push(&[18, 7]),
        op(SET_VALUE, &[]),
        push(&[18]),
        op(GET_VALUE, &[]),
        op(POP_STATIC, &[1]),
        op(PUSH_STATIC, &[1]),
        output(),
    ];
    assert_eq!(positions(&[("f", set_then_get.concat())], 1), [7]);
}

#[test]
fn threads_have_the_games_timing() {
    assert_eq!(positions(&[("f", [set(1), sleep(99), set(2), sleep(0), set(3)].concat())], 5), [1, 1, 2, 3, 3]);
    let moving = [on_piece(MOVE, "a", Some(X), &[30 * 4, 10]), on_piece(WAIT_FOR_MOVE, "a", Some(X), &[]), set(-1)];
    assert_eq!(positions(&[("f", moving.concat())], 4), [4, 8, 10, -1]);

    // The callee has a higher slot, so it runs in the same tick. The caller resumes in the tick after it ends.
    let second_argument = [op(NEW_LOCAL, &[]), op(NEW_LOCAL, &[]), op(PUSH_LOCAL, &[1]), output(), sleep(34)].concat();
    assert_eq!(
        positions(&[("f", [call(CALL_SCRIPT, "g", &[5, 6]), set(1)].concat()), ("g", second_argument)], 3),
        [6, 6, 1]
    );

    let counting = forever(
        [
            op(PUSH_STATIC, &[0]),
            push(&[1]),
            op(ADD, &[]),
            op(POP_STATIC, &[0]),
            op(PUSH_STATIC, &[0]),
            output(),
            sleep(0),
        ]
        .concat(),
    );
    let masked = |mask| [push(&[mask]), op(SET_SIGNAL_MASK, &[])].concat();
    let stopper =
        [masked(6), call(START_SCRIPT, "g", &[]), masked(8), sleep(100), push(&[2]), op(SIGNAL, &[]), sleep(0), set(9)];
    assert_eq!(positions(&[("f", stopper.concat()), ("g", counting.clone())], 6), [1, 2, 3, 3, 9, 9]);
    assert_eq!(positions(&[("f", vec![call(START_SCRIPT, "g", &[]); 20].concat()), ("g", counting)], 1), [7]);
}

#[test]
fn the_sample_has_a_clip_for_each_of_its_actions() {
    let scratch = Scratch::with(ta_sample::files());
    let info = scratch.run("info objects3d/stoker.3do --json").exits(0).json();
    let clip = |name, ticks: f64, looping| json!({ "name": name, "seconds": ticks / 30.0, "looping": looping });
    // A stride is 6 keys of 5 ticks. The torso turns 45 degrees at 3 a tick, less rounding. The second barrel
    // starts back in tick 13, and takes 10 ticks and a remainder.
    let standard = [clip("idle", 0., true), clip("walk", 30., true), clip("aim", 16., false), clip("fire", 23., false)];
    assert_eq!(info["clips"].as_array().unwrap()[..4], standard);
    assert_eq!((&info["clips"][4]["name"], &info["details"]["unit"]["name"]), (&json!("Create"), &json!("Stoker")));

    let shot = |options: &str| scratch.thumb(&format!("objects3d/stoker.3do --size 48 --strict {options}"));
    assert!(
        shot("--clip walk --time 0.3") == shot("--clip walk --time 2.3")
            && shot("--clip walk --time 0.3") != shot("--clip walk")
    );
    assert!(shot("--clip none") == shot("") && shot("--set ta.unit=none") != shot(""));
    assert!(shot("--clip AimPrimary --time 9") == shot("--clip aim --time 9"));
    assert!(shot("--clip aim --time 9 --set ta.arguments=0,0") == shot(""));
    let left_end = |options: &str| {
        scratch.run(&format!("info objects3d/stoker.3do --json {options}")).json()["bounds"]["max"][0].as_f64().unwrap()
    };
    // Aimed a quarter turn to its left, the tip of the flare, 28 from the axis, is at +x.
    assert!((left_end("--clip aim --time 9 --set ta.arguments=16384,0") - 28.0).abs() < 0.01);
}

#[test]
fn a_model_finds_its_unit_and_a_unit_its_model() {
    let scratch = Scratch::with(ta_sample::files());
    let usual = scratch.thumb("objects3d/stoker.3do --size 32");
    assert!(scratch.thumb("units/stoker.fbi --size 32") == usual && scratch.thumb("units/*.fbi --size 32") == usual);

    scratch.write("UnitsM/new/Variant.FBI", "[unitinfo]{unitname=Headless;objectname=STOKER.3do;}");
    let (name, bytes) = cob("HEADLESS", &[], &[("Create", hide("torso"))]);
    scratch.write(name, bytes);
    let headless = scratch.thumb("UnitsM/new/Variant.FBI --size 32");
    assert!(headless != usual && scratch.thumb("objects3d/stoker.3do --size 32 --set ta.unit=headless") == headless);
    scratch.run("thumb . --size 32 --strict").exits(0);
    assert_eq!(scratch.files("out"), ["UnitsM/new/Variant.FBI.png", "objects3d/stoker.3do.png"]);
    assert!(scratch.picture("out/objects3d/stoker.3do.png") == usual);
    scratch.remove("units/stoker.fbi");
    assert!(scratch.thumb("objects3d/stoker.3do --size 32") == headless);

    scratch.run("thumb objects3d --set ta.unit=nobody").exits(0).says("no unit or script `nobody`");
    let (name, bytes) = fbi("ghost", "");
    scratch.write(name, bytes);
    scratch.run("thumb units/ghost.fbi").exits(2).says("ghost.fbi: the model of ghost, objects3d/ghost.3do, is not in");
}

#[test]
fn a_faulty_script_is_a_warning_and_the_picture_is_made() {
    let scratch = Scratch::with(ta_rules::game());
    let faults = [
        (op(JUMP, &[900]), "byte 44: `Create` was stopped: a jump to word 900 leads outside the code, which has 5"),
        (forever(vec![]), "probable infinite loop: 65537 script steps without a pause is over the limit"),
        (forever(push(&[1])), "4097 variables in one script is over the limit"),
        (op(0x39, &[]), "instruction 0x10039000 is unknown"),
        (op(START_SCRIPT, &[7, 0]), "it calls function 7, which the script lacks"),
    ];
    for (code, expected) in faults {
        scratch.write("scripts/left-handed.cob", script(&[], &[("Create", code)]));
        scratch.run("thumb objects3d/left-handed.3do -o a.png").exits(0).says("left-handed.cob: byte").says(expected);
        scratch.remove("a.png");
    }
    scratch.write("scripts/left-handed.cob", script(&[], &[("StartMoving", op(JUMP, &[900]))]));
    scratch.run("thumb objects3d/left-handed.3do -o a.png --strict").exits(0);
    scratch
        .run("thumb objects3d/left-handed.3do -o a.png --strict --clip walk")
        .exits(1)
        .says("`StartMoving` was stopped");
    scratch.write("scripts/left-handed.cob", &script(&[], &[("Create", sleep(1))])[..50]);
    scratch
        .run("thumb objects3d/left-handed.3do -o a.png")
        .exits(0)
        .says("left-handed.cob: byte")
        .says("[unreadable-asset]");
}

#[test]
fn random_numbers_follow_the_seed() {
    let scratch = Scratch::with(ta_rules::game());
    let code = [push(&[0, units(99.)]), op(RAND, &[]), on_piece(MOVE_NOW, "left", Some(Y), &[])].concat();
    scratch.write("scripts/left-handed.cob", script(&[], &[("Create", code)]));
    let bounds = |seed| {
        scratch.run(&format!("info objects3d/left-handed.3do --json --set ta.seed={seed}")).json()["bounds"].clone()
    };
    assert!(bounds(1) == bounds(1) && bounds(1) != bounds(2));
}

#[test]
fn an_arrival_animation_and_a_factorys_pause_before_closing_are_skipped() {
    let scratch = Scratch::with(ta_rules::game());
    let arrive = [sleep(40_000), move_now("left", Y, 5.)].concat();
    scratch.write(
        "scripts/left-handed.cob",
        script(&[], &[("Create", arrive), ("Deactivate", [sleep(10_000), move_to("left", Y, 35., 30.)].concat())]),
    );
    let info = scratch.run("info objects3d/left-handed.3do --json").json();
    assert_eq!([&info["bounds"]["max"][1], &info["clips"][1]["seconds"]], [21.0, 1.0]);
}
