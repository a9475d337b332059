//! Parses a 3DO file: a tree of pieces, each with its own vertices and primitives.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec3, Vec3};

use crate::assets::reader::Reader;
use crate::assets::text::windows_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Error, Location, Result, Warnings, limits};

const PIECE_BYTES: usize = 52;
const PRIMITIVE_BYTES: usize = 32;
const VERTEX_BYTES: usize = 12;

/// A point in 16.16 fixed point. The axes are left-handed: +y is up, and a unit faces -z.
pub type FixedPoint = [i32; 3];

/// Converts a fixed-point position to world units.
pub fn to_units(point: FixedPoint) -> Vec3 {
    IVec3::from(point).as_vec3() / 65536.0
}

/// The contents of a 3DO file.
#[derive(Debug, Default)]
pub struct Object {
    /// The pieces in depth-first order: a piece, then its children, then its siblings.
    pub pieces: Vec<Piece>,
    /// Each distinct spelling of a texture name, in order of first use.
    pub texture_names: Vec<String>,
}

/// A rigid part of a model, which a script can move.
#[derive(Debug)]
pub struct Piece {
    pub name: String,
    pub parent: Option<usize>,
    /// Whether the piece is a sibling of the root, or a descendant of one.
    pub is_under_root_sibling: bool,
    /// The position relative to the parent.
    pub offset: FixedPoint,
    /// The index of the selection plate as stored, which may be out of range.
    pub stored_selection: i32,
    pub vertices: Vec<FixedPoint>,
    pub primitives: Vec<Primitive>,
}

/// A point, line or polygon.
#[derive(Debug)]
pub struct Primitive {
    /// The colour as stored. Editors leave junk above the low byte.
    pub stored_colour: u32,
    /// The flags as stored. Editors leave junk above bit 0.
    pub stored_flags: u32,
    /// An index into [`Object::texture_names`].
    pub texture: Option<usize>,
    /// Indices into [`Piece::vertices`]. The list is empty if any stored index was out of range.
    pub vertex_indices: Vec<u16>,
    pub stored_vertex_count: usize,
}

impl Piece {
    /// Returns the index of the selection plate: the primitive that the game outlines when the unit is selected.
    pub fn selection_plate(&self) -> Option<usize> {
        usize::try_from(self.stored_selection).ok().filter(|&index| index < self.primitives.len())
    }

    pub fn primitives_without_selection_plate(&self) -> impl Iterator<Item = &Primitive> {
        let plate = self.selection_plate();
        self.primitives
            .iter()
            .enumerate()
            .filter(move |&(index, _)| Some(index) != plate)
            .map(|(_, primitive)| primitive)
    }

    /// Returns the positions of a primitive's vertices, in world units.
    pub fn outline(&self, primitive: &Primitive) -> Vec<Vec3> {
        primitive.vertex_indices.iter().map(|&index| to_units(self.vertices[usize::from(index)])).collect()
    }
}

impl Primitive {
    /// Returns whether the primitive is marked to be filled with its colour.
    pub fn is_coloured(&self) -> bool {
        self.stored_flags & 1 != 0
    }

    pub fn colour_index(&self) -> u8 {
        self.stored_colour as u8
    }
}

/// The record of a piece. An offset of 0 means that there is no such thing.
struct PieceHeader {
    version: u32,
    vertex_count: usize,
    primitive_count: usize,
    selection: i32,
    position: FixedPoint,
    name_offset: usize,
    reserved: u32,
    vertices_offset: usize,
    primitives_offset: usize,
    sibling_offset: usize,
    child_offset: usize,
}

impl PieceHeader {
    fn read(mut file: Reader<'_>) -> Result<Self> {
        let mut record = Reader::new(file.bytes(PIECE_BYTES)?);
        Ok(Self {
            version: record.u32()?,
            vertex_count: record.u32_as_usize()?,
            primitive_count: record.u32_as_usize()?,
            selection: record.i32()?,
            position: read_point(&mut record)?,
            name_offset: record.u32_as_usize()?,
            reserved: record.u32()?,
            vertices_offset: record.u32_as_usize()?,
            primitives_offset: record.u32_as_usize()?,
            sibling_offset: record.u32_as_usize()?,
            child_offset: record.u32_as_usize()?,
        })
    }
}

fn read_point(reader: &mut Reader<'_>) -> Result<FixedPoint> {
    Ok([reader.i32()?, reader.i32()?, reader.i32()?])
}

/// Returns whether a file starts with a plausible root piece. The format has no signature to check instead.
pub fn has_valid_root(head: &[u8], file_length: usize) -> bool {
    let Ok(root) = PieceHeader::read(Reader::new(head)) else { return false };
    let fits = |offset: usize, count: usize, item_bytes: usize| {
        count == 0 || offset >= PIECE_BYTES && offset.saturating_add(count.saturating_mul(item_bytes)) <= file_length
    };
    let is_valid_link = |offset: usize| offset == 0 || fits(offset, 1, PIECE_BYTES);
    root.version == 1
        && root.reserved == 0
        && (root.primitive_count > 0 || root.child_offset > 0)
        && fits(root.name_offset, 1, 1)
        && fits(root.vertices_offset, root.vertex_count, VERTEX_BYTES)
        && fits(root.primitives_offset, root.primitive_count, PRIMITIVE_BYTES)
        && is_valid_link(root.sibling_offset)
        && is_valid_link(root.child_offset)
}

/// A piece that has been linked to but not yet read.
struct PendingPiece {
    offset: usize,
    parent: Option<usize>,
    is_under_root_sibling: bool,
}

