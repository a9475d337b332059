//! Writes a file whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Cursor, Seek, Write};
use std::path::Path;

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::assets::journal::digest;
use crate::scene::{Error, Result};

/// Where an encoder writes. Some go back to fill in a length.
pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// Writes a file's content when called, so that it need not all be in memory.
pub type Content<'a> = &'a mut dyn FnMut(&mut dyn Sink) -> Result<()>;

pub fn write_failed(error: impl std::fmt::Display) -> Error {
    let text = error.to_string();
    Error::invalid_option(format!("cannot write: {}", text.split(" (os error").next().unwrap_or(&text)))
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

/// Also the folders below `top` that this leaves empty.
pub fn remove_file(path: &Path, top: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(Error::io("delete", path, error)),
        _ => {}
    }
    let folders = path.ancestors().skip(1).take_while(|folder| *folder != top);
    folders.take_while(|folder| std::fs::remove_dir(folder).is_ok()).for_each(drop);
    Ok(())
}

fn replace(path: &Path, content: Content<'_>) -> Result<()> {
    // A device or a pipe is to be written to, not replaced.
    if std::fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, in_memory(content)?).map_err(write_failed);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = temporary(folder, path).map_err(write_failed)?;
    let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
    content(&mut writer)?;
    writer.into_inner().map_err(write_failed)?;
    file.persist(path).map(drop).map_err(|failure| write_failed(failure.error))
}

/// Each output has a temporary name of its own, so that the next run clears away what a killed one left. A lock tells that
/// from the file of a run that is still writing, which makes us take a random name.
fn temporary(folder: &Path, output: &Path) -> std::io::Result<NamedTempFile> {
    let name = format!(".polykiln-{}", &digest(output.file_name().unwrap_or_default().as_encoded_bytes())[..12]);
    // Opening it ourselves gives the usual permissions, where a temporary file's are private.
    let create = |random| {
        tempfile::Builder::new()
            .prefix(&name)
            .rand_bytes(random)
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))
    };
    let holds = |file: &File, path: &Path| {
        let handle = || file.try_clone().and_then(Handle::from_file).ok();
        file.try_lock().is_ok() && Handle::from_path(path).is_ok_and(|there| Some(there) == handle())
    };
    let own = create(0).or_else(|_| {
        std::fs::create_dir_all(folder)?;
        let left = folder.join(format!("{name}.tmp"));
        if let Some(_locked) =
            left.is_file().then(|| File::open(&left).ok()).flatten().filter(|file| holds(file, &left))
        {
            std::fs::remove_file(&left)?;
        }
        create(0)
    });
    match own {
        Ok(own) if holds(own.as_file(), own.path()) => Ok(own),
        _ => create(6),
    }
}
