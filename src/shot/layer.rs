//! Options as they were given in one place, ready to be laid over those from another.

use std::path::PathBuf;

use super::Shot;
use super::table::{ShotOption, Takes};
use crate::scene::Result;

/// Some options, each checked when it was added.
#[derive(Clone, Default)]
pub struct OptionLayer(Vec<(&'static ShotOption, Given)>);

#[derive(Clone)]
enum Given {
    Text(String),
    Path(PathBuf),
}

impl OptionLayer {
    pub fn add_text(&mut self, option: &'static ShotOption, text: &str) -> Result<()> {
        Shot::default().set(option.name, text)?;
        self.0.push((option, Given::Text(text.to_owned())));
        Ok(())
    }

    /// Every path that an option takes is a place to search.
    pub fn add_path(&mut self, option: &'static ShotOption, path: PathBuf) -> Result<()> {
        crate::assets::check_searchable(&path)?;
        self.0.push((option, Given::Path(path)));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A layer that places the camera in one way undoes what earlier ones said in another.
    pub fn lay_over(&self, shot: &mut Shot) -> Result<()> {
        let has = |names: &[&str]| self.0.iter().any(|(option, _)| names.contains(&option.name));
        if has(&["eye", "view"]) {
            shot.view = None;
            shot.yaw = None;
            shot.pitch = None;
        }
        if has(&["view", "yaw", "pitch"]) {
            shot.eye = None;
            shot.target = None;
            shot.up = None;
        }
        for (option, given) in &self.0 {
            match (given, option.takes) {
                (Given::Path(path), Takes::Path(apply) | Takes::Paths(apply)) => apply(shot, path.clone()),
                (Given::Path(path), _) => _ = shot.set(option.name, &path.to_string_lossy())?,
                (Given::Text(text), _) => _ = shot.set(option.name, text)?,
            }
        }
        Ok(())
    }
}
