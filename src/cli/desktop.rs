//! `polykiln desktop`: the files that make polykiln a freedesktop.org thumbnailer.

use std::path::{Path, PathBuf};

use crate::farm::gate::{Claim, FileKind, Gate};
use crate::scene::{Error, Result};

use super::{Outcome, console};

const MEDIA_TYPES: &str = include_str!("desktop.xml");

#[derive(clap::Args)]
pub struct Arguments {
    /// Whether to add or remove the thumbnailer
    action: Action,
    /// Data folder to install into, such as /usr/share [default: $XDG_DATA_HOME, or else ~/.local/share]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    Install,
    Uninstall,
}

fn user_data_dir() -> Result<PathBuf> {
    let named = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    folder.ok_or_else(|| Error::invalid_option("there is no home folder: give --data-dir"))
}

/// Returns the thumbnailer entry. It has the program's full path, since a file manager's PATH is not the shell's.
pub fn thumbnailer(program: &Path) -> Result<String> {
    let Some(path) = program.to_str().filter(|path| !path.contains(char::is_control)) else {
        let message = "a thumbnailer cannot be started by this path: move the program";
        return Err(Error::invalid_option(message).in_file(program));
    };
    let mut quoted = path.replace('%', "%%");
    for special in ['\\', '"', '`', '$'] {
        quoted = quoted.replace(special, &format!("\\{special}"));
    }
    let escape_value = |value: &str| value.replace('\\', r"\\");
    let command =
        escape_value(&format!("\"{quoted}\" thumb %i -o %o --image-format png --size %s --quiet --timeout 20"));
    let names = MEDIA_TYPES.split("<mime-type type=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let types: String = names.flat_map(|name| [name, ";"]).collect();
    Ok(format!("[Thumbnailer Entry]\nTryExec={}\nExec={command}\nMimeType={types}\n", escape_value(path)))
}

pub fn run(Arguments { action, data_dir }: &Arguments) -> Result<Outcome> {
    let data_dir = data_dir.clone().map_or_else(user_data_dir, Ok)?;
    let entry = data_dir.join("thumbnailers/polykiln.thumbnailer");
    let types = data_dir.join("mime/packages/polykiln.xml");
    let gate = Gate::default();
    let claim = Claim::Kind(FileKind::DesktopFile);
    if *action == Action::Install {
        let program = super::program::path()?;
        gate.write(&entry, claim, thumbnailer(&program)?.as_bytes())?;
        gate.write(&types, claim, MEDIA_TYPES.as_bytes())?;
        console::note(&format!("wrote {} and {}", entry.display(), types.display()));
        if !program.starts_with("/usr") {
            console::note(
                "GNOME Files starts only programs under /usr: for it, copy polykiln to /usr/local/bin and run this from there",
            );
        }
    } else if gate.may_delete(&entry, claim) || gate.may_delete(&types, claim) {
        for file in [&entry, &types] {
            if gate.delete(file, claim, file.parent().unwrap_or(&data_dir))? {
                console::note(&format!("deleted {}", file.display()));
            }
        }
    } else {
        console::note(&format!("nothing is installed in {}", data_dir.display()));
        return Ok(Outcome::Success);
    }
    let updated = std::process::Command::new("update-mime-database").arg(data_dir.join("mime")).output();
    if !updated.is_ok_and(|output| output.status.success()) {
        console::note(
            "warning: update-mime-database, of the package shared-mime-info, is missing or failed, so the file types are not in effect",
        );
    }
    Ok(Outcome::Success)
}