/// Parses a 3DO file. Damage that it can recover from is reported to `warnings`.
pub fn parse(file: &[u8], warnings: &Warnings) -> Result<Object> {
    if file.is_empty() {
        return Err(Error::malformed("the file is empty"));
    }
    let mut parser = Parser { file: Reader::new(file), ..Parser::default() };
    let mut visited = BTreeSet::new();
    let mut stack = vec![PendingPiece { offset: 0, parent: None, is_under_root_sibling: false }];
    while let Some(pending) = stack.pop() {
        let PendingPiece { offset, parent, is_under_root_sibling } = pending;
        if !visited.insert(offset) {
            parser.warnings.add("the pieces form a loop or share a record; the repeat was left out", offset);
            continue;
        }
        let index = parser.object.pieces.len();
        limits::PARTS.check(index + 1)?;
        let header =
            PieceHeader::read(parser.file.at(offset)).map_err(|error| error.context(format!("piece {index}")))?;
        parser.add_piece(&header, &pending)?;

        if header.sibling_offset != 0 {
            let is_under_root_sibling = is_under_root_sibling || parent.is_none();
            stack.push(PendingPiece { offset: header.sibling_offset, parent, is_under_root_sibling });
        }
        if header.child_offset != 0 {
            stack.push(PendingPiece { offset: header.child_offset, parent: Some(index), is_under_root_sibling });
        }
    }
    parser.warnings.report(Location::Byte, warnings);
    Ok(parser.object)
}

/// The state of parsing one file.
#[derive(Default)]
struct Parser<'a> {
    file: Reader<'a>,
    object: Object,
    /// The position of each stored name in [`Object::texture_names`].
    texture_indices: BTreeMap<&'a [u8], usize>,
    /// The number of vertices and vertex indices so far. Records may overlap, so the file's size does not limit it.
    vertex_count: usize,
    primitive_count: usize,
    warnings: ParseWarnings,
}

impl<'a> Parser<'a> {
    fn name_at(&self, offset: usize) -> Result<&'a [u8]> {
        if offset == 0 { Ok(&[]) } else { self.file.at(offset).name() }
    }

    fn count_vertices(&mut self, count: usize) -> Result<()> {
        self.vertex_count = limits::VERTICES.check(self.vertex_count + count)?;
        Ok(())
    }

    fn add_piece(&mut self, header: &PieceHeader, pending: &PendingPiece) -> Result<()> {
        let index = self.object.pieces.len();
        let name =
            self.name_at(header.name_offset).map_err(|error| error.context(format!("the name of piece {index}")))?;
        let name = windows_name(name);
        let in_piece = |error: Error| error.context(format!("piece `{name}`"));
        let vertices = self.vertices(header).map_err(in_piece)?;
        let primitives = self.primitives(header, vertices.len()).map_err(in_piece)?;
        let piece = Piece {
            name,
            parent: pending.parent,
            is_under_root_sibling: pending.is_under_root_sibling,
            offset: header.position,
            stored_selection: header.selection,
            vertices,
            primitives,
        };
        if piece.stored_selection >= 0 && piece.selection_plate().is_none() && !piece.primitives.is_empty() {
            self.warnings.add("a selection index names no primitive, so nothing was hidden for it", pending.offset);
        }
        self.object.pieces.push(piece);
        Ok(())
    }

    fn vertices(&mut self, header: &PieceHeader) -> Result<Vec<FixedPoint>> {
        let records = self.file.at(header.vertices_offset).records(header.vertex_count, VERTEX_BYTES);
        let records = records.map_err(|error| error.context("vertices"))?;
        self.count_vertices(records.len())?;
        records.map(|mut record| read_point(&mut record)).collect()
    }

    fn primitives(&mut self, header: &PieceHeader, vertex_count: usize) -> Result<Vec<Primitive>> {
        let records = self.file.at(header.primitives_offset).records(header.primitive_count, PRIMITIVE_BYTES);
        let records = records.map_err(|error| error.context("primitives"))?;
        self.primitive_count = limits::POLYGONS.check(self.primitive_count + records.len())?;
        let read = |(index, record)| {
            self.primitive(record, vertex_count).map_err(|error| error.context(format!("primitive {index}")))
        };
        records.enumerate().map(read).collect()
    }

    fn primitive(&mut self, mut record: Reader<'a>, piece_vertex_count: usize) -> Result<Primitive> {
        let record_offset = record.offset();
        let stored_colour = record.u32()?;
        let stored_vertex_count = record.u32_as_usize()?;
        record.skip(4)?;
        let indices_offset = record.u32_as_usize()?;
        let texture_name_offset = record.u32_as_usize()?;
        record.skip(8)?;
        let stored_flags = record.u32()?;

        let indices = self.file.at(indices_offset).records(stored_vertex_count, 2)?;
        self.count_vertices(indices.len().max(1))?;
        let mut vertex_indices: Vec<u16> = indices.map(|mut index| index.u16()).collect::<Result<_>>()?;
        if vertex_indices.iter().any(|&index| usize::from(index) >= piece_vertex_count) {
            self.warnings.add("a primitive names a vertex that its piece lacks, and was left out", record_offset);
            vertex_indices.clear();
        }
        let texture_name = self.name_at(texture_name_offset)?;
        let texture = (!texture_name.is_empty()).then(|| self.texture_index(texture_name));
        Ok(Primitive { stored_colour, stored_flags, texture, vertex_indices, stored_vertex_count })
    }

    fn texture_index(&mut self, name: &'a [u8]) -> usize {
        *self.texture_indices.entry(name).or_insert_with(|| {
            self.object.texture_names.push(windows_name(name));
            self.object.texture_names.len() - 1
        })
    }
}

impl Piece {
    /// Returns what `explain` calls its draws.
    pub fn label(&self) -> String {
        format!("piece {}", self.name)
    }
}
