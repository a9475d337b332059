//! Restores a CSV object or route that a spreadsheet has saved in its own way.
//!
//! OpenBVE knows no quotes, separates only with commas, and takes a semicolon for the start of a comment or of the next
//! argument. A spreadsheet quotes cells, and may separate them with semicolons or tabs and write decimal commas.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::encoding::lowercase_ascii;
use super::number::parse_strict;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::Deadline;

/// This much of a file tells how it was saved, and what kind of file it is.
const MAX_INSPECTED_BYTES: usize = 1 << 22;

const AMBIGUOUS_SEMICOLON: &str = "what follows the semicolon was taken for a comment; if semicolons are meant to \
                                   separate the commands, save the file with commas";
const AMBIGUOUS_COMMA: &str = "the comma in a number was taken for a decimal comma; if it is meant to separate \
                               thousands, save the file without such separators";

/// Returns the text as OpenBVE expects it, with the same line numbers. The offsets of warnings are line numbers.
///
/// If the deadline passes, the text ends early.
pub fn to_plain_text(mut text: String, deadline: Deadline, warnings: &mut ParseWarnings) -> String {
    let start = &text[..text.floor_char_boundary(MAX_INSPECTED_BYTES)];
    let declared = declared_delimiter(start);
    let delimiter = declared.unwrap_or_else(|| detect_delimiter(start, warnings));
    if declared.is_some() {
        text.replace_range(..text.find('\n').unwrap_or(text.len()), "");
    }
    if delimiter == b',' && !text.contains('"') {
        return text;
    }
    let mut splitter = CellSplitter::new(delimiter);
    let mut commas = DecimalCommas::default();
    let mut plain = String::with_capacity(text.len());
    for (line, row) in (1..).zip(text.lines()).take_while(|_| !deadline.has_passed()) {
        if delimiter == b',' && !row.contains('"') {
            plain += row;
        } else {
            // Among commas, a quoted cell may hold a whole row, so only a lone number can have a decimal comma.
            let restore =
                |cell: String| if delimiter != b',' || is_number(&cell) { commas.replace(&cell, line) } else { cell };
            plain += Vec::from_iter(splitter.split(row).into_iter().map(restore)).join(",").trim_end_matches(',');
        }
        plain.push('\n');
    }
    // Only the locales that write decimal commas use semicolons.
    if let Some(line) = commas.first_ambiguous_line.filter(|_| delimiter != b';' && !commas.has_certain_one) {
        warnings.add(AMBIGUOUS_COMMA, line);
    }
    plain
}

/// Returns the ASCII characters of a file as plain text in lower case, for finding out what kind of file it is.
pub fn keyword_text(file: &[u8]) -> String {
    let start = &file[..file.len().min(MAX_INSPECTED_BYTES)];
    to_plain_text(lowercase_ascii(start), Deadline::default(), &mut ParseWarnings::default())
}

/// Returns the delimiter of a first line such as `sep=;`, which Excel understands.
fn declared_delimiter(text: &str) -> Option<u8> {
    text.trim_start_matches('"').strip_prefix("sep=")?.bytes().next().filter(|byte| b",;\t|".contains(byte))
}

/// What the first two cells of a row are, if the row was split at the right delimiter.
#[derive(Clone, Copy, PartialEq)]
enum RowStart {
    /// A command of an object, and its first number.
    CommandAndNumber,
    /// A track position, and a command of a route.
    PositionAndCommand,
}

impl RowStart {
    fn of(row: &str, delimiter: u8) -> Option<Self> {
        let mut cells = row.split(char::from(delimiter)).map(|cell| cell.trim().trim_matches('"'));
        let first = cells.next()?;
        let second = cells.find(|cell| !cell.is_empty())?;
        let is_word = first.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && first.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if is_word && is_number(second) {
            Some(Self::CommandAndNumber)
        } else {
            (is_route_command(second) && is_number(first)).then_some(Self::PositionAndCommand)
        }
    }
}

