//! The result for one picture, whether it came from `check` or from `diff`.

use serde::{Deserialize, Serialize};

use super::VERSION;
use super::atlas::is_atlas;
use super::cause::{CauseKind, ChangeCause};
use super::origin::Origin;
use crate::explain::DifferenceCauses;
use crate::output::product::ChangedClip;
use crate::scene::Warning;
use crate::scene::words::counted;

/// How a picture compares with its golden. The variants run from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Error,
    SizeChanged,
    Changed,
    /// There is no golden for it.
    New,
    /// There is a golden, but nothing makes the picture any more.
    Stale,
    Pass,
}

impl Verdict {
    pub const ALL: [Self; 6] = [Self::Error, Self::SizeChanged, Self::Changed, Self::New, Self::Stale, Self::Pass];

    /// Returns the name that reports show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::SizeChanged => "size changed",
            Self::Changed => "changed",
            Self::New => "new",
            Self::Stale => "stale",
            Self::Pass => "pass",
        }
    }
}

/// A test case: the result of comparing one picture.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// The picture's path below the folders that are compared.
    pub name: String,
    pub result: Verdict,
    /// What was found, with the measured numbers beside the allowed ones.
    pub detail: String,
    /// The model's path.
    pub input: Option<String>,
    /// The number of pixels that changed in the worst frame.
    pub pixels: usize,
    /// The greatest difference in one channel of those pixels.
    pub levels: u8,
    /// The index of the worst frame, in an animation.
    pub frame: Option<usize>,
    /// What has changed since the golden was accepted.
    #[serde(default)]
    pub cause: Option<ChangeCause>,
    /// The clips that differ in a picture of poses, with the most changed first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<ChangedClip>,
    /// The parts and rules under the changed pixels.
    #[serde(rename = "why")]
    pub causes: Option<DifferenceCauses>,
    /// The version of polykiln that made the golden, if it is not the running one.
    #[serde(rename = "made_by")]
    pub golden_version: Option<String>,
    /// The rules that the picture was drawn without.
    #[serde(skip)]
    pub disabled_rules: Vec<String>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    /// The time that its job took, divided equally among the job's pictures.
    #[serde(skip)]
    pub seconds: f64,
    /// The fraction of the worst frame's pixels that changed.
    #[serde(skip)]
    pub changed_fraction: f64,
    /// What the picture was made from, if accepting it would record that.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

impl Case {
    pub fn new(name: &str, result: Verdict, detail: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            result,
            detail: detail.into(),
            input: None,
            pixels: 0,
            levels: 0,
            frame: None,
            cause: None,
            clips: Vec::new(),
            causes: None,
            golden_version: None,
            disabled_rules: Vec::new(),
            warnings: Vec::new(),
            seconds: 0.0,
            changed_fraction: 0.0,
            origin: None,
        }
    }

    /// Returns whether there is a picture to show on either side.
    pub fn has_pictures(&self) -> bool {
        self.result != Verdict::Error && !is_atlas(&self.name)
    }

    /// Returns a sentence for each thing that has changed since the golden was accepted.
    pub fn changes(&self) -> &[String] {
        self.cause.as_ref().map_or(&[], |cause| &cause.changes)
    }

    /// Returns lines that say why and where the picture differs. Each list in them has at most `max_causes` items.
    pub fn reasons(&self, max_causes: usize) -> Vec<String> {
        [at_most(max_causes, self.changes().to_vec(), "change"), self.findings(max_causes)].concat()
    }

    /// Returns the [reasons](Case::reasons) that are not among the [changes](Case::changes).
    pub fn findings(&self, max_causes: usize) -> Vec<String> {
        let mut lines: Vec<_> = self.disabled_rules.iter().map(|rule| format!("drawn without rule {rule}")).collect();
        let describe = |ChangedClip { clip, time, from, to, pixels }: &ChangedClip| {
            format!("{pixels} px: clip {clip} at {time} s (it differs from {from} to {to} s)")
        };
        lines.extend(at_most(max_causes, self.clips.iter().map(describe).collect(), "clip"));
        if let Some(causes) = &self.causes {
            lines.extend(causes.report_lines(max_causes));
        }
        let blames_renderer = self.cause.as_ref().is_some_and(|cause| cause.kind == CauseKind::Renderer);
        if let Some(version) = self.golden_version.as_ref().filter(|_| !blames_renderer) {
            lines.push(format!(
                "the golden was made by polykiln {version} and this is {VERSION}, so the upgrade may be the cause"
            ));
        }
        lines
    }
}

/// Cuts a list of lines short, and says how many were left out.
fn at_most(max: usize, mut lines: Vec<String>, noun: &str) -> Vec<String> {
    if lines.len() > max {
        let rest = lines.split_off(max);
        lines.push(format!("and {}", counted(rest.len(), &format!("more {noun}"))));
    }
    lines
}

/// Sorts by verdict, then by how much changed, then by name.
pub fn sort_worst_first(cases: &mut [Case]) {
    cases.sort_by(|a, b| {
        a.result
            .cmp(&b.result)
            .then(b.changed_fraction.total_cmp(&a.changed_fraction))
            .then_with(|| a.name.cmp(&b.name))
    });
}
