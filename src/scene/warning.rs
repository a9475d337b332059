//! Warnings, which report a problem without ending the job.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::words::{counted, listed};
use super::{Error, Result};

/// The category of a warning, as `--allow` and reports name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// The picture is as the file says, but it shows the model badly, or not as its author is likely to have meant.
    Appearance,
    /// Part of the model is damaged, and the rest was used.
    Damaged,
    /// There is nothing to draw, or nothing in view.
    Empty,
    /// The model lacks the clip or view that was asked for, and the default was used.
    Fallback,
    /// The game would take a texture from its tables, and it was chosen by its name instead.
    Guess,
    /// A file that holds part of the model, other than a texture, was not found.
    MissingFile,
    MissingPalette,
    MissingTexture,
    /// A texture, palette or other file that the model needs was found but cannot be used.
    UnreadableAsset,
}

impl WarningKind {
    pub const ALL: [Self; 9] = [
        Self::Appearance,
        Self::Damaged,
        Self::Empty,
        Self::Fallback,
        Self::Guess,
        Self::MissingFile,
        Self::MissingPalette,
        Self::MissingTexture,
        Self::UnreadableAsset,
    ];

    /// Returns whether many models are likely to get the same warning, so that a batch should print it once.
    pub fn concerns_shared_files(self) -> bool {
        matches!(self, Self::MissingPalette | Self::UnreadableAsset)
    }

    /// Returns whether `--strict` fails on it. A guess is no fault of the model.
    pub fn is_fault(self) -> bool {
        self != Self::Guess
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Appearance => "appearance",
            Self::Damaged => "damaged",
            Self::Empty => "empty",
            Self::Fallback => "fallback",
            Self::Guess => "guess",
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
        known.ok_or_else(|| Error::invalid_option(format!("expected one of {}", Self::ALL.map(Self::name).join(", "))))
    }
}

/// A problem that did not prevent a picture. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Warning {
    pub(crate) kind: WarningKind,
    pub(crate) message: String,
}

impl Warning {
    /// Splits a warning of missing or guessed files into their list and its advice.
    pub(crate) fn split_advice(&self) -> Option<(&str, &str)> {
        let is_list = matches!(self.kind, WarningKind::Guess | WarningKind::MissingFile | WarningKind::MissingTexture);
        let end = self.message.find("): ").filter(|_| is_list)? + 1;
        Some((&self.message[..end], &self.message[end + 2..]))
    }

    /// Returns the category as `--allow` names it, such as `missing-texture`. Later releases may add kinds.
    pub fn kind(&self) -> &str {
        self.kind.name()
    }

    /// Prefixes the message with a model's path, if one is given.
    pub(crate) fn about(self, model: Option<&Path>) -> Self {
        match model {
            Some(model) => Self { message: format!("{}: {}", model.display(), self.message), ..self },
            None => self,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// A set of warnings that threads can add to. Its order does not depend on the threads.
#[derive(Debug, Default)]
pub struct Warnings(Mutex<WarningSet>);

#[derive(Debug, Default)]
struct WarningSet {
    single: BTreeSet<Warning>,
    /// The names of missing files, grouped so that each group makes one warning.
    missing: BTreeMap<MissingGroup, BTreeSet<String>>,
    /// The warnings of other models that this one is drawn with, by their files.
    linked: Vec<(PathBuf, Arc<Warnings>)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct MissingGroup {
    kind: WarningKind,
    noun: &'static str,
    advice: String,
}

impl Warnings {
    fn lock(&self) -> MutexGuard<'_, WarningSet> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, kind: WarningKind, message: impl Into<String>) {
        self.lock().single.insert(Warning { kind, message: message.into() });
    }

    /// Records a missing or guessed file. All files with the same kind, noun and advice are reported in one warning.
    pub fn add_missing(&self, kind: WarningKind, noun: &'static str, name: &str, advice: String) {
        self.lock().missing.entry(MissingGroup { kind, noun, advice }).or_default().insert(name.to_owned());
    }

    /// Adds the warnings about another file that the model uses, each prefixed with that file's path.
    pub fn add_from(&self, file: &Path, others: &Self) {
        let others = others.to_vec().into_iter().map(|warning| warning.about(Some(file)));
        self.lock().single.extend(others);
    }

    /// Returns a new set for another file, whose warnings also count as these, prefixed with that file's path.
    pub fn linked(&self, file: &Path) -> Arc<Self> {
        let linked = Arc::<Self>::default();
        self.lock().linked.push((file.to_owned(), Arc::clone(&linked)));
        linked
    }

    pub fn has(&self, kind: WarningKind) -> bool {
        self.to_vec().iter().any(|warning| warning.kind == kind)
    }

    /// Returns the warnings, sorted by kind and message.
    pub fn to_vec(&self) -> Vec<Warning> {
        let set = self.lock();
        let mut all = set.single.clone();
        for (MissingGroup { kind, noun, advice }, names) in &set.missing {
            let state = if *kind == WarningKind::Guess { "guessed" } else { "missing" };
            let count = counted(names.len(), &format!("{state} {noun}"));
            let names = listed(&Vec::from_iter(names));
            all.insert(Warning { kind: *kind, message: format!("{count} ({names}): {advice}") });
        }
        for (file, warnings) in &set.linked {
            all.extend(warnings.to_vec().into_iter().map(|warning| warning.about(Some(file))));
        }
        all.into_iter().collect()
    }
}
