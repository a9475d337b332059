//! The syntax of text MDL: a tree of named items. It knows no keyword but those that shape the tree.

use crate::assets::reader::sanitise;
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::common::text::take_until;
use crate::scene::limits;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a [u8]),
    Text(&'a [u8]),
    Number(f64),
    Mark(u8),
    End,
}

#[derive(Clone, Copy)]
struct Lexer<'a> {
    rest: &'a [u8],
}

impl<'a> Lexer<'a> {
    fn next(&mut self) -> Token<'a> {
        loop {
            take_until(&mut self.rest, |byte| byte > b' ');
            match *self.rest {
                [] => return Token::End,
                [b'/', b'/', ..] => _ = take_until(&mut self.rest, |byte| matches!(byte, b'\n' | b'\r')),
                [mark @ (b'{' | b'}' | b',' | b':' | b'"'), ..] => {
                    self.rest = &self.rest[1..];
                    if mark != b'"' {
                        return Token::Mark(mark);
                    }
                    let text = take_until(&mut self.rest, |byte| byte == b'"');
                    self.rest = self.rest.get(1..).unwrap_or_default();
                    return Token::Text(text);
                }
                _ => {
                    let word = take_until(&mut self.rest, |byte| byte <= b' ' || b"{},:\"".contains(&byte));
                    return match fast_float2::parse_partial::<f64, _>(word) {
                        // Such as `1.#QNAN`.
                        Ok((_, length)) if word.get(length) == Some(&b'#') => Token::Number(0.0),
                        Ok((value, length)) if length == word.len() || !word[0].is_ascii_alphabetic() => {
                            Token::Number(if value.is_finite() { value.clamp(-1e12, 1e12) } else { 0.0 })
                        }
                        _ => Token::Word(word),
                    };
                }
            }
        }
    }

    fn peek(mut self) -> Token<'a> {
        self.next()
    }
}

pub fn recognises(head: &[u8]) -> bool {
    let head = crate::assets::text::without_mark(&head[..head.len().min(crate::formats::LONG_HEAD_BYTES)]);
    let mut lexer = Lexer { rest: &head };
    match (lexer.next(), lexer.next()) {
        (Token::Word(first), Token::Mark(b'{')) => {
            first.eq_ignore_ascii_case(b"Version")
                && match lexer.next() {
                    Token::Word(word) => word.eq_ignore_ascii_case(b"FormatVersion"),
                    other => other == Token::End,
                }
        }
        (Token::Word(first), Token::Text(_)) => {
            first.eq_ignore_ascii_case(b"Model") && lexer.next() == Token::Mark(b'{')
        }
        _ => false,
    }
}

/// A word, its arguments, and what is between its braces.
#[derive(Default)]
pub struct Item<'a> {
    name: &'a [u8],
    text: Option<&'a [u8]>,
    pub arguments: Vec<f64>,
    /// All that stand loose in its block, however they are grouped.
    pub numbers: Vec<f64>,
    /// Where in `numbers` each key's time is.
    pub key_starts: Vec<usize>,
    pub items: Vec<Item<'a>>,
    pub offset: usize,
}

struct Parser<'a, 'f> {
    lexer: Lexer<'a>,
    length: usize,
    parse_warnings: &'f mut ParseWarnings,
}

pub fn parse<'a>(file: &'a [u8], parse_warnings: &mut ParseWarnings) -> Item<'a> {
    let mut parser = Parser { lexer: Lexer { rest: file }, length: file.len(), parse_warnings };
    let mut top = Item::default();
    parser.block(&mut top, 0);
    top
}

impl<'a> Parser<'a, '_> {
    fn block(&mut self, out: &mut Item<'a>, depth: usize) {
        let mut open = 0usize;
        loop {
            match self.lexer.next() {
                Token::Number(number) => out.numbers.push(number),
                Token::Mark(b':') => out.key_starts.extend(out.numbers.len().checked_sub(1)),
                Token::Mark(b'{') => open += 1,
                Token::Mark(b'}') if open == 0 && depth > 0 => return,
                Token::Mark(b'}') => open = open.saturating_sub(1),
                Token::Word(word)
                    if [&b"static"[..], b"InTan", b"OutTan"].iter().any(|filler| word.eq_ignore_ascii_case(filler)) => {
                }
                Token::Word(name) => out.items.push(self.item(name, depth)),
                Token::End if depth == 1 => {
                    return self.parse_warnings.add("the file ends inside a block", self.length);
                }
                Token::End => return,
                _ => {}
            }
        }
    }

    fn item(&mut self, name: &'a [u8], depth: usize) -> Item<'a> {
        let mut item = Item { name, offset: self.length - self.lexer.rest.len(), ..Item::default() };
        loop {
            let mut ahead = self.lexer;
            match ahead.next() {
                Token::Number(number) if ahead.peek() != Token::Mark(b':') => item.arguments.push(number),
                Token::Text(text) => item.text = Some(text),
                Token::Word(b"<=") => {}
                Token::Word(word) if item.is("FilterMode") && item.text.is_none() => item.text = Some(word),
                Token::Mark(b'{') if depth < limits::NESTING.max => {
                    self.lexer = ahead;
                    self.block(&mut item, depth + 1);
                    return item;
                }
                Token::Mark(b'{') => {
                    self.parse_warnings.add("a block is over the limit of levels of nesting", item.offset);
                    return item;
                }
                _ => return item,
            }
            self.lexer = ahead;
        }
    }
}

impl Item<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }

    pub fn kind(&self) -> String {
        String::from_utf8_lossy(self.name).to_ascii_lowercase()
    }

    pub fn own_text(&self) -> String {
        legacy_name(self.text.unwrap_or_default())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.items.iter().filter(move |item| item.is(name))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.items.iter().rfind(|item| item.is(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).map(Self::own_text).unwrap_or_default()
    }

    pub fn value(&self, name: &str) -> Option<f64> {
        self.get(name)?.arguments.first().copied()
    }

    pub fn float(&self, name: &str) -> f32 {
        self.value(name).unwrap_or(0.0) as f32
    }

    /// `None` if it is absent or negative.
    pub fn id(&self, name: &str) -> Option<usize> {
        self.value(name).filter(|&id| id >= 0.0).map(|id| id as usize)
    }

    /// The loose numbers of a child, `N` at a time.
    pub fn rows<const N: usize>(&self, name: &str) -> Vec<[f32; N]> {
        self.get(name).map(Self::own_rows).unwrap_or_default()
    }

    pub fn own_rows<const N: usize>(&self) -> Vec<[f32; N]> {
        self.numbers.as_chunks().0.iter().map(|row: &[f64; N]| row.map(|number| sanitise(number as f32))).collect()
    }

    pub fn row<const N: usize>(&self, name: &str) -> [f32; N] {
        self.rows(name).first().copied().unwrap_or([0.0; N])
    }

    /// The bits of those flags that it has.
    pub fn flags(&self, flags: &[(&str, u32)]) -> u32 {
        flags.iter().filter(|(name, _)| self.has(name)).fold(0, |all, (_, bit)| all | bit)
    }
}
