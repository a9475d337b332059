//! The reports of `check`.

use polykiln::internals::check::report::{Results, github};
use polykiln::internals::check::{Case, Verdict};

#[test]
fn a_huge_run_stays_under_githubs_limits() {
    let cases: Vec<_> = (0..20_000).map(|i| Case::new(&format!("icons/{i:060}.png"), Verdict::New, "detail")).collect();
    let results = Results { title: "plan", cases: &cases, ..Results::default() };
    let text = github::summary(&results);
    let shown = text.matches("| new |").count();
    assert!(text.len() < 64 * 1024 && text.contains(&format!("{} more are not shown", 20_000 - shown)));
    assert_eq!(github::annotations(&results, str::to_owned).len(), 10);
}
