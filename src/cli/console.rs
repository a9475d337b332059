//! Writing to the terminal. Answers go to standard output, and all else to standard error.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::check::report::printable;
use crate::farm::guard::refuse_foreign;
use crate::farm::write::write_file;
use crate::scene::{Error, Result};

pub fn note(line: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// A reader that has had enough, such as `head`, is no failure.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), error))
        }
        _ => Ok(()),
    }
}

pub fn write_lines(lines: &[String]) -> Result<()> {
    write(lines.iter().map(|line| printable(line.trim_end()) + "\n").collect::<String>().as_bytes())
}

pub fn json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|error| Error::invalid_option(format!("cannot write JSON: {error}")))?;
    // JSON allows these in its strings, and terminals obey them.
    let escaped = |letter: char| match letter {
        '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    let is_plain = !text.contains(|letter| matches!(letter, '\u{7f}'..='\u{9f}'));
    Ok((if is_plain { text } else { text.chars().map(escaped).collect() } + "\n").into_bytes())
}

/// Writes a report to a file that is new or of the same kind, or with `-` to standard output.
pub fn write_report(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new("-") {
        return write(bytes);
    }
    refuse_foreign(path, bytes)?;
    write_file(path, bytes)
}
