//! Compares two pictures or animations, and describes the result.

use super::case::{Case, Verdict};
use crate::assets::ImageSequence;
use crate::explain::compare::{Changes, Tolerance, compare};
use crate::scene::words::counted;

pub const NOTHING_TO_COMPARE: &str = "there is nothing to compare it with";

/// The settings for comparing pictures.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub tolerance: &'a Tolerance,
}

/// The result of comparing two pictures.
pub struct Comparison {
    pub case: Case,
    /// The changes in the worst frame, if too many pixels changed.
    pub changes: Option<Changes>,
}

impl From<Case> for Comparison {
    fn from(case: Case) -> Self {
        Self { case, changes: None }
    }
}

impl Comparer<'_> {
    /// Compares two pictures, either of which may be missing.
    pub fn compare(self, name: &str, expected: Option<&ImageSequence>, actual: Option<&ImageSequence>) -> Comparison {
        match (expected, actual) {
            (None, _) => Case::new(name, Verdict::New, NOTHING_TO_COMPARE).into(),
            (_, None) => Case::new(name, Verdict::Stale, "nothing makes this picture any more").into(),
            (Some(expected), Some(actual)) if expected.dimensions() != actual.dimensions() => {
                let detail = format!("was {}, is {}", expected.dimensions(), actual.dimensions());
                Case::new(name, Verdict::SizeChanged, detail).into()
            }
            (Some(expected), Some(actual)) => self.compare_frames(name, expected, actual),
        }
    }

    /// Compares two sequences of the same size and length.
    fn compare_frames(self, name: &str, expected: &ImageSequence, actual: &ImageSequence) -> Comparison {
        let mut failing_frames = 0;
        let mut worst_frame = 0;
        let mut worst: Option<Changes> = None;
        for (index, (expected, actual)) in expected.frames.iter().zip(&actual.frames).enumerate() {
            let changes = compare(expected, actual, self.tolerance);
            if changes.pixels <= self.tolerance.pixels {
                continue;
            }
            failing_frames += 1;
            if worst.as_ref().is_none_or(|worst| changes.pixels > worst.pixels) {
                worst_frame = index;
                worst = Some(changes);
            }
        }
        let Some(changes) = worst else { return compare_durations(name, expected, actual).into() };

        let mut case = Case::new(name, Verdict::Changed, self.describe(&changes));
        case.pixels = changes.pixels;
        case.levels = changes.max_difference;
        case.changed_fraction = changes.pixels as f64 / actual.size().pixels() as f64;
        let frame_count = actual.frames.len();
        if frame_count > 1 {
            case.frame = Some(worst_frame);
            case.detail = format!(
                "{failing_frames} of {frame_count} frames differ; in frame {worst_frame}, the worst, {}",
                case.detail
            );
        }
        Comparison { case, changes: Some(changes) }
    }

    fn describe(self, changes: &Changes) -> String {
        let allowed = |count: usize| if count > 0 { format!(" ({count} allowed)") } else { String::new() };
        let pixels = counted(changes.pixels, "pixel");
        let levels = counted(changes.max_difference.into(), "level");
        format!(
            "{pixels} changed{}, by up to {levels}{}",
            allowed(self.tolerance.pixels),
            allowed(self.tolerance.levels.into())
        )
    }
}

fn compare_durations(name: &str, expected: &ImageSequence, actual: &ImageSequence) -> Case {
    for (index, (old, new)) in expected.durations.iter().zip(&actual.durations).enumerate() {
        if old != new {
            return Case::new(name, Verdict::Changed, format!("frame {index} lasted {old} ms, and lasts {new}"));
        }
    }
    Case::new(name, Verdict::Pass, "")
}
