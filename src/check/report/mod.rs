//! The results of a check, for people and for CI services. Names from files stay text in all of them.

pub mod github;
pub mod html;
pub mod junit;

use super::{Case, Verdict};

#[derive(Default)]
pub struct Results<'a> {
    /// What was compared, such as `polykiln.toml`.
    pub title: &'a str,
    /// Worst first.
    pub cases: &'a [Case],
    /// The words of the command that accepts them all, if there is one.
    pub accept: Option<&'a [String]>,
    /// The globs that the run was narrowed to.
    pub only: &'a [String],
    /// Each model that fails under `--strict`, and its first warning.
    pub objections: &'a [(String, String)],
}

impl Results<'_> {
    pub fn failures(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| case.result != Verdict::Pass)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.result == verdict).count()
    }

    /// Such as `2 changed, 1 new, 60 pass`.
    pub fn tally(&self) -> String {
        let counts = Verdict::ALL.into_iter().map(|verdict| (self.count(verdict), verdict));
        let shown = counts.filter(|&(count, verdict)| count > 0 || verdict == Verdict::Pass);
        let strict =
            (!self.objections.is_empty()).then(|| format!("{} with a warning under --strict", self.objections.len()));
        shown
            .map(|(count, verdict)| format!("{count} {}", verdict.words()))
            .chain(strict)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// For a shell: the command that accepts one case, or all. Only a whole run prunes.
    pub fn accept_command(&self, case: Option<&Case>) -> Option<String> {
        let mut words = self.accept?.to_vec();
        match case {
            Some(case) if case.result == Verdict::Error => return None,
            Some(case) if case.result != Verdict::Stale => {
                words.push(format!("--only={}", globset::escape(&case.name)))
            }
            _ => words.extend(self.only.iter().map(|glob| format!("--only={glob}"))),
        }
        let quoted = words.iter().map(|word| match word.split_once('=').filter(|(flag, _)| flag.starts_with("--")) {
            Some((flag, value)) => shlex::try_quote(value).map(|value| format!("{flag}={value}")),
            None => shlex::try_quote(word).map(String::from),
        });
        quoted.collect::<Result<Vec<_>, _>>().ok().map(|words| words.join(" "))
    }
}

/// Control characters spelt out, so that a name can neither start a line nor break a parser.
pub fn printable(text: &str) -> String {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let spelt: String =
        text.chars().map(|c| if hidden(c) { c.escape_default().collect() } else { c.to_string() }).collect();
    // CI runners obey this marker anywhere in a line of a log.
    spelt.replace("##[", "##\\[")
}
