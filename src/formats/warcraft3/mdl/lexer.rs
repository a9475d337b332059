//! The tokens of text MDL.

use crate::common::text::take_until;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a [u8]),
    String(&'a [u8]),
    Number(f64),
    Punctuation(u8),
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub rest: &'a [u8],
}

impl<'a> Lexer<'a> {
    pub fn next(&mut self) -> Token<'a> {
        loop {
            take_until(&mut self.rest, |byte| byte > b' ');
            match *self.rest {
                [] => return Token::End,
                [b'/', b'/', ..] => {
                    take_until(&mut self.rest, |byte| matches!(byte, b'\n' | b'\r'));
                }
                [b'"', ..] => return self.string(),
                [punctuation @ (b'{' | b'}' | b',' | b':'), ..] => {
                    self.rest = &self.rest[1..];
                    return Token::Punctuation(punctuation);
                }
                _ => return self.word_or_number(),
            }
        }
    }

    /// Reads a quoted string. Strings have no escapes.
    fn string(&mut self) -> Token<'a> {
        self.rest = &self.rest[1..];
        let string = take_until(&mut self.rest, |byte| byte == b'"');
        self.rest = self.rest.get(1..).unwrap_or_default();
        Token::String(string)
    }

    fn word_or_number(&mut self) -> Token<'a> {
        let word = take_until(&mut self.rest, |byte| byte <= b' ' || b"{},:\"".contains(&byte));
        match fast_float2::parse_partial::<f64, _>(word) {
            // Microsoft's C library prints values that are not finite like `1.#QNAN`.
            Ok((_, length)) if word.get(length) == Some(&b'#') => Token::Number(0.0),
            Ok((value, length)) if length == word.len() || !word[0].is_ascii_alphabetic() => {
                Token::Number(if value.is_finite() { value.clamp(-1e12, 1e12) } else { 0.0 })
            }
            _ => Token::Word(word),
        }
    }

    pub fn peek(mut self) -> Token<'a> {
        self.next()
    }
}

/// Returns whether a file starts like an MDL: with a `Version` block or a `Model` block.
pub fn has_mdl_header(head: &[u8]) -> bool {
    let head = crate::assets::text::without_mark(&head[..head.len().min(crate::formats::LONG_HEAD_BYTES)]);
    let mut lexer = Lexer { rest: &head };
    match (lexer.next(), lexer.next()) {
        (Token::Word(first), Token::Punctuation(b'{')) => {
            first.eq_ignore_ascii_case(b"Version")
                && match lexer.next() {
                    Token::Word(word) => word.eq_ignore_ascii_case(b"FormatVersion"),
                    other => other == Token::End,
                }
        }
        (Token::Word(first), Token::String(_)) => {
            first.eq_ignore_ascii_case(b"Model") && lexer.next() == Token::Punctuation(b'{')
        }
        _ => false,
    }
}
