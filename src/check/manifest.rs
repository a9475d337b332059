//! The small file beside a folder of pictures that says which version made each.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::assets::{read_file, text};
use crate::farm::paths::stays_inside;
use crate::output::write_file;
use crate::scene::{Error, Result};

const FILE_NAME: &str = "polykiln-manifest.json";
const FORMAT_VERSION: u32 = 1;

/// One picture to a line, so that branches merge cleanly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    #[serde(default)]
    pub made_by: BTreeMap<String, String>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, made_by: BTreeMap::new() }
    }
}

impl Manifest {
    /// An empty one if the folder has none.
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE_NAME);
        if !file.exists() {
            return Ok(Self::default());
        }
        let fault = |cause: String| Error::new(cause).in_file(&file);
        let mut manifest: Self = serde_json::from_str(&text::decode(&read_file(&file)?))
            .map_err(|error| fault(format!("{error}; mend it, or delete it and lose only the record of versions")))?;
        if manifest.version > FORMAT_VERSION {
            return Err(fault("a newer polykiln wrote this manifest: upgrade".to_owned()));
        }
        // Its names may be pruned, so none may point outside.
        manifest.made_by.retain(|name, _| stays_inside(Path::new(name)));
        Ok(manifest)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(|error| Error::new(error.to_string()))?;
        write_file(&folder.join(FILE_NAME), (text + "\n").as_bytes())
    }
}
