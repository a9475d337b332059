//! Gives every input an output name of its own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Input;

/// Each input's relative path with `ending` after its own extension. Names that differ only in
/// letter case would be one file on Windows and macOS, so the later ones get `~2`, `~3` and so on.
pub fn output_names(inputs: &[Input], ending: &str) -> Vec<PathBuf> {
    let mut taken = BTreeSet::new();
    let name = |input: &Input| {
        let candidates = (1usize..).map(|number| {
            let mut name = input.relative.clone().into_os_string();
            name.push(if number == 1 { format!(".{ending}") } else { format!("~{number}.{ending}") });
            PathBuf::from(name)
        });
        candidates.into_iter().find(|name| taken.insert(name.to_string_lossy().to_lowercase())).unwrap_or_default()
    };
    inputs.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_the_extension_and_never_collide() {
        let inputs = ["u/A.3DO", "u/a.3do", "u/a.3do~2", "u/a.x"].map(|name| Input {
            path: name.into(),
            relative: name.into(),
            fault: None,
        });
        let expected = ["u/A.3DO.png", "u/a.3do~2.png", "u/a.3do~2~2.png", "u/a.x.png"].map(PathBuf::from);
        assert_eq!(output_names(&inputs, "png"), expected);
    }
}
