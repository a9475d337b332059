//! `polykiln thumb`, `turntable` and `sheet`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assets::has_extension;
use crate::farm::paths::normalised;
use crate::farm::sheet::leftovers;
use crate::farm::{Job, Kind, Member, Product, Report, output_names, pages};
use crate::output::sheet::{AtlasFormat, Layout};
use crate::output::{encode, in_memory, names_a_picture, refuse_other_than_a_picture, write_file};
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use crate::shot::Motion;

use super::batch::RunArgs;
use super::input_args::InputArgs;
use super::shot_args::ShotArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct ThumbArgs {
    /// png, png8 (indexed), webp or jpg [default: by the output's name, or else png]
    #[arg(long, value_name = "TYPE")]
    image_format: Option<String>,
    /// Also lay all the pictures out as one, with labels
    #[arg(long, value_name = "FILE")]
    contact_sheet: Option<PathBuf>,
    #[command(flatten)]
    common: Arguments,
}

#[derive(clap::Args)]
pub struct SheetArgs {
    /// png or webp [default: by the output's name, or else png]
    #[arg(long, value_name = "TYPE")]
    image_format: Option<String>,
    #[command(flatten)]
    common: Arguments,
    #[command(flatten)]
    sheet: super::sheet_args::SheetArgs,
}

#[derive(clap::Args)]
pub struct TurntableArgs {
    /// gif, png (animated), webp, or frames for a folder of numbered PNGs [default: by the output's name, or else gif]
    #[arg(long, value_name = "TYPE")]
    image_format: Option<String>,
    /// How many frames [default: about three seconds' worth, in whole loops of the clip]
    #[arg(long, value_name = "N", value_parser = Motion::parse_frames)]
    frames: Option<usize>,
    /// Frames a second
    #[arg(long, value_name = "RATE", value_parser = Motion::parse_fps, default_value_t = Motion::default().fps)]
    fps: f64,
    /// Play the clip once without turning the model
    #[arg(long)]
    no_spin: bool,
    #[command(flatten)]
    common: Arguments,
}

#[derive(clap::Args)]
struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,
    /// A folder that mirrors the inputs; with one model also a file, or - for standard output
    #[arg(short, long, value_name = "PATH", default_value = "out")]
    out: PathBuf,
    /// Also write an offline page to look at the results
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    shot: ShotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn thumb(ThumbArgs { image_format, contact_sheet, common }: ThumbArgs) -> Result<Outcome> {
    let Some(file) = contact_sheet else { return Ok(run(common, Kind::thumb(), image_format.as_deref())?.1) };
    let format =
        file.extension().unwrap_or_default().to_string_lossy().parse().map_err(|error: Error| error.in_file(&file))?;
    refuse_other_than_a_picture(&file)?;
    common.needs_files("--contact-sheet")?;
    if normalised(&file) == normalised(&common.out) {
        return Err(Error::invalid_option("-o and --contact-sheet need different names").in_file(&file));
    }
    let (report, outcome) = run(common, Kind::thumb(), image_format.as_deref())?;
    let frame = pages::contact_sheet(&report).map_err(|error| error.in_file(&file))?;
    write_file(&file, &encode(&frame, format)?).map(|()| outcome)
}

pub fn turntable(TurntableArgs { image_format, frames, fps, no_spin, common }: TurntableArgs) -> Result<Outcome> {
    Ok(run(common, Kind::turntable(Motion { frames, fps, spin: !no_spin }), image_format.as_deref())?.1)
}

pub fn sheet(SheetArgs { image_format, common, sheet }: SheetArgs) -> Result<Outcome> {
    let sheet = sheet.0;
    common.needs_files("a sheet")?;
    if common.html.is_some() && (sheet.packing.layout == Layout::Frames || !sheet.atlases.contains(&AtlasFormat::Json))
    {
        return Err(Error::invalid_option(
            "--html plays the json atlas, so it needs that among --atlas, and a --layout with pages",
        ));
    }
    Ok(run(common, Kind::Sheet(Arc::new(sheet)), image_format.as_deref())?.1)
}

impl Arguments {
    fn needs_files(&self, what: &str) -> Result<()> {
        if self.out == Path::new("-") {
            Err(Error::invalid_option(format!("{what} needs files, so -o cannot be -")))
        } else {
            Ok(())
        }
    }
}

