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
pub mod text;
pub mod tokens;
pub mod vertex_data;

pub use container::{Container, Encoding, has_signature};

use self::binary::BinaryLexer;
use self::container::HEADER_BYTES;
use self::parser::Parser;
use self::text::TextLexer;
use self::tokens::Lexer;
use super::document::Document;
use crate::common::parse_warnings::ParseWarnings;
use crate::scene::{Deadline, Result, Warnings};

/// The result of parsing a file.
pub struct ParsedFile<'a> {
    pub container: Container<'a>,
    pub document: Document,
    /// The damage that the parser recovered from. Its offsets are for [`Container::location`].
    pub warnings: ParseWarnings,
}

/// Parses a file in any encoding. Damage to its compression is reported to `warnings`.
pub fn parse<'a>(file: &'a [u8], deadline: Deadline, warnings: &Warnings) -> Result<ParsedFile<'a>> {
    let container = Container::open(file, deadline, warnings)?;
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
