//! The commented plan that `init` writes.

use std::path::Path;

use crate::farm::Search;
use crate::farm::paths::slashed;
use crate::scene::Result;
use crate::scene::words::counted;

/// A plan for the models in a folder, and how many there are.
pub fn starter(folder: &Path) -> Result<(String, usize)> {
    let avoid = vec![folder.join("out")];
    let inputs = Search { patterns: vec![folder.to_owned()], avoid, ..Search::default() }.run()?;
    inputs.iter().find_map(|input| input.fault.clone()).map_or(Ok(()), Err)?;
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let text = include_str!("starter.toml").replace("$COUNT", &counted(inputs.len(), "model")).replace(
        "$EXAMPLE",
        &inputs
            .first()
            .map(|input| quoted(&globset::escape(&slashed(&input.relative)).replace('\n', "?")))
            .unwrap_or_default(),
    );
    Ok((text, inputs.len()))
}
