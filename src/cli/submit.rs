//! `polykiln submit`: sends the shards of a plan to a job scheduler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use crate::farm::engines::openjd::{self, Bundle};
use crate::farm::engines::slurm::{QueuedJob, Submission};
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::plan::Plan;
use crate::farm::shard::{self, RunKind, Shard, ShardReport};
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use crate::shot::Shot;
use crate::shot::option_table::{Options, ValueKind};

use super::plan_args::PlanArgs;
use super::progress::Progress;
use super::results::ResultArgs;
use super::run::CacheArgs;
use super::{Outcome, console};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// Queue a job array, and a job that merges its results
    Slurm,
    /// Write an Open Job Description bundle: a folder that AWS Deadline Cloud or `openjd run` can run
    Openjd,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The job scheduler
    #[arg(long)]
    engine: Engine,
    /// Number of parts (shards) to split the plan into. Each runs as a separate task
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=shard::MAX_SHARDS as i64))]
    shards: u32,
    /// Compare the pictures with the goldens, as `check` does
    #[arg(long, conflicts_with_all = ["no_cache", "cache_dir", "prune"])]
    check: bool,
    /// Path of polykiln on the workers [default: this program; for openjd, the one on their PATH]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// For openjd, the folder to write the bundle to
    #[arg(long, value_name = "DIR", default_value = "polykiln-bundle")]
    bundle: PathBuf,
    /// Show what would be submitted, without submitting it
    #[arg(long)]
    dry_run: bool,
    /// For slurm, exit as soon as the jobs are queued
    #[arg(long)]
    no_wait: bool,
    /// For slurm, continue the last submission: use its list of models, and run only the shards that did not finish
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    cache: CacheArgs,
    /// Options to pass on to sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    sbatch: Vec<OsString>,
}

/// The options that only the merge gets, since only it has all the results.
const MERGE_OPTIONS: [&str; 3] = ["report", "html", "junit"];
const CACHE_OPTIONS: [&str; 3] = ["cache-dir", "no-cache", "prune"];
/// The options that `submit` acts on itself, and never passes on.
const SUBMIT_OPTIONS: [&str; 2] = ["out", "dry-run"];

/// The arguments of `submit` as the user gave them.
pub struct CommandLine<'a> {
    pub matches: &'a ArgMatches,
    /// The definition of all of polykiln's commands.
    pub definition: &'a Command,
}

impl CommandLine<'_> {
    /// Returns the options that the user gave and that `command` accepts too, except for the excluded ones.
    fn forwarded_options(&self, command: &str, excluded: &[&str]) -> Vec<OsString> {
        let mut options = Vec::new();
        let Some(subcommand) = self.definition.find_subcommand(command) else { return options };
        for argument in subcommand.get_arguments() {
            let id = argument.get_id().as_str();
            let Some(name) = argument.get_long() else { continue };
            if excluded.contains(&name) || SUBMIT_OPTIONS.contains(&name) || !self.was_given(id) {
                continue;
            }
            for value in self.matches.get_raw(id).into_iter().flatten() {
                let takes_value = argument.get_action().takes_values();
                options.push(if takes_value { option_with_value(name, value) } else { format!("--{name}").into() });
            }
        }
        options
    }

    /// Returns whether an option is on the command line, as opposed to having its default or being unknown to `submit`.
    fn was_given(&self, id: &str) -> bool {
        self.matches.ids().any(|known| known == id) && self.matches.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// Returns the options to forward in a bundle. Fails if one names a path or the cache, which workers do not have.
    fn bundle_options(&self, command: &str) -> Result<Vec<String>> {
        let search_paths =
            Shot::TABLE.iter().map(|option| &option.info).filter(|info| info.value_kind == ValueKind::SearchPath);
        let unsupported = search_paths.map(|info| info.name).chain(MERGE_OPTIONS).chain(CACHE_OPTIONS);
        let options = self.forwarded_options(command, &[]);
        for name in unsupported {
            let is_forwarded = self.forwarded_options(command, &[name]) != options;
            if is_forwarded {
                return Err(Error::invalid_option(format!(
                    "--{name} cannot be used with --engine openjd, since a bundle knows only the plan's folder and the \
                     output folder: put `root` and `assets` in the plan. It has no cache, and always writes report.json \
                     and index.html"
                )));
            }
        }
        Ok(options.iter().map(|option| option.to_string_lossy().into_owned()).collect())
    }
}

fn option_with_value(name: &str, value: impl AsRef<std::ffi::OsStr>) -> OsString {
    let mut option = OsString::from(format!("--{name}="));
    option.push(value);
    option
}

impl Arguments {
    fn run_kind(&self) -> RunKind {
        if self.check { RunKind::Check } else { RunKind::Run }
    }
}

pub fn run(arguments: &Arguments, command_line: &CommandLine<'_>) -> Result<Outcome> {
    let gate = arguments.plan.run.overwrite.gate();
    let plan = arguments.plan.file.load(&gate)?;
    if arguments.results.junit.is_some() && !arguments.check {
        return Err(Error::invalid_option("--junit needs --check"));
    }
    match arguments.engine {
        Engine::Slurm => submit_to_slurm(arguments, command_line, &gate, &plan),
        Engine::Openjd => write_openjd_bundle(arguments, command_line, &gate, &plan),
    }
}

