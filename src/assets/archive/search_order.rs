//! The order in which games search the archives at the top of their folders.

use std::cmp::Reverse;

/// The extensions of Total Annihilation's archives, in search order.
const HPI_EXTENSIONS: [&str; 4] = ["GP3", "CCX", "UFO", "HPI"];
/// How the names of the archives that Blizzard ships begin.
const BLIZZARD_PREFIXES: [&str; 6] = ["WAR3", "BASE", "COMMON", "WORLD", "PATCH", "WOW-UPDATE"];

/// A key that sorts archives into search order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    /// `War3Mod.mpq`, which Warcraft III opens before all of its own.
    ModMpq,
    /// A `wow-update` MPQ. Later builds come first.
    UpdateMpq { build: Reverse<u32>, name: String },
    /// An MPQ whose name contains `PATCH`. Later names come first.
    PatchMpq(Reverse<String>),
    /// Any other MPQ. Later names come first.
    Mpq(Reverse<String>),
    /// An HPI, ordered by its extension's index in [`HPI_EXTENSIONS`] and then by name.
    Hpi { extension_index: usize, name: String },
}

/// The folders in which World of Warcraft keeps the archives of a language, in upper case.
pub const LOCALES: [&str; 15] = [
    "DEDE", "ENCN", "ENGB", "ENTW", "ENUS", "ESES", "ESMX", "FRFR", "ITIT", "KOKR", "PTBR", "PTPT", "RURU", "ZHCN",
    "ZHTW",
];

/// Returns a key that sorts archives into search order, or `None` for a file that no game mounts.
///
/// `name` must be in upper case.
pub fn precedence(name: &str) -> Option<impl Ord + use<>> {
    let (stem, extension) = name.rsplit_once('.')?;
    if name == "WAR3MOD.MPQ" {
        return Some(Precedence::ModMpq);
    }
    if extension == "MPQ" {
        let build = stem.strip_prefix("WOW-UPDATE-").and_then(|rest| rest.rsplit('-').next()?.parse().ok());
        if let Some(build) = build {
            return Some(Precedence::UpdateMpq { build: Reverse(build), name: name.to_owned() });
        }
        let key = Reverse(stem.to_owned());
        return Some(if stem.contains("PATCH") { Precedence::PatchMpq(key) } else { Precedence::Mpq(key) });
    }
    let extension_index = HPI_EXTENSIONS.iter().position(|&known| known == extension)?;
    Some(Precedence::Hpi { extension_index, name: name.to_owned() })
}

/// Returns whether this file shows its folder to be an installed game, whose archives belong together, rather than a
/// collection of downloads.
///
/// `name` must be in upper case.
pub fn marks_installed_game(name: &str) -> bool {
    match name.strip_suffix(".MPQ") {
        Some(stem) => BLIZZARD_PREFIXES.iter().any(|prefix| stem.starts_with(prefix)),
        None => name.ends_with(".HPI"),
    }
}
