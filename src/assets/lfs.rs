//! Recognises the text that Git LFS leaves in place of a file that it has not downloaded.

use crate::scene::{Error, Result};

/// Fails if these first bytes of a file are those of a pointer.
pub fn refuse_pointer(head: &[u8]) -> Result<()> {
    if head.starts_with(b"version https://git-lfs") {
        return Err(Error::unsupported(
            "this is a Git LFS pointer, not the file itself: run `git lfs pull`, or set `lfs: true` on the checkout in CI",
        ));
    }
    Ok(())
}
