//! Publishes the results of `check` and `diff`: on the terminal, in files, and to GitHub.

use std::path::{Path, PathBuf};

use crate::check::report::{ImageSource, Results, github, html, junit};
use crate::check::{Case, Verdict};
use crate::farm::Report;
use crate::farm::gate::{FileKind, Gate};
use crate::farm::paths::{resolved, with_forward_slashes};
use crate::scene::Result;

use super::{Outcome, console};

const SHOWN_CASES: usize = 10;
const SHOWN_GROUPS: usize = 10;
const SHOWN_CAUSES: usize = 3;

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Also write a web page that shows the results, and works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also write the results as JUnit XML, for CI services
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

/// The other arguments that decide what is printed, and where.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub quiet: bool,
    /// The path of `--report`.
    pub json_report: Option<&'a Path>,
}

impl ResultArgs {
    /// Fails early if a file that was asked for could not be written.
    pub fn check_paths(&self, gate: &Gate) -> Result<()> {
        console::check_report(gate, self.html.as_deref(), FileKind::Page)?;
        console::check_report(gate, self.junit.as_deref(), FileKind::JUnit)
    }

    /// Prints a summary and writes the reports that were asked for. The worst verdict decides the outcome.
    pub fn publish(
        &self,
        gate: &Gate,
        results: &Results<'_>,
        images: ImageSource<'_>,
        audience: Audience<'_>,
    ) -> Result<Outcome> {
        let outcome = match results.cases.first().map(|worst| worst.result) {
            Some(Verdict::Error) => Outcome::Error,
            Some(Verdict::Pass) | None => Outcome::Success,
            Some(_) => Outcome::CheckFailed,
        };
        let reports = [audience.json_report, self.html.as_deref(), self.junit.as_deref()];
        if !audience.quiet || outcome != Outcome::Success || !results.strict_failures.is_empty() {
            console::write_lines_beside(&reports, &self.summary(results))?;
        }
        if let Some(path) = &self.html {
            console::write_report(gate, path, FileKind::Page, &html::page(results, images)?)?;
        }
        if let Some(path) = &self.junit {
            console::write_report(gate, path, FileKind::JUnit, &junit::xml(results)?)?;
        }
        publish_to_github(gate, results, &reports)?;
        Ok(outcome)
    }

    fn summary(&self, results: &Results<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        for case in results.failures_by_turns().into_iter().take(SHOWN_CASES) {
            // An error that starts with the model's path was already printed while the model was rendered.
            if case.result == Verdict::Error && case.input.as_ref().is_some_and(|input| case.detail.starts_with(input))
            {
                continue;
            }
            lines.push(format!("{}: {}: {}", case.result.label(), case.name, case.detail));
            lines.extend(case.reasons(SHOWN_CAUSES).iter().map(|reason| format!("    {reason}")));
        }
        let failures = results.failures().count();
        if failures > SHOWN_CASES {
            lines.push(format!("... and {} more", failures - SHOWN_CASES));
        }
        lines.extend(results.groups().iter().take(SHOWN_GROUPS).map(|group| group.describe()));
        for failure in results.strict_failures.iter().take(SHOWN_CASES) {
            lines.push(format!("strict: {}: {}", failure.input, failure.advice()));
        }
        lines.push(results.tally());
        if results.can_accept_any() {
            lines.push(self.html.as_ref().map_or_else(
                || "To see them, add --html report.html".to_owned(),
                |page| format!("To see them, open {}", page.display()),
            ));
            if let Some(command) = results.accept_command(None) {
                lines.push(format!("To accept them: {command}"));
            }
        }
        lines
    }
}

/// Writes annotations and a step summary, when running in GitHub Actions.
fn publish_to_github(gate: &Gate, results: &Results<'_>, reports: &[Option<&Path>]) -> Result<()> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if variable("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        let workspace = resolved(Path::new(&variable("GITHUB_WORKSPACE").unwrap_or_default()));
        let repository_path = |input: &str| {
            resolved(Path::new(input)).strip_prefix(&workspace).map_or_else(|_| input.to_owned(), with_forward_slashes)
        };
        console::write_lines_beside(reports, &github::annotations(results, repository_path))?;
    }
    let Some(path) = variable("GITHUB_STEP_SUMMARY").map(PathBuf::from) else { return Ok(()) };
    gate.append(&path, github::summary(results).as_bytes())
}

/// Writes the file of `--report`, if one was asked for, with each picture's result added.
pub fn write_json(gate: &Gate, path: Option<&Path>, report: &Report, pictures: &[Case]) -> Result<()> {
    #[derive(serde::Serialize)]
    struct WithPictures<'a> {
        #[serde(flatten)]
        report: &'a Report,
        pictures: &'a [Case],
    }
    let Some(path) = path else { return Ok(()) };
    console::write_report(gate, path, FileKind::Report, &console::json(&WithPictures { report, pictures })?)
}
