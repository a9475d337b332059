//! Decodes text files, and names stored in binary files.

use encoding_rs::{
    BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252,
};

/// The Windows code pages that models use, by number, with the most likely first.
pub const CODE_PAGES: [(&str, &Encoding); 8] = [
    ("932", SHIFT_JIS),
    ("950", BIG5),
    ("1252", WINDOWS_1252),
    ("1250", WINDOWS_1250),
    ("949", EUC_KR),
    ("936", GB18030),
    ("1251", WINDOWS_1251),
    ("20932", EUC_JP),
];

/// Decodes a name as Windows-1252.
pub fn windows_name(bytes: &[u8]) -> String {
    WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}

/// Decodes a file name in each encoding in which it is valid, with the most likely first.
///
/// Which is right shows only when a file of that name is found.
pub fn candidate_names(name: &[u8]) -> Vec<String> {
    let encodings = std::iter::once(UTF_8).chain(CODE_PAGES.map(|(_, encoding)| encoding));
    let mut candidates: Vec<String> = encodings.filter_map(|encoding| decode_exactly(encoding, name)).collect();
    candidates.dedup();
    candidates
}

/// Decodes a name that is only shown or compared: as UTF-8, or else as Shift-JIS, or else as Windows-1252.
pub fn legacy_name(bytes: &[u8]) -> String {
    decode_exactly(UTF_8, bytes).or_else(|| decode_exactly(SHIFT_JIS, bytes)).unwrap_or_else(|| windows_name(bytes))
}

/// Decodes bytes, or returns `None` if they are not valid in the encoding.
pub fn decode_exactly(encoding: &'static Encoding, bytes: &[u8]) -> Option<String> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).map(String::from)
}

/// Returns the number of the line that holds an offset, counted from 1. Any kind of line ending works.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    let count = |end: u8| memchr::memchr_iter(end, &text[..offset.min(text.len())]).count();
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
