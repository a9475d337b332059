//! Finds the files that a model names, by path or by FileDataID.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::manifest::Manifest;
use super::textures::Textures;
use crate::assets::archive::casc::file_id;
use crate::assets::listfile::Listfile;
use crate::assets::{Asset, Assets, CascOptions, FileTree, first_found, has_extension, text};
use crate::formats::{LoadContext, Setting, Settings};
use crate::scene::{Result, WarningKind};

pub const LISTFILE: Setting<Option<PathBuf>> = Setting::file(
    "wow.listfile",
    "A file of `id;path` lines. Models from Legion onwards refer to other files by number (FileDataID), and this \
     gives the path for each number",
);

pub const PRODUCT: Setting<Option<String>> = Setting::custom(
    "wow.product",
    "NAME",
    |name| (!name.trim().is_empty()).then(|| name.trim().to_lowercase()),
    "The game to read from an installation that holds several, such as wow or wow_classic",
);

/// Returns how the settings say that an installation is to be read.
pub fn casc_options(settings: &Settings) -> CascOptions {
    CascOptions { product: settings.get(&PRODUCT), listfile: settings.get(&LISTFILE) }
}

/// A reference from one game file to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileName {
    /// A path from the game's root.
    Path(String),
    /// A FileDataID, as Legion and later versions use.
    Id(u32),
}

impl FileName {
    /// Returns `None` for an empty path.
    pub fn from_path(bytes: &[u8]) -> Option<Self> {
        (!bytes.is_empty()).then(|| Self::Path(text::legacy_name(bytes)))
    }

    /// Returns `None` for the id 0.
    pub fn from_id(id: u32) -> Option<Self> {
        (id != 0).then_some(Self::Id(id))
    }

