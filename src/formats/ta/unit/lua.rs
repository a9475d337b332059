//! Reads the literal values of a Lua file's tables, without running it.

use std::collections::BTreeMap;

use crate::assets::text;
use crate::formats::ta::tdf::Section;
use crate::scene::{Location, Result, limits};

/// The value of a key that the file computes. Like an empty value, it counts as no [text](Section::text).
const COMPUTED: &str = "";

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    Text(String),
    Symbol(&'a str),
}

use Token::{Name, Number, Symbol, Text};

/// A token, and the byte at which it starts.
struct Placed<'a> {
    token: Token<'a>,
    offset: usize,
}

/// Parses a file into a root section, which holds its variables. Each table is a section named after its key.
///
/// A boolean becomes 0 or 1, and a variable stands for its literal or table. A table that is never closed ends with the file.
pub fn scan(file: &[u8]) -> Result<Section> {
    let source = text::decode(file);
    let mut tokens = Tokens { source: &source, rest: &source }.peekable();
    let mut tables = Tables::default();
    // These are the last three tokens, which is enough for a key in brackets.
    let mut recent = [Symbol(""), Symbol(""), Symbol("")];
    let mut pending_key: Option<String> = None;
    while let Some(Placed { token, offset }) = tokens.next() {
        match (&token, pending_key.take()) {
            (Symbol("{"), key) => {
                let line = || Location::Line(text::line_at(source.as_bytes(), offset));
                tables.open(key.as_deref().unwrap_or("")).map_err(|error| error.at(line()))?;
            }
            (Symbol("}"), _) => tables.close(),
            (Symbol("="), _) => pending_key = tables.key_ending(&recent),
            (Symbol("-"), Some(key)) => match tokens.next_if(|next| matches!(next.token, Number(_))) {
                Some(Placed { token: Number(digits), .. }) => tables.set(&key, &format!("-{digits}")),
                _ => tables.set(&key, COMPUTED),
            },
            (value, Some(key)) if tokens.peek().is_none_or(|next| ends_expression(&next.token)) => {
                tables.assign(&key, value)
            }
            (_, Some(key)) => tables.set(&key, COMPUTED),
            (_, None) => {}
        }
        recent.rotate_left(1);
        recent[2] = token;
    }
    Ok(tables.current.close_all(tables.parents))
}

/// The tables that have been read so far.
#[derive(Default)]
struct Tables {
    /// The open tables around the current one, starting with the root.
    parents: Vec<Section>,
    current: Section,
    /// The value of each variable outside the tables.
    variables: BTreeMap<String, String>,
}

impl Tables {
    fn open(&mut self, key: &str) -> Result<()> {
        limits::NESTING.check(self.parents.len() + 1)?;
        self.parents.push(std::mem::replace(&mut self.current, Section::named(key)));
        Ok(())
    }

    fn close(&mut self) {
        if let Some(parent) = self.parents.pop() {
            let child = std::mem::replace(&mut self.current, parent);
            self.current.sections.push(child);
        }
    }

