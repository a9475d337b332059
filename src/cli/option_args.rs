//! Turns the tables of options into command-line arguments, and the parsed arguments into option values.

use std::ffi::OsString;

use clap::builder::{OsStringValueParser, StringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use crate::scene::Result;
use crate::shot::option_table::{AnyOption, Arity, Options, ValueKind};
use crate::shot::{OptionValues, Shot};

/// Returns the argument for an option. Unless it is a flag, its parsed value is an `OsString`.
pub fn argument(option: &'static dyn AnyOption) -> Arg {
    let info = option.info();
    let help = match info.env {
        Some(variable) => format!(
            "{} [commands that read no polykiln.toml also search the paths in the environment variable {variable}]",
            info.help
        ),
        None => info.help.to_owned(),
    };
    let mut argument = Arg::new(info.name).long(info.name).help(help);
    if let Some(details) = info.details {
        argument = argument.long_help(format!("{}:{}", info.help, details()));
    }
    if let Some(other) = info.conflicts_with {
        argument = argument.conflicts_with(other.name);
    }

    if info.arity == Arity::Flag {
        return argument.action(ArgAction::SetTrue);
    }

    let is_text = matches!(info.value_kind, ValueKind::Text { .. } | ValueKind::Setting | ValueKind::Attachment);
    argument = if is_text {
        // The value is parsed again when the options are built. Checking it here gives an error in clap's usual form.
        let check = move |text: String| option.check(text.as_ref()).map(|()| OsString::from(text));
        argument.value_parser(StringValueParser::new().try_map(check))
    } else {
        argument.value_parser(OsStringValueParser::new()).value_hint(ValueHint::AnyPath)
    };
    argument = argument.value_name(info.value_name);
    match info.arity {
        Arity::Optional => argument.num_args(0..=1).require_equals(true).default_missing_value("true"),
        Arity::Repeated => argument.action(ArgAction::Append),
        Arity::One | Arity::Flag => argument.allow_hyphen_values(is_text),
    }
}

/// Collects the values that were given for some options.
pub fn given_values(matches: &ArgMatches, options: &[&'static dyn AnyOption]) -> Result<OptionValues, clap::Error> {
    let mut values = OptionValues::default();
    for &option in options {
        let name = option.info().name;
        let given: Vec<OsString> = match option.info().arity {
            Arity::Flag if matches.get_flag(name) => vec!["true".into()],
            Arity::Flag => Vec::new(),
            _ => matches.get_many(name).into_iter().flatten().cloned().collect(),
        };
        for value in given {
            values.push(option, value).map_err(|error| clap::Error::raw(ErrorKind::ValueValidation, error))?;
        }
    }
    Ok(values)
}

/// The shot options of a command line.
pub struct ShotArgs {
    pub given: OptionValues,
}

impl ShotArgs {
    /// Builds the shot of a command without a plan. Plans ignore the environment, so that a laptop and CI agree.
    pub fn shot(&self) -> Result<Shot> {
        let shot: Shot = self.with_environment()?.build()?;
        shot.validate()?;
        Ok(shot)
    }

    /// Returns the given values, followed by those of environment variables.
    pub fn with_environment(&self) -> Result<OptionValues> {
        let mut values = self.given.clone();
        for option in Shot::table() {
            let Some(variable) = option.info().env else { continue };
            let paths = std::env::var_os(variable).unwrap_or_default();
            for path in std::env::split_paths(&paths).filter(|path| !path.as_os_str().is_empty()) {
                values.push(option, path).map_err(|error| error.context(variable))?;
            }
        }
        Ok(values)
    }
}

impl clap::Args for ShotArgs {
    fn augment_args(command: Command) -> Command {
        command.args(
            Shot::table()
                .into_iter()
                .map(|option| argument(option).help_heading("Shot options (camera, pose and lighting)")),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ShotArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { given: given_values(matches, &Shot::table())? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
