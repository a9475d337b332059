//! A group file: one room, or one piece of the shell.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::chunks::{Chunks, bounds, colour, records, vector};
use super::root::group_flag;
use crate::assets::reader::Reader;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Bounds, Error, Result, Rgba, limits};

/// Enough of a file for its [`Header`].
pub const HEAD_BYTES: usize = 88;

#[derive(Clone, Debug)]
pub struct Header {
    pub flags: u32,
    pub bounds: Bounds,
    /// Its own among the root's.
    pub links: Range<usize>,
    /// The numbers of transition, interior and exterior batches, which come in that order.
    pub batch_counts: [usize; 3],
    pub fogs: [u8; 4],
    pub liquid: u32,
}

#[derive(Debug)]
pub struct Group {
    pub header: Header,
    pub positions: Vec<Vec3>,
    /// These lists may be shorter than the positions.
    pub normals: Vec<Vec3>,
    pub coordinate_sets: Vec<Vec<Vec2>>,
    /// Baked light.
    pub colours: Option<Vec<Rgba>>,
    /// Their alpha mixes a material's textures.
    pub blend_colours: Option<Vec<Rgba>>,
    pub ambient: Option<Rgba>,
    /// Every corner is a vertex.
    pub triangles: Vec<[u32; 3]>,
    pub batches: Vec<Batch>,
    pub doodads: Vec<u16>,
    pub tree: Vec<Node>,
    pub tree_triangles: Vec<u16>,
    pub liquid: Option<Liquid>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Transition,
    Interior,
    Exterior,
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub kind: Kind,
    pub triangles: Range<usize>,
    pub last_vertex: usize,
    pub material: usize,
}

#[derive(Clone, Debug)]
pub enum Node {
    Split { axis: usize, at: f32, children: [Option<usize>; 2] },
    Leaf(Range<usize>),
}

#[derive(Debug)]
pub struct Liquid {
    /// In x and y. There is one more vertex each way.
    pub tiles: [usize; 2],
    pub corner: Vec3,
    pub material: usize,
    /// Depth or texture coordinates, and height.
    pub vertices: Vec<([u8; 4], f32)>,
    pub tile_flags: Vec<u8>,
}

fn body<'a>(file: &'a [u8], parse_warnings: &mut ParseWarnings) -> Result<Reader<'a>> {
    Chunks::of_file(file, parse_warnings)?
        .first(b"MOGP")
        .ok_or_else(|| Error::malformed("not a group file: it has no MOGP chunk"))
}

impl Header {
    pub fn parse(head: &[u8]) -> Result<Self> {
        Self::read(&mut body(head, &mut ParseWarnings::default())?)
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.clone().skip(68)?;
        reader.skip(8)?;
        let flags = reader.u32()?;
        let bounds = bounds(reader)?;
        let mut count = || reader.u16().map(usize::from);
        let first = count()?;
        let links = count()?;
        let batch_counts = [count()?, count()?, count()?];
        let _ = count()?;
        let fogs = reader.array()?;
        let liquid = reader.u32()?;
        reader.skip(12)?;
        Ok(Self { flags, bounds, links: first..first + links, batch_counts, fogs, liquid })
    }
}

impl Group {
    pub fn parse(file: &[u8], parse_warnings: &mut ParseWarnings) -> Result<Self> {
        let mut body = body(file, parse_warnings)?;
        let header = Header::read(&mut body)?;
        let chunks = Chunks::read(body, parse_warnings);
        let positions = chunks.records(b"MOVT", 12, vector)?;
        limits::VERTICES.check(positions.len())?;
        let triangles = triangles(&chunks, positions.len(), parse_warnings)?;
        let mut colour_sets = chunks.all(b"MOCV").map(|body| records(body, 4, colour));
        let coordinates = |body| records(body, 8, |reader| reader.floats().map(Vec2::from));
        let liquid = chunks.first(b"MLIQ").and_then(|body| {
            liquid(body)
                .inspect_err(|_| parse_warnings.add("the liquid is damaged, and was left out", body.offset()))
                .ok()
        });
        Ok(Self {
            normals: chunks.records(b"MONR", 12, vector)?,
            coordinate_sets: chunks.all(b"MOTV").take(3).map(coordinates).collect::<Result<_>>()?,
            colours: (header.flags & group_flag::HAS_LIGHT != 0).then(|| colour_sets.next()).flatten().transpose()?,
            blend_colours: colour_sets.next().transpose()?,
            ambient: chunks.first(b"MDAL").and_then(|mut body| colour(&mut body).ok()),
            batches: batches(&chunks, &header, triangles.len(), parse_warnings)?,
            doodads: chunks.records(b"MODR", 2, Reader::u16)?,
            tree: chunks.records(b"MOBN", 16, node)?,
            tree_triangles: chunks.records(b"MOBR", 2, Reader::u16)?,
            header,
            positions,
            triangles,
            liquid,
        })
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.positions[corner as usize])
    }

    /// The positions that batches use.
    pub fn drawn_points(&self) -> impl Iterator<Item = Vec3> {
        let mut is_used = vec![false; self.positions.len()];
        let corners = self.batches.iter().flat_map(|batch| self.triangles[batch.triangles.clone()].as_flattened());
        corners.for_each(|&corner| is_used[corner as usize] = true);
        self.positions.iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point))
    }
}

