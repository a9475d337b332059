//! The gate through which every file is written or deleted.
//!
//! It keeps two promises. A file that the run uses as an input is never replaced or deleted. Any other file is replaced
//! or deleted only if the caller's [`Claim`] shows that polykiln made it.

mod disk;
mod inputs;
mod kind;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use crate::assets::journal::digest;
use crate::assets::read_file;
use crate::output::{Content, collect_bytes, write_error};
use crate::scene::{Error, Result};
pub use disk::sweep_temporaries;
pub use inputs::{InputLog, WatchedDisk};
pub use kind::FileKind;

/// The reason to believe that a file, if there is one at a path, is polykiln's.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// There is none, so the path must be free.
    None,
    /// Its content shows that polykiln wrote it as this kind of file.
    Kind(FileKind),
    /// It still has the digest that polykiln recorded when it wrote it.
    Digest(&'a str),
    /// The cache or a manifest lists it, or it lies in a folder of the cache or of the shards.
    Listed,
}

/// What the gate does when asked to replace a file that polykiln did not make.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overwrite {
    /// It refuses, and the command has no `--overwrite`.
    #[default]
    Unavailable,
    /// It refuses, and suggests `--overwrite`.
    Off,
    On,
}

/// The writer and deleter of one run's files.
#[derive(Default)]
pub struct Gate {
    inputs: Arc<InputLog>,
    overwrite: Overwrite,
}

impl Gate {
    pub fn new(overwrite: Overwrite) -> Self {
        Self { inputs: Arc::default(), overwrite }
    }

    pub fn inputs(&self) -> &InputLog {
        &self.inputs
    }

    /// Returns the file system to read through. Every file that it opens becomes one of the run's inputs.
    pub fn file_system(&self) -> WatchedDisk {
        WatchedDisk::new(Arc::clone(&self.inputs))
    }

    /// Fails if a file may not be written. Every write checks this, so call it only to fail before long work.
    pub fn check(&self, path: &Path, claim: Claim<'_>) -> Result<()> {
        let path = &*disk::destination(path);
        let Some(length) = disk::regular_file_length(path) else { return Ok(()) };
        if self.inputs.contains(path) {
            let message = "this run reads this file, so it was not replaced: write the output elsewhere";
            return Err(Error::invalid_option(message).in_file(path));
        }
        // A program that asks for a picture often makes an empty file for it first.
        if length == 0 || self.overwrite == Overwrite::On || claim.holds(path) {
            return Ok(());
        }
        let reason = match claim {
            Claim::Kind(kind) => format!("this is no {} that polykiln made", kind.noun()),
            Claim::Digest(_) => "this file has been changed since polykiln wrote it".to_owned(),
            Claim::None | Claim::Listed => "polykiln has no record of making this file".to_owned(),
        };
        let advice =
            if self.overwrite == Overwrite::Off { "move it away, or give --overwrite" } else { "move it away" };
        Err(Error::invalid_option(format!("{reason}, so it was not replaced: {advice}")).in_file(path))
    }

    /// Writes a file atomically, and creates its folder if that is missing.
    pub fn write(&self, path: &Path, claim: Claim<'_>, bytes: &[u8]) -> Result<()> {
        let path = &*disk::destination(path);
        self.check(path, claim)?;
        if disk::is_special(path) {
            return disk::write_in_place(path, bytes);
        }
        disk::stage(path, &mut |stream| stream.write_all(bytes).map_err(write_error))?.commit()
    }

    /// Does the same as [`Gate::write`] for content that need not fit in memory, and returns the digest of what it wrote.
    pub fn stream(&self, path: &Path, claim: Claim<'_>, content: Content<'_>) -> Result<String> {
        let path = &*disk::destination(path);
        if disk::is_special(path) {
            let bytes = collect_bytes(content)?;
            return disk::write_in_place(path, &bytes).map(|()| digest(&bytes));
        }
        self.check(path, claim)?;
        let staged = disk::stage(path, content)?;
        // Making the content may take long, and may read more inputs.
        self.check(path, claim)?;
        let digest = staged.digest()?;
        staged.commit().map(|()| digest)
    }

    /// Adds to the end of a file, which loses nothing.
    pub fn append(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let file = std::fs::File::options().append(true).create(true).open(path);
        file.and_then(|mut file| file.write_all(bytes)).map_err(|error| Error::io("write", path, error))
    }

    /// Returns whether there is a file that [`Gate::delete`] would delete. `--overwrite` has no say in this.
    pub fn may_delete(&self, path: &Path, claim: Claim<'_>) -> bool {
        disk::regular_file_length(path).is_some() && !self.inputs.contains(path) && claim.holds(path)
    }

    /// Deletes a file if it is polykiln's, and then each folder below `top` that this leaves empty.
    ///
    /// Returns whether it deleted the file.
    pub fn delete(&self, path: &Path, claim: Claim<'_>, top: &Path) -> Result<bool> {
        if !self.may_delete(path, claim) {
            return Ok(false);
        }
        disk::delete(path, top).map(|()| true)
    }
}

impl Claim<'_> {
    fn holds(self, path: &Path) -> bool {
        match self {
            Self::None => false,
            Self::Kind(kind) => kind.is_kind_of(path),
            Self::Digest(recorded) => read_file(path).is_ok_and(|bytes| digest(bytes) == recorded),
            Self::Listed => true,
        }
    }
}