    /// Returns the path from the game's root, if it is known.
    fn resolve(&self, listfile: Option<&Listfile>) -> Option<String> {
        match self {
            Self::Path(path) => Some(path.clone()),
            Self::Id(id) => listfile?.path(*id),
        }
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

/// What the user can supply to have a missing file found.
#[derive(Clone, Copy, Debug)]
pub enum Remedy {
    Assets,
    Listfile,
    NewerListfile,
    BesideModel,
    ReplaceableTexture,
}

/// A file that was found, and the folder of the root that holds it.
pub struct FoundFile {
    pub file: Asset,
    pub folder: String,
}

/// Where a model is in its asset root.
#[derive(Clone)]
pub struct ModelLocation {
    pub folder: String,
    /// The file name without its extension.
    pub stem: String,
    /// The manifest beside it, which is empty unless it came from wow.export.
    pub manifest: Arc<Manifest>,
}

/// The access to the game's files that a model shares with its doodads.
pub struct GameFiles {
    pub context: LoadContext,
    /// Where the model that was opened is.
    pub own_location: ModelLocation,
    pub(super) textures: Textures,
    listfile: Option<Arc<Listfile>>,
}

/// Splits a path with either kind of slash into its folder and its file name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

pub fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl ModelLocation {
    /// Reads the manifest of the model at this place, if it has one.
    pub fn new(context: &LoadContext, folder: &str, stem: &str) -> Self {
        let location = Self { folder: folder.to_owned(), stem: stem.to_owned(), manifest: Arc::default() };
        let file = location.find_beside(&context.assets, ".manifest.json");
        let manifest = file.and_then(|file| context.ok_or_warn(context.assets.decoded(&file, Manifest::parse)));
        Self { manifest: manifest.unwrap_or_default(), ..location }
    }

    /// Returns the file beside the model whose name is the model's stem followed by `ending`.
    pub fn find_beside(&self, assets: &Assets, ending: &str) -> Option<Asset> {
        let name = format!("{}{ending}", self.stem);
        // An installation takes any name that is a number for an id, so `7.skel` and `700.skin` are no parts of `7.m2`.
        let is_id = self.folder.is_empty() && file_id(&name).is_some();
        let file = assets.find(&format!("{}/{name}", self.folder))?;
        (!is_id || assets.store().content_key(file.path()).is_none()).then_some(file)
    }

    /// Returns where the model that was opened is. One that has only an id in an installation is where the listfile says.
    fn of_own_model(context: &LoadContext, listfile: Option<&Listfile>) -> Self {
        let assets = &context.assets;
        let id = file_id(&assets.model_stem()).filter(|_| assets.model_dir().is_empty());
        match id.and_then(|id| listfile?.path(id)).filter(|_| assets.has_installation()) {
            Some(path) => {
                let (folder, name) = split_path(&path);
                Self::new(context, folder, without_extension(name))
            }
            None => Self::new(context, assets.model_dir(), &assets.model_stem()),
        }
    }
}

impl GameFiles {
    /// Reads the listfile, and chooses the asset root by where the first few of the files that a model `needs` are found.
    pub fn new<'a>(context: &mut LoadContext, needs: impl Iterator<Item = &'a FileName>) -> Result<Self> {
        const MAX_SAMPLES: usize = 8;
        let listfile = match context.settings.get(&LISTFILE) {
            Some(path) => Some(context.assets.decoded(&Asset::from_path(&path), Listfile::parse)?),
            None => None,
        };
        let samples: Vec<_> = needs.filter_map(|name| name.resolve(listfile.as_deref())).take(MAX_SAMPLES).collect();
        let count_found = |tree: &FileTree, _: &str| samples.iter().filter(|path| tree.find(path).is_some()).count();
        context.assets.find_root(&["world"], samples.len(), count_found);

        let mut own_location = ModelLocation::of_own_model(context, listfile.as_deref());
        // An export's shared textures may lie above the root so far, which then moves up.
        if let Some(path) = own_location.manifest.highest_path() {
            context.assets.find_relative(path);
            own_location.folder = context.assets.model_dir().to_owned();
        }
        Ok(Self { context: context.clone(), own_location, textures: Textures::new(&context.settings), listfile })
    }

    /// Looks for a file where the model's manifest has it, at its path, and beside the model, where exporters put it.
    ///
    /// The file must have one of the `extensions`. The extension in its name may be that of an older format.
    pub fn find(&self, name: &FileName, extensions: &[&str], model: &ModelLocation) -> Option<FoundFile> {
        let model_dir = &model.folder;
        let mut candidates = Vec::new();
        if let FileName::Id(id) = name {
            candidates.extend(model.manifest.path(*id).map(|path| format!("{model_dir}/{path}")));
        }
        if let Some(path) = name.resolve(self.listfile.as_deref()) {
            let (_, file_name) = split_path(&path);
            let beside_model = format!("{model_dir}/{file_name}");
            candidates.extend([path, beside_model]);
        }
        if let FileName::Id(id) = name {
            candidates.push(format!("{model_dir}/{id}.{}", extensions[0]));
            // An installation has every file under its id.
            candidates.push(format!("{id}.{}", extensions[0]));
        }
        let find =
            |path: &str| if has_extension(path.as_ref(), extensions) { self.context.assets.find(path) } else { None };
        candidates.iter().find_map(|path| {
            let file = first_found(std::slice::from_ref(path), extensions, find)?;
            let (folder, _) = split_path(path);
            Some(FoundFile { file, folder: folder.replace('\\', "/") })
        })
    }

    /// Returns what would help if the file with this name is missing.
    pub fn remedy_for(&self, name: &FileName) -> Remedy {
        match name {
            FileName::Id(_) if self.listfile.is_none() => Remedy::Listfile,
            FileName::Id(_) if name.resolve(self.listfile.as_deref()).is_none() => Remedy::NewerListfile,
            _ => Remedy::Assets,
        }
    }

    /// Returns the end of a warning about missing files: where they were looked for, and what to do.
    pub fn advice(&self, remedy: Remedy) -> String {
        let has_installation = self.context.assets.has_installation();
        let remedy = match remedy {
            Remedy::Assets | Remedy::BesideModel if has_installation && self.listfile.is_none() => {
                "not in this game, or not by name: try another wow.product, or give --set wow.listfile=FILE"
            }
            Remedy::Assets | Remedy::Listfile | Remedy::NewerListfile if has_installation => {
                "not in this game: try another wow.product"
            }
            Remedy::Assets => "point --assets at the game's folder, which has Data, or at its extracted files",
            Remedy::Listfile => {
                "point --assets at the installed game, or at an extracted one with --set wow.listfile=FILE"
            }
            Remedy::BesideModel => "it must lie beside the model, or at the same path in --assets",
            Remedy::NewerListfile => "the listfile lacks such ids, so give a newer one",
            Remedy::ReplaceableTexture => "give it with --set wow.texture.TYPE=FILE",
        };
        format!("looked in {}; {remedy}", self.context.assets.describe_roots())
    }

    /// Reports a missing file other than a texture. `noun` says what kind of file it is.
    pub fn warn_of_missing_file(&self, noun: &'static str, name: &str, remedy: Remedy) {
        self.context.warnings.add_missing(WarningKind::MissingFile, noun, name, self.advice(remedy));
    }
}
