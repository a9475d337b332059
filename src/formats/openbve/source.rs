//! Text files in any encoding, and the files that they name.
//!
//! An encoding matters only for file names. So a file that is not Unicode is read as Windows-1252,
//! which loses no byte, and each name in it is tried in each likely code page until a file has it.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use super::ENCODING;
use crate::assets::{Asset, text};
use crate::formats::LoadContext;
use crate::scene::{Error, Location, WarningKind};

const CODE_PAGES: [(&str, &Encoding); 8] = [
    ("932", SHIFT_JIS),
    ("950", BIG5),
    ("1252", WINDOWS_1252),
    ("1250", WINDOWS_1250),
    ("949", EUC_KR),
    ("936", GB18030),
    ("1251", WINDOWS_1251),
    ("20932", EUC_JP),
];

pub fn encoding_named(label: &str) -> Option<&'static Encoding> {
    let numbered = CODE_PAGES.iter().find(|(number, _)| *number == label).map(|&(_, encoding)| encoding);
    numbered.or_else(|| {
        [label.to_owned(), format!("windows-{label}")].iter().find_map(|label| Encoding::for_label(label.as_bytes()))
    })
}

/// In lower case, and without the zeros of UTF-16.
pub fn for_searching(bytes: &[u8]) -> String {
    bytes
        .iter()
        .filter(|byte| byte.is_ascii() && **byte != 0)
        .map(|&byte| char::from(if byte == b'\r' { b'\n' } else { byte.to_ascii_lowercase() }))
        .collect()
}

/// What [`str::trim`] would do, but for what may be half of a character in another code page.
pub fn trimmed(mut text: &str) -> &str {
    /// A no-break space, and the wide ones of Shift-JIS and Big5 as Windows-1252 reads them.
    const INDENTS: [&str; 3] = ["\u{a0}", "\u{81}@", "\u{a1}@"];
    loop {
        text = text.trim_matches(|letter: char| letter.is_ascii_whitespace() || "\u{3000}\u{feff}\0".contains(letter));
        let Some(rest) = INDENTS.iter().find_map(|indent| text.strip_prefix(indent)) else { return text };
        text = rest;
    }
}

/// A file that was found.
#[derive(Clone, Debug)]
pub struct Found {
    pub asset: Asset,
    /// As steps from the model's own.
    pub folder: String,
}

impl Found {
    /// The model's own path is as the user spelt it, and that of any other as the root does.
    pub fn is(&self, other: &Self) -> bool {
        self.asset.path() == other.asset.path()
            || self.folder.eq_ignore_ascii_case(&other.folder) && self.asset.name() == other.asset.name()
    }
}

pub struct Source {
    pub file: Found,
    /// Lines end in `\n`.
    pub text: String,
    is_legacy: bool,
}

impl Source {
    pub fn new(file: Found, bytes: &[u8], context: &LoadContext) -> Self {
        let chosen = context.settings.get(&ENCODING);
        let is_legacy = chosen.is_none() && Encoding::for_bom(bytes).is_none() && std::str::from_utf8(bytes).is_err();
        let text =
            chosen.map_or_else(|| text::decode(bytes), |encoding| text::decode(encoding.decode(bytes).0.as_bytes()));
        Self { file, text, is_legacy }
    }

    /// With their numbers, from 1.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines())
    }

    /// What a name in this file may say, the likeliest first.
    pub fn spellings(&self, name: &str) -> Vec<String> {
        if self.is_legacy && !name.is_ascii() { spellings(&WINDOWS_1252.encode(name).0) } else { vec![name.to_owned()] }
    }

    pub fn error(&self, line: usize, cause: impl Into<String>) -> Error {
        Error::malformed(cause).at(Location::Line(line)).in_file(self.file.asset.path())
    }

    pub fn warn(&self, context: &LoadContext, line: usize, cause: impl Into<String>) {
        let error = Error::malformed(cause).at(Location::Line(line));
        let is_the_model = self.file.asset.path() == context.assets.model();
        context.warnings.add(
            WarningKind::Damaged,
            if is_the_model { error } else { error.in_file(self.file.asset.path()) }.to_string(),
        );
    }
}

pub fn spellings(bytes: &[u8]) -> Vec<String> {
    let encodings = [encoding_rs::UTF_8].into_iter().chain(CODE_PAGES.map(|(_, encoding)| encoding));
    let mut spellings: Vec<String> = encodings
        .filter_map(|encoding| Some(encoding.decode_without_bom_handling_and_without_replacement(bytes)?.into()))
        .collect();
    spellings.dedup();
    spellings
}

/// The first of some spellings that names a file from `folder`. `a ?? b` is `a` if that exists, and else `b`.
pub fn find(context: &mut LoadContext, folder: &str, spellings: &[String]) -> Option<Found> {
    spellings.iter().flat_map(|name| name.split("??")).filter(|name| !name.contains(':')).find_map(|name| {
        let mut climbs = 0;
        let mut steps = Vec::new();
        for step in folder.split('/').chain(name.split(['/', '\\'])).map(trimmed).filter(|step| !step.is_empty()) {
            if step.bytes().any(|letter| letter != b'.') {
                steps.push(step);
            } else {
                // Each dot after the first goes up a level.
                climbs += (1..step.len()).filter(|_| steps.pop().is_none()).count();
            }
        }
        let path = "../".repeat(climbs) + &steps.join("/");
        let asset = context.assets.find_relative(&path)?;
        Some(Found { asset, folder: path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned() })
    })
}
