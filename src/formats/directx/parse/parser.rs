//! The syntax that all objects share: headers, children, references, numbers and lists.

use std::collections::BTreeMap;

use glam::Mat4;

use super::tokens::{Lexer, Token};
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::directx::document::{Document, ObjectId};
use crate::scene::{Deadline, DeadlinePoll, Result, limits};

/// The length at which a list is cut off. No model within the limits has a longer one.
pub const MAX_LIST_LENGTH: usize = 4 * limits::VERTICES.max;

/// The state of parsing one file. The methods for particular templates are in the neighbouring modules.
pub struct Parser<L> {
    pub lexer: L,
    pub document: Document,
    pub warnings: ParseWarnings,
    /// The most recent `AnimTicksPerSecond`.
    pub ticks_per_second: Option<f64>,
    /// The number of triangles in the meshes so far.
    pub triangle_count: usize,
    /// The nesting depth: 0 at the top level, 1 inside a top-level object, and one more inside each frame.
    pub depth: usize,
    /// Named objects that have no meaning where they are stored, but that a later reference may use.
    deferred: BTreeMap<String, DeferredObject<L>>,
    /// The number of bytes parsed again because of such references.
    bytes_reparsed: usize,
    /// Once the deadline has passed, every list and object ends at once.
    deadline: DeadlinePoll,
}

/// An object that was skipped, and that can be parsed when a reference names it.
#[derive(Clone)]
struct DeferredObject<L> {
    template: String,
    /// A lexer at the start of the object's data.
    data: L,
}

/// A child of an object. Children follow the object's data.
pub enum Item {
    /// An object whose opening brace has been read. Its template name is in lower case.
    Object {
        template: String,
        id: ObjectId,
    },
    Reference(ObjectId),
}

impl<'a, L: Lexer<'a>> Parser<L> {
    pub fn new(lexer: L, deadline: Deadline) -> Self {
        Self {
            lexer,
            document: Document::default(),
            warnings: ParseWarnings::default(),
            ticks_per_second: None,
            triangle_count: 0,
            depth: 0,
            deferred: BTreeMap::new(),
            bytes_reparsed: 0,
            deadline: DeadlinePoll::new(deadline),
        }
    }

    /// Adds a warning at the current position.
    pub fn warn(&mut self, cause: &'static str) {
        self.warnings.add(cause, self.lexer.offset());
    }

    pub fn is_at_end(&mut self) -> bool {
        self.deadline.has_passed() || matches!(self.lexer.clone().token(), Ok(Token::EndOfFile))
    }

