//! Parses COB files. The code is decoded only as it runs, because compilers leave text between the functions.

use crate::assets::reader::Reader;
use crate::assets::text::windows_name;
use crate::scene::{ErrorKind, Result, limits};

/// A compiled unit script.
#[derive(Debug, Default)]
pub struct Script {
    #[cfg_attr(not(feature = "internals"), expect(dead_code, reason = "only the tests on real files read it"))]
    pub version: u32,
    /// The number of static variables.
    pub static_count: usize,
    pub functions: Vec<Function>,
    /// The names of the pieces that the script moves.
    pub pieces: Vec<String>,
    pub code: Vec<i32>,
    /// The byte offset of the code in the file, for warnings.
    pub code_offset: usize,
}

/// A function of a script. The game and the script itself can start it.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// The index in [`Script::code`] of the first instruction.
    pub entry: usize,
}

impl Script {
    pub fn parse(file: &[u8]) -> Result<Self> {
        let file = Reader::new(file);
        let mut header = file;
        let version = header.u32()?;
        if !matches!(version, 4..=6) {
            let error = file.error(format!("not a COB script: its version is {version}, not 4 or 6"));
            return Err(error.with_kind(ErrorKind::Unsupported));
        }
        let function_count = limits::SCRIPTS.check(header.u32_as_usize()?)?;
        let piece_count = limits::SCRIPTS.check(header.u32_as_usize()?)?;
        let code_words = header.u32_as_usize()?;
        let static_count = header.u32_as_usize()?.min(limits::SCRIPT_VALUES.max);
        header.skip(4)?;
        let entries_offset = header.u32_as_usize()?;
        let function_names_offset = header.u32_as_usize()?;
        let piece_names_offset = header.u32_as_usize()?;
        let code_offset = header.u32_as_usize()?;

        let function_names = read_names(file.at(function_names_offset), function_count)?;
        let entries = read_words(file.at(entries_offset), function_count)?;
        let function = |(name, entry)| Function { name, entry: to_index(entry) };
        Ok(Self {
            version,
            static_count,
            functions: function_names.into_iter().zip(entries).map(function).collect(),
            pieces: read_names(file.at(piece_names_offset), piece_count)?,
            code: read_words(file.at(code_offset), code_words).map_err(|error| error.context("the code"))?,
            code_offset,
        })
    }

    /// Looks up a function by its exact name, as the game does.
    pub fn function_index(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| function.name == name)
    }
}

/// Reads a word as an unsigned index or offset.
pub(super) fn to_index(word: i32) -> usize {
    word as u32 as usize
}

fn read_words(table: Reader<'_>, count: usize) -> Result<Vec<i32>> {
    table.records(count, 4)?.map(|mut word| word.i32()).collect()
}

/// Reads a table of offsets, and the name at each.
fn read_names(table: Reader<'_>, count: usize) -> Result<Vec<String>> {
    read_words(table, count)?.into_iter().map(|offset| table.at(to_index(offset)).name().map(windows_name)).collect()
}
