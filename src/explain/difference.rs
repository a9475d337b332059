//! Names the parts, materials and rules under the pixels in which two pictures differ.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::removed::removed_faces;
use super::{describe_faces, rule_ids};
use crate::raster;
use crate::scene::{DrawList, Frame, Provenance, Result};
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

/// The draws at a pixel, by their indices: the one that shows, and a removed one in front of that.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Draws {
    drawn: Option<usize>,
    removed: Option<usize>,
}

/// The lists that [`Draws`] refers to.
struct Lists<'a> {
    drawn: &'a DrawList,
    removed: &'a DrawList,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CauseKey<'a> {
    removed: bool,
    part: &'a str,
    material: &'a str,
    rules: Vec<&'static str>,
}

impl Lists<'_> {
    fn keys(&self, draws: Draws) -> impl Iterator<Item = CauseKey<'_>> {
        let drawn = draws.drawn.map(|index| CauseKey::new(&self.drawn.draws[index].provenance, false));
        drawn.into_iter().chain(draws.removed.map(|index| CauseKey::new(&self.removed.draws[index].provenance, true)))
    }

    /// Returns the faces under some pixels, with the most pixels first.
    fn causes(&self, pixels: &BTreeMap<Draws, usize>) -> Vec<Cause> {
        let mut totals = BTreeMap::<_, usize>::new();
        for (&draws, &count) in pixels {
            self.keys(draws).for_each(|key| *totals.entry(key).or_default() += count);
        }
        let to_cause = |(key, pixels): (CauseKey<'_>, usize)| Cause {
            pixels,
            part: key.part.to_owned(),
            material: key.material.to_owned(),
            rules: key.rules.into_iter().map(String::from).collect(),
            removed: key.removed,
        };
        let mut causes = Vec::from_iter(totals.into_iter().map(to_cause));
        causes.sort_by_key(|cause| Reverse(cause.pixels));
        causes
    }

    /// Counts the pixels that each rule affected. A pixel counts once, even if the rule affected both of its draws.
    fn count_by_rule(&self, pixels: &BTreeMap<Draws, usize>) -> BTreeMap<&'static str, usize> {
        let mut totals = BTreeMap::new();
        for (&draws, &count) in pixels {
            for id in BTreeSet::from_iter(self.keys(draws).flat_map(|key| key.rules)) {
                *totals.entry(id).or_default() += count;
            }
        }
        totals
    }

    /// Lists the rules under the changed pixels, by how much more common each is there than under the unchanged ones.
    fn rank_rules(&self, changed: &BTreeMap<Draws, usize>, unchanged: &BTreeMap<Draws, usize>) -> Vec<RuleCount> {
        let under_unchanged = self.count_by_rule(unchanged);
        let to_count = |(id, pixels): (&str, usize)| RuleCount {
            id: id.to_owned(),
            pixels,
            elsewhere: under_unchanged.get(id).copied().unwrap_or(0),
        };
        let mut rules = Vec::from_iter(self.count_by_rule(changed).into_iter().map(to_count));
        let changed_total: usize = changed.values().sum();
        let unchanged_total = unchanged.values().sum::<usize>().max(1);
        // The key is the difference of the two fractions, multiplied by both denominators.
        rules.sort_by_key(|rule| (rule.elsewhere * changed_total) as i64 - (rule.pixels * unchanged_total) as i64);
        rules
    }
}

impl<'a> CauseKey<'a> {
    fn new(provenance: &'a Provenance, removed: bool) -> Self {
        Self { removed, part: &provenance.part, material: &provenance.material, rules: rule_ids(provenance) }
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
        let removed_frame = raster::render(&removed_list, &still.camera.view, &still.target)?;
        let background = has_background_changed(frame, differences);

        let mut changed = BTreeMap::<Draws, usize>::new();
        let mut unchanged = BTreeMap::<Draws, usize>::new();
        for (pixel, &difference) in differences.iter().enumerate().take(frame.faces.len()) {
            let is_in_front = !background && removed_frame.depth[pixel] > frame.depth[pixel] * CLEARLY_NEARER;
            let draws = Draws {
                drawn: frame.faces[pixel].map(|face| face.draw as usize),
                removed: removed_frame.faces[pixel]
                    .filter(|_| is_in_front && difference > 0)
                    .map(|face| face.draw as usize),
            };
            *if difference > 0 { &mut changed } else { &mut unchanged }.entry(draws).or_default() += 1;
        }
        unchanged.remove(&Draws::default());

        let lists = Lists { drawn: &still.list, removed: &removed_list };
        Ok(Self {
            pixels: changed.values().sum(),
            causes: lists.causes(&changed),
            rules: lists.rank_rules(&changed, &unchanged),
            uncovered: changed.get(&Draws::default()).copied().unwrap_or(0),
            background,
        })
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