fn submit_to_slurm(arguments: &Arguments, command_line: &CommandLine<'_>, gate: &Gate, plan: &Plan) -> Result<Outcome> {
    let inputs_file = plan.output_dir.join(shard::FOLDER).join("inputs.json");
    let count = arguments.shards as usize;
    let kind = arguments.run_kind();
    let loader = arguments.plan.run.loader(&Gate::default());
    let inputs = if arguments.resume {
        plan.load_inputs(&inputs_file).map_err(|error| error.context("cannot resume"))?
    } else {
        plan.search(&arguments.plan.shot.given, &loader)?
    };
    let tasks = arguments.plan.selected_tasks(plan, inputs.clone(), &loader)?;
    let mut pending_shards: Vec<_> = (1..=count).collect();
    if arguments.resume {
        let identity = arguments.plan.run_identity(plan, &tasks, kind);
        pending_shards.retain(|&number| !ShardReport::is_done(Shard { count, number }, &identity, &plan.output_dir));
    }

    let program = match &arguments.program {
        Some(program) => program.clone(),
        None => super::program::path()?,
    };
    let command = |name: &str, options: Vec<OsString>| {
        let start = vec![program.clone().into(), name.into(), option_with_value("out", &plan.output_dir)];
        [start, options, vec!["--".into(), plan.file.clone().into()]].concat()
    };
    let mut shard_options = command_line.forwarded_options(kind.command_name(), &MERGE_OPTIONS);
    shard_options.push(option_with_value("inputs", &inputs_file));
    let submission = Submission {
        output_dir: plan.output_dir.clone(),
        shard_count: count,
        pending_shards,
        shard_command: command(kind.command_name(), shard_options),
        merge_command: command("merge", command_line.forwarded_options("merge", &[])),
        sbatch_options: arguments.sbatch.clone(),
    };
    if arguments.dry_run {
        console::write(&submission.preview()?)?;
        return Ok(Outcome::Success);
    }

    // Otherwise only the merge would find these in the way, after all the work.
    console::check_report(gate, arguments.plan.run.report.as_deref(), FileKind::Report)?;
    arguments.results.check_paths(gate)?;
    plan.save_inputs(gate, &inputs, &inputs_file)?;
    let jobs = submission.submit(gate)?;
    let quiet = arguments.plan.run.quiet;
    if !quiet {
        let shards = counted(submission.pending_shards.len(), "shard");
        let ids = Vec::from_iter(jobs.iter().map(QueuedJob::to_string)).join(" and ");
        let folder = submission.folder();
        console::note(&format!("queued {shards} and the merge as {ids}; their logs go to {}", folder.display()));
    }
    if arguments.no_wait { Ok(Outcome::Success) } else { wait_for_merge(&submission, &jobs, quiet) }
}

/// Waits for the merge job, prints its log, and returns its outcome.
fn wait_for_merge(submission: &Submission, jobs: &[QueuedJob], quiet: bool) -> Result<Outcome> {
    let progress = Progress::new(submission.shard_count, quiet);
    let exit_code = submission.wait(jobs, |finished| progress.advance_to(finished))?;
    drop(progress);
    let log = std::fs::read(submission.merge_log()).unwrap_or_default();
    for line in String::from_utf8_lossy(&log).lines() {
        console::note(line);
    }
    Ok(match exit_code {
        0 => Outcome::Success,
        1 => Outcome::CheckFailed,
        _ => Outcome::Error,
    })
}

fn write_openjd_bundle(
    arguments: &Arguments,
    command_line: &CommandLine<'_>,
    gate: &Gate,
    plan: &Plan,
) -> Result<Outcome> {
    let kind = arguments.run_kind();
    let shard_options = command_line.bundle_options(kind.command_name())?;
    let merge_options = command_line.bundle_options("merge")?;
    if arguments.resume || arguments.no_wait || !arguments.sbatch.is_empty() {
        return Err(Error::invalid_option("--resume, --no-wait and options after -- are for --engine slurm"));
    }
    let loader = arguments.plan.run.loader(&Gate::default());
    let inputs = plan.search(&arguments.plan.shot.given, &loader)?;
    // Making the tasks finds mistakes in the plan here, rather than on the workers.
    arguments.plan.selected_tasks(plan, inputs.clone(), &loader)?;
    let folder = &arguments.bundle;
    let program = &arguments.program.as_deref().unwrap_or(Path::new("polykiln")).to_string_lossy();
    let shard_count = arguments.shards as usize;
    let files = Bundle { plan, folder, shard_count, program, kind, shard_options, merge_options }.files()?;
    if arguments.dry_run {
        let [template, ..] = files;
        console::write(template.text.as_bytes())?;
        return Ok(Outcome::Success);
    }
    let claim = Claim::Kind(FileKind::JobBundle);
    files.iter().try_for_each(|file| gate.check(&folder.join(file.name), claim))?;
    plan.save_inputs(gate, &inputs, &folder.join(openjd::INPUTS_FILE))?;
    for file in files {
        gate.write(&folder.join(file.name), claim, file.text.as_bytes())?;
    }
    if !arguments.plan.run.quiet {
        console::note(&format!("wrote {0}; `deadline bundle submit {0}` sends it", folder.display()));
    }
    Ok(Outcome::Success)
}
