//! Objects, frames and materials. Templates are skipped: files omit them or get them wrong, so the
//! standard layouts are built in.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3, Vec4};

use super::binary::BinaryTokens;
use super::container::{Container, HEADER_BYTES};
use super::document::{Child, Document, Frame, Label, Material};
use super::text::TextTokens;
use super::tokens::{Token, Tokens};
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Result, Warnings, limits};

/// No model within the limits has a longer one.
pub(super) const LONGEST_LIST: usize = 4 * limits::VERTICES.max;

pub struct Parsed<'a> {
    pub container: Container<'a>,
    pub document: Document,
    pub parse_warnings: ParseWarnings,
}

pub fn parse<'a>(file: &'a [u8], warnings: &Warnings) -> Result<Parsed<'a>> {
    fn run<'a>(tokens: impl Tokens<'a>, container: &Container<'_>) -> Result<(Document, ParseWarnings)> {
        let mut parser = Parser {
            tokens,
            document: Document::default(),
            parse_warnings: ParseWarnings::default(),
            rate: None,
            depth: 0,
            loose: BTreeMap::new(),
            bytes_reread: 0,
            triangles: 0,
        };
        parser.top_level().map_err(|error| error.at(container.place(parser.tokens.offset())))?;
        Ok((parser.document, parser.parse_warnings))
    }
    let container = Container::open(file, warnings)?;
    let (document, parse_warnings) = match container.binary {
        Some(float_bytes) => run(BinaryTokens::new(&container.bytes, HEADER_BYTES, float_bytes), &container)?,
        None => run(TextTokens::new(&container.bytes, HEADER_BYTES), &container)?,
    };
    Ok(Parsed { container, document, parse_warnings })
}

pub(super) struct Parser<T> {
    pub tokens: T,
    pub document: Document,
    pub parse_warnings: ParseWarnings,
    /// The latest AnimTicksPerSecond.
    pub rate: Option<f64>,
    /// In the meshes so far.
    pub triangles: usize,
    depth: usize,
    /// Named objects that mean nothing where they stand, with their types and where their data starts.
    loose: BTreeMap<String, (String, T)>,
    bytes_reread: usize,
}

/// What an object holds after its data.
pub(super) enum Item {
    /// Its type in lower case. Its `{` has been read.
    Object(String, Label),
    Reference(Label),
}

impl<'a, T: Tokens<'a>> Parser<T> {
    pub fn fault(&mut self, cause: &'static str) {
        self.parse_warnings.add(cause, self.tokens.offset());
    }

    /// The next child of the open object, or `None` once that is closed.
    pub fn item(&mut self) -> Result<Option<Item>> {
        let mut words: Vec<&[u8]> = Vec::new();
        loop {
            // Numbers beyond an object's counts are passed over, but the words after a type are its name.
            while words.is_empty() && self.tokens.number().is_some() {}
            match self.tokens.token()? {
                Token::Word(word) => add_word(&mut words, word),
                Token::Text(name) if !words.is_empty() => add_word(&mut words, name),
                Token::Text(_) | Token::Guid(_) => {}
                Token::Open => {
                    let Some((kind, name)) = words.split_first() else {
                        return self.reference().map(|label| Some(Item::Reference(label)));
                    };
                    let label =
                        Label { name: legacy_name(&name.join(&b' ')), offset: self.tokens.offset(), guid: self.guid() };
                    return Ok(Some(Item::Object(String::from_utf8_lossy(kind).to_ascii_lowercase(), label)));
                }
                Token::Close => return Ok(None),
                Token::End => {
                    self.unclosed();
                    return Ok(None);
                }
            }
        }
    }

    /// Visits the open object's children by type. A reference is read as if its object stood there.
    pub fn each_child(&mut self, mut visit: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        while let Some(item) = self.item()? {
            match item {
                Item::Object(kind, _) => visit(self, &kind)?,
                Item::Reference(label) => {
                    let Some((kind, data)) = self.loose.get(&label.name).cloned() else {
                        self.parse_warnings
                            .add("a reference names no earlier object that can stand there", label.offset);
                        continue;
                    };
                    let start = data.offset();
                    let resume = std::mem::replace(&mut self.tokens, data);
                    visit(self, &kind)?;
                    self.bytes_reread += std::mem::replace(&mut self.tokens, resume).offset() - start;
                    limits::LOAD_WORK
                        .check(self.bytes_reread)
                        .map_err(|error| error.context("with its references followed"))?;
                }
            }
        }
        Ok(())
    }

