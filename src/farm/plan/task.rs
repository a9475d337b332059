//! A job of a plan, with what the cache and `check` need to know about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use crate::assets::has_extension;
use crate::explain::compare::Tolerance;
use crate::farm::{Job, JobModel, Workload};
use crate::output::product::{FileSet, ProductType};
use crate::shot::OptionValues;
use crate::shot::options::table::{ASSETS, ROOT};

/// One output of one of the plan's `[[job]]` tables.
pub struct Task {
    pub job: Job,
    /// The output's path below both `out` and `golden`, with forward slashes.
    pub name: String,
    /// The same for a preset's second file, and for the other varied pictures.
    pub other_names: Vec<String>,
    /// The files or folders that `--only` selects, unless that is all. The rest is rendered too, but never accepted.
    pub(super) selected: Option<BTreeSet<String>>,
    pub tolerance: Arc<Tolerance>,
    /// The index of its `[[job]]` table.
    pub job_entry_index: usize,
    pub(super) product: Arc<ProductChoice>,
}

/// What a plan says about a job's product.
pub(super) struct ProductChoice {
    pub kind: &'static ProductType,
    pub image_format: Option<String>,
    pub quality: Option<u8>,
    /// The effective options.
    pub values: OptionValues,
}

impl Workload for Task {
    fn cost(&self) -> u64 {
        self.job.cost()
    }
}

impl Task {
    /// Returns its name, and those of its other files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.other_names).map(String::as_str)
    }

    /// Returns whether a file may be the task's: one of its names, a frame in such a folder, or a part of its sheet.
    pub fn may_make(&self, file: &str) -> bool {
        let file = Path::new(file);
        let product = &self.job.product;
        let is_in_set = |set: &FileSet| (set.possible_stems)(file).contains(&Path::new(&self.name).with_extension(""));
        self.names().any(|name| file.starts_with(name))
            || !product.writes_folder()
                && product.file_set().is_some_and(|set| has_extension(file, set.extensions) && is_in_set(set))
    }

    /// Returns the texts that the names of all the files that it [may make](Task::may_make) start with.
    pub fn name_prefixes(&self) -> impl Iterator<Item = &str> {
        self.names().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem))
    }

    /// Returns whether `--only` selects one of its files.
    pub fn selects(&self, file: &str) -> bool {
        self.selected.as_ref().is_none_or(|selected| selected.iter().any(|name| Path::new(file).starts_with(name)))
    }

    /// Returns the options of one of its files, by name. Every path in them goes through `map_path`.
    ///
    /// The folders to search are left out. They differ between machines, and matter only through the files that are found.
    pub fn options_of(&self, file: &str, map_path: impl Fn(&Path) -> PathBuf) -> BTreeMap<String, String> {
        let ProductChoice { kind, image_format, quality, values } = &*self.product;
        let mut assignments = values.describe(&map_path);
        assignments.push(format!("kind={}", kind.name));
        assignments.extend(image_format.iter().map(|format| format!("image-format={format}")));
        assignments.extend(quality.map(|quality| format!("quality={quality}")));
        for JobModel { shot, options, .. } in self.models_of(file) {
            assignments.extend(
                options.without(&[&ASSETS.info, &ROOT.info]).without(kind.help.hidden_shot_options).describe(&map_path),
            );
            assignments.extend(shot.height.map(|height| format!("height={height}")));
            assignments.extend(shot.clip_aliases.iter().map(|(name, clip)| format!("clips={name}={clip}")));
        }
        crate::shot::values_by_name(&assignments)
    }

    /// Returns the variant that makes a file, or all the models if no option is varied.
    fn models_of(&self, file: &str) -> Vec<&JobModel> {
        let mut names = self.names().skip(self.job.output.iter().count());
        for variant in &self.job.other_variants {
            let own_names = Vec::from_iter(names.by_ref().take(variant.output.iter().count()));
            if own_names.iter().any(|name| Path::new(file).starts_with(name)) {
                return vec![&variant.model];
            }
        }
        std::iter::once(&self.job.first_model).chain(&self.job.other_models).collect()
    }

    /// Returns a text that changes whenever the task's inputs or options do. Every path in it goes through `map_path`.
    pub fn fingerprint(&self, map_path: impl Fn(&Path) -> PathBuf) -> String {
        let describe_model = |JobModel { input, shot, options, .. }: &JobModel| {
            json!({
                "input": map_path(&input.path).to_string_lossy(),
                "options": options.describe(&map_path),
                "height": shot.height,
                "clips": shot.clip_aliases,
            })
        };
        let models: Vec<_> = self.job.models().map(describe_model).collect();
        let ProductChoice { kind, image_format, quality, values } = &*self.product;
        let options = values.describe(&map_path);
        json!({ "kind": kind.name, "image-format": image_format, "quality": quality, "options": options, "models": models })
            .to_string()
    }

    /// Returns the shot options of each of the job's models. Tasks with the same options share them.
    pub fn shot_values(&self) -> impl Iterator<Item = &Arc<OptionValues>> {
        self.job.models().map(|model| &model.options)
    }
}
