//! A quick, deterministic version of `scripts/fuzz`.

use polykiln::internals::common::random::Random;

use super::targets::{self, Harness};
use super::{run_in_limited_process, seeds};
use crate::support::{files_below, repository};

/// The number of mutated inputs for each target, divided among its seeds.
const MUTANTS: usize = 250;
/// Boundary values for binary files, as integers and as floats.
const EDGE_WORDS: [u32; 8] = [0, 1, 0xffff, 0x7fff_ffff, u32::MAX, 0x7f80_0000, 0x7fc0_0000, 0xff7f_ffff];
/// Boundary values for text files.
const EDGE_NUMBERS: [&str; 8] = ["0", "-1", "65536", "4294967295", "3e38", "1e999", "NaN", "1e-42"];

/// Truncates a seed, flips a bit, inserts a copy of some of its bytes, or replaces a number, depending on `round`.
fn mutated(seed: &[u8], round: usize, random: &mut Random) -> Vec<u8> {
    let mut random_below = |end: usize| (random.next_u64() % end as u64) as usize;
    let at = random_below(seed.len());
    let copy_start = random_below(seed.len());
    let choice = random_below(8);
    let spliced = |from: usize, length: usize, new: &[u8]| {
        [&seed[..from], new, seed.get(from + length..).unwrap_or_default()].concat()
    };
    let next_digit = if seed.is_ascii() { seed[at..].iter().position(u8::is_ascii_digit) } else { None };
    match (round % 5, next_digit) {
        (0, _) => seed[..at].to_vec(),
        (1, _) => spliced(at, 1, &[seed[at] ^ 1 << choice]),
        (2, _) => spliced(at, 0, &seed[copy_start..seed.len().min(copy_start + 40)]),
        (_, Some(digit)) => spliced(at + digit, 1, EDGE_NUMBERS[choice].as_bytes()),
        (_, None) => spliced(at & !3, 4, &EDGE_WORDS[choice].to_le_bytes()),
    }
}

#[test]
fn every_sample_cut_short_or_mutated_ends_in_a_picture_or_a_named_error() {
    run_in_limited_process(run_mutated_seeds);
}

fn run_mutated_seeds() {
    for target in targets::ALL {
        let harness = Harness::new(target.name, repository());
        let seeds = seeds::of(target);
        let mut random = Random(1);
        assert!(
            seeds.iter().filter(|seed| harness.run(seed)).count() * 2 >= seeds.len(),
            "the seeds of {} are invalid",
            target.name
        );
        for (number, seed) in seeds.iter().enumerate() {
            for round in 0..(MUTANTS / seeds.len()).max(5) {
                println!("{}, seed {number}, round {round}", target.name);
                harness.run(&mutated(seed, round, &mut random));
            }
        }
    }
}

/// If `POLYKILN_SEEDS` names a folder, this test also writes each target's seeds there.
#[test]
fn each_target_is_a_program_of_cargo_fuzz() {
    let mut names = Vec::from_iter(targets::ALL.iter().map(|target| format!("{}.rs", target.name)));
    names.sort();
    assert_eq!(files_below(&repository().join("tests/fuzz/src/bin")), names);
    let Some(folder) = std::env::var_os("POLYKILN_SEEDS") else { return };
    for target in targets::ALL {
        for (number, seed) in seeds::of(target).iter().enumerate() {
            let file = std::path::Path::new(&folder).join(format!("{}/seed-{number}", target.name));
            crate::support::write_file(&file, seed);
        }
    }
}
