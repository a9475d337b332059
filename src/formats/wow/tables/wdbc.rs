//! The parser of WDBC files: rows of 32-bit fields, followed by a block of strings.

use std::ops::Range;

use crate::assets::reader::{Reader, until_nul};
use crate::assets::text;
use crate::scene::{Error, ErrorKind, Result, limits};

const HEADER_BYTES: usize = 20;
const FIELD_BYTES: usize = 4;

/// A table whose rows and strings lie within its file.
pub struct Table {
    bytes: Vec<u8>,
    pub field_count: usize,
    rows: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    fields: &'a [[u8; FIELD_BYTES]],
    strings: &'a [u8],
}

impl Table {
    /// Parses a table that has one of these numbers of fields, by which its versions are told apart.
    pub fn parse(bytes: Vec<u8>, field_counts: &[usize]) -> Result<Self> {
        if !bytes.starts_with(b"WDBC") {
            return Err(Error::unsupported("not a table of clients 1.12 to 3.3.5: it does not start with WDBC"));
        }
        let mut header = Reader::new(&bytes).at(4);
        let row_count = header.u32_as_usize()?;
        let field_count = header.u32_as_usize()?;
        let row_bytes = header.u32_as_usize()?;
        let string_bytes = header.u32_as_usize()?;
        if !field_counts.contains(&field_count) || row_bytes != FIELD_BYTES * field_count {
            let cause =
                format!("rows of {field_count} fields in {row_bytes} bytes are not those of 1.12, 2.4.3 or 3.3.5");
            return Err(header.at(8).error(cause).with_kind(ErrorKind::Unsupported));
        }
        header.skip(limits::TABLE_ROWS.check(row_count)? * row_bytes)?;
        let rows = HEADER_BYTES..header.offset();
        header.skip(string_bytes)?;
        Ok(Self { bytes, field_count, rows })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.rows.len() / (FIELD_BYTES * self.field_count)).map(|index| self.row(index))
    }

    /// Returns a row by its position in [`Table::rows`].
    pub fn row(&self, index: usize) -> Row<'_> {
        let fields = self.bytes[self.rows.clone()].as_chunks().0;
        Row { fields: &fields[index * self.field_count..][..self.field_count], strings: &self.bytes[self.rows.end..] }
    }
}

impl Row<'_> {
    /// Returns a field, or 0 if the table has too few.
    pub fn number(self, field: usize) -> u32 {
        self.fields.get(field).map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    /// Returns the string that a field points to, or `None` if it is empty or out of range.
    pub fn text(self, field: usize) -> Option<String> {
        let rest = self.strings.get(self.number(field) as usize..)?;
        let bytes = until_nul(&rest[..rest.len().min(limits::NAME_BYTES.max)]).trim_ascii();
        (!bytes.is_empty()).then(|| text::legacy_name(bytes))
    }
}