    /// Returns the key that these tokens end with, if it is `name`, `["name"]` or `[variable]`.
    fn key_ending(&self, tokens: &[Token<'_>; 3]) -> Option<String> {
        match tokens {
            [_, _, Name(name)] => Some((*name).to_owned()),
            [Symbol("["), Text(name), Symbol("]")] => Some(name.clone()),
            [Symbol("["), Name(variable), Symbol("]")] => self.variables.get(*variable).cloned(),
            _ => None,
        }
    }

    fn set(&mut self, key: &str, value: &str) {
        // A variable is copied at each use, so a long one could fill the memory. No name is that long.
        if self.parents.is_empty() && value.len() <= limits::NAME_BYTES.max {
            self.variables.insert(key.to_owned(), value.to_owned());
        }
        self.current.set(key, value);
    }

    /// Gives a key a value that is one token. A variable's table moves to where it is used.
    fn assign(&mut self, key: &str, value: &Token<'_>) {
        /// How many of the latest tables a variable is looked for among.
        const MAX_SEARCHED: usize = 64;
        let Name(variable) = value else { return self.set(key, literal(value).unwrap_or(COMPUTED)) };
        if let Some(root) = self.parents.first_mut()
            && let Some(from_end) = root
                .sections
                .iter()
                .rev()
                .take(MAX_SEARCHED)
                .position(|table| table.name.eq_ignore_ascii_case(variable))
        {
            let mut table = root.sections.remove(root.sections.len() - 1 - from_end);
            table.name = key.to_ascii_lowercase();
            return self.current.sections.push(table);
        }
        let text = literal(value).or(self.variables.get(*variable).map(String::as_str)).unwrap_or(COMPUTED).to_owned();
        self.set(key, &text);
    }
}

fn literal<'t>(token: &'t Token<'_>) -> Option<&'t str> {
    match token {
        Name("true") => Some("1"),
        Name("false") => Some("0"),
        Number(digits) => Some(digits),
        Text(text) => Some(text),
        Name(_) | Symbol(_) => None,
    }
}

/// Returns whether the expression before this token is complete, because the token is no operator.
fn ends_expression(next: &Token<'_>) -> bool {
    matches!(next, Symbol("," | ";" | "}")) || matches!(next, Name(name) if !["and", "or"].contains(name))
}

/// The tokens of a file, without its comments. A string or a comment that is never closed ends with the file.
struct Tokens<'a> {
    source: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|letter| !belongs(letter)).unwrap_or(self.rest.len()))
    }

    /// Takes a text in long brackets, such as `[[...]]` or `[==[...]==]`, if one starts here.
    fn take_long_brackets(&mut self) -> Option<&'a str> {
        let after_bracket = self.rest.strip_prefix('[')?;
        let after_level = after_bracket.trim_start_matches('=');
        let inside = after_level.strip_prefix('[')?;
        let closing = format!("]{}]", &after_bracket[..after_bracket.len() - after_level.len()]);
        let (text, rest) = inside.split_once(&closing).unwrap_or((inside, ""));
        self.rest = rest;
        Some(text)
    }

    /// Takes a string in quotes. Only the escapes that a file's name may need are resolved.
    fn take_quoted(&mut self, quote: char) -> String {
        let mut text = String::new();
        let mut letters = self.rest[1..].chars();
        while let Some(letter) = letters.next().filter(|&letter| letter != quote && letter != '\n') {
            text.extend(if letter == '\\' { letters.next() } else { Some(letter) });
        }
        self.rest = letters.as_str();
        text
    }

    fn skip_space_and_comments(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some(comment) = self.rest.strip_prefix("--") {
            self.rest = comment;
            if self.take_long_brackets().is_none() {
                self.take_while(|letter| letter != '\n' && letter != '\r');
            }
            self.rest = self.rest.trim_start();
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Placed<'a>;

    fn next(&mut self) -> Option<Placed<'a>> {
        const PAIRS: [&str; 5] = ["==", "~=", "<=", ">=", ".."];
        self.skip_space_and_comments();
        let offset = self.source.len() - self.rest.len();
        let first = self.rest.chars().next()?;
        let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let token = if let Some(text) = self.take_long_brackets() {
            Text(text.to_owned())
        } else if first == '"' || first == '\'' {
            Text(self.take_quoted(first))
        } else if self.rest.strip_prefix('.').unwrap_or(self.rest).starts_with(|letter: char| letter.is_ascii_digit()) {
            Number(self.take_while(|letter| is_in_name(letter) || letter == '.'))
        } else if is_in_name(first) {
            Name(self.take_while(is_in_name))
        } else {
            let is_pair = PAIRS.iter().any(|pair| self.rest.starts_with(pair));
            Symbol(self.take(if is_pair { 2 } else { first.len_utf8() }))
        };
        Some(Placed { token, offset })
    }
}
