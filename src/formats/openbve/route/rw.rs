//! The RW dialect of routes, which has other separators than CSV but the same commands.

use crate::formats::openbve::encoding::trim;
use crate::formats::openbve::number::parse_strict;

/// The syntax of a route and of the files that it includes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Csv,
    Rw,
}

/// Returns whether a line of an RW file ends the description with which the file may open.
pub fn ends_description(line: &str) -> bool {
    let line = trim(line);
    line.starts_with('$') || section_name(without_comment(line)).is_some()
}

/// Returns the namespace of the commands below a line such as `[Railway]`.
pub fn section_name(text: &str) -> Option<String> {
    let name = trim(trim(text).strip_prefix('[')?.strip_suffix(']')?).to_ascii_lowercase();
    Some(match name.as_str() {
        "object" => "structure".to_owned(),
        "railway" => "track".to_owned(),
        _ => name,
    })
}

/// Cuts a line at a `;` outside parentheses, unless an `=` comes first.
pub fn without_comment(line: &str) -> &str {
    let mut depth = 0_usize;
    for (index, letter) in line.char_indices() {
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '=' if depth == 0 => break,
            ';' if depth == 0 => return &line[..index],
            _ => {}
        }
    }
    line
}

/// Rewrites an expression as CSV would have it. `namespace` is that of its section.
pub fn to_csv(text: &str, namespace: &str) -> String {
    let text = text.replace(',', ";");
    let Some((name, value)) = text.split_once('=').filter(|(name, _)| name.contains('(') == name.contains(')')) else {
        return text;
    };
    let name = trim(name);
    if namespace == "cycle" && parse_strict(name).is_some() {
        format!("Ground({name}) {value}")
    } else {
        format!("{name} {value}")
    }
}
