//! The tokens of a text file. Exporters place `,` and `;` as they please, so both are white space.

use super::tokens::{Token, Tokens};
use crate::scene::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Blank,
    Mark,
    Word,
}

const CLASSES: [Class; 256] = {
    let mut classes = [Class::Word; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            0..=b' ' | b',' | b';' => Class::Blank,
            b'{' | b'}' | b'"' | b'<' => Class::Mark,
            _ => Class::Word,
        };
        byte += 1;
    }
    classes
};

fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

/// 3ds Max calls things `Material #25`, and some exporters leave that as it is.
#[cold]
fn numbers_a_name(after_hash: &[u8]) -> bool {
    let digits = after_hash.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && matches!(after_hash[digits..].iter().find(|&&byte| byte != b' '), Some(b'{' | b'}'))
}

#[derive(Clone)]
pub struct TextTokens<'a> {
    length: usize,
    rest: &'a [u8],
}

impl<'a> TextTokens<'a> {
    pub fn new(file: &'a [u8], start: usize) -> Self {
        Self { length: file.len(), rest: &file[start..] }
    }

    #[inline(always)]
    fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) =
            self.rest.split_at(self.rest.iter().position(|&byte| stop(byte)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        loop {
            self.take_until(|byte| class(byte) != Class::Blank);
            match self.rest {
                [b'#', after @ ..] if numbers_a_name(after) => return,
                [b'#', ..] | [b'/', b'/', ..] => self.take_until(|byte| matches!(byte, b'\n' | b'\r')),
                _ => return,
            };
        }
    }

    fn word(&mut self) -> &'a [u8] {
        let ends = |&at: &usize| class(self.rest[at]) != Class::Word || self.rest[at..].starts_with(b"//");
        let (word, rest) = self.rest.split_at((0..self.rest.len()).find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// What is between the opening mark and `close`.
    fn enclosed(&mut self, close: u8) -> &'a [u8] {
        self.rest = &self.rest[1..];
        let inside = self.take_until(|byte| byte == close);
        self.rest = self.rest.get(1..).unwrap_or_default();
        inside
    }

    /// What C runtimes print for a float that is none, such as `-1.#IND00` or `nan`, reads as 0.
    #[cold]
    fn odd_number(&mut self) -> Option<f64> {
        let mut ahead = self.clone();
        let word = ahead.take_until(|byte| class(byte) != Class::Word).to_ascii_lowercase();
        let unsigned = word.strip_prefix(b"-").unwrap_or(&word);
        let value =
            if unsigned.starts_with(b"1.#") || unsigned.starts_with(b"nan(") || matches!(unsigned, b"nan" | b"inf") {
                0.0
            } else {
                let (value, length) = fast_float2::parse_partial::<f64, _>(&word).ok()?;
                match word[length..] {
                    [] | [b'f'] => {}
                    [b'#', ..] | [b'/', b'/', ..] => ahead.rest = &self.rest[length..],
                    _ => return None,
                }
                if value.abs() <= f32::MAX.into() { value } else { 0.0 }
            };
        *self = ahead;
        Some(value)
    }
}

impl<'a> Tokens<'a> for TextTokens<'a> {
    fn token(&mut self) -> Result<Token<'a>> {
        self.skip_blanks();
        Ok(match *self.rest {
            [] => Token::End,
            [b'"', ..] => Token::Text(self.enclosed(b'"')),
            [b'<', ..] => Token::Guid(self.enclosed(b'>').trim_ascii()),
            [brace @ (b'{' | b'}'), ..] => {
                self.rest = &self.rest[1..];
                if brace == b'{' { Token::Open } else { Token::Close }
            }
            _ => Token::Word(self.word()),
        })
    }

    #[inline]
    fn number(&mut self) -> Option<f64> {
        self.skip_blanks();
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((value, length))
                if value.abs() <= f32::MAX.into()
                    && self.rest.get(length).is_none_or(|&next| class(next) != Class::Word) =>
            {
                self.rest = &self.rest[length..];
                Some(value)
            }
            _ => self.odd_number(),
        }
    }

    fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    fn most_numbers(&self) -> usize {
        self.rest.len().div_ceil(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_through_any_separators_comments_and_runtimes() {
        let text = b"3;,,-0.5e1;;+2 // 7\r.25# 8\n4294967295\0-1.#IND00,1.#QNAN0;nan;1e99;1.5f;3DS {";
        let mut tokens = TextTokens::new(text, 0);
        let numbers: Vec<_> = std::iter::from_fn(|| tokens.number()).collect();
        assert_eq!(numbers, [3.0, -5.0, 2.0, 0.25, 4_294_967_295.0, 0.0, 0.0, 0.0, 0.0, 1.5]);
        assert_eq!(tokens.token().unwrap(), Token::Word(b"3DS"));
    }

    #[test]
    fn words_end_at_marks_and_strings_keep_their_bytes() {
        let mut tokens = TextTokens::new(br#"frm-1.a{<A-B>"c:\t;}"}"#, 0);
        let all: Vec<_> = (0..6).map(|_| tokens.token().unwrap()).collect();
        assert_eq!(
            all,
            [
                Token::Word(b"frm-1.a"),
                Token::Open,
                Token::Guid(b"A-B"),
                Token::Text(br"c:\t;}"),
                Token::Close,
                Token::End
            ]
        );
    }
}
