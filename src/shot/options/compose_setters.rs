//! The library's setters for the options that compose a model.

use super::{Shot, table};
use crate::compose::Attachment;
use crate::shot::option_table::Options;

impl Shot {
    /// Adds another model, of any format, on one of the [points](crate::Info::points) of the model.
    ///
    /// ```
    /// use polykiln::{Attachment, Model, Shot};
    ///
    /// let fish = Attachment::new("origin", "golden/samples/x/koi.x").scale(4.0).offset([0.0, 0.0, 90.0]);
    /// let model = Model::open("golden/samples/wc3/brazier.mdl", &Shot::default().attach(fish))?;
    /// assert!(model.info()?.parts.iter().any(|part| part.name == "koi"));
    /// # Ok::<(), polykiln::Error>(())
    /// ```
    #[must_use]
    pub fn attach(self, attachment: Attachment) -> Self {
        self.with(&table::ATTACH, attachment)
    }

    /// Leaves out the [parts](crate::Info::parts) that a glob matches, with their children. Each call adds a glob.
    #[must_use]
    pub fn hide(self, part: &str) -> Self {
        self.with(&table::HIDE, part)
    }

    /// Fits the camera to the parts that a glob matches, with their children. Each call adds a glob.
    #[must_use]
    pub fn focus(self, part: &str) -> Self {
        self.with(&table::FOCUS, part)
    }
}
