//! Writes a step summary and annotations for GitHub Actions.

use super::{Results, StrictFailure, printable};
use crate::check::Case;

/// GitHub drops a whole summary that is over 1 MiB, and other commands may add to the same one.
const MAX_SUMMARY_BYTES: usize = 60_000;
/// GitHub shows at most this many annotations for one step.
const MAX_ANNOTATIONS: usize = 10;
const MAX_GROUPS: usize = 10;
const MAX_CAUSES: usize = 3;

/// Replaces all punctuation that could be markup with character references.
fn escape_markdown(text: &str) -> String {
    let safe = |c: char| !c.is_ascii_punctuation() || ",.;%/-".contains(c);
    printable(text).chars().map(|c| if safe(c) { c.to_string() } else { format!("&#{};", u32::from(c)) }).collect()
}

/// Returns the Markdown for `GITHUB_STEP_SUMMARY`.
pub fn summary(results: &Results<'_>) -> String {
    let mut text = format!("### polykiln: {}\n\n{}\n\n", escape_markdown(results.title), results.tally());
    for group in results.groups().iter().take(MAX_GROUPS) {
        text += &format!("- {}\n", escape_markdown(&group.describe()));
    }
    let strict_cases = strict_cases(results);
    let total = results.failures().count() + strict_cases.len();
    let mut shown = 0;
    if total > 0 {
        text += "\n| Picture | Result | Why |\n|---|---|---|\n";
    }
    for case in results.failures_by_turns().into_iter().chain(&strict_cases) {
        let reasons: Vec<_> = detail_lines(case).map(|line| escape_markdown(&line)).collect();
        let row = format!("| {} | {} | {} |\n", escape_markdown(&case.name), case.result.label(), reasons.join("<br>"));
        if text.len() + row.len() > MAX_SUMMARY_BYTES {
            break;
        }
        text += &row;
        shown += 1;
    }
    if shown < total {
        text += &format!("\n{} more are not shown.\n", total - shown);
    }
    if results.can_accept_any() {
        text += "\nThe pictures are in the page that `--html` writes: upload it as an artifact.\n";
        if let Some(command) = results.accept_command(None) {
            text += &format!("\nTo accept them: <code>{}</code>\n", escape_markdown(&command));
        }
    }
    text + "\n"
}

/// Returns workflow commands for standard output. `repository_path` makes a model's path relative to the repository.
pub fn annotations(results: &Results<'_>, repository_path: impl Fn(&str) -> String) -> Vec<String> {
    let annotate = |case: &Case| {
        let file = match &case.input {
            Some(input) => format!("file={},", escape_property(&repository_path(input))),
            None => String::new(),
        };
        let title = escape_property(&format!("{}: {}", case.name, case.result.label()));
        let lines: Vec<_> = detail_lines(case).map(|line| escape_data(&line)).collect();
        format!("::error {file}title={title}::{}", lines.join("%0A"))
    };
    let strict_cases = strict_cases(results);
    results.failures_by_turns().into_iter().chain(&strict_cases).take(MAX_ANNOTATIONS).map(annotate).collect()
}

fn strict_cases(results: &Results<'_>) -> Vec<Case> {
    results.strict_failures.iter().map(StrictFailure::to_case).collect()
}

fn detail_lines(case: &Case) -> impl Iterator<Item = String> {
    std::iter::once(case.detail.clone()).chain(case.reasons(MAX_CAUSES))
}

fn escape_data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
