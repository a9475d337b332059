//! The result for one picture, whether it came from `check` or from `diff`.

use serde::{Deserialize, Serialize};

use super::difference::difference_picture;
use crate::assets::ImageSequence;
use crate::explain::DifferenceCauses;
use crate::explain::compare::Tolerance;
use crate::explain::compare::{Changes, compare};
use crate::output::{ImageFormat, encode};
use crate::scene::words::counted;
use crate::scene::{Frame, Result, Warning};

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Error,
    SizeChanged,
    Changed,
    /// There is no golden for it.
    New,
    /// A golden that nothing makes any more.
    Stale,
    Pass,
}

impl Verdict {
    pub const ALL: [Self; 6] = [Self::Error, Self::SizeChanged, Self::Changed, Self::New, Self::Stale, Self::Pass];

    pub fn words(self) -> &'static str {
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// The picture's path below the folders that are compared.
    pub name: String,
    pub result: Verdict,
    /// What was found, with the measured numbers beside the allowed ones.
    pub detail: String,
    /// The model.
    pub input: Option<String>,
    /// In the worst frame: the pixels that changed, and their greatest difference in a channel.
    pub pixels: usize,
    pub levels: u8,
    /// Which frame that is, in an animation.
    pub frame: Option<usize>,
    pub why: Option<DifferenceCauses>,
    /// The version that made the golden, if it was another.
    pub made_by: Option<String>,
    /// The rules that the picture was drawn without.
    #[serde(skip)]
    pub disabled_rules: Vec<String>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub seconds: f64,
    /// The share of the worst frame's pixels that changed.
    #[serde(skip)]
    pub share: f64,
    #[serde(skip)]
    pub exhibits: Exhibits,
}

/// PNG files for the report page.
#[derive(Clone, Debug, Default)]
pub struct Exhibits {
    pub expected: Option<Vec<u8>>,
    pub actual: Option<Vec<u8>>,
    pub difference: Option<Vec<u8>>,
}

/// How two pictures are to be compared.
#[derive(Clone, Copy)]
pub struct Judging<'a> {
    pub tolerance: &'a Tolerance,
    pub with_exhibits: bool,
}

impl Judging<'_> {
    fn exhibit(self, frame: Option<&Frame>) -> Result<Option<Vec<u8>>> {
        frame.filter(|_| self.with_exhibits).map(|frame| encode(frame, ImageFormat::Png)).transpose()
    }

    /// The case, and for a changed picture the changes of its worst frame.
    pub fn judge(
        self,
        name: &str,
        expected: Option<&ImageSequence>,
        actual: Option<&ImageSequence>,
    ) -> Result<(Case, Option<Changes>)> {
        let (mut case, changes) = match (expected, actual) {
            (None, _) => (Case::new(name, Verdict::New, "there is nothing to compare it with"), None),
            (_, None) => (Case::new(name, Verdict::Stale, "nothing makes this picture any more"), None),
            (Some(expected), Some(actual)) if expected.dimensions() != actual.dimensions() => (
                Case::new(
                    name,
                    Verdict::SizeChanged,
                    format!("was {}, is {}", expected.dimensions(), actual.dimensions()),
                ),
                None,
            ),
            (Some(expected), Some(actual)) => self.by_pixels(name, expected, actual),
        };
        if case.result != Verdict::Pass {
            let [expected, actual] =
                [expected, actual].map(|reel| reel.map(|reel| &reel.frames[case.frame.unwrap_or(0)]));
            let shown = actual.zip(changes.as_ref()).filter(|_| self.with_exhibits);
            let difference =
                shown.map(|(actual, changes)| difference_picture(actual, &changes.levels, &self.tolerance.ignore));
            case.exhibits = Exhibits {
                expected: self.exhibit(expected)?,
                actual: self.exhibit(actual)?,
                difference: self.exhibit(difference.as_ref())?,
            };
        }
        Ok((case, changes))
    }

    fn by_pixels(self, name: &str, expected: &ImageSequence, actual: &ImageSequence) -> (Case, Option<Changes>) {
        let tolerance = self.tolerance;
        let mut failing = 0;
        let all =
            expected.frames.iter().zip(&actual.frames).map(|(expected, actual)| compare(expected, actual, tolerance));
        let counting = all.inspect(|changes| failing += usize::from(changes.pixels > tolerance.pixels)).enumerate();
        let worst = counting.reduce(|worst, next| if next.1.pixels > worst.1.pixels { next } else { worst });
        let Some((frame, changes)) = worst.filter(|_| failing > 0) else {
            return match expected.durations.iter().zip(&actual.durations).position(|(was, is)| was != is) {
                Some(i) => (
                    Case::new(
                        name,
                        Verdict::Changed,
                        format!("frame {i} lasted {} ms, and lasts {}", expected.durations[i], actual.durations[i]),
                    ),
                    None,
                ),
                None => (Case::new(name, Verdict::Pass, ""), None),
            };
        };
        let allowed = |count: usize| if count > 0 { format!(" ({count} allowed)") } else { String::new() };
        let pixels = counted(changes.pixels, "pixel");
        let levels = counted(changes.max_level.into(), "level");
        let mut detail = format!(
            "{pixels} changed{}, by up to {levels}{}",
            allowed(tolerance.pixels),
            allowed(tolerance.levels.into())
        );
        let frame = (actual.frames.len() > 1).then_some(frame);
        if let Some(frame) = frame {
            detail =
                format!("{failing} of {} frames differ; in frame {frame}, the worst, {detail}", actual.frames.len());
        }
        let share = changes.pixels as f64 / actual.size().pixels() as f64;
        (
            Case {
                pixels: changes.pixels,
                levels: changes.max_level,
                frame,
                share,
                ..Case::new(name, Verdict::Changed, detail)
            },
            Some(changes),
        )
    }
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
            why: None,
            made_by: None,
            disabled_rules: Vec::new(),
            warnings: Vec::new(),
            seconds: 0.0,
            share: 0.0,
            exhibits: Exhibits::default(),
        }
    }

    /// Why it differs, a line for each of at most `most` causes.
    pub fn reasons(&self, most: usize) -> Vec<String> {
        let upgrade = self.made_by.iter().map(|version| {
            format!(
                "the golden was made by polykiln {version} and this is {}, so the upgrade may be the cause",
                super::VERSION
            )
        });
        let without = self.disabled_rules.iter().map(|rule| format!("drawn without rule {rule}"));
        without.chain(self.why.iter().flat_map(|why| why.lines(most))).chain(upgrade).collect()
    }
}

pub fn sort_worst_first(cases: &mut [Case]) {
    cases.sort_by(|a, b| a.result.cmp(&b.result).then(b.share.total_cmp(&a.share)).then_with(|| a.name.cmp(&b.name)));
}
