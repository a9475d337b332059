//! The pictures that a model names, decoded and keyed when they are first drawn.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::assets::Asset;
use crate::formats::LoadContext;
use crate::scene::{Result, Texture, TextureInfo};

type Key = Option<[u8; 3]>;
type Slot = Arc<OnceLock<Option<Arc<Texture>>>>;

#[derive(Default)]
pub struct Pictures {
    /// Those that were found, each with the first name that led to it.
    found: Vec<(String, Asset)>,
    numbers: BTreeMap<std::path::PathBuf, usize>,
    missing: std::collections::BTreeSet<String>,
    keyed: Mutex<BTreeMap<(usize, Key), Slot>>,
}

impl Pictures {
    pub fn add(&mut self, name: &str, file: Option<Asset>) -> Option<usize> {
        let Some(file) = file else {
            self.missing.insert(name.to_owned());
            return None;
        };
        Some(*self.numbers.entry(file.path().to_owned()).or_insert_with(|| {
            self.found.push((name.to_owned(), file));
            self.found.len() - 1
        }))
    }

    pub fn name(&self, picture: usize) -> &str {
        &self.found[picture].0
    }

    pub fn file(&self, picture: usize) -> &Asset {
        &self.found[picture].1
    }

    pub fn missing(&self) -> Vec<&str> {
        self.missing.iter().map(String::as_str).collect()
    }

    pub fn uses(&self) -> Vec<TextureInfo> {
        let found = self.found.iter().map(|(name, file)| TextureInfo {
            name: name.clone(),
            found: true,
            file: Some(file.path().display().to_string()),
        });
        found
            .chain(self.missing.iter().map(|name| TextureInfo { name: name.clone(), found: false, file: None }))
            .collect()
    }

    pub fn texture(&self, context: &LoadContext, picture: usize, key: Key) -> Option<Arc<Texture>> {
        let slot =
            Arc::clone(self.keyed.lock().unwrap_or_else(PoisonError::into_inner).entry((picture, key)).or_default());
        let decode = || {
            let assets = &context.assets;
            let file = self.file(picture);
            let texture = assets.texture(file)?;
            let Some(key) = key else { return Ok(texture) };
            let head = assets.read_prefix(file, 26)?;
            let is_plain_png = head.starts_with(b"\x89PNG") && matches!(head.get(25), Some(0 | 2));
            assets.derived_texture(file, &format!("{key:?}"), || with_key(&texture, key, is_plain_png))
        };
        slot.get_or_init(|| context.ok_or_warn(decode())).clone()
    }
}

/// A keyed texel's colour shows in filtered edges. The program makes it black in an RGB or grey PNG,
/// and elsewhere that of the texel before it.
fn with_key(texture: &Texture, key: [u8; 3], to_black: bool) -> Result<Texture> {
    let key = u32::from_le_bytes([key[0], key[1], key[2], 0]);
    let mut before = 0x0080_8080;
    texture.map(|texel| {
        let colour = u32::from_le_bytes(texel) & 0x00ff_ffff;
        if colour == key {
            return if to_black { [0; 4] } else { u32::to_le_bytes(before) };
        }
        before = colour;
        texel
    })
}
