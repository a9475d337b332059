//! Finds picture files.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use crate::assets::has_extension;
use crate::farm::paths::with_forward_slashes;

pub fn is_picture(path: &Path) -> bool {
    has_extension(path, &["png", "gif", "webp", "jpg", "jpeg", "bmp", "tga", "pcx", "dds", "blp", "gaf"])
}

/// Returns the paths of the pictures below a folder, relative to it and with forward slashes.
pub fn pictures_in(folder: &Path) -> BTreeSet<String> {
    let files =
        WalkDir::new(folder).into_iter().flatten().filter(|entry| is_picture(entry.path()) && entry.path().is_file());
    files.filter_map(|entry| entry.path().strip_prefix(folder).ok().map(with_forward_slashes)).collect()
}
