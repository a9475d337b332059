//! Warns of the mistakes in a route that would move or drop its objects in silence.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::commands::Command;
use super::preprocess::Expression;
use super::rw::Dialect;
use crate::formats::LoadContext;
use crate::formats::openbve::number::parse_strict;
use crate::formats::openbve::source::before_comment;

pub fn warn_of_mistakes(expressions: &[Expression], commands: &[Command<'_>], dialect: Dialect, context: &LoadContext) {
    warn_of_typos(commands, context);
    if let Some(command) = commands.iter().find(|command| has_bad_number(command)) {
        command.source.warn(context, command.line, "an argument is not a number, and its default was used");
    }
    if let Some(Expression { source, line, .. }) = first_split_number(expressions).filter(|_| dialect == Dialect::Csv) {
        let message = "a number seems to have a decimal comma, which ends its command: write a decimal point";
        source.warn(context, *line, message);
    }
}

fn has_bad_number(command: &Command<'_>) -> bool {
    let number_count = match command.name.as_str() {
        "track.pitch" | "track.turn" | "track.height" => 1,
        "track.curve" => 2,
        "track.railend" => 3,
        "track.rail" | "track.railstart" => 4,
        "track.freeobj" => 7,
        _ => 0,
    };
    (0..number_count).any(|index| !command.text(index).is_empty() && command.number(index).is_none())
}

/// Finds digits that follow a command's last digit and a comma, and that no command follows as it would a position.
fn first_split_number(expressions: &[Expression]) -> Option<&Expression> {
    let is_on_same_line = |a: &Expression, b: &Expression| a.line == b.line && Rc::ptr_eq(&a.source, &b.source);
    let is_number = |expression: &Expression| parse_strict(before_comment(&expression.text)).is_some();
    let is_split = |pair: &[Expression], is_last: bool| {
        pair[0].text.ends_with(|letter: char| letter.is_ascii_digit())
            && !is_number(&pair[0])
            && is_number(&pair[1])
            && (is_last || pair[1].text.contains(';'))
    };
    let has_split =
        |line: &&[Expression]| line.windows(2).enumerate().any(|(index, pair)| is_split(pair, index + 2 == line.len()));
    expressions.chunk_by(is_on_same_line).find(has_split)?.first()
}

/// Warns of each command name that is one edit away from a command that places objects.
///
/// Other unknown names are accepted, because OpenBVE has many commands that place nothing.
fn warn_of_typos(commands: &[Command<'_>], context: &LoadContext) {
    const KNOWN: [&str; 21] = [
        "track.curve",
        "track.pitch",
        "track.turn",
        "track.height",
        "track.ground",
        "track.rail",
        "track.railstart",
        "track.railend",
        "track.railtype",
        "track.wall",
        "track.wallend",
        "track.dike",
        "track.dikeend",
        "track.pole",
        "track.poleend",
        "track.freeobj",
        "track.form",
        "structure.rail",
        "structure.ground",
        "structure.freeobj",
        "structure.pole",
    ];
    /// A name that is longer than this cannot be one edit away from a known one.
    const MAX_NAME_BYTES: usize = 19;

    let mut seen = BTreeSet::new();
    for command in commands {
        let name = command.name.as_str();
        if name.len() > MAX_NAME_BYTES || !seen.insert(name) || KNOWN.contains(&name) {
            continue;
        }
        if let Some(similar) = KNOWN.iter().find(|known| strsim::osa_distance(known, name) == 1) {
            let message = format!("the command `{name}` is unknown, and was ignored; did you mean `{similar}`?");
            command.source.warn(context, command.line, message);
        }
    }
}
