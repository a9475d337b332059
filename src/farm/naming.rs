//! Gives every input an output name of its own.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use super::Input;

/// Each input's relative path with `ending` after its own extension. Names that differ only in
/// letter case would be one file on Windows and macOS, so the later ones get `~2`, `~3` and so on.
pub fn output_names(inputs: &[Input], ending: &str) -> Vec<PathBuf> {
    let mut taken = BTreeSet::new();
    let name = |input: &Input| {
        let candidates = (1usize..).map(|number| {
            let mut name = PathBuf::from_iter(input.relative.iter().map(portable)).into_os_string();
            name.push(if number == 1 { format!(".{ending}") } else { format!("~{number}.{ending}") });
            PathBuf::from(name)
        });
        candidates.into_iter().find(|name| taken.insert(name.to_string_lossy().to_lowercase())).unwrap_or_default()
    };
    inputs.iter().map(name).collect()
}

/// One name of a path, with `%XX` for each byte that some system refuses. All systems do it, so that they agree.
pub fn portable(name: &OsStr) -> String {
    let escaped = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("%{byte:02X}")));
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        for letter in chunk.valid().chars() {
            if letter.is_ascii_control() || r#"<>:"\|?*"#.contains(letter) {
                text += &escaped(&[letter as u8]);
            } else {
                text.push(letter);
            }
        }
        text += &escaped(chunk.invalid());
    }
    if names_a_device(&text) {
        text = escaped(&text.as_bytes()[..1]) + &text[1..];
    }
    match text.strip_suffix(['.', ' ']) {
        Some(start) => start.to_owned() + &escaped(&text.as_bytes()[start.len()..]),
        None => text,
    }
}

/// To Windows, whatever its extension.
fn names_a_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}
