//! `polykiln submit`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::farm::engines::openjd::{self, Bundle};
use crate::farm::engines::slurm::{Submission, quoted};
use crate::farm::plan::Plan;
use crate::farm::shard::{self, Shard, ShardReport};
use crate::farm::write::write_file;
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::plan::PlanArgs;
use super::progress::Progress;
use super::results::ResultArgs;
use super::run::CacheArgs;
use super::{Outcome, console};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// Queue a job array and its merge
    Slurm,
    /// Write an Open Job Description bundle
    Openjd,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What runs the shards
    #[arg(long)]
    engine: Engine,
    /// How many parts to split the plan into
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=shard::MOST_SHARDS as i64))]
    shards: u32,
    /// Have the shards `check`, and not `run`
    #[arg(long, conflicts_with_all = ["no_cache", "cache_dir", "prune"])]
    check: bool,
    /// polykiln as the workers know it [default: this program, or for openjd the one on their PATH]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// For openjd, the folder to write
    #[arg(long, value_name = "DIR", default_value = "polykiln-bundle")]
    bundle: PathBuf,
    /// Only show what would be submitted
    #[arg(long)]
    dry_run: bool,
    /// For slurm, return once the jobs are queued
    #[arg(long)]
    no_wait: bool,
    /// For slurm, keep the last list of inputs, and run only the shards that did not finish
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    results: ResultArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    cache: CacheArgs,
    /// Options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    sbatch: Vec<OsString>,
}

/// The command line as it was typed, and the definition of every command.
pub struct Typed<'a> {
    pub matches: &'a ArgMatches,
    pub commands: &'a Command,
}

const ONLY_FOR_MERGE: [&str; 3] = ["report", "html", "junit"];

impl Typed<'_> {
    /// Those of the options that another command takes too, but for some.
    fn options_for(&self, command: &str, but: &[&str]) -> Vec<OsString> {
        let mut words = Vec::new();
        for argument in self.commands.find_subcommand(command).into_iter().flat_map(Command::get_arguments) {
            let id = argument.get_id().as_str();
            let is_wanted = |name: &&str| !but.contains(name) && !["out", "dry-run"].contains(name);
            let was_typed = self.matches.ids().any(|own| own == id)
                && self.matches.value_source(id) == Some(ValueSource::CommandLine);
            let Some(name) = argument.get_long().filter(is_wanted).filter(|_| was_typed) else { continue };
            for value in self.matches.get_raw(id).into_iter().flatten() {
                let mut word = OsString::from(format!("--{name}"));
                if argument.get_action().takes_values() {
                    word.extend(["=".as_ref(), value]);
                }
                words.push(word);
            }
        }
        words
    }
}

impl Arguments {
    fn command(&self) -> &'static str {
        if self.check { "check" } else { "run" }
    }
}

pub fn run(arguments: &Arguments, typed: &Typed<'_>) -> Result<Outcome> {
    let plan = arguments.plan.place.load()?;
    if arguments.results.junit.is_some() && !arguments.check {
        return Err(Error::invalid_option("--junit needs --check"));
    }
    if arguments.engine == Engine::Slurm {
        to_slurm(arguments, typed, &plan)
    } else {
        to_openjd(arguments, typed, &plan)
    }
}

