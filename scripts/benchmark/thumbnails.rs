//! `bench-thumbnails MODEL...` prints the milliseconds that a warm loop takes to open, render and encode each model.

use std::hint::black_box;
use std::time::Instant;

use polykiln::{Error, Loader, Shot};

fn thumbnails(paths: &[String]) -> Result<(), Error> {
    let loader = Loader::new();
    for path in paths {
        black_box(loader.open(path, &Shot::default())?.render()?.to_png()?);
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    // The Python package raises glibc's mmap threshold in this way too.
    drop(black_box(Vec::<u8>::with_capacity(30 << 20)));
    let paths = Vec::from_iter(std::env::args().skip(1));
    thumbnails(&paths)?;
    let start = Instant::now();
    thumbnails(&paths)?;
    println!("{}", start.elapsed().as_secs_f64() * 1e3);
    Ok(())
}
