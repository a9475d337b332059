//! The options of every command that works on many models.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use super::Outcome;
use crate::api::Loader;
use crate::farm::gate::{Gate, Overwrite};
use crate::farm::{self, JobReport, Status};
use crate::scene::{Error, Result, Warning, WarningKind};
use crate::shot::parse;

#[derive(clap::Args)]
#[command(next_help_heading = "Run options")]
pub struct RunArgs {
    /// Number of threads [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Memory for keeping textures and archives that several models use, such as 2G [default: 512M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Give up on a model that takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = parse::timeout)]
    timeout: Option<Duration>,
    /// Exit with code 1 if there is any warning
    #[arg(long)]
    pub strict: bool,
    /// Neither print this kind of warning, such as missing-texture, nor count it for --strict. Repeatable
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<WarningKind>,
    /// Print no progress, summary or warnings. Errors, failed checks and warnings under --strict are still printed
    #[arg(short, long)]
    pub quiet: bool,
    /// Write each model's result to a JSON file
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub overwrite: OverwriteArgs,
}

#[derive(clap::Args)]
pub struct OverwriteArgs {
    /// Let outputs replace files that polykiln did not make. Inputs are never replaced
    #[arg(long)]
    overwrite: bool,
}

impl OverwriteArgs {
    pub fn gate(&self) -> Gate {
        Gate::new(if self.overwrite { Overwrite::On } else { Overwrite::Off })
    }
}

/// Parses a size such as `512M` into bytes. The units are powers of 1024.
fn parse_size(text: &str) -> Result<usize> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["K", "M", "G", "T"].iter().position(|&known| known == unit.trim_end_matches(['B', 'I']));
    let power = power.ok_or_else(|| Error::invalid_option("expected a size with its unit, such as 512M or 2G"))?;
    let unit_bytes = 1024u64 << (10 * power);
    Ok((parse::number_in(number, 0.0..=1e6)? * unit_bytes as f64) as usize)
}

impl RunArgs {
    pub fn start_threads(&self) -> Result<()> {
        self.jobs.map_or(Ok(()), |jobs| farm::use_threads(jobs.get().into()))
    }

    /// Returns how many more threads a job may load with, if it is the only one.
    pub fn spare_threads(&self) -> usize {
        const MAX_SPARE: usize = 3;
        self.jobs.map_or(MAX_SPARE, |jobs| MAX_SPARE.min(usize::from(jobs.get()) - 1))
    }

    /// Returns a job's warnings, without those that `--allow` names.
    pub fn reported_warnings<'a>(&self, job: &'a JobReport) -> impl Iterator<Item = &'a Warning> {
        job.warnings.iter().filter(|warning| !self.allow.contains(&warning.kind))
    }

    /// Returns the warnings that make a job fail under `--strict`.
    pub fn strict_failures<'a>(&self, job: &'a JobReport) -> impl Iterator<Item = &'a Warning> {
        self.reported_warnings(job).filter(|warning| self.strict && warning.kind.is_fault())
    }

    pub fn fails_strictly(&self, job: &JobReport) -> bool {
        self.strict_failures(job).next().is_some()
    }

    /// Returns a loader with the cache size and timeout that were given, which tells the gate what it reads.
    pub fn loader(&self, gate: &Gate) -> Loader {
        let mut loader = Loader::new().file_system(gate.file_system());
        if let Some(bytes) = self.memory {
            loader = loader.cache_bytes(bytes);
        }
        if let Some(timeout) = self.timeout {
            loader = loader.timeout(timeout);
        }
        loader
    }

    /// Returns the worst outcome of any job.
    pub fn outcome(&self, jobs: &[JobReport]) -> Outcome {
        let outcome = |job: &JobReport| match job.status {
            Status::Error => Outcome::Error,
            _ if self.fails_strictly(job) => Outcome::CheckFailed,
            _ => Outcome::Success,
        };
        jobs.iter().map(outcome).max().unwrap_or(Outcome::Success)
    }
}
