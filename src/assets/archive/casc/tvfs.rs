//! TVFS manifests, which give the encoded keys of files by their names. A manifest may mount others.

use std::collections::BTreeSet;

use super::EncodedKey;
use crate::assets::reader::Reader;
use crate::assets::text::legacy_name;
use crate::scene::{Error, ErrorKind, Result, limits};

const NODE_VALUE: u8 = 0xff;
const BRANCH: u32 = 1 << 31;
const MAX_SPANS: u8 = 224;

/// A part of a file that is packed by itself.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub key: EncodedKey,
    pub len: u32,
}

pub struct File {
    pub name: String,
    pub spans: Box<[Span]>,
}

/// Reads a manifest and those that it mounts, each of which becomes a folder. `manifests` has the keys of all of them.
pub fn read_all(
    root: &EncodedKey,
    manifests: &BTreeSet<EncodedKey>,
    read: impl Fn(&EncodedKey) -> Result<Vec<u8>>,
) -> Result<Vec<File>> {
    struct Mount {
        folder: String,
        key: EncodedKey,
        depth: usize,
    }
    let mut files = Vec::new();
    let mut cost = 0;
    let mut pending = vec![Mount { folder: String::new(), key: *root, depth: 0 }];
    while let Some(Mount { folder, key, depth }) = pending.pop() {
        limits::FOLDER_DEPTH.check(depth)?;
        let manifest = match read(&key) {
            // The manifest of a locale or of graphics that were not installed may be absent.
            Err(error) if depth > 0 && error.kind() == ErrorKind::Io => continue,
            manifest => manifest?,
        };
        cost = limits::ARCHIVE_NAMES.check(cost + manifest.len())?;
        for File { name, spans } in parse(&manifest).map_err(|error| error.context("a TVFS table"))? {
            let name = format!("{folder}{name}");
            cost = limits::ARCHIVE_NAMES.check(cost + name.len() + size_of_val(&*spans))?;
            match &*spans {
                [only] if manifests.contains(&only.key) => {
                    pending.push(Mount { folder: name + "/", key: only.key, depth: depth + 1 })
                }
                _ => files.push(File { name, spans }),
            }
        }
    }
    Ok(files)
}

/// Parses one manifest.
pub fn parse(manifest: &[u8]) -> Result<Vec<File>> {
    let file = Reader::new(manifest);
    let [signature @ .., _header_len, key_len, _]: [u8; 8] = file.at(0).array()?;
    if signature != *b"TVFS\x01" || usize::from(key_len) != size_of::<EncodedKey>() {
        return Err(Error::malformed("it is damaged, or of an unknown version"));
    }
    let table =
        |field: usize| file.at(file.at(field).u32_be()? as usize).section(file.at(field + 4).u32_be()? as usize);
    let mut parser = Parser { spans: table(20)?, containers: table(28)?, name: Vec::new(), files: Vec::new(), cost: 0 };
    parser.read_branch(table(12)?, 0)?;
    Ok(parser.files)
}

/// Walks the path table, which is a prefix tree.
struct Parser<'a> {
    spans: Reader<'a>,
    containers: Reader<'a>,
    /// The name so far.
    name: Vec<u8>,
    files: Vec<File>,
    /// The memory that `files` takes.
    cost: usize,
}

impl Parser<'_> {
    fn read_branch(&mut self, mut entries: Reader<'_>, depth: usize) -> Result<()> {
        limits::NESTING.check(depth)?;
        let branch_len = self.name.len();
        while !entries.rest().is_empty() {
            self.read_separator(&mut entries)?;
            if entries.rest().first().is_some_and(|&len| len != NODE_VALUE) {
                let len = entries.u8()?;
                self.name.extend(entries.bytes(len.into())?);
            }
            self.read_separator(&mut entries)?;
            limits::NAME_BYTES.check(self.name.len())?;
            if entries.rest().first() != Some(&NODE_VALUE) {
                self.end_folder();
                continue;
            }
            entries.skip(1)?;
            match entries.u32_be()? {
                // A branch's length includes the value itself.
                value if value >= BRANCH => {
                    self.read_branch(entries.section(((value - BRANCH) as usize).saturating_sub(4))?, depth + 1)?
                }
                value => self.read_file(value as usize)?,
            }
            self.name.truncate(branch_len);
        }
        Ok(())
    }

    fn read_separator(&mut self, entries: &mut Reader<'_>) -> Result<()> {
        if entries.rest().first() == Some(&0) {
            entries.skip(1)?;
            self.end_folder();
        }
        Ok(())
    }

    fn end_folder(&mut self) {
        if self.name.last().is_some_and(|&last| last != b'/') {
            self.name.push(b'/');
        }
    }

    fn read_file(&mut self, span_offset: usize) -> Result<()> {
        let mut record = self.spans.at(self.spans.offset().saturating_add(span_offset));
        let count = record.u8()?;
        if !(1..=MAX_SPANS).contains(&count) {
            return Ok(());
        }
        // An offset into the container table has as many bytes as that table's length needs.
        let offset_bytes = self.containers.rest().len().max(1).ilog2() as usize / 8 + 1;
        let read_span = |_| {
            record.skip(4)?;
            let len = record.u32_be()?;
            let offset = record.bytes(offset_bytes)?.iter().fold(0, |offset, &byte| offset << 8 | usize::from(byte));
            Ok(Span { key: self.containers.at(self.containers.offset().saturating_add(offset)).array()?, len })
        };
        let spans: Box<[Span]> = (0..count).map(read_span).collect::<Result<_>>()?;
        self.cost =
            limits::ARCHIVE_NAMES.check(self.cost + size_of::<File>() + self.name.len() + size_of_val(&*spans))?;
        self.files.push(File { name: legacy_name(&self.name), spans });
        Ok(())
    }
}
