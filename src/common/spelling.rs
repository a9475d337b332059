//! Matching of the names that users give, with suggestions for mistakes.

use std::collections::BTreeSet;

use crate::scene::Error;

/// Returns the error for an unknown `name`, where `what` is a noun such as "view".
///
/// It suggests the nearest known name if that is similar, or else lists the known names if there are few.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    const MAX_LISTED: usize = 16;
    let known: Vec<&str> = known.into_iter().collect();
    let given = name.to_lowercase();
    let similarity = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let without_prefix = candidate.split_once('.').map_or(&*candidate, |(_, rest)| rest);
        strsim::jaro_winkler(&given, &candidate).max(strsim::jaro_winkler(&given, without_prefix))
    };
    let nearest = known.iter().rev().map(|name| (similarity(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        Some((similarity, nearest)) if similarity >= 0.8 => format!("; did you mean `{nearest}`?"),
        Some(_) if known.len() <= MAX_LISTED => format!("; expected one of {}", known.join(", ")),
        Some((_, nearest)) => format!("; the nearest is `{nearest}`"),
        None => String::new(),
    };
    Error::invalid_option(format!("unknown {what} `{name}`{hint}"))
}

/// Returns the error for a glob that matches none of some names, with the nearest few.
pub fn no_match<'a>(what: &str, glob: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    const SHOWN: usize = 5;
    let given = glob.to_lowercase().replace(['*', '?'], "");
    let known = BTreeSet::from_iter(known).into_iter();
    let nearness = |name: String| f64::from(name.contains(&given)) + strsim::jaro_winkler(&given, &name);
    let mut ranked = Vec::from_iter(known.map(|name| (nearness(name.to_lowercase()), name)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = Vec::from_iter(ranked.iter().take(SHOWN).map(|(_, name)| format!("`{name}`")));
    let hint = if nearest.is_empty() {
        "the model has none".to_owned()
    } else {
        format!("the nearest are {}", nearest.join(", "))
    };
    Error::invalid_option(format!("no {what} matches `{glob}`; {hint}"))
}

/// Returns the value of the choice called `name`, ignoring letter case.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    chosen.map(|&(_, value)| value).ok_or_else(|| unknown(what, name, choices.iter().map(|&(known, _)| known)))
}
