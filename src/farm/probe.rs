//! Looks into files and archives for models.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::in_parallel;
use super::paths::Glob;
use crate::assets::archive::{self, Archive};
use crate::assets::{DiskFs, FilePrefix, FileSystem, Store, has_extension};
use crate::formats::{self, Candidate, Confidence, Format};
use crate::scene::{Error, Result};

/// A model that a search found, or a path that it could not search.
pub struct Found {
    pub path: PathBuf,
    pub error: Option<Error>,
}

impl Found {
    pub fn model(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), error: None }
    }

    pub fn failure(path: impl Into<PathBuf>, error: Error) -> Self {
        Self { path: path.into(), error: Some(error) }
    }
}

/// Recognises models by their content.
pub struct Probe {
    pub store: Arc<Store>,
    /// The extension that the search's glob ends in, if it has a glob.
    glob_extension: Option<String>,
}

impl Probe {
    pub fn new(store: Store) -> Self {
        Self { store: Arc::new(store), glob_extension: None }
    }

    /// Returns a probe that shares this one's open archives, for a search with the given glob.
    pub fn for_glob(&self, glob: Option<&Glob>) -> Self {
        let extension = |glob: &Glob| glob.text().rsplit('.').next().unwrap_or_default().to_owned();
        Self { store: Arc::clone(&self.store), glob_extension: glob.map(extension) }
    }

    pub fn is_archive(file: &Path) -> bool {
        archive::has_archive_extension(file)
            || read_prefix(file, formats::HEAD_BYTES).is_ok_and(|head| archive::has_signature(&head.bytes))
    }

    /// Returns the models in a file that a search came across: the file itself, or an archive's members.
    pub fn models_in(&self, file: &Path) -> Vec<Found> {
        let head = match read_prefix(file, formats::HEAD_BYTES) {
            Err(error) if formats::has_model_extension(file) || archive::has_archive_extension(file) => {
                return vec![Found::failure(file, error)];
            }
            head => head.unwrap_or_default(),
        };
        if archive::has_signature(&head.bytes) || archive::has_archive_extension(file) {
            self.members_in_use(file)
        } else if is_emptied_model(file, &head) {
            vec![Found::failure(file, formats::unrecognised(&head.bytes).in_file(file))]
        } else if self.detect_format(file, head, |len| read_prefix(file, len)).is_some() {
            vec![Found::model(file)]
        } else {
            Vec::new()
        }
    }

    /// Returns the models of an archive and of the maps in it, as paths that lead into it.
    ///
    /// Only members whose paths may pass `is_wanted` are unpacked. Unnamed members get their format's extension.
    pub fn archive_members(&self, file: &Path, is_wanted: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<Found> {
        let archive = match self.store.archive(file) {
            Ok(archive) => archive,
            Err(error) => return vec![Found::failure(file, error)],
        };
        let has_maps = !archive::is_map(file);
        // Games find their members by name, so one that is not named like a model need not be unpacked.
        let names = archive.names_where(|name| {
            if archive.is_unnamed(name) {
                let path = file.join(name);
                return formats::ALL.iter().any(|format| is_wanted(&path.with_extension(format.extensions[0])));
            }
            has_maps && archive::is_map(name.as_ref())
                || (formats::has_model_extension(name.as_ref()) || self.glob_names(name.as_ref()))
                    && is_wanted(&file.join(name))
        });
        let models_at = |name: &String| {
            let path = file.join(name);
            if archive::is_map(&path) {
                self.archive_members(&path, is_wanted)
            } else {
                Vec::from_iter(self.member(&archive, name, path))
            }
        };
        in_parallel(&names, models_at).into_iter().flatten().collect()
    }

    /// Returns the models of an archive that no other archive of the same game overrides. A glob takes those too.
    fn members_in_use(&self, file: &Path) -> Vec<Found> {
        let is_overridden = |path: &Path| {
            let name = path.strip_prefix(file).unwrap_or(path).to_string_lossy();
            !name.starts_with(archive::mpq::UNNAMED_FOLDER) && self.store.is_overridden(file, &name)
        };
        self.archive_members(file, &|path| self.glob_extension.is_some() || !is_overridden(path))
    }

    fn member(&self, archive: &Archive, name: &str, path: PathBuf) -> Option<Found> {
        let read = |len| self.store.read_member(archive, name, len);
        let is_unnamed = archive.is_unnamed(name);
        match read(formats::HEAD_BYTES) {
            Ok(head) if is_emptied_model(&path, &head) => {
                Some(Found::failure(&path, formats::unrecognised(&head.bytes).in_file(&path)))
            }
            Ok(head) => {
                let format = self.detect_format(&path, head, read)?;
                Some(Found::model(if is_unnamed { path.with_extension(format.extensions[0]) } else { path }))
            }
            Err(_) if is_unnamed => None,
            Err(error) => Some(Found::failure(&path, error.in_file(&path))),
        }
    }

    /// Returns a file's format. `read_more` is called if it is named like a model but does not start like one.
    ///
    /// A file that only leads to a model ([`Confidence::Alias`]) counts only if the glob asks for its extension.
    fn detect_format(
        &self,
        path: &Path,
        head: FilePrefix,
        read_more: impl FnOnce(usize) -> Result<FilePrefix>,
    ) -> Option<&'static Format> {
        let length = head.file_len;
        let mut detected = formats::detect(Candidate { path, head: &head.bytes, length });
        if detected.is_none() && head.bytes.len() < length && formats::has_model_extension(path) {
            let long_head = read_more(formats::LONG_HEAD_BYTES).ok()?;
            detected = formats::detect(Candidate { path, head: &long_head.bytes, length });
        }
        let (format, confidence) = detected?;
        (confidence > Confidence::Alias || confidence == Confidence::Alias && self.glob_names(path)).then_some(format)
    }

    /// Returns whether the glob asks for a file's extension.
    fn glob_names(&self, path: &Path) -> bool {
        self.glob_extension.as_ref().is_some_and(|extension| has_extension(path, &[extension]))
    }
}

/// Returns whether a file exists and is named like a model, but holds none that any format recognises.
pub fn is_unrecognised_model(path: &Path) -> bool {
    let is_unrecognised = |head: FilePrefix| {
        let detected = formats::detect(Candidate { path, head: &head.bytes, length: head.file_len });
        detected.is_none_or(|(_, confidence)| confidence == Confidence::NotAModel)
    };
    formats::has_model_extension(path)
        && path.is_file()
        && read_prefix(path, formats::LONG_HEAD_BYTES).ok().is_none_or(is_unrecognised)
}

/// Returns whether a file is named like a model, and is blank or starts with a long run of zeros.
fn is_emptied_model(path: &Path, head: &FilePrefix) -> bool {
    let may_have_more_text = head.bytes.len() < head.file_len && head.bytes.iter().any(|&byte| byte != 0);
    formats::has_model_extension(path) && formats::is_blank(&head.bytes) && !may_have_more_text
}

fn read_prefix(path: &Path, len: usize) -> Result<FilePrefix> {
    <dyn FileSystem>::read_prefix(&DiskFs, path, len)
}
