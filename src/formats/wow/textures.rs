//! Textures, which are decoded, or reported as missing, when they are first drawn.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::blend::BlendMode;
use super::body::{self, Overlay};
use super::files::{FileName, GameFiles, ModelLocation, Remedy};
use crate::assets::Asset;
use crate::common::placeholder;
use crate::common::texture_set::{TextureRef, TextureSet};
use crate::formats::{SettingFamily, Settings};
use crate::scene::{Texture, TextureInfo};

/// The extensions to try, in order.
const EXTENSIONS: [&str; 3] = ["blp", "png", "tga"];

pub const REPLACEABLE_TEXTURES: SettingFamily<(String, PathBuf)> = SettingFamily::files(
    "wow.texture.TYPE",
    "The file for an M2 replaceable texture, which the game would choose. TYPE 1 is a character's skin, 2 an \
     item's, and 11 to 13 a creature's",
);

/// A texture that a material or a model uses.
#[derive(Clone, Debug)]
pub struct GameTexture {
    pub reference: Arc<TextureRef>,
    /// The advice to give if it is missing.
    remedy: Remedy,
    /// The textures that are blended over it, if it is a character's skin.
    pub overlays: Vec<Overlay>,
}

impl GameTexture {
    pub fn replaceable(texture_type: u32, file: Option<Asset>) -> Self {
        let reference = Arc::new(TextureRef::new(format!("type {texture_type}"), file));
        Self { reference, remedy: Remedy::ReplaceableTexture, overlays: Vec::new() }
    }

    /// Describes the texture and each of its overlays.
    pub fn infos(&self) -> impl Iterator<Item = TextureInfo> {
        let of_overlay = |Overlay { file, .. }: &Overlay| TextureRef::new(file.name(), Some(file.clone())).info();
        std::iter::once(self.reference.info()).chain(self.overlays.iter().map(of_overlay))
    }
}

/// The textures of a model and its doodads.
pub struct Textures {
    /// The textures that are named in files, by their names and the folder of the model that names them.
    named: TextureSet<(FileName, String)>,
    /// The replaceable textures that the user gave.
    given: Vec<GivenTexture>,
    soft_spot: OnceLock<Arc<Texture>>,
}

/// The file that the user gave for one type of replaceable texture.
struct GivenTexture {
    texture_type: u32,
    path: PathBuf,
}

impl Textures {
    pub fn new(settings: &Settings) -> Self {
        let given = settings
            .family(&REPLACEABLE_TEXTURES)
            .filter_map(|(key, path)| Some(GivenTexture { texture_type: key.parse().ok()?, path }));
        Self { named: TextureSet::default(), given: given.collect(), soft_spot: OnceLock::new() }
    }

    /// Returns the type and the file of each replaceable texture that the user gave.
    pub fn given(&self) -> impl Iterator<Item = (u32, Asset)> {
        self.given.iter().map(|given| (given.texture_type, Asset::from_path(&given.path)))
    }

    /// Returns what to draw if the first texture of a material with this blend mode is missing.
    pub fn placeholder(&self, mode: BlendMode) -> Arc<Texture> {
        match mode {
            BlendMode::Add => {
                Arc::clone(self.soft_spot.get_or_init(|| placeholder::soft_spot().unwrap_or_else(|_| Texture::white())))
            }
            BlendMode::AddWithoutAlpha | BlendMode::ModulateAdd | BlendMode::InverseAlphaAdd | BlendMode::Screen => {
                Texture::flat([24, 24, 24, 255])
            }
            BlendMode::Modulate => Texture::white(),
            BlendMode::Modulate2x => Texture::flat([128, 128, 128, 255]),
            _ => Texture::flat(placeholder::GREY),
        }
    }
}

impl GameFiles {
    /// Looks for a texture that a model names.
    pub fn find_texture(&self, name: &FileName, model: &ModelLocation) -> GameTexture {
        let search = || self.find_texture_file(name, model);
        let reference = self.textures.named.find((name.clone(), model.folder.clone()), &name.to_string(), search);
        GameTexture { reference, remedy: self.remedy_for(name), overlays: Vec::new() }
    }

    pub fn find_texture_file(&self, name: &FileName, model: &ModelLocation) -> Option<Asset> {
        self.find(name, &EXTENSIONS, model).map(|found| found.file)
    }

    /// Returns the decoded texture. If it is missing or cannot be decoded, this warns and returns `None`.
    pub fn decode(&self, texture: &GameTexture) -> Option<Arc<Texture>> {
        self.warn_if_missing(texture);
        let decoded = texture.reference.decode(&self.context.assets, &self.context.warnings)?;
        // The wide skins of later characters have other regions.
        if texture.overlays.is_empty() || decoded.base().width() != decoded.base().height() {
            return Some(decoded);
        }
        self.with_overlays(texture, &decoded).or(Some(decoded))
    }

    /// Returns a skin with those of its overlays that can be decoded. All jobs share the result.
    fn with_overlays(&self, texture: &GameTexture, skin: &Texture) -> Option<Arc<Texture>> {
        let context = &self.context;
        let decode =
            |overlay: &Overlay| Some((context.ok_or_warn(context.assets.texture(&overlay.file))?, overlay.region));
        let overlays = Vec::from_iter(texture.overlays.iter().filter_map(decode));
        let compose = || body::compose(skin, overlays.iter().map(|(texture, region)| (&**texture, *region)));
        let variant = format!("{:?}", texture.overlays);
        context.ok_or_warn(context.assets.derived_texture(texture.reference.file()?, &variant, compose))
    }

    pub fn warn_if_missing(&self, texture: &GameTexture) {
        texture.reference.warn_if_missing(&self.context.warnings, || self.advice(texture.remedy));
    }
}
