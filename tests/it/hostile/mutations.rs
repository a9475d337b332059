//! The quick, seeded form of `scripts/fuzz`.

use polykiln::internals::common::random::Random;

use super::targets::{self, Bench};
use super::{capped, seeds};
use crate::support::{files_below, repository};

/// For each target, shared among its seeds.
const MUTANTS: usize = 250;
const WORDS: [u32; 8] = [0, 1, 0xffff, 0x7fff_ffff, u32::MAX, 0x7f80_0000, 0x7fc0_0000, 0xff7f_ffff];
const NUMBERS: [&str; 8] = ["0", "-1", "65536", "4294967295", "3e38", "1e999", "NaN", "1e-42"];

fn mutated(seed: &[u8], turn: usize, random: &mut Random) -> Vec<u8> {
    let mut below = |end: usize| (random.next_u64() % end as u64) as usize;
    let at = below(seed.len());
    let other = below(seed.len());
    let odd = below(8);
    let spliced = |from: usize, length: usize, new: &[u8]| {
        [&seed[..from], new, seed.get(from + length..).unwrap_or_default()].concat()
    };
    match (turn % 5, seed[at..].iter().position(u8::is_ascii_digit).filter(|_| seed.is_ascii())) {
        (0, _) => seed[..at].to_vec(),
        (1, _) => spliced(at, 1, &[seed[at] ^ 1 << odd]),
        (2, _) => spliced(at, 0, &seed[other..seed.len().min(other + 40)]),
        (_, Some(digit)) => spliced(at + digit, 1, NUMBERS[odd].as_bytes()),
        (_, None) => spliced(at & !3, 4, &WORDS[odd].to_le_bytes()),
    }
}

#[test]
fn every_sample_cut_short_or_mutated_ends_in_a_picture_or_a_named_error() {
    let Some(()) = capped() else { return };
    for target in targets::ALL {
        let bench = Bench::new(target.name, repository());
        let seeds = seeds::of(target);
        let mut random = Random(1);
        assert!(
            seeds.iter().filter(|seed| bench.run(seed)).count() * 2 >= seeds.len(),
            "the seeds of {} are unsound",
            target.name
        );
        for (number, seed) in seeds.iter().enumerate() {
            for turn in 0..(MUTANTS / seeds.len()).max(5) {
                println!("{}, seed {number}, turn {turn}", target.name);
                bench.run(&mutated(seed, turn, &mut random));
            }
        }
    }
}

/// With `POLYKILN_SEEDS`, it also writes each one's seeds to that folder.
#[test]
fn each_target_is_a_program_of_cargo_fuzz() {
    let mut names = Vec::from_iter(targets::ALL.iter().map(|target| format!("{}.rs", target.name)));
    names.sort();
    assert_eq!(files_below(&repository().join("tests/fuzz/src/bin")), names);
    let Some(folder) = std::env::var_os("POLYKILN_SEEDS") else { return };
    for target in targets::ALL {
        for (number, seed) in seeds::of(target).iter().enumerate() {
            let file = std::path::Path::new(&folder).join(format!("{}/seed-{number}", target.name));
            polykiln::internals::farm::write::write_file(&file, seed).unwrap();
        }
    }
}
