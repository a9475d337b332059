//! What the placeholders of a name stand for, for one model.

use std::path::{Path, PathBuf};

use super::template::{Key, Placeholder};
use crate::api::{Loader, Session};
use crate::assets::journal::digest;
use crate::farm::paths::{normalised, with_forward_slashes};
use crate::farm::{JobModel, Models};
use crate::scene::{Identity, Team};
use crate::shot::option_table::Choice;
use crate::shot::parse::hex;

/// A model, and what loading it showed.
pub struct Facts<'a> {
    model: &'a JobModel,
    loader: &'a Loader,
    /// This is `None` unless the model was loaded.
    identity: Option<Identity>,
    clip: Option<String>,
}

impl<'a> Facts<'a> {
    /// Returns the facts that the model's path and shot give.
    pub fn new(model: &'a JobModel, loader: &'a Loader) -> Self {
        Self { model, loader, identity: None, clip: None }
    }

    /// Adds those that only the model knows. If it cannot be loaded, its job will say why.
    pub fn loaded(mut self) -> Self {
        let models = Models { first_model: self.model, other_models: &[], product: None };
        models.with_renderers(&Session::new(self.loader), |renderers, _| {
            let model = renderers[0].model();
            self.identity = Some(model.identity());
            self.clip = renderers[0].clip().and_then(|clip| model.clip_names().get(clip).map(|&name| name.to_owned()));
            Ok(())
        });
        self
    }

    pub fn is_loaded(&self) -> bool {
        self.identity.is_some()
    }

    pub fn unit(&self) -> Option<&str> {
        self.identity.as_ref()?.unit.as_deref()
    }

    pub fn unit_picture(&self) -> Option<&str> {
        self.identity.as_ref()?.unit_picture.as_deref()
    }

    /// Returns the file that decides what the picture shows. Two models with the same one give the same picture.
    pub fn source(&self) -> PathBuf {
        normalised(
            self.identity.as_ref().and_then(|identity| identity.source.as_ref()).unwrap_or(&self.model.input.path),
        )
    }

    /// Returns the label of a key's value, if the key is varied.
    pub fn varied(&self, key: &str) -> Option<&str> {
        self.model.varied.iter().find(|value| value.key == key).map(|value| value.label.as_str())
    }

    pub fn value(&self, placeholder: &Placeholder) -> String {
        match placeholder {
            Placeholder::Key(key) => self.varied(key.name()).map_or_else(|| self.value_of(*key), str::to_owned),
            Placeholder::Varied(key) => self.varied(key).unwrap_or_default().to_owned(),
        }
    }

    fn value_of(&self, key: Key) -> String {
        // With half as many, two of the 130,000 models of one game would probably share a name.
        const HASH_DIGITS: usize = 16;
        let JobModel { input, shot, .. } = self.model;
        let text = |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        match key {
            Key::Dir => with_forward_slashes(input.relative.parent().unwrap_or(Path::new(""))),
            Key::Stem => text(input.relative.file_stem()),
            Key::Extension => text(input.relative.extension()),
            Key::Unit => self.unit().map_or_else(|| self.value_of(Key::Stem), str::to_owned),
            Key::Clip => self.clip.clone().unwrap_or_else(|| "none".to_owned()),
            Key::Team => match &shot.team {
                Team::Index(index) => index.to_string(),
                Team::Name(name) => name.clone(),
                &Team::Colour([r, g, b, _]) => hex([r, g, b]),
            },
            Key::Hash => {
                // Every shard names all the models, so those of an installation are not unpacked for it.
                let store = self.loader.store_for(shot);
                let content = store.content_key(&input.path);
                let content = content.unwrap_or_else(|| digest(store.read(&input.path).unwrap_or_default()));
                digest(with_forward_slashes(&input.relative) + &content)[..HASH_DIGITS].to_owned()
            }
        }
    }
}
