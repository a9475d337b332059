//! Runs the subcommand of any product: `polykiln thumb`, `turntable`, `sheet` or `lineup`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::batch::Batch;
use super::console::is_standard_stream;
use super::output_path::OutputPath;
use super::render_args::{CommonArgs, RenderCommand};
use super::{Outcome, console};
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::naming::Names;
use crate::farm::paths::normalised;
use crate::farm::{Job, JobModel, Namer, Report, leftovers, pages, vary};
use crate::output::product::{FormatChoice, OutputFile, PreviewPage, Product, ProductType};
use crate::output::{Encoding, ImageFormat, collect_bytes};
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use crate::shot::option_table::Choice;
use crate::shot::{OptionValues, Shot};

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
    let CommonArgs { inputs, out, name, quality, html, shot: shot_args, run } = command.common;
    let output = OutputPath { path: &out, image_format: command.image_format.as_deref() };
    let shot = shot_args.shot()?;
    vary::check(&command.variations)?;
    let product = build_product(command.product_type, &command.product_values, output, quality, &shot)?;
    let batch = Batch::start(&run)?;
    let gate = &batch.gate;
    if product.file_set().is_some() {
        output.require_files(&format!("a {}", command.product_type.name))?;
    }
    let preview = html.map(|path| check_preview(gate, path, &*product, output)).transpose()?;
    if run.report.as_deref().is_some_and(is_standard_stream) {
        output.require_files("with --report -, the picture")?;
    }
    product.adapt_shot(&shot)?;

    let is_one_picture =
        (is_standard_stream(&out) || output.picture_extension().is_some()) && !product.combines_models();
    let inputs = if is_one_picture { inputs.with_folder_as_model(batch.loader.store_for(&shot)) } else { inputs };
    let models =
        JobModel::for_inputs(inputs.search(&batch.loader.store_for(&shot), gate, &out)?, shot, shot_args.given);
    let models = Vec::from_iter(vary::expand(&models, &command.variations, &batch.loader)?.into_iter().flatten());
    let namer = Namer { product: &*product, template: name.as_ref(), loader: &batch.loader };
    let Names { outputs, note } = output.job_outputs(&namer, &models)?;
    if let Some(note) = note.filter(|_| !run.quiet) {
        console::note(&note);
    }
    let jobs = Job::for_models(models, &product, outputs);
    let contact_sheet = command.contact_sheet.map(|path| check_contact_sheet(gate, path, output, &jobs)).transpose()?;
    let print = |file: OutputFile<'_>| console::write(&collect_bytes(file.content)?);
    let report = Report::new(batch.run(&jobs, |job, session| {
        if is_standard_stream(&out) { job.run_into(session, &print) } else { job.run(session, gate) }
    }));
    let outcome = batch.finish(&report, &out)?;

    if let Some(file_set) = product.file_set()
        && !run.quiet
    {
        note_leftovers(leftovers(&jobs, file_set, &report), command.product_type.name, run.report.as_deref());
    }
    if let Some(Preview { path, page }) = preview {
        let html = match page {
            PreviewPage::Gallery => {
                let contents = pages::contents_of(jobs.iter(), &batch.loader);
                pages::gallery(&report, &path, &pages::GallerySources { plan: None, contents })?
            }
            PreviewPage::SpritePlayer => pages::sprite_player(&report, &path)?,
        };
        console::write_report(gate, &path, FileKind::Page, &html)?;
    }
    if let Some(ContactSheet { path, format }) = contact_sheet {
        let frame = pages::contact_sheet(&report).map_err(|error| error.in_file(&path))?;
        gate.write(
            &path,
            Claim::Kind(FileKind::Picture),
            &Encoding { format, quality, ..Encoding::default() }.encode(&frame)?,
        )?;
    }
    Ok(outcome)
}

/// Builds the product in the format of `--image-format`, or else in one that has the output's extension.
fn build_product(
    product_type: &ProductType,
    values: &OptionValues,
    output: OutputPath<'_>,
    quality: Option<u8>,
    shot: &Shot,
) -> Result<Arc<dyn Product>> {
    let build = product_type.build;
    let suffix_in =
        |name| build(&OptionValues::default(), FormatChoice { name, quality }).map(|product| product.suffix(shot));
    let mut name = output.image_format;
    // Several formats may have one extension, so the requested or default one stays if it has that.
    if let Some(extension) = output.picture_extension()
        && Some(suffix_in(name)?) != suffix_in(Some(extension)).ok()
    {
        if name.is_some() {
            return Err(Error::invalid_option("the name does not go with --image-format").in_file(output.path));
        }
        name = Some(extension);
    }
    build(values, FormatChoice { name, quality })
}

fn check_preview(gate: &Gate, path: PathBuf, product: &dyn Product, output: OutputPath<'_>) -> Result<Preview> {
    output.require_files("--html")?;
    console::check_report(gate, Some(&path), FileKind::Page)?;
    Ok(Preview { path, page: product.preview_page()? })
}

fn check_contact_sheet(gate: &Gate, path: PathBuf, output: OutputPath<'_>, jobs: &[Job]) -> Result<ContactSheet> {
    let format = ImageFormat::parse(&path.extension().unwrap_or_default().to_string_lossy())
        .map_err(|error| error.in_file(&path))?;
    output.require_files("--contact-sheet")?;
    let absolute = normalised(&path);
    if jobs
        .iter()
        .flat_map(Job::output_paths)
        .any(|picture| picture.file_name() == path.file_name() && normalised(picture) == absolute)
    {
        return Err(Error::invalid_option("a picture and the contact sheet need different names").in_file(&path));
    }
    gate.check(&path, Claim::Kind(FileKind::Picture))?;
    Ok(ContactSheet { path, format })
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
