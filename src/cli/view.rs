//! The `view` command.

use super::input_args::InputArgs;
use super::option_args::ShotArgs;
use super::{Outcome, console};
use crate::api::Loader;
use crate::scene::Result;
use crate::scene::words::counted;
use crate::viewer::{Content, Viewer};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: InputArgs,
    /// The port to listen on, at the loopback address [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and do not open a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    shot: ShotArgs,
}

pub fn run(Arguments { inputs, port, no_open, shot }: Arguments) -> Result<Outcome> {
    let patterns = inputs.patterns().to_vec();
    let (failed, inputs): (Vec<_>, Vec<_>) = inputs
        .search_without_output(&Loader::new().store_for(&shot.shot()?))?
        .into_iter()
        // A damaged model is kept, so that it can be mended while it is shown.
        .partition(|input| {
            input.error.is_some() && !(input.path.is_file() && crate::formats::has_model_extension(&input.path))
        });
    for error in failed.iter().filter_map(|input| input.error.as_ref()) {
        Outcome::report_error(error);
    }
    if inputs.is_empty() {
        return Ok(Outcome::Error);
    }

    let models = counted(inputs.len(), "model");
    let viewer = Viewer::bind(Content { patterns, inputs, options: shot.with_environment()? }, port.unwrap_or(0))?;
    console::write_lines(&[viewer.url()])?;
    console::note(&format!("showing {models}; press Ctrl-C to stop"));
    if !no_open && let Err(error) = open::that_detached(viewer.url()) {
        console::note(&format!("cannot open a browser, so open that address yourself: {error}"));
    }
    viewer.serve();
    Ok(Outcome::Success)
}
