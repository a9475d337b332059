//! Compares two pictures, or two folders of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::align::align;
use super::case::{Case, Verdict, sort_worst_first};
use super::comparer::Comparer;
use super::pictures::pictures_in;
use super::report::CaseImages;
use crate::assets::ImageSequence;
use crate::explain::compare::Tolerance;
use crate::farm::in_parallel;
use crate::scene::{Error, Result};

/// How pictures are matched up before they are compared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    /// Whether to pair files by their names up to the first dot, ignoring folders and letter case.
    pub by_stem: bool,
    /// Whether to slide one picture over the other to where they agree best.
    pub align: bool,
}

/// The files on each side that have one name. More than one on a side is an error.
#[derive(Default)]
struct Pair {
    expected: Vec<PathBuf>,
    actual: Vec<PathBuf>,
}

/// Two pictures or folders, with their files paired up.
pub struct Diff<'a> {
    expected: &'a Path,
    actual: &'a Path,
    pairs: BTreeMap<String, Pair>,
    pairing: Pairing,
    tolerance: &'a Tolerance,
}

impl<'a> Diff<'a> {
    pub fn new(expected: &'a Path, actual: &'a Path, pairing: Pairing, tolerance: &'a Tolerance) -> Result<Self> {
        Ok(Self { expected, actual, pairs: find_pairs(expected, actual, pairing)?, pairing, tolerance })
    }

    /// Returns the cases, worst first. A picture that is only in `actual` is new, and one only in `expected` is stale.
    pub fn cases(&self) -> Vec<Case> {
        let mut cases = in_parallel(&Vec::from_iter(self.pairs.keys()), |name| self.case(name));
        sort_worst_first(&mut cases);
        cases
    }

    /// Reads the pictures of one of the cases again, for the report page.
    pub fn images(&self, case: &Case) -> Result<CaseImages> {
        CaseImages::new(case, self.read(&case.name)?, self.tolerance)
    }

    fn case(&self, name: &str) -> Case {
        let comparer = Comparer { tolerance: self.tolerance };
        let only_in = |verdict, folder: &Path| Case::new(name, verdict, format!("only in {}", folder.display()));
        match self.read(name) {
            Ok([None, _]) => only_in(Verdict::New, self.actual),
            Ok([_, None]) => only_in(Verdict::Stale, self.expected),
            Ok([expected, actual]) => comparer.compare(name, expected.as_ref(), actual.as_ref()).case,
            Err(error) => Case::new(name, Verdict::Error, error.to_string()),
        }
    }

    /// Returns the expected and the actual picture of a pair, lined up if that was asked for.
    fn read(&self, name: &str) -> Result<[Option<ImageSequence>; 2]> {
        let pair = &self.pairs[name];
        let mut sides = [read_side(&pair.expected)?, read_side(&pair.actual)?];
        if self.pairing.align
            && let [Some(expected), Some(actual)] = &mut sides
            && let [expected] = &mut expected.frames[..]
            && let [actual] = &mut actual.frames[..]
        {
            [*expected, *actual] = align(expected, actual)?;
        }
        Ok(sides)
    }
}

fn find_pairs(expected: &Path, actual: &Path, pairing: Pairing) -> Result<BTreeMap<String, Pair>> {
    let are_folders = is_folder(expected)?;
    if is_folder(actual)? != are_folders {
        return Err(Error::invalid_option("one is a picture and the other a folder: give two of a kind"));
    }
    if !are_folders {
        let pair = Pair { expected: vec![expected.to_owned()], actual: vec![actual.to_owned()] };
        return Ok(BTreeMap::from([(actual.display().to_string(), pair)]));
    }
    let key = |name: &str| if pairing.by_stem { stem(name).to_lowercase() } else { name.to_owned() };
    let mut pairs = BTreeMap::<String, Pair>::new();
    for name in pictures_in(expected) {
        pairs.entry(key(&name)).or_default().expected.push(expected.join(name));
    }
    for name in pictures_in(actual) {
        pairs.entry(key(&name)).or_default().actual.push(actual.join(name));
    }
    if pairs.is_empty() {
        return Err(Error::not_found("neither folder holds a picture"));
    }
    Ok(pairs)
}

fn is_folder(path: &Path) -> Result<bool> {
    Ok(std::fs::metadata(path).map_err(|error| Error::io("read", path, error))?.is_dir())
}

/// Returns a file's name up to its first dot.
fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

fn read_side(files: &[PathBuf]) -> Result<Option<ImageSequence>> {
    match files {
        [] => Ok(None),
        [only] => ImageSequence::read(only).map(Some),
        [first, second, ..] => {
            Err(Error::invalid_option(format!("{} and {} have the same stem", first.display(), second.display())))
        }
    }
}
