//! Writing to the terminal. Answers go to standard output, and all else to standard error.

use std::io::{ErrorKind, Write};
use std::path::Path;

use polykiln::internals::check::report::printable;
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
    Ok((text + "\n").into_bytes())
}
