//! Bytes as text.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1252};

/// A name stored in a binary file by a western Windows program.
pub fn windows_name(bytes: &[u8]) -> String {
    WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}

/// What a name in its author's code page may say: as UTF-8, as Shift-JIS, and as Windows-1252.
pub fn legacy_spellings(bytes: &[u8]) -> Vec<String> {
    let valid = [UTF_8, SHIFT_JIS, WINDOWS_1252]
        .map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes));
    let mut spellings: Vec<String> = valid.into_iter().flatten().map(String::from).collect();
    spellings.dedup();
    spellings
}

/// The first of those.
pub fn legacy_name(bytes: &[u8]) -> String {
    std::str::from_utf8(bytes)
        .map_or_else(|_| legacy_spellings(bytes).into_iter().next().unwrap_or_default(), str::to_owned)
}

/// The line, from 1, that an offset is on, whichever way lines end.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let count = |end: u8| text.iter().take(offset).filter(|&&byte| byte == end).count();
    count(b'\n').max(count(b'\r')) + 1
}

/// A text file: by its byte order mark, or else UTF-8, or else Windows-1252. Lines end in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let text = match (Encoding::for_bom(bytes), std::str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode_with_bom_removal(bytes).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => windows_name(bytes).into(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A text file that an editor has saved with a byte order mark, as if it had not.
pub fn without_mark(file: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    match file {
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => decode(file).into_bytes().into(),
        _ => file.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_reads_alike_however_windows_saved_it() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\nb".as_bytes(), "\u{feff}é\r\nb".as_bytes(), b"\xe9\rb", &utf16] {
            assert_eq!(super::decode(bytes), "é\nb");
        }
    }
}
