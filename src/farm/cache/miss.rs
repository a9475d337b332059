//! The reasons why a task must run, which `run --dry-run` prints.

use std::fmt;

use crate::assets::journal::Lookup;
use crate::farm::BUILD;
use crate::scene::Error;

/// Why the cache has no usable result for a task.
pub enum CacheMiss {
    Disabled,
    NoEntry,
    DamagedEntry,
    /// The entry was written by the build of polykiln that is named.
    OtherBuild(String),
    /// It failed, or one of its files was saved while it ran.
    Unreliable,
    InputError(Error),
    OptionsChanged,
    /// A file was found through the plan's folder, which has since been renamed.
    PlanDirRenamed,
    InputChanged(Box<InputChange>),
    /// An output is missing or was altered.
    BadOutput(Error),
}

/// A lookup whose answer is not what it was.
pub struct InputChange {
    /// The first path of the scope that was searched.
    pub(super) scope: String,
    pub(super) lookup: Lookup,
    pub(super) was_found: bool,
    pub(super) is_found: bool,
}

impl fmt::Display for CacheMiss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disabled => f.write_str("there is no cache"),
            Self::NoEntry => f.write_str("it is not in the cache"),
            Self::DamagedEntry => f.write_str("its entry in the cache is damaged"),
            Self::OtherBuild(build) => write!(f, "polykiln was {build}, and is {BUILD}"),
            Self::Unreliable => f.write_str("its last run failed, or a file changed during that run"),
            Self::OptionsChanged => f.write_str("its options changed"),
            Self::PlanDirRenamed => f.write_str("its root is above the plan, whose folder has another name"),
            Self::InputChanged(change) => change.fmt(f),
            Self::InputError(error) | Self::BadOutput(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for InputChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = &self.scope;
        let change = match (self.was_found, self.is_found) {
            (false, _) => "is there now",
            (true, false) => "is gone",
            (true, true) => "changed",
        };
        match &self.lookup {
            Lookup::Content | Lookup::Prefix(_) => write!(f, "{scope} {change}"),
            Lookup::Find(path) | Lookup::HasFolder(path) => write!(f, "{} {change}", path.trim_start_matches('/')),
            Lookup::Index(name, key) => write!(f, "{name} `{key}` {change}"),
            Lookup::Files(folder, extension) => write!(f, "the {extension} files in {scope}/{folder} changed"),
            Lookup::Folders(folder) => write!(f, "the folders in {scope}/{folder} changed"),
            Lookup::Archives | Lookup::Game => write!(f, "the archives of {scope} changed"),
            Lookup::Marker(_) => f.write_str("the model's root changed"),
        }
    }
}
