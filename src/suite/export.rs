//! Writes the suite. Its models and cameras are those of the project's own goldens.

use std::path::Path;

use include_dir::{Dir, include_dir};

use super::INDEX_FILE;
use super::scene::{self, Drawn, FORMAT_VERSION, Index, Scene, options_from_flags};
use crate::api::Loader;
use crate::assets::read_file;
use crate::check::VERSION;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::farm::paths::{Glob, relative, with_forward_slashes};
use crate::farm::plan::{self, Plan, Task};
use crate::farm::{JobModel, in_parallel};
use crate::formats;
use crate::output::{ImageFormat, encode};
use crate::scene::{Error, Result, Rule};
use crate::shot::OptionValues;
use crate::shot::options::table::{BACKGROUND, SIZE};

const PLAN: &str = include_str!("../../golden/polykiln.toml");
/// The models for the rules whose ids start with each name. The plan's jobs for them are in folders of those names.
static MODELS: [(&str, Dir<'_>); 5] = [
    ("ta", include_dir!("$CARGO_MANIFEST_DIR/golden/ta")),
    ("x", include_dir!("$CARGO_MANIFEST_DIR/golden/x")),
    ("wc3", include_dir!("$CARGO_MANIFEST_DIR/golden/wc3")),
    ("wow", include_dir!("$CARGO_MANIFEST_DIR/golden/wow")),
    ("bve", include_dir!("$CARGO_MANIFEST_DIR/golden/bve")),
];
/// The name of the folders that hold goldens, which the suite does not need.
const GOLDENS_FOLDER: &str = "pictures";
/// Screenshots seldom have alpha. Both glows and shadows show on this grey.
const BACKGROUND_COLOUR: &str = "505860";
const PICTURE_SIDE: &str = "256";

/// Writes the suite to a folder, and returns the number of its scenes.
pub fn export(folder: &Path, gate: &Gate) -> Result<usize> {
    let index_file = folder.join(INDEX_FILE);
    gate.check(&index_file, Claim::Kind(FileKind::Suite))?;
    for (name, models) in &MODELS {
        unpack(models, &folder.join(name), gate)?;
    }
    let mut plan = Plan::parse(&folder.join(plan::FILE_NAME), PLAN)?;
    plan.retain_jobs(|job| MODELS.iter().any(|(name, _)| Path::new(job).starts_with(name)));
    let loader = Loader::new();
    let tasks = plan.tasks(plan.search(&OptionValues::default(), &loader)?, &OptionValues::default(), &loader)?.tasks;

    let exporter = Exporter { folder, gate, loader, tasks };
    let rules = in_parallel(&Vec::from_iter(formats::rules()), |rule| exporter.write_scene(rule));
    let index = Index {
        version: FORMAT_VERSION,
        polykiln: VERSION.to_owned(),
        background: BACKGROUND_COLOUR.to_owned(),
        rules: rules.into_iter().collect::<Result<_>>()?,
    };
    let text = serde_json::to_string_pretty(&index).map_err(Error::internal)? + "\n";
    gate.write(&index_file, Claim::Kind(FileKind::Suite), text.as_bytes())?;
    Ok(index.rules.len())
}

/// Writes the models of a built-in folder. A file that is already there is left alone if it is the same.
fn unpack(models: &Dir<'_>, folder: &Path, gate: &Gate) -> Result<()> {
    for file in models.files() {
        let path = folder.join(file.path());
        if !read_file(&path).is_ok_and(|bytes| bytes == file.contents()) {
            gate.write(&path, Claim::None, file.contents())?;
        }
    }
    let mut subfolders = models.dirs().filter(|inner| !inner.path().ends_with(GOLDENS_FOLDER));
    subfolders.try_for_each(|inner| unpack(inner, folder, gate))
}

struct Exporter<'a> {
    folder: &'a Path,
    gate: &'a Gate,
    loader: Loader,
    tasks: Vec<Task>,
}

/// Two pictures that differ, of a model with a rule and without.
struct Pair {
    on: Drawn,
    off: Drawn,
}

impl Exporter<'_> {
    fn write_scene(&self, rule: &Rule) -> Result<Scene> {
        // A rule's model is named after it.
        let glob = Glob::new(&rule.id.replacen('.', "/**/", 1))?;
        for task in self.tasks.iter().filter(|task| glob.matches_name(Path::new(&task.name))) {
            let model = &task.job.first_model;
            let Some(Pair { on: Drawn { frame, shot: Some(shot) }, off }) = self.draw_pair(model, rule)? else {
                continue;
            };
            let scene = Scene {
                id: rule.id.to_owned(),
                summary: rule.summary.to_owned(),
                naive: rule.naive.to_owned(),
                model: with_forward_slashes(&relative(&model.input.path, self.folder)),
                on: format!("on/{}.png", rule.id),
                off: format!("off/{}.png", rule.id),
                size: [frame.size.width(), frame.size.height()],
                shot_off: off.shot.filter(|other| !other.has_camera_of(&shot)),
                shot,
            };
            for (name, frame) in [(&scene.on, &frame), (&scene.off, &off.frame)] {
                let png = encode(frame, ImageFormat::Png)?;
                self.gate.write(&self.folder.join(name), Claim::Kind(FileKind::Picture), &png)?;
            }
            return Ok(scene);
        }
        Err(Error::internal(format!("no model shows the rule {}", rule.id)))
    }

    /// Draws a model from one fixed camera or, if the rule shows only in where the camera goes, as the plan has it.
    fn draw_pair(&self, model: &JobModel, rule: &Rule) -> Result<Option<Pair>> {
        let draw = |options: &OptionValues, disabled: &[&str]| {
            scene::draw(&self.loader, self.folder, &model.input.path, options, disabled)
        };
        let in_suite = |path: &Path| with_forward_slashes(&relative(path, self.folder));
        let mut planned = model.options.without(&[&SIZE.info]).with_paths(|path| in_suite(path).into())?;
        planned.push(&BACKGROUND, BACKGROUND_COLOUR)?;
        // A game's view without a size has exactly the game's pixels.
        if model.shot.size.is_some() {
            planned.push(&SIZE, PICTURE_SIDE)?;
        }
        let Some(chosen) = draw(&planned, &[])?.shot else { return Ok(None) };
        for options in [options_from_flags(&chosen.args)?, planned] {
            let mut pair = Pair { on: draw(&options, &[])?, off: draw(&options, &[rule.id])? };
            if pair.on.frame.colour != pair.off.frame.colour {
                pair.on.shot.iter_mut().for_each(|shot| shot.args = options.flags());
                return Ok(Some(pair));
            }
        }
        Ok(None)
    }
}
