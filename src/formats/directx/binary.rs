//! The tokens of a binary file. Its lists of numbers run across the members of an object.

use super::tokens::{Token, Tokens};
use crate::assets::reader::Reader;
use crate::scene::Result;

const NAME: u16 = 1;
const STRING: u16 = 2;
const INTEGER: u16 = 3;
const GUID: u16 = 5;
const INTEGER_LIST: u16 = 6;
const FLOAT_LIST: u16 = 7;
const OPEN: u16 = 10;
const CLOSE: u16 = 11;
const COMMA: u16 = 19;
const SEMICOLON: u16 = 20;
const TEMPLATE: u16 = 31;

#[derive(Clone)]
pub struct BinaryTokens<'a> {
    reader: Reader<'a>,
    float_bytes: usize,
    /// What is left of the current list.
    list: &'a [u8],
    list_has_floats: bool,
}

impl<'a> BinaryTokens<'a> {
    pub fn new(file: &'a [u8], start: usize, float_bytes: usize) -> Self {
        Self { reader: Reader::new(file).at(start), float_bytes, list: &[], list_has_floats: false }
    }

    /// A counted run of items, or as much of it as the file has.
    fn counted(&mut self, item_bytes: usize) -> &'a [u8] {
        let count = self.reader.size().unwrap_or(usize::MAX);
        self.take(count.saturating_mul(item_bytes))
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        self.reader.bytes(length.min(self.reader.rest().len())).unwrap_or_default()
    }

    /// Moves on to the next list, if only separators come before it.
    fn next_list(&mut self) -> bool {
        loop {
            let mut ahead = self.reader;
            let Ok(kind @ (INTEGER | INTEGER_LIST | FLOAT_LIST | COMMA | SEMICOLON)) = ahead.u16() else {
                return false;
            };
            self.reader = ahead;
            self.list_has_floats = kind == FLOAT_LIST;
            self.list = match kind {
                INTEGER => self.take(4),
                INTEGER_LIST => self.counted(4),
                FLOAT_LIST => self.counted(self.float_bytes),
                _ => continue,
            };
            return true;
        }
    }

    #[inline(always)]
    fn item<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (item, rest) = self.list.split_first_chunk()?;
        self.list = rest;
        Some(*item)
    }
}

impl<'a> Tokens<'a> for BinaryTokens<'a> {
    fn token(&mut self) -> Result<Token<'a>> {
        loop {
            while self.next_list() {}
            self.list = &[];
            let start = self.reader;
            // One byte left over is no error.
            let Ok(kind) = self.reader.u16() else { return Ok(Token::End) };
            return Ok(match kind {
                NAME => Token::Word(self.counted(1)),
                STRING => Token::Text(self.counted(1)),
                GUID => Token::Guid(self.take(16)),
                OPEN => Token::Open,
                CLOSE => Token::Close,
                TEMPLATE => Token::Word(b"template"),
                // Padding, and the punctuation and types of templates.
                0 | 12..=18 | 40..=52 => continue,
                _ => return Err(start.error(format!("unknown token {kind}"))),
            });
        }
    }

    #[inline]
    fn number(&mut self) -> Option<f64> {
        loop {
            let value = match (self.list_has_floats, self.float_bytes) {
                (false, _) => self.item().map(u32::from_le_bytes).map(f64::from),
                (true, 4) => self.item().map(f32::from_le_bytes).map(f64::from),
                (true, _) => self.item().map(f64::from_le_bytes),
            };
            if let Some(value) = value {
                return Some(if value.abs() <= f32::MAX.into() { value } else { 0.0 });
            }
            self.next_list().then_some(())?;
        }
    }

    fn offset(&self) -> usize {
        self.reader.offset() - self.list.len()
    }

    fn most_numbers(&self) -> usize {
        (self.list.len() + self.reader.rest().len()) / 4
    }
}
