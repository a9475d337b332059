//! The parser of group files. A group is one room, or one piece of the exterior.

use std::ops::Range;

use bitflags::bitflags;
use glam::{Vec2, Vec3};

use super::chunks::{Chunks, read_bounds, read_colour, read_records, read_vec3};
use crate::assets::reader::Reader;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Bounds, Error, Result, Rgba, limits};

bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct GroupFlags: u32 {
        /// The first `MOCV` chunk holds baked lighting.
        const HAS_BAKED_COLOURS = 0x4;
        const EXTERIOR = 0x8;
        /// The group is an interior that is lit like an exterior, such as a city street.
        const EXTERIOR_LIT = 0x40;
        const ALWAYS_DRAW = 0x1_0000;
        /// The group is an invisible occluder.
        const ANTIPORTAL = 0x400_0000;

        /// A group with either of these flags gets the sun.
        const SUNLIT = Self::EXTERIOR.bits() | Self::EXTERIOR_LIT.bits();
        /// The client never puts the camera in a group with any of these flags.
        const NEVER_HOLDS_CAMERA = 0x41_0080;
    }
}

/// The start of a group file, which is all that portal traversal needs.
#[derive(Clone, Debug)]
pub struct GroupHeader {
    pub flags: GroupFlags,
    pub bounds: Bounds,
    /// The group's part of the root's list of portal references.
    pub portal_refs: Range<usize>,
    pub batch_counts: BatchCounts,
    /// Indices into the root's fog volumes, where 0 means none.
    pub fogs: [u8; 4],
    pub liquid_type: u32,
}

/// The number of batches of each kind. They are stored in this order.
#[derive(Clone, Copy, Debug)]
pub struct BatchCounts {
    pub transition: usize,
    pub interior: usize,
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the tests on real files read it"))]
    pub exterior: usize,
}

/// A parsed group file. Its per-vertex lists may be shorter than `positions`.
#[derive(Debug)]
pub struct Group {
    pub header: GroupHeader,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uv_sets: Vec<Vec<Vec2>>,
    /// The baked lighting, as stored.
    pub colours: Option<Vec<Rgba>>,
    /// The colours whose alpha mixes the textures of a material.
    pub blend_colours: Option<Vec<Rgba>>,
    /// The weights of the first three layers of a material that has four, and a darkening.
    pub layer_colours: Vec<Rgba>,
    /// The ambient colour, if it differs from the root's.
    pub ambient: Option<Rgba>,
    /// Every index is in range.
    pub triangles: Vec<[u32; 3]>,
    pub batches: Vec<Batch>,
    /// Indices into the root's doodads.
    pub doodad_refs: Vec<u16>,
    /// The collision tree, whose root is node 0.
    pub bsp_nodes: Vec<BspNode>,
    /// The triangle indices that the tree's leaves refer to.
    pub bsp_triangles: Vec<u16>,
    pub liquid: Option<Liquid>,
}

/// The kind of a batch, which decides how it is lit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchKind {
    /// The batch is near a doorway, and blends from indoor light to the sun.
    Transition,
    Interior,
    Exterior,
}

/// A range of triangles with one material.
#[derive(Clone, Debug)]
pub struct Batch {
    pub kind: BatchKind,
    pub triangles: Range<usize>,
    pub last_vertex: usize,
    pub material: usize,
}

#[derive(Clone, Debug)]
pub enum BspNode {
    /// A plane across an axis, and the indices of the nodes on either side of it.
    Split { axis: usize, position: f32, low: Option<usize>, high: Option<usize> },
    /// A range of [`Group::bsp_triangles`].
    Leaf(Range<usize>),
}

/// A height field of water, lava or slime. Its lists are in rows along x.
#[derive(Debug)]
pub struct Liquid {
    /// The number of tiles in x and in y. There is one more vertex in each direction.
    pub tiles: [usize; 2],
    pub corner: Vec3,
    pub material: usize,
    pub vertices: Vec<LiquidVertex>,
    pub tile_flags: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct LiquidVertex {
    /// For water, the first byte is the depth. For lava and slime, the bytes are two `i16` texture coordinates.
    pub data: [u8; 4],
    pub height: f32,
}

/// Returns the contents of the `MOGP` chunk, which holds the header and all other chunks.
fn group_chunk<'a>(file: &'a [u8], warnings: &mut ParseWarnings) -> Result<Reader<'a>> {
    let chunks = Chunks::from_file(file, warnings)?;
    chunks.first(b"MOGP").ok_or_else(|| Error::unsupported("not a group file: it has no MOGP chunk"))
}

