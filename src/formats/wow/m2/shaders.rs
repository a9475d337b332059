//! Decides how a batch combines its textures, and where their coordinates come from.

use UvSource::*;

use super::document::Document;
use super::skin_profile::Batch;
use super::{BURNING_CRUSADE, WRATH};
use crate::formats::wow::formula::{Formula, a, constant, mix, t};
use crate::scene::Shading;

/// If this bit of a shader id is set, the other bits are a row of a table that is built into the game.
const FROM_TABLE: u16 = 0x8000;

/// Where the texture coordinates of a stage come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UvSource {
    /// A UV set, under the batch's texture transform with this index.
    Stored {
        set: usize,
        transform: usize,
    },
    SphereMap,
}

const UV1: UvSource = Stored { set: 0, transform: 0 };
const UV2: UvSource = Stored { set: 1, transform: 1 };
const ENV: UvSource = SphereMap;

/// What a batch's shader id means.
pub enum ShaderKind {
    OneTexture,
    /// The number of the operation that combines the second texture with the first.
    TwoTextures(u16),
    /// A row of the game's table.
    FromTable(u16),
    /// The batch has several textures, and nothing says how to combine them.
    Unknown,
}

/// A shader with its weights filled in.
pub struct Shader {
    /// One source for each texture.
    pub uv_sources: Vec<UvSource>,
    /// The lit colour, with any glow added.
    pub colour: Formula,
    /// The alpha, which is still to be multiplied by the batch's. `None` stands for 1.
    pub alpha: Option<Formula>,
    /// Whether the alpha falls off where the surface turns away from the eye.
    pub fades_at_edges: bool,
}

impl ShaderKind {
    pub fn of(document: &Document, batch: &Batch) -> Self {
        const OPERATION_BITS: u16 = 0x7;
        const TABLE_ROWS: u16 = 36;
        let id = batch.shader;
        let row = id & !FROM_TABLE;
        // Converted files have stale counts and ids, which the clients of their versions never read.
        if document.version > WRATH && id & FROM_TABLE != 0 {
            if row < TABLE_ROWS { Self::FromTable(row) } else { Self::Unknown }
        } else if batch.texture_count < 2 || document.version < BURNING_CRUSADE {
            Self::OneTexture
        } else if document.version > WRATH {
            Self::TwoTextures(id & OPERATION_BITS)
        } else if document.version == WRATH && id & FROM_TABLE != 0 {
            if (1..=3).contains(&row) { Self::FromTable(row - 1) } else { Self::Unknown }
        } else {
            // The id is the index of the batch's first entry in the combiner list, which has one for each stage.
            match document.lookups.combiners.get(usize::from(id) + 1) {
                Some(&operation) => Self::TwoTextures(operation),
                None if document.version == WRATH => Self::OneTexture,
                None => Self::Unknown,
            }
        }
    }
}

/// Returns the number of textures that are drawn for a batch.
pub fn texture_count(document: &Document, batch: &Batch) -> usize {
    match ShaderKind::of(document, batch) {
        ShaderKind::OneTexture | ShaderKind::Unknown => 1,
        ShaderKind::TwoTextures(_) => 2,
        ShaderKind::FromTable(_) => batch.texture_count.clamp(1, Shading::MAX_STAGES),
    }
}

/// Returns the source of a stage's coordinates, for a batch whose shader is not [from the table](table_shader).
pub fn uv_source(document: &Document, batch: &Batch, stage: usize) -> UvSource {
    const SECOND_UV_SET: u16 = 0x4000;
    const SPHERE_MAP_OF_STAGE: [u16; 2] = [0x80, 0x8];
    if document.version <= WRATH {
        return match document.lookups.uv_sets.get(batch.uv_set_lookup + stage) {
            Some(&u16::MAX) => SphereMap,
            Some(1) => Stored { set: 1, transform: stage },
            _ => Stored { set: 0, transform: stage },
        };
    }
    let has = |bit| batch.shader & FROM_TABLE == 0 && batch.shader & bit != 0;
    let is_last_stage = stage + 1 >= batch.texture_count;
    if has(SPHERE_MAP_OF_STAGE[stage]) {
        SphereMap
    } else if is_last_stage && has(SECOND_UV_SET) {
        UV2
    } else {
        UV1
    }
}

/// Returns whether a batch's shader, which is not [from the table](table_shader), drops its first texture's alpha.
pub fn ignores_first_alpha(document: &Document, batch: &Batch) -> bool {
    const FIRST_OPERATION_BITS: u16 = 0x70;
    document.version > WRATH && batch.shader & (FROM_TABLE | FIRST_OPERATION_BITS) == 0
}

