//! Keeps the model that is being looked at loaded from one request to the next.

use std::path::PathBuf;

use super::query::Query;
use super::watch::{Generation, Watched};
use crate::api::Model;
use crate::scene::Result;

pub struct OpenModel {
    path: PathBuf,
    generation: u64,
    /// This is `None` if it could not be loaded.
    model: Option<Model>,
}

impl OpenModel {
    /// Returns the query's model with its shot, and keeps it in `slot`. It is loaded again only if it has to be.
    pub fn get(slot: &mut Option<Self>, query: &Query<'_>, generation: &Generation) -> Result<Model> {
        let path = &query.input.path;
        let kept = slot.take().filter(|open| open.path == *path && open.generation == generation.number);
        let kept = kept.and_then(|open| open.model);
        let model = match &kept {
            Some(model) => model.with_shot(&query.shot),
            None => generation.loader.open(path, &query.shot),
        };
        *slot = Some(Self { path: path.clone(), generation: generation.number, model: model.clone().ok().or(kept) });
        model
    }

    pub fn watched(&self) -> Watched {
        let read = self.model.iter().flat_map(|model| model.renderer().loaded.with_attached());
        let files = read.flat_map(|loaded| loaded.assets.usage().read.clone()).chain([self.path.clone()]).collect();
        Watched { files, includes_folders: self.model.as_ref().is_none_or(|model| !model.warnings().is_empty()) }
    }
}
