//! A step summary and annotations for GitHub Actions.

use super::{Results, printable};

/// GitHub drops a whole summary that is over 1 MiB, and other commands may add to the same one.
const SUMMARY_BYTES: usize = 60_000;
/// It shows no more for one step.
const ANNOTATIONS: usize = 10;
const CAUSES: usize = 3;

/// Any punctuation may be markup, so all that could be becomes a character reference.
fn plain(text: &str) -> String {
    let safe = |c: char| !c.is_ascii_punctuation() || ",.;%/-".contains(c);
    printable(text).chars().map(|c| if safe(c) { c.to_string() } else { format!("&#{};", u32::from(c)) }).collect()
}

pub fn summary(results: &Results<'_>) -> String {
    let mut text = format!("### polykiln: {}\n\n{}\n\n", plain(results.title), results.tally());
    let total = results.failures().count();
    let mut shown = 0;
    if total > 0 {
        text += "| Picture | Result | Why |\n|---|---|---|\n";
    }
    for case in results.failures() {
        let reasons: Vec<_> =
            [case.detail.clone()].into_iter().chain(case.reasons(CAUSES)).map(|line| plain(&line)).collect();
        let row = format!("| {} | {} | {} |\n", plain(&case.name), case.result.words(), reasons.join("<br>"));
        if text.len() + row.len() > SUMMARY_BYTES {
            break;
        }
        text += &row;
        shown += 1;
    }
    if shown < total {
        text += &format!("\n{} more are not shown.\n", total - shown);
    }
    if total > 0 {
        text += "\nThe pictures are in the page that `--html` writes: upload it as an artifact.\n";
        text.extend(
            results.accept_command(None).map(|command| format!("\nTo accept them: <code>{}</code>\n", plain(&command))),
        );
    }
    text + "\n"
}

/// Lines for standard output. `in_repository` spells a model's path from the repository's root.
pub fn annotations(results: &Results<'_>, in_repository: impl Fn(&str) -> String) -> Vec<String> {
    let message = |text: &str| printable(text).replace('%', "%25");
    let property = |text: &str| message(text).replace(':', "%3A").replace(',', "%2C");
    let annotate = |case: &crate::check::Case| {
        let file =
            case.input.as_deref().map(|input| format!("file={},", property(&in_repository(input)))).unwrap_or_default();
        let lines: Vec<_> =
            [case.detail.clone()].into_iter().chain(case.reasons(CAUSES)).map(|line| message(&line)).collect();
        format!(
            "::error {file}title={}::{}",
            property(&format!("{}: {}", case.name, case.result.words())),
            lines.join("%0A")
        )
    };
    results.failures().take(ANNOTATIONS).map(annotate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Case, Verdict};

    #[test]
    fn a_huge_run_stays_under_githubs_limits() {
        let cases: Vec<_> =
            (0..20_000).map(|i| Case::new(&format!("icons/{i:060}.png"), Verdict::New, "detail")).collect();
        let results = Results { title: "plan", cases: &cases, ..Results::default() };
        let text = summary(&results);
        let shown = text.matches("| new |").count();
        assert!(text.len() < 64 * 1024 && text.contains(&format!("{} more are not shown", 20_000 - shown)));
        assert_eq!(annotations(&results, str::to_owned).len(), 10);
    }
}
