//! Several models as one [`Model`](crate::scene::Model): attached or placed, with parts hidden and clips cut and joined.
//!
//! It names no format. Each member draws itself by its own rules, and only the finished draw lists are combined.

mod attachment;
pub mod clip_lookup;
mod composite;
mod cut;
mod group;
mod merge;
mod part_filter;
mod points;
mod pose;

use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use crate::scene::{Error, Result, WarningKind, Warnings};
pub use attachment::Attachment;
pub use composite::{Composite, Member};
pub use cut::Cut;
pub use group::{Group, GroupMember};

/// What a shot adds to a model, and what it leaves out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Composition {
    pub attachments: Vec<Attachment>,
    /// Globs for the parts to leave out.
    pub hide: Vec<String>,
    /// Globs for the parts to frame.
    pub focus: Vec<String>,
    /// Whether the shot is for many models, not all of which need have every part and point that it names.
    pub is_for_batch: bool,
}

impl Composition {
    /// Returns whether anything is added to the model's faces or taken from them.
    pub fn changes_parts(&self) -> bool {
        !(self.attachments.is_empty() && self.hide.is_empty() && self.focus.is_empty())
    }

    /// Fails with the error about a name that matches nothing or, in a batch, makes it a warning.
    fn report_miss(&self, error: Error, warnings: &Arc<Warnings>) -> Result<()> {
        if !self.is_for_batch {
            return Err(error);
        }
        warnings.add(WarningKind::Fallback, error.to_string());
        Ok(())
    }
}

/// Compiles a glob for names, in any letter case. Returns `None` if the text is no valid glob.
fn name_glob(text: &str) -> Option<GlobMatcher> {
    GlobBuilder::new(text).case_insensitive(true).build().ok().map(|glob| glob.compile_matcher())
}
