//! Builds and times a large CASC storage.
//!
//! - `bench-casc build FOLDER FILES SAMPLE` installs the files of the folder SAMPLE among FILES others.
//! - `bench-casc tables FOLDER [LISTFILE]` prints the milliseconds to read and decompress the tables.
//! - `bench-casc open FOLDER NAME [LISTFILE]` prints the milliseconds to open the storage and read a file by name.

#[allow(dead_code)]
#[path = "../../tests/it/builders/casc.rs"]
mod casc;
#[allow(dead_code)]
#[path = "../../tests/it/builders/casc_tables.rs"]
mod casc_tables;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use polykiln::internals::assets::{CascOptions, Store};

type Files = Vec<(String, Vec<u8>)>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let start = Instant::now();
    match &arguments[..] {
        [command, folder, count, sample] if command == "build" => {
            build(folder.as_ref(), count.parse()?, sample.as_ref())?
        }
        [command, folder, listfile @ ..] if command == "tables" => read_tables(folder.as_ref(), listfile)?,
        [command, folder, name, listfile @ ..] if command == "open" => {
            let options = CascOptions { product: None, listfile: listfile.first().map(PathBuf::from) };
            Store::default().for_game(options).read(&Path::new(folder).join(name))?;
        }
        _ => return Err("usage: bench-casc build|tables|open FOLDER ...".into()),
    }
    println!("{}", start.elapsed().as_secs_f64() * 1e3);
    Ok(())
}

fn build(folder: &Path, fillers: u32, sample: &Path) -> Result<()> {
    let mut files = Files::new();
    for entry in walkdir::WalkDir::new(sample)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        files.push((entry.path().strip_prefix(sample)?.to_string_lossy().into_owned(), std::fs::read(entry.path())?));
    }
    let game = casc::Game { fillers, ..casc::Game::new(casc_tables::RootForm::Version2, files) };
    for (name, bytes) in game.installed().into_iter().chain([("listfile.csv".to_owned(), game.listfile().into())]) {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, bytes)?;
    }
    Ok(())
}

/// Reads the indexes and the data files, of which the tables are all but a thousandth, and inflates every chunk.
fn read_tables(folder: &Path, listfile: &[String]) -> Result<()> {
    const ENTRY_HEADER_BYTES: usize = 30;
    for file in listfile {
        black_box(std::fs::read(file)?);
    }
    let mut output = Vec::new();
    for entry in std::fs::read_dir(folder.join("Data/data"))? {
        let path = entry?.path();
        let file = black_box(std::fs::read(&path)?);
        let word = |at: usize| u32::from_be_bytes([file[at], file[at + 1], file[at + 2], file[at + 3]]) as usize;
        let mut offset = 0;
        while offset < file.len() && path.extension() != Some("idx".as_ref()) {
            let header = offset + ENTRY_HEADER_BYTES;
            offset = header + word(header + 4);
            for record in (header + 12..offset).step_by(24) {
                let chunk = &file[offset..][..word(record)];
                offset += chunk.len();
                if let [b'Z', stream @ ..] = chunk {
                    output.resize(word(record + 4), 0);
                    if !polykiln::internals::assets::archive::casc::blte::inflate_exactly(
                        stream,
                        black_box(&mut output),
                    ) {
                        return Err("a chunk is damaged".into());
                    }
                }
            }
        }
    }
    Ok(())
}
