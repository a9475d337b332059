//! `polykiln completions` and `man`, from the same definitions as the help.

use std::path::PathBuf;

use clap::Command;
use polykiln::internals::output::{write_failed, write_file};
use polykiln::internals::scene::Result;

use super::{Outcome, console};

#[derive(clap::Args)]
pub struct CompletionArgs {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write polykiln.1, polykiln-thumb.1 and so on here, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(arguments: &CompletionArgs, mut program: Command) -> Result<Outcome> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    console::write(&script).map(|()| Outcome::Done)
}

fn page(command: &Command) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).source("polykiln").render(&mut page).map_err(write_failed).map(|()| page)
}

pub fn man(arguments: &ManArgs, program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let Some(folder) = &arguments.out else { return console::write(&page(&program)?).map(|()| Outcome::Done) };
    for command in [&program].into_iter().chain(program.get_subcommands()) {
        let name = command.get_display_name().unwrap_or(command.get_name());
        write_file(&folder.join(format!("{name}.1")), &page(command)?)?;
    }
    console::note(&format!("wrote the man pages to {}", folder.display()));
    Ok(Outcome::Done)
}