impl GroupHeader {
    /// The length of a group file up to the end of its header.
    pub const END_OFFSET: usize = 88;
    /// The position of the portal references' fields in a group file.
    pub const PORTAL_REFS_OFFSET: usize = 0x38;

    /// Parses the first [`GroupHeader::END_OFFSET`] bytes of a group file.
    pub fn parse(head: &[u8]) -> Result<Self> {
        Self::read(&mut group_chunk(head, &mut ParseWarnings::default())?)
    }

    fn read(chunk: &mut Reader<'_>) -> Result<Self> {
        let reader = &mut chunk.section(68)?;
        let _name_offsets = reader.array::<8>()?;
        let flags = GroupFlags::from_bits_retain(reader.u32()?);
        let bounds = read_bounds(reader)?;
        let first_portal_ref = usize::from(reader.u16()?);
        let portal_refs = first_portal_ref..first_portal_ref + usize::from(reader.u16()?);
        let batch_counts = BatchCounts {
            transition: reader.u16()?.into(),
            interior: reader.u16()?.into(),
            exterior: reader.u16()?.into(),
        };
        let _unused = reader.u16()?;
        Ok(Self { flags, bounds, portal_refs, batch_counts, fogs: reader.array()?, liquid_type: reader.u32()? })
    }
}

impl Group {
    pub fn parse(file: &[u8], warnings: &mut ParseWarnings) -> Result<Self> {
        const MAX_UV_SETS: usize = 4;
        let mut body = group_chunk(file, warnings)?;
        let header = GroupHeader::read(&mut body)?;
        let chunks = Chunks::read(body, warnings);
        let positions = chunks.records(b"MOVT", 12, read_vec3)?;
        limits::VERTICES.check(positions.len())?;
        let triangles = read_triangles(&chunks, positions.len(), warnings)?;

        let mut liquid = None;
        if let Some(body) = chunks.first(b"MLIQ") {
            liquid = read_liquid(body).ok();
            if liquid.is_none() {
                warnings.add("the liquid is damaged, and was left out", body.offset());
            }
        }
        let mut colour_sets = chunks.all(b"MOCV").map(|body| read_records(body, 4, read_colour));
        let colours = if header.flags.contains(GroupFlags::HAS_BAKED_COLOURS) { colour_sets.next() } else { None };
        let read_uvs = |body| read_records(body, 8, |reader| reader.floats().map(Vec2::from));
        Ok(Self {
            normals: chunks.records(b"MONR", 12, read_vec3)?,
            uv_sets: chunks.all(b"MOTV").take(MAX_UV_SETS).map(read_uvs).collect::<Result<_>>()?,
            colours: colours.transpose()?,
            blend_colours: colour_sets.next().transpose()?,
            layer_colours: chunks.records(b"MOC2", 4, read_colour)?,
            ambient: chunks.first(b"MDAL").and_then(|mut body| read_colour(&mut body).ok()),
            batches: read_batches(&chunks, header.batch_counts, triangles.len(), warnings)?,
            doodad_refs: chunks.records(b"MODR", 2, Reader::u16)?,
            bsp_nodes: chunks.records(b"MOBN", 16, read_bsp_node)?,
            bsp_triangles: chunks.records(b"MOBR", 2, Reader::u16)?,
            header,
            positions,
            triangles,
            liquid,
        })
    }

    /// Returns the positions of a triangle's vertices.
    pub fn triangle_points(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// Returns the vertex positions of every triangle, including those that are only for collision.
    pub fn all_triangle_points(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..self.triangles.len()).map(|triangle| self.triangle_points(triangle))
    }

    /// Returns the positions of the vertices that batches use.
    pub fn drawn_points(&self) -> impl Iterator<Item = Vec3> {
        let mut is_used = vec![false; self.positions.len()];
        for batch in &self.batches {
            for &vertex in self.triangles[batch.triangles.clone()].as_flattened() {
                is_used[vertex as usize] = true;
            }
        }
        self.positions.iter().zip(is_used).filter_map(|(&point, is_used)| is_used.then_some(point))
    }
}

