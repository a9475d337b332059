//! Searches a game's unit definitions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::definition::UnitInfo;
use super::model::UnitModel;
use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, CacheValue};
use crate::formats::LoadContext;
use crate::formats::ta::rules::LUA_UNITS;
use crate::scene::Result;

/// The index of definitions. With it, a change to one unit invalidates only the cached pictures of that unit's model.
pub const UNITS: Index = Index { name: "unit", fingerprint: describe_units, untracked_source: |_, _| None };

/// The only folder in which the engine reads Lua definitions.
pub const LUA_FOLDER: &str = "units";

/// Returns whether a lower-case folder name is that of a folder of definitions. Mods rename `units`.
pub fn is_unit_folder(name: &str) -> bool {
    name.starts_with("unit") && !name.starts_with("unitpic") && !name.starts_with("unittextures")
}

fn unit_folders(assets: &Assets) -> impl Iterator<Item = String> {
    assets.folders("").into_iter().filter(|name| is_unit_folder(name))
}

/// A search for definition files. Names are in lower case.
#[derive(Clone, Copy)]
pub enum UnitQuery<'a> {
    /// The files with this name. This is the only search that does not open every unit of the game.
    FileName(&'a str),
    /// The unit that best fits the model with this [path](UnitModel::path).
    Model(&'a str),
    /// The unit that best fits as the owner of the wreck with this path.
    Wreck(&'a str),
    Id(&'a str),
}

impl<'a> UnitQuery<'a> {
    /// Returns the units of the files that the search finds, and makes the job depend on the result.
    pub fn units(self, context: &LoadContext) -> Vec<UnitInfo> {
        let assets = &context.assets;
        assets.depend_on(&UNITS, &self.key());
        let files = self.run(&assets.untracked());
        let units = files.iter().filter_map(|file| context.ok_or_warn(read_units(assets, file))).flatten();
        units.filter(|unit| !unit.is_lua() || context.rules.is_on(&LUA_UNITS)).collect()
    }

    /// Returns the key under which the cache records this search.
    fn key(self) -> String {
        match self {
            Self::FileName(name) => format!("file {name}"),
            Self::Model(path) => format!("model {path}"),
            Self::Wreck(path) => format!("wreck {path}"),
            Self::Id(id) => format!("id {id}"),
        }
    }

    fn from_key(key: &'a str) -> Option<Self> {
        match key.split_once(' ')? {
            ("file", name) => Some(Self::FileName(name)),
            ("model", path) => Some(Self::Model(path)),
            ("wreck", path) => Some(Self::Wreck(path)),
            ("id", id) => Some(Self::Id(id)),
            _ => None,
        }
    }

    fn run(self, assets: &Assets) -> Vec<Asset> {
        let index = || assets.shared(UnitIndex::build).ok();
        let found = match self {
            Self::FileName(name) => {
                let fbi_paths = unit_folders(assets).map(|folder| format!("{folder}/{name}.fbi"));
                let paths = std::iter::once(format!("{LUA_FOLDER}/{name}.lua")).chain(fbi_paths);
                return paths.filter_map(|path| assets.find(&path)).collect();
            }
            Self::Model(path) => index().and_then(|index| index.by_model.best_file(path)),
            Self::Wreck(path) => index().and_then(|index| index.by_wreck.best_file(path)),
            Self::Id(id) => index().and_then(|index| index.by_id.get(id).cloned()),
        };
        found.into_iter().collect()
    }
}

fn read_units(assets: &Assets, file: &Asset) -> Result<Vec<UnitInfo>> {
    UnitInfo::parse_all(&assets.read(file)?, file.path()).map_err(|error| error.in_file(file.path()))
}

/// Describes the result of a search for the cache: each file's path within its root, and a digest of its contents.
fn describe_units(assets: &Assets, key: &str) -> String {
    let files = UnitQuery::from_key(key).map(|query| query.run(assets)).unwrap_or_default();
    let describe = |file: &Asset| {
        let path = assets.locate(file.path()).map(|found| found.relative.to_string_lossy().replace('\\', "/"));
        format!("{} {};", path.unwrap_or_default(), assets.read(file).map(digest).unwrap_or_default())
    };
    files.iter().map(describe).collect()
}

/// Returns the item whose name for a model fits it best, or `None` if none fits.
///
/// The right folder counts most, and then a unit that is named after the model. The first wins a tie.
pub fn best_fit<T>(
    users: impl IntoIterator<Item = T>,
    user_of: impl Fn(&T) -> &ModelUser,
    model: &UnitModel,
) -> Option<T> {
    let fitting = users.into_iter().filter(|item| user_of(item).model.may_be(model));
    fitting.min_by_key(|item| Reverse([user_of(item).model.folder == model.folder, user_of(item).is_named_after_model]))
}

/// A unit's use of a model.
pub struct ModelUser {
    model: UnitModel,
    is_named_after_model: bool,
}

impl ModelUser {
    pub fn new(unit: &UnitInfo, model: UnitModel) -> Self {
        let name = if unit.is_lua() { unit.id.clone() } else { unit.file_stem() };
        Self { is_named_after_model: name.to_lowercase() == model.stem, model }
    }
}

struct UserFile {
    user: ModelUser,
    file: Asset,
}

/// The units that use each model, by the model's stem.
#[derive(Default)]
struct Users(BTreeMap<String, Vec<UserFile>>);

impl Users {
    fn add(&mut self, unit: &UnitInfo, model_name: &str, file: &Asset) {
        let Some(model) = UnitModel::named(model_name) else { return };
        let users = self.0.entry(model.stem.clone()).or_default();
        users.push(UserFile { user: ModelUser::new(unit, model), file: file.clone() });
    }

    fn best_file(&self, model_path: &str) -> Option<Asset> {
        let model = UnitModel::named(model_path)?;
        best_fit(self.0.get(&model.stem)?, |entry| &entry.user, &model).map(|entry| entry.file.clone())
    }
}

/// All the definitions of a game. It is built once, and shared by all jobs. Its keys are in lower case.
#[derive(Default)]
struct UnitIndex {
    by_model: Users,
    by_wreck: Users,
    by_id: BTreeMap<String, Asset>,
}

impl UnitIndex {
    /// Returns the index and its approximate size in bytes.
    fn build(assets: &Assets) -> CacheValue<Self> {
        const BYTES_PER_UNIT: usize = 1024;
        let mut index = Self::default();
        // A unit in Lua replaces the one of the same name in an FBI file, so it is added first.
        let lua_files = files_below(assets, [LUA_FOLDER.to_owned()], "lua");
        let fbi_files = files_below(assets, unit_folders(assets), "fbi");
        let mut count = 0;
        for file in lua_files.iter().chain(&fbi_files) {
            for unit in read_units(assets, file).unwrap_or_default() {
                index.add(&unit, file);
                count += 1;
            }
        }
        CacheValue { value: index, bytes: BYTES_PER_UNIT * count }
    }

    fn add(&mut self, unit: &UnitInfo, file: &Asset) {
        let first_file = self.by_id.entry(unit.id.to_lowercase()).or_insert_with(|| file.clone());
        if !unit.is_lua() && super::definition::is_lua(first_file.path()) {
            return;
        }
        self.by_model.add(unit, &unit.object_name, file);
        for wreck in &unit.wrecks {
            self.by_wreck.add(unit, wreck, file);
        }
    }
}

/// Returns the files with an extension at any depth below some folders, the shallowest first.
fn files_below(assets: &Assets, folders: impl IntoIterator<Item = String>, extension: &str) -> Vec<Asset> {
    // A link can make a folder its own child.
    const MAX_FOLDERS: usize = 4096;
    let mut pending = VecDeque::from_iter(folders);
    let mut files = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop_front() else { break };
        files.extend(assets.files(&folder, extension));
        pending.extend(assets.folders(&folder).iter().map(|name| format!("{folder}/{name}")));
    }
    files
}
