//! Gives every model's output a name of its own.

mod facts;
mod portable;
mod template;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::vary::VariedValue;
use super::{Input, JobModel, in_parallel};
use crate::api::Loader;
use crate::output::product::{PresetNaming, Product};
use crate::scene::words::counted;
use crate::scene::{Error, Result};
use facts::Facts;
pub use portable::portable;
pub use template::NameTemplate;
use template::{Key, Placeholder};

/// The paths that one job writes to.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputPaths {
    /// The path of the main file, or of the folder.
    pub main: PathBuf,
    /// The path of a preset's second file.
    pub companion: Option<PathBuf>,
}

impl OutputPaths {
    pub fn below(&self, folder: &Path) -> Self {
        Self { main: folder.join(&self.main), companion: self.companion.as_ref().map(|name| folder.join(name)) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.main).chain(&self.companion)
    }
}

impl From<PathBuf> for OutputPaths {
    fn from(main: PathBuf) -> Self {
        Self { main, companion: None }
    }
}

/// Names the outputs of one product.
pub struct Namer<'a> {
    pub product: &'a dyn Product,
    /// The user's template, which overrides that of a preset.
    pub template: Option<&'a NameTemplate>,
    /// The loader for models whose names depend on their content.
    pub loader: &'a Loader,
}

/// The outputs of a list of models.
pub struct Names {
    /// The paths for each model, below the output folder, or `None` if the model is left out.
    pub outputs: Vec<Option<OutputPaths>>,
    /// Says which models were left out because they are no units.
    pub note: Option<String>,
}

/// A model whose name comes from a template.
struct Templated<'a> {
    facts: Facts<'a>,
    preset: Option<PresetNaming>,
    paths: OutputPaths,
    /// What the picture is of. Models with the same subject give one picture.
    subject: PathBuf,
}

impl Namer<'_> {
    /// Names every model's output. It fails if a template gives two models the same name.
    ///
    /// A model that would give the same picture as an earlier one, as an FBI file and its 3DO do, is left out.
    pub fn name_all(&self, models: &[JobModel]) -> Result<Names> {
        let templated =
            in_parallel(models, |model| self.expand_template(model)).into_iter().collect::<Result<Vec<_>>>()?;
        let has_units = templated.iter().flatten().any(|model| model.facts.unit().is_some());
        let mut default_names = DefaultNames::default();
        let mut subjects = BTreeSet::new();
        let mut no_units = Vec::new();
        let mut outputs = Vec::with_capacity(models.len());
        for (JobModel { input, shot, varied, .. }, templated) in models.iter().zip(templated) {
            outputs.push(match templated {
                None => {
                    let infix = |value: &VariedValue| format!("{}-{}.", value.key, value.label.replace('/', "%2F"));
                    let suffix = String::from_iter(varied.iter().map(infix)) + &self.product.suffix(shot);
                    Some(default_names.add(input, &portable(suffix.as_ref())).into())
                }
                Some(Templated { facts, preset: Some(preset), .. })
                    if preset.is_for_units_only && has_units && facts.is_loaded() && facts.unit().is_none() =>
                {
                    no_units.push(input);
                    None
                }
                Some(Templated { paths, preset, subject, .. }) => {
                    // A preset makes one picture of each thing in the game. A template alone keeps every name it gives.
                    let name = preset.is_none().then(|| paths.main.clone());
                    subjects
                        .insert((subject, name, Vec::from_iter(varied.iter().map(|value| &value.label))))
                        .then_some(paths)
                }
            });
        }
        check_distinct(models, &outputs)?;
        let note = no_units.first().map(|first| {
            format!("left out {} that no unit uses, such as {}", counted(no_units.len(), "model"), first.path.display())
        });
        Ok(Names { outputs, note })
    }

    /// Names the one output of a product that combines models. `default_stem` is used if there is no template.
    pub fn name_combined(&self, first_model: &JobModel, default_stem: &str) -> Result<OutputPaths> {
        let default = || PathBuf::from(format!("{default_stem}.{}", self.product.suffix(&first_model.shot))).into();
        Ok(self.expand_template(first_model)?.map_or_else(default, |templated| templated.paths))
    }

    fn expand_template<'m>(&'m self, model: &'m JobModel) -> Result<Option<Templated<'m>>> {
        let preset = self.product.preset_naming(&model.shot);
        let preset_template = preset.map(|preset| preset.template.parse::<NameTemplate>()).transpose()?;
        let varied_keys = || model.varied.iter().map(|value| value.key.as_str());
        let preset_template = preset_template.map(|template| template.with_varied(varied_keys()));
        let Some(template) = self.template.or(preset_template.as_ref()) else { return Ok(None) };
        let mut facts = Facts::new(model, self.loader);
        for placeholder in template.placeholders() {
            if let Placeholder::Varied(key) = placeholder
                && facts.varied(key).is_none()
            {
                return Err(Error::invalid_option(format!("the name has {{{key}}}, which needs --vary {key}=...")));
            }
        }
        if preset.is_some() || template.uses(Key::Unit) || template.uses(Key::Clip) && facts.varied("clip").is_none() {
            facts = facts.loaded();
        }
        let suffix = self.product.suffix(&model.shot);
        let extension = suffix.rsplit('.').next().filter(|_| !self.product.writes_folder());
        let defined_path = preset.and_then(|preset| preset.defined_path?(facts.unit_picture()?));
        let defined_path = defined_path
            .filter(|_| self.template.is_none() && model.varied.is_empty())
            .map(|path| path.iter().map(portable).collect());
        let subject = defined_path.clone().unwrap_or_else(|| facts.source());
        let main = defined_path.unwrap_or_else(|| template.expand(|key| facts.value(key), extension));
        let companion =
            preset.and_then(|preset| preset.companion).map(|name| Path::new(name.folder).join(name.file_name(&main)));
        Ok(Some(Templated { facts, preset, paths: OutputPaths { main, companion }, subject }))
    }
}

