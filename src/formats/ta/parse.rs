//! The 3DO file: a tree of pieces, each with its own vertices and primitives.

use std::collections::{BTreeMap, BTreeSet};

use crate::assets::reader::Reader;
use crate::assets::text::windows_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Error, Location, Result, Warnings, limits};

const PIECE_BYTES: usize = 52;
const PRIMITIVE_BYTES: usize = 32;
const VERTEX_BYTES: usize = 12;

/// A point in 16.16 fixed point. The axes are left-handed: +y is up, and the unit faces -z.
pub type Point = [i32; 3];

#[derive(Debug, Default)]
pub struct Object {
    /// Depth first: a piece, its children, then its siblings.
    pub pieces: Vec<Piece>,
    /// Each spelling once, in order of first use.
    pub texture_names: Vec<String>,
}

#[derive(Debug)]
pub struct Piece {
    pub name: String,
    pub parent: Option<usize>,
    /// Whether it is a sibling of the root, or descends from one.
    pub beside_root: bool,
    pub offset: Point,
    /// The index of the ground plate, as stored: it may name no primitive.
    pub selection: i32,
    pub vertices: Vec<Point>,
    pub primitives: Vec<Primitive>,
}

#[derive(Debug)]
pub struct Primitive {
    pub colour_word: u32,
    pub flags: u32,
    /// An index into [`Object::texture_names`].
    pub texture: Option<usize>,
    /// Empty unless every corner is a vertex of the piece.
    pub corners: Vec<u16>,
    /// How many corners the file gives it.
    pub stored_corners: usize,
}

impl Piece {
    pub fn selection(&self) -> Option<usize> {
        usize::try_from(self.selection).ok().filter(|&index| index < self.primitives.len())
    }
}

/// The record of a piece.
struct Header {
    version: u32,
    vertex_count: usize,
    primitive_count: usize,
    selection: i32,
    offset: Point,
    name: usize,
    reserved: u32,
    vertices: usize,
    primitives: usize,
    sibling: usize,
    child: usize,
}

impl Header {
    fn read(reader: Reader<'_>) -> Result<Self> {
        let reader = &mut Reader::new(reader.clone().bytes(PIECE_BYTES)?);
        Ok(Self {
            version: reader.u32()?,
            vertex_count: reader.size()?,
            primitive_count: reader.size()?,
            selection: reader.i32()?,
            offset: point(reader)?,
            name: reader.size()?,
            reserved: reader.u32()?,
            vertices: reader.size()?,
            primitives: reader.size()?,
            sibling: reader.size()?,
            child: reader.size()?,
        })
    }
}

fn point(reader: &mut Reader<'_>) -> Result<Point> {
    Ok([reader.i32()?, reader.i32()?, reader.i32()?])
}

/// The file has no signature, so the root's record must make sense as a whole.
pub fn recognises(head: &[u8], length: usize) -> bool {
    let fits = |offset: usize, count: usize, size: usize| {
        count == 0 || offset >= PIECE_BYTES && offset.saturating_add(count.saturating_mul(size)) <= length
    };
    Header::read(Reader::new(head)).is_ok_and(|root| {
        (root.version, root.reserved) == (1, 0)
            && (root.primitive_count > 0 || root.child > 0)
            && fits(root.name, 1, 1)
            && fits(root.vertices, root.vertex_count, VERTEX_BYTES)
            && fits(root.primitives, root.primitive_count, PRIMITIVE_BYTES)
            && [root.sibling, root.child].into_iter().all(|offset| fits(offset, offset.min(1), PIECE_BYTES))
    })
}

