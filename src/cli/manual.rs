//! `polykiln completions` and `man`, from the same definitions as the help.

use std::path::PathBuf;

use clap::{Arg, Command, ValueHint};

use crate::api::PRODUCTS;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::output::write_error;
use crate::scene::{Result, WarningKind};
use crate::shot::Shot;
use crate::shot::option_table::{AnyOption, Options};

use super::{Outcome, console};

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell to write the script for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write polykiln.1, polykiln-thumb.1 and so on to this folder, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Tells clap which values to complete for a command's options.
///
/// Our value parsers are plain functions that list no values, so clap would otherwise offer file names everywhere.
fn add_completions(command: Command) -> Command {
    let mut options = Shot::table();
    if let Some(product) = PRODUCTS.iter().find(|product| product.name == command.get_name()) {
        options.extend((product.options)());
    }
    command.mut_args(|argument| {
        let values = possible_values(&argument, &options);
        if !values.is_empty() {
            argument.value_parser(values)
        } else if takes_plain_text(&argument) {
            argument.value_hint(ValueHint::Other)
        } else {
            argument
        }
    })
}

fn possible_values(argument: &Arg, options: &[&dyn AnyOption]) -> Vec<&'static str> {
    if argument.get_value_parser().type_id()
        == clap::builder::ValueParser::from(clap::value_parser!(WarningKind)).type_id()
    {
        return WarningKind::ALL.map(WarningKind::name).into();
    }
    let declaration = options.iter().map(|option| option.info()).find(|info| argument.get_long() == Some(info.name));
    declaration.map(|info| (info.completions)()).unwrap_or_default()
}

/// Returns whether an option takes a value that is not a path.
fn takes_plain_text(argument: &Arg) -> bool {
    let is_path = |value_name: &str| ["FILE", "DIR", "PATH", "PICTURE"].iter().any(|word| value_name.contains(word));
    argument.get_long().is_some()
        && argument.get_value_names().is_some_and(|names| !names.iter().any(|name| is_path(name)))
        && argument.get_action().takes_values()
        && argument.get_num_args().is_none_or(|count| count.takes_values())
}

pub fn completions(arguments: &CompletionArgs, mut program: Command) -> Result<Outcome> {
    program.build();
    let mut program = program.mut_subcommands(add_completions);
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, name, &mut script);
    console::write(&script).map(|()| Outcome::Success)
}

fn man_page(command: &Command) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).source("polykiln").render(&mut page).map_err(write_error).map(|()| page)
}

pub fn man(arguments: &ManArgs, program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let Some(folder) = &arguments.out else { return console::write(&man_page(&program)?).map(|()| Outcome::Success) };
    for command in std::iter::once(&program).chain(program.get_subcommands()) {
        let name = command.get_display_name().unwrap_or(command.get_name());
        Gate::default().write(
            &folder.join(format!("{name}.1")),
            Claim::Kind(FileKind::ManPage),
            &man_page(command)?,
        )?;
    }
    console::note(&format!("wrote the man pages to {}", folder.display()));
    Ok(Outcome::Success)
}