/// Fails if two models share a name, in any letter case, since Windows and macOS would make that one file.
fn check_distinct(models: &[JobModel], outputs: &[Option<OutputPaths>]) -> Result<()> {
    let mut owners = BTreeMap::new();
    for (JobModel { input, varied, .. }, paths) in models.iter().zip(outputs) {
        for path in paths.iter().flat_map(OutputPaths::iter) {
            match owners.entry(path.to_string_lossy().to_lowercase()) {
                Entry::Vacant(free) => drop(free.insert(&input.path)),
                Entry::Occupied(first) if **first.get() == input.path && !varied.is_empty() => {
                    let keys = String::from_iter(varied.iter().map(|value| format!("-{{{}}}", value.key)));
                    return Err(Error::invalid_option(format!(
                        "several pictures of {} would be written to {}: give a name such as {{stem}}{keys}",
                        input.path.display(),
                        path.display()
                    )));
                }
                Entry::Occupied(first) => {
                    return Err(Error::invalid_option(format!(
                        "{} and {} would both be written to {}: exclude one, or give a name with {{hash}} in it",
                        first.get().display(),
                        input.path.display(),
                        path.display()
                    )));
                }
            }
        }
    }
    Ok(())
}

/// The names of outputs that have no template: each input's relative path, with a suffix after its extension.
#[derive(Default)]
pub struct DefaultNames {
    /// The names so far, in lower case.
    taken: BTreeSet<String>,
}

impl DefaultNames {
    /// Returns the next name. One that differs from an earlier one only in letter case gets `~2`, `~3` and so on.
    pub fn add(&mut self, input: &Input, suffix: &str) -> PathBuf {
        let path: PathBuf = input.relative.iter().map(portable).collect();
        let mut name = format!("{}.{suffix}", path.display());
        let mut number = 1;
        while !self.taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{}~{number}.{suffix}", path.display());
        }
        name.into()
    }
}
