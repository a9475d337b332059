//! `polykiln thumb` and `turntable`.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polykiln::internals::assets::{read_file, text};
use polykiln::internals::farm::paths::Glob;
use polykiln::internals::farm::{Input, Job, Kind, Product, Search, output_names};
use polykiln::internals::output::{in_memory, is_a_picture, names_a_picture};
use polykiln::internals::scene::{Error, Result};
use polykiln::internals::shot::Motion;

use super::batch::RunArgs;
use super::shot_args::ShotArgs;
use super::{Outcome, console};

#[derive(clap::Args)]
pub struct ThumbArgs {
    /// png, png8 (indexed), webp or jpg [default: by the output's name, or else png]
    #[arg(long, value_name = "TYPE")]
    image_format: Option<String>,
    #[command(flatten)]
    common: Arguments,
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
    /// Models, folders to search for them, or globs
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    inputs: Vec<PathBuf>,
    /// A folder that mirrors the inputs; with one model also a file, or - for standard output
    #[arg(short, long, value_name = "PATH", default_value = "out")]
    out: PathBuf,
    /// Read more inputs from this file, one to a line, or - for standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Leave out the files and folders that match
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    exclude: Vec<Glob>,
    #[command(flatten)]
    shot: ShotArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn thumb(ThumbArgs { image_format, common }: ThumbArgs) -> Result<Outcome> {
    run(common, Kind::thumb(), image_format.as_deref())
}

pub fn turntable(TurntableArgs { image_format, frames, fps, no_spin, common }: TurntableArgs) -> Result<Outcome> {
    run(common, Kind::turntable(Motion { frames, fps, spin: !no_spin }), image_format.as_deref())
}

fn run(arguments: Arguments, kind: Kind, format: Option<&str>) -> Result<Outcome> {
    let Arguments { mut inputs, out, files_from, exclude, shot, run } = arguments;
    let extension =
        out.extension().and_then(|extension| extension.to_str()).filter(|_| names_a_picture(&out) && !out.is_dir());
    if format.zip(extension).is_some_and(|(format, extension)| {
        kind.in_format(format).is_ok_and(|asked| kind.in_format(extension).map(Kind::ending) != Ok(asked.ending()))
    }) {
        return Err(Error::new("the name does not go with --image-format").in_file(&out));
    }
    if let Some(number) = inputs
        .iter()
        .filter_map(|input| input.to_str())
        .find(|input| input.parse::<f64>().is_ok() && !Path::new(input).exists())
    {
        return Err(Error::new(format!(
            "there is no model `{number}`; a value for --ortho is written --ortho={number}"
        )));
    }
    let kind = format.or(extension).map_or(Ok(kind), |format| kind.in_format(format))?.validated()?;
    let shot = Arc::new(shot.shot()?);
    run.start_threads()?;
    if let Some(list) = files_from {
        inputs.extend(read_list(&list)?);
    }
    let inputs = Search { patterns: inputs, exclude, avoid: vec![out.clone()], ..Search::default() }.run()?;

    if inputs.is_empty() {
        return Err(Error::new("there is no model to draw: all were excluded, or none was listed"));
    }

    let to_stdout = out == Path::new("-");
    let outputs = if to_stdout || names_a_file(&out, &inputs)? {
        if kind.makes_a_folder() {
            return Err(Error::new("numbered frames need a folder for -o"));
        }
        if inputs.len() > 1 {
            return Err(Error::new(format!(
                "there are {} models, so -o must be a folder, not `{}`",
                inputs.len(),
                out.display()
            )));
        }
        vec![out.clone()]
    } else {
        output_names(&inputs, &kind.ending()).iter().map(|name| out.join(name)).collect()
    };
    if to_stdout && std::io::stdout().is_terminal() {
        return Err(Error::new("standard output is a terminal: redirect it, or give -o a file"));
    }

    let jobs: Vec<Job> = inputs
        .into_iter()
        .zip(outputs)
        .map(|(input, output)| Job { input, shot: Arc::clone(&shot), kind, output })
        .collect();
    let destination =
        |product: Product<'_>| if to_stdout { console::write(&in_memory(product.content)?) } else { product.write() };
    run.render(&jobs, &destination, &out.display().to_string())
}

/// A picture's extension makes a file. For one model any other does too, since desktop
/// thumbnailers choose names of their own.
fn names_a_file(out: &Path, inputs: &[Input]) -> Result<bool> {
    if out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Ok(false);
    }
    if console::holds_something_else(out, is_a_picture) {
        return Err(Error::new("this file is no picture, so it was not replaced by one").in_file(out));
    }
    Ok(names_a_picture(out) || out.exists() || inputs.len() == 1 && out.extension().is_some())
}

fn read_list(list: &Path) -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list == Path::new("-") {
        std::io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Error::io("read", Path::new("standard input"), &error))?;
    } else {
        bytes = read_file(list)?;
    }
    Ok(text::decode(&bytes).split(['\n', '\0']).filter(|line| !line.trim().is_empty()).map(PathBuf::from).collect())
}
