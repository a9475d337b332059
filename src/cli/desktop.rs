//! `polykiln desktop`: the files that make polykiln a freedesktop.org thumbnailer.

use std::path::{Path, PathBuf};

use crate::farm::write::{remove_file, write_file};
use crate::scene::{Error, Result};

use super::{Outcome, console};

const MEDIA_TYPES: &str = include_str!("desktop.xml");

#[derive(clap::Args)]
pub struct Arguments {
    action: Action,
    /// Such as /usr/share [default: $XDG_DATA_HOME, or else ~/.local/share]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    Install,
    Uninstall,
}

fn own_data_folder() -> Result<PathBuf> {
    let named = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    folder.ok_or_else(|| Error::invalid_option("there is no home folder: give --data-dir"))
}

/// It names the program by its whole path, since a file manager's PATH is not the shell's.
fn thumbnailer(program: &Path) -> Result<String> {
    let unusable =
        || Error::invalid_option("a thumbnailer cannot be started by this path: move the program").in_file(program);
    let path = program.to_str().filter(|path| !path.contains(char::is_control)).ok_or_else(unusable)?;
    let quoted = ['\\', '"', '`', '$']
        .iter()
        .fold(path.replace('%', "%%"), |text, mark| text.replace(*mark, &format!("\\{mark}")));
    let command = format!("\"{quoted}\" thumb %i -o %o --size %s --quiet --timeout 20");
    let names = MEDIA_TYPES.split("<mime-type type=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let [path, command] = [path, &command].map(|value| value.replace('\\', r"\\"));
    let types = String::from_iter(names.flat_map(|name| [name, ";"]));
    Ok(format!("[Thumbnailer Entry]\nTryExec={path}\nExec={command}\nMimeType={types}\n"))
}

pub fn run(Arguments { action, data_dir }: &Arguments) -> Result<Outcome> {
    let top = data_dir.clone().map_or_else(own_data_folder, Ok)?;
    let entry = top.join("thumbnailers/polykiln.thumbnailer");
    let types = top.join("mime/packages/polykiln.xml");
    if *action == Action::Install {
        let program = std::env::current_exe().map_err(|error| Error::io("find", Path::new("polykiln"), error))?;
        write_file(&entry, thumbnailer(&program)?.as_bytes())?;
        write_file(&types, MEDIA_TYPES.as_bytes())?;
        console::note(&format!("wrote {} and {}", entry.display(), types.display()));
        if !program.starts_with("/usr") {
            console::note(
                "GNOME Files starts only programs under /usr: for it, copy polykiln to /usr/local/bin and run this from there",
            );
        }
    } else if entry.exists() || types.exists() {
        [&entry, &types].into_iter().try_for_each(|file| remove_file(file, file.parent().unwrap_or(&top)))?;
        console::note(&format!("deleted {} and {}", entry.display(), types.display()));
    } else {
        console::note(&format!("nothing is installed in {}", top.display()));
        return Ok(Outcome::Done);
    }
    let updated = std::process::Command::new("update-mime-database").arg(top.join("mime")).output();
    if !updated.is_ok_and(|output| output.status.success()) {
        console::note(
            "warning: update-mime-database, of the package shared-mime-info, is missing or failed, so the file types are not in effect",
        );
    }
    Ok(Outcome::Done)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_programs_path_stays_one_word() {
        let entry = super::thumbnailer(r#"/a b/$x"100%\"#.as_ref()).unwrap();
        assert!(entry.contains(r#"Exec="/a b/\\$x\\"100%%\\\\" thumb %i"#), "{entry}");
    }
}
