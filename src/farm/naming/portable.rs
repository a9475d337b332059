//! Makes file names that every system accepts.

use std::ffi::OsStr;

/// Returns a file name with `%XX` for each byte that some system refuses. The result is the same on every system.
pub fn portable(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_ascii_control() || r#"<>:"\|?*"#.contains(character) {
                text += &percent_encode(&[character as u8]);
            } else {
                text.push(character);
            }
        }
        text += &percent_encode(chunk.invalid());
    }
    if is_windows_device(&text) {
        text = percent_encode(&text.as_bytes()[..1]) + &text[1..];
    }
    match text.strip_suffix(['.', ' ']) {
        Some(start) => start.to_owned() + &percent_encode(&text.as_bytes()[start.len()..]),
        None => text,
    }
}

fn percent_encode(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("%{byte:02X}")).collect()
}

/// Returns whether Windows takes a file name for a device, which it does whatever the extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem)
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}
