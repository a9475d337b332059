//! Writes the results as one self-contained web page.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use serde::Serialize;

use super::{Results, printable};
use crate::check::{Case, Verdict};
use crate::scene::{Error, Result};

/// Beyond this the page would be slow to open, so the remaining cases have no images.
const MAX_IMAGE_BYTES: usize = 48 << 20;
const MAX_CAUSES: usize = 8;

/// The values for the template.
#[derive(Serialize)]
struct Page {
    title: String,
    tally: String,
    version: &'static str,
    accept: Option<String>,
    cards: Vec<Card>,
    passed: Vec<String>,
}

/// The section of the page for one failed case.
#[derive(Serialize)]
struct Card {
    name: String,
    result: Verdict,
    label: &'static str,
    input: Option<String>,
    detail: String,
    reasons: Vec<String>,
    /// Every rule under the changed pixels, for the filter box to find.
    rules: String,
    warnings: Vec<String>,
    accept: Option<String>,
    /// The three images are PNG files in Base64.
    expected: Option<String>,
    actual: Option<String>,
    difference: Option<String>,
    /// Whether the images were left out.
    over_budget: bool,
}

impl Card {
    fn new(case: &Case, results: &Results<'_>, over_budget: bool) -> Self {
        let embed =
            |png: &Option<Vec<u8>>| if over_budget { None } else { png.as_ref().map(|png| STANDARD.encode(png)) };
        let rule_ids: Vec<_> = case.causes.iter().flat_map(|causes| &causes.rules).map(|rule| &*rule.id).collect();
        Self {
            name: printable(&case.name),
            result: case.result,
            label: case.result.label(),
            input: case.input.as_deref().map(printable),
            detail: printable(&case.detail),
            reasons: case.reasons(MAX_CAUSES).iter().map(|line| printable(line)).collect(),
            rules: rule_ids.join(" "),
            warnings: case.warnings.iter().map(|warning| printable(&warning.message)).collect(),
            accept: results.accept_command(Some(case)),
            expected: embed(&case.images.expected),
            actual: embed(&case.images.actual),
            difference: embed(&case.images.difference),
            over_budget,
        }
    }
}

pub fn page(results: &Results<'_>) -> Result<Vec<u8>> {
    let mut cards = Vec::new();
    let mut image_bytes = 0;
    for case in results.failures() {
        let images = [&case.images.expected, &case.images.actual, &case.images.difference];
        image_bytes += images.into_iter().flatten().map(Vec::len).sum::<usize>();
        cards.push(Card::new(case, results, image_bytes > MAX_IMAGE_BYTES));
    }
    let page = Page {
        title: printable(results.title),
        tally: results.tally(),
        version: crate::check::VERSION,
        accept: results.accept_command(None),
        cards,
        passed: results
            .cases
            .iter()
            .filter(|case| case.result == Verdict::Pass)
            .map(|case| printable(&case.name))
            .collect(),
    };
    // The `.html` in the template's name turns escaping on.
    let rendered = minijinja::Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(page));
    rendered.map(String::into_bytes).map_err(|error| Error::internal(format!("cannot make the page: {error}")))
}
