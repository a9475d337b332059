//! Textures, which are decoded, or reported as missing, when they are first drawn.

use std::path::PathBuf;
use std::sync::Arc;

use super::blend::BlendMode;
use super::files::{FileName, GameFiles, Remedy};
use crate::assets::Asset;
use crate::common::placeholder;
use crate::common::texture_set::{TextureRef, TextureSet};
use crate::formats::{SettingFamily, Settings};
use crate::scene::{Result, Texture};

/// The extensions to try, in order.
const EXTENSIONS: [&str; 3] = ["blp", "png", "tga"];

pub const REPLACEABLE_TEXTURES: SettingFamily<(String, PathBuf)> = SettingFamily::files(
    "wow.texture.TYPE",
    "The file for an M2 replaceable texture, which the game would choose. TYPE 1 is a character's skin, 2 an \
     item's, and 11 to 13 a creature's",
);

/// A texture that a material or a model uses.
#[derive(Debug)]
pub struct GameTexture {
    pub reference: Arc<TextureRef>,
    /// The advice to give if it is missing.
    remedy: Remedy,
}

/// The textures of a model and its doodads.
pub struct Textures {
    /// The textures that are named in files, by their names and the folder of the model that names them.
    named: TextureSet<(FileName, String)>,
    /// The replaceable textures that the user gave.
    given: Vec<GivenTexture>,
    soft_spot: Arc<Texture>,
}

/// The file that the user gave for one type of replaceable texture.
struct GivenTexture {
    texture_type: u32,
    path: PathBuf,
}

impl Textures {
    pub fn new(settings: &Settings) -> Result<Self> {
        let given = settings
            .family(&REPLACEABLE_TEXTURES)
            .filter_map(|(key, path)| Some(GivenTexture { texture_type: key.parse().ok()?, path }));
        Ok(Self { named: TextureSet::default(), given: given.collect(), soft_spot: placeholder::soft_spot()? })
    }

    /// Returns the types of the replaceable textures that the user gave.
    pub fn given_types(&self) -> impl Iterator<Item = u32> {
        self.given.iter().map(|given| given.texture_type)
    }

    /// Returns what to draw if the first texture of a material with this blend mode is missing.
    pub fn placeholder(&self, mode: BlendMode) -> Arc<Texture> {
        match mode {
            BlendMode::Add => Arc::clone(&self.soft_spot),
            BlendMode::AddWithoutAlpha | BlendMode::ModulateAdd | BlendMode::InverseAlphaAdd => {
                Texture::flat([24, 24, 24, 255])
            }
            BlendMode::Modulate => Texture::white(),
            BlendMode::Modulate2x => Texture::flat([128, 128, 128, 255]),
            _ => Texture::flat(placeholder::GREY),
        }
    }
}

impl GameFiles {
    /// Looks for a texture that a model in `model_dir` names.
    pub fn find_texture(&self, name: &FileName, model_dir: &str) -> GameTexture {
        let search = || self.find(name, &EXTENSIONS, model_dir).map(|found| found.file);
        let reference = self.textures.named.find((name.clone(), model_dir.to_owned()), &name.to_string(), search);
        GameTexture { reference, remedy: self.remedy_for(name) }
    }

    /// Returns the replaceable texture of this type: the file that the user gave, or else the result of `guess`.
    pub fn replaceable_texture(&self, texture_type: u32, guess: impl FnOnce() -> Option<Asset>) -> GameTexture {
        let given = self.textures.given.iter().find(|given| given.texture_type == texture_type);
        let file = given.map(|given| Asset::from_path(&given.path)).or_else(guess);
        let reference = Arc::new(TextureRef::new(format!("type {texture_type}"), file));
        GameTexture { reference, remedy: Remedy::ReplaceableTexture }
    }

    /// Returns the decoded texture. If it is missing or cannot be decoded, this warns and returns `None`.
    pub fn decode(&self, texture: &GameTexture) -> Option<Arc<Texture>> {
        self.warn_if_missing(texture);
        texture.reference.decode(&self.context.assets, &self.context.warnings)
    }

    pub fn warn_if_missing(&self, texture: &GameTexture) {
        texture.reference.warn_if_missing(&self.context.warnings, || self.advice(texture.remedy));
    }
}
