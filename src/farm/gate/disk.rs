//! Replaces files atomically, so that a killed run, or two runs at once, never leave half a file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::assets::journal::{DigestWriter, digest_stream};
use crate::assets::path::parent_dir;
use crate::farm::paths::normalised;
use crate::output::{Content, write_error};
use crate::scene::{Error, Result};

const TEMPORARY_PREFIX: &str = ".polykiln-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// Returns the path that a write would land on. A `..` may lead out of a folder that the write has yet to create.
pub fn destination(path: &Path) -> Cow<'_, Path> {
    let passes_missing_folder = |folder: &Path| folder.ends_with("..") && !folder.exists();
    if path.ancestors().any(passes_missing_folder) { normalised(path).into() } else { path.into() }
}

pub fn regular_file_length(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())
}

/// Returns whether a path is a device, a pipe or the like, which must be written to and not replaced.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

pub fn write_in_place(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|error| Error::io("write", path, error))
}

/// A complete temporary file beside its destination. Dropping it deletes it.
pub struct Staged<'a> {
    temporary: NamedTempFile,
    destination: &'a Path,
    /// The file's digest, if it was written from start to end.
    digest: Option<String>,
}

pub fn stage<'a>(destination: &'a Path, content: Content<'_>) -> Result<Staged<'a>> {
    let mut fill = || {
        let temporary = create_temporary(&parent_dir(destination)).map_err(write_error)?;
        let mut writer = BufWriter::with_capacity(1 << 16, DigestWriter::new(temporary.as_file()));
        content(&mut writer)?;
        let digest = writer.into_inner().map_err(write_error)?.digest();
        Ok(Staged { temporary, destination, digest })
    };
    fill().map_err(|error: Error| error.in_file(destination))
}

impl Staged<'_> {
    pub fn digest(&self) -> Result<String> {
        if let Some(digest) = &self.digest {
            return Ok(digest.clone());
        }
        let mut file = self.temporary.as_file();
        file.rewind().and_then(|()| digest_stream(file)).map_err(|error| Error::io("read", self.destination, error))
    }

    pub fn commit(self) -> Result<()> {
        let renamed = self.temporary.persist(self.destination);
        renamed.map(drop).map_err(|error| Error::io("write", self.destination, error.into()))
    }
}

/// Creates a temporary file, and locks it so that [`sweep_temporaries`] leaves it alone.
fn create_temporary(folder: &Path) -> io::Result<NamedTempFile> {
    const ATTEMPTS: usize = 8;
    // Another run may delete the folder while it is empty, or sweep the file before it is locked.
    let mut created = try_create_temporary(folder);
    for _ in 1..ATTEMPTS {
        if !created.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            break;
        }
        created = try_create_temporary(folder);
    }
    created
}

fn try_create_temporary(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Creating the file ourselves gives it the usual permissions, where `tempfile` would make it private.
    let mut builder = tempfile::Builder::new();
    let temporary =
        builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).make_in(folder, |path| File::create_new(path))?;
    // Where locks are unsupported, nothing is swept either.
    let is_being_swept = matches!(temporary.as_file().try_lock(), Err(TryLockError::WouldBlock));
    if is_being_swept || !temporary.path().exists() {
        return Err(ErrorKind::NotFound.into());
    }
    Ok(temporary)
}

/// Deletes the temporary files that killed runs left in the folders of `files`.
///
/// A file counts as abandoned if it is older than this run and no process has it locked. Failures are ignored.
pub fn sweep_temporaries(files: impl Iterator<Item = PathBuf>, run_start: SystemTime) {
    let folders: BTreeSet<_> = files.map(|file| parent_dir(&file)).collect();
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        let name = entry.file_name();
        let is_temporary =
            name.to_str().is_some_and(|name| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX));
        let is_old =
            || entry.metadata().is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|time| time < run_start));
        // The lock is held until the file is gone, so that a run which has only just created it finds out.
        if is_temporary
            && is_old()
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Deletes a file, and then each folder below `top` that this leaves empty.
pub fn delete(path: &Path, top: &Path) -> Result<()> {
    if let Err(error) = fs::remove_file(path)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(Error::io("delete", path, error));
    }
    for folder in path.ancestors().skip(1) {
        if folder == top || !folder.starts_with(top) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
