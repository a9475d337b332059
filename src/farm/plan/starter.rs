//! The commented plan that `init` writes.

use std::path::Path;

use crate::farm::Search;
use crate::farm::paths::with_forward_slashes;
use crate::scene::Result;
use crate::scene::words::counted;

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
        let inputs = search.run()?;
        if let Some(error) = inputs.iter().find_map(|input| input.error.clone()) {
            return Err(error);
        }
        let example = inputs.first().map(|input| quoted_glob(&input.relative)).unwrap_or_default();
        let text = include_str!("starter.toml")
            .replace("$COUNT", &counted(inputs.len(), "model"))
            .replace("$EXAMPLE", &example);
        Ok(Self { text, model_count: inputs.len() })
    }
}

/// Returns a one-line TOML string with a glob that matches the path.
fn quoted_glob(path: &Path) -> String {
    toml::Value::from(globset::escape(&with_forward_slashes(path)).replace('\n', "?")).to_string()
}
