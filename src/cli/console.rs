//! Writing to the terminal. Answers go to standard output, and all else to standard error.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use polykiln::internals::check::report::printable;
use polykiln::internals::output::write_file;
use polykiln::internals::scene::{Error, Result};

pub fn note(line: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// A reader that has had enough, such as `head`, is no failure.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

pub fn write_lines(lines: &[String]) -> Result<()> {
    write(lines.iter().map(|line| printable(line.trim_end()) + "\n").collect::<String>().as_bytes())
}

pub fn json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| Error::new(format!("cannot write JSON: {error}")))?;
    // JSON allows these in its strings, and terminals obey them.
    let escaped = |letter: char| match letter {
        '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    let is_plain = !text.contains(|letter| matches!(letter, '\u{7f}'..='\u{9f}'));
    Ok((if is_plain { text } else { text.chars().map(escaped).collect() } + "\n").into_bytes())
}

/// Whether a file holds something, and `is_like` does not accept its first bytes. A slip on the
/// command line must not cost a model, a plan or a golden.
pub fn holds_something_else(path: &Path, is_like: impl Fn(&[u8]) -> bool) -> bool {
    let mut head = Vec::new();
    path.is_file()
        && std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut head)).is_ok_and(|read| read > 0)
        && !is_like(&head)
}

/// Writes a report to a file that is new or of the same kind, or with `-` to standard output.
pub fn write_report(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == Path::new("-") {
        return write(bytes);
    }
    if holds_something_else(path, |head| head.first() == bytes.first()) {
        return Err(Error::new("this file is no report, so it was not replaced by one").in_file(path));
    }
    write_file(path, bytes)
}
