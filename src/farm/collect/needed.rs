//! Finds the files of a game that a model needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::api::Session;
use crate::farm::paths::{normalised, stays_inside};
use crate::farm::{Input, JobModel, JobReport, Models};
use crate::scene::{PoseRequest, Result};
use crate::shot::{LoadedModel, Renderer, Still, Timings};

/// A file that a model needs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NeededFile {
    pub source: PathBuf,
    /// Its path in its game, and so in the folder that it is copied to.
    pub destination: PathBuf,
}

/// Opens a model and lists the files that it needs. The report's outputs are their paths below `output_dir`.
pub fn list_files(model: &JobModel, session: &Session, output_dir: &Path) -> (JobReport, Vec<NeededFile>) {
    let mut files = Vec::new();
    let models = Models { first_model: model, other_models: &[], product: None };
    let report = models.with_renderers(session, |renderers, log| {
        files = needed_files(&renderers[0], &model.input)?;
        let outputs: BTreeSet<_> = files.iter().map(|file| output_dir.join(&file.destination)).collect();
        log.files = outputs.into_iter().collect();
        Ok(())
    });
    (report, files)
}

/// Returns the files that a model needs. With `--assets`, it returns only those found there.
fn needed_files(renderer: &Renderer, input: &Input) -> Result<Vec<NeededFile>> {
    // WMO groups, textures and animation files are loaded lazily, so pose, draw and describe the model to load them.
    let model = renderer.model();
    for clip in 0..model.clip_names().len() {
        if let Some(pose) = model.poses(PoseRequest { clip: Some(clip), times: vec![0.0] }).next() {
            pose?.bounds();
        }
    }
    Still::render(renderer, &mut Timings::default())?;
    let mut files = Vec::new();
    for loaded in renderer.loaded.with_attached() {
        files.extend(files_of(loaded, renderer, input));
    }
    Ok(files)
}

/// Returns the files of the renderer's model, or of one that is attached to it.
fn files_of(loaded: &LoadedModel, renderer: &Renderer, input: &Input) -> Vec<NeededFile> {
    let textures = loaded.model.describe().textures.into_iter().filter_map(|texture| texture.file).map(PathBuf::from);
    let usage = loaded.assets.usage().clone();
    let sources = usage.found.into_iter().chain(usage.read).chain(textures).chain([loaded.path.clone()]);

    let asset_roots: Vec<_> = renderer.shot.assets.iter().map(|root| normalised(root)).collect();
    let model_path = normalised(&input.path);
    let search_base = model_path.ancestors().nth(input.relative.components().count()).unwrap_or(&model_path);

    let mut files = Vec::new();
    for source in sources {
        // A relative path has no `./` when the user gave it, and may have one when it was found.
        let dotted = Path::new(".").join(&source);
        let locate = |path| loaded.assets.locate(path).filter(|found| stays_inside(found.relative));
        let Some(found) = locate(&source).or_else(|| locate(&dotted)) else { continue };
        let root = normalised(found.root);
        if !asset_roots.is_empty() && !asset_roots.contains(&root) {
            continue;
        }
        let destination = match root.strip_prefix(search_base) {
            // The searched folder may hold several games. Each keeps its subfolder, so that their files do not collide.
            Ok(subfolder) if asset_roots.is_empty() && root.is_dir() => subfolder.join(found.relative),
            _ => found.relative.to_owned(),
        };
        files.push(NeededFile { source, destination });
    }
    files
}