/// Reads the 32-bit indices of `MOVX`, or else the 16-bit ones of `MOVI`. An invalid triangle is collapsed to a point.
fn read_triangles(chunks: &Chunks<'_>, vertex_count: usize, warnings: &mut ParseWarnings) -> Result<Vec<[u32; 3]>> {
    let is_wide = chunks.has(b"MOVX");
    let tag = if is_wide { b"MOVX" } else { b"MOVI" };
    let record_size = if is_wide { 12 } else { 6 };
    limits::TRIANGLES.check(chunks.bytes(tag).len() / record_size)?;
    let triangles = chunks.records(tag, record_size, |reader| {
        let offset = reader.offset();
        let mut read_index = || if is_wide { reader.u32() } else { reader.u16().map(u32::from) };
        let triangle = [read_index()?, read_index()?, read_index()?];
        if triangle.iter().all(|&vertex| (vertex as usize) < vertex_count) {
            return Ok(triangle);
        }
        warnings.add("a triangle names a vertex that the group lacks, and was left out", offset);
        Ok([0; 3])
    })?;
    Ok(if vertex_count == 0 { Vec::new() } else { triangles })
}

fn read_batches(
    chunks: &Chunks<'_>,
    counts: BatchCounts,
    triangle_count: usize,
    warnings: &mut ParseWarnings,
) -> Result<Vec<Batch>> {
    const RECORD_BYTES: usize = 24;
    const HAS_WIDE_MATERIAL: u8 = 0x2;
    limits::DRAWS.check(chunks.bytes(b"MOBA").len() / RECORD_BYTES)?;
    let transitions = std::iter::repeat_n(BatchKind::Transition, counts.transition);
    let mut kinds = transitions.chain(std::iter::repeat_n(BatchKind::Interior, counts.interior));
    let mut total_triangles = 0;
    chunks.records(b"MOBA", RECORD_BYTES, |reader| {
        let offset = reader.offset();
        // From Legion on, the last field of the bounding box may hold a 16-bit material index instead.
        let _bounds = reader.array::<10>()?;
        let wide_material = reader.u16()?;
        let first = reader.u32_as_usize()? / 3;
        let count = usize::from(reader.u16()?) / 3;
        let _first_vertex = reader.u16()?;
        let last_vertex = reader.u16()?;
        let [flags, material] = reader.array()?;
        if first + count > triangle_count {
            warnings.add("a batch runs past the group's triangles, and was cut short", offset);
        }
        total_triangles = limits::TRIANGLES.check(total_triangles + count)?;
        Ok(Batch {
            kind: kinds.next().unwrap_or(BatchKind::Exterior),
            triangles: first.min(triangle_count)..(first + count).min(triangle_count),
            last_vertex: last_vertex.into(),
            material: if flags & HAS_WIDE_MATERIAL != 0 { wide_material.into() } else { material.into() },
        })
    })
}

fn read_bsp_node(reader: &mut Reader<'_>) -> Result<BspNode> {
    const AXIS_MASK: u16 = 0x3;
    const IS_LEAF: u16 = 0x4;
    let flags = reader.u16()?;
    let low = usize::try_from(reader.i16()?).ok();
    let high = usize::try_from(reader.i16()?).ok();
    let count = usize::from(reader.u16()?);
    let first = reader.u32_as_usize()?;
    let position = reader.float()?;
    Ok(if flags & IS_LEAF != 0 {
        BspNode::Leaf(first..first.saturating_add(count))
    } else {
        BspNode::Split { axis: usize::from(flags & AXIS_MASK).min(2), position, low, high }
    })
}

fn read_liquid(mut reader: Reader<'_>) -> Result<Liquid> {
    const VERTEX_BYTES: usize = 8;
    let vertex_counts = [reader.u32_as_usize()?, reader.u32_as_usize()?];
    let tiles = [reader.u32_as_usize()?, reader.u32_as_usize()?];
    let corner = read_vec3(&mut reader)?;
    let material = reader.u16()?.into();
    if vertex_counts != tiles.map(|count| count.saturating_add(1)) {
        return Err(reader.error("the numbers of vertices and tiles disagree"));
    }
    let vertex_data = reader.section(vertex_counts[0].saturating_mul(vertex_counts[1]).saturating_mul(VERTEX_BYTES))?;
    let read_vertex = |reader: &mut Reader<'_>| Ok(LiquidVertex { data: reader.array()?, height: reader.float()? });
    let vertices = read_records(vertex_data, VERTEX_BYTES, read_vertex)?;
    Ok(Liquid { tiles, corner, material, vertices, tile_flags: reader.bytes(tiles[0] * tiles[1])?.to_vec() })
}
