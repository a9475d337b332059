//! The shot options as command-line arguments, built from their one table.

use std::path::PathBuf;

use crate::formats;
use crate::scene::Result;
use crate::shot::{OPTIONS, OptionLayer, Shot, ShotOption, Takes, option_named};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

const ASSETS_VARIABLE: &str = "POLYKILN_ASSETS";

pub struct ShotArgs {
    pub given: OptionLayer,
}

impl ShotArgs {
    /// The shot of a command that has no plan. Plans ignore the variable, so that a laptop and CI agree.
    pub fn shot(&self) -> Result<Shot> {
        let mut layer = self.given.clone();
        let mut shot = Shot::default();
        let inherited = std::env::var_os(ASSETS_VARIABLE).unwrap_or_default();
        for path in std::env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty()) {
            layer.add_path(option_named("assets")?, path).map_err(|error| error.context(ASSETS_VARIABLE))?;
        }
        layer.lay_over(&mut shot)?;
        shot.validate().map(|()| shot)
    }
}

fn argument(option: &'static ShotOption) -> Arg {
    let plain = Arg::new(option.name).long(option.name).help(option.help).help_heading("Shot options");
    let valued = plain.clone().value_name(option.value);
    // Checked here and applied later, so that clap words the error as it does all others.
    let checked =
        valued.clone().value_parser(|text: &str| Shot::default().set(option.name, text).map(|_| text.to_owned()));
    let argument = match option.takes {
        Takes::Flag(_) => plain.action(ArgAction::SetTrue),
        Takes::Text(_) => checked.allow_hyphen_values(true),
        Takes::Texts(_) => checked.action(ArgAction::Append),
        Takes::OptionalText(_) => checked.num_args(0..=1).require_equals(true).default_missing_value("true"),
        Takes::Path(_) => valued.value_parser(value_parser!(PathBuf)),
        Takes::Paths(_) => valued.value_parser(value_parser!(PathBuf)).action(ArgAction::Append),
    };
    match option.name {
        "ortho" => argument.conflicts_with("fov"),
        "assets" => argument.help(format!("{} [outside plans, also: {ASSETS_VARIABLE}]", option.help)),
        "set" => {
            let lines = formats::settings()
                .map(|setting| format!("\n{}={}: {}", setting.key(), setting.value_syntax(), setting.help()));
            argument.long_help(format!("{}:{}", option.help, lines.collect::<String>()))
        }
        _ => argument,
    }
}

impl clap::Args for ShotArgs {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ShotArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Self { given: OptionLayer::default() };
        arguments.update_from_arg_matches(matches)?;
        Ok(arguments)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let invalid = |error| clap::Error::raw(ErrorKind::ValueValidation, error);
        for option in OPTIONS {
            match option.takes {
                Takes::Flag(_) if matches.get_flag(option.name) => {
                    self.given.add_text(option, "true").map_err(invalid)?
                }
                Takes::Flag(_) => {}
                Takes::Text(_) | Takes::Texts(_) | Takes::OptionalText(_) => {
                    let mut texts = matches.get_many::<String>(option.name).into_iter().flatten();
                    texts.try_for_each(|text| self.given.add_text(option, text)).map_err(invalid)?;
                }
                Takes::Path(_) | Takes::Paths(_) => {
                    let mut paths = matches.get_many::<PathBuf>(option.name).into_iter().flatten();
                    paths.try_for_each(|path| self.given.add_path(option, path.clone())).map_err(invalid)?;
                }
            }
        }
        Ok(())
    }
}
