//! Writes files atomically, and deletes them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::assets::path::parent_dir;
use crate::output::product::OutputFile;
use crate::output::{Content, collect_bytes, write_error};
use crate::scene::{Error, Result};

const TEMPORARY_PREFIX: &str = ".polykiln-";
const TEMPORARY_SUFFIX: &str = ".tmp";

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    stream_file(path, &mut |stream| stream.write_all(bytes).map_err(write_error))
}

/// The [`Sink`](crate::output::product::Sink) that writes a product's files to the disk.
pub fn write_output(file: OutputFile<'_>) -> Result<()> {
    stream_file(file.path, file.content)
}

/// Writes a temporary file and renames it, so that a killed run, or two runs at once, never leave half a file.
///
/// Missing folders are created.
fn stream_file(path: &Path, content: Content<'_>) -> Result<()> {
    // A device or a pipe must be written to, not replaced.
    let is_special = fs::metadata(path).is_ok_and(|existing| !existing.is_file());
    let written = if is_special { write_in_place(path, content) } else { write_and_rename(path, content) };
    written.map_err(|error| error.in_file(path))
}

fn write_in_place(path: &Path, content: Content<'_>) -> Result<()> {
    fs::write(path, collect_bytes(content)?).map_err(write_error)
}

fn write_and_rename(path: &Path, content: Content<'_>) -> Result<()> {
    let temporary = create_temporary(&parent_dir(path)).map_err(write_error)?;
    let mut writer = BufWriter::with_capacity(1 << 16, temporary.as_file());
    content(&mut writer)?;
    writer.into_inner().map_err(write_error)?;
    temporary.persist(path).map_err(write_error)?;
    Ok(())
}

fn create_temporary(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Creating the file ourselves gives it the usual permissions, where `tempfile` would make it private.
    let mut builder = tempfile::Builder::new();
    let temporary =
        builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).make_in(folder, |path| File::create_new(path))?;
    // The lock tells `sweep_temporaries` that the file is in use. Where locks are unsupported, nothing is swept.
    temporary.as_file().try_lock().ok();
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
        if is_temporary && is_old() && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Deletes a file if it exists, and then each folder below `top` that this leaves empty.
pub fn remove_file(path: &Path, top: &Path) -> Result<()> {
    if let Err(error) = fs::remove_file(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(Error::io("delete", path, error));
    }
    for folder in path.ancestors().skip(1) {
        if folder == top || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
