//! The lexer for text files. Exporters place `,` and `;` inconsistently, so both count as white space.

use encoding_rs::{GB18030, SHIFT_JIS};

use super::short_number;
use super::tokens::{Lexer, Token, to_dword};
use crate::assets::text::decode_exactly;
use crate::common::text::take_until;
use crate::scene::{Result, limits};

/// The role that a byte plays in the text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ByteClass {
    /// White space, a control character, a comma or a semicolon.
    Separator,
    /// A brace, or the start of a string or a GUID.
    Delimiter,
    /// A part of a word or a number.
    Word,
}

const BYTE_CLASSES: [ByteClass; 256] = {
    let mut classes = [ByteClass::Word; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            0..=b' ' | b',' | b';' => ByteClass::Separator,
            b'{' | b'}' | b'"' | b'<' => ByteClass::Delimiter,
            _ => ByteClass::Word,
        };
        byte += 1;
    }
    classes
};

fn class_of(byte: u8) -> ByteClass {
    BYTE_CLASSES[usize::from(byte)]
}

/// Returns whether a `#` is part of a name and does not start a comment.
///
/// 3ds Max uses names like `Material #25`, and some exporters write them unchanged.
#[cold]
fn hash_is_part_of_name(after_hash: &[u8]) -> bool {
    let digits = after_hash.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && matches!(after_hash[digits..].iter().find(|&&byte| byte != b' '), Some(b'{' | b'}'))
}

/// Returns whether the brace at `index` of a word is the second byte of a character in a double-byte code page.
fn is_trail_byte(text: &[u8], index: usize) -> bool {
    let (before, from_brace) = text.split_at(index);
    let Some(&lead) = before.last().filter(|lead| !lead.is_ascii()) else { return false };
    if index > limits::NAME_BYTES.max || std::str::from_utf8(before).is_ok() {
        return false;
    }
    let ends_character =
        |encoding| decode_exactly(encoding, &text[..=index]).is_some_and(|name| !name.ends_with(['{', '}']));
    // Higher bytes are also letters such as é, which a real brace may follow. The name must then go on, or be followed
    // by its object's own brace.
    let is_in_name = || match &from_brace[1..] {
        [next, ..] if !next.is_ascii() => true,
        rest => from_brace[0] == b'{' && rest.trim_ascii_start().starts_with(b"{"),
    };
    lead < 0xa0 && ends_character(SHIFT_JIS) || is_in_name() && [SHIFT_JIS, GB18030].into_iter().any(ends_character)
}

/// A position in a text file.
#[derive(Clone)]
pub struct TextLexer<'a> {
    file_length: usize,
    rest: &'a [u8],
}

impl<'a> TextLexer<'a> {
    pub fn new(file: &'a [u8], start: usize) -> Self {
        Self { file_length: file.len(), rest: &file[start..] }
    }

    #[inline(always)]
    fn skip_separators(&mut self) {
        take_until(&mut self.rest, |byte| class_of(byte) != ByteClass::Separator);
    }

    #[inline(always)]
    fn skip_separators_and_comments(&mut self) {
        loop {
            self.skip_separators();
            match self.rest {
                [b'#', after @ ..] if hash_is_part_of_name(after) => return,
                [b'#', ..] | [b'/', b'/', ..] => take_until(&mut self.rest, |byte| matches!(byte, b'\n' | b'\r')),
                _ => return,
            };
        }
    }

