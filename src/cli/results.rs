//! Tells the results of `check` and `diff`: on the terminal, in files, and to GitHub.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::check::report::{Results, github, html, junit};
use crate::check::{Case, Verdict};
use crate::farm::Report;
use crate::farm::paths::{resolved, slashed};
use crate::scene::{Error, Result};

use super::{Outcome, console};

const SHOWN_CASES: usize = 10;
const SHOWN_CAUSES: usize = 3;

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Also write an offline page to look at the results
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl ResultArgs {
    pub fn wants_pictures(&self) -> bool {
        self.html.is_some()
    }

    pub fn publish(&self, results: &Results<'_>, quiet: bool) -> Result<Outcome> {
        let outcome = match results.cases.first().map(|worst| worst.result) {
            Some(Verdict::Error) => Outcome::Failed,
            Some(Verdict::Pass) | None => Outcome::Done,
            Some(_) => Outcome::Negative,
        };
        if !quiet || outcome != Outcome::Done || !results.objections.is_empty() {
            console::write_lines(&self.summary(results))?;
        }
        self.html.iter().try_for_each(|path| console::write_report(path, &html::page(results)?))?;
        self.junit.iter().try_for_each(|path| console::write_report(path, &junit::xml(results)?))?;
        tell_github(results).map(|()| outcome)
    }

    fn summary(&self, results: &Results<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        for case in results.failures().take(SHOWN_CASES) {
            // A model's own error has been told as it happened.
            if case.result == Verdict::Error && case.input.as_ref().is_some_and(|input| case.detail.starts_with(input))
            {
                continue;
            }
            lines.push(format!("{}: {}: {}", case.result.words(), case.name, case.detail));
            lines.extend(case.reasons(SHOWN_CAUSES).iter().map(|reason| format!("    {reason}")));
        }
        let failures = results.failures().count();
        lines.extend((failures > SHOWN_CASES).then(|| format!("... and {} more", failures - SHOWN_CASES)));
        lines.push(results.tally());
        if failures > results.count(Verdict::Error) {
            lines.push(self.html.as_ref().map_or_else(
                || "To see them, add --html report.html".to_owned(),
                |page| format!("To see them, open {}", page.display()),
            ));
            lines.extend(results.accept_command(None).map(|command| format!("To accept them: {command}")));
        }
        lines
    }
}

fn tell_github(results: &Results<'_>) -> Result<()> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if variable("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        let workspace = resolved(Path::new(&variable("GITHUB_WORKSPACE").unwrap_or_default()));
        let in_repository = |input: &str| {
            resolved(Path::new(input)).strip_prefix(&workspace).map_or_else(|_| input.to_owned(), slashed)
        };
        console::write_lines(&github::annotations(results, in_repository))?;
    }
    let Some(path) = variable("GITHUB_STEP_SUMMARY").map(PathBuf::from) else { return Ok(()) };
    let file = std::fs::File::options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(github::summary(results).as_bytes()))
        .map_err(|error| Error::io("write", &path, error))
}

/// The report of `--report`, with each picture's result added.
pub fn write_json(path: &Path, report: &Report, pictures: &[Case]) -> Result<()> {
    #[derive(serde::Serialize)]
    struct WithPictures<'a> {
        #[serde(flatten)]
        report: &'a Report,
        pictures: &'a [Case],
    }
    console::write_report(path, &console::json(&WithPictures { report, pictures })?)
}
