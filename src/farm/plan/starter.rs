//! The commented plan that `init` writes.

use std::collections::BTreeSet;
use std::path::Path;

use crate::assets::archive;
use crate::common::spelling::counted;
use crate::farm::paths::slashed;
use crate::farm::{Input, Search};
use crate::scene::Result;

/// A plan for the models in a folder, and how many there are.
pub fn starter(folder: &Path) -> Result<(String, usize)> {
    let avoid = vec![folder.join("out")];
    let inputs = Search { patterns: vec![folder.to_owned()], avoid, ..Search::default() }.run()?;
    inputs.iter().find_map(|input| input.fault.clone()).map_or(Ok(()), Err)?;
    // Only a search of the whole folder follows an installed game's order of archives.
    let is_game = inputs
        .iter()
        .filter_map(|input| input.relative.iter().next())
        .any(|top| archive::makes_a_game(&top.to_string_lossy().to_uppercase()));
    let globs: BTreeSet<String> = if is_game { [".".to_owned()].into() } else { inputs.iter().map(glob_for).collect() };
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let text = include_str!("starter.toml")
        .replace("$COUNT", &counted(inputs.len(), "model"))
        .replace(
            "$EXAMPLE",
            &inputs
                .first()
                .map(|input| quoted(&globset::escape(&slashed(&input.relative)).replace('\n', "?")))
                .unwrap_or_default(),
        )
        .replace("$INPUTS", &globs.iter().map(|glob| quoted(glob)).collect::<Vec<_>>().join(", "));
    Ok((text, inputs.len()))
}

/// All models of its kind under its top folder, so that the plan also finds later ones.
fn glob_for(input: &Input) -> String {
    let extension =
        input.relative.extension().map(|extension| format!(".{}", extension.to_string_lossy().to_lowercase()));
    let names = format!("*{}", globset::escape(&extension.unwrap_or_default()));
    match input.relative.parent().and_then(|parent| parent.iter().next()) {
        Some(top) => format!("{}/**/{names}", top.to_string_lossy()),
        None => names,
    }
}
