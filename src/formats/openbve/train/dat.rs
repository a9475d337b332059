//! Reads `train.dat`, as far as it gives the number and size of the cars and the driver's eye.

use std::collections::BTreeMap;

use glam::DVec3;

use super::layout::{Car, DEFAULT_LENGTH, Layout};
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::number::{parse_lenient, round_to_integer};
use crate::formats::openbve::source::{SourceFile, before_comment};
use crate::scene::{Error, Result, limits};

pub fn read(source: &SourceFile) -> Result<Layout> {
    const MILLIMETRES: f64 = 1000.0;
    let in_file = |error: Error| error.in_file(source.file.asset.path());
    let sections = sections(source);
    let car = sections.get("car").ok_or_else(|| in_file(Error::malformed("not a train: it has no #CAR section")))?;
    let cab = sections.get("cab").or(sections.get("cockpit")).map_or(&[][..], Vec::as_slice);
    let number = |lines: &[Option<f64>], index: usize| lines.get(index).copied().flatten();
    let count = |lines, index| usize::try_from(round_to_integer(number(lines, index).unwrap_or(0.0))).unwrap_or(0);
    let size = |index| number(car, index).filter(|&metres| metres > 0.0);

    let car_count = limits::CARS.check(count(car, 1).max(1) + count(car, 3)).map_err(in_file)?;
    let length = size(4).unwrap_or(DEFAULT_LENGTH);
    let defaults = Layout::open_ended();
    let eye = DVec3::from([0, 1, 2].map(|index| number(cab, index).unwrap_or(0.0) / MILLIMETRES));
    Ok(Layout {
        cars: vec![Car::new(length); car_count],
        is_open_ended: false,
        width: size(6).unwrap_or(defaults.width),
        height: size(7).unwrap_or(defaults.height),
        driver_car: count(cab, 3),
        eye: if cab.is_empty() { defaults.eye.with_z(0.0) } else { eye } + DVec3::Z * length / 2.0,
        interior: None,
    })
}

/// Returns the number on each line of each section, by the section's name in lower case. A blank line keeps its place.
fn sections(source: &SourceFile) -> BTreeMap<String, Vec<Option<f64>>> {
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    let mut current = String::new();
    for (_, line) in source.lines() {
        let line = trim(before_comment(line));
        match line.strip_prefix('#') {
            Some(name) => current = trim(name).to_ascii_lowercase(),
            None => sections.entry(current.clone()).or_default().push(parse_lenient(&line.replace(',', "."))),
        }
    }
    sections
}
