//! A view: the triangles and batches of one level of detail. It is part of an old M2, or a `.skin` file.

use std::ops::Range;

use glam::Vec3;

use super::document::list;
use crate::assets::reader::Reader;
use crate::scene::{Result, limits};

#[derive(Debug, Default)]
pub struct View {
    /// Indices into the model's vertices.
    pub vertices: Vec<u16>,
    /// Indices into those.
    pub triangles: Vec<[u32; 3]>,
    pub sections: Vec<Section>,
    pub batches: Vec<Batch>,
}

#[derive(Debug)]
pub struct Section {
    /// Which variant of which body part it is.
    pub id: u16,
    pub triangles: Range<usize>,
    pub centre: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub priority: i8,
    pub shader: u16,
    pub section: usize,
    pub colour: usize,
    pub material: usize,
    pub layer: u16,
    pub texture_count: usize,
    /// Starts into the model's lookups.
    pub texture: usize,
    pub coordinate_set: usize,
    pub weight: usize,
    pub motion: usize,
}

fn words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u16; N]> {
    let pairs = reader.bytes(2 * N)?.as_chunks().0;
    Ok(std::array::from_fn(|i| u16::from_le_bytes(pairs[i])))
}

impl View {
    /// `header` is at the view's first span.
    pub fn parse(header: Reader<'_>, version: u32, vertex_count: usize) -> Result<Self> {
        let field = |number: usize| header.at(header.offset() + 8 * number);
        let vertices = list(field(0), "the view's vertices", 2, Reader::u16)?;
        let indices = list(field(1), "indices", 2, Reader::u16)?;
        if vertices.iter().any(|&vertex| usize::from(vertex) >= vertex_count) {
            return Err(field(0).error(format!(
                "the view names a vertex past the model's {vertex_count}: it may belong to another model"
            )));
        }
        if indices.iter().any(|&index| usize::from(index) >= vertices.len()) {
            return Err(field(1).error(format!("a triangle names a vertex past the view's {}", vertices.len())));
        }
        limits::VERTICES.check(vertices.len())?;
        let triangles: Vec<[u32; 3]> =
            indices.as_chunks().0.iter().map(|corners: &[u16; 3]| corners.map(u32::from)).collect();
        let section = |reader: &mut Reader<'_>| {
            let [id, level, _, _, first, count, ..] = words::<10>(reader)?.map(usize::from);
            let (first, end) = ((level << 16) + first, (level << 16) + first + count);
            let [first, end] = [first, end].map(|index| (index / 3).min(triangles.len()));
            Ok(Section { id: id as u16, triangles: first..end, centre: reader.floats()?.into() })
        };
        let batch = |reader: &mut Reader<'_>| {
            let [
                first,
                shader,
                section,
                _,
                colour,
                material,
                layer,
                texture_count,
                texture,
                coordinate_set,
                weight,
                motion,
            ] = words(reader)?.map(usize::from);
            let priority = (first >> 8) as i8;
            let shader = shader as u16;
            let layer = layer as u16;
            Ok(Batch {
                priority,
                shader,
                section,
                colour,
                material,
                layer,
                texture_count,
                texture,
                coordinate_set,
                weight,
                motion,
            })
        };
        let sections = list(field(3), "sections", if version < 260 { 32 } else { 48 }, section)?;
        let batches = list(field(4), "batches", 24, batch)?;
        limits::PARTS.check(batches.len())?;
        limits::M2_WORK.check(batches.len() * vertices.len())?;
        limits::TRIANGLES.check(sections.iter().map(|section| section.triangles.len()).sum())?;
        let drawn =
            batches.iter().filter_map(|batch| sections.get(batch.section)).map(|section| section.triangles.len());
        limits::TRIANGLES.check(drawn.sum())?;
        Ok(Self { vertices, triangles, sections, batches })
    }
}