    fn word(&mut self) -> &'a [u8] {
        let ends_word = |&index: &usize| match self.rest[index..] {
            [b'/', b'/', ..] => true,
            [b'{' | b'}', ..] => !is_trail_byte(self.rest, index),
            _ => class_of(self.rest[index]) != ByteClass::Word,
        };
        let length = (0..self.rest.len()).find(ends_word).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    /// Reads from the opening delimiter to `close`, and returns what lies between them.
    fn delimited(&mut self, close: u8) -> &'a [u8] {
        self.rest = &self.rest[1..];
        let inside = take_until(&mut self.rest, |byte| byte == close);
        self.rest = self.rest.get(1..).unwrap_or_default();
        inside
    }

    /// Moves on by `length` bytes if a separator is there, and returns whether it is.
    #[inline(always)]
    fn skip_to_separator(&mut self, length: usize) -> bool {
        let is_separator = self.rest.get(length).is_some_and(|&byte| class_of(byte) == ByteClass::Separator);
        if is_separator {
            self.rest = &self.rest[length..];
        }
        is_separator
    }

    /// Reads a number that the fast paths rejected.
    #[inline(never)]
    fn general_number(&mut self) -> Option<f64> {
        self.skip_separators_and_comments();
        if let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(self.rest)
            && value.abs() <= f32::MAX.into()
            && self.rest.get(length).is_none_or(|&next| class_of(next) != ByteClass::Word)
        {
            self.rest = &self.rest[length..];
            return Some(value);
        }
        self.nonstandard_number()
    }

    /// Reads a number with an `f` or a comment straight after it, or one that is not a finite `f32`.
    ///
    /// The latter kind reads as 0. It includes what C runtimes print for NaN and infinity, such as `-1.#IND00`.
    #[cold]
    fn nonstandard_number(&mut self) -> Option<f64> {
        let mut after_word = self.rest;
        let word = take_until(&mut after_word, |byte| class_of(byte) != ByteClass::Word).to_ascii_lowercase();
        let unsigned = word.strip_prefix(b"-").unwrap_or(&word);
        if unsigned.starts_with(b"1.#") || unsigned.starts_with(b"nan(") || matches!(unsigned, b"nan" | b"inf") {
            self.rest = after_word;
            return Some(0.0);
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(&word).ok()?;
        self.rest = match word[length..] {
            [] | [b'f'] => after_word,
            [b'#', ..] | [b'/', b'/', ..] => &self.rest[length..],
            _ => return None,
        };
        Some(if value.abs() <= f32::MAX.into() { value } else { 0.0 })
    }
}

impl<'a> Lexer<'a> for TextLexer<'a> {
    fn token(&mut self) -> Result<Token<'a>> {
        self.skip_separators_and_comments();
        Ok(match *self.rest {
            [] => Token::EndOfFile,
            [b'"', ..] => Token::String(self.delimited(b'"')),
            [b'<', ..] => Token::Guid(self.delimited(b'>').trim_ascii()),
            [brace @ (b'{' | b'}'), ..] => {
                self.rest = &self.rest[1..];
                if brace == b'{' { Token::OpenBrace } else { Token::CloseBrace }
            }
            _ => Token::Word(self.word()),
        })
    }

    #[inline(always)]
    fn number(&mut self) -> Option<f64> {
        self.skip_separators();
        if let Some(text) = self.rest.first_chunk()
            && let Some(number) = short_number::decimal(text)
            && self.skip_to_separator(number.length)
        {
            return Some(number.value);
        }
        self.general_number()
    }

    #[inline(always)]
    fn dword(&mut self) -> Option<u32> {
        self.skip_separators();
        if let Some(&text) = self.rest.first_chunk()
            && let number = short_number::integer(text)
            && self.skip_to_separator(number.length)
        {
            return Some(number.value as u32);
        }
        self.general_number().map(to_dword)
    }

    /// The components of a vector are separated by semicolons, so one comma between two of those is a decimal comma.
    fn has_decimal_commas(&self) -> bool {
        const MAX_VECTORS: usize = 8;
        const MAX_BYTES: usize = 1024;
        let mut list = self.clone();
        let count = (list.number().unwrap_or(0.0) as usize).min(MAX_VECTORS);
        let text = String::from_utf8_lossy(&list.rest[..list.rest.len().min(MAX_BYTES)]);
        let is_whole = |part: &str| part.parse::<i64>().is_ok();
        let has_comma = |component: &str| {
            component.split_once(',').is_some_and(|(whole, decimals)| is_whole(whole) && is_whole(decimals))
        };
        let components =
            text.split(';').map(|text| text.trim_start_matches(',').trim()).filter(|text| !text.is_empty());
        // A list that separates the components by commas instead has two between semicolons, and ends sooner.
        let mut components =
            components.take(3 * count).take_while(|text| text.matches(',').count() < 2 && !text.contains('.'));
        components.any(has_comma)
    }

    fn offset(&self) -> usize {
        self.file_length - self.rest.len()
    }

    fn max_numbers_left(&self) -> usize {
        self.rest.len().div_ceil(2)
    }
}
