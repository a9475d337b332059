//! The syntax of text MDL, which is a tree of items. Only the few keywords that affect the tree's shape are known here.

use super::lexer::{Lexer, Token};
use crate::assets::reader::sanitise;
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Deadline, DeadlinePoll, limits};

/// A keyword with its arguments and the contents of its braces, as in `Anim "Stand" { NonLooping, }`.
#[derive(Default)]
pub struct Item<'a> {
    keyword: &'a [u8],
    /// The string argument, or the word that follows `FilterMode`.
    string: Option<&'a [u8]>,
    /// The numbers that follow the keyword.
    pub arguments: Vec<f64>,
    /// The numbers in the block that belong to no child, flattened out of any inner braces.
    pub numbers: Vec<f64>,
    /// The number of pairs of inner braces that `numbers` came from.
    pub row_count: usize,
    /// Whether a comma and a digit come straight after the last argument, as in `Alpha 0,5`.
    pub has_split_argument: bool,
    /// The index in `numbers` of each key's time.
    pub key_starts: Vec<usize>,
    pub children: Vec<Item<'a>>,
    /// The position in the file, for warnings.
    pub offset: usize,
}

struct Parser<'a, 'f> {
    lexer: Lexer<'a>,
    file_length: usize,
    deadline: DeadlinePoll,
    warnings: &'f mut ParseWarnings,
}

/// Parses a file into a root item whose children are the top-level blocks.
pub fn parse<'a>(file: &'a [u8], deadline: Deadline, warnings: &mut ParseWarnings) -> Item<'a> {
    let mut parser = Parser {
        lexer: Lexer { rest: file },
        file_length: file.len(),
        deadline: DeadlinePoll::new(deadline),
        warnings,
    };
    let mut root = Item::default();
    parser.block(&mut root, 0);
    root
}

/// Returns whether a word only introduces the values after it, and so starts no item.
fn is_filler(word: &[u8]) -> bool {
    ["static", "InTan", "OutTan"].iter().any(|filler| word.eq_ignore_ascii_case(filler.as_bytes()))
}

/// Returns whether text starts with a comma and digits that are not the time of a key.
fn starts_with_decimals(text: &[u8]) -> bool {
    let [b',', after_comma @ ..] = text else { return false };
    let digits = after_comma.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && !after_comma[digits..].trim_ascii_start().starts_with(b":")
}

impl<'a> Parser<'a, '_> {
    /// Parses the contents of a block into `parent`, up to and including its closing brace.
    fn block(&mut self, parent: &mut Item<'a>, depth: usize) {
        let mut open_braces = 0usize;
        while !self.deadline.has_passed() {
            match self.lexer.next() {
                Token::Number(number) => parent.numbers.push(number),
                Token::Punctuation(b':') if !parent.numbers.is_empty() => {
                    parent.key_starts.push(parent.numbers.len() - 1)
                }
                Token::Punctuation(b'{') => {
                    open_braces += 1;
                    parent.row_count += 1;
                }
                Token::Punctuation(b'}') if open_braces == 0 && depth > 0 => return,
                Token::Punctuation(b'}') => open_braces = open_braces.saturating_sub(1),
                Token::Word(word) if is_filler(word) => {}
                Token::Word(keyword) => parent.children.push(self.item(keyword, depth)),
                Token::End if depth == 1 => {
                    return self.warnings.add("the file ends inside a block", self.file_length);
                }
                Token::End => return,
                _ => {}
            }
        }
    }

    /// Parses the arguments and the block that follow a keyword.
    fn item(&mut self, keyword: &'a [u8], depth: usize) -> Item<'a> {
        let mut item = Item { keyword, offset: self.file_length - self.lexer.rest.len(), ..Item::default() };
        loop {
            let mut lookahead = self.lexer;
            match lookahead.next() {
                Token::Number(number) if lookahead.peek() != Token::Punctuation(b':') => {
                    item.arguments.push(number);
                    item.has_split_argument = starts_with_decimals(lookahead.rest);
                }
                Token::String(string) => item.string = Some(string),
                Token::Word(b"<=") => {}
                Token::Word(word) if item.is("FilterMode") && item.string.is_none() => item.string = Some(word),
                Token::Punctuation(b'{') if depth < limits::NESTING.max => {
                    self.lexer = lookahead;
                    self.block(&mut item, depth + 1);
                    return item;
                }
                Token::Punctuation(b'{') => {
                    self.warnings.add("a block is over the limit of levels of nesting", item.offset);
                    return item;
                }
                _ => return item,
            }
            self.lexer = lookahead;
        }
    }
}

impl Item<'_> {
    /// Returns whether the item has this keyword, ignoring letter case.
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword.as_bytes())
    }

    pub fn lower_case_keyword(&self) -> String {
        String::from_utf8_lossy(self.keyword).to_ascii_lowercase()
    }

    /// Returns the string argument in the file's own code page.
    pub fn stored_string(&self) -> &[u8] {
        self.string.unwrap_or_default()
    }

    pub fn string_argument(&self) -> String {
        legacy_name(self.stored_string())
    }

    /// Returns the children with this keyword.
    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |item| item.is(keyword))
    }

    /// Returns the last child with this keyword.
    pub fn get(&self, keyword: &str) -> Option<&Self> {
        self.children.iter().rfind(|item| item.is(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    /// Returns a child's string argument, or an empty string.
    pub fn string(&self, keyword: &str) -> String {
        self.get(keyword).map(Self::string_argument).unwrap_or_default()
    }

    /// Returns a child's first numeric argument.
    pub fn number(&self, keyword: &str) -> Option<f64> {
        self.get(keyword)?.arguments.first().copied()
    }

    /// Returns a child's first numeric argument, or 0.
    pub fn float(&self, keyword: &str) -> f32 {
        self.number(keyword).unwrap_or(0.0) as f32
    }

    /// Returns a child's argument as an index, or `None` if it is absent or negative.
    pub fn id(&self, keyword: &str) -> Option<usize> {
        self.number(keyword).filter(|&id| id >= 0.0).map(|id| id as usize)
    }

    /// Returns the numbers in a child's block, in groups of `N`.
    pub fn rows<const N: usize>(&self, keyword: &str) -> Vec<[f32; N]> {
        self.get(keyword).map(Self::to_rows).unwrap_or_default()
    }

    /// Returns the numbers in this item's block, in groups of `N`.
    pub fn to_rows<const N: usize>(&self) -> Vec<[f32; N]> {
        self.numbers.as_chunks().0.iter().map(|row: &[f64; N]| row.map(|number| sanitise(number as f32))).collect()
    }

    /// Returns the first `N` numbers in a child's block, or zeros.
    pub fn row<const N: usize>(&self, keyword: &str) -> [f32; N] {
        self.rows(keyword).first().copied().unwrap_or([0.0; N])
    }

    /// Returns the union of the flags whose keywords are among the children.
    pub fn flags<F: Copy + FromIterator<F>>(&self, flags: &[(&str, F)]) -> F {
        flags.iter().filter(|(keyword, _)| self.has(keyword)).map(|&(_, flag)| flag).collect()
    }
}
