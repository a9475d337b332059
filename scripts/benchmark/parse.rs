//! `bench-parse FILE` prints the best milliseconds that parsing a .x file takes, once it is in memory.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use polykiln::internals::formats::directx::parse::parse;
use polykiln::internals::scene::Warnings;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::fs::read(std::env::args().nth(1).ok_or("usage: bench-parse FILE")?)?;
    let mut best = f64::MAX;
    for _ in 0..50 {
        let start = Instant::now();
        black_box(parse(&file, Default::default(), &Warnings::default())?);
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{}", best * 1e3);
    Ok(())
}
