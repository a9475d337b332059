//! Runs the subcommand of any product: `polykiln thumb`, `turntable` or `sheet`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::Batch;
use super::render_args::{CommonArgs, RenderCommand};
use super::{Outcome, console};
use crate::assets::has_extension;
use crate::farm::guard::refuse_non_picture;
use crate::farm::paths::normalised;
use crate::farm::write::{write_file, write_output};
use crate::farm::{Input, Job, JobModel, Report, leftovers, output_names, pages};
use crate::output::product::{OutputFile, PreviewPage, Product};
use crate::output::{ImageFormat, collect_bytes, encode};
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use crate::shot::OptionValues;
use crate::shot::option_table::Choice;

const VIDEO_EXTENSIONS: [&str; 7] = ["avi", "m4v", "mkv", "mov", "mp4", "ogv", "webm"];

/// A web page to write after the run.
struct Preview {
    path: PathBuf,
    page: PreviewPage,
}

/// A contact sheet to write after the run.
struct ContactSheet {
    path: PathBuf,
    format: ImageFormat,
}

pub fn run(command: RenderCommand) -> Result<Outcome> {
    let product = build_product(&command)?;
    let contact_sheet =
        command.contact_sheet.as_deref().map(|path| check_contact_sheet(path, &command.common.out)).transpose()?;
    let CommonArgs { inputs, out, html, shot, run } = command.common;
    if product.file_set().is_some() {
        require_files(&out, &format!("a {}", command.product_type.name))?;
    }
    let preview = html.map(|path| check_preview(path, &*product, &out)).transpose()?;
    if run.report.as_deref().is_some_and(is_stdout) {
        require_files(&out, "with --report -, the picture")?;
    }
    let shot = Arc::new(shot.shot()?);
    product.adapt_shot(&shot)?;

    let batch = Batch::new(&run);
    run.start_threads()?;
    let inputs = inputs.search(&out)?;
    let outputs = output_paths(&*product, &inputs, &out)?;
    let models = inputs.into_iter().map(|input| JobModel { input, shot: Arc::clone(&shot) }).collect();
    let jobs = Job::for_models(models, &product, outputs);
    let sink = |file: OutputFile<'_>| {
        if is_stdout(&out) { console::write(&collect_bytes(file.content)?) } else { write_output(file) }
    };
    let report = Report::new(batch.run(&jobs, |job, session| job.run(session, &sink)));
    let outcome = batch.finish(&report, &out)?;

    if let Some(file_set) = product.file_set()
        && !run.quiet
    {
        note_leftovers(leftovers(&jobs, file_set, &report), command.product_type.name, run.report.as_deref());
    }
    if let Some(Preview { path, page }) = preview {
        let html = match page {
            PreviewPage::Gallery => pages::gallery(&report, &path)?,
            PreviewPage::SpritePlayer => pages::sprite_player(&report, &path)?,
        };
        console::write_report(&path, &html)?;
    }
    if let Some(ContactSheet { path, format }) = contact_sheet {
        let frame = pages::contact_sheet(&report).map_err(|error| error.in_file(&path))?;
        write_file(&path, &encode(&frame, format)?)?;
    }
    Ok(outcome)
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// Fails if the output is standard output, which `what` cannot use.
fn require_files(out: &Path, what: &str) -> Result<()> {
    if is_stdout(out) {
        return Err(Error::invalid_option(format!("{what} needs files, so -o cannot be -")));
    }
    Ok(())
}

/// Returns the extension of `out` if it is that of any picture format, whether or not polykiln writes it.
fn picture_extension(out: &Path) -> Option<&str> {
    let extension = out.extension()?.to_str()?;
    (image::ImageFormat::from_extension(extension).is_some() && !out.is_dir()).then_some(extension)
}

/// Builds the product in the format of `--image-format`, or else of the output's extension.
fn build_product(command: &RenderCommand) -> Result<Arc<dyn Product>> {
    let build = command.product_type.build;
    let out = &command.common.out;
    let requested = command.image_format.as_deref();
    let extension = picture_extension(out);
    if let (Some(requested), Some(extension)) = (requested, extension) {
        let suffix_in = |format: &str| build(&OptionValues::default(), Some(format)).map(|product| product.suffix());
        if Some(suffix_in(requested)?) != suffix_in(extension).ok() {
            return Err(Error::invalid_option("the name does not go with --image-format").in_file(out));
        }
    }
    build(&command.product_values, requested.or(extension))
}

fn check_preview(path: PathBuf, product: &dyn Product, out: &Path) -> Result<Preview> {
    require_files(out, "--html")?;
    Ok(Preview { path, page: product.preview_page()? })
}

fn check_contact_sheet(path: &Path, out: &Path) -> Result<ContactSheet> {
    let format = ImageFormat::parse(&path.extension().unwrap_or_default().to_string_lossy())
        .map_err(|error| error.in_file(path))?;
    refuse_non_picture(path)?;
    require_files(out, "--contact-sheet")?;
    if normalised(path) == normalised(out) {
        return Err(Error::invalid_option("-o and --contact-sheet need different names").in_file(path));
    }
    Ok(ContactSheet { path: path.to_owned(), format })
}

/// Returns the output path of each job.
fn output_paths(product: &dyn Product, inputs: &[Input], out: &Path) -> Result<Vec<PathBuf>> {
    let has_one_job = inputs.len() == 1 || product.combines_models();
    if !is_stdout(out) && !names_a_file(out, has_one_job)? {
        if product.combines_models() {
            return Ok(vec![out.join(format!("all.{}", product.suffix()))]);
        }
        return Ok(output_names(inputs, &product.suffix()).iter().map(|name| out.join(name)).collect());
    }
    if product.writes_folder() {
        return Err(Error::invalid_option("numbered frames need a folder for -o"));
    }
    if !has_one_job {
        let advice = product.file_set().map(|set| format!("; {}", set.combine_advice)).unwrap_or_default();
        let message =
            format!("there are {} models, so -o must be a folder, not `{}`{advice}", inputs.len(), out.display());
        return Err(Error::invalid_option(message));
    }
    if let (Some(set), None) = (product.file_set(), picture_extension(out)) {
        return Err(Error::invalid_option(set.extension_advice).in_file(out));
    }
    if is_stdout(out) && std::io::stdout().is_terminal() {
        return Err(Error::invalid_option("standard output is a terminal: redirect it, or give -o a file"));
    }
    Ok(vec![out.to_owned()])
}

/// Returns whether `-o` names a file, not a folder.
///
/// A picture's extension means a file. With one job any extension does, since a file manager that asks for a
/// thumbnail may give the file any extension.
fn names_a_file(out: &Path, has_one_job: bool) -> Result<bool> {
    if out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Ok(false);
    }
    if has_extension(out, &VIDEO_EXTENSIONS) {
        let message = "polykiln writes no video: give `turntable --image-format frames` to ffmpeg";
        return Err(Error::invalid_option(message).in_file(out));
    }
    refuse_non_picture(out)?;
    Ok(picture_extension(out).is_some() || out.exists() || has_one_job && out.extension().is_some())
}

fn note_leftovers(mut files: Vec<PathBuf>, product_name: &str, report_file: Option<&Path>) {
    // The file of `--report` may be named like an atlas file, but this run wrote it, so it is no leftover.
    if let Some(report_file) = report_file.map(normalised) {
        files.retain(|file| normalised(file) != report_file);
    }
    if let Some(example) = files.first() {
        let count = counted(files.len(), "file");
        let example = example.display();
        console::note(&format!(
            "left {count} of an earlier {product_name}, which may not match this one, such as {example}"
        ));
    }
}
