//! Writes the results of a check for people and for CI services. No report treats a name from a file as markup.

pub mod github;
pub mod html;
pub mod junit;

use super::{Case, Verdict};

/// A model that fails only because of `--strict`.
pub struct StrictFailure {
    pub input: String,
    /// The message of its first warning.
    pub warning: String,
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

impl Results<'_> {
    pub fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.result != Verdict::Pass)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.result == verdict).count()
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
            // A stale golden gets no `--only`, since only an `accept` of the whole plan deletes it.
            Some(case) if case.result != Verdict::Stale => {
                words.push(format!("--only={}", globset::escape(&case.name)))
            }
            _ => words.extend(self.only.iter().map(|glob| format!("--only={glob}"))),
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
