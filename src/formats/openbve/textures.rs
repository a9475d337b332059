//! The textures of a model. Each is decoded, and has its colour key applied, when it is first drawn.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::mesh::Rgb;
use crate::assets::{Asset, Assets};
use crate::common::texture_set::{TextureRef, TextureSet};
use crate::formats::LoadContext;
use crate::scene::{Result, Texture, TextureInfo, Warnings};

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
    keyed: Mutex<BTreeMap<(TextureId, Rgb), KeyedTexture>>,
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
    pub fn decode(&self, context: &LoadContext, id: TextureId, colour_key: Option<Rgb>) -> Option<Arc<Texture>> {
        let reference = self.get(id);
        let texture = reference.decode(&context.assets, &context.warnings)?;
        let Some(key) = colour_key else { return Some(texture) };
        let file = reference.file()?;
        let keyed = Arc::clone(self.keyed.lock().unwrap_or_else(PoisonError::into_inner).entry((id, key)).or_default());
        keyed.get_or_init(|| context.ok_or_warn(keyed_texture(&context.assets, file, &texture, key))).clone()
    }
}

fn keyed_texture(assets: &Assets, file: &Asset, texture: &Texture, key: Rgb) -> Result<Arc<Texture>> {
    const PNG_COLOUR_TYPE_OFFSET: usize = 25;
    const PNG_GREY: u8 = 0;
    const PNG_RGB: u8 = 2;
    let head = assets.read_prefix(file, PNG_COLOUR_TYPE_OFFSET + 1)?;
    let is_grey_or_rgb_png =
        head.starts_with(b"\x89PNG") && matches!(head.get(PNG_COLOUR_TYPE_OFFSET), Some(&(PNG_GREY | PNG_RGB)));
    let [r, g, b] = key;
    let variant = format!("colour key {r},{g},{b}");
    assets.derived_texture(file, &variant, || apply_colour_key(texture, key, is_grey_or_rgb_png))
}

/// Makes the texels of the key colour transparent.
///
/// Their colour still shows at filtered edges. In an RGB or grey PNG, OpenBVE makes them black, which
/// `blackens_keyed_texels` asks for. In other images, OpenBVE gives them the colour of the previous texel.
fn apply_colour_key(texture: &Texture, [r, g, b]: Rgb, blackens_keyed_texels: bool) -> Result<Texture> {
    let key = u32::from_le_bytes([r, g, b, 0]);
    let mut previous_colour = 0x0080_8080;
    let _reservation = Texture::reserve(texture.base().width(), texture.base().height(), 0)?;
    texture.map(|texel| {
        let colour = u32::from_le_bytes(texel) & 0x00ff_ffff;
        if colour == key {
            return if blackens_keyed_texels { [0; 4] } else { u32::to_le_bytes(previous_colour) };
        }
        previous_colour = colour;
        texel
    })
}
