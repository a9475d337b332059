//! What is in a model, and what is missing.

use serde::Serialize;

use super::renderer::Renderer;
use crate::scene::{Clip, Part, Result, TextureInfo, Warning};

#[derive(Debug, Serialize)]
pub struct Info {
    pub input: String,
    pub format: &'static str,
    pub root: String,
    /// Stored faces, counted as fans.
    pub triangles: usize,
    /// Of the posed vertices that faces use, in the file's coordinates.
    pub bounds: Option<Corners>,
    pub clips: Vec<Clip>,
    pub parts: Vec<Part>,
    pub textures: Vec<TextureInfo>,
    /// Every other file that was read for it.
    pub files: Vec<String>,
    pub warnings: Vec<Warning>,
    pub details: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Serialize)]
pub struct Corners {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Renderer {
    pub fn info(&self) -> Result<Info> {
        let bounds = self.pose().map_err(|error| error.in_file(&self.path))?.bounds();
        let description = self.model.describe();
        let clips = (0..).map_while(|index| self.model.clip(index)).collect();
        Ok(Info {
            input: self.path.display().to_string(),
            format: self.format.name,
            root: self.assets.root().path().display().to_string(),
            triangles: description.triangles,
            bounds: bounds.map(|bounds| Corners { min: bounds.min.into(), max: bounds.max.into() }),
            clips,
            parts: description.parts,
            textures: description.textures,
            files: self.assets.used().read.iter().map(|path| path.display().to_string()).collect(),
            warnings: self.warnings.to_vec(),
            details: description.details,
        })
    }
}
