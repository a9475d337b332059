//! `--vary`: one picture for each value of an option, or for each pair of values of two.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{JobModel, Models, in_parallel};
use crate::api::{Loader, Session};
use crate::common::spelling;
use crate::compose::Attachment;
use crate::compose::clip_lookup::{self, REST_POSE};
use crate::formats;
use crate::scene::words::unique_name;
use crate::scene::{Error, Model, Result, limits};
use crate::shot::option_table::{AnyOption, OptionDecl, Options};
use crate::shot::options::table::{ATTACH, CLIP, SET, TEAM, YAW};
use crate::shot::{OptionValues, Shot, parse};

/// A shot option or a setting, and the values that it is to take.
#[derive(Clone)]
pub struct Variation {
    key: String,
    values: Vec<Value>,
}

#[derive(Clone)]
enum Value {
    Fixed(VariedValue),
    /// The clips of each model that a glob matches.
    Clips(String),
    /// The teams of each model's game.
    Teams,
    /// The values that each model offers for a setting.
    Offered,
}

/// The value of one varied key in one picture.
#[derive(Clone)]
pub struct VariedValue {
    pub key: String,
    /// The value as a file's name and a label have it.
    pub label: String,
    pub values: OptionValues,
}

impl Variation {
    /// Parses `KEY=A,B,...` or `KEY=FROM..TO/N`. Each path among the values goes through `resolve`.
    pub fn parse(text: &str, resolve: impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let syntax =
            || Error::invalid_option("expected KEY=A,B,... or KEY=FROM..TO/N, as in team=red,blue or yaw=0..360/8");
        let (key, list) = text.split_once('=').ok_or_else(syntax)?;
        let key = key.trim();
        option_of(key)?;
        let mut values = Vec::new();
        for item in &split_values(key, list) {
            if key == CLIP.info.name && clip_lookup::is_glob(item) {
                values.push(Value::Clips(item.to_owned()));
            } else if key == TEAM.info.name && item == "*" {
                values.push(Value::Teams);
            } else if item == "*" && formats::setting(key).is_ok_and(|setting| setting.has_values_of_model()) {
                values.push(Value::Offered);
            } else {
                for text in expand_range(key, item)?.unwrap_or_else(|| vec![item.to_owned()]) {
                    let value = VariedValue::parse(key, &text, &resolve);
                    values.push(Value::Fixed(value.map_err(|error| error.context(format!("`{key}={text}`")))?));
                }
            }
            limits::VARIANTS.check(values.len())?;
        }
        if values.is_empty() { Err(syntax()) } else { Ok(Self { key: key.to_owned(), values }) }
    }

    /// Returns whether a name is that of a shot option or a setting.
    pub fn is_key(name: &str) -> bool {
        option_of(name).is_ok()
    }

    fn depends_on_model(&self) -> bool {
        self.values.iter().any(|value| !matches!(value, Value::Fixed(_)))
    }

    /// Returns the values for a model, with labels that differ. `model` is `None` if it could not be loaded.
    fn values_for(&self, model: Option<&dyn Model>, shot: &Shot) -> Result<Vec<VariedValue>> {
        let mut values = Vec::new();
        for value in &self.values {
            match value {
                Value::Fixed(value) => values.push(value.clone()),
                Value::Clips(glob) => {
                    for (index, name) in clip_lookup::matching(model.map(Model::clip_names).unwrap_or_default(), glob) {
                        values.push(VariedValue::new(&self.key, name, &index.to_string())?);
                    }
                    for (_, alias) in clip_lookup::matching(shot.clip_aliases.keys().map(String::as_str), glob) {
                        values.push(VariedValue::new(&self.key, alias, alias)?);
                    }
                }
                Value::Offered => {
                    for value in model.map(|model| model.setting_values(&self.key)).unwrap_or_default() {
                        values.push(VariedValue::new(&self.key, &value, &format!("{}={value}", self.key))?);
                    }
                }
                Value::Teams => {
                    for name in model.map(Model::team_names).unwrap_or_default() {
                        values.push(VariedValue::new(&self.key, name, name)?);
                    }
                }
            }
        }
        // A model with nothing to vary still gets a picture. In a batch, a narrower glob is left to give a warning.
        if values.is_empty() {
            if let (Value::Clips(glob), Some(model)) = (&self.values[0], model)
                && glob != "*"
                && !shot.composition.is_for_batch
            {
                return Err(spelling::no_match("clip", glob, model.clip_names()));
            }
            let fallback = match &self.values[0] {
                Value::Clips(glob) if glob != "*" => glob.clone(),
                Value::Clips(_) => REST_POSE.to_owned(),
                Value::Offered => format!("{}=auto", self.key),
                _ => "0".to_owned(),
            };
            values.push(VariedValue::new(&self.key, "none", &fallback)?);
        }
        let mut taken = BTreeSet::new();
        for value in &mut values {
            value.label = unique_name(&value.label, |label| taken.insert(label.to_ascii_lowercase()));
        }
        Ok(values)
    }
}

/// Splits a list at its commas, except at those before the keys of an attachment.
fn split_values(key: &str, list: &str) -> Vec<String> {
    let mut values: Vec<String> = Vec::new();
    for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        match values.last_mut() {
            Some(last) if key == ATTACH.info.name && Attachment::is_key_and_value(item) => *last += &format!(",{item}"),
            _ => values.push(item.to_owned()),
        }
    }
    values
}

