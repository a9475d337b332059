//! The COB file. Its code is decoded only as it runs, since compilers leave text between functions.

use crate::assets::reader::Reader;
use crate::assets::text::windows_name;
use crate::scene::{Result, limits};

#[derive(Debug, Default)]
pub struct Script {
    pub version: u32,
    pub statics: usize,
    pub functions: Vec<Function>,
    pub pieces: Vec<String>,
    pub code: Vec<i32>,
    /// Where the code starts in the file.
    pub code_offset: usize,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// An index into the code.
    pub entry: usize,
}

impl Script {
    pub fn parse(file: &[u8]) -> Result<Self> {
        let mut header = Reader::new(file);
        let version = header.u32()?;
        if !matches!(version, 4..=6) {
            return Err(header.at(0).error(format!("not a COB script: its version is {version}, not 4 or 6")));
        }
        let functions = limits::SCRIPTS.check(header.size()?)?;
        let pieces = limits::SCRIPTS.check(header.size()?)?;
        let words = header.size()?;
        let statics = header.size()?.min(limits::SCRIPT_VALUES.max);
        header.skip(4)?;
        let [entries, function_names, piece_names, code_offset] = [(); 4].map(|()| header.size());
        let table = |offset: usize, count: usize| {
            header.at(offset).records(count, 4)?.map(|mut word| word.i32()).collect::<Result<Vec<_>>>()
        };
        let names = |offset: usize, count: usize| {
            let name = |pointer: i32| header.at(pointer as u32 as usize).name().map(windows_name);
            table(offset, count)?.into_iter().map(name).collect::<Result<Vec<_>>>()
        };
        let functions = names(function_names?, functions)?.into_iter().zip(table(entries?, functions)?);
        let code_offset = code_offset?;
        Ok(Self {
            version,
            statics,
            functions: functions.map(|(name, entry)| Function { name, entry: entry as u32 as usize }).collect(),
            pieces: names(piece_names?, pieces)?,
            code: table(code_offset, words).map_err(|error| error.context("the code"))?,
            code_offset,
        })
    }

    /// The game asks by exact name.
    pub fn function(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| function.name == name)
    }
}
