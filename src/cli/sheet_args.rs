//! The options of a sheet as command-line arguments, built from their one table.

use crate::farm::sheet::{SHEET_OPTIONS, Sheet, SheetOption};
use clap::{Arg, ArgAction, ArgMatches, Command};

pub struct SheetArgs(pub Sheet);

fn argument(option: &'static SheetOption) -> Arg {
    let plain = Arg::new(option.name).long(option.name).help(option.help).help_heading("Sheet options");
    let checked =
        plain.value_parser(|text: &str| (option.apply)(&mut Sheet::default(), text).map(|()| text.to_owned()));
    match option.name {
        _ if option.value.is_empty() => checked.num_args(0).default_missing_value("true"),
        "passes" | "teams" => checked.value_name(option.value).action(ArgAction::Append),
        "frames" => checked.value_name(option.value).conflicts_with("fps"),
        _ => checked.value_name(option.value).allow_negative_numbers(true),
    }
}

impl clap::Args for SheetArgs {
    fn augment_args(command: Command) -> Command {
        // The shot options are there already, and some mean something else here.
        let reworded = |option: Arg| match option.get_id().as_str() {
            "eye" | "target" | "up" | "fov" | "overlay" => option.hide(true),
            "size" => option.help("A frame's pixels across and down [default: 128]"),
            "view" => option.help(
                "2:1, iso, three-quarter, front, back, left, right, top or game [default: from 30 degrees above]",
            ),
            "clip" => option
                .value_name("LIST")
                .help("Clips by name, number or glob, such as idle,walk,attack* [default: idle]"),
            _ => option,
        };
        command.mut_args(reworded).args(SHEET_OPTIONS.iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SheetArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Self(Sheet::default());
        arguments.update_from_arg_matches(matches)?;
        Ok(arguments)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for option in SHEET_OPTIONS {
            let mut texts = matches.get_many::<String>(option.name).into_iter().flatten();
            let applied = texts.try_for_each(|text| (option.apply)(&mut self.0, text));
            applied.map_err(|error| clap::Error::raw(clap::error::ErrorKind::ValueValidation, error))?;
        }
        Ok(())
    }
}
