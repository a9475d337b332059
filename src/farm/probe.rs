//! Looks into files and archives for models.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::Glob;
use crate::assets::archive::{self, Archive};
use crate::assets::{Store, has_extension, is_overridden};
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

/// The start of a file, and its length.
fn head_of(path: &Path, most: usize) -> Result<(Vec<u8>, usize)> {
    let mut head = Vec::with_capacity(formats::HEAD_BYTES);
    let length = std::fs::File::open(path).and_then(|file| {
        let length = file.metadata()?.len();
        file.take(most as u64).read_to_end(&mut head)?;
        Ok(length.try_into().unwrap_or(usize::MAX))
    });
    Ok((head, length.map_err(|error| Error::io("read", path, error))?))
}

impl Probe {
    pub fn for_glob(&self, glob: Option<&Glob>) -> Self {
        let ending = |glob: &Glob| glob.text().rsplit('.').next().unwrap_or_default().to_owned();
        Self { store: Arc::clone(&self.store), glob_extension: glob.map(ending) }
    }

    pub fn is_archive(file: &Path) -> bool {
        archive::is_named_like_one(file)
            || head_of(file, formats::HEAD_BYTES).is_ok_and(|(head, _)| archive::recognises(&head))
    }

    /// For a file that a search came upon. Of an installed game's archives, a folder gives only
    /// what the game would use.
    pub fn models_in(&self, file: &Path) -> Vec<Entry> {
        let head = match head_of(file, formats::HEAD_BYTES) {
            Err(error) if formats::has_model_extension(file) => return vec![(file.to_owned(), Some(error))],
            head => head.unwrap_or_default(),
        };
        if !archive::recognises(&head.0) && !archive::is_named_like_one(file) {
            let format = self.format_of(file, head, |most| head_of(file, most));
            return format.map(|_| (file.to_owned(), None)).into_iter().collect();
        }
        self.members_that(file, |name| self.glob_extension.is_some() || !is_overridden(&self.store, file, name))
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
            match archive.read_start(&name, formats::HEAD_BYTES) {
                Ok(head) => {
                    let format = self.format_of(&path, head, |most| archive.read_start(&name, most))?;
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
        (head, length): (Vec<u8>, usize),
        more: impl FnOnce(usize) -> Result<(Vec<u8>, usize)>,
    ) -> Option<&'static Format> {
        let may_tell_more = head.len() < length && formats::has_model_extension(path);
        let (format, claim) = formats::detect(Candidate { path, head: &head, length }).or_else(|| {
            let (head, _) = may_tell_more.then(|| more(formats::LONG_HEAD_BYTES))?.ok()?;
            formats::detect(Candidate { path, head: &head, length })
        })?;
        let is_asked_for = self.glob_extension.as_ref().is_some_and(|ending| has_extension(path, &[ending]));
        (claim > Confidence::Alias || claim == Confidence::Alias && is_asked_for).then_some(format)
    }
}
