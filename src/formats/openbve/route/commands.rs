//! Parses a route's expressions into commands, each with its full name and its track position.

use std::rc::Rc;

use super::preprocess::{Expression, split_parenthesised};
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::number::{MAX_MAGNITUDE, parse_lenient, parse_strict, round_to_integer};
use crate::formats::openbve::source::{SourceFile, before_comment};
use crate::scene::{Error, limits};

/// A command, as in `Namespace.Name(indices).Suffix arguments`.
pub struct Command<'t> {
    /// The namespace and name in lower case, such as `track.freeobj`.
    pub name: String,
    pub indices: Vec<i64>,
    pub arguments: Vec<String>,
    /// The track position in metres.
    pub position: f64,
    pub source: &'t SourceFile,
    pub line: usize,
    /// The factors of the `Options.UnitOfLength` that was in force.
    units: Rc<[f64]>,
}

impl Command<'_> {
    /// Returns an argument, or an empty string if there are too few.
    pub fn text(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", String::as_str)
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        parse_lenient(self.text(index))
    }

    pub fn integer(&self, index: usize) -> Option<i64> {
        self.number(index).map(round_to_integer)
    }

    /// Returns an argument that is a length, in metres.
    pub fn length(&self, index: usize) -> Option<f64> {
        parse_length(self.text(index), &self.units, parse_lenient).filter(|metres| metres.abs() <= MAX_MAGNITUDE)
    }

    /// Adds the command's file and line to an error.
    pub fn locate(&self, error: Error) -> Error {
        self.source.locate(self.line, error)
    }
}

/// Parses a length such as `a:b:c`. Its parts are multiplied by the last of the unit factors, and added.
fn parse_length(text: &str, units: &[f64], parse_number: fn(&str) -> Option<f64>) -> Option<f64> {
    let parts: Vec<f64> = text.split(':').map(parse_number).collect::<Option<_>>()?;
    let factors = &units[units.len().checked_sub(parts.len())?..];
    Some(parts.iter().zip(factors).map(|(part, factor)| part * factor).sum())
}

/// The unparsed pieces of a command.
struct CommandText<'t> {
    name: &'t str,
    indices: &'t str,
    arguments: &'t str,
}

impl<'t> CommandText<'t> {
    fn split(text: &'t str) -> Self {
        let name_length = text.find(|letter: char| letter == '(' || letter.is_ascii_whitespace()).unwrap_or(text.len());
        let (name, rest) = text.split_at(name_length);
        let Some((in_parentheses, rest)) = split_parenthesised(trim(rest)) else {
            return Self { name, indices: "", arguments: trim(rest) };
        };
        let mut rest = trim(rest);
        if rest.is_empty() || rest.starts_with(';') {
            return Self { name, indices: "", arguments: in_parentheses };
        }
        // A suffix such as `.Load` means nothing and is skipped, but a path may also start with a dot.
        if rest.strip_prefix('.').is_some_and(|suffix| suffix.starts_with(|letter: char| letter.is_ascii_alphabetic()))
        {
            rest = trim(rest.trim_start_matches(|letter: char| letter == '.' || letter.is_ascii_alphanumeric()));
        }
        Self { name, indices: in_parentheses, arguments: without_parentheses(rest) }
    }
}

fn without_parentheses(text: &str) -> &str {
    split_parenthesised(text).map_or(text, |(inside, _)| inside)
}

/// Returns the commands, sorted by track position and otherwise in file order.
pub fn parse(expressions: &[Expression]) -> Vec<Command<'_>> {
    const IGNORED_SUFFIXES: [&str; 3] = [".load", ".set", ".params"];
    let mut commands = Vec::new();
    // The argument of the last `With`, which goes in front of each command that starts with a dot.
    let mut prefix = String::new();
    let mut position = 0.0;
    let mut units: Rc<[f64]> = [1.0].into();
    for expression in expressions {
        let text = trim(&expression.text);
        let without_comment = trim(before_comment(text));
        if let Some(metres) = parse_length(without_comment, &units, parse_strict) {
            if metres + expression.position_offset >= 0.0 {
                position = metres + expression.position_offset;
            }
            continue;
        }

        let qualified = if text.starts_with('.') { format!("{prefix}{text}") } else { text.to_owned() };
        let CommandText { name, indices, arguments } = CommandText::split(&qualified);
        let name = name.to_ascii_lowercase();
        if name == "with"
            && let Some(argument) = without_comment.get(name.len()..)
        {
            let argument = without_parentheses(trim(argument));
            prefix = argument[..argument.floor_char_boundary(limits::NAME_BYTES.max)].to_owned();
            continue;
        }

        let command = Command {
            name: IGNORED_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).to_owned(),
            indices: indices.split(';').filter_map(parse_lenient).map(round_to_integer).collect(),
            arguments: arguments.split(';').map(|argument| trim(argument).to_owned()).collect(),
            position,
            source: &expression.source,
            line: expression.line,
            units: Rc::clone(&units),
        };
        if command.name == "options.unitoflength" {
            units = unit_factors(&command);
        }
        commands.push(command);
    }
    commands.sort_by(|a, b| a.position.total_cmp(&b.position));
    commands
}

/// Returns the factors of an `Options.UnitOfLength`. The last one defaults to 1, and the others to 0.
fn unit_factors(command: &Command<'_>) -> Rc<[f64]> {
    let last = command.arguments.len() - 1;
    (0..=last).map(|index| command.number(index).unwrap_or(if index == last { 1.0 } else { 0.0 })).collect()
}
