//! Says why a picture differs from its golden, by comparing what each was made from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::VERSION;
use super::origin::Origin;

/// What has changed since a golden was accepted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChangeCause {
    pub kind: CauseKind,
    /// The inputs that have changed, gone or appeared.
    pub files: Vec<String>,
    /// The names of the options that have changed.
    pub options: Vec<String>,
    /// A sentence for each change. Failures are grouped by these.
    pub changes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CauseKind {
    Input,
    Options,
    Renderer,
    #[default]
    Unknown,
}

/// What a manifest says about a golden.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    pub origin: Option<&'a Origin>,
    /// The version of polykiln that made it, if that is known and is not this one.
    pub other_version: Option<&'a str>,
}

impl ChangeCause {
    /// Compares a golden's origin with a picture's. `whose` says where an option comes from, as in `the plan's`.
    ///
    /// An edited or deleted file is the likeliest cause, then an option, and then a file that came or went, since the others
    /// can make a model use other files. The renderer is blamed last, because it changes often without changing a picture.
    pub fn find(
        recorded: Recorded<'_>,
        now: &Origin,
        whose: impl Fn(&str) -> &'static str,
        is_deleted: impl Fn(&str) -> bool,
    ) -> Self {
        let mut cause = Self::default();
        let Some(then) = recorded.origin else {
            cause
                .changes
                .push("the cause is unknown, since the manifest does not say what the golden was made from".into());
            return cause;
        };
        let is_edited = |&(input, digest): &(&String, &String)| now.inputs.get(input).is_some_and(|new| new != digest);
        let edited = then.inputs.iter().filter(is_edited).map(|(input, _)| Origin::file_of(input));
        for file in BTreeSet::from_iter(edited) {
            cause.add_file(file, "changed");
        }
        let is_gone = |file: &&str| !now.inputs.contains_key(*file) && is_deleted(file);
        for file in files_only_in(&then.inputs, &now.inputs).into_iter().filter(is_gone) {
            cause.add_file(file, "is gone");
        }
        for name in BTreeSet::from_iter(then.options.keys().chain(now.options.keys())) {
            cause.add_option(name, [then, now].map(|origin| origin.options.get(name)), whose(name));
        }
        if cause.changes.is_empty() {
            cause.add_files_that_came_or_went(&then.inputs, &now.inputs);
        }
        if cause.changes.is_empty() && (then.renderer != now.renderer || recorded.other_version.is_some()) {
            let versions = match recorded.other_version {
                Some(version) => format!("from {version} to {VERSION}"),
                None => format!("from build {} to {}", then.renderer, now.renderer),
            };
            cause.add(CauseKind::Renderer, format!("polykiln changed, {versions}"));
        }
        if cause.changes.is_empty() {
            cause.changes.push("no input or option changed, nor did polykiln: the golden may have been edited".into());
        }
        for (clips, others, state) in [(&then.clips, &now.clips, "gone"), (&now.clips, &then.clips, "new")] {
            let only_here = clips.iter().filter(|clip| !others.contains(clip));
            cause.changes.extend(only_here.map(|clip| format!("the clip {clip} is {state}")));
        }
        cause
    }

    /// Adds a change. The first one decides the kind.
    fn add(&mut self, kind: CauseKind, change: String) {
        if self.changes.is_empty() {
            self.kind = kind;
        }
        self.changes.push(change);
    }

    fn add_file(&mut self, file: &str, what_happened: &str) {
        self.files.push(file.to_owned());
        self.add(CauseKind::Input, format!("`{file}` {what_happened}"));
    }

    fn add_option(&mut self, name: &str, values: [Option<&String>; 2], whose: &str) {
        if values[0] == values[1] {
            return;
        }
        let [old, new] = values.map(|value| value.map_or("the default", String::as_str));
        self.options.push(name.to_owned());
        self.add(CauseKind::Options, format!("{whose} {name} changed, from {old} to {new}"));
    }

    fn add_files_that_came_or_went(&mut self, then: &Inputs, now: &Inputs) {
        let gone = files_only_in(then, now);
        let new = files_only_in(now, then);
        let is_used_in = |inputs: &Inputs, file: &str| inputs.keys().any(|input| Origin::file_of(input) == file);
        for &file in gone.union(&new) {
            let what_happened = match [then, now].map(|inputs| is_used_in(inputs, file)) {
                [true, false] => "is no longer found or used",
                [false, true] => "is new",
                _ => "changed",
            };
            self.add_file(file, what_happened);
        }
    }
}

type Inputs = BTreeMap<String, String>;

/// Returns the files of the inputs that the others lack. One that only moved, as a game does between machines, is left out.
fn files_only_in<'a>(inputs: &'a Inputs, others: &Inputs) -> BTreeSet<&'a str> {
    let identity = |(input, digest): (&String, &String)| [input.rsplit('/').next().unwrap_or(input), digest].concat();
    let known = BTreeSet::from_iter(others.iter().map(identity));
    inputs.iter().filter(|&input| !known.contains(&identity(input))).map(|(input, _)| Origin::file_of(input)).collect()
}
