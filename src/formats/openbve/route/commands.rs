//! Expressions as commands, each with its name in full and its track position.

use super::preprocess::{Text, bracketed};
use crate::formats::LoadContext;
use crate::formats::openbve::number::{lenient, rounded, strict};
use crate::formats::openbve::source::{Source, trimmed};
use crate::scene::limits;

pub struct Command<'t> {
    /// In lower case, such as `track.freeobj`.
    pub name: String,
    pub indices: Vec<i64>,
    pub arguments: Vec<String>,
    pub position: f64,
    pub source: &'t Source,
    pub line: usize,
    units: std::rc::Rc<[f64]>,
}

/// `a:b:c` lines up with the last factors, and is summed.
fn length(text: &str, units: &[f64], number: fn(&str) -> Option<f64>) -> Option<f64> {
    let parts = text.split(':').map(number).collect::<Option<Vec<f64>>>()?;
    Some(parts.iter().zip(&units[units.len().checked_sub(parts.len())?..]).map(|(part, unit)| part * unit).sum())
}

impl Command<'_> {
    pub fn text(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", String::as_str)
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        lenient(self.text(index))
    }

    pub fn whole(&self, index: usize) -> Option<i64> {
        self.number(index).map(rounded)
    }

    pub fn length(&self, index: usize) -> Option<f64> {
        length(self.text(index), &self.units, lenient)
            .filter(|metres| metres.abs() <= crate::formats::openbve::number::HUGE)
    }
}

/// Its name, indices and arguments.
fn split(text: &str) -> (&str, &str, &str) {
    let (name, rest) =
        text.split_at(text.find(|letter: char| letter == '(' || letter.is_ascii_whitespace()).unwrap_or(text.len()));
    let Some((first, after)) = bracketed(trimmed(rest)) else { return (name, "", trimmed(rest)) };
    let after = trimmed(after);
    if after.is_empty() || after.starts_with(';') {
        return (name, "", first);
    }
    // A suffix such as `.Load` says nothing, but a path may start with a dot too.
    let is_suffix =
        after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_alphabetic()));
    let arguments = trimmed(if is_suffix {
        after.trim_start_matches(|letter: char| letter == '.' || letter.is_ascii_alphanumeric())
    } else {
        after
    });
    (name, first, bracketed(arguments).map_or(arguments, |(inner, _)| inner))
}

/// Sorted by track position, and otherwise in file order.
pub fn parse(text: &Text) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    let mut section = String::new();
    let mut position = 0.0;
    let mut units: std::rc::Rc<[f64]> = [1.0].into();
    for expression in &text.expressions {
        let own = trimmed(&expression.text);
        let before_comment = trimmed(own.split(';').next().unwrap_or_default());
        if let Some(metres) = length(before_comment, &units, strict) {
            position = if metres + expression.offset >= 0.0 { metres + expression.offset } else { position };
            continue;
        }
        let whole = if own.starts_with('.') { format!("{section}{own}") } else { own.to_owned() };
        let (name, indices, arguments) = split(&whole);
        let name = name.to_ascii_lowercase();
        if let Some(rest) = before_comment.get(4..).map(trimmed).filter(|_| name == "with") {
            let name = bracketed(rest).map_or(rest, |(inner, _)| inner);
            section = name[..name.floor_char_boundary(limits::NAME_BYTES.max)].to_owned();
            continue;
        }
        let command = Command {
            name: [".load", ".set", ".params"]
                .iter()
                .find_map(|suffix| name.strip_suffix(suffix))
                .unwrap_or(&name)
                .to_owned(),
            indices: indices.split(';').filter_map(lenient).map(rounded).collect(),
            arguments: arguments.split(';').map(|argument| trimmed(argument).to_owned()).collect(),
            position,
            source: &text.sources[expression.source],
            line: expression.line,
            units: units.clone(),
        };
        if command.name == "options.unitoflength" {
            let last = command.arguments.len() - 1;
            units = (0..=last)
                .map(|index| command.number(index).unwrap_or(if index == last { 1.0 } else { 0.0 }))
                .collect();
        }
        commands.push(command);
    }
    commands.sort_by(|a, b| a.position.total_cmp(&b.position));
    commands
}

/// OpenBVE has many commands that place nothing, so only what is one letter away from one that does is taken for a mistake.
pub fn warn_of_typos(commands: &[Command<'_>], context: &LoadContext) {
    const TRACK: &str = "curve pitch turn height ground rail railstart railend railtype wall wallend dike dikeend pole poleend freeobj form";
    const STRUCTURE: &str = "rail ground freeobj pole";
    let lists = [("track", TRACK), ("structure", STRUCTURE)];
    let known = Vec::from_iter(
        lists.iter().flat_map(|(section, names)| names.split(' ').map(move |name| format!("{section}.{name}"))),
    );
    let mut seen = std::collections::BTreeSet::new();
    for command in
        commands.iter().filter(|own| own.name.len() < 20 && seen.insert(&own.name) && !known.contains(&own.name))
    {
        if let Some(meant) = known.iter().find(|name| strsim::osa_distance(name, &command.name) == 1) {
            let message =
                format!("the command `{}` is unknown, and was passed over; did you mean `{meant}`?", command.name);
            command.source.warn(context, command.line, message);
        }
    }
}
