//! Skin profiles, also called views: the triangles and batches of one level of detail.
//!
//! Before version 264 a skin profile is part of the M2. From then on it is a `.skin` file.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::array::{M2Array, read_array};
use super::{BURNING_CRUSADE, WRATH};
use crate::assets::reader::Reader;
use crate::scene::{Error, Location, Result, limits};

/// A parsed skin profile, whose triangles' indices are in range.
#[derive(Debug, Default)]
pub struct SkinProfile {
    /// Indices into the model's vertices.
    pub vertices: Vec<u16>,
    /// Indices into [`SkinProfile::vertices`].
    pub triangles: Arc<[[u32; 3]]>,
    pub sections: Vec<Section>,
    pub batches: Vec<Batch>,
    /// The position of its first array in its file, for errors.
    offset: usize,
}

/// A submesh.
#[derive(Debug)]
pub struct Section {
    /// In a character, the id is 100 times the body part plus the variant.
    pub id: u16,
    pub triangles: Range<usize>,
    pub centre: Vec3,
}

/// One draw of a section.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// Its first weight is for its shader alone, in versions after 264.
    pub is_unweighted: bool,
    pub priority: i8,
    pub shader: u16,
    pub section: usize,
    /// An index into the model's colours. It is out of range if the batch has none.
    pub colour: usize,
    pub material: usize,
    pub layer: u16,
    pub texture_count: usize,
    /// The batch's first entry in each of the model's [lookup tables](super::document::Lookups).
    pub texture_lookup: usize,
    pub uv_set_lookup: usize,
    pub weight_lookup: usize,
    pub transform_lookup: usize,
}

impl SkinProfile {
    /// Parses a `.skin` file.
    pub fn parse_file(file: Vec<u8>) -> Result<Self> {
        const SIGNATURE: &[u8] = b"SKIN";
        if !file.starts_with(SIGNATURE) {
            return Err(Error::unsupported("not a skin file: it does not start with SKIN"));
        }
        Self::parse(Reader::new(&file).at(SIGNATURE.len()), WRATH)
    }

    /// Parses the profile whose first array is at `header`.
    pub fn parse(header: Reader<'_>, version: u32) -> Result<Self> {
        let field = |index: usize| header.at(header.offset() + M2Array::BYTES * index);
        let vertices = read_array(field(0), "the view's vertices", 2, Reader::u16)?;
        let indices = read_array(field(1), "indices", 2, Reader::u16)?;
        if indices.iter().any(|&index| usize::from(index) >= vertices.len()) {
            return Err(field(1).error(format!("a triangle names a vertex past the view's {}", vertices.len())));
        }
        limits::VERTICES.check(vertices.len())?;
        let triangles: Arc<[_]> = indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(u32::from)).collect();

        let section_size = if version < BURNING_CRUSADE { 32 } else { 48 };
        let sections = read_array(field(3), "sections", section_size, |reader| read_section(reader, triangles.len()))?;
        let batches = read_array(field(4), "batches", 24, read_batch)?;
        let profile = Self { vertices, triangles, sections, batches, offset: header.offset() };
        limits::PARTS.check(profile.batches.len())?;
        limits::M2_WORK.check(profile.batches.len() * profile.vertices.len())?;
        limits::TRIANGLES.check(profile.sections.iter().map(|section| section.triangles.len()).sum())?;
        limits::TRIANGLES.check(profile.draws().map(|(_, section)| section.triangles.len()).sum())?;
        Ok(profile)
    }

    /// Checks that the profile names only vertices that its model has.
    pub fn check_fits(&self, vertex_count: usize) -> Result<()> {
        if self.vertices.iter().all(|&vertex| usize::from(vertex) < vertex_count) {
            return Ok(());
        }
        let cause = format!("the view names a vertex past the model's {vertex_count}: it may belong to another model");
        Err(Error::malformed(cause).at(Location::Byte(self.offset)))
    }

    /// Returns each batch whose section exists, with that section.
    pub fn draws(&self) -> impl Iterator<Item = (&Batch, &Section)> {
        self.batches.iter().filter_map(|batch| Some((batch, self.sections.get(batch.section)?)))
    }
}

fn read_section(reader: &mut Reader<'_>, triangle_count: usize) -> Result<Section> {
    let id = reader.u16()?;
    // The level holds the high bits of the first index.
    let level = usize::from(reader.u16()?);
    let _vertex_range = reader.array::<4>()?;
    let first_index = (level << 16) + usize::from(reader.u16()?);
    let end_index = first_index + usize::from(reader.u16()?);
    let _bone_fields = reader.array::<8>()?;
    let triangles = (first_index / 3).min(triangle_count)..(end_index / 3).min(triangle_count);
    Ok(Section { id, triangles, centre: reader.floats()?.into() })
}

fn read_batch(reader: &mut Reader<'_>) -> Result<Batch> {
    const UNWEIGHTED: u8 = 0x40;
    let [flags, priority] = reader.array()?;
    let shader = reader.u16()?;
    let section = reader.u16()?.into();
    let _unused = reader.u16()?;
    Ok(Batch {
        is_unweighted: flags & UNWEIGHTED != 0,
        priority: priority as i8,
        shader,
        section,
        colour: reader.u16()?.into(),
        material: reader.u16()?.into(),
        layer: reader.u16()?,
        texture_count: reader.u16()?.into(),
        texture_lookup: reader.u16()?.into(),
        uv_set_lookup: reader.u16()?.into(),
        weight_lookup: reader.u16()?.into(),
        transform_lookup: reader.u16()?.into(),
    })
}
