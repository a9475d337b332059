//! Names the parts, materials and rules under the pixels in which two pictures differ.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::removed::removed_faces;
use super::{describe_faces, rule_ids};
use crate::raster;
use crate::scene::{DrawList, Frame, Result};
use crate::shot::Still;

/// What lies under the changed pixels of a picture.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifferenceCauses {
    /// The number of changed pixels.
    pub pixels: usize,
    /// The faces under them, with the most pixels first.
    ///
    /// A pixel counts for the face that is drawn there, and also for a removed face in front of that.
    pub causes: Vec<Cause>,
    /// The rules under them. Those that are more common there than in the rest of the picture come first.
    pub rules: Vec<RuleCount>,
    /// The number of changed pixels with no face, drawn or removed. Whatever was there has moved or gone.
    #[serde(rename = "bare")]
    pub uncovered: usize,
    /// Whether the background changed, judging by the corners that no face covers.
    pub background: bool,
}

/// The faces under some changed pixels that share a part, a material and rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// The number of changed pixels that the faces cover.
    pub pixels: usize,
    /// The part, in the format's own terms.
    pub part: String,
    /// The material, in the format's own terms.
    pub material: String,
    /// The ids of the rules that affected or removed the faces.
    pub rules: Vec<String>,
    /// Whether a draw rule removed these faces.
    pub removed: bool,
}

/// The number of pixels that one rule affected.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleCount {
    /// The rule's id.
    pub id: String,
    /// The number among the changed pixels.
    pub pixels: usize,
    /// The number among the unchanged pixels.
    pub elsewhere: usize,
}

/// A count of pixels for each draw of a list.
struct DrawCounts<'a> {
    list: &'a DrawList,
    pixels: Vec<usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CauseKey<'a> {
    part: &'a str,
    material: &'a str,
    rules: Vec<&'static str>,
}

impl<'a> DrawCounts<'a> {
    fn new(list: &'a DrawList) -> Self {
        Self { list, pixels: vec![0; list.draws.len()] }
    }

    /// Counts a pixel for the draw that `frame` has there. Returns whether there is one.
    fn count(&mut self, frame: &Frame, pixel: usize) -> bool {
        let Some(face) = frame.faces[pixel] else { return false };
        self.pixels[face.draw as usize] += 1;
        true
    }

    fn add_by_rule(&self, totals: &mut BTreeMap<&'static str, usize>) {
        for (draw, &pixels) in self.list.draws.iter().zip(&self.pixels).filter(|(_, pixels)| **pixels > 0) {
            for rule in &draw.provenance.rules {
                *totals.entry(rule.id).or_default() += pixels;
            }
        }
    }

    fn causes(&self, removed: bool) -> Vec<Cause> {
        let mut totals = BTreeMap::<_, usize>::new();
        for (draw, &pixels) in self.list.draws.iter().zip(&self.pixels).filter(|(_, pixels)| **pixels > 0) {
            let provenance = &draw.provenance;
            let key = CauseKey { part: &provenance.part, material: &provenance.material, rules: rule_ids(provenance) };
            *totals.entry(key).or_default() += pixels;
        }
        let to_cause = |(key, pixels): (CauseKey<'_>, usize)| Cause {
            pixels,
            part: key.part.to_owned(),
            material: key.material.to_owned(),
            rules: key.rules.into_iter().map(String::from).collect(),
            removed,
        };
        totals.into_iter().map(to_cause).collect()
    }
}

/// Returns whether every corner without a face has changed, and there is such a corner.
fn has_background_changed(frame: &Frame, differences: &[u8]) -> bool {
    let width = frame.size.width();
    let last = frame.size.pixels() - 1;
    let corners = [0, width - 1, last + 1 - width, last];
    let mut uncovered = corners.into_iter().filter(|&pixel| frame.faces[pixel].is_none()).peekable();
    uncovered.peek().is_some()
        && uncovered.all(|pixel| differences.get(pixel).is_some_and(|&difference| difference > 0))
}