/// Returns the option that sets a key: the shot option of that name, or `--set` for a setting.
fn option_of(key: &str) -> Result<&'static OptionDecl<Shot>> {
    if key.contains('.') {
        return formats::setting(key).map(|_| &SET);
    }
    Shot::find(key)
        .ok_or_else(|| spelling::unknown("shot option", key, Shot::TABLE.iter().map(|option| option.info.name)))
}

/// Returns the numbers of `FROM..TO/N`, or `None` if the text is no range.
///
/// Both ends are included, except the end of a whole turn, which would repeat its start.
fn expand_range(key: &str, text: &str) -> Result<Option<Vec<String>>> {
    let number = |text: &str| parse::number_in(text, -parse::MAX_MAGNITUDE..=parse::MAX_MAGNITUDE).ok();
    let Some((from, rest)) = text.split_once("..") else { return Ok(None) };
    let (to, count) = rest.split_once('/').unwrap_or((rest, ""));
    let (Some(from), Some(to)) = (number(from), number(to)) else { return Ok(None) };
    let count = parse::integer_in(count, 1..=usize::MAX).map_err(|_| {
        Error::invalid_option(format!("expected the number of values after a slash, as in {from}..{to}/8"))
    })?;
    let is_whole_turn = key == YAW.info.name && (to - from).abs() == 360.0;
    let steps = if is_whole_turn { limits::VARIANTS.check(count)? } else { limits::VARIANTS.check(count)?.max(2) - 1 };
    // The label must give the same picture when it is typed, so the value is rounded, and not only its label. Adding 0 turns -0 into 0.
    let value = |index: usize| ((from + (to - from) * index as f64 / steps as f64) * 1e6).round() / 1e6 + 0.0;
    Ok(Some((0..count).map(|index| value(index).to_string()).collect()))
}

impl VariedValue {
    fn new(key: &str, label: &str, value: &str) -> Result<Self> {
        let mut values = OptionValues::default();
        values.push(option_of(key)?, value)?;
        let label = if label.trim().is_empty() { value } else { label.trim() };
        Ok(Self { key: key.to_owned(), label: label.replace(':', "_"), values })
    }

    fn parse(key: &str, text: &str, resolve: &impl Fn(&Path) -> Result<PathBuf>) -> Result<Self> {
        let option = option_of(key)?;
        let assigned = |text: &str| if option.info == SET.info { format!("{key}={text}") } else { text.to_owned() };
        // Commas separate the values, so a vector is written with colons.
        let with_commas = assigned(&text.replace(':', ","));
        let is_vector = option.check(assigned(text).as_ref()).is_err() && option.check(with_commas.as_ref()).is_ok();
        let value = if is_vector { with_commas } else { assigned(text) };

        let mut file_stem = None;
        let resolved = option.info.value_kind.map_path(value.as_ref(), |path| {
            file_stem = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
            resolve(path)
        })?;
        let clip_name = text.split_once('=').filter(|_| option.info == CLIP.info).map(|(name, _)| name);
        Self::new(key, file_stem.as_deref().or(clip_name).unwrap_or(text), &resolved.to_string_lossy())
    }
}

/// Checks that some variations can go together.
pub fn check(variations: &[Variation]) -> Result<()> {
    limits::VARIED_KEYS.check(variations.len())?;
    limits::VARIANTS.check(variations.iter().map(|variation| variation.values.len()).product())?;
    for (index, Variation { key, .. }) in variations.iter().enumerate() {
        if variations[..index].iter().any(|earlier| earlier.key == *key) {
            return Err(Error::invalid_option(format!("`{key}` is varied twice: list all its values together")));
        }
    }
    Ok(())
}

/// Returns the variants of each model. The values of the last key change fastest.
pub fn expand(models: &[JobModel], variations: &[Variation], loader: &Loader) -> Result<Vec<Vec<JobModel>>> {
    if variations.is_empty() {
        return Ok(models.iter().map(|model| vec![model.clone()]).collect());
    }
    let variants_of = |model| variants(model, variations, loader).map_err(|error| error.in_file(&model.input.path));
    in_parallel(models, variants_of).into_iter().collect()
}

fn variants(model: &JobModel, variations: &[Variation], loader: &Loader) -> Result<Vec<JobModel>> {
    let mut loaded = None;
    if variations.iter().any(Variation::depends_on_model) {
        // If the model cannot be loaded, its job will say why.
        let models = Models { first_model: model, other_models: &[], product: None };
        models.with_renderers(&Session::new(loader), |renderers, _| {
            loaded = Some(Arc::clone(&renderers[0].loaded.model));
            Ok(())
        });
    }
    let mut variants = vec![model.clone()];
    for variation in variations {
        let values = variation.values_for(loaded.as_deref(), &model.shot)?;
        limits::VARIANTS.check(variants.len() * values.len())?;
        let pairs = variants.iter().flat_map(|variant| values.iter().map(move |value| with_value(variant, value)));
        variants = pairs.collect::<Result<_>>()?;
    }
    variants.iter().try_for_each(|variant| variant.shot.validate())?;
    Ok(variants)
}

fn with_value(model: &JobModel, value: &VariedValue) -> Result<JobModel> {
    let mut varied = model.clone();
    value.values.apply_to(Arc::make_mut(&mut varied.shot))?;
    Arc::make_mut(&mut varied.options).append(&value.values);
    varied.varied.push(value.clone());
    Ok(varied)
}
