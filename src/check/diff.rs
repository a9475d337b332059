//! Compares two pictures, or two folders of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::align::align;
use super::case::{Case, Judging, Verdict, sort_worst_first};
use super::pictures::pictures_in;
use crate::assets::ImageSequence;
use crate::explain::compare::Tolerance;
use crate::farm::in_parallel;
use crate::scene::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    /// Pair by the name up to its first dot, whatever the folder and letter case.
    pub by_stem: bool,
    /// Slide one picture over the other to where they agree best.
    pub align: bool,
}

/// The files of each side that go by one name.
type Pair = (String, [Vec<PathBuf>; 2]);

/// The cases, worst first. A picture that only `b` has is new, and one that only `a` has is stale.
pub fn diff(a: &Path, b: &Path, pairing: Pairing, tolerance: &Tolerance, with_exhibits: bool) -> Result<Vec<Case>> {
    let judging = Judging { tolerance, with_exhibits };
    let mut cases = in_parallel(&pairs([a, b], pairing)?, |(name, files)| {
        let case = judge(name, files, pairing, judging)
            .unwrap_or_else(|error| Case::new(name, Verdict::Error, error.to_string()));
        match case.result {
            Verdict::New => Case { detail: format!("only in {}", b.display()), ..case },
            Verdict::Stale => Case { detail: format!("only in {}", a.display()), ..case },
            _ => case,
        }
    });
    sort_worst_first(&mut cases);
    Ok(cases)
}

fn pairs(sides: [&Path; 2], pairing: Pairing) -> Result<Vec<Pair>> {
    let is_folder = |path: &Path| {
        std::fs::metadata(path).map(|found| found.is_dir()).map_err(|error| Error::io("read", path, error))
    };
    match (is_folder(sides[0])?, is_folder(sides[1])?) {
        (false, false) => return Ok(vec![(sides[1].display().to_string(), sides.map(|file| vec![file.to_owned()]))]),
        (true, true) => {}
        _ => return Err(Error::invalid_option("one is a picture and the other a folder: give two of a kind")),
    }
    let mut pairs = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, folder) in sides.into_iter().enumerate() {
        for name in pictures_in(folder) {
            let stem = name.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or_default();
            let key = if pairing.by_stem { stem.to_lowercase() } else { name.clone() };
            pairs.entry(key).or_default()[side].push(folder.join(name));
        }
    }
    if pairs.is_empty() {
        return Err(Error::invalid_option("neither folder holds a picture"));
    }
    Ok(pairs.into_iter().collect())
}

fn judge(name: &str, files: &[Vec<PathBuf>; 2], pairing: Pairing, judging: Judging<'_>) -> Result<Case> {
    let read = |files: &[PathBuf]| match files {
        [] => Ok(None),
        [only] => ImageSequence::read(only).map(Some),
        [first, second, ..] => {
            Err(Error::invalid_option(format!("{} and {} have the same stem", first.display(), second.display())))
        }
    };
    let mut a = read(&files[0])?;
    let mut b = read(&files[1])?;
    if let (Some(a), Some(b), true) = (&mut a, &mut b, pairing.align)
        && let ([a], [b]) = (&mut a.frames[..], &mut b.frames[..])
    {
        [*a, *b] = align(a, b)?;
    }
    judging.judge(name, a.as_ref(), b.as_ref()).map(|(case, _)| case)
}
