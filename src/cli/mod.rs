//! Arguments, progress, messages and exit codes.

mod batch;
mod check;
mod collect;
mod console;
mod demo;
mod desktop;
mod diff;
mod explain;
mod info;
mod init;
mod input_args;
mod manual;
mod merge;
mod option_args;
mod plan;
mod progress;
mod render;
mod render_args;
mod results;
mod rules;
mod run;
mod submit;

use crate::farm::BUILD;
use crate::scene::Error;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Draws old game models on the CPU, each by its own format's rules.
#[derive(Parser)]
#[command(version = BUILD, max_term_width = 110, args_override_self = true, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 a negative answer; 2 a usage error, or an input that failed.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Render(render_args::RenderCommand),
    /// Show what is in a model and what is missing
    Info(info::Arguments),
    /// Say which rule drew or dropped each face, or what made one pixel
    Explain(explain::Arguments),
    /// List the draw rules
    Rules(rules::Arguments),
    /// Write a plan for the models in a folder
    Init(init::InitArgs),
    /// Render those of a plan's jobs that have changed
    Run(run::Arguments),
    /// Join the shards of a run or a check, and give the verdict
    Merge(merge::Arguments),
    /// Hand a plan to a farm engine
    Submit(submit::Arguments),
    /// Copy the files of a game that some models need
    Collect(collect::Arguments),
    /// Render a plan and compare the pictures with its goldens
    #[command(after_help = "Example: polykiln check --only armcom --html report.html")]
    Check(check::CheckArgs),
    /// Take a plan's new and changed pictures as its goldens
    Accept(check::AcceptArgs),
    /// Compare two pictures, or two folders of them
    Diff(diff::Arguments),
    /// Write the built-in sample models to a folder, and render them
    Demo(demo::Arguments),
    /// Have a Linux file manager show thumbnails of models
    Desktop(desktop::Arguments),
    /// Print the script that makes a shell complete polykiln's commands
    Completions(manual::CompletionArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

/// How a run ended. The worse of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done = 0,
    /// A picture differs, or there was a warning under `--strict`.
    Negative = 1,
    Failed = 2,
}

impl Outcome {
    /// Also tells of it.
    fn failed(error: &Error) -> Self {
        console::note(&format!("error: {error}"));
        Self::Failed
    }
}

impl From<Outcome> for std::process::ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

/// Runs the `polykiln` command with the arguments of this process.
pub fn main() -> std::process::ExitCode {
    let mut commands = Arguments::command();
    let matches = commands.get_matches_mut();
    let result = match Arguments::from_arg_matches(&matches)
        .unwrap_or_else(|error| error.format(&mut commands).exit())
        .command
    {
        Command::Render(command) => render::run(command),
        Command::Info(arguments) => info::run(&arguments),
        Command::Rules(arguments) => rules::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Init(arguments) => init::init(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Submit(arguments) => submit::run(
            &arguments,
            &submit::Typed { matches: matches.subcommand().map_or(&matches, |(_, own)| own), commands: &commands },
        ),
        Command::Collect(arguments) => collect::run(arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Accept(arguments) => check::accept(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Desktop(arguments) => desktop::run(&arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => manual::man(&arguments, Arguments::command()),
    };
    result.unwrap_or_else(|error| Outcome::failed(&error)).into()
}
