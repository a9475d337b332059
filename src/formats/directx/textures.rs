//! Searches for texture files.
//!
//! A stored name is only a hint. It is the artist's own path, in any letter case and code page, and its extension often
//! differs from that of the file that was shipped.

use super::parse::{Container, scan_texture_names};
use crate::assets::text::candidate_names;
use crate::assets::{Asset, Assets, FileTree, first_found};
use crate::formats::LoadContext;

/// The usual names of a folder of textures.
const FOLDERS: [&str; 3] = ["textures", "texture", "tex"];
const EXTENSIONS: [&str; 6] = ["png", "dds", "tga", "jpg", "jpeg", "bmp"];

/// Returns the file for a stored texture name.
pub fn find(assets: &Assets, name: &[u8]) -> Option<Asset> {
    search(name, assets.model_dir(), |path| assets.find(path))
}

/// Returns the files that a model is likely to use, before it has been parsed.
pub fn likely_files(assets: &Assets, container: &Container<'_>) -> Vec<Asset> {
    scan_texture_names(container).filter_map(|name| find(assets, name)).collect()
}

/// Returns the image that has the model's name, from beside the model or from a textures folder in or next to its own.
///
/// For the last, the asset root moves up.
pub fn named_after_model(assets: &mut Assets) -> Option<Asset> {
    let stem = assets.model_stem().into_owned();
    let inside = FOLDERS.map(|folder| format!("{folder}/"));
    let next_door = FOLDERS.map(|folder| format!("../{folder}/"));
    let folders = std::iter::once(String::new()).chain(inside).chain(next_door);
    let mut paths = folders.flat_map(|folder| EXTENSIONS.map(|extension| format!("{folder}{stem}.{extension}")));
    paths.find_map(|path| assets.find_relative(&path))
}

/// Sets the asset root to the nearest folder that has all of the textures, or else the most.
pub fn find_root(context: &mut LoadContext, names: &[&[u8]]) {
    // This many names are enough to tell one folder from another.
    const MAX_NAMES: usize = 16;
    let names = &names[..names.len().min(MAX_NAMES)];
    let count_found = |tree: &FileTree, model_dir: &str| {
        names.iter().filter(|name| search(name, model_dir, |path| tree.find(path)).is_some()).count()
    };
    context.assets.find_root(&[], names.len(), count_found);
}

/// Returns the advice that ends a warning about missing textures.
pub fn advice(assets: &Assets) -> String {
    let roots = assets.describe_roots();
    format!("looked beside the model and in the textures folders of {roots}; add a folder with --assets")
}

fn search(name: &[u8], model_dir: &str, find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    first_found(&candidate_paths(name, model_dir), &EXTENSIONS, find)
}

/// Returns the paths to try for a name, best first. They and `model_dir` are relative to the asset root.
fn candidate_paths(name: &[u8], model_dir: &str) -> Vec<String> {
    const MAX_SUFFIX_COMPONENTS: usize = 8;
    let mut paths = Vec::new();
    // The name is decoded before it is split, because the second byte of a Shift-JIS character can be a backslash.
    for name in candidate_names(name) {
        let components: Vec<&str> = name.split(['/', '\\', ':']).filter(|component| !component.is_empty()).collect();
        let Some(file_name) = components.last() else { continue };
        paths.push(format!("{model_dir}/{}", components.join("/")));
        paths.push(format!("{model_dir}/{file_name}"));
        paths.extend(FOLDERS.map(|folder| format!("{model_dir}/{folder}/{file_name}")));
        paths.extend(FOLDERS.map(|folder| format!("{model_dir}/../{folder}/{file_name}")));
        for start in components.len().saturating_sub(MAX_SUFFIX_COMPONENTS)..components.len() {
            let suffix = components[start..].join("/");
            paths.push(format!("{model_dir}/{suffix}"));
            paths.push(suffix);
        }
        paths.extend(FOLDERS.map(|folder| format!("{folder}/{file_name}")));
    }
    paths
}
