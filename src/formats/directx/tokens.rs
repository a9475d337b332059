//! What text and binary files both are to the parser: a flat run of tokens, without separators.

use crate::scene::Result;

/// A GUID as its text or its sixteen bytes. Only those of one file are ever compared.
pub type Guid<'a> = &'a [u8];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A type, a name or a keyword. In text, also a number that was not asked for as one.
    Word(&'a [u8]),
    Text(&'a [u8]),
    Guid(Guid<'a>),
    Open,
    Close,
    End,
}

pub trait Tokens<'a>: Clone {
    /// The next token, past any binary numbers that were not asked for.
    fn token(&mut self) -> Result<Token<'a>>;

    /// The next value if it is a number. Always finite, and exact for any `u32`.
    fn number(&mut self) -> Option<f64>;

    fn offset(&self) -> usize;

    /// No more numbers than this can be left, so it is safe to allocate for.
    fn most_numbers(&self) -> usize;
}
