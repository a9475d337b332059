//! Traces one pixel back to every face that covers it.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::removed::removed_faces;
use super::{describe_faces, rule_ids};
use crate::raster;
use crate::scene::{Blend, DrawList, Error, Fragment, FragmentResult, Result};
use crate::shot::Still;

/// The faces at one pixel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PixelTrace {
    /// The column, from the left.
    pub x: usize,
    /// The row, from the top.
    pub y: usize,
    /// The pixel's final red, green, blue and alpha.
    pub colour: [u8; 4],
    /// Every face that covers the pixel, nearest first.
    pub faces: Vec<FaceHit>,
}

/// One face at a traced pixel.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FaceHit {
    /// Whether the face shows at the pixel, and if not, why.
    #[serde(rename = "fate")]
    pub status: HitStatus,
    /// The part, in the format's own terms.
    pub part: String,
    /// The index of the face within the part.
    pub face: u32,
    /// The material, in the format's own terms.
    pub material: String,
    /// The ids of the rules that affected or removed the face.
    pub rules: Vec<&'static str>,
    /// The texel of the first texture at the pixel.
    pub texel: Option<Texel>,
    /// The face's colour after lighting and before blending. A removed face has none.
    pub colour: Option<[u8; 4]>,
    #[serde(skip)]
    depth: f32,
}

/// What became of a face at one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitStatus {
    /// It contributes to the pixel.
    Shown,
    /// Another face is in front of it.
    Hidden,
    /// The alpha test discarded it.
    AlphaTested,
    /// A rule culled or dropped it.
    Removed,
}

impl HitStatus {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::Hidden => "hidden",
            Self::AlphaTested => "cut",
            Self::Removed => "removed",
        }
    }
}

impl Serialize for HitStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A texel of a full-size texture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Texel {
    /// The column, from the left.
    pub x: usize,
    /// The row, from the top.
    pub y: usize,
    /// The stored red, green, blue and alpha, before filtering.
    pub colour: [u8; 4],
}

impl FaceHit {
    fn new(list: &DrawList, fragment: &Fragment, status: HitStatus) -> Self {
        let draw = &list.draws[fragment.face.draw as usize];
        let texel = draw.shading.stages.first().zip(fragment.uv).map(|(stage, uv)| {
            let [x, y] = stage.texel_at(uv);
            Texel { x, y, colour: stage.texture.base().row(y)[x] }
        });
        Self {
            status,
            part: draw.provenance.part.clone(),
            face: list.meshes[draw.mesh].face_of(fragment.face.triangle as usize),
            material: draw.provenance.material.clone(),
            rules: rule_ids(&draw.provenance),
            texel,
            colour: (status != HitStatus::Removed).then_some(fragment.colour),
            depth: fragment.depth,
        }
    }

    /// Describes the face's part, material and rules in one line.
    pub(crate) fn describe(&self) -> String {
        let face = format!("{}, face {}", self.part, self.face);
        describe_faces(&face, &self.material, &self.rules, self.status == HitStatus::Removed)
    }
}

pub fn trace(still: &Still, [x, y]: [usize; 2]) -> Result<PixelTrace> {
    let size = still.frame.size;
    if x >= size.width() || y >= size.height() {
        return Err(Error::invalid_option(format!(
            "pixel {x},{y} is outside the picture, which is {size} and counts from 0,0 at its top left"
        )));
    }
    let mut faces = Vec::new();
    // Going backwards, this collects the samples that a later opaque fragment replaced.
    let mut overwritten = 0;
    for fragment in still.trace([x, y])?.iter().rev() {
        let status = match fragment.result {
            FragmentResult::FailedAlphaTest => HitStatus::AlphaTested,
            FragmentResult::Drawn if fragment.written & !overwritten != 0 => HitStatus::Shown,
            FragmentResult::Drawn | FragmentResult::FailedDepthTest => HitStatus::Hidden,
        };
        if still.list.draws[fragment.face.draw as usize].state.blend == Blend::REPLACE {
            overwritten |= fragment.written;
        }
        faces.push(FaceHit::new(&still.list, fragment, status));
    }
    let removed = removed_faces(&still.list);
    for fragment in raster::trace(&removed, &still.camera.view, &still.target, [x, y])? {
        faces.push(FaceHit::new(&removed, &fragment, HitStatus::Removed));
    }

    // Several triangles of one polygon may cover the pixel. Keep one hit for each, preferring one that shows.
    faces.sort_by_key(|hit| hit.status != HitStatus::Shown);
    let mut seen = BTreeSet::new();
    faces.retain(|hit| seen.insert((hit.part.clone(), hit.face, hit.material.clone())));
    faces.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    Ok(PixelTrace { x, y, colour: still.frame.colour[y * size.width() + x], faces })
}
