//! Pairs a model with its unit and its script.

use std::path::Path;
use std::sync::Arc;

use super::definition::{UnitFlags, UnitInfo, is_lua};
use super::index::{ModelUser, UnitQuery, best_fit};
use super::model::{ModelFormat, UnitModel};
use crate::assets::{Asset, Assets};
use crate::formats::LoadContext;
use crate::formats::ta::script::cob::Script;
use crate::formats::ta::settings::UnitChoice;
use crate::scene::{Identity, WarningKind};

/// What a model is to its game.
pub struct Pairing {
    pub unit: Option<UnitInfo>,
    /// The name of the unit whose wreck the model is, if no unit has it as its own.
    pub wreck_of: Option<String>,
    /// The model's name, without folder or extension.
    pub model_stem: String,
}

/// Pairs a model with the unit that `ta.unit` selects.
pub fn pair(context: &LoadContext, choice: &UnitChoice, model: UnitModel) -> Pairing {
    let unit = match choice {
        UnitChoice::None => None,
        UnitChoice::Auto => unit_of(context, &model),
        UnitChoice::Named(name) => named_unit(context, name),
    };
    let may_be_wreck = unit.is_none() && *choice == UnitChoice::Auto;
    let wreck_of = may_be_wreck.then(|| owner_of_wreck(context, &model)).flatten();
    Pairing { unit, wreck_of, model_stem: model.stem }
}

fn unit_of(context: &LoadContext, model: &UnitModel) -> Option<UnitInfo> {
    struct Candidate {
        user: ModelUser,
        unit: UnitInfo,
    }
    let best = |query: UnitQuery<'_>| {
        let candidate = |unit: UnitInfo| Some(Candidate { user: ModelUser::new(&unit, unit.model()?), unit });
        let candidates = query.units(context).into_iter().filter_map(candidate);
        best_fit(candidates, |candidate| &candidate.user, model).map(|candidate| candidate.unit)
    };
    // In a Spring game, a Lua file anywhere below `units` may replace an FBI file.
    let is_certain = |unit: &UnitInfo| {
        unit.model().is_some_and(|named| named.folder == model.folder)
            && (unit.is_lua() || context.assets.find("modinfo.lua").is_none())
    };
    let unit =
        best(UnitQuery::FileName(&model.stem)).filter(is_certain).or_else(|| best(UnitQuery::Model(&model.path())));
    unit.filter(|unit| !has_another_model(unit, model, &context.assets))
}

/// Returns whether a Spring game gives a unit another file that has the model's name.
fn has_another_model(unit: &UnitInfo, model: &UnitModel, assets: &Assets) -> bool {
    let is_spring = unit.is_lua() || model.format == Some(ModelFormat::S3o);
    let is_other_file = |file: Asset| {
        let is_in_other_folder = unit.model().is_some_and(|named| named.folder != model.folder);
        is_in_other_folder || UnitModel::named(&file.name()).is_some_and(|found| found.format != model.format)
    };
    is_spring && assets.is_below(&["objects3d"]) && unit.find_model(assets).is_ok_and(is_other_file)
}

fn named_unit(context: &LoadContext, name: &str) -> Option<UnitInfo> {
    let assets = &context.assets;
    let has_name = |unit: &UnitInfo| unit.id.eq_ignore_ascii_case(name);
    let in_own_file = UnitQuery::FileName(name).units(context);
    let unit = in_own_file.iter().find(|unit| has_name(unit)).or(in_own_file.first()).cloned();
    let unit = unit.or_else(|| UnitQuery::Id(&name.to_lowercase()).units(context).into_iter().find(has_name));
    if unit.is_none() && find_cob(assets, name).is_none() {
        let message = format!("no unit or script `{name}` in {}", assets.describe_roots());
        context.warnings.add(WarningKind::Fallback, message);
    }
    unit
}

fn owner_of_wreck(context: &LoadContext, model: &UnitModel) -> Option<String> {
    let is_model = |name: &String| UnitModel::named(name).is_some_and(|wreck| wreck.may_be(model));
    let units = UnitQuery::Wreck(&model.path()).units(context);
    units.into_iter().find(|unit| unit.wrecks.iter().any(is_model)).map(|unit| unit.id)
}

impl Pairing {
    pub fn flags(&self) -> UnitFlags {
        self.unit.as_ref().map(|unit| unit.flags).unwrap_or_default()
    }

    pub fn identity(&self) -> Identity {
        self.unit.as_ref().map_or_else(Identity::default, |unit| Identity {
            unit: Some(unit.id.clone()),
            source: Some(unit.file.clone().into()),
            unit_picture: unit.build_picture.clone(),
            is_naval: unit.is_naval,
        })
    }

    /// Returns the script and its file. Without a unit it is named after the model, unless that is a wreck.
    pub fn load_script(&self, context: &LoadContext, choice: &UnitChoice) -> Option<(Arc<Script>, Asset)> {
        let assets = &context.assets;
        let file = match (choice, &self.unit) {
            (UnitChoice::None, _) => None,
            (UnitChoice::Auto, None) => self.wreck_of.is_none().then(|| find_cob(assets, &self.model_stem))?,
            (UnitChoice::Named(name), None) => find_cob(assets, name),
            (_, Some(unit)) => self.find_script_of(unit, context),
        }?;
        let script = context.ok_or_warn(assets.decoded(&file, |bytes| Script::parse(&bytes)))?;
        Some((script, file))
    }

    /// Finds a unit's script, and warns if it is missing or if only running Lua would give it.
    fn find_script_of(&self, unit: &UnitInfo, context: &LoadContext) -> Option<Asset> {
        let LoadContext { assets, warnings, .. } = context;
        let find_script = |name: &str| assets.find(&format!("scripts/{name}"));
        let name = unit.script.clone().unwrap_or_else(|| format!("{}.cob", unit.id));
        let file = match &unit.script {
            Some(name) if is_lua(Path::new(name)) => None,
            Some(name) if unit.is_lua() => find_script(name),
            _ => find_script(&name).or_else(|| find_cob(assets, &unit.file_stem())),
        };
        let runs_lua = is_lua(Path::new(&name))
            || file.is_none() && unit.script.is_none() && find_script(&format!("{}.lua", unit.id)).is_some();
        let needs_lua = runs_lua || !unit.computed.is_empty();
        let file = file.or_else(|| needs_lua.then(|| find_cob(assets, &self.model_stem))?);

        let outcome = match &file {
            Some(file) => format!("{} was used", file.name()),
            None => "the stored pose is shown".to_owned(),
        };
        if runs_lua {
            let message = format!("the script of {} is in Lua, which is not run, so {outcome}", unit.id);
            warnings.add(WarningKind::Fallback, message);
        } else if needs_lua {
            let what = unit.computed.join(" and ");
            let message =
                format!("{} computes the name of its {what} in Lua, which is not run, so {outcome}", unit.file);
            warnings.add(WarningKind::Fallback, message);
        } else if file.is_none() {
            let advice = format!("looked in {}; without it, spare parts and flashes show", assets.describe_roots());
            warnings.add_missing(WarningKind::MissingFile, "script", &format!("scripts/{name}"), advice);
        }
        file
    }
}

fn find_cob(assets: &Assets, stem: &str) -> Option<Asset> {
    assets.find(&format!("scripts/{stem}.cob"))
}
