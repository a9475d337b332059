//! The lexer for binary files. One list of numbers may hold the values of several members of an object.

use super::tokens::{Lexer, Token};
use crate::assets::reader::Reader;
use crate::scene::Result;

const TOKEN_NAME: u16 = 1;
const TOKEN_STRING: u16 = 2;
const TOKEN_INTEGER: u16 = 3;
const TOKEN_GUID: u16 = 5;
const TOKEN_INTEGER_LIST: u16 = 6;
const TOKEN_FLOAT_LIST: u16 = 7;
const TOKEN_OBRACE: u16 = 10;
const TOKEN_CBRACE: u16 = 11;
const TOKEN_COMMA: u16 = 19;
const TOKEN_SEMICOLON: u16 = 20;
const TOKEN_TEMPLATE: u16 = 31;

/// A position in a binary file.
#[derive(Clone)]
pub struct BinaryLexer<'a> {
    reader: Reader<'a>,
    /// The size of a float: 4 or 8.
    float_bytes: usize,
    /// The unread part of the current list of numbers.
    list: &'a [u8],
    list_has_floats: bool,
}

impl<'a> BinaryLexer<'a> {
    pub fn new(file: &'a [u8], start: usize, float_bytes: usize) -> Self {
        Self { reader: Reader::new(file).at(start), float_bytes, list: &[], list_has_floats: false }
    }

    /// Reads a count, and the bytes of that many items or of as many as the file has.
    fn counted_bytes(&mut self, item_bytes: usize) -> &'a [u8] {
        let count = self.reader.u32_as_usize().unwrap_or(usize::MAX);
        self.bytes_up_to(count.saturating_mul(item_bytes))
    }

    fn bytes_up_to(&mut self, length: usize) -> &'a [u8] {
        self.reader.bytes(length.min(self.reader.rest().len())).unwrap_or_default()
    }

    /// Advances to the next list of numbers. Returns false if anything but separators comes before it.
    fn next_list(&mut self) -> bool {
        loop {
            let mut ahead = self.reader;
            let Ok(kind @ (TOKEN_INTEGER | TOKEN_INTEGER_LIST | TOKEN_FLOAT_LIST | TOKEN_COMMA | TOKEN_SEMICOLON)) =
                ahead.u16()
            else {
                return false;
            };
            self.reader = ahead;
            self.list_has_floats = kind == TOKEN_FLOAT_LIST;
            self.list = match kind {
                TOKEN_INTEGER => self.bytes_up_to(4),
                TOKEN_INTEGER_LIST => self.counted_bytes(4),
                TOKEN_FLOAT_LIST => self.counted_bytes(self.float_bytes),
                _ => continue,
            };
            return true;
        }
    }

    #[inline(always)]
    fn list_item<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (item, rest) = self.list.split_first_chunk()?;
        self.list = rest;
        Some(*item)
    }
}

impl<'a> Lexer<'a> for BinaryLexer<'a> {
    fn token(&mut self) -> Result<Token<'a>> {
        loop {
            while self.next_list() {}
            self.list = &[];
            let start = self.reader;
            // A single byte at the end of the file is tolerated.
            let Ok(kind) = self.reader.u16() else { return Ok(Token::EndOfFile) };
            return Ok(match kind {
                TOKEN_NAME => Token::Word(self.counted_bytes(1)),
                TOKEN_STRING => Token::String(self.counted_bytes(1)),
                TOKEN_GUID => Token::Guid(self.bytes_up_to(16)),
                TOKEN_OBRACE => Token::OpenBrace,
                TOKEN_CBRACE => Token::CloseBrace,
                TOKEN_TEMPLATE => Token::Word(b"template"),
                // These are padding, and the punctuation and type keywords of templates.
                0 | 12..=18 | 40..=52 => continue,
                _ => return Err(start.error(format!("unknown token {kind}"))),
            });
        }
    }

    #[inline]
    fn number(&mut self) -> Option<f64> {
        loop {
            let value = match (self.list_has_floats, self.float_bytes) {
                (false, _) => self.list_item().map(u32::from_le_bytes).map(f64::from),
                (true, 4) => self.list_item().map(f32::from_le_bytes).map(f64::from),
                (true, _) => self.list_item().map(f64::from_le_bytes),
            };
            if let Some(value) = value {
                return Some(if value.abs() <= f32::MAX.into() { value } else { 0.0 });
            }
            if !self.next_list() {
                return None;
            }
        }
    }

    fn offset(&self) -> usize {
        self.reader.offset() - self.list.len()
    }

    fn max_numbers_left(&self) -> usize {
        (self.list.len() + self.reader.rest().len()) / 4
    }
}
