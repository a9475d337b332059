//! Copies the files of a game that some models need to a folder.

mod folder;
mod needed;

pub use folder::CollectedFolder;
pub use needed::{NeededFile, list_files};
