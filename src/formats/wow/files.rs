//! Finds the files that a model names, by path or by number, and decodes textures when they are first drawn.

use std::path::PathBuf;

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::blend::Mode;
use super::listfile::Listfile;
use crate::assets::{Asset, FileTree, first_found, has_extension, text};
use crate::common::placeholder;
use crate::formats::{LoadContext, Setting};
use crate::scene::{Result, Texture, TextureInfo, WarningKind};

pub const LISTFILE: Setting<Option<PathBuf>> =
    Setting::file("wow.listfile", "Lines of `id;path`, for the files that later versions of the game name by number");

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileName {
    /// From the game's root.
    Path(String),
    Id(u32),
}

impl FileName {
    pub fn of_path(bytes: &[u8]) -> Option<Self> {
        (!bytes.is_empty()).then(|| Self::Path(text::legacy_name(bytes)))
    }

    pub fn of_id(id: u32) -> Option<Self> {
        (id != 0).then_some(Self::Id(id))
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(path),
            Self::Id(id) => write!(f, "file id {id}"),
        }
    }
}

/// A texture that a model names.
#[derive(Debug)]
pub struct Skin {
    pub name: String,
    pub file: Option<Asset>,
    texture: OnceLock<Option<Arc<Texture>>>,
}

impl Skin {
    pub fn new(name: String, file: Option<Asset>) -> Self {
        Self { name, file, texture: OnceLock::new() }
    }

    pub fn describe(&self) -> TextureInfo {
        TextureInfo {
            name: self.name.clone(),
            found: self.file.is_some(),
            file: self.file.as_ref().map(|file| file.path().display().to_string()),
        }
    }
}

pub struct Files {
    pub context: LoadContext,
    listfile: Option<Arc<Listfile>>,
    spot: Arc<Texture>,
}

pub fn split_folder(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

impl Files {
    /// Settles the root first, by some of the textures that the model names.
    pub fn new<'a>(context: &mut LoadContext, textures: impl Iterator<Item = &'a FileName>) -> Result<Self> {
        const SAMPLED: usize = 8;
        let read = |path| context.assets.decoded(&Asset::from_path(path), Listfile::parse);
        let listfile = context.settings.get(&LISTFILE).as_deref().map(read).transpose()?;
        let paths: Vec<_> = textures.filter_map(|name| path_of(name, listfile.as_deref())).take(SAMPLED).collect();
        let found_in = |tree: &FileTree, _: &str| paths.iter().filter(|path| tree.find(path).is_some()).count();
        context.assets.find_root(&["world"], paths.len(), found_in);
        Ok(Self { context: context.clone(), listfile, spot: placeholder::soft_spot()? })
    }

    /// At its path, or else in `home`, where exporters put a model's files. A path's own extension
    /// may be that of an older format.
    pub fn find(&self, name: &FileName, extensions: &[&str], home: &str) -> Option<Asset> {
        self.find_path(name, extensions, home).map(|(file, _)| file)
    }

    /// The same, with the folder that it was found in.
    pub fn find_path(&self, name: &FileName, extensions: &[&str], home: &str) -> Option<(Asset, String)> {
        let full = path_of(name, self.listfile.as_deref());
        let beside = full.as_deref().map(|path| format!("{home}/{}", split_folder(path).1));
        let numbered = if let FileName::Id(id) = name { Some(format!("{home}/{id}.{}", extensions[0])) } else { None };
        [full, beside, numbered].into_iter().flatten().find_map(|path| {
            let is_wanted = |path: &str| has_extension(path.as_ref(), extensions);
            let file = first_found(std::slice::from_ref(&path), extensions, |path| {
                is_wanted(path).then(|| self.context.assets.find(path))?
            })?;
            Some((file, split_folder(&path).0.to_owned()))
        })
    }

    pub fn skin(&self, name: &FileName, home: &str) -> Skin {
        Skin::new(name.to_string(), self.find(name, &["blp", "png", "tga"], home))
    }

    /// Decodes it, or says that it is missing, the first time.
    pub fn texture(&self, skin: &Skin) -> Option<Arc<Texture>> {
        let decode = || {
            self.warn_if_missing(skin);
            self.context.ok_or_warn(self.context.assets.texture(skin.file.as_ref()?))
        };
        skin.texture.get_or_init(decode).clone()
    }

    pub fn warn_if_missing(&self, skin: &Skin) {
        if skin.file.is_none() {
            self.warn_of_missing(WarningKind::MissingTexture, "texture", &skin.name);
        }
    }

    pub fn warn_of_missing(&self, kind: WarningKind, noun: &'static str, name: &str) {
        let cure = match name {
            _ if name.starts_with("type ") => "give it with --set wow.texture.TYPE=FILE",
            _ if name.starts_with("file id ") && self.listfile.is_none() => {
                "give --set wow.listfile=FILE, and point --assets at the extracted game"
            }
            _ => "point --assets at the game",
        };
        self.context.warnings.add_missing(
            kind,
            noun,
            name,
            format!("looked in {}; {cure}", self.context.assets.describe_roots()),
        );
    }

    /// What keeps a picture useful where the first texture of a material is missing.
    pub fn placeholder(&self, mode: Mode) -> Arc<Texture> {
        match mode {
            Mode::Add => Arc::clone(&self.spot),
            Mode::AddWithoutAlpha | Mode::ModulateAdd | Mode::InverseAlphaAdd => Texture::flat([24, 24, 24, 255]),
            Mode::Modulate => Texture::white(),
            Mode::ModulateTwice => Texture::flat([128, 128, 128, 255]),
            _ => Texture::flat(placeholder::GREY),
        }
    }
}

fn path_of(name: &FileName, listfile: Option<&Listfile>) -> Option<String> {
    match name {
        FileName::Path(path) => Some(path.clone()),
        FileName::Id(id) => listfile?.path(*id),
    }
}
