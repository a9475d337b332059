//! Finds the files that hold parts of an M2: `.skin`, `.skel` and `.anim`.

use crate::formats::wow::files::{FileName, FoundFile, GameFiles, ModelLocation, Remedy};

/// A file that lies beside the model and starts with its name, or else is found by its id.
pub struct Companion<'a> {
    /// The part of its name after the model's.
    pub suffix: &'a str,
    pub extension: &'static str,
    pub file_id: Option<&'a FileName>,
    /// What a warning calls it.
    pub noun: &'static str,
}

impl Companion<'_> {
    /// Returns the file. If it is missing, this warns and returns `None`.
    pub fn find(&self, files: &GameFiles, model: &ModelLocation) -> Option<FoundFile> {
        let ModelLocation { folder, stem, .. } = model;
        let ending = format!("{}.{}", self.suffix, self.extension);
        let beside = model.find_beside(&files.context.assets, &ending);
        let by_id = || files.find(self.file_id?, &[self.extension], model);
        let found = beside.map(|file| FoundFile { file, folder: folder.clone() }).or_else(by_id);
        if found.is_none() {
            files.warn_of_missing_file(self.noun, &format!("{stem}{ending}"), Remedy::BesideModel);
        }
        found
    }
}
