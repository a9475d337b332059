//! Writes the results of a check for people and for CI services. No report treats a name from a file as markup.

pub mod github;
mod groups;
pub mod html;
mod images;
pub mod junit;

use std::collections::BTreeSet;

use super::{Case, Verdict};
use crate::scene::Warning;
pub use images::{CaseImages, ImageSource};

/// A model that fails only because of `--strict`.
pub struct StrictFailure {
    pub input: String,
    /// Its warnings that `--allow` does not name.
    pub warnings: Vec<Warning>,
}

impl StrictFailure {
    /// Says why the model fails, and how to let it pass.
    pub fn advice(&self) -> String {
        let kinds = BTreeSet::from_iter(self.warnings.iter().map(|warning| warning.kind.name()));
        let flags = Vec::from_iter(kinds.iter().map(|kind| format!("--allow {kind}")));
        format!("under --strict a warning fails the run: mend its cause, or give {}", flags.join(" "))
    }

    pub fn describe_warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(|warning| format!("{} [{}]", warning.message, warning.kind.name()))
    }

    /// Returns it as a failed case, for the reports that list nothing else.
    pub fn to_case(&self) -> Case {
        let warnings = Vec::from_iter(self.describe_warnings()).join("; ");
        let case =
            Case::new(&format!("strict/{}", self.input), Verdict::Error, format!("{warnings}; {}", self.advice()));
        Case { input: Some(self.input.clone()), ..case }
    }
}

/// Everything that a report shows.
#[derive(Default)]
pub struct Results<'a> {
    /// What was compared, such as `polykiln.toml`.
    pub title: &'a str,
    /// The cases, worst first.
    pub cases: &'a [Case],
    /// The words of the command that accepts them all, if there is one.
    pub accept: Option<&'a [String]>,
    /// The `--only` globs that selected the run's pictures.
    pub only: &'a [String],
    pub strict_failures: &'a [StrictFailure],
}

impl<'a> Results<'a> {
    pub fn failures(&self) -> impl Iterator<Item = &'a Case> + use<'a> {
        self.cases.iter().filter(|case| case.result != Verdict::Pass)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.result == verdict).count()
    }

    /// Returns whether a picture failed in a way that `accept` can settle.
    pub fn can_accept_any(&self) -> bool {
        self.failures().any(|case| case.result != Verdict::Error)
    }

    /// Returns the counts in words, such as `2 changed, 1 new, 60 pass`.
    pub fn tally(&self) -> String {
        let mut parts = Vec::new();
        for verdict in Verdict::ALL {
            let count = self.count(verdict);
            if count > 0 || verdict == Verdict::Pass {
                parts.push(format!("{count} {}", verdict.label()));
            }
        }
        if !self.strict_failures.is_empty() {
            parts.push(format!("{} with a warning under --strict", self.strict_failures.len()));
        }
        parts.join(", ")
    }

    /// Returns the shell command that accepts one case, or all of them.
    pub fn accept_command(&self, case: Option<&Case>) -> Option<String> {
        let mut words = self.accept?.to_vec();
        match case {
            Some(case) if case.result == Verdict::Error => return None,
            Some(case) => words.push(format!("--only={}", globset::escape(&case.name))),
            None => words.extend(self.only.iter().map(|glob| format!("--only={glob}"))),
        }
        let quoted: Option<Vec<_>> = words.iter().map(|word| shell_quote(word)).collect();
        Some(quoted?.join(" "))
    }
}

/// Quotes a word for a shell. In `--flag=value`, only the value is quoted.
fn shell_quote(word: &str) -> Option<String> {
    match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => Some(format!("{flag}={}", shlex::try_quote(value).ok()?)),
        _ => Some(shlex::try_quote(word).ok()?.into_owned()),
    }
}

/// Escapes control characters, so that a name can neither start a line nor break a parser.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    // CI runners obey this marker anywhere in a line of a log.
    escaped.replace("##[", "##\\[")
}
