//! A TOML value that knows its key and line, so that every error about it can name them.

use toml::de::{DeTable, DeValue};

use crate::assets::text::line_at;
use crate::common::spelling;
use crate::scene::{Error, Location, Result};

/// A value in a TOML document.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub key: &'a str,
    value: &'a DeValue<'a>,
    document: &'a str,
    /// The position of its key or array item in `document`, in bytes.
    offset: usize,
}

/// Parses a document and passes its top-level table to `read`.
pub fn with_document<R>(text: &str, read: impl FnOnce(Node<'_>) -> Result<R>) -> Result<R> {
    let document = &escape_literal_backslashes(text);
    let table = DeTable::parse(document).map_err(|error| syntax_error(document, &error))?;
    read(Node { key: "", value: &DeValue::Table(table.into_inner()), document, offset: 0 })
}

/// Converts the parser's error, with advice for the commonest mistakes.
fn syntax_error(document: &str, error: &toml::de::Error) -> Error {
    let line_number = line_at(document.as_bytes(), error.span().map_or(0, |span| span.start));
    let line = document.lines().nth(line_number - 1).unwrap_or_default();
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let cause = if line.contains('\u{a0}') {
        "the line has a no-break space".to_owned()
    } else if value.starts_with(char::is_alphanumeric) && !error.message().contains("duplicate") {
        format!("put `{value}` in quotes")
    } else {
        error.message().to_owned()
    };
    Error::malformed(format!("not valid TOML: {cause}")).at(Location::Line(line_number))
}

/// Doubles the backslashes that are meant literally.
///
/// People write `"units\new"` and mean a path, where TOML would read a line break or fail. No value of a plan needs
/// control characters, so only `\\`, `\"` and `\u1234` remain escapes.
fn escape_literal_backslashes(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        // This is the character that opened the current string or comment.
        let mut opener = None;
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            escaped.push(character);
            match (opener, character) {
                (None, '"' | '\'' | '#') => opener = Some(character),
                (Some('"'), '\\') if is_escape(characters.as_str()) => escaped.extend(characters.next()),
                (Some('"'), '\\') => escaped.push('\\'),
                (Some('"'), '"') | (Some('\''), '\'') => opener = None,
                _ => {}
            }
        }
    }
    escaped
}

/// Returns whether a backslash starts an escape, given the rest of its line.
fn is_escape(rest: &str) -> bool {
    if let Some(digits) = rest.strip_prefix('u') {
        digits.get(..4).is_some_and(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
    } else if let Some(after_quote) = rest.strip_prefix('"') {
        // In `"units\"` the quote ends the string.
        after_quote.trim_start().chars().next().is_some_and(|next| !",]}#".contains(next))
    } else {
        rest.starts_with('\\')
    }
}

impl<'a> Node<'a> {
    pub fn line(self) -> usize {
        line_at(self.document.as_bytes(), self.offset)
    }

    /// Adds this value's key and line to an error.
    pub fn locate_error(self, error: Error) -> Error {
        error.context(format!("`{}`", self.key)).at(Location::Line(self.line()))
    }

    /// Returns the error for a value of the wrong type.
    pub fn expected(self, what: &str) -> Error {
        self.locate_error(Error::invalid_option(format!("expected {what}, not this {}", self.value.type_str())))
    }

    /// Returns the error for an unknown key, with a suggestion from the known ones.
    pub fn unknown_key(self, known: impl IntoIterator<Item = &'static str>) -> Error {
        spelling::unknown("key", self.key, known).at(Location::Line(self.line()))
    }

    pub fn is_table(self) -> bool {
        self.value.is_table()
    }

    /// Returns a table's entries, in the order of the file.
    pub fn entries(self) -> Result<Vec<Self>> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(table
            .iter()
            .map(|(key, value)| Self { key: key.get_ref(), value: value.get_ref(), offset: key.span().start, ..self })
            .collect())
    }

    /// Returns the items of an array. Any other value counts as a list of one.
    pub fn items(self) -> Vec<Self> {
        let item =
            |item: &'a toml::Spanned<DeValue<'a>>| Self { value: item.get_ref(), offset: item.span().start, ..self };
        self.value.as_array().map_or_else(|| vec![self], |array| array.iter().map(item).collect())
    }

    /// Returns the value as it would be written on the command line. An array is joined with commas.
    pub fn text(self) -> Result<String> {
        match self.value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().to_owned()),
            DeValue::Integer(_) => {
                Err(self.locate_error(Error::invalid_option("write a number in decimal, and a colour in quotes")))
            }
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(on) => Ok(on.to_string()),
            DeValue::Array(_) => Ok(self.items().into_iter().map(Self::text).collect::<Result<Vec<_>>>()?.join(",")),
            DeValue::Table(_) | DeValue::Datetime(_) => Err(self.expected("text or a number")),
        }
    }

    /// Parses the value's text.
    pub fn parsed<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(&self.text()?).map_err(|error| self.locate_error(error))
    }

    /// Parses the text of each item.
    pub fn parse_each<T>(self, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        self.items().into_iter().map(|item| item.parsed(&parse)).collect()
    }
}
