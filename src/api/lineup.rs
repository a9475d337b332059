//! One picture of many models.

use super::model::warnings_of;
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
        let first = models.first().ok_or_else(|| Error::invalid_option("a line-up needs at least one model"))?;
        let deadline = first.deadline();
        let mut adapted = lineup::adapt_shot(shot)?;
        adapted.composition.is_for_batch = models.len() > 1;
        let renderers =
            models.iter().map(|model| model.renderer_for(&adapted, deadline)).collect::<Result<Vec<_>>>()?;
        let frame = lineup::render(&renderers, shot, options, &mut ProductLog::default())?;
        Ok(Self::rendered(frame.unwrap_or_else(|| shot.blank_frame()), warnings_of(&renderers)))
    }
}
