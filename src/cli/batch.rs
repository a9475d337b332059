//! What every command that renders many models shares: run options, progress and the verdict.

use std::collections::BTreeSet;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use crate::api::{Loader, Session};
use crate::farm::write::sweep_temporaries;
use crate::farm::{self, Job, JobReport, Report, Status};
use crate::scene::words::counted;
use crate::scene::{Error, Result, Warning, WarningKind};
use crate::shot::parse;

use super::progress::Progress;
use super::{Outcome, console};

#[derive(clap::Args)]
#[command(next_help_heading = "Run options")]
pub struct RunArgs {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// For the textures and archives that jobs share, such as 2G [default: 512M]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<usize>,
    /// Fail a model that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    strict: bool,
    /// Neither show nor fail on this kind of warning, such as missing-texture
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<WarningKind>,
    /// Print only what makes the run fail
    #[arg(short, long)]
    pub quiet: bool,
    /// Write what became of each model as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// What a whole game lacks is not repeated for each of its models.
    #[arg(skip)]
    told: Mutex<BTreeSet<String>>,
}

fn bytes(text: &str) -> Result<usize> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["K", "M", "G", "T"].iter().position(|&known| known == unit.trim_end_matches(['B', 'I']));
    let power = power.ok_or_else(|| Error::invalid_option("expected a size with its unit, such as 512M or 2G"))?;
    Ok((parse::number_in(number, 0.0..=1e6)? * (1u64 << (10 * power + 10)) as f64) as usize)
}

fn seconds(text: &str) -> Result<Duration> {
    parse::number_in(text, 1e-6..=1e9).map(Duration::from_secs_f64)
}

impl RunArgs {
    /// Comes before any work, since searching folders uses the threads too.
    pub fn start_threads(&self) -> Result<()> {
        self.jobs.map_or(Ok(()), |jobs| farm::use_threads(jobs.get().into()))
    }

    fn heeded<'a>(&self, job: &'a JobReport) -> impl Iterator<Item = &'a Warning> {
        job.warnings.iter().filter(|warning| !self.allow.contains(&warning.kind))
    }

    /// The first warning that makes a job fail under `--strict`.
    pub fn objection<'a>(&self, job: &'a JobReport) -> Option<&'a Warning> {
        self.heeded(job).next().filter(|_| self.strict)
    }

    /// Returns the loader that all the jobs of a run share.
    pub fn loader(&self) -> Loader {
        let mut loader = Loader::new();
        if let Some(bytes) = self.memory {
            loader = loader.cache_bytes(bytes);
        }
        if let Some(timeout) = self.timeout {
            loader = loader.timeout(timeout);
        }
        loader
    }

    /// What is to be said of a job's trouble.
    pub fn complaints(&self, job: &JobReport) -> Vec<String> {
        let is_news = |message: &str| self.told.lock().is_ok_and(|mut told| told.insert(message.to_owned()));
        let warnings = self.heeded(job).filter(|_| !self.quiet || self.strict);
        let warnings = warnings.filter(|warning| !warning.kind.concerns_shared_files() || is_news(&warning.message));
        let model = if job.combined.is_empty() { format!("{}: ", job.input) } else { String::new() };
        let lines = warnings.map(|warning| format!("warning: {model}{} [{}]", warning.message, warning.kind.name()));
        lines.chain(job.error.iter().map(|error| format!("error: {error}"))).collect()
    }

    /// Runs `work` on each job, showing progress and telling of trouble as it happens.
    pub fn each<J: AsRef<Job> + Sync, R: Send>(
        &self,
        jobs: &[J],
        loader: &Loader,
        work: impl Fn(&J, &Session) -> (JobReport, R) + Sync,
    ) -> Vec<(JobReport, R)> {
        let progress = Progress::new(jobs.len(), self.quiet);
        let start = SystemTime::now();
        let results = farm::largest_first(jobs, |job| {
            let (report, result) = work(job, &Session::new(loader));
            progress.note(&self.complaints(&report));
            progress.advance(1);
            (report, result)
        });
        sweep_temporaries(results.iter().flat_map(|(report, _)| &report.outputs).map(PathBuf::from), start);
        results
    }

    /// The same, for work that gives nothing but a report.
    pub fn reports<J: AsRef<Job> + Sync>(
        &self,
        jobs: &[J],
        loader: &Loader,
        work: impl Fn(&J, &Session) -> JobReport + Sync,
    ) -> Vec<JobReport> {
        self.each(jobs, loader, |job, session| (work(job, session), ()))
            .into_iter()
            .map(|(report, ())| report)
            .collect()
    }

    pub fn outcome<'a>(&self, jobs: impl IntoIterator<Item = &'a JobReport>) -> Outcome {
        let outcome = |job: &JobReport| match job.status {
            Status::Error => Outcome::Failed,
            _ if self.objection(job).is_some() => Outcome::Negative,
            _ => Outcome::Done,
        };
        jobs.into_iter().map(outcome).max().unwrap_or(Outcome::Done)
    }

    /// Writes the report, and sums up. `place` is where the outputs went.
    pub fn conclude(&self, report: &Report, place: &str, start: Instant) -> Result<Outcome> {
        if let Some(path) = &self.report {
            console::write_report(path, &console::json(report)?)?;
        }
        if !self.quiet {
            match &report.jobs[..] {
                [only] if only.status == Status::Cached => console::note(&format!("{} is up to date", only.outputs[0])),
                [only] if only.outputs.len() > 4 => {
                    console::note(&format!("wrote {} and {} more files", only.outputs[0], only.outputs.len() - 1))
                }
                [only] if only.outputs.len() > 1 => console::note(&format!("wrote {}", only.outputs.join(", "))),
                [only] => {
                    let origin =
                        only.stats.origin.map(|[x, y]| format!(", with the origin at {x},{y}")).unwrap_or_default();
                    let written = only.outputs.iter().filter(|path| *path != "-");
                    written.for_each(|path| console::note(&format!("wrote {path}{origin}")));
                }
                _ => console::note(&self.summary(report, place, start.elapsed().as_secs_f64())),
            }
        }
        Ok(self.outcome(&report.jobs))
    }

    fn summary(&self, report: &Report, place: &str, seconds: f64) -> String {
        let warned = report
            .jobs
            .iter()
            .filter(|job| matches!(job.status, Status::Ok | Status::Cached) && self.heeded(job).next().is_some())
            .count();
        let others = [
            (report.count(Status::Cached), "up to date"),
            (warned, "with warnings"),
            (report.count(Status::Empty), "empty"),
            (report.count(Status::Error), "failed"),
        ];
        let others: String =
            others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {count} {what}")).collect();
        format!("wrote {} to {place} in {seconds:.2} s{others}", counted(report.count(Status::Ok), "picture"))
    }
}
