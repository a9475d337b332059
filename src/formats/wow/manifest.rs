//! The `NAME.manifest.json` that wow.export writes beside a raw export. It gives the file for each FileDataID.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::assets::text;
use crate::scene::{Error, Result};

/// The files of one export. Their paths start at the model's folder, and have forward slashes.
#[derive(Debug, Default)]
pub struct Manifest {
    paths: BTreeMap<u32, String>,
    /// The ids of the textures, in the order of the model's own list.
    pub textures: Vec<u32>,
}

impl Manifest {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let top: Value = serde_json::from_str(&text::decode(&bytes))
            .map_err(|error| Error::malformed(format!("not a manifest of wow.export: {error}")))?;
        let textures = top["textures"].as_array().into_iter().flatten().filter_map(file_id).collect();
        let mut manifest = Self { textures, ..Self::default() };
        manifest.add_files(&top);
        Ok(manifest)
    }

    /// Adds every object that has an id and a file. The lists that hold them differ between models and buildings.
    fn add_files(&mut self, value: &Value) {
        if let Some(id) = file_id(value)
            && let Some(path) = value["file"].as_str()
        {
            self.paths.entry(id).or_insert_with(|| path.replace('\\', "/"));
        }
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_files(item)),
            Value::Object(fields) => fields.values().for_each(|field| self.add_files(field)),
            _ => {}
        }
    }

    pub fn path(&self, id: u32) -> Option<&str> {
        self.paths.get(&id).map(String::as_str)
    }

    /// Returns the path that climbs furthest above the model's folder, as those of shared textures do.
    pub fn highest_path(&self) -> Option<&str> {
        self.paths.values().map(String::as_str).max_by_key(|path| path.matches("../").count())
    }
}

fn file_id(entry: &Value) -> Option<u32> {
    entry["fileDataID"].as_u64()?.try_into().ok()
}
