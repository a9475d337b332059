//! Finds a model's clips by the names that users type.

use super::name_glob;
use crate::scene::Model;
use crate::scene::words::listed;

/// The name that selects the rest pose.
pub const REST_POSE: &str = "none";

/// What a clip name selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClipSelection {
    RestPose,
    Clip(usize),
}

impl ClipSelection {
    /// Returns the model's idle clip, or the rest pose if it has none.
    pub fn idle(model: &dyn Model) -> Self {
        model.idle_clip().map_or(Self::RestPose, Self::Clip)
    }

    pub fn index(self) -> Option<usize> {
        match self {
            Self::RestPose => None,
            Self::Clip(index) => Some(index),
        }
    }
}

/// Finds a clip by its index, its exact name, its name in any letter case, or the start of its name, in that order.
///
/// Failing those, `idle` selects the model's default clip, whatever that is called.
pub fn find(model: &dyn Model, wanted: &str) -> Option<ClipSelection> {
    if wanted == REST_POSE {
        return Some(ClipSelection::RestPose);
    }
    let names = model.clip_names();
    let lower_case = wanted.to_lowercase();
    let index = (wanted.parse().ok().filter(|&index| index < names.len()))
        .or_else(|| names.iter().position(|&name| name == wanted))
        .or_else(|| names.iter().position(|name| name.to_lowercase() == lower_case))
        .or_else(|| names.iter().position(|name| name.to_lowercase().starts_with(&lower_case)));
    match index {
        Some(index) => Some(ClipSelection::Clip(index)),
        None if lower_case == "idle" => Some(ClipSelection::idle(model)),
        None => None,
    }
}

/// Returns whether a text stands for all the clips that it matches, and not for one.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Returns the index and text of each name that a glob matches, in any letter case.
pub fn matching<'n>(names: impl IntoIterator<Item = &'n str>, glob: &str) -> Vec<(usize, &'n str)> {
    let Some(glob) = name_glob(glob) else { return Vec::new() };
    names.into_iter().enumerate().filter(|(_, name)| glob.is_match(name)).collect()
}

/// Returns the warning for a clip that the model lacks.
pub fn describe_miss(model: &dyn Model, name: &str) -> String {
    format!("no clip `{name}`, so the default pose was used; {}", describe_available(model))
}

/// Lists the model's clips, for a message about one that it lacks.
pub fn describe_available(model: &dyn Model) -> String {
    const MAX_LISTED_IN_FULL: usize = 64;
    let names = model.clip_names();
    let entries: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} `{name}`")).collect();
    let list = match entries.len() {
        0 => "none".to_owned(),
        1..=MAX_LISTED_IN_FULL => entries.join(", "),
        _ => listed(&entries),
    };
    format!("the model has {list}")
}
