//! Reads files that a program wrote with decimal commas, as in `{ 11,31, 4,95, 0 }`.
//!
//! Such a program still puts a space after each comma that separates two numbers. A file that is read in the usual way
//! gives itself away by vectors that are too long.

use super::lexer::{Lexer, Token};
use super::syntax::Item;
use crate::common::text::take_until;

pub const AMBIGUOUS: &str =
    "a number seems to have a decimal comma, which cannot be told from a separator here: write a decimal point";

/// Returns the offset of the first item below this one whose numbers look as if they were split at a comma.
pub fn first_split_number(item: &Item<'_>) -> Option<usize> {
    const VECTOR_LISTS: [(&str, usize); 4] = [("Vertices", 3), ("Normals", 3), ("TVertices", 2), ("PivotPoints", 3)];
    let has_long_vectors = VECTOR_LISTS.iter().any(|&(keyword, length)| {
        item.is(keyword) && item.row_count > 0 && item.numbers.len() > length * item.row_count
    });
    if has_long_vectors || item.has_split_argument {
        return Some(item.offset);
    }
    item.children.iter().find_map(first_split_number)
}

/// Returns the file with a point for each lone comma between digits. Offsets stay the same.
///
/// Returns `None` if some number has a decimal point already, since the commas are then not all of one kind.
pub fn with_decimal_points(file: &[u8]) -> Option<Vec<u8>> {
    let mut repaired = file.to_vec();
    let mut lexer = Lexer { rest: file };
    loop {
        let number = match lexer.next() {
            Token::End => return Some(repaired),
            Token::Number(number) => number,
            _ => continue,
        };
        if number.fract() != 0.0 {
            return None;
        }
        // Several commas in one run of digits belong to a list of indices.
        let run_start = file.len() - lexer.rest.len();
        let run = take_until(&mut lexer.rest, |byte| !byte.is_ascii_digit() && byte != b',');
        if let [b',', decimals @ ..] = run.strip_suffix(b",").unwrap_or(run)
            && !decimals.is_empty()
            && !decimals.contains(&b',')
        {
            repaired[run_start] = b'.';
        }
    }
}
