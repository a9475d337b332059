//! The small file in a folder of pictures that says which version of polykiln made each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::assets::{read_file, text};
use crate::farm::paths::stays_inside;
use crate::farm::plan::Plan;
use crate::farm::write::write_file;
use crate::scene::{Error, Result};

const FORMAT_VERSION: u32 = 1;

/// The version of polykiln that made each picture. The file has one picture per line, so that branches merge cleanly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the file's format.
    version: u32,
    /// The version of polykiln that made each picture, by the picture's name.
    #[serde(default, rename = "made_by")]
    pub picture_versions: BTreeMap<String, String>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, picture_versions: BTreeMap::new() }
    }
}

impl Manifest {
    /// Returns the manifest's path. Each plan has its own, so that plans can share a folder.
    fn path(plan: &Plan, folder: &Path) -> PathBuf {
        folder.join(format!("{}-manifest.json", plan.file.file_stem().unwrap_or_default().to_string_lossy()))
    }

    /// Reads a folder's manifest, if it has one.
    pub fn read(plan: &Plan, folder: &Path) -> Result<Option<Self>> {
        let file = Self::path(plan, folder);
        if !file.exists() {
            return Ok(None);
        }

        let mut manifest: Self = serde_json::from_str(&text::decode(&read_file(&file)?)).map_err(|error| {
            let message = format!("{error}; mend it, or delete it and lose only the record of versions");
            Error::malformed(message).in_file(&file)
        })?;
        if manifest.version > FORMAT_VERSION {
            return Err(Error::unsupported("a newer polykiln wrote this manifest: upgrade").in_file(&file));
        }
        // Pruning deletes the files that are listed, so none may be outside the folder.
        manifest.picture_versions.retain(|name, _| stays_inside(Path::new(name)));
        Ok(Some(manifest))
    }

    pub fn write(&self, plan: &Plan, folder: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(|error| Error::internal(error.to_string()))?;
        write_file(&Self::path(plan, folder), (text + "\n").as_bytes())
    }
}
