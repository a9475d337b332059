//! One picture of many models.

use super::group::{self, Member};
use super::{Model, Picture};
use crate::lineup::{self, LineupOptions};
use crate::output::product::ProductLog;
use crate::scene::{Error, Result};
use crate::shot::Shot;

impl Picture {
    /// Renders some models side by side, at one scale and on common ground, with a label under each.
    ///
    /// The shot's `size` is that of the whole picture. The timeout is that of the first model's loader.
    ///
    /// # Errors
    ///
    /// Fails if the shot or the options are invalid, if the shot has a camera that models cannot share, or if they do not
    /// fit its size.
    pub fn lineup(models: &[&Model], shot: &Shot, options: &LineupOptions) -> Result<Self> {
        Self::lineup_of(&group::with_one_shot(models, shot), options)
    }

    /// Does the same as [`Picture::lineup`] with a shot for each model. The first one's gives the size and background.
    pub(crate) fn lineup_of(members: &[Member<'_>], options: &LineupOptions) -> Result<Self> {
        let first = members.first().ok_or_else(|| Error::invalid_option("a line-up needs at least one model"))?;
        let renderers = group::renderers(members, lineup::adapt_shot)?;
        let frame = lineup::render(&renderers, first.shot, options, &mut ProductLog::default())?;
        Ok(Self::rendered(frame.unwrap_or_else(|| first.shot.blank_frame()), group::warnings(&renderers)))
    }
}
