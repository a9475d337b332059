//! `polykiln completions` and `man`, from the same definitions as the help.

use std::path::PathBuf;

use crate::farm::write::write_file;
use crate::output::write_error;
use crate::scene::{Result, WarningKind};
use crate::shot::Shot;
use crate::shot::option_table::Options;
use clap::builder::Str;
use clap::{Arg, Command, ValueHint};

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

/// Our parsers are plain functions, so clap does not know their values, and would offer files for all.
fn with_values(option: Arg) -> Arg {
    let values = match option.get_long() {
        Some("allow") => WarningKind::ALL.map(WarningKind::name).into(),
        name => name.and_then(Shot::find).map(|option| (option.info.completions)()).unwrap_or_default(),
    };
    let names_a_file = |name: &Str| ["FILE", "DIR", "PATH", "PICTURE"].iter().any(|own| name.contains(own));
    if !values.is_empty() {
        option.value_parser(values)
    } else if option.get_long().is_some()
        && option.get_value_names().is_some_and(|names| !names.iter().any(names_a_file))
        && option.get_action().takes_values()
        && option.get_num_args().is_none_or(|count| count.takes_values())
    {
        option.value_hint(ValueHint::Other)
    } else {
        option
    }
}

pub fn completions(arguments: &CompletionArgs, program: Command) -> Result<Outcome> {
    let mut program = program.mut_subcommands(|command| command.mut_args(with_values));
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    console::write(&script).map(|()| Outcome::Done)
}

fn page(command: &Command) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).source("polykiln").render(&mut page).map_err(write_error).map(|()| page)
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
