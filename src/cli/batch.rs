//! What every command that renders many models shares: run options, progress and the verdict.

use std::collections::BTreeSet;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use polykiln::internals::common::spelling::counted;
use polykiln::internals::farm::{self, Destination, Job, JobReport, Report, Status};
use polykiln::internals::scene::{Result, Warning, WarningKind};

use super::{Outcome, console};

#[derive(clap::Args)]
#[command(next_help_heading = "Run options")]
pub struct RunArgs {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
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

    /// Runs `work` on each job behind a progress bar, telling of trouble as it happens.
    pub fn each<J: Sync, R: Send>(
        &self,
        jobs: &[J],
        work: impl Fn(&J) -> (JobReport, R) + Sync,
    ) -> Vec<(JobReport, R)> {
        let bar =
            if self.quiet || jobs.len() < 2 { ProgressBar::hidden() } else { ProgressBar::new(jobs.len() as u64) };
        if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left") {
            bar.set_style(style);
        }
        let told = Mutex::new(BTreeSet::new());
        let is_news = |message: &str| told.lock().is_ok_and(|mut told| told.insert(message.to_owned()));
        let results = farm::in_parallel(jobs, |job| {
            let (report, result) = work(job);
            let warnings = self.heeded(&report).filter(|_| !self.quiet || self.strict);
            // What a whole game lacks is not repeated for each of its models.
            let warnings =
                warnings.filter(|warning| !warning.kind.concerns_shared_files() || is_news(&warning.message));
            let mut lines: Vec<_> = warnings
                .map(|warning| format!("warning: {}: {} [{}]", report.input, warning.message, warning.kind.name()))
                .collect();
            lines.extend(report.error.iter().map(|error| format!("error: {error}")));
            if !lines.is_empty() {
                bar.suspend(|| lines.iter().for_each(|line| console::note(line)));
            }
            bar.inc(1);
            (report, result)
        });
        bar.finish_and_clear();
        results
    }

    pub fn outcome<'a>(&self, jobs: impl IntoIterator<Item = &'a JobReport>) -> Outcome {
        let outcome = |job: &JobReport| match job.status {
            Status::Error => Outcome::Failed,
            _ if self.objection(job).is_some() => Outcome::Negative,
            _ => Outcome::Done,
        };
        jobs.into_iter().map(outcome).max().unwrap_or(Outcome::Done)
    }

    /// Renders the jobs, writes the report, and sums up. `place` is where the outputs went.
    pub fn render(
        &self,
        jobs: &[impl AsRef<Job> + Sync],
        destination: Destination<'_>,
        place: &str,
    ) -> Result<(Report, Outcome)> {
        let (start, store) = (Instant::now(), Arc::default());
        let report = Report::new(
            self.each(jobs, |job| (job.as_ref().run(&store, destination), ()))
                .into_iter()
                .map(|(report, ())| report)
                .collect(),
        );
        if let Some(path) = &self.report {
            console::write_report(path, &console::json(&report)?)?;
        }
        if !self.quiet {
            match &report.jobs[..] {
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
                _ => console::note(&self.summary(&report, place, start.elapsed().as_secs_f64())),
            }
        }
        let outcome = self.outcome(&report.jobs);
        Ok((report, outcome))
    }

    fn summary(&self, report: &Report, place: &str, seconds: f64) -> String {
        let warned =
            report.jobs.iter().filter(|job| job.status == Status::Ok && self.heeded(job).next().is_some()).count();
        let others = [
            (warned, "with warnings"),
            (report.count(Status::Empty), "empty"),
            (report.count(Status::Error), "failed"),
        ];
        let others: String =
            others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {count} {what}")).collect();
        format!("wrote {} to {place} in {seconds:.2} s{others}", counted(report.count(Status::Ok), "picture"))
    }
}
