//! Writes the results as one self-contained web page.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use serde::Serialize;

use super::images::{CaseImages, Image, ImageSource};
use super::{Results, StrictFailure, printable};
use crate::check::{Case, Verdict};
use crate::farm::in_parallel;
use crate::scene::{Error, Result};

/// Beyond this the page would be slow to open, so the remaining cases have no images.
const MAX_IMAGE_BYTES: usize = 16 << 20;
/// The number of cases whose images are made at once.
const BATCH_LEN: usize = 16;
const MAX_CAUSES: usize = 8;

/// The values for the template.
#[derive(Serialize)]
struct Page {
    title: String,
    tally: String,
    version: &'static str,
    style: &'static str,
    script: &'static str,
    accept: Option<String>,
    groups: Vec<GroupLink>,
    cards: Vec<Card>,
    passed: Vec<String>,
}

#[derive(Serialize)]
struct GroupLink {
    change: String,
    count: usize,
}

/// The section of the page for one failure.
#[derive(Default, Serialize)]
struct Card {
    name: String,
    label: &'static str,
    input: Option<String>,
    detail: String,
    changes: Vec<String>,
    reasons: Vec<String>,
    /// Every rule under the changed pixels, for the filter box to find.
    rules: String,
    warnings: Vec<String>,
    accept: Option<String>,
    figures: Vec<Figure>,
    focus: Option<[i32; 2]>,
    /// Whether the images were left out.
    over_budget: bool,
}

#[derive(Serialize)]
struct Figure {
    role: &'static str,
    width: usize,
    height: usize,
    /// The PNG file, in Base64.
    png: String,
}

impl Card {
    fn of_case(case: &Case, results: &Results<'_>, images: Option<CaseImages>) -> Self {
        let to_figure = |Image { role, size, png }| Figure {
            role,
            width: size.width(),
            height: size.height(),
            png: STANDARD.encode(png),
        };
        let rule_ids: Vec<_> = case.causes.iter().flat_map(|causes| &causes.rules).map(|rule| &*rule.id).collect();
        Self {
            name: printable(&case.name),
            label: case.result.label(),
            input: case.input.as_deref().map(printable),
            detail: printable(&case.detail),
            changes: case.changes().iter().map(|change| printable(change)).collect(),
            reasons: case.findings(MAX_CAUSES).iter().map(|line| printable(line)).collect(),
            rules: rule_ids.join(" "),
            warnings: case.warnings.iter().map(|warning| printable(&warning.message)).collect(),
            accept: results.accept_command(Some(case)),
            focus: images.as_ref().and_then(|images| images.focus).map(Into::into),
            over_budget: images.is_none() && case.has_pictures(),
            figures: images.into_iter().flat_map(|images| images.images).map(to_figure).collect(),
        }
    }

    fn of_strict_failure(failure: &StrictFailure) -> Self {
        Self {
            name: printable(&failure.input),
            label: "strict",
            detail: failure.advice(),
            warnings: failure.describe_warnings().map(|warning| printable(&warning)).collect(),
            ..Self::default()
        }
    }
}

pub fn page(results: &Results<'_>, source: ImageSource<'_>) -> Result<Vec<u8>> {
    let mut images = images_within_budget(results, source);
    let cases = results.failures().map(|case| Card::of_case(case, results, images.remove(&*case.name)));
    let groups = results.groups().into_iter();
    let passed = results.cases.iter().filter(|case| case.result == Verdict::Pass);
    let page = Page {
        title: printable(results.title),
        tally: results.tally(),
        version: crate::check::VERSION,
        style: include_str!("page.css"),
        script: include_str!("page.js"),
        accept: results.accept_command(None).filter(|_| results.can_accept_any()),
        groups: groups.map(|group| GroupLink { change: printable(group.change), count: group.cases.len() }).collect(),
        cards: cases.chain(results.strict_failures.iter().map(Card::of_strict_failure)).collect(),
        passed: passed.map(|case| printable(&case.name)).collect(),
    };
    // The `.html` in the template's name turns escaping on.
    let rendered = minijinja::Environment::new().render_named_str("page.html", include_str!("page.html"), Serde(page));
    rendered.map(String::into_bytes).map_err(|error| Error::internal(format!("cannot make the page: {error}")))
}

/// Returns the images of as many cases as the page has room for, by the cases' names.
fn images_within_budget<'a>(results: &Results<'a>, source: ImageSource<'_>) -> BTreeMap<&'a str, CaseImages> {
    let mut cases = results.failures_by_turns();
    cases.retain(|case| case.has_pictures());
    let mut images = BTreeMap::new();
    let mut bytes = 0;
    for batch in cases.chunks(BATCH_LEN) {
        // A picture that has gone since the check is no reason to lose the page.
        for (case, made) in batch.iter().zip(in_parallel(batch, |case| source(case).unwrap_or_default())) {
            // The first case is shown, however large it is.
            if bytes > MAX_IMAGE_BYTES {
                return images;
            }
            bytes += made.bytes();
            images.insert(&*case.name, made);
        }
    }
    images
}
