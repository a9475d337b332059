//! Splits an .animated file into its sections.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::number::parse_lenient;
use crate::formats::openbve::source::{SourceFile, before_comment};

/// A piece of text and the number of its line.
#[derive(Clone, Copy)]
pub struct Entry<'t> {
    pub line: usize,
    pub text: &'t str,
}

/// A `[Name]` line and the lines below it. Its name and keys are in lower case, without white space.
#[derive(Default)]
pub struct Section<'t> {
    pub name: String,
    pub line: usize,
    /// The value of each key. If a key is repeated, the first value wins.
    pub values: BTreeMap<String, Entry<'t>>,
    /// The lines without `=`, which name files.
    pub file_names: Vec<Entry<'t>>,
}

impl<'t> Section<'t> {
    pub fn get(&self, key: &str) -> Option<Entry<'t>> {
        self.values.get(key).copied()
    }

    /// Returns the value of a key as `x, y, z`. A component that is missing or invalid is 0.
    pub fn vector(&self, key: &str) -> Option<DVec3> {
        let mut fields = self.get(key)?.text.split(',');
        Some(DVec3::from_array(std::array::from_fn(|_| fields.next().and_then(parse_lenient).unwrap_or(0.0))))
    }
}

/// Returns the sections of a file. Lines before the first one are ignored.
pub fn sections(source: &SourceFile) -> Vec<Section<'_>> {
    let mut sections: Vec<Section<'_>> = Vec::new();
    for (line, text) in source.lines() {
        let text = trim(before_comment(text));
        if let Some(name) = text.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
            sections.push(Section { name: normalise(name), line, ..Section::default() });
        } else if let Some(section) = sections.last_mut() {
            if let Some((key, value)) = text.split_once('=') {
                section.values.entry(normalise(key)).or_insert(Entry { line, text: trim(value) });
            } else if !text.is_empty() {
                section.file_names.push(Entry { line, text });
            }
        }
    }
    sections
}

fn normalise(name: &str) -> String {
    name.chars().filter(|letter| !letter.is_whitespace()).map(|letter| letter.to_ascii_lowercase()).collect()
}
