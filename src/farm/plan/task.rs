//! A job of a plan, with what the cache and `check` need to know about it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use crate::explain::compare::Tolerance;
use crate::farm::{Job, JobModel, Workload};
use crate::shot::OptionValues;

/// One output of one of the plan's `[[job]]` tables.
pub struct Task {
    pub job: Job,
    /// The output's path below both `out` and `golden`, with forward slashes.
    pub name: String,
    /// The same for a preset's second file, and for the other varied pictures.
    pub other_names: Vec<String>,
    /// The varied pictures that `--only` leaves out. They are rendered with the others, but never accepted.
    pub unselected: BTreeSet<String>,
    pub tolerance: Arc<Tolerance>,
    /// The index of its `[[job]]` table.
    pub job_entry_index: usize,
    pub(super) product: Arc<ProductChoice>,
    /// The effective shot options of each of the job's models.
    pub(super) shot_values: Vec<Arc<OptionValues>>,
}

/// What a plan says about a job's product.
pub(super) struct ProductChoice {
    pub kind: &'static str,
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

    /// Returns a text that changes whenever the task's inputs or options do. Every path in it goes through `map_path`.
    pub fn fingerprint(&self, map_path: impl Fn(&Path) -> PathBuf) -> String {
        let describe_model = |(JobModel { input, shot, .. }, values): (&JobModel, &Arc<OptionValues>)| {
            json!({
                "input": map_path(&input.path).to_string_lossy(),
                "options": values.describe(&map_path),
                "height": shot.height,
                "clips": shot.clip_aliases,
            })
        };
        let models: Vec<_> = self.job.models().zip(&self.shot_values).map(describe_model).collect();
        let ProductChoice { kind, image_format, quality, values } = &*self.product;
        let options = values.describe(&map_path);
        json!({ "kind": kind, "image-format": image_format, "quality": quality, "options": options, "models": models })
            .to_string()
    }

    /// Returns the shot options of each of the job's models. Tasks with the same options share them.
    pub fn shot_values(&self) -> &[Arc<OptionValues>] {
        &self.shot_values
    }
}
