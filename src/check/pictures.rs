//! Finds picture files.

use std::path::Path;

use crate::assets::has_extension;

pub fn is_picture(path: &Path) -> bool {
    has_extension(path, &["png", "gif", "webp", "jpg", "jpeg", "bmp", "tga"])
}

/// The pictures below a folder, by their paths in it with forward slashes.
pub fn pictures_in(folder: &Path) -> std::collections::BTreeSet<String> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| is_picture(entry.path()) && entry.path().is_file());
    files.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(crate::farm::paths::slashed)).collect()
}
