//! The files that a model uses: found without regard to letter case or slash direction, never
//! outside its roots, decoded once for all jobs, and every lookup recorded.

pub mod archive;
mod blp;
mod dds;
pub mod image;
pub mod journal;
mod memo;
mod mount;
pub mod palette;
pub mod reader;
mod root;
mod search;
mod store;
pub mod text;
mod tree;

use std::path::Path;
use std::sync::Arc;

use crate::scene::{Error, Result};
pub use mount::{Asset, path_components};
pub use root::normalised;
pub use search::{Assets, Used};
pub use store::{Store, read_file};
pub use tree::FileTree;

pub fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The first of `paths` that is found, or else the first that is with one of `extensions` for its own.
pub fn first_found(paths: &[String], extensions: &[&str], find: impl Fn(&str) -> Option<Asset>) -> Option<Asset> {
    paths.iter().find_map(|path| find(path)).or_else(|| {
        let stems = paths.iter().map(|path| {
            path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).map_or(&**path, |(stem, _)| stem)
        });
        stems
            .flat_map(|stem| extensions.iter().map(move |extension| format!("{stem}.{extension}")))
            .find_map(|path| find(&path))
    })
}

/// Whether an installed game would take this member of one of its archives from elsewhere.
pub fn is_overridden(store: &Arc<Store>, archive: &Path, member: &str) -> bool {
    let Some(game) = store.game_of(archive) else { return false };
    let winner = mount::Mount::new(store, &game)
        .with_its_archives()
        .into_iter()
        .find(|tree| tree.deletes(member) || tree.find(member).is_some());
    winner.is_some_and(|tree| !tree.is_in_archive() || tree.path().file_name() != archive.file_name())
}

/// What to tell someone who points at a game that keeps its files in CASC storage, or at a folder in one.
pub fn casc_storage(folder: &Path) -> Option<Error> {
    let is_installation = |place: &Path| place.join(".build.info").is_file();
    let advice = "this game keeps its files in CASC storage, which polykiln does not read: extract them first, \
                  with a tool such as wow.export or CASCExplorer";
    (is_installation(folder) || is_installation(&root::above(folder))).then(|| Error::malformed(advice).in_file(folder))
}

/// Whether a path can serve as a root.
pub fn check_searchable(path: &Path) -> Result<()> {
    match std::fs::metadata(path) {
        Ok(found) if found.is_dir() => Ok(()),
        Ok(found) if found.is_file() && archive::is_named_like_one(path) => archive::Archive::open(path).map(drop),
        Ok(found) if found.is_file() && archive::Archive::open(path).is_ok() => Ok(()),
        Ok(_) => Err(Error::malformed(format!(
            "cannot search {} for assets: it is not a folder or a sound archive",
            path.display()
        ))),
        Err(_) => {
            Err(Error::malformed(format!("cannot search {} for assets: there is no such folder", path.display())))
        }
    }
}