pub fn parse(file: &[u8], warnings: &Warnings) -> Result<Object> {
    if file.is_empty() {
        return Err(Error::malformed("the file is empty"));
    }
    let mut parser = Parser { file: Reader::new(file), ..Parser::default() };
    let mut visited = BTreeSet::new();
    let mut waiting = vec![(0, None, false)];
    while let Some((offset, parent, beside_root)) = waiting.pop() {
        if !visited.insert(offset) {
            parser.parse_warnings.add("the pieces form a loop or share a record; the repeat was left out", offset);
            continue;
        }
        let number = limits::PARTS.check(parser.object.pieces.len() + 1)? - 1;
        let header = Header::read(parser.file.at(offset)).map_err(|error| error.context(format!("piece {number}")))?;
        let name = if header.name == 0 { Ok(&[][..]) } else { parser.file.at(header.name).name() };
        let name = windows_name(name.map_err(|error| error.context(format!("the name of piece {number}")))?);
        let (vertices, primitives) =
            parser.contents(&header).map_err(|error| error.context(format!("piece `{name}`")))?;
        let piece = Piece {
            name,
            parent,
            beside_root,
            offset: header.offset,
            selection: header.selection,
            vertices,
            primitives,
        };
        if piece.selection >= 0 && piece.selection().is_none() && !piece.primitives.is_empty() {
            parser.parse_warnings.add("a selection index names no primitive, so nothing was hidden for it", offset);
        }
        parser.object.pieces.push(piece);
        if header.sibling != 0 {
            waiting.push((header.sibling, parent, beside_root || parent.is_none()));
        }
        if header.child != 0 {
            waiting.push((header.child, Some(number), beside_root));
        }
    }
    parser.parse_warnings.report(Location::Byte, warnings);
    Ok(parser.object)
}

#[derive(Default)]
struct Parser<'a> {
    file: Reader<'a>,
    object: Object,
    texture_numbers: BTreeMap<&'a [u8], usize>,
    /// Vertices and corners so far. Records may overlap, so the file's size does not bound them.
    points: usize,
    primitives: usize,
    parse_warnings: ParseWarnings,
}

impl<'a> Parser<'a> {
    fn count_points(&mut self, count: usize) -> Result<()> {
        self.points = limits::VERTICES.check(self.points + count)?;
        Ok(())
    }

    fn contents(&mut self, header: &Header) -> Result<(Vec<Point>, Vec<Primitive>)> {
        let records = self
            .file
            .at(header.vertices)
            .records(header.vertex_count, VERTEX_BYTES)
            .map_err(|error| error.context("vertices"))?;
        self.count_points(records.len())?;
        let vertices = records.map(|mut record| point(&mut record)).collect::<Result<Vec<_>>>()?;
        let records = self.file.at(header.primitives).records(header.primitive_count, PRIMITIVE_BYTES);
        let records = records.map_err(|error| error.context("primitives"))?;
        self.primitives = limits::POLYGONS.check(self.primitives + records.len())?;
        let primitives = records.enumerate().map(|(i, record)| {
            self.primitive(record, vertices.len()).map_err(|error| error.context(format!("primitive {i}")))
        });
        let primitives = primitives.collect::<Result<_>>()?;
        Ok((vertices, primitives))
    }

    fn primitive(&mut self, mut record: Reader<'a>, vertex_count: usize) -> Result<Primitive> {
        let start = record.offset();
        let colour_word = record.u32()?;
        let stored_corners = record.size()?;
        record.skip(4)?;
        let corners = record.size()?;
        let name = record.size()?;
        record.skip(8)?;
        let flags = record.u32()?;

        let records = self.file.at(corners).records(stored_corners, 2)?;
        self.count_points(records.len().max(1))?;
        let mut corners = records.map(|mut corner| corner.u16()).collect::<Result<Vec<_>>>()?;
        if corners.iter().any(|&corner| usize::from(corner) >= vertex_count) {
            self.parse_warnings.add("a primitive names a vertex that its piece lacks, and was left out", start);
            corners.clear();
        }
        let name = if name == 0 { &[] } else { self.file.at(name).name()? };
        let texture = (!name.is_empty()).then(|| {
            *self.texture_numbers.entry(name).or_insert_with(|| {
                self.object.texture_names.push(windows_name(name));
                self.object.texture_names.len() - 1
            })
        });
        Ok(Primitive { colour_word, flags, texture, corners, stored_corners })
    }
}
