//! Finds the objects that come with OpenBVE, in its `Compatibility` folder.

use super::loader::ObjectLoader;
use super::paths::{FoundFile, path_to_root};
use crate::scene::WarningKind;

/// Finds a file by its path in the folder. If the folder is absent, all files share one warning.
pub fn find(loader: &mut ObjectLoader, name: &str) -> Option<FoundFile> {
    let assets = &loader.context.assets;
    let named = ["Data/Compatibility", "Compatibility"].into_iter().find(|folder| assets.has_folder(folder));
    // The user may give the folder itself.
    let Some(folder) = named.or_else(|| assets.has_folder("Transponders").then_some("")) else {
        let message = "OpenBVE's built-in signals, signs, poles and cars were left out: point --assets at its \
                       folder, which has Data/Compatibility";
        loader.context.warnings.add(WarningKind::MissingFile, message);
        return None;
    };
    loader.find_file(&(path_to_root(assets) + folder), &[name.to_owned()], "built-in object")
}
