//! Arguments, progress, messages and exit codes.

mod batch;
mod check;
mod console;
mod diff;
mod explain;
mod info;
mod plan;
mod render;
mod results;
mod rules;
mod sheet_args;
mod shot_args;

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
    Thumb(render::ThumbArgs),
    /// Make an animation of each model as it turns and plays its clip
    Turntable(render::TurntableArgs),
    /// Make a sprite sheet of each model, with the atlas files that game engines read
    Sheet(render::SheetArgs),
    /// Show what is in a model and what is missing
    Info(info::Arguments),
    /// Say which rule drew or dropped each face, or what made one pixel
    Explain(explain::Arguments),
    /// List the draw rules
    Rules(rules::Arguments),
    /// Write a plan for the models in a folder
    Init(plan::InitArgs),
    /// Render a plan's jobs
    Run(plan::RunPlanArgs),
    /// Render a plan and compare the pictures with its goldens
    Check(check::CheckArgs),
    /// Take a plan's new and changed pictures as its goldens
    Accept(check::AcceptArgs),
    /// Compare two pictures, or two folders of them
    Diff(diff::Arguments),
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
        Command::Thumb(arguments) => render::thumb(arguments),
        Command::Turntable(arguments) => render::turntable(arguments),
        Command::Sheet(arguments) => render::sheet(arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Rules(arguments) => rules::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Init(arguments) => plan::init(&arguments),
        Command::Run(arguments) => plan::run(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Accept(arguments) => check::accept(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        console::note(&format!("error: {error}"));
        Outcome::Failed
    })
}
