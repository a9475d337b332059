//! The commented plan that `init` writes.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::api::{Loader, Session};
use crate::farm::paths::with_forward_slashes;
use crate::farm::{Input, Search};
use crate::scene::Result;
use crate::scene::words::counted;
use crate::shot::Shot;

/// A new plan for the models in a folder.
pub struct StarterPlan {
    pub text: String,
    pub model_count: usize,
}

impl StarterPlan {
    /// Searches a folder for models, and fills in the template.
    pub fn for_folder(folder: &Path) -> Result<Self> {
        let search =
            Search { patterns: vec![folder.to_owned()], output_dirs: vec![folder.join("out")], ..Search::default() };
        let inputs = search.run(&Loader::new().store())?;
        if let Some(error) = inputs.iter().find_map(|input| input.error.clone()) {
            return Err(error);
        }
        let example = inputs.first().map(|input| quoted_glob(&input.relative)).unwrap_or_default();
        let text = include_str!("starter.toml")
            .replace("$POSES", if has_animated_model(&inputs) { include_str!("starter_poses.toml") } else { "" })
            .replace("$COUNT", &counted(inputs.len(), "model"))
            .replace("$EXAMPLE", &example);
        Ok(Self { text, model_count: inputs.len() })
    }
}

/// Returns whether any model has a clip. One that cannot be loaded is left for the first run to report.
fn has_animated_model(inputs: &[Input]) -> bool {
    let loader = Loader::new();
    inputs.par_iter().any(|input| {
        let renderer = Session::new(&loader).open(&input.path, &Shot::default(), &Arc::default());
        renderer.is_ok_and(|renderer| !renderer.model().clip_names().is_empty())
    })
}

/// Returns a one-line TOML string with a glob that matches the path.
fn quoted_glob(path: &Path) -> String {
    toml::Value::from(globset::escape(&with_forward_slashes(path)).replace('\n', "?")).to_string()
}
