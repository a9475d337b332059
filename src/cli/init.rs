//! `polykiln init`: writes a first plan.

use std::path::{Path, PathBuf};

use crate::farm::gate::{Claim, Gate};
use crate::farm::plan::{self, StarterPlan};
use crate::scene::words::counted;
use crate::scene::{Error, Result};

use super::{Outcome, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to search for models and to write the plan in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let folder = &arguments.folder;
    let file = if folder == Path::new(".") { plan::FILE_NAME.into() } else { folder.join(plan::FILE_NAME) };
    if file.exists() {
        return Err(Error::invalid_option("there is a plan already, and it was left as it is").in_file(&file));
    }
    if folder.is_file() {
        return Err(Error::invalid_option("expected a folder of models").in_file(folder));
    }
    let StarterPlan { text, model_count } = StarterPlan::for_folder(folder)?;
    let folder_argument = if folder == Path::new(".") { String::new() } else { format!(" {}", folder.display()) };
    Gate::default().write(&file, Claim::None, text.as_bytes())?;
    console::note(&format!(
        "wrote {} for {}; `polykiln accept{folder_argument}` makes their first goldens",
        file.display(),
        counted(model_count, "model")
    ));
    Ok(Outcome::Success)
}
