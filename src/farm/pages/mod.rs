//! Ways to look at a finished batch, made from its report and the files that it wrote.

mod contact_sheet;
mod html;

use std::path::Path;

use super::paths::{relative, slashed};
use super::{JobReport, Report, in_parallel};
use crate::assets::image::decode_pixels;
use crate::assets::{has_extension, read_file};
use crate::scene::{Error, Frame, Result, Size};
use contact_sheet::{ContactSheet, Health};
use html::{SheetPage, Tile};

fn url(path: &Path, page: &Path) -> String {
    html::url(&slashed(&relative(path, page.parent().unwrap_or(page))))
}

/// The inputs without the folders that all of them are in.
fn names(report: &Report) -> impl Iterator<Item = &str> {
    let first = report.jobs.first();
    let last = report.jobs.last();
    let shared = first.zip(last).map_or(0, |(first, last)| {
        let same = first.input.bytes().zip(last.input.bytes()).take_while(|(a, b)| a == b);
        same.enumerate().filter(|(_, (letter, _))| matches!(letter, b'/' | b'\\')).last().map_or(0, |(i, _)| i + 1)
    });
    report.jobs.iter().map(move |job| &job.input[shared..])
}

pub fn gallery(report: &Report, page: &Path) -> Result<Vec<u8>> {
    let tiles = report.jobs.iter().zip(names(report)).map(|(job, name)| Tile {
        name,
        picture: job.outputs.first().map(|path| url(Path::new(path), page)),
        error: job.error.as_deref(),
        warnings: &job.warnings,
    });
    html::gallery(&Vec::from_iter(tiles))
}

/// Of the sheets that have an atlas of the `json` kind.
pub fn preview(report: &Report, page: &Path) -> Result<Vec<u8>> {
    let mut sheets = Vec::new();
    for file in
        report.jobs.iter().flat_map(|job| &job.outputs).map(Path::new).filter(|file| has_extension(file, &["json"]))
    {
        let atlas: serde_json::Value = serde_json::from_slice(&read_file(file)?)
            .map_err(|error| Error::invalid_option(error.to_string()).in_file(file))?;
        let folder = url(file, page).trim_end_matches(|letter| letter != '/').to_owned();
        sheets.extend(
            (atlas["frames"].is_object() && atlas["animations"].is_object()).then_some(SheetPage { folder, atlas }),
        );
    }
    html::preview(&sheets)
}

pub fn contact_sheet(report: &Report) -> Result<Frame> {
    const BATCH: usize = 64;
    let size = |job: &JobReport| {
        image::ImageReader::open(job.outputs.first()?).ok()?.with_guessed_format().ok()?.into_dimensions().ok()
    };
    let sizes = in_parallel(&report.jobs, size).into_iter().flatten();
    let largest = sizes.fold([1, 1], |[width, height], own| [width.max(own.0 as usize), height.max(own.1 as usize)]);
    let mut sheet = ContactSheet::new(report.jobs.len(), largest)?;
    let mut labels = names(report).enumerate();
    let read = |job: &JobReport| {
        let path = job.outputs.first().map(Path::new);
        path.map(|path| decode_pixels(&read_file(path)?, Size::new).map_err(|error| error.in_file(path))).transpose()
    };
    for jobs in report.jobs.chunks(BATCH) {
        for ((job, picture), (number, label)) in jobs.iter().zip(in_parallel(jobs, read)).zip(labels.by_ref()) {
            let health = match (&job.error, job.warnings.is_empty()) {
                (Some(_), _) => Health::Failed,
                (None, false) => Health::Warned,
                (None, true) => Health::Sound,
            };
            sheet.add(number, label, health, picture?.as_ref());
        }
    }
    sheet.finish()
}
