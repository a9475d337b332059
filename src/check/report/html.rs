//! One page that needs nothing but itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use serde::Serialize;

use super::{Results, printable};
use crate::check::{Case, Verdict};
use crate::scene::{Error, Result};

/// Past this the page would be slow to open, so the lesser cases go without their pictures.
const PICTURE_BYTES: usize = 48 << 20;
const CAUSES: usize = 8;

#[derive(Serialize)]
struct Page {
    title: String,
    tally: String,
    version: &'static str,
    accept: Option<String>,
    cards: Vec<Card>,
    passed: Vec<String>,
}

#[derive(Serialize)]
struct Card {
    name: String,
    result: Verdict,
    words: &'static str,
    input: Option<String>,
    detail: String,
    reasons: Vec<String>,
    /// Every rule under the changed pixels, for the filter box to find.
    rules: String,
    warnings: Vec<String>,
    accept: Option<String>,
    /// In base 64.
    expected: Option<String>,
    actual: Option<String>,
    difference: Option<String>,
    over_budget: bool,
}

pub fn page(results: &Results<'_>) -> Result<Vec<u8>> {
    let mut spent = 0;
    let card = |case: &Case| {
        let pictures = [&case.exhibits.expected, &case.exhibits.actual, &case.exhibits.difference];
        spent += pictures.iter().copied().flatten().map(Vec::len).sum::<usize>();
        let over_budget = spent > PICTURE_BYTES;
        let [expected, actual, difference] =
            pictures.map(|png| png.as_ref().filter(|_| !over_budget).map(|png| STANDARD.encode(png)));
        Card {
            name: printable(&case.name),
            result: case.result,
            words: case.result.words(),
            input: case.input.as_deref().map(printable),
            detail: printable(&case.detail),
            reasons: case.reasons(CAUSES).iter().map(|line| printable(line)).collect(),
            rules: case.why.iter().flat_map(|why| &why.rules).map(|rule| &*rule.id).collect::<Vec<_>>().join(" "),
            warnings: case.warnings.iter().map(|warning| printable(&warning.message)).collect(),
            accept: results.accept_command(Some(case)),
            expected,
            actual,
            difference,
            over_budget,
        }
    };
    let page = Page {
        title: printable(results.title),
        tally: results.tally(),
        version: crate::check::VERSION,
        accept: results.accept_command(None),
        cards: results.failures().map(card).collect(),
        passed: results
            .cases
            .iter()
            .filter(|case| case.result == Verdict::Pass)
            .map(|case| printable(&case.name))
            .collect(),
    };
    // The name's ending is what turns escaping on.
    let rendered = minijinja::Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(page));
    rendered.map(String::into_bytes).map_err(|error| Error::internal(format!("cannot make the page: {error}")))
}
