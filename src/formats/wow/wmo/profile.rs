//! The versions of the client whose lighting can be imitated.

use super::building::Building;
use super::root::{Root, RootFlags};
use super::rules::UNIFIED_LIGHT;
use crate::scene::RuleSwitches;

/// A version of the client's lighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    Classic,
    Wrath,
    Modern,
}

impl Profile {
    /// Guesses the client that a building was made for. It looks at the same groups whatever the view is.
    ///
    /// Tools set the flag for unified lighting on buildings for the classic client, which ignores it. Such a building
    /// can be recognised by vertex colours that are too bright to be added to any light.
    pub(super) fn guess(building: &Building) -> Self {
        const MAX_EXTERIOR_BRIGHTNESS: usize = 100;
        const MAX_INTERIOR_BRIGHTNESS: usize = 150;
        if building.root.uses_file_ids {
            return Self::Modern;
        }
        if !building.root.flags.contains(RootFlags::UNIFIED_LIGHTING) {
            return Self::Wrath;
        }
        let first_exterior = building.group_indices().find(|&group| building.is_exterior(group));
        let first_interior = building.group_indices().find(|&group| !building.is_exterior(group));
        let is_too_bright = first_exterior
            .and_then(|group| is_brighter_than(building, group, MAX_EXTERIOR_BRIGHTNESS))
            .or_else(|| is_brighter_than(building, first_interior?, MAX_INTERIOR_BRIGHTNESS));
        if is_too_bright == Some(true) { Self::Classic } else { Self::Wrath }
    }

    /// Returns those of the root's flags that this client obeys.
    pub(super) fn effective_flags(self, root: &Root, switches: &RuleSwitches) -> RootFlags {
        let mut flags = root.flags;
        if self == Self::Classic {
            flags.remove(RootFlags::UNIFIED_LIGHTING | RootFlags::NO_COLOUR_FIX_UP);
        }
        if !switches.is_on(&UNIFIED_LIGHT) {
            flags.remove(RootFlags::UNIFIED_LIGHTING);
        }
        flags
    }

    /// Returns whether this client adds a building's baked colours to the light, instead of multiplying them.
    pub(super) fn adds_baked_colours(self, root: &Root, switches: &RuleSwitches) -> bool {
        self == Self::Modern || self.effective_flags(root, switches).contains(RootFlags::UNIFIED_LIGHTING)
    }
}

/// Returns whether the brightest channel of a group's vertex colours averages above `limit`, or `None` if it has none.
fn is_brighter_than(building: &Building, group: usize, limit: usize) -> Option<bool> {
    let colours = building.group(group)?.colours.as_ref()?;
    let total: usize = colours.iter().map(|&[r, g, b, _]| usize::from(r.max(g).max(b))).sum();
    Some(total > limit * colours.len())
}
