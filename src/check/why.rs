//! Names the parts, materials and rules under some pixels.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::raster;
use crate::scene::{Cull, Draw, DrawList, Frame, Provenance, RenderState, Result};
use crate::shot::Still;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Why {
    pub pixels: usize,
    /// The greatest first. A pixel counts for what is drawn there, and for a face that a rule
    /// removed in front of that.
    pub causes: Vec<Cause>,
    /// Likewise, by rule. First come those that are more common under these pixels than elsewhere.
    pub rules: Vec<RuleShare>,
    /// The pixels at which no face is drawn or removed: something that was there has moved or gone.
    pub bare: usize,
    /// Whether the background changed, as it has in every corner where nothing is drawn.
    pub background: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub pixels: usize,
    pub part: String,
    pub material: String,
    pub rules: Vec<String>,
    /// The rules left this face out.
    pub removed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleShare {
    pub id: String,
    pub pixels: usize,
    /// The other pixels of the picture that it shaped.
    pub elsewhere: usize,
}

pub fn rule_ids(source: &Provenance) -> Vec<&'static str> {
    source.rules.iter().map(|rule| rule.id).collect()
}

/// Such as `piece turret, texture ArmV3b, rule ta.missing-texture-fill`.
pub fn describe(part: &str, material: &str, rules: &[impl AsRef<str>], removed: bool) -> String {
    let by = if removed { "removed by " } else { "" };
    match &Vec::from_iter(rules.iter().map(AsRef::as_ref))[..] {
        [] if removed => format!("{part}, {material}, left out as damaged"),
        [] => format!("{part}, {material}"),
        [only] => format!("{part}, {material}, {by}rule {only}"),
        several => format!("{part}, {material}, {by}rules {}", several.join(", ")),
    }
}

/// All that the rules kept from the picture: the dropped faces, and the backs of the drawn ones.
pub fn removed_faces(list: &DrawList) -> DrawList {
    let bare = |draw: &Draw, cull, source| Draw {
        mesh: draw.mesh,
        triangles: draw.triangles.clone(),
        state: RenderState { cull, ..RenderState::default() },
        provenance: source,
        ..Draw::default()
    };
    let backs = list.draws.iter().filter_map(|draw| {
        let other_side = match draw.state.cull {
            Cull::None => return None,
            Cull::Clockwise => Cull::CounterClockwise,
            Cull::CounterClockwise => Cull::Clockwise,
        };
        Some(bare(
            draw,
            other_side,
            Arc::new(Provenance {
                rules: draw.provenance.cull_rule.into_iter().collect(),
                ..(*draw.provenance).clone()
            }),
        ))
    });
    let dropped = list.dropped.iter().map(|draw| bare(draw, Cull::None, Arc::clone(&draw.provenance)));
    DrawList { meshes: list.meshes.clone(), draws: backs.chain(dropped).collect(), ..DrawList::default() }
}

