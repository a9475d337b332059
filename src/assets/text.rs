//! Decodes text files, and names stored in binary files.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1252};

/// Decodes a name as Windows-1252.
pub fn windows_name(bytes: &[u8]) -> String {
    WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}

/// Decodes a name of unknown encoding as UTF-8, Shift-JIS and Windows-1252, and returns each valid result.
pub fn candidate_decodings(bytes: &[u8]) -> Vec<String> {
    let valid = [UTF_8, SHIFT_JIS, WINDOWS_1252]
        .map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes));
    let mut candidates: Vec<String> = valid.into_iter().flatten().map(String::from).collect();
    candidates.dedup();
    candidates
}

/// Returns the first of the [`candidate_decodings`].
pub fn legacy_name(bytes: &[u8]) -> String {
    std::str::from_utf8(bytes)
        .map_or_else(|_| candidate_decodings(bytes).into_iter().next().unwrap_or_default(), str::to_owned)
}

/// Returns the number of the line that holds an offset, counted from 1. Any kind of line ending works.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let count = |end: u8| text.iter().take(offset).filter(|&&byte| byte == end).count();
    count(b'\n').max(count(b'\r')) + 1
}

/// Decodes a text file by its byte order mark, or else as UTF-8, or else as Windows-1252. Line endings become `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let text = match (Encoding::for_bom(bytes), std::str::from_utf8(bytes)) {
        (Some((encoding, _)), _) => encoding.decode_with_bom_removal(bytes).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => windows_name(bytes).into(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Removes a byte order mark, and converts UTF-16 to UTF-8. Other bytes are left as they are.
pub fn without_mark(file: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    match file {
        [0xEF, 0xBB, 0xBF, rest @ ..] => rest.into(),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => decode(file).into_bytes().into(),
        _ => file.into(),
    }
}
