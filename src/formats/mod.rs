//! The file formats: bytes to a validated model, and a model at a time and view to a draw list.

mod contract;
pub mod directx;
pub mod openbve;
pub mod ta;
pub mod warcraft3;
pub mod wow;

use std::path::Path;

use crate::common::spelling;
use crate::scene::{Error, Result, Rule};
pub use contract::{Claim, Context, Format, Sample, Setting, SettingKind, Settings};

/// Every format. Adding one is a folder and a line here.
pub const ALL: &[&Format] =
    &[&ta::FORMAT, &directx::FORMAT, &warcraft3::FORMAT, &wow::wmo::FORMAT, &wow::m2::FORMAT, &openbve::FORMAT];

/// Those of every format that has any.
pub const INDEXES: &[&crate::assets::journal::Index] = ta::INDEXES;

/// How much of a file [`detect`] needs to see.
pub const HEAD_BYTES: usize = 2048;
/// And of one that is named like a model, which may open with a long comment.
pub const LONG_HEAD_BYTES: usize = 1 << 20;

/// The format with the strongest claim to a file, and that claim.
pub fn detect(sample: Sample<'_>) -> Option<(&'static Format, Claim)> {
    let claims = ALL.iter().rev().map(|&format| (format, (format.claim)(sample)));
    claims.max_by_key(|&(_, claim)| claim).filter(|&(_, claim)| claim > Claim::None)
}

/// A .x file can be drawn by another program's rules altogether.
pub fn loader(format: &Format, settings: &Settings) -> contract::Loader {
    if format.name == directx::FORMAT.name && settings.is(&directx::PROFILE, "openbve") {
        openbve::FORMAT.load
    } else {
        format.load
    }
}

pub fn is_named_like_a_model(path: &Path) -> bool {
    ALL.iter().any(|format| format.names(path))
}

pub fn unrecognised() -> Error {
    let titles: Vec<_> = ALL.iter().map(|format| format.title).collect();
    Error::malformed(format!("not a model that polykiln reads ({})", titles.join(", ")))
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    ALL.iter().flat_map(|format| format.rules).copied()
}

pub fn rule(id: &str) -> Result<&'static Rule> {
    rules().find(|rule| rule.id == id).ok_or_else(|| spelling::unknown("rule", id, rules().map(|rule| rule.id)))
}

pub fn settings() -> impl Iterator<Item = &'static Setting> {
    ALL.iter().flat_map(|format| format.settings).copied()
}

pub fn setting(key: &str) -> Result<&'static Setting> {
    settings()
        .find(|setting| setting.answers_to(key))
        .ok_or_else(|| spelling::unknown("setting", key, settings().map(|setting| setting.key)))
}