/// `changes` is not 0 at the pixels of `still` to account for.
pub fn why(still: &Still, changes: &[u8]) -> Result<Why> {
    // Where a back meets its front, at an outline, it is not in front of anything.
    const CLEARLY_NEARER: f32 = 1.0 + 1.0 / 256.0;

    let removed_list = removed_faces(&still.list);
    let removed = raster::render(&removed_list, &still.view, &still.target)?;
    let draw_at = |frame: &Frame, i: usize| frame.faces[i].map(|face| face.draw as usize);
    let width = still.frame.size.width();
    let last = still.frame.size.pixels() - 1;
    let corners = [0, width - 1, last + 1 - width, last].into_iter().filter(|&i| still.frame.faces[i].is_none());
    let background = corners.map(|i| changes.get(i) > Some(&0)).reduce(|a, b| a && b).unwrap_or(false);
    let mut by_draw = BTreeMap::<_, usize>::new();
    let mut pixels = 0;
    let mut bare = 0;
    for (i, _) in changes.iter().enumerate().take(still.frame.faces.len()).filter(|(_, change)| **change > 0) {
        let drawn = draw_at(&still.frame, i);
        let gone = draw_at(&removed, i);
        let gone = gone.filter(|_| !background && removed.depth[i] > still.frame.depth[i] * CLEARLY_NEARER);
        for key in [drawn.map(|draw| (false, draw)), gone.map(|draw| (true, draw))].into_iter().flatten() {
            *by_draw.entry(key).or_default() += 1;
        }
        pixels += 1;
        bare += usize::from(drawn.is_none() && gone.is_none());
    }

    let mut by_source = BTreeMap::<_, usize>::new();
    let mut by_rule = BTreeMap::<_, usize>::new();
    for ((is_removed, draw), count) in by_draw {
        let source = &(if is_removed { &removed_list } else { &still.list }).draws[draw].provenance;
        source.rules.iter().for_each(|rule| *by_rule.entry(rule.id).or_default() += count);
        *by_source.entry((is_removed, source.part.clone(), source.material.clone(), rule_ids(source))).or_default() +=
            count;
    }
    let cause = |((removed, part, material, rules), pixels): ((_, _, _, Vec<&str>), _)| Cause {
        pixels,
        part,
        material,
        rules: rules.into_iter().map(String::from).collect(),
        removed,
    };
    let mut causes: Vec<_> = by_source.into_iter().map(cause).collect();
    let (elsewhere, drawn_elsewhere) = unchanged_by_rule(still, changes);
    let share = |(id, pixels): (&str, _)| RuleShare {
        id: id.to_owned(),
        pixels,
        elsewhere: elsewhere.get(id).copied().unwrap_or(0),
    };
    let mut rules: Vec<_> = by_rule.into_iter().map(share).collect();
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.pixels));
    // The difference of its two shares, over their common denominator.
    rules.sort_by_key(|rule| (rule.elsewhere * pixels) as i64 - (rule.pixels * drawn_elsewhere.max(1)) as i64);
    Ok(Why { pixels, causes, rules, bare, background })
}

/// The drawn pixels that did not change: by rule, and in all.
fn unchanged_by_rule(still: &Still, changes: &[u8]) -> (BTreeMap<&'static str, usize>, usize) {
    let mut by_draw = vec![0; still.list.draws.len()];
    let mut by_rule = BTreeMap::new();
    let unchanged = still.frame.faces.iter().zip(changes).filter_map(|(face, &change)| face.filter(|_| change == 0));
    unchanged.for_each(|face| by_draw[face.draw as usize] += 1);
    for (draw, count) in still.list.draws.iter().zip(&by_draw) {
        draw.provenance.rules.iter().for_each(|rule| *by_rule.entry(rule.id).or_default() += count);
    }
    (by_rule, by_draw.iter().sum())
}

impl Why {
    /// A line for each of at most `most` causes, and a summary by rule if that leaves some out.
    pub fn lines(&self, most: usize) -> Vec<String> {
        let share = |count: usize| match (200 * count + self.pixels) / (2 * self.pixels.max(1)) {
            0 => "under 1%".to_owned(),
            percent => format!("{percent}%"),
        };
        let mut rows: Vec<_> = self
            .causes
            .iter()
            .map(|cause| (cause.pixels, describe(&cause.part, &cause.material, &cause.rules, cause.removed)))
            .collect();
        rows.extend((self.bare > 0).then(|| {
            (self.bare, (if self.background { "the background" } else { "no face is there now" }).to_owned())
        }));
        rows.sort_by_key(|&(pixels, _)| std::cmp::Reverse(pixels));
        let mut lines: Vec<_> = rows
            .iter()
            .take(most)
            .map(|(pixels, words)| format!("{pixels} px: {words} ({})", share(*pixels)))
            .collect();
        if rows.len() > most {
            let rules: Vec<_> =
                self.rules.iter().take(most).map(|rule| format!("{} {}", rule.id, share(rule.pixels))).collect();
            let by_rule = if rules.is_empty() {
                String::new()
            } else {
                format!("; by rule, likeliest first: {}", rules.join(", "))
            };
            lines.push(format!("and {} more{by_rule}", rows.len() - most));
        }
        lines
    }
}
