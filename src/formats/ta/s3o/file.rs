//! Parses an S3O file: the names of two textures, and a tree of pieces with their own vertices.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use crate::assets::reader::Reader;
use crate::assets::text::legacy_name;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Error, Location, Result, Warnings, limits};

pub const SIGNATURE: &[u8] = b"Spring unit\0";
/// The index that ends one strip and starts the next.
pub const STRIP_END: u32 = u32::MAX;

const HEADER_BYTES: usize = 52;
const ROOT_FIELD: usize = 36;
const PIECE_BYTES: usize = 52;
const VERTEX_BYTES: usize = 32;

/// The contents of an S3O file.
#[derive(Debug)]
pub struct S3oFile {
    /// The names of textures 1 and 2. One that the model does not have is empty.
    pub texture_names: [String; 2],
    /// The pieces, in depth-first order.
    pub pieces: Vec<Piece>,
}

/// A rigid part of a model, which a script can move.
#[derive(Debug)]
pub struct Piece {
    pub name: String,
    pub parent: Option<usize>,
    /// The position relative to the parent.
    pub offset: Vec3,
    pub vertices: Vec<Vertex>,
    pub primitive_type: PrimitiveType,
    /// The indices as stored, which may be out of range.
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    /// A unit vector, or zero.
    pub normal: Vec3,
    pub uv: Vec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrimitiveType {
    Triangles,
    Strips,
    Quads,
}

/// Parses an S3O file. Like the engine, it checks neither the signature nor the version.
pub fn parse(bytes: &[u8], warnings: &Warnings) -> Result<S3oFile> {
    if bytes.is_empty() {
        return Err(Error::malformed("the file is empty"));
    }
    let mut parser = Parser { file: Reader::new(bytes), ..Parser::default() };
    let file = parser.read_file().map_err(|error| {
        if bytes.starts_with(SIGNATURE) { error } else { error.context("it does not start with `Spring unit`") }
    })?;
    parser.warnings.report(Location::Byte, warnings);
    Ok(file)
}

/// A piece that its parent lists, and that has not been read yet.
struct PendingPiece {
    offset: usize,
    parent: Option<usize>,
}

/// The state of parsing one file. Records may overlap, so the file's size does not limit the totals.
#[derive(Default)]
struct Parser<'a> {
    file: Reader<'a>,
    /// The pieces that are still to be read, with the next one last.
    pending: Vec<PendingPiece>,
    child_count: usize,
    vertex_count: usize,
    index_count: usize,
    warnings: ParseWarnings,
}

impl<'a> Parser<'a> {
    fn read_file(&mut self) -> Result<S3oFile> {
        let mut header = self.file.at(0).section(HEADER_BYTES).map_err(|error| error.context("the header"))?;
        header.skip(ROOT_FIELD)?;
        self.pending.push(PendingPiece { offset: header.u32_as_usize()?, parent: None });
        let _collision_data = header.u32()?;
        let mut texture_name = || self.read_name(&mut header).map_err(|error| error.context("a texture's name"));
        let texture_names = [texture_name()?, texture_name()?];

        let mut pieces = Vec::new();
        let mut visited = BTreeSet::new();
        while let Some(pending) = self.pending.pop() {
            if visited.insert(pending.offset) {
                let index = pieces.len();
                pieces.push(self.read_piece(&pending, index).map_err(|error| error.context(format!("piece {index}")))?);
            } else {
                self.warnings.add("the pieces form a loop or share a record; the repeat was left out", pending.offset);
            }
        }
        Ok(S3oFile { texture_names, pieces })
    }

    fn read_name(&self, field: &mut Reader<'_>) -> Result<String> {
        match field.u32_as_usize()? {
            0 => Ok(String::new()),
            offset => Ok(legacy_name(self.file.at(offset).name()?)),
        }
    }

    /// Reads a count and an offset, and returns the records. The offset of an empty list may lie anywhere.
    fn read_list(
        &self,
        field: &mut Reader<'_>,
        record_bytes: usize,
    ) -> Result<impl ExactSizeIterator<Item = Reader<'a>> + use<'a>> {
        let count = field.u32_as_usize()?;
        let offset = field.u32_as_usize()?;
        self.file.at(if count == 0 { 0 } else { offset }).records(count, record_bytes)
    }

    /// Reads a piece, and adds its children to those that are pending.
    fn read_piece(&mut self, pending: &PendingPiece, index: usize) -> Result<Piece> {
        let record = &mut self.file.at(pending.offset).section(PIECE_BYTES)?;
        let name = self.read_name(record).map_err(|error| error.context("its name"))?;
        let children = self.read_list(record, 4).map_err(|error| error.context("its children"))?;
        let vertices = self.read_list(record, VERTEX_BYTES).map_err(|error| error.context("its vertices"))?;
        let _vertex_type = record.u32()?;
        let stored_type = record.u32()?;
        let indices = self.read_list(record, 4).map_err(|error| error.context("its indices"))?;
        let _collision_data = record.u32()?;

        self.child_count += children.len();
        limits::PARTS.check(self.child_count + 1)?;
        self.vertex_count = limits::VERTICES.check(self.vertex_count + vertices.len())?;
        self.index_count += indices.len();
        // A strip has a triangle for nearly every index.
        limits::TRIANGLES.check(self.index_count)?;

        let child = |mut field: Reader<'_>| Ok(PendingPiece { offset: field.u32_as_usize()?, parent: Some(index) });
        self.pending.extend(children.map(child).collect::<Result<Vec<_>>>()?.into_iter().rev());
        let primitive_type = match stored_type {
            1 => PrimitiveType::Strips,
            2 => PrimitiveType::Quads,
            _ => PrimitiveType::Triangles,
        };
        let piece = Piece {
            name,
            parent: pending.parent,
            offset: record.floats()?.into(),
            vertices: vertices.map(read_vertex).collect::<Result<_>>()?,
            primitive_type,
            indices: indices.map(|mut field| field.u32()).collect::<Result<_>>()?,
        };
        self.warn_of_damage(&piece, pending.offset);
        Ok(piece)
    }

    fn warn_of_damage(&mut self, piece: &Piece, offset: usize) {
        let is_strip_end = |index| piece.primitive_type == PrimitiveType::Strips && index == STRIP_END;
        if piece.indices.iter().any(|&index| index as usize >= piece.vertices.len() && !is_strip_end(index)) {
            self.warnings.add("a piece has a vertex index that is out of range; that face was left out", offset);
        }
        if piece.primitive_type == PrimitiveType::Quads && !piece.indices.len().is_multiple_of(4) {
            self.warnings.add("a piece of quads has indices left over, so the engine draws none of it", offset);
        }
    }
}

fn read_vertex(mut record: Reader<'_>) -> Result<Vertex> {
    Ok(Vertex {
        position: record.floats()?.into(),
        normal: Vec3::from(record.floats()?).normalize_or_zero(),
        uv: record.floats()?.into(),
    })
}
