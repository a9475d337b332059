//! Runs many jobs, and reports their progress, warnings and errors.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use super::progress::Progress;
use super::run_args::RunArgs;
use super::{Outcome, console};
use crate::api::{Loader, Session};
use crate::farm::gate::{FileKind, Gate, sweep_temporaries};
use crate::farm::{self, JobReport, Report, Status, Workload};
use crate::scene::words::counted;
use crate::scene::{Result, Warning};

/// One run of a command over many models.
pub struct Batch<'a> {
    pub args: &'a RunArgs,
    pub gate: Gate,
    /// The loader that all the jobs share.
    pub loader: Loader,
    start: Instant,
    /// The warnings about a whole game that have been printed. They are not repeated for each of its models.
    printed_warnings: Mutex<BTreeSet<String>>,
}

impl<'a> Batch<'a> {
    /// Starts the clock and the threads. Do this before any work, since searching folders uses the threads too.
    pub fn start(args: &'a RunArgs) -> Result<Self> {
        let start = Instant::now();
        let gate = args.overwrite.gate();
        console::check_report(&gate, args.report.as_deref(), FileKind::Report)?;
        args.start_threads()?;
        Ok(Self { args, loader: args.loader(&gate), gate, start, printed_warnings: Mutex::default() })
    }

    /// Runs `work` on each job, showing progress and printing problems as they happen.
    pub fn run<J: Workload>(&self, jobs: &[J], work: impl Fn(&J, &Session) -> JobReport + Sync) -> Vec<JobReport> {
        self.run_with_results(jobs, |job, session| (work(job, session), ())).0
    }

    /// Does the same as [`Batch::run`] for work that returns a result beside its report.
    pub fn run_with_results<J: Workload, R: Send>(
        &self,
        jobs: &[J],
        work: impl Fn(&J, &Session) -> (JobReport, R) + Sync,
    ) -> (Vec<JobReport>, Vec<R>) {
        let progress = Progress::new(jobs.len(), self.args.quiet);
        let start = SystemTime::now();
        let finish = |report: &JobReport| {
            progress.note(&self.problems(report));
            progress.advance(1);
        };
        let spare_threads = if jobs.len() == 1 { self.args.spare_threads() } else { 0 };
        let mut results = farm::largest_first(jobs, |job| {
            let (report, result) = work(job, &Session::new(&self.loader).with_spare_threads(spare_threads));
            if !report.is_out_of_memory {
                finish(&report);
            }
            (report, result)
        });
        // A job that found no room beside the others gets all the memory to itself.
        for (job, outcome) in jobs.iter().zip(&mut results).filter(|(_, (report, _))| report.is_out_of_memory) {
            self.loader.store().cache().evict_idle();
            *outcome = farm::alone(|| work(job, &Session::new(&self.loader)));
            finish(&outcome.0);
        }
        sweep_temporaries(results.iter().flat_map(|(report, _)| &report.outputs).map(PathBuf::from), start);
        results.into_iter().unzip()
    }

    /// Prints the warnings and errors of jobs that ran earlier.
    pub fn print_problems(&self, jobs: &[JobReport]) {
        for line in jobs.iter().flat_map(|job| self.problems(job)) {
            console::note(&line);
        }
    }

    /// Writes the file of `--report`, if one was asked for.
    pub fn write_report(&self, report: &Report) -> Result<()> {
        let Some(path) = &self.args.report else { return Ok(()) };
        console::write_report(&self.gate, path, FileKind::Report, &console::json(report)?)
    }

    /// Writes the file of `--report`, and prints what was written to `out`.
    pub fn finish(&self, report: &Report, out: &Path) -> Result<Outcome> {
        self.write_report(report)?;
        let summary = match &report.jobs[..] {
            [job] => describe_outputs(job),
            _ => Some(self.summary(report, out)),
        };
        if let Some(summary) = summary
            && !self.args.quiet
        {
            console::note(&summary);
        }
        Ok(self.args.outcome(&report.jobs))
    }

    /// Returns the lines to print for a job's warnings and error.
    fn problems(&self, job: &JobReport) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.args.quiet || self.args.strict {
            let prefix = if job.combined.is_empty() { format!("{}: ", job.input) } else { String::new() };
            for warning in self.args.reported_warnings(job) {
                if !warning.kind.concerns_shared_files() || self.is_first_occurrence(&warning.message) {
                    lines.push(format!(
                        "warning: {prefix}{} [{}]",
                        self.without_known_advice(warning),
                        warning.kind.name()
                    ));
                }
            }
        }
        if let Some(error) = &job.error {
            lines.push(format!("error: {error}"));
        }
        lines
    }

    /// Returns a warning's message. A list of missing files comes without its advice if that has been given before.
    fn without_known_advice<'w>(&self, warning: &'w Warning) -> &'w str {
        let Some((list, advice)) = warning.split_advice() else { return &warning.message };
        // The advice starts with the folders that were searched, which differ from model to model.
        let remedy = advice.rsplit("; ").next().unwrap_or(advice);
        if self.is_first_occurrence(remedy) { &warning.message } else { list }
    }

    fn is_first_occurrence(&self, message: &str) -> bool {
        self.printed_warnings.lock().is_ok_and(|mut printed| printed.insert(message.to_owned()))
    }

    fn summary(&self, report: &Report, out: &Path) -> String {
        let has_warnings = |job: &&JobReport| {
            matches!(job.status, Status::Ok | Status::Cached) && self.args.reported_warnings(job).next().is_some()
        };
        let written = report.jobs.iter().filter(|job| job.status == Status::Ok);
        let pictures_of = |job: &JobReport| job.variants.iter().filter_map(|variant| variant.output).count().max(1);
        let pictures = counted(written.map(pictures_of).sum(), "picture");
        let mut summary =
            format!("wrote {pictures} to {} in {:.2} s", out.display(), self.start.elapsed().as_secs_f64());
        let mut add_count = |count: usize, label: &str| {
            if count > 0 {
                summary += &format!("; {count} {label}");
            }
        };
        add_count(report.count(Status::Cached), "up to date");
        add_count(report.jobs.iter().filter(has_warnings).count(), "with warnings");
        // A model that a job leaves out on purpose, as `animated-only` does, has no warning.
        let is_empty = |job: &&JobReport| job.status == Status::Empty && !job.warnings.is_empty();
        add_count(report.jobs.iter().filter(is_empty).count(), "empty");
        add_count(report.count(Status::Error), "failed");
        summary
    }
}

/// Says what a single job wrote, unless it wrote no file.
fn describe_outputs(job: &JobReport) -> Option<String> {
    const MAX_LISTED: usize = 4;
    let first = job.outputs.first()?;
    match job.outputs.len() {
        _ if job.status == Status::Cached => Some(format!("{first} is up to date")),
        1 if first == "-" => None,
        1 => {
            let origin = job.stats.origin.map(|[x, y]| format!(", with the origin at {x},{y}")).unwrap_or_default();
            Some(format!("wrote {first}{origin}"))
        }
        2..=MAX_LISTED => Some(format!("wrote {}", job.outputs.join(", "))),
        count => Some(format!("wrote {first} and {} more files", count - 1)),
    }
}
