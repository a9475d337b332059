//! Finds an attachment point by the name that a user types.

use std::collections::BTreeSet;

use crate::scene::Error;

/// The point that every model has, unless it has one of its own with this name.
pub const ORIGIN: &str = "origin";

/// Returns the point with exactly this name, or else the first that has all its words and the fewest others.
pub fn find(names: &[String], wanted: &str) -> Option<usize> {
    let wanted_words = words(wanted);
    let other_words = |(index, name): (usize, &String)| {
        let words = words(name);
        (!wanted_words.is_empty() && words.is_superset(&wanted_words)).then_some((words.len(), index))
    };
    let loose = || names.iter().enumerate().filter_map(other_words).min().map(|(_, index)| index);
    names.iter().position(|name| name == wanted).or_else(loose)
}

/// Returns the error for a point that is none of `names`.
pub fn miss(names: &[String], wanted: &str) -> Error {
    const MAX_LISTED: usize = 48;
    let named = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
    let mut list = Vec::from_iter(named.map(|name| format!("`{name}`")));
    if find(names, ORIGIN).is_none() {
        list.insert(0, format!("`{ORIGIN}`"));
    }
    let more = if list.len() > MAX_LISTED { ", and more, which `info` lists" } else { "" };
    list.truncate(MAX_LISTED);
    Error::invalid_option(format!("no point `{wanted}` to attach to; the model has {}{more}", list.join(", ")))
}

/// Returns the words of a name in lower case: `Hand Right Ref`, `hand,right`, `RightHand` and `R_Hand` give the same.
fn words(name: &str) -> BTreeSet<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if follows_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        follows_lower_case = letter.is_lowercase();
    }
    let meaning = |word: &str| match word {
        "" | "ref" => None,
        "l" => Some("left".to_owned()),
        "r" => Some("right".to_owned()),
        _ => Some(word.to_owned()),
    };
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter_map(meaning).collect()
}