fn is_number(cell: &str) -> bool {
    let with_point = if cell.contains(',') { Cow::from(cell.replacen(',', ".", 1)) } else { cell.into() };
    parse_strict(&with_point).is_some()
}

/// Returns whether a cell starts like `.Curve` or `Track.Curve`.
fn is_route_command(cell: &str) -> bool {
    cell.split_once('.').is_some_and(|(namespace, name)| {
        (namespace.is_empty() || namespace.eq_ignore_ascii_case("track"))
            && name.starts_with(|letter: char| letter.is_ascii_alphabetic())
    })
}

/// Returns the delimiter at which the most rows make sense.
fn detect_delimiter(text: &str, warnings: &mut ParseWarnings) -> u8 {
    /// The comma comes last, so that it wins a tie.
    const DELIMITERS: [u8; 3] = [b';', b'\t', b','];
    const MAX_ROWS: usize = 64;
    let makes_sense = |row: &&str| DELIMITERS.iter().any(|&delimiter| RowStart::of(row, delimiter).is_some());
    let rows: Vec<_> = text.lines().filter(makes_sense).take(MAX_ROWS).collect();
    let votes = |&delimiter: &u8| rows.iter().filter_map(|row| RowStart::of(row, delimiter)).count();
    let delimiter = DELIMITERS.into_iter().max_by_key(votes).unwrap_or(b',');
    if delimiter != b';' {
        return delimiter;
    }
    // In a route, `100;.Curve 300` may also be a command that was commented out. A spreadsheet pads its rows.
    match text.lines().position(|row| RowStart::of(row, b';') == Some(RowStart::PositionAndCommand)) {
        Some(index) if !has_equal_rows(text, b';') => {
            warnings.add(AMBIGUOUS_SEMICOLON, index + 1);
            b','
        }
        _ => b';',
    }
}

fn has_equal_rows(text: &str, delimiter: u8) -> bool {
    let mut splitter = CellSplitter::new(delimiter);
    // The end of the text may have been cut off in the middle of a row.
    let whole_rows = text.rsplit_once('\n').map_or(text, |(rows, _)| rows);
    let mut lengths = whole_rows.lines().filter(|row| !row.trim().is_empty()).map(|row| splitter.split(row).len());
    let first = lengths.next();
    lengths.all(|length| Some(length) == first)
}

/// Splits one row at a time, so that a stray quote cannot swallow the rows after it.
struct CellSplitter(Reader);

impl CellSplitter {
    fn new(delimiter: u8) -> Self {
        Self(ReaderBuilder::new().delimiter(delimiter).build())
    }

    fn split(&mut self, row: &str) -> Vec<String> {
        self.0.reset();
        let mut cells = Vec::new();
        let mut input = row.as_bytes();
        let mut cell = vec![0; row.len() + 1];
        let mut length = 0;
        loop {
            let (result, read, written) = self.0.read_field(input, &mut cell[length..]);
            input = &input[read..];
            length += written;
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    cells.push(String::from_utf8_lossy(&cell[..std::mem::take(&mut length)]).into_owned());
                }
                ReadFieldResult::OutputFull | ReadFieldResult::End => return cells,
            }
        }
    }
}

/// Replaces decimal commas, and notes whether they could be thousands separators instead.
#[derive(Default)]
struct DecimalCommas {
    first_ambiguous_line: Option<usize>,
    has_certain_one: bool,
}

impl DecimalCommas {
    fn replace(&mut self, cell: &str, line: usize) -> String {
        let mut parts = cell.split(',');
        let mut replaced = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let decimals = part.bytes().take_while(u8::is_ascii_digit).count();
            let is_in_number = decimals > 0 && replaced.ends_with(|letter: char| letter.is_ascii_digit());
            if is_in_number && decimals == 3 && !matches!(replaced.trim(), "0" | "-0") {
                self.first_ambiguous_line.get_or_insert(line);
            } else {
                self.has_certain_one |= is_in_number;
            }
            replaced.push(if is_in_number { '.' } else { ',' });
            replaced += part;
        }
        replaced
    }
}