/// Returns the shader of a batch that combines two textures by a numbered operation.
pub fn two_texture_shader(document: &Document, batch: &Batch, operation: u16) -> Shader {
    let is_later = document.version > WRATH;
    let is_first_opaque = ignores_first_alpha(document, batch);
    let base = || t(0).lit();
    let first = || if is_first_opaque { constant(1.0) } else { a(0) };
    let (colour, alpha) = match operation {
        3 | 7 if is_first_opaque => (base() + t(1) * a(1), first()),
        3 => (base() + t(1), first() + a(1)),
        7 => (base() + t(1), first()),
        4 => ((base() * t(1)).doubled(), (first() * a(1)).doubled()),
        6 => ((base() * t(1)).doubled(), first()),
        1 => (base() * t(1), first() * a(1)),
        2 | 5 if is_later => (base() * t(1), first() * a(1)),
        _ => (base() * t(1), first()),
    };
    let uv_sources = vec![uv_source(document, batch, 0), uv_source(document, batch, 1)];
    Shader { uv_sources, colour, alpha: Some(alpha), fades_at_edges: false }
}

/// Returns a row of the game's table, given the batch's first three weights.
///
/// Terms that are not lit are glows. A product is lit before it is doubled, so that it is not clamped too early.
pub fn table_shader(row: u16, weights: [f32; 3]) -> Shader {
    let w = |index: usize| constant(weights[index]);
    let base = || t(0).lit();
    let doubled = || (base() * t(1)).doubled();
    // The first texture's alpha masks the reflection of a metal.
    let metal = || mix(doubled(), base(), a(0));
    let glow = |stage| t(stage) * a(stage);
    let decal = || mix(t(0), t(1), a(1));
    let emblem = || t(0) * mix(constant(1.0), t(1), a(1));
    let cross_fade = || mix(mix(t(0), t(1), w(1)), t(2), w(2));

    let uv_sources: &[UvSource] = match row {
        0..=2 | 4 | 7 | 8 | 11..=13 | 16 => &[UV1, ENV],
        3 | 9 | 17 => &[UV1, ENV, UV1],
        5 | 6 | 10 | 14 | 23 => &[UV1, UV1],
        15 | 21 | 27 | 33 | 35 => &[UV1, UV2],
        18 => &[UV1, UV1, UV1],
        20 | 24 => &[UV1, ENV, UV2],
        22 => &[UV1, UV1, UV1, UV2],
        25 => &[ENV],
        26 | 28 => &[UV1, UV2, UV1],
        30 | 31 => &[UV1, UV2, UV2],
        _ => &[UV1],
    };
    let colour = match row {
        0 => metal(),
        1 | 4..=6 => base() + glow(1),
        2 | 7 => base() + glow(1) * a(0).one_minus(),
        3 => metal() + glow(2) * w(2),
        8 => mix(decal(), t(0), a(0)).lit(),
        9 => mix(doubled(), t(2).lit(), a(2)),
        10 | 13..=15 => base() + glow(1) * w(1),
        11 => base() + t(1) * a(0).one_minus(),
        12 => base() * mix(t(1), constant(1.0), a(0)),
        16 => decal().lit() + glow(0) * w(0),
        17 | 24 => metal() * (a(2) * w(2)).one_minus() + glow(2) * w(2),
        18 | 22 => cross_fade().lit(),
        20 => mix(mix(doubled(), t(2).lit(), a(2)), base(), a(0)),
        21 | 35 => base() * t(1),
        23 => decal().lit(),
        26 | 28 => mix(emblem(), t(2), a(2)).lit(),
        27 => emblem().lit(),
        30 | 31 => base() * t(1) * t(2),
        33 => doubled(),
        _ => base(),
    };
    let alpha = match row {
        4 | 6 | 13 | 14 | 19 | 25..=27 | 29 | 34 => Some(a(0)),
        7 => Some(a(0) + a(1) * t(1).luma()),
        11 => Some(a(0) + a(1)),
        18 => Some(cross_fade()),
        21 | 35 => Some(a(0) * a(1)),
        22 => Some(cross_fade() * a(3)),
        30 | 31 => Some(a(0) * a(1) * a(2)),
        33 => Some((a(0) * a(1)).doubled()),
        _ => None,
    };
    Shader { uv_sources: uv_sources.to_vec(), colour, alpha, fades_at_edges: matches!(row, 19 | 21 | 25 | 33..=35) }
}