fn run(arguments: Arguments, kind: Kind, format: Option<&str>) -> Result<(Report, Outcome)> {
    let start = std::time::Instant::now();
    arguments.html.iter().try_for_each(|_| arguments.needs_files("--html"))?;
    if arguments.run.report.as_deref() == Some(Path::new("-")) {
        arguments.needs_files("with --report -, the picture")?;
    }
    let Arguments { inputs, out, html, shot, run } = arguments;
    let extension =
        out.extension().and_then(|extension| extension.to_str()).filter(|_| names_a_picture(&out) && !out.is_dir());
    if format.zip(extension).is_some_and(|(format, extension)| {
        kind.in_format(format)
            .is_ok_and(|asked| kind.in_format(extension).map(|named| named.ending()).ok() != Some(asked.ending()))
    }) {
        return Err(Error::invalid_option("the name does not go with --image-format").in_file(&out));
    }
    let kind = format.or(extension).map_or(Ok(kind.clone()), |format| kind.in_format(format))?.validated()?;
    let shot = Arc::new(shot.shot()?);
    kind.suited(&shot)?;
    run.start_threads()?;
    let inputs = inputs.search(&out)?;
    let to_stdout = out == Path::new("-");
    let outputs = if to_stdout || names_a_file(&out, inputs.len() == 1 || kind.combines())? {
        if kind.makes_a_folder() {
            return Err(Error::invalid_option("numbered frames need a folder for -o"));
        }
        if inputs.len() > 1 && !kind.combines() {
            let advice = if matches!(kind, Kind::Sheet(_)) { "; --combine puts them into one atlas" } else { "" };
            return Err(Error::invalid_option(format!(
                "there are {} models, so -o must be a folder, not `{}`{advice}",
                inputs.len(),
                out.display()
            )));
        }
        if matches!(kind, Kind::Sheet(_)) && extension.is_none() {
            return Err(
                Error::invalid_option("-o names a sheet's picture, so it must end in .png or .webp").in_file(&out)
            );
        }
        vec![out.clone()]
    } else if kind.combines() {
        vec![out.join(format!("all.{}", kind.ending()))]
    } else {
        output_names(&inputs, &kind.ending()).iter().map(|name| out.join(name)).collect()
    };
    if to_stdout && std::io::stdout().is_terminal() {
        return Err(Error::invalid_option("standard output is a terminal: redirect it, or give -o a file"));
    }

    let members = inputs.into_iter().map(|input| Member { input, shot: Arc::clone(&shot) }).collect();
    let jobs = Job::for_each(members, &kind, outputs);
    let destination =
        |product: Product<'_>| if to_stdout { console::write(&in_memory(product.content)?) } else { product.write() };
    let report = Report::new(run.reports(&jobs, &run.store(), |job, store| job.run(store, &destination)));
    let outcome = run.conclude(&report, &out.display().to_string(), start)?;
    if matches!(kind, Kind::Sheet(_)) && !run.quiet {
        tell_of_leftovers(leftovers(&jobs, &report), run.report.as_deref());
    }
    let make_page = if matches!(kind, Kind::Sheet(_)) { pages::preview } else { pages::gallery };
    html.iter().try_for_each(|page| console::write_report(page, &make_page(&report, page)?))?;
    Ok((report, outcome))
}

/// The report may be named like an atlas file.
fn tell_of_leftovers(mut old: Vec<PathBuf>, report: Option<&Path>) {
    if let Some(report) = report.map(normalised) {
        old.retain(|file| normalised(file) != report);
    }
    if let Some(first) = old.first() {
        let files = counted(old.len(), "file");
        let first = first.display();
        console::note(&format!("left {files} of an earlier sheet, which may not match this one, such as {first}"));
    }
}

/// A picture's extension makes a file. For one model any other does too, since desktop
/// thumbnailers choose names of their own.
fn names_a_file(out: &Path, has_one_job: bool) -> Result<bool> {
    if out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Ok(false);
    }
    if has_extension(out, &["avi", "m4v", "mkv", "mov", "mp4", "ogv", "webm"]) {
        return Err(Error::invalid_option(
            "polykiln writes no video: give `turntable --image-format frames` to ffmpeg",
        )
        .in_file(out));
    }
    refuse_other_than_a_picture(out)?;
    Ok(names_a_picture(out) || out.exists() || has_one_job && out.extension().is_some())
}
