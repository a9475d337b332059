//! Units: their definitions, and how they pair a model with a script.

mod definition;
mod index;
pub mod lua;
mod model;
mod pairing;

use std::path::Path;

pub use definition::{UnitFlags, UnitInfo};
pub use index::UNITS;
pub use model::{ModelFormat, UnitModel};
pub use pairing::{Pairing, pair};

use super::settings::UnitChoice;
use crate::assets::{Asset, FileTree, has_extension};
use crate::formats::{Candidate, Confidence, LoadContext};
use crate::scene::words::listed;
use crate::scene::{Error, Result, WarningKind};

/// Returns whether a file is named like a unit's definition.
pub fn is_definition(path: &Path) -> bool {
    has_extension(path, &["fbi", "lua"])
}

/// Detects a definition whose model has this format. If the extension is not given, that is taken to be 3DO.
///
/// An FBI file that is named after its model is only an alias, because a search finds that model anyway. So is any Lua
/// file, since most of those define no unit.
pub fn detect(Candidate { path, head, length }: Candidate<'_>, format: ModelFormat) -> Confidence {
    let is_lua = definition::is_lua(path);
    if !is_definition(path) || !is_lua && head.len() < length {
        return Confidence::None;
    }
    let unit = UnitInfo::parse_all(head, path).unwrap_or_default().into_iter().next();
    let is_in_units = path.iter().any(|name| name.eq_ignore_ascii_case(index::LUA_FOLDER));
    match unit.filter(|unit| is_in_units || !unit.computed.contains(&"model")).and_then(|unit| unit.model()) {
        Some(model) if model.format.unwrap_or(ModelFormat::ThreeDo) != format => Confidence::None,
        Some(model) if is_lua || model.stem == definition::file_stem(path).to_lowercase() => Confidence::Alias,
        Some(_) => Confidence::Content,
        None => Confidence::NotAModel.only_if(!is_lua || is_in_units),
    }
}

/// A unit whose definition was opened in place of a model.
pub struct OpenedUnit {
    pub model_file: Asset,
    pub pairing: Pairing,
}

/// Parses a definition, and finds the game's root and the unit's model. `ta.unit` chooses among the units of one file.
pub fn open(file: &[u8], context: &mut LoadContext, choice: &UnitChoice) -> Result<OpenedUnit> {
    let mut units = UnitInfo::parse_all(file, context.assets.model())?;
    let stem = context.assets.model_stem();
    let wanted = if let UnitChoice::Named(name) = choice { name } else { &*stem };
    units.sort_by_key(|unit| !unit.id.eq_ignore_ascii_case(wanted));
    if let ([first, _, ..], UnitChoice::Auto) = (&units[..], choice) {
        let names = listed(&Vec::from_iter(units.iter().map(|unit| &unit.id)));
        let message = format!("the file defines {names}, and {} is shown; --set ta.unit=NAME shows another", first.id);
        context.warnings.add(WarningKind::Fallback, message);
    }
    let unit = units.into_iter().next().ok_or_else(|| Error::internal("a definition has no unit"))?;
    let is_game_root = |tree: &FileTree, folder: &str| {
        usize::from(tree.has_folder("objects3d") || index::is_unit_folder(&folder.to_lowercase()))
    };
    let markers: &[&str] = if unit.is_lua() { &[index::LUA_FOLDER] } else { &[] };
    context.assets.find_root(markers, 1, is_game_root);

    let model_file = unit.find_model(&context.assets)?;
    let model = UnitModel::named(&model_file.name()).ok_or_else(|| Error::internal("a model has no known format"))?;
    let pairing = match choice {
        UnitChoice::Auto => Pairing { unit: Some(unit), wreck_of: None, model_stem: model.stem },
        _ => pair(context, choice, model),
    };
    Ok(OpenedUnit { model_file, pairing })
}
