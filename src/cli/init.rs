//! `polykiln init`.

use std::path::{Path, PathBuf};

use crate::farm::plan;
use crate::farm::write::write_file;
use crate::scene::words::counted;
use crate::scene::{Error, Result};

use super::{Outcome, console};

#[derive(clap::Args)]
pub struct InitArgs {
    /// The folder to search for models and to write the plan in
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn init(arguments: &InitArgs) -> Result<Outcome> {
    let folder = &arguments.folder;
    let file = if folder == Path::new(".") { plan::FILE_NAME.into() } else { folder.join(plan::FILE_NAME) };
    if file.exists() {
        return Err(Error::invalid_option("there is a plan already, and it was left as it is").in_file(&file));
    }
    if folder.is_file() {
        return Err(Error::invalid_option("expected a folder of models").in_file(folder));
    }
    let (text, models) = plan::starter(folder)?;
    let place = if folder == Path::new(".") { String::new() } else { format!(" {}", folder.display()) };
    write_file(&file, text.as_bytes())?;
    console::note(&format!(
        "wrote {} for {}; `polykiln accept{place}` makes their first goldens",
        file.display(),
        counted(models, "model")
    ));
    Ok(Outcome::Done)
}
