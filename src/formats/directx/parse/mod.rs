//! Parses a .x file into a [`Document`].
//!
//! Templates are skipped. Files often omit them or get them wrong, so the standard layouts are built in.

mod animation;
mod binary;
mod container;
mod frame;
mod material;
mod mesh;
mod parser;
mod short_number;
pub mod text;
pub mod tokens;
pub mod vertex_data;

pub use container::{Container, Encoding, has_signature};

use self::binary::BinaryLexer;
use self::container::HEADER_BYTES;
use self::parser::Parser;
use self::text::TextLexer;
use self::tokens::{Lexer, Token};
use super::document::Document;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Deadline, Result, Warnings, limits};

/// The result of parsing a file.
pub struct ParsedFile<'a> {
    pub container: Container<'a>,
    pub document: Document,
    /// The damage that the parser recovered from. Its offsets are for [`Container::location`].
    pub warnings: ParseWarnings,
}

/// Parses a file in any encoding. Damage to its compression is reported to `warnings`.
pub fn parse<'a>(file: &'a [u8], deadline: Deadline, warnings: &Warnings) -> Result<ParsedFile<'a>> {
    parse_container(Container::open(file, deadline, warnings)?, deadline)
}

pub fn parse_container(container: Container<'_>, deadline: Deadline) -> Result<ParsedFile<'_>> {
    let (document, warnings) = match container.float_bytes {
        Some(float_bytes) => {
            parse_body(BinaryLexer::new(&container.bytes, HEADER_BYTES, float_bytes), &container, deadline)?
        }
        None => parse_body(TextLexer::new(&container.bytes, HEADER_BYTES), &container, deadline)?,
    };
    Ok(ParsedFile { container, document, warnings })
}

fn parse_body<'a>(
    lexer: impl Lexer<'a>,
    container: &Container<'_>,
    deadline: Deadline,
) -> Result<(Document, ParseWarnings)> {
    let mut parser = Parser::new(lexer, deadline);
    parser.top_level().map_err(|error| error.at(container.location(parser.lexer.offset())))?;
    deadline.check()?;
    Ok((parser.document, parser.warnings))
}

/// Finds the names in `TextureFilename` objects without parsing the file. It is only a hint, and may miss some.
pub fn scan_texture_names<'a>(container: &'a Container<'_>) -> impl Iterator<Item = &'a [u8]> {
    // Exporters differ in the case of the `n`.
    const PREFIX: &str = "TextureFile";
    const MAX_OBJECTS: usize = 256;
    let bytes = &*container.bytes;
    memchr::memmem::find_iter(bytes, PREFIX).take(MAX_OBJECTS).filter_map(move |start| {
        let after_template = bytes.get(start + PREFIX.len() + "name".len()..)?;
        let object = &after_template[..after_template.len().min(limits::NAME_BYTES.max)];
        match container.float_bytes {
            Some(float_bytes) => first_string(BinaryLexer::new(object, 0, float_bytes)),
            None if ends_in_comment(&bytes[..start]) => None,
            None => first_string(TextLexer::new(object, 0)),
        }
    })
}

/// Returns whether a comment may have begun on the last line of a text. Only the end of a long line is looked at.
fn ends_in_comment(text: &[u8]) -> bool {
    let line = text.iter().rev().take(limits::NAME_BYTES.max).take_while(|byte| !b"\r\n".contains(byte));
    line.copied().any(|byte| b"#/".contains(&byte))
}

/// Returns the string that follows an object's optional name and its opening brace.
fn first_string<'a>(mut lexer: impl Lexer<'a>) -> Option<&'a [u8]> {
    (0..3).find_map(|_| if let Ok(Token::String(text)) = lexer.token() { Some(text) } else { None })
}
