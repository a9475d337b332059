//! The path by which other processes can start this command.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::scene::{Error, Result};

static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Records the script that started this process, whose executable is then only an interpreter.
pub fn set_script(script: PathBuf) {
    SCRIPT.get_or_init(|| script);
}

/// Returns the absolute path of the script, or else of the executable.
pub fn path() -> Result<PathBuf> {
    let path = SCRIPT.get().map_or_else(std::env::current_exe, std::path::absolute);
    path.map_err(|error| Error::io("find", Path::new("this program"), error))
}
