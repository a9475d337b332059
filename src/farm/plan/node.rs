//! A TOML value that knows its key and line, so that every complaint about it can name them.

use toml::de::{DeTable, DeValue};

use crate::assets::text::line_at;
use crate::common::spelling;
use crate::scene::{Error, Location, Result};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub key: &'a str,
    value: &'a DeValue<'a>,
    document: &'a str,
    offset: usize,
}

/// Parses a document and hands its top table to `read`.
pub fn with_document<R>(text: &str, read: impl FnOnce(Node<'_>) -> Result<R>) -> Result<R> {
    let document = &with_literal_backslashes(text);
    let table = DeTable::parse(document).map_err(|error| {
        let line = line_at(document.as_bytes(), error.span().map_or(0, |span| span.start));
        let text = document.lines().nth(line - 1).unwrap_or_default();
        let value = text.split_once('=').map(|(_, value)| value.trim());
        let cause = match value
            .filter(|value| value.starts_with(char::is_alphanumeric) && !error.message().contains("duplicate"))
        {
            _ if text.contains('\u{a0}') => "not valid TOML: the line has a no-break space".to_owned(),
            Some(bare) => format!("not valid TOML: put `{bare}` in quotes"),
            None => format!("not valid TOML: {}", error.message()),
        };
        Error::invalid_option(cause).at(Location::Line(line))
    })?;
    read(Node { key: "", value: &DeValue::Table(table.into_inner()), document, offset: 0 })
}

/// People write `"units\new"` and mean a path, where TOML would read a line break or refuse. No
/// value of a plan has a use for control characters, so only `\\`, `\"` and `\u1234` stay escapes.
fn with_literal_backslashes(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut open = None;
        let mut characters = line.char_indices();
        while let Some((i, character)) = characters.next() {
            out.push(character);
            let rest = &line[i + character.len_utf8()..];
            match (open, character) {
                (None, '"' | '\'' | '#') => open = Some(character),
                (Some('"'), '\\') => {
                    let is_unicode = rest
                        .strip_prefix('u')
                        .and_then(|rest| rest.get(..4))
                        .is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
                    let ends_string = rest
                        .strip_prefix('"')
                        .map(|rest| rest.trim_start().chars().next().is_none_or(|next| ",]}#".contains(next)));
                    if rest.starts_with('\\') || ends_string == Some(false) || is_unicode {
                        out.extend(characters.next().map(|(_, escaped)| escaped));
                    } else {
                        out.push('\\');
                    }
                }
                (Some(quote), _) if quote == character && quote != '#' => open = None,
                _ => {}
            }
        }
    }
    out
}

impl<'a> Node<'a> {
    pub fn line(self) -> usize {
        line_at(self.document.as_bytes(), self.offset)
    }

    pub fn blame(self, error: Error) -> Error {
        error.context(format!("`{}`", self.key)).at(Location::Line(self.line()))
    }

    pub fn expected(self, what: &str) -> Error {
        self.blame(Error::invalid_option(format!("expected {what}, not this {}", self.value.type_str())))
    }

    pub fn unknown_key(self, known: impl IntoIterator<Item = &'static str>) -> Error {
        spelling::unknown("key", self.key, known).at(Location::Line(self.line()))
    }

    pub fn is_table(self) -> bool {
        self.value.is_table()
    }

    /// In file order.
    pub fn entries(self) -> Result<Vec<Self>> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(table
            .iter()
            .map(|(key, value)| Self { key: key.get_ref(), value: value.get_ref(), offset: key.span().start, ..self })
            .collect())
    }

    /// The items of an array. Anything else is a list of one.
    pub fn items(self) -> Vec<Self> {
        let item =
            |item: &'a toml::Spanned<DeValue<'a>>| Self { value: item.get_ref(), offset: item.span().start, ..self };
        self.value.as_array().map_or_else(|| vec![self], |array| array.iter().map(item).collect())
    }

    /// The value as it would be typed on the command line. An array is joined with commas.
    pub fn text(self) -> Result<String> {
        match self.value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().to_owned()),
            DeValue::Integer(_) => {
                Err(self.blame(Error::invalid_option("write a number in decimal, and a colour in quotes")))
            }
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(on) => Ok(on.to_string()),
            DeValue::Array(_) => Ok(self.items().into_iter().map(Self::text).collect::<Result<Vec<_>>>()?.join(",")),
            DeValue::Table(_) | DeValue::Datetime(_) => Err(self.expected("text or a number")),
        }
    }

    pub fn parsed<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(&self.text()?).map_err(|error| self.blame(error))
    }

    pub fn each<T>(self, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        self.items().into_iter().map(|item| item.parsed(&parse)).collect()
    }
}