    fn token(&mut self) -> Result<Token<'a>> {
        if self.deadline.has_passed() { Ok(Token::EndOfFile) } else { self.lexer.token() }
    }

    /// Reads the start of the current object's next child. Returns `None` after reading the object's closing brace.
    pub fn next_item(&mut self) -> Result<Option<Item>> {
        let mut words: Vec<&[u8]> = Vec::new();
        loop {
            // Surplus numbers are skipped, but a number after a template name is part of the object's name.
            while words.is_empty() && !self.deadline.has_passed() && self.lexer.number().is_some() {}
            match self.token()? {
                Token::Word(word) => push_word(&mut words, word),
                Token::String(name) if !words.is_empty() => push_word(&mut words, name),
                Token::String(_) | Token::Guid(_) => {}
                Token::OpenBrace => {
                    let Some((template, name)) = words.split_first() else {
                        return Ok(Some(Item::Reference(self.reference()?)));
                    };
                    let template = String::from_utf8_lossy(template).to_ascii_lowercase();
                    let offset = self.lexer.offset();
                    let id = ObjectId { name: legacy_name(&name.join(&b' ')), offset, guid: self.optional_guid() };
                    return Ok(Some(Item::Object { template, id }));
                }
                Token::CloseBrace => return Ok(None),
                Token::EndOfFile => {
                    self.warn_if_inside_object();
                    return Ok(None);
                }
            }
        }
    }

    /// Calls `visit` with the template name of each child of the current object. `visit` must read the whole child.
    ///
    /// A reference to a [deferred](Parser::defer_object) object is parsed as if that object were stored in its place.
    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        while let Some(item) = self.next_item()? {
            match item {
                Item::Object { template, .. } => visit(self, &template)?,
                Item::Reference(id) => {
                    let Some(DeferredObject { template, data }) = self.deferred.get(&id.name).cloned() else {
                        self.warnings.add("a reference names no earlier object that can stand there", id.offset);
                        continue;
                    };
                    let start = data.offset();
                    let after_reference = std::mem::replace(&mut self.lexer, data);
                    visit(self, &template)?;
                    self.bytes_reparsed += self.lexer.offset() - start;
                    self.lexer = after_reference;
                    limits::LOAD_WORK
                        .check(self.bytes_reparsed)
                        .map_err(|error| error.context("with its references followed"))?;
                }
            }
        }
        Ok(())
    }

    /// Skips the current object, and remembers where it is in case a later reference names it.
    pub fn defer_object(&mut self, template: &str, name: String) -> Result<()> {
        let object = || DeferredObject { template: template.to_owned(), data: self.lexer.clone() };
        self.deferred.entry(name).or_insert_with(object);
        limits::PARTS.check(self.deferred.len())?;
        self.skip_object()
    }

    /// Skips the rest of the current object, including its closing brace.
    pub fn skip_object(&mut self) -> Result<()> {
        let mut open_braces = 1usize;
        while open_braces > 0 {
            match self.token()? {
                Token::OpenBrace => open_braces += 1,
                Token::CloseBrace => open_braces -= 1,
                Token::EndOfFile => {
                    self.warn_if_inside_object();
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the data of the current object with `read`, and skips its children.
    pub fn leaf_object<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> Result<R> {
        let data = read(self);
        self.skip_object()?;
        Ok(data)
    }

    fn warn_if_inside_object(&mut self) {
        if self.depth > 0 {
            self.warn("the file ends inside an object");
            self.depth = 0;
        }
    }

    fn optional_guid(&mut self) -> Option<Vec<u8>> {
        let mut ahead = self.lexer.clone();
        if ahead.number().is_some() {
            return None;
        }
        let Ok(Token::Guid(guid)) = ahead.token() else { return None };
        self.lexer = ahead;
        Some(guid.to_ascii_lowercase())
    }

    /// Reads a reference whose opening brace has been read.
    fn reference(&mut self) -> Result<ObjectId> {
        let mut words = Vec::new();
        let mut guid = None;
        let offset = self.lexer.offset();
        loop {
            match self.token()? {
                Token::Word(word) | Token::String(word) => push_word(&mut words, word),
                Token::Guid(bytes) => guid = Some(bytes.to_ascii_lowercase()),
                Token::OpenBrace => self.skip_object()?,
                Token::CloseBrace | Token::EndOfFile => {
                    return Ok(ObjectId { name: legacy_name(&words.join(&b' ')), guid, offset });
                }
            }
        }
    }

    #[inline(always)]
    pub fn floats<const N: usize>(&mut self) -> Option<[f32; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.lexer.number()? as f32;
        }
        Some(values)
    }

    #[inline(always)]
    pub fn dword(&mut self) -> Option<u32> {
        self.lexer.dword()
    }

    pub fn string(&mut self) -> Option<&'a [u8]> {
        let mut ahead = self.lexer.clone();
        let Ok(Token::String(text)) = ahead.token() else { return None };
        self.lexer = ahead;
        Some(text)
    }

    pub fn matrix(&mut self) -> Mat4 {
        let Some(floats) = self.floats() else {
            self.warn("a matrix has fewer than 16 numbers");
            return Mat4::IDENTITY;
        };
        Mat4::from_cols_array(&floats)
    }

    /// Reads a count, and then an [array](Parser::array) of that length.
    pub fn counted_array<T>(&mut self, read_item: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let count = self.dword().unwrap_or(0) as usize;
        self.array(count, read_item)
    }

    /// Reads `count` items, or warns and returns as many as there are.
    pub fn array<T>(&mut self, count: usize, mut read_item: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let start = self.lexer.offset();
        let mut items = self.with_room_for(count);
        while items.len() < count.min(MAX_LIST_LENGTH)
            && !self.deadline.has_passed()
            && let Some(item) = read_item(self)
        {
            items.push(item);
        }
        if items.len() < count {
            self.warnings.add("a count is larger than the data that follows it", start);
        }
        items
    }

    /// Returns an empty list for `count` items. A false count must not reserve much, so a long list still has to grow.
    pub fn with_room_for<T>(&self, count: usize) -> Vec<T> {
        const MAX_RESERVED: usize = 1 << 16;
        Vec::with_capacity(count.min(self.lexer.max_numbers_left()).min(MAX_RESERVED))
    }
}

/// Adds a word to a name. An absurdly long name is cut short, because each instance of its object gets a copy.
fn push_word<'a>(words: &mut Vec<&'a [u8]>, word: &'a [u8]) {
    const MAX_WORDS: usize = 32;
    if words.len() < MAX_WORDS {
        let bytes_left = limits::NAME_BYTES.max - words.iter().map(|word| word.len()).sum::<usize>();
        words.push(&word[..word.len().min(bytes_left)]);
    }
}
