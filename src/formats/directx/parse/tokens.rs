//! The interface that text and binary files share: a flat stream of tokens, without separators.

use crate::scene::Result;

/// A token of either encoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A template name, an object name or a keyword. In a text file, [`Lexer::token`] also gives numbers as words.
    Word(&'a [u8]),
    String(&'a [u8]),
    /// A GUID, as its text or as its sixteen bytes. GUIDs are only ever compared within one file.
    Guid(&'a [u8]),
    OpenBrace,
    CloseBrace,
    EndOfFile,
}

/// A position in a stream of tokens. The parser clones it to look ahead.
pub trait Lexer<'a>: Clone {
    /// Reads the next token, skipping any unread binary numbers before it.
    fn token(&mut self) -> Result<Token<'a>>;

    /// Reads the next value if it is a number. The result is always finite, and is exact for any `u32`.
    fn number(&mut self) -> Option<f64>;

    /// Reads a count or an index. A negative number becomes `u32::MAX`, which is out of range as an index.
    #[inline]
    fn dword(&mut self) -> Option<u32> {
        self.number().map(to_dword)
    }

    /// Returns whether the counted list of vectors that comes next is written with decimal commas.
    fn has_decimal_commas(&self) -> bool {
        false
    }

    /// Returns the byte offset of the next value.
    fn offset(&self) -> usize;

    /// Returns an upper bound on how many numbers are left, which is safe to allocate for.
    fn max_numbers_left(&self) -> usize;
}

pub(super) fn to_dword(number: f64) -> u32 {
    if number < 0.0 { u32::MAX } else { number as u32 }
}
