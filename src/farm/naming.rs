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
fn portable(name: &OsStr) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_the_extension_and_never_collide() {
        let inputs = ["u/A.3DO", "u/a.3do", "u/a.3do~2", "u/a.x"].map(|name| Input {
            path: name.into(),
            relative: name.into(),
            fault: None,
        });
        let expected = ["u/A.3DO.png", "u/a.3do~2.png", "u/a.3do~2~2.png", "u/a.x.png"].map(PathBuf::from);
        assert_eq!(output_names(&inputs, "png"), expected);
    }

    #[test]
    fn what_windows_reserves_is_escaped() {
        let names =
            [("aux.x", "%61ux.x"), ("Com1 .b.x", "%43om1 .b.x"), ("a?<\n.x", "a%3F%3C%0A.x"), ("old.", "old%2E")];
        for (name, expected) in names.into_iter().chain(["console.x", "com10.x", "100% é.x"].map(|fine| (fine, fine)))
        {
            assert_eq!(portable(name.as_ref()), expected);
        }
    }
}
