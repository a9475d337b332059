//! A decoded text file.
//!
//! The encoding matters only for file names. So a file that is not Unicode is read as Windows-1252, which loses no
//! byte, and each name in it is then tried in each likely code page until a file is found.

use encoding_rs::{Encoding, WINDOWS_1252};

use super::paths::FoundFile;
use super::spreadsheet;
use crate::assets::text;
use crate::common::parse_warnings::ParseWarnings;
use crate::formats::LoadContext;
use crate::scene::{Deadline, Error, Location, WarningKind};

/// The text of an object, a material library or a route.
pub struct SourceFile {
    pub file: FoundFile,
    /// The text, with every line ending converted to `\n`.
    pub text: String,
    /// Whether the text was read as Windows-1252 because its real encoding is unknown.
    encoding_is_unknown: bool,
    deadline: Deadline,
}

impl SourceFile {
    /// Decodes a file. `encoding` is the user's choice for files without a byte order mark.
    pub fn new(file: FoundFile, bytes: &[u8], encoding: Option<&'static Encoding>, context: &LoadContext) -> Self {
        let text = match encoding {
            Some(encoding) => text::decode(encoding.decode(bytes).0.as_bytes()),
            None => text::decode(bytes),
        };
        let is_known = encoding.is_some() || Encoding::for_bom(bytes).is_some() || std::str::from_utf8(bytes).is_ok();
        let mut source = Self { file, text, encoding_is_unknown: !is_known, deadline: context.deadline() };
        if source.text.as_bytes().get(..4).is_some_and(|start| matches!(start, [_, 0, _, 0] | [0, _, 0, _])) {
            source.warn(
                context,
                1,
                "the text looks like UTF-16 without a byte order mark: save it with one, or as UTF-8",
            );
        }
        if source.file.has_extension("csv") {
            let mut warnings = ParseWarnings::default();
            source.text = spreadsheet::to_plain_text(std::mem::take(&mut source.text), source.deadline, &mut warnings);
            source.report(context, &warnings);
        }
        source
    }

    /// Returns each line with its number, counted from 1. The lines end early if the deadline passes.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.lines()).take_while(|_| !self.deadline.has_passed())
    }

    /// Returns the possible readings of a file name in this text, with the most likely first.
    pub fn candidate_names(&self, name: &str) -> Vec<String> {
        if self.encoding_is_unknown && !name.is_ascii() {
            let (original_bytes, ..) = WINDOWS_1252.encode(name);
            text::candidate_names(&original_bytes)
        } else {
            vec![name.to_owned()]
        }
    }

    /// Adds this file and a line number to an error.
    pub fn locate(&self, line: usize, error: Error) -> Error {
        error.at(Location::Line(line)).in_file(self.file.asset.path())
    }

    /// Warns of damage in a line. The message names the file unless it is the model's own.
    pub fn warn(&self, context: &LoadContext, line: usize, cause: impl Into<String>) {
        let mut error = Error::malformed(cause).at(Location::Line(line));
        if self.file.asset.path() != context.assets.model() {
            error = error.in_file(self.file.asset.path());
        }
        context.warnings.add(WarningKind::Damaged, error.to_string());
    }

    /// Reports collected warnings whose offsets are line numbers of this file.
    pub fn report(&self, context: &LoadContext, warnings: &ParseWarnings) {
        for (cause, line) in warnings.messages() {
            self.warn(context, line, cause);
        }
    }
}

/// Returns the part of a line before any `;`, which starts a comment.
pub fn before_comment(line: &str) -> &str {
    line.split_once(';').map_or(line, |(code, _)| code)
}
