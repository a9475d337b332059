//! The contents of a model, and what it is missing.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Renderer;
use crate::scene::{Clip, Part, Result, TextureInfo, Warning};

/// The contents of a model. It serialises to the JSON of `polykiln info --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The model's path.
    pub input: String,
    /// The short name of the format, such as `mdx`.
    pub format: &'static str,
    /// The full name of the format.
    #[serde(skip)]
    pub format_title: &'static str,
    /// The game or mod folder that the model belongs to.
    pub root: String,
    /// The number of triangles in the stored faces, with each polygon counted as a fan.
    pub triangles: usize,
    /// The bounding box at the shot's clip and time, if the model has any face.
    pub bounds: Option<BoundingBox>,
    /// The animation clips, in file order.
    pub clips: Vec<Clip>,
    /// The named parts.
    pub parts: Vec<Part>,
    /// The names of the points that another model can be [attached](crate::Shot::attach) to, besides `origin`.
    pub points: Vec<String>,
    /// The textures that the model names, found or not.
    pub textures: Vec<TextureInfo>,
    /// The other files that have been read for the model.
    pub files: Vec<String>,
    /// The problems that have been found so far.
    pub warnings: Vec<Warning>,
    /// Facts that are particular to the format.
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// An axis-aligned box in the model file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BoundingBox {
    /// The smallest x, y and z.
    pub min: [f32; 3],
    /// The largest x, y and z.
    pub max: [f32; 3],
}

/// Describes a model at the clip and time of its shot.
pub fn describe(renderer: &Renderer) -> Result<Info> {
    let model = renderer.model();
    let bounds = renderer.pose()?.bounds();
    let description = model.describe();
    let clips = (0..).map_while(|index| model.clip(index)).collect();
    // The calls above can read files and add warnings, so those are collected last.
    let attached = renderer.loaded.attached.iter().map(|attached| attached.path.clone());
    let read = renderer.loaded.with_attached().flat_map(|loaded| loaded.assets.usage().read.clone());
    let files = BTreeSet::from_iter(read.chain(attached)).iter().map(|path| path.display().to_string()).collect();
    Ok(Info {
        input: renderer.path().display().to_string(),
        format: renderer.loaded.format.name,
        format_title: renderer.loaded.format.title,
        root: renderer.assets().root().path().display().to_string(),
        triangles: description.triangles,
        bounds: bounds.map(|bounds| BoundingBox { min: bounds.min.into(), max: bounds.max.into() }),
        clips,
        parts: description.parts,
        points: model.point_names().into_iter().filter(|name| !name.is_empty()).collect(),
        textures: description.textures,
        files,
        warnings: renderer.all_warnings(),
        details: description.details,
    })
}
