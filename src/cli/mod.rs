//! The command line: arguments, progress, messages and exit codes.

mod batch;
mod check;
mod collect;
mod console;
mod demo;
mod desktop;
mod diff;
mod explain;
mod info;
mod info_table;
mod init;
mod input_args;
mod manual;
mod merge;
mod option_args;
mod output_path;
mod plan_args;
mod program;
mod progress;
mod render;
mod render_args;
mod results;
mod rules;
mod run;
mod run_args;
mod submit;
mod suite;
#[cfg(feature = "viewer")]
mod view;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::farm::BUILD;
use crate::scene::Error;
#[cfg(feature = "internals")]
pub use desktop::thumbnailer;

/// Draws old game models on the CPU, each by its own format's rules.
#[derive(Parser)]
#[command(version = BUILD, max_term_width = 110, args_override_self = true, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit codes: 0 success; 1 a picture differs, or there was a warning under --strict; \
    2 the command is wrong, or a model or file could not be processed.";

// Defining the arguments of every command would slow down a cold thumbnail.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Render(render_args::RenderCommand),
    /// Browse models in a web browser, and find a picture's options by eye
    #[cfg(feature = "viewer")]
    View(view::Arguments),
    /// List a model's clips, parts, points and textures, or print a table of many models
    Info(info::Arguments),
    /// Show why each face was drawn or left out, or why a pixel has its colour
    Explain(explain::Arguments),
    /// List the rules by which each format is drawn
    Rules(rules::Arguments),
    /// Create a plan (polykiln.toml) for the models in a folder
    Init(init::Arguments),
    /// Render the pictures that a plan (polykiln.toml) lists, skipping those that are up to date
    Run(run::Arguments),
    /// Combine the results of a run or check that was split with --shard
    Merge(merge::Arguments),
    /// Submit a plan to Slurm, or write it as an Open Job Description bundle
    Submit(submit::Arguments),
    /// Copy models, and the game files that they need, to a folder
    Collect(collect::Arguments),
    /// Render a plan and compare the pictures with the accepted ones (goldens)
    #[command(after_help = "Example: polykiln check --only armcom --html report.html")]
    Check(check::CheckArgs),
    /// Save a plan's new and changed pictures as the accepted ones (goldens)
    Accept(check::AcceptArgs),
    /// Compare two pictures, or two folders of them
    Diff(diff::Arguments),
    /// Test another engine against the draw rules
    #[command(subcommand)]
    Suite(suite::Command),
    /// Write the built-in sample models to a folder, and render them
    Demo(demo::Arguments),
    /// Set up model thumbnails in Linux file managers
    Desktop(desktop::Arguments),
    /// Print a tab-completion script for a shell
    Completions(manual::CompletionArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

/// How a command ended, as its exit code. A worse outcome compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Success = 0,
    /// A picture differs, or there was a warning under `--strict`.
    CheckFailed = 1,
    Error = 2,
}

impl Outcome {
    /// Prints an error, and returns the outcome for it.
    fn report_error(error: &Error) -> Self {
        console::note(&format!("error: {error}"));
        Self::Error
    }
}

impl From<Outcome> for std::process::ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(outcome as u8)
    }
}

/// Runs the `polykiln` command with the arguments of this process.
pub fn main() -> std::process::ExitCode {
    run(std::env::args_os()).into()
}

/// Runs the command in the process of an interpreter, which `script` started. Returns the exit code.
pub(crate) fn run_from_script(script: PathBuf, arguments: Vec<OsString>) -> u8 {
    program::set_script(script);
    run(["polykiln".into()].into_iter().chain(arguments)) as u8
}

/// Makes glibc keep freed blocks for reuse, so that each frame does not cause new page faults.
///
/// Freeing a block of under 32 MiB raises the threshold to its size. A heap then keeps up to twice that much free memory.
pub(crate) fn raise_mmap_threshold(bytes: usize) {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(bytes)));
}

fn run(command_line: impl Iterator<Item = OsString>) -> Outcome {
    raise_mmap_threshold(16 << 20);

    let mut commands = Arguments::command();
    let matches = commands.try_get_matches_from_mut(command_line).unwrap_or_else(|error| error.exit());
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut commands).exit());
    let result = match arguments.command {
        Command::Render(command) => render::run(command),
        #[cfg(feature = "viewer")]
        Command::View(arguments) => view::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Rules(arguments) => rules::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Submit(arguments) => {
            commands.build();
            let matches = matches.subcommand().map_or(&matches, |(_, submit_matches)| submit_matches);
            submit::run(&arguments, &submit::CommandLine { matches, definition: &commands })
        }
        Command::Collect(arguments) => collect::run(arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Accept(arguments) => check::accept(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Suite(command) => suite::run(&command),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Desktop(arguments) => desktop::run(&arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => manual::man(&arguments, Arguments::command()),
    };
    result.unwrap_or_else(|error| Outcome::report_error(&error))
}
