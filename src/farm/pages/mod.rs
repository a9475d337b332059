//! Makes overviews of a finished batch, from its report and the files that it wrote.

mod contact_sheet;
mod contents;
mod html;

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::USizeVec2;

use super::paths::{relative, with_forward_slashes};
use super::plan::Plan;
use super::{JobReport, Report, in_parallel};
use crate::assets::image::decode_pixels;
use crate::assets::{ImageSequence, has_extension, read_file};
use crate::output::{ImageFormat, encode};
use crate::scene::{Error, Frame, Result, Size};
use contact_sheet::{ContactSheet, LabelStyle};
pub use contents::{Contents, contents_of};
#[cfg(feature = "viewer")]
pub use html::STYLE;
use html::{SheetPage, Tile};

/// A job's first output, or one of its varied pictures.
struct Item<'r> {
    job: &'r JobReport,
    /// The input, without the folders that all inputs are in.
    name: &'r str,
    values: &'r [String],
    file: Option<&'r Path>,
}

fn items(report: &Report) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for (job, name) in report.jobs.iter().zip(short_names(report)) {
        let item = |values, output: Option<usize>| Item {
            job,
            name,
            values,
            file: output.and_then(|index| job.outputs.get(index)).map(Path::new),
        };
        if job.variants.is_empty() {
            items.push(item(&[], Some(0)));
        }
        items.extend(job.variants.iter().map(|variant| item(&variant.values, variant.output)));
    }
    items
}

/// What a gallery shows besides the report.
#[derive(Default)]
pub struct GallerySources<'a> {
    /// The plan whose jobs made the pictures.
    pub plan: Option<&'a Plan>,
    /// The contents of the models, by their paths.
    pub contents: BTreeMap<String, Contents>,
}

/// Returns a page that shows the pictures of each job. `page` is the path that it will be written to.
pub fn gallery(report: &Report, page: &Path, sources: &GallerySources<'_>) -> Result<Vec<u8>> {
    let unknown = Contents::default();
    let tiles = items(report).into_iter().map(|Item { job, name, values, file }| Tile {
        name: values.iter().fold(name.to_owned(), |name, value| format!("{name} {value}")),
        picture: file.map(|file| picture_url(file, page)),
        job: sources.plan.zip(file).and_then(|(plan, file)| job_of(plan, file)),
        contents: sources.contents.get(&job.input).unwrap_or(&unknown),
        error: job.error.as_deref(),
        warnings: &job.warnings,
    });
    html::gallery(&tiles.collect::<Vec<_>>())
}

/// Returns the name of the job in whose folder an output lies.
fn job_of<'p>(plan: &'p Plan, output: &Path) -> Option<&'p str> {
    let below = relative(output, &plan.output_dir);
    plan.job_names().filter(|name| below.starts_with(name)).max_by_key(|name| name.len())
}

/// Returns a page that plays the sprite sheets that have an atlas in the `json` format.
pub fn sprite_player(report: &Report, page: &Path) -> Result<Vec<u8>> {
    let jobs = report.jobs.iter().zip(short_names(report));
    let outputs = jobs.flat_map(|(job, name)| job.outputs.iter().map(move |file| (Path::new(file), name)));
    let mut sheets = Vec::new();
    for (file, name) in outputs.filter(|(file, _)| has_extension(file, &["json"])) {
        let atlas: serde_json::Value = serde_json::from_slice(&read_file(file)?)
            .map_err(|error| Error::malformed(error.to_string()).in_file(file))?;
        if atlas["frames"].is_object() && atlas["animations"].is_object() {
            let folder = relative_url(file, page).trim_end_matches(|character| character != '/').to_owned();
            sheets.push(SheetPage { folder, label: name.to_owned(), atlas });
        }
    }
    html::sprite_player(&sheets)
}

/// Returns one picture that shows the pictures of each job, with labels.
pub fn contact_sheet(report: &Report) -> Result<Frame> {
    const PICTURES_IN_MEMORY: usize = 64;
    let items = items(report);
    let cells = cells(&items, report.jobs.len());
    let grid = cells.iter().fold(USizeVec2::ONE, |grid, &cell| grid.max(cell + 1));
    let sizes = in_parallel(&items, |item| picture_size(item.file?)).into_iter().flatten();
    // The varied pictures of a single model need not repeat its name.
    let label = |item: &Item<'_>| {
        let name = Some(item.name).filter(|_| item.values.is_empty() || report.jobs.len() > 1);
        Vec::from_iter(name.into_iter().chain(item.values.iter().map(String::as_str))).join("\n")
    };
    let label_lines = items.first().map_or(0, |item| item.values.len() + usize::from(report.jobs.len() > 1));
    let mut sheet = ContactSheet::new(grid, sizes.fold(USizeVec2::ONE, USizeVec2::max), label_lines)?;
    for (items, cells) in items.chunks(PICTURES_IN_MEMORY).zip(cells.chunks(PICTURES_IN_MEMORY)) {
        let pictures = in_parallel(items, |item| item.file.map(decode_file).transpose());
        for ((item, &cell), picture) in items.iter().zip(cells).zip(pictures) {
            sheet.add(cell, &label(item), label_style(item.job), picture?.as_ref());
        }
    }
    sheet.finish()
}

/// Returns the column and row of each item.
///
/// A row holds the values of the last varied key, if anything else tells rows apart. Otherwise the grid is square.
fn cells(items: &[Item<'_>], job_count: usize) -> Vec<USizeVec2> {
    let key_count = items.first().map_or(0, |item| item.values.len());
    let is_same_row = |a: &Item<'_>, b: &Item<'_>| {
        std::ptr::eq(a.job, b.job)
            && a.values.split_last().map(|split| split.1) == b.values.split_last().map(|split| split.1)
    };
    let rows: Vec<_> = if key_count > 1 || key_count == 1 && job_count > 1 {
        items.chunk_by(is_same_row).collect()
    } else {
        items.chunks(items.len().saturating_sub(1).isqrt() + 1).collect()
    };
    rows.iter().enumerate().flat_map(|(y, row)| (0..row.len()).map(move |x| USizeVec2::new(x, y))).collect()
}

fn picture_size(path: &Path) -> Option<USizeVec2> {
    let from_header = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?.into_dimensions().ok();
    let (width, height) = from_header.or_else(|| Some(decode_file(path).ok()?.dimensions()))?;
    Some(USizeVec2::new(width as usize, height as usize))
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
