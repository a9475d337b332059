//! The tokens of a text file. Exporters place `,` and `;` as they please, so both are white space.

use super::tokens::{Token, Tokens};
use crate::common::text::take_until;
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

/// The value and the number of the digits that eight bytes start with, found without a branch.
#[inline(always)]
fn digits(bytes: [u8; 8]) -> (u64, usize) {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(bytes) ^ (EACH * 0x30);
    let count = ((values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)).trailing_zeros() / 8;
    let aligned = values.unbounded_shl(64 - 8 * count);
    let pairs = (aligned.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

/// A number as exporters print nearly all, and its length: at most seven digits on each side of a point, and then a separator.
/// Both operands of the division are exact, so it rounds as a full parser does.
#[inline(always)]
fn short_number(text: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [u64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    let text = text.first_chunk::<24>()?;
    let sign = usize::from(text[0] == b'-');
    let (whole, count) = digits(*text[sign..].first_chunk()?);
    let mut value = whole as i64 as f64;
    let mut length = sign + count;
    if text[length] == b'.' {
        let (fraction, places) = digits(*text[length + 1..].first_chunk()?);
        let power = *POWERS.get(places)?;
        value = (whole * power + fraction) as i64 as f64 / power as i64 as f64;
        length = length + 1 + places;
    }
    let signed = f64::from_bits(value.to_bits() | (sign as u64) << 63);
    ((1..8).contains(&count) && class(text[length]) == Class::Blank).then_some((signed, length))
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
    fn skip_blanks(&mut self) {
        loop {
            take_until(&mut self.rest, |byte| class(byte) != Class::Blank);
            match self.rest {
                [b'#', after @ ..] if numbers_a_name(after) => return,
                [b'#', ..] | [b'/', b'/', ..] => take_until(&mut self.rest, |byte| matches!(byte, b'\n' | b'\r')),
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
        let inside = take_until(&mut self.rest, |byte| byte == close);
        self.rest = self.rest.get(1..).unwrap_or_default();
        inside
    }

    #[inline(never)]
    fn long_number(&mut self) -> Option<f64> {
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

    /// What C runtimes print for a float that is none, such as `-1.#IND00` or `nan`, reads as 0.
    #[cold]
    fn odd_number(&mut self) -> Option<f64> {
        let mut ahead = self.clone();
        let word = take_until(&mut ahead.rest, |byte| class(byte) != Class::Word).to_ascii_lowercase();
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
        let Some((value, length)) = short_number(self.rest) else { return self.long_number() };
        self.rest = &self.rest[length..];
        Some(value)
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

    proptest::proptest! {
            #[test]
            fn a_short_number_is_what_the_standard_parser_makes_of_it(text in "-?[0-9]{1,9}(\\.[0-9]{0,9})?") {
                let padded = format!("{text};{:30}", "");
                let ours = TextTokens::new(padded.as_bytes(), 0).number().unwrap();
    let theirs = text.parse::<f64>().unwrap();
                proptest::prop_assert_eq!(ours.to_bits(), theirs.to_bits());
            }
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
