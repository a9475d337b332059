//! `polykiln demo`: writes the built-in sample models to a folder, and renders them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::farm::gate::{Claim, Gate};
use crate::farm::plan;
use crate::scene::{Error, Result};
use clap::Parser;
use include_dir::{Dir, include_dir};

use super::{Outcome, console};

const PLAN: &str = include_str!("demo.toml");
static SAMPLES: [(&str, Dir<'_>); 5] = [
    ("ta", include_dir!("$CARGO_MANIFEST_DIR/golden/samples/ta")),
    ("x", include_dir!("$CARGO_MANIFEST_DIR/golden/samples/x")),
    ("wc3", include_dir!("$CARGO_MANIFEST_DIR/golden/samples/wc3")),
    ("wow", include_dir!("$CARGO_MANIFEST_DIR/golden/samples/wow")),
    ("bve", include_dir!("$CARGO_MANIFEST_DIR/golden/samples/bve")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Folder for the models, their plan and the pictures
    #[arg(default_value = "polykiln-demo")]
    folder: PathBuf,
}

/// A parser for the arguments of `polykiln run`.
#[derive(Parser)]
struct Run {
    #[command(flatten)]
    arguments: super::run::Arguments,
}

/// Writes a file unless it exists, so that the user's changes to an earlier demo are kept.
fn write_if_missing(file: &Path, bytes: &[u8]) -> Result<()> {
    if file.exists() { Ok(()) } else { Gate::default().write(file, Claim::None, bytes) }
}

fn unpack(samples: &Dir<'_>, folder: &Path) -> Result<()> {
    for file in samples.files() {
        write_if_missing(&folder.join(file.path()), file.contents())?;
    }
    samples.dirs().try_for_each(|inner| unpack(inner, folder))
}

pub fn run(Arguments { folder }: &Arguments) -> Result<Outcome> {
    let plan = folder.join(plan::FILE_NAME);
    let page = folder.join("out").join("index.html");
    let is_a_demo = std::fs::read_to_string(&plan).is_ok_and(|text| text.lines().next() == PLAN.lines().next());
    if !is_a_demo && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::invalid_option("this folder holds other things: name a new one").in_file(folder));
    }
    write_if_missing(&plan, PLAN.as_bytes())?;
    for (name, samples) in &SAMPLES {
        unpack(samples, &folder.join("models").join(name))?;
    }
    let mut html = OsString::from("--html=");
    html.push(&page);
    let run = Run::try_parse_from(["run".into(), html, "--".into(), plan.into_os_string()]);
    let outcome = super::run::run(&run.map_err(Error::internal)?.arguments)?;
    console::note(&format!("open {} to see them", page.display()));
    Ok(outcome)
}
