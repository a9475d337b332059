//! Arguments, progress, messages and exit codes.

mod batch;
mod console;
mod info;
mod rules;
mod shot_args;
mod thumb;

use clap::{Parser, Subcommand};

/// Draws old game models on the CPU, each by its own format's rules.
#[derive(Parser)]
#[command(version, max_term_width = 110, args_override_self = true, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 a negative answer; 2 a usage error, or an input that failed.";

#[derive(Subcommand)]
enum Command {
    /// Make one picture of each model
    Thumb(thumb::Arguments),
    /// Show what is in a model and what is missing
    Info(info::Arguments),
    /// List the draw rules
    Rules(rules::Arguments),
}

/// How a run ended. The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Done = 0,
    /// A picture differs, or there was a warning under `--strict`.
    Negative = 1,
    Failed = 2,
}

impl From<Outcome> for std::process::ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

pub fn run() -> Outcome {
    let result = match Arguments::parse().command {
        Command::Thumb(arguments) => thumb::run(arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Rules(arguments) => rules::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        console::note(&format!("error: {error}"));
        Outcome::Failed
    })
}
