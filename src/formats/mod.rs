//! The file formats. Each turns bytes into a validated model, and a model at a given time and view into a draw list.

mod contract;
pub mod directx;
pub mod openbve;
mod settings;
pub mod ta;
pub mod warcraft3;
pub mod wow;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assets::{FileTree, Store, text};
use crate::common::spelling;
use crate::scene::{Error, Result, Rule};
pub use contract::{Candidate, Confidence, Format, LoadContext, LoadFn, TeamColour};
pub use settings::{AnySetting, Setting, SettingFamily, Settings};
pub use ta::game_palette;
pub use wow::files::casc_options;

/// Every format. A new one needs a folder and an entry here.
pub const ALL: &[&Format] = &[
    &ta::FORMAT,
    &ta::s3o::FORMAT,
    &directx::FORMAT,
    &warcraft3::FORMAT,
    &wow::wmo::FORMAT,
    &wow::m2::FORMAT,
    &openbve::FORMAT,
];

/// The indexes that the formats build over a game's files.
pub const INDEXES: &[&crate::assets::journal::Index] = &[&ta::GAF_ENTRIES, &ta::UNITS, &wow::m2::SKIN_CANDIDATES];

/// The number of bytes at the start of a file that [`detect`] needs.
pub const HEAD_BYTES: usize = 2048;
/// The number of bytes for a second try at a file with a model's extension, which may open with a long comment.
pub const LONG_HEAD_BYTES: usize = 1 << 20;

/// Returns the format that is most confident about a file, and its confidence. The first in [`ALL`] wins a tie.
pub fn detect(file: Candidate<'_>) -> Option<(&'static Format, Confidence)> {
    let results = ALL.iter().rev().map(|&format| (format, (format.detect)(file)));
    results.max_by_key(|&(_, confidence)| confidence).filter(|&(_, confidence)| confidence > Confidence::None)
}

/// Returns the function that loads a file of this format. With `x.profile=openbve`, .x uses the OpenBVE loader.
pub fn load_fn(format: &Format, settings: &Settings) -> LoadFn {
    if format.name == directx::FORMAT.name && settings.get(&directx::PROFILE) == directx::Profile::OpenBve {
        openbve::FORMAT.load
    } else {
        format.load
    }
}

/// Returns the file to open for a folder that is itself a model, as a train's is.
pub fn model_of_folder(store: &Arc<Store>, folder: &Path) -> Option<PathBuf> {
    let tree = store.file_system().is_dir(folder).then(|| FileTree::new(store, folder))?;
    openbve::TRAIN_FILE_NAMES.iter().find_map(|name| tree.find(name)).map(|file| file.path().to_owned())
}

/// Returns whether the path ends in an extension of any format.
pub fn has_model_extension(path: &Path) -> bool {
    ALL.iter().any(|format| format.matches_extension(path))
}

/// Returns whether a file holds nothing but white space or zeros, as after a failed save or download.
pub fn is_blank(bytes: &[u8]) -> bool {
    text::without_mark(bytes).iter().all(|byte| byte.is_ascii_whitespace() || *byte == 0)
}

/// Returns the error for a file that no format recognises.
pub fn unrecognised(bytes: &[u8]) -> Error {
    if is_blank(bytes) {
        return Error::malformed("the file is empty");
    }
    let titles: Vec<_> = ALL.iter().map(|format| format.title).collect();
    Error::unsupported(format!("not a model that polykiln reads ({})", titles.join(", ")))
}

/// Returns the draw rules of all formats.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    ALL.iter().flat_map(|format| format.rules).copied()
}

/// Looks up a rule by its id. The error suggests the nearest one.
pub fn rule(id: &str) -> Result<&'static Rule> {
    rules().find(|rule| rule.id == id).ok_or_else(|| spelling::unknown("rule", id, rules().map(|rule| rule.id)))
}

/// Returns the settings of all formats.
pub fn settings() -> impl Iterator<Item = &'static dyn AnySetting> {
    ALL.iter().flat_map(|format| format.settings).copied()
}

/// Looks up a setting by its key. The error suggests the nearest one.
pub fn setting(key: &str) -> Result<&'static dyn AnySetting> {
    settings()
        .find(|setting| setting.matches(key))
        .ok_or_else(|| spelling::unknown("setting", key, settings().map(AnySetting::key)))
}
