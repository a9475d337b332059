//! Errors, which end a job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// The result of anything in polykiln that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A position in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Byte(usize),
    /// A line number, counted from 1.
    Line(usize),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Line(line) => write!(f, "line {line}"),
        }
    }
}

/// The category of an [`Error`]. Later releases may add kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, or cannot be read or written. The error's `source` is the [`io::Error`].
    Io,
    /// A file is of a type or version that polykiln does not read.
    Unsupported,
    /// A file is too damaged to use.
    Malformed,
    /// An input or a request exceeds one of the documented limits, or the available memory.
    Limit,
    /// An option is unknown, has an invalid value, or conflicts with another option or with the model.
    InvalidOption,
    /// The work took longer than its timeout.
    Timeout,
    /// polykiln has a bug.
    Internal,
}

/// The reason why an operation failed. It prints as one line: file, location and cause.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    location: Option<Location>,
    message: String,
    /// The underlying error. It is shared because every job that needs a cached file gets a copy of that file's error.
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// Returns the category of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the file that the error is about, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, file: None, location: None, message: message.into(), source: None }))
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn invalid_option(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidOption, message)
    }

    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal error: {message}"))
    }

    /// Runs `work`, and turns a panic in it into an error.
    pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Self::internal("please report this file")))
    }

    /// Reports a file that a search did not find.
    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Io, message).with_source(io::Error::from(io::ErrorKind::NotFound))
    }

    /// Reports a failed file operation, as in `Error::io("read", path, error)`.
    pub(crate) fn io(verb: &str, path: &Path, error: io::Error) -> Self {
        Self::from_io(verb, error).in_file(path)
    }

    /// Reports a failed operation on a stream whose file is not known here.
    pub(crate) fn from_io(verb: &str, error: io::Error) -> Self {
        let reason = error.to_string();
        // The error number means nothing to a user, and stays available in the source.
        let number = error.raw_os_error().map(|code| format!(" (os error {code})")).unwrap_or_default();
        let message = format!("cannot {verb}: {}", reason.strip_suffix(&number).unwrap_or(&reason));
        Self::new(ErrorKind::Io, message).with_source(error)
    }

    /// Returns whether the cause was a lack of memory, so that the same work may succeed at another time.
    pub(crate) fn is_out_of_memory(&self) -> bool {
        let source = self.0.source.as_deref().and_then(|source| source.downcast_ref::<io::Error>());
        source.is_some_and(|source| source.kind() == io::ErrorKind::OutOfMemory)
    }

    /// Attaches the error that caused this one.
    pub(crate) fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// Changes the kind, for a caller that knows better where the bad data came from.
    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Sets the location, unless the error already has a location or a file.
    pub(crate) fn at(mut self, location: Location) -> Self {
        if self.0.file.is_none() {
            self.0.location.get_or_insert(location);
        }
        self
    }

    /// Sets the file, unless the error already has one.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        let without_dot = file.strip_prefix(".").ok().filter(|rest| *rest != Path::new(""));
        self.0.file.get_or_insert_with(|| without_dot.unwrap_or(file).to_owned());
        self
    }

    /// Returns the location and the message, for a report that already names the file.
    pub(crate) fn without_file(&self) -> String {
        match self.0.location {
            Some(location) => format!("{location}: {}", self.0.message),
            None => self.0.message.clone(),
        }
    }

    /// Prefixes the message with what was being done.
    pub(crate) fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}: ", file.display())?;
        }
        f.write_str(&self.without_file())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

// Nothing can change a source once it is shared, so a panic cannot leave it half updated.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}
