//! Writes to the terminal. Results go to standard output, and all else to standard error.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::check::report::printable;
use crate::farm::gate::{Claim, FileKind, Gate};
use crate::scene::{Error, Result};

/// Prints a line to standard error, with control characters escaped.
pub fn note(line: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// Writes to standard output. It is not an error if the reader, such as `head`, has closed the pipe.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), error))
        }
        _ => Ok(()),
    }
}

/// Prints lines to standard output, with control characters escaped.
pub fn write_lines(lines: &[String]) -> Result<()> {
    write(lines.iter().map(|line| printable(line.trim_end()) + "\n").collect::<String>().as_bytes())
}

/// Prints lines to standard output or, if one of these reports is written there, to standard error.
pub fn write_lines_beside(reports: &[Option<&Path>], lines: &[String]) -> Result<()> {
    if !reports.iter().flatten().any(|path| is_standard_stream(path)) {
        return write_lines(lines);
    }
    lines.iter().for_each(|line| note(line.trim_end()));
    Ok(())
}

/// Returns a value as indented JSON that is safe to print.
pub fn json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    printable_json(serde_json::to_string_pretty(value))
}

/// Returns a value as one line of JSON that is safe to print.
pub fn json_line(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    printable_json(serde_json::to_string(value))
}

fn printable_json(text: serde_json::Result<String>) -> Result<Vec<u8>> {
    let text = text.map_err(|error| Error::internal(format!("cannot write JSON: {error}")))?;
    let mut escaped = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        match character {
            // JSON allows these control characters in its strings, and terminals obey them.
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped.push('\n');
    Ok(escaped.into_bytes())
}

/// Returns whether a path stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Fails early if a report of this kind could not be written to `path` at the end of a run.
pub fn check_report(gate: &Gate, path: Option<&Path>, kind: FileKind) -> Result<()> {
    path.filter(|path| !is_standard_stream(path)).map_or(Ok(()), |path| gate.check(path, Claim::Kind(kind)))
}

/// Writes a report to a file, or to standard output if the path is `-`.
pub fn write_report(gate: &Gate, path: &Path, kind: FileKind, bytes: &[u8]) -> Result<()> {
    if is_standard_stream(path) { write(bytes) } else { gate.write(path, Claim::Kind(kind), bytes) }
}
