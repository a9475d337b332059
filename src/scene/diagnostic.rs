//! Errors, which end a job, and warnings, which do not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::words::{counted, listed};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where in a file something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Byte(usize),
    /// Counted from 1.
    Line(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(offset) => write!(f, "byte {offset}"),
            Self::Line(line) => write!(f, "line {line}"),
        }
    }
}

/// Why something could not be done. It prints as one line: file, place and cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: Option<PathBuf>,
    place: Option<Place>,
    cause: String,
}

impl Error {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Box::new(Details { file: None, place: None, cause: cause.into() }))
    }

    /// A failure of the operating system, such as `Error::io("read", path, &error)`.
    pub fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        let text = error.to_string();
        let reason = text.split(" (os error").next().unwrap_or(&text);
        Self::new(format!("cannot {verb}: {reason}")).in_file(path)
    }

    /// Names the place, unless a more exact one is known already.
    pub fn at(mut self, place: Place) -> Self {
        if self.0.file.is_none() {
            self.0.place.get_or_insert(place);
        }
        self
    }

    /// Names the file, unless the error already belongs to another.
    pub fn in_file(mut self, file: &Path) -> Self {
        let plain = file.strip_prefix(".").ok().filter(|rest| *rest != Path::new(""));
        self.0.file.get_or_insert_with(|| plain.unwrap_or(file).to_owned());
        self
    }

    pub fn without_file(&self) -> String {
        Self(Box::new(Details { file: None, ..(*self.0).clone() })).to_string()
    }

    /// Puts what was being done before the cause.
    pub fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.cause = format!("{what}: {}", self.0.cause);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}: ", file.display())?;
        }
        if let Some(place) = self.0.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

/// The class of a warning, as `--allow` and reports name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// The model has a fault, and the rest of it was used.
    Damaged,
    /// There is nothing to draw, or nothing in view.
    Empty,
    /// The model lacks the clip or view that was asked for, and the default was used.
    Fallback,
    /// A part of the model that has a file of its own, and is no texture.
    MissingFile,
    MissingPalette,
    MissingTexture,
    /// A texture, palette or other file that the model needs was found but cannot be used.
    UnreadableAsset,
}

impl WarningKind {
    pub const ALL: [Self; 7] = [
        Self::Damaged,
        Self::Empty,
        Self::Fallback,
        Self::MissingFile,
        Self::MissingPalette,
        Self::MissingTexture,
        Self::UnreadableAsset,
    ];

    pub fn concerns_shared_files(self) -> bool {
        matches!(self, Self::MissingPalette | Self::UnreadableAsset)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::Empty => "empty",
            Self::Fallback => "fallback",
            Self::MissingFile => "missing-file",
            Self::MissingPalette => "missing-palette",
            Self::MissingTexture => "missing-texture",
            Self::UnreadableAsset => "unreadable-asset",
        }
    }
}

impl FromStr for WarningKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kind| kind.name() == text);
        known.ok_or_else(|| Error::new(format!("expected one of {}", Self::ALL.map(Self::name).join(", "))))
    }
}

/// Something that was wrong but left a picture possible.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: String,
}

/// The warnings of one job: each once, in an order that does not depend on threads.
#[derive(Debug, Default)]
pub struct Warnings(Mutex<Told>);

#[derive(Debug, Default)]
struct Told {
    single: BTreeSet<Warning>,
    /// By kind, noun and advice.
    missing: BTreeMap<(WarningKind, &'static str, String), BTreeSet<String>>,
}

impl Warnings {
    fn told(&self) -> MutexGuard<'_, Told> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, kind: WarningKind, message: impl Into<String>) {
        self.told().single.insert(Warning { kind, message: message.into() });
    }

    /// All that are missing with the same `advice` make one warning, whenever each is noticed.
    pub fn add_missing(&self, kind: WarningKind, noun: &'static str, name: &str, advice: String) {
        self.told().missing.entry((kind, noun, advice)).or_default().insert(name.to_owned());
    }

    pub fn has(&self, kind: WarningKind) -> bool {
        self.to_vec().iter().any(|warning| warning.kind == kind)
    }

    pub fn to_vec(&self) -> Vec<Warning> {
        let told = self.told();
        let gathered = told.missing.iter().map(|((kind, noun, advice), names)| {
            let count = counted(names.len(), &format!("missing {noun}"));
            let names = listed(&Vec::from_iter(names));
            Warning { kind: *kind, message: format!("{count} ({names}): {advice}") }
        });
        told.single.iter().cloned().chain(gathered).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
