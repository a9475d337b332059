//! The streams that encoders write to.

use std::io::{self, Cursor, Seek, Write};

use crate::scene::{Error, Result};

/// A stream that an encoder can write to. Some encoders go back to fill in a length.
pub trait WriteSeek: Write + Seek {}

impl<T: Write + Seek> WriteSeek for T {}

/// A function that writes a file's content when it is called, so that the content need not all be in memory.
pub type Content<'a> = &'a mut dyn FnMut(&mut dyn WriteSeek) -> Result<()>;

pub fn write_error(error: impl Into<io::Error>) -> Error {
    Error::from_io("write", error.into())
}

/// Runs `content`, and returns the bytes that it wrote.
pub fn collect_bytes(content: Content<'_>) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    content(&mut bytes)?;
    Ok(bytes.into_inner())
}

pub(super) fn encoding_error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::unsupported(format!("cannot encode the picture: {cause}")).with_source(cause)
}
