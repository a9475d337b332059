//! Looks into files and archives for models.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::Glob;
use crate::assets::archive::{self, Archive};
use crate::assets::{DiskFs, FilePrefix, FileSystem, Store, has_extension};
use crate::formats::{self, Candidate, Confidence, Format};
use crate::scene::{Error, Result};

/// A model, or a place that should have held some and why it does not.
pub type Entry = (PathBuf, Option<Error>);

#[derive(Default)]
pub struct Probe {
    store: Arc<Store>,
    /// What the glob ends in, if the search has one.
    glob_extension: Option<String>,
}

fn head_of(path: &Path, len: usize) -> Result<FilePrefix> {
    <dyn FileSystem>::read_prefix(&DiskFs, path, len)
}

impl Probe {
    pub fn for_glob(&self, glob: Option<&Glob>) -> Self {
        let ending = |glob: &Glob| glob.text().rsplit('.').next().unwrap_or_default().to_owned();
        Self { store: Arc::clone(&self.store), glob_extension: glob.map(ending) }
    }

    pub fn is_archive(file: &Path) -> bool {
        archive::has_archive_extension(file)
            || head_of(file, formats::HEAD_BYTES).is_ok_and(|head| archive::has_signature(&head.bytes))
    }

    /// For a file that a search came upon. Of an installed game's archives, a folder gives only
    /// what the game would use.
    pub fn models_in(&self, file: &Path) -> Vec<Entry> {
        let head = match head_of(file, formats::HEAD_BYTES) {
            Err(error) if formats::has_model_extension(file) => return vec![(file.to_owned(), Some(error))],
            head => head.unwrap_or_default(),
        };
        if !archive::has_signature(&head.bytes) && !archive::has_archive_extension(file) {
            let format = self.format_of(file, head, |most| head_of(file, most));
            return format.map(|_| (file.to_owned(), None)).into_iter().collect();
        }
        self.members_that(file, |name| self.glob_extension.is_some() || !self.store.is_overridden(file, name))
    }

    /// The models of an archive, as paths that lead into it. Those without a name get their format's extension.
    pub fn members(&self, file: &Path) -> Vec<Entry> {
        self.members_that(file, |_| true)
    }

    fn members_that(&self, file: &Path, wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
        let archive = match self.store.archive(file) {
            Ok(archive) => archive,
            Err(error) => return vec![(file.to_owned(), Some(error))],
        };
        let model = |name: String| {
            let path = file.join(&name);
            let is_unnamed = Archive::is_unnamed(&name);
            // Games find their members by name, so the others need not be unpacked.
            if !(is_unnamed || formats::has_model_extension(&path) && wanted(&name)) {
                return None;
            }
            match archive.read_prefix(&name, formats::HEAD_BYTES) {
                Ok(head) => {
                    let format = self.format_of(&path, head, |most| archive.read_prefix(&name, most))?;
                    Some((if is_unnamed { path.with_extension(format.extensions[0]) } else { path }, None))
                }
                Err(error) => (!is_unnamed).then(|| (path.clone(), Some(error.in_file(&path)))),
            }
        };
        archive.names().into_iter().filter_map(model).collect()
    }

    /// `more` reads further, for a file that is named like a model and does not start like one.
    fn format_of(
        &self,
        path: &Path,
        FilePrefix { bytes: head, file_len: length }: FilePrefix,
        more: impl FnOnce(usize) -> Result<FilePrefix>,
    ) -> Option<&'static Format> {
        let may_tell_more = head.len() < length && formats::has_model_extension(path);
        let (format, claim) = formats::detect(Candidate { path, head: &head, length }).or_else(|| {
            let head = may_tell_more.then(|| more(formats::LONG_HEAD_BYTES))?.ok()?.bytes;
            formats::detect(Candidate { path, head: &head, length })
        })?;
        let is_asked_for = self.glob_extension.as_ref().is_some_and(|ending| has_extension(path, &[ending]));
        (claim > Confidence::Alias || claim == Confidence::Alias && is_asked_for).then_some(format)
    }
}
