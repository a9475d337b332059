//! The description of a suite, as its `suite.json` has it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::INDEX_FILE;
use crate::api::{Loader, Session};
use crate::assets::{read_file, text};
use crate::farm::paths::stays_inside;
use crate::scene::{Error, Frame, Result};
use crate::shot::option_table::Options;
use crate::shot::{ChosenShot, OptionValues, Shot, Still, Timings};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Index {
    pub version: u32,
    /// The version of polykiln that wrote it.
    pub polykiln: String,
    /// The colour behind every model, as six hex digits.
    pub background: String,
    pub rules: Vec<Scene>,
}

/// The test of one rule. Its paths are relative to the suite's folder.
#[derive(Serialize, Deserialize)]
pub struct Scene {
    pub id: String,
    pub summary: String,
    /// What a renderer does that lacks the rule.
    pub naive: String,
    pub model: String,
    /// The picture with the rule.
    pub on: String,
    /// The picture without it.
    pub off: String,
    /// The width and height of the picture with the rule.
    pub size: [usize; 2],
    pub shot: ChosenShot,
    /// The shot of the picture without the rule, if the rule is one that moves the camera.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shot_off: Option<ChosenShot>,
}

impl Index {
    pub fn read(folder: &Path) -> Result<Self> {
        let file = folder.join(INDEX_FILE);
        if !file.exists() {
            let message = format!("there is no {INDEX_FILE} here: `polykiln suite export` writes a suite");
            return Err(Error::not_found(message).in_file(folder));
        }
        Self::parse(&read_file(&file)?).map_err(|error| error.in_file(&file))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let index: Self = serde_json::from_str(&text::decode(bytes))
            .map_err(|error| Error::malformed(format!("{error}: export the suite again")))?;
        if index.version > FORMAT_VERSION {
            return Err(Error::unsupported("a newer polykiln wrote this suite: upgrade"));
        }
        for Scene { id, model, on, off, shot, .. } in &index.rules {
            let mut paths = options_from_flags(&shot.args)?.paths();
            paths.extend([model, on, off].map(PathBuf::from));
            if !paths.iter().all(|path| stays_inside(path)) {
                return Err(Error::malformed(format!("the scene of {id} names a file outside the suite")));
            }
        }
        Ok(index)
    }
}

/// Parses flags as [`OptionValues::flags`] writes them.
pub fn options_from_flags(flags: &[String]) -> Result<OptionValues> {
    let mut values = OptionValues::default();
    for flag in flags {
        let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
        let option = name.strip_prefix("--").and_then(Shot::find);
        values.push(option.ok_or_else(|| Error::malformed(format!("`{name}` is no shot option")))?, value)?;
    }
    Ok(values)
}

/// A picture of a scene, and what was chosen for it.
pub struct Drawn {
    pub frame: Frame,
    /// It is `None` if the model has nothing to draw.
    pub shot: Option<ChosenShot>,
}

/// Draws a model without some rules. The paths in `options` are relative to `suite`.
pub fn draw(
    loader: &Loader,
    suite: &Path,
    model: &Path,
    options: &OptionValues,
    disabled_rules: &[&str],
) -> Result<Drawn> {
    let mut shot: Shot = options.with_paths(|path| suite.join(path))?.build()?;
    shot.disabled_rules.extend(disabled_rules.iter().map(|&id| id.to_owned()));
    let renderer = Session::new(loader).open(model, &shot, &Arc::default())?;
    let Some(still) = Still::render(&renderer, &mut Timings::default())? else {
        return Ok(Drawn { frame: shot.blank_frame(), shot: None });
    };
    let mut chosen = ChosenShot::of_still(&renderer, &still);
    chosen.set_args(options, shot.clip.as_deref());
    Ok(Drawn { frame: still.frame, shot: Some(chosen) })
}
