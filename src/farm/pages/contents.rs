//! The clips and textures of a batch's models, which a gallery searches. Reports do not hold them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::api::Loader;
use crate::farm::{Job, JobModel, in_parallel};

/// The names in one model.
#[derive(Default, Serialize)]
pub struct Contents {
    clips: Vec<String>,
    textures: Vec<String>,
    missing_textures: Vec<String>,
}

/// Loads the first model of each job again, and returns the contents of those that load, by their paths.
pub fn contents_of<'j>(jobs: impl Iterator<Item = &'j Job>, loader: &Loader) -> BTreeMap<String, Contents> {
    let models = BTreeMap::from_iter(jobs.map(|job| (&job.first_model.input.path, &job.first_model)));
    let read = |model: &&JobModel| {
        let opened = loader.open(&model.input.path, &model.shot).ok()?;
        let loaded = opened.renderer().model();
        let textures = loaded.describe().textures;
        let contents = Contents {
            clips: loaded.clip_names().into_iter().map(str::to_owned).collect(),
            missing_textures: textures
                .iter()
                .filter(|texture| !texture.found)
                .map(|texture| texture.name.clone())
                .collect(),
            textures: textures.into_iter().map(|texture| texture.name).collect(),
        };
        Some((model.input.path.display().to_string(), contents))
    };
    in_parallel(&Vec::from_iter(models.into_values()), read).into_iter().flatten().collect()
}