fn triangles(chunks: &Chunks<'_>, vertices: usize, parse_warnings: &mut ParseWarnings) -> Result<Vec<[u32; 3]>> {
    let (body, width) = chunks.first(b"MOVX").map_or((chunks.first(b"MOVI").unwrap_or_default(), 2), |wide| (wide, 4));
    limits::TRIANGLES.check(body.rest().len() / (3 * width))?;
    let triangles = records(body, 3 * width, |reader| {
        let offset = reader.offset();
        let mut corner = || if width == 2 { reader.u16().map(u32::from) } else { reader.u32() };
        let corners = [corner()?, corner()?, corner()?];
        if corners.iter().all(|&corner| (corner as usize) < vertices) {
            return Ok(corners);
        }
        parse_warnings.add("a triangle names a vertex that the group lacks, and was left out", offset);
        Ok([0; 3])
    })?;
    Ok(if vertices == 0 { Vec::new() } else { triangles })
}

fn batches(
    chunks: &Chunks<'_>,
    header: &Header,
    triangles: usize,
    parse_warnings: &mut ParseWarnings,
) -> Result<Vec<Batch>> {
    const WIDE_MATERIAL: u8 = 0x2;
    let [transition, interior, _] = header.batch_counts;
    let mut total = 0;
    let mut kinds =
        std::iter::repeat_n(Kind::Transition, transition).chain(std::iter::repeat_n(Kind::Interior, interior));
    limits::DRAWS.check(chunks.bytes(b"MOBA").len() / 24)?;
    chunks.records(b"MOBA", 24, |reader| {
        let offset = reader.offset();
        let wide_material = reader.skip(10).and_then(|()| reader.u16())?;
        let first = reader.size()?;
        let count = usize::from(reader.u16()?);
        let _ = reader.u16()?;
        let last_vertex = reader.u16()?;
        let [flags, material] = reader.array()?;
        let (first, end) = (first / 3, first / 3 + count / 3);
        if end > triangles {
            parse_warnings.add("a batch runs past the group's triangles, and was cut short", offset);
        }
        total = limits::TRIANGLES.check(total + count / 3)?;
        Ok(Batch {
            kind: kinds.next().unwrap_or(Kind::Exterior),
            triangles: first.min(triangles)..end.min(triangles),
            last_vertex: last_vertex.into(),
            material: if flags & WIDE_MATERIAL != 0 { wide_material.into() } else { material.into() },
        })
    })
}

fn node(reader: &mut Reader<'_>) -> Result<Node> {
    let kind = reader.u16()?;
    let children = [reader.i16()?, reader.i16()?].map(|child| usize::try_from(child).ok());
    let count = usize::from(reader.u16()?);
    let first = reader.size()?;
    let at = reader.float()?;
    Ok(if kind & 4 != 0 {
        Node::Leaf(first..first.saturating_add(count))
    } else {
        Node::Split { axis: usize::from(kind & 3).min(2), at, children }
    })
}

fn liquid(mut reader: Reader<'_>) -> Result<Liquid> {
    let sides = [reader.size()?, reader.size()?];
    let tiles = [reader.size()?, reader.size()?];
    let corner = vector(&mut reader)?;
    let material = reader.u16()?.into();
    if sides != tiles.map(|count| count.saturating_add(1)) {
        return Err(reader.error("its counts disagree"));
    }
    let vertices = records(reader.section(sides[0].saturating_mul(sides[1]).saturating_mul(8))?, 8, |reader| {
        Ok((reader.array()?, reader.float()?))
    })?;
    Ok(Liquid { tiles, corner, material, vertices, tile_flags: reader.bytes(tiles[0] * tiles[1])?.to_vec() })
}
