//! Finds the unit that goes with a model, and the unit's script.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fbi::UnitInfo;
use super::script::cob::Script;
use super::settings::UnitChoice;
use crate::assets::journal::{Index, digest};
use crate::assets::{Asset, Assets, CacheValue};
use crate::formats::LoadContext;
use crate::scene::WarningKind;

/// The index of FBI files. With it, a change to one unit invalidates only the cached pictures of that unit's model.
pub const UNITS: Index = Index { name: "unit", fingerprint: describe_units, untracked_source: |_, _| None };

/// Returns the unit that `ta.unit` selects for the model.
pub fn find_unit(context: &LoadContext, choice: &UnitChoice) -> Option<UnitInfo> {
    let assets = &context.assets;
    let query = |query: UnitQuery<'_>| {
        assets.depend_on(&UNITS, &query.key());
        let files = query.run(&assets.untracked());
        let read = |file: &Asset| {
            let unit = assets
                .read(file)
                .and_then(|bytes| UnitInfo::parse(&bytes, file.path()).map_err(|error| error.in_file(file.path())));
            context.ok_or_warn(unit)
        };
        files.iter().filter_map(read).collect::<Vec<_>>().into_iter()
    };
    match choice {
        UnitChoice::None => None,
        UnitChoice::Auto => {
            let model = assets.model_stem().to_lowercase();
            let with_same_name =
                query(UnitQuery::FileName(&model)).find(|unit| unit.model_name().as_ref() == Some(&model));
            with_same_name.or_else(|| query(UnitQuery::Model(&model)).next())
        }
        UnitChoice::Named(name) => {
            let unit =
                query(UnitQuery::FileName(name)).next().or_else(|| query(UnitQuery::Id(&name.to_lowercase())).next());
            if unit.is_none() && find_script_file(assets, name).is_none() {
                let message = format!("no unit or script `{name}` in {}", assets.describe_roots());
                context.warnings.add(WarningKind::Fallback, message);
            }
            unit
        }
    }
}

/// Returns the unit's script and its file.
///
/// A script is named after its unit. Without an FBI file, as in newer Spring games, it is named after the model.
pub fn load_script(
    context: &LoadContext,
    choice: &UnitChoice,
    unit: Option<&UnitInfo>,
) -> Option<(Arc<Script>, Asset)> {
    let assets = &context.assets;
    let file = match (choice, unit) {
        (UnitChoice::None, _) => None,
        (UnitChoice::Auto, None) => find_script_file(assets, &assets.model_stem()),
        (UnitChoice::Named(name), None) => find_script_file(assets, name),
        (_, Some(unit)) => {
            let file = find_script_file(assets, &unit.id).or_else(|| find_script_file(assets, &unit.file_stem()));
            if file.is_none() {
                let advice = format!("looked in {}; without it, spare parts and flashes show", assets.describe_roots());
                context.warnings.add_missing(WarningKind::MissingFile, "script", &script_path(&unit.id), advice);
            }
            file
        }
    }?;
    let script = context.ok_or_warn(assets.decoded(&file, |bytes| Script::parse(&bytes)))?;
    Some((script, file))
}

fn script_path(name: &str) -> String {
    format!("scripts/{name}.cob")
}

fn find_script_file(assets: &Assets, name: &str) -> Option<Asset> {
    assets.find(&script_path(name))
}

/// Returns whether a lower-case folder name is that of a folder of FBI files. Mods rename `units`.
pub fn is_unit_folder(name: &str) -> bool {
    name.starts_with("unit") && !name.starts_with("unitpic") && !name.starts_with("unittextures")
}

fn unit_folders(assets: &Assets) -> impl Iterator<Item = String> {
    assets.folders("").into_iter().filter(|name| is_unit_folder(name))
}

/// A search for FBI files.
#[derive(Clone, Copy)]
enum UnitQuery<'a> {
    /// The files with this name. This is the only search that does not open every unit of the game.
    FileName(&'a str),
    /// The unit that uses the model with this lower-case name.
    Model(&'a str),
    /// The unit with this lower-case `UnitName`.
    Id(&'a str),
}

impl<'a> UnitQuery<'a> {
    /// Returns the key under which the cache records this search.
    fn key(self) -> String {
        match self {
            Self::FileName(name) => format!("file {name}"),
            Self::Model(name) => format!("model {name}"),
            Self::Id(id) => format!("id {id}"),
        }
    }

    fn from_key(key: &'a str) -> Option<Self> {
        match key.split_once(' ')? {
            ("file", name) => Some(Self::FileName(name)),
            ("model", name) => Some(Self::Model(name)),
            ("id", id) => Some(Self::Id(id)),
            _ => None,
        }
    }

    fn run(self, assets: &Assets) -> Vec<Asset> {
        let index = || assets.shared(UnitIndex::build).ok();
        let found = match self {
            Self::FileName(name) => {
                return unit_folders(assets)
                    .filter_map(|folder| assets.find(&format!("{folder}/{name}.fbi")))
                    .collect();
            }
            Self::Model(name) => index().and_then(|index| index.by_model.get(name).cloned()),
            Self::Id(id) => index().and_then(|index| index.by_id.get(id).cloned()),
        };
        found.into_iter().collect()
    }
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

/// All FBI files of a game. It is built once, and shared by all jobs. Its keys are in lower case.
#[derive(Default)]
struct UnitIndex {
    by_model: BTreeMap<String, Asset>,
    by_id: BTreeMap<String, Asset>,
}

impl UnitIndex {
    /// Returns the index and its approximate size in bytes.
    fn build(assets: &Assets) -> CacheValue<Self> {
        // Spring games sort their units into subfolders.
        const MAX_DEPTH: usize = 5;
        const BYTES_PER_ENTRY: usize = 256;
        let mut index = Self::default();
        let mut folders: Vec<String> = unit_folders(assets).collect();
        for _ in 0..MAX_DEPTH {
            let mut subfolders = Vec::new();
            for folder in &folders {
                for file in assets.files(folder, "fbi") {
                    if let Ok(unit) = assets.read(&file).and_then(|bytes| UnitInfo::parse(&bytes, file.path())) {
                        index.add(&unit, file);
                    }
                }
                subfolders.extend(assets.folders(folder).iter().map(|name| format!("{folder}/{name}")));
            }
            folders = subfolders;
        }
        let bytes = BYTES_PER_ENTRY * (index.by_model.len() + index.by_id.len());
        CacheValue { value: index, bytes }
    }

    /// Adds a unit. Of the units that share a model, the first that is named after it wins, or else the first of all.
    fn add(&mut self, unit: &UnitInfo, file: Asset) {
        if let Some(model) = unit.model_name() {
            let is_named_after_model = |file: &Asset| file.stem().to_lowercase() == model;
            let best = self.by_model.entry(model.clone()).or_insert_with(|| file.clone());
            if is_named_after_model(&file) && !is_named_after_model(best) {
                *best = file.clone();
            }
        }
        self.by_id.entry(unit.id.to_lowercase()).or_insert(file);
    }
}
