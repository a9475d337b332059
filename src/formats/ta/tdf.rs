//! Parses TDF text, which is also the syntax of FBI files: nested sections of `key=value;` statements.

use crate::assets::text;
use crate::scene::{Error, Location, Result, limits};

/// A `[name] { ... }` block. Its name and keys are in lower case.
#[derive(Debug, Default)]
pub struct Section {
    pub name: String,
    /// The keys and their values, in file order.
    values: Vec<(String, String)>,
    pub sections: Vec<Section>,
}

impl Section {
    /// Parses a file into an unnamed root section. A section that is never closed ends with the file.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let text = strip_comments(&text::decode(file));
        let mut parents = Vec::new();
        let mut current = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            if let Some(after_bracket) = rest.strip_prefix('[') {
                let at_line =
                    |error: Error| error.at(Location::Line(text::line_at(text.as_bytes(), text.len() - rest.len())));
                limits::NESTING.check(parents.len() + 1).map_err(at_line)?;
                let Some((name, after_name)) = after_bracket.split_once(']') else {
                    return Err(at_line(Error::malformed("a section's name has no closing bracket")));
                };
                parents.push(std::mem::replace(&mut current, Self::named(name)));
                rest = after_name;
            } else if let Some(after_brace) = rest.strip_prefix('}') {
                if let Some(parent) = parents.pop() {
                    current = parent.with_section(current);
                }
                rest = after_brace;
            } else if let Some(after) = rest.strip_prefix(['{', ';']) {
                rest = after;
            } else {
                // As in the game, a statement without its semicolon swallows the next line.
                let (statement, after_statement) = rest.split_once(';').unwrap_or((rest, ""));
                if let Some((key, value)) = statement.split_once('=') {
                    current.set(key, value);
                }
                rest = after_statement;
            }
            rest = rest.trim_start();
        }
        Ok(current.close_all(parents))
    }

    pub fn named(name: &str) -> Self {
        Self { name: normalise(name), ..Self::default() }
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.values.push((normalise(key), value.trim().to_owned()));
    }

    /// Closes this section and the open ones around it, the innermost last in `parents`. Returns the outermost.
    pub fn close_all(self, parents: Vec<Self>) -> Self {
        parents.into_iter().rfold(self, |child, parent| parent.with_section(child))
    }

    fn with_section(mut self, child: Self) -> Self {
        self.sections.push(child);
        self
    }

    /// Returns the first subsection with this name.
    pub fn section(&self, name: &str) -> Option<&Self> {
        self.sections.iter().find(|section| section.name == name)
    }

    pub fn has(&self, key: &str) -> bool {
        self.values.iter().any(|(name, _)| name == key)
    }

    /// Returns the last value of a key, unless that is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        let (_, value) = self.values.iter().rfind(|(name, _)| name == key)?;
        (!value.is_empty()).then_some(value)
    }

    /// Returns a value as a boolean. As in the game, that is the lowest bit of the number that the value starts with.
    pub fn flag(&self, key: &str) -> Option<bool> {
        let digits = self.text(key)?.trim_start_matches(['+', '-']).bytes().take_while(u8::is_ascii_digit);
        Some(digits.last().is_some_and(|digit| digit & 1 != 0))
    }
}

fn normalise(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}

/// Removes `//` and `/* */` comments. Line breaks are kept, so that errors have the right line numbers.
fn strip_comments(mut text: &str) -> String {
    let mut stripped = String::with_capacity(text.len());
    while let Some((before, after_slash)) = text.split_once('/') {
        stripped += before;
        if let Some(comment) = after_slash.strip_prefix('/') {
            text = &comment[comment.find('\n').unwrap_or(comment.len())..];
        } else if let Some(inside) = after_slash.strip_prefix('*') {
            let (comment, after_comment) = inside.split_once("*/").unwrap_or((inside, ""));
            stripped.extend(comment.matches('\n'));
            text = after_comment;
        } else {
            stripped.push('/');
            text = after_slash;
        }
    }
    stripped + text
}
