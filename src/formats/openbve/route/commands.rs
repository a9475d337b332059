//! Parses a route's expressions into commands, each with its full name and its track position.

use std::rc::Rc;

use super::preprocess::{Expression, split_parenthesised};
use super::rw::{self, Dialect};
use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::number::{MAX_MAGNITUDE, parse_lenient, parse_strict, round_to_integer};
use crate::formats::openbve::source::{SourceFile, before_comment};
use crate::scene::{Error, limits};

/// A command, as in `Namespace.Name(indices).Suffix arguments`.
pub struct Command<'t> {
    /// The namespace and name in lower case, such as `track.freeobj`.
    pub name: String,
    pub indices: Vec<i64>,
    /// The word after the indices in lower case, such as `x`. It is usually empty.
    pub suffix: String,
    pub arguments: Vec<String>,
    /// The track position in metres.
    pub position: f64,
    pub source: &'t SourceFile,
    pub line: usize,
    /// The factors of the `Options.UnitOfLength` that was in force.
    units: Rc<[f64]>,
}

impl Command<'_> {
    /// Returns the first index. One that is missing is 0.
    pub fn first_index(&self) -> i64 {
        self.indices.first().copied().unwrap_or(0)
    }

    /// Returns whether the command gives the thing itself, and not one of its properties.
    pub fn is_main_value(&self) -> bool {
        matches!(self.suffix.as_str(), "" | "load" | "set" | "params")
    }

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
    suffix: &'t str,
    arguments: &'t str,
}

impl<'t> CommandText<'t> {
    fn split(text: &'t str) -> Self {
        let name_length = text.find(|letter: char| letter == '(' || letter.is_ascii_whitespace()).unwrap_or(text.len());
        let (name, rest) = text.split_at(name_length);
        let Some((in_parentheses, rest)) = split_parenthesised(trim(rest)) else {
            return Self { name, indices: "", suffix: "", arguments: trim(rest) };
        };
        let mut rest = trim(rest);
        if rest.is_empty() || rest.starts_with(';') {
            return Self { name, indices: "", suffix: "", arguments: in_parentheses };
        }
        // A path may also start with a dot.
        let mut suffix = "";
        if let Some(from_suffix) =
            rest.strip_prefix('.').filter(|text| text.starts_with(|letter: char| letter.is_ascii_alphabetic()))
        {
            let after_suffix =
                from_suffix.trim_start_matches(|letter: char| letter == '.' || letter.is_ascii_alphanumeric());
            suffix = &from_suffix[..from_suffix.len() - after_suffix.len()];
            rest = trim(after_suffix);
        }
        Self { name, indices: in_parentheses, suffix, arguments: without_parentheses(rest) }
    }
}

fn without_parentheses(text: &str) -> &str {
    split_parenthesised(text).map_or(text, |(inside, _)| inside)
}

/// The namespace in which a command is read.
#[derive(Default)]
struct Scope {
    /// The argument of the last `With`, or the name of the last section.
    prefix: String,
    /// Whether it comes from a section, whose commands need no dot.
    is_section: bool,
}

impl Scope {
    fn new(prefix: &str, is_section: bool) -> Self {
        Self { prefix: prefix[..prefix.floor_char_boundary(limits::NAME_BYTES.max)].to_owned(), is_section }
    }

    fn qualify(&self, text: &str) -> String {
        let name = CommandText::split(text).name;
        let has_namespace = name.split_once('.').is_some_and(|(first, _)| is_namespace(first));
        if text.starts_with('.') {
            format!("{}{text}", self.prefix)
        } else if self.is_section && !has_namespace && !name.eq_ignore_ascii_case("with") {
            format!("{}.{text}", self.prefix)
        } else {
            text.to_owned()
        }
    }
}

fn is_namespace(name: &str) -> bool {
    ["options", "route", "train", "structure", "texture", "cycle", "track"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
}

/// Removes the white space after the dot that ends a namespace.
fn without_space_after_namespace(text: String) -> String {
    match text.split_once('.') {
        Some((namespace, rest)) if is_namespace(namespace) && rest.starts_with([' ', '\t']) => {
            format!("{namespace}.{}", trim(rest))
        }
        _ => text,
    }
}

/// Returns the commands, sorted by track position and otherwise in file order.
pub fn parse(expressions: &[Expression], dialect: Dialect, forgives_spaces: bool) -> Vec<Command<'_>> {
    const IGNORED_SUFFIXES: [&str; 3] = [".load", ".set", ".params"];
    let mut commands = Vec::new();
    let mut scope = Scope::default();
    let mut position = 0.0;
    let mut units: Rc<[f64]> = [1.0].into();
    for expression in expressions {
        let text = trim(&expression.text);
        let without_comment = trim(before_comment(text));
        if let Some(metres) = parse_length(without_comment, &units, parse_strict) {
            let is_position = dialect == Dialect::Csv || scope.prefix.eq_ignore_ascii_case("track");
            if is_position && metres + expression.position_offset >= 0.0 {
                position = metres + expression.position_offset;
            }
            continue;
        }
        if let Some(namespace) = rw::section_name(without_comment) {
            scope = Scope::new(&namespace, true);
            continue;
        }

        let qualified =
            if dialect == Dialect::Rw { scope.qualify(&rw::to_csv(text, &scope.prefix)) } else { scope.qualify(text) };
        let qualified = if forgives_spaces { without_space_after_namespace(qualified) } else { qualified };
        let CommandText { name, indices, suffix, arguments } = CommandText::split(&qualified);
        let name = name.to_ascii_lowercase();
        if name == "with"
            && let Some(argument) = without_comment.get(name.len()..)
        {
            scope = Scope::new(without_parentheses(trim(argument)), false);
            continue;
        }

        let command = Command {
            name: IGNORED_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).to_owned(),
            indices: indices.split(';').filter_map(parse_lenient).map(round_to_integer).collect(),
            suffix: suffix.to_ascii_lowercase(),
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
