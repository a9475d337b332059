//! The order in which games search the archives at the top of their folders.

use std::cmp::Reverse;

/// Total Annihilation's groups, first to last.
const HPI_GROUPS: [&str; 4] = ["GP3", "CCX", "UFO", "HPI"];

/// The least comes first. `None` for a file that no game mounts. `name` is in upper case.
pub fn precedence(name: &str) -> Option<impl Ord + use<>> {
    let (stem, extension) = name.rsplit_once('.')?;
    if extension == "MPQ" {
        // Blizzard's: patches before the rest, and in each group later names first.
        return Some((usize::from(!stem.contains("PATCH")), Reverse(stem.to_owned()), String::new()));
    }
    let group = HPI_GROUPS.iter().position(|group| *group == extension)?;
    Some((2 + group, Reverse(String::new()), name.to_owned()))
}

/// Whether a folder with this file is an installed game, whose archives belong together, and not
/// a pile of downloads. `name` is in upper case.
pub fn marks_installed_game(name: &str) -> bool {
    let is_blizzards =
        |stem: &str| ["WAR3", "BASE", "COMMON", "WORLD", "PATCH"].iter().any(|known| stem.starts_with(known));
    name.ends_with(".HPI") || name.strip_suffix(".MPQ").is_some_and(is_blizzards)
}
