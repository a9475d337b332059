//! The textures of a model. Each is decoded, and has its colour key applied, when it is first drawn.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::colour_key::ColourKey;
use crate::assets::Asset;
use crate::common::texture_set::{TextureRef, TextureSet};
use crate::formats::LoadContext;
use crate::scene::{Texture, TextureInfo, Warnings};

/// A texture whose file was found, as an index into [`BveTextures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextureId(usize);

/// What identifies a texture. Names are relative, so a texture that exists is known by its path.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TextureKey {
    Found(PathBuf),
    Missing(String),
}

/// A texture with a colour key applied, which the first thread to need it makes.
type KeyedTexture = Arc<OnceLock<Option<Arc<Texture>>>>;

/// All textures that the objects of a model name.
#[derive(Default)]
pub struct BveTextures {
    set: TextureSet<TextureKey>,
    keyed: Mutex<BTreeMap<(TextureId, ColourKey), KeyedTexture>>,
}

impl BveTextures {
    /// Records a texture, and returns its id unless it is missing. A file keeps the first name that led to it.
    pub fn add(&self, name: &str, file: Option<Asset>) -> Option<TextureId> {
        let Some(file) = file else {
            self.set.find(TextureKey::Missing(name.to_owned()), name, || None);
            return None;
        };
        Some(TextureId(self.set.find_index(TextureKey::Found(file.path().to_owned()), name, || Some(file))))
    }

    pub fn get(&self, id: TextureId) -> Arc<TextureRef> {
        self.set.get(id.0)
    }

    /// Describes the textures that were found, in order of first use, and then the missing ones by name.
    pub fn infos(&self) -> Vec<TextureInfo> {
        let (mut infos, mut missing): (Vec<_>, Vec<_>) = self.set.infos().into_iter().partition(|info| info.found);
        missing.sort_by(|a, b| a.name.cmp(&b.name));
        infos.append(&mut missing);
        infos
    }

    pub fn warn_of_missing(&self, warnings: &Warnings) {
        let has_foreign_name = self.set.infos().iter().any(|texture| !texture.found && !texture.name.is_ascii());
        let advice = if has_foreign_name {
            "a path is relative to the object that names it; if a name is garbled, give its code page as --set bve.encoding=1253"
        } else {
            "a path is relative to the object that names it; their faces are drawn untextured"
        };
        self.set.warn_of_missing(warnings, || advice.to_owned());
    }

    /// Returns a texture in which texels of the `colour_key` are transparent, or `None` if it cannot be decoded.
    pub fn decode(&self, context: &LoadContext, id: TextureId, colour_key: Option<ColourKey>) -> Option<Arc<Texture>> {
        let reference = self.get(id);
        let texture = reference.decode(&context.assets, &context.warnings)?;
        let Some(key) = colour_key else { return Some(texture) };
        let file = reference.file()?;
        let keyed = Arc::clone(self.keyed.lock().unwrap_or_else(PoisonError::into_inner).entry((id, key)).or_default());
        keyed.get_or_init(|| context.ok_or_warn(key.apply(&context.assets, file, &texture))).clone()
    }
}
