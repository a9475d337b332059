//! The layers of the game's files since Reforged. Each is a folder, such as `_hd.w3mod`, that lies over those below it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::Deserialize;

use crate::assets::{Asset, Assets, first_found, text};
use crate::formats::{Setting, Settings};
use crate::scene::{Error, Result};

pub const GRAPHICS: Setting<Option<Graphics>> = Setting::choice(
    "wc3.graphics",
    &[
        ("auto", None),
        ("classic", Some(Graphics::Classic)),
        ("hd", Some(Graphics::Hd)),
        ("de", Some(Graphics::Definitive)),
    ],
    "The layer of the game whose textures are taken first. By default it is the model's own",
);
pub const TILESET: Setting<Option<char>> = Setting::custom(
    "wc3.tileset",
    "LETTER",
    |text| text.to_ascii_lowercase().parse().ok().filter(char::is_ascii_lowercase),
    "The tileset whose textures are taken first, such as L for Lordaeron Summer",
);

const HD_FOLDER: &str = "_hd.w3mod";
const DEFINITIVE_FOLDER: &str = "_de.w3mod";
/// The layers that a map can have. Their parent is the map.
pub const FOLDERS: &[&str] = &[HD_FOLDER, DEFINITIVE_FOLDER];
/// The folders in which an installation has its files: since version 1.31, and in 1.30.
const GAME_FOLDERS: [&str; 3] = ["war3.w3mod/", "enus-war3local.mpq/", "war3.mpq/"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Graphics {
    Classic,
    Hd,
    Definitive,
}

/// The layers in which one model's textures are looked for.
pub struct Layers<'a> {
    assets: &'a Assets,
    graphics: Graphics,
    tileset: Option<char>,
    /// The path of each layer, from the top down.
    prefixes: OnceCell<Vec<String>>,
}

impl<'a> Layers<'a> {
    pub fn new(assets: &'a Assets, settings: &Settings, has_hd_material: bool) -> Self {
        let is_in = |layer: &str| assets.model_dir().split('/').any(|folder| folder.eq_ignore_ascii_case(layer));
        let own = if is_in(DEFINITIVE_FOLDER) {
            Graphics::Definitive
        } else if is_in(HD_FOLDER) || has_hd_material {
            Graphics::Hd
        } else {
            Graphics::Classic
        };
        let graphics = settings.get(&GRAPHICS).unwrap_or(own);
        Self { assets, graphics, tileset: settings.get(&TILESET), prefixes: OnceCell::new() }
    }

    /// Finds a file that has one of `names`. `find_outside` looks for it where a game without layers has it.
    pub fn find(
        &self,
        names: &[String],
        extensions: &[&str],
        find_outside: impl FnOnce() -> Option<Asset>,
    ) -> Option<Asset> {
        let outside = find_outside();
        if outside.is_some() && self.graphics == Graphics::Classic && self.tileset.is_none() {
            return outside;
        }
        // A layer hides the files of its own root and of later ones, but the game does not hide what a map imports.
        let found =
            self.find_in_layers(names, extensions).into_iter().chain(outside).min_by_key(|file| self.assets.rank(file));
        found.or_else(|| self.find_in_layers(&self.aliases_of(names), extensions))
    }

    fn find_in_layers(&self, names: &[String], extensions: &[&str]) -> Option<Asset> {
        let find_below =
            |prefix: &String| first_found(names, extensions, |name| self.assets.find(&format!("{prefix}{name}")));
        self.prefixes().iter().filter_map(find_below).min_by_key(|file| self.assets.rank(file))
    }

    fn prefixes(&self) -> &[String] {
        self.prefixes.get_or_init(|| {
            let games = GAME_FOLDERS.into_iter().filter(|folder| self.assets.has_folder(folder));
            std::iter::once("").chain(games).flat_map(|top| self.prefixes_below(top)).collect()
        })
    }

    fn prefixes_below(&self, top: &str) -> Vec<String> {
        let definitive = format!("{top}{DEFINITIVE_FOLDER}/");
        let mut prefixes = match self.graphics {
            Graphics::Classic => Vec::new(),
            Graphics::Hd => self.variants_of(format!("{top}{HD_FOLDER}/")),
            Graphics::Definitive => vec![definitive.clone()],
        };
        prefixes.extend(self.variants_of(top.to_owned()));
        // Some classic models take textures from the Definitive layer.
        let last = [format!("{top}_deprecated.w3mod/"), definitive];
        prefixes.extend(last.into_iter().filter(|layer| self.assets.has_folder(layer)));
        prefixes
    }

    /// Returns a layer's tileset and its locale, which is English if that is installed, and then the layer itself.
    fn variants_of(&self, layer: String) -> Vec<String> {
        let tileset = self.tileset.map(|letter| format!("{layer}_tilesets/{letter}.w3mod/"));
        let locales = self.assets.folders(&format!("{layer}_locales"));
        let locale = locales.into_iter().min_by_key(|locale| locale != "enus.w3mod");
        let locale = locale.map(|locale| format!("{layer}_locales/{locale}/"));
        tileset.into_iter().chain(locale).chain([layer]).collect()
    }

    /// Returns the names that the game's list of renamed files gives for these.
    fn aliases_of(&self, names: &[String]) -> Vec<String> {
        let lists = self.prefixes().iter().filter_map(|prefix| self.assets.find(&format!("{prefix}filealiases.json")));
        let lists = Vec::from_iter(lists.filter_map(|file| self.assets.decoded(&file, Aliases::parse).ok()));
        let alias_of = |name: &String| lists.iter().find_map(|list| list.0.get(&Aliases::key(name)).cloned());
        names.iter().filter_map(alias_of).collect()
    }
}

/// The present name of each renamed file.
struct Aliases(BTreeMap<String, String>);

impl Aliases {
    fn parse(file: Vec<u8>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Alias {
            src: String,
            dest: String,
        }
        let list: Vec<Alias> =
            serde_json::from_str(&text::decode(&file)).map_err(|error| Error::malformed(error.to_string()))?;
        Ok(Self(list.into_iter().map(|alias| (Self::key(&alias.src), alias.dest.replace('\\', "/"))).collect()))
    }

    /// Returns a name without its letter case or its extension, since a model may name a `.blp` for a `.dds`.
    fn key(name: &str) -> String {
        name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase().replace('\\', "/")
    }
}
