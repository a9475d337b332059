//! Makes overviews of a finished batch, from its report and the files that it wrote.

mod contact_sheet;
mod html;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::USizeVec2;

use super::paths::{relative, with_forward_slashes};
use super::{JobReport, Report, in_parallel};
use crate::assets::image::decode_pixels;
use crate::assets::{ImageSequence, has_extension, read_file};
use crate::output::{ImageFormat, encode};
use crate::scene::{Error, Frame, Result, Size};
use contact_sheet::{ContactSheet, LabelStyle};
use html::{SheetPage, Tile};

/// Returns a page that shows the first output of each job. `page` is the path that it will be written to.
pub fn gallery(report: &Report, page: &Path) -> Result<Vec<u8>> {
    let tiles = report.jobs.iter().zip(short_names(report)).map(|(job, name)| Tile {
        name,
        picture: job.outputs.first().map(|path| picture_url(Path::new(path), page)),
        error: job.error.as_deref(),
        warnings: &job.warnings,
    });
    html::gallery(&tiles.collect::<Vec<_>>())
}

/// Returns a page that plays the sprite sheets that have an atlas in the `json` format.
pub fn sprite_player(report: &Report, page: &Path) -> Result<Vec<u8>> {
    let outputs = report.jobs.iter().flat_map(|job| &job.outputs).map(Path::new);
    let mut sheets = Vec::new();
    for file in outputs.filter(|file| has_extension(file, &["json"])) {
        let atlas: serde_json::Value = serde_json::from_slice(&read_file(file)?)
            .map_err(|error| Error::malformed(error.to_string()).in_file(file))?;
        if atlas["frames"].is_object() && atlas["animations"].is_object() {
            let folder = relative_url(file, page).trim_end_matches(|character| character != '/').to_owned();
            sheets.push(SheetPage { folder, atlas });
        }
    }
    html::sprite_player(&sheets)
}

/// Returns one picture that shows the first output of each job, with a label.
pub fn contact_sheet(report: &Report) -> Result<Frame> {
    const PICTURES_IN_MEMORY: usize = 64;
    let sizes = in_parallel(&report.jobs, picture_size).into_iter().flatten();
    let mut sheet = ContactSheet::new(report.jobs.len(), sizes.fold(USizeVec2::ONE, USizeVec2::max))?;
    let mut labels = short_names(report).enumerate();
    for jobs in report.jobs.chunks(PICTURES_IN_MEMORY) {
        for (job, picture) in jobs.iter().zip(in_parallel(jobs, read_picture)) {
            let Some((index, label)) = labels.next() else { break };
            sheet.add(index, label, label_style(job), picture?.as_ref());
        }
    }
    sheet.finish()
}

fn picture_size(job: &JobReport) -> Option<USizeVec2> {
    let path = Path::new(job.outputs.first()?);
    let from_header = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_dimensions().ok();
    let (width, height) = from_header.or_else(|| Some(decode_file(path).ok()?.dimensions()))?;
    Some(USizeVec2::new(width as usize, height as usize))
}

fn read_picture(job: &JobReport) -> Result<Option<image::RgbaImage>> {
    job.outputs.first().map(|path| decode_file(Path::new(path))).transpose()
}

fn decode_file(path: &Path) -> Result<image::RgbaImage> {
    decode_pixels(&read_file(path)?, Size::new).map_err(|error| error.in_file(path))
}

/// Returns a link to a picture or, for a game's format that no browser shows, the picture itself as a PNG.
fn picture_url(path: &Path, page: &Path) -> String {
    let as_png = || encode(ImageSequence::read(path).ok()?.frames.first()?, ImageFormat::Png).ok();
    match has_extension(path, &["tga", "pcx", "dds", "blp", "gaf"]).then(as_png).flatten() {
        Some(png) => format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)),
        None => relative_url(path, page),
    }
}

fn label_style(job: &JobReport) -> LabelStyle {
    if job.error.is_some() {
        LabelStyle::Error
    } else if job.warnings.is_empty() {
        LabelStyle::Normal
    } else {
        LabelStyle::Warning
    }
}

fn relative_url(path: &Path, page: &Path) -> String {
    html::url(&with_forward_slashes(&relative(path, page.parent().unwrap_or(page))))
}

/// Returns the inputs' paths without the folders that all of them are in.
fn short_names(report: &Report) -> impl Iterator<Item = &str> {
    // The jobs are sorted, so a prefix of the first and the last is a prefix of all.
    let first = report.jobs.first().map_or(&[][..], |job| job.input.as_bytes());
    let last = report.jobs.last().map_or(&[][..], |job| job.input.as_bytes());
    let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
    let start = first[..shared].iter().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |slash| slash + 1);
    report.jobs.iter().map(move |job| &job.input[start..])
}
