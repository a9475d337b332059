//! TDF text, which FBI files also are: nested sections of `key=value;`.

use crate::assets::text;
use crate::scene::{Error, Location, Result, limits};

/// Names and keys are in lower case.
#[derive(Debug, Default)]
pub struct Section {
    pub name: String,
    values: Vec<(String, String)>,
    pub sections: Vec<Section>,
}

impl Section {
    /// A section that holds all those of a file. One that is never closed ends with the file.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let text = without_comments(&text::decode(file));
        let mut outer = Vec::new();
        let mut current = Self::default();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('[') {
                let line = || Location::Line(text::line_at(text.as_bytes(), text.len() - rest.len()));
                limits::NESTING.check(outer.len() + 1).map_err(|error| error.at(line()))?;
                let unclosed = || Error::malformed("a section's name has no closing bracket").at(line());
                let (name, after) = after.split_once(']').ok_or_else(unclosed)?;
                outer.push(std::mem::replace(&mut current, Self { name: folded(name), ..Self::default() }));
                rest = after;
            } else if let Some(after) = rest.strip_prefix('}') {
                current.close(&mut outer);
                rest = after;
            } else if let Some(after) = rest.strip_prefix(['{', ';']) {
                rest = after;
            } else {
                // As in the game, a missing semicolon swallows the next line.
                let (statement, after) = rest.split_once(';').unwrap_or((rest, ""));
                let pair = statement.split_once('=');
                current.values.extend(pair.map(|(key, value)| (folded(key), value.trim().to_owned())));
                rest = after;
            }
            rest = rest.trim_start();
        }
        while current.close(&mut outer) {}
        Ok(current)
    }

    fn close(&mut self, outer: &mut Vec<Self>) -> bool {
        let Some(parent) = outer.pop() else { return false };
        let child = std::mem::replace(self, parent);
        self.sections.push(child);
        true
    }

    /// The first of that name.
    pub fn section(&self, name: &str) -> Option<&Self> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// The last value of a key, unless that is empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        let (_, value) = self.values.iter().rfind(|(own, _)| own == key)?;
        Some(&**value).filter(|value| !value.is_empty())
    }

    /// The lowest bit of the number that the value starts with.
    pub fn flag(&self, key: &str) -> Option<bool> {
        let digits = self.text(key)?.trim_start_matches(['+', '-']).bytes().take_while(u8::is_ascii_digit);
        Some(digits.last().is_some_and(|digit| digit & 1 != 0))
    }
}

fn folded(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}

/// Line ends stay, so that places can still be named.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('/') {
        kept += before;
        let end = match after.as_bytes().first() {
            Some(b'/') => after.find('\n').unwrap_or(after.len()),
            Some(b'*') => after[1..].find("*/").map_or(after.len(), |at| at + 3),
            _ => {
                kept.push('/');
                0
            }
        };
        kept.extend(after[..end].matches('\n'));
        text = &after[end..];
    }
    kept + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_as_the_game_reads_it() {
        let text =
            "[UnitInfo]{ A=1; a=2x; /* b=1;\n */ C = x/y // z;\n; [in]{ d=1; } e=lost\n f=1; }[UNITINFO]{ a=9; }";
        let file = Section::parse(text.as_bytes()).unwrap();
        let unit = file.section("unitinfo").unwrap();
        assert_eq!(
            ["a", "b", "c", "d", "e", "f"].map(|key| unit.text(key).unwrap_or("-")),
            ["2x", "-", "x/y", "-", "lost\n f=1", "-"]
        );
        assert_eq!((unit.flag("a"), unit.section("in").unwrap().flag("d")), (Some(false), Some(true)));
    }

    #[test]
    fn endless_nesting_is_refused_with_its_line() {
        assert!(Section::parse("[a]{\n".repeat(300).as_bytes()).unwrap_err().to_string().starts_with("line 257"));
    }
}
