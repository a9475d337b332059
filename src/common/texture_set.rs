//! The textures that a model names: each is searched for once, decoded once, listed, and reported if it is missing.
//!
//! Where to search, and what to advise about a missing file, is up to each format.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};

use crate::assets::{Asset, Assets};
use crate::scene::{Texture, TextureInfo, WarningKind, Warnings};

/// A texture that a model names, and the file that was found for it.
#[derive(Debug)]
pub struct TextureRef {
    name: String,
    file: Option<Asset>,
    decoded: OnceLock<Option<Arc<Texture>>>,
    /// It is set once the texture has been reported as missing.
    reported: Once,
}

impl TextureRef {
    /// Makes a reference that belongs to no set. `file` is `None` for a missing texture.
    pub fn new(name: impl Into<String>, file: Option<Asset>) -> Self {
        Self { name: name.into(), file, decoded: OnceLock::new(), reported: Once::new() }
    }

    /// Returns the name that lists and warnings show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the file, or `None` if the texture is missing.
    pub fn file(&self) -> Option<&Asset> {
        self.file.as_ref()
    }

    /// Returns the texture, or `None` if it is missing or cannot be decoded.
    ///
    /// The first call decodes the file, and adds a warning if that fails.
    pub fn decode(&self, assets: &Assets, warnings: &Warnings) -> Option<Arc<Texture>> {
        let file = self.file.as_ref()?;
        let decode = || match assets.texture(file) {
            Ok(texture) => Some(texture),
            Err(error) => {
                warnings.add(WarningKind::UnreadableAsset, error.to_string());
                None
            }
        };
        self.decoded.get_or_init(decode).clone()
    }

    /// Describes the texture for `info`, without decoding it.
    pub fn info(&self) -> TextureInfo {
        TextureInfo {
            name: self.name.clone(),
            found: self.file.is_some(),
            file: self.file.as_ref().map(|file| file.path().display().to_string()),
        }
    }

    /// Reports the texture, once, if no file was found for it. `advice` says where it was looked for, and what to do.
    pub fn warn_if_missing(&self, warnings: &Warnings, advice: impl FnOnce() -> String) {
        if self.file.is_none() {
            self.reported
                .call_once(|| warnings.add_missing(WarningKind::MissingTexture, "texture", &self.name, advice()));
        }
    }
}

/// The textures of one model. Threads can add to it while they draw.
///
/// The key `K` decides which names are the same texture. For example, it may be the name in lower case.
#[derive(Debug)]
pub struct TextureSet<K = String>(Mutex<Entries<K>>);

#[derive(Debug)]
struct Entries<K> {
    /// For each key, an index into `in_order`.
    by_key: BTreeMap<K, usize>,
    in_order: Vec<Arc<TextureRef>>,
}

impl<K> Default for TextureSet<K> {
    fn default() -> Self {
        Self(Mutex::new(Entries { by_key: BTreeMap::new(), in_order: Vec::new() }))
    }
}

impl<K: Ord> TextureSet<K> {
    fn lock(&self) -> MutexGuard<'_, Entries<K>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the texture with this key. If the key is new, `search` looks for the file, and `name` becomes its name.
    pub fn find(&self, key: K, name: &str, search: impl FnOnce() -> Option<Asset>) -> Arc<TextureRef> {
        self.get(self.find_index(key, name, search))
    }

    /// Does the same as [`TextureSet::find`], but returns the texture's index for [`TextureSet::get`].
    pub fn find_index(&self, key: K, name: &str, search: impl FnOnce() -> Option<Asset>) -> usize {
        if let Some(&known) = self.lock().by_key.get(&key) {
            return known;
        }
        // The search may read archives, so it runs without the lock. If two threads race, the first result is kept.
        let file = search();
        let Entries { by_key, in_order } = &mut *self.lock();
        *by_key.entry(key).or_insert_with(|| {
            in_order.push(Arc::new(TextureRef::new(name, file)));
            in_order.len() - 1
        })
    }

    /// Returns the texture at an index that [`TextureSet::find_index`] gave.
    pub fn get(&self, index: usize) -> Arc<TextureRef> {
        Arc::clone(&self.lock().in_order[index])
    }

    /// Describes every texture, in the order in which they were added. If threads added them, sort the result.
    pub fn infos(&self) -> Vec<TextureInfo> {
        self.lock().in_order.iter().map(|texture| texture.info()).collect()
    }

    /// Reports all missing textures in one warning. `advice` says where they were looked for, and what to do.
    pub fn warn_of_missing(&self, warnings: &Warnings, advice: impl Fn() -> String) {
        let shared_advice = OnceLock::new();
        for texture in &self.lock().in_order {
            texture.warn_if_missing(warnings, || shared_advice.get_or_init(&advice).clone());
        }
    }
}