fn to_slurm(arguments: &Arguments, typed: &Typed<'_>, plan: &Plan) -> Result<Outcome> {
    let list = plan.out.join(shard::FOLDER).join("inputs.json");
    let shards = arguments.shards as usize;
    let quiet = arguments.plan.run.quiet;
    let inputs = if arguments.resume {
        plan.thaw(&list).map_err(|error| error.context("cannot resume"))?
    } else {
        plan.search()?
    };
    let work = arguments.plan.work(plan, &arguments.plan.tasks(plan, inputs.clone())?, arguments.check);
    let program = arguments.program.clone().map_or_else(std::env::current_exe, Ok);
    let program = program.map_err(|error| Error::io("find", Path::new("this program"), error))?;
    let joined = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
    let command = |name: &str, options: Vec<OsString>| {
        let start = [program.clone().into(), name.into(), joined("--out=", &plan.out)];
        Vec::from_iter(start.into_iter().chain(options).chain(["--".into(), plan.file.clone().into()]))
    };
    let own = [typed.options_for(arguments.command(), &ONLY_FOR_MERGE), vec![joined("--inputs=", &list)]].concat();
    let submission = Submission {
        out: plan.out.clone(),
        shards,
        wanted: (1..=shards)
            .filter(|&number| {
                !(arguments.resume && ShardReport::is_done(Shard { number, of: shards }, &work, &plan.out))
            })
            .collect(),
        shard_command: command(arguments.command(), own),
        merge_command: command("merge", typed.options_for("merge", &[])),
        options: arguments.sbatch.clone(),
    };
    if arguments.dry_run {
        let array = submission.array_command();
        let merge = submission.merge_command(array.as_ref().map(|_| "ARRAY_ID"));
        let scripts =
            submission.scripts()?.map(|(file, text)| [b"# ", &quoted(&[file])[..], b"\n", &text, b"\n"].concat());
        let commands = array.into_iter().chain([merge]).map(|words| [quoted(&words), b"\n".into()].concat());
        return console::write(&Vec::from_iter(scripts.into_iter().chain(commands)).concat()).map(|()| Outcome::Done);
    }
    plan.freeze(&inputs, &list)?;
    let queued = submission.submit()?;
    if !quiet {
        let count = counted(submission.wanted.len(), "shard");
        let ids = queued.ids.join(" and ");
        console::note(&format!(
            "queued {count} and the merge as {ids}; their logs go to {}",
            submission.folder().display()
        ));
    }
    if arguments.no_wait {
        return Ok(Outcome::Done);
    }
    let code = {
        let progress = Progress::new(shards, quiet);
        submission.wait(&queued, |finished| progress.advance_to(finished))?
    };
    String::from_utf8_lossy(&std::fs::read(submission.merge_log()).unwrap_or_default()).lines().for_each(console::note);
    Ok([Outcome::Done, Outcome::Negative].get(usize::from(code)).copied().unwrap_or(Outcome::Failed))
}

fn to_openjd(arguments: &Arguments, typed: &Typed<'_>, plan: &Plan) -> Result<Outcome> {
    const PATHS: [&str; 8] = ["report", "html", "junit", "root", "assets", "cache-dir", "no-cache", "prune"];
    let options = |command: &str, but: &[&str]| {
        Vec::from_iter(typed.options_for(command, but).iter().map(|word| word.to_string_lossy().into_owned()))
    };
    let shard_options = options(arguments.command(), &PATHS);
    let merge_options = options("merge", &PATHS);
    if shard_options != options(arguments.command(), &[]) || merge_options != options("merge", &[]) {
        return Err(Error::invalid_option(
            "a bundle knows only the plan's folder and the output folder: put `root` and `assets` in the plan. It has no cache, and always writes report.json and index.html",
        ));
    }
    if arguments.resume || arguments.no_wait || !arguments.sbatch.is_empty() {
        return Err(Error::invalid_option("--resume, --no-wait and options after -- are for --engine slurm"));
    }
    let inputs = plan.search()?;
    let folder = &arguments.bundle;
    arguments.plan.tasks(plan, inputs.clone())?;
    let program = &arguments.program.as_deref().unwrap_or(Path::new("polykiln")).to_string_lossy();
    let bundle = Bundle {
        plan,
        folder,
        shards: arguments.shards as usize,
        program,
        is_check: arguments.check,
        shard_options,
        merge_options,
    };
    let files = bundle.files()?;
    if arguments.dry_run {
        return console::write(files[0].1.as_bytes()).map(|()| Outcome::Done);
    }
    plan.freeze(&inputs, &folder.join(openjd::INPUTS_FILE))?;
    files.iter().try_for_each(|(name, text)| write_file(&folder.join(name), text.as_bytes()))?;
    if !arguments.plan.run.quiet {
        console::note(&format!("wrote {0}; `deadline bundle submit {0}` sends it", folder.display()));
    }
    Ok(Outcome::Done)
}