    fn unclosed(&mut self) {
        if self.depth > 0 {
            self.fault("the file ends inside an object");
            self.depth = 0;
        }
    }

    fn guid(&mut self) -> Option<Vec<u8>> {
        let mut ahead = self.tokens.clone();
        let (None, Ok(Token::Guid(guid))) = (ahead.number(), ahead.token()) else { return None };
        self.tokens = ahead;
        Some(guid.to_ascii_lowercase())
    }

    fn reference(&mut self) -> Result<Label> {
        let mut words = Vec::new();
        let mut guid = None;
        let offset = self.tokens.offset();
        loop {
            match self.tokens.token()? {
                Token::Word(word) | Token::Text(word) => add_word(&mut words, word),
                Token::Guid(bytes) => guid = Some(bytes.to_ascii_lowercase()),
                Token::Open => self.skip()?,
                Token::Close | Token::End => return Ok(Label { name: legacy_name(&words.join(&b' ')), guid, offset }),
            }
        }
    }

    /// Passes over the rest of the open object.
    pub fn skip(&mut self) -> Result<()> {
        let mut open = 1usize;
        while open > 0 {
            match self.tokens.token()? {
                Token::Open => open += 1,
                Token::Close => open -= 1,
                Token::End => {
                    self.unclosed();
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the data of an object that has no children of interest.
    pub fn leaf<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> Result<R> {
        let data = read(self);
        self.skip().map(|()| data)
    }

    pub fn floats<const N: usize>(&mut self) -> Option<[f32; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.tokens.number()? as f32;
        }
        Some(values)
    }

    /// A negative number is no index, so it becomes one that is out of range.
    pub fn index(&mut self) -> Option<u32> {
        self.tokens.number().map(|value| if value < 0.0 { u32::MAX } else { value as u32 })
    }

    pub fn string(&mut self) -> Option<&'a [u8]> {
        let mut ahead = self.tokens.clone();
        let Ok(Token::Text(text)) = ahead.token() else { return None };
        self.tokens = ahead;
        Some(text)
    }

    pub fn matrix(&mut self) -> Mat4 {
        self.floats().map(|floats| Mat4::from_cols_array(&floats)).unwrap_or_else(|| {
            self.fault("a matrix has fewer than 16 numbers");
            Mat4::IDENTITY
        })
    }

    /// A count, and that many items or as many as there are.
    pub fn list<I>(&mut self, item: impl FnMut(&mut Self) -> Option<I>) -> Vec<I> {
        let count = self.index().unwrap_or(0) as usize;
        self.items(count, item)
    }

    pub fn items<I>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> Option<I>) -> Vec<I> {
        // A false count must not reserve much, so beyond this the list grows as it is read.
        const RESERVED: usize = 1 << 16;
        let start = self.tokens.offset();
        let mut items = Vec::with_capacity(count.min(self.tokens.most_numbers()).min(RESERVED));
        items.extend((0..count.min(LONGEST_LIST)).map_while(|_| item(self)));
        if items.len() < count {
            self.parse_warnings.add("a count is larger than the data that follows it", start);
        }
        items
    }

    fn top_level(&mut self) -> Result<()> {
        // A surplus `}` ends one round, and the next goes on after it.
        while !matches!(self.tokens.clone().token(), Ok(Token::End)) {
            while let Some(item) = self.item()? {
                if let Item::Object(kind, label) = item {
                    self.depth = 1;
                    let child = self.object(&kind, label)?;
                    self.document.roots.extend(child);
                    self.depth = 0;
                }
            }
        }
        Ok(())
    }

    /// Any object that may stand at the top level or in a frame.
    fn object(&mut self, kind: &str, label: Label) -> Result<Option<Child>> {
        match kind {
            "frame" => return self.frame(label).map(|frame| Some(Child::Frame(frame))),
            "mesh" => return self.mesh(label).map(|mesh| Some(Child::Mesh(mesh))),
            "material" => _ = self.material(label)?,
            "animationset" => self.animation_set(label)?,
            "animtickspersecond" => {
                self.rate = self.leaf(|parser| parser.tokens.number())?.filter(|&rate| rate >= 1e-3).or(self.rate);
                self.document.ticks_per_second = self.document.ticks_per_second.or(self.rate);
            }
            "patchmesh" | "patchmesh9" => {
                self.leaf(|parser| parser.fault("curved patches are not supported, and were left out"))?
            }
            "compressedanimationset" => {
                self.leaf(|parser| parser.fault("compressed clips are not supported, and were left out"))?
            }
            _ if kind == "template" || label.name.is_empty() => self.skip()?,
            _ => {
                self.loose.entry(label.name).or_insert_with(|| (kind.to_owned(), self.tokens.clone()));
                limits::PARTS.check(self.loose.len())?;
                self.skip()?;
            }
        }
        Ok(None)
    }

    pub fn frame(&mut self, label: Label) -> Result<usize> {
        let number = limits::PARTS.check(self.document.frames.len() + 1)? - 1;
        self.document.frames.push(Frame { label, ..Frame::default() });
        self.depth = limits::NESTING.check(self.depth + 1)?;
        while let Some(item) = self.item()? {
            let child = match item {
                Item::Object(kind, _) if kind == "frametransformmatrix" => {
                    self.document.frames[number].parent_from_frame = self.leaf(Self::matrix)?;
                    None
                }
                Item::Object(kind, label) => self.object(&kind, label)?,
                Item::Reference(label) => Some(Child::Reference(label)),
            };
            self.document.frames[number].children.extend(child);
        }
        self.depth = self.depth.saturating_sub(1);
        Ok(number)
    }

    pub fn material(&mut self, label: Label) -> Result<usize> {
        let colour = self.floats().map_or(Vec4::ONE, Vec4::from);
        let _power_and_specular = self.floats::<4>();
        let mut material =
            Material { label, colour, emissive: self.floats().map_or(Vec3::ZERO, Vec3::from), ..Material::default() };
        self.each_child(|parser, kind| {
            match kind {
                "texturefilename" => {
                    let name = parser.leaf(Self::string)?.and_then(texture_name);
                    material.texture = material.texture.take().or(name);
                }
                "effectinstance" => material.effect_texture = parser.effect_texture()?,
                _ => parser.skip()?,
            }
            Ok(())
        })?;
        self.document.materials.push(material);
        Ok(limits::PARTS.check(self.document.materials.len())? - 1)
    }

    /// The effect itself is never run. `Texture0@Name` is what D3DX calls the colour texture.
    fn effect_texture(&mut self) -> Result<Option<Vec<u8>>> {
        let mut conventional = None;
        let mut likely = None;
        while let Some(item) = self.item()? {
            let Item::Object(kind, _) = item else { continue };
            let strings = self.leaf(|parser| parser.string().zip(parser.string()))?;
            let Some((name, value)) = strings.filter(|_| kind == "effectparamstring") else { continue };
            match String::from_utf8_lossy(name).to_lowercase() {
                name if name == "texture0@name" => conventional = texture_name(value),
                name if name.contains("diffuse") => likely = likely.or(texture_name(value)),
                _ => {}
            }
        }
        Ok(conventional.or(likely))
    }
}

/// A name is copied for each place of its object, so an absurd one is cut short.
fn add_word<'a>(words: &mut Vec<&'a [u8]>, word: &'a [u8]) {
    const MOST_WORDS: usize = 32;
    if words.len() < MOST_WORDS {
        let room = limits::NAME_BYTES.max - words.iter().map(|own| own.len()).sum::<usize>();
        words.push(&word[..word.len().min(room)]);
    }
}

/// Exporters write `""` or `"_"` for no texture.
fn texture_name(stored: &[u8]) -> Option<Vec<u8>> {
    Some(crate::assets::reader::until_nul(stored).trim_ascii())
        .filter(|name| !matches!(*name, b"" | b"_"))
        .map(<[u8]>::to_vec)
}