impl DifferenceCauses {
    /// Finds what lies under the changed pixels of `still`, which are those whose entry in `differences` is not 0.
    pub(crate) fn find(still: &Still, differences: &[u8]) -> Result<Self> {
        // At a silhouette a back face meets its front face, and must not count as being in front of it.
        const CLEARLY_NEARER: f32 = 1.0 + 1.0 / 256.0;

        let frame = &still.frame;
        let removed_list = removed_faces(&still.list);
        let removed_frame = raster::render(&removed_list, &still.view, &still.target)?;
        let background = has_background_changed(frame, differences);

        let mut drawn = DrawCounts::new(&still.list);
        let mut removed = DrawCounts::new(&removed_list);
        let mut unchanged = DrawCounts::new(&still.list);
        let mut pixels = 0;
        let mut uncovered = 0;
        for (pixel, &difference) in differences.iter().enumerate().take(frame.faces.len()) {
            if difference == 0 {
                unchanged.count(frame, pixel);
                continue;
            }
            let has_drawn = drawn.count(frame, pixel);
            let is_in_front = !background && removed_frame.depth[pixel] > frame.depth[pixel] * CLEARLY_NEARER;
            let has_removed = is_in_front && removed.count(&removed_frame, pixel);
            pixels += 1;
            uncovered += usize::from(!has_drawn && !has_removed);
        }

        let mut causes = drawn.causes(false);
        causes.extend(removed.causes(true));
        causes.sort_by_key(|cause| Reverse(cause.pixels));
        Ok(Self { pixels, causes, rules: rank_rules(&[drawn, removed], &unchanged, pixels), uncovered, background })
    }

    /// Returns a line for each of at most `max_causes` causes, and a summary by rule if that leaves some out.
    pub(crate) fn report_lines(&self, max_causes: usize) -> Vec<String> {
        struct Row {
            pixels: usize,
            text: String,
        }
        let to_row = |cause: &Cause| Row {
            pixels: cause.pixels,
            text: describe_faces(&cause.part, &cause.material, &cause.rules, cause.removed),
        };
        let mut rows: Vec<_> = self.causes.iter().map(to_row).collect();
        if self.uncovered > 0 {
            let text = if self.background { "the background" } else { "no face is there now" };
            rows.push(Row { pixels: self.uncovered, text: text.to_owned() });
        }
        rows.sort_by_key(|row| Reverse(row.pixels));

        let to_line = |Row { pixels, text }: &Row| format!("{pixels} px: {text} ({})", self.percentage(*pixels));
        let mut lines: Vec<_> = rows.iter().take(max_causes).map(to_line).collect();
        if rows.len() > max_causes {
            let mut summary = format!("and {} more", rows.len() - max_causes);
            if !self.rules.is_empty() {
                let describe = |rule: &RuleCount| format!("{} {}", rule.id, self.percentage(rule.pixels));
                let rules: Vec<_> = self.rules.iter().take(max_causes).map(describe).collect();
                summary += &format!("; by rule, likeliest first: {}", rules.join(", "));
            }
            lines.push(summary);
        }
        lines
    }

    fn percentage(&self, pixels: usize) -> String {
        match (200 * pixels + self.pixels) / (2 * self.pixels.max(1)) {
            0 => "under 1%".to_owned(),
            percent => format!("{percent}%"),
        }
    }
}

/// Lists the rules under the changed pixels, by how much more common each is there than under the unchanged ones.
fn rank_rules(changed: &[DrawCounts<'_>], unchanged: &DrawCounts<'_>, changed_total: usize) -> Vec<RuleCount> {
    let mut under_changed = BTreeMap::new();
    for counts in changed {
        counts.add_by_rule(&mut under_changed);
    }
    let mut under_unchanged = BTreeMap::new();
    unchanged.add_by_rule(&mut under_unchanged);
    let unchanged_total = unchanged.pixels.iter().sum::<usize>().max(1);

    let to_count = |(id, pixels): (&str, usize)| RuleCount {
        id: id.to_owned(),
        pixels,
        elsewhere: under_unchanged.get(id).copied().unwrap_or(0),
    };
    let mut rules: Vec<_> = under_changed.into_iter().map(to_count).collect();
    // The key is the difference of the two fractions, multiplied by both denominators.
    rules.sort_by_key(|rule| (rule.elsewhere * changed_total) as i64 - (rule.pixels * unchanged_total) as i64);
    rules
}
