//! Finds the files of a game that a model needs.

use std::path::{Path, PathBuf};

use super::Input;
use super::paths::{normalised, stays_inside};
use crate::scene::{PoseRequest, Result};
use crate::shot::{Renderer, Still, Timings};

/// Each file, and its path in its game. With `--assets`, only what was found in those.
pub fn needed(subject: &Renderer, input: &Input) -> Result<Vec<(PathBuf, PathBuf)>> {
    // Rooms, textures and animation files are read only when something asks for them.
    let described = subject.model().describe();
    for clip in 0..subject.model().clip_names().len() {
        subject
            .model()
            .poses(PoseRequest { clip: Some(clip), times: vec![0.0] })
            .next()
            .transpose()?
            .map(|pose| pose.bounds());
    }
    Still::render(subject, &mut Timings::default())?;

    let used = subject.assets().usage().clone();
    let textures = described.textures.into_iter().filter_map(|texture| texture.file).map(PathBuf::from);
    let games = Vec::from_iter(subject.shot.assets.iter().map(|game| normalised(game)));
    let model = normalised(&input.path);
    let searched = model.ancestors().nth(input.relative.components().count()).unwrap_or(&model);
    let placed = |file: PathBuf| {
        // A relative path has no `./` when the user typed it, and may have one when it was found.
        let spellings = [file.clone(), Path::new(".").join(&file)];
        let (root, path) = spellings.iter().find_map(|own| {
            subject
                .assets()
                .locate(own)
                .map(|found| (found.root, found.relative))
                .filter(|(_, path)| stays_inside(path))
        })?;
        // Roots that lie side by side in what was searched stay so.
        let root = normalised(root);
        let mut name = PathBuf::new();
        name.extend(root.strip_prefix(searched).ok().filter(|_| games.is_empty() && root.is_dir()));
        (games.is_empty() || games.contains(&root)).then(|| (file, name.join(path)))
    };
    Ok(used
        .found
        .into_iter()
        .chain(used.read)
        .chain(textures)
        .chain([subject.path().to_owned()])
        .filter_map(placed)
        .collect())
}
