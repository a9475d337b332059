//! Writes a file whole or not at all.

use std::io::{BufWriter, Cursor, Seek, Write};
use std::path::Path;

use crate::scene::{Error, Result};

/// Where an encoder writes. Some go back to fill in a length.
pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// Writes a file's content when called, so that it need not all be in memory.
pub type Content<'a> = &'a mut dyn FnMut(&mut dyn Sink) -> Result<()>;

pub fn write_failed(error: impl std::fmt::Display) -> Error {
    let text = error.to_string();
    Error::new(format!("cannot write: {}", text.split(" (os error").next().unwrap_or(&text)))
}

pub fn in_memory(content: Content<'_>) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    content(&mut bytes).map(|()| bytes.into_inner())
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    stream_file(path, &mut |sink| sink.write_all(bytes).map_err(write_failed))
}

/// Writes under a temporary name and then renames, so that a killed run, or two runs at once,
/// leave no half file. Folders are made as needed.
pub fn stream_file(path: &Path, content: Content<'_>) -> Result<()> {
    replace(path, content).map_err(|error| error.in_file(path))
}

fn replace(path: &Path, content: Content<'_>) -> Result<()> {
    // A device or a pipe is to be written to, not replaced.
    if std::fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, in_memory(content)?).map_err(write_failed);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).map_err(write_failed)?;
    // Opening it ourselves gives the usual permissions, where a temporary file's are private.
    let create = |path: &Path| std::fs::File::create_new(path);
    let file =
        tempfile::Builder::new().prefix(".polykiln-").suffix(".tmp").make_in(folder, create).map_err(write_failed)?;
    let mut writer = BufWriter::new(file.as_file());
    content(&mut writer)?;
    writer.into_inner().map_err(write_failed)?;
    file.persist(path).map(drop).map_err(|failure| write_failed(failure.error))
}
