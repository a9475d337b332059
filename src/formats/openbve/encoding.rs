//! Helpers for text whose encoding is unknown.

use encoding_rs::Encoding;

use crate::assets::text::CODE_PAGES;

/// Looks up an encoding by its name or by the number of its Windows code page.
pub fn by_label(label: &str) -> Option<&'static Encoding> {
    if let Some(&(_, encoding)) = CODE_PAGES.iter().find(|(number, _)| *number == label) {
        return Some(encoding);
    }
    Encoding::for_label(label.as_bytes()).or_else(|| Encoding::for_label(format!("windows-{label}").as_bytes()))
}

/// Returns the ASCII characters of a file in lower case, to search for keywords in any encoding, including UTF-16.
pub fn lowercase_ascii(bytes: &[u8]) -> String {
    bytes
        .iter()
        .filter(|&&byte| byte.is_ascii() && byte != 0)
        .map(|&byte| char::from(if byte == b'\r' { b'\n' } else { byte.to_ascii_lowercase() }))
        .collect()
}

/// Trims white space like [`str::trim`], but keeps trailing bytes that may be half a character of another code page.
pub fn trim(mut text: &str) -> &str {
    /// The no-break space, and the wide spaces of Shift-JIS and Big5 when they are read as Windows-1252.
    const INDENTS: [&str; 3] = ["\u{a0}", "\u{81}@", "\u{a1}@"];
    let is_space = |letter: char| letter.is_ascii_whitespace() || matches!(letter, '\u{3000}' | '\u{feff}' | '\0');
    loop {
        text = text.trim_matches(is_space);
        let Some(rest) = INDENTS.iter().find_map(|indent| text.strip_prefix(indent)) else { return text };
        text = rest;
    }
}
